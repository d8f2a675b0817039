//! `rungs doctor`.

use serde_json::Value;

use super::{hooked, script};
use crate::support::Sandbox;

const DOCTOR: &str = "doctor --game chess --engine cmd=./engine --json";

/// The checks that found a problem. Each must come with advice.
fn problems(diagnosis: &Value) -> Vec<&str> {
    let failed =
        diagnosis["findings"].as_array().unwrap().iter().filter(|finding| finding["ok"] == false);
    failed
        .inspect(|finding| assert!(finding["advice"].is_string()))
        .map(|f| f["check"].as_str().unwrap())
        .collect()
}

/// A sandbox whose engine has each command rewritten by `hook`, which may change `$line`.
fn misheard(hook: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let filter = format!("while read -r line; do set -- $line; {hook}; echo \"$line\"; done");
    script(&sandbox, "engine", &format!("{filter} | \"$rungs\" engine --game chess"));
    sandbox
}

#[test]
fn a_working_engine_passes_and_its_smallest_useful_budget_is_found() {
    let floored = misheard("if [ $1 = go ] && [ $3 -lt 132 ]; then line='go nodes 132'; fi");
    let diagnosis = floored.rungs(DOCTOR).exits(0).json();
    assert!((133..=142).contains(&diagnosis["smallest_budget"].as_u64().unwrap()), "{diagnosis}");
    assert_eq!(diagnosis["budgets"][1], serde_json::json!({ "asked": 10, "used": 132 }));
    assert_eq!(diagnosis["findings"].as_array().unwrap().len(), 4);
}

#[test]
fn each_kind_of_problem_is_found_and_says_what_to_do() {
    let white_pov = Sandbox::new();
    let body = r#"while read -r line; do
  case $line in position*) set -- $line; [ $4 = w ] && n=0 || n=1; shift 8
    [ $((($# > 0 ? $# - 1 + n : n) % 2)) = 0 ] && sign= || sign=-; echo "$sign" > sign;; esac
  echo "$line"
done | "$rungs" engine --game chess | while read -r line; do
  case $line in bestmove*) echo "info score cp $(cat sign)900";; esac; echo "$line"
done"#;
    script(&white_pov, "engine", body);
    let cases = [
        (hooked("[ $move != 5 ] || line='bestmove a1a1'"), "legal"),
        (misheard("[ $1 != go ] || line='go depth 1'"), "budgets"),
        (misheard("[ $1 != go ] || line=\"go nodes ${3}0\""), "budgets"),
        (misheard("[ $1 != go ] || line=\"go nodes $(($3 + (n = (n + 1) % 7)))\""), "repeatable"),
        (white_pov, "scores"),
    ];
    for (sandbox, check) in cases {
        assert_eq!(problems(&sandbox.rungs(DOCTOR).exits(1).json()), [check]);
    }
    let silent = Sandbox::new();
    script(&silent, "engine", "exit 1");
    silent.rungs(DOCTOR).exits(4).says("did not get ready");
}

#[test]
fn each_engine_of_a_ladder_is_checked_once_for_the_features_that_its_rungs_use() {
    let sandbox = misheard("[ $1 != go ] || line='go depth 1'");
    let rungs = "{ bot = 'random' }, \
        { name = 'a', cmd = './engine', depth = 1, random_moves = 0.9 }, \
        { name = 'b', cmd = './engine', depth = 2 }, \
        { name = 'c', cmd = './engine', args = ['other'], nodes = 9, replayable = false }";
    sandbox.write("l.toml", format!("game = 'chess'\nrung = [{rungs}]\nbar = {{ score = 0.6 }}"));
    let all = sandbox.rungs("doctor l.toml --json").exits(1).json();
    let [a, c] = &all.as_array().unwrap()[..] else { panic!("{all}") };
    let last_check = |diagnosis: &Value| diagnosis["findings"][2]["check"].clone();
    assert!(a["name"].as_str().unwrap().ends_with("`a`"), "{a}");
    assert_eq!(problems(a), ["depth"]);
    assert_eq!([last_check(a), last_check(c)], ["repeatable", "budgets"]);
    assert_eq!(problems(c), ["budgets"]);

    let bots = Sandbox::with_ladder(&crate::support::ladder(&[1, 2], "score = 0.6"));
    bots.rungs("doctor ladder.toml").exits(2).says("has no engine and no driver");
}

#[test]
fn an_engine_that_only_ignores_nodes_is_blamed_for_nothing_else() {
    let sandbox = misheard("[ \"$1 $2\" != 'go nodes' ] || continue");
    let ran =
        sandbox.rungs(&format!("{DOCTOR} --move-timeout 2")).exits(1).says("It ignores `nodes`");
    assert_eq!(problems(&ran.json()), ["budgets"]);
    let by_depth = "doctor --game chess --move-timeout 2 --engine cmd=./engine depth=2";
    sandbox.rungs(by_depth).exits(0).says("Checking: budgets").says("instead of `nodes`");
}

#[test]
fn an_engine_that_draws_early_is_noted() {
    let sandbox = Sandbox::new();
    let filter = "while read -r line; do set -- $line; [ $# -lt 100 ] || line='position fen x'; echo \"$line\"; done";
    script(&sandbox, "engine", &format!("{filter} | \"$rungs\" engine --game xiangqi"));
    let ran = sandbox.rungs("doctor --game xiangqi --engine cmd=./engine proto=ucci");
    ran.exits(0).says("drawn after 100 plies");
}

#[test]
fn an_option_that_alone_sets_rungs_apart_must_change_the_games() {
    let sandbox = Sandbox::new();
    script(&sandbox, "engine", "exec \"$rungs\" engine --game xiangqi --seed 9");
    let doctor = |option: &str| {
        let rungs = format!("{{ options.{option} = 1 }}, {{ options.{option} = 0 }}");
        let player = "{ cmd = './engine', depth = 1 }";
        let text =
            format!("game = 'xiangqi'\nplayer = {player}\nrung = [{rungs}]\nbar.score = 0.6");
        sandbox.write("l.toml", text);
        sandbox.rungs("doctor l.toml")
    };
    doctor("Seed").exits(0).says("option Seed: ok. It changes the games.");
    doctor("FirstRank").exits(1).says("option FirstRank: PROBLEM");
}
