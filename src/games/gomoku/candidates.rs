//! The few points, of a board's hundreds, that are worth searching.

use super::Gomoku;
use super::board::{POINTS, Place, Point, bits, coordinates, places, points_of};
use super::line::{Line, Threat};
use super::patterns::{Kind, Patterns};
use super::windows::{holding, inside, span};
use crate::game::Seat;
use crate::search::{MoveList, Position};
use crate::seed::Rng;

/// How many quiet moves are searched at the root, and below it.
const ROOT_WIDTH: usize = 20;
const WIDTH: usize = 12;

/// With fewer points than this that make or stop a three or a four, twos are looked at too.
const FEW: usize = 14;

/// The weight of a point that makes at least a three, and what an open three and a four add.
const OWN: [u32; 3] = [3, 8, 6];
const OPPONENTS: [u32; 3] = [2, 7, 4];

/// How much a stone on each point would do for the side to move and against the other.
pub struct Weights {
    weights: [u8; POINTS],
    /// The points that have a weight. The largest board has 484.
    points: [Point; 512],
    count: usize,
}

impl Weights {
    #[inline(always)]
    pub fn new() -> Self {
        Self { weights: [0; POINTS], points: [0; 512], count: 0 }
    }

    #[inline(always)]
    pub fn of(&self, point: Point) -> u8 {
        self.weights[usize::from(point) % POINTS]
    }

    fn points(&self) -> &[Point] {
        &self.points[..self.count]
    }

    #[inline(always)]
    fn add(&mut self, point: Point, weight: u8) {
        let total = &mut self.weights[usize::from(point) % POINTS];
        self.points[self.count % 512] = point;
        self.count += usize::from(*total == 0);
        *total = total.saturating_add(weight);
    }

    /// Weighs the points where either side would make a three or a four.
    #[inline(always)]
    pub fn add_threes_and_fours(&mut self, patterns: &Patterns, turn: Seat) {
        for (seat, [three, open, four]) in [(turn, OWN), (turn.other(), OPPONENTS)] {
            let lines = patterns.lines_with(seat, Kind::Two);
            for line in lines.union(patterns.lines_with(seat, Kind::Three)) {
                let windows = patterns.windows(seat, line);
                let (opens, fours) = (inside(windows.open_twos), span(windows.threes));
                for bit in bits((span(windows.twos) | fours) & patterns.board.empty(line)) {
                    let weight = three + open * (opens >> bit & 1) + four * (fours >> bit & 1);
                    self.add(Place { line, bit }.point(), weight as u8);
                }
            }
        }
    }

    /// Weighs the points where either side would make a two, with at most one point between.
    pub fn add_twos(&mut self, patterns: &Patterns, turn: Seat) {
        for (seat, weight) in [(turn, 2), (turn.other(), 1)] {
            for line in patterns.lines_with(seat, Kind::One) {
                let near = span(patterns.board.stones(seat, line) >> 2);
                let points = span(patterns.windows(seat, line).ones) & patterns.board.empty(line);
                points_of(line, points & near).for_each(|point| self.add(point, weight));
            }
        }
    }
}

/// Visits each point where the side to move makes a four, once.
#[inline(always)]
pub fn fours(play: &Line, mut visit: impl FnMut(Point)) {
    let mut seen = [0u32; 32];
    for line in play.patterns.lines_with(play.turn, Kind::Three) {
        let points = span(play.patterns.windows(play.turn, line).threes);
        for point in points_of(line, points & play.patterns.board.empty(line)) {
            let (x, y) = coordinates(point);
            if seen[usize::from(y)] >> x & 1 == 0 {
                seen[usize::from(y)] |= 1 << x;
                visit(point);
            }
        }
    }
}

#[inline(always)]
fn makes_four(play: &Line, point: Point) -> bool {
    let on = |at: &Place| play.patterns.windows(play.turn, at.line).threes & holding(at.bit) != 0;
    places(point).iter().any(on)
}

/// The points of `line` that stop the opponent's first open three there, however it is extended.
#[inline(always)]
fn defences(play: &Line, line: usize) -> u32 {
    let threes = play.patterns.windows(play.turn.other(), line).open_threes;
    bits(threes).fold(play.patterns.board.empty(line), |points, start| {
        let common = points & 0b111111 << start;
        if common == 0 { points } else { common }
    })
}

/// Whether a stone on an empty point stops or delays what the opponent threatens.
#[inline(always)]
pub fn meets_threat(play: &Line, point: Point) -> bool {
    match play.threat {
        Threat::Four(block) => point == block,
        Threat::Three(line) => {
            let place = places(point)[usize::from(line) / 32 % 4];
            let blocks =
                place.line == usize::from(line) && defences(play, place.line) >> place.bit & 1 == 1;
            blocks || makes_four(play, point)
        }
        _ => true,
    }
}

/// Appends the most promising moves that are not forcing, best first.
pub fn quiet(play: &Line, list: &mut MoveList) {
    match play.threat {
        Threat::Three(line) => {
            for point in points_of(line.into(), defences(play, line.into())) {
                list.push_if(point, !makes_four(play, point));
            }
            fours(play, |point| {
                list.push_if(point, play.urgency(point) == 0 && list.len() < u8::MAX);
            });
        }
        Threat::None => developing(play, list),
        _ => {}
    }
}

fn developing(play: &Line, list: &mut MoveList) {
    let mut weights = Weights::new();
    weights.add_threes_and_fours(&play.patterns, play.turn);
    if weights.count < FEW {
        weights.add_twos(&play.patterns, play.turn);
    }
    let mut ranked = [0u32; 512];
    let ranked = &mut ranked[..weights.count];
    for (rank, &point) in ranked.iter_mut().zip(weights.points()) {
        *rank = u32::from(!weights.of(point)) << 16 | u32::from(point);
    }
    ranked.sort_unstable();
    for &rank in ranked.iter().take(WIDTH) {
        let point = rank as Point;
        list.push_if(point, play.urgency(point) == 0);
    }
}

/// The legal moves to choose among. There is at least one in a game that is not over.
pub fn at_root(game: &Gomoku, play: &Line, seed: u64) -> Vec<Point> {
    if let Threat::OwnFour(point) = play.threat {
        return vec![point];
    }
    let weights = &play.root_weights;
    let mut points = match play.threat {
        Threat::Four(block) => vec![block],
        _ => weights.points().to_vec(),
    };
    points.retain(|&point| meets_threat(play, point) && play.allows(play.turn, point));
    if points.is_empty() {
        return central(game, seed).into_iter().collect();
    }
    // Points as heavy as the last that fits stay too, so that only the seed separates equals.
    if points.len() > ROOT_WIDTH {
        let (_, &mut last, _) =
            points.select_nth_unstable_by_key(ROOT_WIDTH - 1, |&at| !weights.of(at));
        points.retain(|&at| weights.of(at) >= weights.of(last) || play.urgency(at) > 0);
    }
    points.sort_unstable();
    points
}

/// One of the legal points nearest the centre, for when the board is empty, drawn or lost.
fn central(game: &Gomoku, seed: u64) -> Option<Point> {
    let distance = |&point: &Point| {
        let (x, y) = coordinates(point);
        [x, y].map(|at| (2 * at).abs_diff(game.board.size() - 1)).into_iter().max()
    };
    let mut points: Vec<Point> = game.playable().collect();
    let least = points.iter().map(distance).min()?;
    points.retain(|point| distance(point) == least);
    Rng::new(seed).pick(&points).copied()
}
