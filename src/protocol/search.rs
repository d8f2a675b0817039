//! What an engine is asked in a search and what it answers, in terms common to all protocols.

use std::collections::BTreeMap;

use crate::clock::{Clock, Timing};
use crate::game_api::{Limits, Score, Seat};

/// The limits that hold for all of one game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GameLimits {
    pub search: Limits,
    pub timing: Option<Timing>,
}

/// The request for one search, named after UCI's command.
#[derive(Clone, Copy, Debug)]
pub struct Go<'a> {
    pub seat: Seat,
    pub limits: Limits,
    pub clock: Option<Clock>,
    pub opponent_clock: Option<Clock>,
    pub ban: Option<&'a Ban>,
    /// How many of its best moves the engine is to score.
    pub lines: usize,
    /// The position, for a protocol that is not told the game's history.
    pub view: Option<&'a View>,
    pub seed: u64,
}

impl Go<'_> {
    /// The opponent's clock, or `own` if the opponent has none, because engines expect two clocks.
    pub(super) fn opponent_clock_or(&self, own: Clock) -> Clock {
        self.opponent_clock.filter(|clock| clock.control().is_some()).unwrap_or(own)
    }

    /// The first seat's clock and the second's, given the engine's `own`.
    pub(super) fn clocks_by_seat(&self, own: Clock) -> [Clock; 2] {
        let opponent = self.opponent_clock_or(own);
        match self.seat {
            Seat::First => [own, opponent],
            Seat::Second => [opponent, own],
        }
    }
}

/// The milliseconds that `clock` gains with each move.
pub(super) fn increment_of(clock: Clock) -> u64 {
    clock.control().map_or(0, |control| control.increment)
}

/// What the side to move may know.
#[derive(Debug)]
pub struct View {
    pub position: serde_json::Value,
    pub legal_moves: Vec<String>,
}

/// Moves that the engine would think legal, and that the run's rules forbid.
#[derive(Debug)]
pub struct Ban {
    pub banned: Vec<String>,
    /// The moves that are left.
    pub legal: Vec<String>,
}

/// All that an engine said in one search.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    /// Empty if the engine gave no move.
    pub mv: String,
    /// The reply that the engine expects. It is read only from an engine that may ponder.
    pub ponder: Option<String>,
    pub resigns: bool,
    /// A result that the engine announced. It counts only if no move came.
    pub claim: Option<Claim>,
    /// An error that the engine reported. It counts only if no move came.
    pub error: Option<String>,
    pub nodes: Option<u64>,
    pub depth: Option<u32>,
    pub seldepth: Option<u32>,
    /// The last exact score, as the engine gave it.
    pub score: Option<Score>,
    /// The last score that was only a bound.
    pub bound: Option<Score>,
    /// The latest exact score of each `multipv` line, best first. `None` for a line that had none.
    pub lines: Vec<Option<ScoredMove>>,
    /// The value of the engine's option MultiPV in this search, or 0 if its lines are not read.
    pub lines_asked: usize,
    /// The engine's own prior of each move, if it gave any.
    pub priors: Option<BTreeMap<String, f64>>,
}

impl Answer {
    /// The exact scores: that of the engine's move, and those of its lines.
    pub fn scores_mut(&mut self) -> impl Iterator<Item = &mut Score> {
        let of_lines = self.lines.iter_mut().flatten().map(|line| &mut line.score);
        of_lines.chain(&mut self.score)
    }
}

/// The first move of one of an engine's lines, with the line's score.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScoredMove {
    pub mv: String,
    pub score: Score,
}

/// An engine's claim that the game is over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// `None` is a draw.
    pub winner: Option<Seat>,
    /// The claim in the engine's own words.
    pub line: String,
}
