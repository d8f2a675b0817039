//! Counts a search's nodes, and stops the search when its budget is spent or a GUI asks it to.

use super::moves::Move;
use super::position::Position;
use crate::game_api::Request;

/// How many nodes pass between two checks of whether a GUI has stopped the search.
const STOP_INTERVAL: u64 = 4096;

/// The search must end at once. It is passed up to the root with `?`, and the moves being searched
/// are not taken back on the way.
pub struct Stopped;

/// A position that counts a node for each move made, and refuses moves once the search must stop.
pub struct BudgetedPosition<'a, P> {
    pub position: &'a mut P,
    nodes: u64,
    /// The count of nodes at which the limits are next checked.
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

    /// Plays `mv`, and returns whether it was legal. A legal move counts as one node.
    #[inline(always)]
    pub fn make(&mut self, mv: Move) -> Result<bool, Stopped> {
        self.spend_node(|position| position.make(mv))
    }

    /// Plays a null move, and returns whether the position allowed it. If so, it counts as one
    /// node.
    #[inline(always)]
    pub fn make_null_move(&mut self) -> Result<bool, Stopped> {
        self.spend_node(P::make_null_move)
    }

    #[inline(always)]
    fn spend_node(&mut self, play: impl FnOnce(&mut P) -> bool) -> Result<bool, Stopped> {
        if self.nodes == self.next_check {
            self.check_limits()?;
        }
        let moved = play(self.position);
        self.nodes += u64::from(moved);
        Ok(moved)
    }

    /// Schedules the next check, or stops the search. A GUI's stop is ignored at the first node, so
    /// that even a search that was stopped before it began has a searched move to play.
    #[cold]
    fn check_limits(&mut self) -> Result<(), Stopped> {
        let budget = self.request.limits.nodes.unwrap_or(u64::MAX);
        if self.nodes == budget || (self.nodes > 0 && self.request.is_stopped()) {
            return Err(Stopped);
        }
        self.next_check = budget.min(self.nodes + STOP_INTERVAL);
        Ok(())
    }
}
