//! One task of a Slurm job: plays its share from the stored spec alone.

use std::num::NonZeroUsize;
use std::path::Path;

use super::{JobRequest, task_folder};
use crate::cancel::Stop;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::option::SLURM;
use crate::run::executor::{self, threads};
use crate::run::recorder::Recorder;
use crate::run::{RunOptions, Runner};
use crate::store::{self, journal};

/// Plays task `index` of the job in the folder `job`, and returns how many games that was.
pub fn play_task(job: &Path, index: usize, catalog: &Catalog, stop: Stop) -> Result<u64> {
    let request = JobRequest::read(job)?;
    let task = request.tasks.get(index).ok_or_else(|| {
        Error::input(format!("{} has no task {index}", job.display()))
            .help(format!("{SLURM} gives this command itself"))
    })?;
    let manifest = request.manifest_of(task);
    if manifest.build != store::this_build() {
        return Err(Error::input(
            "this node has another build of rungs than the one that submitted",
        )
        .help("put rungs, or the run folder, where the nodes can run it from"));
    }
    let spec = manifest.spec.with_sources(catalog, &request.home);
    let inputs = spec.check_programs(&request.home)?.into();

    // A node has more cores than are ours, and Slurm need not hide them.
    let count = |name| std::env::var(name).ok()?.parse().ok();
    let granted = || ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"].into_iter().find_map(count);
    let threads = NonZeroUsize::new(request.threads.or_else(granted).unwrap_or(1));
    let (move_timeout, start_timeout) = (Some(request.move_timeout), Some(request.start_timeout));
    let runner = Runner::new(RunOptions {
        threads,
        move_timeout,
        start_timeout,
        stop,
        ..RunOptions::default()
    });
    let mut pairs = runner.pair_runner(&spec)?;
    (pairs.share, pairs.openings) = (Some(task.share.clone()), task.read_openings(job)?);
    pairs.handshake_all(&runner.workers)?;
    let folder = task_folder(job, index)?;
    let journal =
        journal::Reader::open(folder.path(), &manifest)?.into_writer(&folder, &manifest, inputs)?;
    let mut recorder = Recorder::new(&folder, journal, &|_| {});
    let tallies = &mut executor::tallies(&manifest);
    threads::play(&pairs, &runner.workers, tallies, &mut recorder, &|_| {})?;
    Ok(recorder.games)
}
