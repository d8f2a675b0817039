//! What Windows can do with a pipe besides reading and writing it.
#![allow(unsafe_code)]

use std::os::windows::io::{AsHandle, AsRawHandle};
use std::process::{ChildStdin, ChildStdout};
use std::ptr::{null, null_mut};
use std::thread;
use std::time::{Duration, Instant};

use windows_sys::Win32::System::IO::CancelIoEx;
use windows_sys::Win32::System::Pipes::{PIPE_NOWAIT, PeekNamedPipe, SetNamedPipeHandleState};

/// The pause between two looks at an empty pipe doubles from the first of these to the second.
const FIRST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(4);

/// Waits up to `timeout` for `pipe` to have bytes or to close, and returns whether it did.
pub fn is_readable(pipe: &ChildStdout, timeout: Duration) -> bool {
    let began = Instant::now();
    let mut pause = FIRST_PAUSE;
    while peek(pipe) == Some(0) {
        let time_left = timeout.saturating_sub(began.elapsed());
        if time_left.is_zero() {
            return false;
        }
        thread::sleep(pause.min(time_left));
        pause = LONGEST_PAUSE.min(2 * pause);
    }
    true
}

pub fn unread_bytes(pipe: &ChildStdout) -> usize {
    peek(pipe).unwrap_or(0) as usize
}

/// How many bytes are waiting in `pipe`. `None` if it is empty and closed.
fn peek(pipe: &ChildStdout) -> Option<u32> {
    let mut waiting = 0;
    // SAFETY: the handle is open, and with no buffer the call only writes to `waiting`.
    let is_open = unsafe {
        PeekNamedPipe(pipe.as_raw_handle(), null_mut(), 0, null_mut(), &raw mut waiting, null_mut())
    };
    (is_open != 0).then_some(waiting)
}

/// Makes a write to a full `pipe` fail at once.
pub fn stop_blocking(pipe: &ChildStdin) {
    let mode = PIPE_NOWAIT;
    // SAFETY: the handle is open, and the call only reads `mode`.
    unsafe { SetNamedPipeHandleState(pipe.as_raw_handle(), &raw const mode, null(), null()) };
}

/// A function that wakes a thread that is blocked reading `pipe`.
pub fn reader_waker(pipe: &ChildStdout) -> impl Fn() + Send + 'static {
    let duplicate = pipe.as_handle().try_clone_to_owned();
    move || {
        if let Ok(pipe) = &duplicate {
            // SAFETY: the handle is open, and a null pointer stands for all of the pipe's reads.
            unsafe { CancelIoEx(pipe.as_raw_handle(), null()) };
        }
    }
}
