//! The game viewer in a real browser, on a desktop and on a phone.

use serde_json::{Value, json};

use super::chromium::Chromium;
use super::{games, page, reference};
use crate::go::mock::{self, KGS};
use crate::support::Sandbox;

/// The name and the width of each window. Both are 720 pixels high.
const WINDOWS: [(&str, u32); 2] = [("desktop", 1200), ("phone", 390)];

/// A game of Go on 7x7 in which Black has walled off four columns, with two white stones in them.
const WALLS: &str = "D1,E1,D2,E2,D3,E3,D4,E4,D5,E5,D6,E6,D7,E7,pass,A4,pass,A5";

/// A browser window that shows the reports in a sandbox.
struct Window<'a> {
    browser: &'a mut Chromium,
    sandbox: &'a Sandbox,
    name: &'a str,
    width: u32,
}

impl Window<'_> {
    /// Opens the report in `folder`, and returns the games of its viewer.
    fn open(&mut self, folder: &str) -> Vec<Value> {
        self.browser.open(&self.sandbox.path(folder).join("report.html"), self.width);
        games(&page(self.sandbox, folder))
    }

    fn choose(&mut self, index: usize) {
        let change = "choice.dispatchEvent(new Event('change'))";
        self.browser.value(&format!("choice.selectedIndex = {index}; {change}"));
    }

    /// The text of each element that `selector` matches.
    fn texts(&mut self, selector: &str) -> Vec<String> {
        let script =
            format!("[...document.querySelectorAll('{selector}')].map(e => e.textContent)");
        serde_json::from_value(self.browser.value(&script)).unwrap()
    }

    fn count(&mut self, selector: &str) -> usize {
        self.texts(selector).len()
    }

    fn status(&mut self) -> String {
        self.texts("#status").concat()
    }

    /// What stands on each square or place in a hand, by its name.
    fn men(&mut self) -> Value {
        let spots = "spotsOf(document.querySelector('#board svg')).filter(spot => spot.man)";
        self.browser.value(&format!("Object.fromEntries({spots}.map(s => [s.name, s.contents]))"))
    }

    /// Waits until the JavaScript `condition` holds.
    fn wait_for(&mut self, condition: &str) {
        for _ in 0..1200 {
            if self.browser.value(condition) == true {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        panic!("never: {condition}");
    }

    /// Checks that the board and its status are in view, on a page without errors that needs no
    /// scrolling sideways. Saves a screenshot if they are wanted.
    #[track_caller]
    fn look(&mut self, subject: &str) {
        for id in ["board", "status"] {
            let area = format!("document.getElementById('{id}').getBoundingClientRect()");
            let is_in_view = format!("{area}.top >= 0 && {area}.bottom <= innerHeight");
            assert_eq!(self.browser.value(&is_in_view), true, "{subject}, {}: #{id}", self.name);
        }
        let overflow =
            "document.documentElement.scrollWidth - document.documentElement.clientWidth";
        assert_eq!(self.browser.value(overflow), 0, "{subject}, {}", self.name);
        assert_eq!(self.browser.complaints(), Vec::<Value>::new());
        self.browser.screenshot(&format!("viewer-{subject}-{}", self.name));
    }

    fn scroll_to_viewer(&mut self) {
        self.browser.value("document.getElementById('viewer').scrollIntoView()");
    }
}

fn shogi_has_a_board_from_its_usual_start(window: &mut Window) {
    let game = &window.open("shogi")[0];
    assert!(window.status().starts_with("The opening: "));
    assert_eq!(window.texts("#moves small")[..5], ["book", "book", "book", "book", "1"]);
    window.browser.click("#to-start");
    assert_eq!(window.status(), "The start.");
    assert_eq!(window.texts("#board .coordinate").concat(), "987654321abcdefghi");
    let men = window.men();
    assert_eq!(men.as_object().unwrap().len(), 40);
    assert_eq!([&men["2h"], &men["2b"]], ["Sente's rook", "Gote's bishop"]);
    // Each piece's character is drawn with strokes, so it needs no font.
    assert_eq!(window.count("#board .man .strokes"), 40);

    window.browser.click("#to-end");
    assert!(game["result"].as_str().unwrap().ends_with("checkmate"));
    assert_eq!(window.count("#board .checked"), 1);
    // No piece leaves a game of shogi, and a hand shows one of each kind with their number.
    let tallies = window.texts("#board .tally");
    let hidden: usize = tallies.iter().map(|count| count.parse::<usize>().unwrap() - 1).sum();
    assert_eq!(window.count("#board .man") + hidden, 40);
    assert!(window.men().as_object().unwrap().keys().any(|name| name.ends_with("in hand")));
    window.scroll_to_viewer();
    window.look("shogi");
}

fn back_returns_to_one_game(window: &mut Window) {
    window.open("chess");
    window.choose(1);
    window.browser.click("#moves :nth-child(7 of button)");
    window.wait_for("history.state.place === 7");
    let shown = "JSON.stringify([choice.value, ply.value, ...['board', 'seated', 'moves', 'status']\
                 .map(id => document.getElementById(id).innerHTML)])";
    let before = window.browser.value(shown);

    window.open("go");
    window.browser.go_back();
    assert!(window.browser.value(shown) == before);
    window.browser.click("#forward");
    window.browser.click("#back");
    assert!(window.browser.value(shown) == before);
}

fn a_worst_move_is_drawn_beside_the_better_one(window: &mut Window) {
    window.open("chess-levels");
    let review: Value =
        serde_json::from_str(&window.sandbox.read("chess-levels/review.json")).unwrap();
    let worst = &review["players"][0]["worst_moves"][0];
    let [played, better] = ["move", "better"].map(|key| worst[key].as_str().unwrap());
    let link = window.texts("#mistakes a").remove(0);
    window.browser.click("#mistakes a");

    // The loss is the same figure as in the list, and the score is in the same unit.
    let status = window.status();
    assert!(status.ends_with(&format!("It loses {}.", link.split_once("loses ").unwrap().1)));
    let score = status.split(['(', ')']).nth(1).unwrap();
    assert!(score.ends_with(" for White") && !score.contains('.'), "{status}");
    assert_eq!(
        window.texts("#arrow-key span"),
        [format!("Played: {played}"), format!("Better: {better}")]
    );

    // Each arrow's tip is on the square that ends its move's name.
    for (tone, name) in [("bad", played), ("good", better)] {
        let tip = format!("document.querySelector('.{tone}-move polygon').points[0]");
        let spots = "spotsOf(document.querySelector('#board svg'))";
        let square =
            format!("{spots}.find(s => s.x + 50 === {tip}.x && s.y + 50 === {tip}.y).name");
        let square = window.browser.value(&square);
        assert!(name.trim_end_matches(['+', '#']).ends_with(square.as_str().unwrap()), "{name}");
    }
    window.look("worst-move");

    let before = window.men();
    window.browser.click("#forward");
    assert_eq!(window.count("#board .arrow"), 0);
    assert_ne!(window.men(), before);
    assert!(window.status().starts_with(&format!("Ply {} of", worst["ply"])));
    window.browser.click("#back");
    assert_eq!(window.count("#board .arrow"), 2);
}

fn a_mate_by_the_second_seat_is_told_from_the_side_of_the_plot(window: &mut Window) {
    // A built-in bot stores no distance to its mate, and an engine does.
    for (folder, score, words, first_seat) in [
        ("chess-levels", json!(30_000), "(Black is winning)", "White"),
        ("stockfish-levels", json!({ "mate": 2 }), "(Black wins in 2)", "White"),
    ] {
        let games = window.open(folder);
        let find_mate = |(index, game): (usize, &Value)| {
            let frames = game["frames"].as_array().unwrap();
            let is_mate = |&at: &usize| frames[at][1] == 1 && game["scores"][at] == score;
            let at = (0..frames.len()).find(is_mate)?;
            Some((index, game["opening"].as_array().unwrap().len() + at + 1))
        };
        let (index, button) = games.iter().enumerate().find_map(find_mate).unwrap();
        window.choose(index);
        window.browser.click(&format!("#moves :nth-child({button} of button)"));

        assert!(window.status().contains(words), "{}", window.status());
        let caption = window.texts("#evaluation figcaption").concat();
        assert!(caption.starts_with(&format!("Evaluation for {first_seat}")), "{caption}");
        let points = "[...document.querySelector('#evaluation polyline.seat-1').points]";
        let lowest = window.browser.value(&format!("Math.max(...{points}.map(point => point.y))"));
        assert!(lowest.as_f64() > Some(90.0));
        window.scroll_to_viewer();
        window.look(&format!("mate-{folder}"));
    }
}

fn go_has_its_komi_its_star_points_and_its_count(window: &mut Window) {
    window.open("go");
    assert_eq!(window.texts("#board .caption"), ["Komi 0.5"]);
    assert_eq!(window.count("#board :is(.territory, .dead)"), 0);

    window.browser.click("#to-end");
    let count =
        "Black 28, White 21.5 with 0.5 of komi: Black wins by 6.5. Result: a wins by points.";
    assert!(window.status().ends_with(count), "{}", window.status());
    let men = window.men();
    assert_eq!([&men["a4"], &men["a5"]], ["dead white stone"; 2]);
    assert_eq!(window.count("#board .dead"), 2);
    assert_eq!(window.count("#board .territory.black-man"), 21);
    assert_eq!(window.count("#board .territory.white-man"), 14);
    window.scroll_to_viewer();
    window.look("go");

    window.open("go-19");
    assert_eq!(window.count("#board .star"), 9);
    let names = "[...document.querySelectorAll('.star')].map(star => spotsOf(star.parentNode).find(\
                 s => s.x + 50 === star.cx.baseVal.value && s.y + 50 === star.cy.baseVal.value).name)";
    let stars = window.browser.value(&format!("{names}.sort().join()"));
    assert_eq!(stars, "d10,d16,d4,k10,k16,k4,q10,q16,q4");
    window.browser.click("#to-end");
    window.scroll_to_viewer();
    window.look("go-19");
}

fn games_without_room_say_so(window: &mut Window) {
    assert_eq!(window.open("large").len(), 1);
    assert!(window.texts("#games .no-board")[0].contains("room for 300 kB"));
    window.browser.click("#games summary");
    assert!(window.texts("#games details pre")[0].starts_with("Opening: seed "));
    assert_eq!(window.browser.value("document.documentElement.scrollWidth <= innerWidth"), true);
    window.browser.screenshot(&format!("viewer-no-room-{}", window.name));
}

#[test]
#[ignore = "needs Chromium"]
fn the_viewer_shows_each_kind_of_game_on_a_desktop_and_on_a_phone() {
    let sandbox = super::boards::match_with_large_diagrams("large");
    for name in ["shogi", "chess", "chess-levels", "stockfish-levels"] {
        reference(&sandbox, name);
    }
    sandbox.write("engine.sh", mock::sandbox().read("engine.sh"));
    sandbox.write("book.txt", WALLS);
    let engines = ["a", "b"].map(|name| mock::engine(name, KGS, "A4", "")).join(" ");
    let rules = "--game go --rules size=7 komi=0.5 --openings file=book.txt";
    sandbox.rungs(&format!("match {rules} {engines} --games 2 --out go")).exits(0);
    let players = "--engine name=a bot=random --engine name=b bot=random";
    sandbox
        .rungs(&format!("match --game go {players} --games 2 --max-moves 40 --out go-19"))
        .exits(0);

    let browser = &mut Chromium::start();
    for (name, width) in WINDOWS {
        let window = &mut Window { browser, sandbox: &sandbox, name, width };
        shogi_has_a_board_from_its_usual_start(window);
        back_returns_to_one_game(window);
        a_worst_move_is_drawn_beside_the_better_one(window);
        a_mate_by_the_second_seat_is_told_from_the_side_of_the_plot(window);
        go_has_its_komi_its_star_points_and_its_count(window);
        games_without_room_say_so(window);
    }
}
