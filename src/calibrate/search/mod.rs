//! The search for rungs, as a sequential experimental design: fit a curve of strength, place the
//! rungs on it, choose the next games, and decide when to stop.
//!
//! It does not depend on the game or on which budget is varied. A setting is one value on the grid
//! of budgets, and settings are numbered from the weakest up. The span is the Elo difference
//! between the first setting and the last.

mod curve;
mod design;
mod feasibility;
mod method;
mod observations;
mod placement;
mod prior;
#[cfg(test)]
#[path = "../../../tests/common/shapes.rs"]
mod shapes;
#[cfg(test)]
mod synthetic;
#[cfg(test)]
mod tests;

pub use curve::Curve;
pub use design::{Schedule, games};
pub use method::Method;
pub use observations::{OVERHEAD, Observations};
pub use placement::{Between, Objective, Placement};

pub use feasibility::StepLimits;

use self::placement::Contrast;
use crate::calibrate::outcome::Ending;

/// The predicted error, in Elo, that is small enough unless the user says otherwise.
pub const TOLERANCE: f64 = 20.0;

/// A difference of this many standard errors is treated as certain.
const CERTAIN_SIGMAS: f64 = 3.0;

/// A setting counts as tried after this many games, which are enough to tell on which side of a
/// jump in strength it lies.
const MIN_GAMES_TRIED: u64 = 24;

/// The budget of a round, as shares of the cost so far: one for the games that place the rungs, and
/// one for [`design::survey`].
const COST_GROWTH: (f64, f64) = (0.3, 0.1);

/// The ladder that the user asked for.
#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    /// This many rungs, evenly spaced in Elo.
    Even(usize),
    /// As many even rungs as will clear the bar.
    Most,
    /// One rung at each of these Elo differences from the origin.
    Targets(Vec<f64>),
    /// One rung at each of these places, which are evenly spaced for people.
    ForPeople(Vec<Between>),
}

pub struct Search {
    /// The position of each setting, in doublings of the budget from the first.
    pub x: Vec<f64>,
    /// The player that ratings count from.
    pub origin: usize,
    pub goal: Goal,
    pub limits: StepLimits,
    /// The search may stop once the predicted error is at most this many Elo.
    pub tolerance: f64,
    pub observations: Observations,
    pub method: Method,
    /// The cost and the predicted error after each round.
    history: Vec<(f64, f64)>,
    curve: Option<Curve>,
}

/// The state of a search after a round.
pub struct SearchState {
    pub curve: Curve,
    /// The rungs for the goal or, if the goal is infeasible, as many even rungs as are feasible.
    pub placement: Placement,
    /// How many rungs should clear the bar.
    pub capacity: usize,
    /// The outcome, if the search may stop now.
    pub ending: Option<Ending>,
    /// The games that would help most.
    pub next: Schedule,
}

impl Search {
    pub fn new(
        x: Vec<f64>,
        origin: usize,
        goal: Goal,
        limits: StepLimits,
        tolerance: f64,
        observations: Observations,
    ) -> Self {
        Self {
            x,
            origin,
            goal,
            limits,
            tolerance,
            observations,
            method: Method::CURRENT,
            history: Vec::new(),
            curve: None,
        }
    }

    pub fn first_round(&self) -> Schedule {
        design::first_round(&self.observations, self.x.len())
    }

    /// Refits the curve to all games so far, places the rungs and plans the next round.
    pub fn assess(&mut self) -> SearchState {
        let (settings, last) = (self.x.len(), self.x.len() - 1);
        let priors =
            prior::priors(&self.x, self.observations.players(), self.curve.as_ref(), self.method);
        let curve = Curve::fit(priors, &self.observations);
        let (span, span_error) = (curve.gap(last, 0), curve.gap_error(last, 0));
        let capacity = self.capacity(&curve, |_| true);
        let may_fit = |rungs: usize| {
            rungs <= settings
                && span + CERTAIN_SIGMAS * span_error > (rungs - 1) as f64 * self.limits.min
        };
        let objective = match &self.goal {
            Goal::Even(rungs) if may_fit(*rungs) => Objective::Even(*rungs),
            Goal::Targets(gaps) if may_fit(gaps.len()) => {
                Objective::Targets { gaps, origin: self.origin }
            }
            Goal::ForPeople(places) if may_fit(places.len()) => Objective::Between(places),
            _ => Objective::Even(self.most_rungs(&curve, capacity)),
        };
        // The reported placement avoids settings whose ratings are uncertain. The exploratory one,
        // which decides where games are played, penalises their variance less.
        let [placement, exploratory] = [self.method.variance_weight(), 0.5]
            .map(|weight| objective.place(&curve, settings, weight, self.method));
        let span_is_too_uncertain = |tolerance| {
            matches!(objective, Objective::Even(_))
                && may_fit(2)
                && self.needs_span(span, span_error, placement.rungs.len(), tolerance)
        };
        // Any tolerance above the default plans the same rounds as the default, so a search that is
        // repeated with another tolerance can reuse its games.
        let planning_tolerance = self.tolerance.min(TOLERANCE);
        let (span_blocks_stopping, span_needs_games) =
            (span_is_too_uncertain(self.tolerance), span_is_too_uncertain(planning_tolerance));
        self.history.push((self.observations.cost(), placement.error()));

        // More games cannot help once the standard error is small beside the residual. Every rung
        // must have been tried, because the fit interpolates smoothly between tried settings even
        // where the true curve jumps.
        let is_limited_by_residual = exploratory.standard_error
            <= (exploratory.residual / 4.0).clamp(self.tolerance / 2.0, 1.5 * self.tolerance)
            && placement.rungs.iter().chain(&exploratory.rungs).all(|&rung| self.is_tried(rung));
        let has_converged =
            placement.error() <= self.tolerance || is_limited_by_residual || self.has_stalled();
        let ending = if self.observations.settings_play_identically() {
            Some(Ending::Flat)
        } else {
            (has_converged && !span_blocks_stopping).then(|| self.ending(&curve, &placement))
        };

        let mut contrasts = objective.contrasts(&exploratory.rungs, settings);
        contrasts.extend(span_needs_games.then(|| Contrast::gap(last, 0, span)));
        let allowed_variance = if span_needs_games {
            0.0
        } else {
            0.7 * planning_tolerance * planning_tolerance
                - exploratory.residual * exploratory.residual
        };
        let steps = exploratory
            .steps()
            .chain(placement.steps())
            .filter(|_| exploratory.residual > planning_tolerance);
        let next = self.next_round(&curve, &contrasts, allowed_variance.max(0.0).sqrt(), steps);
        let capacity = match ending {
            Some(Ending::Stepped) => self.capacity(&curve, |at| self.is_tried(at)),
            _ => capacity,
        };
        self.curve = Some(curve.clone());
        SearchState { curve, placement, capacity, ending, next }
    }

    /// Whether the `span`, whose standard error is `error`, must be measured more precisely.
    /// Knowing that steps are even does not tell their size, which decides how many rungs fit and
    /// whether their steps suit the bar.
    fn needs_span(&self, span: f64, error: f64, rungs: usize, tolerance: f64) -> bool {
        let (steps, StepLimits { min, max, .. }) = ((rungs - 1) as f64, self.limits);
        let is_near = |limit: f64| (span - steps * limit).abs() < CERTAIN_SIGMAS * error;
        let is_barely_too_small =
            span < steps * min && span + feasibility::INFEASIBLE_SIGMAS * error > steps * min;
        let matters = is_near(min)
            || span + CERTAIN_SIGMAS * error > steps * max
            || self.goal != Goal::Even(rungs);
        // If the steps are far above the largest allowed, the span is needed only to suggest a
        // number of rungs, so a rough value will do.
        let is_far_over = span > steps * max && !is_near(max) && error < 0.1 * span;
        matters
            && !is_far_over
            && error > steps * tolerance / if is_barely_too_small { 2.0 } else { 1.0 }
    }

    /// Schedules games that reduce the variance of the `contrasts`, games for each of the `steps`
    /// that has an untried rung, and the survey.
    fn next_round(
        &self,
        curve: &Curve,
        contrasts: &[Contrast],
        target_error: f64,
        steps: impl Iterator<Item = (usize, usize)>,
    ) -> Schedule {
        let (observations, cost) = (&self.observations, self.observations.cost());
        let mut schedule = design::next_round(
            curve,
            observations,
            self.x.len(),
            contrasts,
            COST_GROWTH.0 * cost,
            target_error,
        );
        for (a, b) in steps.filter(|&(a, b)| !(self.is_tried(a) && self.is_tried(b))) {
            let pairs = schedule.entry([a, b]).or_default();
            *pairs = (MIN_GAMES_TRIED / 4).max(*pairs);
        }
        for (players, pairs) in
            design::survey(&self.x, observations, COST_GROWTH.1 * cost, self.method)
        {
            *schedule.entry(players).or_default() += pairs;
        }
        schedule
    }

    fn is_tried(&self, setting: usize) -> bool {
        self.observations.games(setting) >= MIN_GAMES_TRIED
    }

    /// Whether the error has hardly fallen while the cost grew eightfold.
    fn has_stalled(&self) -> bool {
        let [.., (cost, error)] = self.history[..] else { return false };
        // The first errors are the prior's, and may well rise.
        let mut earlier = self.history.iter().skip(4).rev();
        earlier.find(|then| 8.0 * then.0 <= cost).is_some_and(|then| error > 0.8 * then.1)
    }
}
