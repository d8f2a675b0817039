//! `rungs engine`.

use std::io;

use clap::Args;

use super::Status;
use super::flags::has_limit;
use super::players::BotArgs;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::serve::{DEFAULT_NODES, ServedBot, serve};
use crate::spec::RunSpec;

/// Be an engine: serve a built-in bot over UCI, UCCI, XBoard or Gomocup
#[derive(Args)]
#[command(
    after_help = "The first command picks the protocol. A limit given here caps any that is asked for.

Examples:
  rungs engine --game xiangqi --nodes 6000
  rungs engine --game gomoku --bot valuation"
)]
pub struct Arguments {
    #[command(flatten)]
    bot: BotArgs,
}

pub fn execute(Arguments { bot }: Arguments, catalog: &Catalog) -> Result<Status> {
    let (mut flags, player) = bot.flags();
    let mut player = player.unwrap_or_default();
    let is_limited = has_limit(&player);
    if !is_limited {
        player.insert(&["nodes"], DEFAULT_NODES.into());
    }
    flags.push_engine(player);
    let spec = RunSpec { seed: bot.seed, ..flags.read(|top| RunSpec::read_players(top, catalog))? };
    let bot = ServedBot::new(spec, is_limited)?;
    serve(bot, io::stdin().lock(), io::stdout().lock()).map(|()| Status::Pass)
}
