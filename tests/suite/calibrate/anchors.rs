//! `calibrate --elo` with several anchors.

use serde_json::{Value, json};

use super::{CALIBRATE, budgets, synthetic, written_rungs};
use crate::support::Sandbox;

/// A ladder from 100 nodes to 100,000, with anchors that are as strong as 300 nodes and as 30,000.
/// That is 800 Elo among the bots.
fn anchored(weaker: u32, stronger: u32) -> Sandbox {
    let anchor = |name: &str, nodes: u32, elo: u32| {
        format!("name = '{name}'\nnodes = {nodes}\noptions = {{ kind = 'person' }}\nanchor = {elo}")
    };
    let weak = anchor("weak", 300, weaker);
    let strong = anchor("strong", 30_000, stronger);
    synthetic("n", ["nodes = 100", "nodes = 100_000", &weak, &strong])
}

#[test]
fn ratings_follow_the_scale_between_the_anchors_and_are_marked_beyond_them() {
    let sandbox = anchored(1000, 1400);
    let line = format!("{CALIBRATE} --elo 1100,1300,1480 --name-by-elo --tolerance 30");
    let json = sandbox.rungs(&format!("{line} --json")).exits(0).json();
    for (nodes, target) in budgets(&json).into_iter().zip([1100.0, 1300.0, 1480.0]) {
        let elo = 1000.0 + 200.0 * (nodes / 300.0).log10();
        assert!((elo - target).abs() < 90.0, "{nodes} nodes for {target}");
    }

    let written = written_rungs(&sandbox);
    let names: Value = written.iter().map(|rung| rung["name"].clone()).collect();
    assert_eq!(names, json!(["1100", "1300", "1480"]));
    for (rung, player) in written.iter().zip(json["players"].as_array().unwrap()) {
        assert_eq!(rung["anchor"].as_f64(), player["elo"].as_f64().map(f64::round));
        assert!(rung["anchor_error"].as_f64().unwrap() > 0.0);
    }

    let rungs = json["calibration"]["rungs"].as_array().unwrap();
    let marks: Value = rungs.iter().map(|rung| rung["extrapolated"].clone()).collect();
    assert_eq!(marks, json!([null, null, true]));
    assert_eq!(sandbox.read("new.toml").matches("# extrapolated").count(), 1);
    assert!(sandbox.read("out/report.html").contains(", extrapolated"));
    assert_eq!(sandbox.rows("out/curve.csv").last().unwrap()["extrapolated"], "true");
    let ran = sandbox.rungs(&line).exits(0).says("ratings are extrapolated");
    assert!(!ran.mentions("disagree"));
}

#[test]
fn anchors_in_the_wrong_order_give_no_ladder() {
    let sandbox = anchored(1400, 1000);
    let ran = sandbox.rungs(&format!("{CALIBRATE} --elo 1100,1300")).exits(1);
    ran.says("The anchors disagree: `weak` is rated 400 above `strong`").says("Elo weaker");
    assert!(!sandbox.path("new.toml").exists());
}

#[test]
fn several_anchors_need_rising_targets() {
    let sandbox = anchored(1000, 1400);
    sandbox.rungs(&format!("{CALIBRATE} --elo 1300,1100")).exits(2).says("from the lowest up");
    sandbox.rungs(&format!("{CALIBRATE} --rungs 3")).exits(2).says("--elo");
}
