//! `rungs replay`: confirms a run's games by playing them again, or shows one of them.

use std::path::PathBuf;

use clap::Args;

use super::progress::Progress;
use super::{Output, PlayArgs, Status};
use crate::arena::Winner;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::game_api::Seat;
use crate::run::{Replayed, Runner, Shown};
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
    let runner = Runner::new(arguments.play_args.options());
    if let Some(number) = arguments.game {
        let shown = runner.show(&arguments.dir, catalog, number)?;
        output.print(&shown, describe_game(&shown))?;
        return Ok(Status::Pass);
    }

    let progress = Progress::new(output);
    let replayed = runner.replay(&arguments.dir, catalog, &|event| progress.observe(event))?;
    progress.clear();
    output.print(&replayed, wrap(&describe_replay(&replayed)))?;
    Ok(if replayed.confirmed { Status::Pass } else { Status::Fail })
}

fn describe_replay(replayed: &Replayed) -> String {
    let games = counted(replayed.games, "game");
    let skipped = replayed.skipped;
    if let Some(mismatch) = &replayed.mismatch {
        format!(
            "FAIL: {mismatch}. A player or the rules changed, or a program has chance that the \
             seeds do not set."
        )
    } else if skipped == 0 {
        format!("All {games} replay move for move.")
    } else {
        format!("{games} replay move for move. The other {skipped} are not replayable.")
    }
}

fn describe_game(shown: &Shown) -> String {
    let diagram = match &shown.why_no_position {
        Some(why) => wrap(&format!("No board is shown, since only the referee can draw it: {why}")),
        None => shown.diagram.clone().unwrap_or_default(),
    };
    let mut paragraphs = vec![heading(shown), wrap(&shown.moves), diagram, result(shown)];
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    // A referee's text must not reach the terminal as commands.
    let is_command = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    paragraphs.join("\n\n").replace("\r\n", "\n").replace(is_command, "\u{fffd}")
}

/// Who played the game, and its place in the run.
fn heading(shown: &Shown) -> String {
    let Shown { game, pairing, pair, seats, opening, seed, .. } = shown;
    let players = match &seats[..] {
        [first, second] => format!("{first} (first seat) against {second}"),
        _ => seats.join(", "),
    };
    let round = if seats.len() == 2 { "Pair" } else { "Round" };
    let mut heading =
        format!("Game {game}: {players}\n{round} {pair} of pairing {pairing}, seed {seed}");
    if !opening.is_empty() {
        heading += &format!("\nOpening: {opening}");
    }
    if !shown.opening_moves.is_empty() {
        heading += &format!("\nThe referee's moves in it: {}", shown.opening_moves);
    }
    heading
}

/// A sentence that says how the game ended.
fn result(shown: &Shown) -> String {
    let mut result = match shown.winner {
        Some(Winner::First) => format!("{} wins", shown.seats[0]),
        Some(Winner::Second) => format!("{} wins", shown.seats[1]),
        Some(Winner::Draw) => "Drawn".to_owned(),
        None => format!("The points were {:?}", shown.scores),
    };
    if let Some(forfeit) = &shown.forfeit {
        result += &format!(": {forfeit}");
    } else if !shown.termination.as_str().is_empty() {
        result += &format!(" by {}", shown.termination);
    }
    if let Some(plies) = shown.plies {
        result += &format!(" after {plies} plies");
    }
    if let Some(count) = &shown.count {
        let [black, white] = [Seat::First, Seat::Second].map(|seat| count.points(seat));
        let komi = count.compensation;
        result += &format!(". Black has {black}, and White {white} with {komi} of komi");
    }
    if !shown.dead_stones.is_empty() {
        result += &format!(". The dead stones were {}", shown.dead_stones.join(" "));
    }
    result + "."
}
