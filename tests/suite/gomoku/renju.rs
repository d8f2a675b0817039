//! Compares forbidden points with the Python package renju, a port of Piskvork's judge.

use std::collections::BTreeMap;

use rungs::games::gomoku::{Gomoku, Move, Rule};
use rungs::{Game, Rng, Seat};
use serde_json::{Value, json};

use super::rules_with;
use crate::oracle;

const FOULS: [&str; 3] = ["a double three", "a double four", "an overline"];

/// The foul that our referee names for each forbidden point.
fn fouls(game: &Gomoku, size: u8) -> BTreeMap<String, &'static str> {
    let points =
        (0..size).flat_map(|x| (1..=size).map(move |y| format!("{}{y}", char::from(b'a' + x))));
    let foul = |point: String| {
        let error = game.clone().play(point.parse().unwrap()).err()?.to_string();
        Some((point, FOULS.into_iter().find(|foul| error.contains(foul))?))
    };
    points.filter_map(foul).collect()
}

/// Black plays close to one point and White mostly far from it, so threes and fours are common.
fn crowded_position(size: u8, rng: &mut Rng) -> Option<(Gomoku, Vec<String>)> {
    let (mut game, mut stones) = (Gomoku::new(&rules_with(Rule::Renju, size)), Vec::new());
    let centre = [0; 2].map(|_| 2 + rng.below(u64::from(size) - 4) as u8);
    let distance = |mv: &&Move| {
        let name = mv.to_string();
        let (x, y) = (name.as_bytes()[0] - b'a', name[1..].parse::<u8>().unwrap() - 1);
        x.abs_diff(centre[0]).max(y.abs_diff(centre[1]))
    };
    for _ in 0..2 * (size + rng.below(size.into()) as u8) {
        let legal = game.legal_moves();
        let draws = (0..size - 4).filter_map(|_| rng.pick(&legal));
        let mv = match game.turn() {
            Seat::First => draws.min_by_key(distance),
            Seat::Second => draws.take(4).max_by_key(distance),
        };
        stones.push(mv?.to_string());
        game.play(*mv?).unwrap();
    }
    game.outcome().is_none().then_some((game, stones))
}

#[test]
#[ignore = "needs the Python package renju"]
fn forbidden_points_agree_over_10_000_dense_positions() {
    let (mut rng, mut questions, mut ours) = (Rng::new(1), Vec::<Value>::new(), Vec::new());
    while questions.len() < 10_000 {
        let size =
            if questions.len() % 100 == 0 { 22 } else { [8, 9, 10, 11, 15][questions.len() % 5] };
        if let Some((game, stones)) = crowded_position(size, &mut rng) {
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
