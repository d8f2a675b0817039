//! Tunings of a driver whose best values are known.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::engines::script;
use crate::support::Sandbox;

/// A side loses a point in a hundred for each unit that its `x` is from 70, and ignores `unused`.
/// The shell code `hook` sees `$a` and `$b`, which are the two sides' `x`, and may change `$moves`.
fn sandbox_with_driver(hook: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let body = format!(
        r#"number() {{ rest=${{rest#*\"$1\":}}; n=${{rest%%[!0-9]*}}; }}
while read -r rest; do
  number id; id=$n; number opening_seed; seed=$n; number x; a=$n; number x; b=$n
  echo "$seed" >> seeds
  moves="$seed $a $b"
  {hook}
  lead=$(( (b > 70 ? b - 70 : 70 - b) - (a > 70 ? a - 70 : 70 - a) ))
  winner=second; [ $((seed % 100)) -lt $((50 + lead)) ] && winner=first
  echo "{{\"id\":$id,\"winner\":\"$winner\",\"moves\":\"$moves\"}}"
done"#
    );
    script(&sandbox, "driver", &body);
    sandbox.write("p.txt", "x, int, 30, 0, 100\nunused, float, 0.5, 0, 1\n");
    sandbox
}

const TUNE: &str = "tune --game driver --driver cmd=./driver --params p.txt --elo1 50 --json";

fn tune(sandbox: &Sandbox, flags: &str) -> Value {
    let mut json = sandbox.rungs(&format!("{TUNE} {flags}")).exits(0).json();
    json["folder"].take();
    json
}

#[test]
fn the_best_value_is_found_and_confirmed_and_an_unused_option_keeps_its_start() {
    let sandbox = sandbox_with_driver("");
    let json = tune(&sandbox, "--games 3000 --out out");
    assert!((65..=75).contains(&json["parameters"]["x"].as_i64().unwrap()), "{json}");
    assert_eq!(json["parameters"]["unused"], 0.5);
    assert_eq!(json["tuning"]["changed_no_move"], json!(["unused"]));
    assert_eq!(json["verdict"], "pass");

    // The driver first gets the seeds of the 1,500 pairs of the tuning.
    let seeds = sandbox.read("seeds");
    let of_tuning: BTreeSet<&str> = seeds.lines().take(3000).collect();
    assert_eq!(of_tuning.len(), 1500);
    let confirmed = sandbox.rows("out/games.csv");
    assert_eq!(json["pairings"][0]["games"], confirmed.len());
    assert!(confirmed.iter().all(|game| seeds.contains(&game["seed"])));
    assert!(confirmed.iter().all(|game| !of_tuning.contains(&*game["seed"])));
}

#[test]
fn threads_a_kill_and_an_extension_change_nothing() {
    let sandbox = sandbox_with_driver("");
    let straight = tune(&sandbox, "--games 1000 --threads 1 --out straight");

    tune(&sandbox, "--games 610 --threads 7 --out out");
    // A kill leaves gaps among the last pairs, and perhaps half a line.
    let journal = sandbox.read("out/tuning/journal.txt");
    let mut lines: Vec<&str> = journal.lines().take(200).collect();
    lines.remove(197);
    sandbox.write("out/tuning/journal.txt", lines.join("\n") + "\n0a1b");
    let extended = sandbox.rungs(&format!("{TUNE} --games 1000 --threads 3 --out out")).exits(0);

    let mut json = extended.says("This is confirmation 2").json();
    json["folder"].take();
    assert_eq!(json, straight);
    for file in ["parameters.csv", "games.csv"] {
        assert_eq!(sandbox.read(&format!("out/{file}")), sandbox.read(&format!("straight/{file}")));
    }
}

#[test]
fn a_tuning_is_not_continued_with_another_player_or_other_parameters() {
    let sandbox = sandbox_with_driver("[ -e changed ] && moves=0$moves");
    tune(&sandbox, "--games 400 --out out");
    let more = format!("{TUNE} --games 500 --out out");
    sandbox.write("changed", "");
    sandbox.rungs(&more).exits(2).says("does not replay");
    sandbox.edit("p.txt", "0, 100", "0, 99");
    sandbox.rungs(&more).exits(2).says("holds a tuning with another");
    assert!(sandbox.path("out/summary.json").exists());

    sandbox.rungs(&format!("{more} --fresh")).exits(0);
    assert!(sandbox.path("out/earlier/1/tuning/journal.txt").exists());
}

#[test]
fn values_that_crash_the_player_lose_and_do_not_stop_the_tuning() {
    let sandbox = sandbox_with_driver("[ $a -lt 20 ] && [ $((seed % 8)) = 0 ] && exit 1");
    let json = tune(&sandbox, "--games 600");
    assert!(json["tuning"]["forfeited_pairs"].as_u64().unwrap() > 0);
    assert!(json["parameters"]["x"].as_i64().unwrap() > 45, "{json}");

    let broken = sandbox_with_driver("exit 1");
    broken.rungs(&format!("{TUNE} --games 600")).exits(4).says("failed 3 times");
}

#[test]
fn without_moves_no_option_is_said_to_change_none() {
    let sandbox = sandbox_with_driver("moves=");
    assert_eq!(tune(&sandbox, "--games 600")["tuning"]["changed_no_move"], Value::Null);
}
