//! Both sides' windows on every line, kept up to date stone by stone.
//!
//! A stone changes four lines, for two sides. Those eight are worked out side by side, in a loop
//! that compiles to vector instructions, and pushed as one layer. Taking the stone back pops it.

use super::Rule;
use super::board::{Board, LINES, Point, places};
use super::windows::Windows;
use crate::game::Seat;

/// A value for each direction of Black's, and then of White's.
type Lanes = [u32; 8];

const SEATS: [Seat; 2] = [Seat::First, Seat::Second];

/// The windows that lines can be listed by.
#[derive(Clone, Copy)]
pub enum Kind {
    One,
    Two,
    Three,
    OpenThree,
    Four,
}

/// Four lines as a stone left them, and the whole board's totals at that time.
#[derive(Clone, Default)]
pub struct Layer {
    /// By [`Kind`].
    windows: [Lanes; 5],
    open_twos: Lanes,
    worth: Lanes,
    /// By [`Kind`], a bit for each line of the lane's direction that has such a window.
    lines_with: [Lanes; 5],
    total_worth: Lanes,
    /// The layers that held these four lines before.
    covered: [u16; 4],
}

pub struct Patterns<'a> {
    pub board: Board,
    /// All ones for a side that cannot win by an overline.
    exact: Lanes,
    /// Those above `top` are spare.
    layers: &'a mut Vec<Layer>,
    top: usize,
    /// The layer that holds each line.
    newest: [u16; LINES],
}

impl<'a> Patterns<'a> {
    /// What `layers` holds is never read.
    pub fn new(board: &Board, rule: Rule, layers: &'a mut Vec<Layer>) -> Self {
        let exact =
            std::array::from_fn(|lane| if rule.overline_wins(SEATS[lane / 4]) { 0 } else { !0 });
        layers.resize_with(layers.len().max(1), Layer::default);
        layers[0] = Layer::default();
        let mut patterns = Self { board: board.clone(), exact, layers, top: 0, newest: [0; LINES] };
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
        self.push(places(point).map(|place| place.line));
    }

    /// Takes back the last stone that was put.
    #[inline(always)]
    pub fn take_back(&mut self, seat: Seat, point: Point) {
        self.board.toggle(seat, point);
        for (place, layer) in places(point).into_iter().zip(self.layers[self.top].covered) {
            self.newest[place.line] = layer;
        }
        self.top -= 1;
    }

    /// Works out a line of each direction afresh.
    #[inline(always)]
    fn push(&mut self, lines: [usize; 4]) {
        self.top += 1;
        if self.top == self.layers.len() {
            self.layers.resize_with(self.top + 16, Layer::default);
        }
        let (below, above) = self.layers.split_at_mut(self.top);
        let mut input = Input::default();
        for (direction, line) in lines.into_iter().enumerate() {
            let covered = std::mem::replace(&mut self.newest[line % LINES], self.top as u16);
            above[0].covered[direction] = covered;
            for seat in SEATS {
                let lane = 4 * seat.index() + direction;
                input.own[lane] = self.board.stones(seat, line);
                input.empty[lane] = self.board.empty(line);
                input.line_bit[lane] = 1 << (line % 32);
                input.old_worth[lane] = below[usize::from(covered)].worth[lane];
            }
        }
        above[0].fill(&below[self.top - 1], &input, &self.exact);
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
    pub fn lines_with(&self, seat: Seat, kind: Kind) -> Lines {
        let lanes = &self.layers[self.top].lines_with[kind as usize][4 * seat.index()..][..4];
        Lines(lanes.iter().rev().fold(0, |lines, &lane| lines << 32 | u128::from(lane)))
    }

    /// What all of a side's windows are worth.
    #[inline(always)]
    pub fn worth(&self, seat: Seat) -> i32 {
        self.layers[self.top].total_worth[4 * seat.index()..][..4].iter().sum::<u32>() as i32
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
    old_worth: Lanes,
}

impl Layer {
    // As a function of its own, its arguments are known not to overlap, so the loop vectorises.
    #[inline(never)]
    fn fill(&mut self, before: &Self, input: &Input, exact: &Lanes) {
        for (lane, &own) in input.own.iter().enumerate() {
            let found = Windows::new(own, input.empty[lane], own & exact[lane]);
            let bit = input.line_bit[lane];
            let kinds = [found.ones, found.twos, found.threes, found.open_threes, found.fours];
            for (kind, windows) in kinds.into_iter().enumerate() {
                self.windows[kind][lane] = windows;
                let absent = if windows == 0 { bit } else { 0 };
                self.lines_with[kind][lane] = (before.lines_with[kind][lane] | bit) ^ absent;
            }
            self.open_twos[lane] = found.open_twos;
            self.worth[lane] = worth(&found);
            let others = before.total_worth[lane].wrapping_sub(input.old_worth[lane]);
            self.total_worth[lane] = others.wrapping_add(self.worth[lane]);
        }
    }
}

/// The arithmetic wraps because an overflow check would keep `fill` from vectorising.
///
/// A four counts for nothing, since the search never stops before it is answered.
#[inline(always)]
fn worth(windows: &Windows) -> u32 {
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
        let kinds = [Kind::One, Kind::Two, Kind::Three, Kind::OpenThree, Kind::Four];
        let windows = (0..LINES).map(|line| patterns.windows(seat, line));
        (
            patterns.worth(seat),
            kinds.map(|kind| patterns.lines_with(seat, kind).0),
            windows.map(|found| [found.open_twos, found.threes, found.fours]).collect(),
        )
    }

    #[test]
    fn putting_and_taking_back_match_a_fresh_start() {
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
