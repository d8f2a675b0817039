//! The root of a search: the moves to choose among, their order, and how one of them is scored.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::budget::{BudgetedPosition, Stopped};
use super::moves::Move;
use super::position::Position;
use super::score::{INFINITY, is_decisive, plies_to_end};
use crate::game_api::{Choice, Request};
use crate::seed::Rng;

/// The deepest iteration.
pub const MAX_DEPTH: u32 = 64;

/// Reported scores are clamped to this, so that a win fits in any engine protocol.
const MAX_REPORTED_SCORE: i32 = 30_000;

/// The moves that a search chooses among.
pub struct Root<'a> {
    /// Legal moves, at least one.
    pub moves: &'a [Move],
    /// Legal moves that are not worth searching for the best move. They are assumed to be no better
    /// than the move that would be played, so only a `temperature` leads to one.
    pub others: &'a [HandicappedMove],
    /// Whether a move lets the opponent win at once, by the rules. Only `max_loss` needs this.
    pub loses_in_one: &'a dyn Fn(Move) -> bool,
    /// The logarithm of a move's prior, give or take a constant. Only `prior_weight` needs this.
    pub log_prior: &'a dyn Fn(Move) -> f64,
}

/// One of [`Root::others`].
pub struct HandicappedMove {
    pub mv: Move,
    /// The points that are taken off the move's score, to make it a rarer choice.
    pub handicap: i32,
}

/// An algorithm that scores the positions below the root, such as alpha-beta or minimax.
pub trait ReplySearch<'a, P: Position + 'a> {
    fn budgeted(&mut self) -> &mut BudgetedPosition<'a, P>;

    /// Searches the position after a root move to `depth`, and returns the opponent's score. The
    /// score is exact if it is below `beta`, and otherwise a lower bound.
    fn search_reply(&mut self, depth: u32, beta: i32) -> Result<i32, Stopped>;
}

#[derive(Clone, Copy)]
pub struct RootMove {
    pub mv: Move,
    /// The move's index in the seeded shuffle. Of two moves with equal scores, the one with the
    /// lower index is played.
    pub tie_break: usize,
}

/// The result of an iteration of iterative deepening that ran to its end.
#[derive(Clone, Copy)]
pub struct Iteration {
    pub depth: u32,
    /// The score of the move that it chose.
    pub score: i32,
}

impl Iteration {
    /// Whether the score is a win or a loss within the depth, which no deeper search would change.
    pub fn is_proven(self) -> bool {
        is_decisive(self.score) && plies_to_end(self.score) <= self.depth as i32
    }

    /// The moves to mate as engines report them: negative if the side to move is mated.
    fn mate(self) -> Option<i32> {
        if !is_decisive(self.score) {
            return None;
        }
        let moves = (plies_to_end(self.score) + 1) / 2;
        Some(self.score.signum() * moves)
    }
}

/// The depths of the iterations, from `first` to the request's limit.
pub fn depths(first: u32, request: &Request) -> RangeInclusive<u32> {
    let last = request.limits.depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH);
    first..=last
}

/// The choice of `mv`, with the depth and the score of the last iteration that finished.
pub fn choice(mv: Move, nodes: u64, last_finished: Option<Iteration>) -> Choice<Move> {
    let choice = Choice::new(mv, nodes);
    let Some(iteration) = last_finished else {
        return choice.at_depth(0);
    };
    Choice {
        score: Some(iteration.score.clamp(-MAX_REPORTED_SCORE, MAX_REPORTED_SCORE)),
        mate: iteration.mate(),
        ..choice.at_depth(iteration.depth)
    }
}

/// The moves in the order of the first iteration: the most promising first, and equals in the
/// order of a shuffle by `seed`.
pub fn ordered(position: &impl Position, moves: &[Move], seed: u64) -> Vec<RootMove> {
    let mut shuffled = moves.to_vec();
    Rng::new(seed).shuffle(&mut shuffled);

    let mut root_moves: Vec<RootMove> = shuffled
        .into_iter()
        .enumerate()
        .map(|(tie_break, mv)| RootMove { mv, tie_break })
        .collect();
    root_moves.sort_by_cached_key(|&RootMove { mv, .. }| {
        Reverse((position.ordering_score(mv), position.root_score(mv)))
    });
    root_moves
}

/// The score of a root move at `depth` if it is above `to_beat`, and otherwise an upper bound.
#[inline(always)]
pub fn score_move<'a, P: Position + 'a>(
    search: &mut impl ReplySearch<'a, P>,
    mv: Move,
    depth: u32,
    to_beat: i32,
) -> Result<i32, Stopped> {
    if !search.budgeted().make(mv)? {
        return Ok(-INFINITY);
    }
    let score = -search.search_reply(depth - 1, -to_beat)?;
    search.budgeted().position.unmake();
    Ok(score)
}
