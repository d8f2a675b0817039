//! What an outside referee says of a game.

use std::cmp::Ordering;

use serde::Deserialize;
use serde_json::Value;

use crate::game_api::{History, Outcome, START, Seat};
use crate::text::reply::read_reply;

/// The most bytes of a move.
const MAX_MOVE: usize = 100;

const FIELDS: [&str; 10] = [
    "id",
    "turn",
    "position",
    "legal_moves",
    "scores",
    "termination",
    "diagram",
    "start",
    "history",
    "error",
];

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    id: u64,
    turn: Option<usize>,
    #[serde(default)]
    pub position: Value,
    #[serde(default)]
    pub legal_moves: Vec<String>,
    scores: Option<[f64; 2]>,
    termination: Option<String>,
    diagram: Option<String>,
    start: Option<String>,
    history: Option<Vec<String>>,
    /// Why the referee refuses the game, as it may for a bad opening.
    pub error: Option<String>,
}

impl Reply {
    /// The reply in `line`, with its `id`.
    pub fn read(line: &str) -> Result<(u64, Self), String> {
        let mut reply: Self = read_reply(line, &FIELDS)?;
        // A move goes into protocol lines, and into lists that spaces separate.
        let is_word = |mv: &&String| {
            (1..=MAX_MOVE).contains(&mv.len())
                && !mv.contains(|c: char| c.is_whitespace() || c.is_control())
        };
        let mut moves = reply.legal_moves.iter().chain(reply.history.iter().flatten());
        if let Some(mv) = moves.find(|mv| !is_word(mv)) {
            return Err(format!(
                "the move {:.50} is not one word of up to {MAX_MOVE} bytes",
                format!("{mv:?}")
            ));
        } else if reply.scores.is_some() || reply.error.is_some() {
            reply.legal_moves.clear();
        } else if reply.legal_moves.is_empty() {
            return Err("it has neither `scores` nor any `legal_moves`".to_owned());
        } else if reply.turn.is_none_or(|seat| seat > 1) {
            return Err("`turn` must be 0 or 1".to_owned());
        } else if reply.position.is_null() {
            return Err("missing field `position`".to_owned());
        }
        Ok((reply.id, reply))
    }

    pub fn turn(&self) -> Seat {
        if self.turn == Some(1) { Seat::Second } else { Seat::First }
    }

    pub fn outcome(&self) -> Option<Outcome> {
        let [first, second] = self.scores?;
        let winner = match first.partial_cmp(&second) {
            Some(Ordering::Greater) => Some(Seat::First),
            Some(Ordering::Less) => Some(Seat::Second),
            _ => None,
        };
        let termination = format!("{:.100}", self.termination.as_deref().unwrap_or("points"));
        Some(Outcome { winner, termination: termination.into() })
    }

    pub fn position_text(&self) -> String {
        match &self.position {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }
    }

    pub fn diagram(&self) -> String {
        self.diagram.clone().unwrap_or_else(|| self.position_text())
    }

    /// Whether the side to move is told the moves so far.
    pub fn has_history(&self) -> bool {
        self.history.is_some()
    }

    /// The game as an engine is told of it. Without `history`, it starts anew from each position.
    pub fn history(&self) -> History {
        let start = match self.history {
            Some(_) => self.start.clone().unwrap_or(START.to_owned()),
            None => self.position_text(),
        };
        let (moves, turn) = (self.history.as_deref().unwrap_or_default(), self.turn());
        History {
            is_usual_start: start == START,
            start: start.replace(char::is_control, " "),
            first_to_move: if moves.len() % 2 == 0 { turn } else { turn.other() },
            moves: moves.iter().flat_map(|mv| [" ", mv]).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_referee_replies() {
        let good = [
            r#"{"id":7,"turn":1,"position":{"a":[1]},"legal_moves":["1","b2"],"start":"x\ny","history":["c"]}"#,
            r#"{"id":7,"scores":[1,0.5],"termination":"mate","diagram":"ab"}"#,
        ];
        let replies =
            crate::text::mutate::mutants(&good, 3000).filter_map(|it| Reply::read(&it).ok());
        let check = |(_, reply): &(u64, Reply)| {
            let History { start, moves, .. } = reply.history();
            assert!(!(start + &moves).contains(char::is_control));
            assert!(
                reply.error.is_some() || reply.legal_moves.is_empty() == reply.outcome().is_some()
            );
        };
        assert!(replies.inspect(check).count() > 20);
    }
}
