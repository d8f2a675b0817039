//! `rungs engine`: the flags that choose the bot or the ladder to serve.

use std::io::{self, BufReader};
use std::path::PathBuf;

use clap::Args;

use super::players::BotArgs;
use super::{Status, TimeoutArgs};
use crate::cancel::{Cancellation, Timeouts};
use crate::catalog::Catalog;
use crate::engine::{BotLimits, DEFAULT_NODES, ServedPlayer, serve};
use crate::error::Result;
use crate::program::SEED_VARIABLE;
use crate::spec::flags::has_limit;
use crate::spec::{Ladder, RunSpec};

/// Be an engine: serve a ladder or a built-in bot over UCI, UCCI, XBoard or Gomocup
#[derive(Args)]
#[command(
    after_help = "The first command picks the protocol. A ladder's option `Level` picks the rung, which plays at
its own limits. A bot's limit, if given here, caps any that is asked for.

Examples:
  rungs engine ladder.toml --rung casual
  rungs engine --game xiangqi --nodes 6000
  rungs engine --game chess --nodes 2000 --temperature 40 --max-loss 200
  rungs engine --game gomoku --bot valuation"
)]
pub struct Arguments {
    /// A ladder file, whose rungs are the engine's levels
    #[arg(required_unless_present = "game")]
    #[arg(conflicts_with_all = ["game", "rules", "bot", "nodes", "depth", "set"])]
    #[arg(conflicts_with_all = ["temperature", "max_loss", "prior_weight"])]
    ladder: Option<PathBuf>,
    /// The level to start at, by name or by number from 1 [default: the top rung]
    #[arg(long, value_name = "NAME", conflicts_with = "game")]
    rung: Option<String>,
    /// The game of a bot: xiangqi, chess or gomoku
    #[arg(long)]
    game: Option<String>,
    #[command(flatten)]
    bot: BotArgs,
    /// The seed of every game, to make them repeat [default: each game is different]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    timeouts: TimeoutArgs,
}

pub fn execute(arguments: Arguments, catalog: &Catalog) -> Result<Status> {
    let mut served = match &arguments.ladder {
        Some(file) => {
            let spec = Ladder::load_with(file, catalog)?.spec;
            let timeouts = arguments.timeouts.or(Timeouts::default().answer);
            let cancel = Cancellation { timeouts, ..Cancellation::default() };
            ServedPlayer::ladder(spec, arguments.rung.as_deref(), cancel)?
        }
        None => served_bot(&arguments.bot, &arguments.game.unwrap_or_default(), catalog)?,
    };
    served.seed = arguments.seed.or_else(seed_from_environment);

    serve(served, BufReader::new(io::stdin()), io::stdout())?;
    Ok(Status::Pass)
}

fn served_bot(bot: &BotArgs, game: &str, catalog: &Catalog) -> Result<ServedPlayer> {
    let (mut flags, player) = bot.flags(game);
    let mut player = player.unwrap_or_default();
    let limits = if has_limit(&player) {
        BotLimits::SetByUser
    } else {
        // A spec must give each bot a limit. The GUI's limits replace this one.
        player.insert(&["nodes"], DEFAULT_NODES.into());
        BotLimits::LeftToGui
    };
    flags.push_engine(player);

    let spec = flags.read(|top| RunSpec::read_players(top, catalog))?;
    ServedPlayer::bot(spec, limits)
}

/// The seed that a run of rungs gives to the programs that it starts.
fn seed_from_environment() -> Option<u64> {
    std::env::var(SEED_VARIABLE).ok()?.parse().ok()
}
