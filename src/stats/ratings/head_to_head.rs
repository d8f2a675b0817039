//! The results between two players, as the fit of the ratings takes them.

use crate::stats::{Counts, Histogram, Pentanomial, sum};

/// The results of player `a` against player `b`.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeadToHead {
    pub a: usize,
    pub b: usize,
    pub pairs: Pentanomial,
    /// The losses, draws and wins that are part of no pair.
    pub singles: [u64; 3],
    /// The moments of the scores of rounds at a larger table: their number, their sum, and the sum of
    /// their squares. A round weighs as a pair does.
    pub rounds: [f64; 3],
}

impl HeadToHead {
    pub fn new(a: usize, b: usize, scores: &Histogram) -> Self {
        if let Some(pairs) = scores.pentanomial() {
            return Self { a, b, pairs, ..Self::default() };
        }
        let weights = scores.weights();
        let count = sum(&weights, |_| 1.0);
        let total = sum(&weights, |score| score);
        let squares = sum(&weights, |score| score * score);
        Self { a, b, rounds: [count, total, squares], ..Self::default() }
    }

    pub fn games(&self) -> u64 {
        2 * self.pairs_and_rounds() + self.singles.iter().sum::<u64>()
    }

    /// The one of `a` and `b` that is not `player`.
    pub fn opponent_of(&self, player: usize) -> usize {
        if player == self.a { self.b } else { self.a }
    }

    /// The points of `a`.
    pub fn points(&self) -> f64 {
        let [_, draws, wins] = self.singles.map(|count| count as f64);
        let [_, of_rounds, _] = self.rounds;
        2.0 * (self.sum_over_pairs(|score| score) + of_rounds) + draws / 2.0 + wins
    }

    /// The sum of squared residuals, in points, if each game has the `expected` score. A pair is
    /// one observation, and so is a single game.
    pub fn squared_residuals(&self, expected: f64) -> f64 {
        let square = |score: f64| (score - expected) * (score - expected);
        let singles = self.singles.iter().zip([0.0, 0.5, 1.0]);
        let of_singles: f64 = singles.map(|(&count, score)| count as f64 * square(score)).sum();
        let [count, total, squares] = self.rounds;
        let of_rounds = (squares - 2.0 * expected * total + count * expected * expected).max(0.0);
        4.0 * (self.sum_over_pairs(square) + of_rounds) + of_singles
    }

    /// The number of independent observations: pairs, rounds and single games.
    pub(super) fn observations(&self) -> u64 {
        self.pairs_and_rounds() + self.singles.iter().sum::<u64>()
    }

    /// The share of the points that went to `a`.
    pub(super) fn score(&self) -> f64 {
        self.points() / self.games() as f64
    }

    fn pairs_and_rounds(&self) -> u64 {
        let [rounds, ..] = self.rounds;
        self.pairs.iter().sum::<u64>() + rounds as u64
    }

    /// The sum over the pairs of a `figure` of their score, which is from 0 to 1.
    fn sum_over_pairs(&self, figure: impl Fn(f64) -> f64) -> f64 {
        sum(&self.pairs.map(|count| count as f64), figure)
    }
}
