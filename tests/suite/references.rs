//! The committed reference results are what the shipped ladders really give.

use std::fs;

use crate::support::{Row, Sandbox, read_csv, source};

/// The reference that is calibrated again. It is the quickest.
const CALIBRATED: &str = "gomoku-levels";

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
    let summary = fs::read_to_string(source(&format!("results/reference/{name}/summary.json")));
    match serde_json::from_str::<serde_json::Value>(&summary.unwrap()).unwrap()["verdict"].as_str()
    {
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

/// `cargo bench --bench references` plays all the games.
#[test]
#[ignore = "needs the ladders' programs"]
fn every_ladder_reproduces_the_first_games_of_its_reference() {
    const PAIRS: usize = 2;
    let sandbox = Sandbox::new();
    sandbox.copy(&source("ladders"), "ladders");
    sandbox.copy(&source("examples/connect4"), "examples/connect4");
    sandbox.copy(&source("python/rungs"), "python/rungs");
    for name in stems("ladders") {
        let (file, games) = (format!("ladders/{name}.toml"), format!("games = {}", 2 * PAIRS));
        let text = sandbox.read(&file);
        let shortened =
            text.lines().map(|line| if line.starts_with("games =") { &games } else { line });
        sandbox.write(&file, Vec::from_iter(shortened).join("\n"));
        let command = if text.contains("[[engine]]") { "match" } else { "run" };
        let cap = if text.contains("\ngames =") {
            String::new()
        } else {
            format!("--max-games {}", 2 * PAIRS)
        };
        let ran = sandbox.rungs(&format!("{command} {file} {cap} --out {name}"));
        let first_games = |rows: Vec<Row>| {
            let first =
                rows.into_iter().filter(|row| row["pair"].parse::<usize>().unwrap() <= PAIRS);
            Vec::from_iter(first.map(|row| {
                ["first", "second", "opening", "winner", "moves"].map(|it| row[it].clone())
            }))
        };
        let reference = source(&format!("results/reference/{name}"));
        let [ours, stored] =
            [sandbox.rows(&format!("{name}/games.csv")), read_csv(&reference.join("games.csv"))]
                .map(first_games);
        assert!(
            ours.len() == stored.len() && (ours == stored || ran.mentions("not-replayable")),
            "{name}"
        );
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
