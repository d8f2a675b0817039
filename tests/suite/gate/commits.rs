//! The verdicts of `check --base`, the commits that it chooses, and what it says of them.

use serde_json::json;

use super::builds::BRIEF;
use super::{DRIVER, LADDER, column};
use crate::repository::{BUILD, Repo};

/// A check that a few games decide.
const COARSE: &str = "check --game gomoku --each nodes=20 --elo0 -400 --threads 1";

const SOUND: &str = "--nodes 20";
const WEAK: &str = "--bot random";

/// Writes `bot.sh`, which takes its flags from a file beside it and its program from its working folder.
fn write_bot(repo: &Repo, flags: &str) {
    repo.write("bot.sh", "#!/bin/sh\nexec sh lib/start.sh $(cat \"$(dirname \"$0\")/flags\")\n");
    repo.write(
        "lib/start.sh",
        format!("exec '{}' engine --game gomoku \"$@\"", env!("CARGO_BIN_EXE_rungs")),
    );
    repo.write("flags", flags);
}

fn repo() -> Repo {
    let repo = Repo::new();
    write_bot(&repo, SOUND);
    repo.commit("Start");
    repo
}

#[test]
fn a_neutral_a_good_a_bad_and_a_crashing_patch_get_their_verdicts() {
    let repo = repo();
    let check = |flags: &str| repo.rungs(&format!("{COARSE} {BUILD} {flags}"));
    repo.write("README", "");
    let neutral = check("--base main").exits(0).says("played identically");
    neutral.says("(working tree, with 1 changed file) Start").says("Speed | not measured");

    repo.git("switch --quiet --create patch");
    write_bot(&repo, WEAK);
    repo.commit("Weaken");
    check("--base main").exits(1).says("proved weaker");
    let gain = COARSE.replace("--elo0 -400", "--elo0 0 --elo1 400");
    repo.rungs(&format!("{gain} {BUILD} --base patch --head main")).exits(0).says("is stronger");

    repo.write("lib/start.sh", format!("sed -u '/^BOARD/Q' | {}", repo.read("lib/start.sh")));
    check("--base main").exits(1).says("Fault | candidate crashed in game 1").says("rungs debug");
}

#[test]
fn a_script_needs_no_build_and_plays_with_the_files_of_its_own_commit() {
    let repo = repo();
    write_bot(&repo, WEAK);
    let absolute = format!("--each cmd=sh 'arg={}'", repo.path("bot.sh").display());
    for flags in ["--product bot.sh", "--each cmd=sh args=bot.sh", &absolute] {
        repo.rungs(&format!("{COARSE} --base main {flags}")).exits(1);
    }
}

#[test]
fn the_base_is_the_branch_point_if_the_trunk_has_moved_on() {
    let repo = repo();
    let branch_point = repo.git("rev-parse HEAD");
    repo.git("branch change");
    let tip = repo.commit("Someone else's gain");
    repo.git("branch other");
    repo.git("tag v2");
    repo.git("switch --quiet change");
    let base_for = |name: &str| {
        let ran = repo.rungs(&format!("{BRIEF} {BUILD} --json --base {name}")).exits(3);
        (ran.json()["commits"]["base"]["id"].as_str().unwrap().to_owned(), ran)
    };
    // With nothing of its own, the candidate is just an older version.
    assert_eq!(base_for("main").0, tip);

    repo.commit("The change");
    for (name, base, remark) in [
        ("main", &branch_point, "`main` has moved on"),
        ("other...", &branch_point, "`other` has moved on"),
        ("other", &tip, "warning[base-diverged]"),
        ("v2", &tip, "cached"),
    ] {
        let (chosen, ran) = base_for(name);
        assert_eq!(chosen, *base, "{name}");
        ran.says(remark);
    }
}

#[test]
fn a_shallow_clone_gets_a_fix_that_works() {
    let origin = repo();
    origin.git("switch --quiet --create change");
    origin.commit("One");
    let shallow = origin.cloned("--depth 1 --no-single-branch");
    let line = format!("{BRIEF} {BUILD} --json --base main");
    shallow.rungs(&line).exits(3);

    origin.commit("Two");
    for flags in ["--depth 1", "--depth 1 --no-single-branch"] {
        let clone = origin.cloned(flags);
        let refusal = clone.rungs(&line).exits(2).says("shallow").says("fetch-depth: 0").json();
        let (_, fix) = refusal["error"]["help"].as_str().unwrap().split_once("run: git ").unwrap();
        clone.git(fix);
        let summary = clone.rungs(&line).exits(3).json();
        assert_eq!(summary["commits"]["base"]["id"], origin.git("rev-parse main"));
    }
}

#[test]
fn the_block_names_the_commits_and_the_differences_and_names_from_git_stay_text() {
    let repo = repo();
    let base = repo.git("rev-parse HEAD");
    let name = "$(touch${IFS}run)`id`;@all";
    repo.git(&format!("switch --quiet --create '{name}'"));
    let head = repo.commit("``` $(touch run) \x1b[2J");
    let sides = "--engine option.thread_num=1 random_moves=0.5 --engine option.thread_num=1 option.hash_mb=9";
    let line = format!("{BRIEF} {BUILD} --base main --head '{name}' {sides} --seed 7 --out out");
    let printed = repo.rungs(&format!("{line} --markdown out.md")).exits(3).stdout;

    let reported = repo.rungs("report out").exits(3).stdout;
    for row in [
        &format!("Head  | {head:.10} ({name}) ``` $(touch run)  [2J"),
        &format!("Base  | {base:.10} (main) Start"),
        "Build | cp bot.sh {out}",
        "Diff  | hash_mb=default vs 9; random_moves=0.5 vs default",
        "Seed  | 7",
    ] {
        for text in [&printed, &reported, &repo.read("out.md")] {
            assert!(text.lines().any(|line| line == row), "{row} is not in\n{text}");
        }
    }
    assert!(repo.read("out.md").contains("\n````\nMatch"));
    assert!(!repo.path("run").exists());
    for name in ["--output=run", "^main", "main:bot.sh"] {
        repo.rungs(&format!("{BRIEF} {BUILD} --base={name}")).exits(2).says("has no commit");
    }
}

#[test]
fn a_ladder_meets_the_levels_and_the_program_of_its_base() {
    let repo = repo();
    let ladder = "game = \"gomoku\"\nplayer = { cmd = \"./engine\" }\n\
                  rung = [{ name = \"easy\", nodes = 5 }, { name = \"hard\", nodes = 20 }]\n";
    repo.write("levels/ladder.toml", ladder);
    repo.write("levels/lib/start.sh", repo.read("lib/start.sh"));
    repo.commit("Add levels");
    let line = format!("check levels/ladder.toml --base main {BUILD} --within 400 --threads 1");

    repo.edit("levels/ladder.toml", "nodes = 20", "nodes = 20, random_moves = 1");
    let ran = repo.rungs(&line).exits(1).says("Level | easy: pass").says("Level | hard: fail");
    ran.says("Diff | random_moves=1.0 vs default").says("(main) Add levels");

    repo.write("levels/ladder.toml", ladder);
    write_bot(&repo, WEAK);
    let summary = repo.rungs(&format!("{line} --json")).exits(1).json();
    assert_eq!(column(&summary["pairings"], "change"), json!(["easier", "easier"]));
}

#[test]
fn a_driver_is_handed_each_sides_build() {
    let repo = Repo::new();
    repo.write("driver.sh", DRIVER);
    repo.write("bot", "old");
    repo.write("ladder.toml", LADDER);
    repo.commit("Start");
    let line = "check ladder.toml --base main --product bot --max-games 2 --json";
    repo.rungs(line).exits(2).says("option.build={out}");

    repo.write("ladder.toml", format!("{LADDER}[player]\noptions = {{ build = \"{{out}}\" }}\n"));
    repo.commit("Take the build as an option");
    repo.write("bot", "new");
    let summary = repo.rungs(line).exits(3).json();
    let builds = column(&column(&summary["players"], "options"), "build");
    let contents = builds.as_array().unwrap().iter();
    let contents = contents.map(|path| std::fs::read_to_string(path.as_str().unwrap()).unwrap());
    assert_eq!(contents.collect::<Vec<_>>(), ["new", "new", "new", "old", "old", "old"]);
}
