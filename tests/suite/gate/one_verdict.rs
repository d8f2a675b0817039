//! The exit status and every output give one verdict, whichever gate decides it.

use serde_json::Value;

use super::scripted;
use crate::engines::{RUNGS, hooked, script};
use crate::support::Sandbox;

const CI_FILES: &str = "--junit out.xml --markdown out.md";

/// Runs `line` into the folder `out`, and then `rungs report` on that folder. Both must exit with
/// `status`, and every output of both must have its verdict, with `phrase`.
#[track_caller]
fn assert_one_verdict(sandbox: &Sandbox, line: &str, status: i32, phrase: &str) {
    for command in [format!("{line} --out out"), "report out".to_owned()] {
        assert_outputs_agree(sandbox, &command, status, phrase);
    }
}

#[track_caller]
fn assert_outputs_agree(sandbox: &Sandbox, command: &str, status: i32, phrase: &str) {
    let (word, verdict) = match status {
        0 => ("PASS", Value::from("pass")),
        1 => ("FAIL", "fail".into()),
        3 if !phrase.contains("not finished") => ("INCONCLUSIVE", "inconclusive".into()),
        _ => ("NO VERDICT", Value::Null),
    };
    let ran = sandbox.rungs(&format!("{command} {CI_FILES}")).exits(status).says(phrase);
    let last_line = ran.stdout.lines().last().unwrap();
    assert!(last_line.starts_with(word), "{command}: {last_line}");
    assert_eq!(ran.stdout.contains("PASS"), status == 0, "{command}: {}", ran.stdout);

    let summary: Value = serde_json::from_str(&sandbox.read("out/summary.json")).unwrap();
    assert_eq!(summary["verdict"], verdict, "{command}");
    let page = sandbox.read("out/report.html");
    assert!(page.contains(&format!("<title>{word}:")) && page.contains(phrase), "{command}");
    let markdown = sandbox.read("out.md");
    assert!(markdown.starts_with(&format!("### {word}")), "{command}: {markdown}");
    assert!(markdown.contains(phrase), "{command}: {markdown}");

    let junit = sandbox.read("out.xml");
    assert_eq!(junit.contains("<failure"), status == 1, "{command}: {junit}");
    assert_eq!(junit.contains("<error"), status > 1, "{command}: {junit}");
    assert!(status == 0 || junit.contains(phrase), "{command}: {junit}");
}

/// A check of `./engine` against our own bot, which plays the same moves.
fn check_of_engine() -> String {
    format!(
        "check --game chess --max-moves 3 --elo0 -200 --each nodes=9 --threads 1 \
         --engine name=new cmd=./engine --engine name=old 'cmd={RUNGS}' 'args=engine --game chess'"
    )
}

#[test]
fn the_games_decide_if_there_is_no_other_gate() {
    assert_one_verdict(&scripted(), "run ladder.toml", 0, "every step clears the bar");
    assert_one_verdict(&scripted(), "run ladder.toml --max-games 4", 3, "no step is judged before");
    let failing = scripted();
    failing.edit("ladder.toml", "nodes = 30", "nodes = 5");
    assert_one_verdict(&failing, "run ladder.toml", 1, "1 of 2 steps missed the bar");
    let broken = scripted();
    broken.edit("ladder.toml", "\":\"", "\"mkdir once 2>&- && exit\"");
    assert_one_verdict(&broken, "run ladder.toml", 4, "too many games were forfeited");
}

#[test]
fn drift_fails_a_ladder_whose_games_pass() {
    let sandbox = scripted();
    sandbox.rungs("run ladder.toml --out old").exits(0);
    assert_one_verdict(&sandbox, "run ladder.toml --against old", 0, "the games are identical");

    let draws = "case $line in *top*) [ $((moves % 2)) = 0 ] && winner=draw;; esac";
    sandbox.edit("driver.sh", "eval \"$1\"", draws);
    assert_one_verdict(&sandbox, "run ladder.toml --against old --fresh", 1, "1 of 2 steps moved");
    // The folder has the verdict of the last command, which here asks only about the games.
    assert_one_verdict(&sandbox, "run ladder.toml", 0, "every step clears the bar");

    for shard in 1..=2 {
        let line = format!("run ladder.toml --shard {shard}/2 --until 200 --out parts");
        sandbox.rungs(&line).exits(0);
    }
    assert_one_verdict(&sandbox, "merge parts --against old --fresh", 1, "1 of 2 steps moved");
}

#[cfg(target_os = "linux")]
#[test]
fn a_slowdown_fails_a_check_whose_games_pass() {
    let sandbox = Sandbox::new();
    let slow = r#"while read -r line; do case $line in
  go*) i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done;;
esac; echo "$line"; done | "$rungs" engine --game chess"#;
    script(&sandbox, "engine", slow);
    let line = format!("{} --max-slowdown 2% --speed-time 1", check_of_engine());
    assert_one_verdict(&sandbox, &line, 1, "the candidate is more than 2% slower");
}

#[test]
fn a_gate_that_was_never_judged_leaves_no_pass() {
    let sandbox = scripted();
    sandbox.rungs("run ladder.toml --out old").exits(0);
    // The driver kills rungs when it is asked for a stored pair again, after the last game.
    let kill = "mkdir \"seen-$id\" 2>&- || kill -9 $PPID";
    sandbox.edit("driver.sh", "eval \"$1\"", kill);
    let killed = sandbox.rungs("run ladder.toml --against old --threads 1 --out out");
    assert_eq!(killed.status, None);
    assert_outputs_agree(&sandbox, "report out", 3, "has not finished judging");
}

#[test]
fn one_fault_that_comes_again_fails_a_check() {
    for (fault, phrase, termination) in [
        ("kill -9 0", "crashed in game 3", "crash"),
        ("sleep 600", "hung in game 3", "hang"),
        ("line='bestmove a1a1'", "played an illegal move in game 3", "illegal-move"),
    ] {
        // The engine fails whenever it would begin as it does in the third game, and only then.
        let sandbox =
            hooked(&format!("[ $move != 1 ] || [ \"$line\" != \"$(cat fatal)\" ] || {fault}"));
        sandbox.write("fatal", "");
        let line = check_of_engine();
        sandbox.rungs(&format!("{line} --out sound")).exits(0);
        let first_move = sandbox.rows("sound/games.csv")[2]["moves"][..4].to_owned();
        sandbox.write("fatal", format!("bestmove {first_move}"));

        let timeout = if termination == "hang" { "--move-timeout 2" } else { "" };
        assert_one_verdict(&sandbox, &format!("{line} {timeout}"), 1, phrase);
        let step = &sandbox.rows("out/pairings.csv")[0];
        assert_eq!(step["recurring_fault"], format!("{termination} in game 3"));
        assert_eq!(sandbox.rows("out/games.csv")[2]["termination"], termination);
        assert!(sandbox.read("out/forfeits/pairing-1-pair-2a.log").contains(termination));

        if termination == "illegal-move" {
            sandbox.rungs("replay out --game 3").exits(0).says("illegal");
            sandbox.rungs(&format!("{line} --max-forfeits 50% --out tolerant")).exits(0);
            // A fix that the hash does not see must not leave the old verdict.
            sandbox.write("fatal", "");
            assert_one_verdict(&sandbox, &line, 0, "played identically");
        }
    }
}

#[test]
fn a_fault_on_a_clock_fails_a_check_too_and_one_that_does_not_come_again_does_not() {
    let line = check_of_engine().replace("nodes=9", "nodes=9 st=60");
    let always = hooked("[ $move != 2 ] || kill -9 0");
    assert_one_verdict(&always, &line, 1, "crashed in game 1");
    let once = hooked("[ $move != 2 ] || ! mkdir once 2>&- || line='bestmove a1a1'");
    let summary = once.rungs(&format!("{line} --json")).json();
    let step = &summary["pairings"][0];
    assert!(step["forfeits"] == 1 && step["recurring_fault"].is_null(), "{step}");
}

#[test]
fn a_side_that_forfeits_its_first_games_stops_the_run_at_once() {
    let sandbox = hooked("[ $move = 0 ] || line='bestmove a1a1'");
    let line = "check --game chess --each nodes=9 --engine name=new --engine name=old cmd=./engine";
    assert_one_verdict(&sandbox, line, 4, "too many games were forfeited");
    assert_eq!(sandbox.rows("out/games.csv").len(), 8);

    // The advice is to fix the program, and to run with --fresh.
    sandbox.rungs("report out").says("fix it and run with --fresh");
    script(&sandbox, "engine", "exec \"$rungs\" engine --game chess");
    sandbox.rungs(&format!("{line} --out out --fresh --max-games 2 --max-moves 3")).exits(3);
}
