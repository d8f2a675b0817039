//! Measures the cost of merging a thousand shards, and how many surplus pairs Slurm's waves play.
//! It needs a Unix shell, and 2 GB of temporary space. Memory is read on Linux only.
//!
//! This program also acts as `rungs`, and as a driver that answers at once.

#[path = "support/child.rs"]
mod child;
mod support;

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, thread};

use child::{AS_RUNGS, act_as_rungs};
use serde::Deserialize;
use serde_json::{Value, json};
use support::{Target, compare, medians, timed};

const SHARDS: u64 = 1000;
const GAMES: u64 = 1_000_000;

/// The stronger rung wins two games in three, each of 60 plies.
fn act_as_driver() {
    let moves = "h2e2 ".repeat(59);
    for line in io::stdin().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let [first, second] = ["first", "second"].map(|seat| request[seat]["nodes"].as_u64());
        let luck = request["opening_seed"].as_u64().unwrap() / if first > second { 1 } else { 3 };
        let winner = if (first > second) == luck.is_multiple_of(3) { "second" } else { "first" };
        let (id, moves) = (&request["id"], format!("{moves}{}", request["id"]));
        println!("{}", json!({ "id": id, "winner": winner, "plies": 60, "moves": moves }));
    }
}

fn write_ladder(folder: &Path, bar: &str) {
    let driver = format!("cmd = {:?}, args = ['drive']", env::current_exe().unwrap());
    let rungs = "{ nodes = 1 }, { nodes = 2 }, { nodes = 3 }";
    let ladder = format!("game = 'driver'\ndriver = {{ {driver} }}\nrung = [{rungs}]\n");
    fs::write(folder.join("bench.toml"), format!("{ladder}bar = {{ {bar} }}")).unwrap();
}

/// Runs `rungs` with the usual limit on open files, and returns its peak memory in megabytes. Slurm
/// commands go to the mock from the tests.
fn rungs(folder: &Path, arguments: &str) -> f64 {
    let line = format!(r#"ulimit -n 1024; PATH="$MOCK:$PATH" exec "$0" {arguments} --quiet"#);
    let mut shell = Command::new("sh");
    shell.args(["-c", &line]).arg(env::current_exe().unwrap()).current_dir(folder);
    shell.env(AS_RUNGS, "1").env("MOCK", folder).env("RUNGS_SLURM_POLL", "0.02");
    let output = shell.output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{stderr}");
    stderr.split_whitespace().nth_back(1).unwrap().parse::<f64>().unwrap() / 1e3
}

#[derive(Deserialize)]
struct Pair<'a> {
    pairing: u64,
    pair: u64,
    seed: u64,
    #[serde(borrow)]
    games: [Game<'a>; 2],
}

#[derive(Deserialize)]
struct Game<'a> {
    scores: [f64; 2],
    plies: u32,
    #[serde(borrow)]
    moves: Cow<'a, str>,
}

/// The baseline: the least work that produces a CSV. It is one pass over the journals, with no
/// checks and no sorting.
fn bare_pass(folder: &Path) {
    let mut csv = csv::Writer::from_path(folder.join("bare.csv")).unwrap();
    let (mut line, mut games) = (String::new(), 0);
    for shard in fs::read_dir(folder.join("all/shards")).unwrap() {
        let mut journal =
            BufReader::new(File::open(shard.unwrap().path().join("journal.txt")).unwrap());
        journal.skip_until(b'\n').unwrap();
        while journal.read_line(&mut line).unwrap() > 0 {
            let it: Pair = serde_json::from_str(&line[9..]).unwrap();
            for Game { scores, plies, moves } in &it.games {
                games += 1;
                csv.serialize((it.pairing, it.pair, games, it.seed, scores, plies, moves)).unwrap();
            }
            line.clear();
        }
    }
    assert_eq!(games, GAMES);
    csv.into_inner().unwrap().sync_data().unwrap();
}

fn merging() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    write_ladder(folder, &format!("score = 0.6, rule = 'observed', games = {}", GAMES / 2));
    let play = |number| {
        rungs(folder, &format!("run bench.toml --shard {number}/{SHARDS} --threads 1 --out all"))
    };
    thread::scope(|scope| {
        for first in [1, 2] {
            scope.spawn(move || (first..=SHARDS).step_by(2).map(play).count());
        }
    });
    let [merge, memory, report, bare, start] = medians(3, || {
        let (memory, merge) = timed(|| rungs(folder, "merge all --out merged"));
        let report = timed(|| rungs(folder, "report merged")).1;
        fs::remove_dir_all(folder.join("merged")).unwrap();
        let start =
            timed(|| rungs(folder, "run bench.toml --shard 1/1 --until 2 --out one --fresh")).1;
        [merge, memory, report, timed(|| bare_pass(folder)).1, start]
    });
    let what = "a million games in 1,000 shards: merge /";
    compare(&format!("{what} a bare pass"), merge, bare, "s", Target::AtMost(5.0));
    compare(&format!("{what} 200 MB"), memory, 200.0, "MB", Target::AtMost(1.0));
    compare("  the same merge / `report` on its result", merge, report, "s", Target::None);
    compare("  a shard of one pair a step / the same merge", start, merge, "s", Target::None);
}

/// For each step, how many pairs the waves were assigned and how many the verdict needed.
#[cfg(unix)]
fn waves(tasks: u64, seed: u64) -> [[f64; 2]; 2] {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    for name in ["sbatch", "squeue", "scancel", "scontrol"] {
        let mock = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/slurm/mock");
        std::os::unix::fs::symlink(mock, folder.join(name)).unwrap();
    }
    write_ladder(folder, "score = 0.63, max_games = 100000");
    rungs(folder, &format!("run bench.toml --slurm {tasks} --seed {seed} --out out"));
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let summary: Value = serde_json::from_str(&read("out/summary.json")).unwrap();
    let orders: Vec<Value> = read("orders").lines().flat_map(serde_json::from_str).collect();
    [0, 1].map(|step| {
        let pairs = |task: &Value| {
            let [start, end] =
                ["start", "end"].map(|key| task["pairs"][step][key].as_u64().unwrap());
            end.saturating_sub(start).div_ceil(task["stride"].as_u64().unwrap())
        };
        let tasks = orders.iter().flat_map(|order| order["tasks"].as_array().unwrap());
        [
            tasks.map(pairs).sum::<u64>() as f64,
            summary["pairings"][step]["games"].as_f64().unwrap() / 2.0,
        ]
    })
}

fn main() -> ExitCode {
    if env::args().nth(1).as_deref() == Some("drive") {
        act_as_driver();
        return ExitCode::SUCCESS;
    } else if env::var_os(AS_RUNGS).is_some() {
        return act_as_rungs();
    }
    #[cfg(unix)]
    {
        let steps: Vec<[f64; 2]> =
            (1..=12).flat_map(|seed| waves(1 + seed % 4 * 5, seed)).collect();
        let [played, needed] =
            steps.iter().max_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1]))).unwrap();
        compare(
            "waves, the worst of 24 steps: played / needed",
            *played,
            *needed,
            "pairs",
            Target::AtMost(2.0),
        );
        let [played, needed] =
            [0, 1].map(|at| steps.iter().map(|step| step[at]).sum::<f64>() / 24.0);
        compare("  their mean", played, needed, "pairs", Target::None);
    }
    merging();
    ExitCode::SUCCESS
}
