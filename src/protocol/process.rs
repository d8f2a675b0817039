//! A child process with line-based I/O, and a watchdog that enforces timeouts.

use std::collections::VecDeque;
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Write};
use std::process::{ChildStderr, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::child::Group;
use super::pipes::{MAX_LINE, Pipes};
use super::watchdog::{KillReason, Watchdog};
use super::{ProcessLog, Program, affinity};
use crate::cancel::{Cancellation, lock};
use crate::error::Error;

/// How many bytes of stderr are kept.
const STDERR_TAIL_BYTES: usize = 2000;

/// How long a child gets to exit before it is killed.
const GRACE: Duration = Duration::from_secs(1);

/// How long to wait for a signal of our own after a child exits unexpectedly. A job scheduler or a
/// system shutdown signals every process of a job, and the child may get its signal first. That
/// must count as a cancellation, not as a crash.
const SIGNAL_DELAY: Duration = Duration::from_millis(300);

/// Used instead of [`SIGNAL_DELAY`] if the child is known to have exited on such a signal.
const LONG_SIGNAL_DELAY: Duration = Duration::from_secs(3);

/// Why a process gave no usable answer. The process cannot be used again.
#[derive(Debug)]
pub enum Fault {
    Ended(Option<ExitStatus>),
    Silent(Duration),
    /// It kept writing output for this long without giving an answer.
    Endless(Duration),
    /// It refused a command or broke the protocol. The text describes how.
    Refused(String),
    /// It does not support a setting that the user gave.
    Unsupported(Error),
    Cancelled,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ended(Some(status)) => write!(f, "it ended without an answer ({status})"),
            Self::Ended(None) => write!(f, "it ended without an answer"),
            Self::Silent(limit) => write!(f, "it gave no answer in {} s", seconds(*limit)),
            Self::Endless(limit) => {
                write!(f, "it wrote for {} s and gave no answer", seconds(*limit))
            }
            Self::Refused(words) => f.write_str(words),
            Self::Unsupported(error) => f.write_str(error.message()),
            Self::Cancelled => write!(f, "it was stopped"),
        }
    }
}

/// `time` in seconds, rounded down to the millisecond.
fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1e3
}

/// Dropping it kills the child and its descendants.
pub struct Process {
    pub(super) pipes: Pipes,
    /// The last bytes of stderr. A thread drains it continuously, and it is never parsed.
    stderr: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects when stderr closes, as it does when the child ends.
    alive: mpsc::Receiver<()>,
    watchdog: Watchdog,
    id: u32,
    /// The first of the CPUs that it is pinned to, if it is.
    cpu: Option<usize>,
}

impl Process {
    /// Starts `program`. Its stderr is copied to any `stderr_file`.
    pub fn start(
        program: &Program,
        stderr_file: Option<File>,
        mut log: Option<ProcessLog>,
    ) -> io::Result<Self> {
        let mut command = program.command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group = Group::spawn(&mut command)?;
        let (id, child) = (group.child.id(), &mut group.child);
        log.iter_mut().for_each(|log| log.id = id);
        let streams = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((stdin, stdout), errors) = streams.ok_or(io::ErrorKind::BrokenPipe)?;
        let (stderr, (sender, alive)) = (Arc::default(), mpsc::channel());
        let (tail, stderr_log) = (Arc::clone(&stderr), log.clone());
        thread::Builder::new().spawn(move || {
            drain(errors, &tail, stderr_file, stderr_log);
            drop(sender);
        })?;
        let pipes = Pipes::new(stdin, stdout, log);
        let watchdog = Watchdog::new(group, pipes.read_interrupter())?;
        Ok(Self { pipes, stderr, alive, watchdog, id, cpu: affinity::pinned_cpu() })
    }

    /// Whether it is pinned to the same CPUs as this thread, or neither is pinned.
    pub fn suits_this_thread(&self) -> bool {
        self.cpu == affinity::pinned_cpu()
    }

    /// The ids of the process and of its descendants.
    pub(super) fn ids(&self) -> Vec<i32> {
        [vec![self.id as i32], super::child::descendants(self.id)].concat()
    }

    /// Runs `talk` on the pipes, and kills the child if that takes longer than `limit`.
    pub(super) fn exchange<T>(
        &mut self,
        cancel: &Cancellation,
        limit: Duration,
        talk: impl FnOnce(&mut Pipes) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        match self.watchdog.run_with_timeout(cancel, limit, || talk(&mut self.pipes)) {
            Ok(Err(Fault::Ended(_))) => {
                let _ = self.alive.recv_timeout(GRACE);
                let status = self.watchdog.kill();
                let exited_on_stop_signal = status.is_some_and(exited_on_stop_signal);
                let delay = if exited_on_stop_signal { LONG_SIGNAL_DELAY } else { SIGNAL_DELAY };
                Err(if cancel.is_cancelled_within(delay) {
                    Fault::Cancelled
                } else {
                    Fault::Ended(status)
                })
            }
            Ok(result) => result,
            Err(KillReason::TimedOut) if self.was_still_writing(limit) => {
                Err(Fault::Endless(limit))
            }
            Err(KillReason::TimedOut) => Err(Fault::Silent(limit)),
            Err(KillReason::Cancelled) => Err(Fault::Cancelled),
        }
    }

    /// Whether the child wrote a flood, or wrote a line in the second half of an exchange that timed
    /// out after `limit`.
    fn was_still_writing(&self, limit: Duration) -> bool {
        self.pipes.received > 1 << 16
            || self.pipes.last_line_at.is_some_and(|at| at.elapsed() < limit / 2)
    }

    /// How long the latest exchange took, less any time for which this process was suspended.
    pub(super) fn time_taken(&self) -> Duration {
        self.watchdog.waited()
    }

    /// Sends `request`, which must end in a newline, and returns the result of `read` on the next
    /// line.
    pub fn ask<T>(
        &mut self,
        request: &str,
        cancel: &Cancellation,
        read: impl FnOnce(&str) -> T,
    ) -> Result<T, Fault> {
        self.pipes.transcript.clear();
        self.exchange(cancel, cancel.timeouts.answer, |pipes| {
            pipes.send(request);
            let answer = read(&pipes.line()?);
            if pipes.last_line_was_truncated() {
                return Err(Fault::Refused(format!(
                    "it wrote a line of over {} MiB",
                    MAX_LINE >> 20
                )));
            }
            Ok(answer)
        })
    }

    /// Sends `request`, closes the child's stdin, and returns whether a line comes within `limit`.
    pub fn answers_last_request(
        mut self,
        request: &str,
        limit: Duration,
        cancel: &Cancellation,
    ) -> bool {
        let talk = |pipes: &mut Pipes| {
            pipes.send(request);
            pipes.close();
            pipes.line().map(drop)
        };
        self.exchange(cancel, limit, talk).is_ok()
    }

    /// Kills the child, and returns the latest traffic, followed by the last of its stderr.
    pub fn transcript(&self) -> String {
        self.watchdog.kill();
        let _ = self.alive.recv_timeout(GRACE);
        let mut text = String::from_utf8_lossy(&self.pipes.transcript).into_owned();
        let stderr = String::from_utf8_lossy(lock(&self.stderr).make_contiguous()).into_owned();
        text.extend(stderr.lines().map(|line| format!("! {line}\n")));
        text.replace(|c: char| c.is_control() && c != '\n', " ")
    }

    /// Kills the child, and returns its last output for an error message.
    pub fn last_output(&self) -> String {
        let (transcript, mut text) = (self.transcript(), String::new());
        for (mark, stream, most) in [("< ", "stdout", 4), ("! ", "stderr", 12)] {
            let lines: Vec<&str> =
                transcript.lines().filter_map(|line| line.strip_prefix(mark)).collect();
            for line in &lines[lines.len().saturating_sub(most)..] {
                text += &format!("\n{stream}: {line:.300}");
            }
        }
        if text.is_empty() {
            "It wrote nothing.".to_owned()
        } else {
            format!("Its last output:{text}")
        }
    }

    /// Closes each child's stdin, and kills those that have not exited within [`GRACE`].
    pub fn shut_down(mut processes: Vec<Self>) {
        processes.iter_mut().for_each(|process| process.pipes.close());
        let deadline = Instant::now() + GRACE;
        for process in processes {
            let _ = process.alive.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        }
    }
}

/// Whether SIGHUP, SIGINT or SIGTERM ended a child. A shell reports a signal as 128 plus its number.
fn exited_on_stop_signal(status: ExitStatus) -> bool {
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal = None;
    matches!(signal.or(status.code().map(|code| code.wrapping_sub(128))), Some(1 | 2 | 15))
}

fn drain(
    mut errors: ChildStderr,
    tail: &Mutex<VecDeque<u8>>,
    mut file: Option<File>,
    log: Option<ProcessLog>,
) {
    let mut buffer = [0; 8192];
    loop {
        let count = match errors.read(&mut buffer) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(count) => count,
        };
        // A file that cannot be written, as on a full disk, must not block the engine.
        let _ = file.as_mut().map(|file| file.write_all(&buffer[..count]));
        log.iter().for_each(|log| log.stderr(&buffer[..count]));
        let mut tail = lock(tail);
        tail.extend(&buffer[..count]);
        let excess = tail.len().saturating_sub(STDERR_TAIL_BYTES);
        tail.drain(..excess);
    }
}
