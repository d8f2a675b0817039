//! The committed reference results are what the shipped ladders really give.

use std::fs;

use crate::support::{Sandbox, source};

/// The names of the files or folders in a folder of the repository, without their extensions.
fn stems(folder: &str) -> Vec<String> {
    let paths = fs::read_dir(source(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut stems: Vec<String> =
        paths.map(|path| path.file_stem().unwrap().display().to_string()).collect();
    stems.sort();
    stems
}

#[test]
fn every_ladder_has_a_reference_whose_outputs_follow_from_its_journal() {
    assert_eq!(stems("ladders"), stems("results/reference"));
    let sandbox = Sandbox::new();
    for name in stems("ladders") {
        sandbox.copy(&source(&format!("results/reference/{name}")), &name);
        let committed = sandbox.outputs(&name);
        fs::remove_file(sandbox.path(&name).join("games.csv")).unwrap();
        sandbox.rungs(&format!("report {name}"));
        assert!(sandbox.outputs(&name) == committed, "{name}");
    }
}

#[test]
#[ignore = "takes minutes, and needs the ladders' programs"]
fn every_ladder_gives_its_reference_again() {
    let sandbox = Sandbox::new();
    for name in stems("ladders") {
        let ladder = source(&format!("ladders/{name}.toml"));
        let command = if fs::read_to_string(&ladder).unwrap().contains("[[engine]]") {
            "match"
        } else {
            "run"
        };
        let ran = sandbox.rungs(&format!("{command} '{}' --out {name}", ladder.display()));
        assert!(matches!(ran.status, Some(0 | 1 | 3)), "{name}: {ran:?}");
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
