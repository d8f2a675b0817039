//! A whole game of each kind, played by clicks alone and then rated.

use rungs::Rng;

use super::served::Served;
use super::shipped_ladder;
use super::tab::{BLIND, DESKTOP, PHONE, Tab};
use crate::support::{Sandbox, source};

/// JavaScript for the ids of the squares that may be clicked next. Once a piece is picked up, they
/// are those with a mark at their centre.
const NEXT_SQUARES: &str = "(document.querySelector('.selected') \
    ? [...document.querySelectorAll('.target, .capture')].map(mark => document.querySelector(\
      `.square[x=\"${mark.cx.baseVal.value - 50}\"][y=\"${mark.cy.baseVal.value - 50}\"]`)) \
    : [...document.querySelectorAll('.active')]).map(square => square.id)";

/// In Go, the person passes from this many moves on.
const PLIES_BEFORE_PASSING: u64 = 16;

/// Clicks at random among the moves that the page offers, until the game ends.
fn play_out(tab: &mut Tab, name: &str) {
    let mut rng = Rng::new(1);
    let mut has_screenshot = false;
    while tab.count("[value=again]") == 0 {
        let plies = tab.plies();
        let squares = tab.value(NEXT_SQUARES);
        let is_passing = plies >= PLIES_BEFORE_PASSING && tab.count("[value=pass]") == 1;
        match rng.pick(squares.as_array().unwrap()).filter(|_| !is_passing) {
            Some(id) => tab.click(&format!("#{}", id.as_str().unwrap())),
            // A promotion, a pass, or the count.
            None => tab.click("#choices button"),
        }
        assert_eq!(tab.text("problem"), "");
        assert!(!tab.text("status").starts_with("Not"), "{}", tab.text("status"));

        if plies >= 6 && !has_screenshot && tab.count(".selected, .man.dead") > 0 {
            tab.screenshot(name);
            has_screenshot = true;
        }
    }
    tab.value("scrollTo(0, 0)");
    tab.screenshot(&format!("{name}-end"));
    tab.assert_sound();
}

#[test]
#[ignore = "needs Chromium, Stockfish, Fairy-Stockfish, GNU Go and pyffish, and starts a server"]
fn a_whole_game_of_each_kind_is_played_by_clicks_and_then_rated() {
    let connect_four = source("examples/export/ladder.toml").display().to_string();
    let tab = &mut Tab::new(DESKTOP);
    for (name, ladder, width, level, seat) in [
        ("chess", shipped_ladder("chess-levels"), PHONE, "5", 1),
        ("stockfish", shipped_ladder("stockfish-levels"), DESKTOP, "4", 0),
        ("xiangqi", shipped_ladder("xiangqi-levels"), DESKTOP, "4", 1),
        ("gomoku", shipped_ladder("gomoku-levels"), PHONE, BLIND, 0),
        ("battleship", shipped_ladder("battleship"), DESKTOP, "1", 0),
        ("battleship", shipped_ladder("battleship-strategies"), PHONE, "1", 1),
        ("go", shipped_ladder("go"), PHONE, "2", 0),
        ("shogi", shipped_ladder("shogi"), PHONE, "2", 1),
        ("connect-four", connect_four, DESKTOP, "2", 0),
    ] {
        let sandbox = Sandbox::new();
        let served = Served::start(&sandbox, &ladder);
        tab.width = width;
        tab.open(&served);
        tab.start_game("me", level, seat);
        play_out(tab, name);

        let [game] = &sandbox.rows("out/games.csv")[..] else { panic!("not one game of {name}") };
        assert_eq!(tab.text("status").starts_with("You lost"), game["result"] == "loss");
        assert_eq!(tab.text("opponent"), game["opponent"]);

        let rated = sandbox.rungs(&format!("rate out --ladder '{ladder}' --json")).exits(0);
        assert_eq!(rated.json()["games"], 1);
    }
}
