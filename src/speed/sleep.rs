//! Finds the part of a search that uses no CPU time of the player's.
//!
//! While a player searches, one of its threads, or the thread of ours that talks to it, is always
//! running or waiting for a core. Both states are called *runnable*. If none is runnable, the player
//! is *asleep*: it waits for a container, another machine, a GPU, the disk or a timer, and that work is
//! missing from its CPU time. A thread of ours samples the states. Load on the machine leaves threads
//! runnable, so it never counts as sleep.
//!
//! Where the system does not tell the states, as under Wine, all the time in which the player did not
//! run counts as sleep. Load can then withhold a verdict, but sleep still cannot give a wrong one.

use std::ops::AddAssign;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::system::StateReader;
use crate::cancel::lock;
use crate::error::{Error, Result};

/// The pause between two samples.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(3);

/// How often a player was looked at while it searched, and how often it was asleep then.
#[derive(Clone, Copy, Default)]
pub struct Samples {
    pub taken: u32,
    pub asleep: u32,
    /// Whether the system does not tell the states, so that no sample could be taken.
    pub are_unavailable: bool,
}

impl AddAssign for Samples {
    fn add_assign(&mut self, other: Self) {
        self.taken += other.taken;
        self.asleep += other.asleep;
        self.are_unavailable |= other.are_unavailable;
    }
}

/// A search in progress.
struct WatchedSearch {
    /// The player's processes. A built-in bot has none. Each search has its own allocation, which
    /// tells it from the next.
    processes: Arc<[u32]>,
    samples: Samples,
}

/// Samples the searches that one thread makes.
pub struct SleepWatch {
    /// The reader that the searching thread made. `None` if the system does not tell the states.
    states: Option<StateReader>,
    search: Mutex<Option<WatchedSearch>>,
}

impl SleepWatch {
    /// Runs `work` on this thread, while another takes the samples. On Linux that one inherits our
    /// CPUs, so the player is seldom running while its states are read.
    pub fn during<T>(work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let watch = &Self { states: StateReader::for_this_thread(), search: Mutex::new(None) };
        let Some(states) = &watch.states else { return work(watch) };
        thread::scope(|scope| {
            // The channel carries no message. It closes when `work` has returned.
            let (_working, finished) = mpsc::channel::<()>();
            let take_samples = move || {
                while finished.recv_timeout(SAMPLE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    watch.take_sample(states);
                }
            };
            thread::Builder::new().spawn_scoped(scope, take_samples).map_err(|cause| {
                Error::broken(format!("cannot start a thread: {cause}"))
                    .help("allow the process more threads or more memory")
            })?;
            work(watch)
        })
    }

    /// Starts to sample a search by the player with these `processes`.
    pub fn begin_search(&self, processes: &[u32]) {
        let samples = Samples { are_unavailable: self.states.is_none(), ..Samples::default() };
        let search = WatchedSearch { processes: processes.into(), samples };
        *lock(&self.search) = Some(search);
    }

    /// The samples that were taken since [`Self::begin_search`].
    pub fn end_search(&self) -> Samples {
        lock(&self.search).take().map(|search| search.samples).unwrap_or_default()
    }

    fn take_sample(&self, states: &StateReader) {
        let processes = lock(&self.search).as_ref().map(|search| Arc::clone(&search.processes));
        let Some(processes) = processes else { return };

        // The states are read one by one, so one pass can miss work that moves between two threads.
        let is_asleep = (0..3).all(|_| !any_is_runnable(states, &processes));

        if let Some(search) = lock(&self.search).as_mut()
            && Arc::ptr_eq(&search.processes, &processes)
        {
            search.samples.taken += 1;
            search.samples.asleep += u32::from(is_asleep);
        }
    }
}

fn any_is_runnable(states: &StateReader, processes: &[u32]) -> bool {
    processes.iter().any(|&process| states.has_runnable_thread(process))
        || states.own_thread_is_runnable()
}
