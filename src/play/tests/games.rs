//! One person's game.

use serde_json::{Value, json};

use super::{Server, cells, ladder, parse_ladder, rows};
use crate::adaptive::Adaptive;
use crate::game_api::{Game, Seat};
use crate::games::xiangqi::Xiangqi;
use crate::levels::Levels;
use crate::play::felt_wrong;
use crate::text::mutate::mutants;

#[test]
fn a_rung_plays_the_moves_that_a_run_validates_across_a_restart() {
    let ladder = ladder("xiangqi");
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder, folder.path());
    let mut page = server.page(1);
    page.send(json!({ "action": "new", "person": "=me", "level": 0, "seat": 1 }));
    page.play_plies(5);
    drop(server);

    let server = Server::open(&ladder, folder.path());
    let mut page = server.page(1);
    assert_eq!(page.plies(), 5);
    while !page.is_over() {
        page.play_plies(1);
    }

    let [row] = &rows(folder.path())[..] else { panic!("not one game") };
    assert_eq!(row["player"], "'=me");
    assert_eq!(row["opponent"], "low");
    assert_eq!(row["helped"], "false");
    assert_eq!(row["seat"], "second");

    let levels = Levels::<Xiangqi>::new(&ladder).unwrap().pin("low").unwrap();
    let mut game = levels.new_game(row["seed"].parse().unwrap());
    for text in row["moves"].split(' ') {
        let mv = text.parse().unwrap();
        assert!(levels.choose(&game, Seat::First).is_none_or(|chosen| chosen == mv));
        game.state.play(mv).unwrap();
    }
    let result = match game.state.outcome().unwrap().winner {
        Some(Seat::First) => "loss",
        Some(Seat::Second) => "win",
        None => "draw",
    };
    assert_eq!(row["result"], result);
}

#[test]
fn help_is_marked_and_a_game_that_is_left_on_the_persons_turn_is_lost() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder("chess"), folder.path());
    let mut page = server.page(1);
    for (help, plies_after) in [("hint", 8), ("undo", 6), ("show", 8)] {
        page.start("me");
        page.play_plies(8);
        let legal = page.game()["legal"].as_array().unwrap().clone();
        page.act(help);
        assert_eq!(page.plies(), plies_after);
        assert_eq!(legal.contains(&page.game()["hint"]["move"]), help == "hint");
        assert_eq!(page.game()["if_left"], "loss");
    }
    page.act("resign");
    assert_eq!(page.game()["ending"], json!(["loss", "You resigned"]));
    assert_eq!(page.game()["results"], json!([3, 0, 0]));

    // Neither a game that has hardly begun nor one that waits for the level has a result.
    for plies in [4, 9] {
        page.start("me");
        page.play_plies(plies);
        assert!(page.game()["if_left"].is_null());
    }
    page.start("me");
    assert_eq!(
        cells(folder.path(), &["result", "helped"]),
        ["loss true", "loss true", "loss false"]
    );
}

#[test]
fn a_tab_that_shows_another_position_of_as_many_moves_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder("chess"), folder.path());
    let mut page = server.page(1);
    page.start("me");
    page.play_plies(6);
    let old_tab = page.clone();
    page.act("undo");
    page.play("h3");
    page.act("reply");
    assert_eq!(page.plies(), old_tab.plies());

    for action in [
        json!({ "action": "move", "text": "g3" }),
        json!({ "action": "undo" }),
        json!({ "action": "resign" }),
        json!({ "action": "hint" }),
        json!({ "action": "mark", "ply": 6, "words": "" }),
        json!({ "action": "new", "person": "me" }),
    ] {
        let mut tab = old_tab.clone();
        tab.send(action);
        assert!(tab.error().contains("another window"), "{}", tab.view);
        assert_eq!(tab.game(), page.game());
    }
    assert!(rows(folder.path()).is_empty());
}

#[test]
fn a_typed_move_is_read_in_any_case_or_refused_as_typed_with_the_rule() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder("chess"), folder.path());
    let mut page = server.page(1);
    for (typed, played) in [("nf3", "Nf3"), (" E4 ", "e4"), ("B1C3", "Nc3"), ("b4", "b4")] {
        page.start("me");
        assert_eq!(page.play(typed)["game"]["moves"], json!([[played, 0]]));
    }

    page.start("me");
    for (typed, error) in [
        ("nxg5", "nxg5 is illegal: White is to move and has no such knight move"),
        ("e2e5", "e2e5 is illegal: the pawn on e2 cannot go there"),
        ("castle", "“castle” is not a legal move here. One that is: "),
    ] {
        page.play(typed);
        assert!(page.error().starts_with(error), "{}", page.error());
        assert_eq!(page.plies(), 0);
    }
}

/// Checks a view of battleship on boards of 16 cells, where the person's own cells come first.
fn assert_hides_ships_level_and_seed(game: &Value) {
    const SUNK: u8 = b'#';
    let cells = game["cells"].as_str().unwrap().as_bytes();
    for ship in game["board"]["ships"].as_array().unwrap() {
        for cell in ship.as_array().unwrap() {
            let index = cell.as_u64().unwrap() as usize;
            assert!(index < 16 || cells[index] == SUNK, "{game}");
        }
    }
    assert!(game["level"].is_null());
    assert!(game.get("seed").is_none());
}

#[test]
fn a_blind_game_of_battleship_hides_the_level_and_the_ships_and_follows_the_results() {
    let folder = tempfile::tempdir().unwrap();
    let ladder = parse_ladder(
        "game = 'battleship'\nrules = { width = 4, height = 4, fleet = [2, 2] }\nbar.score = 0.6\n\
         player.bot = 'random'\nrung = [{ name = '0' }, { name = '1' }, { name = '2' }]",
    );
    let server = Server::open(&ladder, folder.path());
    let mut page = server.page(1);
    let mut levels_named = Vec::new();
    for _ in 0..10 {
        page.send(json!({ "action": "new", "person": "me", "seat": 0 }));
        while !page.is_over() {
            assert_hides_ships_level_and_seed(page.game());
            page.play_plies(1);
        }
        levels_named.push(page.game()["level"].to_string());
    }
    assert_eq!(levels_named, cells(folder.path(), &["opponent"]));

    let rows = rows(folder.path());
    let adaptive = Adaptive::evenly_spaced(3, 0.5).unwrap();
    let mut state = adaptive.start();
    for game in &rows {
        assert_eq!(game["opponent"], state.level.to_string());
        state = adaptive.update(state, state.level, f64::from(game["result"] == "win"));
    }
    assert!(rows.windows(2).all(|games| games[0]["opening"] != games[1]["opening"]));
    assert!(rows.iter().any(|row| row["opponent"] != rows[0]["opponent"]));
}

#[test]
fn a_levels_move_is_marked_once_with_its_board_and_the_mark_is_no_help() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::open(&ladder("chess"), folder.path());
    let mut page = server.page(1);
    page.start("me");
    page.play_plies(2);
    let board_then = page.game().clone();
    page.play_plies(2);

    let mark = |ply: usize, words: Value| json!({ "action": "mark", "ply": ply, "words": words });
    for refused in [
        mark(0, json!("")),
        mark(1, json!("")),
        mark(5, json!("")),
        mark(2, json!("x".repeat(201))),
    ] {
        assert!(page.send(refused)["error"].is_string());
    }
    for accepted in [
        mark(2, json!("odd")),
        mark(4, json!("")),
        mark(2, json!(" too\n<b>slow\u{1b} ")),
        mark(4, Value::Null),
    ] {
        assert!(page.send(accepted)["error"].is_null());
    }
    assert_eq!(page.game()["marks"], json!({ "2": "too <b>slow" }));
    page.act("resign");

    let [marked] = &felt_wrong::read(folder.path()).unwrap()[..] else { panic!("not one mark") };
    assert_eq!([&marked.person, &marked.level, &marked.words], ["me", "mid", "too <b>slow"]);
    assert_eq!(marked.mv, board_then["moves"][1][0]);
    assert_eq!(marked.board, board_then["board"]);
    assert_eq!(marked.picture["cells"], board_then["cells"]);
    assert_eq!(marked.picture["changed"], board_then["changed"]);
    assert_eq!(cells(folder.path(), &["game_id", "helped"]), [format!("{} false", marked.game)]);
}

#[test]
fn fuzz_requests_always_get_a_view() {
    let folder = tempfile::tempdir().unwrap();
    let requests = [
        r#"{"action":"new","person":"me","level":1,"seat":0}"#,
        r#"{"action":"move","text":"h8"}"#,
        r#"{"action":"reply"}"#,
        r#"{"action":"mark","ply":2,"words":"odd"}"#,
        r#"{"action":"undo"}"#,
    ];
    let server = Server::open(&ladder("gomoku"), folder.path());
    let mut page = server.page(1);
    for text in mutants(&requests, 500) {
        if let Ok(request @ Value::Object(_)) = serde_json::from_str(&text) {
            assert!(page.send(request)["levels"].is_array());
            assert_ne!(page.view["error_kind"], "failed", "{text}");
        }
    }
}
