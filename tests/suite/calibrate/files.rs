//! The file that is read, and the file that is written.

use std::fs;

use super::{CALIBRATE, ONE_ROUND, smooth, synthetic};
use crate::support::{Sandbox, ladder, source};

/// A ladder file with comments in every place, and with paths to other files.
const COMMENTED_LADDER: &str = r#"# Our levels, 象棋
name = "app"
game = "xiangqi"

[player]
piece_points = "points.json" # tuned by the designer

# For children
[[rung]]
name = "easy"
nodes = 20 # keep this low
weight = 3

# Nobody picks this one
[[rung]]
name = "100 nodes only"
nodes = 100

[[rung]]
name = "hard"
nodes = "0.4k"

[openings]
file = "book.txt"

[bar]
score = "60%" # as agreed
"#;

#[test]
fn the_new_file_keeps_comments_and_settings_and_works_from_its_own_folder() {
    let sandbox = Sandbox::new();
    let points = fs::read(source("tests/data/format-1/points.json")).unwrap();
    sandbox.write("mine/points.json", points);
    let book =
        ["h2e2", "b2e2", "c3c4", "g3g4", "b0c2", "h0g2"].map(|mv| format!("startpos moves {mv}\n"));
    sandbox.write("mine/book.txt", book.concat());
    sandbox.write("mine/ladder.toml", COMMENTED_LADDER);

    // The middle rung and the paths change, and every other line stays.
    let changes =
        |line: &str| ["100", "points.json", "book.txt"].iter().any(|part| line.contains(part));
    let mut expected_lines: Vec<&str> =
        COMMENTED_LADDER.lines().filter(|line| !changes(line)).collect();
    expected_lines.extend(["# tuned by the designer", "seed = 9"]);

    for rungs in [2, 3, 4] {
        let new = format!("else where/deep/{rungs}.toml");
        let ran = sandbox.rungs(&format!(
            "calibrate mine/ladder.toml --write '{new}' --rungs {rungs} --seed 9 {ONE_ROUND}"
        ));
        assert!(matches!(ran.status, Some(0 | 3)), "{ran:?}");
        let written = sandbox.read(&new);
        for line in &expected_lines {
            assert!(written.contains(line), "{line} in\n{written}");
        }
        assert_eq!(written.matches("[[rung]]").count(), rungs);

        let json = sandbox.rungs(&format!("run '{new}' --max-games 2 --json")).exits(3).json();
        assert_eq!(json["players"][0]["name"], "easy");
        assert_eq!(json["players"][rungs - 1]["name"], "hard");
    }
}

#[test]
fn a_ladder_with_a_driver_and_an_inline_rung_array_can_be_written_to_another_folder() {
    let sandbox = smooth();
    sandbox.edit("ladder.toml", "[[rung]]\nnodes = 100\n[[rung]]\nnodes = 10_000\n", "");
    sandbox.edit(
        "ladder.toml",
        "[driver]",
        "rung = [\n{ nodes = 100 }, # the least\n{ nodes = 1e4 }]\n[driver]",
    );
    sandbox.rungs("calibrate ladder.toml --write a/b/new.toml --rungs 3 --tolerance 80").exits(0);
    assert!(sandbox.read("a/b/new.toml").contains("# the least"));
    sandbox.rungs("calibrate a/b/new.toml --write again.toml --rungs 3 --tolerance 80").exits(0);
    assert_eq!(sandbox.read("again.toml").matches("Written by").count(), 1);
}

#[test]
fn a_rung_name_that_states_the_old_dial_value_is_dropped() {
    let cases = [
        ("depth", "depth 2", false),
        ("depth", "Level 2", true),
        ("nodes", "0.2k", false),
        ("nodes", "2nd", true),
    ];
    for (dial, name, is_kept) in cases {
        let scale = if dial == "nodes" { 100 } else { 1 };
        let low = format!("{dial} = {scale}");
        let middle = format!("{dial} = {}\nname = \"{name}\"", 2 * scale);
        let high = format!("{dial} = {}", 9 * scale);
        let sandbox = synthetic("n * n + (1 << d)", [&low, &middle, &high]);
        sandbox.rungs(&format!("{CALIBRATE} --rungs 3 {ONE_ROUND}")).exits(3);
        assert_eq!(sandbox.read("new.toml").contains(name), is_kept, "{name}");
    }
}

#[test]
fn added_rungs_follow_the_naming_of_the_existing_ones() {
    let cases = [
        (["easy", "medium", "hard"], "easy|level 2|medium|level 4|hard"),
        (["Tier 1", "Tier 2", "Tier 3"], "Tier 1|Tier 2|Tier 3|Tier 4|Tier 5"),
        (["easy", "level 2", "hard"], "easy|level 2|level 3|level 4|hard"),
        (["easy", "", "level 4"], "easy|rung 2|rung 3|rung 4|level 4"),
        (["level 0", "level 1", "level 2"], "level 0|level 1|level 2|level 3|level 4"),
        (["Rookie", "R2-D2", "SF 16.3"], "Rookie|level 2|R2-D2|level 4|SF 16.3"),
        (["100 nodes", "", ""], "N nodes|N nodes|N nodes|N nodes|N nodes"),
    ];
    for (old_names, expected) in cases {
        let rung = |name: &str, nodes: u32| match name {
            "" => format!("nodes = {nodes}"),
            _ => format!("name = \"{name}\"\nnodes = {nodes}"),
        };
        let [low, middle, high] = old_names;
        let sandbox = synthetic("n", [&rung(low, 100), &rung(middle, 1000), &rung(high, 10_000)]);
        let line = format!("{CALIBRATE} --rungs 5 --tolerance 80 --json");
        let json = sandbox.rungs(&line).exits(0).json();

        let mut names = Vec::new();
        for player in json["players"].as_array().unwrap() {
            let own_budget = format!("{} nodes", player["nodes"]);
            names.push(player["name"].as_str().unwrap().replace(&own_budget, "N nodes"));
        }
        assert_eq!(names.join("|"), expected);
        assert!(!sandbox.read("new.toml").contains("0\nname"), "a name comes first");
    }
}

#[test]
fn a_name_never_states_a_false_depth() {
    let rungs = ["depth = 1\nname = 'd1'", "depth = 2\nname = 'd2'", "depth = 9\nname = 'd9'"];
    let sandbox = synthetic("1 << d", rungs);
    let json =
        sandbox.rungs(&format!("{CALIBRATE} --rungs 3 --tolerance 40 --json")).exits(0).json();
    let name = |rung: usize| json["players"][rung]["name"].as_str().unwrap();
    assert_eq!([0, 1, 2].map(name), ["d1", "depth 5", "d9"]);
}

#[test]
fn another_goal_replaces_a_calibrated_file_unless_it_was_edited() {
    let sandbox = smooth();
    let line = "calibrate ladder.toml --write new.toml --tolerance 80";
    sandbox.rungs(&format!("{line} --rungs 3")).exits(0);
    sandbox.rungs(&format!("{line} --rungs 2")).exits(0);
    assert_eq!(sandbox.read("new.toml").matches("[[rung]]").count(), 2);

    sandbox.write("other/ladder.toml", ladder(&[10, 20], "score = 0.6"));
    sandbox.rungs("calibrate other/ladder.toml --write new.toml").exits(2).says("exists already");
    sandbox.edit("new.toml", "[bar]", "# mine\n[bar]");
    sandbox.rungs(&format!("{line} --rungs 4")).exits(2).says("exists already");
}

#[test]
fn a_file_that_the_user_wrote_is_replaced_only_when_asked() {
    let sandbox = smooth();
    let line = format!("{CALIBRATE} --rungs 3 --tolerance 80");
    sandbox.write("new.toml", "precious");
    sandbox.rungs(&line).exits(2).says("new.toml exists already").says("--force");
    assert_eq!(sandbox.read("new.toml"), "precious");
    assert!(!sandbox.path("out").exists());

    sandbox.rungs(&format!("{line} --force")).exits(0).says("Replaced new.toml");
    assert!(!sandbox.rungs(&line).exits(0).mentions("Replaced"));

    sandbox.edit("new.toml", "[bar]", "# mine\n[bar]");
    sandbox.rungs(&line).exits(2).says("exists already");
    sandbox.rungs("calibrate ladder.toml --write ladder.toml").exits(2).says("exists already");
    sandbox
        .rungs("calibrate ladder.toml --write ladder.toml/new.toml")
        .exits(2)
        .says("cannot write");
}

#[test]
fn a_ladder_without_a_range_of_settings_is_refused_before_any_game() {
    let plain = ladder(&[100, 400, 900], "score = 0.6");
    let cases = [
        (plain.replace("nodes = 100", "bot = \"random\""), "", "`random_moves = 1`"),
        (
            plain.replace("nodes = 400", "nodes = 400\ndepth = 2"),
            "",
            "differ in `depth`, and only one has a number",
        ),
        (plain.replace("100", "1000"), "", "weakest first"),
        (
            plain.replace("nodes = 100", "nodes = 900\nname = \"twin\""),
            "",
            "no number that differs",
        ),
        (plain.clone(), "--dial depth", "a dial is a number that"),
        (plain.clone(), "--dial ndoes", "did you mean `nodes`"),
        (plain.clone(), "--elo 0,30", "cannot be shown to clear the bar"),
        (plain.clone(), "--elo 300", "from 2 to 100 ratings"),
        (plain.clone(), "--rungs 1", "2..=100"),
        (plain.clone(), "--max-games 5", "too small for a first round"),
    ];
    for (text, flags, complaint) in cases {
        let sandbox = Sandbox::with_ladder(&text);
        sandbox.rungs(&format!("{CALIBRATE} {flags}")).exits(2).says(complaint);
        assert!(!sandbox.path("out/search").exists(), "{complaint}");
        assert!(!sandbox.path("new.toml").exists(), "{complaint}");
    }
}
