//! The error rate and the power of the comparison, on synthetic steps.

use super::*;
use crate::seed::Rng;
use crate::stats::bar::{Bar, Opponents, Rule, Test};

const RUNS: u64 = 500;

/// Simulates a step without draws until its verdict under a 60% bar. Each game is decided by one of
/// the `uniforms`, so steps that share those numbers are correlated.
fn step(score: f64, min_games: u64, uniforms: &[[f64; 2]]) -> Vec<usize> {
    let rule = Rule::Sequential { beta: 0.05, min_games };
    let bar = Bar {
        score: 0.6,
        max_score: None,
        alpha: 0.05,
        rule,
        max_forfeits: None,
        opponents: Opponents::Next,
        points: None,
    };
    let test = Test::new(bar, 3);
    let mut pairs = [0; 5];
    let mut cells = Vec::new();
    for games in uniforms {
        let cell = 2 * games.iter().filter(|&&uniform| uniform < score).count();
        pairs[cell] += 1;
        cells.push(cell);
        if test.judge(&pairs, false).is_some() {
            break;
        }
    }
    cells
}

/// The shift found in one of three steps, when the two runs use the same random numbers in the
/// share `shared` of their pairs.
fn shift(rng: &mut Rng, [was, is]: [f64; 2], shared: f64, min_games: u64) -> Option<Shift> {
    let mut draw = || [0, 1].map(|_| rng.below(1 << 30) as f64 / f64::from(1 << 30));
    let old: Vec<_> = (0..1000).map(|_| draw()).collect();
    let new: Vec<_> =
        old.iter().map(|&same| if draw()[0] < shared { same } else { draw() }).collect();
    let before = step(was, min_games, &old);
    let now = step(is, min_games, &new);
    let mut table = PairedResults::new(min_games / 2, 4);
    for at in 0..before.len().max(now.len()) {
        table.add(before.get(at).copied(), now.get(at).copied());
    }
    table.shift(0.05, 3)
}

#[test]
fn the_false_positive_rate_is_at_most_alpha() {
    for shared in [0.0, 0.5] {
        let moved = |&seed: &u64| {
            let rng = &mut Rng::new(seed);
            [0.62, 0.7, 0.9].iter().any(|&score| shift(rng, [score; 2], shared, 60).is_some())
        };
        let rate = (0..RUNS).filter(moved).count() as f64 / RUNS as f64;
        println!("with {shared} of the pairs shared, {rate} of the ladders move");
        assert!(rate <= 0.05, "{rate}");
    }
}

#[test]
fn a_shift_is_detected_with_its_direction() {
    let cases = [
        ([0.95, 0.5], 60, 0.95),
        ([0.65, 0.95], 60, 0.6),
        ([0.9, 0.7], 60, 0.3),
        ([0.9, 0.7], 400, 0.95),
        ([0.8, 0.7], 1000, 0.7),
    ];
    for (scores, min_games, least) in cases {
        let direction = Some(if scores[1] > scores[0] { Shift::Up } else { Shift::Down });
        let found = |&seed: &u64| shift(&mut Rng::new(seed), scores, 0.0, min_games) == direction;
        let rate = (0..RUNS).filter(found).count() as f64 / RUNS as f64;
        println!("{scores:?} with min_games {min_games} is found in {rate}");
        assert!(rate >= least, "{scores:?}: {rate}");
    }
}

#[test]
fn the_p_value_counts_the_permutations_that_reach_the_observed_sum() {
    let mut table = PairedResults::new(4, 4);
    for (before, now) in [(0, 4), (2, 2), (1, 3), (3, 2), (0, 4)] {
        table.add(Some(before), Some(now));
    }
    // Of the eight sums of ±4 ±2 ±1, two are 5 or more and seven are 5 or less.
    assert_eq!(
        [Shift::Up, Shift::Down].map(|shift| table.permutation_p_value(shift)),
        [0.25, 0.875]
    );
}

/// The permutation test assumes that the two runs have the same distribution. Here they have only
/// the same mean: one is constant, and the other sometimes loses both games.
#[test]
fn a_change_of_variance_alone_is_not_a_shift() {
    let moved = |&seed: &u64| {
        let mut rng = Rng::new(seed);
        let mut table = PairedResults::new(30, 4);
        for _ in 0..30 {
            let now = if rng.below(4) == 0 { 0 } else { 4 };
            table.add(Some(3), Some(now));
        }
        table.shift(0.05, 1).is_some()
    };
    let rate = (0..2000).filter(moved).count() as f64 / 2000.0;
    assert!(rate <= 0.05, "{rate}");
}

/// Ville's inequality needs only this property, which must hold even when one run's pair determines
/// the other's.
#[test]
fn the_wealth_is_a_martingale_at_the_true_score() {
    let mut table = PairedResults::new(0, 4);
    for (before, now) in [(4, 2), (0, 3), (2, 4)] {
        table.add(Some(before), Some(now));
    }
    let wealth = |table: &PairedResults| exp(table.ln_wealth(Shift::Up, 0.75));
    let alike = [(Some(2), Some(2)), (Some(4), Some(4))];
    let opposed = [(Some(2), Some(4)), (Some(4), Some(2))];
    let only_later = [(None, Some(2)), (None, Some(4))];
    let only_earlier = [(Some(2), None), (Some(4), None)];
    for next in [alike, opposed, only_later, only_earlier] {
        let after = next.map(|(before, now)| {
            let mut table = table.clone();
            table.add(before, now);
            wealth(&table)
        });
        assert!((after[0].midpoint(after[1]) / wealth(&table) - 1.0).abs() < 1e-12);
    }
}

#[test]
fn the_e_value_is_the_least_wealth_at_any_score() {
    for seed in 0..30 {
        let mut rng = Rng::new(seed);
        let mut table = PairedResults::new(0, 4);
        for _ in 0..rng.below(6) {
            let cells = [(); 2].map(|()| Some(rng.below(6) as usize).filter(|&cell| cell < 5));
            *table.counts.entry(cells).or_default() += 1 << rng.below(20);
        }
        let ln_e_value = table.ln_e_value(Shift::Down);
        assert!(ln_e_value.is_finite());
        for score in (1..50).map(|at| f64::from(at) / 50.0) {
            let wealth = table.ln_wealth(Shift::Down, score);
            assert!(ln_e_value <= wealth + 1e-3, "{table:?} at {score}");
        }
    }
}
