//! The baselines of a ladder's check: an older version of each rung.

use std::path::Path;

use super::reader::Role;
use super::{PathRewriter, Section, SpecReader};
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
    let driver_dir = reader.spec.driver.as_ref().map(|driver| driver.dir.clone());
    if driver_dir.is_some() {
        let help =
            &format!("give it an option that names the build, as in {BASELINE} option.build=old");
        for key in ["cmd", "args", "dir", "inputs", "outputs"] {
            changes.refuse(key, "one driver plays both sides of a game", help)?;
        }
    }
    changes.refuse("name", "a baseline is named after its rung", "remove this")?;
    if changes.has("bot") {
        changes.refuse("cmd", "a player is a `bot` or a `cmd`, not both", "remove one")?;
    }
    let (defaults, rungs) = (top.table("player")?, reader.spec.players.clone());
    for (table, rung) in top.tables("rung")?.iter().zip(&rungs) {
        let table = table.over(&defaults);
        let working = folder.join(driver_dir.clone().or(table.text("dir")?).unwrap_or_default());
        let keys = PathRewriter { folder, working: &working }
            .rewrite(changes)?
            .over(&table.without_spans());

        // Among engines and bots, a `cmd` replaces only the engines and a `bot` only the bots.
        let is_engine = rung.engine().is_some();
        let is_mixed = rungs.iter().any(|other| other.engine().is_some() != is_engine);
        let (usual, other) = if is_engine { ("cmd", "bot") } else { ("bot", "cmd") };
        let kind = if changes.has(other) && !is_mixed { other } else { usual };
        let mut own = Section::default();
        own.insert(&[kind], keys.text(kind)?.unwrap_or(rung.bot().to_owned()).into());
        reader.add_player(&own, &keys, Role::Entrant).map_err(|error| error.about(&rung.name))?;

        let (mut name, players) = (format!("{} (baseline)", rung.name), &mut reader.spec.players);
        while players.iter().any(|player| player.name == name) {
            name.push('\'');
        }
        let last = players.len() - 1;
        players[last].name = name;
    }
    reader.check_defaults(changes)
}
