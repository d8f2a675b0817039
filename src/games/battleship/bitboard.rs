//! Bitboards: sets of cells with one bit for each cell, in row-major order.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, Sub};

use super::cell::MAX_SIDE;

/// The number of words for a board of up to 128 cells. The hot loops are also compiled for this
/// smaller size.
pub const SMALL_WORDS: usize = 2;

/// The number of words for the largest board.
pub const MAX_WORDS: usize = (MAX_SIDE * MAX_SIDE).div_ceil(64);

/// A set of cell indices, in `W` words of 64 bits. `-` is the difference of two sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bitboard<const W: usize = MAX_WORDS>([u64; W]);

impl<const W: usize> Bitboard<W> {
    pub const EMPTY: Self = Self([0; W]);

    /// The part of the set that fits in `N` words.
    #[inline(always)]
    pub fn truncate<const N: usize>(&self) -> Bitboard<N> {
        Bitboard(from_fn(|word| self.0[word]))
    }

    #[inline(always)]
    pub fn contains(&self, index: usize) -> bool {
        (self.0[index / 64] >> (index % 64)) & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        // One test of all the words together is faster than a branch for each.
        let union = self.0.iter().fold(0, |union, word| union | word);
        union == 0
    }

    #[inline(always)]
    pub fn intersects(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// This set, or `other` if this one is empty.
    #[inline(always)]
    pub fn or_else(self, other: Self) -> Self {
        if self.is_empty() { other } else { self }
    }

    /// Every index raised by `step`, which is from 1 to 63.
    #[inline(always)]
    pub fn shift_up(self, step: usize) -> Self {
        let carry = |word: usize| if word > 0 { self.0[word - 1] >> (64 - step) } else { 0 };
        Self(from_fn(|word| (self.0[word] << step) | carry(word)))
    }

    /// Every index lowered by `step`, which is from 1 to 63.
    #[inline(always)]
    pub fn shift_down(self, step: usize) -> Self {
        let carry = |word: usize| if word + 1 < W { self.0[word + 1] << (64 - step) } else { 0 };
        Self(from_fn(|word| (self.0[word] >> step) | carry(word)))
    }

    /// The indices, lowest first.
    #[inline(always)]
    pub fn indices(self) -> impl Iterator<Item = usize> {
        let mut word = 0;
        let mut unvisited = self.0[0];
        std::iter::from_fn(move || {
            while unvisited == 0 {
                word += 1;
                unvisited = *self.0.get(word)?;
            }
            let index = word * 64 + unvisited.trailing_zeros() as usize;
            unvisited &= unvisited - 1;
            Some(index)
        })
    }

    /// The members whose `score` is the highest.
    #[inline(always)]
    pub fn max_by_score(self, score: impl Fn(usize) -> u64) -> Self {
        let top = self.indices().map(&score).max().unwrap_or(0);
        let mut best = Self::EMPTY;
        for index in self.indices() {
            let is_best = score(index) == top;
            best.0[index / 64] |= u64::from(is_best) << (index % 64);
        }
        best
    }
}

impl<const W: usize> FromIterator<usize> for Bitboard<W> {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        let mut set = Self::EMPTY;
        for index in indices {
            set.insert(index);
        }
        set
    }
}

/// Implements a binary operator on bitboards, given what it does to a word of each.
macro_rules! word_by_word {
    ($operator:ident, $method:ident, |$a:ident, $b:ident| $word:expr) => {
        impl<const W: usize> $operator for Bitboard<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for word in 0..W {
                    let $a = self.0[word];
                    let $b = other.0[word];
                    self.0[word] = $word;
                }
                self
            }
        }
    };
}

word_by_word!(BitAnd, bitand, |a, b| a & b);
word_by_word!(BitOr, bitor, |a, b| a | b);
word_by_word!(BitXor, bitxor, |a, b| a ^ b);
word_by_word!(Sub, sub, |a, b| a & !b);
