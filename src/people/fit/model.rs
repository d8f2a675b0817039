//! The values that the fit looks for. Strengths and skills are in log-odds.

use nalgebra::DVector;

use super::chances::Draws;
use super::design::ParameterLayout;
use crate::stats::elo::SCALE;

/// The histogram is extended to reach this far beyond the levels.
const MARGIN: f64 = 5.0;

/// A histogram that reaches this far beyond the levels is left as it is.
const MIN_MARGIN: f64 = 4.0;

/// The standard deviation of people's skill at the start of a fit.
const FIRST_DEVIATION: f64 = 1.7;

/// The least weight that a new bin starts with.
const MIN_NEW_WEIGHT: f64 = 1e-4;

/// A weight must stay positive, so one step takes away at most this share of it.
pub const MAX_SHRINKAGE: f64 = 0.95;

const BIN_WIDTH: f64 = 0.5;
const MAX_BINS: f64 = 100.0;

/// The distribution of the part of people's skill that the covariates do not explain.
#[derive(Clone)]
pub struct Histogram {
    /// The centre of the lowest bin.
    pub lowest: f64,
    pub bin_width: f64,
    pub weights: Vec<f64>,
}

impl Histogram {
    /// A histogram for levels of these `strengths`, with weights in proportion to `density`.
    fn around(strengths: &[f64], density: impl Fn(f64) -> f64) -> Self {
        let weakest = strengths.iter().copied().fold(f64::MAX, f64::min);
        let strongest = strengths.iter().copied().fold(f64::MIN, f64::max);
        let span = strongest - weakest + 2.0 * MARGIN;
        let bin_width = BIN_WIDTH.max(span / MAX_BINS);
        let bins = 1 + (span / bin_width).ceil() as usize;

        let lowest = weakest - MARGIN;
        let weight = |bin| density(lowest + bin as f64 * bin_width).max(MIN_NEW_WEIGHT);
        let mut histogram = Self { lowest, bin_width, weights: (0..bins).map(weight).collect() };
        histogram.normalize();
        histogram
    }

    /// The weight at `skill`, interpolated between the bins on either side.
    fn weight_at(&self, skill: f64) -> f64 {
        let nearness = |bin| (1.0 - (skill - self.centre(bin)).abs() / self.bin_width).max(0.0);
        self.weights.iter().enumerate().map(|(bin, weight)| weight * nearness(bin)).sum()
    }

    fn normalize(&mut self) {
        let total: f64 = self.weights.iter().sum();
        for weight in &mut self.weights {
            *weight /= total;
        }
    }

    pub fn centre(&self, bin: usize) -> f64 {
        self.lowest + bin as f64 * self.bin_width
    }

    fn covers(&self, strength: f64) -> bool {
        let highest = self.centre(self.weights.len() - 1);
        self.lowest <= strength - MIN_MARGIN && strength + MIN_MARGIN <= highest
    }
}

#[derive(Clone)]
pub struct Model {
    /// The levels' strengths, and then the effects that the [`ParameterLayout`] lists.
    pub parameters: Vec<f64>,
    /// Whether each parameter is held at its value. Any further entries are for the weights.
    pub is_fixed: Vec<bool>,
    pub levels: usize,
    /// The mean of the levels' prior. That of the effects is 0.
    pub level_mean: f64,
    pub histogram: Histogram,
    pub draws: Draws,
    /// See [`Quits`](super::quits::Quits).
    pub quit_ratio: f64,
}

impl Model {
    /// The starting point of a fit. At least one level has an anchor, in Elo. The effects of ratings
    /// and of habit are held at 0.
    pub fn new(design: &ParameterLayout, anchors: &[Option<f64>], quit_ratio: f64) -> Self {
        let anchored: Vec<f64> = anchors.iter().flatten().map(|elo| elo / SCALE).collect();
        let level_mean = anchored.iter().sum::<f64>() / anchored.len() as f64;
        let strength = |anchor: &Option<f64>| anchor.map_or(level_mean, |elo| elo / SCALE);
        let mut parameters: Vec<f64> = anchors.iter().map(strength).collect();
        let histogram = Histogram::around(&parameters, |skill| {
            libm::exp(-((skill - level_mean) / FIRST_DEVIATION).powi(2) / 2.0)
        });
        parameters.resize(design.habit + 1, 0.0);

        let mut is_fixed: Vec<bool> = anchors.iter().map(Option::is_some).collect();
        is_fixed.resize(parameters.len(), false);
        is_fixed[design.ratings.clone()].fill(true);
        is_fixed[design.habit] = true;
        let levels = anchors.len();
        Self { parameters, is_fixed, levels, level_mean, histogram, draws: Draws::RARE, quit_ratio }
    }

    /// Lays the histogram anew around the levels, unless it reaches far enough already. Returns
    /// whether it did.
    pub fn cover_levels(&mut self) -> bool {
        let strengths = &self.parameters[..self.levels];
        let is_covered = strengths.iter().all(|&strength| self.histogram.covers(strength));
        if !is_covered {
            self.histogram = Histogram::around(strengths, |skill| self.histogram.weight_at(skill));
        }
        !is_covered
    }

    /// Holds `level` at `anchor` in place of any other, which moves all strengths and skills alike.
    pub fn count_from(&mut self, level: usize, anchor: f64) {
        let shift = self.parameters[level] - anchor;
        for strength in &mut self.parameters[..self.levels] {
            *strength -= shift;
        }
        self.level_mean -= shift;
        self.histogram.lowest -= shift;
        self.is_fixed[..self.levels].fill(false);
        self.is_fixed[level] = true;
    }

    /// The model after `length` times a Newton `step`, whose entries are for the parameters and then
    /// for the histogram's weights. The step is shortened so that no parameter moves by over 1.
    pub fn moved(&self, step: &DVector<f64>, length: f64) -> Self {
        let (of_parameters, of_weights) = step.as_slice().split_at(self.parameters.len());
        let largest = of_parameters.iter().map(|change| change.abs()).fold(1.0, f64::max);
        let length = length / largest;

        let mut moved = self.clone();
        for (parameter, change) in moved.parameters.iter_mut().zip(of_parameters) {
            *parameter += length * change;
        }
        let weights = &mut moved.histogram.weights;
        for (weight, change) in weights.iter_mut().zip(of_weights) {
            *weight += (length * change).max(-MAX_SHRINKAGE * *weight);
        }
        moved.histogram.normalize();
        moved
    }
}
