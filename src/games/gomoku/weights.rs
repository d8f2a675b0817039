//! Weighs the empty points by the patterns that a stone there would make or block. The search tries
//! only the heaviest of a board's hundreds of points.

use super::board::{LinePoint, POINTS, Point, bits, points_of};
use super::patterns::{Patterns, WindowKind};
use super::windows::{inner_points, window_points};
use crate::game_api::Seat;

/// Room for every point of the largest board, which has 484. As a power of two, it is cheap to take
/// an index modulo this, which spares a bounds check.
pub const MAX_WEIGHTED_POINTS: usize = 512;

/// What a point gains from one line, for the patterns that a stone there would give one side.
struct PatternWeights {
    two: u8,
    /// For a three or a four.
    three: u32,
    open_three_bonus: u32,
    four_bonus: u32,
}

/// For the patterns that the side to move would make.
const OWN: PatternWeights = PatternWeights { two: 2, three: 3, open_three_bonus: 8, four_bonus: 6 };

/// For the opponent's patterns that the side to move would prevent.
const OPPONENT: PatternWeights =
    PatternWeights { two: 1, three: 2, open_three_bonus: 7, four_bonus: 4 };

/// A move ordering weight for each point: how much a stone there would help the side to move and
/// hinder the opponent.
pub struct PointWeights {
    weights: [u8; POINTS],
    /// The first `count` of these are the points that have a weight.
    points: [Point; MAX_WEIGHTED_POINTS],
    count: usize,
}

impl PointWeights {
    #[inline(always)]
    pub fn new() -> Self {
        Self { weights: [0; POINTS], points: [0; MAX_WEIGHTED_POINTS], count: 0 }
    }

    #[inline(always)]
    pub fn of(&self, point: Point) -> u8 {
        self.weights[usize::from(point) % POINTS]
    }

    /// The points whose weight is not 0.
    #[inline(always)]
    pub fn points(&self) -> &[Point] {
        &self.points[..self.count]
    }

    #[inline(always)]
    fn add(&mut self, point: Point, weight: u8) {
        let total = &mut self.weights[usize::from(point) % POINTS];
        // To avoid a branch, the point is always written to the list, but kept only if it is new.
        self.points[self.count % MAX_WEIGHTED_POINTS] = point;
        self.count += usize::from(*total == 0);
        *total = total.saturating_add(weight);
    }

    /// Weighs the points where either side would make a three or a four.
    #[inline(always)]
    pub fn add_threes_and_fours(&mut self, patterns: &Patterns, turn: Seat) {
        for (seat, weights) in [(turn, OWN), (turn.other(), OPPONENT)] {
            let lines_with_twos = patterns.lines_with(seat, WindowKind::Two);
            let lines_with_threes = patterns.lines_with(seat, WindowKind::Three);
            for line in lines_with_twos.union(lines_with_threes) {
                let windows = patterns.windows(seat, line);
                let makes_three = window_points(windows.twos);
                let makes_open_three = inner_points(windows.open_twos);
                let makes_four = window_points(windows.threes);

                for bit in bits((makes_three | makes_four) & patterns.board.empty(line)) {
                    let weight = weights.three
                        + weights.open_three_bonus * ((makes_open_three >> bit) & 1)
                        + weights.four_bonus * ((makes_four >> bit) & 1);
                    self.add(LinePoint { line, bit }.point(), weight as u8);
                }
            }
        }
    }

    /// Weighs the points where either side would make a two, with at most one point between the
    /// two stones.
    pub fn add_twos(&mut self, patterns: &Patterns, turn: Seat) {
        for (seat, weight) in [(turn, OWN.two), (turn.other(), OPPONENT.two)] {
            for line in patterns.lines_with(seat, WindowKind::One) {
                // A window that starts two points before a stone has that stone in its middle.
                let near_a_stone = window_points(patterns.board.stones(seat, line) >> 2);
                let makes_two = window_points(patterns.windows(seat, line).ones);
                let empty = patterns.board.empty(line);
                for point in points_of(line, makes_two & near_a_stone & empty) {
                    self.add(point, weight);
                }
            }
        }
    }
}
