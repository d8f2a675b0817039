//! `rungs rate` on a million PGN games among 200 players, against Ordo if `ORDO` names it, and on a
//! million games of 100,000 people.

#[path = "support/child.rs"]
mod child;
mod support;

use std::collections::HashMap;
use std::ffi::OsStr;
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

/// The two names of a game, as the start of a CSV row, and the first player's lead in Elo.
struct Meeting {
    names: String,
    lead: f64,
}

/// What rating a file takes.
struct Cost {
    seconds: f64,
    megabytes: f64,
}

/// The half points of a player with this `lead`, where this share of games between equals are `draws`.
fn play(lead: f64, draws: f64, rng: &mut Rng) -> usize {
    let score = 1.0 / (1.0 + 10f64.powf(-lead / 400.0));
    let half_draws = draws * score.min(1.0 - score);
    let luck = rng.below(1 << 30) as f64 / 2f64.powi(30);
    usize::from(luck < score + half_draws) + usize::from(luck < score - half_draws)
}

/// The cost of rating a million games in CSV. `meeting` gets the number of each game.
fn rate_csv(flags: &[&str], meeting: impl Fn(usize, &mut Rng) -> Meeting) -> Cost {
    let mut rng = Rng::new(1);
    let mut text = "player,opponent,result\n".to_owned();
    for game in 0..GAMES {
        let Meeting { names, lead } = meeting(game, &mut rng);
        text += &format!("{names},{}\n", ["loss", "draw", "win"][play(lead, 0.1, &mut rng)]);
    }
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();

    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(child::AS_RUNGS, "1").stdout(Stdio::null());
    command.arg("rate").arg(file.path()).args(flags);
    let [seconds, megabytes] = medians(3, || {
        let (output, seconds) = timed(|| command.output().unwrap());
        assert!(output.status.success());
        // The child's last words are its peak memory and the unit, kB.
        let stderr = String::from_utf8(output.stderr).unwrap();
        let kilobytes: f64 = stderr.split_whitespace().nth_back(1).unwrap().parse().unwrap();
        [seconds, kilobytes / 1000.0]
    });
    Cost { seconds, megabytes }
}

/// Two of so many `players`, who are spread evenly over 800 Elo.
fn among(players: u64, rng: &mut Rng) -> Meeting {
    let one = rng.below(players);
    let other = (one + 1 + rng.below(players - 1)) % players;
    let lead = (one as f64 - other as f64) * 800.0 / players as f64;
    Meeting { names: format!("p{one},p{other}"), lead }
}

/// One of 100,000 people, and one of five levels.
fn person_and_level(game: usize, rng: &mut Rng) -> Meeting {
    let person = game % 100_000;
    let level = rng.below(5);
    let lead = (person % 1000) as f64 - 100.0 - 200.0 * level as f64;
    Meeting { names: format!("p{person},L{level}"), lead }
}

fn sparse_games() {
    let dense = rate_csv(&[], |_, rng| among(PLAYERS, rng)).seconds;
    for flags in [&[][..], &["--json"], &["--levels", "L0,L1,L2,L3,L4"]] {
        let cost = rate_csv(flags, person_and_level);
        let what = format!("100,000 people {} / 200 players", flags.concat());
        compare(&what, cost.seconds, dense, "s", Target::AtMost(5.0));
        compare("its peak memory / 500 MB", cost.megabytes, 500.0, "MB", Target::AtMost(1.0));
    }
    let cost = rate_csv(&[], |_, rng| among(100_000, rng));
    let what = format!("100,000 among themselves, in {:.0} MB / 200 players", cost.megabytes);
    compare(&what, cost.seconds, dense, "s", Target::None);
}

fn pgn_games() {
    let folder = tempfile::tempdir().unwrap();
    let pgn = folder.path().join("games.pgn");
    let table = folder.path().join("ordo.csv");
    let ordo = std::env::var_os("ORDO");
    for (kind, moves) in [("with moves", real_moves()), ("results only", vec![String::new()])] {
        write_games(&pgn, &moves).unwrap();
        println!("{kind}: {} MB", pgn.metadata().unwrap().len() / 1_000_000);
        let mut json = Vec::new();
        let [ours, counting, theirs] = medians(3, || {
            let mut rate = Command::new(env!("CARGO_BIN_EXE_rungs"));
            let (output, ours) = run(rate.args(["rate", "--json"]).arg(&pgn));
            json = output;
            let theirs = ordo.as_ref().map_or(0.0, |ordo| run_ordo(ordo, &pgn, &table));
            let (_, counting) = run(Command::new("wc").arg("-l").arg(&pgn));
            [ours, counting, theirs]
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

/// The seconds that the program `ordo` takes to rate `pgn` and write its `table`.
fn run_ordo(ordo: &OsStr, pgn: &Path, table: &Path) -> f64 {
    let mut command = Command::new(ordo);
    command.args(["-q", "-N2", "-z", ORDO_SCALE]).arg("-p").arg(pgn).arg("-c").arg(table);
    let (_, seconds) = run(&mut command);
    seconds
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
    let mut out = BufWriter::new(File::create(path)?);
    let mut rng = Rng::new(1);
    for (round, moves) in moves.iter().cycle().take(GAMES).enumerate() {
        let white = rng.below(PLAYERS);
        let black = (white + 1 + rng.below(PLAYERS - 1)) % PLAYERS;
        let lead = SPACING * (white as f64 - black as f64);
        let result = ["0-1", "1/2-1/2", "1-0"][play(lead, 0.4, &mut rng)];
        let white = name(white);
        let black = name(black);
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
    let gap =
        |player: &Value| player["elo"].as_f64().unwrap() - other[player["name"].as_str().unwrap()];
    let mean = players.iter().map(gap).sum::<f64>() / players.len() as f64;
    players.iter().map(|player| (gap(player) - mean).abs()).fold(0.0, f64::max)
}
