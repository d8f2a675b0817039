//! The CPU times and the states of threads on macOS. Mach calls a thread running while it has a core
//! or waits for one.
#![allow(unsafe_code)]

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// The nanoseconds in one unit of Mach's time, as a fraction.
#[repr(C)]
struct Timebase {
    numerator: u32,
    denominator: u32,
}

unsafe extern "C" {
    fn mach_timebase_info(timebase: *mut Timebase) -> i32;
}

pub enum CpuClock {
    ThisThread,
    Processes(Vec<u32>),
}

impl CpuClock {
    /// The step in which a clock advances. It is zero if that is too small to matter.
    pub fn tick() -> Duration {
        Duration::ZERO
    }

    pub fn of_this_thread() -> Self {
        Self::ThisThread
    }

    /// The clock of all threads of these processes, including threads that have ended.
    pub fn of_processes(ids: &[u32]) -> Self {
        Self::Processes(ids.to_vec())
    }

    pub fn read(&self) -> Duration {
        match self {
            Self::ThisThread => {
                clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
            }
            Self::Processes(ids) => {
                let tasks = ids.iter().copied().map(task_info);
                from_mach_time(tasks.map(|task| task.pti_total_user + task.pti_total_system).sum())
            }
        }
    }
}

fn from_mach_time(units: u64) -> Duration {
    let mut timebase = Timebase { numerator: 1, denominator: 1 };
    // SAFETY: the call only writes to `timebase`.
    unsafe { mach_timebase_info(&raw mut timebase) };
    Duration::from_nanos(units) * timebase.numerator / timebase.denominator
}

/// What the system says of a process. It is all zeros if the process has ended.
fn task_info(process: u32) -> libc::proc_taskinfo {
    let size = size_of::<libc::proc_taskinfo>() as i32;
    // SAFETY: all zeros is a valid `proc_taskinfo`, and the call writes at most `size` bytes to it.
    unsafe {
        let mut task: libc::proc_taskinfo = std::mem::zeroed();
        libc::proc_pidinfo(process as i32, libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size);
        task
    }
}

/// Reads, from any thread, the states of processes and of the thread that made it.
pub struct StateReader {
    own_thread: libc::mach_port_t,
}

impl StateReader {
    /// `None` if the system does not tell the states.
    pub fn for_this_thread() -> Option<Self> {
        // SAFETY: the thread that is asked about is the caller, so it exists.
        let own_thread = unsafe { libc::pthread_mach_thread_np(libc::pthread_self()) };
        Some(Self { own_thread }).filter(Self::own_thread_is_runnable)
    }

    pub fn own_thread_is_runnable(&self) -> bool {
        let flavor = libc::THREAD_BASIC_INFO as u32;
        let mut words = libc::THREAD_BASIC_INFO_COUNT;
        // SAFETY: all zeros is a valid `thread_basic_info`, and the call writes at most its `words`.
        let thread = unsafe {
            let mut thread: libc::thread_basic_info = std::mem::zeroed();
            libc::thread_info(self.own_thread, flavor, (&raw mut thread).cast(), &raw mut words);
            thread
        };
        thread.run_state == libc::TH_STATE_RUNNING
    }

    pub fn has_runnable_thread(&self, process: u32) -> bool {
        task_info(process).pti_numrunning > 0
    }
}
