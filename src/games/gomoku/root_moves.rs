//! The moves that the `alphabeta` bot chooses among at the root of its search.

use std::cmp::Reverse;

use super::Gomoku;
use super::board::{Point, coordinates};
use super::position::{SearchPosition, WIN_POINTS};
use super::threats::Threat;
use crate::game_api::Request;
use crate::search::HandicappedMove;
use crate::seed::Rng;

/// How many of the heaviest points are searched.
const WIDTH: usize = 20;

/// The handicaps of points that are not candidates, near the stones and far from them. A weak level
/// thus overlooks threats well before it scatters stones over the board.
const NEAR_HANDICAP: i32 = 100;
const FAR_HANDICAP: i32 = 3 * WIN_POINTS;

/// The legal moves that are worth searching, sorted. There is at least one in a game that is not
/// over.
pub fn candidates(game: &Gomoku, position: &SearchPosition, seed: u64) -> Vec<Point> {
    let board = &position.board;
    let weights = &position.root_weights;
    let mut points = match board.threat {
        Threat::OwnFour(five) => return vec![five],
        Threat::OpponentFour(block) => vec![block],
        _ => weights.points().to_vec(),
    };
    points.retain(|&point| board.answers_threat(point) && board.is_legal(board.turn, point));
    if points.is_empty() {
        return central_point(game, seed).into_iter().collect();
    }

    // Keep every point that ties with the last one to fit, so that only the seed breaks ties.
    if points.len() > WIDTH {
        points.select_nth_unstable_by_key(WIDTH - 1, |&point| Reverse(weights.of(point)));
        let least_weight = weights.of(points[WIDTH - 1]);
        points.retain(|&point| weights.of(point) >= least_weight || board.forcing_score(point) > 0);
    }
    points.sort_unstable();
    points
}

/// The legal points that are not among the sorted `candidates`, for a `temperature` to stray to.
pub fn others(
    game: &Gomoku,
    position: &SearchPosition,
    candidates: &[Point],
    request: &Request,
) -> Vec<HandicappedMove> {
    let can_make_five = matches!(position.board.threat, Threat::OwnFour(_));
    let must_block = request.max_loss.is_some() && position.board.must_block_five();
    if request.temperature.is_none() || can_make_five || must_block {
        return Vec::new();
    }

    let with_handicap = |point| {
        let is_near = position.root_weights.of(point) > 0;
        HandicappedMove { mv: point, handicap: if is_near { NEAR_HANDICAP } else { FAR_HANDICAP } }
    };
    game.legal_points()
        .filter(|point| candidates.binary_search(point).is_err())
        .map(with_handicap)
        .collect()
}

/// One of the legal points nearest the centre. It is the fallback when there is no candidate,
/// because the board is empty or the game is as good as drawn or lost.
fn central_point(game: &Gomoku, seed: u64) -> Option<Point> {
    // Distances are in half steps, since the centre of an even board lies between points.
    let doubled_centre = game.board.size() - 1;
    let distance = |point: Point| {
        let (x, y) = coordinates(point);
        let across = (2 * x).abs_diff(doubled_centre);
        let along = (2 * y).abs_diff(doubled_centre);
        across.max(along)
    };

    let mut points: Vec<Point> = game.legal_points().collect();
    let least_distance = points.iter().copied().map(distance).min()?;
    points.retain(|&point| distance(point) == least_distance);
    Rng::new(seed).pick(&points).copied()
}
