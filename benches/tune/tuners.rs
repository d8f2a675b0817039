//! The two tuners on a synthetic engine: ours, and SPSA as OpenBench runs it.

use libm::pow;

use super::Rng;
use super::engine::{Engine, uniform};
use super::method::Tuner;

// The defaults of OpenBench's form for a new tuning.
const ALPHA: f64 = 0.602;
const GAMMA: f64 = 0.101;
const A_RATIO: f64 = 0.1;
const PAIRS_PER_ITERATION: u64 = 8;

/// The `r_end` that OpenBench's users usually give.
pub const USUAL_R_END: f64 = 0.002;

/// The Elo that our values still lose after each of the rising numbers of `games`.
pub fn ours(engine: &Engine, games: &[u64], rng: &mut Rng) -> Vec<f64> {
    let mut tuner = Tuner::new(engine.domains.clone());
    let mut played = 0;
    let mut losses = Vec::new();
    for games in games {
        for pair in played..games / 2 {
            let sides = tuner.sides(pair, rng).expect("the next pair is always planned");
            tuner.add(&sides, 0.5 + engine.play(&sides, 1, rng) / 4.0);
        }
        played = games / 2;
        losses.push(engine.loss(&tuner.values()));
    }
    losses
}

/// The Elo that SPSA's values still lose after `games`, with `c_end` at this multiple of the usual.
/// It has one worker, so no result comes late.
pub fn spsa(engine: &Engine, games: u64, c_factor: f64, r_end: f64, rng: &mut Rng) -> f64 {
    let iterations = games / 2 / PAIRS_PER_ITERATION;
    let last = iterations as f64;
    let mut values = engine.start();
    for iteration in 1..=iterations {
        let c_growth = pow(last / iteration as f64, GAMMA);
        let a_growth = pow((A_RATIO + 1.0) * last / (A_RATIO * last + iteration as f64), ALPHA);

        let mut sides = [Vec::new(), Vec::new()];
        let mut moves_per_win = Vec::new();
        for (domain, value) in engine.domains.iter().zip(&values) {
            let c_end = c_factor * domain.step;
            let c = c_end * c_growth * if rng.below(2) == 0 { 1.0 } else { -1.0 };
            let rounding = uniform(rng);
            for (side, exact) in sides.iter_mut().zip([value + c, value - c]) {
                let played = if domain.is_integer { (exact + rounding).floor() } else { exact };
                side.push(played.clamp(domain.min, domain.max));
            }
            moves_per_win.push(r_end * c_end * c_end * a_growth / c);
        }

        let margin = engine.play(&sides, PAIRS_PER_ITERATION, rng);
        for (index, domain) in engine.domains.iter().enumerate() {
            let moved = values[index] + margin * moves_per_win[index];
            values[index] = moved.clamp(domain.min, domain.max);
        }
    }

    for (domain, value) in engine.domains.iter().zip(&mut values) {
        if domain.is_integer {
            *value = value.round();
        }
    }
    engine.loss(&values)
}
