//! The worker threads of a runner.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::cancel::{Cancellation, Stop, Timeouts, lock};
use crate::error::{Error, Result};

/// The most threads of one run.
pub(crate) const MAX_THREADS: usize = 1024;

/// How often the thread that waits for the workers does its own small jobs.
const TICK: Duration = Duration::from_millis(50);

/// The threads of a run.
pub(crate) struct Workers {
    threads: usize,
    stop: Stop,
    timeouts: Timeouts,
}

impl Workers {
    /// Without a count, there is a thread for each core.
    pub fn new(threads: Option<NonZeroUsize>, timeouts: Timeouts, stop: Stop) -> Self {
        let cores = || std::thread::available_parallelism().ok();
        let threads = threads.or_else(cores).map_or(1, NonZeroUsize::get).min(MAX_THREADS);
        Self { threads, stop, timeouts }
    }

    /// A new cancellation, for games that become unneeded together.
    pub fn cancellation(&self) -> Cancellation {
        Cancellation { run: self.stop.clone(), unneeded: Stop::default(), timeouts: self.timeouts }
    }

    pub fn count(&self) -> usize {
        self.threads
    }

    /// Shares out `items` until `find` has something for one, and returns that of the earliest.
    pub fn find_first<I, T: Send>(
        &self,
        items: impl Iterator<Item = I> + Send,
        find: impl Fn(I) -> Option<T> + Sync,
    ) -> Result<Option<T>> {
        let (items, found) = (Mutex::new(items.enumerate()), Mutex::new(BTreeMap::new()));
        let work = || {
            while lock(&found).is_empty() {
                let Some((place, item)) = lock(&items).next() else { break };
                if let Some(value) = find(item) {
                    lock(&found).insert(place, value);
                }
            }
        };
        self.each(work, || {})?;
        Ok(lock(&found).pop_first().map(|(_, value)| value))
    }

    /// Runs `work` once on each thread, and calls `tick` now and then until all have returned. No
    /// result depends on the number of threads, so if the system grants fewer, those do the work.
    pub fn each(&self, work: impl Fn() + Sync, mut tick: impl FnMut()) -> Result<()> {
        thread::scope(|scope| {
            let (alive, ended) = mpsc::channel::<()>();
            for started in 0..self.threads {
                let (alive, work) = (alive.clone(), &work);
                let spawned =
                    thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, move || {
                        work();
                        drop(alive);
                    });
                match spawned {
                    Ok(_) => {}
                    Err(_) if started > 0 => break,
                    Err(cause) => {
                        return Err(Error::broken(format!("cannot start a thread: {cause}"))
                            .help("allow the process more threads or more memory"));
                    }
                }
            }
            drop(alive);
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                tick();
            }
            Ok(())
        })
    }
}
