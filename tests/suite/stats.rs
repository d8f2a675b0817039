//! `rungs stats` against values from other implementations.

use serde_json::Value;

use crate::support::{Row, Sandbox, read_csv, source};

/// Runs `rungs stats` on each row of a reference `file`, and returns how many rows there are.
/// `columns` pairs each column of the file with the field of the answer that must match it.
fn compare(
    file: &str,
    flags: impl Fn(&Row) -> String,
    columns: &[(&str, &str)],
    within: f64,
) -> usize {
    let sandbox = Sandbox::new();
    let rows = read_csv(&source(&format!("tests/data/{file}")));
    for row in &rows {
        let pairs = ["ll", "ld", "dd_wl", "wd", "ww"].map(|cell| row[cell].as_str()).join(",");
        let answer: Value =
            sandbox.rungs(&format!("stats --json --pairs {pairs} {}", flags(row))).json();
        for (column, field) in columns {
            let expected: f64 = row[*column].parse().unwrap();
            let got = answer[field].as_f64().unwrap();
            assert!(
                (got - expected).abs() <= within * expected.abs().max(1.0),
                "{field} {got}: {row:?}"
            );
        }
    }
    rows.len()
}

#[test]
fn the_e_values_and_bounds_of_a_bar_match_the_reference_values() {
    let columns = ["ln_above", "ln_below", "lower", "upper"].map(|name| (name, name));
    assert_eq!(compare("bar.csv", |row| format!("--bar {}", row["bar"]), &columns, 1e-9), 17);
}

#[test]
fn a_sweep_is_a_bound_in_every_output() {
    let sandbox = Sandbox::new();
    let few = sandbox.rungs("stats --wins 3 --losses 0").exits(0).says("Elo > -186");
    assert!(!few.mentions("LOS") && !few.mentions("nElo"), "{few:?}");

    let players = "--engine name=a nodes=300 --engine name=b bot=random";
    let line = format!("match --game gomoku {players} --games 60 --out out --markdown out.md");
    let ran = sandbox.rungs(&line).exits(0).says("Elo | > 318");
    let step = &sandbox.rungs("report out --json").json()["pairings"][0];
    assert!(step["elo_is_bound"] == true && step["elo_error"].is_null(), "{step}");
    assert_eq!(step["elo"].as_f64().unwrap().round(), 318.0);
    assert_eq!(sandbox.rows("out/pairings.csv")[0]["elo_error"], "");
    for file in ["out.md", "out/report.html", "out/pairings.csv", "out/summary.json"] {
        assert!(!sandbox.read(file).contains("1199"), "{file}");
    }
    assert!(!ran.mentions("1199") && !ran.mentions("LOS") && !ran.mentions("+-"), "{ran:?}");
}

#[test]
fn the_sprt_matches_fishtest() {
    let flags = |row: &Row| {
        format!("--elo0 {} --elo1 {} --model {}", row["elo0"], row["elo1"], row["model"])
    };
    assert_eq!(compare("sprt.csv", flags, &[("llr", "llr")], 1e-6), 45);
}

#[test]
fn the_exit_status_is_the_verdict() {
    let sandbox = Sandbox::new();
    let stats = |flags: &str| sandbox.rungs(&format!("stats --pairs {flags}"));
    stats("0,0,0,0,9").exits(0).says("Elo > +83");
    stats("0,0,0,0,9 --bar 60%").exits(0);
    stats("0,0,0,0,8 --bar 0.6").exits(3).says("about 18 games in all");
    stats("5,0,0,0,0 --bar 0.6").exits(1);
    stats("0,0,0,0,200 --bar 0.6 --max-score 0.9").exits(1);
    stats("0,0,102,0,0 --elo0 -10 --elo1 0").exits(0);
    stats("0,0,101,0,0 --elo0 -10 --elo1 0").exits(3);
    for bad in ["1,2,3", "1,2,3,4,-5", "1,2,3,4,5 --bar 1.5", "1,2,3,4,5 --elo0 5 --elo1 0"] {
        stats(bad).exits(2);
    }
}

#[test]
fn wins_draws_and_losses_give_the_elo_that_fastchess_prints() {
    // As printed for 680 games in Fishtest's worker, whose error is that of their pairs.
    let figures = Sandbox::new().rungs("stats --wins 248 --losses 266 --draws 166 --json").json();
    assert!((figures["elo"].as_f64().unwrap() + 9.20).abs() < 0.005, "{figures}");
    let pairs = Sandbox::new().rungs("stats --pairs 43,61,144,55,37");
    pairs.exits(0).says("-11.50 ± 26.11").says("19.41%");
}
