//! The ratings of a run, in its own report and from its files.

use serde_json::Value;

use super::player;
use crate::support::Sandbox;

const NAMES: [&str; 7] = ["=1+1", "'=1+1", "<script>", "say \"a, b\"", "象棋大师", "-1", "first"];

/// A finished match between players of awkward names, in `out`, and its summary.
fn awkward_match() -> (Sandbox, Value) {
    let entry = |(name, nodes): (&&str, u32)| {
        format!("[[engine]]\nname = {}\nnodes = {}\n", Value::from(*name), 10 * nodes)
    };
    let engines: String = NAMES.iter().zip(1..).map(entry).collect();
    let sandbox = Sandbox::with_ladder(&format!("game = \"chess\"\ngames = 2\n{engines}"));
    let summary = sandbox.rungs("match ladder.toml --out out --json").exits(0).json();
    (sandbox, summary)
}

#[test]
fn a_run_is_rated_alike_from_its_files_whatever_its_names() {
    let (sandbox, summary) = awkward_match();
    let from_csv = sandbox.rungs("rate out --json --anchor =1+1=0").exits(0).json();
    let from_pgn = sandbox.rungs("rate out/games.pgn --json --anchor =1+1=0").exits(0).json();
    assert_eq!(from_csv["first_seat_score"], summary["first_seat_score"]);
    for name in NAMES {
        for field in ["elo", "elo_error", "elo_is_bound"] {
            assert_eq!(player(&from_csv, name)[field], player(&summary, name)[field], "{name}");
        }
        assert_eq!(player(&from_pgn, name)["elo"], player(&summary, name)["elo"]);
    }
    for (file, column) in [("out/games.csv", "first"), ("out/pairings.csv", "a")] {
        assert!(sandbox.read(file).starts_with('\u{feff}'), "Excel needs the mark for Chinese");
        assert!(sandbox.rows(file).iter().all(|row| !row[column].starts_with(['=', '-'])));
    }
    sandbox.rungs("report out").says("Score against").says("Ratings are relative to `=1+1` at 0");
}

#[test]
#[ignore = "needs Python with pandas"]
fn pandas_loads_the_files_as_they_are() {
    let (sandbox, _) = awkward_match();
    let script = "import json, pandas\n\
        games, steps = pandas.read_csv('out/games.csv'), pandas.read_csv('out/pairings.csv')\n\
        games.to_csv('saved.csv')\n\
        kinds = [games.pairing, games.seed, games.counted, steps.pairing, steps.score]\n\
        print(json.dumps([list(games['first'].unique()), [c.dtype.kind for c in kinds]]))";
    let mut python =
        std::process::Command::new(std::env::var("RUNGS_PYTHON").unwrap_or("python3".into()));
    let output = python.args(["-c", script]).current_dir(sandbox.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let names = ["'=1+1", "''=1+1", NAMES[2], NAMES[3], NAMES[4], "'-1", "first"];
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(found, serde_json::json!([names, ["i", "i", "b", "i", "f"]]));
    assert_eq!(sandbox.rungs("rate saved.csv").exits(0).stdout, sandbox.rungs("rate out").stdout);
}

#[test]
fn an_anchor_shifts_the_ratings_of_a_stored_run() {
    let bar = "score = 0.6\nrule = \"observed\"\ngames = 4";
    let sandbox = Sandbox::with_ladder(&crate::support::ladder(&[20, 60], bar));
    let before = sandbox.rungs("run ladder.toml --out out --json").json();
    sandbox.edit("ladder.toml", "nodes = 60", "nodes = 60\nanchor = 1500");
    sandbox.rungs("run ladder.toml --out out").says("Ratings are relative to `60 nodes` at 1500");
    let after = sandbox.rungs("report out --json").json();
    let elo = |summary: &Value, name| player(summary, name)["elo"].as_f64().unwrap();
    assert!((elo(&after, "20 nodes") + elo(&before, "60 nodes") - 1500.0).abs() < 0.011);
    assert_eq!(player(&after, "20 nodes")["elo_error"], player(&before, "60 nodes")["elo_error"]);
    assert_eq!(player(&after, "60 nodes")["anchored"], true);

    sandbox.edit("out/manifest.json", "1500.0", "1e308");
    assert!(elo(&sandbox.rungs("report out --json").json(), "20 nodes").abs() < 1e6);
}

#[test]
fn a_ladders_games_are_rated_without_the_bias_of_early_stopping_as_in_its_own_report() {
    let sandbox = Sandbox::new();
    sandbox.copy(&crate::support::source("results/reference/gomoku-levels"), "out");
    let own = sandbox.rungs("report out --json").exits(0).json();
    let top_of_report = own["players"][7]["elo"].as_f64().unwrap();
    let top =
        |line: &str| sandbox.rungs(line).exits(0).json()["players"][0]["elo"].as_f64().unwrap();
    assert!((top("rate out --json") - top_of_report).abs() < 0.05);

    sandbox.write("copy.csv", sandbox.read("out/games.csv"));
    assert!(top("rate copy.csv --json") > top_of_report + 10.0);
}
