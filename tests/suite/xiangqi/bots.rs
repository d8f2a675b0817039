//! Which moves the xiangqi bots choose, and how their settings change that.

use std::collections::BTreeSet;

use rungs::games::xiangqi::{Move, Rules, Xiangqi};
use rungs::{Choice, Game, Limits, Request};
use serde_json::{Value, json};

use crate::game_checks::{play, random_game};
use crate::support::{Sandbox, ladder};

fn choose(bot: &str, game: &Xiangqi, limits: Limits, seed: u64) -> Choice<Move> {
    let bots = Xiangqi::bots();
    let mut player = bots.iter().find(|known| known.name() == bot).unwrap().player().unwrap();
    player.choose(game, &Request::new(limits, seed))
}

/// The moves that a bot makes under twenty seeds.
fn choices(bot: &str, game: &Xiangqi, limits: Limits) -> BTreeSet<String> {
    (0..20).map(|seed| choose(bot, game, limits, seed).mv.to_string()).collect()
}

fn move_set(moves: &str) -> BTreeSet<String> {
    moves.split(' ').map(String::from).collect()
}

/// The move in ICCS that has the files of `mv` reversed, `a` for `i` and so on.
fn mirror_image(mv: &str) -> String {
    let mirror = |byte: u8| if byte.is_ascii_lowercase() { b'a' + (b'i' - byte) } else { byte };
    mv.bytes().map(mirror).map(char::from).collect()
}

#[test]
fn the_seed_breaks_only_exact_ties() {
    // Either chariot wins the soldier, to the same score. Every other move is worse.
    let mirrored: Xiangqi = play(&Rules::default(), "4k4/9/4b4/9/9/R3p3R/9/9/4A4/4K4 w", "");
    assert_eq!(choices("minimax", &mirrored, Limits::depth(1)), move_set("a4e4 i4e4"));

    // Only one move wins the chariot, though a shallow bound on many others equals its score.
    let hanging: Xiangqi = play(&Rules::default(), "3aka3/9/9/r8/9/9/9/9/R3A4/3AK4 w", "");
    for bot in ["minimax", "alphabeta"] {
        assert_eq!(choices(bot, &hanging, Limits::depth(2)), move_set("a1a6"));

        // The start position is symmetrical, so the mirror image of a best move is also best.
        let best = choices(bot, &Xiangqi::new(&Rules::default()), Limits::depth(1));
        assert_eq!(best, best.iter().map(|mv| mirror_image(mv)).collect());
    }
}

/// Whether the legal move `mv` wins by checkmate or stalemate.
fn mates(game: &Xiangqi, mv: Move) -> bool {
    let mut next = game.clone();
    next.play(mv).unwrap();
    next.outcome().is_some_and(|outcome| outcome.termination.ends_with("mate"))
}

#[test]
fn both_bots_find_a_win_in_one_wherever_there_is_one() {
    let mut found = 0;
    for seed in 0..60 {
        random_game(Xiangqi::new(&Rules::default()), seed, |game| {
            if !game.legal_moves().into_iter().any(|mv| mates(game, mv)) {
                return;
            }
            found += 1;
            for bot in ["minimax", "alphabeta"] {
                let choice = choose(bot, game, Limits::depth(2), seed);
                assert!(mates(game, choice.mv), "{bot} in {game}");
            }
        });
    }
    assert!(found > 30);
}

#[test]
fn an_unfinished_iteration_improves_on_the_last_finished_one() {
    let mut improvements = 0;
    for seed in 0..40 {
        let game = Xiangqi::opening(&Rules::default(), seed);
        let shallow = choose("alphabeta", &game, Limits::depth(2), 1);
        let deep = choose("alphabeta", &game, Limits::depth(3), 1);

        let mut one_node_short = Limits::depth(3);
        one_node_short.nodes = Some(deep.nodes - 1);
        let unfinished = choose("alphabeta", &game, one_node_short, 1);
        assert_eq!(unfinished.depth, Some(2));
        if unfinished.mv == deep.mv && unfinished.mv != shallow.mv {
            improvements += 1;
        }
    }
    assert!(improvements >= 5);
}

#[test]
fn a_bot_breaks_off_a_chase_that_would_lose() {
    let start = "3k5/4a4/c8/9/9/9/9/9/1R7/5K3 w";
    let cycle = "b1a1 a7b7 a1b1 b7a7 b1a1 a7b7";
    let game: Xiangqi = play(&Rules::default(), start, cycle);
    assert!(!choices("alphabeta", &game, Limits::depth(2)).contains("a1b1"));

    // If the chase goes on, the side that is chased completes the repetition, to win.
    let game: Xiangqi = play(&Rules::default(), start, &format!("{cycle} a1b1"));
    assert_eq!(choices("alphabeta", &game, Limits::depth(2)), move_set("b7a7"));
}

/// A JSON object that gives every piece the same `value`.
fn same_for_every_piece(value: Value) -> Value {
    let pieces =
        ["general", "advisor", "elephant", "horse", "chariot", "cannon", "soldier", "null"];
    pieces.into_iter().map(|name| (name, value.clone())).collect()
}

#[test]
fn piece_points_from_a_file_steer_the_bot_in_either_layout() {
    let zero = same_for_every_piece(json!(0));
    let flat = same_for_every_piece(json!(vec![[0; 9]; 10]));
    // Tables that reward only a chariot on file i of one row.
    let prize = |row: usize| {
        let mut tables = flat.clone();
        tables["chariot"][row][8] = json!(500);
        tables
    };

    let sandbox = Sandbox::new();
    sandbox.write("totals.json", json!({ "black": flat, "red": prize(7) }).to_string());
    let offsets = json!({
        "black_base": zero, "black_position": flat,
        "red_base_offsets": zero, "red_position_offsets": prize(2),
    });
    sandbox.write("offsets.json", offsets.to_string());
    for file in ["totals.json", "offsets.json"] {
        let line = format!("position --game xiangqi --depth 1 --set piece_points={file} --json");
        assert_eq!(sandbox.rungs(&line).exits(0).json()["move"], "i0i2");
    }
}

#[test]
fn every_key_width_plays_the_same_games_while_nothing_collides() {
    let sandbox = Sandbox::new();
    let outputs_with = |bits: u32| {
        let text = ladder(&[200, 2000], "score = 0.6\nrule = 'observed'\ngames = 6");
        sandbox.write("ladder.toml", format!("{text}[player]\nhash_bits = {bits}"));
        sandbox.rungs(&format!("run ladder.toml --out {bits}")).exits(0);
        assert!(sandbox.read(&format!("{bits}/manifest.json")).contains(&format!("\"{bits}\"")));
        sandbox.outputs(&bits.to_string())
    };
    let usual = outputs_with(64);
    assert!(outputs_with(32) == usual);
    assert!(outputs_with(128) == usual);
}
