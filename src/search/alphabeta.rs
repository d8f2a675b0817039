//! Principal-variation search with a table, quiescence, passes and late-move reductions.
//!
//! It prunes by no margin in points, so it suits an evaluation on any scale.

use super::moves::Picker;
use super::root::{self, INFINITY, Search, Walk};
use super::table::{Bound, Entry, Table};
use super::{EVALUATION_LIMIT, HISTORY_SLOTS, Key, MAX_PLY, Move, MoveList, NO_MOVE, Position};
use crate::game::{Choice, Request};

/// The searcher's memory. It is wiped for each move, and kept only to save allocating it again.
#[derive(Clone, Default)]
pub struct AlphaBeta<K> {
    table: Table<K>,
    history: Vec<i16>,
    killers: Vec<[Move; 2]>,
    pickers: Vec<Picker>,
}

impl<K: Key> AlphaBeta<K> {
    /// Picks one of the `legal` moves.
    pub fn choose<P: Position<Key = K>>(
        &mut self,
        position: &mut P,
        legal: &[Move],
        request: &Request,
    ) -> Choice<Move> {
        self.table.reset(request.limits);
        self.history.clear();
        self.history.resize(HISTORY_SLOTS, 0);
        self.killers.clear();
        self.killers.resize(MAX_PLY, [NO_MOVE; 2]);
        let mut tree = Tree { walk: Walk::new(position, request), memory: self, horizon: 0 };
        root::choose(&mut tree, legal, request, 1)
    }
}

struct Tree<'a, P: Position> {
    walk: Walk<'a, P>,
    memory: &'a mut AlphaBeta<P::Key>,
    /// Threats extend a line up to this ply.
    horizon: usize,
}

/// The search of one position's moves.
struct Node {
    depth: i32,
    ply: usize,
    alpha: i32,
    beta: i32,
    best: i32,
    best_move: Move,
    searched: i32,
}

impl<'a, P: Position> Search<'a, P> for Tree<'a, P> {
    fn walk(&mut self) -> &mut Walk<'a, P> {
        &mut self.walk
    }

    fn reply(&mut self, depth: u32, beta: i32) -> Option<i32> {
        self.horizon = 2 * (depth as usize + 1);
        if beta < INFINITY {
            let bound = self.search(depth as i32, 1, beta - 1, beta)?;
            if bound >= beta {
                return Some(bound);
            }
        }
        self.search(depth as i32, 1, -INFINITY, beta)
    }
}

impl<P: Position> Tree<'_, P> {
    #[inline(always)]
    fn search(&mut self, depth: i32, ply: usize, alpha: i32, beta: i32) -> Option<i32> {
        if let Some(score) = self.walk.position.ruling(ply) {
            return Some(score);
        }
        let depth = depth + i32::from(self.walk.position.threatened() && ply < self.horizon);
        if depth <= 0 || ply >= MAX_PLY {
            self.quiesce(ply, alpha, beta)
        } else {
            self.branch(depth, ply, alpha, beta)
        }
    }

    fn branch(&mut self, depth: i32, ply: usize, alpha: i32, beta: i32) -> Option<i32> {
        let key = self.walk.position.key();
        let stored = self.memory.table.get(key, ply);
        if beta - alpha == 1 {
            if let Some(entry) = stored.filter(|entry| i32::from(entry.depth) >= depth) {
                let useless = if entry.score >= beta { Bound::AtMost } else { Bound::AtLeast };
                if entry.bound != useless {
                    return Some(entry.score);
                }
            }
            if self.wins_without_moving(depth, ply, beta)? {
                return Some(beta);
            }
        }
        let mut node =
            Node { depth, ply, alpha, beta, best: -INFINITY, best_move: NO_MOVE, searched: 0 };
        self.try_moves(&mut node, stored.map_or(NO_MOVE, |entry| entry.mv))?;
        if node.searched == 0 {
            return Some(self.walk.position.score_without_moves(ply));
        }
        let bound = match node.best {
            best if best >= beta => Bound::AtLeast,
            best if best > alpha => Bound::Exact,
            _ => Bound::AtMost,
        };
        let entry = Entry { key, score: node.best, mv: node.best_move, depth: depth as u8, bound };
        self.memory.table.put(entry, ply);
        Some(node.best)
    }

    /// Whether the score stays at `beta` or above even if the opponent moves twice.
    fn wins_without_moving(&mut self, depth: i32, ply: usize, beta: i32) -> Option<bool> {
        let position = &*self.walk.position;
        let promising = depth >= 2
            && beta.abs() < EVALUATION_LIMIT
            && !position.threatened()
            && position.evaluate() >= beta;
        if !promising || !self.walk.pass()? {
            return Some(false);
        }
        let score = -self.search(depth - 3 - depth / 6, ply + 1, -beta, 1 - beta)?;
        self.walk.position.unpass();
        Some(score >= beta)
    }

    /// Tries moves, likeliest first, until one refutes the opponent's last.
    #[inline(always)]
    fn try_moves(&mut self, node: &mut Node, stored: Move) -> Option<()> {
        let ply = node.ply;
        // A key collision can bring a move from any position, hence `offers`.
        if stored != NO_MOVE
            && self.walk.position.offers(stored)
            && self.refutes(node, stored, 0)?
        {
            return Some(());
        }
        self.list_forcing_moves(ply);
        while let Some(mv) = self.memory.pickers[ply].next() {
            if mv != stored && self.refutes(node, mv, 0)? {
                return Some(());
            }
        }
        let killers = self.memory.killers[ply];
        for mv in killers {
            let position = &*self.walk.position;
            let fresh = mv != NO_MOVE && mv != stored;
            if fresh
                && position.offers(mv)
                && position.urgency(mv) == 0
                && self.refutes(node, mv, 0)?
            {
                return Some(());
            }
        }
        self.list_quiet_moves(ply);
        let may_reduce = node.depth >= 3 && !self.walk.position.threatened();
        while let Some(mv) = self.memory.pickers[ply].next() {
            let lateness = i32::from(node.searched >= 4) + i32::from(node.searched >= 16);
            let reduction = if may_reduce { lateness.min(node.depth - 2) } else { 0 };
            if mv != stored && !killers.contains(&mv) && self.refutes(node, mv, reduction)? {
                break;
            }
        }
        Some(())
    }

    /// Searches one move, and tells whether it reaches beta.
    #[inline(always)]
    fn refutes(&mut self, node: &mut Node, mv: Move, reduction: i32) -> Option<bool> {
        if !self.walk.make(mv)? {
            return Some(false);
        }
        // Start with the cheapest search that could show the move to be no better, and widen it
        // until one does or none is left.
        let (mut reduction, mut beta) =
            if node.searched == 0 { (0, node.beta) } else { (reduction, node.alpha + 1) };
        let score = loop {
            let depth = node.depth - 1 - reduction;
            let score = -self.search(depth, node.ply + 1, -beta, -node.alpha)?;
            if score <= node.alpha {
                break score;
            } else if reduction > 0 {
                reduction = 0;
            } else if beta < node.beta && score < node.beta {
                beta = node.beta;
            } else {
                break score;
            }
        };
        self.walk.position.unmake();
        node.searched += 1;
        node.best = node.best.max(score);
        if score > node.alpha {
            (node.alpha, node.best_move) = (score, mv);
            if score >= node.beta {
                self.remember_refutation(node, mv);
            }
        }
        Some(score >= node.beta)
    }

    fn remember_refutation(&mut self, node: &Node, mv: Move) {
        if self.walk.position.urgency(mv) > 0 {
            return;
        }
        let killers = &mut self.memory.killers[node.ply];
        if killers[0] != mv {
            *killers = [mv, killers[0]];
        }
        let merit = &mut self.memory.history[self.walk.position.history_slot(mv)];
        *merit = merit.saturating_add((node.depth * node.depth) as i16);
    }

    /// The score once the forcing moves have been played out.
    #[inline(always)]
    fn quiesce(&mut self, ply: usize, alpha: i32, beta: i32) -> Option<i32> {
        let standing = self.walk.position.evaluate();
        let threatened = self.walk.position.threatened();
        if ply >= MAX_PLY || (standing >= beta && !threatened) {
            return Some(standing);
        }
        self.play_out(ply, alpha, beta, if threatened { -INFINITY } else { standing })
    }

    /// Tries to improve on `best` by forcing moves, or by any move if standing still is no option.
    fn play_out(&mut self, ply: usize, alpha: i32, beta: i32, mut best: i32) -> Option<i32> {
        let mut quiet_moves_due = best == -INFINITY;
        self.list_forcing_moves(ply);
        while best < beta {
            if let Some(mv) = self.memory.pickers[ply].next() {
                if self.walk.make(mv)? {
                    best = best.max(-self.quiesce(ply + 1, -beta, -alpha.max(best))?);
                    self.walk.position.unmake();
                }
            } else if std::mem::take(&mut quiet_moves_due) {
                self.list_quiet_moves(ply);
            } else {
                break;
            }
        }
        Some(if best == -INFINITY { self.walk.position.score_without_moves(ply) } else { best })
    }

    #[inline(always)]
    fn list_forcing_moves(&mut self, ply: usize) {
        let position = &*self.walk.position;
        let picker = refill(&mut self.memory.pickers, ply, |list| position.forcing_moves(list));
        picker.rank(|mv| position.urgency(mv));
    }

    fn list_quiet_moves(&mut self, ply: usize) {
        let position = &*self.walk.position;
        let picker = refill(&mut self.memory.pickers, ply, |list| position.quiet_moves(list));
        picker.rank(|mv| self.memory.history[position.history_slot(mv)].into());
    }
}

#[inline(always)]
fn refill(pickers: &mut Vec<Picker>, ply: usize, fill: impl Fn(&mut MoveList)) -> &mut Picker {
    if ply >= pickers.len() {
        pickers.resize_with(ply + 8, Picker::default);
    }
    let picker = &mut pickers[ply];
    picker.list.clear();
    fill(&mut picker.list);
    picker
}
