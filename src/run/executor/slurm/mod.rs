//! Plays a run's pairs as Slurm job arrays, which communicate through a shared folder.
//! Pairs are submitted in batches called waves, and each wave's results decide what the next plays.

mod job_table;
mod request;
mod submitter;
mod task;
mod tools;
mod wave;
mod work_folder;

use std::cell::RefCell;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use request::JobRequest;
use submitter::Submitter;
pub use task::play_task;
pub use work_folder::WorkFolder;

use crate::analysis::{Tally, pairs_to_replay};
use crate::arena::PairRecord;
use crate::error::{Error, Result};
use crate::option::{FRESH, SBATCH, SLURM};
use crate::run::recorder::Recorder;
use crate::run::session::Session;
use crate::run::verify::{SMALL_SAMPLE, small_sample};
use crate::store::{Folder, Manifest};
use crate::text::number::counted;

/// The `sbatch` options that users may not give, because rungs could then not track the job, or
/// could not run one array task for each share.
const RESERVED: [(&str, Option<&str>); 6] = [
    ("--job-name", Some("-J")),
    ("--array", Some("-a")),
    ("--clusters", Some("-M")),
    ("--wait", Some("-W")),
    ("--wrap", None),
    ("--test-only", None),
];

/// The environment variable for the initial interval between polls of the queue, in seconds. Every
/// other wait is a multiple of it.
const POLL_VARIABLE: &str = "RUNGS_SLURM_POLL";

static HAS_JOBS: AtomicBool = AtomicBool::new(false);

/// Whether this process may have submitted jobs that it needs time to cancel before it exits.
pub fn has_jobs() -> bool {
    HAS_JOBS.load(Ordering::Relaxed)
}

#[derive(Clone, Debug)]
pub struct Slurm {
    /// The maximum number of tasks in a wave.
    tasks: u64,
    /// How many games each task plays at once, if the user set it.
    threads: Option<usize>,
    /// Extra arguments for `sbatch`.
    options: Vec<String>,
    poll: Duration,
}

impl Slurm {
    /// Each of `options` is split as a shell would split it.
    pub fn new(tasks: u64, threads: Option<usize>, options: &[String]) -> Result<Self> {
        let mut words: Vec<String> =
            threads.iter().map(|threads| format!("--cpus-per-task={threads}")).collect();
        for text in options {
            let split = shlex::split(text)
                .filter(|split| split.first().is_none_or(|it| it.starts_with('-')));
            words.extend(split.ok_or_else(|| {
                Error::input(format!("`{text}` is not a list of options for sbatch")).help(format!(
                    "write {SBATCH}='--partition=short --time=30', and close every quote"
                ))
            })?);
        }
        for (long, short) in RESERVED {
            let is_it = |word: &String| {
                let name = word.split('=').next().unwrap_or_default();
                (name.len() > 4 && long.starts_with(name))
                    || short.is_some_and(|it| word.starts_with(it))
            };
            if words.iter().any(is_it) {
                return Err(Error::input(format!("{SBATCH} cannot have {long}")).help(
                    "rungs names and tracks the jobs itself; SLURM_CLUSTERS chooses a cluster",
                ));
            }
        }
        let poll = std::env::var(POLL_VARIABLE).unwrap_or_else(|_| "1".to_owned());
        let poll = poll.parse().ok().filter(|seconds| (0.001..=3600.0).contains(seconds));
        let poll = poll.map(Duration::from_secs_f64).ok_or_else(|| {
            Error::input(format!("{POLL_VARIABLE} is not a number of seconds"))
                .help("give one from 0.001 to 3600, or unset it")
        })?;
        tools::require().map(|()| Self { tasks, threads, options: words, poll })
    }

    /// Plays on the cluster until every tally has ended. It marks `manifest` if it adopted more games
    /// from earlier jobs than it could confirm.
    pub(in crate::run) fn play(
        &self,
        session: &Session,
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
        let (spec, quota) = (session.pair_runner.spec, small_sample(tallies.len()));
        let replayed = RefCell::new(vec![0; tallies.len()]);
        let verify = &|pairs: Vec<PairRecord>| {
            pairs.iter().for_each(|pair| replayed.borrow_mut()[pair.pairing] += 1);
            session.verifier().verify(pairs.into_iter().map(Ok)).map(drop)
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
        submitter.play(tallies, recorder).and(recorder.sync())?;
        let needed = pairs_to_replay(spec, tallies.iter().map(|tally| tally.judged()));
        manifest.spec.has_unchecked_games |= (0..tallies.len())
            .any(|at| replayed.borrow()[at] == quota && quota < needed[at] && spec.has_program(at));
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

/// Creates a folder for this attempt at a task. It is unique even if Slurm runs the task twice at
/// once.
pub fn task_folder(job: &Path, task: usize) -> Result<Folder> {
    Folder::create_new(&job.join(format!("{task}-{}", work_folder::token())))
}
