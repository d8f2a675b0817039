//! Linux's CPU clocks, and the states of threads in `/proc`.
//!
//! The waiting times in `/proc/PID/schedstat` cannot serve in place of the states. They are lost when
//! a thread ends, and many engines start a thread for each search.
#![allow(unsafe_code)]

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The sum of some of the system's CPU clocks.
pub struct CpuClock(Vec<libc::clockid_t>);

impl CpuClock {
    /// The step in which a clock advances. It is zero if that is too small to matter.
    pub fn tick() -> Duration {
        Duration::ZERO
    }

    pub fn of_this_thread() -> Self {
        Self(vec![libc::CLOCK_THREAD_CPUTIME_ID])
    }

    /// The clock of all threads of these processes, including threads that have ended.
    pub fn of_processes(ids: &[u32]) -> Self {
        Self(ids.iter().copied().filter_map(clock_of_process).collect())
    }

    pub fn read(&self) -> Duration {
        self.0.iter().copied().map(read_clock).sum()
    }
}

fn clock_of_process(id: u32) -> Option<libc::clockid_t> {
    let mut clock = 0;
    // SAFETY: the call only writes to `clock`.
    let status = unsafe { libc::clock_getcpuclockid(id as i32, &raw mut clock) };
    (status == 0).then_some(clock)
}

/// The time on `clock`, which is zero if its process has ended.
fn read_clock(clock: libc::clockid_t) -> Duration {
    // SAFETY: all zeros is a valid `timespec`, and the call only writes to it.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(clock, &raw mut time);
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Reads, from any thread, the states of processes and of the thread that made it.
pub struct StateReader {
    /// The folder in `/proc` of the thread that made this reader.
    own_thread: PathBuf,
}

impl StateReader {
    /// `None` if the system does not tell the states.
    pub fn for_this_thread() -> Option<Self> {
        Some(Self { own_thread: Path::new("/proc/thread-self").canonicalize().ok()? })
    }

    pub fn own_thread_is_runnable(&self) -> bool {
        is_runnable(&self.own_thread)
    }

    pub fn has_runnable_thread(&self, process: u32) -> bool {
        let Ok(threads) = fs::read_dir(format!("/proc/{process}/task")) else { return false };
        threads.flatten().any(|thread| is_runnable(&thread.path()))
    }
}

/// Whether the thread with this folder in `/proc` is running or waiting for a core.
fn is_runnable(thread: &Path) -> bool {
    // The line is `ID (NAME) STATE ...`, and the name may hold any bytes.
    let stat = fs::read(thread.join("stat")).unwrap_or_default();
    let after_name = stat.rsplit(|&byte| byte == b')').next().unwrap_or_default();
    after_name.starts_with(b" R")
}
