//! The curve of strength: what is believed about the ratings of all players.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

/// A multivariate normal distribution of the players' ratings, prior or posterior. The first
/// setting's rating is fixed at 0.
#[derive(Clone)]
pub struct Curve {
    pub elo: DVector<f64>,
    pub covariance: DMatrix<f64>,
}

/// One term of a weighted sum of ratings.
#[derive(Clone, Copy)]
pub struct Term {
    pub player: usize,
    pub weight: f64,
}

impl Term {
    pub const fn new(player: usize, weight: f64) -> Self {
        Self { player, weight }
    }
}

impl Curve {
    /// How much stronger player `a` is than player `b`.
    pub fn gap(&self, a: usize, b: usize) -> f64 {
        self.elo[a] - self.elo[b]
    }

    /// The standard error of the gap between players `a` and `b`.
    pub fn gap_error(&self, a: usize, b: usize) -> f64 {
        self.variance(&[Term::new(a, 1.0), Term::new(b, -1.0)]).sqrt()
    }

    /// The one of the first `settings` players whose rating is nearest to that of `player`.
    pub fn nearest(&self, player: usize, settings: usize) -> usize {
        self.nearest_to(self.elo[player], 0..settings).unwrap_or(0)
    }

    /// The one of these `settings` whose rating is nearest to `elo`.
    pub fn nearest_to(&self, elo: f64, settings: Range<usize>) -> Option<usize> {
        let distance = |setting: usize| (self.elo[setting] - elo).abs();
        settings.min_by(|&one, &other| distance(one).total_cmp(&distance(other)))
    }

    /// The variance of a weighted sum of ratings.
    pub fn variance(&self, terms: &[Term]) -> f64 {
        let mut variance = 0.0;
        for row in terms {
            let mut row_sum = 0.0;
            for column in terms {
                row_sum +=
                    row.weight * column.weight * self.covariance[(row.player, column.player)];
            }
            variance += row_sum;
        }
        // Rounding can leave a variance of 0 slightly negative.
        f64::max(variance, 0.0)
    }
}
