//! `rungs rate` on a million PGN games among 200 players, against Ordo if `ORDO` names it, and on a
//! million games of 100,000 people.

#[path = "support/child.rs"]
mod child;
mod support;

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use rungs::Rng;
use serde_json::Value;
use support::{Target, compare, medians, timed};

const GAMES: usize = 1_000_000;
const PLAYERS: u64 = 200;

/// The Elo between neighbours.
const SPACING: f64 = 4.0;

/// The gap that scores 76%, which is how Ordo is told to use the usual scale of 400.
const ORDO_SCALE: &str = "200.2409";

fn main() -> ExitCode {
    if std::env::var_os(child::AS_RUNGS).is_some() {
        return child::act_as_rungs();
    }
    sparse_games();
    pgn_games();
    ExitCode::SUCCESS
}

/// The seconds and the megabytes of rating a million games in CSV. `players` gives each game's names
/// and the first one's lead.
fn rate_csv(flags: &[&str], mut players: impl FnMut(usize, &mut Rng) -> (String, f64)) -> [f64; 2] {
    let (mut rng, mut file) = (Rng::new(1), tempfile::NamedTempFile::new().unwrap());
    let rows = (0..GAMES).map(|game| {
        let (names, lead) = players(game, &mut rng);
        let (score, luck) =
            (1.0 / (1.0 + 10f64.powf(-lead / 400.0)), rng.below(1 << 30) as f64 / 2f64.powi(30));
        let half_draws = 0.1 * score.min(1.0 - score);
        let points =
            usize::from(luck < score + half_draws) + usize::from(luck < score - half_draws);
        format!("{names},{}\n", ["loss", "draw", "win"][points])
    });
    write!(file, "player,opponent,result\n{}", String::from_iter(rows)).unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .env(child::AS_RUNGS, "1")
        .arg("rate")
        .arg(file.path())
        .args(flags)
        .stdout(Stdio::null());
    medians(3, || {
        let (output, seconds) = timed(|| command.output().unwrap());
        assert!(output.status.success());
        let peak = String::from_utf8(output.stderr).unwrap();
        [seconds, peak.split_whitespace().nth_back(1).unwrap().parse::<f64>().unwrap() / 1000.0]
    })
}

fn sparse_games() {
    let among = |players: u64| {
        move |_, rng: &mut Rng| {
            let one = rng.below(players);
            let other = (one + 1 + rng.below(players - 1)) % players;
            (format!("p{one},p{other}"), (one as f64 - other as f64) * 800.0 / players as f64)
        }
    };
    let of_people = |game: usize, rng: &mut Rng| {
        let (person, level) = (game % 100_000, rng.below(5));
        (format!("p{person},L{level}"), (person % 1000) as f64 - 100.0 - 200.0 * level as f64)
    };
    let [dense, _] = rate_csv(&[], among(PLAYERS));
    for flags in [&[][..], &["--json"], &["--levels", "L0,L1,L2,L3,L4"]] {
        let [seconds, megabytes] = rate_csv(flags, of_people);
        compare(
            &format!("100,000 people {} / 200 players", flags.concat()),
            seconds,
            dense,
            "s",
            Target::AtMost(5.0),
        );
        compare("its peak memory / 500 MB", megabytes, 500.0, "MB", Target::AtMost(1.0));
    }
    let [seconds, megabytes] = rate_csv(&[], among(100_000));
    compare(
        &format!("100,000 among themselves, in {megabytes:.0} MB / 200 players"),
        seconds,
        dense,
        "s",
        Target::None,
    );
}

fn pgn_games() {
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
