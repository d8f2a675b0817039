//! What an outside referee says of a game.

use std::cmp::Ordering;

use serde::Deserialize;
use serde_json::Value;

use crate::game_api::{History, Outcome, START, Seat, split_moves};
use crate::text::reply::read_reply;

const MAX_MOVE_BYTES: usize = 100;

const MAX_USUAL_START_BYTES: usize = 1000;

/// The names of the fields of [`Reply`].
const FIELDS: [&str; 14] = [
    "id",
    "turn",
    "position",
    "legal_moves",
    "scores",
    "termination",
    "diagram",
    "start",
    "history",
    "hidden",
    "error",
    "has_board",
    "board",
    "usual_start",
];

/// The referee's answer about one position.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    /// The `id` of the request.
    id: u64,
    /// The index of the seat to move.
    turn: Option<usize>,
    /// What the side to move may see, as any JSON value.
    #[serde(default)]
    pub position: Value,
    #[serde(default)]
    pub legal_moves: Vec<String>,
    /// Each seat's points, once the game is over.
    scores: Option<[f64; 2]>,
    /// Why the game ended.
    termination: Option<String>,
    /// The position drawn for people.
    pub diagram: Option<String>,
    /// The position before the moves of `history`, if it is not the usual start.
    start: Option<String>,
    /// The moves so far, if the side to move may know them.
    history: Option<Vec<String>>,
    /// Whether trying a move could show what the side to move may not know, such as a card or a roll.
    #[serde(default)]
    pub hidden: bool,
    /// Why the referee refuses the game, as it may for a bad opening.
    pub error: Option<String>,
    /// Whether the referee answers a request that has `board_for` with a `board`.
    #[serde(default)]
    pub has_board: bool,
    /// The position as a grid. It is checked only if it was asked for.
    pub board: Option<Value>,
    /// The opening, as a line of a book, from which people's games start.
    pub usual_start: Option<String>,
}

impl Reply {
    /// The reply in `line`, with its `id`.
    pub fn read(line: &str) -> Result<(u64, Self), String> {
        let mut reply: Self = read_reply(line, &FIELDS)?;
        reply.check_moves_are_words()?;
        reply.check_usual_start()?;
        if reply.scores.is_some() || reply.error.is_some() {
            reply.legal_moves.clear();
        } else {
            reply.check_game_can_go_on()?;
        }
        Ok((reply.id, reply))
    }

    /// Checks that each move is one word, since moves go into protocol lines and into lists that
    /// spaces separate.
    fn check_moves_are_words(&self) -> Result<(), String> {
        for mv in self.legal_moves.iter().chain(self.history.iter().flatten()) {
            let has_separator = mv.contains(|c: char| c.is_whitespace() || c.is_control());
            if mv.is_empty() || mv.len() > MAX_MOVE_BYTES || has_separator {
                let quoted = format!("{mv:?}");
                return Err(format!(
                    "the move {quoted:.50} is not one word of up to {MAX_MOVE_BYTES} bytes"
                ));
            }
        }
        Ok(())
    }

    fn check_usual_start(&self) -> Result<(), String> {
        let Some(line) = &self.usual_start else { return Ok(()) };
        let is_blank = split_moves(line).0.is_empty();
        if is_blank || line.len() > MAX_USUAL_START_BYTES || line.contains(char::is_control) {
            return Err(format!(
                "`usual_start` is not an opening on one line of up to {MAX_USUAL_START_BYTES} bytes"
            ));
        }
        Ok(())
    }

    /// Checks the fields that the reply about an unfinished game must have.
    fn check_game_can_go_on(&self) -> Result<(), String> {
        if self.legal_moves.is_empty() {
            return Err("it has neither `scores` nor any `legal_moves`".to_owned());
        }
        if !matches!(self.turn, Some(0 | 1)) {
            return Err("`turn` must be 0 or 1".to_owned());
        }
        if self.position.is_null() {
            return Err("missing field `position`".to_owned());
        }
        Ok(())
    }

    pub fn turn(&self) -> Seat {
        if self.turn == Some(1) { Seat::Second } else { Seat::First }
    }

    /// How the game ended, if it has. The seat with more points wins.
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

    /// The position as text: a string as it is, and any other value as JSON.
    pub fn position_text(&self) -> String {
        match &self.position {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }
    }

    /// The referee's diagram, or else the position.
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
        let moves = self.history.as_deref().unwrap_or_default();
        let turn = self.turn();
        History {
            is_usual_start: start == START,
            start: start.replace(char::is_control, " "),
            first_to_move: if moves.len().is_multiple_of(2) { turn } else { turn.other() },
            moves: moves.iter().flat_map(|mv| [" ", mv]).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_replies_are_refused_or_consistent() {
        let good = [
            r#"{"id":7,"turn":1,"position":{"a":[1]},"legal_moves":["1","b2"],"start":"x\ny","history":["c"]}"#,
            r#"{"id":7,"scores":[1,0.5],"termination":"mate","diagram":"ab"}"#,
            r#"{"id":7,"scores":[0,1],"has_board":true,"board":{},"usual_start":"startpos"}"#,
        ];
        let mut accepted = 0;
        for line in crate::text::mutate::mutants(&good, 3000) {
            let Ok((_, reply)) = Reply::read(&line) else {
                continue;
            };
            accepted += 1;
            let History { start, moves, .. } = reply.history();
            assert!(!start.contains(char::is_control), "{line}");
            assert!(!moves.contains(char::is_control), "{line}");
            if reply.error.is_none() {
                assert_eq!(reply.legal_moves.is_empty(), reply.outcome().is_some(), "{line}");
            }
        }
        assert!(accepted > 20);
    }
}
