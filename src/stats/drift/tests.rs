//! The error rate and the power of the comparison, on synthetic steps.

use super::*;
use crate::seed::Rng;
use crate::stats::bar::{Bar, Rule, Test};

const RUNS: u64 = 500;

/// A step without draws, played to its verdict under a 60% bar. Its games take their luck from
/// `luck`, so two steps with the same luck play alike.
fn step(score: f64, min_games: u64, luck: &[[f64; 2]]) -> Vec<usize> {
    let rule = Rule::Sequential { beta: 0.05, min_games };
    let bar = Bar { score: 0.6, max_score: None, alpha: 0.05, rule, max_forfeits: None };
    let (test, mut pairs, mut cells) = (Test::new(bar, 3), [0; 5], Vec::new());
    for games in luck {
        let cell = 2 * games.iter().filter(|&&luck| luck < score).count();
        pairs[cell] += 1;
        cells.push(cell);
        if test.judge(&pairs, false).is_some() {
            break;
        }
    }
    cells
}

/// The shift of one of three steps, when the two runs share this much of their luck.
fn shift(rng: &mut Rng, [was, is]: [f64; 2], shared: f64, min_games: u64) -> Option<Shift> {
    let mut draw = || [0, 1].map(|_| rng.below(1 << 30) as f64 / f64::from(1 << 30));
    let old: Vec<_> = (0..1000).map(|_| draw()).collect();
    let new: Vec<_> = old.iter().map(|&l| if draw()[0] < shared { l } else { draw() }).collect();
    let (before, now) = (step(was, min_games, &old), step(is, min_games, &new));
    let mut table = Table::new(min_games / 2);
    for at in 0..before.len().max(now.len()) {
        table.add(before.get(at).copied(), now.get(at).copied());
    }
    table.shift(0.05, 3)
}

#[test]
fn a_ladder_that_has_not_moved_shows_a_move_at_most_alpha_of_the_time() {
    for shared in [0.0, 0.5] {
        let moved = |&seed: &u64| {
            let rng = &mut Rng::new(seed);
            [0.62, 0.7, 0.9].iter().any(|&score| shift(rng, [score; 2], shared, 60).is_some())
        };
        let rate = (0..RUNS).filter(moved).count() as f64 / RUNS as f64;
        println!("with {shared} of the luck shared, {rate} of the ladders move");
        assert!(rate <= 0.05, "{rate}");
    }
}

#[test]
fn a_step_that_has_moved_is_found_with_its_direction() {
    let cases = [
        ([0.95, 0.5], 60, 0.95),
        ([0.65, 0.95], 60, 0.6),
        ([0.9, 0.7], 60, 0.3),
        ([0.9, 0.7], 400, 0.95),
        ([0.8, 0.7], 1000, 0.7),
    ];
    for (scores, min_games, least) in cases {
        let way = Some(if scores[1] > scores[0] { Shift::Up } else { Shift::Down });
        let found = |&seed: &u64| shift(&mut Rng::new(seed), scores, 0.0, min_games) == way;
        let rate = (0..RUNS).filter(found).count() as f64 / RUNS as f64;
        println!("{scores:?} with min_games {min_games} is found in {rate}");
        assert!(rate >= least, "{scores:?}: {rate}");
    }
}

#[test]
fn the_chance_of_a_lead_counts_the_swaps_that_reach_it() {
    let mut table = Table::new(4);
    [(0, 4), (2, 2), (1, 3), (3, 2), (0, 4)]
        .into_iter()
        .for_each(|(a, b)| table.add(Some(a), Some(b)));
    // Of the eight sums of ±4 ±2 ±1, two are 5 or more and seven are 5 or less.
    assert_eq!([Shift::Up, Shift::Down].map(|shift| table.chance_of_lead(shift)), [0.25, 0.875]);
}

/// Swaps take the two runs to be alike in every way, so they are tried on runs that are alike only
/// in their score: one is steady, and the other has rare disasters.
#[test]
fn a_step_that_changes_its_spread_alone_has_not_moved() {
    let moved = |&seed: &u64| {
        let (mut rng, mut table) = (Rng::new(seed), Table::new(30));
        (0..30).for_each(|_| table.add(Some(3), Some(if rng.below(4) == 0 { 0 } else { 4 })));
        table.shift(0.05, 1).is_some()
    };
    let rate = (0..2000).filter(moved).count() as f64 / 2000.0;
    assert!(rate <= 0.05, "{rate}");
}

/// Ville's inequality needs just this, and it must hold when one run's pair decides the other's.
#[test]
fn the_wealth_is_a_fair_game_at_the_true_score() {
    let mut table = Table::default();
    [(4, 2), (0, 3), (2, 4)].into_iter().for_each(|(a, b)| table.add(Some(a), Some(b)));
    let wealth = |table: &Table| exp(table.ln_wealth(Shift::Up, 0.75));
    let alike = [(Some(2), Some(2)), (Some(4), Some(4))];
    let opposed = [(Some(2), Some(4)), (Some(4), Some(2))];
    for next in
        [alike, opposed, [(None, Some(2)), (None, Some(4))], [(Some(2), None), (Some(4), None)]]
    {
        let after = next.map(|(before, now)| {
            let mut table = table.clone();
            table.add(before, now);
            wealth(&table)
        });
        assert!((after[0].midpoint(after[1]) / wealth(&table) - 1.0).abs() < 1e-12);
    }
}

#[test]
fn the_evidence_is_the_least_wealth_at_any_score() {
    for seed in 0..30 {
        let (mut rng, mut table) = (Rng::new(seed), Table::default());
        for _ in 0..rng.below(6) {
            table.counts[rng.below(6) as usize][rng.below(6) as usize] += 1 << rng.below(20);
        }
        let evidence = table.ln_evidence(Shift::Down);
        assert!(evidence.is_finite());
        for score in (1..50).map(|at| f64::from(at) / 50.0) {
            let wealth = table.ln_wealth(Shift::Down, score);
            assert!(evidence <= wealth + 1e-3, "{table:?} at {score}");
        }
    }
}
