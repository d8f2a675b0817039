//! The transposition table.

use super::{Key, Move, NO_MOVE, WIN_THRESHOLD};
use crate::game_api::Limits;

/// Whether a stored score is exact, a lower bound or an upper bound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    Exact,
    Lower,
    Upper,
}

#[derive(Clone, Copy)]
pub struct Entry<K> {
    pub key: K,
    pub score: i32,
    pub mv: Move,
    pub depth: u8,
    pub bound: Bound,
}

#[derive(Clone, Default)]
pub struct TranspositionTable<K>(Vec<Entry<K>>);

impl<K: Key> TranspositionTable<K> {
    /// Empties the table and sizes it to the limits, so a small search clears a small table.
    pub fn reset(&mut self, limits: Limits) {
        let by_nodes = limits.nodes.map_or(u64::MAX, |nodes| nodes / 4);
        let by_depth = limits.depth.map_or(u64::MAX, |depth| 8u64.saturating_pow(depth));
        let slots = by_nodes.min(by_depth).clamp(16, 1 << 20).next_power_of_two();
        let key = K::default();
        self.0.clear();
        self.0.resize(
            slots as usize,
            Entry { key, score: 0, mv: NO_MOVE, depth: 0, bound: Bound::Upper },
        );
    }

    #[inline]
    pub fn probe(&self, key: K, ply: usize) -> Option<Entry<K>> {
        let entry = self.0[key.low_bits() & (self.0.len() - 1)];
        (entry.key == key)
            .then(|| Entry { score: shift_win_score(entry.score, -(ply as i32)), ..entry })
    }

    #[inline]
    pub fn store(&mut self, entry: Entry<K>, ply: usize) {
        let slot = entry.key.low_bits() & (self.0.len() - 1);
        self.0[slot] = Entry { score: shift_win_score(entry.score, ply as i32), ..entry };
    }
}

/// Wins are stored by their distance from the entry's position, not from the root.
#[inline]
fn shift_win_score(score: i32, plies: i32) -> i32 {
    if score.abs() > WIN_THRESHOLD { score + plies * score.signum() } else { score }
}
