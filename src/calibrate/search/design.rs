//! Experimental design: the next games are those that remove the most variance for their cost.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};

use super::curve::{Curve, Term};
use super::observations::{Matchup, Observations};
use super::placement::Contrast;
use crate::stats::elo::{SCALE, to_score};

/// The first round divides the grid into this many steps, if it has enough settings.
const FIRST_ROUND_STEPS: usize = 6;

/// The fewest pairs of a match in the first round.
const FIRST_ROUND_MIN_PAIRS: u64 = 2;

/// The most pairs that a match of the first round gets for being cheap.
const FIRST_ROUND_MAX_PAIRS: u64 = 32;

/// A gap of more Elo than this is measured through intermediate settings, since a lopsided match
/// carries little information.
const MAX_MATCH_GAP: f64 = 300.0;

/// A setting may play this many of the round's settings below it. Elo differences are only roughly
/// additive, so distant settings do not meet.
const NEIGHBOURS: usize = 2;

/// A round's budget is allocated in about this many batches.
const BATCHES: f64 = 40.0;

/// The least variance assumed for a game's score, which keeps a lopsided match's noise finite.
const MIN_GAME_VARIANCE: f64 = 1e-3;

/// The least length of a step of the survey, in doublings.
const SURVEY_STEP: f64 = 0.59;

/// How many steps the survey has.
const SURVEY_STEPS: usize = 8;

/// The most pairs that one step of the survey may have, over all rounds.
const SURVEY_PAIRS: u64 = 400;

/// How many pairs of games each matchup should play in one round.
pub type RoundPlan = BTreeMap<Matchup, u64>;

pub fn planned_games(plan: &RoundPlan, games_per_pair: u64) -> u64 {
    games_per_pair * plan.values().sum::<u64>()
}

/// Matches between neighbours in a chain of evenly spread settings, with more pairs where games are
/// cheap. Each anchor plays every second setting of the chain.
pub fn first_round(observations: &Observations, settings: usize) -> RoundPlan {
    let costs = observations.costs();
    let steps = FIRST_ROUND_STEPS.min(settings - 1);
    let chain: Vec<usize> = (0..=steps).map(|step| step * (settings - 1) / steps).collect();
    let highest_cost = chain.iter().map(|&setting| costs[setting]).fold(0.0, f64::max);
    // A short chain gets longer matches, so that the round has about as many games.
    let multiple = (FIRST_ROUND_STEPS / steps) as u64;

    let mut plan = RoundPlan::new();
    for step in Matchup::chain(&chain) {
        let cost = costs[step.lower].max(costs[step.upper]);
        let pairs = (2.0 * libm::cbrt(highest_cost / cost)) as u64;
        plan.insert(step, pairs.clamp(FIRST_ROUND_MIN_PAIRS, FIRST_ROUND_MAX_PAIRS) * multiple);
    }
    for anchor in settings..observations.players() {
        for &setting in chain.iter().step_by(2) {
            plan.insert(Matchup { upper: anchor, lower: setting }, FIRST_ROUND_MIN_PAIRS);
        }
    }
    plan
}

/// A greedy design that minimises the total variance of the `contrasts`. It spends about `cost`, or
/// less if their root mean square standard error is predicted to reach `target_error` sooner.
pub fn next_round(
    curve: &Curve,
    observations: &Observations,
    settings: usize,
    contrasts: &[Contrast],
    cost: f64,
    target_error: f64,
) -> RoundPlan {
    let mut design = GreedyDesign::new(curve, observations, settings, contrasts, cost / BATCHES);
    let mut excess_variance: f64 = contrasts
        .iter()
        .map(|contrast| curve.variance(&contrast.terms) - target_error * target_error)
        .sum();
    let mut cost_left = cost;

    let mut plan = RoundPlan::new();
    while plan.is_empty() || (cost_left > 0.0 && excess_variance > 0.0) {
        let Some(batch) = design.best_batch() else { break };
        design.assume_played(&batch);
        *plan.entry(design.matchup(batch.upper, batch.lower)).or_default() += batch.pairs as u64;
        cost_left -= batch.cost;
        excess_variance -= batch.variance_reduction;
    }
    plan
}

/// The state of [`next_round`]. It numbers players by their places in `entrants`.
struct GreedyDesign<'a> {
    curve: &'a Curve,
    observations: &'a Observations,
    settings: usize,
    /// The players that may be given games, in ascending order.
    entrants: Vec<usize>,
    /// The covariance that the entrants' ratings will have after the batches chosen so far.
    covariance: DMatrix<f64>,
    /// The terms of each contrast.
    contrasts: Vec<[Term; 4]>,
    /// What one game costs to each player, by the player's own number.
    costs: Vec<f64>,
    dispersion: f64,
    /// What a batch should cost.
    batch_cost: f64,
}

/// Some games between two entrants that could be added to the round.
struct Batch {
    upper: usize,
    lower: usize,
    pairs: f64,
    cost: f64,
    /// The predictive variance of the gap that these games would measure, sampling noise included.
    observation_variance: f64,
    /// How much of the contrasts' total variance these games would remove.
    variance_reduction: f64,
}

impl Batch {
    fn reduction_per_cost(&self) -> f64 {
        self.variance_reduction / self.cost
    }
}

impl<'a> GreedyDesign<'a> {
    fn new(
        curve: &'a Curve,
        observations: &'a Observations,
        settings: usize,
        contrasts: &[Contrast],
        batch_cost: f64,
    ) -> Self {
        let entrants = entrants(curve, settings, contrasts);
        let covariance = DMatrix::from_fn(entrants.len(), entrants.len(), |i, j| {
            curve.covariance[(entrants[i], entrants[j])]
        });
        let renumber = |term: Term| {
            let place = entrants.partition_point(|&entrant| entrant < term.player);
            Term::new(place, term.weight)
        };
        let contrasts = contrasts.iter().map(|contrast| contrast.terms.map(renumber)).collect();
        Self {
            curve,
            observations,
            settings,
            entrants,
            covariance,
            contrasts,
            costs: observations.costs(),
            dispersion: observations.dispersion(),
            batch_cost,
        }
    }

    fn matchup(&self, upper: usize, lower: usize) -> Matchup {
        Matchup { upper: self.entrants[upper], lower: self.entrants[lower] }
    }

    /// The earlier entrants that the entrant `upper` may meet.
    fn opponents(&self, upper: usize) -> std::ops::Range<usize> {
        let player = self.entrants[upper];
        let has_one_anchor = self.curve.elo.len() == self.settings + 1;
        if player < self.settings {
            upper.saturating_sub(NEIGHBOURS)..upper
        } else if has_one_anchor {
            0..upper
        } else {
            // The gaps that anchors see may be far smaller than those among the settings, so only an
            // even match shows where an anchor is.
            let nearest = self.curve.nearest(player, self.settings);
            let place = self.entrants.partition_point(|&entrant| entrant < nearest);
            place..place + 1
        }
    }

    /// The batch that removes the most variance for its cost.
    fn best_batch(&self) -> Option<Batch> {
        let batches_of =
            |upper: usize| self.opponents(upper).map(move |lower| self.batch(upper, lower));
        (1..self.entrants.len())
            .flat_map(batches_of)
            .max_by(|one, other| one.reduction_per_cost().total_cmp(&other.reduction_per_cost()))
    }

    fn batch(&self, upper: usize, lower: usize) -> Batch {
        let matchup = self.matchup(upper, lower);
        let pair_cost = matchup.pair_cost(&self.costs);
        let pairs = (self.batch_cost / pair_cost).ceil().max(1.0);

        let stretch = self.observations.stretch(matchup.upper);
        let scale = SCALE * stretch;
        let score = to_score(self.curve.gap(matchup.upper, matchup.lower) / stretch);
        let game_variance = (score * (1.0 - score)).max(MIN_GAME_VARIANCE);
        let noise_variance = scale * scale * self.dispersion / (2.0 * pairs * game_variance);

        // Observing a gap lowers a contrast's variance by the square of their covariance, divided
        // by the variance of the observation.
        let covariance_with_gap =
            |entrant: usize| self.covariance[(entrant, upper)] - self.covariance[(entrant, lower)];
        let observation_variance =
            noise_variance + covariance_with_gap(upper) - covariance_with_gap(lower);
        let mut squared_covariances = 0.0;
        for terms in &self.contrasts {
            let covariance: f64 =
                terms.iter().map(|term| term.weight * covariance_with_gap(term.player)).sum();
            squared_covariances += covariance * covariance;
        }

        Batch {
            upper,
            lower,
            pairs,
            cost: pairs * pair_cost,
            observation_variance,
            variance_reduction: squared_covariances / observation_variance,
        }
    }

    /// Updates the covariance as a Kalman filter would, which does not need the games' results.
    fn assume_played(&mut self, batch: &Batch) {
        let with_gap: DVector<f64> =
            self.covariance.column(batch.upper) - self.covariance.column(batch.lower);
        self.covariance.ger(-1.0 / batch.observation_variance, &with_gap, &with_gap, 1.0);
    }
}

/// The players that may be given games, sorted: those in the `contrasts`, the setting nearest in
/// rating to each anchor, and intermediate settings that divide any wide gap between them.
fn entrants(curve: &Curve, settings: usize, contrasts: &[Contrast]) -> Vec<usize> {
    let mut needed: Vec<usize> =
        contrasts.iter().flat_map(|contrast| contrast.terms).map(|term| term.player).collect();
    let anchors = settings..curve.elo.len();
    needed.extend(anchors.map(|anchor| curve.nearest(anchor, settings)));
    needed.sort_unstable();

    let mut entrants = needed.clone();
    for Matchup { upper, lower } in Matchup::chain(&needed).filter(|step| step.upper < settings) {
        let gap = curve.gap(upper, lower);
        let parts = (gap / MAX_MATCH_GAP).ceil();
        let dividers = (1..parts as usize).filter_map(|part| {
            let elo = curve.elo[lower] + gap * part as f64 / parts;
            curve.nearest_to(elo, lower..upper)
        });
        entrants.extend(dividers);
    }
    entrants.sort_unstable();
    entrants.dedup();
    entrants
}

/// Spends up to `cost` on matches between nearby settings, in equal shares, so the cheapest matches
/// get the most games. They estimate the curve's roughness, which decides how far an interpolated
/// rating can be trusted.
pub fn survey(positions: &[f64], observations: &Observations, cost: f64) -> RoundPlan {
    let mut steps = Vec::new();
    let mut lower = 0;
    for upper in 1..positions.len() {
        if positions[upper] - positions[lower] >= SURVEY_STEP {
            steps.push(Matchup { upper, lower });
            lower = upper;
        }
    }
    let costs = observations.costs();
    steps.sort_by(|one, other| one.pair_cost(&costs).total_cmp(&other.pair_cost(&costs)));
    steps.truncate(SURVEY_STEPS);

    let mut plan = RoundPlan::new();
    for &step in &steps {
        let affordable = (cost / steps.len() as f64 / step.pair_cost(&costs)) as u64;
        let pairs = affordable.min(SURVEY_PAIRS.saturating_sub(observations.pairs(step)));
        if pairs > 0 {
            plan.insert(step, pairs);
        }
    }
    plan
}
