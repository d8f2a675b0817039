//! Each person's rating, and the spread of all people's, once the levels have been fitted.

use super::design::{ParameterLayout, Subject, combine};
use super::integral::Integrator;
use super::likelihood::in_parts;
use super::model::{Histogram, Model};
use crate::stats::elo::SCALE;

/// The standard deviation, in log-odds, of the kernel that smooths the fitted histogram.
const SMOOTHING: f64 = 0.6;

/// The prior that people are rated under is mixed with a flat one, which weighs as this many people.
const FLAT_PEOPLE: f64 = 5.0;

/// The covariates can take a skill outside of the fitted histogram, so the histogram of all people's
/// skills has this many more bins at each end.
const EXTRA_BINS: usize = 12;

/// What is known of one person's rating, in Elo.
#[derive(Clone, Copy, Debug)]
pub struct Skill {
    /// The posterior mean, averaged over the person's games.
    pub elo: f64,
    /// The posterior standard deviation.
    pub deviation: f64,
}

/// The posterior skills of some people.
pub struct Skills {
    pub of_people: Vec<Skill>,
    /// The sum of the people's posteriors.
    pub spread: Histogram,
}

impl Skills {
    pub fn new(design: &ParameterLayout, fitted: &Model, subjects: &[&Subject]) -> Self {
        let mut model = fitted.clone();
        model.histogram.weights = smoothed(&fitted.histogram, subjects.len());
        let mut parts = in_parts(subjects, |part| Self::of_part(design, &model, part));
        let mut skills = parts.remove(0);
        for part in parts {
            skills.of_people.extend(part.of_people);
            for (sum, more) in skills.spread.weights.iter_mut().zip(part.spread.weights) {
                *sum += more;
            }
        }
        skills
    }

    /// The mean over all people of a `figure` of their skill in log-odds.
    pub fn mean(&self, figure: impl Fn(f64) -> f64) -> f64 {
        let bins = self.spread.weights.iter().enumerate();
        let sum: f64 = bins.map(|(bin, weight)| weight * figure(self.spread.centre(bin))).sum();
        sum / self.of_people.len() as f64
    }

    fn of_part(design: &ParameterLayout, model: &Model, subjects: &[&Subject]) -> Self {
        let Histogram { lowest, bin_width, ref weights } = model.histogram;
        let mut spread = Histogram {
            lowest: lowest - EXTRA_BINS as f64 * bin_width,
            bin_width,
            weights: vec![0.0; weights.len() + 2 * EXTRA_BINS],
        };
        let mut integrator = Integrator::new(design, model);
        let mut entries = Vec::new();
        let mut of_people = Vec::with_capacity(subjects.len());
        for subject in subjects {
            let mut mean_effect = 0.0;
            for term in &subject.terms {
                design.skill_entries(subject, term, &mut entries);
                mean_effect += combine(&entries, &model.parameters) * term.count / subject.games;
            }

            integrator.integrate(subject);
            let posterior = integrator.posterior.iter().enumerate();
            let points = posterior.map(|(point, &chance)| (integrator.skill_at(point), chance));
            let mean: f64 = points.clone().map(|(skill, chance)| chance * skill).sum();
            // The variance starts at that of rounding a skill to the nearest point.
            let mut variance = integrator.spacing().powi(2) / 12.0;
            for (skill, chance) in points {
                variance += chance * (skill - mean).powi(2);
                deposit(&mut spread, skill + mean_effect, chance);
            }
            of_people.push(Skill {
                elo: SCALE * (mean + mean_effect),
                deviation: SCALE * variance.sqrt(),
            });
        }
        Self { of_people, spread }
    }
}

/// Shares `weight` between the two bins on either side of `skill`.
fn deposit(histogram: &mut Histogram, skill: f64, weight: f64) {
    let last = histogram.weights.len() - 1;
    let place = ((skill - histogram.lowest) / histogram.bin_width).clamp(0.0, last as f64);
    let lower = (place as usize).min(last - 1);
    let upper_share = place - lower as f64;
    histogram.weights[lower] += weight * (1.0 - upper_share);
    histogram.weights[lower + 1] += weight * upper_share;
}

/// The weights of the prior that people are rated under. Fitted weights are spiky, and those of a few
/// people would only repeat those people's own results.
fn smoothed(histogram: &Histogram, people: usize) -> Vec<f64> {
    let bins = histogram.weights.len();
    let flat_share = FLAT_PEOPLE / (FLAT_PEOPLE + people as f64);
    let mut prior = vec![flat_share / bins as f64; bins];
    for (from, weight) in histogram.weights.iter().enumerate() {
        let kernel = |to: usize| {
            let distance = (histogram.centre(to) - histogram.centre(from)) / SMOOTHING;
            libm::exp(-distance * distance / 2.0)
        };
        let scale = (1.0 - flat_share) * weight / (0..bins).map(kernel).sum::<f64>();
        for (to, share) in prior.iter_mut().enumerate() {
            *share += scale * kernel(to);
        }
    }
    prior
}
