//! A child process with line-based I/O, and a watchdog that enforces timeouts.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Write};
use std::process::{ChildStderr, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::affinity;
use super::child::{Group, exited_on_stop_signal};
use super::fault::Fault;
use super::log::ProcessLog;
use super::pipes::{MAX_LINE, Pipes};
use super::traffic::RECEIVED;
use super::watchdog::{KillReason, Watchdog};
use crate::cancel::{Cancellation, lock};
use crate::program::{Program, SEED_VARIABLE};

/// How many bytes of stderr are kept.
const STDERR_TAIL_BYTES: usize = 2000;

/// How many of a failed child's last lines an error message quotes.
const QUOTED_STDOUT_LINES: usize = 4;
const QUOTED_STDERR_LINES: usize = 12;

/// A child that writes more bytes than this without answering is flooding its output.
const FLOOD_BYTES: usize = 1 << 16;

/// How long a child gets to exit before it is killed.
const GRACE: Duration = Duration::from_secs(1);

/// How long to wait for a signal of our own after a child exits unexpectedly. A job scheduler or a
/// system shutdown signals every process of a job, and the child may get its signal first. Such an
/// exit must count as a cancellation, not as a crash.
const SIGNAL_DELAY: Duration = Duration::from_millis(300);

/// Used instead of [`SIGNAL_DELAY`] if the child is known to have exited on such a signal.
const LONG_SIGNAL_DELAY: Duration = Duration::from_secs(3);

/// A running program. Dropping this kills the child and its descendants.
pub struct Process {
    pub(super) pipes: Pipes,
    program: Program,
    /// The last bytes of stderr. A thread drains that stream continuously, and it is never parsed.
    stderr_tail: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects when stderr closes, as it does when the child ends.
    stderr_open: mpsc::Receiver<()>,
    watchdog: Watchdog,
    /// The first of the CPUs that the child is pinned to, if it is pinned.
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
        if let Some(log) = &mut log {
            log.process_id = group.child.id();
        }
        let stdin = group.child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let stdout = group.child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let stderr = group.child.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?;

        let stderr_tail = Arc::default();
        let (open_sender, stderr_open) = mpsc::channel();
        let shared_tail = Arc::clone(&stderr_tail);
        let stderr_log = log.clone();
        thread::Builder::new().spawn(move || {
            drain_stderr(stderr, &shared_tail, stderr_file, stderr_log);
            drop(open_sender);
        })?;

        let pipes = Pipes::new(stdin, stdout, log);
        let watchdog = Watchdog::new(group, pipes.read_interrupter())?;
        Ok(Self {
            pipes,
            program: program.clone(),
            stderr_tail,
            stderr_open,
            watchdog,
            cpu: affinity::pinned_cpu(),
        })
    }

    /// Whether the child is pinned to the same CPUs as this thread, or neither is pinned.
    pub(super) fn suits_this_thread(&self) -> bool {
        self.cpu == affinity::pinned_cpu()
    }

    /// The ids of the process and of its descendants.
    pub(super) fn ids(&self) -> Vec<u32> {
        self.watchdog.process_ids()
    }

    /// Logs the process's later lines under the player's name that `other` has.
    pub(super) fn log_under_name_of(&self, other: &ProcessLog) {
        if let Some(log) = &self.pipes.log {
            log.take_name_of(other);
        }
    }

    /// Runs `talk` on the pipes, and kills the child if that takes longer than `limit`.
    pub(super) fn exchange<T>(
        &mut self,
        cancel: &Cancellation,
        limit: Duration,
        talk: impl FnOnce(&mut Pipes) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.watchdog.arm(cancel, limit);
        let result = talk(&mut self.pipes);
        match self.watchdog.disarm() {
            Some(KillReason::Cancelled) => Err(Fault::Cancelled),
            Some(KillReason::TimedOut) => Err(self.fault_after_timeout(limit)),
            None if matches!(result, Err(Fault::Ended(_))) => Err(self.fault_after_exit(cancel)),
            None => result,
        }
    }

    /// Tells a silent child from one that wrote a flood, or that wrote a line in the second half of
    /// the time `limit`.
    fn fault_after_timeout(&self, limit: Duration) -> Fault {
        let wrote_lately = self.pipes.last_line_at.is_some_and(|time| time.elapsed() < limit / 2);
        if wrote_lately || self.pipes.bytes_received > FLOOD_BYTES {
            Fault::Endless(limit)
        } else {
            Fault::Silent(limit)
        }
    }

    /// Tells a crash from a signal to the whole job, once the child's stdout has closed.
    fn fault_after_exit(&self, cancel: &Cancellation) -> Fault {
        self.wait_for_exit(GRACE);
        let status = self.watchdog.kill();
        let was_signalled = status.is_some_and(exited_on_stop_signal);
        let delay = if was_signalled { LONG_SIGNAL_DELAY } else { SIGNAL_DELAY };
        if cancel.is_cancelled_within(delay) { Fault::Cancelled } else { Fault::Ended(status) }
    }

    /// Waits until all of the child's stderr has been read, but for no longer than `limit`.
    fn wait_for_exit(&self, limit: Duration) {
        let _ = self.stderr_open.recv_timeout(limit);
    }

    /// How long the latest exchange took, less any time for which this process was suspended.
    pub(super) fn time_taken(&self) -> Duration {
        self.watchdog.waited()
    }

    /// Sends `request`, which must end in a newline, and returns the next line.
    pub fn ask(&mut self, request: &str, cancel: &Cancellation) -> Result<Cow<'_, str>, Fault> {
        self.pipes.traffic.drop_recent();
        self.exchange(cancel, cancel.timeouts.answer, |pipes| {
            pipes.send(request);
            pipes.read_line()
        })?;
        if self.pipes.last_line_was_truncated() {
            return Err(Fault::Refused(format!("it wrote a line of over {} MiB", MAX_LINE >> 20)));
        }
        Ok(self.pipes.last_line())
    }

    /// Sends `request`, closes the child's stdin, and returns whether a line comes within `limit`.
    pub fn answers_last_request(
        mut self,
        request: &str,
        limit: Duration,
        cancel: &Cancellation,
    ) -> bool {
        let answered = self.exchange(cancel, limit, |pipes| {
            pipes.send(request);
            pipes.close();
            pipes.read_line()
        });
        answered.is_ok()
    }

    /// Kills the child, and returns its command line, marked with `$`, its traffic, and the last of
    /// its stderr.
    pub fn into_transcript(mut self) -> String {
        let command_line = command_line(&self.program);
        let traffic = self.pipes.traffic.text();
        self.with_stderr(format!("$ {command_line}\n{traffic}"))
    }

    /// Kills the child, and returns `text` followed by the last lines of stderr, each marked with `!`.
    fn with_stderr(&self, mut text: String) -> String {
        self.watchdog.kill();
        self.wait_for_exit(GRACE);
        let mut stderr = lock(&self.stderr_tail);
        for line in String::from_utf8_lossy(stderr.make_contiguous()).lines() {
            text += &format!("! {line}\n");
        }
        text.replace(|c: char| c.is_control() && c != '\n', " ")
    }

    /// Kills the child, and returns its last output for an error message.
    pub fn last_output(&self) -> String {
        let transcript = self.with_stderr(self.pipes.traffic.recent_text());
        let mut quoted = String::new();
        for line in last_marked_lines(&transcript, RECEIVED, QUOTED_STDOUT_LINES) {
            quoted += &format!("\nstdout: {line:.300}");
        }
        for line in last_marked_lines(&transcript, "! ", QUOTED_STDERR_LINES) {
            quoted += &format!("\nstderr: {line:.300}");
        }
        if quoted.is_empty() {
            "It wrote nothing.".to_owned()
        } else {
            format!("Its last output:{quoted}")
        }
    }

    /// Closes each child's stdin, and kills those that have not exited within [`GRACE`].
    pub(super) fn shut_down(mut processes: Vec<Self>) {
        for process in &mut processes {
            process.pipes.close();
        }
        let deadline = Instant::now() + GRACE;
        for process in processes {
            process.wait_for_exit(deadline.saturating_duration_since(Instant::now()));
        }
    }
}

/// One line that starts `program` from a shell, as we start it.
fn command_line(program: &Program) -> String {
    let quoted = |word: &str| {
        let word = word.replace(char::is_control, " ");
        shlex::try_quote(&word).unwrap_or_default().into_owned()
    };
    let dir = quoted(&program.dir.to_string_lossy());
    let mut line =
        format!("cd {dir} && {SEED_VARIABLE}=1 {}", quoted(&program.path.to_string_lossy()));
    for argument in &program.args {
        line.push(' ');
        line += &quoted(argument);
    }
    line
}

/// The last `count` lines of a transcript that begin with `mark`, without the mark.
fn last_marked_lines<'a>(transcript: &'a str, mark: &str, count: usize) -> Vec<&'a str> {
    let mut lines: Vec<_> = transcript.lines().filter_map(|line| line.strip_prefix(mark)).collect();
    lines.split_off(lines.len().saturating_sub(count))
}

/// Reads `stderr` until it closes. Copies it to any `file` and `log`, and keeps its end in `tail`.
fn drain_stderr(
    mut stderr: ChildStderr,
    tail: &Mutex<VecDeque<u8>>,
    mut file: Option<File>,
    log: Option<ProcessLog>,
) {
    let mut buffer = [0; 8192];
    loop {
        let bytes = match stderr.read(&mut buffer) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(count) => &buffer[..count],
        };
        if let Some(file) = &mut file {
            // A file that cannot be written, as on a full disk, must not block the engine.
            let _ = file.write_all(bytes);
        }
        if let Some(log) = &log {
            log.stderr(bytes);
        }
        let mut tail = lock(tail);
        tail.extend(bytes);
        let excess = tail.len().saturating_sub(STDERR_TAIL_BYTES);
        tail.drain(..excess);
    }
}
