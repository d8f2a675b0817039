//! The worker threads of a runner, which are a rayon pool.
//!
//! Each piece of work gets a pool of its own, whose threads have ended when it returns. So one runner
//! can be used from several threads at once, and no thread stays pinned to a CPU. An engine outlives
//! the worker that started it, and must therefore not be given a parent-death signal.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Barrier, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::RunOptions;
use crate::cancel::{Cancellation, Stop, Timeouts, lock};
use crate::error::{Error, Result};
use crate::option::{AFFINITY, THREADS};
use crate::protocol::affinity;
use crate::spec::RunSpec;
use crate::text::number::counted;

/// The most threads of one run.
pub(crate) const MAX_THREADS: usize = 1024;

/// A worker's stack is as large as that of a main thread on Linux, for bots that search deeply.
const STACK_SIZE: usize = 8 << 20;

/// How often the thread that waits for the workers does its own small jobs.
const TICK: Duration = Duration::from_millis(50);

/// The threads of a run.
pub(crate) struct Workers {
    /// How many workers there are. If unset, there are as many as `cpus` has room for.
    threads: Option<NonZeroUsize>,
    /// The CPUs that the workers are pinned to. It is empty if they are not pinned.
    cpus: Vec<usize>,
    /// How many of `cpus` each worker gets.
    cpus_per_game: AtomicUsize,
    stop: Stop,
    timeouts: Timeouts,
}

impl Workers {
    pub fn new(options: &RunOptions) -> Self {
        let mut threads = options.threads;
        if threads.is_none() && options.cpus.is_empty() {
            threads = thread::available_parallelism().ok();
        }
        Self {
            threads,
            cpus: options.cpus.clone(),
            cpus_per_game: AtomicUsize::new(1),
            stop: options.stop.clone(),
            timeouts: options.timeouts(),
        }
    }

    /// Gives each pinned worker the CPUs that a game of `spec` needs. Fails if they are too few.
    pub fn make_room_for(&self, spec: &RunSpec) -> Result<()> {
        let cpus_per_game = spec.cpus_per_game();
        self.cpus_per_game.store(cpus_per_game, Ordering::Relaxed);
        if !self.cpus.is_empty() && self.count() * cpus_per_game > self.cpus.len() {
            return Err(Error::input(format!(
                "cannot pin {} of {} each to {}",
                counted(self.count() as u64, "game"),
                counted(cpus_per_game as u64, "thread"),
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

    /// How many workers are wanted. The system may grant fewer.
    pub fn count(&self) -> usize {
        let count = match self.threads {
            Some(threads) => threads.get(),
            None => self.cpus.len() / self.cpus_per_game.load(Ordering::Relaxed),
        };
        count.clamp(1, MAX_THREADS)
    }

    /// Runs `work` in a pool of the workers, so that its parallel iterators use them.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        with_pool(self.count(), |pool| {
            for pinned in pool.broadcast(|thread| self.pin(thread.index())) {
                pinned?;
            }
            pool.install(work)
        })
    }

    /// Hands out `items` in order until `find` has a value for one, and returns the value of the
    /// earliest such item. The items may be endless.
    pub fn find_first<I, T: Send>(
        &self,
        items: impl Iterator<Item = I> + Send,
        find: impl Fn(I) -> Option<T> + Sync,
    ) -> Result<Option<T>> {
        let most_items = items.size_hint().1.unwrap_or(usize::MAX);
        if most_items == 0 {
            return Ok(None);
        }
        let items = Mutex::new(items.enumerate());
        let found = Mutex::new(BTreeMap::new());
        let work = || {
            while lock(&found).is_empty() {
                let Some((place, item)) = lock(&items).next() else { break };
                if let Some(value) = find(item) {
                    lock(&found).insert(place, value);
                }
            }
        };
        self.run_on(self.count().min(most_items), work, || {})?;
        Ok(lock(&found).pop_first().map(|(_, value)| value))
    }

    /// Runs `work` once on each worker, and calls `tick` now and then until all have returned.
    pub fn each(&self, work: impl Fn() + Sync, tick: impl FnMut()) -> Result<()> {
        self.run_on(self.count(), work, tick)
    }

    /// Runs `work` once on each of up to `wanted` workers, while this thread calls `tick`.
    ///
    /// A bot that uses rayon finds itself in this pool, whose workers are all busy with games. So the
    /// pool has one spare thread, which is never pinned, to run the jobs that a bot spawns.
    fn run_on(&self, wanted: usize, work: impl Fn() + Sync, mut tick: impl FnMut()) -> Result<()> {
        with_pool(wanted + 1, |pool| {
            let workers = (pool.current_num_threads() - 1).max(1);
            let all_started = Barrier::new(workers);
            let pin_error = OnceLock::new();
            let run_worker = |worker: usize| {
                // No game starts until each worker has a thread. A thread that waits inside a bot's
                // rayon call could otherwise take up a second worker, and never return to the bot.
                all_started.wait();
                match self.pin(worker) {
                    Ok(()) => work(),
                    Err(error) => {
                        pin_error.get_or_init(|| error);
                    }
                }
            };

            pool.in_place_scope(|scope| {
                // The channel carries no message. It closes when every worker has returned.
                let (working, finished) = mpsc::channel::<()>();
                for worker in 0..workers {
                    let working = working.clone();
                    scope.spawn(move |_| {
                        run_worker(worker);
                        drop(working);
                    });
                }
                drop(working);
                while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    tick();
                }
            });
            match pin_error.into_inner() {
                Some(error) => Err(error),
                None => Ok(()),
            }
        })
    }

    /// Pins this thread to the CPUs of the worker with this number, if workers are pinned.
    fn pin(&self, worker: usize) -> Result<()> {
        match self.cpus.chunks(self.cpus_per_game.load(Ordering::Relaxed)).nth(worker) {
            Some(cpus) => affinity::pin(cpus),
            None => Ok(()),
        }
    }
}

/// Calls `work` with a new pool of up to `wanted` threads. No result depends on the number of
/// threads, so if the system grants fewer, those do the work.
fn with_pool<T>(wanted: usize, work: impl FnOnce(&ThreadPool) -> Result<T>) -> Result<T> {
    thread::scope(|scope| {
        let mut threads = wanted;
        loop {
            let mut started = Vec::new();
            let spawn = |thread: ThreadBuilder| {
                let builder = thread::Builder::new().stack_size(STACK_SIZE);
                started.push(builder.spawn_scoped(scope, || thread.run())?);
                Ok(())
            };
            let built = ThreadPoolBuilder::new().num_threads(threads).spawn_handler(spawn).build();
            match built {
                Ok(pool) => return work(&pool),
                Err(cause) if started.is_empty() => return Err(no_thread(&cause)),
                Err(_) => threads = started.len(),
            }
            // The failed pool's threads must be gone before the system grants as many again.
            for thread in started {
                let _ = thread.join();
            }
        }
    })
}

fn no_thread(cause: &ThreadPoolBuildError) -> Error {
    Error::broken(format!("cannot start a thread: {cause}"))
        .help("allow the process more threads or more memory")
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;

    fn workers(threads: usize) -> Workers {
        Workers::new(&RunOptions { threads: NonZeroUsize::new(threads), ..RunOptions::default() })
    }

    #[test]
    fn all_workers_run_at_once_and_may_use_rayon_themselves() {
        for threads in [1, 5] {
            let all_running = Barrier::new(threads);
            let total = AtomicUsize::new(0);
            let work = || {
                all_running.wait();
                let (sender, receiver) = mpsc::channel();
                rayon::spawn(move || sender.send(1).unwrap());
                let sum: usize = (0..100_usize).into_par_iter().sum();
                total.fetch_add(sum + receiver.recv().unwrap(), Ordering::Relaxed);
            };
            workers(threads).each(work, || {}).unwrap();
            assert_eq!(total.into_inner(), threads * 4951);
        }
    }

    #[test]
    fn the_earliest_item_wins_even_if_a_later_one_is_found_first() {
        let both_found = Barrier::new(2);
        let find = |item: u64| {
            if item != 3 && item != 9 {
                return None;
            }
            both_found.wait();
            if item == 3 {
                thread::sleep(Duration::from_millis(10));
            }
            Some(item)
        };
        assert_eq!(workers(2).find_first(0.., find).unwrap(), Some(3));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn each_worker_is_pinned_to_a_cpu_of_its_own_and_the_caller_to_none() {
        let mut cpus = affinity::usable_cpus().unwrap();
        cpus.sort_unstable();
        let workers = Workers::new(&RunOptions { cpus: cpus.clone(), ..RunOptions::default() });
        let seen = Mutex::new(Vec::new());
        workers.each(|| lock(&seen).push(affinity::usable_cpus().unwrap()), || {}).unwrap();

        let mut seen = seen.into_inner().unwrap();
        seen.sort();
        assert_eq!(seen, cpus.chunks(1).collect::<Vec<_>>());
        assert_eq!(affinity::pinned_cpu(), None);
    }
}
