//! The viewer's last frame of a game matches the terminal's diagram.

use serde_json::Value;

use super::{all_between, assert_says, games, page, play_outside_game, reference};
use crate::support::Sandbox;

/// A move as the page stores it. Only the last two fields describe the picture: its new length, and
/// each run of changed cells with the place where the run starts.
type Frame = (String, usize, usize, Vec<(usize, String)>);

/// The picture after a game's last move.
pub fn last_picture(game: &Value) -> String {
    let mut cells: Vec<char> = game["start"].as_str().unwrap().chars().collect();
    let frames = |key: &str| -> Vec<Frame> { serde_json::from_value(game[key].clone()).unwrap() };
    for (_, _, length, runs) in [frames("opening"), frames("frames")].concat() {
        cells.resize(length, '?');
        for (start, run) in runs {
            for (cell, new) in cells[start..].iter_mut().zip(run.chars()) {
                *cell = new;
            }
        }
    }
    cells.into_iter().collect()
}

/// The cells of a diagram, row by row: the one-letter words after each row's number.
fn rows_of(shown: &str) -> Vec<String> {
    let lines = shown.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let rows = lines.filter(|words| words.len() > 8 && words[0].parse::<u8>().is_ok());
    rows.map(|words| words.concat().replace(|c: char| c.is_ascii_digit(), "")).collect()
}

/// The terminal's `diagram` of a position of `game`, in the letters of the viewer's pictures.
fn picture_of(game: &str, diagram: &str) -> String {
    let rows = rows_of(diagram);
    match game {
        "battleship" => {
            // The diagram has the two seas side by side, and shows the ships that are afloat.
            let sea = |left| rows.iter().map(|row| &row[left..left + 10]).collect::<String>();
            (sea(0) + &sea(10)).replace('S', ".")
        }
        "gomoku" => rows.concat().replace('X', "b").replace('O', "w"),
        _ => rows.concat(),
    }
}

#[test]
fn every_sample_game_matches_the_stored_game_with_its_number() {
    let sandbox = Sandbox::new();
    for name in ["xiangqi", "chess", "gomoku", "battleship"] {
        let page = reference(&sandbox, name);
        let rows = sandbox.rows(&format!("{name}/games.csv"));
        let numbers = all_between(&page, "<option>Game ", ":");
        assert!(numbers.len() >= 2 && numbers.len() == games(&page).len());
        for (number, game) in numbers.into_iter().zip(games(&page)) {
            let row = &rows[number.parse::<usize>().unwrap() - 1];
            assert_eq!(game["names"], serde_json::json!([row["first"], row["second"]]));
            assert_eq!(game["frames"].as_array().unwrap().len().to_string(), row["plies"]);

            let diagram = sandbox.rungs(&format!("replay {name} --game {number}")).stdout;
            assert_eq!(last_picture(&game), picture_of(name, &diagram), "{name} {number}");
        }
    }
}

#[test]
fn an_outside_game_is_shown_by_its_diagram_or_without_its_rules_by_its_moves() {
    use rungs::Game;
    let sandbox = Sandbox::new();
    play_outside_game(&sandbox);
    let row = &sandbox.rows("out/games.csv")[0];
    let mut game =
        crate::outside_game::game::Breakthrough::read_position(&(), &row["opening"]).unwrap();
    for word in row["moves"].split(' ') {
        game.play(game.read_move(word).unwrap()).unwrap();
    }
    assert_eq!(last_picture(&games(&page(&sandbox, "out"))[0]), game.diagram());

    sandbox.rungs("report out").exits(0);
    assert_says(&page(&sandbox, "out"), "games", &row["moves"]);
    assert_says(&page(&sandbox, "out"), "games", "lacks their rules");
}
