//! Line-based I/O on a child's stdin and stdout, with bounded memory use and a transcript.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout};
use std::time::{Duration, Instant};

use super::{Fault, ProcessLog};
use crate::cancel::Stop;

/// The longest line that is read, in bytes. The rest of a longer one is dropped.
pub const MAX_LINE: usize = 1 << 20;

/// When a transcript grows past this many bytes, its older half is dropped. Each of its lines is
/// truncated to a tenth of this.
const MAX_TRANSCRIPT: usize = 1 << 17;

pub struct Pipes {
    stdin: Option<ChildStdin>,
    stdout: BufReader<ChildStdout>,
    /// The line being read, or else the last line that was read.
    line: Vec<u8>,
    /// Whether the rest of the current line is to be dropped.
    skipping: bool,
    interrupted: Stop,
    /// How many bytes have been read since the last command.
    pub received: usize,
    /// When the latest line was read.
    pub last_line_at: Option<Instant>,
    /// The latest traffic: `>` before what we sent, and `<` before each line that came back.
    pub transcript: Vec<u8>,
    pub log: Option<ProcessLog>,
}

impl Pipes {
    pub fn new(stdin: ChildStdin, stdout: ChildStdout, log: Option<ProcessLog>) -> Self {
        Self {
            stdin: Some(stdin),
            stdout: BufReader::with_capacity(1 << 14, stdout),
            line: Vec::new(),
            skipping: false,
            interrupted: Stop::default(),
            received: 0,
            last_line_at: None,
            transcript: Vec::new(),
            log,
        }
    }

    /// Returns a function that interrupts a blocked read from another thread, even if a process
    /// that we cannot kill holds the pipe open. It must not be called after these pipes are
    /// dropped.
    pub fn read_interrupter(&self) -> impl Fn() + Send + 'static {
        let interrupted = self.interrupted.clone();
        // On Linux, the write end of the pipe can be opened through `/proc`, and a write to it
        // wakes the reader.
        #[cfg(target_os = "linux")]
        let pipe =
            format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(self.stdout.get_ref()));
        move || {
            interrupted.request();
            #[cfg(target_os = "linux")]
            {
                use rustix::fs::{Mode, OFlags, open};
                let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
                let _ = open(&*pipe, flags, Mode::empty())
                    .and_then(|end| rustix::io::write(end, b"\n"));
            }
        }
    }

    /// Sends whole lines with one write. Errors are ignored: if the child has exited, reading
    /// reports that, after any output that it left.
    pub fn send(&mut self, lines: &str) {
        (self.received, self.last_line_at) = (0, None);
        add_to(&mut self.transcript, b"> ", lines.trim_end().as_bytes());
        self.log.iter().for_each(|log| log.sent(lines));
        let _ = self.stdin.as_mut().map(|stdin| stdin.write_all(lines.as_bytes()));
    }

    /// As [`Pipes::send`], but never waits for a child that has stopped reading.
    pub fn send_nonblocking(&mut self, lines: &str) {
        #[cfg(unix)]
        let _ = self.stdin.as_ref().map(|stdin| rustix::io::ioctl_fionbio(stdin, true));
        self.send(lines);
    }

    pub fn close(&mut self) {
        self.stdin = None;
    }

    /// The next line that is not blank, trimmed. LF, CR and CRLF all end a line.
    pub fn line(&mut self) -> Result<Cow<'_, str>, Fault> {
        self.line.clear();
        while !self.read_some()? {}
        Ok(self.last_line())
    }

    /// As [`Pipes::line`], but gives up if the child is silent until `deadline`.
    pub fn line_before(&mut self, deadline: Instant) -> Result<Option<Cow<'_, str>>, Fault> {
        self.line.clear();
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            if self.stdout.buffer().is_empty() && !is_readable(self.stdout.get_ref(), left) {
                self.skipping |= !self.line.is_empty();
                return Ok(None);
            } else if self.read_some()? {
                return Ok(Some(self.last_line()));
            }
        }
    }

    /// Reads lines up to and including the line `word`.
    pub fn wait_for(&mut self, word: &str) -> Result<(), Fault> {
        while self.line()? != word {}
        Ok(())
    }

    /// Drops the output that is waiting, so that it is not taken for the next answer.
    pub fn discard(&mut self) -> Result<(), Fault> {
        self.drain(|_| {})
    }

    /// Hands `read` each line that is waiting.
    pub fn drain(&mut self, mut read: impl FnMut(&str)) -> Result<(), Fault> {
        let mut waiting = self.stdout.buffer().len() + unread_bytes(self.stdout.get_ref());
        self.line.clear();
        while waiting > 0 {
            let before = self.received;
            if self.read_some()? {
                read(&self.last_line());
                self.line.clear();
            }
            waiting = waiting.saturating_sub(self.received - before);
        }
        self.skipping |= !self.line.is_empty();
        Ok(())
    }

    /// The line, decoded lossily and without the byte order mark that some runtimes print first.
    pub fn last_line(&self) -> Cow<'_, str> {
        encoding_rs::UTF_8.decode_with_bom_removal(self.line.trim_ascii()).0
    }

    pub fn last_line_was_truncated(&self) -> bool {
        self.line.len() >= MAX_LINE
    }

    /// Reads at most once, and returns whether `line` is now complete.
    fn read_some(&mut self) -> Result<bool, Fault> {
        if self.interrupted.is_requested() {
            return Err(Fault::Ended(None));
        }
        let bytes = match self.stdout.fill_buf() {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => return Ok(false),
            Ok([]) | Err(_) if self.line.trim_ascii().is_empty() => return Err(Fault::Ended(None)),
            Ok([]) | Err(_) => &[],
            Ok(bytes) => bytes,
        };
        let end = memchr::memchr2(b'\n', b'\r', bytes);
        let (used, at_end) =
            (end.map_or(bytes.len(), |end| end + 1), end.is_some() || bytes.is_empty());
        if !self.skipping {
            self.line.extend_from_slice(&bytes[..end.unwrap_or(used)]);
        }
        self.stdout.consume(used);
        self.received += used;
        self.skipping = !at_end && (self.skipping || self.last_line_was_truncated());
        if !at_end && !self.last_line_was_truncated() {
            return Ok(false);
        } else if self.line.trim_ascii().is_empty() {
            self.line.clear();
            return Ok(false);
        }
        add_to(&mut self.transcript, b"< ", &self.line);
        self.log.iter().for_each(|log| log.received(&self.line));
        self.last_line_at = Some(Instant::now());
        Ok(true)
    }
}

fn add_to(transcript: &mut Vec<u8>, mark: &[u8], text: &[u8]) {
    if transcript.len() > MAX_TRANSCRIPT {
        let half = transcript.len() / 2;
        let cut = memchr::memchr(b'\n', &transcript[half..]).map_or(half, |at| half + at);
        transcript.splice(..cut, *b"[earlier lines are left out]");
    }
    transcript.extend_from_slice(mark);
    transcript.extend_from_slice(&text[..text.len().min(MAX_TRANSCRIPT / 10)]);
    transcript.push(b'\n');
}

#[cfg(unix)]
fn is_readable(pipe: &ChildStdout, within: Duration) -> bool {
    use rustix::event::{PollFd, PollFlags, poll};
    poll(&mut [PollFd::new(pipe, PollFlags::IN)], within.try_into().ok().as_ref()) != Ok(0)
}

#[cfg(unix)]
fn unread_bytes(pipe: &ChildStdout) -> usize {
    rustix::io::ioctl_fionread(pipe).unwrap_or(0) as usize
}

/// On this platform a pipe cannot be polled, so reads block and the watchdog enforces the timeout.
#[cfg(not(unix))]
fn is_readable(_: &ChildStdout, _: Duration) -> bool {
    true
}

#[cfg(not(unix))]
fn unread_bytes(_: &ChildStdout) -> usize {
    0
}
