//! What each command does, from a plan or a folder to its results. Nothing here prints.

mod doctor;
pub(crate) mod drift;
mod fill;
mod local;
mod merge;
mod past;
mod replay;
mod run;
mod work;

use std::path::Path;

pub(crate) use doctor::{Diagnosis, Patient, examine_driver};
pub(crate) use merge::merge;
pub(crate) use replay::{Replayed, Shown, replay, show};
pub use run::{Run, RunOptions};
pub(crate) use work::work;

use crate::analysis::{Summary, Tally, Warning};
use crate::error::Result;
use crate::play::{Catalog, PairRecord};
use crate::report::{self, history_warnings};
use crate::spec::RunSpec;
use crate::store::{Folder, Manifest, journal};

/// What happens along the way, for whoever shows progress.
pub(crate) enum Event<'a> {
    /// The run that was in the folder has moved to this one.
    SetAside(&'a Path),
    Warning(&'a Warning),
    /// A line on what is being done.
    Note(&'a str),
    /// How a cluster's queue stands, which the next such event replaces.
    Queue(&'a str),
    /// This many stored pairs are about to be played again.
    Checking {
        pairs: u64,
        new_build: bool,
    },
    /// One of them came out the same.
    Confirmed,
    /// The stored pairs that have a forfeit or a restart are about to be played again.
    Retrying,
    /// New games are about to be played.
    Playing {
        spec: &'a RunSpec,
        tallies: &'a [Tally],
        /// The stored games that are in no tally yet, since an earlier one is missing.
        waiting: u64,
        folder: &'a Path,
    },
    /// A driver has been playing for some seconds, and no pair has ended.
    DriverIsSlow,
    /// A pair was added to a pairing's tally.
    Folded {
        pairing: usize,
        tally: &'a Tally,
    },
}

pub(crate) type Observer<'a> = &'a (dyn Fn(Event) + Sync);

/// Rebuilds the outputs of a stored run.
pub(crate) fn rebuild(path: &Path, catalog: &Catalog, observe: Observer) -> Result<Summary> {
    Manifest::require(path)?;
    let folder = Folder::lock(path)?;
    folder.check_journal_exists()?;
    let manifest = Manifest::read(path)?;
    warn_before_games(&manifest, observe);
    // A driver's game, or another program's, has no rules here, and so no record format.
    let rules = manifest.spec.rules(catalog).ok();
    report::write_all(&folder, &manifest, &fold(path, &manifest)?, rules.as_deref())
}

/// The tallies of a stored run.
pub(crate) fn fold(path: &Path, manifest: &Manifest) -> Result<Vec<Tally>> {
    fold_journal(&mut journal::Reader::open(path, manifest)?, manifest, |_| {})
}

/// Likewise, and shows `visit` each pair that is not past its pairing's end.
fn fold_journal(
    journal: &mut journal::Reader,
    manifest: &Manifest,
    mut visit: impl FnMut(&PairRecord),
) -> Result<Vec<Tally>> {
    let mut tallies = Tally::for_spec(&manifest.spec);
    for record in journal {
        let record = record?;
        if tallies[record.pairing].end.is_none() {
            visit(&record);
            tallies[record.pairing].add(&record);
        }
    }
    Ok(tallies)
}

fn warn_before_games(manifest: &Manifest, observe: Observer) {
    for warning in
        crate::analysis::before_any_game(&manifest.spec).iter().chain(&history_warnings(manifest))
    {
        observe(Event::Warning(warning));
    }
}
