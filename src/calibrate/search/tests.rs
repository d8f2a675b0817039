//! Whole searches, on players whose true strength is known.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::shapes::{
    CONCAVE, SATURATING, SOFT_STEPPED, Shape, median, root_mean_square, spacing_error,
};
use super::synthetic::Players;
use super::{Goal, SearchState, TOLERANCE};
use crate::calibrate::outcome::Ending;

/// Four jumps of equal height.
const STAIRCASE: Shape = Shape { name: "staircase", strength: |x| ((x + 1.3) / 3.0).floor() };

/// Places 8 rungs with each of 100 seeds. The typical true error must be within the tolerance, and
/// the predicted errors must be no smaller than the true ones overall.
fn assert_even_within_predicted_error(shape: Shape) {
    let name = shape.name;
    let players = Players::new(shape, 1200.0);
    let states: Vec<SearchState> =
        (0..100).into_par_iter().map(|seed| players.search(Goal::Even(8), seed)).collect();

    let mut true_errors = Vec::new();
    let mut predicted_errors = Vec::new();
    for (seed, SearchState { placement, ending, .. }) in states.iter().enumerate() {
        assert_eq!(*ending, Some(Ending::Placed), "{name}, seed {seed}");
        assert_eq!(placement.rungs.len(), 8, "{name}, seed {seed}");
        let ratings: Vec<f64> = placement.rungs.iter().map(|&rung| players.elo[rung]).collect();
        true_errors.push(spacing_error(&ratings));
        predicted_errors.push(placement.error());
    }

    let typical = median(&true_errors);
    let real = root_mean_square(&true_errors);
    let predicted = root_mean_square(&predicted_errors);
    println!("{name}: median {typical:.1}, root mean square {real:.1}, predicted {predicted:.1}");
    assert!(typical <= 20.0, "{name}: {typical}");
    assert!(real <= predicted, "{name}: {real}, {predicted}");
}

#[test]
fn a_concave_curve_gets_even_rungs() {
    assert_even_within_predicted_error(CONCAVE);
}

#[test]
fn a_saturating_curve_gets_even_rungs() {
    assert_even_within_predicted_error(SATURATING);
}

#[test]
fn a_soft_stepped_curve_gets_even_rungs() {
    assert_even_within_predicted_error(SOFT_STEPPED);
}

#[test]
fn an_infeasible_goal_reports_its_cause_and_how_many_rungs_fit() {
    let cases = [
        (CONCAVE, 0.0, Goal::Even(8), Ending::Flat, 1..=1),
        (CONCAVE, -300.0, Goal::Most, Ending::Flat, 1..=1),
        (CONCAVE, 400.0, Goal::Even(12), Ending::TooManyRungs, 3..=4),
        (CONCAVE, 1200.0, Goal::Targets(vec![0.0, 200.0, 1800.0]), Ending::OutOfRange, 8..=10),
        (STAIRCASE, 1200.0, Goal::Even(8), Ending::Stepped, 5..=5),
        (STAIRCASE, 1200.0, Goal::Even(4), Ending::Stepped, 5..=5),
    ];
    for (shape, span, goal, ending, capacities) in cases {
        let players = Players::new(shape, span);
        for seed in 0..4 {
            let state = players.search(goal.clone(), seed);
            let case = format!("{goal:?} over {span}, seed {seed}");
            assert_eq!(state.ending, Some(ending), "{case}");
            assert!(capacities.contains(&state.capacity), "{case}: {}", state.capacity);
        }
    }
}

#[test]
fn a_step_that_clears_the_bar_by_a_little_is_left_to_the_confirmation() {
    // 120 Elo is a score of 66.6%.
    let players = Players::new(CONCAVE, 120.0);
    for seed in 0..20 {
        assert_eq!(players.search(Goal::Even(2), seed).ending, Some(Ending::Placed), "seed {seed}");
    }
}

#[test]
fn as_many_rungs_as_fit_all_clear_the_bar() {
    let players = Players::new(CONCAVE, 1200.0);
    for seed in 0..8 {
        let placement = players.search(Goal::Most, seed).placement;
        // A step of 70% is 147 Elo, and the bar of 60% is 70.
        assert!((8..=10).contains(&placement.rungs.len()), "seed {seed}");
        for step in placement.steps() {
            assert!(players.elo[step.upper] - players.elo[step.lower] > 80.0, "seed {seed}");
        }
    }
}

/// Searches with each of 15 seeds for rungs at `gaps` from the rating `origin`. The typical error
/// must be within the tolerance.
fn assert_targets_met(players: &Players, origin: f64, gaps: &[f64]) {
    let mut errors = Vec::new();
    for seed in 0..15 {
        let rungs = players.search(Goal::Targets(gaps.to_vec()), seed).placement.rungs;
        let misses: Vec<f64> =
            rungs.iter().zip(gaps).map(|(&rung, gap)| players.elo[rung] - origin - gap).collect();
        errors.push(root_mean_square(&misses));
    }
    assert!(median(&errors) <= TOLERANCE, "{errors:?}");
}

#[test]
fn targets_are_met_from_the_lowest_rung() {
    assert_targets_met(&Players::new(CONCAVE, 1200.0), 0.0, &[0.0, 200.0, 500.0, 900.0]);
}

#[test]
fn targets_are_met_from_an_anchor() {
    let mut players = Players::new(CONCAVE, 1200.0);
    players.elo.push(640.0);
    assert_targets_met(&players, 640.0, &[-500.0, -300.0, 0.0, 250.0]);
}

#[test]
fn the_fitted_curve_is_the_same_on_any_number_of_threads() {
    let players = Players::new(SOFT_STEPPED, 1200.0);
    let search_on = |threads| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| players.search(Goal::Even(8), 1))
    };
    let alone = search_on(1);
    let parallel = search_on(4);
    assert!(alone.curve.elo == parallel.curve.elo);
    assert!(alone.curve.covariance == parallel.curve.covariance);
    assert_eq!(alone.next_round, parallel.next_round);
}
