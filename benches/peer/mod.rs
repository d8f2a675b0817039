//! The least that it takes to talk to a child process, for the bare loops that rungs is compared with.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

/// A child process that answers lines with lines.
pub struct Peer {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// The latest line that was read.
    line: String,
}

impl Peer {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let input = child.stdin.take().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self { child, input, output, line: String::new() }
    }

    /// Sends `lines` with one write, and returns the first line that starts with `prefix`.
    pub fn ask_until(&mut self, lines: &str, prefix: &str) -> &str {
        self.input.write_all(lines.as_bytes()).unwrap();
        loop {
            self.line.clear();
            assert!(self.output.read_line(&mut self.line).unwrap() > 0);
            if self.line.starts_with(prefix) {
                return &self.line;
            }
        }
    }

    /// Closes the child's stdin, and waits for it to exit.
    pub fn finish(mut self) {
        drop(self.input);
        self.child.wait().unwrap();
    }
}
