//! `rungs replay`.

use std::path::PathBuf;

use clap::Args;

use super::progress::Progress;
use super::{Output, PlayArgs, Status};
use crate::arena::Winner;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::run::{self, Replayed, Runner, Shown};
use crate::text::number::counted;
use crate::text::wrap;

/// Play a run's games again and confirm them move for move, or show one
#[derive(Args)]
#[command(after_help = "The exit status is 1 if a game comes out differently.

Examples:
  rungs replay results/reference/xiangqi
  rungs replay results/reference/xiangqi --game 7")]
pub struct Arguments {
    /// The run folder
    dir: PathBuf,
    /// Show the game with this number in games.csv, from 1
    #[arg(long, value_name = "N")]
    game: Option<u64>,
    #[command(flatten)]
    play_args: PlayArgs,
}

pub fn execute(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    if let Some(number) = arguments.game {
        let shown = run::show(&arguments.dir, catalog, number)?;
        return output.print(&shown, describe(&shown)).map(|()| Status::Pass);
    }
    let (runner, progress) = (Runner::new(arguments.play_args.options()), Progress::new(output));
    let replayed = runner.replay(&arguments.dir, catalog, &|event| progress.observe(event))?;
    progress.clear();
    let Replayed { games, skipped, mismatch, .. } = &replayed;
    let games = counted(*games, "game");
    let (status, text) = match mismatch {
        Some(how) => (
            Status::Fail,
            format!(
                "FAIL: {how}. A player or the rules changed, or a program has chance that the \
                 seeds do not set."
            ),
        ),
        None if *skipped == 0 => (Status::Pass, format!("All {games} replay move for move.")),
        None => (
            Status::Pass,
            format!("{games} replay move for move. The other {skipped} are not replayable."),
        ),
    };
    output.print(&replayed, wrap(&text)).map(|()| status)
}

fn describe(shown: &Shown) -> String {
    let Shown { game, pairing, pair, seats, opening, seed, termination, .. } = shown;
    let (players, round) = match &seats[..] {
        [first, second] => (format!("{first} (first seat) against {second}"), "Pair"),
        _ => (seats.join(", "), "Round"),
    };
    let mut heading =
        format!("Game {game}: {players}\n{round} {pair} of pairing {pairing}, seed {seed}");
    if !opening.is_empty() {
        heading += &format!("\nOpening: {opening}");
    }
    let mut result = match shown.winner {
        Some(Winner::First) => format!("{} wins", seats[0]),
        Some(Winner::Second) => format!("{} wins", seats[1]),
        Some(Winner::Draw) => "Drawn".to_owned(),
        None => format!("The points were {:?}", shown.scores),
    };
    if !termination.as_str().is_empty() {
        result += &format!(" by {termination}");
    }
    result.extend(shown.plies.map(|plies| format!(" after {plies} plies")));
    let parts =
        [heading, wrap(&shown.moves), shown.diagram.clone().unwrap_or_default(), result + "."];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
