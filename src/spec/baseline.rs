//! `--baseline`: the older self of each rung of a ladder.

use std::path::Path;

use super::Flags;
use super::players::{Field, Role};
use super::section::Section;
use super::typed::Paths;
use crate::error::Result;

const FLAG: &str = "--baseline";

/// Adds a baseline for each rung in `field`: the rung as `top` has it, with `words` on top.
pub fn enter_all(top: &Section, folder: &Path, words: &[String], field: &mut Field) -> Result<()> {
    let typed = read(words, |typed| {
        if field.driver.is_some() {
            let help = "give it an option that names the build, as in --baseline option.build=old";
            for key in ["cmd", "args", "dir", "inputs", "outputs"] {
                typed.refuse(key, "one driver plays both sides of a game", help)?;
            }
        }
        typed.refuse("name", "a baseline is named after its rung", "remove this")?;
        if typed.has("bot") {
            typed.refuse("cmd", "a player is a `bot` or a `cmd`, not both", "remove one")?;
        }
        Ok(typed.clone())
    })?;
    let (defaults, rungs) = (top.table("player")?, field.players.clone());
    for (rung, spec) in top.tables("rung")?.iter().zip(&rungs) {
        let rung = rung.over(&defaults);
        let driver = field.driver.as_ref().map(|(driver, _)| driver.dir.clone());
        let working = folder.join(driver.or(rung.text("dir")?).unwrap_or_default());
        let paths = Paths { folder, working: &working, dir: typed.text("dir")? };
        let moved: Vec<String> = words
            .iter()
            .map(|word| paths.word(word).map_err(|error| error.context(FLAG)))
            .collect::<Result<_>>()?;
        let keys = read(&moved, |moved| Ok(moved.over(&rung)))?;

        // Among engines and bots, a `cmd` replaces only the engines and a `bot` only the bots.
        let is_mixed =
            rungs.iter().any(|other| other.engine().is_some() != spec.engine().is_some());
        let (usual, other) = if spec.engine().is_some() { ("cmd", "bot") } else { ("bot", "cmd") };
        let kind = if typed.has(other) && !is_mixed { other } else { usual };
        let mut own = Section::default();
        own.set(&[kind], 0..0, keys.text(kind)?.unwrap_or(spec.bot().to_owned()).into(), 0..0);
        let entered = field.enter(&own, &keys, Role::Entrant);
        entered.map_err(|error| error.about(&spec.name).context(FLAG))?;

        let mut name = format!("{} (baseline)", spec.name);
        while field.players.iter().any(|player| player.name == name) {
            name.push('\'');
        }
        let last = field.players.len() - 1;
        field.players[last].name = name;
    }
    read(words, |typed| field.check_defaults(typed))
}

/// Hands `words` to `reader` as a table, and points its errors at them.
fn read<T>(words: &[String], reader: impl FnOnce(&Section) -> Result<T>) -> Result<T> {
    let mut flags = Flags::default();
    flags.table(FLAG, &["baseline"], words);
    flags.read(|top| reader(&top.table("baseline")?))
}
