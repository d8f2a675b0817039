//! What a reader sees of each kind of report, on a desktop and on a phone.

use serde_json::{Value, json};

use super::chromium::Chromium;
use super::findings::{play_drawn_step, play_failed_step, play_forfeits, rate_people};
use super::{AWKWARD, reference};
use crate::support::Sandbox;

/// The widths of a desktop's window and of a phone's. Both are 720 pixels high.
const WIDTHS: [u32; 2] = [1200, 390];

/// A browser whose window has one width, and the sandbox of the pages that it opens.
struct Reader<'a> {
    browser: &'a mut Chromium,
    sandbox: &'a Sandbox,
    width: u32,
}

impl Reader<'_> {
    /// Opens a page, which must log no error and need no scrolling sideways.
    #[track_caller]
    fn open(&mut self, file: &str) {
        self.browser.open(&self.sandbox.path(file), self.width);
        self.browser.screenshot(&format!("{}-{}", file.replace(['/', '.'], "-"), self.width));
        assert_eq!(self.browser.complaints(), Vec::<Value>::new(), "{file}");
        let overflow =
            "document.documentElement.scrollWidth - document.documentElement.clientWidth";
        assert_eq!(self.browser.value(overflow), 0, "{file} is wider than {}", self.width);
    }

    /// The value of the JavaScript `expression` for each `element` that `selector` finds, among those
    /// that are not hidden or folded away.
    fn each(&mut self, selector: &str, expression: &str) -> Value {
        self.browser.value(&format!(
            "[...document.querySelectorAll('{selector}')]
                .filter(element => element.checkVisibility()).map(element => {expression})"
        ))
    }

    fn texts(&mut self, selector: &str) -> Value {
        self.each(selector, "element.textContent.trim()")
    }

    #[track_caller]
    fn assert_shows(&mut self, selector: &str, phrase: &str) {
        let text = self.each(selector, "element.innerText").to_string();
        assert!(text.contains(phrase), "at {}, no `{phrase}` in {text}", self.width);
    }

    /// The headings of a section's table whose columns are wholly in view.
    fn columns_in_view(&mut self, section: &str) -> Vec<String> {
        let heading_if_in_view = "{
            const cell = element.getBoundingClientRect();
            const middle = cell.left + cell.width / 2;
            const frame = element.closest('.wide').getBoundingClientRect();
            const names = element.parentNode.firstChild.getBoundingClientRect();
            const left = element.previousSibling ? names.right : frame.left;
            return middle > left && cell.right <= frame.right + 1 ? element.textContent : null;
        }";
        let headings = self.each(&format!("{section} th[scope=col]"), heading_if_in_view);
        headings.as_array().unwrap().iter().filter_map(Value::as_str).map(String::from).collect()
    }

    /// Asserts that no label of a chart is over or under any dot, and that there are `count` of them.
    #[track_caller]
    fn assert_labels_are_clear(&mut self, section: &str, count: usize) {
        let dots_nearby = "{
            const label = element.getBoundingClientRect();
            return [...element.closest('.chart').querySelectorAll('.dot')].filter(circle => {
                const dot = circle.getBoundingClientRect();
                const x = dot.left + dot.width / 2;
                const y = dot.top + dot.height / 2;
                return x > label.left && x < label.right && y > label.top - 10 && y < label.bottom + 10;
            }).length;
        }";
        let shown = format!("{section} .labels text");
        let is_drawn = "getComputedStyle(element.parentNode).display != 'none'";
        let nearby = self.each(&shown, &format!("{is_drawn} ? (() => {dots_nearby})() : null"));
        let nearby: Vec<u64> =
            nearby.as_array().unwrap().iter().filter_map(Value::as_u64).collect();
        assert_eq!(nearby, vec![0; count], "{section} at {}", self.width);
    }
}

fn failed_step_is_marked(reader: &mut Reader) {
    reader.open("failed/report.html");
    assert_eq!(reader.texts("#levels .marked.fail th"), json!(["twin"]));
    assert_eq!(reader.texts("#steps .step.fail bdi"), json!(["twin", "easy"]));
}

fn limits_of_a_review_lead_with_those_that_did_not_pass(reader: &mut Reader) {
    reader.open("failed/report.html");
    assert_eq!(reader.columns_in_view("#gate-review"), ["Figure", "Limit", "Measured", "Verdict"]);
    let verdicts = reader.texts("#gate-review td:last-child").to_string();
    assert!(verdicts.contains("fail") && !verdicts.contains("pass"), "{verdicts}");
    reader.browser.click("#gate-review summary");
    reader.assert_shows("#gate-review details", "median length in plies");
}

fn levels_have_results_first_and_keep_their_names(reader: &mut Reader) {
    reader.open("chess-levels/report.html");
    assert_eq!(reader.columns_in_view("#levels")[..3], ["Level", "Elo", "Beats the one below"]);
    reader.browser.value("document.querySelector('#levels .wide').scrollLeft = 9999");
    let columns = reader.columns_in_view("#levels");
    assert!(
        columns[0] == "Level" && columns.ends_with(&["Prior weight".to_owned()]),
        "{columns:?}"
    );
}

fn calibration_is_in_plain_words(reader: &mut Reader) {
    reader.open("chess-levels/report.html");
    reader.assert_shows("#verdict", "The strongest setting is");
    reader.assert_shows("#levels", "Elo measures strength");
    reader.assert_shows("#mistakes", "A ply is one move by one side");
    let words = reader.texts("#words dt").to_string();
    assert!(words.contains("Elo") && words.contains("Ply") && !words.contains("SPRT"), "{words}");
    reader.browser.click("#statistics summary");
    reader.assert_labels_are_clear("#curve", 8);
}

fn tournament_names_its_leader_and_labels_its_dots(reader: &mut Reader) {
    reader.open("xiangqi-engines/report.html");
    reader.assert_shows("#verdict", "expert has the highest rating");
    reader.assert_labels_are_clear("#ratings", 5);
}

fn draws_are_called_draws(reader: &mut Reader) {
    reader.open("drawn/report.html");
    reader.assert_shows("#verdict", "all 60 games were drawn");
    reader.assert_shows("#levels .marked", "all drawn");
    reader.open("undecided/report.html");
    reader.assert_shows("#verdict", "under [bar] and run again");
}

fn forfeit_has_its_cause_its_transcript_and_its_board(reader: &mut Reader) {
    reader.open("forfeit/report.html");
    reader.assert_shows("#forfeits", "new played an illegal move in game 1");
    reader.assert_shows("#forfeits pre", "< bestmove a1a1");
    reader.browser.click("#forfeits article + article summary");
    reader.assert_shows("#forfeits pre", "! panic at </pre><b>");
    reader.browser.click("#forfeits a");
    reader.assert_shows("#status", "new played an illegal move");
}

fn people_see_each_finding_between_its_levels(reader: &mut Reader) {
    reader.open("people.html");
    reader.assert_shows("#verdict", "The order is wrong: expert is");
    reader.assert_shows("#verdict", "rungs calibrate --people");
    assert_eq!(reader.columns_in_view("#levels")[..4], ["Level", "For people", "Step", "Finding"]);
    assert_eq!(reader.texts("#levels .marked th"), json!(["hard", "expert"]));

    // Each name is in a row of its own, with one dot.
    let rows = json!(["easy", "medium", "cliff", "hard", "wrong order", "expert"]);
    assert_eq!(reader.texts("#ratings .who > :first-child"), rows);
    let dots = reader.each("#ratings .slim:not(.gap) .dot", "element.getBoundingClientRect().x");
    let dots: Vec<f64> = serde_json::from_value(dots).unwrap();
    let [easy, medium, hard, expert] = dots[..] else { panic!("{dots:?}") };
    assert!(easy < medium && easy < expert && medium < hard && expert < hard, "{dots:?}");
}

fn moves_that_felt_wrong_are_on_their_boards(reader: &mut Reader) {
    reader.open("people.html");
    assert_eq!(reader.texts("#felt-wrong h3 bdi"), json!(["easy", "hard"]));
    assert_eq!(reader.texts("#felt-wrong blockquote")[1], AWKWARD);
    let drawn =
        "[element.querySelectorAll('use').length, element.querySelectorAll('.changed').length]";
    assert_eq!(reader.each("#felt-wrong .boards", drawn), json!([[32, 2], [32, 2], [32, 2]]));
    let is_large = "element.getBoundingClientRect().width > 250";
    assert_eq!(reader.each("#felt-wrong .drawing", is_large), json!([true, true, true]));
}

#[test]
#[ignore = "needs Chromium"]
fn every_report_reads_well_on_a_desktop_and_on_a_phone() {
    let sandbox = &Sandbox::new();
    play_failed_step(sandbox);
    sandbox.rungs("review failed").exits(1);
    play_drawn_step(sandbox);
    sandbox.rungs("run drawn.toml --max-games 4 --out undecided").exits(3);
    play_forfeits(sandbox);
    rate_people(sandbox, "");
    reference(sandbox, "chess-levels");
    reference(sandbox, "xiangqi-engines");

    let browser = &mut Chromium::start();
    for width in WIDTHS {
        let reader = &mut Reader { browser, sandbox, width };
        failed_step_is_marked(reader);
        limits_of_a_review_lead_with_those_that_did_not_pass(reader);
        levels_have_results_first_and_keep_their_names(reader);
        calibration_is_in_plain_words(reader);
        tournament_names_its_leader_and_labels_its_dots(reader);
        draws_are_called_draws(reader);
        people_see_each_finding_between_its_levels(reader);
        moves_that_felt_wrong_are_on_their_boards(reader);
        forfeit_has_its_cause_its_transcript_and_its_board(reader);
    }
}
