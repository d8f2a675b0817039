//! Plays pairs on every thread, and hands them over in index order.

mod schedule;
mod stage;
mod verify;

use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub(crate) use schedule::play;
pub(crate) use stage::Stage;
pub(crate) use verify::{Mismatch, verify};

use crate::error::{Error, Result};
use crate::watch::{DEFAULT_TIMEOUT, Stop, Watch};

/// The most threads of one run.
pub(crate) const MAX_THREADS: usize = 1024;

/// The threads of a run.
pub(crate) struct Workers {
    pool: rayon::ThreadPool,
    stop: Stop,
    timeout: Duration,
}

impl Workers {
    /// Without a count, there is a thread for each core.
    pub fn new(
        threads: Option<NonZeroUsize>,
        timeout: Option<Duration>,
        stop: Stop,
    ) -> Result<Self> {
        let cores = || std::thread::available_parallelism().ok();
        let threads = threads.or_else(cores).map_or(1, NonZeroUsize::get).min(MAX_THREADS);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
        let pool = pool.map_err(|cause| {
            Error::broken(format!("cannot start {threads} threads: {cause}"))
                .help("lower --threads")
        })?;
        Ok(Self { pool, stop, timeout: timeout.unwrap_or(DEFAULT_TIMEOUT) })
    }

    /// A watch for games that become unneeded together.
    fn watch(&self) -> Watch {
        Watch { run: self.stop.clone(), unneeded: Stop::default(), timeout: self.timeout }
    }

    fn count(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Runs `work` once on each thread, and waits for them all.
    fn each(&self, work: impl Fn() + Sync) {
        self.pool.broadcast(|_| work());
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
