//! The points that renju forbids to Black.

use super::board::{Board, Place, Point, places, points_of};
use super::windows::{Windows, enclosing, holding, inside};
use crate::game::Seat;

const BLACK: Seat = Seat::First;

/// Why a point is forbidden.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Foul {
    Overline,
    DoubleFour,
    DoubleThree,
}

impl Foul {
    pub fn name(self) -> &'static str {
        match self {
            Self::Overline => "an overline",
            Self::DoubleFour => "a double four",
            Self::DoubleThree => "a double three",
        }
    }
}

/// The foul that a black stone on an empty point would be.
#[inline]
pub fn foul(board: &Board, point: Point) -> Option<Foul> {
    // Every foul takes four more black stones within four points.
    let near = places(point).iter().fold(0, |near, &Place { line, bit }| {
        near << 9 | u64::from(board.stones(BLACK, line) >> (bit - 4) & 0x1ff)
    });
    if near.count_ones() < 4 || makes_five(board, point) { None } else { shape(board, point) }
}

fn makes_five(board: &Board, point: Point) -> bool {
    places(point).iter().any(|&place| board.run(BLACK, place).length == 5)
}

/// The foul at a point that makes no five.
fn shape(board: &Board, point: Point) -> Option<Foul> {
    let (mut fours, mut threes) = (0, [(0, 0); 4]);
    for (place @ Place { line, bit }, three) in places(point).into_iter().zip(&mut threes) {
        if board.run(BLACK, place).length > 5 {
            return Some(Foul::Overline);
        }
        let (own, empty) = (board.stones(BLACK, line) | 1 << bit, board.empty(line) & !(1 << bit));
        let windows = Windows::new(own, empty, own);
        // A straight four fills two neighbouring windows, and is one four.
        let made = windows.fours & holding(bit);
        fours += (made & !(made >> 1)).count_ones();
        *three = (line, inside(windows.open_threes & enclosing(bit)) & empty);
    }
    if fours >= 2 {
        return Some(Foul::DoubleFour);
    }
    if threes.iter().filter(|(_, completions)| *completions != 0).count() < 2 {
        return None;
    }
    let mut after = board.clone();
    after.toggle(BLACK, point);
    // A three counts only if Black may make it a straight four, and the game would go on.
    let playable = |next| !makes_five(&after, next) && shape(&after, next).is_none();
    let mut real = threes.iter().filter(|&&(line, word)| points_of(line, word).any(playable));
    real.nth(1).map(|_| Foul::DoubleThree)
}
