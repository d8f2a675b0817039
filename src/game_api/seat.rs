//! The two seats of a game, their seeds, and how a game ends.

use std::borrow::Cow;

use crate::seed::{Purpose, SEED_MASK, derive};

/// One of a game's two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Seat {
    /// The side that starts under the rules, such as Red in xiangqi.
    First,
    /// The other side.
    Second,
}

impl Seat {
    /// The plies that come before this seat's move number `move_number`, which counts from 1.
    pub(crate) fn plies_before(self, move_number: u32) -> u32 {
        move_number.saturating_sub(1).saturating_mul(2) | self.index() as u32
    }

    /// The opponent's seat.
    #[must_use]
    pub const fn other(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }

    /// The seat to move after `plies` moves of a game in which the seats take turns.
    pub(crate) const fn after_plies(plies: usize) -> Self {
        if plies.is_multiple_of(2) { Self::First } else { Self::Second }
    }

    /// 0 for the first seat and 1 for the second.
    pub const fn index(self) -> usize {
        self as usize
    }
}

/// The seed that breaks ties between a seat's equal moves, and decides which of its moves are random.
///
/// It always differs between the seats, so two bots of the same rung make independent choices.
///
/// ```
/// use rungs::{Seat, tiebreak_seed};
///
/// assert_ne!(tiebreak_seed(7, Seat::First), tiebreak_seed(7, Seat::Second));
/// assert_eq!(tiebreak_seed(7, Seat::First), tiebreak_seed(7, Seat::First));
/// ```
pub fn tiebreak_seed(seed: u64, seat: Seat) -> u64 {
    seat_seed(seed, seat.index())
}

/// As [`tiebreak_seed`], for the seat with this index at a table of any size.
pub(crate) fn seat_seed(seed: u64, seat: usize) -> u64 {
    let index = seat as u64;
    let random_bits = derive(seed, Purpose::Seat, index) << 1;
    // The lowest bit is that of the index, so the seeds of two opponents cannot collide.
    (random_bits | (index & 1)) & SEED_MASK
}

/// How a game ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// `None` is a draw.
    pub winner: Option<Seat>,
    /// Why the game ended, such as `checkmate`.
    pub termination: Cow<'static, str>,
}

impl Outcome {
    /// A win for `winner`.
    pub fn win(winner: Seat, termination: &'static str) -> Self {
        Self { winner: Some(winner), termination: termination.into() }
    }

    /// A draw.
    pub fn draw(termination: &'static str) -> Self {
        Self { winner: None, termination: termination.into() }
    }
}
