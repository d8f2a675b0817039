//! Reads the GUI's commands and writes our answers, both between searches and during one.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use super::server::{Reply, SearchEffect, Server};
use crate::arena::PlayedMove;
use crate::error::{Error, Result};

/// The most bytes of one command. A longer command is ignored.
const MAX_COMMAND_BYTES: u64 = 1 << 20;

/// The most commands that are read ahead of the one that is being obeyed.
const MAX_WAITING: usize = 64;

/// No command is read this early in a search, so a script of small searches always gets its answers
/// in the same order.
const HEAD_START: Duration = Duration::from_millis(50);

/// How often a search is checked for new commands and for its deadline.
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// A command, or the error that ended the input.
type InputLine = io::Result<String>;

/// The two pipes to the GUI.
pub struct Console<W> {
    /// The commands, from the thread that reads them.
    lines: Receiver<InputLine>,
    /// Commands that came during a search, and wait for its end.
    waiting: VecDeque<InputLine>,
    output: W,
    /// The first failure to write. Nothing is written after one.
    write_error: Option<io::Error>,
}

impl<W: Write> Console<W> {
    /// Starts the thread that reads `input`.
    pub fn new(mut input: impl BufRead + Send + 'static, output: W) -> Result<Self> {
        let (sender, lines) = mpsc::sync_channel(MAX_WAITING);
        let read_commands = move || {
            while let Some(line) = read_command(&mut input).transpose() {
                let has_failed = line.is_err();
                if sender.send(line).is_err() || has_failed {
                    break;
                }
            }
        };
        thread::Builder::new().spawn(read_commands).map_err(cannot_start_thread)?;
        Ok(Self { lines, waiting: VecDeque::new(), output, write_error: None })
    }

    /// Waits for the next command. Returns `None` once the GUI has closed either pipe.
    pub fn next_command(&mut self) -> Result<Option<String>> {
        self.check_output()?;
        if self.write_error.is_some() {
            return Ok(None);
        }
        let line = self.waiting.pop_front().or_else(|| self.lines.recv().ok());
        line.transpose().map_err(|cause| Error::unreadable("stdin".as_ref(), &cause))
    }

    /// Fails if an answer could not be written, unless the GUI had merely closed the pipe.
    pub fn check_output(&self) -> Result<()> {
        match &self.write_error {
            Some(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::unwritable("stdout".as_ref(), cause))
            }
            _ => Ok(()),
        }
    }

    /// Sends the lines that `compose` adds to a reply, and returns what `compose` returns.
    pub fn answer<T>(&mut self, compose: impl FnOnce(&mut Reply) -> T) -> T {
        let mut reply = Reply::default();
        let result = compose(&mut reply);

        let bytes = reply.as_bytes();
        if !bytes.is_empty() && self.write_error.is_none() {
            self.write_error = self.send(bytes).err();
        }
        result
    }

    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.output.write_all(bytes)?;
        self.output.flush()
    }

    /// Attends to the GUI until the search that sends `reports` ends. Sets `stop` once the search has
    /// taken `time_limit`, or a command says to stop.
    pub fn attend(
        &mut self,
        server: &mut dyn Server,
        reports: &Receiver<PlayedMove>,
        time_limit: Option<Duration>,
        stop: &AtomicBool,
    ) {
        let mut timer = SearchTimer { began: Instant::now(), limit: time_limit };
        // Commands left over from the previous search may be meant for this one.
        let mut backlog = std::mem::take(&mut self.waiting);
        let mut is_reading = true;

        loop {
            match reports.recv_timeout(POLL_INTERVAL) {
                Ok(played) => self.answer(|out| server.report(&played, timer.elapsed(), out)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }

            while is_reading && timer.elapsed() >= HEAD_START {
                let Some(effect) = self.poll_command(server, &mut backlog) else {
                    break;
                };
                is_reading = effect != SearchEffect::NextSearch && self.waiting.len() < MAX_WAITING;

                if !is_reading && server.waits_for_stop() {
                    // No further command will be read, so nothing else could end the search.
                    timer.expire_within(Duration::ZERO);
                } else if let SearchEffect::StopWithin(time) = effect {
                    timer.expire_within(time);
                }
                if timer.has_expired() {
                    break;
                }
            }

            if self.write_error.is_some() || timer.has_expired() {
                stop.store(true, Ordering::Relaxed);
            }
        }
        self.waiting.append(&mut backlog);
    }

    /// Shows the next command to `server` during a search, and queues the command unless it was
    /// answered. Returns `None` if no command has come.
    ///
    /// The end of the input counts as [`SearchEffect::NextSearch`]: there is no more to read for this
    /// search.
    fn poll_command(
        &mut self,
        server: &mut dyn Server,
        backlog: &mut VecDeque<InputLine>,
    ) -> Option<SearchEffect> {
        let line = match backlog.pop_front() {
            Some(line) => line,
            None => match self.lines.try_recv() {
                Ok(line) => line,
                Err(TryRecvError::Empty) => return None,
                Err(TryRecvError::Disconnected) => return Some(SearchEffect::NextSearch),
            },
        };

        let effect = match &line {
            Ok(command) => self.answer(|out| server.during_search(command, out)),
            Err(_) => SearchEffect::NextSearch,
        };
        if effect != SearchEffect::Answered {
            self.waiting.push_back(line);
        }
        Some(effect)
    }
}

/// How long a search has run, and how long it may.
struct SearchTimer {
    began: Instant,
    limit: Option<Duration>,
}

impl SearchTimer {
    fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// Brings the limit forward to `time` from this moment, unless it is earlier already.
    fn expire_within(&mut self, time: Duration) {
        let new_limit = self.elapsed().saturating_add(time);
        if self.limit.is_none_or(|limit| new_limit < limit) {
            self.limit = Some(new_limit);
        }
    }

    fn has_expired(&self) -> bool {
        self.limit.is_some_and(|limit| self.elapsed() >= limit)
    }
}

pub fn cannot_start_thread(cause: io::Error) -> Error {
    Error::broken(format!("cannot start a thread: {cause}"))
}

/// The next line that is neither blank nor too long, without the white space around it.
fn read_command(input: &mut impl BufRead) -> io::Result<Option<String>> {
    loop {
        let mut bytes = Vec::new();
        let length = input.by_ref().take(MAX_COMMAND_BYTES).read_until(b'\n', &mut bytes)?;
        if length == 0 {
            return Ok(None);
        }

        let is_too_long = length as u64 == MAX_COMMAND_BYTES && !bytes.ends_with(b"\n");
        if is_too_long {
            input.skip_until(b'\n')?;
            continue;
        }

        let line = String::from_utf8_lossy(&bytes);
        let command = line.trim_start_matches('\u{feff}').trim();
        if !command.is_empty() {
            return Ok(Some(command.to_owned()));
        }
    }
}
