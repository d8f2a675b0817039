//! What every search shares: the budget, iterative deepening and the tie-break.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::{MAX_DEPTH, Move, Position, WIN, WIN_THRESHOLD, softmax};
use crate::game_api::{Choice, Request, Softmax};
use crate::seed::Rng;

/// Above every score.
pub const INFINITY: i32 = WIN + 1000;

/// Reported scores are clamped to this, so that a win fits in any engine protocol.
const MAX_REPORTED_SCORE: i32 = 30_000;

/// The nodes between two looks at whether a GUI has stopped the search.
const STOP_INTERVAL: u64 = 4096;

/// The moves that a search chooses among.
pub struct Root<'a> {
    /// Legal moves, at least one.
    pub moves: &'a [Move],
    /// Other legal moves, each with a handicap in points. They are taken to be no better than the
    /// move that would be played, so only a `temperature` leads to one.
    pub others: &'a [(Move, i32)],
    /// Whether a move loses in one by the rules. It is asked only under `max_loss`.
    pub loses_in_one: &'a dyn Fn(Move) -> bool,
}

/// A position that counts a node for each move made, and stops when the node budget is spent.
pub struct BudgetedPosition<'a, P> {
    pub position: &'a mut P,
    nodes: u64,
    /// The count of nodes at which the limits are next looked at.
    next_check: u64,
    request: Request,
}

impl<'a, P: Position> BudgetedPosition<'a, P> {
    pub fn new(position: &'a mut P, request: &Request) -> Self {
        Self { position, nodes: 0, next_check: 0, request: *request }
    }

    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Plays `mv`, and returns whether it was legal. A legal move counts as one node. `None` means
    /// that the budget is spent, here and in every search function.
    #[inline(always)]
    pub fn make(&mut self, mv: Move) -> Option<bool> {
        self.spend(|position| position.make(mv))
    }

    #[inline(always)]
    pub fn make_null_move(&mut self) -> Option<bool> {
        self.spend(P::make_null_move)
    }

    #[inline(always)]
    fn spend(&mut self, play: impl FnOnce(&mut P) -> bool) -> Option<bool> {
        if self.nodes == self.next_check && self.must_stop() {
            return None;
        }
        let moved = play(self.position);
        self.nodes += u64::from(moved);
        Some(moved)
    }

    #[cold]
    fn must_stop(&mut self) -> bool {
        if self.nodes == 0 || !self.request.is_stopped() {
            let budget = self.request.limits.nodes.unwrap_or(u64::MAX);
            self.next_check = budget.min(self.nodes + STOP_INTERVAL);
        }
        self.nodes == self.next_check
    }
}

/// A way to score the positions below the root.
pub trait Search<'a, P: Position + 'a> {
    fn budgeted(&mut self) -> &mut BudgetedPosition<'a, P>;

    /// Searches the position after a root move to `depth`, and returns the opponent's score. The
    /// score is exact if it is below `beta`, and otherwise a lower bound.
    fn search_reply(&mut self, depth: u32, beta: i32) -> Option<i32>;
}

/// Picks one of the moves of `root`, deepening from `first_depth` until a limit is reached.
///
/// If the budget runs out, the moves being searched are not taken back, so the caller must not
/// reuse the position.
pub fn choose<'a, P: Position + 'a>(
    search: &mut impl Search<'a, P>,
    root: &Root,
    request: &Request,
    first_depth: u32,
) -> Choice<Move> {
    if let Some(softmax) = Softmax::of(request) {
        return softmax::choose(search, root, request, softmax, first_depth);
    } else if let [only] = *root.moves {
        return Choice::new(only, 0);
    }
    let mut moves = ordered(&*search.budgeted().position, root.moves, request.seed);
    let (mut finished, mut last_score) = (0, None);
    for depth in depths(first_depth, request) {
        let Some(score) = iterate(search, &mut moves, depth) else { break };
        (finished, last_score) = (depth, Some(score));
        if is_proven(score, depth) {
            break;
        }
    }
    choice(moves[0].mv, search.budgeted().nodes, finished, last_score)
}

pub fn depths(first: u32, request: &Request) -> RangeInclusive<u32> {
    first..=request.limits.depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH)
}

/// Whether `score` is a win or a loss within `depth`, which no deeper search would change.
pub fn is_proven(score: i32, depth: u32) -> bool {
    score.abs() > WIN_THRESHOLD && WIN - score.abs() <= depth as i32
}

/// `score` is that of the last iteration to be `finished`, if one was.
pub fn choice(mv: Move, nodes: u64, finished: u32, score: Option<i32>) -> Choice<Move> {
    let mate = score.filter(|score| score.abs() > WIN_THRESHOLD);
    let mate = mate.map(|score| score.signum() * ((WIN - score.abs() + 1) / 2));
    let score = score.map(|score| score.clamp(-MAX_REPORTED_SCORE, MAX_REPORTED_SCORE));
    Choice { score, mate, ..Choice::new(mv, nodes).at_depth(finished) }
}

#[derive(Clone, Copy)]
pub struct RootMove {
    pub mv: Move,
    /// The move's index in the seeded shuffle. Of two moves with equal scores, the one with the
    /// lower index is played.
    pub tie_break: usize,
}

/// The moves in the order of the first iteration.
pub fn ordered(position: &impl Position, moves: &[Move], seed: u64) -> Vec<RootMove> {
    let mut shuffled = moves.to_vec();
    Rng::new(seed).shuffle(&mut shuffled);
    let mut moves: Vec<RootMove> = shuffled
        .into_iter()
        .enumerate()
        .map(|(tie_break, mv)| RootMove { mv, tie_break })
        .collect();
    moves.sort_by_cached_key(|root| {
        Reverse((position.ordering_score(root.mv), position.root_score(root.mv)))
    });
    moves
}

/// The score of a root move at `depth` if it is above `to_beat`, and otherwise an upper bound.
#[inline(always)]
pub fn score_move<'a, P: Position + 'a>(
    search: &mut impl Search<'a, P>,
    mv: Move,
    depth: u32,
    to_beat: i32,
) -> Option<i32> {
    if !search.budgeted().make(mv)? {
        return Some(-INFINITY);
    }
    let score = -search.search_reply(depth - 1, -to_beat)?;
    search.budgeted().position.unmake();
    Some(score)
}

/// Searches every move to `depth`, and keeps the best so far at the front of `moves`. The previous
/// iteration's best move is searched first, so the result of an unfinished iteration is still
/// usable.
fn iterate<'a, P: Position + 'a>(
    search: &mut impl Search<'a, P>,
    moves: &mut [RootMove],
    depth: u32,
) -> Option<i32> {
    let mut best = -INFINITY;
    for at in 0..moves.len() {
        // A move that would win the tie-break only has to equal the best score, so search it
        // against one point less. Against the best score itself, an equal result would be only an
        // upper bound, and would not prove a tie.
        let to_beat = best - i32::from(moves[at].tie_break < moves[0].tie_break);
        let score = score_move(search, moves[at].mv, depth, to_beat)?;
        if score > to_beat {
            best = score;
            moves[..=at].rotate_right(1);
        }
    }
    Some(best)
}
