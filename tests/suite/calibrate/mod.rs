//! `rungs calibrate`, mostly on a driver whose players' true strengths are known.
#![cfg(unix)]

mod dials;
mod files;
mod outcomes;
mod people;
mod proof;
mod resuming;

use serde_json::Value;

use crate::support::Sandbox;

/// Each side wins in proportion to its strength. The first argument is a formula for the strength
/// in the nodes `n`, the depth `d`, the option `o` and the whole part `t` of the temperature. Ten
/// times the strength is 400 Elo.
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

/// A sandbox whose `ladder.toml` has this lowest and highest rung, with strengths from `formula`.
fn synthetic(formula: &str, [low, high]: [&str; 2]) -> Sandbox {
    let sandbox = Sandbox::with_ladder(&format!(
        "game = \"driver\"\n[driver]\ncmd = \"sh\"\nargs = [\"game.sh\", \"{formula}\"]\n\
         [[rung]]\n{low}\n[[rung]]\n{high}\n[bar]\nscore = 0.6\n"
    ));
    sandbox.write("game.sh", DRIVER);
    sandbox
}

/// A ladder that spans 800 Elo, at 400 for each tenfold increase in the budget.
fn smooth() -> Sandbox {
    synthetic("n", ["nodes = 100", "nodes = 10_000"])
}

const CALIBRATE: &str = "calibrate ladder.toml --write new.toml --out out";

fn budgets(json: &Value) -> Vec<f64> {
    let rungs = json["calibration"]["rungs"].as_array().unwrap();
    rungs.iter().map(|rung| rung["budget"].as_f64().unwrap()).collect()
}

/// Asserts that the true ratings of `strengths` are within three tolerances of the `wanted` ones.
#[track_caller]
fn assert_rated(strengths: &[f64], zero: f64, wanted: &[f64]) {
    let ratings: Vec<f64> =
        strengths.iter().map(|strength| 400.0 * (strength / zero).log10()).collect();
    assert_eq!(ratings.len(), wanted.len());
    assert!(
        ratings.iter().zip(wanted).all(|(elo, wanted)| (elo - wanted).abs() < 60.0),
        "{ratings:?}"
    );
}
