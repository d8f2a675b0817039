//! Measures how busy the workers stay while one game is very slow, and when there are many players.
//!
//! This program also acts as the driver. The times include writing the journals and the outputs.

mod support;

use std::fs::{self, File};
use std::io::{self, BufRead, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, SystemTime};
use std::{env, thread};

use support::{Target, compare, medians, timed};

const WORKERS: usize = 64;

/// Long enough that 64 drivers on two cores mostly sleep.
const GAME: Duration = Duration::from_millis(50);

/// The game that takes 300 times as long as the others.
const SLOW_GAME: u64 = 20;

fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64()
}

/// If `log` is given, each game sleeps, and appends its start and end times to that file.
fn act_as_driver(log: Option<String>) {
    let mut log = log.map(|path| File::options().create(true).append(true).open(path).unwrap());
    let mut out = io::stdout().lock();
    for line in io::stdin().lock().lines().map(Result::unwrap) {
        let id: u64 = line.split([':', ',']).nth(1).unwrap().parse().unwrap();
        if let Some(log) = &mut log {
            let began = now();
            thread::sleep(GAME * if id == SLOW_GAME { 300 } else { 1 });
            log.write_all(format!("{began} {}\n", now()).as_bytes()).unwrap();
        }
        let winner = ["first", "second", "draw"][rungs::Rng::new(id).below(3) as usize];
        let reply = format!("{{\"id\":{id},\"winner\":\"{winner}\",\"moves\":\"{id}\"}}\n");
        out.write_all(reply.as_bytes()).unwrap();
    }
}

/// The command for a round robin in `folder`, among `players` players with `games` games per
/// pairing.
fn round_robin(folder: &Path, (players, games): (u64, u64), threads: usize, log: &str) -> Command {
    let exe = env::current_exe().unwrap();
    let engines: String = (1..=players).map(|n| format!("[[engine]]\nnodes = {n}\n")).collect();
    let driver = format!("{{ cmd = '{}', args = ['--as-driver', {log}] }}", exe.display());
    let text = format!("game = 'driver'\ngames = {games}\ndriver = {driver}\n{engines}");
    fs::write(folder.join("match.toml"), text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
    command.args(["match", "match.toml", "--quiet", "--out", "out/run"]).current_dir(folder);
    command.args(["--threads", &threads.to_string()]).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// When each game that was played out began and ended.
fn logged_games(folder: &Path) -> Vec<[f64; 2]> {
    let times =
        |line: &str| line.split_once(' ').map(|it| [it.0, it.1].map(|t| t.parse().unwrap()));
    fs::read_to_string(folder.join("games.log")).unwrap().lines().filter_map(times).collect()
}

/// A match with enough games to keep the other workers busy for as long as the slow game lasts.
fn with_a_slow_game(folder: &Path) -> Command {
    round_robin(folder, (2, 20_000), WORKERS, "'games.log'")
}

fn busy_workers() {
    let folder = tempfile::tempdir().unwrap();
    let (status, seconds) = timed(|| with_a_slow_game(folder.path()).status().unwrap());
    assert!(status.success());
    let busy: f64 = logged_games(folder.path()).iter().map(|[began, ended]| ended - began).sum();
    let what = "one game 300 times as slow: busy / all, of 64 workers";
    compare(what, busy / WORKERS as f64, seconds, "s", Target::AtLeast(0.9));
}

fn games_kept_by_a_stop() {
    let folder = tempfile::tempdir().unwrap();
    let mut run = with_a_slow_game(folder.path()).spawn().unwrap();
    thread::sleep(Duration::from_secs(5));
    assert!(Command::new("kill").arg(run.id().to_string()).status().unwrap().success());
    assert_eq!(run.wait().unwrap().code(), Some(130));
    let read =
        |name| fs::read_to_string(folder.path().join("out/run").join(name)).unwrap_or_default();
    let stored =
        ["journal.txt", "half-pairs.json"].map(|it| read(it).matches("\"scores\"").count());
    // A game that ends just as the run stops is in the log, although the run did not receive its
    // result.
    let finished = logged_games(folder.path()).len();
    let what = "a stop behind that game: games kept / finished";
    compare(
        what,
        stored.iter().sum::<usize>() as f64,
        finished as f64,
        "games",
        Target::AtLeast(0.999),
    );
}

fn many_players() {
    let play = |size| {
        let folder = tempfile::tempdir().unwrap();
        let (status, seconds) = timed(|| round_robin(folder.path(), size, 1, "").status().unwrap());
        assert!(status.success());
        seconds
    };
    let [many, few] = medians(5, || [play((100, 30)), play((10, 3300))]);
    compare("148,500 games: among 100 players / among 10", many, few, "s", Target::AtMost(1.5));
}

fn main() -> ExitCode {
    if env::args().nth(1).is_some_and(|arg| arg == "--as-driver") {
        act_as_driver(env::args().nth(2));
    } else {
        busy_workers();
        games_kept_by_a_stop();
        many_players();
    }
    ExitCode::SUCCESS
}
