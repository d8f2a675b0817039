//! Dead stones: how they are settled, and how such games are stored and shown.

use super::mock::{self, KGS, assert_sent, engine};
use crate::support::{Row, Sandbox, source};

/// Black walls off the four left columns of 7x7, and White the three others. White has dead stones
/// at A4 and A5. With them Black has 7 points and White 23, and without them 28 and 21.
const WALLS: &str = "D1,E1,D2,E2,D3,E3,D4,E4,D5,E5,D6,E6,D7,E7,pass,A4,pass,A5";

/// Plays a pair from [`WALLS`], and returns the game in which the first of `engines` has Black.
fn play(engines: [String; 2]) -> (Sandbox, Row) {
    let sandbox = mock::sandbox();
    sandbox.write("book.txt", WALLS);
    let game = "--game go --rules size=7 komi=0.5 --openings file=book.txt --games 2 --threads 1";
    sandbox.rungs(&format!("match {game} {} --out out", engines.join(" "))).exits(0);
    let row = sandbox.rows("out/games.csv").remove(0);
    (sandbox, row)
}

fn ending(row: &Row) -> [&str; 3] {
    ["moves", "winner", "termination"].map(|column| row[column].as_str())
}

#[test]
fn stones_that_both_engines_call_dead_are_removed() {
    let (sandbox, row) = play([engine("a", KGS, "A4,A5", ""), engine("b", KGS, "a5", "")]);
    assert_eq!(ending(&row), ["pass pass", "first", "points"]);
    assert_sent(&sandbox, "a", &["genmove black", "play white pass", "final_status_list dead"]);

    let sgf = sandbox.read("out/games.sgf");
    assert!(
        sgf.contains("RE[B+6.5]") && sgf.contains(";W[]TB[ag]") && sgf.contains("[ad]"),
        "{sgf}"
    );
    sandbox.rungs("replay out --threads 1").exits(0);
    sandbox.rungs("replay out --game 1").exits(0).says("The dead stones were A4 A5");
}

#[test]
fn engines_that_differ_play_on_and_the_game_is_stored_whole() {
    let capturing = engine("a", KGS, "A4", "pass,A3,B4,B5,A6");
    let (sandbox, row) = play([capturing, engine("b", KGS, "", "")]);
    let moves = "pass pass A3 pass B4 pass B5 pass A6 pass pass pass pass";
    assert_eq!(ending(&row), [moves, "first", "points"]);
    assert_sent(&sandbox, "a", &["protocol_version", "kgs-genmove_cleanup black"]);

    assert!(sandbox.read("out/games.sgf").contains("RE[B+6.5]"));
    sandbox.rungs("replay out --threads 1").exits(0);
    sandbox.rungs("replay out --game 1").exits(0).says("a wins by points after 13 plies");
    sandbox.rungs("report out").exits(0);
    assert!(sandbox.read("out/report.html").contains(r#"["A6",0,"#));
}

#[test]
fn no_engine_wins_by_calling_its_opponents_stones_dead() {
    for honest in [KGS, ""] {
        let (_, row) = play([engine("a", KGS, "E1,A4", ""), engine("b", honest, "", "")]);
        assert_eq!(ending(&row), ["pass pass pass pass", "second", "points"]);
    }
}

#[test]
fn an_engine_that_cannot_answer_is_given_the_stones_that_its_opponent_concedes() {
    let (sandbox, row) =
        play([engine("a", "kgs-genmove_cleanup", "", ""), engine("b", KGS, "A4", "")]);
    assert_eq!(ending(&row), ["pass pass", "first", "points"]);
    assert!(!mock::commands(&sandbox, "a").contains(&"genmove black".to_owned()));
}

#[test]
fn leela_zero_is_asked_for_no_dead_stones_and_no_cleanup() {
    let (sandbox, row) = play([engine("Leela_Zero", KGS, "", ""), engine("b", KGS, "A4", "")]);
    assert_eq!(ending(&row), ["pass pass", "first", "points"]);
    let commands = mock::commands(&sandbox, "Leela_Zero").join("\n");
    assert!(!commands.contains("cleanup") && !commands.contains("final_status"), "{commands}");
}

#[test]
fn an_engine_that_fails_over_the_dead_stones_is_restarted_and_forfeits_nothing() {
    let sandbox = mock::sandbox();
    sandbox.write("book.txt", WALLS);
    let engines = [engine("a", KGS, "crash", ""), engine("b", KGS, "A4", "")].join(" ");
    let game = "--game go --rules size=7 komi=0.5 --openings file=book.txt --games 2";
    sandbox.rungs(&format!("match {game} {engines} --out out")).exits(0);

    let rows = sandbox.rows("out/games.csv");
    assert_eq!(ending(&rows[0]), ["pass pass pass pass", "first", "points"]);
    let transcript = sandbox.read("out/forfeits/pairing-1-pair-1a.log");
    assert!(transcript.contains("`a` failed over the dead stones"), "{transcript}");
}

#[test]
fn a_run_from_before_dead_stones_were_settled_shows_the_results_that_it_had() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/data/go-2"), "old");
    let files = ["old/games.csv", "old/games.sgf"];
    let stored = files.map(|file| sandbox.read(file));
    assert!(stored[1].contains("RE[W+16.5]"));
    for file in files {
        std::fs::remove_file(sandbox.path(file)).unwrap();
    }
    sandbox.rungs("report old").exits(0);
    assert_eq!(files.map(|file| sandbox.read(file)), stored);
    sandbox.rungs("replay old --game 1").exits(0).says("b wins by points");
}
