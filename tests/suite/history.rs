//! `rungs history`, on small repositories whose engine is a gomoku bot.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::repository::{BUILD, Repo};
use crate::support::{Ran, wait_until};

const FIND_DROP: &str = "--find-drop --min-drop 100";

/// What a commit does to the engine.
#[derive(Clone, Copy)]
enum Change {
    Strong,
    /// The engine plays at random, the same way each time.
    Weak,
    Nothing,
    BreakBuild,
    /// The engine exits when it is asked for a move.
    Crash,
    /// The engine plays off the board. That forfeits sooner than a crash, which is waited for.
    PlayIllegally,
}
use Change::{BreakBuild, Crash, Nothing, PlayIllegally, Strong, Weak};

/// A repository with a commit for each change, and their ids. The first has the tag `v1`.
fn repository(changes: &[Change]) -> (Repo, Vec<String>) {
    let repo = Repo::new();
    let ids: Vec<String> = changes.iter().map(|&change| commit(&repo, change)).collect();
    repo.git(&format!("tag v1 {}", ids[0]));
    (repo, ids)
}

fn commit(repo: &Repo, change: Change) -> String {
    match change {
        Strong => repo.set_bot(20),
        Weak => {
            repo.set_bot(20);
            repo.edit("bot.sh", "--nodes 20", "--bot random --seed 1");
        }
        Nothing => {}
        BreakBuild => fs::remove_file(repo.path("bot.sh")).unwrap(),
        Crash => repo.write("bot.sh", engine_whose_move_is("exit 1")),
        PlayIllegally => repo.write("bot.sh", engine_whose_move_is("echo 99,99")),
    }
    repo.commit("=A <b>subject</b>")
}

/// A Gomocup engine that runs `command` when it is asked for a move.
fn engine_whose_move_is(command: &str) -> String {
    let answers = format!(
        "*START*) echo OK;; ABOUT*) echo 'name=\"x\"';; DONE*|BEGIN*|TURN*) {command};; END*) exit;;"
    );
    format!("#!/bin/sh\nwhile read line; do case $line in {answers} esac; done\n")
}

fn line(repo: &Repo, words: &str) -> String {
    let out = repo.outside.path("out");
    format!("history {words} {BUILD} --game gomoku --each nodes=1000 --out '{}'", out.display())
}

fn history(repo: &Repo, words: &str) -> Ran {
    repo.rungs(&format!("{} --json", line(repo, words)))
}

fn column(report: &Value, field: &str) -> Value {
    report["commits"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn commits_are_rated_on_one_scale_and_a_later_call_adds_only_the_new_ones() {
    let (repo, ids) = repository(&[Weak, Nothing, BreakBuild, Strong]);
    let first = history(&repo, "v1.. --games 24").exits(0).says("does not build").json();
    assert_eq!(column(&first, "status"), json!(["rated", "same", "skipped", "rated"]));
    assert_eq!(column(&first, "games")[1], 12);
    assert!(first["commits"][3]["elo"].as_f64().unwrap() > 100.0, "{first}");

    let rows = repo.outside.rows("out/history.csv");
    assert_eq!((&rows[1]["same_as"], &*rows[1]["subject"]), (&ids[0], "'=A <b>subject</b>"));
    let page = repo.outside.read("out/report.html");
    assert!(page.contains("class=\"dot\"") && !page.contains("<b>subject"));
    assert_eq!(repo.git("status --porcelain"), "");

    commit(&repo, Nothing);
    let second = history(&repo, "v1.. --games 24").exits(0).json();
    assert_eq!(second["new_games"], 12);
    assert_eq!(second["commits"][4]["elo"], first["commits"][3]["elo"]);

    // The games of commits that a rebase has dropped say nothing of those in their place.
    repo.git(&format!("reset --quiet --hard {}", ids[1]));
    repo.commit("Rewritten");
    let rebased = history(&repo, "v1.. --games 24").exits(0).json();
    assert_eq!(column(&rebased, "elo"), json!([0.0, 0.0, 0.0]));
    history(&repo, "v1.. --games 24 --seed 2").exits(2).says("differs in its seed");
}

#[test]
fn tags_come_in_the_order_of_history() {
    let (repo, ids) = repository(&[Weak, Nothing, Nothing, Nothing]);
    repo.git(&format!("tag v10 {}", ids[3]));
    repo.git(&format!("tag v9 {}", ids[2]));
    let report = history(&repo, "--tags --games 2").exits(0).json();
    assert_eq!(column(&report, "tags"), json!([["v1"], ["v9"], ["v10"]]));
    history(&repo, "HEAD..v1").exits(2).says("name the older end first");
}

#[test]
fn a_drop_is_found_past_commits_that_do_not_play_and_a_kill_changes_nothing() {
    let changes = [Strong, BreakBuild, PlayIllegally, Strong, Weak];
    let (repo, ids) = repository(&changes);
    let words = format!("v1.. {FIND_DROP}");
    let whole = history(&repo, &format!("{words} --threads 1")).exits(0).json();
    assert_eq!((&whole["outcome"], &whole["drop"]["commit"]), (&json!("drop"), &json!(ids[4])));
    assert!(whole["drop"]["confidence"].as_f64().unwrap() >= 0.95);

    fs::remove_dir_all(repo.outside.path("out")).unwrap();
    let mut command = repo.command(&line(&repo, &words));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| fs::read_dir(repo.outside.path("out/batches")).is_ok_and(|all| all.count() > 1));
    child.kill().unwrap();
    child.wait().unwrap();
    let resumed = history(&repo, &format!("{words} --threads 3")).exits(0).json();
    assert_eq!((&resumed["drop"], &resumed["commits"]), (&whole["drop"], &whole["commits"]));
    assert!(resumed["new_games"].as_u64() < whole["new_games"].as_u64());
}

#[test]
fn commits_that_do_not_build_are_suspects_of_a_drop_that_they_hide() {
    let (repo, ids) = repository(&[Strong, BreakBuild, Weak]);
    let report = history(&repo, &format!("v1.. {FIND_DROP}")).exits(3).json();
    assert_eq!(report["drop"]["commit"], Value::Null);
    assert_eq!(report["drop"]["suspects"], json!(ids[1..]));
}

#[test]
fn no_drop_is_said_only_if_the_whole_range_was_seen() {
    let (repo, _) = repository(&[Weak, Nothing, Nothing]);
    let words = format!("v1.. {FIND_DROP}");
    assert_eq!(
        history(&repo, &format!("{words} --max-games 2")).exits(3).json()["drop"],
        Value::Null
    );
    repo.rungs(&line(&repo, &words)).exits(0).says("NO DROP");

    commit(&repo, BreakBuild);
    repo.rungs(&line(&repo, &words)).exits(3).says("leave it open whether strength was lost from");
}

#[test]
fn two_drops_are_both_named_and_one_of_them_may_be_a_crash() {
    let (repo, ids) = repository(&[Strong, Weak, Crash]);
    let words = format!("v1.. {FIND_DROP} --threads 16");
    let report = history(&repo, &words).exits(0).says("forfeited").json();
    assert_eq!(report["outcome"], "several-drops");
    let drops = report["drops"].as_array().unwrap();
    let commits: Value = drops.iter().map(|drop| drop["commit"].clone()).collect();
    assert_eq!(commits, json!([ids[1], ids[2]]));
}

#[test]
fn a_merge_that_lost_strength_gives_the_range_of_its_branch() {
    let (repo, ids) = repository(&[Strong]);
    repo.git("checkout --quiet -b topic");
    let culprit = commit(&repo, Weak);
    repo.git("checkout --quiet main");
    repo.commit("Elsewhere");
    repo.git("merge --quiet --no-ff topic -m Merge");

    let outer = history(&repo, &format!("HEAD~1.. {FIND_DROP}")).exits(0).json();
    assert_eq!(outer["drop"]["commit"], repo.git("rev-parse HEAD"));
    let inner_range = outer["drop"]["inner_range"].as_str().unwrap();
    let inner = history(&repo, &format!("{inner_range} --games 2")).exits(0).says("range-moved");
    assert_eq!(column(&inner.json(), "commit"), json!([ids[0], culprit]));
}

#[test]
fn repeated_games_decide_nothing() {
    let (repo, _) = repository(&[Strong]);
    repo.write("bot.sh", repo.read("bot.sh").replace("--nodes", "--seed 1 --nodes"));
    let seeded = repo.commit("Seeded");
    repo.write("bot.sh", repo.read("bot.sh").replace("--nodes 20", "--nodes 60"));
    repo.commit("Deeper");
    let words = format!("{seeded}.. {FIND_DROP} --openings from=start");
    let ran = history(&repo, &words).exits(3).says("repeated-games");
    assert_eq!(ran.json()["outcome"], "undecided");
}

#[test]
fn a_command_that_builds_nothing_shows_its_output() {
    let (repo, _) = repository(&[Weak, Nothing, Nothing]);
    let words = "history v1.. --game gomoku --each nodes=9 --build 'echo no compiler; false'";
    repo.rungs(words).exits(5).says("no compiler");
}

#[test]
fn a_damaged_ledger_is_refused_by_name() {
    let (repo, _) = repository(&[Weak, Nothing]);
    history(&repo, "v1.. --games 2").exits(0);
    let ledger = repo.outside.read("out/ledger.json");
    for damaged in [&ledger[..ledger.len() / 2], &ledger.replace("\"score\":0.5", "\"score\":7")] {
        repo.outside.write("out/ledger.json", damaged);
        history(&repo, "v1.. --games 2").exits(2).says("damaged").says("--fresh");
    }
    history(&repo, "v1.. --games 2 --fresh").exits(0);
}

#[test]
fn a_search_plays_the_commits_that_came_after_its_stored_games() {
    let (repo, _) = repository(&[Strong, Nothing, Weak]);
    history(&repo, "v1.. --games 48").exits(0);
    let words = format!("v1.. {FIND_DROP}");
    let before = history(&repo, &words).exits(0).json();
    assert_eq!(column(&before, "status"), json!(["rated", "same", "rated"]));
    assert_eq!(before["commits"][1]["change"], Value::Null);

    commit(&repo, Strong);
    let after = history(&repo, &words).exits(0).json();
    assert_eq!(after["drop"]["commit"], before["drop"]["commit"]);
    assert_eq!(after["drop"]["regained"], true);
    assert!(after["net"]["elo"].as_f64().unwrap().abs() < 100.0, "{after}");
}
