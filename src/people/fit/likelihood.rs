//! The marginal likelihood of people's results, with its first and second derivatives.
//!
//! The derivatives are by the model's parameters and then by the histogram's weights. The weights
//! are not constrained to a sum of 1: a linear penalty puts their maximum there.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::chances::{DrawMoments, logistic};
use super::design::{Entry, ParameterLayout, Subject};
use super::integral::{Integrator, Rows};
use super::model::Model;
use crate::people::history::Outcome;
use crate::stats::ratings::HeadToHead;

/// The virtual people in each bin. They keep every weight positive, so that the intervals allow for
/// each shape of the histogram that the results do not rule out. More of them would favour a wide
/// spread of skill, and so wide steps.
const VIRTUAL_PEOPLE: f64 = 0.01;

/// How many people one thread takes at a time.
const PEOPLE_PER_TASK: usize = 2048;

/// How many people's gradients go into one matrix product.
const PEOPLE_PER_PRODUCT: usize = 256;

/// The games that a model is fitted to.
#[derive(Clone, Copy)]
pub struct Likelihood<'a> {
    pub design: &'a ParameterLayout,
    pub subjects: &'a [&'a Subject],
    pub between_levels: &'a [HeadToHead],
    /// Is called after each pass over the games.
    pub on_pass: &'a dyn Fn(),
}

/// The log-likelihood of a model, and its derivatives. All include the priors.
#[derive(Clone)]
pub struct Evaluation {
    pub log_likelihood: f64,
    pub gradient: DVector<f64>,
    /// The negative Hessian.
    pub information: DMatrix<f64>,
    /// The sum of the outer products of each person's gradient.
    pub scatter: DMatrix<f64>,
    pub draw_moments: DrawMoments,
}

/// The results of `work` on consecutive parts of `subjects`, in order, computed in parallel. The
/// parts do not depend on the number of threads, so neither does a sum of the results.
pub fn in_parts<T: Send>(subjects: &[&Subject], work: impl Fn(&[&Subject]) -> T + Sync) -> Vec<T> {
    if subjects.len() <= PEOPLE_PER_TASK {
        return vec![work(subjects)];
    }
    subjects.par_chunks(PEOPLE_PER_TASK).map(&work).collect()
}

impl Likelihood<'_> {
    pub fn evaluate(&self, model: &Model) -> Evaluation {
        let design = self.design;
        let mut parts = in_parts(self.subjects, |part| PeopleSums::of(design, model, part));
        let mut sums = parts.remove(0);
        for part in &parts {
            sums.log_likelihood += part.log_likelihood;
            sums.gradient += &part.gradient;
            sums.information += &part.information;
            sums.scatter += &part.scatter;
            sums.draw_moments.add(&part.draw_moments);
        }
        self.add_games_between_levels(model, &mut sums);
        self.add_priors_of_parameters(model, &mut sums);
        self.add_priors_of_weights(model, &mut sums);
        (self.on_pass)();
        sums
    }

    fn add_games_between_levels(&self, model: &Model, sums: &mut Evaluation) {
        for pairing in self.between_levels {
            let lead = model.parameters[pairing.a] - model.parameters[pairing.b];
            let games = pairing.games() as f64;
            let points = pairing.points();
            let score = logistic(lead);
            let opposing_score = logistic(-lead);
            sums.log_likelihood +=
                points * libm::log(score) + (games - points) * libm::log(opposing_score);

            let sides = [(pairing.a, 1.0), (pairing.b, -1.0)];
            for (row, row_sign) in sides {
                sums.gradient[row] += row_sign * (points - games * score);
                for (column, column_sign) in sides {
                    let sign = row_sign * column_sign;
                    sums.information[(row, column)] += sign * games * score * opposing_score;
                    sums.scatter[(row, column)] += sign * pairing.squared_residuals(score);
                }
            }
        }
    }

    fn add_priors_of_parameters(&self, model: &Model, sums: &mut Evaluation) {
        for (at, precision) in self.design.precisions().into_iter().enumerate() {
            let mean = if at < model.levels { model.level_mean } else { 0.0 };
            let distance = model.parameters[at] - mean;
            sums.log_likelihood -= precision * distance * distance / 2.0;
            sums.gradient[at] -= precision * distance;
            sums.information[(at, at)] += precision;
            sums.scatter[(at, at)] += precision;
        }
    }

    fn add_priors_of_weights(&self, model: &Model, sums: &mut Evaluation) {
        let weights = &model.histogram.weights;
        let penalty = self.subjects.len() as f64 + VIRTUAL_PEOPLE * weights.len() as f64;
        for (&weight, at) in weights.iter().zip(model.parameters.len()..) {
            sums.log_likelihood += VIRTUAL_PEOPLE * libm::log(weight);
            let barrier = VIRTUAL_PEOPLE / weight;
            let dual = penalty - sums.gradient[at];
            sums.gradient[at] = barrier - dual;

            // The virtual people are a logarithmic barrier, whose curvature is barrier / weight. At
            // the maximum the dual variable equals the barrier. Using the larger of the two, as a
            // primal-dual interior-point method does, shrinks an excessive weight in one step.
            let curvature = barrier.max(dual) / weight;
            sums.information[(at, at)] += curvature;
            sums.scatter[(at, at)] += curvature;
        }
    }
}

/// Adds up people's contributions by Louis's identity: a person's gradient is the posterior mean of
/// the gradient at a known skill, and their Hessian is the posterior mean of the Hessian plus the
/// posterior covariance of the gradient.
struct PeopleSums<'a> {
    design: &'a ParameterLayout,
    integrator: Integrator<'a>,
    /// The number of parameters, which is also the index of the first weight.
    first_weight: usize,
    /// The sum of the likelihood's second derivatives over the likelihood, on and below the diagonal.
    second: DMatrix<f64>,
    draw_moments: DrawMoments,
    /// The parameters that the current person's games depend on.
    used: Vec<usize>,
    /// For each of `used`, the derivative of the person's log-likelihood at each point.
    slopes: Rows,
    entries: Vec<Entry>,
    weighted: Vec<f64>,
}

impl<'a> PeopleSums<'a> {
    fn of(design: &'a ParameterLayout, model: &'a Model, subjects: &[&Subject]) -> Evaluation {
        let first_weight = model.parameters.len();
        let size = first_weight + model.histogram.weights.len();
        let mut sums = Self {
            design,
            integrator: Integrator::new(design, model),
            first_weight,
            second: DMatrix::zeros(size, size),
            draw_moments: DrawMoments::default(),
            used: Vec::new(),
            slopes: Rows::default(),
            entries: Vec::new(),
            weighted: Vec::new(),
        };
        let mut log_likelihood = 0.0;
        let mut gradient = DVector::zeros(size);
        let mut scatter = DMatrix::zeros(size, size);
        for batch in subjects.chunks(PEOPLE_PER_PRODUCT) {
            let mut gradients = DMatrix::<f64>::zeros(size, batch.len());
            for (subject, own) in batch.iter().zip(gradients.as_mut_slice().chunks_mut(size)) {
                log_likelihood += sums.integrator.integrate(subject);
                sums.add_terms(subject);
                sums.add_moments_of_slopes(own);
                if design.has_draws {
                    sums.add_draw_moments(subject);
                }
            }
            gradient += gradients.column_sum();
            scatter.gemm(1.0, &gradients, &gradients.transpose(), 1.0);
        }
        sums.second.fill_upper_triangle_with_lower_triangle();

        // So far, each derivative by a weight is too large by a factor of that weight.
        let mut units = vec![1.0; first_weight];
        units.extend(model.histogram.weights.iter().map(|weight| weight.recip()));
        let rescaled = |matrix: DMatrix<f64>| {
            matrix.map_with_location(|row, column, value| value * units[row] * units[column])
        };
        Evaluation {
            log_likelihood,
            gradient: gradient.map_with_location(|row, _, value: f64| value * units[row]),
            information: rescaled(&scatter - sums.second),
            scatter: rescaled(scatter),
            draw_moments: sums.draw_moments,
        }
    }

    /// Sets `used` and `slopes` for `subject`, and adds the posterior mean of their Hessian.
    fn add_terms(&mut self, subject: &Subject) {
        let posterior = &self.integrator.posterior;
        self.used.clear();
        self.slopes.resize(0, posterior.len());
        for (row, term) in subject.terms.iter().enumerate() {
            self.design.lead_entries(subject, term, &mut self.entries);
            let curvature = term.count * dot(posterior, self.integrator.curvatures.row(row));
            for (at, entry) in self.entries.iter().enumerate() {
                let known = self.used.iter().position(|&used| used == entry.parameter);
                let slot = known.unwrap_or(self.used.len());
                if known.is_none() {
                    self.used.push(entry.parameter);
                    self.slopes.resize(self.used.len(), posterior.len());
                }
                let factor = term.count * entry.factor;
                let slopes = self.integrator.slopes.row(row);
                for (sum, slope) in self.slopes.row_mut(slot).iter_mut().zip(slopes) {
                    *sum += factor * slope;
                }
                for other in &self.entries[..=at] {
                    let cell = lower_cell(entry.parameter, other.parameter);
                    self.second[cell] += entry.factor * other.factor * curvature;
                }
            }
        }
    }

    /// Writes the current person's `gradient`, and adds the posterior mean of its outer product.
    fn add_moments_of_slopes(&mut self, gradient: &mut [f64]) {
        let posterior = &self.integrator.posterior;
        let size = gradient.len();
        self.integrator.add_by_bin(&mut gradient[self.first_weight..], posterior);
        for (slot, &parameter) in self.used.iter().enumerate() {
            let slopes = self.slopes.row(slot);
            gradient[parameter] = dot(posterior, slopes);

            self.weighted.clear();
            self.weighted
                .extend(posterior.iter().zip(slopes).map(|(chance, slope)| chance * slope));
            for (other_slot, &other) in self.used[..=slot].iter().enumerate() {
                let product = dot(&self.weighted, self.slopes.row(other_slot));
                self.second[lower_cell(parameter, other)] += product;
            }
            let column = &mut self.second.as_mut_slice()[parameter * size..][..size];
            self.integrator.add_by_bin(&mut column[self.first_weight..], &self.weighted);
        }
    }

    fn add_draw_moments(&mut self, subject: &Subject) {
        for (row, term) in subject.terms.iter().enumerate() {
            let evenness = self.integrator.evenness.row(row);
            self.weighted.clear();
            let products = self.integrator.posterior.iter().zip(evenness);
            self.weighted.extend(products.map(|(chance, evenness)| chance * evenness));
            let mean = dot(&self.integrator.posterior, evenness);
            let mean_square = dot(&self.weighted, evenness);
            for (value, evenness) in self.weighted.iter_mut().zip(evenness) {
                *value *= evenness;
            }
            let mean_cube = dot(&self.weighted, evenness);

            let drawn_games = if term.outcome == Outcome::Draw { term.count } else { 0.0 };
            self.draw_moments.add(&DrawMoments {
                drawn_games,
                evenness_of_drawn_games: drawn_games * mean,
                evenness_powers: [mean, mean_square, mean_cube].map(|power| term.count * power),
            });
        }
    }
}

/// The row and column of the cell for two parameters, on or below a symmetric matrix's diagonal.
fn lower_cell(one: usize, other: usize) -> (usize, usize) {
    (one.max(other), one.min(other))
}

/// The dot product. Four separate sums let the compiler vectorise it.
fn dot(one: &[f64], other: &[f64]) -> f64 {
    let (one_chunks, one_rest) = one.as_chunks::<4>();
    let (other_chunks, other_rest) = other.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (left, right) in one_chunks.iter().zip(other_chunks) {
        for lane in 0..4 {
            sums[lane] += left[lane] * right[lane];
        }
    }
    let rest: f64 = one_rest.iter().zip(other_rest).map(|(left, right)| left * right).sum();
    sums.iter().sum::<f64>() + rest
}
