//! Line-based I/O on a child's stdin and stdout, with bounded memory use and a transcript.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout};
use std::time::Instant;

use self::system::{is_readable, unread_bytes};
use super::fault::Fault;
use super::log::ProcessLog;
use super::traffic::Traffic;
use crate::cancel::Stop;

/// The longest line that is read, in bytes. The rest of a longer one is dropped.
pub const MAX_LINE: usize = 1 << 20;

const READ_BUFFER_BYTES: usize = 1 << 14;

/// Our ends of a child's stdin and stdout.
pub struct Pipes {
    /// `None` once it has been closed.
    stdin: Option<ChildStdin>,
    stdout: BufReader<ChildStdout>,
    /// The line being read, or else the last line that was read.
    line: Vec<u8>,
    /// Whether the rest of the current line is to be dropped.
    is_skipping_line: bool,
    interrupted: Stop,
    /// How many bytes have been read since the last command.
    pub bytes_received: usize,
    /// When the latest line was read, if one has come since the last command.
    pub last_line_at: Option<Instant>,
    pub traffic: Traffic,
    pub log: Option<ProcessLog>,
}

impl Pipes {
    pub fn new(stdin: ChildStdin, stdout: ChildStdout, log: Option<ProcessLog>) -> Self {
        Self {
            stdin: Some(stdin),
            stdout: BufReader::with_capacity(READ_BUFFER_BYTES, stdout),
            line: Vec::new(),
            is_skipping_line: false,
            interrupted: Stop::default(),
            bytes_received: 0,
            last_line_at: None,
            traffic: Traffic::default(),
            log,
        }
    }

    /// Returns a function that interrupts a blocked read from another thread, even if a process
    /// that we cannot kill holds the pipe open. The function must not be called after these pipes
    /// are dropped.
    pub fn read_interrupter(&self) -> impl Fn() + Send + 'static {
        let interrupted = self.interrupted.clone();
        let wake_reader = system::reader_waker(self.stdout.get_ref());
        move || {
            interrupted.request();
            wake_reader();
        }
    }

    /// Sends whole lines with one write. Errors are ignored: if the child has exited, reading
    /// reports that, after any output that the child left.
    pub fn send(&mut self, lines: &str) {
        self.bytes_received = 0;
        self.last_line_at = None;
        self.traffic.add_sent(lines);
        if let Some(log) = &self.log {
            log.sent(lines);
        }
        if let Some(stdin) = &mut self.stdin {
            let _ = stdin.write_all(lines.as_bytes());
        }
    }

    /// As [`Pipes::send`], but never waits for a child that has stopped reading.
    pub fn send_nonblocking(&mut self, lines: &str) {
        if let Some(stdin) = &self.stdin {
            system::stop_blocking(stdin);
        }
        self.send(lines);
    }

    /// Closes the child's stdin.
    pub fn close(&mut self) {
        self.stdin = None;
    }

    /// Waits for the next line that is not blank, which [`Pipes::last_line`] then gives. LF, CR and
    /// CRLF all end a line.
    pub fn read_line(&mut self) -> Result<(), Fault> {
        self.line.clear();
        while !self.read_some()? {}
        Ok(())
    }

    /// Waits for the next line that is not blank, and returns it trimmed.
    pub fn line(&mut self) -> Result<Cow<'_, str>, Fault> {
        self.read_line()?;
        Ok(self.last_line())
    }

    /// As [`Pipes::line`], but gives up if the child is silent until `deadline`.
    pub fn line_before(&mut self, deadline: Instant) -> Result<Option<Cow<'_, str>>, Fault> {
        self.line.clear();
        loop {
            let time_left = deadline.saturating_duration_since(Instant::now());
            if self.stdout.buffer().is_empty() && !is_readable(self.stdout.get_ref(), time_left) {
                self.skip_unfinished_line();
                return Ok(None);
            }
            if self.read_some()? {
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

    /// Hands `read` each line that is waiting, without blocking.
    pub fn drain(&mut self, mut read: impl FnMut(&str)) -> Result<(), Fault> {
        let waiting = self.stdout.buffer().len() + unread_bytes(self.stdout.get_ref());
        let end = self.bytes_received + waiting;
        self.line.clear();
        while self.bytes_received < end {
            if self.read_some()? {
                read(&self.last_line());
                self.line.clear();
            }
        }
        self.skip_unfinished_line();
        Ok(())
    }

    /// The latest line, trimmed, decoded lossily and without the byte order mark that some runtimes
    /// print first.
    pub fn last_line(&self) -> Cow<'_, str> {
        let (text, _had_errors) =
            encoding_rs::UTF_8.decode_with_bom_removal(self.line.trim_ascii());
        text
    }

    pub fn last_line_was_truncated(&self) -> bool {
        self.line.len() >= MAX_LINE
    }

    /// If only the start of a line has been read, drops its rest when that comes, so that the rest is
    /// not taken for a line of its own.
    fn skip_unfinished_line(&mut self) {
        if !self.line.is_empty() {
            self.is_skipping_line = true;
        }
    }

    /// Reads from the pipe at most once, and returns whether `line` is complete.
    fn read_some(&mut self) -> Result<bool, Fault> {
        if self.interrupted.is_requested() {
            return Err(Fault::Ended(None));
        }
        let bytes = match self.stdout.fill_buf() {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => return Ok(false),
            Err(_) => &[],
        };
        // The end of the stream also ends a last line that has no line feed.
        let is_end_of_stream = bytes.is_empty();
        if is_end_of_stream && self.line.trim_ascii().is_empty() {
            return Err(Fault::Ended(None));
        }

        let line_end = memchr::memchr2(b'\n', b'\r', bytes);
        let text = &bytes[..line_end.unwrap_or(bytes.len())];
        let consumed = text.len() + usize::from(line_end.is_some());
        if !self.is_skipping_line {
            self.line.extend_from_slice(text);
        }
        self.stdout.consume(consumed);
        self.bytes_received += consumed;

        if line_end.is_some() || is_end_of_stream {
            self.is_skipping_line = false;
        } else if self.last_line_was_truncated() {
            self.is_skipping_line = true;
        } else {
            return Ok(false);
        }
        if self.line.trim_ascii().is_empty() {
            self.line.clear();
            return Ok(false);
        }

        self.traffic.add_received(&self.line);
        if let Some(log) = &self.log {
            log.received(&self.line);
        }
        self.last_line_at = Some(Instant::now());
        Ok(true)
    }
}
