//! `rungs position`.

use clap::Args;
use serde_json::json;

use super::{Output, Status};
use crate::arena::{Catalog, Snapshot, Winner};
use crate::error::Result;
use crate::game::START;
use crate::plan::{self, Question};
use crate::text::number::{counted, grouped};
use crate::text::wrap;

/// Ask the referee about a position: its board, legal moves and result, or a bot's move
#[derive(Args)]
#[command(after_help = "Examples:
  rungs position --game xiangqi --moves \"h2e2 h9g7\"
  rungs position --game xiangqi --perft 4
  rungs position --game xiangqi --bot minimax --depth 3")]
pub struct Arguments {
    /// The game, such as xiangqi
    #[arg(long)]
    game: String,
    /// The position to start from, such as a FEN
    #[arg(long, value_name = "TEXT", default_value = START)]
    start: String,
    /// Moves to play from there, with spaces between
    #[arg(long, num_args = 1..)]
    moves: Vec<String>,
    /// Rule choices, such as repetition=draw
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    rules: Vec<String>,
    /// Count the lines of N moves
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=32))]
    perft: Option<u32>,
    /// Ask this bot for its move; a limit alone asks the game's default bot
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
    /// The bot's budget
    #[arg(long, value_name = "N")]
    nodes: Option<String>,
    /// The bot's depth limit
    #[arg(long, value_name = "N")]
    depth: Option<String>,
    /// Other keys of a rung, such as piece_points=FILE
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    set: Vec<String>,
    /// The game's seed, which separates equal moves
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let Arguments { game, start, moves, rules, perft, bot, nodes, depth, set, seed } = arguments;
    let flags = [("bot", bot), ("nodes", nodes), ("depth", depth)];
    let flags = flags.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value?)));
    let (player, moves) = (&flags.chain(set).collect::<Vec<_>>(), &moves.join(" "));
    let question =
        Question { game: &game, rules: &rules, start: &start, moves, perft, player, seed };
    let snapshot = plan::inspect(catalog, &question)?;
    let (outcome, choice) = (snapshot.outcome.as_ref(), snapshot.choice.as_ref());
    let json = json!({
        "position": snapshot.position,
        "turn": Winner::from(Some(snapshot.turn)),
        "legal_moves": snapshot.legal_moves,
        "winner": outcome.map(|outcome| Winner::from(outcome.winner)),
        "termination": outcome.map(|outcome| &outcome.termination),
        "probability_map": snapshot.probability_map,
        "perft": snapshot.perft,
        "move": choice.map(|choice| &choice.mv),
        "nodes_used": choice.map(|choice| choice.nodes),
        "depth": choice.and_then(|choice| choice.depth),
    });
    output.print(&json, describe(&snapshot)).map(|()| Status::Pass)
}

fn describe(snapshot: &Snapshot) -> String {
    let seat = |seat: crate::game::Seat| snapshot.seat_names[seat.index()];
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
    lines.extend(snapshot.choice.as_ref().map(|choice| {
        let depth =
            choice.depth.map_or(String::new(), |depth| format!(", finishing depth {depth}"));
        format!("The bot plays {} after {}{depth}.", choice.mv, counted(choice.nodes, "node"))
    }));
    lines.join("\n")
}

fn draw_map(rows: &[Vec<u64>]) -> String {
    let width = rows.iter().flatten().max().map_or(0, |most| most.to_string().len()) + 1;
    let draw_row = |row: &Vec<u64>| row.iter().map(|weight| format!("{weight:width$}")).collect();
    let rows: Vec<String> = rows.iter().map(draw_row).collect();
    format!("Probability map, as weights:\n{}", rows.join("\n"))
}
