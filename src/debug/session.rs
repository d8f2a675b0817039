//! Reads one engine's session out of a game's transcript.

use crate::protocol::{COMMAND_LINE, EXTENDED, INPUT_GAP, RECEIVED, SENT};

/// All that one process was sent, from its start to its fault.
#[derive(Debug, Default)]
pub struct Session<'a> {
    /// The transcript's sentence on who failed, and how.
    pub heading: &'a str,
    lines: Vec<&'a str>,
}

/// A command, and what the engine printed before it was sent the next.
#[derive(Debug, PartialEq)]
pub struct Exchange<'a> {
    pub command: String,
    pub output: Vec<&'a str>,
}

impl<'a> Session<'a> {
    /// The sessions of the engines in `transcript`, in order. A heading begins with a player's name
    /// in backticks; a driver's or a referee's begins with "The".
    pub fn all_in(transcript: &'a str) -> Vec<Self> {
        let mut sessions: Vec<Self> = Vec::new();
        for line in transcript.lines() {
            if line.starts_with('`') || line.starts_with("The ") {
                sessions.push(Self { heading: line, lines: Vec::new() });
            } else if let Some(session) = sessions.last_mut() {
                session.lines.push(line);
            }
        }
        sessions.retain(|session| session.heading.starts_with('`'));
        sessions
    }

    pub fn is_of(&self, player: &str) -> bool {
        self.heading.starts_with(&format!("`{player}` f"))
    }

    /// Whether the session ended in the game's forfeit, and not in a restart.
    pub fn is_forfeit_of(&self, player: &str) -> bool {
        self.heading.starts_with(&format!("`{player}` forfeits"))
    }

    /// Whether it begins at the start of the process. Earlier releases kept only the last lines.
    pub fn has_start(&self) -> bool {
        self.lines.iter().any(|line| line.starts_with(COMMAND_LINE))
    }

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

    const TRANSCRIPT: &str = "\
`new` failed, so the game was played again: it ended without an answer.
Below, $ marks its command line.

$ cd . && ./new
> position startpos moves e2e4
> go
< bestmove e7e5
+ e7e5 g1f3
[earlier lines are left out of its output]
> go
< info depth 1
! > assertion failed

The referee failed, and was restarted.
> {}

`new too` forfeits (crash): it ended without an answer.
> go
";

    #[test]
    fn each_engine_has_its_own_commands_and_output() {
        let sessions = Session::all_in(TRANSCRIPT);
        let [first, second] = &sessions[..] else { panic!("{sessions:?}") };
        assert!(first.is_of("new") && !first.is_forfeit_of("new") && first.has_start());
        assert!(second.is_forfeit_of("new too") && !second.is_of("new") && !second.has_start());

        let exchange = |command: &str, output: &[&'static str]| Exchange {
            command: command.to_owned(),
            output: output.to_vec(),
        };
        assert!(first.exchanges().eq([
            exchange("position startpos moves e2e4", &[]),
            exchange("go", &["bestmove e7e5"]),
            exchange("position startpos moves e2e4 e7e5 g1f3", &[]),
            exchange("go", &["info depth 1"]),
        ]));
    }

    #[test]
    fn a_fuzzed_transcript_has_as_many_exchanges_as_commands() {
        for transcript in mutants(&[TRANSCRIPT], 2000) {
            for session in Session::all_in(&transcript) {
                assert_eq!(session.exchanges().count() as u64, session.command_count());
            }
        }
    }
}
