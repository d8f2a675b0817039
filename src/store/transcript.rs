//! Reads a stored transcript: its failures, and the lines that a report quotes of a forfeit.

use std::path::Path;

use crate::arena::Transcript;
use crate::text::file;

/// A larger transcript is not quoted. One failure takes under 34 MiB, and a game has a few at most.
const MAX_MIB: u64 = 256;

/// How many of the last lines are quoted, of the protocol and of stderr each.
const LINES_QUOTED: usize = 12;

/// The most characters that are quoted of one line.
const MAX_CHARS: usize = 400;

/// What the heading of a forfeit has after the player's name. That of a restart does not.
const FORFEIT_MARK: &str = "` forfeits (";

/// What a transcript has of one failure.
#[derive(Debug)]
pub struct TranscriptPart<'a> {
    /// The sentence on who failed, and how.
    pub heading: &'a str,
    /// The program's command line and its traffic, each line with its mark.
    pub lines: Vec<&'a str>,
}

impl<'a> TranscriptPart<'a> {
    /// The parts of the transcript `text`, in order. One that an earlier release wrote has none.
    pub fn all_in(text: &'a str) -> Vec<Self> {
        let mut parts: Vec<Self> = Vec::new();
        let mut lines = text.lines().peekable();
        while let Some(line) = lines.next() {
            if lines.next_if_eq(&Transcript::LEGEND).is_some() {
                parts.push(Self { heading: line, lines: Vec::new() });
            } else if let Some(part) = parts.last_mut() {
                part.lines.push(line);
            }
        }
        parts
    }

    /// Whether the failure is that of the engine that plays as `player`.
    pub fn is_of(&self, player: &str) -> bool {
        self.heading.starts_with(&format!("`{player}` f"))
    }

    /// Whether the failure cost the game, and not only a restart.
    pub fn is_forfeit(&self) -> bool {
        self.heading.contains(FORFEIT_MARK)
    }
}

/// The cause of a forfeit, and the lines that led to it.
pub struct TranscriptEnd {
    /// The cause as a clause, such as `it ended without an answer (exit status: 101)`.
    pub cause: String,
    /// The last lines to and from the program, each with its mark.
    pub lines: String,
}

impl TranscriptEnd {
    /// What the marks of the `lines` mean.
    pub const LEGEND: &str = "> marks what was sent to it, < its stdout, and ! its stderr.";

    /// `None` if the file is missing, or has no forfeit.
    pub fn read(path: &Path) -> Option<Self> {
        let bytes = file::read_bytes(path, MAX_MIB).ok()?;
        Self::parse(&String::from_utf8_lossy(&bytes))
    }

    fn parse(text: &str) -> Option<Self> {
        let forfeit = TranscriptPart::all_in(text).into_iter().find(TranscriptPart::is_forfeit)?;
        let (_, after_name) = forfeit.heading.split_once(FORFEIT_MARK)?;
        let (_, cause) = after_name.split_once("): ")?;

        // The command line is left out, because it has the machine's paths and its environment.
        let mut protocol = Vec::new();
        let mut stderr = Vec::new();
        for line in forfeit.lines {
            if line.starts_with('!') {
                stderr.push(line);
            } else if line.starts_with(['>', '<', '[']) {
                protocol.push(line);
            }
        }
        let quoted: Vec<String> = last(&protocol).chain(last(&stderr)).collect();
        Some(Self { cause: printable(cause.trim_end_matches('.')), lines: quoted.join("\n") })
    }
}

fn last(lines: &[&str]) -> impl Iterator<Item = String> {
    lines[lines.len().saturating_sub(LINES_QUOTED)..].iter().map(|line| printable(line))
}

/// A line without control characters. A long one loses its middle, as its last moves matter most.
fn printable(line: &str) -> String {
    let letters: Vec<char> = line.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    if letters.len() <= MAX_CHARS {
        return letters.into_iter().collect();
    }
    let head = &letters[..MAX_CHARS / 2];
    let tail = &letters[letters.len() - MAX_CHARS / 2..];
    head.iter().chain(&['…']).chain(tail).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    /// A restart, a forfeit with much stderr, and then a referee's restart.
    fn transcript() -> String {
        let mut transcript = Transcript::default();
        transcript.add("`new` failed, so the game was played again: it hung.", "> first try\n");
        let long = "e2e4 ".repeat(1000);
        let traffic = format!("$ cd /home && new\n> {long}h7h8\n{}", "! 象\u{1b}\n".repeat(50));
        transcript.add("`new` forfeits (crash): it ended (exit status: 1).", &traffic);
        transcript.add("The referee failed.", "> later\n");
        transcript.0.unwrap()
    }

    #[test]
    fn only_the_end_of_the_forfeit_is_quoted() {
        for text in [transcript(), transcript().replace('\n', "\r\n")] {
            let end = TranscriptEnd::parse(&text).unwrap();
            assert_eq!(end.cause, "it ended (exit status: 1)");
            let lines: Vec<&str> = end.lines.lines().collect();
            assert!(lines[0].starts_with("> e2e4") && lines[0].ends_with("h7h8"));
            assert_eq!(lines[0].chars().count(), MAX_CHARS + 1);
            assert_eq!(lines[1..], ["! 象 "; LINES_QUOTED]);
        }
    }

    #[test]
    fn a_transcript_with_lines_lost_or_repeated_is_quoted_within_the_limits() {
        let text = transcript();
        let lines: Vec<&str> = text.lines().take(12).collect();
        let mut rng = Rng::new(1);
        for _ in 0..2000 {
            let count = rng.below(40);
            let picked: Vec<&str> = (0..count).map(|_| *rng.pick(&lines).unwrap()).collect();
            if let Some(end) = TranscriptEnd::parse(&picked.join("\n")) {
                assert!(end.lines.lines().count() <= 2 * LINES_QUOTED);
                assert!(!end.lines.contains("/home"));
            }
        }
    }
}
