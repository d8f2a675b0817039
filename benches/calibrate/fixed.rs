//! The baselines. Each plays a fixed schedule among geometrically spaced budgets, fits ratings
//! once, and places the rungs by linear interpolation between those ratings.
//!
//! A player's *position* is its budget, in doublings above the smallest.

use nalgebra::{DMatrix, DVector};
use rungs::Rng;

use crate::setup::{GOAL, OVERHEAD, RUNGS, SPAN};
use crate::shapes::{self, DOUBLINGS, LOWEST_NODES, MOVES, ROLLS, Shape, median, spacing_error};
use crate::support::for_each_seed;

/// More seeds than `rungs calibrate` gets, so that the best of many schedules is not just the
/// luckiest.
const SEEDS: u64 = 400;

/// A schedule that costs more nodes than this counts as never reaching the goal.
const MAX_COST: f64 = 150e9;

/// Elo per unit of log-odds.
const SCALE: f64 = 400.0 / std::f64::consts::LN_10;

/// The fit's prior is a random walk. Over one doubling it gains this many Elo, give or take as many.
const PRIOR_SLOPE: f64 = 100.0;

/// How many steps of Newton's method the fit takes.
const NEWTON_STEPS: usize = 12;

/// The most Elo that one such step may move a rating by.
const MAX_NEWTON_STEP: f64 = 400.0;

/// Players `a` and `b` play so many `pairs` of games.
#[derive(Clone, Copy)]
pub struct Pairing {
    a: usize,
    b: usize,
    pairs: f64,
}

/// The pairings among the players at some positions, for a schedule of size 1. A larger schedule
/// multiplies their pairs by its size.
type Design = fn(positions: &[f64]) -> Vec<Pairing>;

pub fn round_robin(positions: &[f64]) -> Vec<Pairing> {
    (0..positions.len()).flat_map(|a| (0..a).map(move |b| Pairing { a, b, pairs: 1.0 })).collect()
}

pub fn chain(positions: &[f64]) -> Vec<Pairing> {
    (1..positions.len()).map(|a| Pairing { a, b: a - 1, pairs: 1.0 }).collect()
}

/// A chain of pairings, weighted by cost. Each pairing's pairs are proportional to 1 / sqrt(cost of
/// a game), which is optimal for a fixed chain.
pub fn weighted_chain(positions: &[f64]) -> Vec<Pairing> {
    let cost = |a: usize| game_cost(positions[a], positions[a - 1]);
    let highest_cost = cost(positions.len() - 1);
    let pairing = |a: usize| Pairing { a, b: a - 1, pairs: (highest_cost / cost(a)).sqrt() };
    (1..positions.len()).map(pairing).collect()
}

/// The nodes of a game between the players at two positions, with its overhead.
fn game_cost(one: f64, other: f64) -> f64 {
    LOWEST_NODES * MOVES * (one.exp2() + other.exp2()) + OVERHEAD
}

/// The cheapest way in which a design reaches the goal.
pub struct Cheapest {
    pub players: usize,
    pub cost: f64,
}

/// Tries `design` with each number of players, and with the smallest size that reaches the goal.
pub fn cheapest(shape: Shape, design: Design) -> Cheapest {
    let mut best = Cheapest { players: 0, cost: MAX_COST };
    for players in (4..=25).rev() {
        let positions = (0..players).map(|at| DOUBLINGS * at as f64 / (players - 1) as f64);
        let baseline = Baseline { shape, design, positions: positions.collect() };

        // The size that costs as much as the best so far. At size 100, rounding hardly matters.
        let mut sufficient = (best.cost / baseline.cost(100.0) * 100.0).floor();
        if sufficient < 1.0 || !baseline.reaches_goal(sufficient) {
            continue;
        }
        // Bisects to within 3%.
        let mut insufficient = 0.0;
        while sufficient - insufficient > (0.03 * sufficient).max(1.0) {
            let middle = f64::midpoint(insufficient, sufficient).floor();
            if baseline.reaches_goal(middle) {
                sufficient = middle;
            } else {
                insufficient = middle;
            }
        }
        best = Cheapest { players, cost: baseline.cost(sufficient) };
    }
    best
}

/// A design with its players.
struct Baseline {
    shape: Shape,
    design: Design,
    positions: Vec<f64>,
}

/// Player `a` took so many `points` from `b`.
struct MatchResult {
    a: usize,
    b: usize,
    games: f64,
    points: f64,
}

impl Baseline {
    fn schedule(&self, size: f64) -> Vec<Pairing> {
        let scaled =
            |pairing: Pairing| Pairing { pairs: (size * pairing.pairs).round(), ..pairing };
        (self.design)(&self.positions).into_iter().map(scaled).collect()
    }

    fn cost(&self, size: f64) -> f64 {
        let cost =
            |Pairing { a, b, pairs }| 2.0 * pairs * game_cost(self.positions[a], self.positions[b]);
        self.schedule(size).into_iter().map(cost).sum()
    }

    /// Whether the median seed reaches the goal with a schedule of this `size`.
    fn reaches_goal(&self, size: f64) -> bool {
        let schedule = self.schedule(size);
        let errors = for_each_seed(0..SEEDS, |seed| self.spacing_error(&schedule, seed));
        median(&errors) <= GOAL
    }

    /// Plays a `schedule`, places the rungs, and returns how far they truly are from even.
    fn spacing_error(&self, schedule: &[Pairing], seed: u64) -> f64 {
        let mut rng = Rng::new(seed);
        let results: Vec<MatchResult> =
            schedule.iter().map(|&pairing| self.play(pairing, &mut rng)).collect();
        let ratings = isotonic(&fit(&self.positions, &results));
        let true_ratings: Vec<f64> =
            (0..RUNGS).map(|rung| self.shape.elo(SPAN, self.place(rung, &ratings))).collect();
        spacing_error(&true_ratings)
    }

    fn play(&self, Pairing { a, b, pairs }: Pairing, rng: &mut Rng) -> MatchResult {
        let lead =
            self.shape.elo(SPAN, self.positions[a]) - self.shape.elo(SPAN, self.positions[b]);
        let mut half_points = 0;
        for _ in 0..2 * pairs as u64 {
            half_points += shapes::half_points(lead, rng.below(ROLLS));
        }
        MatchResult { a, b, games: 2.0 * pairs, points: half_points as f64 / 2.0 }
    }

    /// The position at which the players' fitted `ratings` put this `rung`.
    fn place(&self, rung: usize, ratings: &[f64]) -> f64 {
        let last = ratings.len() - 1;
        if rung == RUNGS - 1 {
            return self.positions[last];
        }
        let wanted = ratings[0] + (ratings[last] - ratings[0]) * rung as f64 / (RUNGS - 1) as f64;
        let above = ratings.partition_point(|&rating| rating < wanted).clamp(1, last);
        let below = above - 1;
        let share = (wanted - ratings[below]) / (ratings[above] - ratings[below]).max(1e-9);
        self.positions[below] + share * (self.positions[above] - self.positions[below])
    }
}

/// The first two derivatives of a log posterior, with respect to the ratings.
struct Derivatives {
    gradient: DVector<f64>,
    /// The negative of the Hessian.
    curvature: DMatrix<f64>,
}

impl Derivatives {
    /// Adds a term that depends on the rating of `a` less that of `b`, given its two derivatives.
    fn add(&mut self, a: usize, b: usize, gradient: f64, curvature: f64) {
        self.gradient[a] += gradient;
        self.gradient[b] -= gradient;
        self.curvature[(a, a)] += curvature;
        self.curvature[(b, b)] += curvature;
        self.curvature[(a, b)] -= curvature;
        self.curvature[(b, a)] -= curvature;
    }
}

/// The most probable ratings of the players at `positions`, by Newton's method.
fn fit(positions: &[f64], results: &[MatchResult]) -> DVector<f64> {
    let players = positions.len();
    let mut ratings = DVector::from_fn(players, |player, _| PRIOR_SLOPE * positions[player]);
    for _ in 0..NEWTON_STEPS {
        let mut derivatives = Derivatives {
            gradient: DVector::zeros(players),
            curvature: DMatrix::zeros(players, players),
        };
        // Only differences are measured, so this holds the first rating in place.
        derivatives.curvature[(0, 0)] = 1.0;

        for a in 1..players {
            let width = positions[a] - positions[a - 1];
            let rise = ratings[a] - ratings[a - 1];
            let variance = PRIOR_SLOPE * PRIOR_SLOPE * width;
            derivatives.add(a, a - 1, (PRIOR_SLOPE * width - rise) / variance, 1.0 / variance);
        }
        for &MatchResult { a, b, games, points } in results {
            let score = 1.0 / (1.0 + ((ratings[b] - ratings[a]) / SCALE).exp());
            let gradient = (points - games * score) / SCALE;
            let curvature = games * score * (1.0 - score) / SCALE / SCALE;
            derivatives.add(a, b, gradient, curvature);
        }

        let step = derivatives.curvature.cholesky().unwrap().solve(&derivatives.gradient);
        ratings += &step / (step.amax() / MAX_NEWTON_STEP).max(1.0);
    }
    ratings
}

/// The nearest ratings that never fall, by the max-min formula of isotonic regression: the largest,
/// over all starts up to a player, of the smallest mean of a run from that start past the player.
fn isotonic(ratings: &DVector<f64>) -> Vec<f64> {
    let players = ratings.len();
    let mean = |from: usize, to: usize| ratings.rows(from, to + 1 - from).mean();
    let pooled = |player: usize| {
        let least_mean = |from| (player..players).map(|to| mean(from, to)).fold(f64::MAX, f64::min);
        (0..=player).map(least_mean).fold(f64::MIN, f64::max)
    };
    (0..players).map(pooled).collect()
}
