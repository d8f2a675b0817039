//! Move generation below the root of the search. It lists only the answers to a threat or, if there
//! is no threat, the most promising points.

use super::board::{Point, points_of};
use super::threats::{Threat, ThreatBoard};
use super::weights::{MAX_WEIGHTED_POINTS, PointWeights};
use crate::search::MoveList;

/// How many of the heaviest points are searched.
const WIDTH: usize = 12;

/// If fewer points than this make or block a three or a four, points that make or block a two are
/// added.
const MIN_CANDIDATES: usize = 14;

/// Appends the moves that have a [`ThreatBoard::forcing_score`].
#[inline(always)]
pub fn forcing_moves(board: &ThreatBoard, list: &mut MoveList) {
    match board.threat {
        Threat::OpponentFour(block) => list.push_if(block, true),
        Threat::OpponentThree(_) | Threat::None => board.visit_fours(|point| {
            list.push_if(point, board.forcing_score(point) > 0 && has_room(list));
        }),
        Threat::OwnFour(_) | Threat::OwnThree => {}
    }
}

/// Appends the most promising moves that are not forcing, best first.
pub fn quiet_moves(board: &ThreatBoard, list: &mut MoveList) {
    match board.threat {
        Threat::OpponentThree(line) => answers_to_three(board, line.into(), list),
        Threat::None => heaviest_points(board, list),
        Threat::OwnFour(_) | Threat::OpponentFour(_) | Threat::OwnThree => {}
    }
}

/// Appends the blocks of the opponent's open three on `line`, and then the quiet fours, which
/// postpone it.
#[inline(always)]
fn answers_to_three(board: &ThreatBoard, line: usize, list: &mut MoveList) {
    for point in points_of(line, board.defences(line)) {
        list.push_if(point, !board.makes_four(point));
    }
    board.visit_fours(|point| {
        list.push_if(point, board.forcing_score(point) == 0 && has_room(list));
    });
}

/// Appends the quiet moves among the [`WIDTH`] heaviest points.
fn heaviest_points(board: &ThreatBoard, list: &mut MoveList) {
    let mut weights = PointWeights::new();
    weights.add_threes_and_fours(&board.patterns, board.turn);
    if weights.points().len() < MIN_CANDIDATES {
        weights.add_twos(&board.patterns, board.turn);
    }

    // A sort key has the inverted weight above the point, so the heaviest point sorts first.
    let mut buffer = [0u32; MAX_WEIGHTED_POINTS];
    let sort_keys = &mut buffer[..weights.points().len()];
    for (sort_key, &point) in sort_keys.iter_mut().zip(weights.points()) {
        *sort_key = (u32::from(!weights.of(point)) << Point::BITS) | u32::from(point);
    }
    sort_keys.sort_unstable();

    for &sort_key in sort_keys.iter().take(WIDTH) {
        let point = sort_key as Point;
        list.push_if(point, board.forcing_score(point) == 0);
    }
}

/// Whether `list` can take another move. A large board could have more fours than a list holds.
#[inline(always)]
fn has_room(list: &MoveList) -> bool {
    list.len() < u8::MAX
}
