//! Has an outside referee draw a run's sample games, while its program is at hand.

use std::path::Path;
use std::sync::Arc;

use super::session::Finished;
use super::{Event, Observer, Runner};
use crate::analysis::{Tally, Warning};
use crate::arena::{Processes, connected_referee};
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::report::{self, KeptBoards};
use crate::spec::RunSpec;
use crate::store::{Folder, Manifest};

/// Where the boards of a run come from.
pub struct BoardSources<'a> {
    /// The run's spec, with its programs within reach.
    pub spec: &'a RunSpec,
    /// Where the referee runs. `None` if it may not be started.
    pub processes: Option<&'a Arc<Processes>>,
    /// Other folders of the same run, whose boards need not be drawn again.
    pub folders: &'a [&'a Path],
    pub cancel: &'a Cancellation,
}

impl BoardSources<'_> {
    /// Keeps the boards of the run or the shard in `folder`, if it has an outside referee. No game is
    /// lost if that fails, so a failure is only a warning.
    pub fn keep(&self, folder: &Folder, manifest: &Manifest, tallies: &[Tally]) -> Option<Warning> {
        self.spec.outside_referee()?;
        let error = self.write(folder, manifest, tallies).err()?;
        let why = error.message().trim_end_matches('.');
        let message = format!("Some sample games of the report have no board: {why}.");
        Some(Warning { code: "boards-missing", message })
    }

    fn write(&self, folder: &Folder, manifest: &Manifest, tallies: &[Tally]) -> Result<()> {
        let samples = report::sample_games(folder, manifest, tallies)?;
        let mut known = KeptBoards::default();
        for path in self.folders.iter().copied().chain([folder.path()]) {
            // The boards of a damaged file are drawn again.
            known.games.extend(KeptBoards::read(path).unwrap_or_default().games);
        }
        let referee = self.processes.map(|processes| connected_referee(self.spec, processes));
        let referee = referee.transpose()?;
        known.write_for(&samples, &manifest.id, folder, referee.as_deref(), self.cancel)
    }
}

impl Runner {
    /// As [`BoardSources::keep`]. The boards in the other `folders` are used first, and the referee
    /// is asked for the rest if it `may_start`.
    pub(crate) fn keep_boards(
        &self,
        finished: &Finished,
        folders: &[&Path],
        may_start: bool,
        observe: Observer,
    ) {
        let Finished { folder, manifest, tallies, .. } = finished;
        let processes = may_start.then_some(&self.processes);
        let cancel = &self.workers.cancellation();
        let sources = BoardSources { spec: &manifest.spec, processes, folders, cancel };
        if let Some(warning) = sources.keep(folder, manifest, tallies) {
            observe(Event::Warning(&warning));
        }
    }
}
