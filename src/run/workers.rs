//! The worker threads of a runner.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::RunOptions;
use crate::cancel::{Cancellation, Stop, Timeouts, lock};
use crate::error::{Error, Result};
use crate::option::{AFFINITY, THREADS};
use crate::protocol::affinity;
use crate::spec::RunSpec;
use crate::text::number::counted;

/// The most threads of one run.
pub(crate) const MAX_THREADS: usize = 1024;

/// How often the thread that waits for the workers does its own small jobs.
const TICK: Duration = Duration::from_millis(50);

/// The threads of a run.
pub(crate) struct Workers {
    threads: Option<NonZeroUsize>,
    /// The CPUs that the workers are pinned to, if they are.
    cpus: Vec<usize>,
    /// How many of those each worker gets.
    cpus_per_game: AtomicUsize,
    stop: Stop,
    timeouts: Timeouts,
}

impl Workers {
    pub fn new(options: &RunOptions) -> Self {
        let (cpus, stop, timeouts) =
            (options.cpus.clone(), options.stop.clone(), options.timeouts());
        let cores = || thread::available_parallelism().ok().filter(|_| cpus.is_empty());
        Self {
            threads: options.threads.or_else(cores),
            cpus,
            cpus_per_game: 1.into(),
            stop,
            timeouts,
        }
    }

    /// Gives each pinned worker the CPUs that a game of `spec` needs. Refused if they are too few.
    pub fn make_room_for(&self, spec: &RunSpec) -> Result<()> {
        let each = spec.cpus_per_game();
        self.cpus_per_game.store(each, Ordering::Relaxed);
        if !self.cpus.is_empty() && self.count() * each > self.cpus.len() {
            return Err(Error::input(format!(
                "cannot pin {} of {} each to {}",
                counted(self.count() as u64, "game"),
                counted(each as u64, "thread"),
                counted(self.cpus.len() as u64, "CPU"),
            ))
            .help(format!("lower {THREADS}, or leave {AFFINITY} out")));
        }
        Ok(())
    }

    /// A new cancellation, for games that become unneeded together.
    pub fn cancellation(&self) -> Cancellation {
        Cancellation { run: self.stop.clone(), unneeded: Stop::default(), timeouts: self.timeouts }
    }

    /// Unless the options give a number, there are as many as the CPUs have room for.
    pub fn count(&self) -> usize {
        let fitting = || self.cpus.len() / self.cpus_per_game.load(Ordering::Relaxed);
        self.threads.map_or_else(fitting, NonZeroUsize::get).clamp(1, MAX_THREADS)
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
        let mut cpus = self.cpus.chunks(self.cpus_per_game.load(Ordering::Relaxed));
        let unpinned = Mutex::new(Ok(()));
        thread::scope(|scope| {
            let (alive, ended) = mpsc::channel::<()>();
            for started in 0..self.count() {
                let (alive, work, cpus, unpinned) = (alive.clone(), &work, cpus.next(), &unpinned);
                let spawned =
                    thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, move || {
                        match cpus.map_or(Ok(()), affinity::pin) {
                            Ok(()) => work(),
                            failed => *lock(unpinned) = failed,
                        }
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
            lock(&unpinned).clone()
        })
    }
}
