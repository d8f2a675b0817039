//! A check: one candidate against its baseline, or every rung of a ladder against its own.

use std::path::Path;

use super::reader::{Role, check_top};
use super::{Pairing, RunSpec, Section, SpecReader, bar, keys, section, sprt};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::option::{BASELINE, ENGINE};
use crate::stats::stopping_rule::StoppingRule;

impl RunSpec {
    /// Reads a check's file, as `rungs check FILE` does.
    pub fn load_check(path: impl AsRef<Path>, catalog: &Catalog) -> Result<Self> {
        let path = path.as_ref();
        section::read(&section::load(path)?, path, |top| Self::read_check(top, path, catalog))
    }

    pub(crate) fn read_check(top: &Section, path: &Path, catalog: &Catalog) -> Result<Self> {
        top.refuse(
            "rung",
            "a ladder is checked against a baseline",
            &format!("say how its older version differs, as in {BASELINE} cmd=./old"),
        )?;
        let help = "remove this; `max_games` under [sprt] is its cap";
        top.refuse("games", "a check plays until it decides", help)?;
        check_top(top, keys::CHECK)?;
        let mut reader = SpecReader::new(top, path, catalog)?;
        let players = top.tables("engine")?;
        if players.len() != 2 {
            let error = Error::input(format!("a check has two engines, not {}", players.len()))
                .help(format!(
                    "give {ENGINE}, or an [[engine]] table, for the candidate and then the baseline"
                ));
            return Err(error.at(players.last().unwrap_or(top).span.clone()));
        }
        reader.add_players("engine", 2, Role::Entrant)?;
        finish(top, reader)
    }

    /// A check of the ladder at `path`: each rung plays a copy of itself that `changes` alter. An
    /// error in `changes` is passed through `in_changes`, which adds its place.
    #[cfg(feature = "harness")]
    pub(crate) fn load_ladder_check(
        path: &Path,
        changes: &Section,
        in_changes: impl Fn(Error) -> Error,
        catalog: &Catalog,
    ) -> Result<Self> {
        let text = section::load(path)?;
        let in_file = |error: Error| error.within(path.display(), &text);
        let top = &Section::from_toml(&text).map_err(in_file)?;
        let help = &format!("leave {BASELINE} out: the second [[engine]] is the baseline");
        top.refuse("engine", &format!("{BASELINE} is for a ladder"), help).map_err(in_file)?;
        let mut reader = super::ladder::read_rungs(top, path, catalog).map_err(in_file)?;
        super::baseline::add_all(top, super::folder_of(path), changes, &mut reader)
            .map_err(in_changes)?;
        finish(top, reader).map_err(in_file)
    }
}

/// Reads `[sprt]`, and pairs the candidates, which are the first half of the players, with their
/// baselines, which are the second half.
fn finish(top: &Section, reader: SpecReader) -> Result<RunSpec> {
    let (mut sprt, max_games) = sprt::read(&top.table("sprt")?)?;
    if top.has("bar") {
        let (bar, _) = bar::read(&top.table("bar")?, reader.spec.declared_seating())?;
        sprt.max_forfeits = sprt.max_forfeits.or(bar.max_forfeits);
    }
    let half = reader.spec.players.len() / 2;
    let pairings = (0..half).map(|candidate| Pairing::new(candidate, half + candidate)).collect();
    reader.finish(pairings, Some(StoppingRule::Sprt(sprt)), max_games)
}
