//! Compares Battleship's `density` with a naive implementation, and `sampler` with xiangqi's
//! search.

#[path = "../tests/suite/battleship/plain.rs"]
mod plain;
mod support;

use std::hint::black_box;

use rungs::games::battleship::{Battleship, Rules, View};
use rungs::games::xiangqi::{self, Xiangqi};
use rungs::{Game, Limits, Request};
use support::{Target, bot, compare, medians, node_rate, positions, timed};

/// Every view that `density` is shown in some games against itself.
fn views(rules: &Rules) -> Vec<View> {
    let mut player = bot::<Battleship>("density");
    let mut views = Vec::new();
    for seed in 0..50 {
        let mut game = Battleship::opening(rules, seed);
        while game.outcome().is_none() {
            let view = game.view(game.turn());
            let request = Request::new(Limits::default(), views.len() as u64);
            views.push(view.clone());
            game.play(player.choose(view, &request).mv).unwrap();
        }
    }
    views
}

/// The microseconds that `work` takes on one of `items`, averaged over `passes` through them all.
/// `work` also gets the number of the pass, as a seed.
fn micros<T, R>(items: &[T], passes: u64, mut work: impl FnMut(&T, u64) -> R) -> f64 {
    let ((), seconds) = timed(|| {
        for seed in 0..passes {
            for item in items {
                black_box(work(black_box(item), seed));
            }
        }
    });
    seconds * 1e6 / (passes as f64 * items.len() as f64)
}

/// Times a shot and the whole map, in the `density` bot and in the plain implementation.
fn compare_density(preset: &str, rules: &Rules) {
    // Each implementation's input is built beforehand, so that building it is not timed.
    let views = views(rules);
    let boards: Vec<plain::Board> = views.iter().map(plain::Board::of).collect();

    let mut player = bot::<Battleship>("density");
    let [plain_shot, shot, plain_map, map] = medians(9, || {
        [
            micros(&boards, 4, |board, seed| {
                let peak = board.peak();
                peak[seed as usize % peak.len()]
            }),
            micros(&views, 40, |view, seed| {
                player.choose(view, &Request::new(Limits::default(), seed))
            }),
            micros(&boards, 4, |board, _| board.weights()),
            micros(&views, 10, |view, _| view.density()),
        ]
    });
    let what = format!("{preset}, a shot: plain / density");
    compare(&what, plain_shot, shot, "us", Target::AtLeast(10.0));
    let what = format!("{preset}, the map written out: plain / density");
    compare(&what, plain_map, map, "us", Target::None);
}

/// Measures the node rate of `sampler` at a large and a small budget, and that of xiangqi's search.
fn compare_sampler(preset: &str, rules: &Rules, xiangqi_positions: &[Xiangqi]) {
    let positions = positions::<Battleship>(rules, 10, 21);
    let [alphabeta, large, small] = medians(3, || {
        [
            node_rate("alphabeta", xiangqi_positions, Limits::nodes(60_000), 1),
            node_rate("sampler", &positions, Limits::nodes(60_000), 5),
            node_rate("sampler", &positions, Limits::nodes(400), 400),
        ]
    });
    let what = format!("{preset}, 60,000 nodes: sampler / xiangqi's alphabeta");
    compare(&what, large, alphabeta, "Mn/s", Target::None);
    let what = format!("{preset}, sampler: 400 nodes / 60,000 nodes");
    compare(&what, small, large, "Mn/s", Target::None);
}

fn main() {
    let xiangqi_positions = positions::<Xiangqi>(&xiangqi::Rules::default(), 5, 20);
    for (preset, rules) in [("classic", Rules::classic()), ("russian", Rules::russian())] {
        compare_density(preset, &rules);
        compare_sampler(preset, &rules, &xiangqi_positions);
    }
}
