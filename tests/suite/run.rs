//! `rungs run`: verdicts, outputs, and what may not change them.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Row, Sandbox, ladder};

const RUN: &str = "run ladder.toml --out out";

fn warning_codes(summary: &Value) -> Vec<&str> {
    let warnings = summary["warnings"].as_array().unwrap();
    warnings.iter().map(|warning| warning["code"].as_str().unwrap()).collect()
}

/// Checks a step of the summary, and its `row` of `pairings.csv`, against the rows of its `games`.
fn assert_step_follows_from_games(step: &Value, row: &Row, games: &[&Row]) {
    // The column `winner` holds the name of the column that has the winner's name.
    let won_by =
        |name: &String| games.iter().filter(|game| game.get(&game["winner"]) == Some(name)).count();
    let wins = won_by(&row["a"]);
    let losses = won_by(&row["b"]);
    for (field, count) in [("games", games.len()), ("wins", wins), ("losses", losses)] {
        assert_eq!(step[field], json!(count));
        assert_eq!(row[field], count.to_string());
    }
    let score = (games.len() + wins - losses) as f64 / (2 * games.len()) as f64;
    assert_eq!(step["score"], score);

    for pair in games.chunks(2) {
        assert_eq!(pair[0]["first"], row["a"]);
        assert_eq!(pair[1]["first"], row["b"]);
        assert_eq!(pair[0]["opening"], pair[1]["opening"]);
        assert_eq!(pair[0]["seed"], pair[1]["seed"]);
    }
}

#[test]
fn a_well_spaced_ladder_passes_and_its_outputs_agree_with_each_other() {
    let sandbox = Sandbox::with_ladder(&ladder(&[20, 200, 2000], "score = '60%'"));
    let ran = sandbox.rungs(&format!("{RUN} --json")).exits(0);
    assert_eq!(
        ran.stdout.replace(",\n  \"folder\": \"out\"", ""),
        sandbox.read("out/summary.json")
    );
    assert!(ran.stderr.lines().count() < 8, "{}", ran.stderr);

    let summary = ran.json();
    assert_eq!(summary["format"], 1);
    assert_eq!(summary["verdict"], "pass");

    let games = sandbox.rows("out/games.csv");
    assert!(sandbox.read("out/games.csv").starts_with(
        "pairing,pair,game,first,second,first_nodes,second_nodes,first_nodes_used,\
         second_nodes_used,opening,seed,winner,termination,plies,counted,moves\n"
    ));
    for (number, game) in (1..).zip(&games) {
        assert_eq!(game["game"], format!("{number}"));
        assert_eq!(game["plies"], game["moves"].split(' ').count().to_string());
    }

    let steps = summary["pairings"].as_array().unwrap();
    assert_eq!(steps[0]["a"], "200 nodes");
    assert_eq!(steps[0]["b"], "20 nodes");
    for (step, row) in steps.iter().zip(sandbox.rows("out/pairings.csv")) {
        let own: Vec<&Row> =
            games.iter().filter(|game| game["pairing"] == row["pairing"]).collect();
        assert_step_follows_from_games(step, &row, &own);
        assert!(step["lower"].as_f64().unwrap() >= 0.6);
    }
}

#[test]
fn a_step_stops_at_the_first_pair_that_decides_on_any_number_of_threads() {
    let sandbox = Sandbox::with_ladder(&ladder(
        &[50, 100, 300, 400],
        "score = 0.6\nmin_games = 2\nmax_games = 200",
    ));
    for threads in [1, 2, 7] {
        sandbox.rungs(&format!("run ladder.toml --out {threads} --threads {threads}"));
    }
    assert!(sandbox.outputs("1") == sandbox.outputs("2"));
    assert!(sandbox.outputs("1") == sandbox.outputs("7"));

    let first = &sandbox.rows("1/pairings.csv")[0];
    assert_eq!(first["verdict"], "pass");
    let fewer = first["games"].parse::<u64>().unwrap() - 2;
    sandbox.rungs(&format!("run ladder.toml --out 1 --max-games {fewer}"));
    assert_eq!(sandbox.rows("1/pairings.csv")[0]["verdict"], "inconclusive");
}

#[test]
fn identical_players_score_a_half_in_every_pair_and_fail() {
    let rungs = "rung = [{ name = 'x' }, { name = 'y' }]";
    let text = format!("game = 'xiangqi'\n{rungs}\nplayer = {{ nodes = 90, random_moves = 0.1 }}");
    let sandbox = Sandbox::with_ladder(&format!("{text}\nbar.score = 0.6"));
    sandbox.rungs(RUN).exits(1).says("FAIL").says("Widen the gap");
    assert_eq!(sandbox.rows("out/pairings.csv")[0]["pairs"], "0 0 30 0 0");
}

#[test]
fn a_step_that_does_not_pass_says_what_to_do() {
    let run = |budgets: &[u64], bar| Sandbox::with_ladder(&ladder(budgets, bar)).rungs(RUN);
    run(&[1000, 10], "score = 0.6").exits(1).says("List the rungs weakest first");
    run(&[10, 1000], "score = 0.6\nmax_score = 0.8").exits(1).says("between them (try 100 nodes)");
    run(&[10, 1000], "score = 0.6\nmax_games = 20")
        .exits(3)
        .says("no step is judged before 60 games");
    // One failed step fails the ladder, and the others still run to their own verdicts.
    run(&[500, 10, 1000], "score = 0.6").exits(1).says("1 of 2 steps missed").says("pass");
}

#[test]
fn the_observed_rule_plays_its_games_and_warns_when_they_prove_little() {
    let bar = "score = 0.6\nrule = 'observed'\ngames = 8\nmax_games = 2";
    let sandbox = Sandbox::with_ladder(&ladder(&[10, 1000], bar));
    let summary = sandbox.rungs(&format!("{RUN} --json")).exits(0).says("may be luck").json();
    assert_eq!(summary["pairings"][0]["games"], 8);
    assert_eq!(warning_codes(&summary), ["bounds-straddle-bar"]);
}

#[test]
fn adding_a_rung_changes_no_other_steps_games_but_a_seed_does() {
    let bar = "score = 0.6\nrule = 'observed'\ngames = 6";
    let top_step = |budgets: &[u64], flags: &str| {
        let sandbox = Sandbox::with_ladder(&ladder(budgets, bar));
        sandbox.rungs(&format!("{RUN} {flags}"));
        let games = sandbox.rows("out/games.csv").into_iter().rev().take(6);
        games.map(|game| game["moves"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(top_step(&[100, 500], ""), top_step(&[10, 100, 500], ""));
    assert_ne!(top_step(&[100, 500], ""), top_step(&[100, 500], "--seed 2"));
}

#[test]
fn pairs_with_fresh_seeds_all_count_but_too_few_distinct_games_give_no_verdict() {
    // Red wins at once whoever plays it, and in one way only.
    let text = ladder(&[1000, 2000], "score = 0.3\nmin_games = 2\nmax_games = 100");
    let sandbox = Sandbox::with_ladder(&format!("{text}[openings]\nfile = 'book.epd'"));
    sandbox.write("book.epd", "# one opening\n\n3k5/9/2P6/9/9/9/9/9/9/4K4 w\n");
    let summary = sandbox.rungs(&format!("{RUN} --json")).exits(3).json();
    assert_eq!(warning_codes(&summary), ["small-book", "few-distinct-games"]);
    let games = sandbox.rows("out/games.csv");
    let counted = games.iter().filter(|game| game["counted"] == "true").count();
    assert_eq!(games.len(), 100);
    assert_eq!(summary["pairings"][0]["games"], json!(counted));
    assert_eq!(counted, 100);
}

#[test]
fn a_book_is_read_in_order_or_shuffled_by_the_seed() {
    let book =
        ["a3a4", "c3c4", "e3e4", "g3g4", "i3i4", "h2e2"].map(|mv| format!("startpos moves {mv}"));
    let openings = |order: &str| {
        let text = ladder(&[10, 20], "score = 0.6\nrule = 'observed'\ngames = 12");
        let sandbox = Sandbox::new();
        sandbox.write("in/ladder.toml", format!("{text}[openings]\nfile = 'book.txt'\n{order}"));
        sandbox.write("in/book.txt", book.join("\r\n"));
        sandbox.rungs("run in/ladder.toml --out out");
        let games = sandbox.rows("out/games.csv");
        games.iter().step_by(2).map(|game| game["opening"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(openings("order = 'sequential'"), book);
    let shuffled = openings("");
    assert!(shuffled != book && book.iter().all(|opening| shuffled.contains(opening)));
}

#[test]
fn player_names_are_escaped_in_the_outputs() {
    let names = ["=1+1", "a, \"b\"", "高手"];
    let rungs = names.map(|name| format!("{{ name = '{name}' }}")).join(", ");
    let text = format!("name = '../up'\ngame = 'xiangqi'\nrung = [{rungs}]\nplayer.bot = 'random'");
    let sandbox = Sandbox::with_ladder(&format!("{text}\nbar = {{ score = 0.6, max_games = 2 }}"));
    let summary = sandbox.rungs("run ladder.toml --json").exits(3).says("results/---up/").json();
    assert_eq!(summary["pairings"][0]["b"], "=1+1");
    sandbox.rungs(RUN).exits(3);
    let seconds: Vec<String> =
        sandbox.rows("out/games.csv").iter().map(|game| game["second"].clone()).collect();
    assert_eq!(seconds, ["'=1+1", names[1], names[1], names[2]]);
    assert_eq!(sandbox.rows("out/pairings.csv")[0]["b"], "'=1+1");
}

#[test]
fn a_budget_that_does_nothing_is_pointed_out() {
    let text = ladder(&[10, 1000], "score = 0.6");
    let sandbox = Sandbox::with_ladder(&format!("{text}[player]\nbot = 'random'"));
    assert_eq!(
        warning_codes(&sandbox.rungs(&format!("{RUN} --json")).exits(1).json()),
        ["budget-ignored"; 3]
    );
}

#[test]
fn quiet_prints_no_progress_and_a_closed_stdout_keeps_the_verdict() {
    let sandbox = Sandbox::with_ladder(&ladder(&[500, 10], "score = 0.6"));
    assert_eq!(sandbox.rungs(&format!("{RUN} --quiet")).exits(1).says("FAIL").stderr, "");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = sandbox.command(RUN).stdout(writer).stderr(Stdio::null()).status().unwrap();
    assert_eq!(status.code(), Some(1));
}

#[test]
fn the_advice_to_play_again_and_to_meet_every_rung_works() {
    let bar = "score = 0.6\nrule = 'observed'\ngames = 2";
    let sandbox = Sandbox::with_ladder(&ladder(&[1, 20, 400], bar));
    sandbox.rungs(RUN).says("`opponents = \"all\"` under [bar] measures those too");
    sandbox.rungs(RUN).says("Use --fresh to play again");
    let again = sandbox.rungs(&format!("{RUN} --fresh")).says("Playing in out");
    assert!(!again.mentions("Nothing new was played"), "{again:?}");

    sandbox.edit("ladder.toml", "[bar]", "[bar]\nopponents = \"all\"");
    let all = sandbox.rungs("run ladder.toml --out all");
    assert!(!all.mentions("Only neighbours met"), "{all:?}");
    assert_eq!(sandbox.rows("all/pairings.csv").len(), 3);
}
