//! The baseline: `git bisect` over `rungs check`, each step against the base.
//!
//! A step is an SPRT of a commit that has lost nothing or has lost the whole drop. Each of those two is
//! simulated many times, with the product's own log-likelihood ratio. That gives every `--alpha` and
//! `--beta` its error rates and its games, from which those of a whole bisection follow exactly.

use rungs::{Rng, statistics};

use crate::support::for_each_seed;
use crate::world::Games;

/// The bounds on the log-likelihood ratio that are tried are the multiples of this, up to `LEVELS`.
const LEVEL_STEP: f64 = 0.125;
const LEVELS: usize = 56;

/// How often a bisection is right, and its mean games.
#[derive(Clone, Copy)]
pub struct Bisection {
    pub right: f64,
    pub games: f64,
}

/// The pairs after which one SPRT's ratio first passed each level, upwards and downwards.
struct Walk {
    up: Vec<u64>,
    down: Vec<u64>,
}

/// How often a check passes, and its mean games.
#[derive(Clone, Copy)]
struct Step {
    passes: f64,
    games: f64,
}

/// Checks with one `--elo0`, and an `--elo1` of 0.
pub struct Checks {
    of_good: Vec<Walk>,
    of_bad: Vec<Walk>,
}

impl Checks {
    pub fn simulate(games: Games, drop: f64, elo0: f64, walks: u64) -> Self {
        Self {
            of_good: for_each_seed(0..walks, |seed| walk(games, 0.0, elo0, seed)),
            of_bad: for_each_seed(walks..2 * walks, |seed| walk(games, -drop, elo0, seed)),
        }
    }

    /// The cheapest bisection of this many `commits` that is `right` so often, by any alpha and beta.
    /// They are chosen on the very walks that measure them, which favours the baseline.
    pub fn cheapest(&self, commits: usize, right: f64) -> Option<Bisection> {
        let mut bisections = Vec::new();
        for to_pass in 0..LEVELS {
            for to_fail in 0..LEVELS {
                let good = step(&self.of_good, to_pass, to_fail);
                let bad = step(&self.of_bad, to_pass, to_fail);
                bisections.push(bisect(commits, good, bad));
            }
        }
        bisections.retain(|bisection| bisection.right >= right);
        bisections.into_iter().min_by(|one, other| one.games.total_cmp(&other.games))
    }
}

fn walk(games: Games, elo: f64, elo0: f64, seed: u64) -> Walk {
    let mut rng = Rng::new(seed);
    let mut walk = Walk { up: Vec::new(), down: Vec::new() };
    let mut pentanomial = [0; 5];
    let mut pairs = 0;
    while walk.up.len() < LEVELS && walk.down.len() < LEVELS {
        pentanomial[games.pair(elo, &mut rng)] += 1;
        pairs += 1;
        let llr = statistics::sprt(pentanomial, elo0, 0.0, 0.05, 0.05).unwrap().llr;
        let passed = if llr > 0.0 { &mut walk.up } else { &mut walk.down };
        while llr.abs() >= LEVEL_STEP * (passed.len() + 1) as f64 {
            passed.push(pairs);
        }
    }
    walk
}

/// The check that passes at the level `to_pass`, and fails at `to_fail`.
fn step(walks: &[Walk], to_pass: usize, to_fail: usize) -> Step {
    let mut passes = 0;
    let mut pairs = 0;
    for walk in walks {
        let pairs_to_pass = walk.up.get(to_pass).copied().unwrap_or(u64::MAX);
        let pairs_to_fail = walk.down.get(to_fail).copied().unwrap_or(u64::MAX);
        passes += u32::from(pairs_to_pass < pairs_to_fail);
        pairs += pairs_to_pass.min(pairs_to_fail);
    }
    let count = walks.len() as f64;
    Step { passes: f64::from(passes) / count, games: 2.0 * pairs as f64 / count }
}

/// A bisection whose drop is equally likely to be any of the `commits`. It takes the base to be good
/// and the last commit to be bad, and plays no game to find that out.
fn bisect(commits: usize, good: Step, bad: Step) -> Bisection {
    let mut mean = Bisection { right: 0.0, games: 0.0 };
    for drop in 1..=commits {
        let one = bisect_between(0, commits, drop, good, bad);
        mean.right += one.right / commits as f64;
        mean.games += one.games / commits as f64;
    }
    mean
}

fn bisect_between(low: usize, high: usize, drop: usize, good: Step, bad: Step) -> Bisection {
    if high - low == 1 {
        return Bisection { right: f64::from(high == drop), games: 0.0 };
    }
    let middle = low.midpoint(high);
    let Step { passes, games } = if middle < drop { good } else { bad };
    let after_pass = bisect_between(middle, high, drop, good, bad);
    let after_fail = bisect_between(low, middle, drop, good, bad);
    Bisection {
        right: passes * after_pass.right + (1.0 - passes) * after_fail.right,
        games: games + passes * after_pass.games + (1.0 - passes) * after_fail.games,
    }
}
