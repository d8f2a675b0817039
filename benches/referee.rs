//! Compares a match under an outside referee with a bare loop over the same three processes.
//!
//! This program also acts as the referee and as the bots, which all answer at once.

mod support;

use std::env;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use support::{Target, compare, medians, timed};

const GAMES: usize = 1000;
const PLIES: usize = 60;
const TURN: &str = r#""position":"17","legal_moves":["1","2","3"]"#;

fn answer(is_referee: bool) {
    let mut out = io::stdout().lock();
    for line in io::stdin().lock().lines().map(Result::unwrap) {
        let id = line.split([':', ',']).nth(1).unwrap();
        let fields = match (line.len() - line.rfind('[').unwrap() - 2) / 4 {
            _ if !is_referee => r#""move":"1""#.to_owned(),
            PLIES => r#""scores":[1,0]"#.to_owned(),
            plies => format!(r#""turn":{},{TURN}"#, plies % 2),
        };
        out.write_all(format!("{{\"id\":{id},{fields}}}\n").as_bytes()).unwrap();
    }
}

/// Two writes and two blocking reads a move, and nothing else.
fn bare_loop(games: usize) {
    let mut children = ["bot", "bot", "referee"].map(|role| {
        let mut command = Command::new(env::current_exe().unwrap());
        command.arg(role).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
    });
    let mut pipes = children
        .each_mut()
        .map(|it| (it.stdin.take().unwrap(), BufReader::new(it.stdout.take().unwrap())));
    let mut reply = String::new();
    let mut ask = |at: usize, request: String| {
        pipes[at].0.write_all(request.as_bytes()).unwrap();
        reply.clear();
        assert!(pipes[at].1.read_line(&mut reply).unwrap() > 0);
    };
    for id in 0..games {
        let mut moves = String::new();
        for ply in 0..=PLIES {
            ask(
                2,
                format!(
                    "{{\"id\":{id},\"opening_seed\":123456789012345,\"opening\":null,\"moves\":[{moves}]}}\n"
                ),
            );
            if ply < PLIES {
                ask(
                    ply % 2,
                    format!(
                        "{{\"id\":{id},\"seat\":0,{TURN},\"nodes\":10,\"seed\":123456789012345,\"options\":{{}}}}\n"
                    ),
                );
                moves += if ply == 0 { "\"1\"" } else { ",\"1\"" };
            }
        }
    }
    drop(pipes);
    children.iter_mut().for_each(|child| drop(child.wait()));
}

fn play_match(threads: usize) {
    let (folder, this) =
        (tempfile::tempdir().unwrap(), format!("cmd={}", env::current_exe().unwrap().display()));
    let line = format!(
        "match --json --quiet --games {GAMES} --threads {threads} --engine nodes=10 --engine nodes=20"
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
    command.args(line.split(' ')).args([
        "--referee",
        &this,
        "args=referee",
        "--each",
        &this,
        "args=bot",
    ]);
    let summary: serde_json::Value =
        serde_json::from_slice(&command.current_dir(&folder).output().unwrap().stdout).unwrap();
    assert_eq!(summary["pairings"][0]["endings"]["points"], GAMES);
}

fn main() {
    if let Some(role @ ("bot" | "referee")) = env::args().nth(1).as_deref() {
        return answer(role == "referee");
    }
    for threads in [1, 2] {
        let bare = || {
            std::thread::scope(|scope| {
                (0..threads).for_each(|_| drop(scope.spawn(|| bare_loop(GAMES / threads))))
            });
        };
        let [ours, bare] = medians(5, || [timed(|| play_match(threads)).1, timed(bare).1]);
        let what = format!("60,000 moves, --threads {threads}: a match / a bare loop");
        compare(&what, ours, bare, "s", Target::AtMost(1.5));
    }
}
