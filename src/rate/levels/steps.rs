//! Which steps are too large or too small for people.

use serde::Serialize;

use crate::stats::elo::rounded;
use crate::stats::ratings::population::Population;

/// A step is judged against the ladder's mean step, held within this many Elo.
const USUAL: (f64, f64) = (100.0, 270.0);

#[derive(Serialize)]
pub struct Step {
    /// The upper level.
    pub a: String,
    pub b: String,
    pub elo: f64,
    pub elo_error: f64,
    pub finding: Option<Finding>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Finding {
    /// Over one and a half times the usual step, and surely over one and a quarter.
    Cliff,
    /// Under half of the usual step, and surely under three quarters.
    Waste,
}

/// The steps between those `levels` that people have played.
pub fn judge(population: &Population, levels: &[usize], names: &[String]) -> Vec<Step> {
    let span = population.elo(levels[levels.len() - 1]) - population.elo(levels[0]);
    let usual = (span / (levels.len() - 1).max(1) as f64).clamp(USUAL.0, USUAL.1);
    let step = |pair: &[usize]| {
        let (upper, lower) = (pair[1], pair[0]);
        let elo = population.elo(upper) - population.elo(lower);
        let error = population.error(&[(upper, 1.0), (lower, -1.0)]);
        let finding = if elo > 1.5 * usual && elo - error > 1.25 * usual {
            Some(Finding::Cliff)
        } else {
            (elo < usual / 2.0 && elo + error < 0.75 * usual).then_some(Finding::Waste)
        };
        let [a, b] = [upper, lower].map(|at| names[at].clone());
        Step { a, b, elo: rounded(elo, 2), elo_error: rounded(error, 2), finding }
    };
    levels.windows(2).map(step).collect()
}
