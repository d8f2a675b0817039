//! The flags that spread a run over many machines.

use clap::Args;
use serde_json::json;

use crate::cli::{Output, Status, count};
use crate::error::Result;
use crate::run::Finished;
use crate::run::executor::Executor;
use crate::run::executor::shard::Sharding;
use crate::run::executor::slurm::Slurm;
use crate::text::number::counted;

const HEADING: &str = "Many machines";

const MAX_SHARDS: u64 = 1_000_000;
const MAX_TASKS: u64 = 100_000;

/// The flags that may differ between the shards of a run, and whether each takes a value.
const PER_SHARD_FLAGS: [(&str, bool); 6] = [
    ("--shard", true),
    ("--until", true),
    ("--out", true),
    ("--log", true),
    ("--fresh", false),
    ("--retry-forfeits", false),
];

#[derive(Args)]
pub struct ClusterArgs {
    /// Play only every Nth pair, starting at the Ith, with no verdict; `rungs merge` combines the
    /// shards
    #[arg(long, value_name = "I/N", value_parser = shard, help_heading = HEADING)]
    #[arg(conflicts_with_all = ["junit", "markdown"])]
    shard: Option<(u64, u64)>,
    /// Stop before the game limit, when all shards together have this many games of each pairing
    #[arg(long, value_name = "GAMES", value_parser = games, requires = "shard", help_heading = HEADING)]
    until: Option<u64>,
    /// Play on Slurm, in waves of up to N tasks with --threads cores each
    #[arg(long, value_name = "N", conflicts_with = "shard", help_heading = HEADING)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_TASKS))]
    slurm: Option<u64>,
    /// Options for sbatch, as in --sbatch='--partition=short --time=30'
    #[arg(long, value_name = "OPTIONS", requires = "slurm", help_heading = HEADING)]
    #[arg(allow_hyphen_values = true)]
    sbatch: Vec<String>,
}

impl ClusterArgs {
    /// Where the games are played. Each Slurm task gets so many `threads`.
    pub fn executor(&self, threads: Option<usize>) -> Result<Executor> {
        Ok(match (self.shard, self.slurm) {
            (Some((number, of)), _) => {
                let words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
                Executor::Shard(Sharding {
                    number,
                    of,
                    until: self.until,
                    command: common_args(words),
                })
            }
            (None, Some(tasks)) => Executor::Slurm(Slurm::new(tasks, threads, &self.sbatch)?),
            (None, None) => Executor::Threads,
        })
    }
}

/// Reports a shard that has played its share. It has no verdict, so it exits with 0.
pub fn present_shard(played: &Finished, sharding: &Sharding, output: Output) -> Result<Status> {
    // The shard's own folder is two levels inside the run folder.
    let out = played.folder.path().ancestors().nth(2).unwrap_or(".".as_ref()).to_string_lossy();
    let (Sharding { number, of, .. }, tallies) = (sharding, played.tallies.iter());
    let games: u64 = tallies.map(|tally| tally.games_played()).sum();
    let json = json!({
        "shard": number, "of": of, "games": games, "new_games": played.new_games,
        "out": out, "verdict": null,
    });
    let games = counted(games, "game");
    output.print(&json, format!("Shard {number} of {of} is done, with {games} and no verdict."))?;
    let out = shlex::try_quote(&out).unwrap_or_default();
    output.note(format!("When all shards are done: rungs merge {out}"));
    if *of > 1 {
        output.note("Or, if they have different folders: rungs merge DIR... --out DIR");
    }
    Ok(Status::Pass)
}

/// The command-line arguments that all shards of the run have in common.
fn common_args(mut words: impl Iterator<Item = String>) -> Vec<String> {
    let mut common = Vec::new();
    while let Some(word) = words.next() {
        match PER_SHARD_FLAGS.iter().find(|(flag, _)| word.split('=').next() == Some(flag)) {
            Some((flag, true)) if word == *flag => drop(words.next()),
            Some(_) => {}
            None => common.push(word),
        }
    }
    common
}

fn shard(text: &str) -> Result<(u64, u64), String> {
    let numbers = text
        .split_once('/')
        .and_then(|(i, n)| Some((i.trim().parse().ok()?, n.trim().parse().ok()?)));
    match numbers {
        Some((_, of)) if of > MAX_SHARDS => Err(format!("a run has at most {MAX_SHARDS} shards")),
        Some((number, of)) if (1..=of).contains(&number) => Ok((number, of)),
        _ => Err("give I/N, with I from 1 to N, such as 2/8".to_owned()),
    }
}

fn games(text: &str) -> Result<u64, &'static str> {
    match count(text)? {
        games @ 2.. if games % 2 == 0 => Ok(games),
        _ => Err("give an even number from 2; it is rounded up to whole rounds"),
    }
}
