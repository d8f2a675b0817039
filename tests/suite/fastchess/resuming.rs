//! After a kill or a full disk, a resumed tournament's files hold each game once, whole.

use std::fs;
use std::process::Command;

use regex_lite::Regex;

use super::{BOTS, finished, with_bot};
use crate::engines::{RUNGS, script};
use crate::support::{Ran, Sandbox, source};

const FILES: &str = "-srand 1 -maxmoves 2 -pgnout file=games.pgn min=true -epdout file=ends.epd";

const RESUME: &str = "fastchess -config file=config.json";

/// The PGN without its dates, and the EPD.
fn files(sandbox: &Sandbox) -> [String; 2] {
    let dates = Regex::new(r"\[Date .*").unwrap();
    [dates.replace_all(&sandbox.read("games.pgn"), "").into_owned(), sandbox.read("ends.epd")]
}

/// The files of a tournament of this many rounds that nothing disturbs.
fn undisturbed(rounds: u32) -> [String; 2] {
    let sandbox = with_bot(Sandbox::new());
    sandbox.rungs(&format!("fastchess {BOTS} {FILES} -rounds {rounds}")).exits(0);
    files(&sandbox)
}

/// A tournament of three rounds that was killed in its fourth game.
fn killed() -> Sandbox {
    let sandbox = with_bot(Sandbox::new());
    let body = r#"while read -r line; do
  if [ ! -e killed ] && [ "$(cat ends.epd | wc -l)" -eq 3 ]; then touch killed; kill -9 $PPID; fi
  echo "$line"
done | "$rungs" engine --game chess"#;
    script(&sandbox, "bot", body);
    let ran = sandbox.rungs(&format!("fastchess {BOTS} {FILES} -rounds 3"));
    assert_eq!((ran.status, finished(&ran).len()), (None, 3));
    sandbox
}

#[test]
fn a_kill_at_any_moment_leaves_no_game_twice_or_torn() {
    let whole = undisturbed(3);
    let sandbox = killed();
    let [config, pgn, epd] =
        ["config.json", "games.pgn", "ends.epd"].map(|name| sandbox.read(name));
    let last_game = pgn.rfind("[Event").unwrap();
    let last_line = epd.trim_end().rfind('\n').unwrap() + 1;

    for (pgn_length, epd_length) in [
        (pgn.len(), epd.len()),
        (pgn.len(), epd.len() - 9),
        (last_game + 30, last_line),
        (last_game, last_line),
    ] {
        sandbox.write("config.json", &config);
        sandbox.write("games.pgn", &pgn[..pgn_length]);
        sandbox.write("ends.epd", &epd[..epd_length]);
        assert_eq!(finished(&sandbox.rungs(RESUME).exits(0)).len(), 3);
        assert_eq!(files(&sandbox), whole, "{pgn_length} {epd_length}");
    }
}

#[test]
fn games_that_another_run_has_appended_since_are_kept() {
    let sandbox = killed();
    let shared = sandbox.read("games.pgn") + "[Event \"Another\"]\n\n1. e4 *";
    sandbox.write("games.pgn", &shared);
    sandbox.rungs(RESUME).exits(0);
    let pgn = sandbox.read("games.pgn");
    assert!(pgn.starts_with(&(shared + "\n[Event ")));
    assert_eq!(pgn.matches("[Event ").count(), 7);
}

#[test]
fn a_full_disk_leaves_whole_games_and_the_rest_follow() {
    let whole = undisturbed(7);
    // The limits are in blocks of 512 bytes. The lower one is too low for the config with a game in it.
    for (blocks, signal) in [(2, "''"), (4, "''"), (4, "-")] {
        let sandbox = with_bot(Sandbox::new());
        let limited = format!(
            "trap {signal} XFSZ; ulimit -c 0; ulimit -f {blocks}; exec \"$0\" fastchess {BOTS} {FILES} -rounds 7"
        );
        let mut command = Command::new("sh");
        command.args(["-c", &limited, RUNGS]).current_dir(sandbox.path(""));
        let stopped = Ran::from(command.output().unwrap());
        assert!((1..14).contains(&finished(&stopped).len()), "{stopped:?}");

        sandbox.rungs(RESUME).exits(0);
        assert_eq!(files(&sandbox), whole, "{blocks} {signal}");
    }
}

#[test]
fn a_config_that_fastchess_wrote_is_resumed_and_stays_fit_for_fastchess() {
    let sandbox = with_bot(Sandbox::new());
    let saved = fs::read_to_string(source("tests/data/fastchess/config.json")).unwrap();
    sandbox.write("config.json", &saved);
    let resumed = sandbox.rungs(&format!("{RESUME} -rounds 3 -maxmoves 1")).exits(0);
    assert!(finished(&resumed)[0].starts_with("Finished game 5 (a vs b)"));
    resumed
        .says("Results of a vs b (9 nodes - 40/600+0.25, ")
        .says("Games: 6, Wins: 0, Losses: 1, Draws: 5,")
        .says("Ptnml(0-2): [0, 1, 2, 0, 0]");
    assert_eq!(sandbox.read("games.pgn").matches(", n=").count(), 4);

    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    let rewritten = json(&sandbox.read("config.json"));
    assert_eq!(rewritten["engines"], json(&saved)["engines"]);
    assert_eq!(rewritten["stats"]["a vs b"]["draws"], 5);
    assert_eq!(finished(&sandbox.rungs(&format!("{RESUME} -rounds 4")).exits(0)).len(), 2);

    sandbox.write("config.json", saved.replace("\"rounds\"", "\"laps\""));
    sandbox.rungs(RESUME).exits(1).says("fastchess wrote this -config file").says("rounds");
}
