//! Which games to play next: those that remove the most doubt for their cost.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};

use super::curve::Curve;
use super::placement::Demand;
use super::record::Record;
use crate::stats::elo::{SCALE, to_score};

/// How many pairs each two players should play. The first of the two has the higher number.
pub type Schedule = BTreeMap<[usize; 2], u64>;

pub fn games(schedule: &Schedule) -> u64 {
    2 * schedule.values().sum::<u64>()
}

/// A wider gap between rungs is measured in parts, since a lopsided match says little.
const WIDEST: f64 = 300.0;

/// How many lots a round's cost is handed out in.
const LOTS: f64 = 40.0;

/// The survey's steps: how long each is in doublings, how many there are, and the most pairs of
/// one.
const SURVEY_STEP: f64 = 0.59;
const SURVEY_STEPS: usize = 8;
const SURVEY_PAIRS: u64 = 200;

/// A chain through up to seven settings, with more pairs where they are cheap. An anchor meets
/// every other one of them.
pub fn first_round(record: &Record, settings: usize) -> Schedule {
    let (costs, links) = (record.costs(), 6.min(settings - 1));
    let marks: Vec<usize> = (0..=links).map(|mark| mark * (settings - 1) / links).collect();
    let dearest = marks.iter().map(|&mark| costs[mark]).fold(0.0, f64::max);
    let link = |pair: &[usize]| {
        let pairs = 2.0 * libm::cbrt(dearest / costs[pair[0]].max(costs[pair[1]]));
        ([pair[1], pair[0]], (pairs as u64).clamp(2, 32) * (6 / links) as u64)
    };
    let anchors = (settings..record.players())
        .flat_map(|anchor| marks.iter().step_by(2).map(move |&mark| ([anchor, mark], 2)));
    marks.windows(2).map(link).chain(anchors).collect()
}

/// Spends about `cost` on the `demands`, or less if their doubt should fall to `enough` by then.
pub fn next_round(
    curve: &Curve,
    record: &Record,
    settings: usize,
    demands: &[Demand],
    cost: f64,
    enough: f64,
) -> Schedule {
    let players = players(curve, settings, demands);
    let place = |player: usize| players.partition_point(|&other| other < player);
    let mut covariance = DMatrix::from_fn(players.len(), players.len(), |i, j| {
        curve.covariance[(players[i], players[j])]
    });
    let sums: Vec<[(usize, f64); 4]> =
        demands.iter().map(|demand| demand.terms.map(|(at, weight)| (place(at), weight))).collect();
    let mut excess =
        demands.iter().map(|demand| curve.variance(&demand.terms) - enough * enough).sum::<f64>();
    let (costs, dispersion) = (record.costs(), record.dispersion());
    let (mut schedule, mut left) = (Schedule::new(), cost);
    while schedule.is_empty() || (left > 0.0 && excess > 0.0) {
        let offer = |(i, j): (usize, usize)| {
            let (a, b) = (players[i], players[j]);
            let each = 2.0 * (costs[a] + costs[b]);
            let pairs = (cost / LOTS / each).ceil().max(1.0);
            let score = to_score(curve.gap(a, b));
            let noise =
                SCALE * SCALE * dispersion / (2.0 * pairs * (score * (1.0 - score)).max(1e-3));
            let link = |at: usize| covariance[(at, i)] - covariance[(at, j)];
            let shift = |sum: &[(usize, f64); 4]| {
                sum.iter().map(|&(at, weight)| weight * link(at)).sum::<f64>()
            };
            let spread = noise + link(i) - link(j);
            let gain = sums.iter().map(|sum| shift(sum) * shift(sum)).sum::<f64>() / spread;
            Offer { places: (i, j), pairs, cost: pairs * each, spread, gain }
        };
        // Ratings add up only roughly, so players meet their near neighbours. An anchor meets
        // anyone.
        let opponents = |i: usize| {
            (if players[i] < settings { i.saturating_sub(2) } else { 0 }..i).map(move |j| (i, j))
        };
        let offers = (1..players.len()).flat_map(opponents).map(offer);
        let Some(best) =
            offers.max_by(|one, two| (one.gain / one.cost).total_cmp(&(two.gain / two.cost)))
        else {
            break;
        };
        let (i, j) = best.places;
        let link: DVector<f64> = covariance.column(i) - covariance.column(j);
        covariance.ger(-1.0 / best.spread, &link, &link, 1.0);
        *schedule.entry([players[i], players[j]]).or_default() += best.pairs as u64;
        (left, excess) = (left - best.cost, excess - best.gain);
    }
    schedule
}

/// One lot of games that could be played.
struct Offer {
    places: (usize, usize),
    pairs: f64,
    cost: f64,
    /// The variance of the gap that they would measure.
    spread: f64,
    /// How much of the demands' variance they would remove.
    gain: f64,
}

/// Those that the demands name, with stepping stones across wide gaps, in order.
fn players(curve: &Curve, settings: usize, demands: &[Demand]) -> Vec<usize> {
    let mut named: Vec<usize> =
        demands.iter().flat_map(|demand| demand.terms.map(|(at, _)| at)).collect();
    // An anchor is measured against the setting that is most like it.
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
        let parts = (gap / WIDEST).ceil();
        let stone =
            |part| nearest(curve.elo[pair[0]] + gap * part as f64 / parts, pair[0]..pair[1]);
        players.extend((1..parts as usize).filter_map(stone));
    }
    players.sort_unstable();
    players.dedup();
    players
}

/// Spends up to `cost` on short steps, alike for each, which puts most games where they are cheap.
/// They show how rough the curve is, and so how far a rating may be trusted between two settings.
pub fn survey(x: &[f64], record: &Record, cost: f64) -> Schedule {
    let (costs, mut marks) = (record.costs(), vec![0]);
    for at in 1..x.len() {
        if x[at] - x[marks[marks.len() - 1]] >= SURVEY_STEP {
            marks.push(at);
        }
    }
    let mut links: Vec<[usize; 2]> = marks.windows(2).map(|pair| [pair[1], pair[0]]).collect();
    let each = |&[a, b]: &[usize; 2]| 2.0 * (costs[a] + costs[b]);
    links.sort_by(|one, two| each(one).total_cmp(&each(two)));
    links.truncate(SURVEY_STEPS);
    let pairs = |link: &[usize; 2]| {
        let pairs = (cost / links.len() as f64 / each(link)) as u64;
        pairs.min(SURVEY_PAIRS.saturating_sub(record.pairs(*link)))
    };
    links.iter().map(|link| (*link, pairs(link))).filter(|(_, pairs)| *pairs > 0).collect()
}
