//! Engines that we did not write. `.ci/run` installs them.

use std::process::Command;

use super::column;
use crate::support::{Sandbox, read_csv, source};

/// Plays a gauntlet of a built-in bot against `engines`, in which nobody may forfeit.
fn gauntlet(game: &str, games: usize, engines: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let players: String = engines.iter().map(|words| format!(" --engine {words}")).collect();
    let line = format!(
        "match --game {game} --games {games} --tournament gauntlet --out out --engine nodes=1k{players}"
    );
    let all_games = games * engines.len();
    sandbox.rungs(&line).exits(0).says(&format!("DONE: {all_games} games, with 0 forfeits"));
    sandbox
}

/// Checks that pgn-extract reads every game of a run's PGN without a warning.
fn assert_pgn_extract_reads(sandbox: &Sandbox) {
    let mut command = Command::new("pgn-extract");
    command.env("PATH", format!("{}:/usr/games", std::env::var("PATH").unwrap()));
    let output = command
        .args(["--quiet", "--nobadresults"])
        .arg(sandbox.path("out/games.pgn"))
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let games = String::from_utf8_lossy(&output.stdout).matches("[Event ").count();
    assert_eq!(games, sandbox.rows("out/games.csv").len());
}

#[test]
#[ignore = "needs real engines and pgn-extract"]
fn chess_over_uci_and_xboard() {
    let engines = [
        r#"'name="Stock\fish" [x]' cmd=stockfish nodes=200"#,
        "cmd=stockfish tc=1+0.02 timemargin=5000",
        "cmd=ethereal-chess depth=3",
        "cmd=toga2 depth=2",
        "cmd=fairymax proto=xboard depth=2",
        "cmd=sjaakii proto=xboard depth=2",
    ];
    assert_pgn_extract_reads(&gauntlet("chess", 6, &engines));
    assert_pgn_extract_reads(&gauntlet(
        "chess --rules variant=960",
        20,
        &["cmd=stockfish nodes=200", "cmd=ethereal-chess depth=3"],
    ));
}

#[test]
#[ignore = "needs real engines"]
fn xiangqi_over_uci_ucci_and_xboard() {
    let engines = [
        "cmd=fairy-stockfish nodes=200",
        "cmd=fairy-stockfish proto=ucci nodes=200",
        "cmd=fairy-stockfish proto=xboard depth=2",
        "cmd=sjaakii proto=xboard depth=2",
        "cmd=sjaakii proto=uci depth=2",
        "cmd=sjaakii proto=ucci depth=2 random_moves=0.2",
        "cmd=maxqi proto=xboard depth=2",
    ];
    gauntlet("xiangqi", 12, &engines);
    let timed = [
        "proto=ucci tc=1+0.02",
        "proto=ucci st=0.05",
        "proto=xboard tc=1+0.02",
        "proto=xboard st=0.05",
    ];
    let timed = timed.map(|words| format!("cmd=fairy-stockfish timemargin=2000 {words}"));
    gauntlet("xiangqi --max-moves 20", 2, &timed.each_ref().map(String::as_str));
}

#[test]
#[ignore = "needs figrid"]
fn gomoku_over_gomocup() {
    for rule in ["freestyle", "standard"] {
        gauntlet(
            &format!("gomoku --rules rule={rule}"),
            4,
            &["cmd=pbrain-figrid st=0.2 timemargin=5000"],
        );
    }
}

#[test]
#[ignore = "needs Stockfish 15.1"]
fn stockfish_plays_game_for_game_as_it_does_under_fastchess() {
    let sandbox = Sandbox::new();
    for threads in [1, 2] {
        let book = source("examples/openings.epd");
        let players =
            "--each cmd=stockfish --engine name=more nodes=1000 --engine name=less nodes=500";
        let line =
            format!("match --game chess --games 60 --openings '{}' {players}", book.display());
        sandbox.rungs(&format!("{line} --threads {threads} --out {threads}")).exits(0);
    }
    assert!(sandbox.outputs("1") == sandbox.outputs("2"));
    assert!(sandbox.read("1/games.pgn") == sandbox.read("2/games.pgn"));
    let theirs = read_csv(&source("tests/data/fastchess/games.csv"));
    for name in ["first", "winner", "moves"] {
        let their_column: Vec<&str> = theirs.iter().map(|game| &*game[name]).collect();
        assert_eq!(column(&sandbox, "1", name), their_column);
    }
}

#[test]
#[ignore = "needs Stockfish"]
fn stockfish_with_temperature_plays_no_better_for_having_fewer_nodes() {
    let each = "--each cmd=stockfish option.Hash=1 temperature=200 max_loss=600";
    let line =
        format!("match --game chess --games 20 {each} --engine nodes=100 --engine nodes=1000");
    let summary = Sandbox::new().rungs(&format!("{line} --json")).exits(0).json();
    assert!(summary["pairings"][0]["score"].as_f64().unwrap() <= 0.6, "{summary}");
}

#[test]
#[ignore = "needs real engines"]
fn the_doctor_tells_real_engines_apart() {
    let doctor = |game: &str, words: &str| {
        Sandbox::new().rungs(&format!("doctor --game {game} --engine {words}"))
    };
    doctor("chess", "cmd=stockfish").exits(0).says("Stockfish");
    doctor("chess", "cmd=stockfish 'option.Skill Level=1'").exits(1).says("repeatable: PROBLEM");
    doctor("chess", "cmd=stockfish option.Hash=0").exits(2).says("`Hash` cannot be `0`");
    doctor("chess", "cmd=toga2 --move-timeout 2")
        .exits(1)
        .says("legal: ok")
        .says("ignores `nodes`");
    doctor("xiangqi", "cmd=sjaakii proto=xboard").exits(1).says("budgets: PROBLEM");
    doctor("gomoku", "cmd=pbrain-figrid timemargin=5000 --move-timeout 2")
        .exits(1)
        .says("budgets: PROBLEM");
}
