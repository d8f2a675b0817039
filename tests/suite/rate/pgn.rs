//! PGN files.

use super::{player, rate, records};
use crate::support::{read_csv, source};

fn game(white: &str, black: &str, result: &str, moves: &str) -> String {
    format!("[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n\n{moves}\n\n")
}

#[test]
fn only_the_names_and_the_result_matter() {
    let text = [
        "Club games (2024)\n\n",
        &game("Ann", "Bo", "1-0", "1. e4 {0-1\n[%clk 0:01]} e5 (1... c5 $1) 2. Nf3!? 1-0 {mate}"),
        &game(" Bo ", "Ann", "*", "1. d4 ; not 1-0\n0-1"),
        &game("Ann", "Bo", "½-½", "1. c4 ; nearly 1-0"),
        "[Game \"Chinese Chess\"][red \"Ann\"][BLACK \"Bo\"] 1. 炮二平五 0.5-0.5 ",
        &game("Ann", "Bo", "*", "1. e4 *"),
        &game("Ann", "Ann", "1-0", "1-0"),
        &game("?", "Bo", "1-0", "1-0"),
        &game(r#"The \"Kid\" C:\x\\y"#, "Bo", "0-1", ""),
    ]
    .concat();
    assert_eq!(records(&text, ""), ["Ann 2-2-0", "Bo 1-2-2", r#"The "Kid" C:\x\y 0-0-1"#]);
    let ran = rate(&text, "").says("1 game without a result").says("1 game with the same name");
    ran.says("1 game with a player whose name is empty");
}

#[test]
fn text_between_games_is_reported_but_a_title_is_not() {
    let good = game("Ann", "Bo", "1-0", "1. e4 1-0");
    assert!(!rate(format!("Club games\n{good}{good}"), "").exits(0).mentions("stray-text"));
    rate(format!("{good}Bo beat Ann\n{good}"), "").exits(0).says("stray-text").says("Bo beat");
}

#[test]
fn an_ambiguous_game_is_refused_with_its_line_number() {
    let good = game("Ann", "Bo", "1-0", "1. e4 1-0");
    for (bad, line, phrase) in [
        (game("Ann", "Bo", "1-0", "1. e4 0-1"), 5, "its `Result` tag differs"),
        (game("Ann", "Bo", "2-0", ""), 3, "`2-0` is not a result"),
        (game("Ann", "Bo", "1-0", "1. e4 {oops"), 5, "comment never ends"),
        ("[White \"Ann\"]\n\n1-0\n\n".into(), 1, "no `Black` tag"),
        ("1. d4 1-0\n\n".into(), 1, "no `White` tag"),
    ] {
        for before in [1, 5000] {
            let text = [good.repeat(before), bad.clone(), good.repeat(5000)].concat();
            rate(text, "").exits(2).says(phrase).says(&format!("games:{}:", 6 * before + line));
        }
    }
}

#[test]
fn no_game_is_lost_between_blocks() {
    let moves = |length| format!("1. e4 {{{}}} 1-0", "象\n".repeat(length));
    let games = (0..2000).map(|at| game("Ann", "Bo", "1-0", &moves(at % 301)));
    let text: String = games.chain([game("Bo", "Ann", "1-0", &moves(200_000))]).collect();
    let marked = format!("\u{feff}{text}");
    let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [text.replace('\n', "\r").into_bytes(), wide, text.into_bytes()] {
        assert_eq!(records(bytes, "")[0], "Ann 2000-0-1");
    }
}

#[test]
fn the_games_of_fastchess_give_the_elo_of_their_score() {
    let mut text = String::new();
    let mut points = 0.0f64;
    for row in read_csv(&source("tests/data/fastchess/games.csv")) {
        let black = if row["first"] == "more" { "less" } else { "more" };
        let (result, white_points) = match &*row["winner"] {
            "first" => ("1-0", 1.0),
            "second" => ("0-1", 0.0),
            _ => ("1/2-1/2", 0.5),
        };
        points += if black == "less" { white_points } else { 1.0 - white_points };
        text += &game(&row["first"], black, result, &format!("{} {result}", row["moves"]));
    }
    let elo = player(&rate(text, "--json").json(), "more")["elo"].as_f64().unwrap();
    assert!((elo - 400.0 * ((points + 0.5) / (60.5 - points)).log10()).abs() < 0.01, "{elo}");
}
