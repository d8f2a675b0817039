//! Which settings make the rungs, and how far from the goal they are likely to be.

use super::Method;
use super::curve::Curve;

/// The ratings that the rungs should have.
#[derive(Clone, Copy)]
pub enum Objective<'a> {
    /// This many, at even steps from the first setting to the last.
    Even(usize),
    /// One rung at each of these Elo differences from the player `origin`.
    Targets {
        gaps: &'a [f64],
        origin: usize,
    },
    Between(&'a [Between]),
}

/// The rating that lies a `share` of the way from one setting's to another's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Between {
    pub low: usize,
    pub high: usize,
    pub share: f64,
}

/// A linear contrast of ratings, and the value that it should have.
pub struct Contrast {
    /// Each is a player and its coefficient. Unused terms have a coefficient of 0.
    pub terms: [(usize, f64); 4],
    target: f64,
}

impl Contrast {
    pub fn gap(a: usize, b: usize, target: f64) -> Self {
        Self { terms: [(a, 1.0), (b, -1.0), (0, 0.0), (0, 0.0)], target }
    }

    fn residual(&self, curve: &Curve) -> f64 {
        self.terms.iter().map(|&(at, weight)| weight * curve.elo[at]).sum::<f64>() - self.target
    }
}

#[derive(Clone)]
pub struct Placement {
    /// Settings, weakest first.
    pub rungs: Vec<usize>,
    /// The root mean square of the contrasts' residuals: how far the fitted ratings are from the
    /// objective.
    pub residual: f64,
    /// The root mean square of the contrasts' standard errors: how far the true ratings may be from
    /// the fitted ones.
    pub standard_error: f64,
}

impl Placement {
    /// The predicted root mean square distance of the true ratings from the objective.
    pub fn error(&self) -> f64 {
        (self.residual * self.residual + self.standard_error * self.standard_error).sqrt()
    }

    /// The upper and the lower rung of each step.
    pub fn steps(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rungs.windows(2).map(|pair| (pair[1], pair[0]))
    }
}

impl Objective<'_> {
    fn rungs(self) -> usize {
        match self {
            Self::Even(rungs) => rungs,
            Self::Targets { gaps, .. } => gaps.len(),
            Self::Between(places) => places.len(),
        }
    }

    /// The contrast for rung number `rung`, if it is at setting `at` and the rung before it is at
    /// setting `below`. It is `None` if the rung meets the objective by definition.
    fn contrast(self, rung: usize, at: usize, below: usize, last: usize) -> Option<Contrast> {
        match self {
            Self::Even(rungs) => (rung > 0).then(|| {
                let share = 1.0 / (rungs - 1) as f64;
                Contrast {
                    terms: [(at, 1.0), (below, -1.0), (last, -share), (0, share)],
                    target: 0.0,
                }
            }),
            Self::Targets { gaps, origin } => {
                (at != origin || gaps[rung] != 0.0).then(|| Contrast::gap(at, origin, gaps[rung]))
            }
            Self::Between(places) => {
                let Between { low, high, share } = places[rung];
                let terms = [(at, 1.0), (low, share - 1.0), (high, -share), (0, 0.0)];
                // With only two rungs, the placement still needs a contrast to have an error.
                (rung > 0 && (rung + 1 < places.len() || rung == 1))
                    .then_some(Contrast { terms, target: 0.0 })
            }
        }
    }

    pub fn contrasts(self, rungs: &[usize], settings: usize) -> Vec<Contrast> {
        let contrast = |rung: usize| {
            self.contrast(rung, rungs[rung], rungs[rung.saturating_sub(1)], settings - 1)
        };
        (0..rungs.len()).filter_map(contrast).collect()
    }

    /// Finds the rungs with the least expected squared error, by dynamic programming over the first
    /// `settings` players. There must be at least as many settings as rungs.
    ///
    /// The loss of a contrast is its squared residual plus `variance_weight` times its variance, so
    /// at 0 the fitted ratings alone decide.
    pub fn place(
        self,
        curve: &Curve,
        settings: usize,
        variance_weight: f64,
        method: Method,
    ) -> Placement {
        let (count, last) = (self.rungs(), settings - 1);
        let (is_even, has_fixed_ends) =
            (matches!(self, Self::Even(_)), !matches!(self, Self::Targets { .. }));
        let loss = |rung, at, below| {
            self.contrast(rung, at, below, last).map_or(0.0, |contrast| {
                contrast.residual(curve) * contrast.residual(curve)
                    + variance_weight * curve.variance(&contrast.terms)
            })
        };
        // With even steps, the loss depends on a step's two settings and not on the rung's number.
        // With targets, it depends on the rung's number and setting and not on the rung below.
        let step_losses: Vec<Vec<f64>> = (0..settings)
            .map(|at| (0..at).map(|below| if is_even { loss(1, at, below) } else { 0.0 }).collect())
            .collect();
        let rung_loss = |rung, at| if is_even { 0.0 } else { loss(rung, at, 0) };
        // For each rung and setting: the least loss up to there, and the setting of the rung below.
        let start =
            |at| (if has_fixed_ends && at > 0 { f64::INFINITY } else { rung_loss(0, at) }, 0);
        let mut best: Vec<Vec<(f64, usize)>> = vec![(0..settings).map(start).collect()];
        for rung in 1..count {
            let best_ending_at = |at: usize| {
                let (loss, below) =
                    argmin((0..at).map(|below| best[rung - 1][below].0 + step_losses[at][below]));
                (loss + rung_loss(rung, at), below)
            };
            best.push((0..settings).map(best_ending_at).collect());
        }
        let mut rungs = vec![
            if has_fixed_ends {
                last
            } else {
                argmin(best[count - 1].iter().map(|entry| entry.0)).1
            };
            count
        ];
        (1..count).rev().for_each(|rung| rungs[rung - 1] = best[rung][rungs[rung]].1);

        let contrasts = self.contrasts(&rungs, settings);
        let root_of_mean = |of: &dyn Fn(&Contrast) -> f64| {
            (contrasts.iter().map(of).sum::<f64>() / contrasts.len() as f64).sqrt()
        };
        Placement {
            residual: root_of_mean(&|contrast| contrast.residual(curve) * contrast.residual(curve)),
            standard_error: method.selection_bias_factor()
                * root_of_mean(&|contrast| curve.variance(&contrast.terms)),
            rungs,
        }
    }
}

/// The least value and its index. A tie goes to the first.
fn argmin(values: impl Iterator<Item = f64>) -> (f64, usize) {
    values
        .zip(0..)
        .fold((f64::INFINITY, 0), |least, next| if next.0 < least.0 { next } else { least })
}
