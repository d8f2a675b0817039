//! Both sides' [windows](super::windows) on every line, updated incrementally.
//!
//! A stone changes four lines for each of the two sides. Those eight results are computed together,
//! in a loop that compiles to SIMD instructions, and pushed onto a stack as one layer. Taking the
//! stone back pops the layer.

use std::array;

use super::Rule;
use super::board::{
    Board, DIRECTIONS, LINES, LINES_PER_DIRECTION, Point, direction_of, line_index, line_points,
};
use super::windows::Windows;
use crate::game_api::Seat;

/// Eight SIMD lanes: Black's four directions, and then White's.
type Lanes = [u32; 2 * DIRECTIONS];

#[inline(always)]
fn lane(seat: Seat, direction: usize) -> usize {
    DIRECTIONS * seat.index() + direction
}

/// The four lanes of one side.
#[inline(always)]
fn lanes_of(seat: Seat, lanes: &Lanes) -> &[u32] {
    &lanes[lane(seat, 0)..][..DIRECTIONS]
}

const SEATS: [Seat; 2] = [Seat::First, Seat::Second];

/// The kinds of window that [`Patterns::lines_with`] can look up.
#[derive(Clone, Copy)]
pub enum WindowKind {
    One,
    Two,
    Three,
    OpenThree,
    Four,
}

const WINDOW_KINDS: usize = 5;

/// The four lines through a stone just after it was played, and the whole board's totals at that
/// time.
#[derive(Clone, Default)]
pub struct Layer {
    /// By [`WindowKind`].
    windows: [Lanes; WINDOW_KINDS],
    open_twos: Lanes,
    /// The [`score`] of each lane's line.
    score: Lanes,
    /// By [`WindowKind`], a bit for each line of the lane's direction that has such a window.
    lines_with: [Lanes; WINDOW_KINDS],
    /// The sum of the scores of all lines in the lane's direction.
    total_score: Lanes,
    /// The layers that held these four lines before.
    previous_layers: [u16; DIRECTIONS],
}

/// A board, and the windows on all of its lines.
pub struct Patterns<'a> {
    pub board: Board,
    /// All ones in the lanes of a side that cannot win by an overline, and zero in the others.
    exact_five: Lanes,
    /// The stack of layers. Those above `top` are unused.
    layers: &'a mut Vec<Layer>,
    top: usize,
    /// The layer that holds each line.
    newest: [u16; LINES],
}

impl<'a> Patterns<'a> {
    /// Finds the patterns on `board`. `layers` is scratch space. Its old contents are ignored.
    pub fn new(board: &Board, rule: Rule, layers: &'a mut Vec<Layer>) -> Self {
        let exact_five = array::from_fn(|lane| {
            let seat = SEATS[lane / DIRECTIONS];
            if rule.overline_wins(seat) { 0 } else { u32::MAX }
        });

        // The bottom layer holds every line that has no stone, and so no window that counts.
        layers.resize_with(layers.len().max(1), Layer::default);
        layers[0] = Layer::default();
        let mut patterns =
            Self { board: board.clone(), exact_five, layers, top: 0, newest: [0; LINES] };

        let has_stones = |line| SEATS.iter().any(|&seat| board.stones(seat, line) != 0);
        for number in 0..LINES_PER_DIRECTION {
            let lines = array::from_fn(|direction| line_index(direction, number));
            if lines.into_iter().any(has_stones) {
                patterns.push(lines);
            }
        }
        patterns
    }

    /// Puts a stone on an empty point.
    #[inline(always)]
    pub fn put(&mut self, seat: Seat, point: Point) {
        self.board.toggle(seat, point);
        self.push(line_points(point).map(|line_point| line_point.line));
    }

    /// Takes back the last stone that was put.
    #[inline(always)]
    pub fn take_back(&mut self, seat: Seat, point: Point) {
        self.board.toggle(seat, point);
        let previous_layers = self.layers[self.top].previous_layers;
        for (line_point, layer) in line_points(point).into_iter().zip(previous_layers) {
            self.newest[line_point.line] = layer;
        }
        self.top -= 1;
    }

    /// Recomputes one line in each direction, and pushes them as a new layer.
    #[inline(always)]
    fn push(&mut self, lines: [usize; DIRECTIONS]) {
        self.top += 1;
        if self.top == self.layers.len() {
            self.layers.resize_with(self.top + 16, Layer::default);
        }
        let (older_layers, unused_layers) = self.layers.split_at_mut(self.top);
        let new_layer = &mut unused_layers[0];

        let mut changed = ChangedLines::default();
        for (direction, line) in lines.into_iter().enumerate() {
            let previous = self.newest[line % LINES];
            self.newest[line % LINES] = self.top as u16;
            new_layer.previous_layers[direction] = previous;
            for seat in SEATS {
                let lane = lane(seat, direction);
                changed.own[lane] = self.board.stones(seat, line);
                changed.empty[lane] = self.board.empty(line);
                changed.line_bit[lane] = 1 << (line % LINES_PER_DIRECTION);
                changed.old_score[lane] = older_layers[usize::from(previous)].score[lane];
            }
        }
        new_layer.fill(&older_layers[self.top - 1], &changed, &self.exact_five);
    }

    /// The windows of `seat` on `line`.
    #[inline(always)]
    pub fn windows(&self, seat: Seat, line: usize) -> Windows {
        let layer = &self.layers[usize::from(self.newest[line % LINES])];
        let lane = lane(seat, direction_of(line));
        Windows {
            ones: layer.windows[WindowKind::One as usize][lane],
            twos: layer.windows[WindowKind::Two as usize][lane],
            threes: layer.windows[WindowKind::Three as usize][lane],
            fours: layer.windows[WindowKind::Four as usize][lane],
            open_twos: layer.open_twos[lane],
            open_threes: layer.windows[WindowKind::OpenThree as usize][lane],
        }
    }

    /// The lines where `seat` has a window of `kind`.
    #[inline(always)]
    pub fn lines_with(&self, seat: Seat, kind: WindowKind) -> Lines {
        let by_direction = lanes_of(seat, &self.layers[self.top].lines_with[kind as usize]);
        let mut lines = 0;
        for &in_direction in by_direction.iter().rev() {
            lines = (lines << LINES_PER_DIRECTION) | u128::from(in_direction);
        }
        Lines(lines)
    }

    /// The total score of a side's windows.
    #[inline(always)]
    pub fn score(&self, seat: Seat) -> i32 {
        let by_direction = lanes_of(seat, &self.layers[self.top].total_score);
        by_direction.iter().sum::<u32>() as i32
    }
}

/// A set of lines, with a bit for each. As an iterator it yields them in order.
#[derive(Clone, Copy)]
pub struct Lines(u128);

impl Lines {
    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Iterator for Lines {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lowest = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(lowest)
    }
}

/// The four lines of a new layer, as each side sees them.
#[derive(Default)]
struct ChangedLines {
    own: Lanes,
    empty: Lanes,
    /// The line's bit in [`Layer::lines_with`].
    line_bit: Lanes,
    /// The line's score before the change.
    old_score: Lanes,
}

impl Layer {
    /// Finds the windows of the `changed` lines, and updates the totals of the layer `before`.
    ///
    /// The arithmetic wraps because an overflow check would keep the loop from vectorising. So
    /// would inlining, after which the compiler could not tell that the arguments do not alias.
    #[inline(never)]
    fn fill(&mut self, before: &Self, changed: &ChangedLines, exact_five: &Lanes) {
        for (lane, &own) in changed.own.iter().enumerate() {
            let found = Windows::new(own, changed.empty[lane], own & exact_five[lane]);
            let line_bit = changed.line_bit[lane];

            // In the order of `WindowKind`.
            let by_kind = [found.ones, found.twos, found.threes, found.open_threes, found.fours];
            for (kind, windows) in by_kind.into_iter().enumerate() {
                self.windows[kind][lane] = windows;
                // Set the line's bit, and clear it again if the line has no such window.
                let with_line = before.lines_with[kind][lane] | line_bit;
                let to_clear = if windows == 0 { line_bit } else { 0 };
                self.lines_with[kind][lane] = with_line ^ to_clear;
            }
            self.open_twos[lane] = found.open_twos;

            self.score[lane] = score(&found);
            let other_lines = before.total_score[lane].wrapping_sub(changed.old_score[lane]);
            self.total_score[lane] = other_lines.wrapping_add(self.score[lane]);
        }
    }
}

/// What one side's windows on one line add to its evaluation.
///
/// A four scores nothing, since quiescence search never stands pat until it is blocked.
#[inline(always)]
fn score(windows: &Windows) -> u32 {
    let per_window = |windows: u32, points: u32| windows.count_ones().wrapping_mul(points);
    let per_line = |windows: u32, points: u32| if windows == 0 { 0 } else { points };
    per_window(windows.ones, 1)
        .wrapping_add(per_window(windows.twos, 6))
        .wrapping_add(per_line(windows.open_twos, 8))
        .wrapping_add(per_line(windows.threes, 36))
        .wrapping_add(per_line(windows.open_threes, 60))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    fn assert_same_patterns(updated: &Patterns, fresh: &Patterns, seat: Seat) {
        let kinds = [
            WindowKind::One,
            WindowKind::Two,
            WindowKind::Three,
            WindowKind::OpenThree,
            WindowKind::Four,
        ];
        assert_eq!(updated.score(seat), fresh.score(seat));
        for kind in kinds {
            assert_eq!(updated.lines_with(seat, kind).0, fresh.lines_with(seat, kind).0);
        }
        for line in 0..LINES {
            assert_eq!(updated.windows(seat, line), fresh.windows(seat, line));
        }
    }

    #[test]
    fn incremental_updates_match_a_full_recomputation() {
        for (rule, size) in [(Rule::Freestyle, 22), (Rule::Standard, 9), (Rule::Renju, 15)] {
            let mut rng = Rng::new(1);
            let mut layers = Vec::new();
            let mut fresh_layers = Vec::new();
            let mut patterns = Patterns::new(&Board::new(size), rule, &mut layers);
            let mut played = Vec::new();
            for _ in 0..1000 {
                let empty: Vec<Point> = patterns.board.empty_points().collect();
                if let Some(&point) = rng.pick(&empty)
                    && rng.below(3) > 0
                {
                    patterns.put(SEATS[played.len() % 2], point);
                    played.push(point);
                } else if let Some(point) = played.pop() {
                    patterns.take_back(SEATS[played.len() % 2], point);
                }

                let fresh = Patterns::new(&patterns.board, rule, &mut fresh_layers);
                for seat in SEATS {
                    assert_same_patterns(&patterns, &fresh, seat);
                }
            }
        }
    }
}
