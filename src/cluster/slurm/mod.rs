//! `--slurm N`: plays a run's pairs as job arrays, a wave at a time, over a shared folder.

mod desk;
mod order;
mod roster;
mod submitter;
mod tools;
mod wave;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use desk::{Desk, kept_build};
pub use order::Order;
pub use submitter::{News, Submitter};

use crate::error::{Error, Result};
use crate::store::Folder;

/// The options of `sbatch` that would hide a job from us, or keep it from being one task a share.
const RESERVED: [(&str, Option<&str>); 6] = [
    ("--job-name", Some("-J")),
    ("--array", Some("-a")),
    ("--clusters", Some("-M")),
    ("--wait", Some("-W")),
    ("--wrap", None),
    ("--test-only", None),
];

/// The seconds between looks at the queue, to begin with. Every other wait is a multiple of it.
const POLL_VARIABLE: &str = "RUNGS_SLURM_POLL";

static HAS_JOBS: AtomicBool = AtomicBool::new(false);

/// Whether this process has jobs that it would cancel if it were given the time.
pub fn has_jobs() -> bool {
    HAS_JOBS.load(Ordering::Relaxed)
}

#[derive(Clone, Debug)]
pub struct Slurm {
    /// The most tasks of one wave.
    tasks: u64,
    /// The games that each plays at once, if the user chose.
    threads: Option<usize>,
    /// The words for `sbatch`.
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
                Error::input(format!("`{text}` is not a list of options for sbatch"))
                    .help("write --sbatch='--partition=short --time=30', and close every quote")
            })?);
        }
        for (long, short) in RESERVED {
            let is_it = |word: &String| {
                let name = word.split('=').next().unwrap_or_default();
                (name.len() > 4 && long.starts_with(name))
                    || short.is_some_and(|it| word.starts_with(it))
            };
            if words.iter().any(is_it) {
                return Err(Error::input(format!("--sbatch cannot have {long}")).help(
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
}

/// A folder that is this start of a task's alone, even if Slurm runs the task twice at once.
pub fn task_folder(job: &Path, task: usize) -> Result<Folder> {
    Folder::private(&job.join(format!("{task}-{}", desk::token())))
}
