//! Draws the changes of strength in a range from their posterior distribution.
//!
//! The model is a sparse linear regression. A few *changes* each have a place and a kind, and a size
//! from the normal distribution of that kind. A measurement is the sum of the changes that it spans,
//! plus normal noise. The sampler is Gibbs's, with the sizes integrated out.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use crate::seed::Rng;

/// Each further change makes a history this much less likely, before any game.
const ODDS_OF_ANOTHER_CHANGE: f64 = 0.5;

/// The most changes in one draw, which bounds the time of a step.
const MAX_CHANGES: usize = 40;

/// The prior distribution of the size of a change, in Elo.
#[derive(Clone, Copy)]
pub struct Kind {
    pub mean: f64,
    pub deviation: f64,
}

impl Kind {
    fn precision(self) -> f64 {
        1.0 / (self.deviation * self.deviation)
    }
}

/// A change that a history may have.
#[derive(Clone, Copy)]
pub struct Change {
    /// The regressor that its size is added to.
    pub place: usize,
    pub kind: Kind,
    /// The prior probability that a change is this one.
    pub weight: f64,
}

/// The normal equations of the regression.
pub struct Regression {
    /// The Fisher information, with a row and a column for each place.
    information: Vec<Vec<f64>>,
    /// The slope of the log-likelihood at each place, where there is no change at all.
    slopes: Vec<f64>,
}

impl Regression {
    pub fn new(places: usize) -> Self {
        Self { information: vec![vec![0.0; places]; places], slopes: vec![0.0; places] }
    }

    /// Adds a measurement of `value`. `loadings` has each place that it spans, with the share of that
    /// place's change that it sees.
    pub fn observe(&mut self, loadings: &[(usize, f64)], value: f64, variance: f64) {
        for &(row, row_share) in loadings {
            self.slopes[row] += row_share * value / variance;
            for &(column, column_share) in loadings {
                self.information[row][column] += row_share * column_share / variance;
            }
        }
    }
}

/// What the measurements say of a place, beyond what some changes explain.
#[derive(Clone, Copy)]
struct Residual {
    information: f64,
    slope: f64,
}

/// The posterior distribution of the sizes of some changes, which is normal.
#[derive(Default)]
struct Sizes {
    changes: Vec<Change>,
    /// The rows of the lower Cholesky factor of its precision matrix.
    factor: Vec<Vec<f64>>,
    /// Its mean, multiplied by the transpose of `factor`.
    whitened_mean: Vec<f64>,
}

impl Sizes {
    /// The residual at `place`. `row` is left with what a change there would add to `factor`, but for
    /// the diagonal.
    fn residual(&self, regression: &Regression, place: usize, row: &mut Vec<f64>) -> Residual {
        row.clear();
        for (index, change) in self.changes.iter().enumerate() {
            let shared = regression.information[place][change.place];
            let earlier = &self.factor[index];
            row.push((shared - dot(earlier, row)) / earlier[index]);
        }
        Residual {
            information: (regression.information[place][place] - dot(row, row)).max(0.0),
            slope: regression.slopes[place] - dot(row, &self.whitened_mean),
        }
    }

    fn add(&mut self, regression: &Regression, change: Change) {
        let mut row = Vec::new();
        let residual = self.residual(regression, change.place, &mut row);
        let prior_precision = change.kind.precision();
        let diagonal = (residual.information + prior_precision).sqrt();
        row.push(diagonal);
        self.factor.push(row);
        self.whitened_mean.push((residual.slope + change.kind.mean * prior_precision) / diagonal);
        self.changes.push(change);
    }

    fn remove(&mut self, regression: &Regression, index: usize) {
        let later = self.changes.split_off(index);
        self.factor.truncate(index);
        self.whitened_mean.truncate(index);
        for &change in &later[1..] {
            self.add(regression, change);
        }
    }

    fn draw(&self, rng: &mut Rng) -> Vec<f64> {
        let mut sizes: Vec<f64> =
            self.whitened_mean.iter().map(|mean| mean + standard_normal(rng)).collect();
        for (index, row) in self.factor.iter().enumerate().rev() {
            sizes[index] /= row[index];
            for earlier in 0..index {
                sizes[earlier] -= row[earlier] * sizes[index];
            }
        }
        sizes
    }
}

/// A Markov chain whose state is a set of changes.
pub struct Sampler<'a> {
    regression: &'a Regression,
    candidates: &'a [Change],
    /// The index among `candidates` of each change of `sizes`.
    present: Vec<usize>,
    sizes: Sizes,
    /// The running totals of the odds of what to add, for each set of changes that has come up.
    known_odds: BTreeMap<Vec<usize>, Vec<f64>>,
    rng: Rng,
}

/// A probability, up to a common factor, as `scale` times e to the `exponent`.
struct Odds {
    scale: f64,
    exponent: f64,
}

impl<'a> Sampler<'a> {
    pub fn new(regression: &'a Regression, candidates: &'a [Change], seed: u64) -> Self {
        Self {
            regression,
            candidates,
            present: Vec::new(),
            sizes: Sizes::default(),
            known_odds: BTreeMap::new(),
            rng: Rng::new(seed),
        }
    }

    /// Takes away one of the changes or none, and then adds one or none. So a step can also move a
    /// change to any other place.
    pub fn step(&mut self) {
        let count = self.sizes.changes.len();
        let removed = self.rng.below(count as u64 + 1) as usize;
        if removed < count {
            self.present.remove(removed);
            self.sizes.remove(self.regression, removed);
        }
        if self.sizes.changes.len() == MAX_CHANGES {
            return;
        }

        if !self.known_odds.contains_key(&self.present) {
            let mut odds = self.odds_of_candidates();
            odds.push(Odds { scale: 1.0, exponent: 0.0 });
            self.known_odds.insert(self.present.clone(), running_totals(&odds));
        }
        let totals = &self.known_odds[&self.present];
        let drawn = totals[totals.len() - 1] * uniform(&mut self.rng);
        let added = totals.partition_point(|&total| total < drawn);
        if let Some(&change) = self.candidates.get(added) {
            self.present.push(added);
            self.sizes.add(self.regression, change);
        }
    }

    /// The place and a random size of each of the present changes.
    pub fn draw(&mut self) -> Vec<(usize, f64)> {
        let places = self.sizes.changes.iter().map(|change| change.place);
        places.zip(self.sizes.draw(&mut self.rng)).collect()
    }

    /// The odds of adding each candidate to the present changes, against adding none.
    fn odds_of_candidates(&self) -> Vec<Odds> {
        // A set of k changes has k! orders. And a step leaves a given set by a given one of k + 1
        // ways, which the odds must undo.
        let count = self.sizes.changes.len() as f64;
        let odds_of_any = ODDS_OF_ANOTHER_CHANGE * (count + 1.0) * (count + 1.0) / (count + 2.0);

        let mut row = Vec::new();
        let places = 0..self.regression.slopes.len();
        let residuals: Vec<Residual> =
            places.map(|place| self.sizes.residual(self.regression, place, &mut row)).collect();

        let bayes_factor = |change: &Change| {
            let residual = residuals[change.place];
            let prior_precision = change.kind.precision();
            let prior_slope = change.kind.mean * prior_precision;
            let variance = 1.0 / (residual.information + prior_precision);
            let slope = residual.slope + prior_slope;
            Odds {
                scale: odds_of_any * change.weight * (prior_precision * variance).sqrt(),
                exponent: (slope * slope * variance - prior_slope * change.kind.mean) / 2.0,
            }
        };
        self.candidates.iter().map(bayes_factor).collect()
    }
}

/// For each of `odds`, its sum with those before it, up to a common factor.
fn running_totals(odds: &[Odds]) -> Vec<f64> {
    // Beside the largest, odds with an exponent this much lower are not worth computing.
    const NEGLIGIBLE: f64 = -16.0;

    let largest = odds.iter().map(|odds| odds.exponent).fold(f64::MIN, f64::max);
    let mut total = 0.0;
    let mut totals = Vec::with_capacity(odds.len());
    for Odds { scale, exponent } in odds {
        if exponent - largest > NEGLIGIBLE {
            total += scale * libm::exp(exponent - largest);
        }
        totals.push(total);
    }
    totals
}

/// The sum of the products of the items of two lists, as far as the shorter goes.
fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// A number strictly between 0 and 1.
fn uniform(rng: &mut Rng) -> f64 {
    const STEPS: u64 = 1 << 52;
    (rng.below(STEPS) as f64 + 0.5) / STEPS as f64
}

/// A draw by the Box-Muller transform.
fn standard_normal(rng: &mut Rng) -> f64 {
    let radius = (-2.0 * libm::log(uniform(rng))).sqrt();
    radius * libm::cos(TAU * uniform(rng))
}
