//! Strength at every setting of the dial, from the games at some of them.
//!
//! How rough the curve is, the games decide: it is fitted under each of several priors, and the
//! fits are averaged by their evidence.
//!
//! Matrix products are written out, since nalgebra's follow the processor in their last digits,
//! and those can decide where a rung goes.

use libm::{exp, log, log1p};
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use super::record::Record;
use crate::stats::elo::{SCALE, to_score};

/// What is known of the ratings. The first setting's is 0.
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
    /// How many independent games without draws they are worth.
    weight: f64,
}

/// The fit under one prior.
struct Fit<'a> {
    prior: &'a Curve,
    /// How hard each match pulls its players apart.
    pull: DVector<f64>,
    factors: Cholesky<f64, Dyn>,
    ln_evidence: f64,
}

impl Curve {
    pub fn fit(priors: Vec<Self>, record: &Record) -> Self {
        let dispersion = record.dispersion();
        let matches: Vec<Match> = record
            .scores()
            .map(|([a, b], score, games)| Match { a, b, score, weight: games / dispersion })
            .collect();
        let fits: Vec<Fit> = priors.iter().filter_map(|prior| Fit::new(prior, &matches)).collect();
        let best = fits.iter().map(|fit| fit.ln_evidence).fold(f64::MIN, f64::max);
        let weighted = fits.iter().map(|fit| (exp(fit.ln_evidence - best), fit));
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

impl<'a> Fit<'a> {
    /// Newton's method on the gaps of the matches, of which there are fewer than settings.
    fn new(prior: &'a Curve, matches: &[Match]) -> Option<Self> {
        let (count, of) = (matches.len(), &prior.covariance);
        let kernel = DMatrix::from_fn(count, count, |i, j| {
            let (one, two) = (&matches[i], &matches[j]);
            of[(one.a, two.a)] - of[(one.a, two.b)] - of[(one.b, two.a)] + of[(one.b, two.b)]
        });
        let expected = DVector::from_fn(count, |at, _| prior.gap(matches[at].a, matches[at].b));
        let gaps = |pull: &DVector<f64>| {
            DVector::from_fn(count, |at, _| expected[at] + kernel.column(at).dot(pull))
        };
        let ln_posterior = |pull: &DVector<f64>| {
            let gaps = gaps(pull);
            let ln_likelihood: f64 =
                matches.iter().zip(&gaps).map(|(each, &gap)| each.ln_likelihood(gap)).sum();
            ln_likelihood - pull.dot(&(gaps - &expected)) / 2.0
        };
        let mut pull = DVector::zeros(count);
        let mut height = ln_posterior(&pull);
        loop {
            let gaps = gaps(&pull);
            let (mut system, mut misses, mut ln_noise) = (kernel.clone(), &gaps - &expected, 0.0);
            for (at, each) in matches.iter().enumerate() {
                let score = to_score(gaps[at]);
                let spread = (score * (1.0 - score)).max(1e-4);
                let noise = SCALE * SCALE / (each.weight * spread);
                system[(at, at)] += noise;
                misses[at] += SCALE * (each.score - score) / spread;
                ln_noise += log(noise);
            }
            let factors = system.cholesky()?;
            let step = factors.solve(&misses) - &pull;
            let tries = (0..20).map(|halvings| &pull + &step / f64::from(1 << halvings));
            let better =
                tries.map(|next| (ln_posterior(&next), next)).find(|(next, _)| *next >= height);
            let gain = better.as_ref().map_or(0.0, |(next, _)| next - height);
            (height, pull) = better.unwrap_or((height, pull));
            if gain < 0.01 {
                let ln_volume: f64 =
                    factors.l_dirty().diagonal().iter().map(|&root| log(root)).sum();
                return Some(Self {
                    prior,
                    pull,
                    factors,
                    ln_evidence: height - ln_volume + ln_noise / 2.0,
                });
            }
        }
    }

    fn posterior(&self, matches: &[Match]) -> Curve {
        let Curve { mut elo, mut covariance } = self.prior.clone();
        let mut links = DMatrix::from_fn(matches.len(), elo.len(), |each, at| {
            covariance[(at, matches[each].a)] - covariance[(at, matches[each].b)]
        });
        (0..elo.len()).for_each(|at| elo[at] += links.column(at).dot(&self.pull));
        self.factors.l_dirty().solve_lower_triangular_mut(&mut links);
        for i in 0..elo.len() {
            for j in 0..=i {
                covariance[(j, i)] -= links.column(i).dot(&links.column(j));
                covariance[(i, j)] = covariance[(j, i)];
            }
        }
        Curve { elo, covariance }
    }
}

impl Match {
    fn ln_likelihood(&self, gap: f64) -> f64 {
        let odds = gap / SCALE;
        self.weight * (self.score * odds - odds.max(0.0) - log1p(exp(-odds.abs())))
    }
}
