//! Gaussian process regression of strength on the setting, from the games at some settings.
//!
//! The likelihood is logistic, so the posterior is a Laplace approximation. The curve's roughness
//! is not known in advance: it is fitted under several priors, and the posteriors are averaged with
//! weights in proportion to their marginal likelihoods (Bayesian model averaging).
//!
//! Matrix products are written out as loops. The last digits of nalgebra's products depend on the
//! processor, and could change which setting becomes a rung.

use libm::{exp, log, log1p};
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use super::observations::Observations;
use crate::stats::elo::{SCALE, to_score};

/// A multivariate normal distribution of the players' ratings, prior or posterior. The first
/// setting's rating is fixed at 0.
#[derive(Clone)]
pub struct Curve {
    pub elo: DVector<f64>,
    pub covariance: DMatrix<f64>,
}

/// The games between two players, as the fit needs them.
struct Match {
    a: usize,
    b: usize,
    score: f64,
    /// The effective sample size: the number of independent games without draws that would be as
    /// informative.
    weight: f64,
}

/// The Laplace approximation of the posterior under one prior.
struct LaplaceFit<'a> {
    prior: &'a Curve,
    /// One for each match. At the posterior mode, the Elo gaps of the matches are their prior means
    /// plus the kernel matrix times this vector.
    dual_coefficients: DVector<f64>,
    /// The factorization of the kernel matrix with each match's noise variance added to its
    /// diagonal.
    cholesky: Cholesky<f64, Dyn>,
    ln_marginal_likelihood: f64,
}

impl Curve {
    /// The average of the posteriors under the `priors`. A prior with under 1% of the best marginal
    /// likelihood is left out.
    pub fn fit(priors: Vec<Self>, observations: &Observations) -> Self {
        let dispersion = observations.dispersion();
        let matches: Vec<Match> = observations
            .scores()
            .map(|([a, b], score, games)| Match { a, b, score, weight: games / dispersion })
            .collect();
        let fits: Vec<LaplaceFit> =
            priors.iter().filter_map(|prior| LaplaceFit::new(prior, &matches)).collect();
        let best = fits.iter().map(|fit| fit.ln_marginal_likelihood).fold(f64::MIN, f64::max);
        let weighted = fits.iter().map(|fit| (exp(fit.ln_marginal_likelihood - best), fit));
        let curves: Vec<(f64, Self)> = weighted
            .filter(|(weight, _)| *weight > 0.01)
            .map(|(weight, fit)| (weight, fit.posterior(&matches)))
            .collect();
        if curves.is_empty() { priors[0].clone() } else { Self::mixture(&curves) }
    }

    /// How much stronger `a` is than `b`.
    pub fn gap(&self, a: usize, b: usize) -> f64 {
        self.elo[a] - self.elo[b]
    }

    /// The variance of a weighted sum of ratings.
    pub fn variance(&self, terms: &[(usize, f64)]) -> f64 {
        let row = |&(i, u): &(usize, f64)| -> f64 {
            terms.iter().map(|&(j, v)| u * v * self.covariance[(i, j)]).sum()
        };
        terms.iter().map(row).sum::<f64>().max(0.0)
    }

    /// The standard error of a gap.
    pub fn gap_error(&self, a: usize, b: usize) -> f64 {
        self.variance(&[(a, 1.0), (b, -1.0)]).sqrt()
    }

    /// The normal distribution with the mean and covariance of a weighted mixture.
    fn mixture(curves: &[(f64, Self)]) -> Self {
        let total: f64 = curves.iter().map(|(weight, _)| weight).sum();
        let elo: DVector<f64> =
            curves.iter().map(|(weight, curve)| &curve.elo * (weight / total)).sum();
        let mut covariance = DMatrix::zeros(elo.len(), elo.len());
        for (weight, curve) in curves {
            let offset = &curve.elo - &elo;
            covariance += &curve.covariance * (weight / total);
            covariance.ger(weight / total, &offset, &offset, 1.0);
        }
        Self { elo, covariance }
    }
}

impl<'a> LaplaceFit<'a> {
    /// Finds the posterior mode by Newton's method with step halving. The unknowns are the Elo gaps
    /// of the matches, because there are fewer matches than settings.
    fn new(prior: &'a Curve, matches: &[Match]) -> Option<Self> {
        let (count, covariance) = (matches.len(), &prior.covariance);
        let kernel = DMatrix::from_fn(count, count, |i, j| {
            let (one, two) = (&matches[i], &matches[j]);
            covariance[(one.a, two.a)] - covariance[(one.a, two.b)] - covariance[(one.b, two.a)]
                + covariance[(one.b, two.b)]
        });
        let prior_gaps = DVector::from_fn(count, |at, _| prior.gap(matches[at].a, matches[at].b));
        let gaps = |dual_coefficients: &DVector<f64>| {
            DVector::from_fn(count, |at, _| {
                prior_gaps[at] + kernel.column(at).dot(dual_coefficients)
            })
        };
        let ln_posterior = |dual_coefficients: &DVector<f64>| {
            let gaps = gaps(dual_coefficients);
            let ln_likelihood: f64 =
                matches.iter().zip(&gaps).map(|(each, &gap)| each.ln_likelihood(gap)).sum();
            ln_likelihood - dual_coefficients.dot(&(gaps - &prior_gaps)) / 2.0
        };
        let mut dual_coefficients = DVector::zeros(count);
        let mut objective = ln_posterior(&dual_coefficients);
        loop {
            let gaps = gaps(&dual_coefficients);
            let (mut system, mut residuals, mut ln_det_noise) =
                (kernel.clone(), &gaps - &prior_gaps, 0.0);
            for (at, each) in matches.iter().enumerate() {
                let score = to_score(gaps[at]);
                let game_variance = (score * (1.0 - score)).max(1e-4);
                let noise_variance = SCALE * SCALE / (each.weight * game_variance);
                system[(at, at)] += noise_variance;
                residuals[at] += SCALE * (each.score - score) / game_variance;
                ln_det_noise += log(noise_variance);
            }
            let cholesky = system.cholesky()?;
            let step = cholesky.solve(&residuals) - &dual_coefficients;
            let line_search =
                (0..20).map(|halvings| &dual_coefficients + &step / f64::from(1 << halvings));
            let better = line_search
                .map(|next| (ln_posterior(&next), next))
                .find(|(next, _)| *next >= objective);
            let gain = better.as_ref().map_or(0.0, |(next, _)| next - objective);
            (objective, dual_coefficients) = better.unwrap_or((objective, dual_coefficients));
            if gain < 0.01 {
                let half_ln_det_system: f64 =
                    cholesky.l_dirty().diagonal().iter().map(|&root| log(root)).sum();
                return Some(Self {
                    prior,
                    dual_coefficients,
                    cholesky,
                    ln_marginal_likelihood: objective - half_ln_det_system + ln_det_noise / 2.0,
                });
            }
        }
    }

    /// The posterior of all ratings, including those of settings that have not played.
    fn posterior(&self, matches: &[Match]) -> Curve {
        let Curve { mut elo, mut covariance } = self.prior.clone();
        let mut cross_covariance = DMatrix::from_fn(matches.len(), elo.len(), |each, at| {
            covariance[(at, matches[each].a)] - covariance[(at, matches[each].b)]
        });
        (0..elo.len())
            .for_each(|at| elo[at] += cross_covariance.column(at).dot(&self.dual_coefficients));
        self.cholesky.l_dirty().solve_lower_triangular_mut(&mut cross_covariance);
        for i in 0..elo.len() {
            for j in 0..=i {
                covariance[(j, i)] -= cross_covariance.column(i).dot(&cross_covariance.column(j));
                covariance[(i, j)] = covariance[(j, i)];
            }
        }
        Curve { elo, covariance }
    }
}

impl Match {
    fn ln_likelihood(&self, gap: f64) -> f64 {
        let log_odds = gap / SCALE;
        self.weight * (self.score * log_odds - log_odds.max(0.0) - log1p(exp(-log_odds.abs())))
    }
}
