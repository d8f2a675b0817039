//! Go: its rules, its records, and GNU Go and KataGo over GTP.

#[cfg(unix)]
mod gtp;
#[cfg(unix)]
pub mod mock;
#[cfg(unix)]
mod settling;
mod sgf;

use std::collections::BTreeSet;
use std::process::Command;

use rungs::games::go::{Go, Rules};
use rungs::{Game, Seat};
use serde_json::{Value, json};

use crate::oracle;
use crate::support::{Row, Sandbox};

const GNU_GO: &str = "cmd=gnugo 'args=--mode gtp --chinese-rules --never-resign'";

/// A bot that speaks JSON, and always passes.
const PASSING_BOT: &str = r#"
while IFS=:, read -r _ id _; do echo "{\"id\":$id,\"move\":\"pass\"}"; done
"#;

/// The game after `moves`, which commas separate, under the default rules on a board of this size.
fn position(size: u8, moves: &str) -> rungs::Result<Go> {
    Go::read_position(&Rules::default().with_size(size), moves)
}

/// All the moves of a game in `games.csv`, those of its opening included.
fn all_moves(row: &Row) -> Vec<&str> {
    row["opening"].split(',').chain(row["moves"].split(' ')).collect()
}

#[test]
fn go_keeps_the_contract_of_a_game() {
    rungs::conformance::check::<Go>(&Rules::default().with_size(7));
}

#[test]
fn ko_and_suicide_are_illegal_and_the_rules_alone_take_every_stone_for_alive() {
    let ko = "B3,C3,C2,D2,C4,D4,A1,E3,D3";
    let refusal = |moves: &str| position(5, moves).unwrap_err().to_string();
    assert!(refusal(&format!("{ko},C3")).contains("repeats"));
    position(5, &format!("{ko},E5,A5,C3")).unwrap();
    assert!(refusal("A2,E5,B1,A1").contains("suicide"));
    let winner = |moves| position(5, moves).unwrap().outcome().unwrap().winner;
    assert_eq!(winner("C3,pass,pass"), Some(Seat::First));
    assert_eq!(winner("C3,A1,pass,pass"), Some(Seat::Second));
}

/// The text is kept from move to move, since a bot that speaks JSON is sent it for each of its own.
#[test]
fn a_position_is_written_as_all_its_moves() {
    let mut game = position(5, "c3 PASS").unwrap();
    for text in ["a1", "pass"] {
        let mv = game.read_move(text).unwrap();
        game.play(mv).unwrap();
    }
    assert_eq!(game.write_position(), "C3,pass,A1,pass");
}

/// The rows of `games.csv` for random games under these rules.
fn random_games(size: u8, superko: &str, games: u32) -> Vec<Row> {
    let sandbox = Sandbox::new();
    let rules = format!("size={size} komi=0 superko={superko}");
    let players = "--engine bot=random --max-moves 200 --tournament self-play";
    let line = format!("match --game go --rules {rules} {players} --games {games} --out out");
    sandbox.rungs(&line).exits(0);
    sandbox.rows("out/games.csv")
}

/// Checks the legal moves and the area count of `game` against sgfmill's `answer`.
fn check_position(game: &Go, answer: &Value) {
    const DEFAULT_KOMI: f64 = 7.5;

    let mut legal: Vec<String> =
        game.legal_moves().into_iter().map(|mv| game.write_move(mv)).collect();
    legal.sort();
    assert_eq!(json!(legal), answer["legal"], "{}", game.write_position());

    let pass = game.read_move("pass").unwrap();
    let mut ended = game.clone();
    while ended.outcome().is_none() {
        ended.play(pass).unwrap();
    }
    assert_eq!(Some(ended.score().unwrap() + DEFAULT_KOMI), answer["lead"].as_f64());
}

#[test]
#[ignore = "needs sgfmill"]
fn legal_moves_and_scores_agree_with_sgfmill() {
    let mut positions = 0;
    let mut banned = 0;
    for (size, superko, games) in [
        (5, "positional", 400),
        (5, "situational", 60),
        (9, "positional", 16),
        (19, "positional", 2),
    ] {
        let is_situational = superko == "situational";
        let rows = random_games(size, superko, games);
        let questions: Vec<Value> =
            rows.iter().map(|row| json!([size, all_moves(row), is_situational])).collect();

        for (row, answers) in rows.iter().zip(oracle::ask("go_sgfmill.py", &questions)) {
            let moves = all_moves(row);
            let mut game = position(size, "").unwrap();
            for (mv, answer) in moves.iter().zip(answers.as_array().unwrap()) {
                assert!(answer["legal"].as_array().unwrap().contains(&json!(mv)), "{moves:?}");
                // `Rules` can be built in code only with positional superko.
                if is_situational {
                    continue;
                }
                check_position(&game, answer);
                positions += 1;
                banned += game.moves_banned_by_superko().len();
                game.play(game.read_move(mv).unwrap()).unwrap();
            }
        }
    }
    println!("{positions} positions, {banned} moves that only superko forbids");
    assert!(positions >= 10_000, "{positions}");
    assert!(banned > 10, "{banned}");
}

#[test]
#[ignore = "needs gnugo and sgfmill"]
fn gnu_go_plays_without_a_forfeit_and_agrees_with_our_scores() {
    let sandbox = Sandbox::new();
    let line = format!(
        "match --game go --rules size=7 komi=9 --games 12 --each {GNU_GO} --out out --json \
         --engine option.level=1 --engine option.level=0 random_moves=0.1"
    );
    let summary = sandbox.rungs(&line).exits(0).json();
    assert_eq!(summary["warnings"], json!([]));
    assert!(summary["pairings"][0]["endings"]["points"].as_u64() > Some(3), "{summary}");
    sandbox.rungs("replay out --threads 1").exits(0);
    assert!(sandbox.read("out/report.html").contains(r#""kind":"go""#));

    let sgf = sandbox.read("out/games.sgf");
    let games: Vec<Value> = sgf.split_inclusive(")\n").map(Value::from).collect();
    let read_by_sgfmill = oracle::ask("go_sgfmill.py", &games);
    for (row, read) in sandbox.rows("out/games.csv").iter().zip(read_by_sgfmill) {
        let winner = match row["winner"].as_str() {
            "first" => Some("b"),
            "second" => Some("w"),
            _ => None,
        };
        assert_eq!(read, json!({ "moves": all_moves(row), "komi": 9.0, "winner": winner }));
    }
}

#[test]
#[ignore = "needs gnugo"]
fn gnu_go_is_examined_timed_and_refused_what_it_cannot_do() {
    let sandbox = Sandbox::new();
    let game = format!("--game go --rules size=5 --engine {GNU_GO}");
    sandbox.rungs(&format!("doctor {game}")).exits(0).says("GNU Go 3.8");
    let play =
        |words: &str| sandbox.rungs(&format!("match {game} {words} --engine bot=random --games 2"));
    play("tc=5 byoyomi=2").exits(0).says("with 0 forfeits");
    play("nodes=100").exits(2).says("options = { level = 3 }");
    play("option.levle=3").exits(2).says("it refuses `levle 3`");
    play("temperature=3").exits(2).says("cannot apply `temperature`");

    // The first engine is told another komi than ours, so its count of the points differs.
    let disputed =
        sandbox.rungs(&format!("match {game} option.komi=0.5 --engine {GNU_GO} --games 8"));
    disputed.exits(0).says("`final_score` differs from ours");
}

#[test]
#[ignore = "needs katago, and a network of its own in RUNGS_KATAGO_MODEL"]
fn katago_plays_by_its_visits_and_replays_with_the_example_settings() {
    let model = std::env::var("RUNGS_KATAGO_MODEL").unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("katago.cfg", include_str!("../../../examples/katago.cfg"));
    let game = "--game go --rules size=7 komi=9";
    let katago = format!("cmd=katago 'args=gtp -config katago.cfg -model {model}'");
    let players = format!("--each {katago} --engine nodes=20 --engine nodes=1");
    let line = format!("match {game} {players} --games 8 --out out --json");
    assert_eq!(sandbox.rungs(&line).exits(0).json()["warnings"], json!([]));
    sandbox.rungs("replay out --threads 1").exits(0);
    let doctor = sandbox.rungs(&format!("doctor {game} --engine {katago} nodes=5"));
    doctor.exits(0).says("budgets change its moves");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_handicap_gives_white_the_move_and_a_point_for_each_stone() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "E5");
    let position = |words: &str| sandbox.rungs(&format!("position --game go --rules {words}"));
    position("size=9 handicap=5").exits(0).says("C3,pass,G7,pass,C7,pass,G3,pass,E5");
    position("size=7 handicap=5").exits(2).says("give at most 4");
    position("size=5 handicap=2").exits(2).says("give at most 1");

    // Black has two stones, and White one, the two points for the handicap and the komi.
    sandbox.write("bot.sh", PASSING_BOT);
    let bots = "--each cmd=sh args=bot.sh proto=json --engine name=a --engine name=b";
    let game = "--game go --rules size=9 handicap=2 --openings file=book.txt";
    sandbox.rungs(&format!("match {game} {bots} --games 2 --out out")).exits(0);
    let sgf = sandbox.read("out/games.sgf");
    assert!(sgf.contains("RE[W+1.5]") && sgf.contains("\n;W[ee];B[];W[])"), "{sgf}");
}

#[test]
#[ignore = "needs gnugo"]
fn handicap_stones_are_where_gnu_go_puts_them() {
    let sandbox = Sandbox::new();
    for (size, most) in [(7, 4), (8, 4), (9, 9), (13, 9), (19, 9)] {
        for stones in 2..=most {
            sandbox.write("commands", format!("boardsize {size}\nfixed_handicap {stones}\n"));
            let mut gnu_go = Command::new("gnugo");
            // Debian installs it among the games, which need not be on the PATH.
            gnu_go.env("PATH", format!("{}:/usr/games", std::env::var("PATH").unwrap()));
            gnu_go.args(["--mode", "gtp", "--gtp-input"]).arg(sandbox.path("commands"));
            let response = String::from_utf8(gnu_go.output().unwrap().stdout).unwrap();
            let theirs: BTreeSet<&str> =
                response.split_whitespace().filter(|word| *word != "=").collect();

            let line = format!("position --game go --rules size={size} handicap={stones} --json");
            let shown = sandbox.rungs(&line).exits(0).json();
            let ours: BTreeSet<&str> =
                shown["position"].as_str().unwrap().split(",pass,").collect();
            assert_eq!(ours, theirs, "{stones} stones on {size}x{size}");
        }
    }
}

#[test]
#[ignore = "needs gnugo, katago, and a network of its own in RUNGS_KATAGO_MODEL"]
fn gnu_go_and_katago_count_handicap_games_with_an_increment_as_we_do() {
    let model = std::env::var("RUNGS_KATAGO_MODEL").unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("katago.cfg", include_str!("../../../examples/katago.cfg"));
    let katago = format!("cmd=katago 'args=gtp -config katago.cfg -model {model}' nodes=1");
    let line = format!(
        "match --game go --rules size=7 handicap=2 --games 4 --each tc=60+2 --engine {katago} \
         --engine {GNU_GO} option.level=1 --json"
    );
    let ran = sandbox.rungs(&line).exits(0);
    assert!(!ran.mentions("score-disputed"), "{ran:?}");
    assert_eq!(ran.json()["pairings"][0]["endings"], json!({ "points": 4 }));
}
