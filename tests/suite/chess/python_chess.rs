//! Compares the referee with python-chess.

use std::collections::BTreeMap;

use rungs::games::chess::{Chess, Variant};
use rungs::{Game, Seat};
use serde_json::{Value, json};

use super::rules_with;
use crate::game_checks::random_game;
use crate::oracle;

/// The query for python-chess about one seeded random game, and our own answer to it. Every third
/// game is chess 960. For one game in 40, the answer lists every position's legal moves in UCI and
/// SAN.
fn game(seed: u64) -> (Value, Value) {
    let (chess960, notate) = (seed.is_multiple_of(3), seed.is_multiple_of(40));
    let start = if chess960 {
        Chess::opening(&rules_with(Variant::Chess960), seed)
    } else {
        Chess::new(&rules_with(Variant::Standard))
    };
    let (fen, mut legal, mut answer) = (start.to_string(), Vec::<Value>::new(), Value::Null);
    let moves = random_game(start, seed, |game| match game.outcome() {
        Some(outcome) => {
            answer = json!({
                "plies": game.plies(),
                "winner": outcome.winner.map(|seat| ["first", "second"][seat.index()]),
                "termination": outcome.termination,
                "fen": game.to_string(),
                "key": game.polyglot_key().filter(|_| !chess960),
                "can_win": ([Seat::First, Seat::Second].map(|seat| game.can_win(seat))),
                "legal": legal,
            });
        }
        None if notate => {
            let names = |mv| (game.write_move(mv), game.write_san(mv).unwrap());
            legal.push(game.legal_moves().into_iter().map(names).collect());
        }
        None => {}
    });
    (json!({ "fen": fen, "chess960": chess960, "moves": moves, "notate": notate }), answer)
}

#[test]
#[ignore = "needs python-chess"]
fn endings_and_notation_agree_over_10_000_games() {
    let (questions, ours): (Vec<Value>, Vec<Value>) = (0..10_000).map(game).unzip();
    let theirs = oracle::ask("chess_python_chess.py", &questions);
    let mut endings = BTreeMap::new();
    for ((question, ours), theirs) in questions.iter().zip(&ours).zip(&theirs) {
        assert_eq!(ours, theirs, "{question}");
        *endings.entry(ours["termination"].as_str().unwrap()).or_insert(0) += 1;
    }
    println!("{endings:?}");
    assert!(endings.len() == 5 && endings.values().all(|&games| games >= 100), "{endings:?}");
}
