//! Measures the cost of merging a thousand shards, and how many surplus pairs Slurm's waves play.
//! It needs a Unix shell, and 2 GB of temporary space. Memory is read on Linux only.
//!
//! This program also acts as `rungs`, and as a driver that answers at once.

#[path = "support/child.rs"]
mod child;
mod support;

use std::borrow::Cow;
use std::env;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Command, ExitCode};

use child::{AS_RUNGS, act_as_rungs, peak_megabytes};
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
        let first_is_stronger =
            request["first"]["nodes"].as_u64() > request["second"]["nodes"].as_u64();

        // The two games of a pair share a seed, so each takes its luck from another digit in base 3.
        let seed = request["opening_seed"].as_u64().unwrap();
        let luck = if first_is_stronger { seed } else { seed / 3 };
        let stronger_wins = !luck.is_multiple_of(3);
        let winner = if first_is_stronger == stronger_wins { "first" } else { "second" };

        let id = &request["id"];
        let moves = format!("{moves}{id}");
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
    peak_megabytes(&stderr)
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
    let mut line = String::new();
    let mut games = 0;
    for shard in fs::read_dir(folder.join("all/shards")).unwrap() {
        let path = shard.unwrap().path().join("journal.txt");
        let mut journal = BufReader::new(File::open(path).unwrap());
        journal.skip_until(b'\n').unwrap();
        while journal.read_line(&mut line).unwrap() > 0 {
            let (_checksum, json) = line.split_once(' ').unwrap();
            let pair: Pair = serde_json::from_str(json).unwrap();
            for Game { scores, plies, moves } in &pair.games {
                games += 1;
                csv.serialize((pair.pairing, pair.pair, games, pair.seed, scores, plies, moves))
                    .unwrap();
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
    support::for_each_seed(1..SHARDS + 1, |number| {
        rungs(folder, &format!("run bench.toml --shard {number}/{SHARDS} --threads 1 --out all"));
    });

    let [merge, memory, report, bare, start] = medians(3, || {
        let (memory, merge) = timed(|| rungs(folder, "merge all --out merged"));
        let (_, report) = timed(|| rungs(folder, "report merged"));
        fs::remove_dir_all(folder.join("merged")).unwrap();
        let (_, start) =
            timed(|| rungs(folder, "run bench.toml --shard 1/1 --until 2 --out one --fresh"));
        let ((), bare) = timed(|| bare_pass(folder));
        [merge, memory, report, bare, start]
    });

    let what = "a million games in 1,000 shards: merge /";
    compare(&format!("{what} a bare pass"), merge, bare, "s", Target::AtMost(5.0));
    compare(&format!("{what} 200 MB"), memory, 200.0, "MB", Target::AtMost(1.0));
    compare("  the same merge / `report` on its result", merge, report, "s", Target::None);
    compare("  a shard of one pair a step / the same merge", start, merge, "s", Target::None);
}

/// How many pairs of one step the waves were assigned, and how many its verdict needed.
#[cfg(unix)]
struct StepPairs {
    played: f64,
    needed: f64,
}

/// How many pairs of a `step` one `task` of a job's request has.
#[cfg(unix)]
fn pairs_of_task(task: &Value, step: usize) -> u64 {
    let start = task["pairs"][step]["start"].as_u64().unwrap();
    let end = task["pairs"][step]["end"].as_u64().unwrap();
    end.saturating_sub(start).div_ceil(task["stride"].as_u64().unwrap())
}

/// Plays the ladder on the mock Slurm, and counts the pairs of its two steps.
#[cfg(unix)]
fn play_in_waves(tasks: u64, seed: u64) -> [StepPairs; 2] {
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
        let tasks = orders.iter().flat_map(|order| order["tasks"].as_array().unwrap());
        let played: u64 = tasks.map(|task| pairs_of_task(task, step)).sum();
        let games = summary["pairings"][step]["games"].as_f64().unwrap();
        StepPairs { played: played as f64, needed: games / 2.0 }
    })
}

#[cfg(unix)]
fn surplus_of_waves() {
    let mut steps = Vec::new();
    for seed in 1..=12 {
        let tasks = 1 + seed % 4 * 5;
        steps.extend(play_in_waves(tasks, seed));
    }

    let surplus = |step: &StepPairs| step.played / step.needed;
    let worst = steps.iter().max_by(|one, two| surplus(one).total_cmp(&surplus(two))).unwrap();
    let what = "waves, the worst of 24 steps: played / needed";
    compare(what, worst.played, worst.needed, "pairs", Target::AtMost(2.0));

    let mean_played = steps.iter().map(|step| step.played).sum::<f64>() / steps.len() as f64;
    let mean_needed = steps.iter().map(|step| step.needed).sum::<f64>() / steps.len() as f64;
    compare("  their mean", mean_played, mean_needed, "pairs", Target::None);
}

fn main() -> ExitCode {
    if env::args().nth(1).as_deref() == Some("drive") {
        act_as_driver();
        return ExitCode::SUCCESS;
    }
    if env::var_os(AS_RUNGS).is_some() {
        return act_as_rungs();
    }
    #[cfg(unix)]
    surplus_of_waves();
    merging();
    ExitCode::SUCCESS
}
