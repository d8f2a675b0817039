//! What every search shares: the budget, iterative deepening and the tie-break.

use std::cmp::Reverse;

use super::{MAX_DEPTH, Move, PROVEN, Position, WIN};
use crate::game::{Choice, Request};
use crate::seed::Rng;

/// Above every score.
pub const INFINITY: i32 = WIN + 1000;

/// The score that is reported for a game that is as good as won. It fits any protocol.
const DECIDED: i32 = 30_000;

/// A position that is moved through only as far as a budget allows.
pub struct Walk<'a, P> {
    pub position: &'a mut P,
    nodes: u64,
    budget: u64,
}

impl<'a, P: Position> Walk<'a, P> {
    pub fn new(position: &'a mut P, request: &Request) -> Self {
        Self { position, nodes: 0, budget: request.limits.nodes.unwrap_or(u64::MAX) }
    }

    /// Plays `mv` for one node, and tells whether it was legal. `None` means the budget is spent,
    /// here and in every search function.
    #[inline(always)]
    pub fn make(&mut self, mv: Move) -> Option<bool> {
        self.spend(|position| position.make(mv))
    }

    #[inline(always)]
    pub fn pass(&mut self) -> Option<bool> {
        self.spend(P::pass)
    }

    #[inline(always)]
    fn spend(&mut self, step: impl FnOnce(&mut P) -> bool) -> Option<bool> {
        if self.nodes == self.budget {
            return None;
        }
        let moved = step(self.position);
        self.nodes += u64::from(moved);
        Some(moved)
    }
}

/// A way to score the positions below the root.
pub trait Search<'a, P: Position + 'a> {
    fn walk(&mut self) -> &mut Walk<'a, P>;

    /// The score of the position after a root move, `depth` plies deeper, if it is under `beta`.
    /// Otherwise any score of at least `beta`.
    fn reply(&mut self, depth: u32, beta: i32) -> Option<i32>;
}

/// Picks one of the `legal` moves, deepening from `first_depth` until a limit is reached.
///
/// The position is left wherever the budget ran out.
pub fn choose<'a, P: Position + 'a>(
    search: &mut impl Search<'a, P>,
    legal: &[Move],
    request: &Request,
    first_depth: u32,
) -> Choice<Move> {
    let mut shuffled = legal.to_vec();
    Rng::new(request.seed).shuffle(&mut shuffled);
    let mut moves: Vec<RootMove> =
        shuffled.into_iter().enumerate().map(|(lot, mv)| RootMove { mv, lot }).collect();
    if let [only] = moves[..] {
        return Choice::new(only.mv, 0);
    }
    let position = &*search.walk().position;
    moves
        .sort_by_cached_key(|root| Reverse((position.urgency(root.mv), position.promise(root.mv))));
    let (mut finished, mut last_score) = (0, None);
    for depth in first_depth..=request.limits.depth.unwrap_or(MAX_DEPTH).min(MAX_DEPTH) {
        let Some(score) = iterate(search, &mut moves, depth) else { break };
        (finished, last_score) = (depth, Some(score.clamp(-DECIDED, DECIDED)));
        if score.abs() > PROVEN && WIN - score.abs() <= depth as i32 {
            break;
        }
    }
    Choice { score: last_score, ..Choice::new(moves[0].mv, search.walk().nodes).at_depth(finished) }
}

#[derive(Clone, Copy)]
struct RootMove {
    mv: Move,
    /// Its place in the seeded shuffle. Of two equal moves, the lower lot is played.
    lot: usize,
}

/// Searches every move to `depth`. The best so far is always in front, and was searched first, so
/// an iteration that is cut short still improves on the last.
fn iterate<'a, P: Position + 'a>(
    search: &mut impl Search<'a, P>,
    moves: &mut [RootMove],
    depth: u32,
) -> Option<i32> {
    let mut best = -INFINITY;
    for at in 0..moves.len() {
        // A move that would win a tie must beat one point less. That proves the tie exact, where
        // a bound that merely equals the best score would prove nothing.
        let to_beat = best - i32::from(moves[at].lot < moves[0].lot);
        if !search.walk().make(moves[at].mv)? {
            continue;
        }
        let score = -search.reply(depth - 1, -to_beat)?;
        search.walk().position.unmake();
        if score > to_beat {
            best = score;
            moves[..=at].rotate_right(1);
        }
    }
    Some(best)
}
