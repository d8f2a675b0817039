//! `rungs doctor` on engines.

use serde_json::{Value, json};

use super::{hooked, script};
use crate::support::{Sandbox, ladder};

const DOCTOR: &str = "doctor --game chess --json --engine cmd=./engine";

/// The hook of an engine that searches one ply deep, whatever it is told.
const IGNORES_LIMITS: &str = "[ $1 != go ] || line='go depth 1'";

/// The checks that found a problem. Each must come with advice.
fn problems(diagnosis: &Value) -> Vec<&str> {
    let mut checks = Vec::new();
    for finding in diagnosis["findings"].as_array().unwrap() {
        if finding["ok"] == false {
            assert!(finding["advice"].is_string());
            checks.push(finding["check"].as_str().unwrap());
        }
    }
    checks
}

/// A sandbox whose engine has each command rewritten by `hook`, which may change `$line`.
fn misheard(hook: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let filter = format!("while read -r line; do set -- $line; {hook}; echo \"$line\"; done");
    script(&sandbox, "engine", &format!("{filter} | \"$rungs\" engine --game chess"));
    sandbox
}

/// Writes `l.toml`, a chess ladder of these `rungs` of `./engine`.
fn write_ladder(sandbox: &Sandbox, rungs: &str) {
    let text =
        format!("game = 'chess'\nplayer.cmd = './engine'\nrung = [{rungs}]\nbar.score = 0.6");
    sandbox.write("l.toml", text);
}

#[test]
fn a_working_engine_passes_and_its_smallest_useful_budget_is_found() {
    let floored = misheard("if [ $1 = go ] && [ $3 -lt 132 ]; then line='go nodes 132'; fi");
    let diagnosis = floored.rungs(DOCTOR).exits(0).json();
    assert!((133..=142).contains(&diagnosis["smallest_budget"].as_u64().unwrap()), "{diagnosis}");
    assert_eq!(diagnosis["budgets"][1], json!({ "asked": 10, "used": 132 }));
    assert_eq!(diagnosis["budgets"][5]["asked"], 100_000);
    assert_eq!(diagnosis["findings"].as_array().unwrap().len(), 4);

    floored.rungs(&format!("{DOCTOR} nodes=100")).exits(1).says("Give its rungs more `nodes`");
    floored.rungs(&format!("{DOCTOR} nodes=300")).exits(0);
}

#[test]
fn an_engine_is_asked_for_no_more_nodes_than_its_user_gives_it() {
    let sandbox = misheard("[ $1 != go ] || echo $3 >> asked");
    let most_asked = || sandbox.read("asked").lines().map(|n| n.parse::<u64>().unwrap()).max();
    sandbox.rungs(&format!("{DOCTOR} nodes=40")).exits(0);
    assert_eq!(most_asked(), Some(40));

    write_ladder(&sandbox, "{ nodes = 5 }, { nodes = 70 }");
    sandbox.rungs("doctor l.toml").exits(0);
    assert_eq!(most_asked(), Some(70));
}

#[test]
fn what_an_engine_does_below_the_budgets_of_its_ladder_is_no_problem() {
    let crashes = "[ \"$line\" != 'go nodes 1' ] || exit";
    let overshoots = "[ \"$line\" != 'go nodes 1' ] || line='go nodes 6000'";
    for hook in [crashes, overshoots] {
        let sandbox = misheard(hook);
        write_ladder(&sandbox, "{ nodes = 20 }, { nodes = 70 }");
        sandbox.rungs("doctor l.toml").exits(0);
    }
}

#[test]
fn an_illegal_move_and_a_budget_that_is_not_kept_are_problems() {
    let cases = [
        (hooked("[ $move != 5 ] || line='bestmove a1a1'"), "legal"),
        (misheard(IGNORES_LIMITS), "budgets"),
        (misheard("[ $1 != go ] || line=\"go nodes ${3}0\""), "budgets"),
    ];
    for (sandbox, check) in cases {
        assert_eq!(problems(&sandbox.rungs(DOCTOR).exits(1).json()), [check]);
    }
}

#[test]
fn an_engine_that_varies_is_a_problem_until_it_is_marked_so() {
    let sandbox = misheard("[ $1 != go ] || line=\"go nodes $(($3 + (n = (n + 1) % 7)))\"");
    let ran = sandbox.rungs(&format!("{DOCTOR} nodes=50")).exits(1).says("`replayable = false`");
    assert_eq!(problems(&ran.json()), ["repeatable"]);

    write_ladder(
        &sandbox,
        "{ nodes = 20, replayable = false }, { nodes = 50, replayable = false }",
    );
    sandbox.rungs("doctor l.toml").exits(0);
    sandbox.rungs(&format!("{DOCTOR} nodes=50 replayable=false")).exits(0);
}

#[test]
fn scores_from_whites_side_are_a_problem_until_whitepov_is_set() {
    let sandbox = Sandbox::new();
    // The engine says that it is 900 ahead, with the sign of the side that it plays.
    let body = r#"while read -r line; do
  case $line in position*) set -- $line; [ $4 = w ] && n=0 || n=1; shift 8
    [ $((($# > 0 ? $# - 1 + n : n) % 2)) = 0 ] && sign= || sign=-; echo "$sign" > sign;; esac
  echo "$line"
done | "$rungs" engine --game chess | while read -r line; do
  case $line in bestmove*) echo "info score cp $(cat sign)900";; esac; echo "$line"
done"#;
    script(&sandbox, "engine", body);
    let ran = sandbox.rungs(&format!("{DOCTOR} nodes=50")).exits(1).says("`whitepov = true`");
    assert_eq!(problems(&ran.json()), ["scores"]);
    sandbox.rungs(&format!("{DOCTOR} nodes=50 whitepov")).exits(0);
}

#[test]
fn an_engine_that_does_not_start_or_has_no_game_is_an_error() {
    let sandbox = Sandbox::new();
    script(&sandbox, "engine", "exit 1");
    sandbox.rungs(DOCTOR).exits(4).says("did not get ready");
    sandbox.rungs("doctor --engine cmd=./engine").exits(2).says("--game chess");
}

#[test]
fn each_engine_of_a_ladder_is_checked_once_for_the_features_that_its_rungs_use() {
    let sandbox = misheard(IGNORES_LIMITS);
    let rungs = "{ bot = 'random' }, \
        { name = 'a', cmd = './engine', depth = 1, random_moves = 0.9 }, \
        { name = 'b', cmd = './engine', depth = 2 }, \
        { name = 'c', cmd = './engine', args = ['other'], nodes = 9, replayable = false }";
    sandbox.write("l.toml", format!("game = 'chess'\nrung = [{rungs}]\nbar = {{ score = 0.6 }}"));
    let all = sandbox.rungs("doctor l.toml --json").exits(1).json();
    let [by_depth, by_nodes] = &all.as_array().unwrap()[..] else { panic!("{all}") };

    assert!(by_depth["name"].as_str().unwrap().ends_with("`a`"), "{by_depth}");
    assert_eq!(problems(by_depth), ["depth"]);
    assert_eq!(by_depth["findings"][2]["check"], "repeatable");

    assert_eq!(problems(by_nodes), ["budgets"]);
    assert_eq!(by_nodes["findings"][2]["check"], "budgets");
}

#[test]
fn a_ladder_of_bots_needs_no_doctor_and_can_be_run() {
    let bots =
        Sandbox::with_ladder(&ladder(&[1, 200], "score = 0.6\nrule = 'observed'\ngames = 4"));
    bots.rungs("doctor ladder.toml")
        .exits(2)
        .says("has no engine and no driver")
        .says("`rungs run`");
    bots.rungs("run ladder.toml").exits(0);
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
fn an_engine_that_draws_early_is_noted_until_the_rules_agree() {
    let sandbox = Sandbox::new();
    // The engine has no move once the position command has a hundred words.
    let filter = "while read -r line; do set -- $line; \
                  [ $# -lt 100 ] || line='position fen x'; echo \"$line\"; done";
    script(&sandbox, "engine", &format!("{filter} | \"$rungs\" engine --game xiangqi"));
    let doctor = "doctor --game xiangqi --engine cmd=./engine proto=ucci nodes=50";
    sandbox.rungs(doctor).exits(0).says("drawn after 100 plies").says("lower `no_capture_plies`");
    let agreed = sandbox.rungs(&format!("{doctor} --rules no_capture_plies=100")).exits(0);
    assert!(!agreed.mentions("drawn after"));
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
