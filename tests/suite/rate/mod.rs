//! `rungs rate`, and the ratings inside a run.

mod advice;
mod behaviour;
pub mod crowd;
mod csv;
mod duplicates;
mod exports;
mod offers;
pub mod people;
mod pgn;
mod runs;

use serde_json::Value;

use crate::support::{Ran, Sandbox};

/// Rates one file with these `flags`.
fn rate(contents: impl AsRef<[u8]>, flags: &str) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("games", contents);
    sandbox.rungs(&format!("rate games {flags}"))
}

/// Each player as `name wins-draws-losses`, the strongest first.
#[track_caller]
fn records(contents: impl AsRef<[u8]>, flags: &str) -> Vec<String> {
    let ranking = rate(contents, &format!("--json {flags}")).exits(0).json();
    let record = |player: &Value| {
        let name = player["name"].as_str().unwrap();
        format!("{name} {}-{}-{}", player["wins"], player["draws"], player["losses"])
    };
    ranking["players"].as_array().unwrap().iter().map(record).collect()
}

#[track_caller]
fn player<'a>(ranking: &'a Value, name: &str) -> &'a Value {
    ranking["players"].as_array().unwrap().iter().find(|player| player["name"] == name).unwrap()
}

#[track_caller]
fn figure(rated: &Value, field: &str) -> f64 {
    rated[field].as_f64().unwrap()
}

fn warning_codes(output: &Value) -> Vec<&str> {
    let warnings = output["warnings"].as_array().unwrap();
    warnings.iter().map(|warning| warning["code"].as_str().unwrap()).collect()
}

#[test]
fn a_sweep_is_shown_as_a_bound() {
    let games = "a,b,wins,losses\ntop,mid,60,0\nmid,low,60,0\n";
    let ranking = rate(games, "--json --anchor mid=1000").exits(0).json();
    let top = player(&ranking, "top");
    let low = player(&ranking, "low");
    assert!(top["elo_upper"].is_null() && low["elo_lower"].is_null(), "{ranking}");
    // Sixty wins rule out a score under 94%, which is 480 Elo.
    let lower = figure(top, "elo_lower");
    assert!((1200.0..1480.0).contains(&lower), "{top}");
    let ran = rate(games, "--anchor mid=1000").says(&format!("> {lower:.0} *"));
    ran.says(&format!("< {:.0} *", figure(low, "elo_upper")));

    let people = "player,level,wins,losses\nann,easy,30,30\nann,hard,0,60\n";
    let report = rate(people, "--json --levels easy,hard").exits(0).json();
    for gap in [&report["levels"][1], &report["steps"][0]] {
        assert!(gap["elo_upper"].is_null() && figure(gap, "elo_lower") < 480.0, "{gap}");
    }
    rate(people, "--levels easy,hard").says("> +").says("A * marks a bound");
}

#[test]
fn groups_are_rated_apart_until_anchors_join_them() {
    let games = "a,b,1-0\nb,a,1/2-1/2\nx,y,1-0\ny,z,1-0\n";
    let ran = rate(games, "").exits(0).says("2 groups that no games connect").says("clean sweep");
    ran.says("ratings from different groups cannot be compared")
        .says("The first seat scored 87.5%");
    let apart = rate(games, "--json").json();
    for (name, group, elo, is_bound) in
        [("x", 1, 381.7, true), ("z", 1, 0.0, false), ("a", 2, 120.41, false), ("b", 2, 0.0, false)]
    {
        let player = player(&apart, name);
        assert!(player["group"] == group && player["elo"] == elo, "{player}");
        assert_eq!(player["elo_is_bound"], is_bound);
    }
    let joined = rate(games, "--json --anchor b=1000 --anchor z=-50").json();
    assert_eq!(joined["warnings"], serde_json::json!([]));
    assert!(player(&joined, "a")["elo"] == 1120.41 && player(&joined, "x")["elo"] == 331.7);
}

#[test]
fn mistaken_arguments_are_refused() {
    let games = "alpha,beta,1-0\n";
    for (flags, phrase) in [
        ("--anchor alhpa=5", "did you mean `alpha`?"),
        ("--anchor alpha", "write NAME=ELO"),
        ("--anchor alpha=nan", "give a rating from"),
        ("--anchor alpha=1 --anchor alpha=2", "two anchors"),
        ("--columns 1,1,3", "three different columns"),
        ("--columns x,y,z", "no line has the columns"),
        ("./games", "given twice"),
        ("absent", "cannot read absent"),
    ] {
        rate(games, flags).exits(2).says(phrase);
    }
    rate("", "").exits(2).says("holds no games");
    rate("a,b,*\n", "").exits(2).says("no game can be rated").says("1 game without a result");
}

#[test]
fn files_of_both_kinds_and_stdin_add_up() {
    let sandbox = Sandbox::new();
    sandbox.write("one.csv", "a,b,1-0\n");
    sandbox.write("two.pgn", "[White \"b\"]\n[Black \"a\"]\n\n0-1\n");
    sandbox.write("piped", "Ａ.,b,1-0\n");
    let stdin = std::fs::File::open(sandbox.path("piped")).unwrap();
    let output = sandbox.command("rate one.csv two.pgn - --json").stdin(stdin).output().unwrap();
    let ranking: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(ranking["games"] == 3 && player(&ranking, "a")["wins"] == 2, "{ranking}");
    assert_eq!(ranking["warnings"][0]["code"], "similar-names");
}

#[test]
fn an_accent_is_the_same_however_it_is_stored() {
    let games = "Rene\u{301},b,1-0\nb,Ren\u{e9},1/2-1/2\nRen\u{e9},Rene\u{301},1-0\n";
    assert_eq!(records(games, "--anchor Rene\u{301}=5"), ["Ren\u{e9} 1-1-0", "b 0-1-1"]);
    rate(games, "").says("1 game with the same name on both sides");
}
