//! Plays GNU Go against KataGo on 9x9, and checks our winners against the engines' own.
//!
//! Each counted game of `games.csv` is replayed into fresh engines, with none of this crate's code,
//! and both are asked for their `final_score`. It needs `gnugo` and `katago` on PATH, and a network
//! in `RUNGS_KATAGO_MODEL`. `RUNGS_GO_OUT` may name a folder in which to keep the run.

mod peer;

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use peer::Peer;

const GAMES: usize = 200;
const SIZE: &str = "9";
const KOMI: &str = "7.5";

type Row = BTreeMap<String, String>;

/// A program and its arguments.
type CommandLine = Vec<String>;

/// GNU Go may not resign, so that every game is counted. KataGo's example settings do not either.
fn engines() -> [CommandLine; 2] {
    let model = env::var("RUNGS_KATAGO_MODEL").expect("RUNGS_KATAGO_MODEL names a network");
    let config = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/katago.cfg");
    let gnu_go = ["gnugo", "--mode", "gtp", "--chinese-rules", "--never-resign", "--level", "1"];
    let katago = ["katago", "gtp", "-config", config, "-model", &model];
    [gnu_go.map(String::from).to_vec(), katago.map(String::from).to_vec()]
}

/// Plays the match into `out`, and returns its games.
fn play(engines: &[CommandLine; 2], out: &Path) -> Vec<Row> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
    command.args(["match", "--game", "go", "--threads", "1", "--games", &GAMES.to_string()]);
    command.args(["--rules", &format!("size={SIZE}"), &format!("komi={KOMI}")]);
    for engine in engines {
        let quoted: Vec<String> = engine[1..].iter().map(|word| format!("\"{word}\"")).collect();
        command.args(["--engine", &format!("cmd={}", engine[0])]);
        command.arg(format!("args={}", quoted.join(" ")));
    }
    assert!(command.args(["nodes=1", "--out"]).arg(out).status().unwrap().success());

    let mut games = csv::Reader::from_path(out.join("games.csv")).unwrap();
    games.deserialize().map(Result::unwrap).collect()
}

fn start(engine: &CommandLine) -> Peer {
    let mut peer = Peer::start(Command::new(&engine[0]).args(&engine[1..]).stderr(Stdio::null()));
    // Under these rules KataGo judges the dead stones for itself.
    if engine[0] == "katago" {
        ask(&mut peer, "kata-set-rules chinese");
    }
    peer
}

fn ask(engine: &mut Peer, command: &str) -> String {
    // The blank line that ends the response before this one is passed over.
    let mut response = engine.ask_until(&format!("{command}\n"), "").to_owned();
    while response.trim().is_empty() {
        response = engine.ask_until("", "").to_owned();
    }
    let answer = response.strip_prefix('=').unwrap_or_else(|| panic!("{command}: {response}"));
    answer.trim().to_owned()
}

/// The winner of `game` by the `engine`'s `final_score`, as `games.csv` names winners.
fn winner_by(engine: &mut Peer, game: &Row) -> &'static str {
    for command in [&format!("boardsize {SIZE}"), "clear_board", &format!("komi {KOMI}")] {
        ask(engine, command);
    }
    let moves = game["opening"].split(',').chain(game["moves"].split(' '));
    for (mv, colour) in moves.zip(["black", "white"].into_iter().cycle()) {
        ask(engine, &format!("play {colour} {mv}"));
    }
    let score = ask(engine, "final_score");
    let black_lead: f64 = score.replace("B+", "").replace("W+", "-").parse().unwrap();
    match black_lead.partial_cmp(&0.0).unwrap() {
        Ordering::Greater => "first",
        Ordering::Less => "second",
        Ordering::Equal => "draw",
    }
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let out = env::var_os("RUNGS_GO_OUT").map_or(scratch.path().join("out"), PathBuf::from);
    let engines = engines();
    let games = play(&engines, &out);

    let mut judges = engines.each_ref().map(start);
    let mut endings: BTreeMap<&str, usize> = BTreeMap::new();
    let mut agreed = 0;
    let mut wrong = Vec::new();
    for (number, game) in (1..).zip(&games) {
        *endings.entry(&game["termination"]).or_default() += 1;
        if game["termination"] != "points" {
            continue;
        }
        let [by_gnu_go, by_katago] = judges.each_mut().map(|judge| winner_by(judge, game));
        if by_gnu_go == by_katago {
            agreed += 1;
            if by_gnu_go != game["winner"] {
                wrong.push(number);
            }
        }
    }
    for judge in judges {
        judge.finish();
    }

    let resumed = games.iter().filter(|game| game["moves"].contains("pass pass ")).count();
    println!("endings: {endings:?}, with {resumed} games resumed over dead stones");
    println!("the engines name one winner in {agreed} games, and ours differs in {}", wrong.len());
    assert!(wrong.is_empty(), "games {wrong:?} have the wrong winner");
    assert_eq!(endings.get("points"), Some(&GAMES), "some games were not played out");
}
