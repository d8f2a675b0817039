//! The figures that describe one pairing: its score, its bounds and its Elo.

use serde::Serialize;
use statrs::distribution::{Beta, ContinuousCDF};

use super::early_stopping::ScoreEstimate;
use super::elo::{self, SCALE, Z95};
use super::fishtest::{self, likelihood_of_superiority};
use super::{Counts, bar};
use crate::text::number::percent;

/// The statistics computed from a pairing's pentanomial counts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// The games that count.
    pub games: u64,
    /// The pentanomial: how many pairs scored 0, 1/4, 1/2, 3/4 and 1. All are 0 in self-play, and
    /// with over two sides.
    pub pairs: [u64; 5],
    /// The share of the points.
    pub score: f64,
    /// A one-sided lower confidence bound: the true score is under it with probability at most
    /// alpha.
    pub lower: f64,
    /// The corresponding upper bound.
    pub upper: f64,
    /// The Elo difference. That of a ladder's step is corrected for early stopping.
    pub elo: f64,
    /// Half of the Elo difference's 95% interval. It is Fishtest's, but no smaller than so few games
    /// can justify. After a clean sweep it is infinite, which JSON shows as null.
    pub elo_error: f64,
    /// Whether one side won every game. `elo` is then only a bound: the least that the difference
    /// can be after all wins, and the most after all losses.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub elo_is_bound: bool,
    /// Normalized Elo: the score's distance from a half, in standard deviations of one game, on the
    /// scale of Elo. After a clean sweep it is infinite.
    pub nelo: f64,
    /// Half of the 95% interval of `nelo`.
    pub nelo_error: f64,
    /// The likelihood of superiority, from 0 to 1.
    pub los: f64,
}

impl Figures {
    pub(crate) fn new(counts: &impl Counts, alpha: f64) -> Self {
        let (lower, upper) = bar::bounds(counts, alpha);
        let estimate = fishtest::estimate(counts);
        let pairs = <[f64; 5]>::try_from(&*counts.weights()).unwrap_or_default();
        let mut figures = Self {
            games: super::games(counts),
            pairs: pairs.map(|count| count as u64),
            score: super::score(counts),
            lower,
            upper,
            elo: estimate.elo,
            elo_error: estimate.error,
            elo_is_bound: false,
            nelo: estimate.normalized,
            nelo_error: estimate.normalized_error,
            los: estimate.los,
        };

        let min_error = elo::min_error(figures.score, counts.samples());
        let interval_holds_zero = figures.elo.abs() < figures.elo_error;
        let los_rules_out_zero = (figures.los - 0.5).abs() > 0.475;
        if figures.score == 0.0 || figures.score == 1.0 {
            figures.set_sweep(counts.samples());
        } else if figures.elo_error < min_error {
            figures.set_elo(figures.elo, min_error);
        } else if interval_holds_zero && los_rules_out_zero {
            // Fishtest's two figures contradict each other, so the others follow the interval.
            figures.set_elo(figures.elo, figures.elo_error);
        }
        figures
    }

    /// Takes the Elo from a better estimate of the score than the observed one.
    pub(crate) fn set_estimate(&mut self, estimate: ScoreEstimate) {
        let ScoreEstimate { score, variance } = estimate;
        let error = Z95 * SCALE * variance.sqrt() / (score * (1.0 - score));
        self.set_elo(elo::from_score(score), error.max(self.elo_error));
    }

    /// Sets the Elo, and the other figures that state the same lead in standard errors.
    fn set_elo(&mut self, elo: f64, error: f64) {
        self.elo = elo;
        self.elo_error = error;
        self.los = likelihood_of_superiority(Z95 * elo / error);
        self.nelo = self.nelo_error * elo / error;
    }

    /// A clean sweep shows only that the Elo is beyond a bound. Its likelihood of superiority is the
    /// posterior probability under a uniform prior for the score.
    fn set_sweep(&mut self, samples: u64) {
        let posterior = Beta::new(samples as f64 + 1.0, 1.0);
        let doubt = posterior.map_or(0.5, |posterior| posterior.cdf(0.5));
        self.elo_is_bound = true;
        self.elo_error = f64::INFINITY;
        if self.score == 1.0 {
            self.elo = elo::from_score(self.lower);
            self.nelo = f64::INFINITY;
            self.los = elo::rounded(1.0 - doubt, 8);
        } else {
            self.elo = elo::from_score(self.upper);
            self.nelo = f64::NEG_INFINITY;
            self.los = elo::rounded(doubt, 8);
        }
    }

    /// The sign that goes before `elo` if it is a bound.
    pub(crate) fn bound_sign(&self) -> Option<char> {
        self.elo_is_bound.then_some(if self.score == 1.0 { '>' } else { '<' })
    }

    /// The best estimate of the true score.
    pub(crate) fn expected_score(&self) -> f64 {
        if self.elo_is_bound { self.score } else { elo::to_score(self.elo) }
    }

    /// The bounds on the true score: `61.2% to 75.0%`. They are rounded outwards, so they stay
    /// bounds.
    pub(crate) fn range(&self) -> String {
        let lower = (self.lower * 1e3).floor() / 1e3;
        let upper = (self.upper * 1e3).ceil() / 1e3;
        format!("{} to {}", percent(lower), percent(upper))
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, Discrete};

    use super::*;
    use crate::stats::Pentanomial;

    /// The exact chance that `covers` holds the true Elo, if each pair is won twice with this
    /// `chance`, and is otherwise even.
    fn coverage(pairs: u64, chance: f64, covers: fn(Pentanomial, f64) -> bool) -> f64 {
        let truth = elo::from_score(0.5 + chance / 2.0);
        let wins = Binomial::new(chance, pairs).unwrap();
        let covered = (0..=pairs).filter(|&won| covers([0, 0, pairs - won, 0, won], truth));
        covered.map(|won| wins.pmf(won)).sum()
    }

    #[test]
    fn the_interval_keeps_its_coverage_where_fishtests_does_not() {
        let ours = |pairs, truth: f64| {
            let figures = Figures::new(&pairs, 0.05);
            (figures.elo - truth).abs() <= figures.elo_error
        };
        for pairs in [1, 2, 5, 10, 30, 100] {
            for chance in [0.01, 0.03, 0.1, 0.2, 0.5] {
                let covered = coverage(pairs, chance, ours);
                assert!(covered > 0.92, "{pairs} pairs, {chance}: {covered}");
            }
        }
        let fishtests = |pairs, truth: f64| {
            let estimate = fishtest::estimate(&pairs);
            (estimate.elo - truth).abs() <= estimate.error
        };
        assert!(coverage(10, 0.1, fishtests) < 0.7);
    }

    #[test]
    fn the_likelihood_of_superiority_is_not_sure_while_the_interval_holds_zero() {
        for pairs in [[0, 0, 0, 3, 0], [0, 0, 1, 0, 2], [0, 0, 0, 1, 1], [0, 0, 30, 1, 0]] {
            let figures = Figures::new(&pairs, 0.05);
            assert!(figures.elo < figures.elo_error, "{figures:?}");
            assert!(figures.los < 0.975 && figures.nelo < figures.nelo_error, "{figures:?}");
        }
    }
}
