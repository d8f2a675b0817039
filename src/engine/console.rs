//! The GUI's commands and our answers, which go on while a search does.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use super::{SearchEffect, Server};
use crate::arena::PlayedMove;
use crate::error::{Error, Result};

/// The most bytes of one command. A longer one is ignored.
const MAX_COMMAND: u64 = 1 << 20;

/// The most commands that are read ahead of the one that is being obeyed.
const MAX_WAITING: usize = 64;

/// No command is read this early in a search, so a script of small searches always gets its answers
/// in the same order.
const HEAD_START: Duration = Duration::from_millis(50);

/// How often a search is checked for new commands and for its deadline.
const POLL: Duration = Duration::from_millis(2);

pub struct Console<W> {
    lines: Receiver<io::Result<String>>,
    /// Commands that came during a search, and wait for its end.
    waiting: VecDeque<io::Result<String>>,
    output: W,
    write_error: Option<io::Error>,
}

impl<W: Write> Console<W> {
    pub fn new(mut input: impl BufRead + Send + 'static, output: W) -> Result<Self> {
        let (sender, lines) = mpsc::sync_channel(MAX_WAITING);
        let read = move || {
            while let Some(line) = read_command(&mut input).transpose() {
                let has_failed = line.is_err();
                if sender.send(line).is_err() || has_failed {
                    break;
                }
            }
        };
        thread::Builder::new().spawn(read).map_err(no_thread)?;
        Ok(Self { lines, waiting: VecDeque::new(), output, write_error: None })
    }

    /// The next command. `None` once the GUI has closed either pipe.
    pub fn next_command(&mut self) -> Result<Option<String>> {
        if self.check_output()? {
            let line = self.waiting.pop_front().or_else(|| self.lines.recv().ok());
            return line.transpose().map_err(|cause| Error::unreadable("stdin".as_ref(), &cause));
        }
        Ok(None)
    }

    /// Whether the GUI still reads. A closed pipe is no error.
    pub fn check_output(&self) -> Result<bool> {
        match &self.write_error {
            Some(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::unwritable("stdout".as_ref(), cause))
            }
            error => Ok(error.is_none()),
        }
    }

    /// Sends what `write` appends to a text.
    pub fn answer<T>(&mut self, write: impl FnOnce(&mut String) -> T) -> T {
        let mut text = String::new();
        let result = write(&mut text);
        if !text.is_empty() && self.write_error.is_none() {
            let written = self.output.write_all(text.as_bytes());
            self.write_error = written.and_then(|()| self.output.flush()).err();
        }
        result
    }

    /// Looks after the GUI until the search that sends `reports` ends. Sets `stop` once the search
    /// has taken `limit`, or a command says so.
    pub fn attend(
        &mut self,
        server: &mut dyn Server,
        reports: &Receiver<PlayedMove>,
        mut limit: Option<Duration>,
        stop: &AtomicBool,
    ) {
        let began = Instant::now();
        let mut unseen = std::mem::take(&mut self.waiting);
        let mut is_reading = true;
        loop {
            match reports.recv_timeout(POLL) {
                Ok(played) => self.answer(|out| server.report(&played, began.elapsed(), out)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return self.waiting.append(&mut unseen),
            }
            while is_reading && began.elapsed() >= HEAD_START {
                let line = match unseen.pop_front().map_or_else(|| self.lines.try_recv(), Ok) {
                    Err(TryRecvError::Empty) => break,
                    line => line.ok(),
                };
                let effect = match &line {
                    Some(Ok(line)) => self.answer(|out| server.during_search(line, out)),
                    _ => SearchEffect::NextSearch,
                };
                if !matches!(effect, SearchEffect::Answered) {
                    self.waiting.extend(line);
                }
                is_reading = effect != SearchEffect::NextSearch && self.waiting.len() < MAX_WAITING;
                let more = match effect {
                    // Nothing else could end the search now.
                    _ if !is_reading && server.waits_for_stop() => Some(Duration::ZERO),
                    SearchEffect::StopWithin(time) => Some(time),
                    _ => None,
                };
                let more = more.map(|more| began.elapsed().saturating_add(more));
                limit = limit.into_iter().chain(more).min();
                if limit.is_some_and(|limit| began.elapsed() >= limit) {
                    break;
                }
            }
            if self.write_error.is_some() || limit.is_some_and(|limit| began.elapsed() >= limit) {
                stop.store(true, Ordering::Relaxed);
            }
        }
    }
}

pub fn no_thread(cause: io::Error) -> Error {
    Error::broken(format!("cannot start a thread: {cause}"))
}

/// The next line that is neither blank nor too long, without the white space around it.
fn read_command(input: &mut impl BufRead) -> io::Result<Option<String>> {
    loop {
        let mut bytes = Vec::new();
        let length = input.by_ref().take(MAX_COMMAND).read_until(b'\n', &mut bytes)?;
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}').trim();
        if length == 0 {
            return Ok(None);
        } else if length as u64 == MAX_COMMAND && !bytes.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        } else if !line.is_empty() {
            return Ok(Some(line.to_owned()));
        }
    }
}
