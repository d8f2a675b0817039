//! `rungs match`.

use clap::Args;

use super::players::Setup;
use super::report::CiFiles;
use super::run_args::RunArgs;
use super::{Output, Status, count};
use crate::error::Result;
use crate::play::Catalog;
use crate::spec::Contest;

/// Play a match or a tournament, between engines, built-in bots or both
#[derive(Args)]
#[command(after_help = "Examples:
  rungs match --game chess --games 100 --each cmd=stockfish --engine nodes=1000 --engine nodes=500
  rungs match --game xiangqi --games 20 --engine bot=alphabeta nodes=6k --engine cmd=sjaakii proto=xboard depth=3
  rungs match ladders/xiangqi-engines.toml")]
pub struct Arguments {
    #[command(flatten)]
    setup: Setup,
    /// The games of each pairing; a larger number extends the run
    #[arg(long, value_name = "N", value_parser = count, required_unless_present = "file")]
    games: Option<u64>,
    /// round-robin, or gauntlet for the first player against each other [default: round-robin]
    #[arg(long, value_name = "KIND", conflicts_with = "file")]
    tournament: Option<String>,
    #[command(flatten)]
    run_args: RunArgs,
    #[command(flatten)]
    ci: CiFiles,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let Arguments { setup, games, tournament, run_args, ci } = arguments;
    ci.around(|| {
        let mut flags = setup.flags();
        flags.value("--games", &["games"], games);
        flags.value("--tournament", &["tournament"], tournament);
        let mut contest = match &setup.file {
            Some(file) => Contest::load_match(file, catalog)?,
            None => Contest::match_from(&flags, catalog)?,
        };
        if let Some(games) = games {
            contest.set_max_games("--games", games)?;
        }
        run_args.play(contest, output, |run, progress| {
            ci.present(&run.summary, None, &run.folder, progress, output)
        })
    })
}
