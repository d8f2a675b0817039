//! Tests of the Bradley-Terry fit, against exact values and by simulation.

use super::*;
use crate::seed::Rng;
use crate::stats::{Pentanomial, elo};

const STEP: Pentanomial = [160, 0, 480, 0, 360];
const SWEEP: Pentanomial = [0, 0, 0, 0, 30];

fn pairing(a: usize, b: usize, pairs: Pentanomial) -> HeadToHead {
    HeadToHead { a, b, pairs, ..HeadToHead::default() }
}

#[track_caller]
fn assert_near(found: f64, expected: f64, within: f64) {
    assert!((found - expected).abs() < within, "{found} is not {expected}");
}

#[test]
fn a_chain_adds_up_its_steps_and_their_variances() {
    let step = elo::estimate(&STEP);
    let chain: Vec<HeadToHead> = (1..100).map(|a| pairing(a, a - 1, STEP)).collect();
    let ratings = fit(&[None; 100], &chain, Origin::First);
    assert_eq!(ratings[0], Rating { group: 1, ..Rating::default() });
    for (steps, rating) in ratings.iter().enumerate().skip(1) {
        assert_near(rating.elo / steps as f64, step.elo, 0.05);
        assert_near(rating.elo_error / (steps as f64).sqrt(), step.error, 0.05);
        assert!(!rating.elo_is_bound);
    }
}

#[test]
fn sweeps_are_finite_bounds_and_an_idle_player_stays_apart() {
    let mut chain: Vec<HeadToHead> = (1..199).map(|a| pairing(a, a - 1, SWEEP)).collect();
    chain.push(pairing(199, 198, [0; 5]));
    let ratings = fit(&[None; 200], &chain, Origin::First);
    assert_near(ratings[198].elo, 198.0 * 400.0 * 121f64.log10(), 0.01);
    assert!(ratings[1].elo_is_bound && ratings[1].elo_error > 100.0);
    assert!(limits(&ratings, &chain)[1] == Limits { has_lower: true, has_upper: false });
    assert_eq!(ratings[199], Rating { group: 2, ..Rating::default() });
}

#[test]
fn identical_pairs_still_have_a_minimum_error() {
    let error =
        |even| fit(&[None; 2], &[pairing(1, 0, [0, 0, even, 0, 0])], Origin::First)[1].elo_error;
    // A player that wins 19 pairs in 20 and splits the rest scores 39 to 1.
    assert_near(error(1), 400.0 * 39f64.log10(), 0.01);
    assert_near(error(100), 10.25, 0.01);
}

#[test]
fn a_sweep_inside_a_cycle_has_a_finite_estimate() {
    let cycle = [pairing(1, 0, SWEEP), pairing(2, 1, SWEEP), pairing(2, 0, STEP)];
    assert!(fit(&[None; 3], &cycle, Origin::First).iter().all(|rating| !rating.elo_is_bound));
}

#[test]
fn an_anchor_moves_the_scale_and_errors_grow_away_from_it() {
    let step = elo::estimate(&STEP);
    let chain = [pairing(1, 0, STEP), pairing(2, 1, STEP)];
    let ratings = fit(&[None, None, Some(1500.0)], &chain, Origin::First);
    assert_eq!(ratings[2], Rating { elo: 1500.0, anchored: true, group: 1, ..Rating::default() });
    assert_near(ratings[0].elo, 1500.0 - 2.0 * step.elo, 0.1);
    assert_near(ratings[0].elo_error, 2f64.sqrt() * step.error, 0.1);

    let between = fit(&[Some(1000.0), None, Some(1100.0)], &chain, Origin::First)[1];
    assert_near(between.elo, 1050.0, 0.01);
    assert!(between.elo_error < step.error);
}

#[test]
fn anchors_join_groups_that_no_games_do() {
    let apart = [pairing(1, 0, STEP), pairing(3, 2, STEP), pairing(5, 4, STEP)];
    let ratings = fit(&[Some(100.0), None, None, None, None, Some(900.0)], &apart, Origin::First);
    assert_eq!(ratings.iter().map(|rating| rating.group).collect::<Vec<_>>(), [1, 1, 2, 2, 1, 1]);
    assert_eq!(ratings.iter().map(|rating| rating.elo.round()).sum::<f64>(), 2000.0 + 70.0);
}

#[test]
fn the_weakest_is_zero_unless_it_has_hardly_played() {
    let mut pairings = vec![pairing(0, 1, STEP), pairing(1, 2, STEP)];
    pairings.push(HeadToHead { a: 3, b: 2, singles: [1, 0, 0], ..HeadToHead::default() });
    let ratings = fit(&[None; 4], &pairings, Origin::Weakest);
    assert_eq!(ratings[2], Rating { group: 1, ..Rating::default() });
    assert_near(ratings[3].elo, -400.0 * 3f64.log10(), 0.01);
    assert!(ratings[3].elo_is_bound && !ratings[0].elo_is_bound);
}

#[test]
fn any_results_and_anchors_give_finite_figures() {
    let mut rng = Rng::new(1);
    for _ in 0..300 {
        let players = 1 + rng.below(6) as usize;
        let elos = [None, None, None, None, Some(-1e5), Some(0.0), Some(1e5)];
        let anchors: Vec<_> = (0..players).map(|_| *rng.pick(&elos).unwrap()).collect();
        let mut count = || *rng.pick(&[0, 0, 0, 0, 0, 0, 0, 1, 7, 1_000_000_000]).unwrap();
        let pairings: Vec<HeadToHead> = round_robin(players)
            .map(|(a, b)| HeadToHead {
                a,
                b,
                pairs: [(); 5].map(|()| count()),
                singles: [count(), 0, 0],
                rounds: [0.0; 3],
            })
            .collect();
        for rating in fit(&anchors, &pairings, Origin::Weakest) {
            assert!(rating.elo.is_finite() && rating.elo_error.is_finite(), "{pairings:?}");
        }
    }
}

fn round_robin(players: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..players).flat_map(|a| (0..a).map(move |b| (a, b)))
}

/// How games are simulated.
#[derive(Clone, Copy, Debug)]
enum Play {
    /// Single games, of which this share is drawn between equals.
    Singles(f64),
    /// Pairs whose second game repeats the result of the first with this probability.
    Pairs(f64),
}

/// A pairing of a schedule, in which `a` is the stronger.
#[derive(Clone, Copy)]
struct Fixture {
    a: usize,
    b: usize,
    games: u64,
}

struct Tournament {
    name: &'static str,
    /// The Elo between neighbouring players.
    spacing: f64,
    fixtures: Vec<Fixture>,
}

fn simulate(rng: &mut Rng, fixture: Fixture, spacing: f64, play: Play) -> HeadToHead {
    let score = elo::to_score(spacing * (fixture.a - fixture.b) as f64);
    let mut uniform = || rng.below(1 << 30) as f64 / f64::from(1 << 30);
    let half_points = |draws: f64, luck: f64| {
        let half_draws = draws * score.min(1.0 - score);
        usize::from(luck < score + half_draws) + usize::from(luck < score - half_draws)
    };
    let mut results = pairing(fixture.a, fixture.b, [0; 5]);
    match play {
        Play::Singles(draws) => {
            for _ in 0..fixture.games {
                results.singles[half_points(draws, uniform())] += 1;
            }
        }
        Play::Pairs(repeat_rate) => {
            for _ in 0..fixture.games / 2 {
                let first = half_points(0.2, uniform());
                let second =
                    if uniform() < repeat_rate { first } else { half_points(0.2, uniform()) };
                results.pairs[first + second] += 1;
            }
        }
    }
    results
}

impl Tournament {
    /// Makes a match for each pair in `opponents`. Their lengths cycle through `games`.
    fn new(
        name: &'static str,
        spacing: f64,
        opponents: impl Iterator<Item = (usize, usize)>,
        games: &[u64],
    ) -> Self {
        let lengths = games.iter().cycle();
        let fixtures = opponents.zip(lengths).map(|((a, b), &games)| Fixture { a, b, games });
        Self { name, spacing, fixtures: fixtures.collect() }
    }

    /// The share of the intervals that hold the true rating, over many simulations.
    fn coverage(&self, play: Play, rng: &mut Rng) -> f64 {
        let players = 1 + self.fixtures.iter().map(|fixture| fixture.a).max().unwrap();
        let simulations = if players > 10 { 500 } else { 2000 };
        let mut covered = 0;
        for _ in 0..simulations {
            let played: Vec<HeadToHead> = self
                .fixtures
                .iter()
                .map(|&fixture| simulate(rng, fixture, self.spacing, play))
                .collect();
            let ratings = fit(&vec![None; players], &played, Origin::First);
            for (player, rating) in ratings.iter().enumerate().skip(1) {
                let miss = rating.elo - self.spacing * player as f64;
                covered += usize::from(miss.abs() <= rating.elo_error);
            }
        }
        covered as f64 / (simulations * (players - 1)) as f64
    }
}

#[test]
fn intervals_cover_the_truth_on_even_and_uneven_schedules() {
    let chain = |players| (1..players).map(|a| (a, a - 1));
    let tournaments = [
        Tournament::new("ladder", 150.0, chain(5), &[60]),
        Tournament::new("steep ladder", 400.0, chain(5), &[60]),
        Tournament::new("uneven ladder", 100.0, chain(5), &[20, 600, 60, 200]),
        Tournament::new("gauntlet", 60.0, (1..6).map(|a| (a, 0)), &[20, 400, 60, 30, 100]),
        Tournament::new("round robin", 80.0, round_robin(6), &[40]),
        Tournament::new("large field", 30.0, round_robin(24), &[2]),
        Tournament::new("lumpy field", 70.0, round_robin(8), &[400, 0, 2, 30, 0]),
        Tournament::new("short match", 50.0, chain(2), &[40]),
    ];
    let mut rng = Rng::new(1);
    let mut lowest: f64 = 1.0;
    for tournament in &tournaments {
        for play in [Play::Singles(0.0), Play::Singles(0.6), Play::Pairs(0.0), Play::Pairs(0.6)] {
            let coverage = tournament.coverage(play, &mut rng);
            println!("{}, {play:?}: {coverage:.3}", tournament.name);
            lowest = lowest.min(coverage);
        }
    }
    assert!(lowest >= 0.93, "{lowest}");
}

#[test]
fn a_field_too_large_to_invert_has_the_same_ratings_and_nearly_the_same_errors() {
    // A tree's steps are independent, so each player's rating and variance add up along its path.
    let step = elo::estimate(&STEP);
    let depth = |player: usize| f64::from((player + 1).ilog2());
    let tree: Vec<HeadToHead> = (1..3000).map(|a| pairing(a, (a - 1) / 2, STEP)).collect();
    let ratings = fit(&[None; 3000], &tree, Origin::First);
    let mut ratio = 0.0;
    for (player, rating) in ratings.iter().enumerate().skip(1) {
        assert_near(rating.elo / depth(player), step.elo, 0.1);
        ratio += rating.elo_error / depth(player).sqrt() / step.error / 2999.0;
    }
    assert_near(ratio, 1.05, 0.15);
}
