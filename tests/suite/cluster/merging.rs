//! `rungs merge`: which shards it takes, what it refuses, and the advice that it gives.

use std::fs;

use rungs::Rng;

use super::{assert_is_local, driven, finish, shell};
use crate::support::{Ran, Sandbox, source};

/// Plays shard `which` of the sandbox's ladder, with `more` flags.
fn shard(sandbox: &Sandbox, which: &str, more: &str) {
    sandbox.rungs(&format!("run ladder.toml --shard {which} {more}")).exits(0);
}

/// Runs the commands that a merge printed, in a shell in `folder`, and returns their number.
fn paste(sandbox: &Sandbox, folder: &str, refusal: Ran) -> usize {
    let stderr = refusal.exits(2).says("is missing").stderr;
    let commands = stderr.split_once("merge again:\n").unwrap().1;
    shell(sandbox, folder, &format!("set -e\n{commands}")).exits(0);
    commands.lines().count()
}

#[test]
fn the_commands_for_missing_pairs_work_from_any_folder() {
    let sandbox = driven();
    fs::rename(sandbox.path("ladder.toml"), sandbox.path("my $ladder.toml")).unwrap();
    sandbox.edit("my $ladder.toml", "game = ", "name = 'ladder'\nseed = 5\ngame = ");
    for number in [1, 3] {
        let line =
            format!("run --fresh --shard={number}/4 --out 'a b' --seed 1 -- 'my $ladder.toml'");
        sandbox.rungs(&line).exits(0);
    }
    let journal = "a b/shards/3-of-4/journal.txt";
    sandbox.write(journal, &sandbox.read(journal)[..1000]);
    sandbox.write("sub/note", "");
    let merge = || shell(&sandbox, "sub", r#""$rungs" merge '../a b' --out "it's""#);
    assert_eq!(paste(&sandbox, "sub", merge()), 3);
    assert!(!sandbox.path("sub/it's/summary.json").exists());
    assert!(!sandbox.path("sub/it's/shards/3-of-4").exists(), "it resumes where it began");
    merge().exits(0);
    assert_is_local(&sandbox, "sub/it's");
    shell(&sandbox, "sub", r#""$rungs" replay "it's""#).exits(0);
}

#[test]
fn manual_waves_double_until_the_verdict_and_later_pairs_may_be_missing() {
    let sandbox = driven();
    shard(&sandbox, "1/10", "--until 80 --out out");
    let mut waves = 0;
    while let refusal @ Ran { status: Some(2), .. } = sandbox.rungs("merge out") {
        assert_eq!(paste(&sandbox, "", refusal), 1, "so many shards get a loop");
        waves += 1;
        assert!(waves < 5);
    }
    assert!(waves >= 2);
    assert_is_local(&sandbox, "out");
    assert!(sandbox.read("out/shards/1-of-10/journal.txt").lines().count() < 100);
}

#[test]
fn shards_that_cover_all_pairs_merge_whatever_their_counts_caps_and_order() {
    let sandbox = driven();
    shard(&sandbox, "1/2", "--out a");
    shard(&sandbox, "2/4", "--out b");
    shard(&sandbox, "4/4", "--out c");
    shard(&sandbox, "4/4", "--out twice --max-games 100");
    // Pairings may interleave in any way, as long as each keeps its order.
    let mut rng = Rng::new(1);
    for journal in ["a/shards/1-of-2/journal.txt", "b/shards/2-of-4/journal.txt"] {
        let text = sandbox.read(journal);
        let mut lines = text.split_inclusive('\n');
        let mut mixed = lines.next().unwrap().to_owned();
        let (mut first_step, mut second_step): (Vec<&str>, Vec<&str>) =
            lines.rev().partition(|line| line.contains("\"pairing\":0"));
        while !first_step.is_empty() || !second_step.is_empty() {
            let step = if rng.below(5) == 0 { &mut first_step } else { &mut second_step };
            if let Some(line) = step.pop() {
                mixed.push_str(line);
            }
        }
        sandbox.write(journal, mixed.replace('\n', "\r\n") + "12345678 {\"pairing\":");
    }
    sandbox.rungs("run ladder.toml --out begun --max-games 70").exits(3);
    for (folders, out) in [("twice c b a", "new"), ("a a b c", "begun"), ("begun", "copy")] {
        let merged = sandbox.rungs(&format!("merge {folders} --out {out}")).exits(0);
        assert_eq!(merged.mentions("That of 1,000 games holds"), out != "copy");
        assert!(!merged.mentions("warning"), "{merged:?}");
        assert_is_local(&sandbox, out);
    }
}

#[test]
fn a_shard_with_a_lower_cap_does_not_shorten_the_run() {
    let sandbox = driven();
    shard(&sandbox, "1/1", "--out short --max-games 60");
    for (folders, out) in [("short local", "new"), ("short", "new")] {
        let merged = sandbox.rungs(&format!("merge {folders} --out {out}"));
        merged.exits(0).says("That of 1,000 games holds");
        assert_is_local(&sandbox, out);
    }
    sandbox.rungs("run ladder.toml --out begun --max-games 70").exits(3);
    shard(&sandbox, "1/2", "--out half --until 80");
    sandbox.rungs("merge half --out begun").exits(2);
    let refusal = sandbox.rungs("merge short --out begun").exits(2).says("cap of 1,000 games");
    assert!(!refusal.mentions("--max-games 60"), "that command would play nothing");
    sandbox.rungs("run ladder.toml --max-games 1000 --out begun").exits(0);
    assert_is_local(&sandbox, "begun");
}

#[test]
fn shards_in_separate_folders_get_instructions_for_merging() {
    let sandbox = driven();
    let hint = "rungs merge DIR... --out DIR";
    sandbox.rungs("run ladder.toml --shard 1/2 --out a").exits(0).says(hint);
    shard(&sandbox, "2/2", "--out b");
    sandbox.rungs("merge a").exits(2).says(hint);
    sandbox.rungs("merge a b --out out").exits(0);
    assert_is_local(&sandbox, "out");
}

#[test]
fn shards_with_other_settings_another_program_or_damage_are_refused() {
    let sandbox = driven();
    shard(&sandbox, "1/2", "--out a");
    shard(&sandbox, "2/2", "--out b");
    shard(&sandbox, "2/2", "--out seed --seed 2");
    sandbox.edit("driver.sh", "while", "# new\nwhile");
    shard(&sandbox, "2/2", "--out program");
    sandbox.rungs("merge a seed --out out").exits(2).says("seed was 1, now 2");
    sandbox.rungs("merge a program --out out").exits(2).says("another binary or input file");
    sandbox.rungs("merge a nowhere --out out").exits(2).says("cannot read nowhere");
    sandbox.rungs("merge a b").exits(2).says("--out");
    assert!(!sandbox.path("out").exists());
    sandbox.rungs("run ladder.toml --out taken").exits(0);
    sandbox.rungs("merge a b --out taken").exits(2).says("--fresh");
    sandbox.rungs("merge a b --out taken --fresh").exits(0).says("earlier");
    sandbox.edit("b/shards/2-of-2/journal.txt", "\"pair\":5,", "\"pair\":7,");
    sandbox.rungs("merge a b --out out").exits(2).says("2-of-2/journal.txt is damaged at line");
    sandbox.edit("b/shards/2-of-2/shard.json", "\"stride\": 2", "\"stride\": 0");
    sandbox.rungs("merge a b --out out").exits(2).says("were edited");
    sandbox.edit("b/shards/2-of-2/shard.json", "\"format\": 2", "\"format\": 9");
    sandbox.rungs("merge a b --out out").exits(2).says("has format 9");
}

#[test]
fn a_shard_of_other_settings_merges_once_it_is_played_again_with_fresh() {
    let sandbox = driven();
    shard(&sandbox, "1/2", "--out out");
    shard(&sandbox, "2/2", "--out out --seed 2");
    sandbox.rungs("merge out").exits(2).says("play it again with --fresh");
    shard(&sandbox, "2/2", "--out out --fresh");
    sandbox.rungs("merge out").exits(0);
    assert_is_local(&sandbox, "out");
}

#[test]
fn a_damaged_journal_is_cured_by_deleting_the_named_lines_or_by_fresh() {
    let sandbox = driven();
    let journal = "out/shards/1-of-1/journal.txt";
    let run = "run ladder.toml --shard 1/1 --until 20 --out out --json";
    sandbox.rungs(run).exits(0);
    let text = sandbox.read(journal);
    let first_three: String = text.split_inclusive('\n').take(3).collect();
    let damaged = format!("{first_three}damage{}", &text[first_three.len()..]);

    sandbox.write(journal, &damaged);
    sandbox.rungs(run).exits(2).says("delete line 4 and every line after it");
    sandbox.write(journal, first_three);
    assert_eq!(sandbox.rungs(run).exits(0).json()["new_games"], 36);

    sandbox.write(journal, &damaged);
    assert_eq!(sandbox.rungs(&format!("{run} --fresh")).exits(0).json()["new_games"], 40);
}

#[test]
fn conflicting_copies_of_a_pair_are_refused_unless_allowed_and_then_the_earlier_counts() {
    let sandbox = driven();
    let play = |out: &str, salt| {
        let mut command = sandbox.command(&format!("run ladder.toml --shard 1/1 --out {out}"));
        finish(command.env("SALT", salt)).exits(0);
    };
    play("z", "early");
    play("a", "late");
    sandbox.rungs("merge a z --out out").exits(2).says("disagree");
    assert!(!sandbox.path("out/journal.txt").exists());
    sandbox.edit("ladder.toml", "cmd = ", "replayable = false, cmd = ");
    play("a", "late");
    for (folders, out) in [("a z", "one"), ("z a", "two")] {
        let line = format!("merge {folders} --out {out}");
        sandbox.rungs(&line).exits(2).says("add --same-players");
        sandbox.rungs(&format!("{line} --same-players")).exits(0).says("copies-differ");
        let games = sandbox.rows(&format!("{out}/games.csv"));
        assert!(games.iter().all(|game| game["moves"].ends_with("early")));
    }
}

#[test]
fn a_forfeit_keeps_its_transcript_and_a_second_try_does_not_undo_it() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "engine.sh",
        format!(
            r#"'{}' engine --game chess | while read -r line; do
                 case $line in bestmove*) [ ! -e broken ] || line='bestmove a1a1';; esac
                 echo "$line"
               done"#,
            super::RUNGS
        ),
    );
    let play = "match --game chess --games 2 --max-moves 3 --engine name=e cmd=sh args=engine.sh \
                nodes=50 --engine name=b nodes=60";
    sandbox.write("broken", "");
    sandbox.rungs(&format!("{play} --shard 1/1 --out first")).exits(0);
    fs::remove_file(sandbox.path("broken")).unwrap();
    sandbox.rungs(&format!("{play} --shard 1/1 --out again")).exits(0);
    let merge = || sandbox.rungs("merge again first --out out --json").says("copies-differ").json();
    assert_eq!(merge()["pairings"][0]["forfeits"], 2);
    assert!(sandbox.read("out/forfeits/pairing-1-pair-1b.log").contains("a1a1"));
    sandbox.rungs(&format!("{play} --out out --retry-forfeits")).exits(0);
    assert_eq!(merge()["pairings"][0]["forfeits"], 0);
}

#[test]
fn a_bar_changed_after_the_games_is_reported_wherever_the_shards_are_merged() {
    let sandbox = driven();
    sandbox.edit("ladder.toml", "score = 0.63", "score = 0.55");
    shard(&sandbox, "1/1", "--out beside");
    sandbox.rungs("merge beside --out far/away").exits(0).says("not declared beforehand");
    shard(&sandbox, "1/1", "--out also/far");
    fs::remove_dir_all(sandbox.path("beside")).unwrap();
    sandbox.rungs("merge also --out near").exits(0).says("not declared beforehand");
}

#[test]
fn a_merge_works_as_a_ci_gate_like_a_run() {
    let sandbox = driven();
    sandbox.edit("driver.sh", "-lt 7", "-lt 10");
    shard(&sandbox, "1/2", "--out out");
    let merge = || sandbox.rungs("merge out --junit rungs.xml --against local");
    merge().exits(2);
    assert!(sandbox.read("rungs.xml").contains("is missing"));
    shard(&sandbox, "2/2", "--out out");
    merge().exits(1);
    assert!(sandbox.read("rungs.xml").contains("<failure"));
    sandbox.rungs("merge out").exits(0);
}

#[test]
fn a_merge_takes_more_shards_than_the_open_file_limit() {
    let sandbox = driven();
    let line = r#"for i in $(seq 30); do "$rungs" run ladder.toml -q --shard $i/30 --out out; done
                  ulimit -n 20; "$rungs" merge out"#;
    shell(&sandbox, "", line).exits(0);
    assert_is_local(&sandbox, "out");
}

#[test]
fn shards_of_format_1_merge() {
    let sandbox = Sandbox::new();
    for name in ["1-of-2", "2-of-2"] {
        sandbox.copy(&source(&format!("tests/data/cluster-1/shards/{name}")), name);
    }
    let summary = sandbox.rungs("merge . --out out --json").exits(0).json();
    assert_eq!(summary["pairings"][0]["pairs"], serde_json::json!([0, 0, 0, 0, 3]));
}
