//! How much room a curve has for steps that a bar allows, and so whether a goal can be met.

use super::{Aim, Curve, Ending, Goal, Placement, Search};
use crate::stats::elo::from_score;

/// How far above the bar a step is designed to score, if it is to be confirmed without fail.
const MARGIN: f64 = 0.10;

/// Within this share of that margin, a step takes too many games to confirm.
const TOO_CLOSE: f64 = 0.2;

/// By how many standard errors a goal must be missed to be given up. A closer call is left to the
/// confirmation.
pub const CLEARLY: f64 = 2.0;

/// What a bar asks of a step, in Elo.
#[derive(Clone, Copy)]
pub struct Steps {
    /// A step can be confirmed between these two.
    pub least: f64,
    pub most: f64,
    /// The step to design for.
    pub safe: f64,
}

impl Steps {
    pub fn new(score: f64, max_score: Option<f64>) -> Self {
        // Whatever the bar, a step up must be one.
        let floor = score.max(0.5);
        let margin = MARGIN.min((max_score.unwrap_or(1.0) - floor).abs() / 2.0).max(0.005);
        Self {
            least: from_score(floor + TOO_CLOSE * margin),
            most: max_score.map_or(f64::INFINITY, |max| from_score(max - TOO_CLOSE * margin)),
            safe: from_score(floor + margin),
        }
    }

    /// Whether a step of `gap` Elo is allowed, if each limit gives way by `leeway`.
    fn allow(self, gap: f64, leeway: f64) -> bool {
        (self.least - leeway..self.most + leeway).contains(&gap)
    }
}

impl Search {
    /// The most rungs, the ends included, whose steps are all safe. It is 1 if no step would do.
    pub(super) fn capacity(&self, curve: &Curve, may_be_rung: impl Fn(usize) -> bool) -> usize {
        // A lattice has no setting just where a step would end.
        let (step, last) = (0.95 * self.steps.safe, self.x.len() - 1);
        let mut most: Vec<Option<usize>> = vec![Some(1)];
        for at in 1..=last {
            let belows = (0..at).filter(|&below| curve.gap(at, below) >= step);
            let best = belows.filter_map(|below| Some(most[below]? + 1)).max();
            most.push(best.filter(|_| at == last || may_be_rung(at)));
        }
        most[last].unwrap_or(1 + usize::from(curve.gap(last, 0) > self.steps.least))
    }

    /// How many even rungs suit the bar. Evenness may cost one, and a ceiling may call for another.
    pub(super) fn most_rungs(&self, curve: &Curve, capacity: usize) -> usize {
        let is_sure = |(a, b)| {
            let (gap, error) = (curve.gap(a, b), curve.gap_error(a, b));
            self.steps.allow(gap, 0.0) && gap - 1.5 * error > self.steps.least
        };
        let suits = |&rungs: &usize| {
            (2..=self.x.len()).contains(&rungs)
                && Aim::Even(rungs).place(curve, self.x.len(), 1.0).steps().all(is_sure)
        };
        [capacity, capacity + 1, capacity - 1].into_iter().find(suits).unwrap_or(capacity.max(2))
    }

    /// What a search comes to that more games would not improve.
    pub(super) fn ending(&self, curve: &Curve, placement: &Placement) -> Ending {
        let (last, Steps { least, most, .. }) = (self.x.len() - 1, self.steps);
        let (span, doubt) = (curve.gap(last, 0), CLEARLY * curve.gap_error(last, 0));
        let (rungs, slack) = match &self.goal {
            Goal::Even(rungs) => {
                (*rungs, (span / (rungs - 1) as f64 / 5.0).max(1.5 * self.tolerance))
            }
            Goal::Most => (placement.rungs.len(), f64::INFINITY),
            Goal::Targets(gaps) => (gaps.len(), 1.5 * self.tolerance),
        };
        let steps = (rungs - 1) as f64;
        let reach = curve.gap(0, self.origin) - slack..=curve.gap(last, self.origin) + slack;
        let may_suit = |(a, b)| self.steps.allow(curve.gap(a, b), CLEARLY * curve.gap_error(a, b));
        match &self.goal {
            _ if span + doubt <= least => Ending::Flat,
            Goal::Targets(gaps)
                if placement.error() > self.tolerance
                    && !gaps.iter().all(|gap| reach.contains(gap)) =>
            {
                Ending::OutOfRange
            }
            _ if span + doubt <= steps * least => Ending::TooManyRungs,
            Goal::Even(_) if span - doubt >= steps * most => Ending::TooFewRungs,
            _ if rungs == placement.rungs.len()
                && placement.miss <= slack
                && placement.steps().all(may_suit) =>
            {
                Ending::Placed
            }
            _ if span <= steps * least => Ending::TooManyRungs,
            _ => Ending::Stepped,
        }
    }
}
