//! The search itself. After each round it refits the curve, places the rungs, decides whether it may
//! stop, and plans the next round.

use super::curve::Curve;
use super::design::{self, RoundPlan};
use super::feasibility::{Feasibility, RESIDUAL_TOLERANCES};
use super::goal::{Goal, StepLimits};
use super::observations::{Matchup, Observations};
use super::placement::{Contrast, EXPLORATORY_VARIANCE_WEIGHT, Objective, Placement, ScaledTarget};
use super::retuning::{self, LevelFit, RetuningGoal};
use super::scale::{AnchorScale, StatedRating};
use super::{fit, prior};
use crate::calibrate::outcome::Ending;

/// The name of this way of planning rounds, which is stored with a search. A search resumes by
/// planning its rounds again, so any change to what is planned needs a new name here.
pub const METHOD: &str = "second";

/// The predicted error, in Elo, that is small enough unless the user says otherwise.
pub const TOLERANCE: f64 = 20.0;

/// How much a setting's variance counts against making it a rung.
const VARIANCE_WEIGHT: f64 = 1.5;

/// Each of several anchors plays at least this many games, even if no target lies near it. They show
/// whether it agrees with the others.
const MIN_ANCHOR_GAMES: u64 = 60;

/// An anchor's games are taken to shrink the steps among the settings by at most this factor.
const MAX_GAME_STRETCH: f64 = 3.0;

/// The pairs that a round gives to an anchor that has too few games.
const ANCHOR_PAIRS: u64 = 6;

/// A setting counts as tried after this many games, which are enough to tell on which side of a
/// jump in strength it lies.
const MIN_GAMES_TRIED: u64 = 24;

/// A round spends this share of the cost so far on the games that place the rungs.
const PLACEMENT_COST_SHARE: f64 = 0.3;

/// A round spends this share of the cost so far on [`design::survey`].
const SURVEY_COST_SHARE: f64 = 0.1;

/// A round aims at this share of the squared tolerance, so that it seldom falls just short.
const AIMED_VARIANCE_SHARE: f64 = 0.7;

/// A search has stalled if its cost has grown by this factor while its error has stayed above
/// `STALL_ERROR_SHARE` of what it was.
const STALL_COST_FACTOR: f64 = 8.0;
const STALL_ERROR_SHARE: f64 = 0.8;

/// The errors of this many first rounds are mostly the prior's, and may well rise.
const WARM_UP_ROUNDS: usize = 4;

/// A search for the settings that meet a goal.
pub struct RungSearch {
    /// The position of each setting, in doublings of the budget from the first.
    pub positions: Vec<f64>,
    /// The player that ratings count from.
    pub origin: usize,
    /// The players of known rating, if there are several.
    pub anchors: Vec<StatedRating>,
    pub goal: Goal,
    pub limits: StepLimits,
    /// The search may stop once the predicted error is at most this many Elo.
    pub tolerance: f64,
    pub observations: Observations,
    /// One entry for each round so far.
    history: Vec<Milestone>,
    /// The curve that was fitted after the last round.
    previous_curve: Option<Curve>,
}

/// The total cost and the predicted error after a round.
struct Milestone {
    cost: f64,
    error: f64,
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
    pub next_round: RoundPlan,
    /// The state of each old level of a retuning.
    pub levels: Vec<LevelFit>,
}

/// Two choices of rungs for one objective.
struct Placements<'a> {
    objective: Objective<'a>,
    /// The rungs to report. They avoid settings whose ratings are uncertain.
    reported: Placement,
    /// The rungs that decide where games are played. Uncertainty counts less against them.
    exploratory: Placement,
}

impl Placements<'_> {
    /// Whether even steps need the span to be known better than it is, to be within `tolerance`.
    fn needs_span(&self, feasibility: &Feasibility, tolerance: f64) -> bool {
        matches!(self.objective, Objective::Even(_))
            && feasibility.may_fit(2)
            && feasibility.needs_span(self.reported.rungs.len(), tolerance)
    }
}

impl RungSearch {
    pub fn new(
        positions: Vec<f64>,
        origin: usize,
        goal: Goal,
        limits: StepLimits,
        tolerance: f64,
        observations: Observations,
    ) -> Self {
        Self {
            positions,
            origin,
            anchors: Vec::new(),
            goal,
            limits,
            tolerance,
            observations,
            history: Vec::new(),
            previous_curve: None,
        }
    }

    /// How many settings the grid has.
    pub fn settings(&self) -> usize {
        self.positions.len()
    }

    pub fn first_round(&self) -> RoundPlan {
        match &self.goal {
            Goal::Like(goal) => goal.first_round(self.settings()),
            _ => design::first_round(&self.observations, self.settings()),
        }
    }

    /// The scale of the anchors on a `curve`, if there are several.
    pub fn scale<'a>(&self, curve: &'a Curve) -> Option<AnchorScale<'a>> {
        let stretch = self.observations.stretch(self.anchors.first()?.player);
        Some(AnchorScale::new(curve, self.settings(), &self.anchors, stretch))
    }

    /// Has the anchors' games count on the scale that the last fit found for them. If its steps are
    /// half those among the settings, a match places an anchor only half as precisely.
    fn stretch_anchors(&mut self) {
        let found = self.previous_curve.as_ref().and_then(|curve| self.scale(curve)?.stretch());
        let stretch = found.unwrap_or(1.0).clamp(1.0, MAX_GAME_STRETCH);
        for anchor in &self.anchors {
            self.observations.set_stretch(anchor.player, stretch);
        }
    }

    /// Refits the curve to all games so far, places the rungs and plans the next round.
    pub fn assess(&mut self) -> SearchState {
        self.stretch_anchors();
        let players = self.observations.players();
        let priors = prior::priors(&self.positions, players, self.previous_curve.as_ref());
        let curve = fit::fit(&priors, &self.observations);

        let state = match (&self.goal, self.scale(&curve)) {
            (Goal::Like(goal), _) => self.assess_retuning(&curve, goal),
            (Goal::Targets(targets), Some(scale)) => self.assess_on_scale(&curve, &scale, targets),
            (goal, _) => self.assess_goal(&curve, goal, &[]),
        };
        let error = state.placement.error();
        self.history.push(Milestone { cost: self.observations.cost(), error });
        self.previous_curve = Some(curve);
        state
    }

    fn assess_retuning(&self, curve: &Curve, goal: &RetuningGoal) -> SearchState {
        let levels = goal.assess(curve, &self.observations, self.tolerance);
        let is_flat = self.observations.settings_play_identically();
        SearchState {
            curve: curve.clone(),
            placement: retuning::placement(&levels),
            capacity: levels.len(),
            ending: if is_flat {
                Some(Ending::Flat)
            } else {
                retuning::ending(&levels, goal.within)
            },
            next_round: retuning::next_round(&levels, self.settings()),
            levels,
        }
    }

    /// The state of a search for these `targets` on the `scale` of several anchors.
    fn assess_on_scale(&self, curve: &Curve, scale: &AnchorScale, targets: &[f64]) -> SearchState {
        let positions = targets.iter().map(|&elo| scale.position(elo)).collect();
        let aims: Vec<ScaledTarget> = targets.iter().map(|&elo| scale.aim(elo)).collect();
        let mut state = self.assess_goal(curve, &Goal::Targets(positions), &aims);
        if self.observations.settings_play_identically() {
            return state;
        }

        let mut has_untried_anchor = false;
        for &StatedRating { player, .. } in &self.anchors {
            if self.observations.games(player) < MIN_ANCHOR_GAMES {
                let matchup =
                    Matchup { upper: player, lower: curve.nearest(player, self.settings()) };
                let pairs = state.next_round.entry(matchup).or_default();
                *pairs = (*pairs).max(ANCHOR_PAIRS);
                has_untried_anchor = true;
            }
        }
        if has_untried_anchor {
            state.ending = None;
        } else if scale.mismatches().iter().any(|mismatch| mismatch.is_contradiction) {
            state.ending = Some(Ending::AnchorsDisagree);
        }
        state
    }

    /// The state of a search for `goal`. With several anchors, its targets also have `aims`.
    fn assess_goal(&self, curve: &Curve, goal: &Goal, aims: &[ScaledTarget]) -> SearchState {
        let feasibility =
            Feasibility { curve, settings: self.settings(), goal, limits: self.limits };
        let mut capacity = feasibility.capacity(|_| true);
        let objective = self.objective(&feasibility, capacity, aims);
        let placements = Placements {
            objective,
            reported: objective.place(curve, self.settings(), VARIANCE_WEIGHT),
            exploratory: objective.place(curve, self.settings(), EXPLORATORY_VARIANCE_WEIGHT),
        };

        let ending = self.ending(&feasibility, &placements);
        if ending == Some(Ending::Stepped) {
            // The fitted rating of an untried setting may lie inside a jump, where no real one does.
            capacity = feasibility.capacity(|setting| self.is_tried(setting));
        }
        let next_round = self.next_round(&feasibility, &placements);

        let placement = placements.reported;
        SearchState {
            curve: curve.clone(),
            placement,
            capacity,
            ending,
            next_round,
            levels: Vec::new(),
        }
    }

    /// The goal's own objective or, if there is no room for that, as many even rungs as fit.
    fn objective<'a>(
        &self,
        feasibility: &Feasibility<'a>,
        capacity: usize,
        aims: &'a [ScaledTarget],
    ) -> Objective<'a> {
        if !aims.is_empty() && feasibility.may_fit(aims.len()) {
            return Objective::Scaled(aims);
        }
        match feasibility.goal {
            Goal::Even(rungs) if feasibility.may_fit(*rungs) => Objective::Even(*rungs),
            Goal::Targets(gaps) if feasibility.may_fit(gaps.len()) => {
                Objective::Targets { gaps, origin: self.origin }
            }
            Goal::ForPeople(places) if feasibility.may_fit(places.len()) => {
                Objective::Between(places)
            }
            _ => Objective::Even(feasibility.most_even_rungs(capacity)),
        }
    }

    /// The outcome, if the search may stop now.
    fn ending(&self, feasibility: &Feasibility, placements: &Placements) -> Option<Ending> {
        if self.observations.settings_play_identically() {
            return Some(Ending::Flat);
        }
        let error = placements.reported.error();
        let has_converged = error <= self.tolerance
            || self.is_limited_by_residual(placements)
            || self.has_stalled(error);
        if !has_converged || placements.needs_span(feasibility, self.tolerance) {
            return None;
        }
        Some(feasibility.ending(&placements.reported, self.origin, self.tolerance))
    }

    /// Whether more games cannot help, because the standard error is small beside the residual.
    /// Every rung must have been tried, because the fit interpolates smoothly between tried settings
    /// even where the true curve jumps.
    fn is_limited_by_residual(&self, placements: &Placements) -> bool {
        let Placements { reported, exploratory, .. } = placements;
        let small_error = (exploratory.residual / 4.0)
            .clamp(self.tolerance / 2.0, RESIDUAL_TOLERANCES * self.tolerance);
        let mut rungs = reported.rungs.iter().chain(&exploratory.rungs);
        exploratory.standard_error <= small_error && rungs.all(|&rung| self.is_tried(rung))
    }

    /// Whether the predicted `error` has hardly fallen while the cost grew many times over.
    fn has_stalled(&self, error: f64) -> bool {
        let cost = self.observations.cost();
        let mut earlier = self.history.iter().skip(WARM_UP_ROUNDS);
        let much_cheaper = earlier.rfind(|then| STALL_COST_FACTOR * then.cost <= cost);
        much_cheaper.is_some_and(|then| error > STALL_ERROR_SHARE * then.error)
    }

    /// Plans games that make the rungs' ratings more precise, games for untried rungs, and the
    /// survey.
    fn next_round(&self, feasibility: &Feasibility, placements: &Placements) -> RoundPlan {
        let Placements { objective, reported, exploratory } = placements;
        // Any tolerance above the default plans the same rounds as the default, so a search that is
        // repeated with another tolerance can reuse its games.
        let tolerance = self.tolerance.min(TOLERANCE);
        let cost = self.observations.cost();

        let mut contrasts = objective.contrasts(&exploratory.rungs, self.settings());
        let target_error = if placements.needs_span(feasibility, tolerance) {
            contrasts.push(Contrast::gap(self.settings() - 1, 0, feasibility.span()));
            0.0
        } else {
            let aimed_variance = AIMED_VARIANCE_SHARE * tolerance * tolerance;
            (aimed_variance - exploratory.residual * exploratory.residual).max(0.0).sqrt()
        };
        let mut plan = design::next_round(
            feasibility.curve,
            &self.observations,
            self.settings(),
            &contrasts,
            PLACEMENT_COST_SHARE * cost,
            target_error,
        );

        // A large residual suggests a jump, and only games can tell on which side a rung lies.
        if exploratory.residual > tolerance {
            for step in exploratory.steps().chain(reported.steps()) {
                if !self.is_tried(step.upper) || !self.is_tried(step.lower) {
                    // A rung has two steps, and a pair has two games.
                    let pairs = plan.entry(step).or_default();
                    *pairs = (*pairs).max(MIN_GAMES_TRIED / 4);
                }
            }
        }

        let survey = design::survey(&self.positions, &self.observations, SURVEY_COST_SHARE * cost);
        for (matchup, pairs) in survey {
            *plan.entry(matchup).or_default() += pairs;
        }
        plan
    }

    fn is_tried(&self, setting: usize) -> bool {
        self.observations.games(setting) >= MIN_GAMES_TRIED
    }
}
