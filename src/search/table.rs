//! The transposition table, which remembers the results of positions that were searched already.

use super::moves::{Move, NO_MOVE};
use super::position::Key;
use super::score::is_decisive;
use crate::game_api::Limits;

const MIN_SLOTS: u64 = 16;
const MAX_SLOTS: u64 = 1 << 20;

/// Most nodes are leaves, which are not stored, so a slot for every fourth node is enough.
const NODES_PER_SLOT: u64 = 4;

/// A search to a depth of `d` gets `GROWTH_PER_PLY ^ d` slots.
const GROWTH_PER_PLY: u64 = 8;

/// Whether a stored score is exact, a lower bound or an upper bound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    Exact,
    Lower,
    Upper,
}

/// The result of searching one position.
#[derive(Clone, Copy)]
pub struct Entry<K> {
    pub key: K,
    pub score: i32,
    /// The best move, or [`NO_MOVE`] if none beat alpha.
    pub mv: Move,
    pub depth: u8,
    pub bound: Bound,
}

impl<K> Entry<K> {
    /// Whether this entry shows on which side of `beta` a search to `depth` would end.
    #[inline(always)]
    pub fn settles(&self, depth: i32, beta: i32) -> bool {
        let useless_bound = if self.score >= beta { Bound::Upper } else { Bound::Lower };
        i32::from(self.depth) >= depth && self.bound != useless_bound
    }
}

/// A hash table in which a new entry always replaces the old one in its slot.
#[derive(Clone, Default)]
pub struct TranspositionTable<K> {
    /// The length is a power of two.
    slots: Vec<Entry<K>>,
}

impl<K: Key> TranspositionTable<K> {
    /// Empties the table and sizes it to the limits, so a small search clears a small table.
    pub fn reset(&mut self, limits: Limits) {
        let by_nodes = limits.nodes.map_or(u64::MAX, |nodes| nodes / NODES_PER_SLOT);
        let by_depth = limits.depth.map_or(u64::MAX, |depth| GROWTH_PER_PLY.saturating_pow(depth));
        let size = by_nodes.min(by_depth).clamp(MIN_SLOTS, MAX_SLOTS).next_power_of_two();

        let unused =
            Entry { key: K::default(), score: 0, mv: NO_MOVE, depth: 0, bound: Bound::Upper };
        self.slots.clear();
        self.slots.resize(size as usize, unused);
    }

    /// The entry for the position with this `key`, which is `ply` moves below the root.
    #[inline]
    pub fn probe(&self, key: K, ply: usize) -> Option<Entry<K>> {
        let entry = self.slots[self.slot_of(key)];
        if entry.key != key {
            return None;
        }
        Some(Entry { score: shift_win_score(entry.score, -(ply as i32)), ..entry })
    }

    /// Stores the entry for a position that is `ply` moves below the root.
    #[inline]
    pub fn store(&mut self, entry: Entry<K>, ply: usize) {
        let slot = self.slot_of(entry.key);
        self.slots[slot] = Entry { score: shift_win_score(entry.score, ply as i32), ..entry };
    }

    #[inline(always)]
    fn slot_of(&self, key: K) -> usize {
        key.low_bits() & (self.slots.len() - 1)
    }
}

/// Brings a win or a loss `plies` nearer. The search counts a win's distance from the root, but the
/// table counts it from the entry's position, which may be met again at another ply.
#[inline]
fn shift_win_score(score: i32, plies: i32) -> i32 {
    if is_decisive(score) { score + plies * score.signum() } else { score }
}
