//! The folder: earlier formats, failed writes, kills, and a `games.csv` that was saved again.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Server, cells, ladder, rows, view_in};
use crate::play::felt_wrong;
use crate::rate;
use crate::spec::Ladder;
use crate::store::GAMES_CSV;
use crate::text::mutate::mutants;

/// A copy of a folder of `tests/data`, and its ladder.
fn stored_folder(name: &str) -> (Ladder, TempDir) {
    let stored = Path::new("tests/data").join(name);
    let folder = tempfile::tempdir().unwrap();
    for entry in stored.read_dir().unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    (Ladder::load(stored.join("ladder.toml")).unwrap(), folder)
}

fn edit_saved(folder: &Path, edit: impl FnOnce(&mut Value)) {
    let path = folder.join("play.json");
    let mut saved = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    edit(&mut saved);
    fs::write(&path, saved.to_string()).unwrap();
}

/// The people of the games that `rate` would count, in order.
fn rated_people(folder: &Path) -> Vec<String> {
    let files = [folder.to_owned()];
    let input = rate::Input { files: &files, ..Default::default() };
    let log = rate::read(&input, &["mid".to_owned()]).unwrap();
    log.games().map(|game| log.players.name(game.players[0]).to_owned()).collect()
}

#[test]
fn a_folder_of_format_2_goes_on_with_its_results_its_game_and_its_blind_level() {
    let (ladder, folder) = stored_folder("play-2");
    let server = Server::open(&ladder, folder.path());

    // The game is of this machine, and someone else's new game leaves it alone.
    let mut from_network = server.request(&json!({ "action": "show" }));
    from_network.is_local = false;
    assert!(view_in(&server.site.respond(&from_network))["game"].is_null());
    server.page(3).start("other");

    let mut page = server.page(1);
    assert_eq!(page.plies(), 2);
    page.play_plies(2);
    assert!(server.page(2).game().is_null());

    page.send(json!({ "action": "new", "person": "me", "seat": 0, "ask_if_taken": true }));
    assert_eq!(page.act("resign")["game"]["results"], json!([2, 0, 0]));
    // A new person would have met `b`, as this one did before their loss.
    assert_eq!(cells(folder.path(), &["opponent"]), ["b", "a"]);
}

#[test]
fn a_last_game_of_format_2_gets_one_row_however_much_of_it_was_written() {
    let (ladder, whole) = stored_folder("play-2");
    let end_game = |saved: &mut Value| saved["game"]["ending"] = json!(["second", "resignation"]);
    edit_saved(whole.path(), end_game);
    let length_before = fs::read(whole.path().join(GAMES_CSV)).unwrap().len();
    drop(Server::open(&ladder, whole.path()));
    let expected = fs::read(whole.path().join(GAMES_CSV)).unwrap();
    assert_eq!(rows(whole.path()).len(), 2);

    for length in [length_before + 6, length_before + 30, expected.len() - 3, expected.len()] {
        let (_, folder) = stored_folder("play-2");
        edit_saved(folder.path(), end_game);
        fs::write(folder.path().join(GAMES_CSV), &expected[..length]).unwrap();
        let server = Server::open(&ladder, folder.path());
        assert_eq!(fs::read(folder.path().join(GAMES_CSV)).unwrap(), expected);
        assert_eq!(server.page(1).game()["results"], json!([2, 0, 0]));
    }
}

#[test]
fn a_folder_of_format_3_goes_on_with_each_browsers_game_and_the_row_that_it_lacks() {
    let (ladder, folder) = stored_folder("play-3");
    let server = Server::open(&ladder, folder.path());
    assert_eq!(cells(folder.path(), &["player", "result"]), ["first loss", "second loss"]);

    let mut page = server.page(1);
    assert_eq!(page.game()["person"], "first");
    assert_eq!(page.game()["marks"], json!({ "2": "too quiet" }));
    assert_eq!(page.game()["results"], json!([1, 0, 0]));
    page.play_plies(2);
    assert_eq!(page.plies(), 4);
    assert!(server.page(2).is_over());
    assert_eq!(felt_wrong::read(folder.path()).unwrap()[0].words, "too quiet");
}

#[test]
fn a_damaged_game_has_no_result_and_holds_up_nobody() {
    let ladder = ladder("chess");
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder, folder.path());
    server.page(1).lose("me");
    server.page(1).start("me");
    drop(server);
    edit_saved(folder.path(), |saved| {
        for game in saved["latest_games"].as_object_mut().unwrap().values_mut() {
            game["moves"] = json!(vec!["e1e8"; 8]);
        }
    });

    let server = Server::open(&ladder, folder.path());
    let mut page = server.page(1);
    assert!(page.error().contains("start a new game"), "{}", page.view);
    assert_eq!(page.start("me")["game"]["results"], json!([1, 0, 0]));
    assert_eq!(rows(folder.path()).len(), 1);
}

#[test]
fn a_failed_write_is_an_error_until_its_row_is_there() {
    // A folder in the place of a draft makes that one file unwritable.
    for obstacle in [".games.csv.draft", ".play.json.draft"] {
        let folder = tempfile::tempdir().unwrap();
        let server = Server::open(&ladder("chess"), folder.path());
        let mut page = server.page(1);
        page.lose("Ann");

        fs::create_dir(folder.path().join(obstacle)).unwrap();
        page.lose("Bob");
        page.lose("Cy");
        assert_eq!(page.act("show")["error_kind"], "unstored");
        assert_eq!(rated_people(folder.path()), ["Ann"]);

        fs::remove_dir(folder.path().join(obstacle)).unwrap();
        assert!(page.act("show")["error"].is_null());
        assert_eq!(rated_people(folder.path()), ["Ann", "Bob", "Cy"]);
    }
}

#[test]
fn a_kill_before_or_after_the_row_is_written_leaves_one_row_and_one_result() {
    let ladder = ladder("chess");
    let folder = tempfile::tempdir().unwrap();
    let obstacle = folder.path().join(".games.csv.draft");
    let server = Server::open(&ladder, folder.path());
    fs::create_dir(&obstacle).unwrap();
    server.page(1).lose("Ann");
    drop(server);
    fs::remove_dir(&obstacle).unwrap();
    let before_the_row = fs::read(folder.path().join("play.json")).unwrap();

    for _ in ["the row is missing", "the row is there, and play.json does not know"] {
        fs::write(folder.path().join("play.json"), &before_the_row).unwrap();
        let server = Server::open(&ladder, folder.path());
        assert_eq!(server.page(1).game()["results"], json!([1, 0, 0]));
        assert_eq!(cells(folder.path(), &["player"]), ["Ann"]);
    }
}

/// `text` with only these `columns`, in this order.
fn with_columns(text: &str, columns: &[usize]) -> String {
    let mut lines = Vec::new();
    for line in text.lines() {
        let cells: Vec<&str> = line.split(',').collect();
        lines.push(columns.iter().map(|&column| cells[column]).collect::<Vec<_>>().join(","));
    }
    lines.join("\n")
}

#[test]
fn games_are_added_to_a_file_that_a_spreadsheet_has_saved_again() {
    let ladder = ladder("chess");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(GAMES_CSV);
    let server = Server::open(&ladder, folder.path());
    let mut page = server.page(1);
    page.lose("José");
    let text = fs::read_to_string(&path).unwrap().replace('\u{feff}', "");

    let utf16 = format!("\u{feff}{}", text.replace(',', "\t"));
    let quoted = text.lines().map(|line| format!("\"{}\"\r\n", line.replace(',', "\",\"")));
    let with_own_columns = text.replacen('\n', ",Counted,Notes\n", 1).trim_end().to_owned() + ",1,";
    let variants: [Vec<u8>; 8] = [
        text.replace(',', ";").replace("false", "FALSCH").into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        encoding_rs::WINDOWS_1252.encode(&text).0.into(),
        quoted.collect::<String>().into(),
        format!("Our play-test\n\n{}", text.replace("player,", "Player,")).into(),
        with_columns(&text, &[11, 2, 1, 0, 3, 4, 5, 6, 7, 8, 9, 10]).into(),
        with_columns(&text, &[0, 1, 2]).into(),
        with_own_columns.into(),
    ];
    for (index, variant) in variants.iter().enumerate() {
        fs::write(&path, variant).unwrap();
        page.lose("José");
        page.lose("李; Li");
        page.start("Helped");
        page.act("hint");
        page.act("resign");
        assert_eq!(page.error(), "", "variant {index}");
        assert_eq!(rated_people(folder.path()), ["José", "José", "李; Li"], "variant {index}");
    }
}

#[test]
fn moving_a_games_csv_with_a_changed_header_away_as_advised_loses_no_game() {
    let ladder = ladder("chess");
    let folder = tempfile::tempdir().unwrap();
    let games_csv = folder.path().join(GAMES_CSV);
    let server = Server::open(&ladder, folder.path());
    fs::write(&games_csv, "who,result\n").unwrap();
    let mut page = server.page(1);
    page.lose("me");
    assert!(page.error().contains("games.csv"), "{}", page.view);
    drop(server);

    let error = Server::try_open(&ladder, folder.path()).err().unwrap();
    assert!(error.advice().unwrap().contains("move the file away"), "{error}");
    fs::rename(&games_csv, folder.path().join("old.csv")).unwrap();
    drop(Server::open(&ladder, folder.path()));
    assert_eq!(rows(folder.path()).len(), 1);
}

#[test]
fn fuzzed_folders_are_refused_or_served() {
    for name in ["play.json", GAMES_CSV] {
        let good = fs::read_to_string(Path::new("tests/data/play-3").join(name)).unwrap();
        let mut opened = 0;
        for text in mutants(&[good], 40) {
            let (ladder, folder) = stored_folder("play-3");
            fs::write(folder.path().join(name), &text).unwrap();
            if let Ok(server) = Server::try_open(&ladder, folder.path()) {
                assert!(server.page(1).view["levels"].is_array(), "{text}");
                opened += 1;
            }
        }
        assert!(opened > 0, "{name}");
    }
}
