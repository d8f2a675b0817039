//! A program that is sent an engine's stored input, line by line, with no client to interpret it.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::time::{Duration, Instant};

use super::child;
use super::fault::Fault;
use super::process::Process;
use crate::cancel::Cancellation;
use crate::program::Program;

/// How many of the lines since the latest command are kept. A debugger's backtrace must fit.
const KEPT_LINES: usize = 200;

/// How long a program gets for its last words, once it is interrupted or its input is closed.
const LAST_WORDS: Duration = Duration::from_secs(5);

/// How much later than its deadline a read is ended by force, which kills the program.
const WATCHDOG_DELAY: Duration = Duration::from_secs(1);

pub struct Feeder<'a> {
    process: Process,
    cancel: &'a Cancellation,
    /// The last of the lines that the program has printed since the latest command.
    printed: VecDeque<String>,
}

impl<'a> Feeder<'a> {
    /// Starts `program`, whose stderr goes to the file.
    pub fn start(program: &Program, stderr: File, cancel: &'a Cancellation) -> io::Result<Self> {
        let process = Process::start(program, Some(stderr), None)?;
        Ok(Self { process, cancel, printed: VecDeque::new() })
    }

    /// Sends one command, with its line end.
    pub fn send(&mut self, command: &str) -> Result<(), Fault> {
        self.printed.clear();
        self.process.pipes.traffic.drop_recent();
        self.process.exchange(self.cancel, self.cancel.timeouts.answer, |pipes| {
            pipes.send(command);
            Ok(())
        })
    }

    /// The program's next line, or `None` once `deadline` has passed. The program is left running
    /// then, so that a debugger can still say where it is.
    pub fn line_before(&mut self, deadline: Instant) -> Result<Option<String>, Fault> {
        let Some(time_left) = deadline.checked_duration_since(Instant::now()) else {
            return Ok(None);
        };
        self.process.pipes.traffic.drop_recent();
        let line = self.process.exchange(self.cancel, time_left + WATCHDOG_DELAY, |pipes| {
            Ok(pipes.line_before(deadline)?.map(String::from))
        })?;
        if let Some(line) = &line {
            if self.printed.len() == KEPT_LINES {
                self.printed.pop_front();
            }
            self.printed.push_back(line.clone());
        }
        Ok(line)
    }

    /// Interrupts the program as Ctrl-C does, on which gdb and Python print where it was.
    pub fn interrupt(&mut self) {
        if let Some(&id) = self.process.ids().first() {
            child::interrupt(id);
        }
        self.read_last_words();
    }

    /// Sends the protocol's `quit_command` and closes the program's input. A sanitizer reports leaks
    /// only when the program exits by itself.
    pub fn quit(&mut self, quit_command: &str) {
        self.process.pipes.send_nonblocking(quit_command);
        self.process.pipes.close();
        self.read_last_words();
    }

    fn read_last_words(&mut self) {
        let deadline = Instant::now() + LAST_WORDS;
        while let Ok(Some(_)) = self.line_before(deadline) {}
    }

    pub fn printed(&self) -> impl Iterator<Item = &str> {
        self.printed.iter().map(String::as_str)
    }
}
