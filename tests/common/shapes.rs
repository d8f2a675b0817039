//! Synthetic curves of strength, for the calibration's unit tests and for `benches/calibrate`.

use libm::{exp, tanh};

/// The smallest budget for a move.
pub const LOWEST_NODES: f64 = 100.0;

/// The largest budget is this many doublings above the smallest.
pub const DOUBLINGS: f64 = 12.0;

/// The moves of each side in a game.
pub const MOVES: f64 = 40.0;

/// A game is decided by a random number below this.
pub const ROLLS: u64 = 1 << 30;

/// The share of draws between equals.
const DRAWS: f64 = 0.2;

/// How strength grows with the budget.
#[derive(Clone, Copy)]
pub struct Shape {
    pub name: &'static str,
    /// Strength, in arbitrary units, as a function of doublings of the budget.
    pub strength: fn(f64) -> f64,
}

pub const CONCAVE: Shape = Shape { name: "concave", strength: |x| 1.0 - exp(-x / 8.0) };

pub const SATURATING: Shape = Shape { name: "saturating", strength: |x| tanh(x / 4.0) };

/// One smoothed jump, about a doubling wide, every 2.4 doublings, as for each further ply.
pub const SOFT_STEPPED: Shape = Shape {
    name: "soft-stepped",
    strength: |x| (0..5).map(|ply| tanh((x - 1.2 - 2.4 * f64::from(ply)) / 0.5)).sum(),
};

impl Shape {
    /// The rating at so many `doublings` above the smallest budget, if the ends are `span` Elo apart.
    pub fn elo(self, span: f64, doublings: f64) -> f64 {
        let strength = self.strength;
        span * (strength(doublings) - strength(0.0)) / (strength(DOUBLINGS) - strength(0.0))
    }
}

/// The result of one game, in half points, for a player that is `lead` Elo ahead. `roll` is a
/// uniform random number below `ROLLS`.
pub fn half_points(lead: f64, roll: u64) -> usize {
    let score = 1.0 / (1.0 + libm::exp10(-lead / 400.0));
    let draws = DRAWS * 4.0 * score * (1.0 - score);
    let chance = roll as f64 / ROLLS as f64;
    if chance < score - draws / 2.0 {
        2
    } else if chance < score + draws / 2.0 {
        1
    } else {
        0
    }
}

/// The root mean square of how far the steps between ratings are from their mean.
pub fn spacing_error(ratings: &[f64]) -> f64 {
    let steps = ratings.len() - 1;
    let mean = (ratings[steps] - ratings[0]) / steps as f64;
    let deviations: Vec<f64> = ratings.windows(2).map(|step| step[1] - step[0] - mean).collect();
    root_mean_square(&deviations)
}

pub fn root_mean_square(values: &[f64]) -> f64 {
    let squares: f64 = values.iter().map(|value| value.powi(2)).sum();
    (squares / values.len() as f64).sqrt()
}

pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}
