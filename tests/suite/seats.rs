//! Drivers with `seats`, and bars in points.

use serde_json::Value;

use crate::support::{Row, Sandbox, source};

/// A seat's points are its nodes and a die of 20 sides. Seat 0 gets 4 more.
const DRIVER: &str = r#"
while read -r line; do
  echo "$line" >> requests
  id=${line#*:}; seed=${id#*:}; seed=${seed%%,*}; rest=${line#*\"seats\"}; scores=; times=; bonus=4; roll=$seed
  while [ "${rest#*\"nodes\":}" != "$rest" ]; do
    rest=${rest#*\"nodes\":}; nodes=${rest%%,*}
    scores="$scores,$((nodes + roll % 20 + bonus))"; times="$times,$nodes.4"; roll=$((roll / 20)); bonus=0
  done
  echo "{\"id\":${id%%,*},\"scores\":[${scores#,}],\"time_per_move_ms\":[${times#,}],\"moves\":\"$seed$scores\"$1}"
done
"#;

fn table(driver: &str, bar: &str) -> Sandbox {
    let rungs = "rung = [{ name = 'low', nodes = 1 }, { name = 'high', nodes = 9 }]";
    let sandbox = Sandbox::with_ladder(&format!(
        "game = 'driver'\n{rungs}\n[driver]\ncmd = 'sh'\nargs = ['game.sh']\n{driver}\n[bar]\n{bar}\n"
    ));
    sandbox.write("game.sh", DRIVER);
    sandbox
}

const RUN: &str = "run ladder.toml --out out --threads 1";

#[test]
fn each_rung_takes_each_team_in_turn_on_one_deal() {
    for (driver, expected) in [
        ("seats = 1", vec!["h", "l"]),
        ("seats = 2", vec!["hl", "lh"]),
        ("seats = 3", vec!["hll", "lhl", "llh", "lhh", "hlh", "hhl"]),
        ("seats = 4\nteams = [[1, 3], [0, 2]]", vec!["hlhl", "lhlh"]),
    ] {
        let sandbox = table(driver, "score = 0.6");
        sandbox.rungs(RUN).exits(0);
        let lines = sandbox.read("requests");
        let round: Vec<Value> = lines
            .lines()
            .take(expected.len())
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        let of_each_seat = |request: &Value, field: &str| -> Vec<Value> {
            let seats = request["seats"].as_array().unwrap();
            seats.iter().map(|seat| seat[field].clone()).collect()
        };
        for (request, expected) in round.iter().zip(&expected) {
            let names = of_each_seat(request, "name");
            let initials: String = names.iter().map(|name| &name.as_str().unwrap()[..1]).collect();
            assert_eq!(initials, *expected);
            assert_eq!(request["opening_seed"], round[0]["opening_seed"]);
            assert_eq!(of_each_seat(request, "seed"), of_each_seat(&round[0], "seed"));
        }
        assert!(sandbox.rows("out/games.csv")[0]["score_0"].parse::<f64>().unwrap() >= 13.0);
        sandbox.rungs("replay out").exits(0);
        sandbox.rungs("replay out --game 2").exits(0).says("low");
    }
}

/// The share that `high` won of the comparisons between one of its four seats and one of `low`'s.
/// Seats that are tied for last place, or all tied ahead of one loser, are not compared.
fn score_of_high(games: &[Row]) -> f64 {
    let mut points = 0.0;
    let mut comparisons = 0.0;
    for game in games {
        let scores =
            [0, 1, 2, 3].map(|seat| game[&format!("score_{seat}")].parse::<f64>().unwrap() as i32);
        let is_high = |seat: usize| game[&format!("player_{seat}")] == "high";
        for high in (0..4).filter(|&seat| is_high(seat)) {
            for low in (0..4).filter(|&seat| !is_high(seat)) {
                let above = scores.iter().filter(|&&other| other > scores[high]).count();
                let below = scores.iter().filter(|&&other| other < scores[high]).count();
                let is_among_the_rest = if above == 0 { below == 1 } else { below == 0 };
                if scores[high] != scores[low] || !is_among_the_rest {
                    comparisons += 1.0;
                    points += 0.5 + 0.5 * f64::from((scores[high] - scores[low]).signum());
                }
            }
        }
    }
    points / comparisons
}

#[test]
fn the_report_has_the_wins_at_the_table_the_margin_and_each_seats_worth() {
    let sandbox = table("seats = 4", "margin = 6\npoints = [0, 33]\nmin_games = 1200");
    let summary = sandbox.rungs(&format!("{RUN} --json")).exits(0).json();
    let step = &summary["pairings"][0];
    let rows = sandbox.rows("out/games.csv");

    // In the first four games of each round of eight, `high` sits alone, in each seat in turn.
    let mut wins_alone = 0.0;
    for (row, game) in rows.iter().zip((0..8).cycle()).filter(|(_, game)| *game < 4) {
        assert_eq!(row[&format!("player_{game}")], "high");
        let points = [0, 1, 2, 3].map(|seat| row[&format!("score_{seat}")].parse::<f64>().unwrap());
        let count = |is: fn(&f64, &f64) -> bool| {
            points.iter().filter(|other| is(other, &points[game])).count() as f64
        };
        if count(f64::gt) == 0.0 {
            wins_alone += 1.0 / count(f64::eq);
        }
    }
    for (field, value) in [("win_share", wins_alone / 600.0), ("margin", 8.0)] {
        assert!((step[field].as_f64().unwrap() - value).abs() < 1e-9, "{field}: {step}");
    }
    assert!((step["score"].as_f64().unwrap() - score_of_high(&rows)).abs() < 1e-9, "{step}");
    assert!(step["win_share_in_majority"].as_f64().unwrap() > 0.9, "{step}");
    assert!((6.0..8.0).contains(&step["margin_lower"].as_f64().unwrap()), "{step}");
    let points = |seat: usize| summary["seats"][seat]["points"].as_f64().unwrap();
    assert!((points(0) - points(2) - 4.0).abs() < 1.5, "{summary}");
    assert_eq!(summary["players"][1]["time_per_move_ms"], 9);
    assert_eq!(summary["folder"], "out");
    sandbox
        .rungs(RUN)
        .says("at least +6 points")
        .says("Wins at its table")
        .says("Points over the mean");
    assert!(sandbox.read("out/report.html").contains("What each seat is worth"));
    sandbox.rungs("rate out/pairings.csv").exits(2).says("a run with `seats`");
    let games = "low,ann,1-0\nhigh,ann,1-0\nlow,ann,0-1\nhigh,ann,0-1\nlow,,1-0\n";
    sandbox.write("people.csv", format!("bot,who,how\n{games}"));
    let rated = sandbox.rungs("rate people.csv out --levels low,high --columns bot,who,how --json");
    let among_bots = &rated.exits(0).json()["levels"][1]["bot_elo"];
    assert_eq!(among_bots, &summary["players"][1]["elo"]);

    sandbox.edit("ladder.toml", "margin = 6", "margin = 10");
    sandbox
        .rungs("run ladder.toml")
        .exits(1)
        .says("scored +8.00 points against `low`, under the +10 points bar");
    sandbox.edit("ladder.toml", "[0, 33]", "[0, 20]");
    sandbox.rungs("run ladder.toml").exits(4).says("outside the declared range of 0 to 20");
}

#[test]
fn shards_checks_drift_the_doctor_and_calibration_work_with_three_seats() {
    let sandbox = table("seats = 3", "score = 0.6");
    sandbox.rungs(RUN).exits(0);
    for shard in [1, 2] {
        sandbox
            .rungs(&format!("run ladder.toml --shard {shard}/2 --until 400 --out parts"))
            .exits(0);
    }
    sandbox.rungs("merge parts --out merged").exits(0);
    assert!(sandbox.outputs("merged") == sandbox.outputs("out"));
    sandbox.rungs("run ladder.toml --against out").exits(0).says("identical");
    sandbox.rungs("doctor ladder.toml").exits(0).says("all 30 requests");
    sandbox.rungs("check ladder.toml --baseline nodes=14 --elo0 -30").exits(1);
    sandbox
        .rungs("check ladder.toml --baseline option.same=1 --elo0 -30")
        .exits(0)
        .says("played identically");
    let line = "calibrate ladder.toml --rungs 3 --tolerance 30 --write new.toml --json";
    let calibration = &sandbox.rungs(line).exits(0).json()["calibration"];
    assert!(
        (4..=6).contains(&calibration["rungs"][1]["budget"].as_u64().unwrap()),
        "{calibration}"
    );
    assert_eq!(calibration["search"]["games"].as_u64().unwrap() % 3, 0);
    // A step that wins every game stops after `min_games`, which must be enough to show the change.
    sandbox.edit("game.sh", "nodes + roll", "nodes * 9 + roll");
    sandbox.rungs("run ladder.toml --against out").exits(1).says("moved up");
    sandbox.edit("game.sh", "nodes * 9 + roll", "nodes / 9 + roll");
    sandbox.rungs("run ladder.toml --against out").exits(1).says("down");
}

#[test]
fn a_stored_run_whose_upper_rung_always_sat_alone_keeps_its_results_and_says_so() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/data/three-seats-2"), ".");
    sandbox.copy(&source("tests/data/three-seats-2/run"), "out");
    let stored: Value = serde_json::from_str(&sandbox.read("out/summary.json")).unwrap();
    let games = sandbox.read("out/games.csv");
    let summary = sandbox.rungs("report out --json").exits(0).says("seated-alone").json();
    assert_eq!(sandbox.read("out/games.csv"), games);
    for field in ["games", "wins", "win_share", "margin", "verdict"] {
        assert_eq!(summary["pairings"][0][field], stored["pairings"][0][field], "{field}");
    }
    let score = |summary: &Value| summary["pairings"][0]["score"].as_f64().unwrap();
    assert!((score(&summary) - score(&stored)).abs() < 1e-12);

    sandbox.rungs(RUN).exits(2).says("has_majority_games").says("--fresh");
    sandbox.rungs("run ladder.toml --against out").exits(2).says("was not seated as this ladder");
    assert!(!sandbox.rungs(&format!("{RUN} --fresh")).exits(0).mentions("seated-alone"));
    assert_eq!(sandbox.read("out/earlier/1/games.csv"), games);
    sandbox.rungs("run ladder.toml --against out").exits(0);
}

#[test]
fn an_estimated_anchor_widens_every_interval() {
    let sandbox = table("seats = 2", "score = 0.6");
    sandbox.edit("ladder.toml", "nodes = 1 }", "nodes = 1, anchor = 400 }");
    let exact = sandbox.rungs(&format!("{RUN} --json")).exits(0).json();
    sandbox.edit("ladder.toml", "anchor = 400", "anchor = 400, anchor_error = 120");
    sandbox.rungs(RUN).exits(0).says("400 ± 120").says("an estimated anchor");
    let estimated = sandbox.rungs("report out --json").json();
    let error = |summary: &Value| summary["players"][1]["elo_error"].as_f64().unwrap();
    assert!((error(&estimated) - error(&exact).hypot(120.0)).abs() < 0.01);
    sandbox.edit("ladder.toml", "anchor = 400,", "");
    sandbox.rungs(RUN).exits(2).says("is the error of an `anchor`");
}

#[test]
fn mistakes_are_named_and_with_json_an_error_is_json() {
    for (driver, bar, phrase) in [
        ("seats = 17", "score = 0.6", "from 1 to 16"),
        ("seats = 4\nteams = [[1, 3], [2, 4]]", "score = 0.6", "each seat from 0 to 3"),
        ("seats = 2\nteams = [[0, 1]]", "score = 0.6", "two or more teams"),
        ("", "margin = 1\npoints = [0, 9]", "only a driver with `seats`"),
        ("seats = 2", "margin = 1", "needs a range of points"),
        ("seats = 2", "margin = 1\nscore = 0.6", "not both"),
    ] {
        let error = &table(driver, bar)
            .rungs("run ladder.toml --json")
            .exits(2)
            .says(phrase)
            .json()["error"];
        assert!(
            error["status"] == 2 && error["file"] == "ladder.toml" && error["line"].is_u64(),
            "{error}"
        );
    }
    let sandbox = table("seats = 3", "score = 0.6");
    assert_eq!(sandbox.rungs("run --json").exits(2).json()["error"]["status"], 2);
    sandbox.edit("ladder.toml", "'game.sh'", r#"'game.sh', ',"socres":1'"#);
    assert_eq!(sandbox.rungs(RUN).exits(0).stderr.matches("`socres`").count(), 1);
}

#[test]
#[ignore = "needs Python and Node"]
fn each_template_passes_its_own_ladder_and_the_doctor() {
    for (template, seats) in
        [("python", 1), ("python", 2), ("python", 4), ("javascript", 2), ("javascript", 5)]
    {
        let sandbox = Sandbox::new();
        sandbox
            .rungs(&format!("init --driver-template {template} --driver seats={seats}"))
            .exits(0);
        sandbox.rungs("run ladder.toml").exits(0);
        sandbox.rungs("doctor ladder.toml").exits(0);
    }
}
