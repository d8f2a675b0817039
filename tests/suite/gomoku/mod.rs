//! Tests of gomoku: shared helpers, conformance, and the checks that pin its bots and openings.

mod bots;
mod notation;
mod renju;
mod rules;

use rungs::games::gomoku::{Gomoku, Move, Rule, Rules};
use rungs::{Game, Seat};

use crate::game_checks;

const RULES: [Rule; 3] = [Rule::Freestyle, Rule::Standard, Rule::Renju];

fn rules_with(rule: Rule, size: u8) -> Rules {
    let mut rules = Rules::default();
    rules.rule = rule;
    rules.size = size;
    rules
}

/// A 15x15 game with these stones and `mover` to move. If a side has too few stones for that, it
/// gets extra ones, far apart on the first and the last row.
#[track_caller]
fn arrange(rule: Rule, black: &str, white: &str, mover: Seat) -> Gomoku {
    let mut black: Vec<&str> = black.split_whitespace().collect();
    let mut white: Vec<&str> = white.split_whitespace().collect();
    let black_lead = usize::from(mover == Seat::Second);
    let mut spare = "a1 o15 o1 a15 f1 j15 j1 f15 c1 m15 m1 c15".split(' ');
    while black.len() < white.len() + black_lead {
        black.push(spare.next().unwrap());
    }
    while black.len() > white.len() + black_lead {
        white.push(spare.next().unwrap());
    }

    let mut moves = Vec::new();
    for (index, &stone) in black.iter().enumerate() {
        moves.push(stone);
        if let Some(&reply) = white.get(index) {
            moves.push(reply);
        }
    }
    game_checks::play(&rules_with(rule, 15), "startpos", &moves.join(" "))
}

/// Whether the legal move `mv` wins by five in a row.
fn makes_five(game: &Gomoku, mv: Move) -> bool {
    let mut next = game.clone();
    next.play(mv).unwrap();
    next.outcome().is_some_and(|outcome| outcome.termination == "five")
}

#[test]
fn passes_the_conformance_checks_under_every_rule() {
    for rule in RULES {
        rungs::conformance::check::<Gomoku>(&rules_with(rule, 15));
    }
}

#[test]
fn passes_the_conformance_checks_on_the_smallest_and_the_largest_board() {
    for rule in RULES {
        for size in [5, 22] {
            rungs::conformance::check::<Gomoku>(&rules_with(rule, size));
        }
    }
}

#[test]
fn bench_signatures() {
    game_checks::check_signatures::<Gomoku>(
        &Rules::default(),
        &["alphabeta v1: 286917 nodes, 8273dc2d", "valuation v1: 0 nodes, e5a015a9"],
    );
}

#[test]
fn bench_signatures_under_renju() {
    game_checks::check_signatures::<Gomoku>(
        &rules_with(Rule::Renju, 15),
        &["alphabeta v1: 347257 nodes, c63b5bb0", "valuation v1: 0 nodes, 1021c6ab"],
    );
}

#[test]
fn openings_are_frozen() {
    game_checks::check_openings_are_frozen::<Gomoku>(&Rules::default(), "v1: 27f72830");
}

#[test]
fn openings_are_frozen_under_renju_on_a_small_board() {
    game_checks::check_openings_are_frozen::<Gomoku>(&rules_with(Rule::Renju, 8), "v1: f87f714d");
}

#[test]
fn golden_game() {
    game_checks::check_golden_game::<Gomoku>(&Rules::default());
}
