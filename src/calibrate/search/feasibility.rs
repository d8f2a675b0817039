//! Feasibility: how many steps of a size that the bar allows fit on a curve, and so whether a goal
//! can be met.

use super::{Curve, Ending, Goal, Objective, Placement, Search};
use crate::stats::elo::from_score;

/// A step is designed to score this much above the bar, so that the confirmation run passes it
/// reliably.
const MARGIN: f64 = 0.10;

/// A step that clears a limit by less than this share of the margin takes too many games to
/// confirm.
const MIN_MARGIN_SHARE: f64 = 0.2;

/// A goal is declared infeasible only if it is missed by this many standard errors. Closer cases
/// are left to the confirmation run.
pub const INFEASIBLE_SIGMAS: f64 = 2.0;

/// The sizes of step that a bar allows, in Elo.
#[derive(Clone, Copy)]
pub struct StepLimits {
    /// The smallest and the largest step that can be confirmed.
    pub min: f64,
    pub max: f64,
    /// The size to design for, which clears the bar by the whole margin.
    pub safe: f64,
}

impl StepLimits {
    pub fn new(score: f64, max_score: Option<f64>) -> Self {
        // Even under a bar below 50%, the upper rung must be the stronger.
        let floor = score.max(0.5);
        let margin = MARGIN.min((max_score.unwrap_or(1.0) - floor).abs() / 2.0).max(0.005);
        Self {
            min: from_score(floor + MIN_MARGIN_SHARE * margin),
            max: max_score.map_or(f64::INFINITY, |max| from_score(max - MIN_MARGIN_SHARE * margin)),
            safe: from_score(floor + margin),
        }
    }

    /// Whether a step of `gap` Elo is allowed, with both limits widened by `leeway`.
    fn allows(self, gap: f64, leeway: f64) -> bool {
        (self.min - leeway..self.max + leeway).contains(&gap)
    }
}

impl Search {
    /// The largest number of rungs, both ends included, whose steps all have the safe size. It is 1
    /// if even the whole span is too small a step.
    pub(super) fn capacity(&self, curve: &Curve, may_be_rung: impl Fn(usize) -> bool) -> usize {
        // Allow 5% less, because the grid seldom has a setting exactly where a step would end.
        let (step, last) = (0.95 * self.limits.safe, self.x.len() - 1);
        let mut most: Vec<Option<usize>> = vec![Some(1)];
        for at in 1..=last {
            let lower_rungs = (0..at).filter(|&below| curve.gap(at, below) >= step);
            let best = lower_rungs.filter_map(|below| Some(most[below]? + 1)).max();
            most.push(best.filter(|_| at == last || may_be_rung(at)));
        }
        most[last].unwrap_or(1 + usize::from(curve.gap(last, 0) > self.limits.min))
    }

    /// How many evenly spaced rungs suit the bar. It may be one fewer than `capacity`, because the
    /// steps must be even, or one more, to keep them under the largest size allowed.
    pub(super) fn most_rungs(&self, curve: &Curve, capacity: usize) -> usize {
        let is_clearly_allowed = |(a, b)| {
            let (gap, error) = (curve.gap(a, b), curve.gap_error(a, b));
            self.limits.allows(gap, 0.0) && gap - 1.5 * error > self.limits.min
        };
        let suits = |&rungs: &usize| {
            (2..=self.x.len()).contains(&rungs)
                && Objective::Even(rungs)
                    .place(curve, self.x.len(), 1.0, self.method)
                    .steps()
                    .all(is_clearly_allowed)
        };
        [capacity, capacity + 1, capacity - 1].into_iter().find(suits).unwrap_or(capacity.max(2))
    }

    /// The outcome of a search that has converged.
    pub(super) fn ending(&self, curve: &Curve, placement: &Placement) -> Ending {
        let (last, StepLimits { min, max, .. }) = (self.x.len() - 1, self.limits);
        let (span, span_margin) =
            (curve.gap(last, 0), INFEASIBLE_SIGMAS * curve.gap_error(last, 0));
        let (rungs, max_residual) = match &self.goal {
            Goal::Even(rungs) => {
                (*rungs, (span / (rungs - 1) as f64 / 5.0).max(1.5 * self.tolerance))
            }
            Goal::ForPeople(places) => {
                (places.len(), (span / (places.len() - 1) as f64 / 5.0).max(1.5 * self.tolerance))
            }
            Goal::Most => (placement.rungs.len(), f64::INFINITY),
            Goal::Targets(gaps) => (gaps.len(), 1.5 * self.tolerance),
        };
        let steps = (rungs - 1) as f64;
        let reachable =
            curve.gap(0, self.origin) - max_residual..=curve.gap(last, self.origin) + max_residual;
        let may_suit =
            |(a, b)| self.limits.allows(curve.gap(a, b), INFEASIBLE_SIGMAS * curve.gap_error(a, b));
        match &self.goal {
            _ if span + span_margin <= min => Ending::Flat,
            Goal::Targets(gaps)
                if placement.error() > self.tolerance
                    && !gaps.iter().all(|gap| reachable.contains(gap)) =>
            {
                Ending::OutOfRange
            }
            _ if span + span_margin <= steps * min => Ending::TooManyRungs,
            Goal::Even(_) if span - span_margin >= steps * max => Ending::TooFewRungs,
            _ if rungs == placement.rungs.len()
                && placement.residual <= max_residual
                && placement.steps().all(may_suit) =>
            {
                Ending::Placed
            }
            Goal::ForPeople(_) if placement.residual <= max_residual => {
                let is_too_small = |(a, b)| !may_suit((a, b)) && curve.gap(a, b) < min;
                if placement.steps().any(is_too_small) {
                    Ending::TooManyRungs
                } else {
                    Ending::TooFewRungs
                }
            }
            _ if span <= steps * min => Ending::TooManyRungs,
            _ => Ending::Stepped,
        }
    }
}
