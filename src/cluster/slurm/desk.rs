//! The folder that a submitter shares with its tasks, inside the run's own.
//!
//! ```text
//! owner                the submitter in charge
//! rungs-BUILD          a copy of the executable, which a new build leaves alone
//! N-TOKEN/             one job: order.json, job.sh, openings.txt, TASK.log
//! N-TOKEN/TASK-TOKEN/  the journal of one start of one task
//! ```
//!
//! Every file has one writer, so nothing here needs a lock.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::order::{self, Openings, Order};
use super::tools;
use crate::error::{Error, Result};
use crate::runner::Stage;
use crate::store::{self, SLURM_WORK};
use crate::text::digest;

const OWNER: &str = "owner";
pub const SCRIPT: &str = "job.sh";

/// A word that no other process, on any host, comes up with.
pub fn token() -> String {
    format!("{:016x}", RandomState::new().hash_one((SystemTime::now(), std::process::id())))
}

/// The name of the job in `folder`. A copy of the run folder has other names, and so other jobs.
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

/// Where the run in `run` keeps its copy of an executable.
pub fn kept_build(run: &Path, build: &str) -> PathBuf {
    run.join(SLURM_WORK).join(format!("rungs-{build:.12}"))
}

pub struct Desk {
    pub path: PathBuf,
    token: String,
}

impl Desk {
    /// Takes charge of the jobs of the run in `run`. A lock may not reach a submitter on another
    /// host, but that one now finds that it is no longer the owner, and steps back.
    pub fn claim(run: &Path) -> Result<Self> {
        let path = run.canonicalize().map_err(|cause| Error::unreadable(run, &cause))?;
        if path.to_str().is_none() {
            return Err(Error::input(format!("the path {} is not UTF-8", path.display()))
                .help("choose another folder with --out"));
        }
        let desk = Self { path: path.join(SLURM_WORK), token: token() };
        let claimed = fs::create_dir_all(&desk.path)
            .and_then(|()| fs::write(desk.path.join(OWNER), &desk.token));
        claimed.map_err(|cause| Error::unusable(&desk.path, &cause)).map(|()| desk)
    }

    pub fn is_ours(&self) -> bool {
        match fs::read_to_string(self.path.join(OWNER)) {
            Ok(owner) => owner == self.token,
            Err(cause) => cause.kind() != io::ErrorKind::NotFound,
        }
    }

    /// Cancels every job that has a folder here, and returns the commands that failed to.
    pub fn cancel_all(&self) -> Vec<String> {
        let names = numbered(&self.path).into_iter().map(|(_, job)| job_name(&job));
        let failed = names.filter(|name| tools::cancel(name).is_err());
        failed.map(|name| format!("scancel --name={name}")).collect()
    }

    /// A task that is still ending may hold a file. What is left does no harm.
    pub fn remove(&self) {
        let _ = fs::remove_dir_all(&self.path);
    }

    /// Writes the folder of a job. Its order comes last: without one, it was not submitted.
    pub fn write_job(&self, order: &mut Order, stage: &Stage) -> Result<PathBuf> {
        let number = numbered(&self.path).last().map_or(1, |(last, _)| last + 1);
        let job = self.path.join(format!("{number}-{}", token()));
        let mut write = || -> io::Result<()> {
            fs::create_dir(&job)?;
            fs::write(job.join(SCRIPT), self.script(&job)?)?;
            if stage.opening(0).is_some() {
                write_openings(&job, order, stage)?;
            }
            store::replace(&job, order::NAME, |out| Ok(serde_json::to_writer(out, order)?))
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
        let copy = kept_build(self.path.parent().unwrap_or(&self.path), &build);
        if !copy.exists() {
            let draft = self.path.join(".rungs.draft");
            fs::copy("/proc/self/exe", &draft).or_else(|_| fs::copy(&original, &draft))?;
            fs::rename(draft, &copy)?;
        }
        let (job, copy, original) = (quote(job)?, quote(&copy)?, quote(&original)?);
        Ok(format!(
            r#"#!/bin/sh
job={job}
task=${{SLURM_ARRAY_TASK_ID:-0}}
# A shared folder may be slow to show a new file, and may forbid running one.
for pause in 1 2 4 8 15 30; do
  [ -e "$job/{order}" ] || sleep "$pause"
done
rungs={copy}
[ -x "$rungs" ] || rungs={original}
exec "$rungs" work "$job" "$task" >>"$job/$task.log" 2>&1
"#,
            order = order::NAME,
        ))
    }
}

fn write_openings(job: &Path, order: &mut Order, stage: &Stage) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(job.join(order::OPENINGS))?);
    for task in &mut order.tasks {
        let share = &task.share;
        let pairs = (0..share.pairs.len())
            .flat_map(|pairing| (0..share.count(pairing)).map(move |nth| share.pair(pairing, nth)));
        let openings: Openings =
            pairs.filter_map(|pair| Some((pair, stage.opening(pair)?.to_owned()))).collect();
        let start = out.stream_position()?;
        serde_json::to_writer(&mut out, &openings)?;
        writeln!(out)?;
        task.openings = Some(start..out.stream_position()?);
    }
    out.into_inner()?.sync_data()
}

/// Cancels a job that is of no more use, and removes its folder. The order goes first, so that a
/// job that cannot be cancelled now is never picked up, and is cancelled with the rest in the end.
pub fn discard(job: &Path) {
    let _ = fs::remove_file(job.join(order::NAME));
    if tools::cancel(&job_name(job)).is_ok() {
        let _ = fs::remove_dir_all(job);
    }
}
