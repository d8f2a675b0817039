//! Which settings make the rungs, and how far from the goal they are likely to be.

use super::curve::{Curve, Term};
use super::goal::InterpolatedRating;
use super::observations::Matchup;

/// Inflates the standard error for selection bias: the rungs are chosen because their estimates
/// look best, so their true errors are somewhat larger than the posterior says.
pub const SELECTION_BIAS_FACTOR: f64 = 1.25;

/// How much a setting's variance counts against playing games to find out if it should be a rung.
pub const EXPLORATORY_VARIANCE_WEIGHT: f64 = 0.5;

/// Pads a contrast that has fewer than four terms.
const NO_TERM: Term = Term::new(0, 0.0);

/// The ratings that the rungs should have.
#[derive(Clone, Copy)]
pub enum Objective<'a> {
    /// This many rungs, at even steps from the first setting to the last.
    Even(usize),
    /// One rung at each of these Elo differences from the player `origin`.
    Targets { gaps: &'a [f64], origin: usize },
    /// One rung at each of these places. The ends are the first setting and the last.
    Between(&'a [InterpolatedRating]),
    /// One rung at each of these ratings on the scale of several anchors.
    Scaled(&'a [ScaledTarget]),
}

/// A rating between anchors. A setting has it if its own rating times `weight`, plus the terms of
/// the `anchors`, makes `target`.
#[derive(Clone, Copy)]
pub struct ScaledTarget {
    pub weight: f64,
    pub anchors: [Term; 2],
    pub target: f64,
}

/// A weighted sum of ratings, and the value that it has if the objective is met.
pub struct Contrast {
    pub terms: [Term; 4],
    target: f64,
}

impl Contrast {
    /// Player `a` should be `target` Elo stronger than player `b`.
    pub fn gap(a: usize, b: usize, target: f64) -> Self {
        Self { terms: [Term::new(a, 1.0), Term::new(b, -1.0), NO_TERM, NO_TERM], target }
    }

    /// The square of how far the fitted ratings leave this contrast from its target.
    fn squared_residual(&self, curve: &Curve) -> f64 {
        let value: f64 = self.terms.iter().map(|term| term.weight * curve.elo[term.player]).sum();
        let residual = value - self.target;
        residual * residual
    }
}

/// A choice of rungs, and how well it meets an objective.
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

    /// The two rungs of each step.
    pub fn steps(&self) -> impl Iterator<Item = Matchup> {
        Matchup::chain(&self.rungs)
    }
}

/// A setting for a rung, and the least total loss of the rungs up to that one.
#[derive(Clone, Copy)]
struct Choice {
    setting: usize,
    loss: f64,
}

impl Choice {
    /// The choice with the least of these `losses`, which go by setting. A tie goes to the first.
    fn least(losses: impl Iterator<Item = f64>) -> Self {
        let mut least = Self { setting: 0, loss: f64::INFINITY };
        for (setting, loss) in losses.enumerate() {
            if loss < least.loss {
                least = Self { setting, loss };
            }
        }
        least
    }
}

impl Objective<'_> {
    fn rungs(self) -> usize {
        match self {
            Self::Even(rungs) => rungs,
            Self::Targets { gaps, .. } => gaps.len(),
            Self::Between(places) => places.len(),
            Self::Scaled(aims) => aims.len(),
        }
    }

    /// The contrast for rung number `rung`, if it is at setting `at`, the rung before it is at
    /// setting `below`, and the last setting is `last`. `None` if the rung meets the objective by
    /// definition.
    fn contrast(self, rung: usize, at: usize, below: usize, last: usize) -> Option<Contrast> {
        match self {
            Self::Even(_) if rung == 0 => None,
            Self::Even(rungs) => {
                // The step, less its share of the span.
                let share = 1.0 / (rungs - 1) as f64;
                let terms = [
                    Term::new(at, 1.0),
                    Term::new(below, -1.0),
                    Term::new(last, -share),
                    Term::new(0, share),
                ];
                Some(Contrast { terms, target: 0.0 })
            }
            Self::Targets { gaps, origin } if at == origin && gaps[rung] == 0.0 => None,
            Self::Targets { gaps, origin } => Some(Contrast::gap(at, origin, gaps[rung])),
            Self::Scaled(aims) => {
                let ScaledTarget { weight, anchors: [low, high], target } = aims[rung];
                Some(Contrast { terms: [Term::new(at, weight), low, high, NO_TERM], target })
            }
            Self::Between(places) => {
                // With only two rungs, the top one keeps its contrast, so that there is an error.
                let is_fixed_end = rung == 0 || (rung + 1 == places.len() && rung > 1);
                let InterpolatedRating { low, high, share } = places[rung];
                let terms = [
                    Term::new(at, 1.0),
                    Term::new(low, share - 1.0),
                    Term::new(high, -share),
                    NO_TERM,
                ];
                (!is_fixed_end).then_some(Contrast { terms, target: 0.0 })
            }
        }
    }

    /// The contrasts that measure these `rungs`, on a grid of so many `settings`.
    pub fn contrasts(self, rungs: &[usize], settings: usize) -> Vec<Contrast> {
        let contrast = |rung: usize| {
            let below = rungs[rung.saturating_sub(1)];
            self.contrast(rung, rungs[rung], below, settings - 1)
        };
        (0..rungs.len()).filter_map(contrast).collect()
    }

    /// Chooses the rungs among the first `settings` players. There must be at least as many
    /// settings as rungs.
    ///
    /// The loss of a contrast is its squared residual plus `variance_weight` times its variance, so
    /// at 1 the rungs have the least expected squared error, and at 0 the fitted ratings alone decide.
    pub fn place(self, curve: &Curve, settings: usize, variance_weight: f64) -> Placement {
        let rungs = self.rungs_of_least_loss(curve, settings, variance_weight);
        let contrasts = self.contrasts(&rungs, settings);
        let count = contrasts.len() as f64;
        let squared_residuals: f64 =
            contrasts.iter().map(|contrast| contrast.squared_residual(curve)).sum();
        let variances: f64 = contrasts.iter().map(|contrast| curve.variance(&contrast.terms)).sum();
        Placement {
            rungs,
            residual: (squared_residuals / count).sqrt(),
            standard_error: SELECTION_BIAS_FACTOR * (variances / count).sqrt(),
        }
    }

    /// Minimises the total loss of the contrasts, by dynamic programming over rungs and settings.
    fn rungs_of_least_loss(
        self,
        curve: &Curve,
        settings: usize,
        variance_weight: f64,
    ) -> Vec<usize> {
        let last = settings - 1;
        let is_even = matches!(self, Self::Even(_));
        let has_fixed_ends = !matches!(self, Self::Targets { .. } | Self::Scaled(_));
        let loss = |rung, at, below| match self.contrast(rung, at, below, last) {
            Some(contrast) => {
                contrast.squared_residual(curve) + variance_weight * curve.variance(&contrast.terms)
            }
            None => 0.0,
        };

        // With even steps, the loss depends on a step's two settings and not on the rung's number.
        // Otherwise it depends on the rung's number and setting, and not on the rung below.
        let step_loss = |at, below| if is_even { loss(1, at, below) } else { 0.0 };
        let rung_loss = |rung, at| if is_even { 0.0 } else { loss(rung, at, 0) };
        let step_losses: Vec<Vec<f64>> =
            (0..settings).map(|at| (0..at).map(|below| step_loss(at, below)).collect()).collect();

        // `totals[at]` is the least loss of the rungs so far, if the latest is at setting `at`.
        // `links[rung - 1][at]` is the setting that the rung below then has.
        let mut totals: Vec<f64> = (0..settings)
            .map(|at| if has_fixed_ends && at > 0 { f64::INFINITY } else { rung_loss(0, at) })
            .collect();
        let mut links: Vec<Vec<usize>> = Vec::new();
        for rung in 1..self.rungs() {
            let best_below: Vec<Choice> = step_losses
                .iter()
                .map(|steps| Choice::least(totals.iter().zip(steps).map(|(sum, step)| sum + step)))
                .collect();
            totals = (0..settings).map(|at| best_below[at].loss + rung_loss(rung, at)).collect();
            links.push(best_below.iter().map(|choice| choice.setting).collect());
        }

        let mut at = if has_fixed_ends { last } else { Choice::least(totals.into_iter()).setting };
        let mut rungs = vec![at];
        for link in links.iter().rev() {
            at = link[at];
            rungs.push(at);
        }
        rungs.reverse();
        rungs
    }
}
