//! `rungs tune`.

#[cfg(unix)]
mod driver;
#[cfg(unix)]
mod engines;

use crate::support::Sandbox;

const BOT: &str = "tune --game gomoku --rules size=9 --engine nodes=20 --out out";

#[test]
fn a_bots_share_of_random_moves_is_tuned_to_a_bound_and_confirmed() {
    let sandbox = Sandbox::new();
    sandbox.write("p.txt", "random_moves, float, 0.3, 0.2, 0.9\n");
    let command = format!("{BOT} --params p.txt --games 500 --elo1 100");
    sandbox
        .rungs(&command)
        .exits(0)
        .says("random_moves=0.2")
        .says("Ended on a bound: `random_moves`");

    let json = sandbox.rungs(&format!("{command} --json")).exits(0).json();
    assert_eq!(json["parameters"]["random_moves"], 0.2);
    assert_eq!(json["tuning"]["on_bound"][0], "random_moves");
    let path = sandbox.rows("out/parameters.csv");
    assert_eq!([&path[0]["games"], &path[0]["random_moves"]], ["0", "0.3"]);
    assert_eq!(path.last().unwrap()["games"], "500");
    assert!(sandbox.read("out/tuned.txt").starts_with("random_moves, float, 0.2, 0.2, 0.9, "));

    let page = sandbox.read("out/report.html");
    assert!(page.contains("random_moves went from 0.3 to 0.2."));
    sandbox.rungs("report out").exits(0);
    assert_eq!(sandbox.read("out/report.html"), page);
}

#[test]
fn a_bad_parameter_is_refused_with_its_place_before_any_game() {
    let sandbox = Sandbox::new();
    for (line, message) in [
        ("depth, int, 2, 1", "5 to 7 fields, and this has 4"),
        ("depth int 2 1 4", "5 to 7 fields, and this has 1"),
        ("depth, long, 2, 1, 4", "`long` is not a type"),
        ("depth, int, two, 1, 4", "`two` is not a number"),
        ("depth, int, nan, 1, 4", "`nan` is not a number"),
        ("depth, int, 2.5, 1, 4", "an int cannot be 2.5"),
        ("depth, int, 5, 1, 4", "outside its range"),
        ("depth, int, 2, 4, 1", "is not above the minimum"),
        ("depth, int, 2, 1, 4, 0", "must be above 0"),
        ("depth, int, 2, 0, 4", "`depth` cannot be 0"),
        ("depth, float, 2, 1, 4", "`depth` cannot be 1.5"),
        ("dept, int, 2, 1, 4", "did you mean `depth`"),
        ("Nodes, int, 20, 1, 40", "`nodes` is here twice"),
    ] {
        sandbox.write("p.txt", format!("nodes, int, 20, 10, 30\n{line}\n"));
        sandbox
            .rungs(&format!("{BOT} --params p.txt --games 2"))
            .exits(2)
            .says(message)
            .says("p.txt:2:");
    }

    let many: String = (0..501).map(|index| format!("p{index}, int, 1, 0, 2\n")).collect();
    sandbox.write("p.txt", many);
    sandbox.rungs(&format!("{BOT} --params p.txt --games 2")).exits(2).says("at most 500");
    sandbox.rungs(&format!("{BOT} --param nodes --games 2")).exits(2).says("gives no range");
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_bots_parameters_may_supply_the_keys_that_it_needs() {
    let sandbox = Sandbox::new();
    let lines = "prior_weight, float, 1, 0, 2\ntemperature, int, 50, 1, 99\nnodes, int, 9, 5, 20\n";
    sandbox.write("p.txt", lines);
    let command = "tune --game chess --max-moves 1 --params p.txt --games 2";
    sandbox.rungs(command).exits(1).says("prior_weight=1.0 temperature=50 nodes=9");
}

#[test]
fn values_that_never_move_fail_without_a_confirmation() {
    let sandbox = Sandbox::new();
    let command = "tune --game chess --engine nodes=5 --max-moves 1 --out out \
                   --param 'random_moves, float, 0.5, 0, 1' --games 2";
    sandbox.rungs(command).exits(1).says("no better values").says("random_moves=0.5");
    assert!(!sandbox.path("out/games.csv").exists());
    assert!(sandbox.read("out/report.html").contains("no better values"));
}
