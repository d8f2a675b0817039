//! The search for rungs: fit a curve, place the rungs, choose the next games, and know when to
//! stop.
//!
//! It knows no game and no dial. Settings are numbered from the weakest up, and stand at so many
//! doublings of the budget from the first.

mod curve;
mod design;
mod placement;
mod prior;
mod record;
mod room;
#[cfg(test)]
mod shapes;
#[cfg(test)]
mod synthetic;
#[cfg(test)]
mod tests;

pub use curve::Curve;
pub use design::{Schedule, games};
pub use placement::{Aim, Placement};
pub use record::{OVERHEAD, Record};

pub use room::Steps;

use self::placement::Demand;
use crate::analysis::calibration::Ending;

/// The predicted error, in Elo, that is small enough unless the user says otherwise.
pub const TOLERANCE: f64 = 20.0;

/// How many standard errors make a thing certain.
const SURE: f64 = 3.0;

/// After this many games of its own, a setting cannot be on the wrong side of a jump.
const TRIED: u64 = 24;

/// The share of the cost so far that a round adds: for the rungs, and for the survey.
const GROWTH: (f64, f64) = (0.3, 0.1);

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Even(usize),
    /// As many even rungs as will clear the bar.
    Most,
    /// Each this far above the origin.
    Targets(Vec<f64>),
}

pub struct Search {
    pub x: Vec<f64>,
    /// The player that ratings count from.
    pub origin: usize,
    pub goal: Goal,
    pub steps: Steps,
    /// The predicted error that is small enough.
    pub tolerance: f64,
    pub record: Record,
    /// The cost and the predicted error after each round.
    history: Vec<(f64, f64)>,
    curve: Option<Curve>,
}

/// Where a search stands after a round.
pub struct Standing {
    pub curve: Curve,
    /// The goal's rungs or, where it is out of reach, the most that can be had.
    pub placement: Placement,
    /// How many rungs should clear the bar.
    pub capacity: usize,
    /// What has come of the search, if it may stop.
    pub ending: Option<Ending>,
    /// The games that would help most.
    pub next: Schedule,
}

impl Search {
    pub fn new(
        x: Vec<f64>,
        origin: usize,
        goal: Goal,
        steps: Steps,
        tolerance: f64,
        record: Record,
    ) -> Self {
        Self { x, origin, goal, steps, tolerance, record, history: Vec::new(), curve: None }
    }

    pub fn first_round(&self) -> Schedule {
        design::first_round(&self.record, self.x.len())
    }

    /// Takes in the games that the record has gained.
    pub fn assess(&mut self) -> Standing {
        let (settings, last) = (self.x.len(), self.x.len() - 1);
        let priors = prior::priors(&self.x, self.record.players(), self.curve.as_ref());
        let curve = Curve::fit(priors, &self.record);
        let (span, span_error) = (curve.gap(last, 0), curve.gap_error(last, 0));
        let capacity = self.capacity(&curve, |_| true);
        let may_fit = |rungs: usize| {
            rungs <= settings && span + SURE * span_error > (rungs - 1) as f64 * self.steps.least
        };
        let aim = match &self.goal {
            Goal::Even(rungs) if may_fit(*rungs) => Aim::Even(*rungs),
            Goal::Targets(gaps) if may_fit(gaps.len()) => {
                Aim::Targets { gaps, origin: self.origin }
            }
            _ => Aim::Even(self.most_rungs(&curve, capacity)),
        };
        // The games go where the rungs might be, which is bolder than where they are safe to put.
        let [placement, probe] = [1.0, 0.5].map(|caution| aim.place(&curve, settings, caution));
        let span_is_in_doubt = |tolerance| {
            matches!(aim, Aim::Even(_))
                && may_fit(2)
                && self.needs_span(span, span_error, placement.rungs.len(), tolerance)
        };
        // Every looser tolerance plays the usual rounds, so that changing it wastes no games.
        let planned = self.tolerance.min(TOLERANCE);
        let (lacks_span, wants_span) =
            (span_is_in_doubt(self.tolerance), span_is_in_doubt(planned));
        self.history.push((self.record.cost(), placement.error()));

        // Between two settings that have played, the fit draws a slope where there may be a jump.
        let is_uneven = probe.doubt
            <= (probe.miss / 4.0).clamp(self.tolerance / 2.0, 1.5 * self.tolerance)
            && placement.rungs.iter().chain(&probe.rungs).all(|&rung| self.is_tried(rung));
        let is_settled = placement.error() <= self.tolerance || is_uneven || self.is_stuck();
        let ending = if self.record.is_all_one_player() {
            Some(Ending::Flat)
        } else {
            (is_settled && !lacks_span).then(|| self.ending(&curve, &placement))
        };

        let mut demands = aim.demands(&probe.rungs, settings);
        demands.extend(wants_span.then(|| Demand::gap(last, 0, span)));
        let spare =
            if wants_span { 0.0 } else { 0.7 * planned * planned - probe.miss * probe.miss };
        let steps = probe.steps().chain(placement.steps()).filter(|_| probe.miss > planned);
        let next = self.next_round(&curve, &demands, spare.max(0.0).sqrt(), steps);
        let capacity = match ending {
            Some(Ending::Stepped) => self.capacity(&curve, |at| self.is_tried(at)),
            _ => capacity,
        };
        self.curve = Some(curve.clone());
        Standing { curve, placement, capacity, ending, next }
    }

    /// Even steps say nothing of their size. Whether the `span` of so many `rungs` must be known
    /// better, to tell how many there are or whether they suit the bar.
    fn needs_span(&self, span: f64, error: f64, rungs: usize, tolerance: f64) -> bool {
        let (steps, Steps { least, most, .. }) = ((rungs - 1) as f64, self.steps);
        let is_near = |limit: f64| (span - steps * limit).abs() < SURE * error;
        let is_close_miss = span < steps * least && span + room::CLEARLY * error > steps * least;
        let matters =
            is_near(least) || span + SURE * error > steps * most || self.goal != Goal::Even(rungs);
        // Far over the ceiling, the span is only needed to say how many rungs there should be.
        let is_far_over = span > steps * most && !is_near(most) && error < 0.1 * span;
        matters && !is_far_over && error > steps * tolerance / if is_close_miss { 2.0 } else { 1.0 }
    }

    /// The games for the `demands`, for those `steps` that have an untried rung, and for the
    /// survey.
    fn next_round(
        &self,
        curve: &Curve,
        demands: &[Demand],
        enough: f64,
        steps: impl Iterator<Item = (usize, usize)>,
    ) -> Schedule {
        let (record, cost) = (&self.record, self.record.cost());
        let mut schedule =
            design::next_round(curve, record, self.x.len(), demands, GROWTH.0 * cost, enough);
        for (a, b) in steps.filter(|&(a, b)| !(self.is_tried(a) && self.is_tried(b))) {
            let pairs = schedule.entry([a, b]).or_default();
            *pairs = (TRIED / 4).max(*pairs);
        }
        for (players, pairs) in design::survey(&self.x, record, GROWTH.1 * cost) {
            *schedule.entry(players).or_default() += pairs;
        }
        schedule
    }

    fn is_tried(&self, setting: usize) -> bool {
        self.record.games(setting) >= TRIED
    }

    /// Whether the error has hardly fallen while the cost grew eightfold.
    fn is_stuck(&self) -> bool {
        let [.., (cost, error)] = self.history[..] else { return false };
        // The first errors are the prior's, and may well rise.
        let mut earlier = self.history.iter().skip(4).rev();
        earlier.find(|then| 8.0 * then.0 <= cost).is_some_and(|then| error > 0.8 * then.1)
    }
}
