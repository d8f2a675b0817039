//! Finds the part of a search that uses no CPU time of the player's.
//!
//! While a player searches, one of its threads, or the thread of ours that talks to it, is always
//! running or waiting for a core. Linux calls both states *runnable*. If none is runnable, the player
//! is *asleep*: it waits for a container, another machine, a GPU, the disk or a timer, and that work is
//! missing from its CPU time. A thread of ours samples the states. Load on the machine leaves threads
//! runnable, so it never counts as sleep.
//!
//! The waiting times in `/proc/PID/schedstat` cannot serve instead. They are lost when a thread ends,
//! and many engines start a thread for each search.

use std::fs;
use std::ops::AddAssign;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crate::cancel::lock;
use crate::error::{Error, Result};

/// The pause between two samples.
pub const SAMPLE_INTERVAL: Duration = Duration::from_millis(3);

/// How often a player was looked at while it searched, and how often it was asleep then.
#[derive(Clone, Copy, Default)]
pub struct Samples {
    pub taken: u32,
    pub asleep: u32,
}

impl AddAssign for Samples {
    fn add_assign(&mut self, other: Self) {
        self.taken += other.taken;
        self.asleep += other.asleep;
    }
}

/// A search in progress.
struct WatchedSearch {
    /// The player's processes. A built-in bot has none. Each search has its own allocation, which
    /// tells it from the next.
    processes: Arc<[i32]>,
    samples: Samples,
}

/// Samples the searches that one thread makes.
pub struct SleepWatch {
    /// The folder in `/proc` of the thread that makes the searches.
    searching_thread: PathBuf,
    search: Mutex<Option<WatchedSearch>>,
}

impl SleepWatch {
    /// Runs `work` on this thread, while another takes the samples. That one inherits our CPUs, so
    /// the player is seldom running while its states are read.
    pub fn during<T>(work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let link = Path::new("/proc/thread-self");
        let watch = &Self {
            searching_thread: link
                .canonicalize()
                .map_err(|cause| Error::unreadable(link, &cause))?,
            search: Mutex::new(None),
        };
        thread::scope(|scope| {
            // The channel carries no message. It closes when `work` has returned.
            let (_working, finished) = mpsc::channel::<()>();
            let take_samples = move || {
                while finished.recv_timeout(SAMPLE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    watch.take_sample();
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
    pub fn begin_search(&self, processes: &[i32]) {
        let search = WatchedSearch { processes: processes.into(), samples: Samples::default() };
        *lock(&self.search) = Some(search);
    }

    /// The samples that were taken since [`Self::begin_search`].
    pub fn end_search(&self) -> Samples {
        lock(&self.search).take().map(|search| search.samples).unwrap_or_default()
    }

    fn take_sample(&self) {
        let processes = lock(&self.search).as_ref().map(|search| Arc::clone(&search.processes));
        let Some(processes) = processes else { return };

        // The states are read one by one, so one pass can miss work that moves between two threads.
        let is_asleep = (0..3).all(|_| !self.any_is_runnable(&processes));

        if let Some(search) = lock(&self.search).as_mut()
            && Arc::ptr_eq(&search.processes, &processes)
        {
            search.samples += Samples { taken: 1, asleep: u32::from(is_asleep) };
        }
    }

    fn any_is_runnable(&self, processes: &[i32]) -> bool {
        processes.iter().any(|&process| has_runnable_thread(process))
            || is_runnable(&self.searching_thread)
    }
}

fn has_runnable_thread(process: i32) -> bool {
    let Ok(threads) = fs::read_dir(format!("/proc/{process}/task")) else { return false };
    threads.flatten().any(|thread| is_runnable(&thread.path()))
}

/// Whether the thread with this folder in `/proc` is running or waiting for a core.
fn is_runnable(thread: &Path) -> bool {
    // The line is `ID (NAME) STATE ...`, and the name may hold any bytes.
    let stat = fs::read(thread.join("stat")).unwrap_or_default();
    let after_name = stat.rsplit(|&byte| byte == b')').next().unwrap_or_default();
    after_name.starts_with(b" R")
}
