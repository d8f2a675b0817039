//! The `position` command, and the two ways to number the ranks of a xiangqi board.

use std::fmt::Write;

use crate::game_api::History;

/// The number that an engine gives the first rank. In xiangqi we call it 0, and some engines 1.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum FirstRank {
    #[default]
    AsOurs,
    OneHigher,
}

impl FirstRank {
    /// Appends a space and one of our moves, with its ranks numbered as the engine numbers them.
    pub fn push_move(self, command: &mut String, mv: &str) {
        command.push(' ');
        match self {
            Self::AsOurs => command.push_str(mv),
            Self::OneHigher => command.push_str(&shift_ranks(mv, 1)),
        }
    }
}

/// The `position` command of the current game. New moves are appended, so it is never rebuilt.
#[derive(Default)]
pub struct Position {
    command: String,
    /// Whether `command` has the word `moves` yet.
    has_moves: bool,
    /// How many bytes of the history's moves are in `command`.
    sent_bytes: usize,
    pub first_rank: FirstRank,
    /// Whether the engine writes xiangqi's horse and elephant as H and E.
    pub wants_h_and_e: bool,
    /// Whether the engine writes USI's drop `P*5e` as `P@5e`.
    pub wants_at_in_drops: bool,
    /// `fen` or `sfen`.
    pub notation: &'static str,
}

impl Position {
    /// Begins the command of a new game, with the start of `history` and none of its moves.
    pub fn reset(&mut self, history: &History) {
        self.sent_bytes = 0;
        self.has_moves = false;
        self.command = if history.is_usual_start {
            "position startpos".to_owned()
        } else if self.wants_h_and_e {
            format!("position fen {}", with_h_and_e(&history.start))
        } else {
            format!("position {} {}", self.notation, history.start)
        };
    }

    /// Hands `send` the command for `history` followed by `more_moves`. Those moves, and whatever
    /// `send` appends to the command, are taken off again afterwards.
    pub fn with_command(
        &mut self,
        history: &History,
        more_moves: &[&str],
        send: impl FnOnce(&mut String),
    ) {
        for mv in history.since(&mut self.sent_bytes) {
            self.push(mv);
        }
        let kept_length = self.command.len();
        let had_moves = self.has_moves;

        for mv in more_moves {
            self.push(mv);
        }
        send(&mut self.command);

        self.command.truncate(kept_length);
        self.has_moves = had_moves;
    }

    fn push(&mut self, mv: &str) {
        if !self.has_moves {
            self.has_moves = true;
            self.command.push_str(" moves");
        }
        if self.wants_at_in_drops {
            self.first_rank.push_move(&mut self.command, &mv.replace('*', "@"));
        } else {
            self.first_rank.push_move(&mut self.command, mv);
        }
    }
}

/// A xiangqi FEN with H and E for the horse and the elephant, in place of N and B.
pub fn with_h_and_e(fen: &str) -> String {
    let (placement, other_fields) = fen.split_at(fen.find(' ').unwrap_or(fen.len()));
    let relettered = placement.chars().map(|symbol| match symbol {
        'N' => 'H',
        'n' => 'h',
        'B' => 'E',
        'b' => 'e',
        other => other,
    });
    relettered.chain(other_fields.chars()).collect()
}

/// Adds `by` to each rank number of a move. A malformed move stays malformed.
pub fn shift_ranks(mv: &str, by: i64) -> String {
    let mut shifted = String::new();
    // The parts are runs of digits and runs of other characters, in turn.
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
