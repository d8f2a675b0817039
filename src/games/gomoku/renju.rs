//! The points that renju forbids to Black.

use super::board::{Board, LinePoint, Point, line_points, points_of};
use super::windows::{Windows, inner_points, open_windows_containing, windows_containing};
use crate::game_api::Seat;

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

/// The foul, if any, that Black would commit by playing on an empty point.
#[inline]
pub fn foul(board: &Board, point: Point) -> Option<Foul> {
    // Every foul needs at least four other black stones within four points along the lines.
    let near = line_points(point).iter().fold(0, |near, &LinePoint { line, bit }| {
        near << 9 | u64::from(board.stones(BLACK, line) >> (bit - 4) & 0x1ff)
    });
    if near.count_ones() < 4 || makes_five(board, point) {
        None
    } else {
        foul_without_five(board, point)
    }
}

fn makes_five(board: &Board, point: Point) -> bool {
    line_points(point).iter().any(|&line_point| board.run(BLACK, line_point).length == 5)
}

/// The foul at a point that makes no five.
fn foul_without_five(board: &Board, point: Point) -> Option<Foul> {
    let (mut fours, mut threes) = (0, [(0, 0); 4]);
    for (line_point @ LinePoint { line, bit }, three) in
        line_points(point).into_iter().zip(&mut threes)
    {
        if board.run(BLACK, line_point).length > 5 {
            return Some(Foul::Overline);
        }
        let (own, empty) = (board.stones(BLACK, line) | 1 << bit, board.empty(line) & !(1 << bit));
        let windows = Windows::new(own, empty, own);
        // A straight four fills two neighbouring windows, and is one four.
        let made = windows.fours & windows_containing(bit);
        fours += (made & !(made >> 1)).count_ones();
        *three = (line, inner_points(windows.open_threes & open_windows_containing(bit)) & empty);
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
    let is_allowed = |next| !makes_five(&after, next) && foul_without_five(&after, next).is_none();
    let mut real = threes.iter().filter(|&&(line, word)| points_of(line, word).any(is_allowed));
    real.nth(1).map(|_| Foul::DoubleThree)
}
