//! Follows the advice in a calibration's messages. Other files of this folder do so for `--force`,
//! for `--fresh` on another calibration's folder, and for a larger search budget or tolerance.

use super::{CALIBRATE, ONE_ROUND, smooth, synthetic};
use crate::support::{Sandbox, ladder};

/// A calibration in its default folder, with a tolerance that takes few games.
const ROUGH: &str = "calibrate ladder.toml --write new.toml --tolerance 80";

/// A ladder that some flags are refused for, and the flags that the message advises.
struct FlagCase<'a> {
    sandbox: Sandbox,
    flags: &'a str,
    status: i32,
    advice: &'a str,
    advised_flags: &'a str,
}

impl FlagCase<'_> {
    #[track_caller]
    fn assert_advice_works(&self) {
        self.sandbox.rungs(&format!("{ROUGH} {}", self.flags)).exits(self.status).says(self.advice);
        self.sandbox.rungs(&format!("{ROUGH} {}", self.advised_flags)).exits(0);
    }
}

#[test]
fn the_flags_advised_for_a_refused_request_work() {
    let two_dials = synthetic("n * d", ["nodes = 100\ndepth = 1", "nodes = 900\ndepth = 3"]);
    let cases = [
        (two_dials, "--rungs 2 --dial nodes", "leave out --dial", "--rungs 2"),
        (smooth(), "--elo 0,30", "about 147 or more apart", "--elo 0,147"),
        (smooth(), "--elo 300", "as in --elo 0,200,450", "--elo 0,200,450"),
    ];
    for (sandbox, flags, advice, advised_flags) in cases {
        FlagCase { sandbox, flags, status: 2, advice, advised_flags }.assert_advice_works();
    }
}

#[test]
fn the_goal_advised_for_one_that_cannot_be_met_works() {
    let with_ceiling = smooth();
    with_ceiling.edit("ladder.toml", "score = 0.6", "score = 0.6\nmax_score = 0.95");
    let depths = synthetic("1 << 2 * d", ["depth = 1", "depth = 3"]);
    let cases = [
        (smooth(), "--rungs 40", "Ask for fewer rungs", "--rungs 4"),
        (with_ceiling, "--rungs 2", "Ask for more rungs", "--rungs 4"),
        (depths, "--elo 0,100,200,300", "Leave out --elo", ""),
    ];
    for (sandbox, flags, advice, advised_flags) in cases {
        FlagCase { sandbox, flags, status: 1, advice, advised_flags }.assert_advice_works();
    }
}

#[test]
fn random_moves_reach_a_target_that_was_out_of_range() {
    let case = FlagCase {
        sandbox: Sandbox::with_ladder(&ladder(&[10, 60], "score = 0.6")),
        flags: "--elo=-300,0",
        status: 1,
        advice: "reach below the lowest with --random-moves 0.5",
        advised_flags: "--elo=-300,0 --random-moves 0.5",
    };
    case.assert_advice_works();
}

#[test]
fn the_edits_advised_for_a_refused_ladder_work() {
    let cases = [
        (
            ["nodes = 100\ndepth = 2", "nodes = 900"],
            "as large as you like",
            "900",
            "900\ndepth = 9",
        ),
        (
            ["nodes = 100\nname = 'a'", "nodes = 100\nname = 'b'"],
            "set their `nodes`",
            "100\nname = 'b'",
            "900",
        ),
        (
            ["nodes = 100\nanchor = 1", "nodes = 900\nanchor = 2"],
            "remove this one",
            "anchor = 2",
            "",
        ),
    ];
    for (rungs, advice, old, new) in cases {
        let sandbox = synthetic("n", rungs);
        let line = format!("{ROUGH} --rungs 2");
        sandbox.rungs(&line).exits(2).says(advice);
        sandbox.edit("ladder.toml", old, new);
        sandbox.rungs(&line).exits(0);
    }
}

#[test]
fn the_least_search_budget_that_is_advised_plays_a_round() {
    let sandbox = smooth();
    sandbox.rungs(&format!("{CALIBRATE} --max-games 5")).exits(2).says("allow at least 12");
    sandbox.rungs(&format!("{CALIBRATE} --max-games 12")).exits(3).says("Round 1: 12 games");
}

#[test]
fn a_limit_on_games_works_where_one_on_nodes_cannot() {
    let case = FlagCase {
        sandbox: synthetic("1 << d", ["depth = 1", "depth = 9"]),
        flags: "--rungs 4 --max-nodes 1M",
        status: 2,
        advice: "use --max-games instead",
        advised_flags: "--rungs 4 --max-games 5000",
    };
    case.assert_advice_works();
}

#[test]
fn a_confirmation_that_ran_out_of_games_goes_on_once_the_old_file_allows_more() {
    let sandbox = smooth();
    let line = format!("{CALIBRATE} --rungs 3 --tolerance 60");
    sandbox.edit("ladder.toml", "score = 0.6", "score = 0.6\nmin_games = 2\nmax_games = 4");
    sandbox.rungs(&line).exits(3).says("ran out of games").says("raise it there");
    sandbox.edit("ladder.toml", "max_games = 4", "max_games = 400");
    sandbox.rungs(&line).exits(0);
}

#[test]
fn a_plain_confirmation_advises_a_proof_only_where_one_is_allowed() {
    let sandbox = smooth();
    sandbox.rungs(&format!("{ROUGH} --rungs 4")).exits(0).says("--prove-even tests the spacing");
    sandbox.rungs(&format!("{ROUGH} --rungs 4 --prove-even 200")).exits(0).says("PROVED");
    assert!(!sandbox.rungs(&format!("{ROUGH} --elo 0,300")).exits(0).mentions("--prove-even"));
}

#[test]
fn a_folder_that_cannot_be_used_is_left_for_another_or_set_aside() {
    let sandbox = smooth();
    let line = format!("{ROUGH} --rungs 3 {ONE_ROUND}");
    sandbox.write("out/curve.csv", "mine");
    sandbox.rungs(&format!("{line} --out out")).exits(2).says("another folder with --out");
    sandbox.rungs(&format!("{line} --out other")).exits(3);

    sandbox.write("other/search.json", "{");
    sandbox.rungs(&format!("{line} --out other")).exits(2).says("--fresh").says("--force");
    sandbox.rungs(&format!("{line} --out other --fresh --force")).exits(3);
}

#[test]
fn the_same_command_mends_a_damaged_calibration_json() {
    let sandbox = smooth();
    let line = format!("{CALIBRATE} --rungs 3 --tolerance 80");
    sandbox.rungs(&line).exits(0);
    let intact = sandbox.read("out/calibration.json");

    sandbox.write("out/calibration.json", "{");
    sandbox.rungs("report out").exits(0);
    assert!(sandbox.read("out/report.html").contains("command writes it again"));
    sandbox.rungs(&line).exits(0);
    assert_eq!(sandbox.read("out/calibration.json"), intact);
}
