use std::collections::BTreeSet;

use rungs::games::gomoku::{Gomoku, Rule, Rules};
use rungs::{Game, Limits, Request};

use super::{RULES, arrange, rules_with};
use crate::game_checks::random_game;
use crate::support::Sandbox;

const ALPHABETA: usize = 0;
const VALUATION: usize = 1;

/// The moves that a bot makes under forty seeds.
fn choices(bot: usize, game: &Gomoku, nodes: u64) -> String {
    let mut player = Gomoku::bots()[bot].player().unwrap();
    let choose =
        |seed| player.choose(game, &Request::new(Limits::nodes(nodes), seed)).mv.to_string();
    Vec::from_iter((0..40).map(choose).collect::<BTreeSet<_>>()).join(" ")
}

#[test]
fn alphabeta_is_legal_on_crowded_boards_and_makes_every_five() {
    let (mut fives, mut player) = (0, Gomoku::bots()[ALPHABETA].player().unwrap());
    for seed in 0..90 {
        let rules = rules_with(RULES[seed as usize % 3], [7, 10, 13][seed as usize / 30]);
        random_game(Gomoku::new(&rules), seed, |game| {
            let wins = |mv| {
                let mut next = game.clone();
                next.play(mv).unwrap();
                next.outcome().is_some_and(|outcome| outcome.termination == "five")
            };
            if game.outcome().is_none() {
                let mv = player.choose(game, &Request::new(Limits::nodes(200), seed)).mv;
                assert_eq!(wins(mv), game.legal_moves().into_iter().any(wins), "{game}");
                fives += u32::from(wins(mv));
            }
        });
    }
    assert!(fives > 300);
}

#[test]
fn alphabeta_puts_threats_first() {
    let reply = |black, white, nodes| {
        choices(ALPHABETA, &arrange(Rule::Freestyle, black, white, "Black"), nodes)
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
    let game = arrange(Rule::Renju, "f8 g8 i7 j6 h13", "h10 h11 h12", "White");
    assert_eq!(choices(ALPHABETA, &game, 3000), "h9");
}

#[test]
fn the_seed_breaks_ties() {
    let game = Gomoku::read_position(&Rules::default(), "h8").unwrap();
    assert_eq!(choices(VALUATION, &game, 1), "g7 g8 g9 h7 h9 i7 i8 i9");
    assert!(choices(ALPHABETA, &game, 1000).split(' ').count() >= 4);
}

#[test]
fn the_full_table_prefers_long_runs_then_open_ones_then_its_own() {
    let reply = |rule, black, white| choices(VALUATION, &arrange(rule, black, white, "Black"), 1);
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
        Sandbox::new().rungs(&format!("position --game gomoku {flags}")).exits(0).json()["move"]
            .take()
    };
    assert_eq!(["full", "plain"].map(reply), ["e1", "e3"]);
}

#[test]
fn generated_openings_favour_neither_seat() {
    for rule in RULES {
        let mut player = Gomoku::bots()[ALPHABETA].player().unwrap();
        let half_points = (0..200).map(|seed| {
            let mut game = Gomoku::opening(&rules_with(rule, 15), seed);
            while game.outcome().is_none() {
                game.play(player.choose(&game, &Request::new(Limits::nodes(300), seed)).mv)
                    .unwrap();
            }
            game.outcome().unwrap().winner.map_or(1, |seat| 2 - 2 * seat.index())
        });
        let percent = half_points.sum::<usize>() / 4;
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
