//! Verdicts at tables of every size, on synthetic players whose true score and margin are known.

use super::tally::Tally;
use crate::arena::{GameRecord, PairRecord, Winner};
use crate::catalog::Catalog;
use crate::seed::Rng;
use crate::spec::Ladder;
use crate::stats::Verdict;

/// The share of `runs` that pass. A seat gets from 0 to 9 points by the deal and by luck, and seat 0
/// gets 5 more. In one game of `1 / edge`, each seat of the upper rung gets 20 more, which beats all.
/// So its true score is (1 + edge) / 2, and its true margin 20 times `edge`.
fn passes(driver: &str, bar: &str, edge: f64, runs: u64) -> f64 {
    let text = format!(
        "game = 'driver'\ndriver = {{ cmd = 'sh', {driver} }}\nrung = [{{ nodes = 1 }}, {{ nodes = 2 }}]\n\
         bar = {{ {bar}, max_games = 1200, min_games = 0 }}"
    );
    let spec = Ladder::parse(&text, "test.toml", &Catalog::default()).unwrap().spec;
    let (seating, empty) = (spec.seating(), Tally::for_spec(&spec).remove(0));
    let passed = (0..runs).filter(|&seed| {
        let (mut rng, mut tally) = (Rng::new(seed), empty.clone());
        while tally.end.is_none() {
            let deal = Vec::from_iter((0..seating.seats()).map(|_| rng.below(6)));
            let games = (0..seating.games()).map(|game| {
                let (mut record, has_edge) = (GameRecord::new(Winner::Draw), rng.chance(edge));
                let points = |(seat, dealt): (usize, &u64)| {
                    let is_ahead = has_edge && seating.side(game, seat) == 0;
                    (dealt + rng.below(5) + 5 * u64::from(seat == 0) + 20 * u64::from(is_ahead))
                        as f64
                };
                record.scores.0 = deal.iter().enumerate().map(points).collect();
                GameRecord { nodes_used: vec![None; deal.len()], ..record }
            });
            tally.add(&PairRecord {
                pairing: 0,
                pair: tally.played,
                seed,
                opening: String::new(),
                games: games.collect(),
            });
        }
        tally.verdict() == Some(Verdict::Pass)
    });
    passed.count() as f64 / runs as f64
}

#[test]
fn a_step_on_its_bar_seldom_passes_at_any_table_and_one_well_over_it_does() {
    let runs = std::env::var("RUNGS_FUZZ").map_or(200, |times| 200 * times.parse::<u64>().unwrap());
    for driver in
        ["seats = 1", "seats = 3", "seats = 4", "seats = 6", "seats = 4, teams = [[0, 2], [1, 3]]"]
    {
        for bar in ["score = 0.6", "margin = 4, points = [0, 34]"] {
            let (on_bar, over) = (passes(driver, bar, 0.2, runs), passes(driver, bar, 0.4, 20));
            println!("{driver}; {bar}: {on_bar} on the bar, {over} over it");
            assert!(on_bar <= 0.05 && over >= 0.9, "{driver}; {bar}: {on_bar} {over}");
        }
    }
}
