//! Helpers for the benchmarks. Each benchmark compares two things in one run, in alternating
//! rounds, so that noise on the machine affects both equally.

// Each benchmark is a program of its own, and uses a part of this.
#![allow(dead_code)]

use std::ops::Range;
use std::time::Instant;

use rayon::prelude::*;
use rungs::{Game, Limits, Player, Request};

/// What a ratio should be.
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// The ratio is shown for comparison only.
    None,
}

/// The result of `work`, and the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64())
}

/// Repeats `round`, and returns the median of each of its figures.
pub fn medians<const N: usize>(rounds: usize, mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    let results: Vec<[f64; N]> = (0..rounds).map(|_| round()).collect();
    std::array::from_fn(|figure| {
        let mut values: Vec<f64> = results.iter().map(|result| result[figure]).collect();
        values.sort_by(f64::total_cmp);
        values[rounds / 2]
    })
}

/// The result of `work` for each seed, in order, computed in parallel on all cores.
pub fn for_each_seed<T: Send>(seeds: Range<u64>, work: impl Fn(u64) -> T + Sync) -> Vec<T> {
    seeds.into_par_iter().map(&work).collect()
}

/// Prints the ratio of two figures, and whether it meets its target.
pub fn compare(what: &str, figure: f64, baseline: f64, unit: &str, target: Target) {
    let ratio = figure / baseline;
    let met = |is_met| if is_met { "met" } else { "MISSED" };
    let verdict = match target {
        Target::AtLeast(least) => format!("at least {least}: {}", met(ratio >= least)),
        Target::AtMost(most) => format!("at most {most}: {}", met(ratio <= most)),
        Target::None => String::new(),
    };
    println!("{what:58} {figure:8.3} / {baseline:8.3} {unit:6} = {ratio:6.2}  {verdict}");
}

/// A bot of `G`, with default settings.
pub fn bot<G: Game>(name: &str) -> Box<dyn Player<G>> {
    let bots = G::bots();
    bots.iter().find(|bot| bot.name() == name).expect("no such bot").player().unwrap()
}

/// Positions from every stage of play: each `stride`-th of some games between default bots.
pub fn positions<G: Game>(rules: &G::Rules, games: u64, stride: u32) -> Vec<G> {
    let mut positions = Vec::new();
    for seed in 0..games {
        let mut game = G::opening(rules, seed);
        let mut players = [0, 1].map(|_| G::bots()[0].player().unwrap());
        while game.outcome().is_none() && game.plies() < 4 * stride {
            if game.plies() % stride == 0 {
                positions.push(game.clone());
            }
            let seat = game.turn();
            let request = Request::new(Limits::nodes(6000), seed);
            let choice = players[seat.index()].choose(game.view(seat), &request);
            game.play(choice.mv).unwrap();
        }
    }
    positions
}

/// Millions of nodes a second, over `passes` through `positions`.
pub fn node_rate<G: Game>(name: &str, positions: &[G], limits: Limits, passes: u64) -> f64 {
    let mut player = bot::<G>(name);
    let (nodes, seconds) = timed(|| {
        let mut nodes = 0;
        for seed in 0..passes {
            for game in positions {
                nodes += player.choose(game.view(game.turn()), &Request::new(limits, seed)).nodes;
            }
        }
        nodes
    });
    nodes as f64 / seconds / 1e6
}
