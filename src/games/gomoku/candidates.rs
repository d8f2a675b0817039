//! Move generation for the search, which tries only the most promising of a board's hundreds of
//! points.

use super::Gomoku;
use super::board::{LinePoint, POINTS, Point, bits, coordinates, line_points, points_of};
use super::patterns::{Patterns, WindowKind};
use super::position::{SearchPosition, Threat, WIN_POINTS};
use super::windows::{inner_points, window_points, windows_containing};
use crate::game_api::{Request, Seat};
use crate::search::{MoveList, Position};
use crate::seed::Rng;

/// How many quiet moves are searched at the root, and below it.
const ROOT_WIDTH: usize = 20;
const WIDTH: usize = 12;

/// If fewer points than this make or block a three or a four, points that make or block a two are
/// added.
const MIN_CANDIDATES: usize = 14;

/// The base weight of a point that makes at least a three, the bonus if it makes an open three, and
/// the bonus if it makes a four.
const OWN_WEIGHTS: [u32; 3] = [3, 8, 6];
const OPPONENT_WEIGHTS: [u32; 3] = [2, 7, 4];

/// The handicaps of points that are not candidates, near the stones and far from them. A weak level
/// thus overlooks threats well before it scatters stones over the board.
const NEAR_HANDICAP: i32 = 100;
const FAR_HANDICAP: i32 = 3 * WIN_POINTS;

/// A move ordering weight for each point: how much a stone there would help the side to move and
/// hinder the opponent.
pub struct PointWeights {
    weights: [u8; POINTS],
    /// The points that have a weight. The largest board has 484.
    points: [Point; 512],
    count: usize,
}

impl PointWeights {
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
        for (seat, [three, open, four]) in [(turn, OWN_WEIGHTS), (turn.other(), OPPONENT_WEIGHTS)] {
            let lines = patterns.lines_with(seat, WindowKind::Two);
            for line in lines.union(patterns.lines_with(seat, WindowKind::Three)) {
                let windows = patterns.windows(seat, line);
                let (opens, fours) =
                    (inner_points(windows.open_twos), window_points(windows.threes));
                for bit in bits((window_points(windows.twos) | fours) & patterns.board.empty(line))
                {
                    let weight = three + open * (opens >> bit & 1) + four * (fours >> bit & 1);
                    self.add(LinePoint { line, bit }.point(), weight as u8);
                }
            }
        }
    }

    /// Weighs the points where either side would make a two, with at most one point between.
    pub fn add_twos(&mut self, patterns: &Patterns, turn: Seat) {
        for (seat, weight) in [(turn, 2), (turn.other(), 1)] {
            for line in patterns.lines_with(seat, WindowKind::One) {
                let near = window_points(patterns.board.stones(seat, line) >> 2);
                let points =
                    window_points(patterns.windows(seat, line).ones) & patterns.board.empty(line);
                points_of(line, points & near).for_each(|point| self.add(point, weight));
            }
        }
    }
}

/// Visits each point where the side to move makes a four, once.
#[inline(always)]
pub fn for_each_four(position: &SearchPosition, mut visit: impl FnMut(Point)) {
    let mut seen = [0u32; 32];
    for line in position.patterns.lines_with(position.turn, WindowKind::Three) {
        let points = window_points(position.patterns.windows(position.turn, line).threes);
        for point in points_of(line, points & position.patterns.board.empty(line)) {
            let (x, y) = coordinates(point);
            if seen[usize::from(y)] >> x & 1 == 0 {
                seen[usize::from(y)] |= 1 << x;
                visit(point);
            }
        }
    }
}

#[inline(always)]
fn makes_four(position: &SearchPosition, point: Point) -> bool {
    let on = |at: &LinePoint| {
        position.patterns.windows(position.turn, at.line).threes & windows_containing(at.bit) != 0
    };
    line_points(point).iter().any(on)
}

/// The points of `line` that block the opponent's open three there. If the three can become a
/// straight four in several ways, a point must block them all. Of two separate threes, only the
/// first counts.
#[inline(always)]
fn defences(position: &SearchPosition, line: usize) -> u32 {
    let threes = position.patterns.windows(position.turn.other(), line).open_threes;
    bits(threes).fold(position.patterns.board.empty(line), |points, start| {
        let common = points & 0b111111 << start;
        if common == 0 { points } else { common }
    })
}

/// Whether a stone on an empty point stops or delays what the opponent threatens.
#[inline(always)]
pub fn answers_threat(position: &SearchPosition, point: Point) -> bool {
    match position.threat {
        Threat::OpponentFour(block) => point == block,
        Threat::OpponentThree(line) => {
            let line_point = line_points(point)[usize::from(line) / 32 % 4];
            let blocks = line_point.line == usize::from(line)
                && defences(position, line_point.line) >> line_point.bit & 1 == 1;
            blocks || makes_four(position, point)
        }
        _ => true,
    }
}

/// Appends the most promising moves that are not forcing, best first.
pub fn quiet_moves(position: &SearchPosition, list: &mut MoveList) {
    match position.threat {
        Threat::OpponentThree(line) => {
            for point in points_of(line.into(), defences(position, line.into())) {
                list.push_if(point, !makes_four(position, point));
            }
            for_each_four(position, |point| {
                list.push_if(point, position.ordering_score(point) == 0 && list.len() < u8::MAX);
            });
        }
        Threat::None => best_weighted_moves(position, list),
        _ => {}
    }
}

fn best_weighted_moves(position: &SearchPosition, list: &mut MoveList) {
    let mut weights = PointWeights::new();
    weights.add_threes_and_fours(&position.patterns, position.turn);
    if weights.count < MIN_CANDIDATES {
        weights.add_twos(&position.patterns, position.turn);
    }
    let mut sort_keys = [0u32; 512];
    let sort_keys = &mut sort_keys[..weights.count];
    for (sort_key, &point) in sort_keys.iter_mut().zip(weights.points()) {
        *sort_key = u32::from(!weights.of(point)) << 16 | u32::from(point);
    }
    sort_keys.sort_unstable();
    for &sort_key in sort_keys.iter().take(WIDTH) {
        let point = sort_key as Point;
        list.push_if(point, position.ordering_score(point) == 0);
    }
}

/// The legal moves to choose among, sorted. There is at least one in a game that is not over.
pub fn root_moves(game: &Gomoku, position: &SearchPosition, seed: u64) -> Vec<Point> {
    if let Threat::OwnFour(point) = position.threat {
        return vec![point];
    }
    let weights = &position.root_weights;
    let mut points = match position.threat {
        Threat::OpponentFour(block) => vec![block],
        _ => weights.points().to_vec(),
    };
    points.retain(|&point| {
        answers_threat(position, point) && position.is_legal(position.turn, point)
    });
    if points.is_empty() {
        return central_point(game, seed).into_iter().collect();
    }
    // Keep every point that ties with the last one to fit, so that only the seed breaks ties.
    if points.len() > ROOT_WIDTH {
        let (_, &mut last, _) =
            points.select_nth_unstable_by_key(ROOT_WIDTH - 1, |&at| !weights.of(at));
        points.retain(|&at| weights.of(at) >= weights.of(last) || position.ordering_score(at) > 0);
    }
    points.sort_unstable();
    points
}

/// The legal points that are not among the sorted `candidates`, with their handicaps, for a
/// `temperature` to stray to.
pub fn other_moves(
    game: &Gomoku,
    position: &SearchPosition,
    candidates: &[Point],
    request: &Request,
) -> Vec<(Point, i32)> {
    let is_forced = matches!(position.threat, Threat::OwnFour(_))
        || (request.max_loss.is_some() && position.in_check());
    if request.temperature.is_none() || is_forced {
        return Vec::new();
    }
    let handicap = |at| if position.root_weights.of(at) > 0 { NEAR_HANDICAP } else { FAR_HANDICAP };
    let others = game.legal_points().filter(|at| candidates.binary_search(at).is_err());
    others.map(|at| (at, handicap(at))).collect()
}

/// One of the legal points nearest the centre. It is the fallback when there is no candidate,
/// because the board is empty or the game is as good as drawn or lost.
fn central_point(game: &Gomoku, seed: u64) -> Option<Point> {
    let distance = |&point: &Point| {
        let (x, y) = coordinates(point);
        [x, y].map(|at| (2 * at).abs_diff(game.board.size() - 1)).into_iter().max()
    };
    let mut points: Vec<Point> = game.legal_points().collect();
    let least = points.iter().map(distance).min()?;
    points.retain(|point| distance(point) == least);
    Rng::new(seed).pick(&points).copied()
}
