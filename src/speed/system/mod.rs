//! What each operating system tells of a player's threads: their CPU time, and whether they are
//! *runnable*, which is running or waiting for a core.
//!
//! Each has a `CpuClock` and a `StateReader`, with the same methods.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", target_os = "macos", windows)), path = "unsupported.rs")]
mod calls;

pub use calls::{CpuClock, StateReader};

use crate::error::{Error, Result};

pub fn check_supported() -> Result<()> {
    if cfg!(any(target_os = "linux", target_os = "macos", windows)) {
        return Ok(());
    }
    Err(Error::input("the speed gate works only on Linux, macOS and Windows")
        .help("run the check without it"))
}

#[cfg(test)]
mod tests {
    use std::thread;
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_clocks_count_work_and_not_sleep() {
        let work = Duration::from_millis(100);
        let of_process = CpuClock::of_processes(&[std::process::id()]);
        let of_thread = CpuClock::of_this_thread();
        let process_before = of_process.read();
        let thread_before = of_thread.read();

        thread::sleep(2 * work);
        assert!(of_thread.read() - thread_before < work);
        while of_thread.read() - thread_before < work {
            std::hint::spin_loop();
        }
        assert!(of_process.read() > process_before + work / 2);
    }

    #[test]
    fn a_thread_is_runnable_until_it_waits() {
        let Some(states) = StateReader::for_this_thread() else {
            // Of the systems that have the gate, only Wine gives no states. It counts in ticks.
            return assert!(cfg!(windows) && CpuClock::tick() > Duration::ZERO);
        };
        assert!(states.own_thread_is_runnable());
        assert!(states.has_runnable_thread(std::process::id()));
        thread::scope(|scope| {
            let watcher = scope.spawn(|| {
                (0..10_000).any(|_| {
                    thread::sleep(Duration::from_millis(1));
                    !states.own_thread_is_runnable()
                })
            });
            assert!(watcher.join().unwrap());
        });
    }
}
