//! The same games given twice count once, and equal rows of different games all count.

use rungs::Rng;

use super::crowd::{Crowd, Path};
use super::{rate, warning_codes};
use crate::support::Sandbox;

const HEADER: &str = "player,level,result,rating";

/// The rows of 100 climbing people, who play 800 games.
fn rows(seed: u64) -> Vec<String> {
    let export = Crowd { people: 100, ..Crowd::new(Path::Climb) }.export(seed);
    export.lines().skip(1).map(String::from).collect()
}

/// How many games are rated of files with this `header` and these rows.
#[track_caller]
fn count_games(header: &str, files: &[&[String]]) -> u64 {
    let sandbox = Sandbox::new();
    let mut line = "rate --json".to_owned();
    for (number, rows) in files.iter().enumerate() {
        sandbox.write(&format!("{number}.csv"), format!("{header}\n{}\n", rows.join("\n")));
        line += &format!(" {number}.csv");
    }
    let ranking = sandbox.rungs(&line).exits(0).json();
    assert_eq!(warning_codes(&ranking).contains(&"duplicate-games"), ranking["left_out"] != 0);
    ranking["games"].as_u64().unwrap()
}

#[test]
fn copies_and_overlapping_exports_count_once() {
    let all = rows(1);
    let mut sorted = all.clone();
    sorted.sort();
    assert_eq!(count_games(HEADER, &[&all, &all]), 800);
    assert_eq!(count_games(HEADER, &[&all[..10], &all[..10]]), 10);
    assert_eq!(count_games(HEADER, &[&all, &sorted[100..]]), 800);
    assert_eq!(count_games(HEADER, &[&all[..500], &all[300..]]), 800);
    assert_eq!(count_games(HEADER, &[&all[300..], &all[..500]]), 800);
    assert_eq!(count_games(HEADER, &[&[&all[..], &all[..]].concat()]), 800);
}

#[test]
fn dates_times_and_identifiers_show_an_overlap_in_any_order() {
    let marked = |mark: fn(usize) -> String| -> Vec<String> {
        rows(1).iter().enumerate().map(|(index, row)| format!("{row},{}", mark(index))).collect()
    };
    let dated = marked(|index| format!("2024-03-0{}", 1 + index % 8));
    let of_days = |days: std::ops::Range<usize>| -> Vec<String> {
        let numbered = dated.iter().enumerate();
        numbered
            .filter(|(index, _)| days.contains(&(index % 8)))
            .map(|(_, row)| row.clone())
            .collect()
    };
    assert_eq!(count_games(&format!("{HEADER},date"), &[&of_days(0..5), &of_days(3..8)]), 800);

    let timed = marked(|index| (1_700_000_000 + index).to_string());
    assert_eq!(count_games(&format!("{HEADER},timestamp"), &[&timed[..9], &timed[7..12]]), 12);

    let named = marked(|index| format!("game-{index:05}"));
    assert_eq!(
        count_games(&format!("{HEADER},game_id"), &[&[&named[..9], &named[2..3]].concat()]),
        9
    );
}

#[test]
fn equal_rows_of_different_games_all_count() {
    assert_eq!(count_games(HEADER, &[&rows(1), &rows(2)]), 1600);

    let of_one_kind: Vec<String> = rows(1).iter().map(|row| format!("{row},tic-tac-toe")).collect();
    assert_eq!(count_games(&format!("{HEADER},game_id"), &[&of_one_kind]), 800);

    // Two engines have only three different rows, and the row numbers start again in each file.
    let mut rng = Rng::new(1);
    let mut engines = |games: u32| -> Vec<String> {
        (0..games).map(|id| format!("a,b,{},{id}", rng.pick(&["1", "0", "0.5"]).unwrap())).collect()
    };
    assert_eq!(count_games("a,b,result,id", &[&engines(3000), &engines(300)]), 3300);

    let cycle: Vec<String> = (0..2000).map(|game| format!("a,b,{}", game % 3 % 2)).collect();
    assert_eq!(count_games("a,b,result", &[&cycle, &cycle[..500]]), 2500);
}

#[test]
fn a_runs_games_count_once_in_all_of_its_formats() {
    let sandbox = Sandbox::new();
    let engines = "--engine name=a nodes=10 --engine name=b nodes=20";
    sandbox
        .rungs(&format!("match --game chess --games 6 --max-moves 9 {engines} --out out"))
        .exits(0);
    sandbox.copy(&sandbox.path("out"), "again");
    let alone = sandbox.rungs("rate out --json").exits(0).json();
    for files in ["out/games.pgn out", "out/pairings.csv out/games.pgn out", "out again"] {
        let together = sandbox.rungs(&format!("rate {files} --json")).exits(0).json();
        assert_eq!(together["players"], alone["players"], "{files}");
        assert_eq!(warning_codes(&together), ["duplicate-games"]);
    }
}

#[test]
fn a_few_games_repeated_draw_a_warning() {
    let game =
        |moves: &str| format!("[White \"a\"]\n[Black \"b\"]\n[Result \"1-0\"]\n\n{moves} 1-0\n\n");
    let two_games = game("1. e4 e5") + &game("1. d4 d5");
    rate(two_games.repeat(50), "").exits(0).says("100 games among").says("only 2 distinct games");
}
