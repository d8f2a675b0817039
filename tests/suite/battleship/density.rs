//! The probability map, and the `density` bot that shoots by it.

use std::collections::BTreeSet;

use rungs::games::battleship::{Answer, Battleship, Rules, Touching, View};
use rungs::{Game, Rng};
use serde_json::json;

use super::{board, bot, cell, large, plain, shoot};
use crate::support::Sandbox;

#[test]
fn weights_on_a_board_of_one_row() {
    // The map once a ship on c1-e1 has been sunk.
    let sunk = |fleet: &[usize], touching| {
        let mut view = View::new(&board(10, 1, fleet, touching));
        view.record(cell("c1"), Answer::Hit).unwrap();
        view.record(cell("d1"), Answer::Hit).unwrap();
        view.record(cell("e1"), Answer::Sunk("c1-e1".parse().unwrap())).unwrap();
        view.density()
    };
    let empty = View::new(&board(10, 1, &[2, 3], Touching::Allowed));
    assert_eq!(empty.density(), [[2, 4, 5, 5, 5, 5, 5, 5, 4, 2]]);
    assert_eq!(sunk(&[2, 3, 3], Touching::Allowed), [[1, 1, 0, 0, 0, 2, 4, 5, 4, 2]]);
    assert_eq!(sunk(&[2, 3, 3], Touching::Forbidden), [[0, 0, 0, 0, 0, 0, 2, 4, 4, 2]]);
    assert_eq!(sunk(&[2, 3], Touching::Forbidden), [[0, 0, 0, 0, 0, 0, 1, 2, 2, 1]]);
}

#[test]
fn the_map_and_the_shot_match_the_plain_implementation() {
    let crowded = board(16, 8, &[9, 8, 7, 6, 5], Touching::Allowed);
    let largest = board(26, 26, &[26, 20, 9, 9, 1], Touching::Allowed);
    let column = board(1, 12, &[3, 2, 1], Touching::Allowed);
    let mut player = bot("density");
    let mut checked = 0;
    for (rules, games) in [
        (Rules::classic(), 150),
        (Rules::russian(), 150),
        (large(), 12),
        (crowded, 12),
        (largest, 3),
        (column, 30),
    ] {
        for seed in 0..games {
            let mut game = Battleship::opening(&rules, seed);
            let mut rng = Rng::new(!seed);
            while game.outcome().is_none() {
                let view = game.view(game.turn());
                let plain = plain::Board::of(view);
                assert_eq!(view.density().concat(), plain.weights(), "{game}");
                let shot = shoot(&mut *player, view, 1, checked);
                assert!(plain.peak().contains(&shot), "{shot} in {game}");
                checked += 1;

                // Random shots leave several ships hit at once. Depending on the seed, none, half
                // or all of a game's shots are random.
                let random_shot = *rng.pick(&game.legal_moves()).unwrap();
                let is_random = rng.below(2) < seed % 3;
                game.play(if is_random { random_shot } else { shot }).unwrap();
            }
        }
    }
    assert!(checked > 40_000, "{checked}");
}

#[test]
fn the_seed_breaks_only_exact_ties() {
    let view = View::new(&Rules::classic());
    let mut player = bot("density");
    let shots: BTreeSet<_> = (0..40).map(|seed| shoot(&mut *player, &view, 1, seed)).collect();
    assert_eq!(shots, ["e5", "f5", "e6", "f6"].map(cell).into());
}

#[test]
fn position_shows_the_map_of_the_side_to_move() {
    let sandbox = Sandbox::new();
    let line = "position --game battleship --rules width=10 height=1 fleet=2,3 \
                --start 'a1-c1 e1-f1 / c1-e1 i1-j1'";
    sandbox.rungs(line).exits(0).says("Probability map, as weights: 2 4 5 5 5 5 5 5 4 2");
    let map = |moves| {
        let ran = sandbox.rungs(&format!("{line} --json --moves {moves}")).exits(0);
        ran.json()["probability_map"].clone()
    };
    assert_eq!(map("j1"), json!([[2, 4, 5, 5, 5, 5, 5, 5, 4, 2]]));
    assert_eq!(map("j1 j1"), json!([[2, 4, 5, 5, 5, 5, 5, 1005, 2004, 0]]));
    assert_eq!(map("c1 a1 d1 b1 e1 d1 i1 g1 j1"), json!(null));
}
