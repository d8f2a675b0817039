//! The two keys on a UCI engine, which scores its moves by MultiPV.

use std::collections::BTreeMap;

use crate::engines::column;
use crate::engines::quirks::{mock, pair};
use crate::support::Sandbox;

/// An engine that gives these moves these scores, after an earlier iteration that ranks them the other
/// way round.
fn scoring(lines: &[(&str, &str)]) -> Sandbox {
    let info = |(at, (mv, score))| {
        format!("echo info depth 2 multipv {} score {score} pv {mv} x; ", at + 1)
    };
    let scores = || lines.iter().map(|it| it.1);
    let earlier = lines.iter().rev().map(|it| it.0).zip(scores()).enumerate().map(info);
    let output = String::from_iter(earlier.chain(lines.iter().copied().enumerate().map(info)));
    let option = "option name MultiPV type spin default 1 min 1 max 500";
    mock(&format!("uci) echo {option}; echo uciok;; go) {output} echo bestmove {};;", lines[0].0))
}

/// How often the engine plays each move from `opening`, in so many pairs.
fn first_moves(sandbox: &Sandbox, opening: &str, words: &str, pairs: u32) -> BTreeMap<String, u32> {
    sandbox.write("book", opening);
    let flags = format!("--games {} --max-moves 1 --openings book --out out --fresh", 2 * pairs);
    let players = format!("--engine cmd=./engine depth=2 {words} --engine bot=random");
    sandbox.rungs(&format!("match --game chess {flags} {players}")).exits(0);
    let mut counts = BTreeMap::new();
    for moves in column(sandbox, "out", "moves").iter().step_by(2) {
        *counts.entry(moves[..4].to_owned()).or_insert(0) += 1;
    }
    counts
}

#[test]
fn moves_are_picked_by_their_latest_scores_within_max_loss() {
    let sandbox = scoring(&[("e2e4", "cp 50"), ("a2a3", "cp -19"), ("f2f3", "cp -51")]);
    let opening = "startpos";
    let counts = first_moves(&sandbox, opening, "temperature=100 max_loss=100", 150);
    assert!(sandbox.read("heard").contains("setoption name MultiPV value 26\n"));
    assert!(
        (80..120).contains(&counts["e2e4"]) && counts["e2e4"] + counts["a2a3"] == 150,
        "{counts:?}"
    );
}

#[test]
fn a_move_without_a_score_is_played_only_at_the_highest_temperatures() {
    let sandbox = scoring(&[("e2e4", "cp 50")]);
    assert_eq!(first_moves(&sandbox, "startpos", "temperature=300", 20).len(), 1);
    assert!(first_moves(&sandbox, "startpos", "temperature=1e6", 20).len() > 6);
}

#[test]
fn a_win_in_one_is_taken_and_a_loss_in_one_is_stopped_whatever_the_engine_says() {
    let sandbox = scoring(&[("a1a2", "cp 0"), ("a1a3", "cp 0")]);
    let wins = first_moves(&sandbox, "6k1/5ppp/8/8/8/8/8/R3K3 w - -", "temperature=0", 1);
    assert_eq!(Vec::from_iter(wins.keys()), ["a1a8"]);
    let threatened = "1r4k1/5pp1/7p/8/8/8/5PPP/R5K1 w - -";
    let moves = |words| first_moves(&sandbox, threatened, words, 1).into_keys().next().unwrap();
    assert_eq!(moves("temperature=0"), "a1a2");
    let sandbox = scoring(&[("a1a5", "cp 0"), ("h2h3", "cp -900")]);
    let moves = first_moves(&sandbox, threatened, "max_loss=10", 1);
    assert_eq!(Vec::from_iter(moves.keys()), ["h2h3"]);
}

#[test]
fn an_engine_without_multipv_is_refused() {
    pair(&mock(""), "chess", "startpos", "depth=1 temperature=9")
        .exits(2)
        .says("no option MultiPV");
    let ran = pair(&mock(""), "chess", "startpos", "depth=1 proto=xboard max_loss=9");
    ran.exits(2).says("cannot apply `max_loss`");
}
