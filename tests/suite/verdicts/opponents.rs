//! `opponents = "all"`: each rung against every rung below it.

use serde_json::Value;

use super::{RUN, assert_in_every_report, driver};
use crate::support::Sandbox;

/// Each rung beats the one below in 3 pairs of 4. `across` always wins between `low` and `high`.
fn three_rungs(across: &str, bar: &str) -> Sandbox {
    let before = format!(
        "moves=m$seed; case $line in *low*high*|*high*low*) victor={across};; *low*) victor=mid;; esac
         case $line in *mid*) [ $((seed % 4)) = 0 ] && victor=draw;; esac"
    );
    let sandbox = driver(&before, bar);
    sandbox.edit("ladder.toml", "{ name = 'high'", "{ name = 'mid', nodes = 2 }, { name = 'high'");
    sandbox
}

fn verdicts(summary: &Value) -> Vec<String> {
    let line = |step: &Value| {
        let quoted = format!("{} {} {}", step["a"], step["b"], step["verdict"]);
        quoted.replace('"', "")
    };
    summary["pairings"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_top_rung_that_loses_to_the_bottom_one_fails_only_against_all_opponents() {
    three_rungs("low", "score = 0.6").rungs(RUN).exits(0);
    let sandbox = three_rungs("low", "score = 0.6\nopponents = 'all'");
    sandbox.rungs(RUN).exits(1).says("60% against every rung below").says("1 of 3 pairings");
    let summary = sandbox.rungs("report out --json").exits(1).json();
    assert_eq!(verdicts(&summary), ["mid low pass", "high mid pass", "high low fail"]);
    assert_eq!(summary["bar"]["opponents"], "all");
    assert_in_every_report(&sandbox, "do not form one order of strength");

    // Dropping the key after a fail is a bar set afterwards, and the steps have the same games.
    sandbox.edit("ladder.toml", "opponents = 'all'", "");
    let ran = sandbox.rungs("run ladder.toml --out again --against out --json");
    let ran = ran.says("bar was not declared beforehand");
    let steps = &ran.json()["drift"]["steps"];
    assert_eq!([0, 1, 2].map(|at| &steps[at]["change"]), ["identical", "identical", "removed"]);
}

#[test]
fn rungs_that_differ_in_more_than_numbers_meet_all_below_by_default() {
    for (options, status) in [("depth = 3, options.width = 0.5", 0), ("options.style = 'sharp'", 1)]
    {
        let sandbox = three_rungs("low", "score = 0.6");
        sandbox.edit("ladder.toml", "name = 'mid',", &format!("name = 'mid', {options},"));
        let ran = sandbox.rungs(RUN).exits(status);
        assert_eq!(ran.mentions("Only neighbours met"), status == 0);
        assert_eq!(sandbox.read("out/report.html").contains("Only neighbours met"), status == 0);

        sandbox.edit("ladder.toml", "[bar]", "[bar]\nopponents = 'next'");
        sandbox.rungs("run ladder.toml").exits(0).says("Only neighbours met");
    }
}

#[test]
fn shards_give_the_same_results_against_all_opponents() {
    let sandbox = three_rungs("low", "score = 0.6\nopponents = 'all'\nmax_games = 80");
    sandbox.rungs(RUN).exits(1);
    for shard in 1..=2 {
        sandbox.rungs(&format!("run ladder.toml --shard {shard}/2 --out s{shard}")).exits(0);
    }
    sandbox.rungs("merge s1 s2 --out merged").exits(1);
    assert_eq!(sandbox.outputs("merged"), sandbox.outputs("out"));
}

#[test]
fn an_unknown_choice_of_opponents_is_refused() {
    three_rungs("low", "score = 0.6\nopponents = 'al'").rungs(RUN).exits(2).says("`all`");
}

#[test]
fn only_neighbours_are_held_to_the_ceiling() {
    let bar = "score = 0.6\nmax_score = 0.97\nopponents = 'all'";
    three_rungs("high", bar).rungs(RUN).exits(0).says("every pairing clears");
}
