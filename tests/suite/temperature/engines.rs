//! `temperature` and `max_loss` on a UCI or USI engine, which scores its moves by MultiPV.

use std::collections::BTreeMap;

use crate::engines::column;
use crate::engines::quirks::{mock, pair};
use crate::support::Sandbox;

/// The shell command by which a mock declares MultiPV.
const DECLARE_MULTIPV: &str = "echo option name MultiPV type spin default 1 min 1 max 500";

/// Three first moves, each with its score, best first.
const THREE_LINES: [(&str, &str); 3] = [("e2e4", "cp 50"), ("a2a3", "cp -19"), ("f2f3", "cp -51")];

/// The shell commands that print an `info` for each of `lines`, which are moves with their scores.
fn print_lines(depth: u32, lines: &[(&str, &str)]) -> String {
    let mut commands = String::new();
    for ((mv, score), rank) in lines.iter().zip(1..) {
        commands +=
            &format!("echo info depth {depth} multipv {rank} nodes 7 score {score} pv {mv} x; ");
    }
    commands
}

/// An engine that gives these moves these scores, after an earlier iteration that ranks them the other
/// way round.
pub fn scoring(lines: &[(&str, &str)]) -> Sandbox {
    let reversed_moves = lines.iter().rev().map(|(mv, _)| *mv);
    let scores = lines.iter().map(|(_, score)| *score);
    let earlier_lines: Vec<_> = reversed_moves.zip(scores).collect();
    let output = print_lines(2, &earlier_lines) + &print_lines(2, lines);
    let (best, _) = lines[0];
    mock(&format!("uci) {DECLARE_MULTIPV}; echo uciok;; go) {output} echo bestmove {best};;"))
}

/// An engine that scores all of [`THREE_LINES`] if it is told `depth 1`. Any other search ends at
/// `depth_reached`, with only the best move scored.
fn short_of_nodes(depth_reached: u32) -> Sandbox {
    let all = print_lines(1, &THREE_LINES);
    let best = print_lines(depth_reached, &THREE_LINES[..1]);
    mock(&format!(
        "uci|usi) {DECLARE_MULTIPV}; echo ${{1}}ok;; \
         go) case $line in *'depth 1') {all};; *) {best};; esac; echo bestmove e2e4;;"
    ))
}

/// How often the engine, with the settings `words`, plays each move from `opening` in so many pairs.
pub fn first_moves(
    sandbox: &Sandbox,
    opening: &str,
    words: &str,
    pairs: u32,
) -> BTreeMap<String, u32> {
    sandbox.write("book", opening);
    let flags = format!("--games {} --max-moves 1 --openings book --out out --fresh", 2 * pairs);
    let players = format!("--engine cmd=./engine {words} --engine bot=random");
    sandbox.rungs(&format!("match --game chess {flags} {players}")).exits(0);
    let mut counts = BTreeMap::new();
    // The engine moves first in every other game.
    for moves in column(sandbox, "out", "moves").iter().step_by(2) {
        *counts.entry(moves[..4].to_owned()).or_insert(0) += 1;
    }
    counts
}

/// The engine's move from `opening` in one game.
fn first_move(sandbox: &Sandbox, opening: &str, words: &str) -> String {
    first_moves(sandbox, opening, words, 1).into_keys().next().unwrap()
}

#[test]
fn moves_are_picked_by_their_latest_scores_within_max_loss() {
    let sandbox = scoring(&THREE_LINES);
    let counts = first_moves(&sandbox, "startpos", "depth=2 temperature=100 max_loss=100", 150);
    assert!(sandbox.read("heard").contains("setoption name MultiPV value 26\n"));
    assert!((80..120).contains(&counts["e2e4"]), "{counts:?}");
    assert_eq!(counts["e2e4"] + counts["a2a3"], 150, "{counts:?}");
}

#[test]
fn a_move_without_a_score_is_played_only_at_the_highest_temperatures() {
    let sandbox = scoring(&[("e2e4", "cp 50")]);
    assert_eq!(first_moves(&sandbox, "startpos", "depth=2 temperature=300", 20).len(), 1);
    assert!(first_moves(&sandbox, "startpos", "depth=2 temperature=1e6", 20).len() > 6);
}

#[test]
fn an_engine_that_runs_out_of_nodes_or_time_makes_as_many_mistakes_as_one_that_does_not() {
    let keys = "temperature=100 max_loss=200";
    let play = |depth_reached, limit: &str| {
        let words = format!("name=e {limit} {keys}");
        first_moves(&short_of_nodes(depth_reached), "startpos", &words, 20)
    };
    let with_all_lines = play(1, "depth=1");
    assert_eq!(with_all_lines.len(), 3);
    for (depth_reached, limit) in
        [(1, "nodes=9"), (2, "nodes=9"), (1, "st=9"), (1, "nodes=9 option.MultiPV=3")]
    {
        assert_eq!(play(depth_reached, limit), with_all_lines, "{limit}");
    }
}

#[test]
fn the_nodes_of_a_second_search_are_counted() {
    let sandbox = short_of_nodes(1);
    first_move(&sandbox, "startpos", "nodes=9 temperature=100");
    assert_eq!(column(&sandbox, "out", "first_nodes_used")[0], "14");
}

#[test]
fn an_engine_that_scores_all_its_lines_searches_once() {
    let only_three_moves = "7k/7p/8/8/8/8/8/K7 w - -";
    let king_moves = [("a1b2", "cp 0"), ("a1a2", "cp 0"), ("a1b1", "cp 0")];
    for (lines, opening, words) in [
        (THREE_LINES, "startpos", "temperature=8"),
        (THREE_LINES, "startpos", "temperature=100 option.MultiPV=3"),
        (king_moves, only_three_moves, "temperature=100"),
    ] {
        let sandbox = scoring(&lines);
        first_move(&sandbox, opening, &format!("nodes=9 {words}"));
        assert!(!sandbox.read("heard").contains("depth 1"), "{words}");
    }
}

#[test]
fn a_usi_engine_that_runs_out_of_nodes_scores_its_lines_in_a_second_search() {
    let sandbox = short_of_nodes(1);
    let referee = r#"while read -r line; do id=${line#*:}; id=${id%%,*}; case $line in
  *'[]'*) echo '{"id":'$id',"turn":0,"position":"x","history":[],"legal_moves":["e2e4","a2a3","f2f3"]}';;
  *) echo '{"id":'$id',"scores":[0,0]}';;
esac; done"#;
    sandbox.write("referee.sh", referee);
    let players = "--engine cmd=./engine proto=usi nodes=9 temperature=100 --engine bot=random";
    sandbox
        .rungs(&format!("match --referee cmd=sh args=referee.sh --games 40 --out out {players}"));
    let all_moves = column(&sandbox, "out", "moves");
    let own_moves: Vec<&String> = all_moves.iter().step_by(2).collect();
    for (mv, _) in THREE_LINES {
        assert!(own_moves.iter().any(|own| *own == mv), "{own_moves:?}");
    }
}

#[test]
fn a_win_in_one_is_taken_and_a_loss_in_one_is_stopped_whatever_the_engine_says() {
    let can_mate = "6k1/5ppp/8/8/8/8/8/R3K3 w - -";
    let threatened = "1r4k1/5pp1/7p/8/8/8/5PPP/R5K1 w - -";

    let sandbox = scoring(&[("a1a2", "cp 0"), ("a1a3", "cp 0")]);
    assert_eq!(first_move(&sandbox, can_mate, "depth=2 temperature=0"), "a1a8");
    assert_eq!(first_move(&sandbox, threatened, "depth=2 temperature=0"), "a1a2");

    let sandbox = scoring(&[("a1a5", "cp 0"), ("h2h3", "cp -900")]);
    assert_eq!(first_move(&sandbox, threatened, "depth=2 max_loss=10"), "h2h3");
}

#[test]
fn an_engine_without_multipv_is_refused() {
    let play = |words| pair(&mock(""), "chess", "startpos", words);
    play("depth=1 temperature=9").exits(2).says("no option MultiPV");
    play("depth=1 proto=xboard max_loss=9").exits(2).says("cannot apply `max_loss`");
}
