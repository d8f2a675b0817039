//! Games that repeat each other, and names that only look alike.

use serde_json::json;

use super::{RUN, driver, warning_codes};
use crate::engines::RUNGS;
use crate::support::{Sandbox, source};

/// A driver's script in which nine games in ten are the same few, with the `usual` result. The rest
/// are all different.
fn mostly_alike(usual: &str, rare: &str) -> String {
    format!(
        "if [ $((seed % 10)) = 0 ]; then victor={rare}; else victor={usual}; moves=$((seed % 3)); fi"
    )
}

#[test]
fn pairs_with_fresh_seeds_all_count_however_often_their_moves_repeat() {
    // The true scores are 55% and 90%. The distinct games alone would show the reverse verdicts.
    for (usual, rare, status) in [("draw", "high", 1), ("high", "low", 0)] {
        let sandbox = driver(&mostly_alike(usual, rare), "score = 0.65");
        let summary = sandbox.rungs(&format!("{RUN} --json")).exits(status).json();
        let step = &summary["pairings"][0];
        let games = sandbox.rows("out/games.csv");
        assert_eq!(step["games"], json!(games.len()));
        assert_eq!(step["repeated_games"], 0);
        assert!(games.iter().all(|game| game["counted"] == "true"));
        assert_eq!(warning_codes(&summary), ["few-distinct-games"]);
        let rated = sandbox.rungs("rate out --json").exits(0).json();
        assert_eq!(rated["games"], step["games"]);
        assert_eq!(warning_codes(&rated), ["few-distinct-games"]);
    }
}

#[test]
fn too_few_distinct_games_give_no_verdict_and_no_drift() {
    for victor in ["high", "low"] {
        let sandbox = driver(
            &format!("victor={victor}; moves=$((seed % 4))"),
            "score = 0.6\nmax_games = 200",
        );
        let ran = sandbox.rungs(RUN).exits(3).says("only 8 distinct games, and a verdict needs 20");
        assert!(!ran.mentions("more games should decide"));
        let script = sandbox.read("driver.sh");
        sandbox.edit("driver.sh", &format!("victor={victor}; moves=$((seed % 4))"), "victor=draw");
        sandbox.rungs("run ladder.toml --against out").exits(2).says("enough distinct games");
        sandbox.rungs("run ladder.toml --out varied").exits(1);
        sandbox.write("driver.sh", script);
        let ran = sandbox.rungs("run ladder.toml --against varied --json").exits(3);
        assert_eq!(ran.json()["drift"]["steps"][0]["change"], "not-compared");
    }
}

#[test]
fn a_pair_is_left_out_only_if_deterministic_players_have_already_played_its_opening() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", "startpos moves e2e4\nstartpos moves d2d4\nstartpos moves e2e4\n");
    let engine = format!("'cmd={RUNGS}' 'args=engine --game chess'");
    let cases = [
        (engine.clone(), 4),
        (format!("{engine} random_moves=0.01"), 12),
        (format!("{engine} replayable=false"), 12),
        ("bot=alphabeta".to_owned(), 12),
    ];
    for (player, counted) in cases {
        let line = format!(
            "match --game chess --games 12 --max-moves 2 --openings book.txt --out out --fresh --json \
             --engine {engine} nodes=9 --engine {player} nodes=20"
        );
        let summary =
            sandbox.rungs(&line).exits(0).says("the result is about those openings").json();
        let step = &summary["pairings"][0];
        assert_eq!(step["games"], counted);
        assert_eq!(step["repeated_games"], 12 - counted);
        let rated = sandbox.rungs("rate out --json").says("small-book").json();
        assert_eq!(rated["games"], counted, "{player}");
    }
}

#[test]
fn more_games_are_not_advised_where_they_cannot_decide() {
    let sandbox = Sandbox::with_ladder(&format!(
        "game = 'chess'\nplayer = {{ cmd = '{RUNGS}', args = ['engine', '--game', 'chess'] }}\n\
         rung = [{{ nodes = 9 }}, {{ nodes = 20 }}]\nadjudication.max_moves = 1\n\
         openings.file = 'book.epd'\nbar = {{ score = 0.48, max_games = 40 }}"
    ));
    sandbox.write("book.epd", std::fs::read(source("examples/openings.epd")).unwrap());
    sandbox.rungs(RUN).exits(3).says("the book has too few openings to decide");

    let even = "victor=draw";
    let narrow = driver(even, "score = 0.497\nmax_score = 0.503\nmax_games = 60");
    narrow.rungs(RUN).exits(3).says("too close together");
    let observed = driver(even, "score = 0.498\nrule = 'observed'\ngames = 60");
    let ran = observed.rungs(RUN).exits(0).says("too close for any number of games");
    assert!(!ran.mentions("Play more"));
}

#[test]
fn rate_counts_the_pairs_that_format_1_marked_by_their_moves() {
    let sandbox = driver("", "score = 0.6");
    sandbox.rungs(RUN).exits(0);
    let marked = sandbox.read("out/games.csv").replacen(",true,", ",false,", 20);
    sandbox.write("out/games.csv", &marked);
    sandbox.write("alone.csv", &marked);
    assert_eq!(sandbox.rungs("rate out --json").json()["games"], 60);
    assert_eq!(
        sandbox.rungs("rate alone.csv --json").says("giving the folder").json()["games"],
        40
    );
}

#[test]
fn a_name_gives_the_same_games_however_its_accent_is_stored() {
    let outputs = ["caf\u{e9}", "cafe\u{301}"].map(|name| {
        let sandbox = driver("", "score = 0.6");
        sandbox.edit("ladder.toml", "'low'", &format!("'{name}'"));
        sandbox.rungs(RUN).exits(0);
        sandbox.outputs("out")
    });
    assert!(outputs[0] == outputs[1]);
}

#[test]
fn a_stored_run_that_cannot_be_continued_still_reports_and_is_set_aside_whole() {
    for (fixture, line, status) in [
        ("decomposed-name-1", "run ladder.toml --max-games 4", 3),
        ("rulings-1", "match match.toml", 0),
    ] {
        let sandbox = Sandbox::new();
        let stored = source(&format!("tests/data/{fixture}"));
        sandbox.copy(&stored, ".");
        if fixture == "rulings-1" {
            let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
            std::fs::set_permissions(sandbox.path("engine.sh"), executable).unwrap();
        }
        sandbox.copy(&stored.join("run"), "out");
        let journal = sandbox.read("out/journal.txt");
        sandbox.rungs("report out").exits(status);
        assert_eq!(sandbox.rows("out/games.csv").len(), 2 * (journal.lines().count() - 1));

        sandbox.rungs(&format!("{line} --out out")).exits(2).says("--fresh");
        sandbox.rungs(&format!("{line} --out out --fresh")).exits(status);
        assert_eq!(sandbox.read("out/earlier/1/journal.txt"), journal);
    }
}

#[test]
fn a_drivers_control_characters_leave_games_csv_readable() {
    let sandbox = driver(r"moves='a\u0000\u001b'$id", "score = 0.6");
    sandbox.rungs(RUN).exits(0);
    assert_eq!(sandbox.rows("out/games.csv")[1]["moves"], "a\u{fffd}\u{fffd}1");
    assert_eq!(sandbox.rungs("rate out --json").exits(0).json()["games"], 60);
}
