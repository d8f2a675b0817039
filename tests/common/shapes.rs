//! Synthetic curves of strength, for the calibration's unit tests and for `benches/calibrate`.

use libm::{exp, tanh};

/// The budgets go from 100 nodes to 4,096 times that.
pub const LOWEST: f64 = 100.0;
pub const DOUBLINGS: f64 = 12.0;

/// The moves of each side in a game.
pub const MOVES: f64 = 40.0;

/// The share of draws between equals.
const DRAWS: f64 = 0.2;

/// Strength as a function of doublings of the budget, in arbitrary units.
pub type Shape = fn(f64) -> f64;

pub const SHAPES: [(&str, Shape); 3] = [
    ("concave", |x| 1.0 - exp(-x / 8.0)),
    ("saturating", |x| tanh(x / 4.0)),
    // One smoothed jump, about a doubling wide, every 2.4 doublings, as for each further ply.
    ("soft-stepped", |x| (0..5).map(|ply| tanh((x - 1.2 - 2.4 * f64::from(ply)) / 0.5)).sum()),
];

/// The rating at `x` doublings, if the ends are `span` Elo apart.
pub fn elo(shape: Shape, span: f64, x: f64) -> f64 {
    span * (shape(x) - shape(0.0)) / (shape(DOUBLINGS) - shape(0.0))
}

/// The result of one game, in half points, for a player that is `lead` Elo ahead. `roll` is a
/// uniform random number from 0 to 1.
pub fn half_points(lead: f64, roll: f64) -> usize {
    let score = 1.0 / (1.0 + libm::exp10(-lead / 400.0));
    let draws = DRAWS * 4.0 * score * (1.0 - score);
    usize::from(roll < score - draws / 2.0) + usize::from(roll < score + draws / 2.0)
}

/// The root mean square of how far the steps between ratings are from their mean.
pub fn spacing_error(ratings: &[f64]) -> f64 {
    let steps = (ratings.len() - 1) as f64;
    let mean = (ratings[ratings.len() - 1] - ratings[0]) / steps;
    (ratings.windows(2).map(|step| (step[1] - step[0] - mean).powi(2)).sum::<f64>() / steps).sqrt()
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
