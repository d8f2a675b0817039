//! Which settings make the rungs, and how far from the goal they are likely to be.

use super::curve::Curve;

/// The rungs are the settings that look best, so their errors are somewhat larger than the fit
/// says.
const SELECTION: f64 = 1.1;

/// Where rungs should stand.
#[derive(Clone, Copy)]
pub enum Aim<'a> {
    /// This many, at even steps from the first setting to the last.
    Even(usize),
    /// Each this far above the player `origin`.
    Targets { gaps: &'a [f64], origin: usize },
}

/// A weighted sum of ratings, and what it should come to.
pub struct Demand {
    pub terms: [(usize, f64); 4],
    wanted: f64,
}

impl Demand {
    pub fn gap(a: usize, b: usize, wanted: f64) -> Self {
        Self { terms: [(a, 1.0), (b, -1.0), (0, 0.0), (0, 0.0)], wanted }
    }

    fn miss(&self, curve: &Curve) -> f64 {
        self.terms.iter().map(|&(at, weight)| weight * curve.elo[at]).sum::<f64>() - self.wanted
    }
}

#[derive(Clone)]
pub struct Placement {
    /// Settings, weakest first.
    pub rungs: Vec<usize>,
    /// The root mean square of how far the fitted ratings miss the aim.
    pub miss: f64,
    /// The like for how far the true ratings may be from the fitted ones.
    pub doubt: f64,
}

impl Placement {
    /// The root mean square of how far the true ratings are expected to miss the aim.
    pub fn error(&self) -> f64 {
        (self.miss * self.miss + self.doubt * self.doubt).sqrt()
    }

    /// The upper and the lower rung of each step.
    pub fn steps(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rungs.windows(2).map(|pair| (pair[1], pair[0]))
    }
}

impl Aim<'_> {
    fn rungs(self) -> usize {
        match self {
            Self::Even(rungs) => rungs,
            Self::Targets { gaps, .. } => gaps.len(),
        }
    }

    /// What is asked of the `rung`-th rung, if it stands `at` a setting and the one before `below`.
    fn demand(self, rung: usize, at: usize, below: usize, last: usize) -> Option<Demand> {
        match self {
            Self::Even(rungs) => (rung > 0).then(|| {
                let share = 1.0 / (rungs - 1) as f64;
                Demand {
                    terms: [(at, 1.0), (below, -1.0), (last, -share), (0, share)],
                    wanted: 0.0,
                }
            }),
            Self::Targets { gaps, origin } => {
                (at != origin || gaps[rung] != 0.0).then(|| Demand::gap(at, origin, gaps[rung]))
            }
        }
    }

    pub fn demands(self, rungs: &[usize], settings: usize) -> Vec<Demand> {
        let demand = |rung: usize| {
            self.demand(rung, rungs[rung], rungs[rung.saturating_sub(1)], settings - 1)
        };
        (0..rungs.len()).filter_map(demand).collect()
    }

    /// The rungs with the least expected squared error, among the first `settings` players, of whom
    /// there must be enough. Doubt counts by `caution`: at 0 the fitted ratings alone decide.
    pub fn place(self, curve: &Curve, settings: usize, caution: f64) -> Placement {
        let (count, last, has_ends) = (self.rungs(), settings - 1, matches!(self, Self::Even(_)));
        let loss = |rung, at, below| {
            self.demand(rung, at, below, last).map_or(0.0, |demand| {
                demand.miss(curve) * demand.miss(curve) + caution * curve.variance(&demand.terms)
            })
        };
        // Even steps ask the same of every rung, and a target does not mind the rung below.
        let steps: Vec<Vec<f64>> = (0..settings)
            .map(|at| {
                (0..at).map(|below| if has_ends { loss(1, at, below) } else { 0.0 }).collect()
            })
            .collect();
        let own = |rung, at| if has_ends { 0.0 } else { loss(rung, at, 0) };
        // For each rung and setting: the least loss up to there, and the setting of the rung below.
        let start = |at| (if has_ends && at > 0 { f64::INFINITY } else { own(0, at) }, 0);
        let mut best: Vec<Vec<(f64, usize)>> = vec![(0..settings).map(start).collect()];
        for rung in 1..count {
            let reach = |at: usize| {
                let (loss, below) =
                    least((0..at).map(|below| best[rung - 1][below].0 + steps[at][below]));
                (loss + own(rung, at), below)
            };
            best.push((0..settings).map(reach).collect());
        }
        let mut rungs =
            vec![
                if has_ends { last } else { least(best[count - 1].iter().map(|way| way.0)).1 };
                count
            ];
        (1..count).rev().for_each(|rung| rungs[rung - 1] = best[rung][rungs[rung]].1);

        let demands = self.demands(&rungs, settings);
        let root_mean = |of: &dyn Fn(&Demand) -> f64| {
            (demands.iter().map(of).sum::<f64>() / demands.len() as f64).sqrt()
        };
        Placement {
            miss: root_mean(&|demand| demand.miss(curve) * demand.miss(curve)),
            doubt: SELECTION * root_mean(&|demand| curve.variance(&demand.terms)),
            rungs,
        }
    }
}

/// The least value and its place, the first of equals.
fn least(values: impl Iterator<Item = f64>) -> (f64, usize) {
    values
        .zip(0..)
        .fold((f64::INFINITY, 0), |least, next| if next.0 < least.0 { next } else { least })
}
