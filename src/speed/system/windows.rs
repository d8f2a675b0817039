//! The CPU times and the states of threads on Windows.
//!
//! Windows keeps CPU times in ticks of 15.6 ms, which is longer than most searches, so the cycles
//! that it also counts are used instead. Wine counts no cycles, and gives the right ticks only for
//! threads. There the ticks of the threads are added up.
#![allow(unsafe_code)]

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::null_mut;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{FILETIME, HANDLE, NTSTATUS};
use windows_sys::Win32::System::Threading::{
    GetCurrentThread, GetCurrentThreadId, GetThreadTimes, OpenProcess, OpenThread,
    PROCESS_QUERY_INFORMATION, THREAD_QUERY_INFORMATION,
};
use windows_sys::Win32::System::WindowsProgramming::{
    QueryProcessCycleTime, QueryThreadCycleTime, SYSTEM_THREAD_INFORMATION,
};

#[link(name = "ntdll")]
unsafe extern "system" {
    /// Opens the thread of `process` that follows `previous`, or the first if that is null.
    fn NtGetNextThread(
        process: HANDLE,
        previous: HANDLE,
        access: u32,
        attributes: u32,
        flags: u32,
        next: *mut HANDLE,
    ) -> NTSTATUS;

    fn NtQueryInformationThread(
        thread: HANDLE,
        class: i32,
        information: *mut SYSTEM_THREAD_INFORMATION,
        size: u32,
        written: *mut u32,
    ) -> NTSTATUS;
}

/// The class of `NtQueryInformationThread` that gives a thread's state, since Windows 10.
const SYSTEM_THREAD_INFORMATION_CLASS: i32 = 40;

/// The states Ready, Running, Standby and DeferredReady.
const RUNNABLE_STATES: [u32; 4] = [1, 2, 3, 7];

const TICK: Duration = Duration::from_micros(15_625);

/// `None` if the system counts no cycles.
static CYCLES_PER_SECOND: LazyLock<Option<f64>> = LazyLock::new(measure_cycle_rate);

pub enum CpuClock {
    ThisThread,
    Processes(Vec<OwnedHandle>),
}

impl CpuClock {
    /// The step in which a clock advances. It is zero if that is too small to matter.
    pub fn tick() -> Duration {
        if CYCLES_PER_SECOND.is_some() { Duration::ZERO } else { TICK }
    }

    pub fn of_this_thread() -> Self {
        Self::ThisThread
    }

    /// The clock of all threads of these processes. In cycles, it includes threads that have ended.
    pub fn of_processes(ids: &[u32]) -> Self {
        Self::Processes(ids.iter().copied().filter_map(open_process).collect())
    }

    pub fn read(&self) -> Duration {
        match *CYCLES_PER_SECOND {
            Some(rate) => Duration::from_secs_f64(self.cycles() as f64 / rate),
            None => self.time_in_ticks(),
        }
    }

    fn cycles(&self) -> u64 {
        match self {
            Self::ThisThread => cycles_of_this_thread(),
            Self::Processes(processes) => processes.iter().map(cycles_of_process).sum(),
        }
    }

    fn time_in_ticks(&self) -> Duration {
        match self {
            // SAFETY: the call has no precondition.
            Self::ThisThread => time_of_thread(unsafe { GetCurrentThread() }),
            Self::Processes(processes) => {
                let threads = processes.iter().flat_map(threads_of);
                threads.map(|thread| time_of_thread(thread.as_raw_handle())).sum()
            }
        }
    }
}

/// The highest rate of several short spins. A spin that loses its core can only show too low a rate.
fn measure_cycle_rate() -> Option<f64> {
    const SPINS: u32 = 40;
    const SPIN: Duration = Duration::from_micros(500);

    let mut highest: f64 = 0.0;
    for _ in 0..SPINS {
        let began = Instant::now();
        let before = cycles_of_this_thread();
        while began.elapsed() < SPIN {
            std::hint::spin_loop();
        }
        let cycles = cycles_of_this_thread().saturating_sub(before);
        highest = highest.max(cycles as f64 / began.elapsed().as_secs_f64());
    }
    (highest > 0.0).then_some(highest)
}

fn cycles_of_this_thread() -> u64 {
    let mut cycles = 0;
    // SAFETY: the call only writes to `cycles`.
    unsafe { QueryThreadCycleTime(GetCurrentThread(), &raw mut cycles) };
    cycles
}

fn cycles_of_process(process: &OwnedHandle) -> u64 {
    let mut cycles = 0;
    // SAFETY: the handle is open, and the call only writes to `cycles`.
    unsafe { QueryProcessCycleTime(process.as_raw_handle(), &raw mut cycles) };
    cycles
}

fn time_of_thread(thread: HANDLE) -> Duration {
    let [mut created, mut exited, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the call only writes to the four times.
    unsafe {
        GetThreadTimes(thread, &raw mut created, &raw mut exited, &raw mut kernel, &raw mut user)
    };
    let duration = |time: FILETIME| {
        let hundreds_of_nanoseconds =
            u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
        Duration::from_nanos(100 * hundreds_of_nanoseconds)
    };
    duration(kernel) + duration(user)
}

/// Reads, from any thread, the states of processes and of the thread that made it.
pub struct StateReader {
    own_thread: OwnedHandle,
}

impl StateReader {
    /// `None` if the system does not tell the states, as Wine does not.
    pub fn for_this_thread() -> Option<Self> {
        // SAFETY: the call returns null or a new handle.
        let own_thread =
            unsafe { owned(OpenThread(THREAD_QUERY_INFORMATION, 0, GetCurrentThreadId())) }?;
        Some(Self { own_thread }).filter(Self::own_thread_is_runnable)
    }

    pub fn own_thread_is_runnable(&self) -> bool {
        is_runnable(&self.own_thread)
    }

    pub fn has_runnable_thread(&self, process: u32) -> bool {
        open_process(process).is_some_and(|process| threads_of(&process).iter().any(is_runnable))
    }
}

fn is_runnable(thread: &OwnedHandle) -> bool {
    let mut information = SYSTEM_THREAD_INFORMATION::default();
    let class = SYSTEM_THREAD_INFORMATION_CLASS;
    let size = size_of_val(&information) as u32;
    // SAFETY: the handle is open, and the call writes at most `size` bytes to `information`.
    unsafe {
        NtQueryInformationThread(
            thread.as_raw_handle(),
            class,
            &raw mut information,
            size,
            null_mut(),
        )
    };
    RUNNABLE_STATES.contains(&information.ThreadState)
}

fn open_process(id: u32) -> Option<OwnedHandle> {
    // SAFETY: the call returns null or a new handle.
    unsafe { owned(OpenProcess(PROCESS_QUERY_INFORMATION, 0, id)) }
}

fn threads_of(process: &OwnedHandle) -> Vec<OwnedHandle> {
    let mut threads: Vec<OwnedHandle> = Vec::new();
    loop {
        let previous = threads.last().map_or(null_mut(), AsRawHandle::as_raw_handle);
        let mut next = null_mut();
        // SAFETY: both handles are open or null, and the call only writes to `next`.
        let status = unsafe {
            NtGetNextThread(
                process.as_raw_handle(),
                previous,
                THREAD_QUERY_INFORMATION,
                0,
                0,
                &raw mut next,
            )
        };
        if status < 0 {
            return threads;
        }
        // SAFETY: the call succeeded, so `next` is a new handle.
        threads.push(unsafe { OwnedHandle::from_raw_handle(next) });
    }
}

/// # Safety
///
/// `handle` must be null, or be open and have no other owner.
unsafe fn owned(handle: HANDLE) -> Option<OwnedHandle> {
    // SAFETY: the caller vouches for the handle.
    (!handle.is_null()).then(|| unsafe { OwnedHandle::from_raw_handle(handle) })
}
