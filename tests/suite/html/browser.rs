//! The page in a real browser.

use serde_json::Value;

use super::chromium::Chromium;
use super::samples::last_picture;
use super::{AWKWARD, TINY, games, page, play_outside_game, reference};
use crate::support::Sandbox;

/// The width of a phone's window, in pixels.
const PHONE: u32 = 360;

const BOARD: &str = "document.querySelector('#board').innerHTML";
const STATUS: &str = "document.querySelector('#status').textContent";

/// Each piece, stone or shot on the board.
const MEN: &str = "#board :is(.man, .miss, .hit, .wreck)";

/// Asserts that the page has logged no error, and needs no scrolling sideways.
#[track_caller]
fn assert_sound(browser: &mut Chromium) {
    assert_eq!(browser.complaints(), Vec::<Value>::new());
    let overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth";
    assert_eq!(browser.value(overflow), 0, "the page is wider than the window");
}

/// Steps through the first game by key and by button, and leaves it at its end.
fn step_through(browser: &mut Chromium, game: &Value) {
    let plies = game["frames"].as_array().unwrap().len();
    let mut boards = vec![browser.value(BOARD)];
    for ply in 1..=plies {
        browser.press("ArrowRight");
        boards.push(browser.value(BOARD));
        assert_ne!(boards[ply], boards[ply - 1], "ply {ply} changed nothing");
    }
    assert!(browser.value(STATUS).as_str().unwrap().contains(game["result"].as_str().unwrap()));

    for (button, ply) in [
        ("#back", plies - 1),
        ("#to-start", 0),
        ("#back", 0),
        ("#forward", 1),
        ("#moves :nth-child(3 of button)", 3),
        ("#to-end", plies),
    ] {
        browser.click(button);
        assert!(browser.value(BOARD) == boards[ply], "{button}");
    }
    for (key, ply) in [("ArrowLeft", plies - 1), ("Home", 0), ("End", plies), ("ArrowRight", plies)]
    {
        browser.press(key);
        assert!(browser.value(BOARD) == boards[ply], "{key}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn each_game_can_be_stepped_through_with_no_error() {
    let sandbox = Sandbox::new();
    let browser = &mut Chromium::start();
    for (name, width) in
        [("xiangqi", PHONE), ("chess", 1200), ("gomoku", 700), ("battleship", PHONE)]
    {
        let games = games(&reference(&sandbox, name));
        browser.open(&sandbox.path(name).join("report.html"), width);
        step_through(browser, &games[0]);
        let drawn = format!(
            "[...document.querySelectorAll('{MEN}')].filter(man => man.getBBox().width).length"
        );
        assert_eq!(browser.value(&drawn), last_picture(&games[0]).replace('.', "").len(), "{name}");

        browser.value("choice.selectedIndex = 1; choice.dispatchEvent(new Event('change'))");
        assert_eq!(browser.value(STATUS), "The opening.");
        assert_eq!(
            browser.value("moves.children.length"),
            games[1]["frames"].as_array().unwrap().len()
        );
        assert_sound(browser);
    }

    play_outside_game(&sandbox);
    let game = &games(&page(&sandbox, "out"))[0];
    browser.open(&sandbox.path("out/report.html"), PHONE);
    step_through(browser, game);
    assert_eq!(browser.value("board.textContent"), last_picture(game));
    assert_sound(browser);
}

#[test]
#[ignore = "needs Chromium"]
fn long_and_awkward_names_stay_text_and_fit_a_phone() {
    let sandbox = Sandbox::new();
    let browser = &mut Chromium::start();
    let long = "W".repeat(100);
    let players =
        format!("--engine 'name={AWKWARD}' nodes=2 --engine name={long} nodes=1 --engine nodes=9");
    sandbox.rungs(&format!("match {TINY} {players} --games 4 --out out")).exits(0);
    browser.open(&sandbox.path("out/report.html"), PHONE);
    for selector in ["#seated dd", "#steps bdi"] {
        assert_eq!(
            browser.value(&format!("document.querySelector('{selector}').textContent")),
            AWKWARD
        );
    }
    assert_sound(browser);
    for name in ["xiangqi-engines", "connect4"] {
        reference(&sandbox, name);
        browser.open(&sandbox.path(name).join("report.html"), PHONE);
        assert_sound(browser);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_browser_test_detects_an_error_in_the_page() {
    let sandbox = Sandbox::new();
    let browser = &mut Chromium::start();
    let page = reference(&sandbox, "gomoku");
    for (old, new, complaint) in [
        ("id=\"ply\"", "id=\"gone\"", "the page has no #ply"),
        ("<main>", "<main><script>0</script>", "Content Security Policy"),
        ("<main>", "<main><img src=\"games.csv\">", "Content Security Policy"),
    ] {
        sandbox.write("faulty.html", page.replacen(old, new, 1));
        browser.open(&sandbox.path("faulty.html"), PHONE);
        let complaints = Value::from(browser.complaints()).to_string();
        assert!(complaints.contains(complaint), "{new}: {complaints}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_worst_move_opens_in_the_viewer() {
    let sandbox = Sandbox::new();
    let browser = &mut Chromium::start();
    reference(&sandbox, "chess-levels");
    browser.open(&sandbox.path("chess-levels/report.html"), PHONE);
    browser.click("#mistakes a");
    let review: Value = serde_json::from_str(&sandbox.read("chess-levels/review.json")).unwrap();
    let worst = &review["players"][0]["worst_moves"][0];
    let status = browser.value(STATUS).as_str().unwrap().to_owned();
    assert!(status.starts_with(&format!("Ply {} of", worst["ply"])), "{status}");
    assert!(status.contains(&format!("plays {} (", worst["move"].as_str().unwrap())), "{status}");
    browser.click("#statistics summary");
    assert_sound(browser);
}
