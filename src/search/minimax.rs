//! Minimax to a fixed depth: alpha-beta pruning and the evaluation, nothing else.

use super::root::{self, BudgetedPosition, INFINITY, Root, Search};
use super::{MAX_DEPTH, Move, MoveList, Position};
use crate::game_api::{Choice, Request};

/// One search, for one move of the game.
pub struct Minimax<'a, P>(BudgetedPosition<'a, P>);

impl<'a, P: Position> Minimax<'a, P> {
    /// Picks one of the moves of `root`. Under a node budget it uses iterative deepening, so that
    /// it has a searched move when the budget runs out.
    pub fn choose(position: &'a mut P, root: &Root, request: &Request) -> Choice<Move> {
        let first_depth = match (request.limits.nodes, request.limits.depth) {
            (None, Some(depth)) => depth.clamp(1, MAX_DEPTH),
            _ => 1,
        };
        root::choose(
            &mut Self(BudgetedPosition::new(position, request)),
            root,
            request,
            first_depth,
        )
    }

    fn score(&mut self, depth: u32, ply: usize, alpha: i32, beta: i32) -> Option<i32> {
        if let Some(score) = self.0.position.terminal_score(ply) {
            return Some(score);
        }
        if depth == 0 {
            return Some(self.0.position.evaluate());
        }
        let mut best = -INFINITY;
        let mut list = MoveList::default();
        for generate in [P::forcing_moves, P::quiet_moves] {
            list.clear();
            generate(self.0.position, &mut list);
            for &mv in list.as_slice() {
                if self.0.make(mv)? {
                    best = best.max(-self.score(depth - 1, ply + 1, -beta, -alpha.max(best))?);
                    self.0.position.unmake();
                    if best >= beta {
                        return Some(best);
                    }
                }
            }
        }
        Some(if best == -INFINITY { self.0.position.score_without_moves(ply) } else { best })
    }
}

impl<'a, P: Position> Search<'a, P> for Minimax<'a, P> {
    fn budgeted(&mut self) -> &mut BudgetedPosition<'a, P> {
        &mut self.0
    }

    fn search_reply(&mut self, depth: u32, beta: i32) -> Option<i32> {
        self.score(depth, 1, -INFINITY, beta)
    }
}
