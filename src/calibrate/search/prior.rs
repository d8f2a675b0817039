//! The priors of the curve of strength.
//!
//! The slope of the curve is a Gaussian process. Its kernel is the sum of a constant, a slowly
//! varying trend, and one of several kernels for local variation. An *interval* is the stretch of
//! the grid between two neighbouring settings.

use std::f64::consts::TAU;

use libm::{cos, exp, sin};
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::curve::Curve;

/// The prior mean of the slope, in Elo per doubling. It is also the standard deviation of the
/// constant term.
const SLOPE: f64 = 100.0;

/// Added to a slope before amplitudes are scaled by it, so that a flat interval keeps some.
const SLOPE_FLOOR: f64 = 30.0;

/// The prior standard deviation of the rating of an anchor, which is not one of the settings. Its
/// prior mean is the middle of the curve.
const ANCHOR_DEVIATION: f64 = 1000.0;

/// The slowly varying kernel that every prior includes.
const TREND: Kernel = Kernel::new(Kind::Matern, 90.0, 12.0);

/// How many priors a curve is fitted under.
pub const PRIORS: usize = 11;

/// Each prior's kernel of local variation.
const LOCAL_KERNELS: [Kernel; PRIORS] = [
    Kernel::new(Kind::Matern, 0.0, 4.0),
    Kernel::new(Kind::Matern, 80.0, 4.0),
    Kernel::new(Kind::Matern, 130.0, 0.25),
    Kernel::new(Kind::Jumps, 600.0, 0.02),
    Kernel::new(Kind::LateOnset, 80.0, 0.25),
    Kernel::new(Kind::LateOnset, 200.0, 0.25),
    Kernel::periodic(1.7),
    Kernel::periodic(2.0),
    Kernel::periodic(2.4),
    Kernel::periodic(2.9),
    Kernel::periodic(3.5),
];

/// A covariance function of the slope.
#[derive(Clone, Copy)]
struct Kernel {
    kind: Kind,
    /// The standard deviation of the slope, in Elo per doubling.
    amplitude: f64,
    /// The distance, in doublings, over which the correlation decays.
    length_scale: f64,
}

#[derive(Clone, Copy)]
enum Kind {
    /// A Matérn kernel of order 3/2: `(1 + d) exp(-d)` at a distance of `d` length scales.
    Matern,
    /// Matérn, with no amplitude until about halfway up the grid. It allows for a curve that is
    /// smooth at cheap settings and rough at expensive ones.
    LateOnset,
    /// Matérn, with its amplitude concentrated where the previous fit is steep. Over several
    /// rounds, this narrows a jump down to one interval of the grid.
    Jumps,
    /// A damped cosine with this period in doublings, as when each further ply of search multiplies
    /// the cost by about the same factor.
    Periodic(f64),
}

/// Where an interval's middle lies in the cycle of a periodic kernel.
struct Phase {
    cos: f64,
    sin: f64,
}

impl Kernel {
    const fn new(kind: Kind, amplitude: f64, length_scale: f64) -> Self {
        Self { kind, amplitude, length_scale }
    }

    const fn periodic(period: f64) -> Self {
        Self::new(Kind::Periodic(period), 90.0, 12.0)
    }

    /// The standard deviation of the Elo that this kernel adds over one `interval` of the grid at
    /// `positions`, with its amplitude multiplied by `scale`.
    fn deviation(self, positions: &[f64], interval: usize, scale: f64) -> f64 {
        let end = positions[interval + 1];
        let width = end - positions[interval];
        let share = match self.kind {
            // Rises from 0 at 40% of the way up the grid to 1 at 52.5%.
            Kind::LateOnset => ((end / positions[positions.len() - 1] - 0.4) * 8.0).clamp(0.0, 1.0),
            Kind::Jumps => scale * scale * scale,
            Kind::Matern | Kind::Periodic(_) => 1.0,
        };
        // Over an interval that is much longer than the length scale, the variation of the slope
        // partly averages out.
        let averaging = (1.0 + width / self.length_scale / 2.0).sqrt();
        share * self.amplitude * scale * width / averaging
    }

    /// Adds this kernel to the lower triangle of `gains`, the covariance matrix of the Elo gained
    /// over each interval. `scales` has a factor for the amplitude in each interval.
    fn add_to(self, gains: &mut DMatrix<f64>, positions: &[f64], scales: &[f64]) {
        let middles: Vec<f64> =
            positions.windows(2).map(|ends| ends[0].midpoint(ends[1])).collect();
        let intervals = middles.len();
        let deviations: Vec<f64> =
            (0..intervals).map(|at| self.deviation(positions, at, scales[at])).collect();
        // The factor by which `exp(-d)` falls from each interval to the next.
        let decays: Vec<f64> =
            middles.windows(2).map(|pair| exp((pair[0] - pair[1]) / self.length_scale)).collect();
        let phases: Vec<Phase> = match self.kind {
            Kind::Periodic(period) => middles
                .iter()
                .map(|middle| TAU / period * middle)
                .map(|angle| Phase { cos: cos(angle), sin: sin(angle) })
                .collect(),
            _ => Vec::new(),
        };

        for j in 0..intervals {
            let mut decay = 1.0;
            for i in j..intervals {
                let shape = match self.kind {
                    // The cosine of the difference between the two phases.
                    Kind::Periodic(_) => {
                        phases[i].cos * phases[j].cos + phases[i].sin * phases[j].sin
                    }
                    _ => 1.0 + (middles[i] - middles[j]) / self.length_scale,
                };
                gains[(i, j)] += deviations[i] * deviations[j] * shape * decay;
                decay *= decays.get(i).unwrap_or(&0.0);
            }
        }
    }
}

/// One prior for each of the `LOCAL_KERNELS`, over the settings at `positions` and the anchors,
/// which are the rest of the `players`.
///
/// Amplitudes are scaled up where the `previous` fit is steep. Strength seldom falls as the budget
/// grows, so a flat interval can hide little variation, while a jump gets a larger amplitude in
/// each round whose games confirm it.
pub fn priors(positions: &[f64], players: usize, previous: Option<&Curve>) -> Vec<Curve> {
    let intervals = positions.len() - 1;
    let width = |at: usize| positions[at + 1] - positions[at];
    let scale = |at: usize| {
        let slope = previous.map_or(SLOPE, |curve| curve.gap(at + 1, at).abs() / width(at));
        ((slope + SLOPE_FLOOR) / (SLOPE + SLOPE_FLOOR)).sqrt().sqrt()
    };
    let scales: Vec<f64> = (0..intervals).map(scale).collect();

    // The constant term and the trend are common to all priors.
    let mut common_gains =
        DMatrix::from_fn(intervals, intervals, |i, j| SLOPE * SLOPE * width(i) * width(j));
    TREND.add_to(&mut common_gains, positions, &vec![1.0; intervals]);

    let middle = positions[0].midpoint(positions[intervals]);
    let elo = DVector::from_fn(players, |player, _| {
        let position = positions.get(player).unwrap_or(&middle);
        SLOPE * (position - positions[0])
    });

    LOCAL_KERNELS
        .par_iter()
        .map(|kernel| {
            let mut gains = common_gains.clone();
            kernel.add_to(&mut gains, positions, &scales);
            Curve { elo: elo.clone(), covariance: rating_covariance(&gains, players) }
        })
        .collect()
}

/// The covariance of the `players`' ratings, from the lower triangle of that of the intervals'
/// `gains`. A setting's rating is the sum of the gains below it, so this is a two-dimensional prefix
/// sum. An anchor's rating is independent of the others.
fn rating_covariance(gains: &DMatrix<f64>, players: usize) -> DMatrix<f64> {
    let settings = gains.nrows() + 1;
    let mut covariance = DMatrix::zeros(players, players);
    for j in 1..settings {
        for i in j..settings {
            let sum = gains[(i - 1, j - 1)] + covariance[(i - 1, j)] + covariance[(i, j - 1)]
                - covariance[(i - 1, j - 1)];
            covariance[(i, j)] = sum;
            covariance[(j, i)] = sum;
        }
    }
    for anchor in settings..players {
        covariance[(anchor, anchor)] = ANCHOR_DEVIATION * ANCHOR_DEVIATION;
    }
    covariance
}
