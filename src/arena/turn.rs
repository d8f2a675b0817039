//! What a player is given on its turn, and what can come of that turn.

use super::move_data::MoveData;
use super::termination::Termination;
use crate::cancel::Cancellation;
use crate::clock::Clock;
use crate::error::Error;
use crate::game_api::{History, Score, SearchControl, Seat};

/// What a player is given, besides the game, when it is to move.
pub struct Turn<'a> {
    pub history: &'a History,
    pub game_seed: u64,
    pub opponent_clock: Option<Clock>,
    pub cancel: &'a Cancellation,
    /// Set only while a GUI asks for the move.
    pub control: Option<&'static SearchControl>,
}

/// A move that was made, with what its player reported of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayedMove {
    pub mv: String,
    pub data: MoveData,
    /// The moves to a mate that a bot has found. The score in `data` stays in points even then.
    pub mate: Option<i32>,
}

impl PlayedMove {
    pub fn new(mv: String, data: MoveData) -> Self {
        Self { mv, data, mate: None }
    }

    /// The score to show: the mate if there is one, and otherwise the score in `data`.
    pub fn score(&self) -> Option<Score> {
        self.mate.map(Score::Mate).or(self.data.score)
    }
}

/// Why a player made no move.
pub enum MoveError {
    /// The game has a result and no forfeit, as after a resignation. The winner is `None` in a draw.
    GameOver(Option<Seat>, Termination),
    Forfeit(Forfeit),
    /// No player is at fault, and the game has no result.
    Aborted(Error),
}

impl From<Error> for MoveError {
    fn from(error: Error) -> Self {
        Self::Aborted(error)
    }
}

/// An engine's fault, which loses the game.
pub struct Forfeit {
    pub termination: Termination,
    pub reason: String,
    pub transcript: String,
}
