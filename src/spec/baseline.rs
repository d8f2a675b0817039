//! The baselines of a ladder's check: an older version of each rung.

use std::path::Path;

use super::reader::Role;
use super::{PathRewriter, PlayerSpec, Section, SpecReader};
use crate::error::Result;
use crate::option::BASELINE;

/// Adds a baseline for each rung that `reader` has: the rung as `top` has it, with `changes` on top.
/// The paths in `changes` are relative to the current folder, and not to the ladder's `folder`.
pub fn add_all(
    top: &Section,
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

    let defaults = top.table("player")?;
    let rungs = reader.spec.players.clone();
    for (table, rung) in top.tables("rung")?.iter().zip(&rungs) {
        let rung_keys = table.over(&defaults);
        let dir = driver_dir.clone().or(rung_keys.text("dir")?).unwrap_or_default();
        let rewriter = PathRewriter { folder, working: &folder.join(dir) };
        let keys = rewriter.rewrite(changes)?.over(&rung_keys.without_spans());

        // A player's own table says whether it is a bot or an engine. The rest are its defaults.
        let kind = kind_key(rung, &rungs, changes);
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
fn kind_key(rung: &PlayerSpec, rungs: &[PlayerSpec], changes: &Section) -> &'static str {
    let is_engine = rung.engine().is_some();
    let is_mixed = rungs.iter().any(|other| other.engine().is_some() != is_engine);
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
