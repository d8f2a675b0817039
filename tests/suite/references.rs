//! The committed reference results are what the shipped ladders really give.

use std::fs;

use crate::support::{Sandbox, source};

/// The reference that is calibrated again, and not only run again. It is the quickest.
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

#[test]
#[ignore = "takes minutes, and needs the ladders' programs"]
fn every_ladder_reproduces_its_reference() {
    let sandbox = Sandbox::new();
    for name in stems("ladders").into_iter().filter(|name| name != CALIBRATED) {
        let ladder = source(&format!("ladders/{name}.toml"));
        let command = if fs::read_to_string(&ladder).unwrap().contains("[[engine]]") {
            "match"
        } else {
            "run"
        };
        let ran = sandbox.rungs(&format!("{command} '{}' --out {name}", ladder.display()));
        let ran = ran.exits(status_of(&name));
        sandbox.copy(&source(&format!("results/reference/{name}")), "reference");
        if !ran.mentions("not-replayable") {
            assert!(sandbox.outputs(&name) == sandbox.outputs("reference"), "{name} has changed");
        }
        sandbox
            .rungs(&format!(
                "replay '{}' --game 1",
                source("results/reference").join(&name).display()
            ))
            .exits(0);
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
