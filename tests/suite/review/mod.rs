//! `rungs review`, and the table of levels that shows it.

mod figures;
mod limits;

use serde_json::Value;

use crate::support::Sandbox;

const REVIEW: &str = "review out --judge nodes=2000 --moves 60 --games 2";

/// The starts of two games, as people play them.
const PEOPLE: &str = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3 d6 *
1. d4 d5 2. c4 e6 3. Nc3 Nf6 4. Bg5 Be7 5. e3 O-O 6. Nf3 h6 7. Bh4 b6 *";

/// A finished run of a random mover, a rung with bounded mistakes, and a plain one.
fn played() -> Sandbox {
    let sandbox = Sandbox::with_ladder(
        "game = 'chess'\nbar = { score = 0.6, rule = 'observed', games = 12 }\nrung = [\
         { name = 'random', nodes = 1, random_moves = 1 },\
         { name = '<gentle>', nodes = 500, temperature = 150, max_loss = 300 },\
         { name = 'plain', nodes = 1000 }]",
    );
    sandbox.rungs("run ladder.toml --out out").exits(0);
    sandbox
}

#[test]
fn weaker_play_shows_as_greater_loss_on_any_number_of_threads() {
    let sandbox = played();
    let before = sandbox.outputs("out");
    let review = sandbox.rungs(&format!("{REVIEW} --json --threads 1")).exits(0).json();
    assert_eq!(review, sandbox.rungs(&format!("{REVIEW} --json --threads 3")).json());
    assert!(before == sandbox.outputs("out"));

    let figures =
        |name: &str| [0, 1, 2].map(|player| review["players"][player][name].as_f64().unwrap());
    let [random, gentle, plain] = figures("mean_loss");
    assert!(random > gentle && gentle > plain, "{review}");
    assert!(figures("blunders")[0] > figures("blunders")[1]);
    assert!(figures("wins_in_one")[1] > 0.0 && figures("wins_in_one_missed")[1] == 0.0);
}

#[cfg(unix)]
#[test]
fn a_blunder_and_a_missed_mate_are_found_where_they_were_played() {
    for (opening, list, played, better) in [
        ("4k3/2p5/3p4/8/8/8/8/3QK3 w - - 0 1", "worst_moves", "Qxd6", None),
        ("6k1/5ppp/8/8/8/8/8/Rn2K3 w - - 0 1", "missed_wins", "Rxb1", Some("Ra8#")),
    ] {
        let sandbox = crate::engines::quirks::mock(&format!("go) echo bestmove {played};;"));
        sandbox.write("book", opening);
        let players = "--engine cmd=./engine nodes=1 --engine bot=random";
        sandbox.rungs(&format!(
            "match --game chess --games 2 --max-moves 1 --openings book --out out {players}"
        ));
        let review = sandbox.rungs(&format!("{REVIEW} --cap 2000 --json")).exits(0).json();
        let found = &review["players"][0][list][0];
        assert_eq!(found["game"], 1, "{review}");
        assert_eq!(found["ply"], 1, "{review}");
        assert_eq!(found["move"], played);
        if let Some(better) = better {
            assert_eq!(found["better"], better);
        }
    }
}

#[test]
fn the_page_shows_a_review_only_while_it_is_of_the_same_games() {
    let sandbox = played();
    sandbox.rungs(REVIEW).exits(0).says("Worst moves of `random`");
    let page = sandbox.read("out/report.html");
    assert!(page.contains("Wins in one missed") && page.contains("<a href=\"#games\" data-game="));
    assert!(!page.contains("<gentle>"));
    sandbox.rungs("report out").exits(0);
    assert!(page == sandbox.read("out/report.html"));

    for (old, new, why) in [
        ("\"games_digest\": \"", "\"games_digest\": \"0", "have changed since"),
        ("{", "[", "is damaged"),
    ] {
        sandbox.edit("out/review.json", old, new);
        sandbox.rungs("report out").exits(0);
        let page = sandbox.read("out/report.html");
        assert!(page.contains(why) && !page.contains("Wins in one missed"));
    }

    sandbox.rungs("review out --judge nodes=2000 --moves 5 --games 1").exits(0);
    assert!(sandbox.read("out/report.html").contains("Wins in one missed"));
}

#[test]
fn a_review_that_cannot_judge_is_refused_and_works_once_the_advice_is_followed() {
    let sandbox = played();
    let review = |flags: &str| sandbox.rungs(&format!("review out --moves 5 --games 1 {flags}"));
    for (flags, refusal, advised) in [
        ("--judge bot=random", "reports no scores", "--judge bot=alphabeta nodes=2000"),
        ("--judge temperature=9", "must play its best move", "--judge nodes=2000"),
        ("--cap 100", "raise --cap", "--cap 500 --judge nodes=2000"),
        ("--cap 100", "lower --blunder", "--cap 100 --blunder 100 --judge nodes=2000"),
    ] {
        review(flags).exits(2).says(refusal);
        assert!(!review(advised).exits(0).mentions("warning"));
    }
    review("--judge nodes=900").exits(0).says("warning[weak-judge]");
    sandbox.rungs("review nowhere").exits(2);
}

#[test]
fn each_level_has_its_settings_and_one_rating_in_every_output() {
    let sandbox = played();
    let ran = sandbox.rungs("report out").says("Temperature Max loss Random moves");
    // The lowest level lost every game, so the other two have a bound each, and only one.
    assert_eq!(ran.says("Beats the one below").stdout.matches(" > ").count(), 2);
    let summary: Value = serde_json::from_str(&sandbox.read("out/summary.json")).unwrap();
    assert_eq!(summary["players"][1]["temperature"], 150.0);
    assert_eq!(summary["players"][1]["max_loss"], 300.0);
    assert_eq!(
        sandbox.rows("out/pairings.csv")[0]["a_settings"],
        "nodes=500; temperature=150; max_loss=300"
    );
}

#[cfg(unix)]
#[test]
fn options_and_a_measured_time_are_listed_too() {
    let sandbox = crate::engines::hooked("");
    let players = "--each cmd=./engine nodes=9 --engine option.Seed=4 st=5 --engine option.Seed=5";
    let line = format!("match --game chess --games 2 --max-moves 2 --out out {players}");
    sandbox.rungs(&line).exits(0).says("Time a move Nodes Clock Seed");
    let players = &sandbox.rungs("report out --json").json()["players"];
    assert!(players[0]["options"]["Seed"] == 4 && players[0]["time_per_move_ms"].is_u64());
    assert!(players[1].get("time_per_move_ms").is_none());
    assert_eq!(sandbox.rows("out/pairings.csv")[0]["b_settings"], "nodes=9; option.Seed=5");
}
