//! `rungs rate`, and the ratings inside a run.

mod csv;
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
    let record = |p: &Value| {
        format!("{} {}-{}-{}", p["name"].as_str().unwrap(), p["wins"], p["draws"], p["losses"])
    };
    ranking["players"].as_array().unwrap().iter().map(record).collect()
}

#[track_caller]
fn player<'a>(ranking: &'a Value, name: &str) -> &'a Value {
    ranking["players"].as_array().unwrap().iter().find(|p| p["name"] == name).unwrap()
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
