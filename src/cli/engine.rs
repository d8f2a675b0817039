//! `rungs engine`.

use std::io;

use clap::Args;

use super::Status;
use super::players::BotFlags;
use crate::error::Result;
use crate::play::Catalog;
use crate::serve::{Service, serve};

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
    bot: BotFlags,
}

pub fn execute(Arguments { bot }: Arguments, catalog: &Catalog) -> Result<Status> {
    let service =
        Service { player: bot.player(), game: bot.game, rules: bot.rules, seed: bot.seed };
    serve(catalog, service, io::stdin().lock(), io::stdout().lock()).map(|()| Status::Pass)
}
