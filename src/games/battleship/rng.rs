//! The bots' random number generator.

use super::bitboard::Bitboard;
use super::cell::Cell;
use super::grid::Grid;
use crate::seed::{Purpose, derive};

/// Random numbers from a request's seed. Seeding an [`Rng`](crate::Rng) would cost as much as a
/// whole move of `density`, and this generator's bias of one part in 2^50 does not matter to a bot.
pub struct FastRng {
    seed: u64,
    draws: u64,
}

impl FastRng {
    pub fn new(seed: u64) -> Self {
        Self { seed, draws: 0 }
    }

    /// A random number in `0..bound`, or 0 if that range is empty.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        self.draws += 1;
        // The bits are a fraction of 2^64, which is scaled to `bound`.
        let bits = derive(self.seed, Purpose::Move, self.draws);
        ((u128::from(bits) * bound as u128) >> 64) as usize
    }

    /// One of `items`, which must not be empty.
    #[inline(always)]
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// A random one of `cells`. Returns a1 if the set is empty, which happens only when no shot is
    /// legal.
    #[inline(always)]
    pub fn pick_cell<const W: usize>(&mut self, grid: &Grid, cells: Bitboard<W>) -> Cell {
        let nth = self.below(cells.count());
        let index = cells.indices().nth(nth).unwrap_or(0);
        grid.cell(index)
    }
}
