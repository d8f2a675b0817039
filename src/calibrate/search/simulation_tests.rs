//! The accuracy and the cost of retunings, and of searches with several anchors, over many seeds.

use super::shapes::{CONCAVE, SOFT_STEPPED, Shape, root_mean_square};
use super::synthetic::Players;
use super::{Goal, RetuningGoal, StatedRating, TOLERANCE};
use crate::calibrate::outcome::Ending;

const SEEDS: u64 = 10;

/// Retunes eight even levels for a bot that has become 2.5 times as fast. The old levels span nine
/// of the grid's twelve doublings, as when the search goes beyond the ends of a copied file.
fn retune(shape: Shape) {
    let speed_up = libm::log2(2.5);
    let old = Players::new(shape, 1600.0);
    let lowest = old.elo[20];
    let highest = old.elo[110];
    let setting_of = |level: u32| {
        let elo = lowest + (highest - lowest) * f64::from(level) / 7.0;
        old.elo.partition_point(|&other| other < elo)
    };
    let guesses: Vec<usize> = (0..8).map(setting_of).collect();
    let mut players = Players::over(12.0, |position| shape.elo(1600.0, position + speed_up));
    players.elo.extend(guesses.iter().map(|&setting| old.elo[setting]));
    let new_file = Players::over(9.0, |position| shape.elo(1600.0, position + 2.0 + speed_up));

    let mut misses = Vec::new();
    let mut games = 0;
    let mut plain_games = 0;
    for seed in 0..SEEDS {
        let goal = Goal::Like(RetuningGoal { guesses: guesses.clone(), within: 50.0 });
        let (state, played) = players.search_and_count(goal, seed);
        assert_eq!(state.ending, Some(Ending::Placed));
        for (&new, &guess) in state.placement.rungs.iter().zip(&guesses) {
            misses.push(players.elo[new] - old.elo[guess]);
        }
        games += played;
        plain_games += new_file.search_and_count(Goal::Even(8), seed).1;
    }

    let worst = misses.iter().map(|miss| miss.abs()).fold(0.0, f64::max);
    println!(
        "{}: off by {:.1} Elo, at worst {worst:.0}, in {} games; a plain search takes {}",
        shape.name,
        root_mean_square(&misses),
        games / SEEDS,
        plain_games / SEEDS,
    );
    assert!(worst < 50.0);
    assert!(games <= plain_games);
}

#[test]
#[ignore = "a long simulation"]
fn a_retuning_on_a_smooth_curve_finds_every_level_in_no_more_games_than_a_plain_search() {
    retune(CONCAVE);
}

#[test]
#[ignore = "a long simulation"]
fn a_retuning_on_a_stepped_curve_finds_every_level_in_no_more_games_than_a_plain_search() {
    retune(SOFT_STEPPED);
}

#[test]
#[ignore = "a long simulation"]
fn three_anchors_place_rungs_on_a_scale_with_steps_half_as_large() {
    // The rungs of one search share the anchors' errors, so this takes more seeds.
    const SEEDS: u64 = 40;
    const TARGETS: [f64; 4] = [1075.0, 1225.0, 1375.0, 1525.0];
    let rating = |among_bots: f64| 1000.0 + among_bots / 2.0;
    let mut players = Players::new(CONCAVE, 1200.0);
    for among_bots in [100.0, 600.0, 1100.0] {
        let player = players.elo.len();
        players.anchors.push(StatedRating { player, elo: rating(among_bots), error: 0.0 });
        players.elo.push(among_bots);
    }

    let mut misses = Vec::new();
    let mut games = 0;
    for seed in 0..SEEDS {
        let (state, played) = players.search_and_count(Goal::Targets(TARGETS.into()), seed);
        assert_eq!(state.ending, Some(Ending::Placed));
        for (&setting, target) in state.placement.rungs.iter().zip(TARGETS) {
            misses.push(rating(players.elo[setting]) - target);
        }
        games += played;
    }
    let error = root_mean_square(&misses);
    println!("off by {error:.1} Elo, in {} games", games / SEEDS);
    assert!(error <= TOLERANCE);
}
