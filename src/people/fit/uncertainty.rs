//! The intervals of the levels' strengths, in log-odds.

use nalgebra::{DMatrix, DVector};

use super::design::{Entry, ParameterLayout, combine};
use super::likelihood::Likelihood;
use super::model::Model;
use super::newton::Maximum;
use crate::stats::elo::{SCALE, Z95};

/// If the error of the ladder's span is over this many Elo, the likelihood may be far from normal,
/// as with few people or very few games each. The intervals are then checked against its profile.
const PROFILE_ERROR: f64 = 150.0;

/// The likelihood can be flat just at its maximum, which makes the normal interval of the span absurdly
/// wide. That interval is held to this multiple of the profile's.
const MAX_OVER_PROFILE: f64 = 1.5;

/// Errors are enlarged by this factor, because the histogram is an approximation.
pub const SAFETY_FACTOR: f64 = 1.1;

/// The way that draws fall off with the lead is an approximation too, so this multiple of their rate
/// between equals is added to [`SAFETY_FACTOR`].
const SAFETY_PER_DRAW: f64 = 0.6;

/// People's starts are taken to shift the histogram, though they may also change its shape. So the
/// correction that they make to the levels is taken to be off by up to this share.
const CORRECTION_ERROR: f64 = 0.05;

pub struct Uncertainty {
    model_covariance: DMatrix<f64>,
    /// The covariance by the sandwich estimator, with a cluster for each person.
    robust_covariance: DMatrix<f64>,
    /// The parameters at each end of the profile likelihood interval of the ladder's span.
    profile_ends: Vec<Vec<f64>>,
    /// The parameters of fits under other assumptions. Every interval is widened to allow for them.
    rivals: Vec<Vec<f64>>,
}

impl Uncertainty {
    /// Estimates the uncertainty of the fit at `best`. `trend` is the combination of the levels
    /// that gives the ladder's span.
    pub fn new(
        likelihood: &Likelihood,
        best: &Maximum,
        trend: &[Entry],
        mut rivals: Vec<Vec<f64>>,
    ) -> Self {
        let mut model_covariance = best.covariance();
        let of_levels = model_covariance.rows(0, best.model.levels).into_owned();
        let mut robust_covariance = &of_levels * &best.evaluation.scatter * of_levels.transpose();

        let error = Z95 * variance(trend, &model_covariance).sqrt();
        let mut profile_ends = Vec::new();
        if SCALE * error > PROFILE_ERROR {
            let stride = (0.6 * error).min(2.0);
            profile_ends.push(best.profile_end(likelihood, trend, -stride));
            profile_ends.push(best.profile_end(likelihood, trend, stride));

            let span = combine(trend, &best.model.parameters);
            let reaches = profile_ends.iter().map(|end| (combine(trend, end) - span).abs());
            let most = (MAX_OVER_PROFILE * reaches.fold(0.0, f64::max) / Z95).powi(2);
            limit_variance(&mut model_covariance, trend, most);
            limit_variance(&mut robust_covariance, trend, most);
        }
        rivals.extend(with_smaller_correction(likelihood.design, &best.model, &model_covariance));
        Self { model_covariance, robust_covariance, profile_ends, rivals }
    }

    /// Half of the 95% interval of a linear combination of the levels of `model`.
    pub fn error(&self, levels: &[Entry], model: &Model) -> f64 {
        let estimate = combine(levels, &model.parameters);
        let furthest = |others: &[Vec<f64>]| {
            others.iter().map(|other| (combine(levels, other) - estimate).abs()).fold(0.0, f64::max)
        };
        let of_model = variance(levels, &self.model_covariance);
        let robust = variance(levels, &self.robust_covariance);
        let normal = Z95 * of_model.max(robust).max(0.0).sqrt();
        let safety = SAFETY_FACTOR + SAFETY_PER_DRAW * model.draws.between_equals();
        safety * normal.max(furthest(&self.profile_ends)) + furthest(&self.rivals)
    }
}

/// The parameters if the effects of people's starts were smaller by [`CORRECTION_ERROR`], to first
/// order.
fn with_smaller_correction(
    design: &ParameterLayout,
    model: &Model,
    covariance: &DMatrix<f64>,
) -> Option<Vec<f64>> {
    let starts = design.starts.clone();
    let effects = DVector::from_column_slice(&model.parameters[starts.clone()]);
    let factor = covariance.view_range(starts.clone(), starts.clone()).into_owned().cholesky()?;
    let correction = covariance.columns_range(starts) * factor.solve(&effects);
    let pairs = model.parameters.iter().zip(&correction);
    Some(pairs.map(|(parameter, correction)| parameter - CORRECTION_ERROR * correction).collect())
}

/// Shrinks `covariance` along the combination `entries`, until the variance of that is at `most`.
fn limit_variance(covariance: &mut DMatrix<f64>, entries: &[Entry], most: f64) {
    let present = variance(entries, covariance);
    if present > most {
        let mut direction = DVector::zeros(covariance.nrows());
        for entry in entries {
            direction += covariance.column(entry.parameter) * entry.factor;
        }
        *covariance -= &direction * direction.transpose() * ((1.0 - most / present) / present);
    }
}

/// The variance of a linear combination of estimates with this `covariance`.
pub fn variance(entries: &[Entry], covariance: &DMatrix<f64>) -> f64 {
    let mut sum = 0.0;
    for row in entries {
        for column in entries {
            sum += row.factor * column.factor * covariance[(row.parameter, column.parameter)];
        }
    }
    sum
}
