//! Finds the maximum of the likelihood, and how far each level can be from it.

use nalgebra::DMatrix;

use super::likelihood::{Evaluation, Model, Pattern};
use crate::stats::elo::Z95;

/// Fits the model. The range of the histogram and the rate of draws depend on the fit, so it is
/// repeated until they have settled.
pub fn maximise(model: &mut Model, patterns: &[Pattern]) -> Evaluation {
    for _ in 0..20 {
        let found = newton(model, patterns);
        if !model.cover_levels() && found.draws.is_near(model.draws) {
            return found;
        }
        model.draws = found.draws;
    }
    newton(model, patterns)
}

fn newton(model: &mut Model, patterns: &[Pattern]) -> Evaluation {
    let mut here = model.evaluate(patterns);
    for _ in 0..200 {
        let step = positive_inverse(&here.information) * &here.gradient;
        // What is left is then under a tenth of a standard error.
        if step.dot(&here.gradient) < 0.005 {
            break;
        }
        let tried = [1.0, 0.5, 0.2, 0.05, 0.01, 0.001].into_iter().map(|length| {
            let moved = model.moved(&step, length);
            (moved.evaluate(patterns), moved)
        });
        let is_better = |(there, _): &(Evaluation, _)| there.log_likelihood > here.log_likelihood;
        let Some(better) = { tried }.find(is_better) else { break };
        (here, *model) = better;
    }
    here
}

/// The inverse of `information`. Away from the maximum that may have negative eigenvalues, whose
/// signs are then dropped.
pub fn positive_inverse(information: &DMatrix<f64>) -> DMatrix<f64> {
    if let Some(factor) = information.clone().cholesky() {
        return factor.inverse();
    }
    let units = information.diagonal().map(|it| it.abs().max(1e-9).sqrt().recip());
    let rescaled =
        |matrix: &DMatrix<f64>| matrix.map_with_location(|a, b, it| it * units[a] * units[b]);
    let Some(mut eigen) = rescaled(information).try_symmetric_eigen(1e-12, 100_000) else {
        return DMatrix::identity(units.len(), units.len()) * 1e6;
    };
    eigen.eigenvalues.apply(|value| *value = value.abs().max(1e-9).recip());
    rescaled(&eigen.recompose())
}

/// All the levels' strengths at the end of one `level`'s 95% profile likelihood interval. The search
/// goes out from the maximum, `best`, in the direction of `step`.
pub fn profile_end(
    best: &Model,
    peak: f64,
    patterns: &[Pattern],
    level: usize,
    step: f64,
) -> Vec<f64> {
    let mut model = best.clone();
    model.is_fixed[level] = true;
    let mut distance = 0.0;
    for _ in 0..30 {
        let inside = model.levels.clone();
        model.levels[level] += step;
        model.cover_levels();
        // In standard errors, were the likelihood normal.
        let next = (2.0 * (peak - newton(&mut model, patterns).log_likelihood)).max(0.0).sqrt();
        if next >= Z95 {
            let share = (Z95 - distance) / (next - distance);
            return inside.iter().zip(&model.levels).map(|(a, b)| a + share * (b - a)).collect();
        }
        distance = next;
    }
    model.levels
}
