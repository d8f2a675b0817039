//! Compares forbidden points with the Python package renju, a port of Piskvork's judge.

use std::collections::BTreeMap;

use rungs::games::gomoku::{Gomoku, Move, Rule};
use rungs::{Game, Rng, Seat};
use serde_json::json;

use super::rules_with;
use crate::oracle;

const FOULS: [&str; 3] = ["a double three", "a double four", "an overline"];

/// The foul that our referee names for each forbidden point.
fn fouls(game: &Gomoku, size: u8) -> BTreeMap<String, &'static str> {
    let mut fouls = BTreeMap::new();
    for column in (b'a'..b'a' + size).map(char::from) {
        for row in 1..=size {
            let point = format!("{column}{row}");
            let Err(error) = game.clone().play(point.parse().unwrap()) else { continue };
            let message = error.to_string();
            if let Some(foul) = FOULS.into_iter().find(|foul| message.contains(foul)) {
                fouls.insert(point, foul);
            }
        }
    }
    fouls
}

/// A game that is not over, and its stones in the order of play.
struct CrowdedPosition {
    game: Gomoku,
    stones: Vec<String>,
}

/// A random position. Black plays close to one point and White mostly far from it, so threes and
/// fours are common. Returns `None` if the game ends.
fn crowded_position(size: u8, rng: &mut Rng) -> Option<CrowdedPosition> {
    let centre_x = 2 + rng.below(u64::from(size) - 4) as u8;
    let centre_y = 2 + rng.below(u64::from(size) - 4) as u8;
    let distance = |mv: &Move| {
        let name = mv.to_string();
        let x = name.as_bytes()[0] - b'a';
        let y = name[1..].parse::<u8>().unwrap() - 1;
        x.abs_diff(centre_x).max(y.abs_diff(centre_y))
    };

    let mut game = Gomoku::new(&rules_with(Rule::Renju, size));
    let mut stones = Vec::new();
    let stones_each = size + rng.below(size.into()) as u8;
    for _ in 0..2 * stones_each {
        let legal = game.legal_moves();
        let draws = (0..size - 4).filter_map(|_| rng.pick(&legal).copied());
        let mv = match game.turn() {
            Seat::First => draws.min_by_key(distance)?,
            Seat::Second => draws.take(4).max_by_key(distance)?,
        };
        stones.push(mv.to_string());
        game.play(mv).unwrap();
    }
    game.outcome().is_none().then_some(CrowdedPosition { game, stones })
}

#[test]
#[ignore = "needs the Python package renju"]
fn forbidden_points_agree_over_10_000_dense_positions() {
    let mut rng = Rng::new(1);
    let mut questions = Vec::new();
    let mut ours = Vec::new();
    while questions.len() < 10_000 {
        let index = questions.len();
        let size = if index % 100 == 0 { 22 } else { [8, 9, 10, 11, 15][index % 5] };
        if let Some(CrowdedPosition { game, stones }) = crowded_position(size, &mut rng) {
            questions.push(json!({ "size": size, "stones": stones }));
            ours.push(fouls(&game, size));
        }
    }

    let answers = oracle::ask("gomoku_renju.py", &questions);
    for ((question, ours), theirs) in questions.iter().zip(&ours).zip(answers) {
        assert_eq!(json!(ours), theirs, "{question}");
    }
    for foul in FOULS {
        let count = ours.iter().flat_map(BTreeMap::values).filter(|&&ruled| ruled == foul).count();
        println!("{count} points are {foul}");
        assert!(count > 1000);
    }
}
