//! The work folder, which a submitter shares with its tasks. It is inside the run folder.
//!
//! ```text
//! owner                the token of the submitter that owns the jobs
//! rungs-BUILD          a copy of the executable, so that rebuilding does not affect jobs
//! N-TOKEN/             one job: order.json, job.sh, openings.txt, TASK.log
//! N-TOKEN/TASK-TOKEN/  the journal of one attempt at one task
//! ```
//!
//! Every file has one writer, so nothing here needs a lock.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::request::{self, JobRequest, Openings};
use super::tools;
use crate::error::{Error, Result};
use crate::option::OUT;
use crate::run::PairRunner;
use crate::store::{self, Folder, SLURM_WORK, Share};
use crate::text::digest;

const OWNER: &str = "owner";
pub const SCRIPT: &str = "job.sh";

/// A random string that is unique across processes and hosts.
fn token() -> String {
    format!("{:016x}", RandomState::new().hash_one((SystemTime::now(), std::process::id())))
}

/// The Slurm name of the job in `folder`. It is derived from the path, so a copy of the run folder
/// does not share the original's jobs.
pub fn job_name(folder: &Path) -> String {
    format!("rungs-{}", &digest(folder.as_os_str().as_encoded_bytes())[..16])
}

/// A folder named `N-TOKEN`: a job, or an attempt at the task with array index `N`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct NumberedFolder {
    pub number: usize,
    pub path: PathBuf,
}

impl NumberedFolder {
    fn from_path(path: PathBuf) -> Option<Self> {
        let (number, _token) = path.file_name()?.to_str()?.split_once('-')?;
        Some(Self { number: number.parse().ok()?, path })
    }
}

/// The numbered folders in `parent`, in the order of their numbers.
pub fn numbered(parent: &Path) -> Vec<NumberedFolder> {
    let Ok(entries) = fs::read_dir(parent) else { return Vec::new() };
    let mut found: Vec<_> =
        entries.flatten().filter_map(|entry| NumberedFolder::from_path(entry.path())).collect();
    found.sort();
    found
}

/// Creates a folder for this attempt at a task. It is unique even if Slurm runs the task twice at
/// once.
pub fn create_task_folder(job: &Path, task: usize) -> Result<Folder> {
    Folder::create_new(&job.join(format!("{task}-{}", token())))
}

/// The path of the copy of the executable `build` that is kept in the run folder `run`.
pub fn executable_copy(run: &Path, build: &str) -> PathBuf {
    run.join(SLURM_WORK).join(format!("rungs-{build:.12}"))
}

pub struct WorkFolder {
    pub path: PathBuf,
    token: String,
}

impl WorkFolder {
    /// Makes this process the owner of the jobs of the run folder `run`. A file lock may not
    /// exclude a submitter on another host, but such a submitter will see that the owner has
    /// changed, and stop.
    pub fn claim(run: &Path) -> Result<Self> {
        let path = run.canonicalize().map_err(|cause| Error::unreadable(run, &cause))?;
        if path.to_str().is_none() {
            return Err(Error::input(format!("the path {} is not UTF-8", path.display()))
                .help(format!("choose another folder with {OUT}")));
        }

        let path = path.join(SLURM_WORK);
        let token = token();
        let unusable = |cause| Error::unusable(&path, &cause);
        fs::create_dir_all(&path).map_err(unusable)?;
        fs::write(path.join(OWNER), &token).map_err(unusable)?;
        Ok(Self { path, token })
    }

    /// False once another submitter has claimed the folder, or has finished and removed it.
    pub fn is_ours(&self) -> bool {
        match fs::read_to_string(self.path.join(OWNER)) {
            Ok(owner) => owner == self.token,
            Err(cause) => cause.kind() != io::ErrorKind::NotFound,
        }
    }

    /// Cancels every job that has a folder here. Returns an `scancel` command for each that could
    /// not be cancelled.
    pub fn cancel_all(&self) -> Vec<String> {
        let mut commands = Vec::new();
        for job in numbered(&self.path) {
            let name = job_name(&job.path);
            if tools::cancel(&name).is_err() {
                commands.push(format!("scancel --name={name}"));
            }
        }
        commands
    }

    /// Removes the folder, ignoring errors: a task that is still exiting may have a file open, and
    /// leftover files are harmless.
    pub fn remove(&self) {
        let _ = fs::remove_dir_all(&self.path);
    }

    /// Creates a job's folder. The request is written last, so a folder without one was never
    /// submitted.
    pub fn write_job(&self, request: &mut JobRequest, pairs: &PairRunner) -> Result<PathBuf> {
        let number = numbered(&self.path).last().map_or(1, |last| last.number + 1);
        let job = self.path.join(format!("{number}-{}", token()));
        let mut write = || -> io::Result<()> {
            fs::create_dir(&job)?;
            fs::write(job.join(SCRIPT), self.script(&job)?)?;
            if pairs.opening(0).is_some() {
                write_openings(&job, request, pairs)?;
            }
            store::replace(&job, request::NAME, |out| Ok(serde_json::to_writer(out, request)?))
        };
        write().map_err(|cause| Error::unwritable(&job, &cause))?;
        Ok(job)
    }

    /// Copies the running executable into the work folder, unless it is there, and returns the copy.
    fn copy_executable(&self, original: &Path) -> io::Result<PathBuf> {
        let build = store::this_build().unwrap_or_default();
        let copy = executable_copy(self.path.parent().unwrap_or(&self.path), &build);
        if !copy.exists() {
            // `/proc/self/exe` is the running build even if the file has been replaced since.
            let temporary = self.path.join(".rungs.draft");
            fs::copy("/proc/self/exe", &temporary).or_else(|_| fs::copy(original, &temporary))?;
            fs::rename(temporary, &copy)?;
        }
        Ok(copy)
    }

    /// The shell script that each task of `job` runs.
    fn script(&self, job: &Path) -> io::Result<String> {
        let original = std::env::current_exe()?;
        let copy = quote(&self.copy_executable(&original)?)?;
        let original = quote(&original)?;
        let job = quote(job)?;
        Ok(format!(
            r#"#!/bin/sh
job={job}
task=${{SLURM_ARRAY_TASK_ID:-0}}
# A shared folder may be slow to show a new file, and may forbid running one.
for pause in 1 2 4 8 15 30; do
  [ -e "$job/{request}" ] || sleep "$pause"
done
rungs={copy}
[ -x "$rungs" ] || rungs={original}
exec "$rungs" work "$job" "$task" >>"$job/$task.log" 2>&1
"#,
            request = request::NAME,
        ))
    }
}

/// `path` as one word of a shell script.
fn quote(path: &Path) -> io::Result<String> {
    shlex::try_quote(&path.to_string_lossy()).map(String::from).map_err(io::Error::other)
}

/// The book openings of the pairs in `share`.
fn openings_of(share: &Share, pairs: &PairRunner) -> Openings {
    let mut openings = Openings::new();
    for pairing in 0..share.pairs.len() {
        for pair in share.pairs_of(pairing) {
            if let Some(number) = pairs.spec.opening_number(pairing, pair)
                && let Some(opening) = pairs.opening(number)
            {
                openings.insert(number, opening.to_owned());
            }
        }
    }
    openings
}

/// Writes a line of openings for each task, and notes in `request` where each line is.
fn write_openings(job: &Path, request: &mut JobRequest, pairs: &PairRunner) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(job.join(request::OPENINGS))?);
    for task in &mut request.tasks {
        let start = out.stream_position()?;
        serde_json::to_writer(&mut out, &openings_of(&task.share, pairs))?;
        writeln!(out)?;
        task.openings = Some(start..out.stream_position()?);
    }
    out.into_inner()?.sync_data()
}

/// Cancels a job that is no longer needed, and removes its folder. The request is removed first, so
/// that if cancelling fails, no later submitter adopts the job. Cancelling is tried again when the
/// run ends.
pub fn discard(job: &Path) {
    let _ = fs::remove_file(job.join(request::NAME));
    if tools::cancel(&job_name(job)).is_ok() {
        let _ = fs::remove_dir_all(job);
    }
}
