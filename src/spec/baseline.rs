//! The baselines of a ladder's check: an older version of each rung.

use std::path::Path;

use super::reader::Role;
use super::{OldLadder, Pairing, PathRewriter, PlayerSpec, RunSpec, Section, SpecReader};
use crate::error::{Error, Result};
use crate::option::BASELINE;
use crate::text::listed;

/// Where the baselines of a ladder come from.
pub struct Baselines<'a> {
    /// The file that has the old rungs. Without one, they are the ladder's own.
    pub old: Option<&'a OldLadder>,
    /// The keys to change in each old rung. Their paths are relative to the current folder.
    pub changes: &'a Section,
    /// Adds its place to an error in `changes`.
    pub in_changes: &'a dyn Fn(Error) -> Error,
}

/// A rung that a baseline is made from.
struct OldRung {
    player: PlayerSpec,
    /// All of its keys, with the defaults.
    keys: Section,
}

impl Baselines<'_> {
    /// Adds a baseline for each old rung to the `reader` of the ladder `top`, which is in `folder`.
    pub(super) fn add_to(
        &self,
        reader: &mut SpecReader,
        top: &Section,
        folder: &Path,
    ) -> Result<()> {
        let (players, keys) = if let Some(old) = self.old {
            old.check_same_game(&reader.spec)?;
            (&old.ladder.spec.players, old.rung_keys(folder, &reader.spec)?)
        } else {
            let defaults = top.table("player")?;
            let keys = top.tables("rung")?.iter().map(|rung| rung.over(&defaults).without_spans());
            (&reader.spec.players, keys.collect())
        };
        let rungs = players.iter().cloned().zip(keys);
        let rungs: Vec<OldRung> = rungs.map(|(player, keys)| OldRung { player, keys }).collect();
        add_all(&rungs, folder, self.changes, reader).map_err(self.in_changes)?;

        // With changes, the user has told the new driver how to play the old rungs.
        match self.old {
            Some(old) if self.changes.to_json() == Section::default().to_json() => {
                old.check_same_driver(&reader.spec)
            }
            _ => Ok(()),
        }
    }

    /// Pairs each baseline with the rung of its name, among the players of a `spec` to which the
    /// baselines have been added.
    pub(super) fn pairings(&self, spec: &RunSpec) -> Result<Vec<Pairing>> {
        let Some(old) = self.old else {
            let rungs = spec.players.len() / 2;
            return Ok((0..rungs).map(|rung| Pairing::new(rung, rungs + rung)).collect());
        };
        let old_rungs = &old.ladder.spec.players;
        let rungs = &spec.players[..spec.players.len() - old_rungs.len()];

        let mut pairings = Vec::new();
        for (index, old_rung) in old_rungs.iter().enumerate() {
            let Some(rung) = rungs.iter().position(|rung| rung.name == old_rung.name) else {
                return Err(missing_level(old, &old_rung.name, rungs));
            };
            pairings.push(Pairing::new(rung, rungs.len() + index));
        }
        pairings.sort_by_key(|pairing| pairing.a);
        Ok(pairings)
    }
}

/// The error for a level of the `old` ladder whose `name` none of the new `rungs` has.
fn missing_level(old: &OldLadder, name: &str, rungs: &[PlayerSpec]) -> Error {
    let path = old.path.display();
    let names = listed(rungs.iter().map(|rung| format!("`{}`", rung.name)));
    Error::input(format!("{path} has a level `{name}`, and the new ladder has none of that name"))
        .help(format!(
            "give a level the same `name` in both files, or remove it from both; the new ladder has \
             {names}"
        ))
}

/// Adds a baseline for each of the `rungs`, with `changes` on top of its keys.
fn add_all(
    rungs: &[OldRung],
    folder: &Path,
    changes: &Section,
    reader: &mut SpecReader,
) -> Result<()> {
    let driver_dir = reader.spec.driver().map(|driver| driver.dir.clone());
    if driver_dir.is_some() {
        refuse_program_keys(changes)?;
    }
    changes.refuse("name", "a baseline is named after its rung", "remove this")?;
    if changes.has("bot") {
        changes.refuse("cmd", "a player is a `bot` or a `cmd`, not both", "remove one")?;
    }

    for OldRung { player: rung, keys: rung_keys } in rungs {
        let dir = driver_dir.clone().or(rung_keys.text("dir")?).unwrap_or_default();
        let rewriter = PathRewriter { folder, working: &folder.join(dir) };
        let keys = rewriter.rewrite(changes)?.over(rung_keys);

        // A player's own table says whether it is a bot or an engine. The rest are its defaults.
        let kind = kind_key(rung, rungs, changes);
        let mut own = Section::default();
        own.insert(&[kind], keys.text(kind)?.unwrap_or(rung.bot().to_owned()).into());
        reader.add_player(&own, &keys, Role::Entrant).map_err(|error| error.about(&rung.name))?;

        let players = &mut reader.spec.players;
        let added = players.len() - 1;
        players[added].name = baseline_name(rung, players);
    }
    reader.check_defaults(changes)
}

/// Refuses `changes` that would give the baselines a driver of their own.
fn refuse_program_keys(changes: &Section) -> Result<()> {
    let help = format!("give it an option that names the build, as in {BASELINE} option.build=old");
    for key in ["cmd", "args", "dir", "inputs", "outputs"] {
        changes.refuse(key, "one driver plays both sides of a game", &help)?;
    }
    Ok(())
}

/// The key that names the baseline of `rung`: `cmd` for an engine, or `bot` for a bot.
///
/// `changes` may give the baselines the other kind than their rungs. But in a ladder that mixes
/// engines and bots, a `cmd` replaces only the engines and a `bot` only the bots.
fn kind_key(rung: &PlayerSpec, rungs: &[OldRung], changes: &Section) -> &'static str {
    let is_engine = rung.engine().is_some();
    let is_mixed = rungs.iter().any(|other| other.player.engine().is_some() != is_engine);
    let same_kind = if is_engine { "cmd" } else { "bot" };
    let other_kind = if is_engine { "bot" } else { "cmd" };
    if changes.has(other_kind) && !is_mixed { other_kind } else { same_kind }
}

/// A name for the baseline of `rung` that none of the `players` has.
fn baseline_name(rung: &PlayerSpec, players: &[PlayerSpec]) -> String {
    let mut name = format!("{} (baseline)", rung.name);
    while players.iter().any(|player| player.name == name) {
        name.push('\'');
    }
    name
}
