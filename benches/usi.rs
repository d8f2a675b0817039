//! Plays Fairy-Stockfish against another USI engine at shogi, with an increment, and counts forfeits.
//!
//! `RUNGS_USI_ENGINE` has the other engine's words, as after `--engine`. `RUNGS_PYTHON` is a Python
//! with pyffish. The two clocks differ, so that it matters which of them an engine reads.
//!
//! YaneuraOu needs `option.NetworkDelay=0 option.NetworkDelay2=600` for so short a clock.

use std::env;
use std::path::Path;
use std::process::Command;

const GAMES: u64 = 200;

const FAIRY_STOCKFISH: [&str; 4] =
    ["name=fairy", "cmd=fairy-stockfish", "tc=2+0.05", "option.Move Overhead=100"];

/// YaneuraOu takes at least 100 ms for a move.
const OTHER_CLOCK: &str = "tc=0.6+0.15";

const ADJUDICATION: &str = "--resign score=600 movecount=2 twosided=true --max-moves 30";

fn main() {
    let variable = |name: &str| env::var(name).unwrap_or_else(|_| panic!("set {name}"));
    let other_engine = variable("RUNGS_USI_ENGINE");
    let python = format!("cmd={}", variable("RUNGS_PYTHON"));
    let referee = Path::new(env!("CARGO_MANIFEST_DIR")).join("python/rungs/variants.py");

    let folder = tempfile::tempdir().unwrap();
    let flags = format!(
        "--json --quiet --threads 1 --games {GAMES} {ADJUDICATION} \
         --engine name=other {OTHER_CLOCK} {other_engine}"
    );
    let output = Command::new(env!("CARGO_BIN_EXE_rungs"))
        .args(["match", "--referee", "variant=shogi", &python])
        .arg(format!("args='{}'", referee.display()))
        .arg("--engine")
        .args(FAIRY_STOCKFISH)
        .args(flags.split_whitespace())
        .arg("--out")
        .arg(folder.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let pairing = &summary["pairings"][0];
    println!(
        "{} games, {} forfeits: {}",
        pairing["games"], pairing["forfeits"], pairing["endings"]
    );
    if pairing["forfeits"] != 0 {
        println!("MISSED. The transcripts are in {}", folder.keep().join("forfeits").display());
    }
}
