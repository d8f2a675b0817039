//! The CPU time of processes and threads, to the nanosecond.

pub use system::{Clock, check_supported};

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod system {
    use std::time::Duration;

    use crate::error::Result;

    pub fn check_supported() -> Result<()> {
        Ok(())
    }

    /// The sum of some of the system's CPU clocks.
    pub struct Clock(Vec<libc::clockid_t>);

    impl Clock {
        pub fn of_this_thread() -> Self {
            Self(vec![libc::CLOCK_THREAD_CPUTIME_ID])
        }

        /// It covers all threads of each process, those that have ended too.
        pub fn of_processes(ids: &[i32]) -> Self {
            let clock_of = |&id: &i32| {
                let mut clock = 0;
                // SAFETY: the call only writes to `clock`.
                (unsafe { libc::clock_getcpuclockid(id, &raw mut clock) } == 0).then_some(clock)
            };
            Self(ids.iter().filter_map(clock_of).collect())
        }

        pub fn read(&self) -> Duration {
            let read = |&clock: &libc::clockid_t| {
                // SAFETY: all zeros is a valid `timespec`, and the call only writes to it. It stays
                // zero if the process has ended.
                let time = unsafe {
                    let mut time: libc::timespec = std::mem::zeroed();
                    libc::clock_gettime(clock, &raw mut time);
                    time
                };
                Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
            };
            self.0.iter().map(read).sum()
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::time::Duration;

    use crate::error::{Error, Result};

    pub fn check_supported() -> Result<()> {
        Err(Error::input("the speed gate works only on Linux").help("run the check without it"))
    }

    pub struct Clock;

    impl Clock {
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
