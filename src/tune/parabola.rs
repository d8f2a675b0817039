//! The Bayesian fit of one parameter: its Elo as a parabola, which may lean to one side.
//!
//! With `x` in steps from the starting value, the Elo is `slope * x - curvature * bend(x)`. The prior
//! is a mixture of normal distributions, one for each lean, size of curvature and distance to the
//! peak, so the posterior has a closed form.

use std::array;

use libm::{exp, log, pow};

/// The left side of the parabola is the steeper, or neither is, or the right.
const LEANS: [f64; 3] = [-1.0, 0.0, 1.0];

/// Over about this many steps, a lean doubles the curvature on one side and removes it on the other.
const LEAN_STEPS: f64 = 3.5;

/// The mixture's curvatures, in Elo for a squared step, and its distances to the peak, in steps.
const CURVATURES: Scale<14> = Scale { least: 0.005, factor: 2.7, median: 1.5, log_deviation: 1.6 };
const DISTANCES: Scale<5> = Scale { least: 0.12, factor: 3.0, median: 0.6, log_deviation: 1.3 };

/// The standard deviation of a curvature around its size in the mixture, as a share of that size.
const CURVATURE_DEVIATION: f64 = 0.4;

/// When the prior is learnt from the parameters, the initial one counts as this many of them.
const INITIAL_PRIOR_WEIGHT: f64 = 2.0;

/// `N` sizes in a geometric series, with a log-normal prior.
struct Scale<const N: usize> {
    least: f64,
    factor: f64,
    median: f64,
    log_deviation: f64,
}

impl<const N: usize> Scale<N> {
    fn sizes(&self) -> [f64; N] {
        array::from_fn(|index| self.least * pow(self.factor, index as f64))
    }

    fn chances(&self) -> [f64; N] {
        let densities = self.sizes().map(|size| {
            let deviations = log(size / self.median) / self.log_deviation;
            exp(-deviations * deviations / 2.0)
        });
        let total: f64 = densities.iter().sum();
        densities.map(|density| density / total)
    }
}

/// `x² / 2`, made steeper on the side of the `lean`.
fn bend(x: f64, lean: f64) -> f64 {
    x * x / 2.0 * (1.0 + lean * x / (x.abs() + LEAN_STEPS))
}

/// The derivative of [`bend`].
fn bend_slope(x: f64, lean: f64) -> f64 {
    let reach = x.abs() + LEAN_STEPS;
    x + lean * x * x * (x.abs() + 1.5 * LEAN_STEPS) / (reach * reach)
}

/// The chance of each lean, curvature and distance. The three are taken to be independent.
#[derive(Default)]
pub struct Chances {
    leans: [f64; 3],
    curvatures: [f64; 14],
    distances: [f64; 5],
}

impl Chances {
    /// The prior that the `fits` of all parameters suggest. This is one step of expectation
    /// maximisation.
    pub fn learnt_from(fits: &[Fit]) -> Self {
        let initial = Self {
            leans: [0.25, 0.5, 0.25],
            curvatures: CURVATURES.chances(),
            distances: DISTANCES.chances(),
        };
        let total = fits.len() as f64 + INITIAL_PRIOR_WEIGHT;
        let mut prior = Self::default();
        prior.add(&initial, INITIAL_PRIOR_WEIGHT / total);
        for fit in fits {
            prior.add(&fit.chances, 1.0 / total);
        }

        // The side to which one parameter leans says nothing of the others.
        let [left, upright, right] = prior.leans;
        prior.leans = [left.midpoint(right), upright, left.midpoint(right)];
        prior
    }

    fn add(&mut self, other: &Self, weight: f64) {
        let own = self.leans.iter_mut().chain(&mut self.curvatures).chain(&mut self.distances);
        let added = other.leans.iter().chain(&other.curvatures).chain(&other.distances);
        for (chance, added) in own.zip(added) {
            *chance += weight * added;
        }
    }
}

/// The weighted sums of products for a least-squares fit under one lean. For each pair, `x` and
/// `bend` are the differences between its sides in `x` and in `-bend(x)`, and `elo` is its result.
#[derive(Clone, Copy, Default)]
struct Sums {
    x_x: f64,
    x_bend: f64,
    bend_bend: f64,
    x_elo: f64,
    bend_elo: f64,
}

/// The posterior under one normal distribution of the mixture.
struct Component {
    /// The likelihood of the results is `exp(fit) * sqrt(narrowing)`, but for a common factor.
    fit: f64,
    narrowing: f64,
    slope: f64,
    curvature: f64,
}

impl Sums {
    /// The posterior if the curvature is about `size`, and the peak about `distance` from the start.
    /// `precision` is the inverse of the variance of a result with a weight of 1.
    fn component(&self, precision: f64, size: f64, distance: f64) -> Component {
        // The curvature's departure from `size` is integrated out first.
        let residual = precision * (self.bend_elo - size * self.bend_bend);
        let prior_variance = (CURVATURE_DEVIATION * size) * (CURVATURE_DEVIATION * size);
        let curvature_narrowing = 1.0 / (1.0 + prior_variance * precision * self.bend_bend);
        let variance = prior_variance * curvature_narrowing;
        let coupling = precision * self.x_bend;

        let evidence = precision * self.x_elo - coupling * (size + variance * residual);
        let information = (precision * self.x_x - coupling * coupling * variance).max(0.0);
        let slope_variance = (size * distance) * (size * distance);
        let slope_narrowing = 1.0 / (1.0 + slope_variance * information);
        let slope = evidence * slope_variance * slope_narrowing;

        let fit_of_size = precision * size * (self.bend_elo - size * self.bend_bend / 2.0);
        Component {
            fit: fit_of_size + (residual * residual * variance + evidence * slope) / 2.0,
            narrowing: curvature_narrowing * slope_narrowing,
            slope,
            // The floor keeps a peak in results that curve the wrong way.
            curvature: (size + variance * (residual - coupling * slope)).max(size / 4.0),
        }
    }
}

/// What the results say of one parameter, under each lean.
#[derive(Clone, Default)]
pub struct Evidence([Sums; 3]);

impl Evidence {
    /// Adds a pair in which the side at `first` steps was `elo` stronger than that at `second`.
    pub fn add(&mut self, [first, second]: [f64; 2], elo: f64, weight: f64) {
        let x = first - second;
        for (sums, lean) in self.0.iter_mut().zip(LEANS) {
            let bend = bend(second, lean) - bend(first, lean);
            sums.x_x += weight * x * x;
            sums.x_bend += weight * x * bend;
            sums.bend_bend += weight * bend * bend;
            sums.x_elo += weight * x * elo;
            sums.bend_elo += weight * bend * elo;
        }
    }

    /// `precision` is the inverse of the variance of a result with a weight of 1.
    pub fn fit(&self, precision: f64, prior: &Chances) -> Fit {
        let distances = DISTANCES.sizes();
        let mut components = Vec::with_capacity(256);
        for (size_index, size) in CURVATURES.sizes().into_iter().enumerate() {
            for (lean_index, sums) in self.0.iter().enumerate() {
                for (distance_index, distance) in distances.into_iter().enumerate() {
                    let indices = [lean_index, size_index, distance_index];
                    components.push((indices, sums.component(precision, size, distance)));
                }
            }
        }
        let best_fit = components.iter().map(|(_, one)| one.fit).fold(f64::MIN, f64::max);

        let mut fit = Fit::default();
        let mut weights = Chances::default();
        for ([lean, size, distance], component) in components {
            let chance = prior.leans[lean] * prior.curvatures[size] * prior.distances[distance];
            let weight = chance * exp(component.fit - best_fit) * component.narrowing.sqrt();
            weights.leans[lean] += weight;
            weights.curvatures[size] += weight;
            weights.distances[distance] += weight;
            fit.slope += weight * component.slope;
            fit.curvature += weight * component.curvature;
            fit.lean += weight * component.curvature * LEANS[lean];
        }

        let total: f64 = weights.leans.iter().sum();
        fit.chances.add(&weights, 1.0 / total);
        fit.lean /= fit.curvature;
        fit.slope /= total;
        fit.curvature /= total;
        fit
    }
}

/// The posterior mean of a parameter's Elo.
#[derive(Default)]
pub struct Fit {
    slope: f64,
    pub curvature: f64,
    lean: f64,
    chances: Chances,
}

impl Fit {
    /// Where the Elo is highest between `low` and `high`. Its slope only falls, so bisection finds it.
    pub fn peak_between(&self, mut low: f64, mut high: f64) -> f64 {
        for _ in 0..40 {
            let middle = low.midpoint(high);
            let slope = self.slope - self.curvature * bend_slope(middle, self.lean);
            if slope >= 0.0 {
                low = middle;
            }
            if slope <= 0.0 {
                high = middle;
            }
        }
        low.midpoint(high)
    }
}
