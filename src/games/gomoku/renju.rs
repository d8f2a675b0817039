//! The points that renju forbids to Black.

use super::board::{Board, DIRECTIONS, LinePoint, Point, line_points, points_of};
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
    // Every foul needs at least four other black stones nearby.
    if black_stones_near(board, point) < 4 || makes_five(board, point) {
        None
    } else {
        foul_without_five(board, point)
    }
}

/// How many black stones are within four steps of `point` along its lines.
#[inline(always)]
fn black_stones_near(board: &Board, point: Point) -> u32 {
    // The nine points of each line are gathered into one word, so that one count covers them all.
    let mut near = 0u64;
    for LinePoint { line, bit } in line_points(point) {
        let nine_points = (board.stones(BLACK, line) >> (bit - 4)) & 0x1ff;
        near = (near << 9) | u64::from(nine_points);
    }
    near.count_ones()
}

fn makes_five(board: &Board, point: Point) -> bool {
    line_points(point).iter().any(|&line_point| board.run(BLACK, line_point).length == 5)
}

/// The foul at a point that makes no five.
fn foul_without_five(board: &Board, point: Point) -> Option<Foul> {
    let mut fours = 0;
    // For each direction, the points that would turn a new open three into a straight four.
    let mut completions = [0; DIRECTIONS];
    for (direction, line_point) in line_points(point).into_iter().enumerate() {
        if board.run(BLACK, line_point).length > 5 {
            return Some(Foul::Overline);
        }
        let LinePoint { line, bit } = line_point;
        let own = board.stones(BLACK, line) | (1 << bit);
        let empty = board.empty(line) & !(1 << bit);
        let windows = Windows::new(own, empty, own);

        // A straight four fills two neighbouring windows, and is one four.
        let new_fours = windows.fours & windows_containing(bit);
        fours += (new_fours & !(new_fours >> 1)).count_ones();

        let new_threes = windows.open_threes & open_windows_containing(bit);
        completions[direction] = inner_points(new_threes) & empty;
    }

    if fours >= 2 {
        Some(Foul::DoubleFour)
    } else if is_double_three(board, point, completions) {
        Some(Foul::DoubleThree)
    } else {
        None
    }
}

/// Whether two of the open threes that a stone on `point` makes are real. A three is real if Black
/// may make it a straight four, on one of its `completions`, and the game would then go on.
#[inline(always)]
fn is_double_three(board: &Board, point: Point, completions: [u32; DIRECTIONS]) -> bool {
    let threes = completions.iter().filter(|&&points| points != 0).count();
    if threes < 2 {
        return false;
    }

    let mut after = board.clone();
    after.toggle(BLACK, point);
    let is_allowed = |next| !makes_five(&after, next) && foul_without_five(&after, next).is_none();
    let mut real_threes = 0;
    for (line_point, points) in line_points(point).into_iter().zip(completions) {
        if points_of(line_point.line, points).any(is_allowed) {
            real_threes += 1;
            if real_threes == 2 {
                return true;
            }
        }
    }
    false
}
