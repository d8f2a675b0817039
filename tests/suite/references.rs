//! The committed reference results are what the shipped ladders really give.

use std::fs;

use serde_json::Value;

use crate::support::{Row, Sandbox, read_csv, source};

/// The reference that is calibrated again. It is the quickest.
const CALIBRATED: &str = "gomoku-levels";

/// How many pairs of each pairing are played again.
const PAIRS: usize = 2;

/// The names of the files or folders in a folder of the repository, without their extensions.
fn stems(folder: &str) -> Vec<String> {
    let paths = fs::read_dir(source(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut stems: Vec<String> =
        paths.map(|path| path.file_stem().unwrap().display().to_string()).collect();
    stems.sort();
    stems
}

/// The exit status that goes with a reference's verdict.
fn status_of(name: &str) -> i32 {
    let path = source(&format!("results/reference/{name}/summary.json"));
    let summary: Value = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    match summary["verdict"].as_str() {
        None | Some("pass") => 0,
        Some("fail") => 1,
        Some(_) => 3,
    }
}

#[test]
fn every_ladder_has_a_reference_whose_outputs_follow_from_its_journal() {
    assert_eq!(stems("ladders"), stems("results/reference"));
    let sandbox = Sandbox::new();
    for name in stems("ladders") {
        sandbox.copy(&source(&format!("results/reference/{name}")), &name);
        let committed = sandbox.outputs(&name);
        fs::remove_file(sandbox.path(&name).join("games.csv")).unwrap();
        sandbox.rungs(&format!("report {name}")).exits(status_of(&name));
        assert!(sandbox.outputs(&name) == committed, "{name}");
    }
}

/// The command that plays only the first pairs of a ladder or match `file`. A fixed number of games
/// in the file is lowered to fit.
fn command_for_first_pairs(sandbox: &Sandbox, file: &str) -> String {
    let games = 2 * PAIRS;
    let text = sandbox.read(file);
    let games_line = format!("games = {games}");
    let shortened: Vec<&str> = text
        .lines()
        .map(|line| if line.starts_with("games =") { &games_line } else { line })
        .collect();
    sandbox.write(file, shortened.join("\n"));

    let command = if text.contains("[[engine]]") { "match" } else { "run" };
    if text.contains("\ngames =") {
        format!("{command} {file}")
    } else {
        format!("{command} {file} --max-games {games}")
    }
}

/// The players, opening, winner and moves of the games in the first pairs of each pairing.
fn first_games(rows: &[Row]) -> Vec<[String; 5]> {
    let columns = ["first", "second", "opening", "winner", "moves"];
    let first_rows = rows.iter().filter(|row| row["pair"].parse::<usize>().unwrap() <= PAIRS);
    first_rows.map(|row| columns.map(|column| row[column].clone())).collect()
}

/// `cargo bench --bench references` plays all the games.
#[test]
#[ignore = "needs the ladders' programs"]
fn every_ladder_reproduces_the_first_games_of_its_reference() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("ladders"), "ladders");
    sandbox.copy(&source("examples/connect4"), "examples/connect4");
    sandbox.copy(&source("examples/levels"), "examples/levels");
    sandbox.copy(&source("python/rungs"), "python/rungs");
    for name in stems("ladders") {
        let command = command_for_first_pairs(&sandbox, &format!("ladders/{name}.toml"));
        let ran = sandbox.rungs(&format!("{command} --out {name}"));

        let reference = source(&format!("results/reference/{name}"));
        let played = first_games(&sandbox.rows(&format!("{name}/games.csv")));
        let stored = first_games(&read_csv(&reference.join("games.csv")));
        assert_eq!(played.len(), stored.len(), "{name}");
        assert!(played == stored || ran.mentions("not-replayable"), "{name}");
        sandbox.rungs(&format!("replay '{}' --game 1", reference.display())).exits(0);
    }
}

#[test]
#[ignore = "takes minutes"]
fn a_calibration_reproduces_its_reference() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("ladders"), "ladders");
    sandbox.copy(&source("examples/levels"), "examples/levels");
    sandbox.copy(&source(&format!("results/reference/{CALIBRATED}")), "reference");
    let ladder = sandbox.read(&format!("ladders/{CALIBRATED}.toml"));
    let command = ladder.split("From `rungs ").nth(1).unwrap().split('`').next().unwrap();
    sandbox
        .rungs(&format!("{command} --write ladders/{CALIBRATED}.toml --force --out out"))
        .exits(status_of(CALIBRATED));
    for file in ["calibration.json", "curve.csv"] {
        assert_eq!(
            sandbox.read(&format!("out/{file}")),
            sandbox.read(&format!("reference/{file}"))
        );
    }
    assert!(sandbox.outputs("out") == sandbox.outputs("reference"));
}
