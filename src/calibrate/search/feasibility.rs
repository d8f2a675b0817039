//! Feasibility: how many steps of a size that the bar allows fit on a curve, and so whether a goal
//! can be met.

use super::curve::Curve;
use super::goal::{Goal, StepLimits};
use super::observations::Matchup;
use super::placement::{Objective, Placement};
use crate::calibrate::outcome::Ending;

/// A difference of this many standard errors is treated as certain.
const CERTAIN_SIGMAS: f64 = 3.0;

/// A goal is declared infeasible only if it is missed by this many standard errors. Closer cases
/// are left to the confirmation run.
const INFEASIBLE_SIGMAS: f64 = 2.0;

/// When the search chooses the number of rungs, each step must exceed the smallest allowed by this
/// many standard errors.
const CLEAR_SIGMAS: f64 = 1.5;

/// A step counts as safe from this share of the safe size, because the grid seldom has a setting
/// exactly where a step would end.
const SAFE_SHARE: f64 = 0.95;

/// Fitted ratings that miss the goal by up to this many tolerances still count as meeting it.
pub const RESIDUAL_TOLERANCES: f64 = 1.5;

/// A fitted curve, held against a goal and the limits on its steps.
pub struct Feasibility<'a> {
    pub curve: &'a Curve,
    /// How many settings the grid has.
    pub settings: usize,
    pub goal: &'a Goal,
    pub limits: StepLimits,
}

impl Feasibility<'_> {
    /// The Elo difference between the last setting and the first.
    pub fn span(&self) -> f64 {
        self.curve.gap(self.settings - 1, 0)
    }

    fn has_several_anchors(&self) -> bool {
        self.curve.elo.len() > self.settings + 1
    }

    fn span_error(&self) -> f64 {
        self.curve.gap_error(self.settings - 1, 0)
    }

    /// Whether there may be room for so many `rungs`, as far as the games can tell yet.
    pub fn may_fit(&self, rungs: usize) -> bool {
        let largest_span = self.span() + CERTAIN_SIGMAS * self.span_error();
        rungs <= self.settings && largest_span > (rungs - 1) as f64 * self.limits.min
    }

    /// The largest number of rungs, both ends included, whose steps all have the safe size. It is 1
    /// if even the whole span is too small a step.
    pub fn capacity(&self, may_be_rung: impl Fn(usize) -> bool) -> usize {
        let step = SAFE_SHARE * self.limits.safe;
        let last = self.settings - 1;

        // For each setting, the most rungs of a ladder that ends there, if any does.
        let mut most_rungs: Vec<Option<usize>> = vec![Some(1)];
        for at in 1..=last {
            let most_below = (0..at)
                .filter(|&below| self.curve.gap(at, below) >= step)
                .filter_map(|below| most_rungs[below])
                .max();
            let may_end_here = at == last || may_be_rung(at);
            most_rungs.push(most_below.filter(|_| may_end_here).map(|rungs| rungs + 1));
        }
        most_rungs[last].unwrap_or(if self.span() > self.limits.min { 2 } else { 1 })
    }

    /// How many evenly spaced rungs suit the bar. It may be one fewer than `capacity`, because the
    /// steps must be even, or one more, to keep them under the largest size allowed.
    pub fn most_even_rungs(&self, capacity: usize) -> usize {
        let is_clearly_allowed = |Matchup { upper, lower }| {
            let gap = self.curve.gap(upper, lower);
            let least_gap = gap - CLEAR_SIGMAS * self.curve.gap_error(upper, lower);
            self.limits.allows(gap, 0.0) && least_gap > self.limits.min
        };
        for rungs in [capacity, capacity + 1, capacity - 1] {
            if (2..=self.settings).contains(&rungs) {
                let placement = Objective::Even(rungs).place(self.curve, self.settings, 1.0);
                if placement.steps().all(is_clearly_allowed) {
                    return rungs;
                }
            }
        }
        capacity.max(2)
    }

    /// Whether the span must be measured more precisely, for a ladder of so many even `rungs`.
    /// Knowing that steps are even does not tell their size, which decides how many rungs fit and
    /// whether their steps suit the bar.
    pub fn needs_span(&self, rungs: usize, tolerance: f64) -> bool {
        let span = self.span();
        let error = self.span_error();
        let steps = (rungs - 1) as f64;
        let min_span = steps * self.limits.min;
        let max_span = steps * self.limits.max;
        let is_near = |limit: f64| (span - limit).abs() < CERTAIN_SIGMAS * error;

        let may_be_over = span + CERTAIN_SIGMAS * error > max_span;
        let is_count_chosen_by_search = *self.goal != Goal::Even(rungs);
        let span_matters = is_near(min_span) || may_be_over || is_count_chosen_by_search;

        // If the steps are far above the largest allowed, the span is needed only to suggest a
        // number of rungs, so a value within a tenth will do.
        let is_far_over = span > max_span && !is_near(max_span) && error < 0.1 * span;

        let is_barely_too_small = span < min_span && span + INFEASIBLE_SIGMAS * error > min_span;
        let allowed_error =
            if is_barely_too_small { steps * tolerance / 2.0 } else { steps * tolerance };
        span_matters && !is_far_over && error > allowed_error
    }

    /// The outcome of a search that has converged on `placement`. Targets count from the player
    /// `origin`.
    pub fn ending(&self, placement: &Placement, origin: usize, tolerance: f64) -> Ending {
        let rungs = self.goal.rungs().unwrap_or(placement.rungs.len());
        let steps = (rungs - 1) as f64;
        let span = self.span();
        let span_margin = INFEASIBLE_SIGMAS * self.span_error();
        let max_residual = match self.goal {
            // Steps that are within a fifth of their size are even enough.
            Goal::Even(_) | Goal::ForPeople(_) => {
                (span / steps / 5.0).max(RESIDUAL_TOLERANCES * tolerance)
            }
            Goal::Targets(_) | Goal::Like(_) => RESIDUAL_TOLERANCES * tolerance,
            Goal::Most => f64::INFINITY,
        };

        if span + span_margin <= self.limits.min {
            return Ending::Flat;
        }
        if let Goal::Targets(gaps) = self.goal {
            let lowest = self.curve.gap(0, origin) - max_residual;
            let highest = self.curve.gap(self.settings - 1, origin) + max_residual;
            let are_reachable = gaps.iter().all(|gap| (lowest..=highest).contains(gap));
            if placement.error() > tolerance && !are_reachable {
                return Ending::OutOfRange;
            }
        }
        if span + span_margin <= steps * self.limits.min {
            return Ending::TooManyRungs;
        }
        if matches!(self.goal, Goal::Even(_)) && span - span_margin >= steps * self.limits.max {
            return Ending::TooFewRungs;
        }

        let is_near_goal = placement.residual <= max_residual;
        let suits_bar = placement.steps().all(|step| self.may_suit_bar(step));
        if is_near_goal && suits_bar && rungs == placement.rungs.len() {
            return Ending::Placed;
        }
        if is_near_goal && (matches!(self.goal, Goal::ForPeople(_)) || self.has_several_anchors()) {
            // Steps on another scale differ among bots, so one alone can break a limit.
            let has_small_step = placement.steps().any(|step| {
                !self.may_suit_bar(step) && self.curve.gap(step.upper, step.lower) < self.limits.min
            });
            return if has_small_step { Ending::TooManyRungs } else { Ending::TooFewRungs };
        }
        if span <= steps * self.limits.min { Ending::TooManyRungs } else { Ending::Stepped }
    }

    /// Whether a step is within the limits, or too close to one for the games to rule it out.
    fn may_suit_bar(&self, Matchup { upper, lower }: Matchup) -> bool {
        let leeway = INFEASIBLE_SIGMAS * self.curve.gap_error(upper, lower);
        self.limits.allows(self.curve.gap(upper, lower), leeway)
    }
}
