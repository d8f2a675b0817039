//! A child process that is spoken to a line at a time.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStderr, ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::CommandWrap;

use super::Program;
use super::watchdog::{Bite, Watchdog};
use crate::watch::Watch;

/// The longest line that is read, in MiB.
const LINE_MIB: u64 = 1;

/// How many bytes of stderr are kept.
const KEPT: usize = 2000;

/// How long a child gets to end by itself.
const GRACE: Duration = Duration::from_secs(1);

/// Why no answer came. The process is of no further use.
#[derive(Debug)]
pub enum Fault {
    Ended(Option<ExitStatus>),
    TimedOut(Duration),
    LineTooLong,
    CalledOff,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ended(Some(status)) => write!(f, "it ended without an answer ({status})"),
            Self::Ended(None) => write!(f, "it ended without an answer"),
            Self::TimedOut(limit) => write!(f, "it gave no answer in {} s", limit.as_secs_f64()),
            Self::LineTooLong => write!(f, "it wrote a line of over {LINE_MIB} MiB"),
            Self::CalledOff => write!(f, "it was stopped"),
        }
    }
}

/// Dropping it kills the child and all that the child started.
pub struct Process {
    stdin: Option<ChildStdin>,
    stdout: BufReader<ChildStdout>,
    /// The last line from stdout.
    line: Vec<u8>,
    /// The last bytes from stderr, which is drained all the time and is never protocol.
    stderr: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects when stderr closes, as it does when the child ends.
    alive: mpsc::Receiver<()>,
    watchdog: Watchdog,
}

impl Process {
    /// On Linux the child is killed when the calling thread ends, so that it cannot outlive us.
    pub fn start(program: &Program) -> io::Result<Self> {
        let mut command = program.command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(target_os = "linux")]
        {
            const SIGKILL: i32 = 9;
            command.wrap(process_wrap::std::PropagateThreadDeath::new(SIGKILL)?);
        }
        let mut child = command.spawn()?;
        let (stdin, stdout, errors) =
            (child.stdin().take(), child.stdout().take(), child.stderr().take());
        let watchdog = Watchdog::new(child)?;
        let (stdout, errors) = stdout.zip(errors).ok_or(io::ErrorKind::BrokenPipe)?;
        let (stderr, (sender, alive)) = (Arc::default(), mpsc::channel());
        let kept = Arc::clone(&stderr);
        thread::Builder::new().spawn(move || {
            drain(errors, &kept);
            drop(sender);
        })?;
        Ok(Self {
            stdin,
            stdout: BufReader::new(stdout),
            line: Vec::new(),
            stderr,
            alive,
            watchdog,
        })
    }

    /// Sends `request`, which ends its own line, and returns the next line that is not blank.
    pub fn ask(&mut self, request: &[u8], watch: &Watch) -> Result<&[u8], Fault> {
        let limit = LINE_MIB << 20;
        self.line.clear();
        let exchange = || -> io::Result<()> {
            // A child that has ended may have left its last words, so they are read regardless.
            let _ = self.stdin.as_mut().map(|stdin| stdin.write_all(request));
            while self.line.trim_ascii().is_empty() {
                self.line.clear();
                if self.stdout.by_ref().take(limit).read_until(b'\n', &mut self.line)? == 0 {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
            Ok(())
        };
        match self.watchdog.guard(watch, exchange) {
            Ok(Ok(())) if self.line.len() as u64 >= limit => Err(Fault::LineTooLong),
            Ok(Ok(())) => Ok(self.line.trim_ascii()),
            Ok(Err(_)) => {
                let _ = self.alive.recv_timeout(GRACE);
                Err(Fault::Ended(self.watchdog.end()))
            }
            Err(Bite::TimedOut) => Err(Fault::TimedOut(watch.timeout)),
            Err(Bite::CalledOff) => Err(Fault::CalledOff),
        }
    }

    /// Kills the child, and returns its last output for an error message.
    pub fn last_output(self) -> String {
        self.watchdog.end();
        let _ = self.alive.recv_timeout(GRACE);
        let mut stderr = self.stderr.lock().unwrap_or_else(PoisonError::into_inner);
        let stdout = &self.line[..self.line.len().min(KEPT / 4)];
        let mut text = String::new();
        for (name, bytes) in [("stdout", stdout), ("stderr", stderr.make_contiguous())] {
            let output = String::from_utf8_lossy(bytes);
            let lines: Vec<&str> = output.trim_end().lines().collect();
            for line in &lines[lines.len().saturating_sub(12)..] {
                text += &format!("\n{name}: {}", line.replace(char::is_control, " "));
            }
        }
        if text.is_empty() {
            "It wrote nothing.".to_owned()
        } else {
            format!("Its last output:{text}")
        }
    }

    /// Closes each child's stdin, and kills those that have not ended a moment later.
    pub fn dismiss(mut processes: Vec<Self>) {
        processes.iter_mut().for_each(|process| process.stdin = None);
        let deadline = Instant::now() + GRACE;
        for process in processes {
            let _ = process.alive.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        }
    }
}

fn drain(mut errors: ChildStderr, kept: &Mutex<VecDeque<u8>>) {
    let mut buffer = [0; 8192];
    loop {
        let count = match errors.read(&mut buffer) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(count) => count,
        };
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(&buffer[..count]);
        let excess = kept.len().saturating_sub(KEPT);
        kept.drain(..excess);
    }
}
