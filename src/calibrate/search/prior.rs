//! What a curve of strength may look like before any game.
//!
//! Its slope is a Gaussian process: a mean, a slow drift, and one of several kinds of ripple.

use std::f64::consts::TAU;

use libm::{cos, exp};
use nalgebra::{DMatrix, DVector};

use super::curve::Curve;

/// The mean slope that is expected, in Elo a doubling. It may be off by as much again.
const SLOPE: f64 = 100.0;

/// The drift that every curve has.
const DRIFT: Ripple = Ripple::plain(50.0, 4.0);

/// How far a player that is not on the dial may be from the middle of the curve.
const OUTSIDER: f64 = 1000.0;

/// How the slope strays.
#[derive(Clone, Copy)]
struct Ripple {
    /// By how much, in Elo a doubling.
    deviation: f64,
    /// Over how many doublings it forgets itself.
    length: f64,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Plain,
    /// It sets in about halfway up, so cheap games cannot vouch for the dear end.
    Late,
    /// It gathers where the curve is steep already, until one stretch has all of a rise.
    Jumps,
    /// It recurs after this many doublings, as when each further ply costs a like multiple.
    Plies(f64),
}

const RIPPLES: [Ripple; 10] = [
    Ripple::plain(0.0, 4.0),
    Ripple::plain(80.0, 4.0),
    Ripple::plain(130.0, 0.25),
    Ripple { kind: Kind::Jumps, ..Ripple::plain(600.0, 0.02) },
    Ripple { kind: Kind::Late, ..Ripple::plain(130.0, 0.25) },
    Ripple::plies(1.7),
    Ripple::plies(2.0),
    Ripple::plies(2.4),
    Ripple::plies(2.9),
    Ripple::plies(3.5),
];

impl Ripple {
    const fn plain(deviation: f64, length: f64) -> Self {
        Self { deviation, length, kind: Kind::Plain }
    }

    const fn plies(period: f64) -> Self {
        Self { deviation: 90.0, length: 12.0, kind: Kind::Plies(period) }
    }

    /// Adds to the covariance of the rises over each two stretches between the settings at `x`.
    fn add_to(self, rises: &mut DMatrix<f64>, x: &[f64], freedom: &[f64]) {
        let middles: Vec<f64> = x.windows(2).map(|ends| ends[0].midpoint(ends[1])).collect();
        let stray = |at: usize| {
            let width = x[at + 1] - x[at];
            let share = match self.kind {
                Kind::Late => ((x[at + 1] / x[x.len() - 1] - 0.4) * 8.0).clamp(0.0, 1.0),
                Kind::Jumps => freedom[at] * freedom[at] * freedom[at],
                _ => 1.0,
            };
            // Along a stretch that is long for it, a ripple averages out.
            share * self.deviation * freedom[at] * width / (1.0 + width / self.length / 2.0).sqrt()
        };
        let strays: Vec<f64> = (0..middles.len()).map(stray).collect();
        let fades: Vec<f64> =
            middles.windows(2).map(|pair| exp((pair[0] - pair[1]) / self.length)).collect();
        let turn = if let Kind::Plies(period) = self.kind { TAU / period } else { 0.0 };
        let phases: Vec<[f64; 2]> =
            middles.iter().map(|x| [cos(turn * x), libm::sin(turn * x)]).collect();
        for j in 0..middles.len() {
            let mut fade = 1.0;
            for i in j..middles.len() {
                let shape = match self.kind {
                    Kind::Plies(_) => phases[i][0] * phases[j][0] + phases[i][1] * phases[j][1],
                    // Matérn's kernel of order 3/2.
                    _ => 1.0 + (middles[i] - middles[j]) / self.length,
                };
                rises[(i, j)] += strays[i] * strays[j] * shape * fade;
                fade *= fades.get(i).unwrap_or(&0.0);
            }
        }
    }
}

/// A prior for each ripple, over the settings at `x` and any further of the `players`.
///
/// A ripple has more room where the `earlier` curve is steep. Strength seldom falls, so a flat
/// stretch has little, and a jump gets more each time that the games bear it out.
pub fn priors(x: &[f64], players: usize, earlier: Option<&Curve>) -> Vec<Curve> {
    let (count, width) = (x.len(), |at: usize| x[at + 1] - x[at]);
    let slope = |at| earlier.map_or(SLOPE, |curve| curve.gap(at + 1, at).abs() / width(at));
    let freedom: Vec<f64> =
        (0..count - 1).map(|at| ((slope(at) + 30.0) / (SLOPE + 30.0)).sqrt().sqrt()).collect();
    let mut shared =
        DMatrix::from_fn(count - 1, count - 1, |i, j| SLOPE * SLOPE * width(i) * width(j));
    DRIFT.add_to(&mut shared, x, &vec![1.0; count]);
    let middle = x[0].midpoint(x[count - 1]);
    let elo = DVector::from_fn(players, |at, _| SLOPE * (x.get(at).unwrap_or(&middle) - x[0]));
    let prior = |ripple: &Ripple| {
        let (mut rises, mut sums) = (shared.clone(), DMatrix::zeros(players, players));
        ripple.add_to(&mut rises, x, &freedom);
        for j in 1..count {
            for i in j..count {
                let sum = rises[(i - 1, j - 1)] + sums[(i - 1, j)] + sums[(i, j - 1)]
                    - sums[(i - 1, j - 1)];
                (sums[(i, j)], sums[(j, i)]) = (sum, sum);
            }
        }
        (count..players).for_each(|at| sums[(at, at)] = OUTSIDER * OUTSIDER);
        Curve { elo: elo.clone(), covariance: sums }
    };
    RIPPLES.iter().map(prior).collect()
}
