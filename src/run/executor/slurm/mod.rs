//! Plays a run's pairs as Slurm job arrays, which communicate through a shared folder.
//! Pairs are submitted in batches called waves, and each wave's results decide what the next plays.

mod job_table;
mod request;
mod settings;
mod submitter;
mod task;
mod tools;
mod wave;
mod work_folder;

use std::cell::RefCell;
use std::path::Path;

pub use settings::Slurm;
use submitter::Submitter;
pub use submitter::has_jobs;
pub use task::play_task;
pub use work_folder::WorkFolder;

use crate::analysis::{Tally, pairs_to_replay};
use crate::arena::PairRecord;
use crate::error::{Error, Result};
use crate::option::{FRESH, SLURM};
use crate::run::recorder::Recorder;
use crate::run::session::RunSession;
use crate::run::verify::{SMALL_SAMPLE, small_sample};
use crate::store::Manifest;
use crate::text::number::counted;

impl Slurm {
    /// Plays on the cluster until every tally has ended. It marks `manifest` if it adopted more games
    /// from earlier jobs than it could confirm.
    pub(in crate::run) fn play(
        &self,
        session: &RunSession,
        manifest: &mut Manifest,
        tallies: &mut [Tally],
        recorder: &mut Recorder,
    ) -> Result<()> {
        // The tasks play whole pairs.
        recorder.half_pairs.clear();
        let claimed;
        let work_folder = match &session.earlier_jobs {
            Some(earlier) => earlier,
            None => {
                claimed = WorkFolder::claim(session.folder.path())?;
                &claimed
            }
        };

        let quota = small_sample(tallies.len());
        // For each pairing, how many pairs of adopted jobs have been played again here.
        let replayed = RefCell::new(vec![0; tallies.len()]);
        let verify = &|pairs: Vec<PairRecord>| {
            for pair in &pairs {
                replayed.borrow_mut()[pair.pairing] += 1;
            }
            session.verifier().verify(pairs.into_iter().map(Ok))?;
            Ok(())
        };
        let submitter = Submitter {
            slurm: self,
            work_folder,
            manifest,
            pairs: &session.pair_runner,
            cancel: session.runner.workers.cancellation(),
            observe: session.observe,
            verify,
            quota,
        };
        let played = submitter.play(tallies, recorder);
        let synced = recorder.sync();
        played.and(synced)?;

        let spec = session.pair_runner.spec;
        let needed = pairs_to_replay(spec, tallies.iter().map(|tally| tally.judged()));
        for (pairing, &replayed) in replayed.borrow().iter().enumerate() {
            if replayed == quota && quota < needed[pairing] && spec.has_program(pairing) {
                manifest.doubts.has_unchecked_games = true;
            }
        }
        Ok(())
    }

    /// Refuses to replay many `pairs` of another build's bots here, on what is usually a login node.
    pub(in crate::run) fn check_replay_is_small(
        &self,
        pairs: u64,
        folder: &Path,
        stored: &Manifest,
    ) -> Result<()> {
        if pairs <= SMALL_SAMPLE {
            return Ok(());
        }
        let copy =
            work_folder::executable_copy(folder, stored.build.as_deref().unwrap_or_default());
        let build =
            if copy.exists() { copy.display().to_string() } else { "that build".to_owned() };
        Err(Error::input(format!(
            "another build's bots played the {} in {}, and confirming them means playing them all \
             again",
            counted(stored.spec.games_per_pair() * pairs, "game"),
            folder.display(),
        ))
        .help(format!(
            "resume with {build}; or add {FRESH} to play them again on the cluster, which costs \
             the same; or leave out {SLURM} to confirm them on this machine"
        )))
    }
}
