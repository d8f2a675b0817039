//! Reads what an XBoard engine prints: moves, claims, errors and thinking output.

use crate::game_api::{Score, Seat};
use crate::protocol::search::{Answer, Claim};

/// A score of this size plus N is a mate in N moves.
const MATE: i32 = 100_000;

/// The commands that we send, besides moves and positions. An old engine takes one that it does not
/// know for a move, and calls it illegal.
const COMMANDS: [&str; 18] = [
    "xboard", "protover", "accepted", "rejected", "option", "memory", "cores", "new", "easy",
    "hard", "post", "sd", "st", "nps", "level", "time", "otim", "ping",
];

/// What an engine did not accept.
#[derive(Debug, PartialEq, Eq)]
pub enum Rejected {
    /// One of the [`COMMANDS`].
    Command(&'static str),
    MoveOrPosition,
}

/// The move that `line` announces, as `move MOVE` or in the old form `NUMBER ... MOVE`.
pub fn move_in(line: &str) -> Option<&str> {
    match line.split_ascii_whitespace().take(4).collect::<Vec<_>>()[..] {
        ["move", mv, ..] | [_, "...", mv] => Some(mv),
        _ => None,
    }
}

/// What `line` rejects. Other errors, such as a missing book, are no fault and give `None`.
pub fn rejected_in(line: &str) -> Option<Rejected> {
    // Most lines are thinking output, which is not worth converting to lower case.
    if !line.starts_with(['I', 'i', 'E', 'e', 'T', 't']) {
        return None;
    }
    let line = format!("{line:.200}").to_ascii_lowercase();
    let is_about_a_file = line.contains("book") || line.contains("file");
    let says_illegal = line.starts_with("illegal")
        || line.starts_with("error (illegal")
        || (line.starts_with("tellusererror") && !is_about_a_file);

    let subject = match line.rsplit_once(':') {
        Some((_, after_colon)) => after_colon,
        None => line.trim_start_matches("illegal move"),
    };
    let first_word = subject.split_ascii_whitespace().next();
    match COMMANDS.into_iter().find(|command| first_word == Some(command)) {
        Some(command) if says_illegal || line.starts_with("error") => {
            Some(Rejected::Command(command))
        }
        _ if says_illegal => Some(Rejected::MoveOrPosition),
        _ => None,
    }
}

/// Whether `line` is `resign`, or one of the ways in which old engines say so.
pub fn is_resignation(line: &str) -> bool {
    let starts_with = |prefix: &str| {
        line.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    let is_result = starts_with("1-0") || starts_with("0-1");
    line.split_ascii_whitespace().next() == Some("resign")
        || starts_with("computer resigns")
        || (is_result && line.to_ascii_lowercase().contains("resign"))
}

/// The result that `line` claims, in the protocol's form or in that of old engines.
pub fn claim_in(line: &str) -> Option<Claim> {
    let mut words = line.split_ascii_whitespace();
    let winner = match (words.next()?, words.next()) {
        ("1-0", _) | ("Black", Some("resigns")) => Some(Seat::First),
        ("0-1", _) | ("White", Some("resigns")) => Some(Seat::Second),
        ("1/2-1/2", _) | ("Draw", None) => None,
        _ if line.starts_with("game is a draw") => None,
        _ => return None,
    };
    Some(Claim { winner, line: format!("{line:.200}") })
}

/// A line of thinking output: `PLY SCORE TIME NODES PV`. The ply may end in a mark, as in `5.`.
struct Thinking {
    depth: u8,
    score: i32,
    nodes: u64,
    /// Whether a mark after the ply or after the PV says that the score is only a bound.
    is_bound: bool,
}

impl Thinking {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_ascii_whitespace();
        let ply = words.next()?;
        let depth = ply.trim_end_matches(['.', '&', '+', '-']).parse().ok()?;
        let score = words.next()?.parse().ok()?;
        let _time = words.next()?;
        let nodes = words.next()?.parse().ok()?;
        let is_bound = line.ends_with(['!', '?']) || ply.ends_with(['+', '-']);
        Some(Self { depth, score, nodes, is_bound })
    }
}

/// Adds the nodes of a line of thinking output to `answer`, with its depth and score if that is exact.
pub fn read_thinking(line: &str, answer: &mut Answer) {
    let Some(Thinking { depth, score, nodes, is_bound }) = Thinking::parse(line) else { return };
    answer.nodes = Some(nodes);
    if !is_bound {
        answer.depth = Some(depth.into());
        answer.score = Some(match score.saturating_abs() - MATE {
            moves @ 1..=1000 => Score::Mate(moves * score.signum()),
            _ => Score::Points(score),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rejected_command_is_told_from_a_rejected_move() {
        use Rejected::*;
        for (line, expected) in [
            ("Illegal move: st", Some(Command("st"))),
            ("Illegal move st", Some(Command("st"))),
            ("Error (unknown command): sd 3", Some(Command("sd"))),
            ("Illegal move (in check): e1g1", Some(MoveOrPosition)),
            ("illegal move", Some(MoveOrPosition)),
            ("tellusererror Illegal position", Some(MoveOrPosition)),
            ("tellusererror cannot open the book", None),
            ("Error (unknown command): random", None),
            ("telluser time: st", None),
        ] {
            assert_eq!(rejected_in(line), expected, "{line}");
        }
    }

    #[test]
    fn thinking_output_gives_depths_scores_and_mates() {
        let read = |line| {
            let mut answer = Answer::default();
            read_thinking(line, &mut answer);
            (answer.depth, answer.score, answer.nodes)
        };
        assert_eq!(read("5. -900 0 1000 e2e4"), (Some(5), Some(Score::Points(-900)), Some(1000)));
        assert_eq!(read("9\t-100003 12 77 Kh1"), (Some(9), Some(Score::Mate(-3)), Some(77)));
        assert_eq!(read("6+ 50 0 8 e2e4"), (None, None, Some(8)));
        assert_eq!(read("1. e4 e5 2. Nf3"), (None, None, None));
    }
}
