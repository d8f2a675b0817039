//! The baselines. Each plays a fixed schedule among geometrically spaced budgets, fits ratings
//! once, and places the rungs by linear interpolation between those ratings.

use nalgebra::{DMatrix, DVector};
use rungs::Rng;

use crate::shapes::{self, DOUBLINGS, LOWEST, MOVES, Shape, median, spacing_error};
use crate::{GOAL, OVERHEAD, RUNGS, SPAN, roll};

/// More seeds than `rungs calibrate` gets, so that the best of many schedules is not just the
/// luckiest.
const SEEDS: u64 = 400;

/// A schedule that costs more nodes than this counts as never reaching the goal.
const MAX_COST: f64 = 150e9;

/// Elo per unit of log-odds.
const SCALE: f64 = 400.0 / std::f64::consts::LN_10;

/// The pairings among the players at `x`, each with a multiplier for the base number of pairs.
type Design = fn(x: &[f64]) -> Vec<(usize, usize, f64)>;

pub fn round_robin(x: &[f64]) -> Vec<(usize, usize, f64)> {
    (0..x.len()).flat_map(|a| (0..a).map(move |b| (a, b, 1.0))).collect()
}

pub fn chain(x: &[f64]) -> Vec<(usize, usize, f64)> {
    (1..x.len()).map(|a| (a, a - 1, 1.0)).collect()
}

/// Each pairing's pairs are proportional to 1 / sqrt(cost of a game), which is optimal for a fixed
/// chain.
pub fn weighted_chain(x: &[f64]) -> Vec<(usize, usize, f64)> {
    let cost = |a: usize| game_cost(x[a], x[a - 1]);
    (1..x.len()).map(|a| (a, a - 1, (cost(x.len() - 1) / cost(a)).sqrt())).collect()
}

fn game_cost(one: f64, other: f64) -> f64 {
    LOWEST * MOVES * (one.exp2() + other.exp2()) + OVERHEAD
}

/// The number of players with which `design` reaches the goal for the least cost, and that cost.
pub fn cheapest(shape: Shape, design: Design) -> (usize, f64) {
    let mut best = (0, MAX_COST);
    for players in (4..=25).rev() {
        let x: Vec<f64> =
            (0..players).map(|at| DOUBLINGS * at as f64 / (players - 1) as f64).collect();
        let with = |base: f64| -> Vec<_> {
            design(&x).into_iter().map(|(a, b, times)| (a, b, (base * times).round())).collect()
        };
        let cost = |base| {
            with(base).iter().map(|&(a, b, pairs)| 2.0 * pairs * game_cost(x[a], x[b])).sum::<f64>()
        };
        let reaches = |base: f64| {
            let matches = with(base);
            let errors: Vec<f64> =
                crate::support::for_each_seed(0..SEEDS, |seed| error(shape, &x, &matches, seed));
            median(errors.into_iter()) <= GOAL
        };
        // Bisects between a base that fails and the one that costs as much as the best so far.
        let (mut fails, mut works) = (0.0, (best.1 / cost(100.0) * 100.0).floor());
        if works >= 1.0 && reaches(works) {
            while works - fails > (0.03 * works).max(1.0) {
                let middle = f64::midpoint(fails, works).floor();
                *(if reaches(middle) { &mut works } else { &mut fails }) = middle;
            }
            best = (players, cost(works));
        }
    }
    best
}

fn error(shape: Shape, x: &[f64], matches: &[(usize, usize, f64)], seed: u64) -> f64 {
    let (mut rng, elo) = (Rng::new(seed), |x| shapes::elo(shape, SPAN, x));
    let play = |&(a, b, pairs): &(usize, usize, f64)| {
        let lead = elo(x[a]) - elo(x[b]);
        let half_points: usize =
            (0..2 * pairs as u64).map(|_| shapes::half_points(lead, roll(&mut rng))).sum();
        (a, b, 2.0 * pairs, half_points as f64 / 2.0)
    };
    let ratings = fit(x, &matches.iter().map(play).collect::<Vec<_>>());
    let last = x.len() - 1;
    let place = |rung: usize| {
        let wanted = ratings[0] + (ratings[last] - ratings[0]) * rung as f64 / (RUNGS - 1) as f64;
        let above = ratings.partition_point(|rating| *rating < wanted).clamp(1, last);
        let share = (wanted - ratings[above - 1]) / (ratings[above] - ratings[above - 1]).max(1e-9);
        if rung == RUNGS - 1 { x[last] } else { x[above - 1] + share * (x[above] - x[above - 1]) }
    };
    spacing_error(&(0..RUNGS).map(|rung| elo(place(rung))).collect::<Vec<_>>())
}

/// Fits ratings to each match's players, games and points. The prior is a random walk that gains
/// 100 ± 100 Elo per doubling. Isotonic regression then makes the ratings non-decreasing.
fn fit(x: &[f64], results: &[(usize, usize, f64, f64)]) -> Vec<f64> {
    let count = x.len();
    let mut ratings = DVector::from_fn(count, |at, _| 100.0 * x[at]);
    for _ in 0..12 {
        let (mut slope, mut curvature) = (DVector::zeros(count), DMatrix::zeros(count, count));
        curvature[(0, 0)] = 1.0;
        let mut add_term = |a: usize, b: usize, gradient: f64, weight: f64| {
            (slope[a], slope[b]) = (slope[a] + gradient, slope[b] - gradient);
            for (row, column, sign) in [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)] {
                curvature[(row, column)] += sign * weight;
            }
        };
        for a in 1..count {
            let (width, rise) = (x[a] - x[a - 1], ratings[a] - ratings[a - 1]);
            add_term(a, a - 1, (100.0 * width - rise) / (1e4 * width), 1.0 / (1e4 * width));
        }
        for &(a, b, games, points) in results {
            let score = 1.0 / (1.0 + ((ratings[b] - ratings[a]) / SCALE).exp());
            add_term(
                a,
                b,
                (points - games * score) / SCALE,
                games * score * (1.0 - score) / SCALE / SCALE,
            );
        }
        let step = curvature.cholesky().unwrap().solve(&slope);
        ratings += &step / (step.amax() / 400.0).max(1.0);
    }
    let mean = |from: usize, to: usize| ratings.rows(from, to + 1 - from).mean();
    let pooled = |at: usize| {
        (0..=at)
            .map(|from| (at..count).map(|to| mean(from, to)).fold(f64::MAX, f64::min))
            .fold(f64::MIN, f64::max)
    };
    (0..count).map(pooled).collect()
}
