//! Tests of the fit of levels, on simulated people. `benches/people.rs` has the long simulations.

use std::cell::Cell;

use super::uncertainty::SAFETY_FACTOR;
use super::*;
use crate::people::history::{Batch, Outcome, Played};
use crate::seed::Rng;
use crate::stats::elo::to_score;

const LEVELS: [f64; 5] = [0.0, 150.0, 420.0, 600.0, 900.0];

#[derive(Clone, Copy, Debug)]
enum Spread {
    Normal,
    /// Mostly beginners.
    Skewed,
    TwoHumps,
}

#[derive(Clone, Copy, Debug)]
enum Choice {
    Random,
    /// From this level, one up after a win and one down after a loss.
    Climbing(usize),
}

#[derive(Clone, Copy, Debug)]
struct Case {
    people: usize,
    games: u64,
    spread: Spread,
    choice: Choice,
    /// The share of drawn games between equals.
    draws: f64,
}

/// How the intervals of a [`Case`] did.
#[derive(Debug)]
struct Coverage {
    /// The shares of the levels' and of the people's intervals that hold the truth.
    of_levels: f64,
    of_people: f64,
    /// The median error of the highest level that was played.
    top_error: f64,
}

fn uniform(rng: &mut Rng) -> f64 {
    (rng.below(1 << 30) as f64 + 0.5) / f64::from(1 << 30)
}

fn fit(people: &[History], anchors: &[Option<f64>], on_pass: &dyn Fn()) -> Population {
    let order = LevelOrder::WeakestFirst;
    Population::fit(&Sample { people, between_levels: &[], anchors, zeros: &[0], order }, on_pass)
}

/// A person who is known only by their losses, draws and wins against some levels.
fn with_totals(results: &[(usize, [u64; 3])]) -> History {
    let mut person = History::default();
    for &(level, counts) in results {
        let batches = Outcome::FINISHED.into_iter().zip(counts).filter(|&(_, count)| count > 0);
        person.totals.extend(batches.map(|(outcome, count)| Batch { level, outcome, count }));
    }
    person
}

impl Case {
    /// A person's true skill, and their games.
    fn person(&self, rng: &mut Rng) -> (f64, History) {
        let normal =
            (-2.0 * uniform(rng).ln()).sqrt() * (std::f64::consts::TAU * uniform(rng)).cos();
        let skill = match self.spread {
            Spread::Normal => 400.0 + 250.0 * normal,
            Spread::Skewed => -100.0 - 300.0 * uniform(rng).ln(),
            Spread::TwoHumps => 100.0 * normal + if uniform(rng) < 0.6 { 50.0 } else { 800.0 },
        };
        let mut history = History::default();
        let mut next = if let Choice::Climbing(start) = self.choice { Some(start) } else { None };
        for _ in 0..self.games {
            let level = next.unwrap_or_else(|| rng.below(5) as usize);
            let score = to_score(skill - LEVELS[level]);
            let luck = uniform(rng);
            // The chance of a draw falls with the gap in skill along a different curve from the
            // model's.
            let half_draws = self.draws * score.min(1.0 - score);
            let half_points =
                usize::from(luck < score + half_draws) + usize::from(luck < score - half_draws);
            history.games.push(Played { level, outcome: Outcome::FINISHED[half_points] });
            next = next.map(|level| (level + half_points).saturating_sub(1).min(4));
        }
        (skill, history)
    }

    fn simulate(&self, seed: u64) -> (Vec<f64>, Vec<History>) {
        let rng = &mut Rng::new(seed);
        (0..self.people).map(|_| self.person(rng)).unzip()
    }

    fn coverage(&self, samples: u64) -> Coverage {
        let mut levels_held = Vec::new();
        let mut people_held = Vec::new();
        let mut top_errors = Vec::new();
        for seed in 1000..1000 + samples {
            let (true_skills, people) = self.simulate(seed);
            let fit = fit(&people, &[None; 5], &|| {});
            let batches = people.iter().flat_map(History::batches);
            let highest = batches.map(|batch| batch.level).max().unwrap();
            for (level, truth) in LEVELS.iter().enumerate().take(highest + 1).skip(1) {
                levels_held.push((fit.elo(level) - truth).abs() <= fit.error_of_level(level, &[]));
            }
            for (person, &skill) in fit.skills().iter().enumerate().take(200) {
                let error = fit.error_of_person(skill, &people[person], &[]);
                people_held.push((skill.elo - true_skills[person]).abs() <= error);
            }
            top_errors.push(fit.error_of_level(highest, &[]));
        }
        top_errors.sort_by(f64::total_cmp);
        let share = |held: &[bool]| mean(held.iter().map(|&holds| f64::from(holds)));
        Coverage {
            of_levels: share(&levels_held),
            of_people: share(&people_held),
            top_error: top_errors[top_errors.len() / 2],
        }
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn cases(people: usize, draws: f64) -> Vec<Case> {
    let mut cases = Vec::new();
    for games in [3, 8, 30] {
        for choice in [Choice::Random, Choice::Climbing(0), Choice::Climbing(2)] {
            for spread in [Spread::Normal, Spread::Skewed, Spread::TwoHumps] {
                cases.push(Case { people, games, spread, choice, draws });
            }
        }
    }
    cases
}

#[test]
fn intervals_hold_over_all_kinds_of_people_and_are_no_wider_than_they_must_be() {
    let mut cases = cases(300, 0.1);
    cases.retain(|case| case.games > 3 || matches!(case.choice, Choice::Random));
    let found: Vec<Coverage> = cases.iter().map(|case| case.coverage(2)).collect();
    assert!(mean(found.iter().map(|coverage| coverage.of_levels)) >= 0.92, "{found:?}");
    assert!(mean(found.iter().map(|coverage| coverage.of_people)) >= 0.92, "{found:?}");

    let of_long_cases = cases.iter().zip(&found).filter(|(case, _)| case.games == 30);
    assert!(mean(of_long_cases.map(|(_, coverage)| coverage.top_error)) < 90.0, "{found:?}");
}

#[test]
#[ignore = "takes half an hour"]
fn intervals_hold_in_each_case() {
    let mut lowest: f64 = 1.0;
    for (people, draws) in [(500, 0.0), (500, 0.3), (5000, 0.0), (30, 0.0)] {
        for case in cases(people, draws) {
            let coverage = case.coverage(100);
            println!("{case:?}: {coverage:.3?}");
            lowest = lowest.min(coverage.of_levels).min(coverage.of_people);
        }
    }
    assert!(lowest >= 0.92, "{lowest}");
}

#[test]
fn one_person_with_many_games_gives_the_plain_estimates() {
    let person = with_totals(&[(0, [2500, 0, 7500]), (1, [7500, 0, 2500])]);
    let fit = fit(&[person], &[Some(1000.0), None], &|| {});
    let skill = fit.skills()[0];
    let gap = 400.0 * 3f64.log10();
    assert!((skill.elo - 1000.0 - gap).abs() < 3.0, "{skill:?}");
    assert!((fit.elo(1) - 1000.0 - 2.0 * gap).abs() < 3.0, "{}", fit.elo(1));

    let error = fit.error_of_level(1, &[]);
    let expected = Z95 * SCALE * (2.0 / (10_000.0 * 0.75 * 0.25f64)).sqrt();
    assert!((error / expected - SAFETY_FACTOR).abs() < 0.15, "{error}");
    assert!(fit.share_above(0) > 0.99);
    assert!((fit.share_that_wins(1) - 0.25).abs() < 0.01);
}

#[test]
fn a_level_that_wins_every_game_is_limited_from_below() {
    let person = with_totals(&[(0, [30, 0, 30]), (1, [60, 0, 0])]);
    let fit = fit(&[person], &[None; 2], &|| {});
    // Were the person's rating exact, sixty losses would put the level over 480 Elo above it.
    let lower = fit.elo(1) - fit.error_of_gap(1, 0);
    assert!((350.0..480.0).contains(&lower), "{lower}");
}

#[test]
fn any_results_and_anchors_give_finite_figures() {
    let rng = &mut Rng::new(1);
    for _ in 0..8 {
        let anchors = [Some(0.0), *rng.pick(&[None, None, Some(-1e5), Some(300.0)]).unwrap(), None];
        let mut count = || *rng.pick(&[0, 0, 0, 1, 7, 1_000_000_000]).unwrap();
        let mut results = |level| (level, [count(), count(), count() + 1]);
        let people =
            [with_totals(&[results(0), results(1)]), with_totals(&[results(1), results(2)])];
        let fit = fit(&people, &anchors, &|| {});
        let figures =
            [fit.elo(2), fit.error_of_level(2, &[]), fit.skills()[0].elo, fit.share_that_wins(2)];
        assert!(figures.iter().all(|figure| figure.is_finite()), "{people:?} {figures:?}");
    }
}

#[test]
fn a_fit_has_the_same_bits_on_any_number_of_threads_and_reports_its_passes() {
    let case =
        Case { people: 4200, games: 4, spread: Spread::Normal, choice: Choice::Random, draws: 0.0 };
    let (_, people) = case.simulate(1);
    let [alone, together] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let passes = Cell::new(0);
            let fit = fit(&people, &[None; 5], &|| passes.set(passes.get() + 1));
            assert!(passes.get() > 3);
            [fit.elo(4), fit.error_of_level(4, &[]), fit.share_that_wins(2)].map(f64::to_bits)
        })
    });
    assert_eq!(alone, together);
}
