//! How often each score came up, among evenly spaced scores from 0 to 1.
//!
//! A *sample* is one independent result: a game, a pair or a round. A *cell* is one of the scores.

use std::borrow::Cow;

use super::{Pentanomial, mean, sum};

/// Counts by score. A pentanomial is the case of five cells and two games a sample.
pub trait Counts {
    /// How many samples each cell has, from that of score 0 to that of score 1.
    fn weights(&self) -> Cow<'_, [f64]>;

    /// The counts that a test by betting may use. No sample adds more than 1 to them.
    fn betting_weights(&self) -> Cow<'_, [f64]> {
        self.weights()
    }

    fn games_per_sample(&self) -> u64;

    fn samples(&self) -> u64 {
        self.weights().iter().sum::<f64>().round() as u64
    }
}

/// A pentanomial, or the losses, draws and wins of single games.
impl Counts for [u64] {
    fn weights(&self) -> Cow<'_, [f64]> {
        self.iter().map(|&count| count as f64).collect()
    }

    fn games_per_sample(&self) -> u64 {
        self.len() as u64 / 2
    }
}

impl<const CELLS: usize> Counts for [u64; CELLS] {
    fn weights(&self) -> Cow<'_, [f64]> {
        self[..].weights()
    }

    fn games_per_sample(&self) -> u64 {
        self[..].games_per_sample()
    }
}

/// One independent result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// From 0 to 1.
    pub score: f64,
    /// From 0 to 1. It is under 1 for a round whose games did not rank all of their players.
    pub weight: f64,
}

impl Sample {
    pub fn whole(score: f64) -> Self {
        Self { score, weight: 1.0 }
    }

    /// The two neighbouring cells, of so many `cells`, that share this sample, each with its part.
    /// The mean stays exact. A bet's log gain is concave in the score, so an e-value can only come
    /// out too small.
    pub(super) fn split(self, cells: usize) -> [(usize, f64); 2] {
        let place = self.score.clamp(0.0, 1.0) * (cells - 1) as f64;
        let below = (place as usize).min(cells - 2);
        let part_below = below as f64 + 1.0 - place;
        let part_above = place - below as f64;
        [(below, part_below), (below + 1, part_above)]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    /// For each cell, the sum of its samples' weights.
    weights: Vec<f64>,
    /// For each cell, the sum of the squares of those weights.
    squared_weights: Vec<f64>,
    /// Whether some sample has a weight under 1.
    has_light_samples: bool,
    samples: u64,
    games_per_sample: u64,
}

impl Histogram {
    /// A histogram with a cell for each multiple of 1 / `steps`.
    pub fn new(steps: usize, games_per_sample: u64) -> Self {
        Self {
            weights: vec![0.0; steps + 1],
            squared_weights: vec![0.0; steps + 1],
            has_light_samples: false,
            samples: 0,
            games_per_sample,
        }
    }

    pub fn cells(&self) -> usize {
        self.weights.len()
    }

    pub fn add_between(&mut self, score: f64) {
        self.add_sample(Sample::whole(score));
    }

    pub fn add_sample(&mut self, sample: Sample) {
        for (cell, part) in sample.split(self.cells()) {
            self.weights[cell] += part * sample.weight;
            self.squared_weights[cell] += part * sample.weight * sample.weight;
        }
        self.has_light_samples |= sample.weight < 1.0;
        self.samples += 1;
    }

    /// These samples without those of `part`.
    pub fn without(&self, part: &Self) -> Self {
        let subtract = |all: &[f64], some: &[f64]| {
            all.iter().zip(some).map(|(all, some)| all - some).collect()
        };
        Self {
            weights: subtract(&self.weights, &part.weights),
            squared_weights: subtract(&self.squared_weights, &part.squared_weights),
            samples: self.samples - part.samples,
            ..*self
        }
    }

    /// The counts, if they are of pairs of games between two seats.
    pub fn pentanomial(&self) -> Option<Pentanomial> {
        let weights = <[f64; 5]>::try_from(&self.weights[..]).ok()?;
        Some(weights.map(|weight| weight as u64))
    }

    /// The factor that turns the weights into an effective sample size: with it, the usual formula
    /// for the variance of a mean gives that of this weighted mean. The small constant makes it
    /// Kish's factor if all samples have one score.
    fn effective_size_factor(&self) -> f64 {
        let centre = mean(&self.weights, |score| score);
        let spread = |score: f64| (score - centre) * (score - centre) + 1e-9;
        sum(&self.weights, spread) / sum(&self.squared_weights, spread)
    }
}

impl Counts for Histogram {
    fn weights(&self) -> Cow<'_, [f64]> {
        if !self.has_light_samples || self.samples == 0 {
            return Cow::Borrowed(&self.weights);
        }
        let factor = self.effective_size_factor();
        self.weights.iter().map(|weight| weight * factor).collect()
    }

    fn betting_weights(&self) -> Cow<'_, [f64]> {
        Cow::Borrowed(&self.weights)
    }

    fn games_per_sample(&self) -> u64 {
        self.games_per_sample
    }

    fn samples(&self) -> u64 {
        self.samples
    }
}
