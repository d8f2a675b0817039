//! Whole games on the page, in Chromium.

use rungs::Rng;
use serde_json::Value;

use super::Served;
use crate::engines::script;
use crate::html::chromium::Chromium;
use crate::support::{Sandbox, source, wait_until};

const PHONE: u32 = 375;

fn settle(browser: &mut Chromium) {
    wait_until(|| browser.value("document.body.ariaBusy") == "false");
}

fn click(browser: &mut Chromium, selector: &str) {
    browser.click(selector);
    settle(browser);
}

fn text(browser: &mut Chromium, id: &str) -> String {
    browser
        .value(&format!("document.getElementById('{id}').innerText"))
        .as_str()
        .unwrap()
        .to_owned()
}

fn start(browser: &mut Chromium, served: &Served, width: u32, level: &str, seat: usize) {
    browser.visit(&served.url, width);
    settle(browser);
    browser.value(&format!("[level.value, seat.value] = ['{level}', '{seat}']"));
    browser.screenshot(&format!("setup-{width}"));
    click(browser, "#start");
}

/// Plays at random among the moves that the page offers, until the game ends.
fn play_out(browser: &mut Chromium, name: &str) {
    let mut rng = Rng::new(1);
    let mut click_one = |browser: &mut Chromium, ids: &str| {
        let ids = browser.value(ids);
        rng.pick(ids.as_array().unwrap())
            .map(|id| click(browser, &format!("#{}", id.as_str().unwrap())))
    };
    let active = "[...document.querySelectorAll('.active')].map(it => it.id)";
    // The squares that have a mark at their centre.
    let targets = "[...document.querySelectorAll('.target, .capture')].map(mark => document.querySelector(\
        `.square[x=\"${mark.cx.baseVal.value - 50}\"][y=\"${mark.cy.baseVal.value - 50}\"]`).id)";
    for turn in 0.. {
        if browser.value("again.hidden") == false {
            break;
        }
        click_one(browser, active).unwrap();
        if turn == 7 {
            browser.screenshot(name);
        }
        click_one(browser, targets);
        if browser.value("choices.children.length") != 0 {
            click(browser, "#choices button");
        }
        assert_eq!(browser.value("problem.textContent"), "");
    }
    browser.screenshot(&format!("{name}-end"));
    assert_eq!(browser.complaints(), Vec::<Value>::new());
    assert_eq!(
        browser
            .value("document.documentElement.scrollWidth - document.documentElement.clientWidth"),
        0
    );
}

#[test]
#[ignore = "needs Chromium and Stockfish, and starts a server"]
fn a_whole_game_of_each_kind_is_played_by_clicks_and_then_rated() {
    let browser = &mut Chromium::start();
    for (name, width, level, seat) in [
        ("chess-levels", PHONE, "5", 1),
        ("xiangqi-levels", 1200, "4", 1),
        ("gomoku-levels", PHONE, "", 0),
        ("battleship", 1200, "1", 0),
        ("battleship-strategies", PHONE, "1", 1),
        ("stockfish-levels", 1200, "4", 0),
    ] {
        let (sandbox, ladder) =
            (Sandbox::new(), source(&format!("ladders/{name}.toml")).display().to_string());
        let served = Served::start(&sandbox, &ladder);
        start(browser, &served, width, level, seat);
        play_out(browser, name);
        let [game] = &sandbox.rows("out/games.csv")[..] else { panic!("not one game") };
        assert_eq!(text(browser, "status").starts_with("You lost"), game["result"] == "loss");
        assert_eq!(text(browser, "opponent") == game["opponent"], !level.is_empty());
        assert_eq!(
            sandbox.rungs(&format!("rate out --ladder '{ladder}' --json")).exits(0).json()["games"],
            1
        );
    }
}

#[test]
#[ignore = "needs Chromium, and starts a server"]
fn the_keyboard_plays_a_crash_is_a_message_and_a_restart_keeps_the_game() {
    let rungs = "rung = [{ nodes = 50 }, { nodes = 500 }]";
    let sandbox = Sandbox::with_ladder(&format!(
        "game = 'chess'\nplayer.cmd = './engine'\n{rungs}\nbar.score = 0.6"
    ));
    let relay = "while read -r line; do case $line in go*) [ -e broken ] && exit;; esac; echo \"$line\"; done";
    script(&sandbox, "engine", &format!("{relay} | \"$rungs\" engine --game chess"));
    let (served, browser) = (Served::start(&sandbox, "ladder.toml"), &mut Chromium::start());
    start(browser, &served, 1200, "0", 0);
    browser.value("document.getElementById('at-d2').focus()");
    for key in ["ArrowRight", "Enter", "ArrowUp", "ArrowUp", "Enter"] {
        browser.press(key);
    }
    settle(browser);
    assert!(text(browser, "moves").starts_with("e4"));
    click(browser, "#hint");
    assert_eq!(browser.value("document.querySelectorAll('.hinted').length"), 2);

    sandbox.write("broken", "");
    browser.value("move.value = 'Nf3'");
    click(browser, "#typed button");
    assert!(text(browser, "problem").starts_with("The engine failed"));
    browser.screenshot("crash");
    drop(served);
    click(browser, "#retry");
    assert!(text(browser, "problem").contains("does not answer"));
    std::fs::remove_file(sandbox.path("broken")).unwrap();
    let served = Served::start(&sandbox, "ladder.toml");
    click(browser, "#retry");
    let moves = text(browser, "moves");
    assert_eq!(browser.value("document.querySelectorAll('#moves span').length"), 4);
    browser.visit(&served.url, PHONE);
    settle(browser);
    assert_eq!(text(browser, "moves"), moves);

    click(browser, "#undo");
    assert!(moves.contains("Nf3") && !text(browser, "moves").contains("Nf3"));
    ["#resign"; 2].iter().for_each(|button| click(browser, button));
    let game = &sandbox.rows("out/games.csv")[0];
    assert_eq!(
        [&game["result"], &game["helped"], &game["termination"]],
        ["loss", "true", "resignation"]
    );
}
