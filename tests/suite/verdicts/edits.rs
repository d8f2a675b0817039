//! Files that are edited during a run, or between a run and its resume.

use super::{RUN, assert_in_every_report, driver, stored_pairs};
use crate::engines::{script, short_match};
use crate::support::{Sandbox, ladder};

#[test]
fn an_edit_to_any_file_of_the_hash_stops_the_run_and_none_of_its_games_is_kept() {
    for file in ["driver.sh", "listed/net.bin", "named.bin"] {
        let edit = format!("if [ $id = 20 ] && mkdir once; then sleep 0.1; echo >> {file}; fi");
        let sandbox = driver(&edit, "score = 0.6");
        sandbox.edit("ladder.toml", "['driver.sh']", "['driver.sh'], inputs = ['listed']");
        sandbox.edit("ladder.toml", "nodes = 2", "nodes = 2, options.logits = 'named.bin'");
        ["listed/net.bin", "named.bin"].iter().for_each(|name| sandbox.write(name, "one"));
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
fn only_outputs_leaves_an_options_file_out_of_the_hash() {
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
fn a_player_that_changed_in_an_unlisted_file_does_not_get_its_verdict_back_even_without_moves() {
    // It scores 75%, and then 50%. Three pairs in four come out as before.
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
fn stored_games_that_cannot_be_replayed_are_called_unchecked_in_every_report() {
    let sandbox = driver("", "score = 0.6");
    sandbox.edit("ladder.toml", "cmd =", "replayable = false, cmd =");
    assert!(!sandbox.rungs(RUN).exits(0).mentions("stored-games-unchecked"));
    sandbox.rungs(RUN).exits(0);
    assert_in_every_report(&sandbox, "stored games are unchecked");
    sandbox.edit("ladder.toml", "replayable = false,", "");
    assert!(!sandbox.rungs(RUN).exits(0).mentions("unchecked"));
}
