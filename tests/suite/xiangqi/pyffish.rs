//! Compares the referee with pyffish, the Python binding of Fairy-Stockfish.

use std::collections::BTreeMap;

use rungs::games::xiangqi::{Move, Rules, Xiangqi};
use rungs::{Game, Rng};
use serde_json::{Value, json};

use crate::game_checks::random_game;
use crate::oracle;

const SCRIPT: &str = "xiangqi_pyffish.py";

/// The position with no history, and with the other side to move if `flipped`.
fn without_history(game: &Xiangqi, flipped: bool) -> Option<Xiangqi> {
    let fen = game.to_string();
    let side = ["w", "b"][game.turn().index() ^ usize::from(flipped)];
    let fen = format!("{} {side}", fen.split(' ').next().unwrap());
    Xiangqi::read_position(&Rules::default(), &fen).ok()
}

#[test]
#[ignore = "needs pyffish"]
fn legal_moves_agree_over_100_000_positions() {
    let mut ours = BTreeMap::new();
    for seed in 0.. {
        random_game(Xiangqi::new(&Rules::default()), seed, |game| {
            // Mates are compared too. Drawn games are not, because the referee lists no moves for
            // them.
            if game.outcome().is_none_or(|outcome| outcome.termination.ends_with("mate")) {
                let mut moves: Vec<String> =
                    game.legal_moves().iter().map(Move::to_string).collect();
                moves.sort();
                ours.insert(without_history(game, false).unwrap().to_string(), moves);
            }
        });
        if ours.len() >= 100_000 {
            break;
        }
    }
    let questions: Vec<Value> = ours.keys().map(|fen| json!({ "fen": fen })).collect();
    for ((fen, moves), theirs) in ours.iter().zip(oracle::ask(SCRIPT, &questions)) {
        assert_eq!(json!(moves), theirs, "{fen}");
    }
}

#[test]
#[ignore = "needs pyffish"]
fn every_move_that_pyffish_writes_in_wxf_is_read_back() {
    let mut games = Vec::new();
    for seed in 0..8 {
        random_game(Xiangqi::new(&Rules::default()), seed, |game| {
            games.extend((game.plies() % 7 == 0 && game.outcome().is_none()).then(|| game.clone()));
        });
    }
    let question = |game: &Xiangqi| json!({ "fen": game.to_string(), "wxf": true });
    let mut count = 0;
    for (game, theirs) in
        games.iter().zip(oracle::ask(SCRIPT, &Vec::from_iter(games.iter().map(question))))
    {
        for (iccs, wxf) in theirs.as_object().unwrap() {
            let read = game.read_move(wxf.as_str().unwrap()).map(|mv| mv.to_string());
            assert_eq!(read.ok().as_ref(), Some(iccs), "{wxf} in {game}");
            count += 1;
        }
    }
    assert!(count > 2_000, "{count}");
}

/// Whether the move just made gives check or attacks the piece that `reply` moves.
fn checks_or_attacks(game: &Xiangqi, reply: &str) -> bool {
    without_history(game, true)
        .is_none_or(|again| again.legal_moves().iter().any(|mv| mv.to_string()[2..] == reply[..2]))
}

/// Tries to move two pieces back and forth until the position occurs a third time. Unless `any` is
/// set, each move of the first side must give check or attack the piece that replies. The choice of
/// cycles does not depend on our repetition rulings.
fn cycle(start: &Xiangqi, rng: &mut Rng, any: bool) -> Option<(Vec<String>, Xiangqi)> {
    let (mut game, mut moves) = (start.clone(), Vec::<String>::new());
    for ply in 0..8 {
        let word = match ply {
            0 | 1 => rng.pick(&game.legal_moves())?.to_string(),
            _ => format!("{}{}", &moves[ply - 2][2..], &moves[ply - 2][..2]),
        };
        if !any && ply % 2 == 1 && !checks_or_attacks(&game, &word) {
            return None;
        }
        game.play(word.parse().ok()?).ok()?;
        moves.push(word);
    }
    (game.to_string().split(' ').nth(4) == Some("8")).then_some((moves, game))
}

#[test]
#[ignore = "needs pyffish"]
fn repetition_rulings_agree_on_generated_cycles() {
    let (mut rng, mut cycles) = (Rng::new(1), BTreeMap::new());
    for seed in 0.. {
        random_game(Xiangqi::new(&Rules::default()), seed, |game| {
            let start = without_history(game, false).unwrap();
            let any = rng.below(40) == 0;
            if let Some((moves, end)) = (0..40).find_map(|_| cycle(&start, &mut rng, any)) {
                cycles.insert((start.to_string(), moves), end.outcome().unwrap());
            }
        });
        if cycles.len() >= 10_000 {
            break;
        }
    }
    let questions: Vec<Value> =
        cycles.keys().map(|(fen, moves)| json!({ "fen": fen, "moves": moves })).collect();
    let mut counts = BTreeMap::new();
    for (((fen, moves), outcome), theirs) in cycles.iter().zip(oracle::ask(SCRIPT, &questions)) {
        let ours = outcome.winner.map_or("draw", |seat| ["first", "second"][seat.index()]);
        *counts.entry((&*outcome.termination, theirs == ours)).or_insert(0) += 1;
        if theirs != ours {
            println!("{fen} moves {}: we say {ours}, pyffish {theirs}", moves[..4].join(" "));
        }
    }
    // By our ruling, and whether pyffish agrees. docs/xiangqi.md explains the differences.
    let expected = [
        (("perpetual-chase", false), 15),
        (("perpetual-chase", true), 328),
        (("perpetual-check", true), 775),
        (("repetition", false), 74),
        (("repetition", true), 8962),
    ];
    assert_eq!(Vec::from_iter(counts), expected);
}
