//! Files that are edited during a run, or between a run and its resume.

use super::{RUN, driver, stored_pairs};
use crate::engines::{hooked, script, short_match};
use crate::support::{Sandbox, ladder};

#[test]
fn an_edit_to_any_hashed_file_stops_the_run_and_none_of_its_games_is_kept() {
    for file in ["driver.sh", "listed/net.bin", "named.bin"] {
        let edit = format!("if [ $id = 20 ] && mkdir once; then sleep 0.1; echo >> {file}; fi");
        let sandbox = driver(&edit, "score = 0.6");
        sandbox.edit("ladder.toml", "['driver.sh']", "['driver.sh'], inputs = ['listed']");
        sandbox.edit("ladder.toml", "nodes = 2", "nodes = 2, options.logits = 'named.bin'");
        sandbox.write("listed/net.bin", "one");
        sandbox.write("named.bin", "one");
        let before = sandbox.read(file);
        let line = format!("{RUN} --threads 1");
        sandbox.rungs(&line).exits(4).says(&format!("{file} has changed since the run began"));
        assert!(stored_pairs(&sandbox) <= 10 && !sandbox.path("out/summary.json").exists());
        sandbox.write(file, before);
        sandbox.rungs(&line).exits(0).says("Resuming");
    }
}

#[test]
fn an_edit_during_the_last_game_is_noticed_and_a_touch_is_no_edit() {
    driver("[ $id != 59 ] || echo >> driver.sh", "score = 0.6").rungs(RUN).exits(4);
    driver("[ $id != 20 ] || touch driver.sh", "score = 0.6").rungs(RUN).exits(0);
}

#[test]
fn an_edit_to_the_book_stops_the_run_too() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "startpos\n");
    script(&sandbox, "engine", "echo startpos >> book.txt; exec \"$rungs\" engine --game chess");
    sandbox
        .rungs(&format!("{} --openings book.txt", short_match("")))
        .exits(4)
        .says("book.txt has changed");
}

#[test]
fn a_library_may_remove_a_book_that_it_has_loaded() {
    let text = ladder(&[1, 2], "score = 0.6\nmax_games = 2\n[openings]\nfile = 'book.txt'");
    let sandbox = Sandbox::with_ladder(&text);
    sandbox.write("book.txt", "startpos\n");
    let ladder = rungs::Ladder::load(sandbox.path("ladder.toml")).unwrap();
    std::fs::remove_file(sandbox.path("book.txt")).unwrap();
    let mut options = rungs::RunOptions::default();
    options.out = Some(sandbox.path("out"));
    assert_eq!(ladder.run(&options).unwrap().new_games, 2);
}

#[test]
fn an_edit_during_a_calibration_stops_it() {
    let edit = "if [ -d out/search/round-02-* ] && mkdir once; then echo >> driver.sh; fi";
    let sandbox = driver(&format!("[ $((seed % 4)) != 0 ] || victor=draw; {edit}"), "score = 0.6");
    sandbox.edit("ladder.toml", "nodes = 2", "nodes = 100");
    let line = "calibrate ladder.toml --write new.toml --out out --threads 1";
    sandbox.rungs(line).exits(4).says("driver.sh has changed");
    assert!(!sandbox.path("new.toml").exists());
}

#[test]
fn a_file_named_by_an_option_is_hashed_unless_it_is_listed_in_outputs() {
    let sandbox = Sandbox::new();
    let declare = "sed -u 's/^uciok/option name Logistic Net type string\\nuciok/'";
    script(&sandbox, "engine", &format!("\"$rungs\" engine --game chess | {declare}"));
    for (words, status) in [("", 2), ("outputs=net.bin", 0)] {
        let line = short_match(&format!("'option.Logistic Net=net.bin' {words}"));
        sandbox.write("net.bin", "one");
        sandbox.rungs(&format!("{line} --fresh")).exits(0);
        sandbox.write("net.bin", "two");
        sandbox.rungs(&line).exits(status);
    }
}

#[test]
fn a_stored_verdict_is_not_reused_after_a_change_in_an_unlisted_file_even_without_moves() {
    // The upper rung scores 75%, and then 50%. Three pairs in four come out as before.
    let sandbox = driver("moves=; [ $((seed % 4)) -ge $(cat bot) ] || victor=low", "score = 0.6");
    for seed in 1..=8 {
        let line = format!("run ladder.toml --seed {seed} --threads 1");
        sandbox.write("bot", "1");
        sandbox.rungs(&line).exits(0);
        sandbox.write("bot", "2");
        sandbox.rungs(&line).exits(2).says("a player has changed");
    }
}

#[test]
fn a_file_that_appears_in_a_folder_of_inputs_stops_the_run_unless_it_is_an_output() {
    for (outputs, status) in [("[]", 4), ("['nets/new']", 0)] {
        let sandbox =
            driver("[ $id != 20 ] || { mkdir -p nets/new; : > nets/new/002; }", "score = 0.6");
        sandbox.edit(
            "ladder.toml",
            "cmd =",
            &format!("inputs = ['nets'], outputs = {outputs}, cmd ="),
        );
        sandbox.write("nets/001", "");
        let ran = sandbox.rungs(RUN).exits(status);
        assert_eq!(ran.mentions("002 has been added"), status == 4);
    }
}

#[test]
fn a_run_folder_inside_an_input_folder_does_not_count_as_a_new_input() {
    let sandbox = driver("", "score = 0.6");
    sandbox.edit("ladder.toml", "cmd =", "inputs = ['.'], cmd =");
    sandbox.rungs("run ladder.toml").exits(0);
    sandbox.rungs("run ladder.toml").exits(0).says("Nothing new was played");
}

#[test]
fn a_calibration_may_write_its_ladder_into_a_folder_of_inputs() {
    let sandbox = driver("[ $((seed % 4)) != 0 ] || victor=draw", "score = 0.6");
    sandbox.edit("ladder.toml", "nodes = 2", "nodes = 100");
    sandbox.edit("ladder.toml", "cmd =", "inputs = ['.'], cmd =");
    // The rung with more nodes wins.
    let nodes = r#"set -- $(echo "$line" | grep -o '"nodes":[0-9]*' | cut -d: -f2)"#;
    let by_nodes = r#"[ $victor = draw ] || { [ $1 -gt $2 ] && winner=first || winner=second; }"#;
    sandbox.edit("driver.sh", "  printf", &format!("{nodes}; {by_nodes}; printf"));
    let line = "calibrate ladder.toml --write new.toml --rungs 2 --tolerance 1000";
    sandbox.rungs(line).exits(0).says("Confirming");
}

#[test]
fn an_input_inside_a_folder_of_outputs_is_in_the_hash() {
    let sandbox = driver("", "score = 0.6");
    sandbox.edit("ladder.toml", "cmd =", "inputs = ['work/net'], outputs = ['work'], cmd =");
    sandbox.write("work/net", "one");
    sandbox.rungs(RUN).exits(0);
    sandbox.write("work/net", "two");
    sandbox.rungs(RUN).exits(2).says("digests.work/net");
    sandbox.edit("ladder.toml", "['work']", "['work/net']");
    sandbox.rungs(RUN).exits(2).says("both an input and an output");
}

#[test]
fn a_stored_pass_is_not_reused_once_a_player_starts_to_crash() {
    let sandbox = driver("n=$((n + 1)); [ $n != $(cat dies-at) ] || exit 1", "score = 0.6");
    let line = format!("{RUN} --threads 1");
    sandbox.write("dies-at", "0");
    sandbox.rungs(&line).exits(0);
    sandbox.write("dies-at", "20");
    sandbox.rungs(&line).exits(2).says("keeps failing").says("the driver had");
}

#[test]
fn the_pairs_replayed_on_resume_are_not_sampled_at_a_fixed_stride() {
    // With a stride, a change in all but every twentieth pair would never be seen.
    let before = "[ $((id / 2 % 20)) = 19 ] || victor=$(cat bot)";
    let sandbox = driver(before, "score = 0.5\nrule = 'observed'\ngames = 400");
    sandbox.write("bot", "high");
    sandbox.rungs(RUN).exits(0);
    sandbox.write("bot", "low");
    sandbox.rungs(RUN).exits(2).says("a player has changed");
}

#[test]
fn a_match_with_many_forfeits_is_played_afresh_since_no_replay_confirms_them() {
    let sandbox = hooked("if [ $move = 2 ] && [ ! -e mended ]; then line='bestmove a1a1'; fi");
    assert!(!sandbox.rungs(&short_match("")).exits(0).mentions("stored-games-unchecked"));
    sandbox.write("mended", "");
    let vouched = sandbox.rungs(&format!("{} --same-players", short_match("")));
    vouched.exits(0).says("stored-games-unchecked").says("with 4 forfeits");
    let retried = sandbox.rungs(&format!("{} --retry-forfeits", short_match(""))).exits(0);
    assert!(!retried.mentions("stored-games-unchecked"));

    std::fs::remove_file(sandbox.path("mended")).unwrap();
    sandbox.rungs(&format!("{} --fresh", short_match(""))).exits(0).says("with 4 forfeits");
    sandbox.write("mended", "");
    sandbox.rungs(&short_match("")).exits(0).says("played afresh").says("with 0 forfeits");
}

#[test]
fn a_merge_does_not_credit_one_shards_player_with_anothers_games() {
    let sandbox = driver("victor=$(cat bot)", "score = 0.6\nmax_games = 200");
    let shard = |number, victor: &str, out: &str| {
        sandbox.write("bot", victor);
        sandbox.rungs(&format!("run ladder.toml --shard {number}/2 --out {out}")).exits(0);
    };
    shard(1, "high", "mixed");
    shard(2, "draw", "mixed");
    sandbox.rungs("merge mixed").exits(2).says("a player has changed");
    let report = sandbox.rungs("report mixed").says("stored-games-unchecked");
    assert_ne!(report.status, Some(0));

    sandbox.edit("ladder.toml", "cmd =", "replayable = false, cmd =");
    for number in [1, 2] {
        shard(number, "high", "old");
        shard(number, "low", "new");
    }
    assert!(!sandbox.rungs("merge old --out out").exits(0).mentions("stored-games-unchecked"));
    sandbox.rungs("merge new --out out").exits(2).says("--fresh").says("--same-players");
    sandbox.rungs("merge new --out out --same-players").exits(0).says("stored-games-unchecked");
    sandbox.rungs("merge new --out out --fresh").exits(1);
}
