//! One task of a Slurm job: plays its share from the stored spec alone.

use std::num::NonZeroUsize;
use std::path::Path;

use super::request::JobRequest;
use super::work_folder::create_task_folder;
use crate::cancel::Stop;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::option::SLURM;
use crate::run::executor::{shard, threads};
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

    let runner = Runner::new(RunOptions {
        threads: NonZeroUsize::new(request.threads.or_else(granted_cpus).unwrap_or(1)),
        move_timeout: Some(request.move_timeout),
        start_timeout: Some(request.start_timeout),
        stop,
        ..RunOptions::default()
    });
    let mut pairs = runner.pair_runner(&spec)?;
    pairs.share = Some(task.share.clone());
    pairs.openings = task.read_openings(job)?;
    pairs.handshake_all(&runner.workers)?;

    let folder = create_task_folder(job, index)?;
    let reader = journal::Reader::open(folder.path(), &manifest)?;
    let journal = reader.into_writer(&folder, &manifest, inputs)?;
    let mut recorder = Recorder::new(&folder, journal, &|_| {});
    let mut tallies = shard::tallies(&manifest);
    threads::play(&pairs, &runner.workers, &mut tallies, &mut recorder, &|_| {})?;
    Ok(recorder.games)
}

/// How many CPUs Slurm has given this task. The node has more, and Slurm need not hide them.
fn granted_cpus() -> Option<usize> {
    let variables = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"];
    variables.into_iter().find_map(|name| std::env::var(name).ok()?.parse().ok())
}
