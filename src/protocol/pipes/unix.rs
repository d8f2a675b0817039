//! What Unix can do with a pipe besides reading and writing it.

use std::process::{ChildStdin, ChildStdout};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};

/// Waits up to `timeout` for `pipe` to have bytes or to close, and returns whether it did.
pub fn is_readable(pipe: &ChildStdout, timeout: Duration) -> bool {
    let timeout = timeout.try_into().ok();
    let ready_count = poll(&mut [PollFd::new(pipe, PollFlags::IN)], timeout.as_ref());
    ready_count != Ok(0)
}

pub fn unread_bytes(pipe: &ChildStdout) -> usize {
    rustix::io::ioctl_fionread(pipe).unwrap_or(0) as usize
}

/// Makes a write to a full `pipe` fail at once.
pub fn stop_blocking(pipe: &ChildStdin) {
    let _ = rustix::io::ioctl_fionbio(pipe, true);
}

/// A function that wakes a thread that is blocked reading `pipe`. On Linux the pipe's write end can
/// be opened through `/proc`, so a blank line is written to it. Elsewhere the function does nothing.
pub fn reader_waker(pipe: &ChildStdout) -> impl Fn() + Send + 'static {
    use std::os::fd::AsRawFd;

    use rustix::fs::{Mode, OFlags, open};

    let path = format!("/proc/self/fd/{}", pipe.as_raw_fd());
    let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    move || {
        if let Ok(write_end) = open(&path, flags, Mode::empty()) {
            let _ = rustix::io::write(write_end, b"\n");
        }
    }
}
