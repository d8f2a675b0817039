//! Bitboards: sets of cells with one bit for each cell, in row-major order.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, Sub};

use super::cell::MAX_SIDE;

/// The number of words for a board of up to 128 cells. The hot loops are also compiled for this
/// smaller size.
pub const SMALL_WORDS: usize = 2;

/// The number of words for the largest board.
pub const MAX_WORDS: usize = (MAX_SIDE * MAX_SIDE).div_ceil(64);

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
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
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
        Self(from_fn(|word| self.0[word] << step | carry(word)))
    }

    /// Every index lowered by `step`, which is from 1 to 63.
    #[inline(always)]
    pub fn shift_down(self, step: usize) -> Self {
        let carry = |word: usize| if word + 1 < W { self.0[word + 1] << (64 - step) } else { 0 };
        Self(from_fn(|word| self.0[word] >> step | carry(word)))
    }

    /// The indices, lowest first.
    #[inline(always)]
    pub fn indices(self) -> impl Iterator<Item = usize> {
        let (mut word, mut rest) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while rest == 0 {
                word += 1;
                rest = *self.0.get(word)?;
            }
            let index = word * 64 + rest.trailing_zeros() as usize;
            rest &= rest - 1;
            Some(index)
        })
    }

    /// The members whose `score` is the highest.
    #[inline(always)]
    pub fn max_by_score(self, score: impl Fn(usize) -> u64) -> Self {
        let top = self.indices().map(&score).max().unwrap_or(0);
        let mut best = Self::EMPTY;
        for index in self.indices() {
            best.0[index / 64] |= u64::from(score(index) == top) << (index % 64);
        }
        best
    }
}

impl<const W: usize> FromIterator<usize> for Bitboard<W> {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        let mut set = Self::EMPTY;
        indices.into_iter().for_each(|index| set.insert(index));
        set
    }
}

macro_rules! word_by_word {
    ($operator:ident, $method:ident, |$a:ident, $b:ident| $word:expr) => {
        impl<const W: usize> $operator for Bitboard<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for word in 0..W {
                    let ($a, $b) = (self.0[word], other.0[word]);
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
