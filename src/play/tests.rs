//! The page's requests, without a server.

use serde_json::{Value, json};

use super::*;
use crate::catalog::Catalog;
use crate::game_api::{Game, Seat};
use crate::games::xiangqi::Xiangqi;
use crate::levels::Levels;
use crate::spec::Ladder;
use crate::text::mutate::mutants;

fn ladder(game: &str) -> Ladder {
    let rungs = "{ name = 'low', nodes = 30, temperature = 90 }, { name = 'mid', nodes = 90 }, { name = 'top', nodes = 300 }";
    Ladder::parse(
        &format!("game = '{game}'\nrung = [{rungs}]\nbar.score = 0.6"),
        "test.toml",
        &Catalog::default(),
    )
    .unwrap()
}

/// Starts a session in `folder`, and hands `play` a function that sends it an action.
fn with_session(ladder: &Ladder, folder: &Path, play: impl FnOnce(&mut dyn FnMut(Value) -> Value)) {
    let (spec, cancel) = (&ladder.spec, Cancellation::default());
    let games = RefereedGames::new(spec, &Arc::default()).unwrap();
    let mut session =
        Session::new(spec, &games, PlayFolder::open(folder, spec).unwrap(), Some(1), &cancel)
            .unwrap();
    let mut ask = |request: &Value| -> Value {
        serde_json::from_str(&session.answer(request.to_string().as_bytes())).unwrap()
    };
    play(&mut |mut action| {
        if action["turn"].is_null() {
            action["turn"] = ask(&json!({ "action": "show" }))["turn"].take();
        }
        ask(&action)
    });
}

fn act(action: &str) -> Value {
    json!({ "action": action })
}

/// Makes the first legal move, or asks for the rung's.
fn step(view: &Value) -> Value {
    view["game"]["legal"].get(0).map_or(act("reply"), |mv| json!({ "action": "move", "text": mv }))
}

fn rows(folder: &Path) -> Vec<std::collections::BTreeMap<String, String>> {
    csv::Reader::from_path(folder.join(GAMES_CSV))
        .unwrap()
        .deserialize()
        .map(|row| row.unwrap())
        .collect()
}

#[test]
fn a_rung_plays_the_moves_that_a_run_validates_across_a_restart() {
    let (ladder, folder) = (ladder("xiangqi"), tempfile::tempdir().unwrap());
    with_session(&ladder, folder.path(), |send| {
        let view = send(json!({ "action": "new", "person": "=me", "level": 0, "seat": 1 }));
        (0..5).fold(view, |view, _| send(step(&view)));
    });
    with_session(&ladder, folder.path(), |send| {
        let mut view = send(act("show"));
        assert_eq!(view["game"]["moves"].as_array().unwrap().len(), 5);
        while view["game"]["ending"].is_null() {
            view = send(step(&view));
        }
    });
    let [row] = &rows(folder.path())[..] else { panic!("not one game") };
    assert_eq!(
        [&row["player"], &row["opponent"], &row["helped"], &row["seat"]],
        ["'=me", "low", "false", "second"]
    );
    let levels = Levels::<Xiangqi>::new(&ladder).unwrap().pin("low").unwrap();
    let mut game = levels.new_game(row["seed"].parse().unwrap());
    for mv in row["moves"].split(' ').map(|mv| mv.parse().unwrap()) {
        assert!(levels.choose(&game, Seat::First).is_none_or(|own| own == mv));
        game.state.play(mv).unwrap();
    }
    let result =
        game.state.outcome().unwrap().winner.map_or("draw", |seat| ["loss", "win"][seat.index()]);
    assert_eq!(row["result"], result);
}

#[test]
fn help_is_marked_a_game_that_is_left_is_lost_and_an_old_page_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    with_session(&ladder("chess"), folder.path(), |send| {
        let new = json!({ "action": "new", "person": "me", "level": 1, "seat": 0 });
        for help in ["hint", "undo", "show"] {
            let view = send(new.clone());
            let view = (0..8).fold(view, |view, _| send(step(&view)));
            let helped = send(act(help));
            assert_eq!(
                helped["game"]["moves"].as_array().unwrap().len(),
                if help == "undo" { 6 } else { 8 }
            );
            assert_eq!(
                view["game"]["legal"].as_array().unwrap().contains(&helped["game"]["hint"]),
                help == "hint"
            );
        }
        for refused in [
            json!({ "action": "resign", "turn": "1.0" }),
            json!({ "action": "move", "text": "e1e8" }),
            act("reply"),
        ] {
            let view = send(refused);
            assert!(
                view["error"].is_string()
                    && view["turn"] == "3.8"
                    && view["game"]["ending"].is_null()
            );
        }
        assert_eq!(send(act("resign"))["game"]["ending"], json!(["loss", "White resigns"]));
    });
    let marks =
        rows(folder.path()).into_iter().map(|row| format!("{} {}", row["result"], row["helped"]));
    assert_eq!(Vec::from_iter(marks), ["loss true", "loss true", "loss false"]);
}

#[test]
fn a_blind_game_of_battleship_hides_the_level_and_the_ships_and_follows_the_results() {
    let folder = tempfile::tempdir().unwrap();
    let text = "game = 'battleship'\nrules = { width = 4, height = 4, fleet = [2, 2] }\nbar.score = 0.6\n\
                player.bot = 'random'\nrung = [{ name = '0' }, { name = '1' }, { name = '2' }]";
    with_session(
        &Ladder::parse(text, "test.toml", &Catalog::default()).unwrap(),
        folder.path(),
        |send| {
            for _ in 0..10 {
                let mut view = send(json!({ "action": "new", "person": "me", "seat": 0 }));
                while view["game"]["ending"].is_null() {
                    let (game, cells) =
                        (&view["game"], view["game"]["cells"].as_str().unwrap().as_bytes());
                    let shown = game["board"]["ships"]
                        .as_array()
                        .unwrap()
                        .iter()
                        .flat_map(|it| it.as_array().unwrap());
                    let afloat = shown
                        .map(|cell| cell.as_u64().unwrap() as usize)
                        .filter(|&at| cells[at] != b'#');
                    assert!(
                        afloat.max() < Some(16)
                            && game["level"].is_null()
                            && game.get("seed").is_none()
                    );
                    view = send(step(&view));
                }
            }
        },
    );
    let rows = rows(folder.path());
    for pair in rows.windows(2) {
        let [before, after] = [0, 1].map(|at| pair[at]["opponent"].parse::<i32>().unwrap());
        assert_eq!(after, (before + if pair[0]["result"] == "win" { 1 } else { -1 }).clamp(0, 2));
        assert_ne!(pair[0]["opening"], pair[1]["opening"]);
    }
    assert!(rows.iter().any(|row| row["opponent"] != rows[0]["opponent"]));
}

#[test]
fn fuzz_requests_always_get_a_view() {
    let (ladder, folder) = (ladder("gomoku"), tempfile::tempdir().unwrap());
    let requests = [
        r#"{"action":"new","person":"me","level":1,"seat":0}"#,
        r#"{"action":"move","text":"h8"}"#,
        r#"{"action":"undo"}"#,
    ];
    with_session(&ladder, folder.path(), |send| {
        let objects =
            mutants(&requests, 300).filter_map(|it| serde_json::from_str::<Value>(&it).ok());
        objects
            .filter(Value::is_object)
            .for_each(|request| assert!(send(request)["levels"].is_array()));
    });
}
