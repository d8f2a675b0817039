//! Tunings of engines, whose processes take new values from game to game.

use std::collections::BTreeSet;

use crate::engines::script;
use crate::support::Sandbox;

/// Our chess bot with the option `Effort`, which is its budget. `set` is the shell code that takes
/// that option's `$value`.
fn sandbox_with_engine(set: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let body = format!(
        r#"exec 3>&1
while read -r line; do
  value=${{line##* }}
  case $line in
    uci) echo 'option name Effort type spin default 20 min 1 max 120
option name Idle Knob type spin default 5 min 0 max 9
option name Bold type check default true' >&3; echo uci;;
    'setoption name Effort'*) {set};;
    setoption*) ;;
    go*) [ "$effort" = fail ] && echo 'bestmove a1a1' >&3 || echo "go nodes ${{effort:-20}}";;
    *) echo "$line";;
  esac
done | "$rungs" engine --game chess"#
    );
    script(&sandbox, "engine", &body);
    sandbox
}

const TUNE: &str = "tune --game chess --max-moves 2 --max-games 2 --engine cmd=./engine nodes=1";

/// The lines of the journal of a short tuning, each of which has a digest of a pair's moves.
fn journal(sandbox: &Sandbox, words: &str) -> BTreeSet<String> {
    let ran = sandbox.rungs(&format!("{TUNE} {words} --param effort --games 24 --out out --fresh"));
    assert!(matches!(ran.status, Some(1 | 3)), "{ran:?}");
    sandbox.read("out/tuning/journal.txt").lines().map(String::from).collect()
}

#[test]
fn live_engines_play_as_new_ones_do_and_one_that_cannot_is_restarted() {
    let sandbox = sandbox_with_engine("effort=$value");
    let of_live = journal(&sandbox, "--threads 2");
    assert_eq!(of_live.len(), 12);
    // The test of live engines takes up to 16 new ones. New ones for each of the 24 games would be 48 more.
    assert!(sandbox.read("pids").lines().count() < 16 + 16);
    assert!(sandbox.read("out/tuning/settings.json").contains("\"restarts\": false"));
    assert_eq!(journal(&sandbox, "restart=on --threads 1"), of_live);

    let reads_once = sandbox_with_engine("effort=${effort:-$value}");
    assert_eq!(journal(&reads_once, "--threads 2"), of_live);
    assert!(reads_once.read("out/tuning/settings.json").contains("\"restarts\": true"));
}

#[test]
fn options_are_checked_against_those_that_the_engine_declares() {
    let sandbox = sandbox_with_engine("effort=$value");
    for (line, message, place) in [
        ("Efort, int, 20, 1, 50", "did you mean `Effort`", "p.txt:1:1"),
        ("Effort, int, 20, 1, 500", "range for it is 1 to 120", "p.txt:1:21"),
        ("Effort, float, 20, 1, 50", "only whole numbers", "p.txt:1:9"),
        ("Bold, int, 1, 0, 1", "is not a number", "p.txt:1:1"),
    ] {
        sandbox.write("p.txt", line);
        sandbox
            .rungs(&format!("{TUNE} --params p.txt --games 2"))
            .exits(2)
            .says(message)
            .says(place);
    }

    let command = format!("{TUNE} option.effort=30 --param effort 'idle knob' --games 4 --json");
    let tuning = &sandbox.rungs(&command).json()["tuning"];
    assert_eq!(tuning["start"], serde_json::json!({ "Effort": 30, "Idle Knob": 5 }));
    assert_eq!(tuning["changed_no_move"], serde_json::json!(["Idle Knob"]));
}

#[test]
fn the_confirmation_plays_no_opening_of_the_tuning() {
    // The engine fails with a large effort, which moves the value away from its start.
    let sandbox = sandbox_with_engine("effort=$value; [ $value -le 22 ] || effort=fail");
    let first_moves = ["a3", "b3", "c3", "d3", "e3", "f3"];
    sandbox.write("book.pgn", first_moves.map(|mv| format!("1. {mv} *\n\n")).concat());
    let command = TUNE.replace("--max-games 2", "--max-games 20");
    sandbox.rungs(&format!("{command} --openings book.pgn --param Effort --games 20 --log log"));

    let log = sandbox.read("log");
    let played_by = |name: &str| -> BTreeSet<&str> {
        let is_played = |mv: &&str| {
            let start = format!("startpos moves {}2{mv}", &mv[..1]);
            log.lines().any(|line| line.contains(name) && line.contains(&start))
        };
        first_moves.into_iter().filter(is_played).collect()
    };
    assert_eq!([played_by("plus").len(), played_by("tuned").len()], [3, 3]);
    assert!(played_by("plus").is_disjoint(&played_by("tuned")));
}

#[test]
#[ignore = "needs Toga II"]
fn toga_is_restarted_since_it_keeps_evaluations_made_at_earlier_values() {
    let sandbox = Sandbox::new();
    let journal = |words: &str| -> BTreeSet<String> {
        let line = format!(
            "tune --game chess --max-moves 10 --engine cmd=toga2 depth=2 option.Hash=4 {words} \
             --param material 'Piece Activity' 'Toga Rook Pawn Endgame Penalty' --games 8 --max-games 2 \
             --out out --fresh"
        );
        sandbox.rungs(&line).says("in 24 games each: `Toga Rook Pawn Endgame Penalty`.");
        sandbox.read("out/tuning/journal.txt").lines().map(String::from).collect()
    };
    let of_new = journal("restart=on --threads 1");
    assert_eq!(journal("--threads 2"), of_new);
    assert!(sandbox.read("out/tuning/settings.json").contains("\"restarts\": true"));
}
