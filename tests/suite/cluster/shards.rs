//! `--shard`: playing, resuming and refusing one share of a run.

use std::fs;

use super::{another_build, assert_is_local, driven, shell, with_bots};
use crate::support::Sandbox;

#[test]
fn any_number_of_concurrent_shards_in_one_folder_match_the_local_run() {
    let sandbox = driven();
    for of in [1, 3, 16] {
        let line = format!(
            r#"for i in $(seq {of}); do "$rungs" run ladder.toml --shard $i/{of} --out by-{of} &
               done; wait"#
        );
        shell(&sandbox, "", &line).says(&format!("Shard {of} of {of} is done"));
        sandbox.rungs(&format!("merge by-{of}")).exits(0).says("PASS");
        assert_is_local(&sandbox, &format!("by-{of}"));
    }
}

#[test]
fn a_merged_folder_resumes_and_replays_and_more_shards_than_pairs_do_no_harm() {
    let sandbox = with_bots();
    for number in 1..=9 {
        sandbox.rungs(&format!("run ladder.toml --shard {number}/9 --out all/{number}")).exits(0);
    }
    sandbox.rungs("merge all --out merged").exits(1);
    assert_is_local(&sandbox, "merged");
    for name in ["games.pgn", "manifest.json"] {
        assert_eq!(sandbox.read(&format!("merged/{name}")), sandbox.read(&format!("local/{name}")));
    }
    sandbox.rungs("replay merged").exits(0);
    sandbox.rungs("run ladder.toml --out merged").exits(1).says("Nothing new was played");
}

#[test]
fn a_shard_has_no_verdict_and_is_never_taken_for_a_run() {
    let sandbox = driven();
    let done = sandbox.rungs("run ladder.toml --shard 1/1 --out out --json").exits(0).json();
    assert!(done["verdict"].is_null() && done["games"] == 2000, "{done}");
    let own = "out/shards/1-of-1";
    for folder in ["out", own] {
        assert!(!sandbox.path(&format!("{folder}/summary.json")).exists());
        sandbox.rungs(&format!("report {folder}")).exits(2).says("rungs merge");
        sandbox.rungs(&format!("replay {folder}")).exits(2);
    }
    sandbox.rungs(&format!("run ladder.toml --out {own}")).exits(2).says("one shard's own");
    sandbox.rungs(&format!("merge {own}")).exits(2).says("one shard's own");
    sandbox.write("local/journal.txt", sandbox.read(&format!("{own}/journal.txt")));
    sandbox.rungs("report local").exits(2).says("belongs to another run");
    sandbox.write("local/manifest.json", sandbox.read(&format!("{own}/shard.json")));
    sandbox.rungs("report local").exits(2).says("must be named shard.json");
}

#[test]
fn a_shard_resumes_after_a_truncated_line_a_wave_and_a_gap() {
    let sandbox = driven();
    let run = |more: &str| sandbox.rungs(&format!("run ladder.toml --shard 2/3 --out out {more}"));
    let journal = "out/shards/2-of-3/journal.txt";
    // The shard has pairs 1, 4 and 7 of the first 10, and four more of the first 20.
    assert_eq!(run("--until 20 --json").exits(0).json()["games"], 12);
    let text = sandbox.read(journal);
    sandbox.write(journal, &text[..text.len() - 20]);
    assert_eq!(run("--until 40 --json").exits(0).json()["new_games"], 16 + 2);
    assert_eq!(run("--until 20 --json").exits(0).json()["new_games"], 0);

    let text = sandbox.read(journal);
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let without_first_pair = lines[0].to_owned() + &lines[2..].concat();
    sandbox.write(journal, without_first_pair);
    assert_eq!(run("--until 40 --json").exits(0).json()["new_games"], 2);
    run("--seed 2").exits(2).says("seed was 1, now 2");
    run("--until 20 --fresh").exits(0).says("earlier");
    sandbox.rungs("run ladder.toml --shard 1/2 --seed 2 --out local").exits(2).says("seed was 1");
}

#[test]
fn shards_of_two_builds_merge_only_once_one_has_confirmed_the_other() {
    let sandbox = with_bots();
    another_build(&sandbox);
    sandbox.rungs("run ladder.toml --shard 1/2 --out out").exits(0);
    shell(&sandbox, "", "./other run ladder.toml --shard 2/2 --out out").exits(0);
    sandbox.rungs("merge out").exits(2).says("another build");
    sandbox.rungs("run ladder.toml --shard 2/2 --out out").exits(0).says("12 stored games again");
    // The run names the build that played it, and not the one that merged it.
    shell(&sandbox, "", "./other merge out").exits(1);
    assert_eq!(sandbox.read("out/manifest.json"), sandbox.read("local/manifest.json"));
}

#[test]
fn shards_inside_an_input_folder_do_not_count_as_inputs() {
    let sandbox = driven();
    fs::remove_dir_all(sandbox.path("local")).unwrap();
    sandbox.edit("ladder.toml", "driver = ", "inputs = ['.']\ndriver = ");
    for number in [1, 2] {
        sandbox.rungs(&format!("run ladder.toml --shard {number}/2")).exits(0);
    }
    assert_eq!(fs::read_dir(sandbox.path("results/ladder")).unwrap().count(), 1);
}

#[test]
fn a_shard_resumes_inside_another_run_and_says_that_it_is_there() {
    let sandbox = driven();
    let run = |more: &str| {
        sandbox.rungs(&format!("run ladder.toml --seed 3 --shard 1/1 --out local --json {more}"))
    };
    run("--until 20").exits(2).says("add --fresh here and to the merge");
    run("--until 20 --fresh").exits(0).says("local still holds another run");
    let resumed = run("--until 30").exits(0).says("local still holds another run");
    assert_eq!(resumed.json()["new_games"], 20);
    sandbox.rungs("merge local --fresh").exits(2).says("is missing");
    assert!(!run("--until 40").exits(0).mentions("another run"));
}

#[test]
fn a_shard_takes_no_flag_that_needs_a_verdict() {
    let sandbox = Sandbox::new();
    for command in ["run", "match", "check"] {
        for flag in ["--junit", "--markdown"] {
            let line = format!("{command} ladder.toml --shard 1/2 {flag} file");
            sandbox.rungs(&line).exits(2).says("cannot be used with").says(flag);
        }
    }
    assert!(!sandbox.path("file").exists());
}

#[test]
fn a_bad_shard_is_refused() {
    let sandbox = Sandbox::new();
    for shard in ["0/3", "4/3", "1/0", "3", "a/b", "1/2/3"] {
        sandbox.rungs(&format!("run ladder.toml --shard {shard}")).exits(2).says("I from 1 to N");
    }
    sandbox.rungs("run ladder.toml --shard 1/2 --until 7").exits(2).says("even number");
    sandbox.rungs("run ladder.toml --until 8").exits(2).says("--shard");
    sandbox.rungs("run ladder.toml --shard 1/2 --slurm 2").exits(2).says("cannot be used with");
}
