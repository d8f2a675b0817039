//! What every search shares: the budget, iterative deepening and the tie-break.

use std::cmp::Reverse;

use super::{MAX_DEPTH, Move, Position, WIN, WIN_THRESHOLD};
use crate::game::{Choice, Request};
use crate::seed::Rng;

/// Above every score.
pub const INFINITY: i32 = WIN + 1000;

/// Reported scores are clamped to this, so that a win fits in any engine protocol.
const MAX_REPORTED_SCORE: i32 = 30_000;

/// A position that counts a node for each move made, and stops when the node budget is spent.
pub struct BudgetedPosition<'a, P> {
    pub position: &'a mut P,
    nodes: u64,
    budget: u64,
}

impl<'a, P: Position> BudgetedPosition<'a, P> {
    pub fn new(position: &'a mut P, request: &Request) -> Self {
        Self { position, nodes: 0, budget: request.limits.nodes.unwrap_or(u64::MAX) }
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
        if self.nodes == self.budget {
            return None;
        }
        let moved = play(self.position);
        self.nodes += u64::from(moved);
        Some(moved)
    }
}

/// A way to score the positions below the root.
pub trait Search<'a, P: Position + 'a> {
    fn budgeted(&mut self) -> &mut BudgetedPosition<'a, P>;

    /// Searches the position after a root move to `depth`, and returns the opponent's score. The
    /// score is exact if it is below `beta`, and otherwise a lower bound.
    fn search_reply(&mut self, depth: u32, beta: i32) -> Option<i32>;
}

/// Picks one of the `legal` moves, deepening from `first_depth` until a limit is reached.
///
/// If the budget runs out, the moves being searched are not taken back, so the caller must not
/// reuse the position.
pub fn choose<'a, P: Position + 'a>(
    search: &mut impl Search<'a, P>,
    legal: &[Move],
    request: &Request,
    first_depth: u32,
) -> Choice<Move> {
    let mut shuffled = legal.to_vec();
    Rng::new(request.seed).shuffle(&mut shuffled);
    let mut moves: Vec<RootMove> = shuffled
        .into_iter()
        .enumerate()
        .map(|(tie_break, mv)| RootMove { mv, tie_break })
        .collect();
    if let [only] = moves[..] {
        return Choice::new(only.mv, 0);
    }
    let position = &*search.budgeted().position;
    moves.sort_by_cached_key(|root| {
        Reverse((position.ordering_score(root.mv), position.root_score(root.mv)))
    });
    let (mut finished, mut last_score) = (0, None);
    for depth in first_depth..=request.limits.depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH) {
        let Some(score) = iterate(search, &mut moves, depth) else { break };
        (finished, last_score) =
            (depth, Some(score.clamp(-MAX_REPORTED_SCORE, MAX_REPORTED_SCORE)));
        if score.abs() > WIN_THRESHOLD && WIN - score.abs() <= depth as i32 {
            break;
        }
    }
    Choice {
        score: last_score,
        ..Choice::new(moves[0].mv, search.budgeted().nodes).at_depth(finished)
    }
}

#[derive(Clone, Copy)]
struct RootMove {
    mv: Move,
    /// The move's index in the seeded shuffle. Of two moves with equal scores, the one with the
    /// lower index is played.
    tie_break: usize,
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
        if !search.budgeted().make(moves[at].mv)? {
            continue;
        }
        let score = -search.search_reply(depth - 1, -to_beat)?;
        search.budgeted().position.unmake();
        if score > to_beat {
            best = score;
            moves[..=at].rotate_right(1);
        }
    }
    Some(best)
}
