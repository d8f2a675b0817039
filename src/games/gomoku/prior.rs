//! The prior of gomoku. It is set by rule, and is not fitted to any games.
//!
//! It favours what catches a beginner's eye: points near the last two stones, and points that
//! lengthen or stop an unbroken row. Rows with a gap count for nothing, and diagonals for less.

use super::board::{Point, Run, coordinates, line_points};
use super::{Gomoku, Move};
use crate::game_api::Game;
use crate::games::prior::{Prior, WEIGHT_UNIT};

/// What a point gains for a row of its own side that a stone there would make, by the row's length
/// from 1 to 5. These and the other weights are in hundredths of the prior's logarithm.
const MAKES: [i32; 5] = [0, 60, 120, 160, 400];

/// What a point gains for a row that it denies the opponent.
const STOPS: [i32; 5] = [0, 40, 70, 160, 360];

/// What a row of three or four gains if both its ends are open.
const OPEN_BONUS: i32 = 100;

/// The percentage of a row's weight that counts, for rows, columns and the two diagonals.
const DIRECTION_PERCENT: [i32; 4] = [100, 100, 80, 80];

/// What a point loses for each step from the nearer of the last two stones, or from the centre of an
/// empty board, up to [`MAX_STEPS`].
const PER_STEP: i32 = 70;
const MAX_STEPS: u8 = 6;

impl Prior for Gomoku {
    fn log_priors(&self, moves: &[Move]) -> Vec<f64> {
        let is_legal = |mv| self.check_legal(mv).is_ok();
        moves
            .iter()
            .map(|&mv| if is_legal(mv) { log_prior(self, mv.0) } else { f64::NEG_INFINITY })
            .collect()
    }
}

/// The logarithm of the prior of a legal point, give or take a constant.
pub fn log_prior(game: &Gomoku, point: Point) -> f64 {
    let turn = game.turn();
    let mut weight = -PER_STEP * i32::from(steps_from_play(game, point).min(MAX_STEPS));
    for (at, percent) in line_points(point).into_iter().zip(DIRECTION_PERCENT) {
        // The point is bit 1 of these three, between its neighbours on the line.
        let neighbours = 0b101 << (at.bit - 1);
        for (seat, by_length) in [(turn, &MAKES), (turn.other(), &STOPS)] {
            if game.board.stones(seat, at.line) & neighbours != 0 {
                weight += row_weight(&game.board.run(seat, at), by_length) * percent / 100;
            }
        }
    }
    f64::from(weight) * WEIGHT_UNIT
}

fn row_weight(run: &Run, by_length: &[i32; 5]) -> i32 {
    let is_open_threat = run.open && matches!(run.length, 3 | 4);
    by_length[run.length.min(5) as usize - 1] + OPEN_BONUS * i32::from(is_open_threat)
}

/// The steps to `point` from the nearer of the last two stones, or else from the centre.
fn steps_from_play(game: &Gomoku, point: Point) -> u8 {
    let (x, y) = coordinates(point);
    let steps_from = |(from_x, from_y): (u8, u8)| x.abs_diff(from_x).max(y.abs_diff(from_y));
    let centre = game.board.size() / 2;
    let last_two = game.stones.iter().rev().take(2);
    last_two
        .map(|stone| steps_from(coordinates(stone.0)))
        .min()
        .unwrap_or_else(|| steps_from((centre, centre)))
}
