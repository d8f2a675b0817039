//! Every kind of run has a page that leads with its verdict.

use serde_json::{Value, json};

use super::{AWKWARD, TINY, all_between, assert_says, games, page, reference, section_ids};
use crate::support::{Sandbox, ladder, source};

#[track_caller]
fn assert_leads_with(page: &str, verdict: &str) {
    assert_eq!(section_ids(page)[0], "verdict");
    assert_says(page, "verdict", verdict);
    let markup = page.split("<script>").next().unwrap();
    for word in ["NaN", "inf%", "inf,", ">inf", "http://", "https://"] {
        assert!(!markup.contains(word), "the page has `{word}`");
    }
}

#[test]
fn a_ladder_page_has_every_section_and_its_commands_reproduce_the_run() {
    let sandbox = Sandbox::with_ladder(&ladder(&[1, 40, 400], "score = 0.3\nmin_games = 8"));
    sandbox.rungs("run ladder.toml --out one --threads 1").exits(0);
    let page = page(&sandbox, "one");
    assert_leads_with(&page, "PASS every step clears the bar. Each rung must score at least 30%");
    let ids =
        "verdict levels games steps ratings cross evidence endings seats nodes declared reproduce";
    assert_eq!(section_ids(&page).join(" "), ids);
    assert_says(&page, "declared", "min_games=8");

    sandbox.rungs("run ladder.toml --out two --threads 3").exits(0);
    assert!(page == super::page(&sandbox, "two"));

    std::fs::remove_file(sandbox.path("one/report.html")).unwrap();
    let commands = all_between(&page, "class=\"command\">rungs ", "<");
    for (line, says) in commands.iter().zip(["replay move for move", "PASS"]) {
        let ran = sandbox.command(line).current_dir(sandbox.path("one")).output().unwrap();
        assert!(ran.status.success() && String::from_utf8_lossy(&ran.stdout).contains(says));
    }
    assert!(page == super::page(&sandbox, "one"));
}

#[test]
fn a_failing_ladder_says_what_to_do_and_a_bar_set_afterwards_is_named() {
    let sandbox = Sandbox::with_ladder(&ladder(&[400, 1], "score = 0.6\nmin_games = 8"));
    sandbox.rungs("run ladder.toml --out runs/first").exits(1);
    let first = page(&sandbox, "runs/first");
    assert_leads_with(&first, "FAIL 1 of 1 step missed the bar.");
    assert_says(&first, "verdict", "under the 60% bar. Widen the gap");
    assert!(!first.contains("not declared beforehand"));

    sandbox.edit("ladder.toml", "score = 0.6", "score = 0.01\nmax_games = 8");
    sandbox.rungs("run ladder.toml --out runs/second").exits(3);
    let second = page(&sandbox, "runs/second");
    assert_leads_with(&second, "INCONCLUSIVE");
    assert_says(&second, "warnings", "not declared beforehand");
    assert_says(&second, "warnings", "(at least 60%)");

    assert_says(&second, "warnings", "run again with a new seed");
    sandbox.rungs("run ladder.toml --out runs/third --seed 2").says("seed 2");
    assert!(!page(&sandbox, "runs/third").contains("not declared beforehand"));
}

#[test]
fn an_unfinished_run_has_no_verdict_however_few_its_games() {
    let sandbox = Sandbox::new();
    reference(&sandbox, "gomoku");
    let journal = sandbox.read("gomoku/journal.txt");
    for lines in [1, 2, 20] {
        let start: String = journal.split_inclusive('\n').take(lines).collect();
        sandbox.write("gomoku/journal.txt", start);
        sandbox.rungs("report gomoku").exits(3);
        let page = page(&sandbox, "gomoku");
        assert_leads_with(&page, "NO VERDICT the run is not finished.");
        assert_eq!(games(&page).is_empty(), lines == 1);
        assert_eq!(page.contains("rungs replay .<"), lines > 1);
    }
}

#[test]
#[cfg(unix)]
fn a_run_aborted_by_forfeits_shows_a_forfeited_game() {
    let sandbox = Sandbox::with_ladder(
        "game = 'chess'\nbar = { score = 0.6, max_games = 4, min_games = 0 }\n\
         rung = [{ nodes = 1 }, { name = 'bad', cmd = 'sh', args = ['bad.sh'], nodes = 9 }]",
    );
    let script = "while read -r line; do case $line in uci) echo uciok;; isready) echo readyok;; \
                  go*) echo bestmove a1a1;; quit) exit;; esac; done";
    sandbox.write("bad.sh", script);
    sandbox.rungs("run ladder.toml --out out").exits(4);
    let page = page(&sandbox, "out");
    assert_leads_with(&page, "NO VERDICT too many games were forfeited, or needed a restart.");
    assert_says(&page, "warnings", "too-many-forfeits");
    assert!(games(&page)[0]["result"].as_str().unwrap().starts_with("1 node"));
    assert!(!page.contains("rungs replay .<"));
}

#[test]
fn a_drivers_games_are_listed_as_moves_with_no_script() {
    let page = reference(&Sandbox::new(), "connect4");
    assert_leads_with(&page, "PASS");
    assert_says(&page, "games", "Game 1: medium vs easy, medium wins by four 2 2 2 7 4 4 3 3 5");
    assert!(!page.contains("<script") && page.contains("script-src 'none'"));
}

#[test]
fn player_names_are_escaped() {
    let sandbox = Sandbox::new();
    let players = format!("--engine 'name={AWKWARD}' nodes=2 --engine nodes=1 --engine nodes=9");
    sandbox.rungs(&format!("match {TINY} {players} --games 4 --out out")).exits(0);
    let page = page(&sandbox, "out");
    assert_leads_with(&page, "DONE 12 games");
    assert!(!page.contains("<img") && !page.contains("<!--") && !page.contains(">\"&"));
    assert_eq!(games(&page)[0]["names"][0], AWKWARD);
    let escaped = "&#60;/script&#62;&#60;img src=x&#62;&#34;&#38;{{象}}&#60;!--";
    for id in ["steps", "ratings", "cross", "evidence", "games", "nodes", "declared"] {
        assert_says(&page, id, escaped);
    }
}

#[test]
fn a_hundred_players_fit_on_a_small_page() {
    let sandbox = Sandbox::new();
    let players: String = (1..=100).map(|n| format!(" --engine name=p{n} bot=random")).collect();
    sandbox.rungs(&format!("match {TINY}{players} --games 2 --out out")).exits(0);
    let page = page(&sandbox, "out");
    assert_leads_with(&page, "DONE 9,900 games");
    assert_says(&page, "steps", "This shows 60 of 4,950 pairings.");
    assert_says(&page, "cross", "This shows 24 of 100 players.");
    assert!(page.len() < 300_000, "{}", page.len());
}

#[test]
fn the_page_does_not_grow_with_the_games() {
    let sandbox = Sandbox::new();
    let [few, many] = [1000, 20_000].map(|games| {
        let players = "--engine name=a bot=random --engine name=b bot=random random_moves=1";
        sandbox.rungs(&format!("match {TINY} {players} --games {games} --out out")).exits(0);
        page(&sandbox, "out").len()
    });
    assert!(many < few + 2000, "{few} bytes became {many}");
}

#[test]
fn a_calibration_is_shown_only_on_the_page_of_its_own_confirmation() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/data/calibration-1/out"), "out");
    let stored: Value = serde_json::from_str(&sandbox.read("out/calibration.json")).unwrap();
    let page_with = |pointer: &str, value: Value| {
        let mut calibration = stored.clone();
        *calibration.pointer_mut(pointer).unwrap() = value;
        sandbox.write("out/calibration.json", calibration.to_string());
        sandbox.rungs("report out").exits(0);
        page(&sandbox, "out")
    };
    let page = page_with("/explanation", json!("All <rungs> stand."));
    assert_leads_with(&page, "PASS every step clears the bar. All &#60;rungs&#62; stand.");
    assert!(section_ids(&page).join(" ").contains("curve search steps evidence"));
    let elo = stored["rungs"][1]["elo"].as_f64().unwrap();
    let error = stored["rungs"][1]["error"].as_f64().unwrap();
    assert_says(&page, "levels", &format!(" +{elo:.0} ± {error:.0} "));
    assert_says(&page, "search", &format!("Search {} ", stored["search"]["games"]));
    assert_says(&page, "search", &format!("Confirmation {} ", stored["confirmation"]["games"]));

    assert!(
        !section_ids(&page_with("/confirmation_id", json!("another run's"))).contains(&"curve")
    );
    assert_leads_with(&page_with("/curve/1/elo", json!(f64::MAX)), "PASS");
    assert_says(&page_with("/goal", Value::Null), "warnings", "the calibration is damaged");
    assert_says(&page_with("/format", json!(9)), "warnings", "format 9");
}

#[test]
fn a_calibration_with_no_confirmation_says_why() {
    let sandbox = Sandbox::with_ladder(&ladder(&[1, 30], "score = 0.6"));
    let cases = [
        ("--elo 0,5000", 1, "FAIL the goal cannot be met."),
        (
            "--rungs 3 --max-games 40",
            3,
            "INCONCLUSIVE the search reached its limit on games or nodes.",
        ),
    ];
    for (goal, status, verdict) in cases {
        let line = format!("calibrate ladder.toml {goal} --write {status}.toml --out {status}");
        sandbox.rungs(&line).exits(status);
        let page = page(&sandbox, &status.to_string());
        assert_leads_with(&page, verdict);
        assert!(section_ids(&page).ends_with(&["curve", "search"]));
    }
}
