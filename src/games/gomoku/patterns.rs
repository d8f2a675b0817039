//! Both sides' [windows](super::windows) on every line, updated incrementally.
//!
//! A stone changes four lines for each of the two sides. Those eight results are computed together,
//! in a loop that compiles to SIMD instructions, and pushed onto a stack as one layer. Taking the
//! stone back pops the layer.

use super::Rule;
use super::board::{Board, LINES, Point, line_points};
use super::windows::Windows;
use crate::game_api::Seat;

/// Eight SIMD lanes: Black's four directions, and then White's.
type Lanes = [u32; 8];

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

/// The four lines through a stone just after it was played, and the whole board's totals at that
/// time.
#[derive(Clone, Default)]
pub struct Layer {
    /// By [`WindowKind`].
    windows: [Lanes; 5],
    open_twos: Lanes,
    score: Lanes,
    /// By [`WindowKind`], a bit for each line of the lane's direction that has such a window.
    lines_with: [Lanes; 5],
    total_score: Lanes,
    /// The layers that held these four lines before.
    previous_layers: [u16; 4],
}

pub struct Patterns<'a> {
    pub board: Board,
    /// All ones for a side that cannot win by an overline.
    exact_five: Lanes,
    /// The stack of layers. Those above `top` are unused.
    layers: &'a mut Vec<Layer>,
    top: usize,
    /// The layer that holds each line.
    newest: [u16; LINES],
}

impl<'a> Patterns<'a> {
    /// `layers` is scratch space. Its old contents are ignored.
    pub fn new(board: &Board, rule: Rule, layers: &'a mut Vec<Layer>) -> Self {
        let exact_five =
            std::array::from_fn(|lane| if rule.overline_wins(SEATS[lane / 4]) { 0 } else { !0 });
        layers.resize_with(layers.len().max(1), Layer::default);
        layers[0] = Layer::default();
        let mut patterns =
            Self { board: board.clone(), exact_five, layers, top: 0, newest: [0; LINES] };
        for number in 0..32 {
            let lines = [0, 32, 64, 96].map(|first| first + number);
            if lines.iter().any(|&line| SEATS.iter().any(|&seat| board.stones(seat, line) != 0)) {
                patterns.push(lines);
            }
        }
        patterns
    }

    #[inline(always)]
    pub fn put(&mut self, seat: Seat, point: Point) {
        self.board.toggle(seat, point);
        self.push(line_points(point).map(|line_point| line_point.line));
    }

    /// Takes back the last stone that was put.
    #[inline(always)]
    pub fn take_back(&mut self, seat: Seat, point: Point) {
        self.board.toggle(seat, point);
        for (line_point, layer) in
            line_points(point).into_iter().zip(self.layers[self.top].previous_layers)
        {
            self.newest[line_point.line] = layer;
        }
        self.top -= 1;
    }

    /// Recomputes one line in each direction, and pushes them as a new layer.
    #[inline(always)]
    fn push(&mut self, lines: [usize; 4]) {
        self.top += 1;
        if self.top == self.layers.len() {
            self.layers.resize_with(self.top + 16, Layer::default);
        }
        let (below, above) = self.layers.split_at_mut(self.top);
        let mut input = Input::default();
        for (direction, line) in lines.into_iter().enumerate() {
            let previous = std::mem::replace(&mut self.newest[line % LINES], self.top as u16);
            above[0].previous_layers[direction] = previous;
            for seat in SEATS {
                let lane = 4 * seat.index() + direction;
                input.own[lane] = self.board.stones(seat, line);
                input.empty[lane] = self.board.empty(line);
                input.line_bit[lane] = 1 << (line % 32);
                input.old_score[lane] = below[usize::from(previous)].score[lane];
            }
        }
        above[0].fill(&below[self.top - 1], &input, &self.exact_five);
    }

    #[inline(always)]
    pub fn windows(&self, seat: Seat, line: usize) -> Windows {
        let layer = &self.layers[usize::from(self.newest[line % LINES])];
        let lane = 4 * seat.index() + line / 32 % 4;
        let [ones, twos, threes, open_threes, fours] = layer.windows.each_ref().map(|of| of[lane]);
        Windows { ones, twos, threes, fours, open_twos: layer.open_twos[lane], open_threes }
    }

    /// A bit for each line where `seat` has a window of `kind`.
    #[inline(always)]
    pub fn lines_with(&self, seat: Seat, kind: WindowKind) -> Lines {
        let lanes = &self.layers[self.top].lines_with[kind as usize][4 * seat.index()..][..4];
        Lines(lanes.iter().rev().fold(0, |lines, &lane| lines << 32 | u128::from(lane)))
    }

    /// The total score of a side's windows.
    #[inline(always)]
    pub fn score(&self, seat: Seat) -> i32 {
        self.layers[self.top].total_score[4 * seat.index()..][..4].iter().sum::<u32>() as i32
    }
}

/// A set of lines, which yields them in order.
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
        let line = (self.0 != 0).then(|| self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        line
    }
}

#[derive(Default)]
struct Input {
    own: Lanes,
    empty: Lanes,
    line_bit: Lanes,
    old_score: Lanes,
}

impl Layer {
    // Not inlined, so that the compiler knows that the arguments do not alias and vectorises the
    // loop.
    #[inline(never)]
    fn fill(&mut self, before: &Self, input: &Input, exact_five: &Lanes) {
        for (lane, &own) in input.own.iter().enumerate() {
            let found = Windows::new(own, input.empty[lane], own & exact_five[lane]);
            let bit = input.line_bit[lane];
            let kinds = [found.ones, found.twos, found.threes, found.open_threes, found.fours];
            for (kind, windows) in kinds.into_iter().enumerate() {
                self.windows[kind][lane] = windows;
                let absent = if windows == 0 { bit } else { 0 };
                self.lines_with[kind][lane] = (before.lines_with[kind][lane] | bit) ^ absent;
            }
            self.open_twos[lane] = found.open_twos;
            self.score[lane] = score(&found);
            let others = before.total_score[lane].wrapping_sub(input.old_score[lane]);
            self.total_score[lane] = others.wrapping_add(self.score[lane]);
        }
    }
}

/// The arithmetic wraps because an overflow check would keep `fill` from vectorising.
///
/// A four scores nothing, since quiescence search never stands pat until it is blocked.
#[inline(always)]
fn score(windows: &Windows) -> u32 {
    let term = |windows: u32, weight: u32| windows.count_ones().wrapping_mul(weight);
    let any = |windows: u32, weight: u32| if windows == 0 { 0 } else { weight };
    term(windows.ones, 1)
        .wrapping_add(term(windows.twos, 6))
        .wrapping_add(any(windows.open_twos, 8))
        .wrapping_add(any(windows.threes, 36))
        .wrapping_add(any(windows.open_threes, 60))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    fn summary(patterns: &Patterns, seat: Seat) -> (i32, [u128; 5], Vec<[u32; 3]>) {
        let kinds = [
            WindowKind::One,
            WindowKind::Two,
            WindowKind::Three,
            WindowKind::OpenThree,
            WindowKind::Four,
        ];
        let windows = (0..LINES).map(|line| patterns.windows(seat, line));
        (
            patterns.score(seat),
            kinds.map(|kind| patterns.lines_with(seat, kind).0),
            windows.map(|found| [found.open_twos, found.threes, found.fours]).collect(),
        )
    }

    #[test]
    fn incremental_updates_match_a_full_recomputation() {
        for (rule, size) in [(Rule::Freestyle, 22), (Rule::Standard, 9), (Rule::Renju, 15)] {
            let (mut layers, mut spare, mut rng) = (Vec::new(), Vec::new(), Rng::new(1));
            let mut patterns = Patterns::new(&Board::new(size), rule, &mut layers);
            let mut played = Vec::new();
            for _ in 0..1000 {
                let empty: Vec<Point> = patterns.board.empty_points().collect();
                if let Some(&point) = rng.pick(&empty).filter(|_| rng.below(3) > 0) {
                    patterns.put(SEATS[played.len() % 2], point);
                    played.push(point);
                } else if let Some(point) = played.pop() {
                    patterns.take_back(SEATS[played.len() % 2], point);
                }
                let fresh = Patterns::new(&patterns.board, rule, &mut spare);
                for seat in SEATS {
                    assert_eq!(summary(&patterns, seat), summary(&fresh, seat));
                }
            }
        }
    }
}
