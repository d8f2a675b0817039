//! Runs `sbatch`, `squeue`, `scancel` and `scontrol`. Jobs are identified by names chosen before
//! submission, not by job ids: an id can be lost in a crash, or be reused for someone else's job.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Error, Result};
use crate::option::{SHARD, SLURM};

/// The maximum number of tasks in a job array. It is limited because each task reads the request
/// for all of them.
const MAX_TASKS: usize = 1000;

/// Fails unless Slurm's commands are on `PATH`.
pub fn require() -> Result<()> {
    for name in ["sbatch", "squeue", "scancel"] {
        if which::which(name).is_err() {
            return Err(Error::input(format!("{SLURM} needs `{name}`, which is not on PATH"))
                .help(format!("run this on a cluster's login node, or use {SHARD}")));
        }
    }
    Ok(())
}

/// One of Slurm's commands, in an environment that cannot mislead it.
fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    // These variables would hide jobs from `squeue` and `scancel`, make `sbatch` block, or be
    // inherited from a Slurm job that this process runs in.
    let prefixes = ["SQUEUE_", "SCANCEL_", "SBATCH_WAIT", "SBATCH_ARRAY_INX", "SLURM_ARRAY_"];
    for (name, _) in std::env::vars_os() {
        if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }

    // Only `sbatch` reads SBATCH_CLUSTERS, and the others must look at the same cluster.
    let clusters = ["SLURM_CLUSTERS", "SBATCH_CLUSTERS"].into_iter().find_map(std::env::var_os);
    if let Some(clusters) = clusters {
        command.env("SLURM_CLUSTERS", clusters);
    }
    command.env_remove("SBATCH_CLUSTERS").env_remove("SLURM_CPUS_PER_TASK").stdin(Stdio::null());
    command
}

/// A command in its own process group, so that Ctrl-C cannot interrupt it halfway.
fn uninterruptible(program: &str) -> Command {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut command = command(program);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

/// Runs a command. Returns its standard output on success, and an error message otherwise.
fn output(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|cause| format!("cannot start {program}: {cause}"))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    match String::from_utf8_lossy(&output.stderr).trim() {
        "" => Err(format!("{program} ended with {}", output.status)),
        message => Err(message.to_owned()),
    }
}

/// The most tasks that one job may have.
pub fn array_limit() -> usize {
    let config = output(command("scontrol").args(["show", "config"])).unwrap_or_default();
    limit_in(&config)
}

/// The lowest limit on the size of an array in the output of `scontrol show config`.
fn limit_in(config: &str) -> usize {
    let keys = ["MaxArraySize", "max_array_tasks"];
    let limits = keys.into_iter().filter_map(|key| number_after(key, config));
    limits.fold(MAX_TASKS, usize::min).max(1)
}

/// The number in `KEY = NUMBER` or `KEY=NUMBER`, somewhere in `config`.
fn number_after(key: &str, config: &str) -> Option<usize> {
    let (_, rest) = config.split_once(key)?;
    let value = rest.trim_start_matches([' ', '=']);
    let digits = value.split(|character: char| !character.is_ascii_digit()).next()?;
    digits.parse().ok()
}

/// Submits `script` as an array of `tasks` tasks, each logging to `logs/TASK.log`, and returns the
/// job's id. A single task is submitted as a plain job, which also works where arrays are disabled.
pub fn submit(
    name: &str,
    script: &Path,
    tasks: usize,
    logs: &Path,
    options: &[impl AsRef<OsStr>],
) -> Result<String, String> {
    let mut sbatch = uninterruptible("sbatch");
    // rungs resubmits a lost task itself, with only its remaining pairs, so Slurm must not requeue
    // it.
    sbatch.args(["--parsable", "--no-requeue", "--open-mode=append"]);
    sbatch.arg(format!("--output={}", log_pattern(logs, tasks)));
    sbatch.args(options).arg(format!("--job-name={name}"));
    if tasks > 1 {
        sbatch.arg(format!("--array=0-{}", tasks - 1));
    }

    // The last line is `ID` or `ID;CLUSTER`.
    let printed = output(sbatch.arg(script))?;
    let last_line = printed.lines().last().unwrap_or_default();
    Ok(last_line.split(';').next().unwrap_or_default().to_owned())
}

/// Slurm's filename pattern for the logs of a job with so many `tasks`, in the folder `logs`.
fn log_pattern(logs: &Path, tasks: usize) -> String {
    let logs = logs.to_string_lossy().replace('%', "%%");
    if logs.contains('\\') {
        // A pattern cannot contain a literal backslash. The script still redirects the output of
        // rungs to the log.
        "/dev/null".to_owned()
    } else if tasks == 1 {
        format!("{logs}/0.log")
    } else {
        format!("{logs}/%a.log")
    }
}

/// Whether `sbatch` failed because the controller was unavailable, rather than because of the job.
pub fn is_transient(message: &str) -> bool {
    ["timed out", "Unable to contact", "temporarily"].iter().any(|sign| message.contains(sign))
}

/// This run's tasks that are pending or running.
#[derive(Default)]
pub struct Queue {
    /// For each job's name, the array indices of its tasks.
    tasks: BTreeMap<String, BTreeSet<usize>>,
    pub running: u64,
    pub waiting: u64,
    /// Slurm's reason why the first pending task has not started.
    pub reason: Option<String>,
}

impl Queue {
    /// Asks Slurm for the tasks of the jobs with these `names`.
    pub fn read(names: &[&str]) -> Result<Self, String> {
        if names.is_empty() {
            return Ok(Self::default());
        }
        let mut squeue = command("squeue");
        squeue.args(["--noheader", "--all", "--array", "--me", "--format=%j|%K|%T|%r"]);
        squeue.arg(format!("--name={}", names.join(",")));
        Ok(Self::parse(&output(&mut squeue)?))
    }

    fn parse(listing: &str) -> Self {
        let mut queue = Self::default();
        for line in listing.lines() {
            let fields: Vec<&str> = line.splitn(4, '|').map(str::trim).collect();
            let [name, task, state, reason] = fields[..] else { continue };
            // A plain job has `N/A` for its array index.
            let array_index = task.parse().unwrap_or(0);
            queue.tasks.entry(name.to_owned()).or_default().insert(array_index);
            if state == "PENDING" {
                queue.waiting += 1;
                if queue.reason.is_none() && reason != "None" {
                    queue.reason = Some(reason.to_owned());
                }
            } else {
                queue.running += 1;
            }
        }
        queue
    }

    pub fn has(&self, name: &str, task: usize) -> bool {
        self.tasks.get(name).is_some_and(|tasks| tasks.contains(&task))
    }
}

/// Cancels the job of this name.
pub fn cancel(name: &str) -> Result<(), String> {
    output(uninterruptible("scancel").arg(format!("--name={name}")))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lower_of_the_two_limits_on_an_array_holds() {
        assert_eq!(limit_in("MaxArraySize            = 7\nMaxJobCount = 3"), 7);
        assert_eq!(
            limit_in("MaxArraySize = 4000\nSchedulerParameters = a,max_array_tasks=50,b"),
            50
        );
        assert_eq!(limit_in("MaxArraySize = 0"), 1);
        assert_eq!(limit_in("MaxArraySize = 4000001"), MAX_TASKS);
        assert_eq!(limit_in(""), MAX_TASKS);
    }

    #[test]
    fn a_plain_job_is_task_0() {
        let queue = Queue::parse("CLUSTER: x\na|N/A|RUNNING|None\nb|3|PENDING|Priority\n");
        assert!(queue.has("a", 0) && queue.has("b", 3) && !queue.has("b", 0));
        assert_eq!(queue.running, 1);
        assert_eq!(queue.waiting, 1);
        assert_eq!(queue.reason.as_deref(), Some("Priority"));
    }
}
