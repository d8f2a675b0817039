//! `rungs rate` on a million PGN games among 200 players, against Ordo if `ORDO` names it.

mod support;

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use rungs::Rng;
use serde_json::Value;
use support::{Target, compare, medians, timed};

const GAMES: usize = 1_000_000;
const PLAYERS: u64 = 200;

/// The Elo between neighbours.
const SPACING: f64 = 4.0;

/// The gap that scores 76%, which is how Ordo is told to use the usual scale of 400.
const ORDO_SCALE: &str = "200.2409";

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let (pgn, table) = (folder.path().join("games.pgn"), folder.path().join("ordo.csv"));
    let ordo = std::env::var_os("ORDO");
    for (kind, moves) in [("with moves", real_moves()), ("results only", vec![String::new()])] {
        write_games(&pgn, &moves).unwrap();
        println!("{kind}: {} MB", pgn.metadata().unwrap().len() / 1_000_000);
        let mut json = Vec::new();
        let [ours, counting, theirs] = medians(3, || {
            let mut rate = Command::new(env!("CARGO_BIN_EXE_rungs"));
            let ours;
            (json, ours) = run(rate.args(["rate", "--json"]).arg(&pgn));
            let theirs = ordo.as_ref().map_or(0.0, |ordo| {
                let mut ordo = Command::new(ordo);
                run(ordo
                    .args(["-q", "-N2", "-z", ORDO_SCALE, "-p"])
                    .arg(&pgn)
                    .arg("-c")
                    .arg(&table))
                .1
            });
            [ours, run(Command::new("wc").arg("-l").arg(&pgn)).1, theirs]
        });
        let target = if ordo.is_some() { Target::None } else { Target::AtMost(10.0) };
        compare("rate / wc -l", ours, counting, "s", target);

        let ranking: Value = serde_json::from_slice(&json).unwrap();
        assert_eq!(ranking["games"], GAMES);
        let players = ranking["players"].as_array().unwrap();
        let errors = players.iter().map(|player| player["elo_error"].as_f64().unwrap());
        let error = errors.sum::<f64>() / (PLAYERS - 1) as f64;
        let truth = (0..PLAYERS).map(|player| (name(player), SPACING * player as f64)).collect();
        let true_gap = widest_gap(players, &truth);
        compare("widest gap to the truth / mean error", true_gap, error, "Elo", Target::None);
        if ordo.is_some() {
            compare("Ordo / rate", theirs, ours, "s", Target::AtLeast(2.0));
            let gap = widest_gap(players, &ordo_ratings(&table));
            compare("widest gap to Ordo / mean error", gap, error, "Elo", Target::AtMost(0.1));
        }
    }
}

/// A command's output, and its seconds.
fn run(command: &mut Command) -> (Vec<u8>, f64) {
    let (output, seconds) = timed(|| command.output().unwrap());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (output.stdout, seconds)
}

fn name(player: u64) -> String {
    format!("Engine {player} 64-bit")
}

/// The moves of games that Stockfish played, numbered and in lines.
fn real_moves() -> Vec<String> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/fastchess/games.csv");
    let numbered = |(ply, word): (usize, &str)| match ply % 2 {
        0 => format!("{}. {word} ", ply / 2 + 1),
        _ => format!("{word}{}", if ply % 10 == 9 { '\n' } else { ' ' }),
    };
    let games = csv::Reader::from_path(path).unwrap().into_records();
    games.map(|game| game.unwrap()[2].split(' ').enumerate().map(numbered).collect()).collect()
}

fn write_games(path: &Path, moves: &[String]) -> std::io::Result<()> {
    let (mut out, mut rng) = (BufWriter::new(File::create(path)?), Rng::new(1));
    for (round, moves) in moves.iter().cycle().take(GAMES).enumerate() {
        let white = rng.below(PLAYERS);
        let black = (white + 1 + rng.below(PLAYERS - 1)) % PLAYERS;
        let score = 1.0 / (1.0 + 10f64.powf(SPACING * (black as f64 - white as f64) / 400.0));
        let (half_draws, luck) =
            (0.4 * score.min(1.0 - score), rng.below(1 << 30) as f64 / 2f64.powi(30));
        let points =
            usize::from(luck < score + half_draws) + usize::from(luck < score - half_draws);
        let (white, black, result) = (name(white), name(black), ["0-1", "1/2-1/2", "1-0"][points]);
        writeln!(
            out,
            "[Event \"Bench\"]\n[Site \"?\"]\n[Date \"2026.01.01\"]\n[Round \"{round}\"]\n\
             [White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n\n{moves}{result}\n"
        )?;
    }
    out.into_inner()?.sync_all()
}

fn ordo_ratings(table: &Path) -> HashMap<String, f64> {
    let rows = csv::Reader::from_path(table).unwrap().into_records().map(Result::unwrap);
    rows.map(|row| (row[1].to_owned(), row[2].trim().parse().unwrap())).collect()
}

/// The largest difference from a rating in `other`, after both lists are shifted to the same mean.
fn widest_gap(players: &[Value], other: &HashMap<String, f64>) -> f64 {
    assert_eq!(players.len(), other.len());
    let gap = |p: &Value| p["elo"].as_f64().unwrap() - other[p["name"].as_str().unwrap()];
    let mean = players.iter().map(gap).sum::<f64>() / players.len() as f64;
    players.iter().map(|player| (gap(player) - mean).abs()).fold(0.0, f64::max)
}
