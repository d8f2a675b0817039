//! What the page does and says, in Chromium. Each scene is played on a desktop and on a phone.

use std::fs;

use serde_json::{Value, json};

use super::served::Served;
use super::tab::{BLIND, DESKTOP, PHONE, Tab};
use crate::engines::script;
use crate::support::{Sandbox, source, wait_until};

const CHESS_START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// Enough moves for the game to count if it is left.
const CHESS_MOVES: &str = "e2e4 e7e5 d2d3 g7g5 g1f3 a7a6";

const RANDOM_RUNGS: &str =
    "player.bot = 'random'\nrung = [{ name = 'low' }, { name = 'top' }]\nbar.score = 0.6";

fn on_both_sizes(scenes: &[fn(&mut Tab)]) {
    let tab = &mut Tab::new(DESKTOP);
    for width in [DESKTOP, PHONE] {
        tab.width = width;
        for scene in scenes {
            scene(tab);
        }
    }
}

/// A ladder of two random bots. `keys` name its game.
fn random_ladder(keys: &str) -> Sandbox {
    Sandbox::with_ladder(&format!("{keys}\n{RANDOM_RUNGS}"))
}

/// These `columns` of each stored game, with spaces between them.
fn stored(sandbox: &Sandbox, columns: &[&str]) -> Vec<String> {
    if !sandbox.path("out/games.csv").is_file() {
        return Vec::new();
    }
    let rows = sandbox.rows("out/games.csv").into_iter();
    rows.map(|row| columns.iter().map(|&name| &*row[name]).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
#[ignore = "needs Chromium, and starts a server"]
fn two_browsers_have_a_game_each_and_are_asked_about_one_name() {
    let sandbox = random_ladder("game = 'chess'");
    let served = Served::start(&sandbox, "ladder.toml");
    let mut tabs = [Tab::new(DESKTOP), Tab::new(PHONE)];
    let [desktop, phone] = &mut tabs;
    desktop.open(&served);
    assert_eq!(desktop.value("[level.value, seat.value]"), json!(["0", "0"]));
    desktop.click("#cancel");
    desktop.shows("no-game", "New game");

    // This is what the server tells a guest from another machine.
    desktop.value("view.suggests_blind = true");
    desktop.click("#new");
    assert_eq!(desktop.value("[level.value, seat.value]"), json!([BLIND, ""]));
    desktop.start_game("Ann", "0", 0);
    desktop.click_squares("a2 a3 b2 b3 h2 h3");

    phone.open(&served);
    phone.start_game("ann", "1", 1);
    phone.shows("setup-note", "in another browser");
    phone.screenshot("name-taken");
    phone.start_game("Ann B", "1", 1);
    desktop.click_squares("a1 a2");
    assert_eq!([desktop.plies(), phone.plies()], [8, 1]);
    assert!(stored(&sandbox, &["player"]).is_empty());

    // Each keeps their game and their side through a reload.
    for (tab, seat) in [(&mut *desktop, "0"), (&mut *phone, "1")] {
        let moves = tab.text("moves");
        tab.open(&served);
        assert_eq!(tab.text("moves"), moves);
        assert_eq!(tab.value("document.cookie"), "");
        tab.resign();
        tab.click("[value=again]");
        assert_eq!(tab.value("seat.value"), seat);
    }
    assert_eq!(stored(&sandbox, &["player", "opponent"]), ["Ann low", "Ann B top"]);

    desktop.start_game("Ann B", "0", 0);
    desktop.click("#same-person");
    desktop.shows("person-note", "1 lost");
    assert_eq!(desktop.text("person"), "Ann B");
}

#[test]
#[ignore = "needs Chromium, and starts a server"]
fn only_true_results_are_stored() {
    on_both_sizes(&[
        go_is_counted_without_the_dead_stones,
        a_crash_gives_no_result_and_a_restart_keeps_the_game,
        a_slip_of_the_finger_does_nothing_twice_and_an_old_tab_nothing_at_all,
        a_failed_write_is_shown_until_the_row_is_there,
        the_buttons_work_while_the_engine_thinks,
    ]);
}

/// A GTP engine that always passes, and takes the stone at A4 for dead.
const GO_ENGINE: &str = r#"
while read -r command rest; do
    case "$command $rest" in
        "known_command final_status_list") echo = true;;
        genmove*) echo = pass;;
        final_status_list*) echo = A4;;
        *) echo =;;
    esac
    echo
done"#;

fn go_is_counted_without_the_dead_stones(tab: &mut Tab) {
    let sandbox = Sandbox::with_ladder(
        "game = 'go'\nrules = { size = 5, komi = 0.5 }\nplayer.cmd = './engine'\nbar.score = 0.6\n\
         rung = [{ name = 'low', options.level = 1 }, { name = 'top' }]",
    );
    script(&sandbox, "engine", GO_ENGINE);
    let moves = "C1 D1 C2 D2 C3 D3 C4 D4 C5 D5 pass A4 B1 pass";
    let served = Served::with_game(&sandbox, "startpos", moves, true);
    tab.open(&served);
    tab.shows("status", "Your opponent passed.");
    tab.shows("board", "omi 0.5");

    tab.click("[value=pass]");
    tab.shows("status", "Black 15, White 10.5 with 0.5 of komi: Black wins by 4.5");
    tab.shows("choices", "Accept the count Play on");
    assert_eq!(tab.count(".man.dead"), 1);
    tab.screenshot("go-count");

    tab.click("[value=play-on]");
    tab.click_squares("a5");
    tab.value("document.querySelector('[value=pass]').focus()");
    tab.press_enter();
    assert!(tab.focused("[value=accept]"));
    assert!(stored(&sandbox, &["result"]).is_empty());
    tab.click("[value=accept]");
    tab.shows("status", "You won Black 15");
    assert_eq!(stored(&sandbox, &["result", "helped"]), ["win false"]);
    tab.assert_sound();
}

/// A chess ladder of an engine that exits at any `go` while the file `broken` exists, and does not
/// answer one while the file `slow` does.
fn ladder_of_an_unreliable_engine() -> Sandbox {
    let rungs = "rung = [{ nodes = 20 }, { nodes = 50 }]";
    let ladder = format!("game = 'chess'\nplayer.cmd = './engine'\n{rungs}\nbar.score = 0.6");
    let sandbox = Sandbox::with_ladder(&ladder);
    let relay = "while read -r line; do case $line in go*) [ -e broken ] && exit; \
                 [ -e slow ] && : > thinking && continue;; esac; echo \"$line\"; done";
    script(&sandbox, "engine", &format!("{relay} | \"$rungs\" engine --game chess"));
    sandbox
}

fn a_crash_gives_no_result_and_a_restart_keeps_the_game(tab: &mut Tab) {
    let sandbox = ladder_of_an_unreliable_engine();
    let served = Served::with_game(&sandbox, CHESS_START, CHESS_MOVES, true);
    tab.open(&served);
    sandbox.write("broken", "");
    tab.click_squares("h2 h3");
    tab.shows("problem", "The engine failed");
    tab.screenshot("crash");
    wait_until(|| sandbox.read("terminal").contains("In the game of me"));

    drop(served);
    tab.click("#retry");
    tab.shows("problem", "does not answer");
    let _served = Served::start(&sandbox, "ladder.toml");
    tab.click("#retry");
    tab.shows("problem", "The engine failed");
    assert_eq!(tab.plies(), 7);

    assert_eq!(tab.count("#resign[aria-disabled=true]"), 1);
    tab.click("#new");
    tab.shows("leaving", "no result");
    tab.click("#start");
    assert_eq!(tab.plies(), 0);
    assert!(stored(&sandbox, &["result"]).is_empty());
}

fn a_slip_of_the_finger_does_nothing_twice_and_an_old_tab_nothing_at_all(tab: &mut Tab) {
    let sandbox = random_ladder("game = 'chess'");
    let served = Served::with_game(&sandbox, CHESS_START, CHESS_MOVES, true);
    tab.open(&served);

    // The second click comes at the same place, or else right on the button that confirms.
    for (button, confirmation, cancel) in [
        ("#resign", "#confirm-resign", "#keep-playing"),
        ("#new", "#start", "#cancel"),
        ("#hint", "#confirm-help", "#refuse-help"),
        ("#undo", "#confirm-help", "#refuse-help"),
    ] {
        let point = tab.poke(button);
        tab.click_at(point, 2);
        tab.click(cancel);
        let click = |selector| format!("document.querySelector('{selector}').click()");
        tab.value(&format!("{}, {}", click(button), click(confirmation)));
        tab.screenshot(&button[1..]);
        tab.click(cancel);
    }
    assert!(stored(&sandbox, &["result"]).is_empty());
    assert_eq!(tab.value("view.game.helped"), false);

    tab.take_first_help("#hint");
    let point = tab.poke("#undo");
    tab.settle();
    tab.click_at(point, 2);
    tab.settle();
    assert_eq!(tab.plies(), 4);

    // Another tab takes a move back and plays another, which gives as many moves as this one shows.
    let mut other = tab.other_tab(&served);
    other.send(json!({ "action": "undo" }));
    other.send(json!({ "action": "move", "text": "a3" }));
    other.send(json!({ "action": "reply" }));
    tab.click_squares("h2 h3");
    tab.shows("status", "another window");
    assert_eq!(tab.value("view.game.moves"), other.view["game"]["moves"]);
    tab.assert_sound();
}

fn a_failed_write_is_shown_until_the_row_is_there(tab: &mut Tab) {
    let sandbox = random_ladder("game = 'chess'");
    let served = Served::start(&sandbox, "ladder.toml");
    tab.open(&served);
    tab.start_game("me", BLIND, 0);
    tab.shows("opponent", "A hidden level");

    fs::create_dir(sandbox.path("out/games.csv")).unwrap();
    tab.resign();
    tab.shows("opponent", "low");
    tab.shows("status", "You resigned. The level was low.");
    tab.click("#retry");
    tab.shows("problem", "could not be added to games.csv");

    fs::remove_dir(sandbox.path("out/games.csv")).unwrap();
    tab.click("#retry");
    assert_eq!(tab.count("#error[hidden]"), 1);
    assert_eq!(stored(&sandbox, &["result", "blind"]), ["loss true"]);
}

fn the_buttons_work_while_the_engine_thinks(tab: &mut Tab) {
    let sandbox = ladder_of_an_unreliable_engine();
    let served = Served::with_game(&sandbox, CHESS_START, CHESS_MOVES, true);
    tab.open(&served);
    sandbox.write("slow", "");
    let set_thinking = |tab: &mut Tab| {
        tab.click("#at-h2");
        tab.poke("#at-h3");
        wait_until(|| fs::remove_file(sandbox.path("thinking")).is_ok());
    };

    set_thinking(tab);
    tab.browser.visit(&served.link.url(), tab.width);
    tab.wait_for("document.querySelectorAll('.man').length === 32");
    tab.shows("status", "Thinking…");
    assert_eq!(tab.count("dialog[open]"), 0);
    assert_eq!(tab.count("#hint[aria-disabled=true]"), 1);
    tab.take_first_help("#undo");
    assert_eq!(tab.plies(), 6);

    set_thinking(tab);
    tab.poke("#new");
    tab.click("#start");
    assert_eq!(tab.plies(), 0);

    set_thinking(tab);
    tab.resign();
    tab.shows("status", "You resigned");
    assert_eq!(stored(&sandbox, &["moves", "termination"]), ["h2h3 resignation"]);
}

#[test]
#[ignore = "needs Chromium and pyffish, and starts a server"]
fn the_page_explains_itself() {
    on_both_sizes(&[
        moves_of_chess_are_typed_dragged_hinted_and_marked,
        the_keyboard_promotes_to_a_queen_and_keeps_the_focus,
        a_forbidden_point_gets_its_rule_and_a_small_one_a_second_tap,
        check_in_xiangqi_is_announced,
        shogi_has_a_board_with_hands_and_no_false_check,
        shots_and_the_end_of_battleship_are_told,
    ]);
}

fn moves_of_chess_are_typed_dragged_hinted_and_marked(tab: &mut Tab) {
    let sandbox = random_ladder("game = 'chess'");
    let served = Served::with_game(&sandbox, CHESS_START, CHESS_MOVES, true);
    tab.browser.visit(served.link.url().trim_end_matches('/'), tab.width);
    tab.settle();

    tab.type_move("e7d8");
    tab.shows("status", "e7d8 is illegal: White is to move and has no piece on e7.");
    tab.type_move("nxh5");
    tab.shows("status", "nxh5 is illegal");
    assert_eq!(tab.value("move.value"), "nxh5");
    tab.click_squares("e4 e5");
    tab.shows("status", "the pawn on e4 cannot go there");
    tab.screenshot("refused");
    tab.type_move("nxg5");
    assert_eq!(tab.value("[view.game.moves[6][0], move.value]"), json!(["Nxg5", ""]));

    tab.drag("#at-b1", "#at-c3");
    tab.wait_for("view.game.moves[8]?.[0] === 'Nc3' && !view.game.is_waiting");

    tab.click("#felt");
    tab.fill("words", "<b>why</b>?");
    tab.screenshot("felt-wrong");
    tab.press_enter();
    tab.shows("status", "Your mark is saved.");
    assert_eq!(tab.count("#moves .felt-wrong"), 1);
    let marks: Value = serde_json::from_str(&sandbox.read("out/felt-wrong.json")).unwrap();
    assert_eq!(marks["moves"][0]["ply"], 10);
    assert_eq!(marks["moves"][0]["words"], "<b>why</b>?");

    tab.take_first_help("#hint");
    let hint = tab.value("view.game.hint");
    assert_ne!(hint["text"], hint["move"]);
    tab.shows("status", &format!("would play {}.", hint["text"].as_str().unwrap()));
    assert_eq!(tab.count(".hinted"), 2);
    tab.screenshot("hint");
    tab.assert_sound();
}

fn the_keyboard_promotes_to_a_queen_and_keeps_the_focus(tab: &mut Tab) {
    let sandbox = random_ladder("game = 'chess'");
    let served = Served::with_game(&sandbox, "8/1P6/8/8/8/7k/8/K7 w - - 0 1", "", true);
    tab.open(&served);
    tab.value("document.getElementById('at-a7').focus()");
    for key in ["ArrowRight", "ArrowUp"] {
        tab.browser.press(key);
        tab.press_enter();
    }
    tab.shows("choices", "Queen Rook Bishop Knight");
    tab.screenshot("promotion");
    tab.press_enter();
    assert!(tab.text("moves").starts_with("b8=Q"));
    assert!(tab.focused("#at-b8"));
}

fn a_forbidden_point_gets_its_rule_and_a_small_one_a_second_tap(tab: &mut Tab) {
    let sandbox = random_ladder("game = 'gomoku'\nrules.rule = 'renju'");
    let served = Served::with_game(&sandbox, "startpos", "g8 a1 i8 a3 h7 a5 h9 a15", true);
    tab.open(&served);
    tab.click_squares("h8");
    tab.shows("status", "which renju forbids to Black");

    tab.click_squares("c12");
    if tab.is_phone() {
        tab.click_squares("d12");
        assert_eq!(tab.plies(), 8);
        let width = tab.value("document.getElementById('at-d12').getBoundingClientRect().width");
        assert!(width.as_f64() >= Some(44.0), "{width}");
        tab.shows("choices", "Play d12");
        tab.screenshot("second-tap");
        tab.click_squares("c12 c12");
    }
    assert_eq!(tab.value("view.game.moves[8][0]"), "c12");

    // The second click of a double-click does not fall into the position after the reply.
    let point = tab.middle_of("#at-m12");
    tab.click_at(point, 2);
    tab.settle();
    assert_eq!([tab.plies(), tab.count(".selected")], [10, 0]);

    let sandbox = random_ladder("game = 'go'\nrules.size = 7");
    let served = Served::with_game(&sandbox, "startpos", "D4 A2 E4 B1", true);
    tab.open(&served);
    tab.click_squares("a1");
    tab.shows("status", "a1 is illegal: it is suicide.");
    tab.value("document.querySelector('[value=pass]').focus()");
    tab.press_enter();
    assert!(tab.focused("#choices button"));
    tab.assert_sound();
}

fn check_in_xiangqi_is_announced(tab: &mut Tab) {
    let sandbox = random_ladder("game = 'xiangqi'");
    let served = Served::with_game(&sandbox, "3k5/9/9/r8/9/9/9/9/9/4K4 b - - 0 1", "a6e6", true);
    tab.open(&served);
    tab.shows("status", "Check Your opponent played");
    assert_eq!(tab.count(".checked"), 1);
    tab.click_squares("e0 e1");
    tab.shows("status", "leaves Red's general in check");
}

fn shogi_has_a_board_with_hands_and_no_false_check(tab: &mut Tab) {
    let referee = json!([source("python/rungs/variants.py")]);
    let sandbox = random_ladder(&format!(
        "game = 'referee'\nreferee = {{ variant = 'shogi', cmd = 'python3', args = {referee} }}"
    ));
    let served = Served::start(&sandbox, "ladder.toml");
    tab.open(&served);
    tab.start_game("me", "0", 0);
    assert_eq!(tab.value("view.game.clicks.length"), 30);
    assert_eq!([tab.count(".man"), tab.count("#choices button")], [40, 0]);
    let saved: Value = serde_json::from_str(&sandbox.read("out/play.json")).unwrap();
    let game = saved["latest_games"].as_object().unwrap().values().next().unwrap();
    drop(served);

    // The opponent has taken a bishop and promoted, which USI writes with a plus sign.
    fs::remove_dir_all(sandbox.path("out")).unwrap();
    let opening = game["opening"].as_str().unwrap();
    let served = Served::with_game(&sandbox, opening, "7g7f 3c3d 8h2b+", false);
    tab.open(&served);
    tab.shows("status", "Your move");
    tab.click_squares("3a 5e");
    tab.shows("status", "The piece on 3a cannot go to 5e.");
    tab.click_squares("3a 2b");
    tab.click("[id^=hand-]");
    tab.shows("actions", "Resign");
    tab.screenshot("shogi-drop");
    tab.click_squares("5e");
    assert!(tab.value("view.game.moves[5][0]").as_str().unwrap().contains("*5e"));
    drop(served);

    // The referee has a reason for a second pawn on a file.
    fs::remove_dir_all(sandbox.path("out")).unwrap();
    let moves = "2g2f 8c8d 2f2e 8d8e 2e2d 2c2d 2h2d 4a3b";
    let served = Served::with_game(&sandbox, opening, moves, true);
    tab.open(&served);
    tab.drag("[id^=hand-]", "#at-5e");
    tab.wait_for("document.getElementById('status').matches('.fail')");
    tab.shows("status", "file");
    drop(served);

    fs::remove_dir_all(sandbox.path("out")).unwrap();
    let served = Served::with_game(&sandbox, opening, "7g7f 3c3d 8h3c+", false);
    tab.open(&served);
    tab.type_move("1c1d");
    tab.shows("status", "You are in check.");
    tab.assert_sound();
}

fn shots_and_the_end_of_battleship_are_told(tab: &mut Tab) {
    let sandbox = random_ladder("game = 'battleship'\nrules.fleet = [2]");
    let served = Served::with_game(&sandbox, "a1-b1 / c3-d3", "", true);
    tab.open(&served);
    for (square, news) in [
        ("j10", "You missed at j10. Your opponent missed at"),
        ("c3", "You hit a ship at c3."),
        ("d3", "You won You sank the whole fleet."),
    ] {
        tab.click_squares(square);
        if tab.is_phone() {
            tab.shows("choices", &format!("Play {square}"));
            tab.click("#choices button");
        }
        tab.shows("status", news);
    }
    assert!(tab.text("moves").contains("d3 sunk"));
    tab.assert_sound();
}
