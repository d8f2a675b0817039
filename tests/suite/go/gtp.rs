//! What an engine is told over GTP: its limits, its clock, the handicap and the banned moves.

use super::mock::{self, assert_sent, engine};
use crate::support::{Ran, Sandbox};

const KATAGO: &str = "kata-set-rules,kata-set-param,kata-time_settings,time_settings,time_left";

/// Plays a pair of short games between the engine `a`, with these `known` commands and other
/// `words`, and a random bot.
fn play(sandbox: &Sandbox, known: &str, words: &str) -> Ran {
    let engine = engine("a", known, "", "");
    let rest = "--engine bot=random --games 2 --threads 1 --max-moves 2 --out out";
    sandbox.rungs(&format!("match --game go {engine} {words} {rest}"))
}

#[test]
fn katago_is_sent_our_rules_and_no_limit_but_its_visits() {
    let sandbox = mock::sandbox();
    play(&sandbox, KATAGO, "nodes=50 --rules superko=situational").exits(0);
    assert_sent(&sandbox, "a", &["boardsize 19", "clear_board"]);
    let expected = [
        "kata-set-rule ko SITUATIONAL",
        "komi 7.5",
        "kata-set-param maxVisits 50",
        "kata-set-param maxTime 1e20",
        "kata-set-param maxPlayouts 1000000000000",
        "time_settings 0 1 0",
    ];
    assert_sent(&sandbox, "a", &expected);
}

#[test]
fn an_engine_with_no_limit_keeps_its_own_clock() {
    let sandbox = mock::sandbox();
    play(&sandbox, KATAGO, "").exits(0);
    assert!(!mock::commands(&sandbox, "a").concat().contains("time"));
}

#[test]
fn an_increment_reaches_the_engine_or_the_run_says_that_it_cannot() {
    let cases = [
        (KATAGO, "kata-time_settings fischer 10 5"),
        ("kgs-time_settings,time_settings", "kgs-time_settings byoyomi 5 5 1"),
        ("time_settings", "time_settings 5 5 1"),
    ];
    for (known, expected) in cases {
        let sandbox = mock::sandbox();
        assert!(!play(&sandbox, known, "tc=10+5").exits(0).mentions("increment"));
        assert_sent(&sandbox, "a", &[expected]);
    }
    play(&mock::sandbox(), "time_settings", "tc=10+0.5").exits(0).says("told of its increment");
}

#[test]
fn handicap_stones_are_placed_and_white_moves_first() {
    let sandbox = mock::sandbox();
    play(&sandbox, "set_free_handicap,kata-set-rules", "--rules handicap=3").exits(0);
    let expected =
        ["kata-set-rule whiteHandicapBonus N", "komi 0.5", "set_free_handicap D4 Q16 D16"];
    assert_sent(&sandbox, "a", &expected);
    let commands = mock::commands(&sandbox, "a");
    let first_move = commands.iter().find(|command| command.starts_with("play")).unwrap();
    assert!(first_move.starts_with("play white") && !first_move.ends_with("pass"), "{first_move}");
    let sgf = sandbox.read("out/games.sgf");
    assert!(sgf.contains("KM[0.5]HA[3]AB[dp][pd][dd]") && sgf.contains("]\n;W["), "{sgf}");

    let sandbox = mock::sandbox();
    play(&sandbox, "", "--rules handicap=2 size=9 komi=1").exits(0);
    assert_sent(&sandbox, "a", &["komi 3", "play black C3", "play black G7"]);
}

#[test]
fn an_option_that_gtp_would_cut_short_is_refused() {
    play(&mock::sandbox(), "", "option.book=a#1").exits(2).says("`#` begins a comment");
}

#[test]
fn the_legal_points_under_a_ban_are_sent_in_lines_that_gnu_go_can_read() {
    // Black takes a ko and both sides pass, so that only superko keeps White from taking it back.
    let sandbox = mock::sandbox();
    sandbox.write("book.txt", "B3,C3,C2,D2,C4,D4,A1,E3,D3");
    let known = "restricted_genmove,final_status_list";
    let engines = [engine("a", known, "A1", ""), engine("b", known, "", "")].join(" ");
    let line = format!("match --game go --openings file=book.txt --games 2 {engines} --out out");
    sandbox.rungs(&line).exits(0).says("with 0 forfeits");

    let commands = mock::commands(&sandbox, "b");
    let lists: Vec<&String> = commands.iter().filter(|line| line.starts_with("restr")).collect();
    assert_eq!(lists.len(), 2);
    assert!(lists.iter().all(|list| list.len() < 1000 && !list.contains(" C3 ")));
    let points: usize = lists.iter().map(|list| list.split(' ').count() - 2).sum();
    assert_eq!(points, 361 - 8 - 1);
}
