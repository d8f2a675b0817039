//! How often each score came up, among evenly spaced scores from 0 to 1.

use std::borrow::Cow;

/// Counts by score. A pentanomial is the case of five scores and two games a sample.
pub trait Counts {
    fn weights(&self) -> Cow<'_, [f64]>;

    /// How many games each sample has.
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

#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    weights: Vec<f64>,
    games_per_sample: u64,
}

impl Histogram {
    /// It has a cell for each multiple of 1 / `steps`.
    pub fn new(steps: usize, games_per_sample: u64) -> Self {
        Self { weights: vec![0.0; steps + 1], games_per_sample }
    }

    pub fn cells(&self) -> usize {
        self.weights.len()
    }

    pub fn add(&mut self, cell: usize) {
        self.weights[cell] += 1.0;
    }

    /// Shares a score from 0 to 1 between the cells on either side of it. The mean stays exact. A bet's
    /// log gain is concave in the score, so an e-value can only come out too small.
    pub fn add_between(&mut self, score: f64) {
        let place = score.clamp(0.0, 1.0) * (self.cells() - 1) as f64;
        let below = (place as usize).min(self.cells() - 2);
        self.weights[below] += below as f64 + 1.0 - place;
        self.weights[below + 1] += place - below as f64;
    }

    /// These samples without those of `part`.
    pub fn without(&self, part: &Self) -> Self {
        let weights = self.weights.iter().zip(&part.weights).map(|(all, some)| all - some);
        Self { weights: weights.collect(), ..*self }
    }

    /// The counts, if they are of pairs of games between two seats.
    pub fn pentanomial(&self) -> Option<super::Pentanomial> {
        let weights = <[f64; 5]>::try_from(&self.weights[..]).ok()?;
        Some(weights.map(|weight| weight as u64))
    }
}

impl Counts for Histogram {
    fn weights(&self) -> Cow<'_, [f64]> {
        Cow::Borrowed(&self.weights)
    }

    fn games_per_sample(&self) -> u64 {
        self.games_per_sample
    }
}
