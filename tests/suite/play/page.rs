//! Whole games on the page, in Chromium.

use rungs::Rng;
use serde_json::Value;

use super::{Served, shipped_ladder};
use crate::engines::script;
use crate::html::chromium::Chromium;
use crate::support::{Sandbox, wait_until};

// The widths of the browser's window, in pixels.
const PHONE: u32 = 375;
const DESKTOP: u32 = 1200;

/// The value of the choice of levels that asks for a blind game.
const BLIND: &str = "";

/// JavaScript for the ids of the squares that may be clicked to begin a move.
const ACTIVE_SQUARES: &str = "[...document.querySelectorAll('.active')].map(square => square.id)";

/// JavaScript for the ids of the squares that end a move, which have a mark at their centre.
const TARGET_SQUARES: &str = "[...document.querySelectorAll('.target, .capture')].map(mark => \
    document.querySelector(\
    `.square[x=\"${mark.cx.baseVal.value - 50}\"][y=\"${mark.cy.baseVal.value - 50}\"]`).id)";

/// Waits until the page has no request under way.
fn settle(browser: &mut Chromium) {
    wait_until(|| browser.value("document.body.ariaBusy") == "false");
}

fn click(browser: &mut Chromium, selector: &str) {
    browser.click(selector);
    settle(browser);
}

/// The text of the element with this `id`.
fn text(browser: &mut Chromium, id: &str) -> String {
    let text = browser.value(&format!("document.getElementById('{id}').innerText"));
    text.as_str().unwrap().to_owned()
}

fn start_game(browser: &mut Chromium, served: &Served, width: u32, level: &str, seat: usize) {
    browser.visit(&served.url, width);
    settle(browser);
    browser.value(&format!("[level.value, seat.value] = ['{level}', '{seat}']"));
    browser.screenshot(&format!("setup-{width}"));
    click(browser, "#start");
}

/// Clicks one of the `squares` at random, and returns whether there was any.
fn click_any(browser: &mut Chromium, rng: &mut Rng, squares: &str) -> bool {
    let ids = browser.value(squares);
    let Some(id) = rng.pick(ids.as_array().unwrap()) else {
        return false;
    };
    click(browser, &format!("#{}", id.as_str().unwrap()));
    true
}

/// Plays at random among the moves that the page offers, until the game ends.
fn play_out(browser: &mut Chromium, name: &str) {
    let mut rng = Rng::new(1);
    let mut moves_made = 0;
    // The button for another game appears once this one has ended.
    while browser.value("again.hidden") != false {
        assert!(click_any(browser, &mut rng, ACTIVE_SQUARES));
        if moves_made == 7 {
            browser.screenshot(name);
        }
        // In gomoku and battleship, one click is the whole move.
        click_any(browser, &mut rng, TARGET_SQUARES);
        if browser.value("choices.children.length") != 0 {
            click(browser, "#choices button");
        }
        assert_eq!(browser.value("problem.textContent"), "");
        moves_made += 1;
    }

    browser.screenshot(&format!("{name}-end"));
    assert_eq!(browser.complaints(), Vec::<Value>::new());
    let overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth";
    assert_eq!(browser.value(overflow), 0);
}

#[test]
#[ignore = "needs Chromium and Stockfish, and starts a server"]
fn a_whole_game_of_each_kind_is_played_by_clicks_and_then_rated() {
    let browser = &mut Chromium::start();
    for (name, width, level, seat) in [
        ("chess-levels", PHONE, "5", 1),
        ("xiangqi-levels", DESKTOP, "4", 1),
        ("gomoku-levels", PHONE, BLIND, 0),
        ("battleship", DESKTOP, "1", 0),
        ("battleship-strategies", PHONE, "1", 1),
        ("stockfish-levels", DESKTOP, "4", 0),
    ] {
        let sandbox = Sandbox::new();
        let ladder = shipped_ladder(name);
        let served = Served::start(&sandbox, &ladder);
        start_game(browser, &served, width, level, seat);
        play_out(browser, name);

        let [game] = &sandbox.rows("out/games.csv")[..] else { panic!("not one game") };
        assert_eq!(text(browser, "status").starts_with("You lost"), game["result"] == "loss");
        let names_opponent = text(browser, "opponent") == game["opponent"];
        assert_eq!(names_opponent, level != BLIND);

        let rated = sandbox.rungs(&format!("rate out --ladder '{ladder}' --json")).exits(0);
        assert_eq!(rated.json()["games"], 1);
    }
}

/// A chess ladder of an engine that exits at any `go` while the file `broken` exists.
fn ladder_of_a_breakable_engine() -> Sandbox {
    let rungs = "rung = [{ nodes = 50 }, { nodes = 500 }]";
    let ladder = format!("game = 'chess'\nplayer.cmd = './engine'\n{rungs}\nbar.score = 0.6");
    let sandbox = Sandbox::with_ladder(&ladder);
    let relay = "while read -r line; do case $line in go*) [ -e broken ] && exit;; esac; \
                 echo \"$line\"; done";
    script(&sandbox, "engine", &format!("{relay} | \"$rungs\" engine --game chess"));
    sandbox
}

#[test]
#[ignore = "needs Chromium, and starts a server"]
fn the_keyboard_plays_a_crash_is_a_message_and_a_restart_keeps_the_game() {
    let sandbox = ladder_of_a_breakable_engine();
    let served = Served::start(&sandbox, "ladder.toml");
    let browser = &mut Chromium::start();
    start_game(browser, &served, DESKTOP, "0", 0);

    // A move by the keyboard, and a hint.
    browser.value("document.getElementById('at-d2').focus()");
    for key in ["ArrowRight", "Enter", "ArrowUp", "ArrowUp", "Enter"] {
        browser.press(key);
    }
    settle(browser);
    assert!(text(browser, "moves").starts_with("e4"));
    click(browser, "#hint");
    assert_eq!(browser.value("document.querySelectorAll('.hinted').length"), 2);

    // The engine crashes, and then the server goes away.
    sandbox.write("broken", "");
    browser.value("move.value = 'Nf3'");
    click(browser, "#typed button");
    assert!(text(browser, "problem").starts_with("The engine failed"));
    browser.screenshot("crash");
    drop(served);
    click(browser, "#retry");
    assert!(text(browser, "problem").contains("does not answer"));

    // After a restart, the open page goes on, and a new page shows the same game.
    std::fs::remove_file(sandbox.path("broken")).unwrap();
    let served = Served::start(&sandbox, "ladder.toml");
    click(browser, "#retry");
    let moves = text(browser, "moves");
    assert_eq!(browser.value("document.querySelectorAll('#moves span').length"), 4);
    browser.visit(&served.url, PHONE);
    settle(browser);
    assert_eq!(text(browser, "moves"), moves);

    click(browser, "#undo");
    assert!(moves.contains("Nf3"));
    assert!(!text(browser, "moves").contains("Nf3"));

    // Resigning takes a second click, to confirm.
    click(browser, "#resign");
    click(browser, "#resign");
    let game = &sandbox.rows("out/games.csv")[0];
    assert_eq!(game["result"], "loss");
    assert_eq!(game["helped"], "true");
    assert_eq!(game["termination"], "resignation");
}
