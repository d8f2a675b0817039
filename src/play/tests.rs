//! Tests of the page's requests, without a server.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::folder::PlayFolder;
use super::host::GameHost;
use crate::adaptive::Adaptive;
use crate::arena::RefereedGames;
use crate::cancel::Cancellation;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::game_api::{Game, Seat};
use crate::games::xiangqi::Xiangqi;
use crate::levels::Levels;
use crate::spec::Ladder;
use crate::store::GAMES_CSV;
use crate::text::mutate::mutants;

fn parse_ladder(text: &str) -> Ladder {
    Ladder::parse(text, "test.toml", &Catalog::default()).unwrap()
}

fn ladder(game: &str) -> Ladder {
    let rungs = "{ name = 'low', nodes = 30, temperature = 90 }, { name = 'mid', nodes = 90 }, \
                 { name = 'top', nodes = 300 }";
    parse_ladder(&format!("game = '{game}'\nrung = [{rungs}]\nbar.score = 0.6"))
}

/// Stands in for the page in a browser.
struct Page<'a> {
    host: GameHost<'a>,
}

impl Page<'_> {
    /// Sends a request, and returns the view. A request without a `turn` gets the current one.
    fn send(&mut self, mut request: Value) -> Value {
        if request["turn"].is_null() {
            request["turn"] = self.exchange(&action("show"))["turn"].take();
        }
        self.exchange(&request)
    }

    fn exchange(&mut self, request: &Value) -> Value {
        let reply = self.host.answer(request.to_string().as_bytes());
        serde_json::from_str(&reply).unwrap()
    }

    /// Makes the first legal move in `view`, or asks for the rung's move if it is the rung's turn.
    fn play_ply(&mut self, view: &Value) -> Value {
        match view["game"]["legal"].get(0) {
            Some(mv) => self.send(json!({ "action": "move", "text": mv })),
            None => self.send(action("reply")),
        }
    }

    /// Starts a game with the request `new`, and plays its first plies.
    fn start_and_play(&mut self, new: Value, plies: usize) -> Value {
        let mut view = self.send(new);
        for _ in 0..plies {
            view = self.play_ply(&view);
        }
        view
    }
}

/// Opens `folder` as `rungs play` does, and hands `play` its page.
fn try_with_page(ladder: &Ladder, folder: &Path, play: impl FnOnce(&mut Page)) -> Result<()> {
    let spec = &ladder.spec;
    let cancel = Cancellation::default();
    let games = RefereedGames::new(spec, &Arc::default())?;
    let folder = PlayFolder::open(folder, spec)?;
    let host = GameHost::new(spec, &games, folder, Some(1), 0.5, &cancel)?;
    play(&mut Page { host });
    Ok(())
}

fn with_page(ladder: &Ladder, folder: &Path, play: impl FnOnce(&mut Page)) {
    try_with_page(ladder, folder, play).unwrap();
}

fn action(name: &str) -> Value {
    json!({ "action": name })
}

fn new_game_against_mid() -> Value {
    json!({ "action": "new", "person": "me", "level": 1, "seat": 0 })
}

fn count_moves(view: &Value) -> usize {
    view["game"]["moves"].as_array().unwrap().len()
}

fn is_over(view: &Value) -> bool {
    !view["game"]["ending"].is_null()
}

fn rows(folder: &Path) -> Vec<BTreeMap<String, String>> {
    let mut reader = csv::Reader::from_path(folder.join(GAMES_CSV)).unwrap();
    reader.deserialize().map(|row| row.unwrap()).collect()
}

#[test]
fn a_rung_plays_the_moves_that_a_run_validates_across_a_restart() {
    let ladder = ladder("xiangqi");
    let folder = tempfile::tempdir().unwrap();
    with_page(&ladder, folder.path(), |page| {
        page.start_and_play(json!({ "action": "new", "person": "=me", "level": 0, "seat": 1 }), 5);
    });
    with_page(&ladder, folder.path(), |page| {
        let mut view = page.send(action("show"));
        assert_eq!(count_moves(&view), 5);
        while !is_over(&view) {
            view = page.play_ply(&view);
        }
    });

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
fn help_is_marked_a_game_that_is_left_is_lost_and_an_old_page_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    with_page(&ladder("chess"), folder.path(), |page| {
        for (help, moves_after) in [("hint", 8), ("undo", 6), ("show", 8)] {
            let before = page.start_and_play(new_game_against_mid(), 8);
            let after = page.send(action(help));
            assert_eq!(count_moves(&after), moves_after);

            let legal = before["game"]["legal"].as_array().unwrap();
            assert_eq!(legal.contains(&after["game"]["hint"]), help == "hint");
        }

        for refused in [
            json!({ "action": "resign", "turn": "1.0" }),
            json!({ "action": "move", "text": "e1e8" }),
            action("reply"),
        ] {
            let view = page.send(refused);
            assert!(view["error"].is_string());
            assert_eq!(view["turn"], "3.8");
            assert!(!is_over(&view));
        }

        let view = page.send(action("resign"));
        assert_eq!(view["game"]["ending"], json!(["loss", "White resigns"]));
        assert_eq!(view["game"]["results"], json!([3, 0, 0]));
    });

    let marks: Vec<String> = rows(folder.path())
        .iter()
        .map(|row| format!("{} {}", row["result"], row["helped"]))
        .collect();
    assert_eq!(marks, ["loss true", "loss true", "loss false"]);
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
    with_page(&ladder, folder.path(), |page| {
        for _ in 0..10 {
            let mut view = page.send(json!({ "action": "new", "person": "me", "seat": 0 }));
            while !is_over(&view) {
                assert_hides_ships_level_and_seed(&view["game"]);
                view = page.play_ply(&view);
            }
        }
    });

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
fn a_folder_of_format_2_goes_on_with_its_results_its_game_and_its_blind_level() {
    let stored = Path::new("tests/data/play-2");
    let ladder = Ladder::load(stored.join("ladder.toml")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for file in ["play.json", GAMES_CSV] {
        fs::copy(stored.join(file), folder.path().join(file)).unwrap();
    }
    with_page(&ladder, folder.path(), |page| {
        assert_eq!(count_moves(&page.send(action("show"))), 2);
        page.send(json!({ "action": "new", "person": "me", "seat": 0 }));
        assert_eq!(page.send(action("resign"))["game"]["results"], json!([2, 0, 0]));
    });

    // A new person would have met `b`, as this one did before their loss.
    let rows = rows(folder.path());
    let opponents: Vec<&str> = rows.iter().map(|row| row["opponent"].as_str()).collect();
    assert_eq!(opponents, ["b", "a"]);
}

#[test]
fn removing_a_damaged_game_from_play_json_as_advised_keeps_the_results() {
    let ladder = ladder("chess");
    let folder = tempfile::tempdir().unwrap();
    with_page(&ladder, folder.path(), |page| {
        page.send(new_game_against_mid());
        page.send(action("resign"));
    });
    let path = folder.path().join("play.json");
    let mut saved: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    assert_eq!(saved["game"]["ending"], json!(["second", "resignation"]));

    saved["game"]["moves"] = json!(["e1e8"]);
    fs::write(&path, saved.to_string()).unwrap();
    let error = try_with_page(&ladder, folder.path(), |_| {}).unwrap_err();
    assert_eq!(error.advice(), Some("remove `game` from play.json"));

    saved.as_object_mut().unwrap().remove("game");
    fs::write(&path, saved.to_string()).unwrap();
    with_page(&ladder, folder.path(), |page| {
        let view = page.send(new_game_against_mid());
        assert_eq!(view["game"]["results"], json!([1, 0, 0]));
    });
}

#[test]
fn moving_a_games_csv_with_a_changed_header_away_as_advised_loses_no_game() {
    let ladder = ladder("chess");
    let folder = tempfile::tempdir().unwrap();
    let games_csv = folder.path().join(GAMES_CSV);
    with_page(&ladder, folder.path(), |page| {
        page.send(new_game_against_mid());
        fs::write(&games_csv, "who,result\n").unwrap();
        let view = page.send(action("resign"));
        assert!(view["error"].as_str().unwrap().contains("move the file away"), "{view}");

        fs::rename(&games_csv, folder.path().join("old.csv")).unwrap();
        let view = page.send(new_game_against_mid());
        assert!(view["error"].is_null(), "{view}");
    });
    assert_eq!(rows(folder.path()).len(), 1);
}

#[test]
fn fuzz_requests_always_get_a_view() {
    let folder = tempfile::tempdir().unwrap();
    let requests = [
        r#"{"action":"new","person":"me","level":1,"seat":0}"#,
        r#"{"action":"move","text":"h8"}"#,
        r#"{"action":"undo"}"#,
    ];
    with_page(&ladder("gomoku"), folder.path(), |page| {
        for text in mutants(&requests, 300) {
            if let Ok(request @ Value::Object(_)) = serde_json::from_str(&text) {
                assert!(page.send(request)["levels"].is_array());
            }
        }
    });
}

#[cfg(unix)]
#[test]
fn a_referee_that_fails_is_blamed_and_not_the_persons_move() {
    let referee = r#"while read -r line; do case $line in *'[]}') ;; *) exit;; esac
id=${line#*:}; echo "{\"id\":${id%%,*},\"turn\":0,\"position\":0,\"legal_moves\":[\"a\"]}"; done"#;
    let ladder = parse_ladder(&format!(
        "game = 'referee'\nreferee = {{ cmd = 'sh', args = ['-c', {}] }}\nplayer.bot = 'random'\n\
         rung = [{{ name = 'low' }}, {{ name = 'mid' }}]\nbar.score = 0.6",
        json!(referee)
    ));
    with_page(&ladder, tempfile::tempdir().unwrap().path(), |page| {
        let view = page.start_and_play(new_game_against_mid(), 1);
        assert!(view["error"].as_str().unwrap().contains("failed 3 times"), "{view}");
        assert_eq!(count_moves(&view), 0);
    });
}

/// A GTP engine that plays its arguments and then passes, and takes the stone at A4 for dead.
#[cfg(unix)]
const GO_ENGINE: &str = r#"
while read -r command rest; do
    case "$command $rest" in
        "known_command final_status_list") echo = true;;
        genmove*) echo "= ${1:-pass}"; [ $# = 0 ] || shift;;
        final_status_list*) echo = A4;;
        *) echo =;;
    esac
    echo
done
"#;

/// Plays Go on 5x5 from `seat` against [`GO_ENGINE`]. Black walls off three columns and White two,
/// and White has a dead stone at A4. Returns the person's result, and how many moves were made.
#[cfg(unix)]
fn play_go_with_a_dead_stone(seat: usize) -> (String, usize) {
    let moves = ["C1 C2 C3 C4 C5 pass", "D1 D2 D3 D4 D5 A4"];
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("engine.sh");
    fs::write(&script, GO_ENGINE).unwrap();
    let mut args = vec![script.to_str().unwrap()];
    args.extend(moves[1 - seat].split(' '));
    let ladder = parse_ladder(&format!(
        "game = 'go'\nrules = {{ size = 5, komi = 0.5 }}\nplayer = {{ cmd = 'sh', args = {args:?} }}\n\
         rung = [{{ name = 'low', options.level = 1 }}, {{ name = 'top' }}]\nbar.score = 0.6"
    ));

    let played = folder.path().join("played");
    let mut own_moves = moves[seat].split(' ');
    with_page(&ladder, &played, |page| {
        let mut view =
            page.send(json!({ "action": "new", "person": "me", "level": 0, "seat": seat }));
        while !is_over(&view) {
            view = match view["game"]["legal"].get(0) {
                Some(_) => page
                    .send(json!({ "action": "move", "text": own_moves.next().unwrap_or("pass") })),
                None => page.send(action("reply")),
            };
            assert_eq!(view["error"], Value::Null);
        }
    });
    let row = rows(&played).remove(0);
    (row["result"].clone(), row["moves"].split(' ').count())
}

#[cfg(unix)]
#[test]
fn a_game_of_go_is_won_without_capturing_the_stones_that_the_rung_gives_up() {
    assert_eq!(play_go_with_a_dead_stone(0), ("win".to_owned(), 14));
}

#[cfg(unix)]
#[test]
fn a_rung_that_takes_a_persons_stone_for_dead_must_capture_it() {
    assert_eq!(play_go_with_a_dead_stone(1), ("win".to_owned(), 16));
}
