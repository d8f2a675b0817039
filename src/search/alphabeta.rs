//! Principal variation search with a transposition table, quiescence search, null move pruning,
//! check extensions and late move reductions.
//!
//! No pruning depends on a score margin, as futility pruning would, so the evaluation may use any
//! scale.

use super::budget::{BudgetedPosition, Stopped};
use super::deepening;
use super::moves::{Move, MovePicker, NO_MOVE};
use super::position::{HISTORY_SIZE, Key, Position};
use super::root::{ReplySearch, Root};
use super::score::{EVALUATION_LIMIT, INFINITY};
use super::table::{Bound, Entry, TranspositionTable};
use crate::game_api::{Choice, Request};

/// The greatest distance from the root, extensions and quiescence search included.
const MAX_PLY: usize = 96;

/// The least depth at which a null move is tried.
const MIN_NULL_MOVE_DEPTH: i32 = 2;

/// The least depth at which late moves are reduced.
const MIN_REDUCTION_DEPTH: i32 = 3;

/// The reduction of a move that is searched to the full depth.
const NO_REDUCTION: i32 = 0;

/// The search's tables. They are cleared before each move, and kept only to reuse their
/// allocations.
#[derive(Clone, Default)]
pub struct AlphaBeta<K> {
    table: TranspositionTable<K>,
    /// The history heuristic's score for each [`Position::history_index`].
    history: Vec<i16>,
    /// For each ply, the last two quiet moves that caused a beta cutoff, the newer first.
    killers: Vec<[Move; 2]>,
    /// For each ply, the moves that are being tried there.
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
        deepening::choose(&mut search, root, request, 1)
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
    best_score: i32,
    /// The last move that raised `alpha`.
    best_move: Move,
    /// How many legal moves have been searched.
    searched: i32,
}

impl Node {
    /// How many plies less the next quiet move gets: 1 after 4 moves and 2 after 16, but always
    /// leaving the reply a depth of at least 1.
    #[inline(always)]
    fn late_move_reduction(&self) -> i32 {
        let reduction = i32::from(self.searched >= 4) + i32::from(self.searched >= 16);
        reduction.min(self.depth - 2)
    }
}

impl<'a, P: Position> ReplySearch<'a, P> for AlphaBetaSearch<'a, P> {
    fn budgeted(&mut self) -> &mut BudgetedPosition<'a, P> {
        &mut self.budgeted
    }

    fn search_reply(&mut self, depth: u32, beta: i32) -> Result<i32, Stopped> {
        self.extension_limit = 2 * (depth as usize + 1);

        // Most root moves are worse than the best so far, which a null window shows cheaply.
        if beta < INFINITY {
            let bound = self.search(depth as i32, 1, beta - 1, beta)?;
            if bound >= beta {
                return Ok(bound);
            }
        }
        self.search(depth as i32, 1, -INFINITY, beta)
    }
}

impl<P: Position> AlphaBetaSearch<'_, P> {
    /// The negamax score of the current position, which is `ply` moves below the root.
    #[inline(always)]
    fn search(&mut self, depth: i32, ply: usize, alpha: i32, beta: i32) -> Result<i32, Stopped> {
        if let Some(score) = self.budgeted.position.terminal_score(ply) {
            return Ok(score);
        }
        let is_extended = self.budgeted.position.in_check() && ply < self.extension_limit;
        let depth = depth + i32::from(is_extended);
        if depth <= 0 || ply >= MAX_PLY {
            self.quiesce(ply, alpha, beta)
        } else {
            self.search_interior(depth, ply, alpha, beta)
        }
    }

    /// Searches a node that has depth left. With a null window, it first tries for a cutoff from
    /// the transposition table or from a null move.
    fn search_interior(
        &mut self,
        depth: i32,
        ply: usize,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        let key = self.budgeted.position.key();
        let stored = self.tables.table.probe(key, ply);
        let is_null_window = beta - alpha == 1;
        if is_null_window {
            if let Some(entry) = stored
                && entry.settles(depth, beta)
            {
                return Ok(entry.score);
            }
            if self.null_move_cutoff(depth, ply, beta)? {
                return Ok(beta);
            }
        }

        let mut node = Node {
            depth,
            ply,
            alpha,
            beta,
            best_score: -INFINITY,
            best_move: NO_MOVE,
            searched: 0,
        };
        let table_move = stored.map_or(NO_MOVE, |entry| entry.mv);
        self.try_moves(&mut node, table_move)?;
        if node.searched == 0 {
            return Ok(self.budgeted.position.score_without_moves(ply));
        }

        let score = node.best_score;
        let bound = if score >= beta {
            Bound::Lower
        } else if score > alpha {
            Bound::Exact
        } else {
            Bound::Upper
        };
        let entry = Entry { key, score, mv: node.best_move, depth: depth as u8, bound };
        self.tables.table.store(entry, ply);
        Ok(score)
    }

    /// Null move pruning: whether the score stays at `beta` or above even if the opponent moves
    /// twice.
    fn null_move_cutoff(&mut self, depth: i32, ply: usize, beta: i32) -> Result<bool, Stopped> {
        let position = &*self.budgeted.position;
        let worth_trying = depth >= MIN_NULL_MOVE_DEPTH
            && beta.abs() < EVALUATION_LIMIT
            && !position.in_check()
            && position.evaluate() >= beta;
        if !worth_trying || !self.budgeted.make_null_move()? {
            return Ok(false);
        }

        let reduced_depth = depth - 3 - depth / 6;
        let score = -self.search(reduced_depth, ply + 1, -beta, 1 - beta)?;
        self.budgeted.position.unmake_null_move();
        Ok(score >= beta)
    }

    /// Searches moves until one causes a beta cutoff: the transposition table's move, the forcing
    /// moves, the killer moves, and then the other quiet moves by their history scores.
    #[inline(always)]
    fn try_moves(&mut self, node: &mut Node, table_move: Move) -> Result<(), Stopped> {
        let ply = node.ply;

        // After a key collision the table's move belongs to another position, so check it first.
        let has_table_move =
            table_move != NO_MOVE && self.budgeted.position.is_pseudo_legal(table_move);
        if has_table_move && self.causes_cutoff(node, table_move, NO_REDUCTION)? {
            return Ok(());
        }

        self.list_forcing_moves(ply);
        while let Some(mv) = self.tables.pickers[ply].next() {
            if mv != table_move && self.causes_cutoff(node, mv, NO_REDUCTION)? {
                return Ok(());
            }
        }

        let killers = self.tables.killers[ply];
        for mv in killers {
            let is_playable = mv != NO_MOVE && mv != table_move && self.is_quiet_move(mv);
            if is_playable && self.causes_cutoff(node, mv, NO_REDUCTION)? {
                return Ok(());
            }
        }

        self.list_quiet_moves(ply);
        let may_reduce = node.depth >= MIN_REDUCTION_DEPTH && !self.budgeted.position.in_check();
        while let Some(mv) = self.tables.pickers[ply].next() {
            if mv == table_move || killers.contains(&mv) {
                continue;
            }
            let reduction = if may_reduce { node.late_move_reduction() } else { NO_REDUCTION };
            if self.causes_cutoff(node, mv, reduction)? {
                break;
            }
        }
        Ok(())
    }

    /// Whether `mv`, which comes from another position, is a pseudo-legal quiet move in this one.
    #[inline(always)]
    fn is_quiet_move(&self, mv: Move) -> bool {
        let position = &*self.budgeted.position;
        position.is_pseudo_legal(mv) && position.ordering_score(mv) == 0
    }

    /// Searches one move, and returns whether it causes a beta cutoff.
    #[inline(always)]
    fn causes_cutoff(
        &mut self,
        node: &mut Node,
        mv: Move,
        reduction: i32,
    ) -> Result<bool, Stopped> {
        if !self.budgeted.make(mv)? {
            return Ok(false);
        }
        let score = self.score_move_made(node, reduction)?;
        self.budgeted.position.unmake();

        node.searched += 1;
        node.best_score = node.best_score.max(score);
        if score > node.alpha {
            node.alpha = score;
            node.best_move = mv;
            if score >= node.beta {
                self.update_killers_and_history(node, mv);
            }
        }
        Ok(score >= node.beta)
    }

    /// The score of the move that was just made from `node`.
    ///
    /// Every move but the first gets a null window, and a depth that is less by `reduction`. If it
    /// beats alpha, it is searched again at full depth, and then with the full window.
    #[inline(always)]
    fn score_move_made(&mut self, node: &Node, mut reduction: i32) -> Result<i32, Stopped> {
        let mut beta = node.alpha + 1;
        if node.searched == 0 {
            beta = node.beta;
            reduction = NO_REDUCTION;
        }
        loop {
            let depth = node.depth - 1 - reduction;
            let score = -self.search(depth, node.ply + 1, -beta, -node.alpha)?;
            if score <= node.alpha {
                return Ok(score);
            }

            if reduction > NO_REDUCTION {
                reduction = NO_REDUCTION;
            } else if beta < node.beta && score < node.beta {
                beta = node.beta;
            } else {
                return Ok(score);
            }
        }
    }

    /// Remembers that `mv` caused a cutoff, if it is quiet, so that other nodes try it early.
    fn update_killers_and_history(&mut self, node: &Node, mv: Move) {
        if self.budgeted.position.ordering_score(mv) > 0 {
            return;
        }
        let killers = &mut self.tables.killers[node.ply];
        if killers[0] != mv {
            killers[1] = killers[0];
            killers[0] = mv;
        }

        let bonus = (node.depth * node.depth) as i16;
        let history = &mut self.tables.history[self.budgeted.position.history_index(mv)];
        *history = history.saturating_add(bonus);
    }

    /// Quiescence search: the score once the forcing moves have been played out.
    #[inline(always)]
    fn quiesce(&mut self, ply: usize, alpha: i32, beta: i32) -> Result<i32, Stopped> {
        let stand_pat = self.budgeted.position.evaluate();
        let in_check = self.budgeted.position.in_check();
        if ply >= MAX_PLY || (stand_pat >= beta && !in_check) {
            return Ok(stand_pat);
        }
        let best = if in_check { -INFINITY } else { stand_pat };
        self.quiesce_moves(ply, alpha, beta, best)
    }

    /// Tries to improve on the stand-pat score `best` with forcing moves. A side in check cannot
    /// stand pat, so its `best` is `-INFINITY` and its quiet moves are searched too.
    fn quiesce_moves(
        &mut self,
        ply: usize,
        alpha: i32,
        beta: i32,
        mut best: i32,
    ) -> Result<i32, Stopped> {
        let mut needs_quiet_moves = best == -INFINITY;
        self.list_forcing_moves(ply);
        while best < beta {
            if let Some(mv) = self.tables.pickers[ply].next() {
                if self.budgeted.make(mv)? {
                    let score = -self.quiesce(ply + 1, -beta, -alpha.max(best))?;
                    best = best.max(score);
                    self.budgeted.position.unmake();
                }
            } else if needs_quiet_moves {
                needs_quiet_moves = false;
                self.list_quiet_moves(ply);
            } else {
                break;
            }
        }

        if best == -INFINITY {
            return Ok(self.budgeted.position.score_without_moves(ply));
        }
        Ok(best)
    }

    /// Fills the picker of `ply` with the forcing moves, by their ordering scores.
    #[inline(always)]
    fn list_forcing_moves(&mut self, ply: usize) {
        let position = &*self.budgeted.position;
        let picker = empty_picker(&mut self.tables.pickers, ply);
        position.forcing_moves(&mut picker.list);
        picker.score_moves(|mv| position.ordering_score(mv));
    }

    /// Fills the picker of `ply` with the quiet moves, by their history scores.
    fn list_quiet_moves(&mut self, ply: usize) {
        let position = &*self.budgeted.position;
        let picker = empty_picker(&mut self.tables.pickers, ply);
        position.quiet_moves(&mut picker.list);
        picker.score_moves(|mv| self.tables.history[position.history_index(mv)].into());
    }
}

/// The picker of `ply`, with an empty list. Pickers are added as the search first reaches a ply.
#[inline(always)]
fn empty_picker(pickers: &mut Vec<MovePicker>, ply: usize) -> &mut MovePicker {
    if ply >= pickers.len() {
        pickers.resize_with(ply + 8, MovePicker::default);
    }
    let picker = &mut pickers[ply];
    picker.list.clear();
    picker
}
