//! Players whose stored games no replay can confirm, such as a script on a clock.

use super::{RUN, assert_in_every_report, driver, stored_pairs, warning_codes};
use crate::engines::script;
use crate::support::Sandbox;

/// A driver that is not replayable. Its winner is named in the file `bot`, which the hash leaves out.
fn unverifiable(bar: &str) -> Sandbox {
    let sandbox = driver("read -r victor < bot", bar);
    sandbox.edit("ladder.toml", "cmd =", "replayable = false, cmd =");
    sandbox.write("bot", "high\n");
    sandbox
}

#[test]
fn a_finished_run_is_set_aside_and_played_afresh() {
    let sandbox = unverifiable("score = 0.6");
    sandbox.rungs(RUN).exits(0);
    sandbox.write("bot", "low\n");
    sandbox.rungs(RUN).exits(1).says("played afresh").says("--same-players");
    sandbox.rungs("report out/earlier/1").exits(0);

    sandbox.rungs(&format!("{RUN} --same-players")).exits(1).says("Nothing new was played");
    assert_in_every_report(&sandbox, "stored games are unchecked");
    sandbox.edit("ladder.toml", "replayable = false,", "");
    assert!(!sandbox.rungs(RUN).exits(1).mentions("unchecked"));
}

#[test]
fn the_games_of_an_earlier_version_never_carry_a_later_one_to_a_pass() {
    let sandbox = unverifiable("score = 0.6");
    sandbox.rungs(&format!("{RUN} --max-games 58")).exits(3);
    // One more pair would pass, whatever its result.
    sandbox.write("bot", "draw\n");
    sandbox.rungs(RUN).exits(1).says("Resuming after 58 games");
    sandbox.rungs("report out").exits(1);
}

#[test]
fn the_games_of_an_earlier_version_never_fail_a_later_one() {
    let sandbox = unverifiable("score = 0.6");
    sandbox.write("bot", "low\n");
    sandbox.rungs(&format!("{RUN} --max-games 58")).exits(3);
    sandbox.write("bot", "high\n");
    sandbox.rungs(RUN).exits(0).says("Resuming after 58 games");
}

#[test]
fn a_step_that_had_passed_is_judged_again_when_its_ladder_resumes() {
    let sandbox = unverifiable("score = 0.6");
    sandbox.edit("ladder.toml", "nodes = 2 }", "nodes = 2 }, { name = 'top', nodes = 3 }");
    // `high` beats `low`, and `top` wins one pair in five, which is too close to the bar to decide.
    let upper =
        "case $line in *top*) victor=draw; [ $((id / 4 % $(cat every))) = 0 ] && victor=top;; esac";
    sandbox.edit("driver.sh", "< bot", &format!("< bot; {upper}"));
    sandbox.write("every", "5");
    sandbox.rungs(&format!("{RUN} --max-games 60")).exits(3);
    sandbox.write("bot", "low\n");
    sandbox.write("every", "1");
    let summary = sandbox.rungs(&format!("{RUN} --json")).exits(1).json();
    assert_eq!(summary["pairings"][0]["verdict"], "fail");
}

#[test]
fn an_unchanged_player_passes_on_new_games_or_sooner_if_it_is_vouched_for() {
    for (flag, pairs) in [("", 59), ("--same-players", 30)] {
        let sandbox = unverifiable("score = 0.6");
        sandbox.rungs(&format!("{RUN} --max-games 58")).exits(3).says("add --same-players");
        sandbox.rungs(&format!("{RUN} --threads 1 {flag}")).exits(0);
        assert_eq!(stored_pairs(&sandbox), pairs);
        assert_in_every_report(&sandbox, "stored games are unchecked");
    }
}

#[test]
fn a_check_finds_an_engine_that_does_not_repeat_itself_and_can_be_extended() {
    let sandbox = Sandbox::new();
    let engine = r#"exec "$rungs" engine --game chess --temperature 300 --seed $$"#;
    script(&sandbox, "engine", engine);
    let players = "--each cmd=./engine nodes=20 --engine name=new --engine name=old";
    let line = format!("check --game chess {players} --max-moves 5 --out out");
    let ran = sandbox.rungs(&format!("{line} --max-games 4")).exits(3);
    let warned = ran.stderr.find("does not repeat itself").unwrap();
    assert!(warned < ran.stderr.find("Playing in").unwrap(), "{}", ran.stderr);

    let extended = sandbox.rungs(&format!("{line} --max-games 8 --json")).exits(3);
    let summary = extended.says("Resuming after 4 games").json();
    assert_eq!(summary["pairings"][0]["games"], 8);
    assert!(warning_codes(&summary).contains(&"not-replayable"), "{summary}");
}

#[test]
fn a_program_that_is_found_to_vary_only_on_resuming_is_not_called_changed() {
    let sandbox = driver("[ $id != 0 ] || moves=$(echo >> asked; wc -l < asked)", "score = 0.6");
    assert!(!sandbox.rungs(&format!("{RUN} --max-games 4")).exits(3).mentions("driver-varies"));
    sandbox.rungs(RUN).exits(0).says("driver-varies").says("Resuming after 4 games");
}
