//! Where a session's new pairs are played. No result depends on it.

pub mod shard;
pub mod slurm;
pub(super) mod threads;

use std::path::Path;

use self::shard::Sharding;
pub(super) use self::shard::tallies;
use self::slurm::{Slurm, WorkFolder};
use super::recorder::Recorder;
use super::session::Session;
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
        if let Self::Shard(sharding) = self { Some(sharding) } else { None }
    }

    /// Takes over the jobs that an earlier submitter left in `folder`, if this is a submitter too.
    pub(super) fn earlier_jobs(&self, folder: &Path) -> Result<Option<WorkFolder>> {
        let has_jobs = matches!(self, Self::Slurm(_)) && folder.join(SLURM_WORK).is_dir();
        has_jobs.then(|| WorkFolder::claim(folder)).transpose()
    }

    /// Plays until every tally has ended. Any doubt that it finds about the games goes into
    /// `manifest`.
    pub(super) fn play(
        &self,
        session: &Session,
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
        let last = recorder.deciding_pair.as_ref();
        manifest.spec.driver_varies |= last.is_some_and(|it| session.verifier().driver_varies(it));
        Ok(())
    }
}
