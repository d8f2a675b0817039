//! `--prove-even`: a confirmation that also shows the steps to be even.

use super::{CALIBRATE, budgets, smooth, strengthen_top_rung, synthetic};

#[test]
fn a_bar_and_a_ceiling_around_the_step_are_declared_costed_and_confirmed() {
    let sandbox = smooth();
    let ran = sandbox.rungs(&format!("{CALIBRATE} --rungs 4 --prove-even 120 --json")).exits(0);
    let json = ran.json();
    let file = sandbox.read("new.toml");

    let figure = |name: &str| json["calibration"]["proof"][name].as_f64().unwrap();
    let elo = |score: f64| 400.0 * (score / (1.0 - score)).log10();
    assert!((elo(figure("score")) - figure("step") + 120.0).abs() < 2.0, "{file}");
    assert!((elo(figure("max_score")) - figure("step") - 120.0).abs() < 2.0, "{file}");
    assert_eq!(json["bar"]["max_score"], figure("max_score"));
    for step in budgets(&json).windows(2) {
        assert!((400.0 * (step[1] / step[0]).log10() - figure("step")).abs() < 120.0);
    }

    let games = json["calibration"]["confirmation"]["games"].as_f64().unwrap();
    assert!((0.3..3.0).contains(&(games / figure("expected_games"))), "{games} games");
    let announcement = ran.stderr.find("That should take").unwrap();
    assert!(announcement < ran.stderr.find("Confirming").unwrap());
    assert!(file.contains("Confirmed: the rungs are evenly spaced"), "{file}");
    sandbox.rungs("run new.toml --out out").exits(0);
}

#[test]
fn a_step_outside_the_margin_fails_the_confirmation_and_the_file_says_so() {
    let sandbox = synthetic("n", ["name = 'low'\nnodes = 100", "name = 'top'\nnodes = 1000"]);
    strengthen_top_rung(&sandbox, 9);
    let ran = sandbox.rungs(&format!("{CALIBRATE} --rungs 3 --prove-even 120")).exits(1);
    assert!(!ran.says("ceiling").mentions("evenly spaced"));
    assert!(sandbox.read("new.toml").contains("NOT CONFIRMED: it failed its bar."));
}

#[test]
fn what_cannot_be_proved_is_refused_before_any_game() {
    let sandbox = smooth();
    sandbox.rungs(&format!("{CALIBRATE} --prove-even 2")).exits(2).says("from 10 to 400");
    sandbox.rungs(&format!("{CALIBRATE} --prove-even 60 --elo 0,200")).exits(2);
    sandbox.edit("ladder.toml", "score = 0.6", "score = 0.6\nrule = 'observed'\ngames = 8");
    sandbox.rungs(&format!("{CALIBRATE} --prove-even 60")).exits(2).says("sequential rule");
    assert!(!sandbox.path("out").exists());
}
