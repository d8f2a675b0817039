//! Compares a match under an outside referee with a bare loop over the same three processes.
//!
//! This program also acts as the referee and as the bots, which all answer at once.

mod peer;
mod support;

use std::io::{self, BufRead, Write};
use std::process::Command;
use std::{env, thread};

use peer::Peer;
use support::{Target, compare, medians, timed};

const GAMES: usize = 1000;
const PLIES: usize = 60;

/// The fields that describe a position, which never changes.
const POSITION: &str = r#""position":"17","legal_moves":["1","2","3"]"#;

/// Answers each request on stdin with its id and with the fields that `fields_for` gives.
fn serve(fields_for: impl Fn(&str) -> String) {
    let mut out = io::stdout().lock();
    for request in io::stdin().lock().lines().map(Result::unwrap) {
        let id = request.split([':', ',']).nth(1).unwrap();
        let fields = fields_for(&request);
        out.write_all(format!("{{\"id\":{id},{fields}}}\n").as_bytes()).unwrap();
    }
}

fn referee_fields(request: &str) -> String {
    // The request ends in its list of moves. Each takes four characters: `"1"`, and a comma or the
    // closing bracket.
    let list_length = request.len() - request.rfind('[').unwrap() - "[}".len();
    let plies = list_length / 4;
    if plies == PLIES {
        r#""scores":[1,0]"#.to_owned()
    } else {
        format!(r#""turn":{},{POSITION}"#, plies % 2)
    }
}

/// Plays `games` with two writes and two blocking reads a move, and nothing else.
fn bare_loop(games: usize) {
    let start = |role| Peer::start(Command::new(env::current_exe().unwrap()).arg(role));
    let mut bots = [start("bot"), start("bot")];
    let mut referee = start("referee");
    for id in 0..games {
        let mut moves = String::new();
        for ply in 0..=PLIES {
            let request = format!(
                "{{\"id\":{id},\"opening_seed\":123456789012345,\"opening\":null,\
                 \"moves\":[{moves}]}}\n"
            );
            referee.ask_until(&request, "{");
            if ply < PLIES {
                let request = format!(
                    "{{\"id\":{id},\"seat\":0,{POSITION},\"nodes\":10,\"seed\":123456789012345,\
                     \"options\":{{}}}}\n"
                );
                bots[ply % 2].ask_until(&request, "{");
                moves += if ply == 0 { "\"1\"" } else { ",\"1\"" };
            }
        }
    }
    for bot in bots {
        bot.finish();
    }
    referee.finish();
}

fn bare_loops(threads: usize) {
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| bare_loop(GAMES / threads));
        }
    });
}

fn play_match(threads: usize) {
    let folder = tempfile::tempdir().unwrap();
    let this_program = format!("cmd={}", env::current_exe().unwrap().display());
    let flags = format!("--json --quiet --games {GAMES} --threads {threads}");
    let output = Command::new(env!("CARGO_BIN_EXE_rungs"))
        .arg("match")
        .args(flags.split(' '))
        .args(["--engine", "nodes=10", "--engine", "nodes=20"])
        .args(["--referee", &this_program, "args=referee"])
        .args(["--each", &this_program, "args=bot"])
        .current_dir(&folder)
        .output()
        .unwrap();
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(summary["pairings"][0]["endings"]["points"], GAMES);
}

fn measure() {
    for threads in [1, 2] {
        let [ours, bare] = medians(5, || {
            let ((), ours) = timed(|| play_match(threads));
            let ((), bare) = timed(|| bare_loops(threads));
            [ours, bare]
        });
        let what = format!("60,000 moves, --threads {threads}: a match / a bare loop");
        compare(&what, ours, bare, "s", Target::AtMost(1.5));
    }
}

fn main() {
    match env::args().nth(1).as_deref() {
        Some("referee") => serve(referee_fields),
        Some("bot") => serve(|_| r#""move":"1""#.to_owned()),
        _ => measure(),
    }
}
