//! Chess: its rules, notations, books and bot. The tests in this file pin its play.

mod books;
mod bots;
mod notation;
mod python_chess;
mod rules;

use rungs::games::chess::{Chess, Rules, Variant};

use crate::game_checks;

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

fn rules_with(variant: Variant) -> Rules {
    let mut rules = Rules::default();
    rules.variant = variant;
    rules
}

/// The game of standard chess after the space-separated `moves` from `fen`.
#[track_caller]
fn play(fen: &str, moves: &str) -> Chess {
    game_checks::play(&Rules::default(), fen, moves)
}

#[test]
fn passes_the_conformance_checks_in_both_variants() {
    for variant in [Variant::Standard, Variant::Chess960] {
        rungs::conformance::check::<Chess>(&rules_with(variant));
    }
}

#[test]
fn the_bench_signature_is_unchanged() {
    game_checks::check_signatures::<Chess>(
        &Rules::default(),
        &["alphabeta v1: 2194280 nodes, c2776664"],
    );
}

#[test]
fn openings_are_frozen() {
    game_checks::check_openings_are_frozen::<Chess>(&Rules::default(), "v1: c2a900f8");
}

#[test]
fn openings_of_960_are_frozen() {
    game_checks::check_openings_are_frozen::<Chess>(&rules_with(Variant::Chess960), "v1: 4723115f");
}

#[test]
fn the_golden_game_is_unchanged() {
    game_checks::check_golden_game::<Chess>(&Rules::default());
}
