//! Tests of xiangqi: shared helpers, conformance, and the checks that pin its bots and openings.

mod books;
mod bots;
mod pyffish;
mod rules;

use rungs::games::xiangqi::{Repetition, Rules, Xiangqi};

use crate::game_checks;

fn rules_with(repetition: Repetition) -> Rules {
    let mut rules = Rules::default();
    rules.repetition = repetition;
    rules
}

#[test]
fn passes_the_conformance_checks_under_every_repetition_rule() {
    for repetition in [Repetition::Asian, Repetition::ForbidCycles, Repetition::Draw] {
        rungs::conformance::check::<Xiangqi>(&rules_with(repetition));
    }
}

#[test]
fn bench_signatures() {
    game_checks::check_signatures::<Xiangqi>(
        &Rules::default(),
        &["alphabeta v1: 9811720 nodes, 1f190178", "minimax v1: 1780245 nodes, d075d8ad"],
    );
}

#[test]
fn openings_are_frozen() {
    game_checks::check_openings_are_frozen::<Xiangqi>(&Rules::default(), "v1: 5e7100e7");
}

#[test]
fn golden_game() {
    game_checks::check_golden_game::<Xiangqi>(&Rules::default());
}
