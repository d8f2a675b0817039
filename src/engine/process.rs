//! A child process that is spoken to a line at a time, under a watchdog.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Read};
use std::process::{ChildStderr, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::Program;
use super::child::Group;
use super::pipes::{MAX_LINE, Pipes};
use super::watchdog::{KillReason, Watchdog};
use crate::cancel::{Cancellation, lock};
use crate::error::Error;

/// How many bytes of stderr are kept.
const KEPT: usize = 2000;

/// How long a child gets to end by itself.
const GRACE: Duration = Duration::from_secs(1);

/// A scheduler or a shutdown ends a job by signalling all of its processes, and a child may get the
/// signal before we do. So a child's end is its own fault only if no signal reaches us this soon.
const SIGNAL_DELAY: Duration = Duration::from_millis(300);

/// The same, for a child that is known to have ended on such a signal.
const LONG_SIGNAL_DELAY: Duration = Duration::from_secs(3);

/// Why no usable answer came. The process is of no further use.
#[derive(Debug)]
pub enum Fault {
    Ended(Option<ExitStatus>),
    Silent(Duration),
    /// It wrote on and on for this long, and never the answer.
    Endless(Duration),
    /// It would not do as it was told, in these words.
    Refused(String),
    /// It cannot do what the user asks of it.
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

/// To the millisecond.
fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1e3
}

/// Dropping it kills the child and all that the child started.
pub struct Process {
    pub(super) pipes: Pipes,
    /// The last bytes from stderr, which is drained all the time and is never protocol.
    stderr: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects when stderr closes, as it does when the child ends.
    alive: mpsc::Receiver<()>,
    watchdog: Watchdog,
}

impl Process {
    pub fn start(program: &Program) -> io::Result<Self> {
        let mut command = program.command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group = Group::spawn(&mut command)?;
        let child = &mut group.child;
        let streams = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((stdin, stdout), errors) = streams.ok_or(io::ErrorKind::BrokenPipe)?;
        let (stderr, (sender, alive)) = (Arc::default(), mpsc::channel());
        let kept = Arc::clone(&stderr);
        thread::Builder::new().spawn(move || {
            drain(errors, &kept);
            drop(sender);
        })?;
        let pipes = Pipes::new(stdin, stdout);
        let watchdog = Watchdog::new(group, pipes.cutter())?;
        Ok(Self { pipes, stderr, alive, watchdog })
    }

    /// Lets `talk` use the pipes for up to `limit`.
    pub(super) fn exchange<T>(
        &mut self,
        cancel: &Cancellation,
        limit: Duration,
        talk: impl FnOnce(&mut Pipes) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        match self.watchdog.guard(cancel, limit, || talk(&mut self.pipes)) {
            Ok(Err(Fault::Ended(_))) => {
                let _ = self.alive.recv_timeout(GRACE);
                let status = self.watchdog.end();
                let was_told_to_stop = status.is_some_and(was_told_to_stop);
                let delay = if was_told_to_stop { LONG_SIGNAL_DELAY } else { SIGNAL_DELAY };
                Err(if cancel.is_cancelled_within(delay) {
                    Fault::Cancelled
                } else {
                    Fault::Ended(status)
                })
            }
            Ok(result) => result,
            Err(KillReason::TimedOut) if self.pipes.received > 1 << 16 => {
                Err(Fault::Endless(limit))
            }
            Err(KillReason::TimedOut) => Err(Fault::Silent(limit)),
            Err(KillReason::Cancelled) => Err(Fault::Cancelled),
        }
    }

    /// How long the latest exchange took, less any time for which this process was suspended.
    pub(super) fn time_taken(&self) -> Duration {
        self.watchdog.waited()
    }

    /// Sends `request`, which ends its own line, and returns what `read` makes of the next line.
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
            if pipes.last_line_was_cut() {
                return Err(Fault::Refused(format!(
                    "it wrote a line of over {} MiB",
                    MAX_LINE >> 20
                )));
            }
            Ok(answer)
        })
    }

    /// Kills the child, and returns the latest traffic, followed by the last of its stderr.
    pub fn transcript(&self) -> String {
        self.watchdog.end();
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

    /// Closes each child's stdin, and kills those that have not ended a moment later.
    pub fn shut_down(mut processes: Vec<Self>) {
        processes.iter_mut().for_each(|process| process.pipes.close());
        let deadline = Instant::now() + GRACE;
        for process in processes {
            let _ = process.alive.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        }
    }
}

/// Whether SIGHUP, SIGINT or SIGTERM ended a child. A shell reports a signal as 128 plus its number.
fn was_told_to_stop(status: ExitStatus) -> bool {
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal = None;
    matches!(signal.or(status.code().map(|code| code.wrapping_sub(128))), Some(1 | 2 | 15))
}

fn drain(mut errors: ChildStderr, kept: &Mutex<VecDeque<u8>>) {
    let mut buffer = [0; 8192];
    loop {
        let count = match errors.read(&mut buffer) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(count) => count,
        };
        let mut kept = lock(kept);
        kept.extend(&buffer[..count]);
        let excess = kept.len().saturating_sub(KEPT);
        kept.drain(..excess);
    }
}
