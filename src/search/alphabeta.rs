//! Principal variation search with a transposition table, quiescence search, null move pruning,
//! check extensions and late move reductions.
//!
//! No pruning depends on a score margin, as futility pruning would, so the evaluation may use any
//! scale.

use super::moves::MovePicker;
use super::root::{self, BudgetedPosition, INFINITY, Root, Search};
use super::table::{Bound, Entry, TranspositionTable};
use super::{EVALUATION_LIMIT, HISTORY_SIZE, Key, MAX_PLY, Move, MoveList, NO_MOVE, Position};
use crate::game_api::{Choice, Request};

/// The search's tables. They are cleared before each move, and kept only to reuse their
/// allocations.
#[derive(Clone, Default)]
pub struct AlphaBeta<K> {
    table: TranspositionTable<K>,
    /// The history heuristic's score for each [`Position::history_index`].
    history: Vec<i16>,
    /// The two killer moves of each ply.
    killers: Vec<[Move; 2]>,
    pickers: Vec<MovePicker>,
}

impl<K: Key> AlphaBeta<K> {
    /// Picks one of the moves of `root`.
    pub fn choose<P: Position<Key = K>>(
        &mut self,
        position: &mut P,
        root: &Root,
        request: &Request,
    ) -> Choice<Move> {
        self.table.reset(request.limits);
        self.history.clear();
        self.history.resize(HISTORY_SIZE, 0);
        self.killers.clear();
        self.killers.resize(MAX_PLY, [NO_MOVE; 2]);
        let mut search = AlphaBetaSearch {
            budgeted: BudgetedPosition::new(position, request),
            tables: self,
            extension_limit: 0,
        };
        root::choose(&mut search, root, request, 1)
    }
}

/// One search, for one move of the game.
struct AlphaBetaSearch<'a, P: Position> {
    budgeted: BudgetedPosition<'a, P>,
    tables: &'a mut AlphaBeta<P::Key>,
    /// Check extensions apply only before this ply.
    extension_limit: usize,
}

/// The state of one node while its moves are searched.
struct Node {
    depth: i32,
    ply: usize,
    alpha: i32,
    beta: i32,
    best: i32,
    best_move: Move,
    searched: i32,
}

impl<'a, P: Position> Search<'a, P> for AlphaBetaSearch<'a, P> {
    fn budgeted(&mut self) -> &mut BudgetedPosition<'a, P> {
        &mut self.budgeted
    }

    fn search_reply(&mut self, depth: u32, beta: i32) -> Option<i32> {
        self.extension_limit = 2 * (depth as usize + 1);
        if beta < INFINITY {
            let bound = self.search(depth as i32, 1, beta - 1, beta)?;
            if bound >= beta {
                return Some(bound);
            }
        }
        self.search(depth as i32, 1, -INFINITY, beta)
    }
}

impl<P: Position> AlphaBetaSearch<'_, P> {
    #[inline(always)]
    fn search(&mut self, depth: i32, ply: usize, alpha: i32, beta: i32) -> Option<i32> {
        if let Some(score) = self.budgeted.position.terminal_score(ply) {
            return Some(score);
        }
        let depth =
            depth + i32::from(self.budgeted.position.in_check() && ply < self.extension_limit);
        if depth <= 0 || ply >= MAX_PLY {
            self.quiesce(ply, alpha, beta)
        } else {
            self.search_interior(depth, ply, alpha, beta)
        }
    }

    /// Searches a node that has depth left. With a null window, it first tries for a cutoff from
    /// the transposition table or from a null move.
    fn search_interior(&mut self, depth: i32, ply: usize, alpha: i32, beta: i32) -> Option<i32> {
        let key = self.budgeted.position.key();
        let tt_entry = self.tables.table.probe(key, ply);
        if beta - alpha == 1 {
            if let Some(entry) = tt_entry.filter(|entry| i32::from(entry.depth) >= depth) {
                let useless = if entry.score >= beta { Bound::Upper } else { Bound::Lower };
                if entry.bound != useless {
                    return Some(entry.score);
                }
            }
            if self.null_move_cutoff(depth, ply, beta)? {
                return Some(beta);
            }
        }
        let mut node =
            Node { depth, ply, alpha, beta, best: -INFINITY, best_move: NO_MOVE, searched: 0 };
        self.try_moves(&mut node, tt_entry.map_or(NO_MOVE, |entry| entry.mv))?;
        if node.searched == 0 {
            return Some(self.budgeted.position.score_without_moves(ply));
        }
        let bound = match node.best {
            best if best >= beta => Bound::Lower,
            best if best > alpha => Bound::Exact,
            _ => Bound::Upper,
        };
        let entry = Entry { key, score: node.best, mv: node.best_move, depth: depth as u8, bound };
        self.tables.table.store(entry, ply);
        Some(node.best)
    }

    /// Null move pruning: whether the score stays at `beta` or above even if the opponent moves
    /// twice.
    fn null_move_cutoff(&mut self, depth: i32, ply: usize, beta: i32) -> Option<bool> {
        let position = &*self.budgeted.position;
        let worth_trying = depth >= 2
            && beta.abs() < EVALUATION_LIMIT
            && !position.in_check()
            && position.evaluate() >= beta;
        if !worth_trying || !self.budgeted.make_null_move()? {
            return Some(false);
        }
        let score = -self.search(depth - 3 - depth / 6, ply + 1, -beta, 1 - beta)?;
        self.budgeted.position.unmake_null_move();
        Some(score >= beta)
    }

    /// Searches moves until one causes a beta cutoff: the transposition table's move, the forcing
    /// moves, the killer moves, and then the other quiet moves by their history scores.
    #[inline(always)]
    fn try_moves(&mut self, node: &mut Node, tt_move: Move) -> Option<()> {
        let ply = node.ply;
        // After a key collision the table's move belongs to another position, so check it first.
        if tt_move != NO_MOVE
            && self.budgeted.position.is_pseudo_legal(tt_move)
            && self.causes_cutoff(node, tt_move, 0)?
        {
            return Some(());
        }
        self.list_forcing_moves(ply);
        while let Some(mv) = self.tables.pickers[ply].next() {
            if mv != tt_move && self.causes_cutoff(node, mv, 0)? {
                return Some(());
            }
        }
        let killers = self.tables.killers[ply];
        for mv in killers {
            let position = &*self.budgeted.position;
            let untried = mv != NO_MOVE && mv != tt_move;
            if untried
                && position.is_pseudo_legal(mv)
                && position.ordering_score(mv) == 0
                && self.causes_cutoff(node, mv, 0)?
            {
                return Some(());
            }
        }
        self.list_quiet_moves(ply);
        let may_reduce = node.depth >= 3 && !self.budgeted.position.in_check();
        while let Some(mv) = self.tables.pickers[ply].next() {
            let late_move_reduction =
                i32::from(node.searched >= 4) + i32::from(node.searched >= 16);
            let reduction = if may_reduce { late_move_reduction.min(node.depth - 2) } else { 0 };
            if mv != tt_move && !killers.contains(&mv) && self.causes_cutoff(node, mv, reduction)? {
                break;
            }
        }
        Some(())
    }

    /// Searches one move, and returns whether it causes a beta cutoff.
    #[inline(always)]
    fn causes_cutoff(&mut self, node: &mut Node, mv: Move, reduction: i32) -> Option<bool> {
        if !self.budgeted.make(mv)? {
            return Some(false);
        }
        // Every move but the first gets a null window, and perhaps a reduced depth. If it beats
        // alpha, search it again at full depth, and then with the full window.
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
        self.budgeted.position.unmake();
        node.searched += 1;
        node.best = node.best.max(score);
        if score > node.alpha {
            (node.alpha, node.best_move) = (score, mv);
            if score >= node.beta {
                self.update_killers_and_history(node, mv);
            }
        }
        Some(score >= node.beta)
    }

    fn update_killers_and_history(&mut self, node: &Node, mv: Move) {
        if self.budgeted.position.ordering_score(mv) > 0 {
            return;
        }
        let killers = &mut self.tables.killers[node.ply];
        if killers[0] != mv {
            *killers = [mv, killers[0]];
        }
        let history = &mut self.tables.history[self.budgeted.position.history_index(mv)];
        *history = history.saturating_add((node.depth * node.depth) as i16);
    }

    /// Quiescence search: the score once the forcing moves have been played out.
    #[inline(always)]
    fn quiesce(&mut self, ply: usize, alpha: i32, beta: i32) -> Option<i32> {
        let stand_pat = self.budgeted.position.evaluate();
        let in_check = self.budgeted.position.in_check();
        if ply >= MAX_PLY || (stand_pat >= beta && !in_check) {
            return Some(stand_pat);
        }
        self.quiesce_moves(ply, alpha, beta, if in_check { -INFINITY } else { stand_pat })
    }

    /// Tries to improve on the stand-pat score `best` with forcing moves. A side in check cannot
    /// stand pat, so its `best` is `-INFINITY` and its quiet moves are searched too.
    fn quiesce_moves(&mut self, ply: usize, alpha: i32, beta: i32, mut best: i32) -> Option<i32> {
        let mut needs_quiet_moves = best == -INFINITY;
        self.list_forcing_moves(ply);
        while best < beta {
            if let Some(mv) = self.tables.pickers[ply].next() {
                if self.budgeted.make(mv)? {
                    best = best.max(-self.quiesce(ply + 1, -beta, -alpha.max(best))?);
                    self.budgeted.position.unmake();
                }
            } else if std::mem::take(&mut needs_quiet_moves) {
                self.list_quiet_moves(ply);
            } else {
                break;
            }
        }
        Some(if best == -INFINITY { self.budgeted.position.score_without_moves(ply) } else { best })
    }

    #[inline(always)]
    fn list_forcing_moves(&mut self, ply: usize) {
        let position = &*self.budgeted.position;
        let picker = refill(&mut self.tables.pickers, ply, |list| position.forcing_moves(list));
        picker.score_moves(|mv| position.ordering_score(mv));
    }

    fn list_quiet_moves(&mut self, ply: usize) {
        let position = &*self.budgeted.position;
        let picker = refill(&mut self.tables.pickers, ply, |list| position.quiet_moves(list));
        picker.score_moves(|mv| self.tables.history[position.history_index(mv)].into());
    }
}

#[inline(always)]
fn refill(
    pickers: &mut Vec<MovePicker>,
    ply: usize,
    fill: impl Fn(&mut MoveList),
) -> &mut MovePicker {
    if ply >= pickers.len() {
        pickers.resize_with(ply + 8, MovePicker::default);
    }
    let picker = &mut pickers[ply];
    picker.list.clear();
    fill(&mut picker.list);
    picker
}
