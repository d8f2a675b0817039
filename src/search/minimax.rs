//! Minimax to a fixed depth: alpha-beta pruning and the evaluation, nothing else.

use super::budget::{BudgetedPosition, Stopped};
use super::deepening;
use super::moves::{Move, MoveList};
use super::position::Position;
use super::root::{MAX_DEPTH, ReplySearch, Root};
use super::score::INFINITY;
use crate::game_api::{Choice, Request};

/// One search, for one move of the game.
pub struct Minimax<'a, P> {
    budgeted: BudgetedPosition<'a, P>,
}

impl<'a, P: Position> Minimax<'a, P> {
    /// Picks one of the moves of `root`. Under a node budget it uses iterative deepening, so that
    /// it has a searched move when the budget runs out.
    pub fn choose(position: &'a mut P, root: &Root, request: &Request) -> Choice<Move> {
        let first_depth = match request.limits.depth {
            Some(depth) if request.limits.nodes.is_none() => depth.clamp(1, MAX_DEPTH),
            _ => 1,
        };
        let mut search = Self { budgeted: BudgetedPosition::new(position, request) };
        deepening::choose(&mut search, root, request, first_depth)
    }

    /// The negamax score of the current position, which is `ply` moves below the root.
    fn search(&mut self, depth: u32, ply: usize, alpha: i32, beta: i32) -> Result<i32, Stopped> {
        if let Some(score) = self.budgeted.position.terminal_score(ply) {
            return Ok(score);
        }
        if depth == 0 {
            return Ok(self.budgeted.position.evaluate());
        }

        let mut best = -INFINITY;
        let mut list = MoveList::default();
        for generate in [P::forcing_moves, P::quiet_moves] {
            list.clear();
            generate(self.budgeted.position, &mut list);
            for &mv in list.as_slice() {
                if !self.budgeted.make(mv)? {
                    continue;
                }
                let score = -self.search(depth - 1, ply + 1, -beta, -alpha.max(best))?;
                self.budgeted.position.unmake();

                best = best.max(score);
                if best >= beta {
                    return Ok(best);
                }
            }
        }

        if best == -INFINITY {
            return Ok(self.budgeted.position.score_without_moves(ply));
        }
        Ok(best)
    }
}

impl<'a, P: Position> ReplySearch<'a, P> for Minimax<'a, P> {
    fn budgeted(&mut self) -> &mut BudgetedPosition<'a, P> {
        &mut self.budgeted
    }

    fn search_reply(&mut self, depth: u32, beta: i32) -> Result<i32, Stopped> {
        self.search(depth, 1, -INFINITY, beta)
    }
}
