//! The priors of the curve of strength.
//!
//! The slope of the curve is a Gaussian process. Its kernel is the sum of a constant, a slowly
//! varying trend, and one of several kernels for local variation.

use std::f64::consts::TAU;

use libm::{cos, exp};
use nalgebra::{DMatrix, DVector};

use super::Method;
use super::curve::Curve;

/// The prior mean of the slope, in Elo per doubling. It is also the standard deviation of the
/// constant term.
const SLOPE: f64 = 100.0;

/// The prior standard deviation of the rating of an anchor, which is not one of the settings. Its
/// prior mean is the middle of the curve.
const ANCHOR_DEVIATION: f64 = 1000.0;

/// A covariance function of the slope.
#[derive(Clone, Copy)]
struct Kernel {
    /// The standard deviation of the slope, in Elo per doubling.
    amplitude: f64,
    /// The distance, in doublings, over which the correlation decays.
    length_scale: f64,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    /// A Matérn kernel of order 3/2.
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

/// The slowly varying kernel that every prior includes, and each prior's kernel of local variation.
fn kernels(method: Method) -> (Kernel, Vec<Kernel>) {
    let late = |amplitude| Kernel { kind: Kind::LateOnset, ..Kernel::matern(amplitude, 0.25) };
    let (trend, late_onsets) = match method {
        Method::First => (Kernel::matern(50.0, 4.0), vec![late(130.0)]),
        Method::Second => (Kernel::matern(90.0, 12.0), vec![late(80.0), late(200.0)]),
    };
    let mut local = vec![
        Kernel::matern(0.0, 4.0),
        Kernel::matern(80.0, 4.0),
        Kernel::matern(130.0, 0.25),
        Kernel { kind: Kind::Jumps, ..Kernel::matern(600.0, 0.02) },
    ];
    local.extend(late_onsets.into_iter().chain([1.7, 2.0, 2.4, 2.9, 3.5].map(Kernel::periodic)));
    (trend, local)
}

impl Kernel {
    const fn matern(amplitude: f64, length_scale: f64) -> Self {
        Self { amplitude, length_scale, kind: Kind::Matern }
    }

    const fn periodic(period: f64) -> Self {
        Self { amplitude: 90.0, length_scale: 12.0, kind: Kind::Periodic(period) }
    }

    /// Adds this kernel to the lower triangle of `increments`, the covariance matrix of the Elo
    /// gained over each interval between neighbouring settings of `x`.
    fn add_to(self, increments: &mut DMatrix<f64>, x: &[f64], local_scale: &[f64]) {
        let middles: Vec<f64> = x.windows(2).map(|ends| ends[0].midpoint(ends[1])).collect();
        let amplitude_at = |at: usize| {
            let width = x[at + 1] - x[at];
            let share = match self.kind {
                Kind::LateOnset => ((x[at + 1] / x[x.len() - 1] - 0.4) * 8.0).clamp(0.0, 1.0),
                Kind::Jumps => local_scale[at] * local_scale[at] * local_scale[at],
                _ => 1.0,
            };
            // Over an interval that is much longer than the length scale, the variation of the
            // slope partly averages out.
            share * self.amplitude * local_scale[at] * width
                / (1.0 + width / self.length_scale / 2.0).sqrt()
        };
        let amplitudes: Vec<f64> = (0..middles.len()).map(amplitude_at).collect();
        let decays: Vec<f64> =
            middles.windows(2).map(|pair| exp((pair[0] - pair[1]) / self.length_scale)).collect();
        let angular_frequency =
            if let Kind::Periodic(period) = self.kind { TAU / period } else { 0.0 };
        let phases: Vec<[f64; 2]> = middles
            .iter()
            .map(|x| [cos(angular_frequency * x), libm::sin(angular_frequency * x)])
            .collect();
        for j in 0..middles.len() {
            let mut decay = 1.0;
            for i in j..middles.len() {
                let shape = match self.kind {
                    Kind::Periodic(_) => phases[i][0] * phases[j][0] + phases[i][1] * phases[j][1],
                    // Matérn's kernel of order 3/2.
                    _ => 1.0 + (middles[i] - middles[j]) / self.length_scale,
                };
                increments[(i, j)] += amplitudes[i] * amplitudes[j] * shape * decay;
                decay *= decays.get(i).unwrap_or(&0.0);
            }
        }
    }
}

/// One prior for each of the [`kernels`], over the settings at `x` and the anchors, which are the
/// rest of the `players`.
///
/// Amplitudes are scaled up where the `previous` fit is steep. Strength seldom falls as the budget
/// grows, so a flat interval can hide little variation, while a jump gets a larger amplitude in
/// each round whose games confirm it.
pub fn priors(x: &[f64], players: usize, previous: Option<&Curve>, method: Method) -> Vec<Curve> {
    let (trend, local) = kernels(method);
    let (count, width) = (x.len(), |at: usize| x[at + 1] - x[at]);
    let slope = |at| previous.map_or(SLOPE, |curve| curve.gap(at + 1, at).abs() / width(at));
    let local_scale: Vec<f64> =
        (0..count - 1).map(|at| ((slope(at) + 30.0) / (SLOPE + 30.0)).sqrt().sqrt()).collect();
    let mut shared =
        DMatrix::from_fn(count - 1, count - 1, |i, j| SLOPE * SLOPE * width(i) * width(j));
    trend.add_to(&mut shared, x, &vec![1.0; count]);
    let middle = x[0].midpoint(x[count - 1]);
    let elo = DVector::from_fn(players, |at, _| SLOPE * (x.get(at).unwrap_or(&middle) - x[0]));
    let prior = |kernel: &Kernel| {
        let (mut increments, mut covariance) = (shared.clone(), DMatrix::zeros(players, players));
        kernel.add_to(&mut increments, x, &local_scale);
        for j in 1..count {
            for i in j..count {
                let sum =
                    increments[(i - 1, j - 1)] + covariance[(i - 1, j)] + covariance[(i, j - 1)]
                        - covariance[(i - 1, j - 1)];
                (covariance[(i, j)], covariance[(j, i)]) = (sum, sum);
            }
        }
        (count..players).for_each(|at| covariance[(at, at)] = ANCHOR_DEVIATION * ANCHOR_DEVIATION);
        Curve { elo: elo.clone(), covariance }
    };
    local.iter().map(prior).collect()
}
