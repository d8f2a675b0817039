//! Measures how busy the workers stay while one game is very slow, and when there are many players.
//!
//! This program also acts as the driver. The times include writing the journals and the outputs.

mod support;

use std::fs::{self, File};
use std::io::{self, BufRead, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use support::{Target, compare, medians, timed};

const WORKERS: usize = 64;

/// Long enough that 64 drivers on two cores mostly sleep.
const GAME: Duration = Duration::from_millis(50);

/// The id of the game that takes [`SLOW_FACTOR`] times as long as the others.
const SLOW_GAME: u64 = 20;
const SLOW_FACTOR: u32 = 300;

/// Answers a driver's requests on stdin. If `log` is given, each game sleeps, and appends a line
/// with its length in seconds to that file.
fn act_as_driver(log: Option<String>) {
    let mut log = log.map(|path| File::options().create(true).append(true).open(path).unwrap());
    let mut out = io::stdout().lock();
    for line in io::stdin().lock().lines().map(Result::unwrap) {
        // A request starts with `{"id":ID,`.
        let id: u64 = line.split([':', ',']).nth(1).unwrap().parse().unwrap();
        if let Some(log) = &mut log {
            let began = Instant::now();
            thread::sleep(GAME * if id == SLOW_GAME { SLOW_FACTOR } else { 1 });
            log.write_all(format!("{}\n", began.elapsed().as_secs_f64()).as_bytes()).unwrap();
        }
        let winner = ["first", "second", "draw"][rungs::Rng::new(id).below(3) as usize];
        let reply = format!("{{\"id\":{id},\"winner\":\"{winner}\",\"moves\":\"{id}\"}}\n");
        out.write_all(reply.as_bytes()).unwrap();
    }
}

/// A match in which every player meets every other.
struct RoundRobin {
    players: u64,
    /// The games of each pairing.
    games: u64,
    threads: usize,
    /// If it is set, the games take time, and the driver logs them to this file.
    log: Option<&'static str>,
}

const LOG: &str = "games.log";

/// A match with enough games to keep the other workers busy for as long as the slow game lasts.
const WITH_A_SLOW_GAME: RoundRobin =
    RoundRobin { players: 2, games: 20_000, threads: WORKERS, log: Some(LOG) };

/// The command that plays a round robin in `folder`.
fn command(folder: &Path, round_robin: &RoundRobin) -> Command {
    let &RoundRobin { players, games, threads, log } = round_robin;
    let log = log.map(|name| format!("'{name}'")).unwrap_or_default();
    let exe = env::current_exe().unwrap();
    let engines: String =
        (1..=players).map(|nodes| format!("[[engine]]\nnodes = {nodes}\n")).collect();
    let driver = format!("{{ cmd = '{}', args = ['--as-driver', {log}] }}", exe.display());
    let text = format!("game = 'driver'\ngames = {games}\ndriver = {driver}\n{engines}");
    fs::write(folder.join("match.toml"), text).unwrap();

    let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
    command.args(["match", "match.toml", "--quiet", "--out", "out/run"]).current_dir(folder);
    command.args(["--threads", &threads.to_string()]).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// The seconds that each finished game took.
fn logged_games(folder: &Path) -> Vec<f64> {
    let log = fs::read_to_string(folder.join(LOG)).unwrap();
    log.lines().map(|line| line.parse().unwrap()).collect()
}

/// Plays a round robin to its end, and returns the seconds that it took.
fn play(folder: &Path, round_robin: &RoundRobin) -> f64 {
    let (status, seconds) = timed(|| command(folder, round_robin).status().unwrap());
    assert!(status.success());
    seconds
}

fn busy_workers() {
    let folder = tempfile::tempdir().unwrap();
    let seconds = play(folder.path(), &WITH_A_SLOW_GAME);
    let busy: f64 = logged_games(folder.path()).iter().sum();
    let what = "one game 300 times as slow: busy / all, of 64 workers";
    compare(what, busy / WORKERS as f64, seconds, "s", Target::AtLeast(0.95));
}

fn games_kept_by_a_stop() {
    let folder = tempfile::tempdir().unwrap();
    let mut run = command(folder.path(), &WITH_A_SLOW_GAME).spawn().unwrap();
    thread::sleep(Duration::from_secs(5));
    assert!(Command::new("kill").arg(run.id().to_string()).status().unwrap().success());
    assert_eq!(run.wait().unwrap().code(), Some(130));

    let games_in = |name: &str| {
        let text = fs::read_to_string(folder.path().join("out/run").join(name)).unwrap_or_default();
        text.matches("\"scores\"").count()
    };
    let kept = games_in("journal.txt") + games_in("half-pairs.json");
    // A game that ends just as the run stops is in the log, although the run did not receive its
    // result.
    let finished = logged_games(folder.path()).len();
    let what = "a stop behind that game: games kept / finished";
    compare(what, kept as f64, finished as f64, "games", Target::AtLeast(0.999));
}

fn many_players() {
    let seconds_for = |players, games| {
        let folder = tempfile::tempdir().unwrap();
        play(folder.path(), &RoundRobin { players, games, threads: 1, log: None })
    };
    let [many, few] = medians(5, || [seconds_for(100, 30), seconds_for(10, 3300)]);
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
