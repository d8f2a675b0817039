//! Gaussian process regression of strength on the setting, from the games at some settings.
//!
//! The likelihood is logistic, so the posterior is a Laplace approximation. The curve's roughness
//! is not known in advance: it is fitted under several priors, and the posteriors are averaged with
//! weights in proportion to their marginal likelihoods (Bayesian model averaging).
//!
//! The priors are fitted in parallel, and averaged in their given order, so the result does not
//! depend on the number of threads. Matrix products are written out as loops. The last digits of
//! nalgebra's products depend on the processor, and could change which setting becomes a rung.

use libm::{exp, log, log1p};
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};
use rayon::prelude::*;

use super::curve::Curve;
use super::observations::Observations;
use crate::stats::elo::{SCALE, to_score};

/// A prior whose marginal likelihood is under this share of the best is left out of the average.
const MIN_WEIGHT: f64 = 0.01;

/// Newton's method stops once a step raises the log posterior by less than this.
const MIN_GAIN: f64 = 0.01;

/// How many lengths of a Newton step are tried, each half of the one before.
const STEP_LENGTHS: u32 = 20;

/// The least variance assumed for a game's score, which keeps a lopsided match's noise finite.
const MIN_GAME_VARIANCE: f64 = 1e-4;

/// The games between players `a` and `b`, as the fit needs them.
struct Match {
    a: usize,
    b: usize,
    /// The share of the points that `a` took.
    score: f64,
    /// The effective sample size: the number of independent games without draws that would be as
    /// informative.
    weight: f64,
    /// The Elo on the curve that make one Elo in this match.
    stretch: f64,
}

impl Match {
    /// The log-likelihood of this match's score if `a` is `gap` Elo stronger than `b`. This form of
    /// `score * x - ln(1 + exp(x))` does not overflow.
    fn ln_likelihood(&self, gap: f64) -> f64 {
        let log_odds = gap / (SCALE * self.stretch);
        self.weight * (self.score * log_odds - log_odds.max(0.0) - log1p(exp(-log_odds.abs())))
    }
}

/// The average of the posteriors under the `priors`, given the `observations`.
pub fn fit(priors: &[Curve], observations: &Observations) -> Curve {
    let dispersion = observations.dispersion();
    let matches: Vec<Match> = observations
        .results()
        .map(|result| Match {
            a: result.matchup.upper,
            b: result.matchup.lower,
            score: result.score,
            weight: result.games / dispersion,
            stretch: observations.stretch(result.matchup.upper),
        })
        .collect();

    let fits: Vec<LaplaceFit> =
        priors.par_iter().filter_map(|prior| LaplaceFit::new(prior, &matches)).collect();
    let best = fits.iter().map(|fit| fit.ln_marginal_likelihood).fold(f64::MIN, f64::max);

    let posteriors: Vec<WeightedCurve> = fits
        .par_iter()
        .filter_map(|fit| {
            let weight = exp(fit.ln_marginal_likelihood - best);
            (weight > MIN_WEIGHT).then(|| WeightedCurve { weight, curve: fit.posterior(&matches) })
        })
        .collect();
    if posteriors.is_empty() { priors[0].clone() } else { mixture(&posteriors) }
}

/// One component of a mixture. The weights need not sum to 1.
struct WeightedCurve {
    weight: f64,
    curve: Curve,
}

/// The normal distribution with the mean and the covariance of a mixture.
fn mixture(parts: &[WeightedCurve]) -> Curve {
    let total: f64 = parts.iter().map(|part| part.weight).sum();
    let elo: DVector<f64> = parts.iter().map(|part| &part.curve.elo * (part.weight / total)).sum();

    // The law of total covariance: each part adds its own covariance, and the outer product of its
    // mean's offset from the overall mean.
    let mut covariance = DMatrix::zeros(elo.len(), elo.len());
    for part in parts {
        let share = part.weight / total;
        let offset = &part.curve.elo - &elo;
        covariance += &part.curve.covariance * share;
        covariance.ger(share, &offset, &offset, 1.0);
    }
    Curve { elo, covariance }
}

/// One prior, restricted to the Elo gaps of the matches. The fit solves for those gaps, because
/// there are fewer matches than settings.
///
/// A candidate solution is a vector of *dual coefficients*, one for each match. Its gaps are
/// `prior_gaps + kernel * coefficients`.
struct GapModel<'a> {
    matches: &'a [Match],
    /// The prior mean of each match's gap.
    prior_gaps: DVector<f64>,
    /// The prior covariance of the matches' gaps.
    kernel: DMatrix<f64>,
}

/// The logistic likelihood near one candidate solution, approximated by Gaussian noise.
struct Linearization {
    /// The factorization of the kernel with each match's noise variance added to its diagonal.
    cholesky: Cholesky<f64, Dyn>,
    /// For each match, the gap that its score suggests, less its prior mean.
    residuals: DVector<f64>,
    /// The sum of the logarithms of the noise variances.
    ln_det_noise: f64,
}

impl<'a> GapModel<'a> {
    fn new(prior: &Curve, matches: &'a [Match]) -> Self {
        let covariance = &prior.covariance;
        let kernel = DMatrix::from_fn(matches.len(), matches.len(), |row, column| {
            let one = &matches[row];
            let other = &matches[column];
            covariance[(one.a, other.a)]
                - covariance[(one.a, other.b)]
                - covariance[(one.b, other.a)]
                + covariance[(one.b, other.b)]
        });
        let prior_gaps =
            DVector::from_fn(matches.len(), |at, _| prior.gap(matches[at].a, matches[at].b));
        Self { matches, prior_gaps, kernel }
    }

    fn gaps(&self, coefficients: &DVector<f64>) -> DVector<f64> {
        DVector::from_fn(self.matches.len(), |at, _| {
            self.prior_gaps[at] + self.kernel.column(at).dot(coefficients)
        })
    }

    /// The logarithm of the posterior density, apart from a constant.
    fn ln_posterior(&self, coefficients: &DVector<f64>) -> f64 {
        let gaps = self.gaps(coefficients);
        let ln_likelihood: f64 =
            self.matches.iter().zip(&gaps).map(|(played, &gap)| played.ln_likelihood(gap)).sum();
        ln_likelihood - coefficients.dot(&(gaps - &self.prior_gaps)) / 2.0
    }

    /// `None` if rounding has left the system without a Cholesky factorization.
    fn linearize(&self, coefficients: &DVector<f64>) -> Option<Linearization> {
        let gaps = self.gaps(coefficients);
        let mut system = self.kernel.clone();
        let mut residuals = &gaps - &self.prior_gaps;
        let mut ln_det_noise = 0.0;
        for (at, played) in self.matches.iter().enumerate() {
            let expected_score = to_score(gaps[at] / played.stretch);
            let scale = SCALE * played.stretch;
            let game_variance = (expected_score * (1.0 - expected_score)).max(MIN_GAME_VARIANCE);
            let noise_variance = scale * scale / (played.weight * game_variance);
            system[(at, at)] += noise_variance;
            residuals[at] += scale * (played.score - expected_score) / game_variance;
            ln_det_noise += log(noise_variance);
        }
        Some(Linearization { cholesky: system.cholesky()?, residuals, ln_det_noise })
    }
}

/// The Laplace approximation of the posterior under one prior.
struct LaplaceFit<'a> {
    prior: &'a Curve,
    /// The dual coefficients of the posterior mode, as [`GapModel`] defines them.
    coefficients: DVector<f64>,
    /// The factorization from the last [`Linearization`].
    cholesky: Cholesky<f64, Dyn>,
    ln_marginal_likelihood: f64,
}

impl<'a> LaplaceFit<'a> {
    /// Finds the posterior mode by Newton's method with step halving.
    fn new(prior: &'a Curve, matches: &[Match]) -> Option<Self> {
        let model = GapModel::new(prior, matches);
        let mut coefficients = DVector::zeros(matches.len());
        let mut ln_posterior = model.ln_posterior(&coefficients);
        loop {
            let Linearization { cholesky, residuals, ln_det_noise } =
                model.linearize(&coefficients)?;
            let step = cholesky.solve(&residuals) - &coefficients;

            let mut gain = 0.0;
            for halvings in 0..STEP_LENGTHS {
                let trial = &coefficients + &step / f64::from(1 << halvings);
                let trial_ln_posterior = model.ln_posterior(&trial);
                if trial_ln_posterior >= ln_posterior {
                    gain = trial_ln_posterior - ln_posterior;
                    ln_posterior = trial_ln_posterior;
                    coefficients = trial;
                    break;
                }
            }

            if gain < MIN_GAIN {
                let half_ln_det_system: f64 =
                    cholesky.l_dirty().diagonal().iter().map(|&root| log(root)).sum();
                let ln_marginal_likelihood = ln_posterior - half_ln_det_system + ln_det_noise / 2.0;
                return Some(Self { prior, coefficients, cholesky, ln_marginal_likelihood });
            }
        }
    }

    /// The posterior of all ratings, including those of settings that have not played.
    fn posterior(&self, matches: &[Match]) -> Curve {
        let Curve { mut elo, mut covariance } = self.prior.clone();
        let players = elo.len();

        // The prior covariance of each match's gap with each player's rating.
        let mut cross = DMatrix::from_fn(matches.len(), players, |at, player| {
            covariance[(player, matches[at].a)] - covariance[(player, matches[at].b)]
        });
        for player in 0..players {
            elo[player] += cross.column(player).dot(&self.coefficients);
        }

        // With `V = L⁻¹ cross`, the posterior covariance is the prior's less `VᵀV`.
        self.cholesky.l_dirty().solve_lower_triangular_mut(&mut cross);
        for i in 0..players {
            for j in 0..=i {
                covariance[(j, i)] -= cross.column(i).dot(&cross.column(j));
                covariance[(i, j)] = covariance[(j, i)];
            }
        }
        Curve { elo, covariance }
    }
}
