//! `run --against`: compares a run with a stored one, which is only read and never locked.

mod comparison;
mod gate;
mod shift;
mod trace;

use std::path::Path;

use self::comparison::Drift;
use self::trace::Trace;
use crate::analysis::Gate;
use crate::error::{Error, Result};
use crate::option::{AGAINST, OUT};
use crate::spec::RunSpec;
use crate::store::{self, Manifest, journal};

/// A stored run that has something to compare.
pub struct Reference(Trace);

impl Reference {
    /// Reads the run at `path`, before `spec` is played in `out` or else in its usual folder.
    pub fn read(path: &Path, spec: &RunSpec, out: Option<&Path>) -> Result<Self> {
        let trace = read_trace(path)?;
        let shown = path.display();
        let out = out.map_or_else(|| store::default_path(spec), Path::to_owned);
        if is_same_folder(path, &out) {
            return Err(Error::input(format!("{shown} would be compared with itself"))
                .help(format!("it is this run's own folder: play in another with {OUT}")));
        }

        let stored = &trace.spec;
        if stored.game != spec.game {
            let message = format!("{shown} is a run of {}, not of {}", stored.game, spec.game);
            return Err(Error::input(message).help(format!("give {AGAINST} a run of this ladder")));
        }
        if stored.seating() != spec.seating() {
            let message = format!("{shown} was not seated as this ladder is");
            let help =
                format!("play this ladder once with {OUT} DIR, and give {AGAINST} that folder");
            return Err(Error::input(message).help(help));
        }
        if trace.comparable_steps(spec) == 0 {
            let names: Vec<&str> = stored.players.iter().map(|player| &*player.name).collect();
            return Err(Error::input(format!("{shown} has no games of any step of this ladder"))
                .help(format!(
                    "a step needs enough distinct games in the stored journal, with few forfeits, \
                     between rungs of the same names; the stored ones are `{}`",
                    names.join("`, `"),
                )));
        }
        Ok(Self(trace))
    }

    /// How the run in `folder` differs from this one.
    pub fn compare(&self, folder: &Path) -> Result<Gate> {
        let now = read_trace(folder)?;
        Ok(Drift::new(&self.0, &now).gate())
    }
}

fn is_same_folder(one: &Path, other: &Path) -> bool {
    let Ok(one) = one.canonicalize() else { return false };
    other.canonicalize().is_ok_and(|other| other == one)
}

fn read_trace(path: &Path) -> Result<Trace> {
    let manifest = Manifest::read(path)?;
    let mut trace = Trace::new(&manifest);
    for record in journal::Reader::open(path, &manifest)? {
        trace.add(&record?);
    }
    Ok(trace)
}
