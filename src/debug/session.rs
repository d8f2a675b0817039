//! One engine's part of a transcript, as commands and the output that followed each.

use crate::protocol::{EXTENDED, INPUT_GAP, RECEIVED, SENT};

/// The marked lines of one process, from its start to its fault.
pub struct StoredSession<'a> {
    pub lines: Vec<&'a str>,
}

/// A command, and what the engine printed before it was sent the next.
#[derive(Debug, PartialEq)]
pub struct Exchange<'a> {
    pub command: String,
    pub output: Vec<&'a str>,
}

impl<'a> StoredSession<'a> {
    /// Whether some of the earlier games are missing, because there were too many.
    pub fn has_gap(&self) -> bool {
        self.lines.contains(&INPUT_GAP)
    }

    pub fn command_count(&self) -> u64 {
        self.lines.iter().filter(|line| is_command(line)).count() as u64
    }

    /// The exchanges, one at a time: with each `position` written out they may be too many to hold.
    pub fn exchanges(&self) -> impl Iterator<Item = Exchange<'a>> {
        let mut lines = self.lines.iter().copied().peekable();
        let mut position = String::new();
        std::iter::from_fn(move || {
            let command = lines.find_map(|line| command_in(line, &position))?;
            if command.starts_with("position ") {
                position.clone_from(&command);
            }
            let mut output = Vec::new();
            while let Some(line) = lines.next_if(|line| !is_command(line)) {
                output.extend(line.strip_prefix(RECEIVED).map(str::trim));
            }
            Some(Exchange { command, output })
        })
    }
}

fn is_command(line: &str) -> bool {
    line.starts_with(SENT) || line.starts_with(EXTENDED)
}

/// The command that a transcript's `line` stands for, given the latest `position` command.
fn command_in(line: &str, position: &str) -> Option<String> {
    match line.strip_prefix(EXTENDED) {
        Some(moves) => Some(format!("{position} {moves}")),
        None => line.strip_prefix(SENT).map(String::from),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::mutate::mutants;

    const TRAFFIC: &str = "\
$ cd . && ./new
> position startpos moves e2e4
> go
< bestmove e7e5
+ e7e5 g1f3
[earlier lines are left out of its output]
> go
< info depth 1
! > assertion failed
";

    #[test]
    fn each_command_is_written_out_and_has_its_own_output() {
        let session = StoredSession { lines: TRAFFIC.lines().collect() };
        let exchange = |command: &str, output: &[&'static str]| Exchange {
            command: command.to_owned(),
            output: output.to_vec(),
        };
        assert!(session.exchanges().eq([
            exchange("position startpos moves e2e4", &[]),
            exchange("go", &["bestmove e7e5"]),
            exchange("position startpos moves e2e4 e7e5 g1f3", &[]),
            exchange("go", &["info depth 1"]),
        ]));
    }

    #[test]
    fn a_fuzzed_transcript_has_as_many_exchanges_as_commands() {
        for traffic in mutants(&[TRAFFIC], 2000) {
            let session = StoredSession { lines: traffic.lines().collect() };
            assert_eq!(session.exchanges().count() as u64, session.command_count());
        }
    }
}
