//! `rungs match`: a fixed number of games, with ratings and no verdict.

use clap::Args;

use super::players::PlayersArgs;
use super::report::CiFiles;
use super::run_args::RunArgs;
use super::{Output, Status, count};
use crate::catalog::Catalog;
use crate::error::Result;
use crate::spec::RunSpec;

/// Play a match or a tournament, between engines, built-in bots or both
#[derive(Args)]
#[command(after_help = "Examples:
  rungs match --game chess --games 100 --each cmd=stockfish --engine nodes=1000 --engine nodes=500
  rungs match --game xiangqi --games 20 --engine bot=alphabeta nodes=6k --engine cmd=sjaakii proto=xboard depth=3
  rungs match --game chess --tournament self-play --games 100 --engine cmd=stockfish nodes=5k
  rungs match ladders/xiangqi-engines.toml")]
pub struct Arguments {
    #[command(flatten)]
    players: PlayersArgs,
    /// The games of each pairing; a larger number extends the run [default in self-play: one for
    /// each opening of the book]
    #[arg(long, value_name = "N", value_parser = count)]
    games: Option<u64>,
    /// round-robin; gauntlet, for the first player against each other; or self-play, for each player
    /// against itself, once from each opening [default: round-robin]
    #[arg(long, value_name = "KIND", conflicts_with = "file")]
    tournament: Option<String>,
    #[command(flatten)]
    run_args: RunArgs,
    #[command(flatten)]
    ci: CiFiles,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let Arguments { players, games, tournament, run_args, ci } = arguments;
    ci.around(|| {
        let mut flags = players.flags();
        flags.value("--games", &["games"], games);
        flags.value("--tournament", &["tournament"], tournament);
        let mut spec = match &players.file {
            Some(file) => RunSpec::load_match(file, catalog)?,
            None => flags.read(|top| RunSpec::read_match(top, "match".as_ref(), catalog))?,
        };
        if let Some(games) = games {
            spec.set_max_games("--games", games)?;
        }
        run_args.play(spec, None, &ci, output)
    })
}
