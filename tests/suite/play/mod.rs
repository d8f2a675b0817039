//! `rungs play` and the WebAssembly example. `.ci/run` runs these in a network namespace of their own.

mod crowd;
mod page;
mod served;
mod server;
mod tab;
mod whole_games;

use std::io::BufWriter;
use std::process::{Command, Stdio};

use crate::support::{Row, read_csv, source};

/// The path of one of the ladder files that the repository has.
fn shipped_ladder(name: &str) -> String {
    source(&format!("ladders/{name}.toml")).display().to_string()
}

#[test]
#[ignore = "needs Node, and the module's path in RUNGS_WASM"]
fn the_webassembly_levels_play_reference_games_move_for_move() {
    let module = std::env::var("RUNGS_WASM").unwrap();
    for (name, stride) in
        [("chess-levels", 1), ("xiangqi-levels", 13), ("gomoku-levels", 13), ("battleship", 13)]
    {
        let all_games = read_csv(&source(&format!("results/reference/{name}/games.csv")));
        let games: Vec<&Row> = all_games.iter().step_by(stride).collect();

        let mut node = Command::new("node")
            .arg(source("tests/web/replay.mjs"))
            .arg(&module)
            .arg(shipped_ladder(name))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        serde_json::to_writer(BufWriter::new(node.stdin.take().unwrap()), &games).unwrap();

        let played = String::from_utf8(node.wait_with_output().unwrap().stdout).unwrap();
        assert!(played.lines().eq(games.iter().map(|game| &game["moves"])), "{name}");
    }
}

#[test]
#[ignore = "needs Node, and the module's path in RUNGS_WASM"]
fn the_webassembly_levels_adapt_as_the_test_vectors_say() {
    let output = Command::new("node")
        .arg(source("tests/web/adapt.mjs"))
        .arg(std::env::var("RUNGS_WASM").unwrap())
        .arg(shipped_ladder("chess-levels"))
        .arg(source("src/export/vectors.json"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
