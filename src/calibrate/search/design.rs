//! Experimental design: the next games are those that remove the most variance for their cost.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};

use super::Method;
use super::curve::Curve;
use super::observations::Observations;
use super::placement::Contrast;
use crate::stats::elo::{SCALE, to_score};

/// How many pairs of games each two players should play. The player with the higher number comes
/// first in the key.
pub type Schedule = BTreeMap<[usize; 2], u64>;

pub fn games(schedule: &Schedule, games_per_pair: u64) -> u64 {
    games_per_pair * schedule.values().sum::<u64>()
}

/// A gap of more Elo than this is measured through intermediate settings, since a lopsided match
/// carries little information.
const MAX_MATCH_GAP: f64 = 300.0;

/// A round's budget is allocated in about this many batches.
const BATCHES: f64 = 40.0;

/// The length of each of the survey's steps in doublings, and the number of steps.
const SURVEY_STEP: f64 = 0.59;
const SURVEY_STEPS: usize = 8;

/// Matches between neighbours in a chain of up to seven evenly spread settings, with more pairs
/// where games are cheap. Each anchor plays every second setting of the chain.
pub fn first_round(observations: &Observations, settings: usize) -> Schedule {
    let (costs, pairings) = (observations.costs(), 6.min(settings - 1));
    let chain: Vec<usize> =
        (0..=pairings).map(|setting| setting * (settings - 1) / pairings).collect();
    let highest_cost = chain.iter().map(|&setting| costs[setting]).fold(0.0, f64::max);
    let pairing = |pair: &[usize]| {
        let pairs = 2.0 * libm::cbrt(highest_cost / costs[pair[0]].max(costs[pair[1]]));
        ([pair[1], pair[0]], (pairs as u64).clamp(2, 32) * (6 / pairings) as u64)
    };
    let anchors = (settings..observations.players())
        .flat_map(|anchor| chain.iter().step_by(2).map(move |&setting| ([anchor, setting], 2)));
    chain.windows(2).map(pairing).chain(anchors).collect()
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
) -> Schedule {
    let players = players(curve, settings, contrasts);
    let index_of = |player: usize| players.partition_point(|&other| other < player);
    let mut covariance = DMatrix::from_fn(players.len(), players.len(), |i, j| {
        curve.covariance[(players[i], players[j])]
    });
    let contrast_terms: Vec<[(usize, f64); 4]> = contrasts
        .iter()
        .map(|contrast| contrast.terms.map(|(at, weight)| (index_of(at), weight)))
        .collect();
    let mut excess_variance = contrasts
        .iter()
        .map(|contrast| curve.variance(&contrast.terms) - target_error * target_error)
        .sum::<f64>();
    let (costs, dispersion) = (observations.costs(), observations.dispersion());
    let (mut schedule, mut cost_left) = (Schedule::new(), cost);
    while schedule.is_empty() || (cost_left > 0.0 && excess_variance > 0.0) {
        let candidate = |(i, j): (usize, usize)| {
            let (a, b) = (players[i], players[j]);
            let pair_cost = 2.0 * (costs[a] + costs[b]);
            let pairs = (cost / BATCHES / pair_cost).ceil().max(1.0);
            let score = to_score(curve.gap(a, b));
            let noise_variance =
                SCALE * SCALE * dispersion / (2.0 * pairs * (score * (1.0 - score)).max(1e-3));
            let gap_covariance = |at: usize| covariance[(at, i)] - covariance[(at, j)];
            let contrast_covariance = |sum: &[(usize, f64); 4]| {
                sum.iter().map(|&(at, weight)| weight * gap_covariance(at)).sum::<f64>()
            };
            let observation_variance = noise_variance + gap_covariance(i) - gap_covariance(j);
            let variance_reduction = contrast_terms
                .iter()
                .map(|sum| contrast_covariance(sum) * contrast_covariance(sum))
                .sum::<f64>()
                / observation_variance;
            Candidate {
                indices: (i, j),
                pairs,
                cost: pairs * pair_cost,
                observation_variance,
                variance_reduction,
            }
        };
        // Elo differences are only roughly additive, so a setting plays its near neighbours only.
        // An anchor may play any setting.
        let opponents = |i: usize| {
            (if players[i] < settings { i.saturating_sub(2) } else { 0 }..i).map(move |j| (i, j))
        };
        let candidates = (1..players.len()).flat_map(opponents).map(candidate);
        let Some(best) = candidates.max_by(|one, two| {
            (one.variance_reduction / one.cost).total_cmp(&(two.variance_reduction / two.cost))
        }) else {
            break;
        };
        let (i, j) = best.indices;
        let gap_covariance: DVector<f64> = covariance.column(i) - covariance.column(j);
        covariance.ger(-1.0 / best.observation_variance, &gap_covariance, &gap_covariance, 1.0);
        *schedule.entry([players[i], players[j]]).or_default() += best.pairs as u64;
        (cost_left, excess_variance) =
            (cost_left - best.cost, excess_variance - best.variance_reduction);
    }
    schedule
}

/// One batch of games that could be scheduled.
struct Candidate {
    indices: (usize, usize),
    pairs: f64,
    cost: f64,
    /// The predictive variance of the gap that these games would measure, sampling noise included.
    observation_variance: f64,
    /// How much of the contrasts' total variance these games would remove.
    variance_reduction: f64,
}

/// The players that may be scheduled, sorted: those in the `contrasts`, and intermediate settings
/// that divide any wide gap between them.
fn players(curve: &Curve, settings: usize, contrasts: &[Contrast]) -> Vec<usize> {
    let mut named: Vec<usize> =
        contrasts.iter().flat_map(|contrast| contrast.terms.map(|(at, _)| at)).collect();
    // An anchor is measured against the setting that is nearest in rating.
    let nearest = |elo: f64, among: std::ops::Range<usize>| {
        among.min_by(|&i, &j| (curve.elo[i] - elo).abs().total_cmp(&(curve.elo[j] - elo).abs()))
    };
    named.extend(
        (settings..curve.elo.len()).filter_map(|anchor| nearest(curve.elo[anchor], 0..settings)),
    );
    named.sort_unstable();
    let mut players = named.clone();
    for pair in named.windows(2).filter(|pair| pair[1] < settings) {
        let gap = curve.gap(pair[1], pair[0]);
        let parts = (gap / MAX_MATCH_GAP).ceil();
        let intermediate =
            |part| nearest(curve.elo[pair[0]] + gap * part as f64 / parts, pair[0]..pair[1]);
        players.extend((1..parts as usize).filter_map(intermediate));
    }
    players.sort_unstable();
    players.dedup();
    players
}

/// Spends up to `cost` on matches between nearby settings, in equal shares, so the cheapest matches
/// get the most games. They estimate the curve's roughness, which decides how far an interpolated
/// rating can be trusted.
pub fn survey(x: &[f64], observations: &Observations, cost: f64, method: Method) -> Schedule {
    let (costs, mut chain) = (observations.costs(), vec![0]);
    for at in 1..x.len() {
        if x[at] - x[chain[chain.len() - 1]] >= SURVEY_STEP {
            chain.push(at);
        }
    }
    let mut pairings: Vec<[usize; 2]> = chain.windows(2).map(|pair| [pair[1], pair[0]]).collect();
    let pair_cost = |&[a, b]: &[usize; 2]| 2.0 * (costs[a] + costs[b]);
    pairings.sort_by(|one, two| pair_cost(one).total_cmp(&pair_cost(two)));
    pairings.truncate(SURVEY_STEPS);
    let pairs = |pairing: &[usize; 2]| {
        let pairs = (cost / pairings.len() as f64 / pair_cost(pairing)) as u64;
        pairs.min(method.survey_pairs().saturating_sub(observations.pairs(*pairing)))
    };
    pairings
        .iter()
        .map(|pairing| (*pairing, pairs(pairing)))
        .filter(|(_, pairs)| *pairs > 0)
        .collect()
}
