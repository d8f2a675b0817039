//! The games and moves of the run under review.

use std::sync::Arc;

use super::position::Position;
use crate::arena::Termination;
use crate::error::Result;
use crate::game_api::{Referee, Seat};
use crate::report::review::Mistake;

/// How many of a player's mistakes of each kind are kept.
pub const MISTAKES_KEPT: usize = 5;

pub struct StoredGame {
    /// The game's number in `games.csv`.
    pub number: u64,
    /// The number of its pair's first game.
    pub pair: u64,
    pub opening: Position,
    pub moves: String,
    /// `None` for a draw.
    pub winner: Option<Seat>,
    pub termination: Termination,
    pub was_forfeited: bool,
}

impl StoredGame {
    /// Whether scores or tablebases decided the game, before its players had.
    pub fn was_adjudicated(&self) -> bool {
        use Termination::{AdjudicatedDraw, AdjudicatedResign, Tablebase};
        matches!(self.termination, AdjudicatedResign | AdjudicatedDraw | Tablebase)
    }
}

/// A game, from the side of one of its players.
pub struct SeatedGame {
    pub game: Arc<StoredGame>,
    pub seat: Seat,
    /// The player's moves, in order.
    pub moves: Vec<StoredMove>,
}

#[derive(Clone)]
pub struct StoredMove {
    pub game: Arc<StoredGame>,
    /// How many moves of the game came before this one.
    pub index: usize,
}

/// Where in a run a move was played.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MovePlace {
    pub game: u64,
    /// Counted from 1, after the opening.
    pub ply: usize,
}

impl StoredMove {
    pub fn place(&self) -> MovePlace {
        MovePlace { game: self.game.number, ply: self.index + 1 }
    }

    /// The position that the move was played in.
    pub fn position(&self) -> Position {
        let earlier: Vec<&str> = self.game.moves.split_whitespace().take(self.index).collect();
        self.game.opening.after(&earlier.join(" "))
    }

    /// The move, as the referee reads it.
    pub fn text(&self) -> &str {
        self.game.moves.split_whitespace().nth(self.index).unwrap_or_default()
    }

    /// Describes the move as a mistake, where `better` should have been played.
    pub fn mistake(&self, referee: &dyn Referee, better: &str) -> Result<Mistake> {
        let MovePlace { game, ply } = self.place();
        let position = self.position();
        let played = position.printed_move(referee, self.text())?;
        let better = position.printed_move(referee, better)?;
        Ok(Mistake { game, ply, played, better, loss: None, ending: None })
    }
}
