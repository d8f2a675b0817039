//! One candidate against its baseline.

use serde_json::json;

use super::{column, scripted};
use crate::support::Sandbox;

const BOTS: &str = "check --game gomoku --each nodes=60";
const DRIVEN: &str = "check --game driver --each nodes=5 --driver cmd=sh";

#[test]
fn a_weakened_bot_fails_at_the_first_pair_that_decides_on_any_threads() {
    let sandbox = Sandbox::new();
    let line = format!("{BOTS} --engine random_moves=0.3 --engine name=sound");
    let summary = sandbox.rungs(&format!("{line} --out one --threads 1 --json")).exits(1).json();
    sandbox.rungs(&format!("{line} --out many --threads 4")).exits(1).says("proved weaker");
    assert_eq!(sandbox.outputs("one"), sandbox.outputs("many"));

    let step = &summary["pairings"][0];
    let row = &sandbox.rows("one/pairings.csv")[0];
    let stats = format!("stats --json --elo0 -10 --elo1 0 --pairs '{}'", row["pairs"]);
    assert_eq!(sandbox.rungs(&stats).exits(1).json()["llr"], step["llr"]);
    assert_eq!(row["llr"].parse::<f64>().ok(), step["llr"].as_f64());

    let short = step["games"].as_u64().unwrap() - 2;
    let capped = sandbox.rungs(&format!("{line} --out cap --max-games {short}"));
    capped.exits(3).says("INCONCLUSIVE").says("run again with `--max-games");
    sandbox.rungs(&format!("{line} --out cap")).exits(1).says("Resuming");
    assert_eq!(sandbox.outputs("cap"), sandbox.outputs("one"));
}

#[test]
fn an_unchanged_bot_passes_quickly_and_the_report_says_why() {
    let sandbox = Sandbox::new();
    let ran = sandbox.rungs(&format!("{BOTS} --engine name=a --engine name=b --out out")).exits(0);
    assert!(ran.stdout.contains("played identically"), "{ran:?}");
    let summary = sandbox.rungs("report out --json").exits(0).json();
    assert_eq!(summary["pairings"][0]["pairs"], json!([0, 0, 102, 0, 0]));
    assert_eq!(column(&summary["warnings"], "code"), json!(["same-player"]));
    assert!(sandbox.read("out/manifest.json").contains("\"max_games\": 20000"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_change_that_alters_no_move_is_named() {
    let line = format!("{DRIVEN} args=driver.sh --engine option.build=new --engine name=b --json");
    let summary = scripted().rungs(&line).exits(0).json();
    assert_eq!(column(&summary["warnings"], "code"), json!(["identical-players"]));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn the_first_engine_is_the_candidate() {
    let sandbox = scripted();
    let check = |players| sandbox.rungs(&format!("{DRIVEN} args=driver.sh {players}"));
    let ran = check("--engine name=new option.build=weak --engine name=old").exits(1);
    assert!(!ran.mentions("warning"), "{ran:?}");
    check("--engine name=old --engine name=new option.build=weak").exits(0).says("sides-swapped");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn identical_play_from_too_few_openings_is_no_pass_and_does_not_wait_for_the_cap() {
    let sandbox = scripted();
    let line = format!("{DRIVEN} 'args=driver.sh \"moves=$((moves % 9))\"' --out out");
    let ran = sandbox.rungs(&format!("{line} --engine name=a --engine name=b"));
    ran.exits(3).says("only 18 distinct games").says("More openings");
    assert!(sandbox.rows("out/games.csv").len() < 400);
}

#[test]
fn a_file_configures_the_test_and_flags_override_it() {
    let sandbox = Sandbox::new();
    let engines = "[[engine]]\nnodes = 30\n[[engine]]\nnodes = 30\n";
    let sprt = "[sprt]\nelo0 = -150\nmodel = 'normalized'\nbeta = '1%'\nmax_games = 2\n";
    sandbox.write("gate.toml", format!("game = 'gomoku'\n{engines}{sprt}"));
    let summary = sandbox.rungs("check gate.toml --elo1 5 --json").exits(3).json();
    let expected =
        json!({"elo0": -150.0, "elo1": 5.0, "model": "normalized", "alpha": 0.05, "beta": 0.01});
    assert_eq!(summary["sprt"], expected);
    assert_eq!(summary["pairings"][0]["games"], 2);
    sandbox.rungs("match gate.toml").exits(2).says("rungs check");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn bounds_changed_after_the_games_are_reported() {
    let sandbox = scripted();
    let line = format!("{DRIVEN} args=driver.sh --engine name=a --engine name=b");
    sandbox.rungs(&format!("{line} --max-games 40")).exits(3);
    let ran = sandbox.rungs(&format!("{line} --elo0 -100 --markdown out.md")).exits(0);
    ran.says("not declared beforehand").says("SPRT [-10, 0]");
    assert!(sandbox.read("out.md").contains("not declared beforehand"));
    assert!(!sandbox.rungs(&format!("{line} --elo0 -100 --seed 2")).mentions("beforehand"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_check_that_makes_no_sense_is_refused() {
    let sandbox = scripted();
    let two = "--engine name=a --engine name=b";
    for (flags, phrase) in [
        ("--engine name=a".to_owned(), "two engines, not 1"),
        (format!("{two} --engine name=c"), "two engines, not 3"),
        (format!("{two} --elo0 0"), "is not above elo0"),
        (format!("{two} --elo1 nan"), "give an Elo"),
        (format!("{two} --elo0 -500 --model normalized"), "too far from 0"),
        (format!("{two} --alpha 0.5 --beta 0.5"), "add up to 1 or more"),
        (format!("{two} --max-games 7"), "is odd"),
        (format!("{two} --baseline nodes=5"), "--baseline"),
    ] {
        sandbox.rungs(&format!("{BOTS} {flags}")).exits(2).says(phrase);
    }
    sandbox.rungs("check ladder.toml").exits(2).says("--baseline cmd=./old");
    sandbox.edit("ladder.toml", "[bar]", "[sprt]\nelo0 = 3\n[bar]");
    sandbox.rungs("run ladder.toml").exits(2).says("is not above elo0").says("ladder.toml:12");
    assert!(!sandbox.path("results").exists());
}

/// Games against an engine that always makes an illegal move say nothing about strength.
#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn forfeits_give_no_pass() {
    let sandbox = Sandbox::new();
    let script = "while read -r word _; do case $word in uci) echo uciok;; isready) echo readyok;; \
                  go) echo bestmove a1a1;; quit) exit;; esac; done";
    sandbox.write("broken.sh", script);
    let engines = "engine = [{ nodes = 5 }, { cmd = 'sh', args = ['broken.sh'], nodes = 5 }]";
    sandbox.write("gate.toml", format!("game = 'chess'\n{engines}\n[sprt]\nelo0 = -200\n"));
    sandbox.rungs("check gate.toml --max-games 400").exits(4).says("too many games were forfeited");
    sandbox.edit("gate.toml", "[sprt]", "[sprt]\nmax_forfeits = 1");
    sandbox
        .rungs("check gate.toml --max-games 20")
        .exits(3)
        .says("games that the baseline forfeited");
}
