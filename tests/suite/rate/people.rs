//! Many people against a few levels, and totals by pairing.

use rungs::Rng;
use serde_json::Value;

use super::crowd::expected_score;
use super::{figure, player, rate, records};
use crate::support::{Sandbox, ladder, source};

/// An app's export: `people` play 8 games each, at random among `levels`. Person `uN` has the skill
/// 25 times N modulo 40, less 100. Their stated rating is 1,000 more, give or take 150.
pub fn export(levels: &[(&str, f64)], people: u64) -> String {
    let mut rng = Rng::new(1);
    let mut text = "user_id,level,result,rating\n".to_owned();
    for person in 0..people {
        let rating = skill(person) + 850.0 + rng.below(301) as f64;
        for _ in 0..8 {
            let (name, elo) = rng.pick(levels).unwrap();
            let luck = rng.below(1 << 20) as f64 / f64::from(1 << 20);
            let result = if luck < expected_score(skill(person) - elo) { "win" } else { "loss" };
            text += &format!("u{person},{name},{result},{rating}\n");
        }
    }
    text
}

fn skill(person: u64) -> f64 {
    25.0 * (person % 40) as f64 - 100.0
}

const LEVELS: [(&str, f64); 5] =
    [("L1", 0.0), ("L2", 200.0), ("L3", 210.0), ("L4", 700.0), ("L5", 900.0)];

#[track_caller]
fn assert_holds(rated: &Value, truth: f64) {
    let elo = figure(rated, "elo");
    let error = figure(rated, "elo_error");
    assert!((elo - truth).abs() <= 1.5 * error && error < 70.0, "{rated} is not {truth}");
}

#[test]
fn plain_rate_finds_the_levels_among_thousands_of_people() {
    let games = export(&LEVELS, 6000) + "u1,u2,loss,\nu2,stranger,draw,\n";
    let ranking = rate(&games, "--json --anchor L1=0").exits(0).json();
    for (name, elo) in LEVELS {
        assert_holds(player(&ranking, name), elo);
    }
    let players = ranking["players"].as_array().unwrap();
    let people = players.iter().filter(|player| player["person"] == true);
    assert_eq!(people.count(), 6000);
    let text = rate(&games, "").exits(0).stdout;
    assert!(text.lines().rev().take(12).any(|line| line.starts_with("L5 ")));
}

#[test]
fn the_report_on_levels_has_their_ratings_their_steps_and_an_offer_for_each_person() {
    let sandbox = Sandbox::new();
    sandbox.write("people.csv", export(&LEVELS, 2000) + "<b>,nobody,win,\n=1+1,L1,win,?\n");
    sandbox.write("bots.csv", "a,b,wins,losses\nL2,L1,75,25\n");
    let line = "rate people.csv bots.csv --levels L1,L2,L3,L4,L5,<i>";
    let report =
        sandbox.rungs(&format!("{line} --json --html l.html --offers o.csv --win-chance 76%"));
    let report = report.exits(0).says("other-games").says("No person has played `<i>`").json();
    for (level, (_, elo)) in report["levels"].as_array().unwrap().iter().zip(LEVELS) {
        assert_holds(level, 1000.0 + elo);
        let leads = (0..40).map(|person| skill(person) - elo);
        let would_win = leads.clone().map(expected_score).sum::<f64>() / 40.0;
        let stronger = leads.filter(|&lead| lead > 0.0).count() as f64 / 40.0;
        assert!((figure(level, "would_win") - would_win).abs() < 0.03, "{level}");
        assert!((figure(level, "stronger") - stronger).abs() < 0.07, "{level}");
    }
    assert_eq!(figure(&report["levels"][1], "bot_elo").round(), 189.0);
    let steps = report["steps"].as_array().unwrap();
    let findings: Vec<_> = steps.iter().map(|step| step["finding"].as_str()).collect();
    assert_eq!(findings, [None, Some("waste"), Some("cliff"), None]);

    let offers = sandbox.rows("o.csv");
    // The mean number of the level that is offered to the 50 people with this person's skill.
    let mean_offer = |person: usize| {
        let alike = offers[..2000].iter().skip(person).step_by(40);
        alike.map(|row| row["level"][1..].parse::<f64>().unwrap()).sum::<f64>() / 50.0
    };
    assert!(mean_offer(0) < 1.3 && mean_offer(39) > 3.3 && offers[2000]["player"] == "'=1+1");
    let page = sandbox.read("l.html");
    assert!(page.contains("is a cliff") && !page.contains("<i>"));

    let anchored = sandbox.rungs(&format!("{line} --json --anchor L2=0")).json();
    assert_holds(&anchored["levels"][0], -200.0);
    sandbox.rungs(&format!("{line} --offers people.csv")).exits(2).says("would overwrite");
    sandbox.rungs("rate people.csv --levels easy,hard").exits(2).says("no game is between");
}

#[test]
fn a_ladder_names_the_levels_its_run_rates_them_among_bots_and_help_does_not_count() {
    let sandbox = Sandbox::with_ladder(&ladder(&[10, 300], "score = 0.6"));
    let rows = "me,10 nodes,win,false\nme,10 nodes,loss,false\nme,300 nodes,loss,false\nme,300 nodes,win,true\n";
    sandbox.write("mine.csv", format!("player,opponent,result,helped\n{rows}"));
    let line = "rate mine.csv --ladder ladder.toml --json";
    let before = sandbox.rungs(line).exits(0).says("helped-games").says("few-games").json();
    assert!(before["games"] == 3 && before["levels"][1]["bot_elo"].is_null(), "{before}");
    let run = sandbox.rungs("run ladder.toml --json").json();
    let folder = run["folder"].as_str().unwrap();
    for line in
        [line.to_owned(), format!("rate mine.csv '{folder}' --levels '10 nodes,300 nodes' --json")]
    {
        assert_eq!(sandbox.rungs(&line).json()["levels"][1]["bot_elo"], run["players"][1]["elo"]);
    }
}

#[test]
fn steps_with_too_few_games_are_not_passed_as_even() {
    let sandbox = Sandbox::new();
    let even = [("L1", 0.0), ("L2", 200.0), ("L3", 400.0)];
    sandbox.write("one.csv", "player,opponent,result\nme,L2,loss\n");
    sandbox.write("few.csv", export(&even, 3));
    sandbox.write("many.csv", export(&even, 400));
    for (words, undecided, last_line) in [
        (
            "one.csv --levels L1,L2,L3",
            2,
            "UNDECIDED: there are too few games to judge 2 of 2 steps.",
        ),
        (
            "few.csv --levels L1,L2,L3",
            2,
            "UNDECIDED: there are too few games to judge 2 of 2 steps.",
        ),
        ("many.csv --levels L1,L2,L3,L4", 1, "UNDECIDED: there are too few games to judge 1 of 3"),
        ("many.csv --levels L1,L2,L3", 0, "RATED: "),
    ] {
        sandbox.rungs(&format!("rate {words}")).exits(0).says(last_line);
        let report = sandbox.rungs(&format!("rate {words} --json")).json();
        assert_eq!(report["undecided_steps"], undecided, "{words}");
    }
}

#[test]
fn a_play_test_without_a_finished_game_says_so_and_adds_nothing_to_others() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/data/play-3"), "begun");
    std::fs::remove_file(sandbox.path("begun/games.csv")).unwrap();
    sandbox.rungs("rate begun --levels L1,L2").exits(2).says("nobody has finished a game in begun");

    sandbox.write("people.csv", "player,opponent,result\nme,L2,loss\n");
    let report = sandbox.rungs("rate begun people.csv --levels L1,L2 --json").exits(0).json();
    assert_eq!(report["games"], 1);
}

#[test]
fn totals_by_pairing_rate_as_their_games_do() {
    let [totals, games] = ["pairings", "games"].map(|name| {
        let file = source(&format!("results/reference/xiangqi-engines/{name}.csv"));
        rate(std::fs::read(file).unwrap(), "--json").exits(0).json()
    });
    assert_eq!((&totals["players"], &totals["games"]), (&games["players"], &games["games"]));
    assert_eq!(
        records("Player;Opponent;Won;Drawn;Lost\nx;y;3;;1\ny;x;0;2;1\n", ""),
        ["x 4-2-1", "y 1-2-4"]
    );
    rate("a,b,wins,losses\nx,y,-1,2\n", "").exits(2).says("`-1` is not a number of games");
}
