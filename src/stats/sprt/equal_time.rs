//! The SPRT of players whose budgets were scaled to equal time, by a measurement that has an error.
//!
//! If the candidate has a little more time than the baseline, every game is biased alike, and no
//! number of games averages that out. So the measurement enters the likelihood itself.

use std::f64::consts::LN_2;

use serde::{Deserialize, Serialize};

use super::{HYPOTHESES, MAX_NORMALIZED, Model, Sprt};
use crate::stats::{Counts, elo, games, moments, regularized};

/// The most Elo that twice the time is taken to be worth. It is odds of ten to one.
pub const ELO_PER_DOUBLING: f64 = 400.0;

/// More games are of no use once their standard error is this share of the measurement's.
const NEGLIGIBLE_SHARE: f64 = 1.0 / 3.0;

/// The games that are played without a measurement, only to catch the fault that prevented it.
const GAMES_WITHOUT_MEASUREMENT: u64 = 400;

/// The least standard deviation of a game's score at which Elo is converted to normalized Elo.
const MIN_DEVIATION: f64 = 0.2;

/// The candidate's scaled budget, and how nearly it takes the baseline's time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EqualTime {
    /// The nodes that the user gave the candidate.
    pub declared_nodes: u64,
    /// The nodes that it plays with.
    pub nodes: u64,
    /// The candidate's CPU time over the baseline's, measured with the budgets that they play with.
    pub time_ratio: f64,
    /// The standard error of the logarithm of `time_ratio`.
    pub error: f64,
    /// How many positions `time_ratio` was measured on. It is 0 if a player failed meanwhile.
    pub positions: u64,
    pub blocks: u64,
}

/// The log-likelihood ratios under the biases that are hardest on a pass, and on a fail.
struct Extremes {
    for_pass: f64,
    for_fail: f64,
}

impl EqualTime {
    /// What stands for a measurement that a player's fault has prevented.
    pub fn unmeasured(nodes: u64) -> Self {
        Self { declared_nodes: nodes, nodes, time_ratio: 1.0, error: 0.0, positions: 0, blocks: 0 }
    }

    pub fn is_measured(&self) -> bool {
        self.positions > 0
    }

    /// The candidate's CPU time over the baseline's, had its budget not been scaled, and were its
    /// time in proportion to its nodes. It is only reported.
    pub fn ratio(&self) -> f64 {
        self.time_ratio * self.declared_nodes as f64 / self.nodes as f64
    }

    /// The ends of the 95% interval of [`Self::ratio`].
    pub fn ratio_bounds(&self) -> [f64; 2] {
        [-elo::Z95, elo::Z95].map(|errors| self.ratio() * libm::exp(errors * self.error))
    }

    /// The most Elo that the candidate may owe to the difference in time that is left. It is negative
    /// if the candidate has less time.
    pub fn elo_bias(&self) -> f64 {
        ELO_PER_DOUBLING * libm::log2(self.time_ratio)
    }

    /// The most Elo that one standard error of the measurement may be worth.
    pub fn elo_error(&self) -> f64 {
        ELO_PER_DOUBLING * self.error / LN_2
    }

    /// The log-likelihood ratio of `sprt`. Of all that a bias from none to [`Self::elo_bias`] gives, it
    /// is the nearest to zero.
    pub(super) fn llr(&self, sprt: &Sprt, counts: &(impl Counts + ?Sized)) -> f64 {
        let Extremes { for_pass, for_fail } = self.extremes(sprt, counts);
        if for_pass > 0.0 { for_pass } else { for_fail.min(0.0) }
    }

    /// Whether it is the measurement, and no lack of games, that keeps `sprt` from a verdict.
    pub(super) fn prevents_verdict(&self, sprt: &Sprt, counts: &(impl Counts + ?Sized)) -> bool {
        if !self.is_measured() {
            return games(counts) >= GAMES_WITHOUT_MEASUREMENT;
        }
        let Extremes { for_pass, for_fail } = self.extremes(sprt, counts);
        let (lower, upper) = sprt.bounds();
        let depends_on_bias = for_pass <= lower && for_fail >= upper;

        let (score, variance) = moments(&regularized(counts));
        let samples = counts.samples().max(1);
        let scatter = elo::SCALE * (variance / samples as f64).sqrt() / (score * (1.0 - score));
        let error_of_games = scatter.max(elo::min_error(score, samples) / elo::Z95);
        depends_on_bias || error_of_games < NEGLIGIBLE_SHARE * self.elo_error()
    }

    fn extremes(&self, sprt: &Sprt, counts: &(impl Counts + ?Sized)) -> Extremes {
        if !self.is_measured() {
            return Extremes { for_pass: 0.0, for_fail: 0.0 };
        }
        let weights = regularized(counts);
        let games_per_sample = counts.games_per_sample() as f64;
        let (score, variance) = moments(&weights);
        let deviation = (games_per_sample * variance).sqrt();
        let (observed, per_elo, limit) = match sprt.model {
            Model::Logistic => (elo::from_score(score), 1.0, *HYPOTHESES.end()),
            Model::Normalized => (
                2.0 * elo::SCALE * (score - 0.5) / deviation,
                0.5 / deviation.max(MIN_DEVIATION),
                MAX_NORMALIZED,
            ),
        };

        // A hypothesis at the distance d from the games loses d² / 2v of log-likelihood, where v is
        // their variance. The measurement's variance adds to v, so the losses combine as reciprocals.
        let error = per_elo * self.elo_error();
        let loss = |hypothesis: f64| {
            let by_games = sprt.divergence(&weights, games_per_sample, hypothesis).max(0.0);
            let squared_distance = (hypothesis - observed) * (hypothesis - observed);
            let divisor = squared_distance + 2.0 * error * error * by_games;
            if divisor > 0.0 { by_games * squared_distance / divisor } else { 0.0 }
        };
        let llr_with = |bias: f64| {
            let [elo0, elo1] = [sprt.elo0, sprt.elo1].map(|elo| elo + per_elo * bias);
            let can_be_tested = elo0 >= -limit && elo1 <= limit;
            if can_be_tested { loss(elo0) - loss(elo1) } else { 0.0 }
        };
        let bias = self.elo_bias();
        Extremes { for_pass: llr_with(bias.max(0.0)), for_fail: llr_with(bias.min(0.0)) }
    }
}
