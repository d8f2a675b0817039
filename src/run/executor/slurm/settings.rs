//! What the user asked of Slurm, checked before anything is submitted.

use std::time::Duration;

use super::tools;
use crate::error::{Error, Result};
use crate::option::SBATCH;

/// An option of `sbatch` that users may not give, because rungs could then not track the job, or
/// could not run one array task for each share.
struct ReservedOption {
    long: &'static str,
    short: Option<&'static str>,
}

const RESERVED: [ReservedOption; 6] = [
    ReservedOption { long: "--job-name", short: Some("-J") },
    ReservedOption { long: "--array", short: Some("-a") },
    ReservedOption { long: "--clusters", short: Some("-M") },
    ReservedOption { long: "--wait", short: Some("-W") },
    ReservedOption { long: "--wrap", short: None },
    ReservedOption { long: "--test-only", short: None },
];

/// The environment variable for the initial interval between polls of the queue, in seconds. Every
/// other wait is a multiple of it.
const POLL_VARIABLE: &str = "RUNGS_SLURM_POLL";

impl ReservedOption {
    /// Whether `word` gives this option. `sbatch` also accepts the start of a long option's name.
    fn matches(&self, word: &str) -> bool {
        let name = word.split('=').next().unwrap_or_default();
        let is_long = name.len() > 4 && self.long.starts_with(name);
        is_long || self.short.is_some_and(|short| word.starts_with(short))
    }
}

#[derive(Clone, Debug)]
pub struct Slurm {
    /// The maximum number of tasks in a wave.
    pub(super) tasks: u64,
    /// How many games each task plays at once, if the user set it.
    pub(super) threads: Option<usize>,
    /// Extra arguments for `sbatch`.
    pub(super) options: Vec<String>,
    /// The initial interval between polls of the queue.
    pub(super) poll: Duration,
}

impl Slurm {
    /// Splits each of `options` as a shell would, and refuses any reserved option.
    pub fn new(tasks: u64, threads: Option<usize>, options: &[String]) -> Result<Self> {
        let mut words = Vec::new();
        if let Some(threads) = threads {
            words.push(format!("--cpus-per-task={threads}"));
        }
        for text in options {
            words.extend(split_options(text)?);
        }
        for reserved in RESERVED {
            if words.iter().any(|word| reserved.matches(word)) {
                return Err(Error::input(format!("{SBATCH} cannot have {}", reserved.long)).help(
                    "rungs names and tracks the jobs itself; SLURM_CLUSTERS chooses a cluster",
                ));
            }
        }
        let poll = poll_interval()?;
        tools::require()?;
        Ok(Self { tasks, threads, options: words, poll })
    }
}

fn split_options(text: &str) -> Result<Vec<String>> {
    match shlex::split(text) {
        Some(words) if words.first().is_none_or(|word| word.starts_with('-')) => Ok(words),
        _ => Err(Error::input(format!("`{text}` is not a list of options for sbatch"))
            .help(format!("write {SBATCH}='--partition=short --time=30', and close every quote"))),
    }
}

fn poll_interval() -> Result<Duration> {
    let Ok(text) = std::env::var(POLL_VARIABLE) else { return Ok(Duration::from_secs(1)) };
    match text.parse() {
        Ok(seconds) if (0.001..=3600.0).contains(&seconds) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(Error::input(format!("{POLL_VARIABLE} is not a number of seconds"))
            .help("give one from 0.001 to 3600, or unset it")),
    }
}
