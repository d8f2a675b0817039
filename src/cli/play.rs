//! `rungs play`: the flags of the page where a person plays, and opening it in a browser.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use serde_json::json;

use super::play_args::stop_on_interrupt_then;
use super::{Output, Status, TimeoutArgs};
use crate::cancel::{Cancellation, Timeouts};
use crate::catalog::Catalog;
use crate::error::Result;
use crate::play::{Options, serve};
use crate::spec::Ladder;

/// How long a search gets to stop after Ctrl-C, before the process exits without it.
const EXIT_DELAY: Duration = Duration::from_secs(2);

/// Play a ladder's rungs yourself, in a browser on this machine
#[derive(Args)]
#[command(after_help = "Examples:
  rungs play ladders/chess-levels.toml
  rungs play ladders/stockfish-levels.toml --out playtest
  rungs rate playtest --ladder ladders/stockfish-levels.toml")]
pub struct Arguments {
    /// A ladder file
    ladder: PathBuf,
    /// The folder for the game in progress and for games.csv [default: results/NAME/HASH.people]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: the last one used, or any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the page's address
    #[arg(long)]
    no_browser: bool,
    /// Make the games' seeds follow from this one [default: each is random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The chance of winning that blind games should give
    #[arg(long, value_name = "SHARE", default_value = "50%", value_parser = super::share)]
    win_chance: f64,
    #[command(flatten)]
    timeouts: TimeoutArgs,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let Arguments { ladder, out, port, no_browser, seed, win_chance, timeouts } = arguments;
    let spec = Ladder::load_with(&ladder, catalog)?.spec;
    let cancel = Cancellation {
        run: stop_on_interrupt_then(exit_soon),
        timeouts: timeouts.or(Timeouts::default().answer),
        ..Cancellation::default()
    };

    serve(&spec, Options { out, port, seed, win_chance, cancel }, |url, games_file| {
        announce(url, games_file, output)?;
        if !no_browser && io::stdout().is_terminal() {
            open_browser(url, output);
        }
        Ok(())
    })?;
    Ok(Status::Pass)
}

/// Exits after Ctrl-C. Every move is saved already, so a search that will not stop is abandoned.
fn exit_soon() {
    std::thread::sleep(EXIT_DELAY);
    std::process::exit(Status::Pass as i32);
}

fn announce(url: &str, games_file: &Path, output: Output) -> Result<()> {
    let games = games_file.display().to_string();
    output.print(&json!({ "url": url, "games": games }), format_args!("Play at {url}"))?;
    output.note(format!(
        "Finished games go to {games}. Ctrl-C stops, and keeps the game in progress."
    ));
    Ok(())
}

fn open_browser(url: &str, output: Output) {
    if open::that_detached(url).is_err() {
        output.note("No browser could be started. Open that address yourself.");
    }
}
