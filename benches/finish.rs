//! Whether chess levels finish their games: how often each mates a randomly moving king with a queen
//! and with a rook, what it promotes to, and how long its games against its neighbours are. It needs
//! `stockfish`.
//!
//! The games are seeded, so the figures are the same on any machine. Arguments name the ladder files,
//! in place of the two that are shipped. `RUNGS_PROGRAM` names another build of `rungs` to measure.

mod support;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use rungs::games::chess::{Chess, Rules};
use rungs::{Game, Rng, Seat};
use serde::Deserialize;
use serde_json::Value;
use support::for_each_seed;

const SHIPPED: [&str; 2] = ["ladders/chess-levels.toml", "ladders/stockfish-levels.toml"];

/// The endings that each level plays with each piece, and how many of them it must win.
const ENDINGS: u64 = 100;
const LEAST_MATES: usize = 95;

const MAX_UNDERPROMOTION_SHARE: f64 = 0.03;
const MAX_MEDIAN_PLIES: u32 = 160;

/// The seed of the games between neighbours. No ladder was confirmed with it.
const RUN_SEED: &str = "2";

fn main() {
    let mut ladders: Vec<String> = env::args().filter(|arg| arg.ends_with(".toml")).collect();
    if ladders.is_empty() {
        ladders = SHIPPED.map(String::from).into();
    }
    for ladder in ladders {
        println!("{ladder}");
        let Run { levels, games } = run(&ladder);
        report_lengths(&levels, &games);
        report_promotions(&levels, &games);
        report_mates(&ladder, &levels);
    }
}

fn rungs() -> Command {
    Command::new(env::var("RUNGS_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_rungs").to_owned()))
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

/// A ladder's games between neighbours.
struct Run {
    /// The names of the rungs, weakest first.
    levels: Vec<String>,
    games: Vec<PlayedGame>,
}

/// A row of `games.csv`.
#[derive(Deserialize)]
struct PlayedGame {
    first: String,
    second: String,
    opening: String,
    plies: u32,
    moves: String,
}

fn run(ladder: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("run");
    rungs().args(["run", ladder, "--seed", RUN_SEED, "--out"]).arg(&out).output().unwrap();

    let summary = fs::read_to_string(out.join("summary.json")).expect("the run failed");
    let summary: Value = serde_json::from_str(&summary).unwrap();
    let players = summary["players"].as_array().unwrap();
    let levels = players.iter().map(|player| player["name"].as_str().unwrap().to_owned());
    let mut rows = csv::Reader::from_path(out.join("games.csv")).unwrap();
    Run { levels: levels.collect(), games: rows.deserialize().map(Result::unwrap).collect() }
}

fn report_lengths(levels: &[String], games: &[PlayedGame]) {
    for step in levels.windows(2) {
        let of_step =
            |game: &&PlayedGame| step.contains(&game.first) && step.contains(&game.second);
        let mut plies: Vec<u32> = games.iter().filter(of_step).map(|game| game.plies).collect();
        plies.sort_unstable();
        let median = plies[plies.len() / 2];
        println!(
            "  {:28} median {median:3} plies, longest {:3}, of {} games; at most \
             {MAX_MEDIAN_PLIES}: {}",
            step.join(" and "),
            plies[plies.len() - 1],
            plies.len(),
            verdict(median <= MAX_MEDIAN_PLIES),
        );
    }
}

#[derive(Clone, Copy, Default)]
struct Promotions {
    all: u32,
    not_to_queen: u32,
}

fn report_promotions(levels: &[String], games: &[PlayedGame]) {
    let mut by_level: BTreeMap<&str, Promotions> = BTreeMap::new();
    for game in games {
        let mut movers = [&game.first, &game.second];
        if game.opening.contains(" b ") {
            movers.reverse();
        }
        for (mv, mover) in game.moves.split(' ').zip(movers.into_iter().cycle()) {
            if mv.ends_with(['q', 'r', 'b', 'n']) {
                let promotions = by_level.entry(mover).or_default();
                promotions.all += 1;
                promotions.not_to_queen += u32::from(!mv.ends_with('q'));
            }
        }
    }

    let mut total = Promotions::default();
    for level in levels {
        let Promotions { all, not_to_queen } = by_level.get(&**level).copied().unwrap_or_default();
        println!("  {level:28} {not_to_queen} of {all} promotions are not to a queen");
        total.all += all;
        total.not_to_queen += not_to_queen;
    }
    let share = f64::from(total.not_to_queen) / f64::from(total.all);
    println!(
        "  {:28} {} of {}, or {:.1}%; under {}%: {}",
        "all levels",
        total.not_to_queen,
        total.all,
        100.0 * share,
        100.0 * MAX_UNDERPROMOTION_SHARE,
        verdict(share < MAX_UNDERPROMOTION_SHARE),
    );
}

fn report_mates(ladder: &str, levels: &[String]) {
    let lines = for_each_seed(0..levels.len() as u64, |index| {
        let level = &levels[index as usize];
        let mut served = Served::start(ladder, level);
        let [queen, rook] = ['Q', 'R'].map(|piece| {
            let mates = (0..ENDINGS).filter_map(|seed| moves_to_mate(&mut served, piece, seed));
            mates.collect::<Vec<u32>>()
        });
        let mean = |mates: &[u32]| f64::from(mates.iter().sum::<u32>()) / mates.len() as f64;
        format!(
            "  {level:28} mates {} with a queen in {:.1} moves, {} with a rook in {:.1}; at least \
             {LEAST_MATES} of {ENDINGS}: {}",
            queen.len(),
            mean(&queen),
            rook.len(),
            mean(&rook),
            verdict(queen.len().min(rook.len()) >= LEAST_MATES),
        )
    });
    println!("{}", lines.join("\n"));
}

/// How many moves the `served` level takes to mate a random king, with its own king and `piece`.
/// `None` if the game is drawn.
fn moves_to_mate(served: &mut Served, piece: char, seed: u64) -> Option<u32> {
    let mut rng = Rng::new(seed);
    let mut game = random_ending(piece, &mut rng);
    let mut position = format!("position fen {} moves", game.write_position());
    served.send(&format!("setoption name Seed value {seed}\nucinewgame"));

    while game.outcome().is_none() {
        let mv = match game.turn() {
            Seat::First => game.read_move(&served.best_move(&position)).unwrap(),
            Seat::Second => *rng.pick(&game.legal_moves()).unwrap(),
        };
        position += &format!(" {mv}");
        game.play(mv).unwrap();
    }
    game.outcome()?.winner.map(|_| game.plies().div_ceil(2))
}

/// A legal position with the two kings and White's `piece`, and White to move.
fn random_ending(piece: char, rng: &mut Rng) -> Chess {
    loop {
        let mut squares = ['1'; 64];
        squares[..3].copy_from_slice(&['K', piece, 'k']);
        rng.shuffle(&mut squares);
        let ranks: Vec<String> = squares.chunks(8).map(|rank| rank.iter().collect()).collect();
        let mut pieces = ranks.join("/");
        for empty in (2..=8).rev() {
            pieces = pieces.replace(&"1".repeat(empty), &empty.to_string());
        }
        if let Ok(game) = Chess::read_position(&Rules::default(), &format!("{pieces} w - - 0 1")) {
            return game;
        }
    }
}

/// One level of a ladder, as `rungs engine` serves it over UCI.
struct Served {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Served {
    fn start(ladder: &str, level: &str) -> Self {
        let mut command = rungs();
        command.args(["engine", ladder, "--rung", level]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut served = Self { process, output };
        served.send("uci");
        served
    }

    fn send(&mut self, commands: &str) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{commands}").unwrap();
    }

    fn best_move(&mut self, position: &str) -> String {
        self.send(&format!("{position}\ngo"));
        let mut lines = self.output.by_ref().map(Result::unwrap);
        let answer = lines.find(|line| line.starts_with("bestmove")).expect("no move came");
        answer.split(' ').nth(1).unwrap().to_owned()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        // Waiting closes the engine's input, at which it quits.
        self.process.wait().unwrap();
    }
}
