//! `rungs match`.

use std::path::PathBuf;

use clap::Args;

use super::players::Engines;
use super::running::Running;
use super::{Output, Status, count, report};
use crate::arena::Catalog;
use crate::error::Result;
use crate::plan::{Contest, Flags};

/// Play a match or a tournament, between engines, built-in bots or both
#[derive(Args)]
#[command(after_help = "Examples:
  rungs match --game chess --games 100 --each cmd=stockfish --engine nodes=1000 --engine nodes=500
  rungs match --game xiangqi --games 20 --engine bot=alphabeta nodes=6k --engine cmd=sjaakii proto=xboard depth=3
  rungs match ladders/xiangqi-engines.toml")]
pub struct Arguments {
    /// A match file, in place of the flags that describe the match
    #[arg(conflicts_with_all = ["game", "engine", "each", "rules", "driver", "openings"])]
    #[arg(conflicts_with_all = ["tournament", "resign", "draw", "max_moves"])]
    file: Option<PathBuf>,
    /// The game: xiangqi, chess, gomoku, battleship or driver
    #[arg(long, required_unless_present = "file")]
    game: Option<String>,
    #[command(flatten)]
    engines: Engines,
    /// Defaults for every player
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    each: Vec<String>,
    /// The games of each pairing; a larger number extends the run
    #[arg(long, value_name = "N", value_parser = count, required_unless_present = "file")]
    games: Option<u64>,
    /// round-robin, or gauntlet for the first player against each other [default: round-robin]
    #[arg(long, value_name = "KIND")]
    tournament: Option<String>,
    /// A book, read in order unless order=random follows [default: generated from the seed]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    openings: Vec<String>,
    /// Rule choices, such as variant=960
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    rules: Vec<String>,
    /// The program that plays whole games: cmd= args= dir=
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    driver: Vec<String>,
    /// Adjudicate losses: score=N movecount=N, and optionally twosided=true
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    resign: Vec<String>,
    /// Adjudicate draws: score=N movecount=N, and optionally movenumber=N
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    draw: Vec<String>,
    /// Adjudicate a draw after this many moves by each side
    #[arg(long, value_name = "N")]
    max_moves: Option<String>,
    #[command(flatten)]
    running: Running,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let mut contest = match &arguments.file {
        Some(file) => Contest::load_match(file, catalog)?,
        None => Contest::match_from(&flags(&arguments), catalog)?,
    };
    if let Some(games) = arguments.games {
        contest.set_max_games("--games", games)?;
    }
    arguments.running.play(contest, output, |run, progress| {
        report::present(&run.summary, &run.folder, progress, output)
    })
}

fn flags(arguments: &Arguments) -> Flags {
    let mut flags = Flags::default();
    flags.value("--game", &["game"], arguments.game.as_ref());
    flags.value("--games", &["games"], arguments.games);
    flags.value("--tournament", &["tournament"], arguments.tournament.as_ref());
    flags.value("--max-moves", &["adjudication", "max_moves"], arguments.max_moves.as_ref());
    flags.table("--resign", &["adjudication", "resign"], &arguments.resign);
    flags.table("--draw", &["adjudication", "draw"], &arguments.draw);
    flags.table("--rules", &["rules"], &arguments.rules);
    flags.table("--driver", &["driver"], &arguments.driver);
    flags.table("--each", &["player"], &arguments.each);
    let mut openings = arguments.openings.clone();
    if let Some(file) = openings.first_mut().filter(|word| !word.starts_with("file=")) {
        file.insert_str(0, "file=");
    }
    flags.table("--openings", &["openings"], &openings);
    arguments.engines.0.iter().for_each(|words| flags.engine("--engine", words));
    flags
}
