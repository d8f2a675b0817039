//! The end of a game of Go: what the sides say of the dead stones, and the count that follows.

use std::cmp::Ordering;

use super::Seat;

/// What one side says of the dead stones, once both sides have passed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Opinion {
    /// The points of the dead stones of both colours. One stone stands for its whole chain.
    Dead(Vec<String>),
    /// The side was asked, and gave no usable answer.
    Unclear,
    /// The side has no way to answer, as a built-in bot has none.
    Silent,
}

/// What comes of the two sides' opinions.
#[derive(Clone, Debug, PartialEq)]
pub enum Settlement {
    Counted(Count),
    /// The sides differ, so the game goes on.
    PlayOn,
}

/// The count of a finished game. Arrays are by seat.
#[derive(Clone, Debug, PartialEq)]
pub struct Count {
    /// The points of the stones that were taken off before the count.
    pub dead_stones: Vec<String>,
    /// The points that only the seat's living stones reach, those of dead stones included.
    pub territories: [Vec<String>; 2],
    pub living_stones: [usize; 2],
    /// The points that the second seat is given: the komi, and one for each handicap stone.
    pub compensation: f64,
}

impl Count {
    /// The seat's living stones and territory, with any compensation.
    pub fn points(&self, seat: Seat) -> f64 {
        let area = self.living_stones[seat.index()] + self.territories[seat.index()].len();
        match seat {
            Seat::First => area as f64,
            Seat::Second => area as f64 + self.compensation,
        }
    }

    /// The first seat's points less the second's.
    pub fn lead(&self) -> f64 {
        self.points(Seat::First) - self.points(Seat::Second)
    }

    /// `None` in a draw.
    pub fn winner(&self) -> Option<Seat> {
        match self.lead().total_cmp(&0.0) {
            Ordering::Greater => Some(Seat::First),
            Ordering::Less => Some(Seat::Second),
            Ordering::Equal => None,
        }
    }
}
