//! One task of a Slurm job: plays its share from the stored plan alone.

use std::num::NonZeroUsize;
use std::path::Path;

use crate::cancel::{Stop, Timeouts};
use crate::cluster::{self, slurm};
use crate::error::{Error, Result};
use crate::play::Catalog;
use crate::runner::{self, Keeper, Stage, Workers};
use crate::store::{self, journal};

/// Plays task `place` of the job in the folder `job`, and returns how many games that was.
pub fn work(job: &Path, place: usize, catalog: &Catalog, stop: Stop) -> Result<u64> {
    let order = slurm::JobRequest::read(job)?;
    let task = order.tasks.get(place).ok_or_else(|| {
        Error::input(format!("{} has no task {place}", job.display()))
            .help("`--slurm` gives this command itself")
    })?;
    let manifest = order.manifest_of(task);
    if manifest.build != store::this_build() {
        return Err(Error::input(
            "this node has another build of rungs than the one that submitted",
        )
        .help("put rungs, or the run folder, where the nodes can run it from"));
    }
    let arena = manifest.spec.arena(catalog, &order.home)?;
    let inputs = manifest.spec.check_programs(&order.home)?.into();

    // A node has more cores than are ours, and Slurm need not hide them.
    let count = |name| std::env::var(name).ok()?.parse().ok();
    let granted = || ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"].into_iter().find_map(count);
    let threads = NonZeroUsize::new(order.threads.or_else(granted).unwrap_or(1));
    let timeouts = Timeouts { start: order.start_timeout, answer: order.move_timeout };
    let workers = Workers::new(threads, timeouts, stop);
    let stage = Stage::new(&manifest.spec, &*arena, None)
        .sharing(task.share.clone())
        .with_openings(task.read_openings(job)?);
    let play = || {
        stage.greet_all(&workers)?;
        let folder = slurm::task_folder(job, place)?;
        let journal = journal::Reader::open(folder.path(), &manifest)?
            .into_writer(&folder, &manifest, inputs)?;
        let mut keeper = Keeper::new(&folder, journal, &|_, _| {});
        let tallies = &mut cluster::tallies(&manifest);
        runner::play(&stage, &workers, tallies, &mut keeper, || {}).map(|()| keeper.games)
    };
    let games = play();
    arena.shut_down();
    games
}
