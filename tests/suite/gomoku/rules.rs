//! Gomoku's three rules, and the ways in which a game ends.

use rungs::Seat::{First, Second};
use rungs::games::gomoku::{Gomoku, Rule};
use rungs::{Game, Outcome, Rng};

use super::{RULES, arrange, makes_five, rules_with};
use crate::game_checks::play;
use crate::support::source;

/// A case is a comment, then Black's stones, White's, a move, and the ruling under each rule.
#[test]
fn each_listed_move_gets_the_expected_ruling_under_each_rule() {
    let text = std::fs::read_to_string(source("tests/data/gomoku-rules.txt")).unwrap();
    let lines: Vec<&str> = text.lines().filter(|line| !line.is_empty()).collect();
    assert!(lines.len() > 40);
    for case in lines.chunks(2) {
        let comment = case[0];
        let fields: Vec<&str> = case[1].split('|').map(str::trim).collect();
        let [black, white, colour_and_point, ref rulings @ ..] = fields[..] else {
            panic!("too few fields after {comment}");
        };
        assert_eq!(rulings.len(), RULES.len());
        let (colour, point) = colour_and_point.split_once(' ').unwrap();
        let mover = if colour == "White" { Second } else { First };
        let mv = point.parse().unwrap();

        for (rule, &expected) in RULES.into_iter().zip(rulings) {
            let mut game = arrange(rule, black, white, mover);
            let is_listed = game.legal_moves().contains(&mv);
            let played = game.play(mv);
            assert_eq!(is_listed, played.is_ok(), "{rule:?} {comment}");

            let agrees = match (&played, expected) {
                (Ok(()), "wins") => game.outcome() == Some(Outcome::win(mover, "five")),
                (Ok(()), "legal") => game.outcome().is_none(),
                (Ok(()), _) => false,
                (Err(error), foul) => error.to_string().contains(&format!("makes {foul}")),
            };
            assert!(agrees, "{rule:?} {comment}: {played:?}\n{}", game.diagram());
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

/// A random game of renju on a 7x7 board. Neither side makes a five while it has a choice, so the
/// board fills up.
fn game_avoiding_fives(seed: u64) -> Gomoku {
    let mut game = Gomoku::new(&rules_with(Rule::Renju, 7));
    let mut rng = Rng::new(seed);
    while game.outcome().is_none() {
        let mut moves = game.legal_moves();
        rng.shuffle(&mut moves);
        let harmless = moves.iter().copied().find(|&mv| !makes_five(&game, mv));
        game.play(harmless.unwrap_or(moves[0])).unwrap();
    }
    game
}

#[test]
fn black_loses_when_only_forbidden_points_are_left() {
    let lost = Some(Outcome::win(Second, "no-legal-move"));
    let stuck = (0..5000).map(game_avoiding_fives).find(|game| game.outcome() == lost).unwrap();
    assert!(stuck.legal_moves().is_empty());

    let unrestricted: Gomoku = play(&rules_with(Rule::Standard, 7), &stuck.to_string(), "");
    assert_eq!(unrestricted.legal_moves().len(), 49 - stuck.plies() as usize);
    assert_eq!(unrestricted.outcome(), None);
}

#[test]
fn every_size_has_openings_and_sizes_out_of_range_are_clamped() {
    for rule in RULES {
        for size in 0..=30 {
            let opening = Gomoku::opening(&rules_with(rule, size), size.into());
            let points = usize::from(size.clamp(5, 22)).pow(2);
            assert_eq!(opening.legal_moves().len(), points - 6);
        }
    }
}
