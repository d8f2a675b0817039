//! Runs `sbatch`, `squeue`, `scancel` and `scontrol`. Jobs are identified by names chosen before
//! submission, not by job ids: an id can be lost in a crash, or be reused for someone else's job.

use std::collections::BTreeSet;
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
    match ["sbatch", "squeue", "scancel"].into_iter().find(|name| which::which(name).is_err()) {
        None => Ok(()),
        Some(name) => Err(Error::input(format!("{SLURM} needs `{name}`, which is not on PATH"))
            .help(format!("run this on a cluster's login node, or use {SHARD}"))),
    }
}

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
    let clusters = ["SLURM_CLUSTERS", "SBATCH_CLUSTERS"].into_iter().filter_map(std::env::var_os);
    command.envs(clusters.take(1).map(|clusters| ("SLURM_CLUSTERS", clusters)));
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
    match String::from_utf8_lossy(&output.stderr).trim() {
        _ if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        "" => Err(format!("{program} ended with {}", output.status)),
        message => Err(message.to_owned()),
    }
}

/// The most tasks that one job may have.
pub fn array_limit() -> usize {
    limit_in(&output(command("scontrol").args(["show", "config"])).unwrap_or_default())
}

fn limit_in(config: &str) -> usize {
    let limit = |key: &str| {
        let value = config.split_once(key)?.1.trim_start_matches([' ', '=']);
        value.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()
    };
    ["MaxArraySize", "max_array_tasks"]
        .into_iter()
        .filter_map(limit)
        .fold(MAX_TASKS, usize::min)
        .max(1)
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
    let logs = logs.to_string_lossy().replace('%', "%%");
    sbatch.arg(match tasks {
        // Slurm's filename patterns cannot contain a literal backslash. The script still redirects
        // the output of rungs to the log.
        _ if logs.contains('\\') => "--output=/dev/null".to_owned(),
        1 => format!("--output={logs}/0.log"),
        _ => format!("--output={logs}/%a.log"),
    });
    sbatch.args(options).arg(format!("--job-name={name}"));
    sbatch.args((tasks > 1).then(|| format!("--array=0-{}", tasks - 1)));
    let printed = output(sbatch.arg(script))?;
    Ok(printed.lines().last().and_then(|line| line.split(';').next()).unwrap_or("").to_owned())
}

/// Whether `sbatch` failed because the controller was unavailable, rather than because of the job.
pub fn is_transient(message: &str) -> bool {
    ["timed out", "Unable to contact", "temporarily"].iter().any(|sign| message.contains(sign))
}

/// This run's tasks that are pending or running.
#[derive(Default)]
pub struct Queue {
    tasks: BTreeSet<(String, usize)>,
    pub running: u64,
    pub waiting: u64,
    /// Slurm's reason why the first pending task has not started.
    pub reason: Option<String>,
}

impl Queue {
    pub fn read(names: &[&str]) -> Result<Self, String> {
        let mut squeue = command("squeue");
        squeue.args(["--noheader", "--all", "--array", "--me", "--format=%j|%K|%T|%r"]);
        Ok(Self::parse(&output(squeue.arg(format!("--name={}", names.join(","))))?))
    }

    fn parse(listing: &str) -> Self {
        let mut queue = Self::default();
        for line in listing.lines() {
            let fields: Vec<&str> = line.splitn(4, '|').map(str::trim).collect();
            let [name, task, state, reason] = fields[..] else { continue };
            queue.tasks.insert((name.to_owned(), task.parse().unwrap_or(0)));
            if state == "PENDING" {
                queue.waiting += 1;
                queue.reason = queue.reason.or((reason != "None").then(|| reason.to_owned()));
            } else {
                queue.running += 1;
            }
        }
        queue
    }

    pub fn has(&self, name: &str, task: usize) -> bool {
        self.tasks.contains(&(name.to_owned(), task))
    }
}

pub fn cancel(name: &str) -> Result<(), String> {
    output(uninterruptible("scancel").arg(format!("--name={name}"))).map(drop)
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
        assert_eq!(
            (queue.running, queue.waiting, queue.reason.as_deref()),
            (1, 1, Some("Priority"))
        );
    }
}
