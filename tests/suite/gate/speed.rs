//! The speed gate, on differences too large for noise to hide. `benches/speed_gate.rs` has small ones.

use crate::engines::script;
use crate::support::{Ran, Sandbox};

/// A sandbox with `./engine`: the chess bot, which runs the shell `command` before each search.
fn engine_that_first(command: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let engine = format!(
        r#"while read -r line; do case $line in
  go*) {command};;
esac; echo "$line"; done | "$rungs" engine --game chess"#
    );
    script(&sandbox, "engine", &engine);
    sandbox
}

/// A check of `./engine` against itself, in which each side gets its own argument.
fn check(sandbox: &Sandbox, new: &str, old: &str, more: &str) -> Ran {
    sandbox.rungs(&format!(
        "check --game chess --elo0 -400 --max-moves 2 --each cmd=./engine nodes=20 --json \
         --engine name=new arg={new} --engine name=old arg={old} --out {new} {more}"
    ))
}

#[test]
fn the_start_of_a_bot_that_speaks_json_is_not_timed() {
    let sandbox = Sandbox::new();
    // Its start takes longer than its searches. It plays the first of the legal moves.
    let bot = r#"spin() { i=0; while [ $i -lt $1 ]; do i=$((i + 1)); done; }
spin 10000
while read -r line; do
  spin $1; id=${line#*\"id\":}; legal=${line#*\"legal_moves\":[}; legal=${legal%%]*}
  echo "{\"id\":${id%%,*},\"move\":${legal%%,*}}"
done"#;
    script(&sandbox, "engine", bot);
    let gate = "--each proto=json --max-games 2 --max-slowdown 20% --speed-time 1";
    let summary = check(&sandbox, "3000", "300", gate).exits(1).json();
    assert!(summary["speed"]["ratio"].as_f64().unwrap() > 4.0, "{summary}");
}

#[test]
fn the_start_of_a_bot_that_speaks_json_is_not_timed_after_random_moves() {
    let sandbox = Sandbox::new();
    // The count of nodes in its first answer would show, were that search measured.
    let bot = r#"nodes=$1
while read -r line; do
  id=${line#*\"id\":}; legal=${line#*\"legal_moves\":[}; legal=${legal%%]*}
  echo "{\"id\":${id%%,*},\"move\":${legal%%,*},\"nodes\":$nodes}"; nodes=1
done"#;
    script(&sandbox, "engine", bot);
    let gate = "--each proto=json random_moves=0.7 --max-games 2 --max-slowdown 20% --speed-time 1";
    let speed = &check(&sandbox, "1000000000", "1", gate).json()["speed"];
    assert!(speed["positions"].as_u64() > Some(0), "{speed}");
    assert_eq!(speed["per_node"], false, "{speed}");
}

#[test]
fn a_far_slower_engine_fails_though_its_games_pass_and_a_far_faster_one_passes() {
    let sandbox = engine_that_first("i=0; while [ $i -lt $1 ]; do i=$((i + 1)); done");
    let gate = "--max-slowdown 2% --speed-time 1";
    let (slower, faster) = std::thread::scope(|scope| {
        let slower = scope.spawn(|| check(&sandbox, "3000", "0", gate).exits(1).json());
        let faster = check(&sandbox, "0", "3000", gate).exits(0).json();
        (slower.join().unwrap(), faster)
    });

    let [lower, ratio, upper] =
        ["lower", "ratio", "upper"].map(|field| slower["speed"][field].as_f64().unwrap());
    assert!(1.02 < lower && lower < ratio && ratio < upper, "{slower}");
    assert_eq!([&slower["verdict"], &slower["pairings"][0]["verdict"]], ["fail", "pass"]);
    assert!(faster["speed"]["upper"].as_f64().unwrap() < 1.0, "{faster}");
    let stored: serde_json::Value =
        serde_json::from_str(&sandbox.read("3000/summary.json")).unwrap();
    assert_eq!(stored["speed"], slower["speed"]);
}

#[test]
fn an_engine_that_waits_for_work_done_elsewhere_gets_no_verdict_on_either_side() {
    let sandbox = engine_that_first("[ $1 = direct ] || sleep 0.02");
    for (new, old, finding) in
        [("relayed", "direct", "`new` was idle"), ("direct", "relayed", "`old` was idle")]
    {
        let summary =
            check(&sandbox, new, old, "--max-slowdown 50% --speed-time 0.1").exits(3).json();
        assert_eq!(summary["speed"]["verdict"], "inconclusive");
        assert!(summary["speed"]["unseen_work"].as_str().unwrap().contains(finding), "{summary}");
    }

    // The advice for such an engine is to play games on a clock.
    let on_a_clock = "check --game chess --elo0 -400 --max-moves 1 --each cmd=./engine st=5 nodes=20 \
                      --engine name=new arg=relayed --engine name=old arg=direct --out clock";
    sandbox.rungs(on_a_clock).exits(0);
}

#[test]
fn players_that_cannot_be_timed_are_refused_before_any_game() {
    let sandbox = Sandbox::new();
    script(&sandbox, "engine", "exec \"$rungs\" engine --game chess");
    let line = "check --game chess --each cmd=./engine st=1 --engine name=a --engine name=b";
    sandbox.rungs(&format!("{line} --max-slowdown 2%")).exits(2).says("needs `nodes` or `depth`");
    assert!(!sandbox.path("results").exists());
}
