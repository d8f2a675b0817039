use rungs::Seat::{First, Second};
use rungs::games::gomoku::{Gomoku, Rule};
use rungs::{Game, Outcome, Rng};

use super::{RULES, arrange, rules_with};
use crate::game_checks::play;
use crate::support::source;

/// A case is a comment, then Black's stones, White's, a move, and the ruling under each rule.
#[test]
fn each_listed_move_gets_the_expected_ruling_under_each_rule() {
    let cases = std::fs::read_to_string(source("tests/data/gomoku-rules.txt")).unwrap();
    let cases: Vec<&str> = cases.lines().filter(|line| !line.is_empty()).collect();
    assert!(cases.len() > 40);
    for case in cases.chunks(2) {
        let fields: Vec<&str> = case[1].split('|').map(str::trim).collect();
        assert_eq!(fields.len(), 6);
        let (mover, point) = fields[2].split_once(' ').unwrap();
        for (rule, &expected) in RULES.into_iter().zip(&fields[3..]) {
            let mut game = arrange(rule, fields[0], fields[1], mover);
            let (mv, seat) = (point.parse().unwrap(), game.turn());
            let (listed, played) = (game.legal_moves().contains(&mv), game.play(mv));
            assert_eq!(listed, played.is_ok(), "{rule:?} {}", case[0]);
            let agrees = match (&played, expected) {
                (Ok(()), "wins") => game.outcome() == Some(Outcome::win(seat, "five")),
                (Ok(()), "legal") => game.outcome().is_none(),
                (Ok(()), _) => false,
                (Err(error), foul) => error.to_string().contains(&format!("makes {foul}")),
            };
            assert!(agrees, "{rule:?} {}: {played:?}\n{}", case[0], game.diagram());
        }
    }
}

#[test]
fn a_full_board_draws_unless_its_last_stone_makes_five() {
    let outcome = |stones| play::<Gomoku>(&rules_with(Rule::Freestyle, 5), stones, "").outcome();
    let drawn = "a1c1b1d1e1a2c2b2d2e2a3c3b3d3e3a4c4b4d4e4a5c5b5d5e5";
    assert_eq!(outcome(drawn), Some(Outcome::draw("full-board")));
    let won = "a1c1b1d1e1a2c2b2d2e2a3c3b3d3a5a4c5b4d5e4b5e3c4d4e5";
    assert_eq!(outcome(won), Some(Outcome::win(First, "five")));
}

#[test]
fn black_loses_when_only_forbidden_points_are_left() {
    // Neither side makes a five while it has a choice, so the board fills up.
    let fill = |seed| {
        let (mut game, mut rng) = (Gomoku::new(&rules_with(Rule::Renju, 7)), Rng::new(seed));
        while game.outcome().is_none() {
            let mut moves = game.legal_moves();
            rng.shuffle(&mut moves);
            let after = |&mv| {
                let mut next = game.clone();
                next.play(mv).map(|()| next).unwrap()
            };
            let no_five =
                |next: &Gomoku| next.outcome().is_none_or(|end| end.termination != "five");
            game = moves.iter().map(after).find(no_five).unwrap_or_else(|| after(&moves[0]));
        }
        game
    };
    let lost = Some(Outcome::win(Second, "no-legal-move"));
    let stuck = (0..5000).map(fill).find(|game| game.outcome() == lost).unwrap();
    assert!(stuck.legal_moves().is_empty());
    let unrestricted: Gomoku = play(&rules_with(Rule::Standard, 7), &stuck.to_string(), "");
    assert_eq!(unrestricted.legal_moves().len(), 49 - stuck.plies() as usize);
    assert_eq!(unrestricted.outcome(), None);
}

#[test]
fn every_size_has_openings_and_sizes_out_of_range_are_clamped() {
    for (rule, size) in RULES.into_iter().flat_map(|rule| (0..=30).map(move |size| (rule, size))) {
        let opening = Gomoku::opening(&rules_with(rule, size), size.into());
        assert_eq!(opening.legal_moves().len(), usize::from(size.clamp(5, 22)).pow(2) - 6);
    }
}
