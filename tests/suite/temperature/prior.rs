//! `prior_weight`: the games' own priors, and those that players bring.

use std::fs;

use rungs::games::chess::{self, Chess};
use rungs::games::gomoku::Gomoku;
use rungs::games::prior::Prior;
use rungs::games::xiangqi::{self, Xiangqi};
use rungs::{Bot, Catalog, Choice, Game, Ladder, Levels, Limits, Player, Request, Seat, Settings};

use super::{ladder_of, levels};
use crate::support::{Sandbox, source};

/// The game after `moves` from the usual start.
fn game_after<G: Game>(moves: &str) -> G {
    let mut game = G::new(&G::rules(&mut Settings::default()).unwrap());
    for word in moves.split_whitespace() {
        game.play(game.read_move(word).unwrap()).unwrap();
    }
    game
}

/// The legal move with the highest prior.
fn likeliest<G: Prior>(game: &G) -> G::Move {
    let moves = game.legal_moves();
    let priors = game.priors(&moves);
    moves.into_iter().zip(priors).max_by(|one, other| one.1.total_cmp(&other.1)).unwrap().0
}

fn likeliest_after<G: Prior>(moves: &str) -> String {
    let game = game_after::<G>(moves);
    game.write_move(likeliest(&game))
}

#[test]
fn the_likeliest_moves_are_the_natural_ones() {
    assert_eq!(likeliest_after::<Chess>(""), "e2e4");
    assert_eq!(likeliest_after::<Chess>("e4 e5 Nf3 Qh4"), "f3h4");
    assert!(["h2e2", "b2e2"].contains(&&*likeliest_after::<Xiangqi>("")));
    assert_eq!(likeliest_after::<Gomoku>(""), "h8");
    assert!(["g8", "k8"].contains(&&*likeliest_after::<Gomoku>("h8 h9 i8 a1 j8")));
}

#[test]
fn the_chess_prior_foretells_a_third_of_the_moves_of_games_that_were_not_fitted() {
    let pgn = fs::read_to_string(source("benches/data/lichess-2025-05.pgn")).unwrap();
    let first_games: String =
        pgn.split("[Event").skip(1).take(20).map(|game| format!("[Event{game}")).collect();
    let mut hits = Vec::new();
    Chess::read_book(&chess::Rules::default(), &first_games, &mut |line| {
        let mut game = game_after::<Chess>("");
        for word in line.split_whitespace().skip(2) {
            let mv = game.read_move(word)?;
            hits.push(likeliest(&game) == mv);
            game.play(mv)?;
        }
        Ok(())
    })
    .unwrap();
    assert!(hits.len() > 1000);
    assert!(3 * hits.iter().filter(|&&hit| hit).count() >= hits.len());
}

#[test]
fn an_illegal_move_has_no_prior_and_a_lesser_promotion_next_to_none() {
    let game =
        Chess::read_position(&chess::Rules::default(), "8/P6k/8/8/8/8/8/K7 w - - 0 1").unwrap();
    let moves = ["a7a8q", "a7a8n", "a7a8r", "a1a8"].map(|mv| mv.parse().unwrap());
    let priors = game.priors(&moves);
    assert!(priors[0] > 0.999, "{priors:?}");
    assert_eq!(priors[3], 0.0);
    assert_eq!(game.priors(&moves[3..]), [0.0]);
}

/// Checks that at a temperature that drowns every score, the bot plays its likeliest move as often as
/// the prior's power says.
fn check_bot_follows_prior<G: Prior>(moves: &str) {
    const DRAWS: u64 = 600;
    let game = game_after::<G>(moves);
    let favourite = likeliest(&game);
    let priors = game.priors(&game.legal_moves());
    let highest = priors.iter().copied().fold(0.0, f64::max);
    let chance = highest.powf(1.5) / priors.iter().map(|prior| prior.powf(1.5)).sum::<f64>();

    let mut player = G::bots()[0].player().unwrap();
    let plays_it = |&seed: &u64| {
        let mut request = Request::new(Limits::nodes(5), seed);
        request.temperature = Some(1e9);
        request.prior_weight = Some(1.5);
        player.choose(game.view(game.turn()), &request).mv == favourite
    };
    let count = (0..DRAWS).filter(plays_it).count() as f64;
    let expected = DRAWS as f64 * chance;
    assert!(
        (count - expected).abs() < 4.0 * expected.sqrt(),
        "{}: {count} for {expected}",
        G::NAME
    );
}

#[test]
fn each_searching_bot_plays_by_the_power_of_its_prior() {
    check_bot_follows_prior::<Chess>("e4 e5");
    check_bot_follows_prior::<Xiangqi>("h2e2 h9g7");
    check_bot_follows_prior::<Gomoku>("h8 h9 i8");
}

#[test]
fn a_weight_of_zero_plays_as_no_weight_does() {
    let rung = "nodes = 60, temperature = 200";
    let levels = levels::<Chess>(&format!(
        "{{ name = 'a', {rung} }}, {{ name = 'b', {rung}, prior_weight = 0 }}"
    ));
    for seed in 0..30 {
        let game = levels.new_game(seed);
        let [plain, weighted] =
            ["a", "b"].map(|name| levels.clone().pin(name).unwrap().choose(&game, Seat::First));
        assert_eq!(plain, weighted);
    }
}

#[test]
fn a_key_that_could_do_nothing_is_refused() {
    for (game, rung, message) in [
        ("chess", "nodes = 9, temperature = 5, prior_weight = -1", "`prior_weight`"),
        ("chess", "nodes = 9, prior_weight = 1", "does nothing without a `temperature`"),
        ("battleship", "nodes = 9, temperature = 5, prior_weight = 1", "has no prior"),
        ("gomoku", "bot = 'valuation', prior_weight = 1", "cannot apply `prior_weight`"),
    ] {
        let sandbox =
            Sandbox::with_ladder(&ladder_of(game, &format!("{{ {rung} }}, {{ nodes = 5 }}")));
        sandbox.rungs("run ladder.toml").exits(2).says(message).says("ladder.toml:2");
    }
}

#[test]
fn a_default_reaches_the_rungs_that_have_a_temperature() {
    let parse = |rungs| {
        let text = ladder_of("chess", rungs) + "player = { prior_weight = 2 }";
        Ladder::parse(&text, "a.toml", &Catalog::default())
    };
    let ladder = parse("{ nodes = 5, temperature = 9 }, { nodes = 9 }").unwrap();
    let levels = Levels::<Chess>::new(&ladder).unwrap();
    assert_eq!(levels.all()[0].prior_weight, Some(2.0));
    assert_eq!(levels.all()[1].prior_weight, None);
    assert!(parse("{ nodes = 5 }, { nodes = 9 }").is_err());
}

/// Scores its moves alike, and has a prior only for its fourth.
#[derive(Clone)]
struct OwnPolicy;

impl Player<Xiangqi> for OwnPolicy {
    fn choose(&mut self, game: &Xiangqi, request: &Request) -> Choice<xiangqi::Move> {
        let moves = game.legal_moves();
        let index = request.pick(&vec![0.0; moves.len()], &[0.0, 0.0, 0.0, 7.0]).unwrap();
        Choice::new(moves[index], 0)
    }
}

#[test]
fn a_bot_in_rust_may_have_its_own_prior() {
    let text = ladder_of("xiangqi", "{ nodes = 1 }, { nodes = 2 }")
        + "player = { bot = 'own', temperature = 9, prior_weight = 1 }";
    let parse = |bot| Ladder::parse(&text, "a.toml", &Catalog::default().with_bot(bot));
    let bot = || Bot::new("own", 1, |_| Ok(OwnPolicy));
    assert!(parse(bot().with_temperature()).is_err());

    let levels = Levels::<Xiangqi>::new(&parse(bot().with_prior()).unwrap()).unwrap();
    let game = levels.new_game(1);
    assert_eq!(levels.choose(&game, Seat::First), Some(game.state.legal_moves()[3]));
}

#[test]
fn calibration_turns_the_weight_as_a_dial() {
    let text = ladder_of("chess", "{ prior_weight = 0 }, { prior_weight = 2 }");
    let without_bar = text.split("bar =").next().unwrap();
    let keys = "player = { nodes = 1, temperature = 1e6 }\nbar = { score = 0.55 }";
    let sandbox = Sandbox::with_ladder(&format!("{without_bar}{keys}"));
    let flags = "--dial prior_weight --rungs 3 --tolerance 200 --write new.toml --json";
    let json = sandbox.rungs(&format!("calibrate ladder.toml {flags}")).json();
    assert_eq!(json["calibration"]["dial"], "prior_weight");

    let ladder = Ladder::load(sandbox.path("new.toml")).unwrap();
    let middle = Levels::<Chess>::new(&ladder).unwrap().all()[1].prior_weight.unwrap();
    assert!(0.0 < middle && middle < 2.0);
}

#[cfg(unix)]
mod programs {
    use super::super::engines::{first_moves, scoring};
    use super::*;

    #[test]
    fn an_engine_uses_the_prior_of_the_game() {
        let sandbox = scoring(&[("h2h4", "cp 30"), ("e2e4", "cp 0")]);
        let counts = first_moves(&sandbox, "startpos", "depth=2 temperature=30 prior_weight=2", 20);
        // By the scores alone, it would be played 27% of the time.
        assert!(counts["e2e4"] >= 15, "{counts:?}");
    }

    /// A bot that speaks JSON, scores two first moves alike, and adds `fields` to its reply.
    fn json_bot(fields: &str) -> Sandbox {
        let sandbox = scoring(&[("e2e4", "cp 0")]);
        let script = format!(
            r#"#!/bin/sh
while read -r line; do
  printf '%s\n' "$line" >> requests; id=${{line#*:}}
  echo '{{"id":'${{id%%,*}}',"move":"e2e4","move_scores":{{"e2e4":0,"h2h4":0}}{fields}}}'
done"#
        );
        sandbox.write("engine", script);
        sandbox
    }

    const JSON_WORDS: &str = "proto=json nodes=1 temperature=30 max_loss=9 prior_weight=2";

    #[test]
    fn the_prior_of_a_json_bot_replaces_that_of_the_game() {
        let sandbox = json_bot(r#","move_priors":{"h2h4":0.9}"#);
        assert_eq!(first_moves(&sandbox, "startpos", JSON_WORDS, 10)["h2h4"], 10);
        assert!(sandbox.read("requests").contains(r#""move_priors":true"#));
        assert_eq!(first_moves(&json_bot(""), "startpos", JSON_WORDS, 10)["e2e4"], 10);
    }

    #[test]
    fn a_json_bot_that_sends_logarithms_is_told_so() {
        let players = format!("--engine cmd=./engine {JSON_WORDS} --engine bot=random");
        let ran = json_bot(r#","move_priors":{"h2h4":-2.3}"#)
            .rungs(&format!("match --game chess --games 2 {players}"));
        ran.exits(4).says("not their logarithms");
    }

    #[test]
    fn a_driver_is_sent_the_weight() {
        let sandbox = super::super::keys::driver("temperature|max_loss");
        sandbox.edit("ladder.toml", "max_loss = 300", "max_loss = 300, prior_weight = 1.5");
        sandbox.rungs("doctor ladder.toml").exits(1).says("prior_weight: PROBLEM");
        assert!(sandbox.read("requests").contains(r#""prior_weight":1.5"#));
    }
}
