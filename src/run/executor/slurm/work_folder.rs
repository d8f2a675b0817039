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
use crate::store::{self, SLURM_WORK};
use crate::text::digest;

const OWNER: &str = "owner";
pub const SCRIPT: &str = "job.sh";

/// A random string that is unique across processes and hosts.
pub fn token() -> String {
    format!("{:016x}", RandomState::new().hash_one((SystemTime::now(), std::process::id())))
}

/// The Slurm name of the job in `folder`. It is derived from the path, so a copy of the run folder
/// does not share the original's jobs.
pub fn job_name(folder: &Path) -> String {
    format!("rungs-{}", &digest(folder.as_os_str().as_encoded_bytes())[..16])
}

/// The folders in `path` that are named `N-TOKEN`, in the order of `N`.
pub fn numbered(path: &Path) -> Vec<(usize, PathBuf)> {
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let number = |entry: &fs::DirEntry| entry.file_name().to_str()?.split_once('-')?.0.parse().ok();
    let mut found: Vec<_> = entries.filter_map(|it| Some((number(&it)?, it.path()))).collect();
    found.sort();
    found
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
        let work_folder = Self { path: path.join(SLURM_WORK), token: token() };
        let claimed = fs::create_dir_all(&work_folder.path)
            .and_then(|()| fs::write(work_folder.path.join(OWNER), &work_folder.token));
        claimed.map_err(|cause| Error::unusable(&work_folder.path, &cause)).map(|()| work_folder)
    }

    pub fn is_ours(&self) -> bool {
        match fs::read_to_string(self.path.join(OWNER)) {
            Ok(owner) => owner == self.token,
            Err(cause) => cause.kind() != io::ErrorKind::NotFound,
        }
    }

    /// Cancels every job that has a folder here. Returns an `scancel` command for each that could
    /// not be cancelled.
    pub fn cancel_all(&self) -> Vec<String> {
        let names = numbered(&self.path).into_iter().map(|(_, job)| job_name(&job));
        let failed = names.filter(|name| tools::cancel(name).is_err());
        failed.map(|name| format!("scancel --name={name}")).collect()
    }

    /// Removes the folder, ignoring errors: a task that is still exiting may have a file open, and
    /// leftover files are harmless.
    pub fn remove(&self) {
        let _ = fs::remove_dir_all(&self.path);
    }

    /// Creates a job's folder. The request is written last, so a folder without one was never
    /// submitted.
    pub fn write_job(&self, request: &mut JobRequest, pairs: &PairRunner) -> Result<PathBuf> {
        let number = numbered(&self.path).last().map_or(1, |(last, _)| last + 1);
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

    fn script(&self, job: &Path) -> io::Result<String> {
        let quote = |path: &Path| {
            shlex::try_quote(&path.to_string_lossy()).map(String::from).map_err(io::Error::other)
        };
        let original = std::env::current_exe()?;
        let build = store::this_build().unwrap_or_default();
        let copy = executable_copy(self.path.parent().unwrap_or(&self.path), &build);
        if !copy.exists() {
            let temporary = self.path.join(".rungs.draft");
            fs::copy("/proc/self/exe", &temporary).or_else(|_| fs::copy(&original, &temporary))?;
            fs::rename(temporary, &copy)?;
        }
        let (job, copy, original) = (quote(job)?, quote(&copy)?, quote(&original)?);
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

fn write_openings(job: &Path, request: &mut JobRequest, pairs: &PairRunner) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(job.join(request::OPENINGS))?);
    for task in &mut request.tasks {
        let share = &task.share;
        let numbers = (0..share.pairs.len()).flat_map(|pairing| {
            let number = move |nth| pairs.spec.opening_number(pairing, share.pair(pairing, nth));
            (0..share.count(pairing)).filter_map(number)
        });
        let openings: Openings =
            numbers.filter_map(|at| Some((at, pairs.opening(at)?.to_owned()))).collect();
        let start = out.stream_position()?;
        serde_json::to_writer(&mut out, &openings)?;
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
