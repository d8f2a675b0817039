//! Finds the maximum of the likelihood by Newton's method, and how far the levels can be from it.

use nalgebra::{DMatrix, DVector};

use super::chances::Draws;
use super::design::{Entry, combine};
use super::likelihood::{Evaluation, Likelihood};
use super::model::{MAX_SHRINKAGE, Model};
use crate::stats::elo::Z95;

/// The fit stops when the squared Newton decrement is under this. The maximum is then within a
/// tenth of a standard error.
const TOLERANCE: f64 = 0.01;

/// With very many people the last steps are costly, and move little but the histogram's weights. So
/// each person adds this to the tolerance.
const TOLERANCE_PER_PERSON: f64 = 3e-6;

/// The tolerance for a point of the profile likelihood, of which only the height is needed, and for
/// a starting point.
const ROUGH_TOLERANCE: f64 = 0.1;

/// The shares of a Newton step that are tried, until one raises the likelihood.
const STEP_LENGTHS: [f64; 6] = [1.0, 0.5, 0.2, 0.05, 0.01, 0.001];

/// How often a step is found again with more of the weights held at their limits.
const ACTIVE_SET_ROUNDS: usize = 4;

/// The information that stands for a fixed parameter.
const CERTAIN: f64 = 1e30;

/// The weight of the quadratic penalty that enforces a [`Constraint`].
const STIFFNESS: f64 = 1e4;

/// A model at the maximum of its likelihood.
#[derive(Clone)]
pub struct Maximum {
    pub model: Model,
    pub evaluation: Evaluation,
}

/// Holds a linear combination of the parameters at a value.
struct Constraint<'a> {
    entries: &'a [Entry],
    value: f64,
}

impl Constraint<'_> {
    fn add_penalty(&self, model: &Model, sums: &mut Evaluation) {
        let miss = combine(self.entries, &model.parameters) - self.value;
        sums.log_likelihood -= STIFFNESS * miss * miss / 2.0;
        for row in self.entries {
            sums.gradient[row.parameter] -= STIFFNESS * miss * row.factor;
            for column in self.entries {
                let curvature = STIFFNESS * row.factor * column.factor;
                sums.information[(row.parameter, column.parameter)] += curvature;
                sums.scatter[(row.parameter, column.parameter)] += curvature;
            }
        }
    }
}

impl Maximum {
    /// Climbs from `model`. The range of the histogram and the rate of draws depend on the fit, so
    /// the climb is repeated until they have settled.
    pub fn find(likelihood: &Likelihood, mut model: Model) -> Self {
        let evaluate = |model: &Model| likelihood.evaluate(model);
        let tolerance = TOLERANCE + TOLERANCE_PER_PERSON * likelihood.subjects.len() as f64;
        for _ in 0..20 {
            let evaluation = climb(&mut model, &evaluate, tolerance);
            let draws = Draws::estimate(&evaluation.draw_moments);
            if !model.cover_levels() && draws.is_near(model.draws) {
                return Self { model, evaluation };
            }
            model.draws = draws;
        }
        let evaluation = climb(&mut model, &evaluate, tolerance);
        Self { model, evaluation }
    }

    /// The covariance of the estimates according to the model: the inverse of the information.
    pub fn covariance(&self) -> DMatrix<f64> {
        positive_inverse(&without_fixed(&self.evaluation.information, &self.model.is_fixed))
    }

    /// The statistic of Rao's score test of a `parameter` that is held at 0. If that is its true
    /// value, the statistic is chi-squared with one degree of freedom.
    pub fn score_statistic(&self, parameter: usize) -> f64 {
        let mut freed = self.model.clone();
        freed.is_fixed[parameter] = false;
        let decrement = |model| Quadratic::new(&self.evaluation, model).decrement();
        decrement(&freed) - decrement(&self.model)
    }

    /// The parameters at one end of the 95% profile likelihood interval of the combination `entries`.
    /// The search goes out from the maximum, and changes the combination by `stride` at a time.
    pub fn profile_end(&self, likelihood: &Likelihood, entries: &[Entry], stride: f64) -> Vec<f64> {
        let mut model = self.model.clone();
        // The signed root of the likelihood ratio, which counts in standard errors.
        let mut distance = 0.0;
        for _ in 0..30 {
            let inside = model.parameters.clone();
            let constraint = Constraint { entries, value: combine(entries, &inside) + stride };
            let evaluate = |model: &Model| {
                let mut sums = likelihood.evaluate(model);
                constraint.add_penalty(model, &mut sums);
                sums
            };
            model.cover_levels();
            let height = climb(&mut model, &evaluate, ROUGH_TOLERANCE).log_likelihood;

            let next = (2.0 * (self.evaluation.log_likelihood - height)).max(0.0).sqrt();
            if next >= Z95 {
                let share = (Z95 - distance) / (next - distance);
                let ends = inside.iter().zip(&model.parameters);
                return ends.map(|(inner, outer)| inner + share * (outer - inner)).collect();
            }
            distance = next;
        }
        model.parameters
    }
}

/// Takes `model` near to the maximum. With the histogram held to its first, normal shape, the
/// likelihood is concave and a few steps are enough.
pub fn warm_up(likelihood: &Likelihood, model: &mut Model) {
    // A lone anchor only sets the scale. Letting go of it lets the levels move to the people.
    let anchored: Vec<usize> = (0..model.levels).filter(|&level| model.is_fixed[level]).collect();
    let anchor_strength = model.parameters[anchored[0]];
    model.is_fixed[anchored[0]] = anchored.len() > 1;

    let parameters = model.parameters.len();
    model.is_fixed.resize(parameters + model.histogram.weights.len(), true);
    let evaluation = climb(model, &|model| likelihood.evaluate(model), ROUGH_TOLERANCE);
    model.is_fixed.truncate(parameters);
    model.draws = Draws::estimate(&evaluation.draw_moments);

    if let [level] = anchored[..] {
        model.count_from(level, anchor_strength);
    }
    model.cover_levels();
}

/// Moves `model` uphill until the squared Newton decrement is under `tolerance`.
fn climb(model: &mut Model, evaluate: &dyn Fn(&Model) -> Evaluation, tolerance: f64) -> Evaluation {
    let mut here = evaluate(model);
    'steps: for _ in 0..200 {
        let quadratic = Quadratic::new(&here, model);
        if quadratic.decrement() < tolerance {
            break;
        }
        let step = quadratic.feasible_step(model);
        for length in STEP_LENGTHS {
            let moved = model.moved(&step, length);
            let there = evaluate(&moved);
            if there.log_likelihood > here.log_likelihood {
                *model = moved;
                here = there;
                continue 'steps;
            }
        }
        break;
    }
    here
}

/// A change to the information that may make it positive definite.
struct Repair {
    coupling: f64,
    scatter_share: f64,
}

/// The repairs that are tried, from none to the strongest.
const REPAIRS: [Repair; 6] = [
    Repair { coupling: 1.0, scatter_share: 0.0 },
    Repair { coupling: 0.9, scatter_share: 0.0 },
    Repair { coupling: 0.5, scatter_share: 0.0 },
    Repair { coupling: 0.0, scatter_share: 0.0 },
    Repair { coupling: 0.0, scatter_share: 0.5 },
    Repair { coupling: 0.0, scatter_share: 1.0 },
];

/// The quadratic approximation to the log-likelihood around one model.
struct Quadratic {
    gradient: DVector<f64>,
    /// The negative Hessian, made positive definite.
    curvature: DMatrix<f64>,
    /// The Newton step, which goes to the peak.
    step: DVector<f64>,
}

impl Quadratic {
    /// Away from the maximum the information may not be positive definite. Its cross terms between
    /// the parameters and the weights are then shrunk, and if need be it is blended with the scatter of
    /// the gradients, as in the BHHH method.
    fn new(here: &Evaluation, model: &Model) -> Self {
        let is_fixed = &model.is_fixed;
        let mut gradient = here.gradient.clone();
        for at in (0..is_fixed.len()).filter(|&at| is_fixed[at]) {
            gradient[at] = 0.0;
        }
        let parameters = model.parameters.len();
        let weights = gradient.len() - parameters;
        for Repair { coupling, scatter_share } in REPAIRS {
            let mut blend = here.information.clone();
            blend.view_mut((0, parameters), (parameters, weights)).scale_mut(coupling);
            blend.view_mut((parameters, 0), (weights, parameters)).scale_mut(coupling);
            if scatter_share > 0.0 {
                blend = blend * (1.0 - scatter_share) + &here.scatter * scatter_share;
            }
            let curvature = without_fixed(&blend, is_fixed);
            if let Some(factor) = curvature.clone().cholesky() {
                return Self { step: factor.solve(&gradient), gradient, curvature };
            }
        }
        Self { step: DVector::zeros(gradient.len()), gradient, curvature: here.scatter.clone() }
    }

    /// The squared Newton decrement: twice the rise to the peak.
    fn decrement(&self) -> f64 {
        self.step.dot(&self.gradient)
    }

    /// A step that keeps the weights of `model` positive, by the active-set method: a weight that
    /// would shrink too far is held at its limit, and the step of the others is found again.
    fn feasible_step(&self, model: &Model) -> DVector<f64> {
        let mut step = self.step.clone();
        let mut held_step = DVector::zeros(step.len());
        let mut is_held = vec![false; step.len()];
        for _ in 0..ACTIVE_SET_ROUNDS {
            let mut is_feasible = true;
            for (weight, at) in model.histogram.weights.iter().zip(model.parameters.len()..) {
                if !is_held[at] && step[at] < -MAX_SHRINKAGE * weight {
                    held_step[at] = -MAX_SHRINKAGE * weight;
                    is_held[at] = true;
                    is_feasible = false;
                }
            }
            if is_feasible {
                break;
            }
            let Some(factor) = without_fixed(&self.curvature, &is_held).cholesky() else { break };
            step = factor.solve(&(&self.gradient - &self.curvature * &held_step)) + &held_step;
        }
        if step.dot(&self.gradient) > 0.0 { step } else { self.step.clone() }
    }
}

/// `information`, changed so that the fixed parameters are certain and independent of the others.
fn without_fixed(information: &DMatrix<f64>, is_fixed: &[bool]) -> DMatrix<f64> {
    let mut matrix = information.clone();
    for at in (0..is_fixed.len()).filter(|&at| is_fixed[at]) {
        matrix.fill_row(at, 0.0);
        matrix.fill_column(at, 0.0);
        matrix[(at, at)] = CERTAIN;
    }
    matrix
}

/// The inverse of `information`. If that has negative eigenvalues, their signs are dropped.
fn positive_inverse(information: &DMatrix<f64>) -> DMatrix<f64> {
    if let Some(factor) = information.clone().cholesky() {
        return factor.inverse();
    }
    let units = information.diagonal().map(|value| value.abs().max(1e-9).sqrt().recip());
    let rescaled = |matrix: &DMatrix<f64>| {
        matrix.map_with_location(|row, column, value| value * units[row] * units[column])
    };
    let Some(mut eigen) = rescaled(information).try_symmetric_eigen(1e-12, 100_000) else {
        return DMatrix::identity(units.len(), units.len()) * 1e6;
    };
    eigen.eigenvalues.apply(|value| *value = value.abs().max(1e-9).recip());
    rescaled(&eigen.recompose())
}
