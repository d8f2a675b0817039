//! A check: one candidate against its baseline, or every rung of a ladder against its own.

use std::path::Path;

use super::reader::{Role, check_top};
#[cfg(feature = "harness")]
use super::{OldLadder, baseline::Baselines};
use super::{Pairing, RunSpec, Section, SpecReader, bar, keys, section, sprt};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::option::{BASELINE, ENGINE};
use crate::stats::stopping_rule::StoppingRule;
#[cfg(feature = "harness")]
use crate::stats::{lock::Lock, sprt::Sprt};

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
        finish(top, reader, vec![Pairing::new(0, 1)])
    }
}

#[cfg(feature = "harness")]
impl RunSpec {
    /// A check in which each rung of a ladder plays its baseline. `text` is that of the ladder's
    /// file, which is at `path`.
    pub(crate) fn parse_ladder_check(
        text: &str,
        path: &Path,
        baselines: &Baselines,
        catalog: &Catalog,
    ) -> Result<Self> {
        let mut spec = Self::parse_with_baselines(text, path, baselines, catalog)?;
        spec.pairings = baselines.pairings(&spec)?;
        Ok(spec)
    }

    /// As [`Self::parse_ladder_check`], with no pairings. Its players are the rungs, and then a
    /// baseline for each old rung.
    pub(crate) fn parse_with_baselines(
        text: &str,
        path: &Path,
        baselines: &Baselines,
        catalog: &Catalog,
    ) -> Result<Self> {
        let in_file = |error: Error| error.within(path.display(), text);
        let top = Section::from_toml(text).map_err(in_file)?;
        Self::read_with_baselines(&top, path, baselines, &in_file, catalog)
    }

    /// A check in which each rung of the ladder `top` plays the rung of its name in `old`. `in_file`
    /// adds its place to an error in `top`.
    pub(crate) fn read_against_ladder(
        top: &Section,
        path: &Path,
        old: &OldLadder,
        in_file: &dyn Fn(Error) -> Error,
        catalog: &Catalog,
    ) -> Result<Self> {
        let changes = &Section::default();
        let baselines = Baselines { old: Some(old), changes, in_changes: &|error| error };
        let mut spec = Self::read_with_baselines(top, path, &baselines, in_file, catalog)?;
        spec.pairings = baselines.pairings(&spec)?;
        Ok(spec)
    }

    fn read_with_baselines(
        top: &Section,
        path: &Path,
        baselines: &Baselines,
        in_file: &dyn Fn(Error) -> Error,
        catalog: &Catalog,
    ) -> Result<Self> {
        let help = &format!("leave {BASELINE} out: the second [[engine]] is the baseline");
        top.refuse("engine", &format!("{BASELINE} is for a ladder"), help).map_err(in_file)?;
        let mut reader = super::ladder::read_rungs(top, path, catalog).map_err(in_file)?;
        baselines.add_to(&mut reader, top, super::folder_of(path))?;
        finish(top, reader, Vec::new()).map_err(in_file)
    }

    /// Replaces a check's SPRT by a lock with the same error rates and a margin of `within` Elo.
    pub(crate) fn set_lock(&mut self, within: f64) {
        let Sprt { alpha, beta, max_forfeits, .. } = self.sprt().unwrap_or_default();
        self.stopping_rule = Some(StoppingRule::Lock(Lock { within, alpha, beta, max_forfeits }));
    }
}

/// Reads `[sprt]` and the rest of the file, for these `pairings` of a candidate and its baseline.
fn finish(top: &Section, reader: SpecReader, pairings: Vec<Pairing>) -> Result<RunSpec> {
    let (mut sprt, max_games) = sprt::read(&top.table("sprt")?)?;
    if top.has("bar") {
        let (bar, _) = bar::read(&top.table("bar")?, reader.spec.declared_seating())?;
        sprt.max_forfeits = sprt.max_forfeits.or(bar.max_forfeits);
    }
    reader.finish(pairings, Some(StoppingRule::Sprt(sprt)), max_games)
}
