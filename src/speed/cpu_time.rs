//! The CPU time of processes and threads, to the nanosecond.

pub use system::{CpuClock, check_supported};

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod system {
    use std::time::Duration;

    use crate::error::Result;

    pub fn check_supported() -> Result<()> {
        Ok(())
    }

    /// The sum of some of the system's CPU clocks.
    pub struct CpuClock(Vec<libc::clockid_t>);

    impl CpuClock {
        pub fn of_this_thread() -> Self {
            Self(vec![libc::CLOCK_THREAD_CPUTIME_ID])
        }

        /// The clock of all threads of these processes, including threads that have ended.
        pub fn of_processes(ids: &[i32]) -> Self {
            Self(ids.iter().copied().filter_map(clock_of_process).collect())
        }

        pub fn read(&self) -> Duration {
            self.0.iter().copied().map(read_clock).sum()
        }
    }

    fn clock_of_process(id: i32) -> Option<libc::clockid_t> {
        let mut clock = 0;
        // SAFETY: the call only writes to `clock`.
        let status = unsafe { libc::clock_getcpuclockid(id, &raw mut clock) };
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
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::time::Duration;

    use crate::error::{Error, Result};

    pub fn check_supported() -> Result<()> {
        Err(Error::input("the speed gate works only on Linux").help("run the check without it"))
    }

    pub struct CpuClock;

    impl CpuClock {
        pub fn of_this_thread() -> Self {
            Self
        }

        pub fn of_processes(_: &[i32]) -> Self {
            Self
        }

        pub fn read(&self) -> Duration {
            Duration::ZERO
        }
    }
}
