//! Compares the harness's overhead in engine games with a bare loop and with other match runners.
//!
//! This program also acts as an engine that moves instantly. `FASTCHESS` and `C_CHESS_CLI` give the
//! paths of those runners, if you have them. `STOCKFISH` gives Stockfish's path if it is not where
//! Debian puts it. Linux only.

mod support;

use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, thread};

use cozy_chess::Board;
use cozy_chess::util::{display_uci_move, parse_uci_move};
use rungs::Game;
use rungs::games::chess::{Chess, Rules};
use support::{Target, compare, medians, timed};

const RUNGS: &str = env!("CARGO_BIN_EXE_rungs");

/// Makes this program act as an engine. It is an environment variable, which engines inherit from
/// the runner, because not every runner can pass arguments to an engine.
const AS_ENGINE: &str = "RUNGS_BENCH_ENGINE";

/// A UCI engine that plays a legal move at once. It reads only the moves that are new to it.
fn act_as_engine() {
    let (mut board, mut previous, mut line) = (Board::default(), String::new(), String::new());
    let (mut input, mut out) = (io::stdin().lock(), io::stdout().lock());
    while (line.clear(), input.read_line(&mut line).unwrap()).1 > 0 {
        let reply = match line.trim_end() {
            "uci" => "id name instant\nuciok\n".to_owned(),
            "isready" => "readyok\n".to_owned(),
            "quit" => return,
            go if go.starts_with("go") => {
                let mut moves = Vec::with_capacity(64);
                board.generate_moves(|some| (moves.extend(some), false).1);
                let mv = moves
                    [(board.hash() ^ (previous.len() as u64 * 0x9e37_79b9)) as usize % moves.len()];
                format!(
                    "info depth 1 seldepth 1 score cp 0 nodes 1\nbestmove {}\n",
                    display_uci_move(&board, mv)
                )
            }
            position if position.starts_with("position") => {
                let (start, moves) = position.split_once(" moves").unwrap_or((position, ""));
                let new_moves =
                    position.strip_prefix(&previous).filter(|_| previous.contains(" moves"));
                if new_moves.is_none() {
                    board = start
                        .strip_prefix("position fen ")
                        .map_or(Board::default(), |fen| fen.parse().unwrap());
                }
                for word in new_moves.unwrap_or(moves).split_whitespace() {
                    board.play_unchecked(parse_uci_move(&board, word).unwrap());
                }
                position.clone_into(&mut previous);
                continue;
            }
            _ => continue,
        };
        out.write_all(reply.as_bytes()).unwrap();
    }
}

struct Engine(Child, ChildStdin, BufReader<ChildStdout>, String);

impl Engine {
    fn start(path: &Path) -> Self {
        let mut command = Command::new(path);
        let mut child = command
            .env(AS_ENGINE, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (input, output) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let mut engine = Self(child, input, output, String::new());
        engine.ask("uci\n", "uciok");
        engine
    }

    fn ask(&mut self, commands: &str, reply: &str) -> &str {
        self.1.write_all(commands.as_bytes()).unwrap();
        self.3.clear();
        while !self.3.starts_with(reply) {
            self.3.clear();
            assert!(self.2.read_line(&mut self.3).unwrap() > 0);
        }
        &self.3
    }
}

/// One write and one blocking read a move, with no referee: it is told how long each game is.
fn bare_loop(path: &Path, nodes: [u64; 2], games: &[(String, usize)]) {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut engines = [Engine::start(path), Engine::start(path)];
        while let number = next.fetch_add(1, Ordering::Relaxed)
            && let Some((opening, plies)) = games.get(number)
        {
            for engine in &mut engines {
                engine.ask("ucinewgame\nisready\n", "readyok");
            }
            let mut command = format!("position fen {opening}");
            for ply in 0..*plies {
                let (side, length) = ((number + ply) % 2, command.len());
                let _ = writeln!(command, "\ngo nodes {}", nodes[side]);
                let mv = engines[side].ask(&command, "bestmove").split_whitespace().nth(1).unwrap();
                command.truncate(length);
                command.extend([if ply == 0 { " moves " } else { " " }, mv]);
            }
        }
        for Engine(mut child, input, ..) in engines {
            drop(input);
            child.wait().unwrap();
        }
    };
    thread::scope(|scope| (scope.spawn(work), work()).1);
}

/// The CPU seconds of `work`, in this process and in all its children, and then the wall seconds.
fn cost(work: impl FnOnce()) -> [f64; 2] {
    let cpu = || {
        let stat = fs::read_to_string("/proc/self/stat").unwrap();
        let ticks = stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(4);
        ticks.map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum::<f64>()
    };
    let before = cpu();
    let wall = timed(work).1;
    [cpu() - before, wall]
}

/// A match on two threads, in a folder with a book of its own.
struct Match<'a> {
    folder: tempfile::TempDir,
    engine: &'a Path,
    nodes: [u64; 2],
    games: u64,
}

impl<'a> Match<'a> {
    fn new(engine: &'a Path, nodes: [u64; 2], games: u64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let book: String = (0..games / 2)
            .map(|seed| format!("{}\n", Chess::opening(&Rules::default(), seed)))
            .collect();
        fs::write(folder.path().join("book.epd"), book).unwrap();
        Self { folder, engine, nodes, games }
    }

    /// Runs `program` with the arguments `words`, and with `flag` before each engine's arguments.
    fn run(&self, program: &str, words: &str, flag: &str) -> [f64; 2] {
        let mut command = Command::new(program);
        command
            .args(words.split(' '))
            .env(AS_ENGINE, "1")
            .current_dir(&self.folder)
            .stdout(Stdio::null());
        for (name, nodes) in ["a", "b"].into_iter().zip(self.nodes) {
            command.arg(flag).args([
                format!("cmd={}", self.engine.display()),
                format!("name={name}"),
                format!("nodes={nodes}"),
            ]);
        }
        cost(|| {
            assert!(command.stderr(Stdio::null()).status().unwrap().success(), "{program} failed")
        })
    }

    fn ours(&self) -> [f64; 2] {
        let _ = fs::remove_dir_all(self.folder.path().join("out"));
        let words = format!(
            "match --game chess --games {} --openings book.epd --threads 2 --out out",
            self.games
        );
        self.run(RUNGS, &words, "--engine")
    }

    /// The opening and the length of each game of the latest `rungs` run.
    fn played(&self) -> Vec<(String, usize)> {
        let rows = csv::Reader::from_path(self.folder.path().join("out/games.csv"))
            .unwrap()
            .into_records();
        rows.map(Result::unwrap).map(|row| (row[9].to_owned(), row[13].parse().unwrap())).collect()
    }

    /// The CPU seconds of `program`, after `prefix`, on fastchess's command line.
    fn as_fastchess(&self, program: &str, prefix: &str) -> f64 {
        let words = format!(
            "{prefix}-rounds {} -repeat -concurrency 2 -openings file=book.epd format=epd \
             -pgnout file=games.pgn nodes=true seldepth=true append=false",
            self.games / 2
        );
        self.run(program, &words, "-engine")[0]
    }

    fn bare(&self) -> [f64; 2] {
        let games = self.played();
        cost(|| bare_loop(self.engine, self.nodes, &games))
    }

    /// The CPU seconds of the runner that `variable` names, or NaN without it.
    fn peer(&self, variable: &str, words: &str) -> f64 {
        env::var(variable).map_or(f64::NAN, |program| self.run(&program, words, "-engine")[0])
    }
}

fn main() {
    if env::var_os(AS_ENGINE).is_some() {
        return act_as_engine();
    }
    let this = env::current_exe().unwrap();
    let instant = Match::new(&this, [1, 1], 1000);
    let fastchess_of = |games: &Match| {
        env::var("FASTCHESS").map_or(f64::NAN, |program| games.as_fastchess(&program, ""))
    };
    let [ours, front, bare, c_chess_cli, fastchess] = medians(3, || {
        let words = "-games 1000 -repeat -concurrency 2 -openings file=book.epd -pgn games.pgn 3";
        [
            instant.ours()[0],
            instant.as_fastchess(RUNGS, "fastchess "),
            instant.bare()[0],
            instant.peer("C_CHESS_CLI", words),
            fastchess_of(&instant),
        ]
    });
    println!(
        "1,000 games of an instant engine, {} moves:",
        instant.played().iter().map(|game| game.1).sum::<usize>()
    );
    let baselines = [
        ("the bare loop", bare, 1.3),
        ("c-chess-cli", c_chess_cli, 0.55),
        ("fastchess", fastchess, 0.2),
    ];
    for (name, theirs, most) in baselines.into_iter().filter(|it| it.1.is_finite()) {
        for (command, cpu) in [("match", ours), ("fastchess", front)] {
            compare(
                &format!("CPU: rungs {command} / {name}"),
                cpu,
                theirs,
                "s",
                Target::AtMost(most),
            );
        }
    }

    let short = Match::new(&this, [1, 1], 20);
    let (path, lines) = (short.folder.path().join("book.epd"), 2_000_000);
    let book = fs::read_to_string(instant.folder.path().join("book.epd")).unwrap();
    fs::write(&path, book.repeat(lines / book.lines().count())).unwrap();
    let read_all = || {
        for line in fs::read_to_string(&path).unwrap().lines() {
            std::hint::black_box(Chess::read_position(&Rules::default(), line).unwrap());
        }
    };
    let [ours, all, fastchess] =
        medians(3, || [short.ours()[0], cost(read_all)[0], fastchess_of(&short)]);
    println!("20 games from a book of two million lines:");
    compare("CPU: rungs match / reading every position", ours, all, "s", Target::None);
    compare("CPU: rungs match / fastchess", ours, fastchess, "s", Target::None);

    let stockfish = env::var("STOCKFISH").unwrap_or("/usr/games/stockfish".into());
    let real = Match::new(Path::new(&stockfish), [1000, 500], 200);
    let [ours, bare] = medians(3, || [real.ours()[1], real.bare()[1]]);
    compare(
        "200 Stockfish games, wall: rungs / the bare loop",
        ours,
        bare,
        "s",
        Target::AtMost(1.05),
    );
}
