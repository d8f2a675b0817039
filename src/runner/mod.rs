//! Plays pairs on every thread, and hands them over in index order.

mod keeper;
mod schedule;
mod stage;
mod verify;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Mutex;

pub(crate) use keeper::Keeper;
pub(crate) use schedule::play;
pub(crate) use stage::Stage;
pub(crate) use verify::{difference, play_again};

use crate::error::{Error, Result};
use crate::watch::{Stop, Timeouts, Watch, lock};

/// The most threads of one run.
pub(crate) const MAX_THREADS: usize = 1024;

/// The threads of a run.
pub(crate) struct Workers {
    pool: rayon::ThreadPool,
    stop: Stop,
    timeouts: Timeouts,
}

impl Workers {
    /// Without a count, there is a thread for each core.
    pub fn new(threads: Option<NonZeroUsize>, timeouts: Timeouts, stop: Stop) -> Result<Self> {
        let cores = || std::thread::available_parallelism().ok();
        let threads = threads.or_else(cores).map_or(1, NonZeroUsize::get).min(MAX_THREADS);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
        let pool = pool.map_err(|cause| {
            Error::broken(format!("cannot start {threads} threads: {cause}"))
                .help("lower --threads")
        })?;
        Ok(Self { pool, stop, timeouts })
    }

    /// A watch for games that become unneeded together.
    pub fn watch(&self) -> Watch {
        Watch { run: self.stop.clone(), unneeded: Stop::default(), timeouts: self.timeouts }
    }

    fn count(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Shares out `items` until `find` has something for one, and returns that of the earliest.
    fn find_first<I, T: Send>(
        &self,
        items: impl Iterator<Item = I> + Send,
        find: impl Fn(I) -> Option<T> + Sync,
    ) -> Option<T> {
        let (items, found) = (Mutex::new(items.enumerate()), Mutex::new(BTreeMap::new()));
        self.each(|| {
            while lock(&found).is_empty() {
                let Some((place, item)) = lock(&items).next() else { break };
                if let Some(value) = find(item) {
                    lock(&found).insert(place, value);
                }
            }
        });
        lock(&found).pop_first().map(|(_, value)| value)
    }

    /// Runs `work` once on each thread, and waits for them all.
    fn each(&self, work: impl Fn() + Sync) {
        self.pool.broadcast(|_| work());
    }
}
