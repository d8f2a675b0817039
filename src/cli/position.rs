//! `rungs position`.

use clap::Args;
use serde_json::json;

use super::players::BotFlags;
use super::{Output, Status};
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::game::{START, Seat, with_moves};
use crate::play::{Catalog, Consultation, Played, Query, Snapshot, Winner};
use crate::spec::Flags;
use crate::text::number::{counted, grouped};
use crate::text::wrap;

/// Ask the referee about a position: its board, legal moves and result, or a bot's move
#[derive(Args)]
#[command(after_help = "Any flag of the bot asks it for its move.

Examples:
  rungs position --game xiangqi --moves \"h2e2 h9g7\"
  rungs position --game xiangqi --perft 4
  rungs position --game xiangqi --bot minimax --depth 3")]
pub struct Arguments {
    #[command(flatten)]
    bot: BotFlags,
    /// The position to start from, such as a FEN
    #[arg(long, value_name = "TEXT", default_value = START)]
    start: String,
    /// Moves to play from there, with spaces between
    #[arg(long, num_args = 1..)]
    moves: Vec<String>,
    /// Count the lines of N moves
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=32))]
    perft: Option<u32>,
}

pub fn execute(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let Arguments { bot, start, moves, perft } = arguments;
    let (mut flags, player) = (Flags::default(), bot.player());
    flags.value("--game", &["game"], Some(&bot.game));
    flags.table("--rules", &["rules"], &bot.rules);
    if !player.is_empty() {
        flags.engine("--set", &player);
    }
    let (arena, players) = flags.arena(catalog)?;
    let position = &with_moves(start, &moves.join(" "));
    let snapshot = arena.inspect(position, &Query { perft: *perft });
    let snapshot = snapshot.map_err(|error| error.within("the position", position))?;
    let question = Consultation { player: 0, position, seed: bot.seed, limits: None };
    let choice = players
        .first()
        .map(|_| arena.consult(&question, &Cancellation::default()))
        .transpose()?
        .flatten();
    let (outcome, choice) = (snapshot.outcome.as_ref(), choice.as_ref());
    let json = json!({
        "position": snapshot.position,
        "turn": Winner::from(Some(snapshot.turn)),
        "legal_moves": snapshot.legal_moves,
        "winner": outcome.map(|outcome| Winner::from(outcome.winner)),
        "termination": outcome.map(|outcome| &outcome.termination),
        "probability_map": snapshot.probability_map,
        "perft": snapshot.perft,
        "move": choice.map(|choice| &choice.mv),
        "nodes_used": choice.and_then(|choice| choice.nodes),
        "depth": choice.and_then(|choice| choice.depth),
    });
    output.print(&json, describe(&snapshot, choice)).map(|()| Status::Pass)
}

fn describe(snapshot: &Snapshot, choice: Option<&Played<String>>) -> String {
    let seat = |seat: Seat| snapshot.seat_names[seat.index()];
    let mut lines = vec![format!("{}\n\n{}", snapshot.diagram, snapshot.position)];
    lines.push(match &snapshot.outcome {
        None => wrap(&format!(
            "{} to move, with {}: {}",
            seat(snapshot.turn),
            counted(snapshot.legal_moves.len() as u64, "legal move"),
            snapshot.legal_moves.join(" "),
        )),
        Some(outcome) => match outcome.winner {
            Some(winner) => format!("{} wins by {}.", seat(winner), outcome.termination),
            None => format!("Drawn by {}.", outcome.termination),
        },
    });
    lines.extend(snapshot.probability_map.as_deref().map(draw_map));
    lines.extend(snapshot.perft.map(|count| format!("Perft: {}", grouped(count))));
    lines.extend(choice.map(|choice| {
        let depth =
            choice.depth.map_or(String::new(), |depth| format!(", finishing depth {depth}"));
        format!(
            "The bot plays {} after {}{depth}.",
            choice.mv,
            counted(choice.nodes.unwrap_or(0), "node")
        )
    }));
    lines.join("\n")
}

fn draw_map(rows: &[Vec<u64>]) -> String {
    let width = rows.iter().flatten().max().map_or(0, |most| most.to_string().len()) + 1;
    let draw_row = |row: &Vec<u64>| row.iter().map(|weight| format!("{weight:width$}")).collect();
    let rows: Vec<String> = rows.iter().map(draw_row).collect();
    format!("Probability map, as weights:\n{}", rows.join("\n"))
}
