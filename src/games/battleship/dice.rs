//! The bots' source of chance.

use super::bits::Bits;
use super::{Cell, View};
use crate::seed::{Purpose, derive};

/// Draws from a request's seed. Starting an [`Rng`](crate::Rng) would cost as much as a whole move
/// of `density`, and a bot can bear a bias of one part in 2^50.
pub struct Dice {
    seed: u64,
    draws: u64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { seed, draws: 0 }
    }

    /// A draw from `0..bound`, or 0 if that range is empty.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        self.draws += 1;
        ((u128::from(derive(self.seed, Purpose::Move, self.draws)) * bound as u128) >> 64) as usize
    }

    /// One of `items`, which must not be empty.
    #[inline(always)]
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// One of `cells`. They are none only when no shot is legal, and then it is a1.
    #[inline(always)]
    pub fn shot<const W: usize>(&mut self, view: &View, cells: Bits<W>) -> Cell {
        view.rules().grid().cell(cells.indices().nth(self.below(cells.count())).unwrap_or(0))
    }
}
