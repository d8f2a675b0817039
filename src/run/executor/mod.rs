//! Where a session's new pairs are played. No result depends on the choice.

mod queue;
pub mod shard;
pub mod slurm;
pub(super) mod threads;

use std::path::Path;

use self::shard::Sharding;
pub(super) use self::shard::tallies;
use self::slurm::{Slurm, WorkFolder};
use super::recorder::Recorder;
use super::session::RunSession;
use crate::analysis::Tally;
use crate::error::Result;
use crate::store::{Manifest, SLURM_WORK};

#[derive(Clone, Debug, Default)]
pub enum Executor {
    /// This process plays every pair.
    #[default]
    Threads,
    /// This process plays one share of the pairs, into a folder of its own, for a later merge.
    Shard(Sharding),
    /// Slurm tasks play the pairs, and this process merges them as they come.
    Slurm(Slurm),
}

impl Executor {
    pub fn sharding(&self) -> Option<&Sharding> {
        match self {
            Self::Shard(sharding) => Some(sharding),
            Self::Threads | Self::Slurm(_) => None,
        }
    }

    /// Takes over the jobs that an earlier submitter left in `folder`, if this is a submitter too.
    pub(super) fn earlier_jobs(&self, folder: &Path) -> Result<Option<WorkFolder>> {
        if matches!(self, Self::Slurm(_)) && folder.join(SLURM_WORK).is_dir() {
            return WorkFolder::claim(folder).map(Some);
        }
        Ok(None)
    }

    /// Plays until every tally has ended. If the games turn out not to be reproducible, or could
    /// not all be confirmed, that is noted in `manifest`.
    pub(super) fn play(
        &self,
        session: &RunSession,
        manifest: &mut Manifest,
        tallies: &mut [Tally],
        recorder: &mut Recorder,
    ) -> Result<()> {
        if let Self::Slurm(slurm) = self {
            return slurm.play(session, manifest, tallies, recorder);
        }
        threads::play(
            &session.pair_runner,
            &session.runner.workers,
            tallies,
            recorder,
            session.observe,
        )?;
        if let Some(pair) = &recorder.deciding_pair {
            manifest.doubts.driver_varies |= session.verifier().driver_varies(pair);
        }
        Ok(())
    }
}
