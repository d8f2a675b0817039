//! Compares the harness's overhead in engine games with a bare loop and with other match runners.
//!
//! This program also acts as an engine that moves instantly. `FASTCHESS` and `C_CHESS_CLI` give the
//! paths of those runners, if you have them. `STOCKFISH` gives Stockfish's path if it is not where
//! Debian puts it. Linux only.

mod peer;
mod support;

use std::fmt::Write as _;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, thread};

use cozy_chess::Board;
use cozy_chess::util::{display_uci_move, parse_uci_move};
use peer::Peer;
use rungs::Game;
use rungs::games::chess::{Chess, Rules};
use serde::Deserialize;
use support::{Target, compare, medians, timed};

const RUNGS: &str = env!("CARGO_BIN_EXE_rungs");

/// Makes this program act as an engine. It is an environment variable, which engines inherit from
/// the runner, because not every runner can pass arguments to an engine.
const AS_ENGINE: &str = "RUNGS_BENCH_ENGINE";

/// A UCI engine that plays a legal move at once.
#[derive(Default)]
struct InstantEngine {
    board: Board,
    /// The `position` command that led to `board`.
    last_command: String,
}

impl InstantEngine {
    /// Answers the commands on stdin.
    fn serve(mut self) {
        let mut input = io::stdin().lock();
        let mut out = io::stdout().lock();
        let mut line = String::new();
        while input.read_line(&mut line).unwrap() > 0 {
            match line.trim_end() {
                "uci" => out.write_all(b"id name instant\nuciok\n").unwrap(),
                "isready" => out.write_all(b"readyok\n").unwrap(),
                "quit" => return,
                go if go.starts_with("go") => out.write_all(self.answer().as_bytes()).unwrap(),
                position if position.starts_with("position") => self.set_position(position),
                _ => {}
            }
            line.clear();
        }
    }

    /// Obeys a `position` command. If it goes on from the last one, only the new moves are played.
    fn set_position(&mut self, command: &str) {
        let moves = match command.strip_prefix(&self.last_command) {
            Some(new_moves) if self.last_command.contains(" moves") => new_moves,
            _ => {
                let (start, all_moves) = command.split_once(" moves").unwrap_or((command, ""));
                let fen = start.strip_prefix("position fen ");
                self.board = fen.map_or(Board::default(), |fen| fen.parse().unwrap());
                all_moves
            }
        };
        for word in moves.split_whitespace() {
            self.board.play_unchecked(parse_uci_move(&self.board, word).unwrap());
        }
        command.clone_into(&mut self.last_command);
    }

    /// The output of a search. The move depends only on the position and on the length of the game.
    fn answer(&self) -> String {
        let mut moves = Vec::with_capacity(64);
        self.board.generate_moves(|of_one_piece| {
            moves.extend(of_one_piece);
            false
        });
        let hash = self.board.hash() ^ (self.last_command.len() as u64 * 0x9e37_79b9);
        let mv = display_uci_move(&self.board, moves[hash as usize % moves.len()]);
        format!("info depth 1 seldepth 1 score cp 0 nodes 1\nbestmove {mv}\n")
    }
}

/// What the bare loop needs of a row of `games.csv`.
#[derive(Deserialize)]
struct GameRow {
    opening: String,
    plies: usize,
}

/// Replays `games` on two threads, with one write and one blocking read a move. There is no referee,
/// since the length of each game is known.
fn bare_loop(path: &Path, nodes: [u64; 2], games: &[GameRow]) {
    let start_engine = || {
        let mut engine = Peer::start(Command::new(path).env(AS_ENGINE, "1"));
        engine.ask_until("uci\n", "uciok");
        engine
    };
    let next_game = AtomicUsize::new(0);
    let work = || {
        let mut engines = [start_engine(), start_engine()];
        loop {
            let number = next_game.fetch_add(1, Ordering::Relaxed);
            let Some(game) = games.get(number) else { break };
            for engine in &mut engines {
                engine.ask_until("ucinewgame\nisready\n", "readyok");
            }
            let mut command = format!("position fen {}", game.opening);
            for ply in 0..game.plies {
                let side = (number + ply) % 2;
                let position_length = command.len();
                let _ = writeln!(command, "\ngo nodes {}", nodes[side]);
                let reply = engines[side].ask_until(&command, "bestmove");
                let mv = reply.split_whitespace().nth(1).unwrap();
                command.truncate(position_length);
                command.extend([if ply == 0 { " moves " } else { " " }, mv]);
            }
        }
        for engine in engines {
            engine.finish();
        }
    };
    thread::scope(|scope| {
        scope.spawn(work);
        work();
    });
}

/// The seconds that some work took.
struct Cost {
    /// In this process and in all its children.
    cpu: f64,
    wall: f64,
}

impl Cost {
    fn of(work: impl FnOnce()) -> Self {
        let cpu_before = cpu_seconds();
        let ((), wall) = timed(work);
        Self { cpu: cpu_seconds() - cpu_before, wall }
    }
}

/// The user and system time of this process and of the children that it has waited for.
fn cpu_seconds() -> f64 {
    const TICKS_PER_SECOND: f64 = 100.0;
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let (_, after_name) = stat.rsplit_once(") ").unwrap();
    // These four fields are utime, stime, cutime and cstime.
    let times = after_name.split(' ').skip(11).take(4);
    times.map(|ticks| ticks.parse::<f64>().unwrap() / TICKS_PER_SECOND).sum()
}

/// A match on two threads, in a folder with a book of its own.
struct Match<'a> {
    folder: tempfile::TempDir,
    engine: &'a Path,
    /// The budget of each player.
    nodes: [u64; 2],
    games: u64,
}

impl<'a> Match<'a> {
    fn new(engine: &'a Path, nodes: [u64; 2], games: u64) -> Self {
        let this = Self { folder: tempfile::tempdir().unwrap(), engine, nodes, games };
        let mut book = String::new();
        for seed in 0..games / 2 {
            let _ = writeln!(book, "{}", Chess::opening(&Rules::default(), seed));
        }
        fs::write(this.book_path(), book).unwrap();
        this
    }

    fn book_path(&self) -> PathBuf {
        self.folder.path().join("book.epd")
    }

    /// Runs `program` with the arguments `words`, and with `engine_flag` before each engine's.
    fn run(&self, program: &str, words: &str, engine_flag: &str) -> Cost {
        let mut command = Command::new(program);
        command.args(words.split(' ')).env(AS_ENGINE, "1").current_dir(&self.folder);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        for (name, nodes) in ["a", "b"].into_iter().zip(self.nodes) {
            command.arg(engine_flag).args([
                format!("cmd={}", self.engine.display()),
                format!("name={name}"),
                format!("nodes={nodes}"),
            ]);
        }
        Cost::of(|| assert!(command.status().unwrap().success(), "{program} failed"))
    }

    fn rungs_match(&self) -> Cost {
        let _ = fs::remove_dir_all(self.folder.path().join("out"));
        let games = self.games;
        let words =
            format!("match --game chess --games {games} --openings book.epd --threads 2 --out out");
        self.run(RUNGS, &words, "--engine")
    }

    /// The games of the latest [`Self::rungs_match`].
    fn played(&self) -> Vec<GameRow> {
        let reader = csv::Reader::from_path(self.folder.path().join("out/games.csv")).unwrap();
        reader.into_deserialize().map(Result::unwrap).collect()
    }

    fn bare(&self) -> Cost {
        let games = self.played();
        Cost::of(|| bare_loop(self.engine, self.nodes, &games))
    }

    fn fastchess_arguments(&self) -> String {
        format!(
            "-rounds {} -repeat -concurrency 2 -openings file=book.epd format=epd \
             -pgnout file=games.pgn nodes=true seldepth=true append=false",
            self.games / 2
        )
    }

    fn rungs_fastchess(&self) -> Cost {
        self.run(RUNGS, &format!("fastchess {}", self.fastchess_arguments()), "-engine")
    }

    fn fastchess_cpu(&self) -> f64 {
        self.other_runner_cpu("FASTCHESS", &self.fastchess_arguments())
    }

    fn c_chess_cli_cpu(&self) -> f64 {
        let games = self.games;
        let words = format!(
            "-games {games} -repeat -concurrency 2 -openings file=book.epd -pgn games.pgn 3"
        );
        self.other_runner_cpu("C_CHESS_CLI", &words)
    }

    /// The CPU seconds of the runner that the environment's `variable` names, or NaN without it.
    fn other_runner_cpu(&self, variable: &str, words: &str) -> f64 {
        match env::var(variable) {
            Ok(program) => self.run(&program, words, "-engine").cpu,
            Err(_) => f64::NAN,
        }
    }
}

/// The CPU time of a match whose engines take none.
fn measure_overhead(instant: &Match) {
    let [rungs_match, rungs_fastchess, bare, c_chess_cli, fastchess] = medians(3, || {
        [
            instant.rungs_match().cpu,
            instant.rungs_fastchess().cpu,
            instant.bare().cpu,
            instant.c_chess_cli_cpu(),
            instant.fastchess_cpu(),
        ]
    });
    let moves: usize = instant.played().iter().map(|game| game.plies).sum();
    println!("1,000 games of an instant engine, {moves} moves:");
    for (name, theirs, highest_ratio) in [
        ("the bare loop", bare, 1.3),
        ("c-chess-cli", c_chess_cli, 0.55),
        ("fastchess", fastchess, 0.2),
    ] {
        if theirs.is_nan() {
            continue;
        }
        for (command, ours) in [("match", rungs_match), ("fastchess", rungs_fastchess)] {
            let what = format!("CPU: rungs {command} / {name}");
            compare(&what, ours, theirs, "s", Target::AtMost(highest_ratio));
        }
    }
}

/// The CPU time of a short match from a huge book, which repeats the book of `instant`.
fn measure_long_book(instant: &Match) {
    const LINES: usize = 2_000_000;
    let short = Match::new(instant.engine, [1, 1], 20);
    let book = fs::read_to_string(instant.book_path()).unwrap();
    fs::write(short.book_path(), book.repeat(LINES / book.lines().count())).unwrap();
    let read_all = || {
        for line in fs::read_to_string(short.book_path()).unwrap().lines() {
            std::hint::black_box(Chess::read_position(&Rules::default(), line).unwrap());
        }
    };
    let [ours, reading, fastchess] =
        medians(3, || [short.rungs_match().cpu, Cost::of(read_all).cpu, short.fastchess_cpu()]);
    println!("20 games from a book of two million lines:");
    compare("CPU: rungs match / reading every position", ours, reading, "s", Target::None);
    compare("CPU: rungs match / fastchess", ours, fastchess, "s", Target::None);
}

/// The wall time of a match of a real engine.
fn measure_stockfish() {
    let stockfish = env::var("STOCKFISH").unwrap_or("/usr/games/stockfish".into());
    let real = Match::new(Path::new(&stockfish), [1000, 500], 200);
    let [ours, bare] = medians(3, || [real.rungs_match().wall, real.bare().wall]);
    let what = "200 Stockfish games, wall: rungs / the bare loop";
    compare(what, ours, bare, "s", Target::AtMost(1.05));
}

fn main() {
    if env::var_os(AS_ENGINE).is_some() {
        InstantEngine::default().serve();
        return;
    }
    let this_program = env::current_exe().unwrap();
    let instant = Match::new(&this_program, [1, 1], 1000);
    measure_overhead(&instant);
    measure_long_book(&instant);
    measure_stockfish();
}
