//! The flags that spread a run over many machines.

use clap::Args;
use serde_json::json;

use crate::analysis::Tally;
use crate::cli::{Output, Status, count};
use crate::error::Result;
use crate::run::Finished;
use crate::run::executor::Executor;
use crate::run::executor::shard::Sharding;
use crate::run::executor::slurm::Slurm;
use crate::text::number::counted;
use crate::text::words::quote;

const HEADING: &str = "Many machines";

const MAX_SHARDS: u64 = 1_000_000;
const MAX_TASKS: u64 = 100_000;

/// The flags that may differ between the shards of a run, and take a value.
const PER_SHARD_OPTIONS: [&str; 4] = ["--shard", "--until", "--out", "--log"];

/// The flags that may differ between the shards of a run, and take no value.
const PER_SHARD_SWITCHES: [&str; 2] = ["--fresh", "--retry-forfeits"];

/// The value of `--shard I/N`.
#[derive(Clone, Copy)]
struct ShardNumber {
    number: u64,
    of: u64,
}

#[derive(Args)]
pub struct ClusterArgs {
    /// Play only every Nth pair, starting at the Ith, with no verdict; `rungs merge` combines the
    /// shards
    #[arg(long, value_name = "I/N", value_parser = parse_shard, help_heading = HEADING)]
    #[arg(conflicts_with_all = ["junit", "markdown"])]
    shard: Option<ShardNumber>,
    /// Stop before the game limit, when all shards together have this many games of each pairing
    #[arg(long, value_name = "GAMES", value_parser = parse_games, requires = "shard", help_heading = HEADING)]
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
        if let Some(ShardNumber { number, of }) = self.shard {
            let words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
            let command = common_args(words);
            return Ok(Executor::Shard(Sharding { number, of, until: self.until, command }));
        }
        match self.slurm {
            Some(tasks) => Ok(Executor::Slurm(Slurm::new(tasks, threads, &self.sbatch)?)),
            None => Ok(Executor::Threads),
        }
    }
}

/// Reports a shard that has played its share. It has no verdict, so it exits with 0.
pub fn present_shard(played: &Finished, sharding: &Sharding, output: Output) -> Result<Status> {
    // The shard's own folder is two levels inside the run folder.
    let out = played.folder.path().ancestors().nth(2).unwrap_or(".".as_ref()).to_string_lossy();
    let Sharding { number, of, .. } = sharding;
    let games: u64 = played.tallies.iter().map(Tally::games_played).sum();
    let json = json!({
        "shard": number, "of": of, "games": games, "new_games": played.new_games,
        "out": out, "verdict": null,
    });
    let games = counted(games, "game");
    output.print(&json, format!("Shard {number} of {of} is done, with {games} and no verdict."))?;

    let out = quote(&out);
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
        let flag = word.split('=').next().unwrap_or_default();
        if PER_SHARD_OPTIONS.contains(&word.as_str()) {
            // The option's value is the next word.
            words.next();
        } else if !PER_SHARD_OPTIONS.contains(&flag) && !PER_SHARD_SWITCHES.contains(&flag) {
            common.push(word);
        }
    }
    common
}

fn parse_shard(text: &str) -> Result<ShardNumber, String> {
    const USAGE: &str = "give I/N, with I from 1 to N, such as 2/8";
    let (number, of) = text.split_once('/').ok_or(USAGE)?;
    let number = number.trim().parse().map_err(|_| USAGE)?;
    let of = of.trim().parse().map_err(|_| USAGE)?;
    if of > MAX_SHARDS {
        return Err(format!("a run has at most {MAX_SHARDS} shards"));
    }
    if !(1..=of).contains(&number) {
        return Err(USAGE.to_owned());
    }
    Ok(ShardNumber { number, of })
}

fn parse_games(text: &str) -> Result<u64, &'static str> {
    match count(text)? {
        games @ 2.. if games % 2 == 0 => Ok(games),
        _ => Err("give an even number from 2; it is rounded up to whole rounds"),
    }
}
