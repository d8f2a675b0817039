//! The run folder: resuming, extending, refusing, reporting and replaying.

use std::fs;
use std::num::NonZeroUsize;

use rungs::{Ladder, RunOptions};

use crate::support::{OUTPUTS, Sandbox, ladder, source};

const RUN: &str = "run ladder.toml --out out";

/// A sandbox whose ladder has passed, in the folder `out`.
fn passed() -> Sandbox {
    let sandbox = Sandbox::with_ladder(&ladder(&[10, 100, 600], "score = 0.6"));
    sandbox.rungs(RUN).exits(0);
    sandbox
}

/// The bytes before the JSON in a line of the journal: the checksum and a space.
const CHECKSUM_LENGTH: usize = 9;

/// Changes one line of the journal, and gives it the right checksum.
fn forge(sandbox: &Sandbox, line: usize, old: &str, new: &str) {
    let journal = sandbox.read("out/journal.txt");
    let sound = journal.lines().nth(line).unwrap();
    let json = sound[CHECKSUM_LENGTH..].replacen(old, new, 1);
    assert_ne!(json, sound[CHECKSUM_LENGTH..]);
    let forged = format!("{:08x} {json}", crc32fast::hash(json.as_bytes()));
    sandbox.edit("out/journal.txt", sound, &forged);
}

#[test]
fn the_same_command_again_plays_nothing_and_says_so() {
    let sandbox = passed();
    let outputs = sandbox.outputs("out");
    let journal = sandbox.read("out/journal.txt");
    sandbox.rungs(RUN).exits(0).says("Nothing new was played");
    assert!(sandbox.outputs("out") == outputs);
    assert!(sandbox.read("out/journal.txt") == journal);
}

#[test]
fn a_larger_cap_extends_the_same_run_and_a_smaller_one_loses_nothing() {
    let sandbox =
        Sandbox::with_ladder(&ladder(&[100, 200], "score = 0.55\nmin_games = 2\nmax_games = 10"));
    sandbox.rungs("run ladder.toml").exits(3).says("more games should decide: set `max_games =");
    sandbox.edit("ladder.toml", "max_games = 10", "max_games = 2000");
    sandbox.rungs("run ladder.toml").exits(0).says("Resuming after 10 games");
    sandbox.rungs("run ladder.toml --max-games 10").exits(3).says("Nothing new was played");
    sandbox.rungs("run ladder.toml").exits(0).says("Nothing new was played");
    let folders: Vec<_> = fs::read_dir(sandbox.path("results/ladder")).unwrap().collect();
    assert_eq!(folders.len(), 1);
    sandbox.rungs(RUN).exits(0);
    let extended = format!("results/ladder/{}", folders[0].as_ref().unwrap().file_name().display());
    assert!(sandbox.outputs(&extended) == sandbox.outputs("out"));
}

#[test]
fn a_journal_cut_at_any_byte_resumes() {
    let text = ladder(&[1, 2, 3], "score = 0.6\nrule = 'observed'\ngames = 2");
    let sandbox = Sandbox::with_ladder(&format!("{text}[rules]\nno_capture_plies = 2"));
    let ladder = Ladder::load(sandbox.path("ladder.toml")).unwrap();
    let mut options = RunOptions::default();
    options.out = Some(sandbox.path("out"));
    options.threads = Some(NonZeroUsize::MIN);
    ladder.run(&options).unwrap();
    let outputs = sandbox.outputs("out");
    let journal = sandbox.read("out/journal.txt");
    for cut in 0..=journal.len() {
        sandbox.write("out/journal.txt", &journal[..cut]);
        // The first line is the header.
        let whole_pairs = journal[..cut].matches('\n').count().saturating_sub(1) as u64;
        assert_eq!(ladder.run(&options).unwrap().new_games, 4 - 2 * whole_pairs, "cut at {cut}");
        assert!(sandbox.outputs("out") == outputs, "cut at {cut}");
        assert!(sandbox.read("out/journal.txt") == journal, "cut at {cut}");
    }
}

#[test]
fn damage_before_the_last_line_is_named_and_left_alone() {
    let sandbox = passed();
    let outputs = sandbox.outputs("out");
    let journal = sandbox.read("out/journal.txt");
    let lines: Vec<&str> = journal.split_inclusive('\n').collect();
    let flipped = journal.replacen(lines[4], &lines[4].replacen("plies", "plied", 1), 1);
    let repeated = journal.replacen(lines[3], &lines[3].repeat(2), 1);
    for (damaged, how) in [(flipped, "its checksum"), (repeated, "a pair is repeated")] {
        sandbox.write("out/journal.txt", &damaged);
        for command in [RUN, "report out", "replay out"] {
            sandbox
                .rungs(command)
                .exits(2)
                .says(&format!("journal.txt is damaged at line 5: {how}"));
        }
        assert!(sandbox.read("out/journal.txt") == damaged);
    }
    // The fix that the message gives.
    sandbox.write("out/journal.txt", lines[..4].concat());
    sandbox.rungs(RUN).exits(0).says("Resuming after 6 games");
    assert!(sandbox.outputs("out") == outputs);
}

#[test]
fn different_settings_are_refused_with_the_differences_and_fresh_keeps_the_old_run() {
    let sandbox = passed();
    let before = sandbox.outputs("out");
    sandbox.edit("ladder.toml", "nodes = 600", "nodes = 100\nname = 'weakened'");
    sandbox.rungs(RUN).exits(2).says("players[2].nodes was 600, now 100");
    assert!(sandbox.outputs("out") == before);
    sandbox.rungs(&format!("{RUN} --fresh")).exits(1).says("The old run is now in out/earlier/1");
    assert!(sandbox.outputs("out/earlier/1") == before);
    sandbox.rungs("replay out/earlier/1").exits(0);
}

#[test]
fn a_changed_file_counts_as_changed_settings() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/data/format-1"), ".");
    sandbox.rungs(RUN);
    for (file, old, new, what) in [
        ("points.json", "600", "60", "piece_points"),
        ("book.txt", "h2e2", "h2d2", "openings.digest"),
    ] {
        sandbox.edit(file, old, new);
        sandbox.rungs(RUN).exits(2).says("different settings").says(what);
    }
}

#[test]
fn after_a_new_build_a_change_in_any_one_game_is_found() {
    let sandbox = passed();
    let manifest = sandbox.read("out/manifest.json").replace("\"build\": \"", "\"build\": \"old-");
    sandbox.write("out/manifest.json", &manifest);
    sandbox.rungs(RUN).exits(0).says("Another build played this run");
    assert!(!sandbox.rungs(RUN).mentions("Another build"));

    sandbox.write("out/manifest.json", &manifest);
    forge(&sandbox, 20, "\"moves\":\"", "\"moves\":\"a0a0 ");
    for _ in 0..2 {
        sandbox.rungs(RUN).exits(2).says("a player has changed").says("ply 1 was a0a0");
    }
    sandbox.rungs("replay out").exits(1).says("does not replay");
}

#[test]
fn a_bar_set_after_the_games_is_pointed_out_until_the_seed_changes() {
    let warning = "not declared beforehand";
    let sandbox = Sandbox::with_ladder(&ladder(&[60, 100], "score = 0.99"));
    sandbox.write("first.toml", format!("name = 'ladder'\n{}", sandbox.read("ladder.toml")));
    assert!(!sandbox.rungs("run ladder.toml").exits(1).mentions(warning));
    sandbox.edit("ladder.toml", "0.99", "0.4");
    for flags in ["", "", "--fresh"] {
        sandbox
            .rungs(&format!("run ladder.toml {flags}"))
            .exits(0)
            .says(warning)
            .says("at least 99%");
    }
    assert!(!sandbox.rungs("run ladder.toml --seed 2").exits(0).mentions(warning));
    assert!(!sandbox.rungs("run first.toml --fresh").exits(1).mentions(warning));

    sandbox.rungs("run first.toml --out out").exits(1);
    sandbox.rungs(&format!("{RUN} --fresh")).exits(0).says(warning);
    assert!(sandbox.read("out/manifest.json").contains("0.99"));
    sandbox.rungs("report out").exits(0).says(warning);
}

#[test]
fn files_from_outside_the_run_are_never_trusted_or_overwritten() {
    let sandbox = passed();
    sandbox.copy(&sandbox.path("out"), "bare");
    fs::remove_file(sandbox.path("bare/journal.txt")).unwrap();
    for line in ["report bare", "run ladder.toml --out bare"] {
        sandbox.rungs(line).exits(2).says("has results but no journal.txt");
    }
    assert!(sandbox.outputs("bare") == sandbox.outputs("out"));

    sandbox.write("mine/games.csv", "precious");
    sandbox.rungs("run ladder.toml --out mine").exits(2).says("holds a games.csv but no manifest");
    assert_eq!(sandbox.read("mine/games.csv"), "precious");

    // Both errors advise `--fresh`, which keeps the files.
    for folder in ["bare", "mine"] {
        sandbox.rungs(&format!("run ladder.toml --out {folder} --fresh")).exits(0);
    }
    assert!(sandbox.outputs("bare/earlier/1") == sandbox.outputs("out"));
    assert_eq!(sandbox.read("mine/earlier/1/games.csv"), "precious");

    sandbox.rungs("run ladder.toml --out other --seed 2").exits(0);
    sandbox.write("other/journal.txt", sandbox.read("out/journal.txt"));
    sandbox.rungs("report other").exits(2).says("belongs to another run");

    forge(&sandbox, 0, "\"format\":2", "\"format\":9");
    sandbox.rungs("report out").exits(2).says("this journal has format 9");
    sandbox.edit("out/manifest.json", "\"score\": 0.6", "\"score\": 0.5");
    sandbox.rungs("report out").exits(2).says("edited after the run began");
    sandbox.edit("out/manifest.json", "\"format\": 2", "\"format\": 9");
    sandbox.rungs(RUN).exits(2).says("this run folder has format 9").says("upgrade rungs");
}

#[test]
fn report_gives_an_unfinished_run_no_verdict() {
    let sandbox = passed();
    let journal = sandbox.read("out/journal.txt");
    for kept in [0, 10] {
        let first_lines: String = journal.split_inclusive('\n').take(kept).collect();
        sandbox.write("out/journal.txt", first_lines);
        let summary = sandbox.rungs("report out --json").exits(3).says("not finished").json();
        assert!(summary["verdict"].is_null() && summary["players"][2]["elo_error"].is_f64());
        sandbox.rungs("report out").says("NO VERDICT");
    }
}

#[test]
fn replay_confirms_every_game_or_shows_one() {
    let sandbox = passed();
    let games = sandbox.rows("out/games.csv");
    sandbox.rungs("replay out").exits(0).says(&format!("All {} games replay", games.len()));
    for number in [1, 2, games.len()] {
        let shown = sandbox.rungs(&format!("replay out --game {number} --json")).exits(0).json();
        for column in ["first", "second", "opening", "winner", "moves"] {
            assert_eq!(shown[column], games[number - 1][column]);
        }
    }
    sandbox.rungs("replay out --game 1").says(&games[0]["moves"]).says("a b c d e f g h i");
    sandbox.rungs("replay out --game 0").exits(2).says(&format!("from 1 to {}", games.len()));
}

/// Asserts that `now` has every field of `stored` with the same value, apart from prose. Later releases
/// may add columns and fields.
fn assert_keeps(stored: &serde_json::Value, now: &serde_json::Value) {
    use serde_json::Value::{Array, Object};
    match (stored, now) {
        (Object(old), Object(_)) => {
            for (key, value) in old {
                let is_prose = key == "advice" || key == "message";
                // The Elo of a few games is stated with more care than format 1 took.
                let is_restated = old.contains_key("pairs") && key.starts_with("elo");
                if !is_prose && !is_restated {
                    assert_keeps(value, &now[key]);
                }
            }
        }
        (Array(old), Array(new)) if old.len() == new.len() => {
            for (old, new) in old.iter().zip(new) {
                assert_keeps(old, new);
            }
        }
        _ => assert_eq!(stored, now),
    }
}

#[test]
fn a_format_1_folder_opens_with_nothing_lost() {
    let sandbox = Sandbox::new();
    Ladder::load(source("tests/data/format-1/ladder.toml")).unwrap();
    sandbox.copy(&source("tests/data/format-1/run"), "stored");
    sandbox.copy(&sandbox.path("stored"), "out");
    for name in OUTPUTS {
        fs::remove_file(sandbox.path("out").join(name)).unwrap();
    }
    let mut summary = sandbox.rungs("report out --json").json();
    let new_warning = summary["warnings"].as_array_mut().unwrap().remove(0);
    assert_eq!(new_warning["code"], "book-in-order");
    assert_keeps(&serde_json::from_str(&sandbox.read("stored/summary.json")).unwrap(), &summary);
    for file in ["games.csv", "pairings.csv"] {
        let stored = sandbox.rows(&format!("stored/{file}"));
        let now = sandbox.rows(&format!("out/{file}"));
        assert_keeps(&serde_json::json!(stored), &serde_json::json!(now));
    }
    sandbox.rungs("replay out --game 3").exits(0);
}

#[test]
fn a_run_replays_without_its_original_input_files() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/data/format-1"), "in");
    sandbox.rungs("run in/ladder.toml --out out");
    fs::remove_dir_all(sandbox.path("in")).unwrap();
    sandbox.rungs("replay out").exits(0);
}

#[test]
fn format_1_resumes_and_only_its_new_games_have_move_data() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/data/format-1"), ".");
    sandbox.copy(&source("tests/data/format-1/run"), "out");
    let journal = sandbox.read("out/journal.txt");
    let lines: Vec<&str> = journal.split_inclusive('\n').collect();
    sandbox.write("out/journal.txt", lines[..lines.len() - 1].concat());
    // Its rungs are of different bots, so by default they would meet every rung below.
    sandbox.rungs(RUN).exits(2).says("`opponents = \"next\"` under [bar]").says("--fresh");
    sandbox.edit("ladder.toml", "[bar]", "[bar]\nopponents = \"next\"");
    let whole = sandbox.rungs("run ladder.toml --out whole");
    assert_eq!(sandbox.rungs(RUN).says("Resuming after").status, whole.status);
    assert!(sandbox.outputs("out") == sandbox.outputs("whole"));
    let has_move_data = |number: usize| {
        let game = sandbox.rungs(&format!("replay out --game {number} --json")).exits(0).json();
        game["move_data"][0]["nodes"].is_u64()
    };
    let games = 1..=sandbox.rows("out/games.csv").len();
    assert_eq!(games.filter(|&number| has_move_data(number)).count(), 2);
}

#[test]
fn run_folders_of_format_2_open() {
    let sandbox = Sandbox::new();
    for (name, status) in [("seats-2", 3), ("referee-2", 0)] {
        sandbox.copy(&source(&format!("tests/data/{name}")), name);
        let file = format!("{name}/games.csv");
        let stored = sandbox.read(&file);
        fs::remove_file(sandbox.path(&file)).unwrap();
        sandbox.rungs(&format!("report {name}")).exits(status);
        assert_eq!(sandbox.read(&file), stored);
    }
}
