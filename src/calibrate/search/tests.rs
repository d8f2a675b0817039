//! Whole searches, on players whose true strength is known.

use super::shapes::{SHAPES, Shape, median, spacing_error};
use super::synthetic::Players;
use super::{Ending, Goal, SearchState, TOLERANCE};

/// Four jumps of 300 Elo.
const STAIRCASE: Shape = |x| ((x + 1.3) / 3.0).floor();

fn assert_even_within_predicted_error((name, shape): (&str, Shape)) {
    let players = Players::new(shape, 1200.0);
    let search = |seed| {
        let SearchState { placement, ending, .. } = players.search(Goal::Even(8), seed);
        assert_eq!(
            (ending, placement.rungs.len()),
            (Some(Ending::Placed), 8),
            "{name}, seed {seed}"
        );
        let ratings: Vec<f64> = placement.rungs.iter().map(|&rung| players.elo[rung]).collect();
        (spacing_error(&ratings), placement.error())
    };
    let errors: Vec<(f64, f64)> = (0..100).map(search).collect();
    let root_mean = |of: fn(&(f64, f64)) -> f64| {
        (errors.iter().map(|pair| of(pair).powi(2)).sum::<f64>() / 100.0).sqrt()
    };
    let (typical, real, predicted) = (
        median(errors.iter().map(|pair| pair.0)),
        root_mean(|pair| pair.0),
        root_mean(|pair| pair.1),
    );
    println!("{name}: median {typical:.1}, root mean square {real:.1}, predicted {predicted:.1}");
    assert!(typical <= 20.0 && real <= predicted, "{name}: {typical}, {real}, {predicted}");
}

#[test]
fn a_concave_curve_gets_even_rungs() {
    assert_even_within_predicted_error(SHAPES[0]);
}

#[test]
fn a_saturating_curve_gets_even_rungs() {
    assert_even_within_predicted_error(SHAPES[1]);
}

#[test]
fn a_soft_stepped_curve_gets_even_rungs() {
    assert_even_within_predicted_error(SHAPES[2]);
}

#[test]
fn an_infeasible_goal_reports_its_cause_and_how_many_rungs_fit() {
    let cases = [
        (SHAPES[0].1, 0.0, Goal::Even(8), Ending::Flat, 1..=1),
        (SHAPES[0].1, -300.0, Goal::Most, Ending::Flat, 1..=1),
        (SHAPES[0].1, 400.0, Goal::Even(12), Ending::TooManyRungs, 3..=4),
        (SHAPES[0].1, 1200.0, Goal::Targets(vec![0.0, 200.0, 1800.0]), Ending::OutOfRange, 8..=10),
        (STAIRCASE, 1200.0, Goal::Even(8), Ending::Stepped, 5..=5),
        (STAIRCASE, 1200.0, Goal::Even(4), Ending::Stepped, 5..=5),
    ];
    for (shape, span, goal, ending, capacity) in cases {
        for seed in 0..4 {
            let state = Players::new(shape, span).search(goal.clone(), seed);
            assert_eq!(state.ending, Some(ending), "{goal:?} over {span}, seed {seed}");
            assert!(
                capacity.contains(&state.capacity),
                "{goal:?}, seed {seed}: {}",
                state.capacity
            );
        }
    }
}

#[test]
fn a_step_that_clears_the_bar_by_a_little_is_left_to_the_confirmation() {
    // 120 Elo is a score of 66.6%.
    let players = Players::new(SHAPES[0].1, 120.0);
    assert!((0..20).all(|seed| players.search(Goal::Even(2), seed).ending == Some(Ending::Placed)));
}

#[test]
fn as_many_rungs_as_fit_all_clear_the_bar() {
    let players = Players::new(SHAPES[0].1, 1200.0);
    for seed in 0..8 {
        let placement = players.search(Goal::Most, seed).placement;
        // A step of 70% is 147 Elo, and the bar of 60% is 70.
        assert!((8..=10).contains(&placement.rungs.len()), "seed {seed}");
        assert!(
            placement.steps().all(|(a, b)| players.elo[a] - players.elo[b] > 80.0),
            "seed {seed}"
        );
    }
}

#[test]
fn targets_are_met_from_the_lowest_rung_or_from_an_anchor() {
    for (anchor, gaps) in
        [(None, [0.0, 200.0, 500.0, 900.0]), (Some(640.0), [-500.0, -300.0, 0.0, 250.0])]
    {
        let mut players = Players::new(SHAPES[0].1, 1200.0);
        players.elo.extend(anchor);
        let error = |seed| {
            let rungs = players.search(Goal::Targets(gaps.to_vec()), seed).placement.rungs;
            let residuals = rungs
                .iter()
                .zip(gaps)
                .map(|(&rung, gap)| players.elo[rung] - anchor.unwrap_or(0.0) - gap);
            (residuals.map(|residual| residual * residual).sum::<f64>() / 4.0).sqrt()
        };
        let typical = median((0..15).map(error));
        assert!(typical <= TOLERANCE, "{anchor:?}: {typical}");
    }
}
