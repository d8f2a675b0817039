//! `rungs calibrate`, mostly on a driver whose players' true strengths are known.
#![cfg(unix)]

mod advice;
mod anchors;
mod dials;
mod files;
mod outcomes;
mod people;
mod proof;
mod ratings;
mod resuming;
mod retuning;

use serde_json::Value;

use crate::support::Sandbox;

/// Each side wins in proportion to its strength. The first argument is a formula for the strength
/// in the nodes `n`, the depth `d`, the option `o` and the whole part `t` of the temperature. Ten
/// times the strength is 400 Elo. A second argument replaces the moves of every game.
const DRIVER: &str = r#"
number() { case $2 in *\"$1\":[0-9]*) v=${2#*\"$1\":}; v=${v%%[!0-9]*} ;; *) v=0 ;; esac; }
strength() { number nodes "$2"; n=$v; number depth "$2"; d=$v; number o "$2"; o=$v
  number temperature "$2"; t=$v; s=$(($1)); }
while read -r line; do
  number id "$line"; id=$v; number opening_seed "$line"; seed=$v
  strength "$1" "${line%\"second\"*}"; first=$s; strength "$1" "${line#*\"second\"}"
  roll=$(((seed >> 24 * (first > s)) % 16777216 * (first + s) / 16777216))
  if [ $roll -lt $first ]; then winner=first; else winner=second; fi
  echo "{\"id\":$id,\"winner\":\"$winner\",\"plies\":80,\"moves\":\"${2:-$seed $first $s}\"}"
done
"#;

const CALIBRATE: &str = "calibrate ladder.toml --write new.toml --out out";

/// Ends a search after one short round, which is enough to get a file. The status is then 3.
const ONE_ROUND: &str = "--max-games 12";

/// A sandbox whose `ladder.toml` has rungs with these lines, and strengths from `formula`.
fn synthetic<const N: usize>(formula: &str, rungs: [&str; N]) -> Sandbox {
    let mut ladder =
        format!("game = \"driver\"\n[driver]\ncmd = \"sh\"\nargs = [\"game.sh\", \"{formula}\"]\n");
    for rung in rungs {
        ladder += &format!("[[rung]]\n{rung}\n");
    }
    ladder += "[bar]\nscore = 0.6\n";

    let sandbox = Sandbox::with_ladder(&ladder);
    sandbox.write("game.sh", DRIVER);
    sandbox
}

/// A ladder that spans 800 Elo, at 400 for each tenfold increase in the budget.
fn smooth() -> Sandbox {
    synthetic("n", ["nodes = 100", "nodes = 10_000"])
}

/// Multiplies the strength of the rung named `top` by `factor`. The players of a search go by their
/// settings, so only the confirmation sees the change.
fn strengthen_top_rung(sandbox: &Sandbox, factor: u32) {
    let change = format!("s=$(($1)); case $2 in *'\"top\"'*) s=$(({factor} * s));; esac; }}");
    sandbox.edit("game.sh", "s=$(($1)); }", &change);
}

/// The rungs of `new.toml`, as the TOML has them.
fn written_rungs(sandbox: &Sandbox) -> Vec<Value> {
    let file: Value = toml::from_str(&sandbox.read("new.toml")).unwrap();
    file["rung"].as_array().unwrap().clone()
}

/// The first dial's value at each rung, from the output of `--json`.
fn budgets(json: &Value) -> Vec<f64> {
    let rungs = json["calibration"]["rungs"].as_array().unwrap();
    rungs.iter().map(|rung| rung["budget"].as_f64().unwrap()).collect()
}

/// Asserts that the true ratings of `strengths` are within three tolerances of the `wanted` ones. The
/// strength `zero` is rated 0.
#[track_caller]
fn assert_rated(strengths: &[f64], zero: f64, wanted: &[f64]) {
    let ratings: Vec<f64> =
        strengths.iter().map(|strength| 400.0 * (strength / zero).log10()).collect();
    assert_eq!(ratings.len(), wanted.len());
    for (elo, wanted) in ratings.iter().zip(wanted) {
        assert!((elo - wanted).abs() < 60.0, "{ratings:?}");
    }
}
