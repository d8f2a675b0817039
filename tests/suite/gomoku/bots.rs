//! Which points the gomoku bots play, and how fair the generated openings are.

use std::collections::BTreeSet;

use rungs::games::gomoku::{Gomoku, Rule, Rules};
use rungs::{Game, Limits, Player, Request, Seat};

use super::{RULES, arrange, makes_five, rules_with};
use crate::game_checks::random_game;
use crate::support::Sandbox;

fn bot(name: &str) -> Box<dyn Player<Gomoku>> {
    Gomoku::bots().iter().find(|bot| bot.name() == name).unwrap().player().unwrap()
}

/// The distinct moves that a bot makes under forty seeds, sorted and with spaces between them.
fn choices(name: &str, game: &Gomoku, nodes: u64) -> String {
    let mut player = bot(name);
    let mut moves = BTreeSet::new();
    for seed in 0..40 {
        let choice = player.choose(game, &Request::new(Limits::nodes(nodes), seed));
        moves.insert(choice.mv.to_string());
    }
    let moves: Vec<String> = moves.into_iter().collect();
    moves.join(" ")
}

#[test]
fn alphabeta_is_legal_on_crowded_boards_and_makes_every_five() {
    let mut player = bot("alphabeta");
    let mut fives = 0;
    for seed in 0..90 {
        let rule = RULES[seed as usize % 3];
        let size = [7, 10, 13][seed as usize / 30];
        random_game(Gomoku::new(&rules_with(rule, size)), seed, |game| {
            if game.outcome().is_some() {
                return;
            }
            let chosen = player.choose(game, &Request::new(Limits::nodes(200), seed)).mv;
            if makes_five(game, chosen) {
                fives += 1;
            } else {
                assert!(!game.legal_moves().into_iter().any(|mv| makes_five(game, mv)), "{game}");
            }
        });
    }
    assert!(fives > 300);
}

#[test]
fn alphabeta_puts_threats_first() {
    let reply = |black, white, nodes| {
        choices("alphabeta", &arrange(Rule::Freestyle, black, white, Seat::First), nodes)
    };
    assert_eq!(reply("d8 h4 i4 j4", "e8 f8 g8 h8", 1), "i8");
    assert_eq!(reply("e4 f4 h4", "f8 g8 h8", 1), "g4");
    assert!("e8 i8".contains(&reply("", "f8 g8 h8", 100)));
    // The four on h8 leads to a four and a three on h11.
    assert_eq!(reply("e8 f8 g8 h9 h10", "d8 c4 d4 e4", 500), "h8");
}

#[test]
fn alphabeta_wins_on_a_point_that_black_may_not_block() {
    // White's four on h9 can be stopped only on h8, which is a double three.
    let game = arrange(Rule::Renju, "f8 g8 i7 j6 h13", "h10 h11 h12", Seat::Second);
    assert_eq!(choices("alphabeta", &game, 3000), "h9");
}

#[test]
fn the_seed_breaks_ties() {
    let game = Gomoku::read_position(&Rules::default(), "h8").unwrap();
    assert_eq!(choices("valuation", &game, 1), "g7 g8 g9 h7 h9 i7 i8 i9");
    assert!(choices("alphabeta", &game, 1000).split(' ').count() >= 4);
}

#[test]
fn the_full_table_prefers_long_runs_then_open_ones_then_its_own() {
    let reply =
        |rule, black, white| choices("valuation", &arrange(rule, black, white, Seat::First), 1);
    assert_eq!(reply(Rule::Freestyle, "d4 e4", "g8 h8"), "c4 f4");
    assert_eq!(reply(Rule::Freestyle, "d4 e4", "c4 g8 h8"), "f8 i8");
    assert_eq!(reply(Rule::Freestyle, "d4 e4 f8", "g8 h8 i8"), "j8");
    assert_eq!(reply(Rule::Freestyle, "d4 e4 f4 h4 i4", ""), "g4");
    assert_eq!(reply(Rule::Standard, "d4 e4 f4 h4 i4", ""), "c4");
}

#[test]
fn the_plain_table_blocks_a_five_before_making_its_own() {
    let reply = |table| {
        let flags = format!("--start a1a3b1b3c1c3d1d3 --bot valuation --set table={table} --json");
        let ran = Sandbox::new().rungs(&format!("position --game gomoku {flags}")).exits(0);
        ran.json()["move"].clone()
    };
    assert_eq!(reply("full"), "e1");
    assert_eq!(reply("plain"), "e3");
}

#[test]
fn generated_openings_favour_neither_seat() {
    const GAMES: u64 = 200;
    let mut player = bot("alphabeta");
    for rule in RULES {
        let mut black_half_points = 0;
        for seed in 0..GAMES {
            let mut game = Gomoku::opening(&rules_with(rule, 15), seed);
            let request = Request::new(Limits::nodes(300), seed);
            while game.outcome().is_none() {
                game.play(player.choose(&game, &request).mv).unwrap();
            }
            black_half_points += match game.outcome().unwrap().winner {
                Some(Seat::First) => 2,
                Some(Seat::Second) => 0,
                None => 1,
            };
        }
        let percent = 100 * black_half_points / (2 * GAMES);
        assert!((38..=62).contains(&percent), "Black scores {percent}% under {rule:?}");
    }
}

#[test]
fn three_thousand_nodes_pass_a_55_percent_bar_against_a_hundred() {
    let text =
        "game = 'gomoku'\n[[rung]]\nnodes = 100\n[[rung]]\nnodes = 3000\n[bar]\nscore = 0.55";
    let sandbox = Sandbox::with_ladder(text);
    sandbox.rungs("run ladder.toml --out run").exits(0);
    assert!(sandbox.rows("run/games.csv").len() <= 200);
}
