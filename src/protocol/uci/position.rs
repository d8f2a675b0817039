//! The `position` command, and the two ways to number the ranks of a xiangqi board.

use std::fmt::Write;

use crate::game_api::History;

/// The `position` command of the current game. New moves are appended, so it is never rebuilt.
#[derive(Default)]
pub struct Position {
    command: String,
    has_moves: bool,
    sent_bytes: usize,
    /// Whether the engine counts ranks from 1, where we count from 0.
    pub from_one: bool,
    /// Whether the engine writes xiangqi's horse and elephant as H and E.
    pub wants_h_and_e: bool,
    /// `fen` or `sfen`.
    pub notation: &'static str,
}

impl Position {
    pub fn reset(&mut self, history: &History) {
        (self.sent_bytes, self.has_moves) = (0, false);
        self.command = if history.is_usual_start {
            "position startpos".to_owned()
        } else if self.wants_h_and_e {
            format!("position fen {}", with_h_and_e(&history.start))
        } else {
            format!("position {} {}", self.notation, history.start)
        };
    }

    /// Hands `send` the command for `history` and then `more_moves`. It may append to the command.
    pub fn with_command(
        &mut self,
        history: &History,
        more_moves: &[&str],
        send: impl FnOnce(&mut String),
    ) {
        history.since(&mut self.sent_bytes).for_each(|mv| self.push(mv));
        let (length, has_moves) = (self.command.len(), self.has_moves);
        more_moves.iter().for_each(|mv| self.push(mv));
        send(&mut self.command);
        self.command.truncate(length);
        self.has_moves = has_moves;
    }

    fn push(&mut self, mv: &str) {
        if !std::mem::replace(&mut self.has_moves, true) {
            self.command.push_str(" moves");
        }
        push_move(&mut self.command, mv, self.from_one);
    }
}

/// A xiangqi FEN with H and E for the horse and the elephant, in place of N and B.
pub fn with_h_and_e(fen: &str) -> String {
    let (placement, rest) = fen.split_at(fen.find(' ').unwrap_or(fen.len()));
    let relettered = |c| "NBnb".find(c).map_or(c, |at| char::from(b"HEhe"[at]));
    placement.chars().map(relettered).chain(rest.chars()).collect()
}

/// Appends a space and a move, with its ranks counted as the engine counts them.
pub fn push_move(command: &mut String, mv: &str, from_one: bool) {
    command.push(' ');
    if from_one {
        command.push_str(&shift_ranks(mv, 1));
    } else {
        command.push_str(mv);
    }
}

/// Adds `by` to each rank number of a move. A malformed move stays malformed.
pub fn shift_ranks(mv: &str, by: i64) -> String {
    let mut shifted = String::new();
    for part in mv.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let part = String::from_utf8_lossy(part);
        let _ = match part.parse::<u8>() {
            Ok(rank) => write!(shifted, "{}", i64::from(rank) + by),
            Err(_) => write!(shifted, "{part}"),
        };
    }
    shifted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_shift_both_ways() {
        assert_eq!(shift_ranks("h9g7", 1), "h10g8");
        assert_eq!(shift_ranks("h10g8", -1), "h9g7");
        assert_eq!(shift_ranks("象a0b999", -1), "象a-1b999");
    }
}
