//! Each output says what went wrong: a step that failed or was drawn, a forfeit, levels out of order.
//! `reading.rs` opens the pages of the same cases in a browser.

use serde_json::json;

use super::{AWKWARD, assert_says, page, section_ids};
use crate::rate::people::export;
use crate::support::{Ran, Sandbox};

/// Plays a ladder into `failed`, in which `twin` is no stronger than `easy`.
pub fn play_failed_step(sandbox: &Sandbox) -> Ran {
    let ladder = "game = 'gomoku'\nrules.size = 9\nbar = { score = 0.6, min_games = 0 }\n\
                  rung = [{ name = 'random', bot = 'random' }, \
                  { name = 'easy', nodes = 30, temperature = 40, max_loss = 100 }, \
                  { name = 'twin', nodes = 30, random_moves = 0.3 }]\n\
                  [review]\njudge = { nodes = 200 }\nmoves = 20\ngames = 4\n\
                  max_blunder_rate = '20%'\nmax_longest_plies = 3\nmax_median_plies = 81\n\
                  min_distinct_openings = 1";
    sandbox.write("failed.toml", ladder);
    sandbox.rungs("run failed.toml --out failed --markdown failed.md").exits(1)
}

/// Plays a step into `drawn`, whose games are all cut off after two moves.
pub fn play_drawn_step(sandbox: &Sandbox) -> Ran {
    let ladder = "game = 'chess'\nadjudication.max_moves = 2\nbar.score = 0.6\n\
                  rung = [{ name = 'easy', nodes = 1 }, { name = 'hard', nodes = 9 }]";
    sandbox.write("drawn.toml", ladder);
    sandbox.rungs("run drawn.toml --out drawn --markdown drawn.md").exits(1)
}

/// Plays a match into `forfeit`. In its first game `new` has no legal move to give, and in its second
/// it crashes with markup on its stderr.
pub fn play_forfeits(sandbox: &Sandbox) -> Ran {
    let script = "while read -r line; do case $line in uci) echo uciok;; isready) echo readyok;; \
                  position*) position=$line;; quit) exit;; go*) case $position in \
                  *moves*) echo 'panic at </pre><b>```' >&2; exit 101;; *) echo bestmove a1a1;; \
                  esac;; esac; done";
    sandbox.write("bad.sh", script);
    sandbox.write("book.epd", "4k3/8/8/8/8/8/4P3/R3K3 w - -\n");
    let ladder = "game = 'chess'\ngames = 2\nopenings.file = 'book.epd'\nengine = [\
                  { name = 'new', cmd = 'sh', args = ['bad.sh'], nodes = 1 }, \
                  { name = 'old', nodes = 1 }]";
    sandbox.write("match.toml", ladder);
    sandbox.rungs("match match.toml --out forfeit --markdown forfeit.md").exits(0)
}

/// Rates the levels of a folder of `rungs play` into `people.html`. `expert` is 422 Elo easier than
/// `hard`, and three moves are marked as "felt wrong".
pub fn rate_people(sandbox: &Sandbox, flags: &str) -> Ran {
    let levels = [("easy", 0.0), ("medium", 200.0), ("hard", 700.0), ("expert", 278.0)];
    sandbox.write("people/games.csv", export(&levels, 200));
    let cells = "rnb.kbnrpppp.ppp............p.......P..q........PPPP.PPPRNBQKBNR";
    let mark = |level: &str, words: &str| {
        json!({
            "person": AWKWARD, "level": level, "game": "1", "ply": 4, "seat": 1, "move": "Qh4",
            "words": words, "date": "2026-01-31", "seat_names": ["White", "Black"],
            "board": { "kind": "chess" }, "picture": { "cells": cells, "changed": [3, 39] },
        })
    };
    let moves = [mark("hard", AWKWARD), mark("easy", "too\n\u{1b}[31mbold"), mark("hard", "")];
    sandbox.write("people/felt-wrong.json", json!({ "format": 1, "moves": moves }).to_string());
    let line = format!("rate people --levels easy,medium,hard,expert --html people.html {flags}");
    sandbox.rungs(&line).exits(0)
}

/// The words of the first line of a terminal's report that starts with `start`.
fn line_of<'a>(ran: &'a Ran, start: &str) -> Vec<&'a str> {
    ran.stdout.lines().find(|line| line.starts_with(start)).unwrap().split_whitespace().collect()
}

#[test]
fn the_step_that_failed_is_marked_and_results_come_before_settings() {
    let sandbox = Sandbox::new();
    let ran = play_failed_step(&sandbox).says("Elo measures strength");
    let header = line_of(&ran, "Rung ");
    assert_eq!(header[..3], ["Rung", "Elo", "Beats"]);
    assert!(header.ends_with(&["Temperature", "Max", "loss", "Random", "moves"]), "{header:?}");
    assert!(line_of(&ran, "twin ").contains(&"fail") && !line_of(&ran, "easy ").contains(&"fail"));

    let markdown = sandbox.read("failed.md");
    assert!(markdown.contains("| **twin vs easy** |") && markdown.contains("| easy vs random |"));
    assert!(markdown.contains("Elo measures strength"));
    assert_eq!(section_ids(&page(&sandbox, "failed"))[..3], ["verdict", "steps", "levels"]);
}

#[test]
fn a_step_of_draws_is_called_that_and_the_advice_is_about_the_draws() {
    let sandbox = Sandbox::new();
    let ran = play_drawn_step(&sandbox).says("all drawn");
    for output in [ran.stdout.replace('\n', " "), sandbox.read("drawn.md"), page(&sandbox, "drawn")]
    {
        assert!(output.contains("all 60 games were drawn") && output.contains("max_moves"));
        assert!(!output.contains("1 game in 2") && !output.contains("larger budget"));
    }

    let ran = sandbox.rungs("run drawn.toml --max-games 4").exits(3);
    ran.says("all 4 games were drawn").says("under [bar] and run again");
}

#[test]
fn a_calibration_that_draws_flatten_says_so() {
    let sandbox = Sandbox::with_ladder(
        "game = 'chess'\nadjudication.max_moves = 2\nbar.score = 0.6\n\
         rung = [{ nodes = 10 }, { nodes = 200 }]",
    );
    let ran = sandbox.rungs("calibrate ladder.toml --rungs 3 --write new.toml --out out").exits(1);
    ran.says("flat because 100.0% of the games were drawn");
    assert_says(&page(&sandbox, "out"), "verdict", "of the games were drawn");
}

#[test]
fn a_draw_is_not_counted_as_beating_the_level_below() {
    let sandbox = Sandbox::with_ladder(
        "game = 'driver'\ndriver = { cmd = 'sh', args = ['driver.sh'] }\n\
         rung = [{ name = 'low', nodes = 1 }, { name = 'high', nodes = 2 }]\n\
         bar = { score = 0.6, rule = 'observed', games = 40 }",
    );
    // `high` wins when it moves first, and draws when it does not.
    let script = r#"while read -r line; do id=${line#*:}; id=${id%%,*}
        case $line in *'"first":{"name":"high'*) winner=first;; *) winner=draw;; esac
        printf '{"id":%s,"winner":"%s","moves":"m%s"}\n' "$id" "$winner" "$id"; done"#;
    sandbox.write("driver.sh", script);
    sandbox.rungs("run ladder.toml").exits(0).says("75.0%").says("1 game in 2 50.0%");
}

#[test]
fn a_forfeit_is_told_with_who_did_what_and_its_transcript() {
    let sandbox = Sandbox::new();
    let ran =
        play_forfeits(&sandbox).says("`new` played an illegal move in game 1, against `old`.");
    ran.says("`new` crashed in game 2, against `old`. Its transcript is `forfeits/pairing-1-pair-1b.log`");

    let markdown = sandbox.read("forfeit.md");
    assert!(markdown.contains("`new` crashed in game 2, against `old`. The cause: it ended"));
    assert!(markdown.contains("\n! panic at </pre><b>```\n````\n"), "{markdown}");
    let html = page(&sandbox, "forfeit");
    assert_says(&html, "forfeits", "The cause: a1a1 is illegal");
    assert!(!html.contains("</pre><b>") && !html.contains("rungs test"), "markup or a path");

    // A folder that was copied without its transcripts still says who did what.
    std::fs::remove_dir_all(sandbox.path("forfeit/forfeits")).unwrap();
    sandbox.rungs("report forfeit").exits(0);
    assert_says(&page(&sandbox, "forfeit"), "forfeits", "new crashed in game 2");
}

#[test]
fn a_level_that_is_easier_than_the_one_below_is_in_the_wrong_order() {
    let sandbox = Sandbox::new();
    let ran = rate_people(&sandbox, "").says("The order is wrong: `expert` is");
    let ran = ran.says("People put `expert` between them").says("rungs calibrate --people");
    assert!(!ran.mentions("move them apart") && !ran.mentions("Add a level"), "{ran:?}");
    assert!(ran.stdout.lines().last().unwrap().starts_with("UNEVEN: the order is wrong"));

    let report = rate_people(&sandbox, "--json").json();
    let steps = report["steps"].as_array().unwrap();
    let findings: Vec<_> = steps.iter().map(|step| step["finding"].as_str()).collect();
    assert_eq!(findings, [None, Some("cliff"), Some("reversed")]);
}

#[test]
fn rate_lists_the_moves_that_felt_wrong_and_survives_a_damaged_list() {
    let sandbox = Sandbox::new();
    let ran = rate_people(&sandbox, "").says("1 move of `easy` felt wrong: Black plays Qh4, ply 4");
    assert!(!ran.says("2 moves of `hard` felt wrong").stdout.contains('\u{1b}'));
    let marks = sandbox.rungs("rate people/games.csv --json").exits(0).json()["felt_wrong"].take();
    assert_eq!(marks.as_array().unwrap().len(), 3);
    assert!(marks[0]["words"] == AWKWARD && marks[0]["level"] == "hard", "{marks}");

    let mut stored: serde_json::Value =
        serde_json::from_str(&sandbox.read("people/felt-wrong.json")).unwrap();
    let mut many = vec![stored["moves"][0].clone(); 30];
    many.insert(0, stored["moves"][1].clone());
    stored["moves"] = many.into();
    sandbox.write("people/felt-wrong.json", stored.to_string());
    let ran = sandbox.rungs("rate people").exits(0).says("These are the latest 20 of 31.");
    ran.says("1 move of `easy` felt wrong");

    // Marks are of use even before any game has been finished.
    sandbox.write("early/felt-wrong.json", stored.to_string());
    let ran = sandbox.rungs("rate early --levels easy,hard --html early.html").exits(2);
    ran.says("1 move of `easy` felt wrong");
    assert_says(&sandbox.read("early.html"), "felt-wrong", "hard 30 moves");

    sandbox.write("people/felt-wrong.json", "{");
    sandbox.rungs("rate people").exits(0).says("warning[felt-wrong-damaged]");
}
