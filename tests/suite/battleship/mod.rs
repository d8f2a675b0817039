//! Tests of battleship: shared helpers, conformance, and the checks that pin its bots and openings.

mod bots;
mod density;
mod fleets;
mod plain;
mod rules;
mod strength;

use rungs::games::battleship::{AfterHit, Battleship, Cell, Rules, Touching, View};
use rungs::{Game, Limits, Player, Request};

use crate::game_checks;

/// Rules in which the turn always passes.
fn board(width: usize, height: usize, fleet: &[usize], touching: Touching) -> Rules {
    Rules::new(width, height, fleet, touching, AfterHit::Pass).unwrap()
}

/// A board of more than 128 cells, for which the bots use their larger bitboards.
fn large() -> Rules {
    board(14, 11, &[7, 5, 4, 2, 2, 1], Touching::Forbidden)
}

fn cell(text: &str) -> Cell {
    text.parse().unwrap()
}

fn bot(name: &str) -> Box<dyn Player<Battleship>> {
    Battleship::bots().iter().find(|bot| bot.name() == name).unwrap().player().unwrap()
}

/// The shot that `player` chooses with this budget and seed.
fn shoot(player: &mut dyn Player<Battleship>, view: &View, nodes: u64, seed: u64) -> Cell {
    player.choose(view, &Request::new(Limits::nodes(nodes), seed)).mv
}

#[test]
fn passes_the_conformance_checks_under_the_classic_rules() {
    rungs::conformance::check::<Battleship>(&Rules::classic());
}

#[test]
fn passes_the_conformance_checks_under_the_russian_rules() {
    rungs::conformance::check::<Battleship>(&Rules::russian());
}

#[test]
fn passes_the_conformance_checks_on_unusual_boards() {
    let small = Rules::new(3, 7, &[1, 4, 2], Touching::Allowed, AfterHit::ShootAgain).unwrap();
    rungs::conformance::check::<Battleship>(&small);
    rungs::conformance::check::<Battleship>(&board(1, 26, &[3, 2, 1], Touching::Forbidden));
    rungs::conformance::check::<Battleship>(&large());
}

#[test]
fn bench_signatures() {
    game_checks::check_signatures::<Battleship>(
        &Rules::classic(),
        &[
            "sampler v1: 2130000 nodes, 9d78fe55",
            "hunt v1: 0 nodes, 045e7ed1",
            "parity v1: 0 nodes, 20432e6d",
            "density v1: 0 nodes, e81a613d",
        ],
    );
}

#[test]
fn bench_signatures_under_the_russian_rules() {
    game_checks::check_signatures::<Battleship>(
        &Rules::russian(),
        &[
            "sampler v1: 2886900 nodes, b00ade88",
            "hunt v1: 0 nodes, 39395a0f",
            "parity v1: 0 nodes, 39395a0f",
            "density v1: 0 nodes, af26b97b",
        ],
    );
}

#[test]
fn openings_are_frozen() {
    game_checks::check_openings_are_frozen::<Battleship>(&Rules::classic(), "v1: d24ee8e7");
}

#[test]
fn russian_openings_are_frozen() {
    game_checks::check_openings_are_frozen::<Battleship>(&Rules::russian(), "v1: 18dce783");
}

#[test]
fn openings_on_a_large_board_are_frozen() {
    game_checks::check_openings_are_frozen::<Battleship>(&large(), "v1: e0259d74");
}

#[test]
fn golden_game() {
    game_checks::check_golden_game::<Battleship>(&Rules::classic());
}
