//! Integrates one person's likelihood over their hidden skill, by the midpoint rule.

use std::ops::Range;

use super::chances::{OutcomeCurve, bounded_exp};
use super::design::{Entry, ParameterLayout, Subject, combine};
use super::model::Model;

/// One point a bin is enough for someone with this many games. Each doubling of the points is enough
/// for four times as many.
const GAMES_FOR_ONE_POINT: f64 = 40.0;
const MAX_DOUBLINGS: u32 = 6;

/// A point whose log-likelihood is this far below the peak adds nothing to the integral.
const NEGLIGIBLE: f64 = 25.0;

/// A value for each of a person's terms at each point of the integral.
#[derive(Default)]
pub struct Rows {
    values: Vec<f64>,
    points: usize,
}

impl Rows {
    pub fn resize(&mut self, rows: usize, points: usize) {
        self.values.resize(rows * points, 0.0);
        self.points = points;
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.points..][..self.points]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[row * self.points..][..self.points]
    }
}

/// Integrates one person after another. The public fields are about the latest one.
pub struct Integrator<'a> {
    design: &'a ParameterLayout,
    model: &'a Model,
    /// The bins that the integral covers. Each has `1 << doublings` points.
    bins: Range<usize>,
    doublings: u32,
    /// At each point, exp(-skill), with the skill counted from the mean of the levels' prior.
    odds: Vec<f64>,
    entries: Vec<Entry>,
    chances: Rows,
    /// The derivatives by the lead of the log-likelihood of one game of each term.
    pub slopes: Rows,
    pub curvatures: Rows,
    pub evenness: Rows,
    /// The posterior probability of each point.
    pub posterior: Vec<f64>,
}

impl<'a> Integrator<'a> {
    pub fn new(design: &'a ParameterLayout, model: &'a Model) -> Self {
        Self {
            design,
            model,
            bins: 0..0,
            doublings: 0,
            odds: Vec::new(),
            entries: Vec::new(),
            chances: Rows::default(),
            slopes: Rows::default(),
            curvatures: Rows::default(),
            evenness: Rows::default(),
            posterior: Vec::new(),
        }
    }

    /// The distance between neighbouring points.
    pub fn spacing(&self) -> f64 {
        self.model.histogram.bin_width / f64::from(1 << self.doublings)
    }

    pub fn skill_at(&self, point: usize) -> f64 {
        let histogram = &self.model.histogram;
        let edge = histogram.centre(self.bins.start) - histogram.bin_width / 2.0;
        edge + (point as f64 + 0.5) * self.spacing()
    }

    /// Finds the posterior of `subject`, and returns the log-likelihood of their games.
    pub fn integrate(&mut self, subject: &Subject) -> f64 {
        self.lay_points(0..self.model.histogram.weights.len(), 0);
        self.fill_rows(subject);
        if subject.games <= GAMES_FOR_ONE_POINT {
            self.multiply_chances(subject);
            if self.posterior.iter().sum::<f64>() > 1e-200 {
                return self.normalize();
            }
        }

        let mut peak = self.add_log_chances(subject);
        let is_enough = |doublings: &u32| {
            subject.games <= GAMES_FOR_ONE_POINT * f64::from(1 << (2 * doublings))
        };
        let doublings = (0..MAX_DOUBLINGS).find(is_enough).unwrap_or(MAX_DOUBLINGS);
        if doublings > 0 {
            self.lay_points(self.bins_near(peak), doublings);
            self.fill_rows(subject);
            peak = self.add_log_chances(subject);
        }
        let weights = &self.model.histogram.weights[self.bins.clone()];
        for (point, value) in self.posterior.iter_mut().enumerate() {
            *value = bounded_exp(*value - peak) * weights[point >> self.doublings];
        }
        peak + self.normalize()
    }

    /// Adds each of `by_point` to its bin's entry of `by_bin`.
    pub fn add_by_bin(&self, by_bin: &mut [f64], by_point: &[f64]) {
        let by_bin = &mut by_bin[self.bins.clone()];
        // The usual case has a loop of its own, which is vectorised.
        if self.doublings == 0 {
            for (sum, value) in by_bin.iter_mut().zip(by_point) {
                *sum += value;
            }
            return;
        }
        for (point, value) in by_point.iter().enumerate() {
            by_bin[point >> self.doublings] += value;
        }
    }

    fn lay_points(&mut self, bins: Range<usize>, doublings: u32) {
        if bins == self.bins && doublings == self.doublings {
            return;
        }
        let points = bins.len() << doublings;
        self.bins = bins;
        self.doublings = doublings;
        let odds = |point| bounded_exp(self.model.level_mean - self.skill_at(point));
        self.odds = (0..points).map(odds).collect();
    }

    fn fill_rows(&mut self, subject: &Subject) {
        let points = self.odds.len();
        for rows in [&mut self.chances, &mut self.slopes, &mut self.curvatures, &mut self.evenness]
        {
            rows.resize(subject.terms.len(), points);
        }
        for (row, term) in subject.terms.iter().enumerate() {
            self.design.lead_entries(subject, term, &mut self.entries);
            let lead = self.model.level_mean + combine(&self.entries, &self.model.parameters);
            let factor = bounded_exp(-lead);
            let curve = OutcomeCurve::new(term.outcome, self.model.draws, self.model.quit_ratio);

            let chances = self.chances.row_mut(row);
            let slopes = self.slopes.row_mut(row);
            let curvatures = self.curvatures.row_mut(row);
            let evenness = self.evenness.row_mut(row);
            let outputs = chances.iter_mut().zip(slopes).zip(curvatures.iter_mut().zip(evenness));
            for (odds, ((chance, slope), (curvature, evenness))) in self.odds.iter().zip(outputs) {
                let point = curve.at(odds * factor);
                *chance = point.chance;
                *slope = point.slope;
                *curvature = point.curvature;
                *evenness = point.evenness;
            }
        }
    }

    /// Sets `posterior` to the prior times the likelihood, at one point a bin.
    fn multiply_chances(&mut self, subject: &Subject) {
        self.posterior.clone_from(&self.model.histogram.weights);
        for (row, term) in subject.terms.iter().enumerate() {
            for _ in 0..term.count as u64 {
                for (value, chance) in self.posterior.iter_mut().zip(self.chances.row(row)) {
                    *value *= chance;
                }
            }
        }
    }

    /// Sets `posterior` to the log-likelihood at each point, and returns its peak.
    fn add_log_chances(&mut self, subject: &Subject) -> f64 {
        self.posterior.clear();
        self.posterior.resize(self.odds.len(), 0.0);
        for (row, term) in subject.terms.iter().enumerate() {
            for (value, &chance) in self.posterior.iter_mut().zip(self.chances.row(row)) {
                *value += term.count * libm::log(chance);
            }
        }
        self.posterior.iter().copied().fold(f64::MIN, f64::max)
    }

    /// The bins where the log-likelihood in `posterior` is near its `peak`, and one more each way.
    fn bins_near(&self, peak: f64) -> Range<usize> {
        let matters = |value: &f64| *value >= peak - NEGLIGIBLE;
        let first = self.posterior.iter().position(matters).unwrap_or(0);
        let last = self.posterior.iter().rposition(matters).unwrap_or(first);
        first.saturating_sub(1)..self.posterior.len().min(last + 2)
    }

    /// Divides `posterior` by its sum, and returns the logarithm of that sum.
    fn normalize(&mut self) -> f64 {
        let total: f64 = self.posterior.iter().sum();
        let scale = total.recip();
        for value in &mut self.posterior {
            *value *= scale;
        }
        libm::log(total)
    }
}
