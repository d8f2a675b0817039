//! Plays a [`RunSpec`] and keeps its results. Nothing here prints.
//!
//! A [`Runner`] owns the worker threads' settings and the engine processes. For each spec it opens a
//! `RunSession` on the run folder, which resumes the stored games and hands the missing pairs to an
//! `Executor`. Wherever a pair was played, a `Recorder` stores it and adds it to its tally.

mod boards;
mod event;
pub(crate) mod executor;
mod merge;
mod options;
mod pair_runner;
mod played_game;
mod recorder;
mod replay;
mod resume;
mod runner;
mod schedule;
mod session;
mod verify;
mod workers;

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

pub(crate) use boards::BoardSources;
pub use event::RunEvent;
pub(crate) use event::{Event, Observer};
pub(crate) use merge::merge;
pub use options::RunOptions;
pub(crate) use pair_runner::PairRunner;
pub(crate) use played_game::GameOfPair;
pub use played_game::PlayedGame;
pub(crate) use replay::{Replayed, Shown};
pub use runner::{Run, Runner};
pub(crate) use schedule::{GameSchedule, ScheduledGame};
pub(crate) use session::{Finished, FolderOptions};
pub(crate) use verify::{difference, first_failure};
pub(crate) use workers::{MAX_THREADS, Workers};

use crate::analysis::{self, Summary, Tally};
use crate::arena::PairRecord;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::report::html::PageWriter;
use crate::report::{self, history_warnings};
use crate::store::{Folder, Manifest, journal, read_gates};

/// The results so far of a run that another process is playing, or `None` if none is.
pub(crate) fn live_summary(path: &Path, catalog: &Catalog) -> Result<Option<Summary>> {
    if !Folder::is_locked(path) {
        return Ok(None);
    }
    let manifest = Manifest::read(path)?;
    let spec = manifest.spec.with_sources(catalog, path);
    let tallies = fold(path, &manifest)?;
    let mut summary = Summary::new(&spec, &manifest.doubts, &tallies).with_gates(read_gates(path)?);
    summary.forget_resume_advice();
    Ok(Some(summary))
}

/// Writes a row for each move of the run in `path` to the CSV file `file`.
pub(crate) fn export_moves(path: &Path, catalog: &Catalog, file: &Path) -> Result<()> {
    let mut manifest = Manifest::read(path)?;
    manifest.spec = manifest.spec.with_sources(catalog, path);
    let tallies = fold(path, &manifest)?;
    let out = File::create(file).map_err(|cause| Error::unusable(file, &cause))?;
    report::moves_csv::write(path, &manifest, &tallies, file, &mut BufWriter::new(out))
}

/// Writes the outputs of a stored run again.
pub(crate) fn rebuild(
    path: &Path,
    catalog: &Catalog,
    write_page: PageWriter,
    observe: Observer,
) -> Result<Summary> {
    Manifest::require(path)?;
    let folder = Folder::lock(path)?;
    folder.check_journal_exists()?;
    let manifest = Manifest::read(path)?;
    warn_before_games(&manifest, observe);
    let tallies = fold(path, &manifest)?;
    report::write_all(&folder, &manifest, &tallies, catalog, write_page)
}

/// Adds up the journal of the run in `path`, and returns each pairing's tally.
pub(crate) fn fold(path: &Path, manifest: &Manifest) -> Result<Vec<Tally>> {
    let mut journal = journal::Reader::open(path, manifest)?;
    fold_journal(&mut journal, manifest, |_| {})
}

/// As [`fold`], and hands `visit` each pair that is not past its pairing's end.
fn fold_journal(
    journal: &mut journal::Reader,
    manifest: &Manifest,
    mut visit: impl FnMut(&PairRecord),
) -> Result<Vec<Tally>> {
    let mut tallies = manifest.empty_tallies();
    for record in journal {
        let record = record?;
        let tally = &mut tallies[record.pairing];
        if tally.end.is_none() {
            visit(&record);
            tally.add(&record);
        }
    }
    Ok(tallies)
}

/// Reports the warnings that follow from a run's settings and history, whatever its games are.
fn warn_before_games(manifest: &Manifest, observe: Observer) {
    let of_settings = analysis::before_any_game(&manifest.spec, &manifest.doubts);
    let of_history = history_warnings(manifest);
    for warning in of_settings.iter().chain(&of_history) {
        observe(Event::Warning(warning));
    }
}
