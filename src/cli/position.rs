//! `rungs position`: shows what the referee knows of a position, and a bot's move in it.

use clap::Args;
use serde_json::json;

use super::players::BotArgs;
use super::{Output, Status};
use crate::arena::{MoveRequest, PlayedMove, RefereedGames, Winner};
use crate::cancel::Cancellation;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::game_api::{GameState, START, Seat, with_moves};
use crate::spec::RunSpec;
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
    /// The game: xiangqi, chess, gomoku, battleship or go
    #[arg(long)]
    game: String,
    #[command(flatten)]
    bot: BotArgs,
    /// The game's seed, which separates equal moves
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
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
    let (mut flags, player) = arguments.bot.flags(&arguments.game);
    if let Some(player) = player {
        flags.push_engine(player);
    }
    let spec = flags.read(|top| RunSpec::read_players(top, catalog))?;
    let games = RefereedGames::new(&spec, &Default::default())?;

    let position = &with_moves(&arguments.start, &arguments.moves.join(" "));
    let state =
        games.referee().set_up(position).map_err(|error| error.within("the position", position))?;
    let choice = if spec.players.is_empty() {
        None
    } else {
        let request = MoveRequest { player: 0, position, seed: arguments.seed, limits: None };
        games.ask(&request, &Cancellation::default())?
    };
    let choice = choice.as_ref();
    let outcome = state.outcome();
    let perft = arguments.perft.and_then(|depth| state.perft(depth));

    let json = json!({
        "position": state.write_position(),
        "turn": Winner::from(Some(state.turn())),
        "legal_moves": state.legal_moves(),
        "winner": outcome.as_ref().map(|outcome| Winner::from(outcome.winner)),
        "termination": outcome.as_ref().map(|outcome| &outcome.termination),
        "probability_map": state.probability_map(),
        "perft": perft,
        "move": choice.map(|choice| &choice.mv),
        "nodes_used": choice.and_then(|choice| choice.data.nodes),
        "depth": choice.and_then(|choice| choice.data.depth),
    });
    let text = describe(&*state, games.referee().seat_names(), perft, choice);
    output.print(&json, text)?;
    Ok(Status::Pass)
}

fn describe(
    state: &dyn GameState,
    seat_names: [&str; 2],
    perft: Option<u64>,
    choice: Option<&PlayedMove>,
) -> String {
    let mut lines = vec![
        format!("{}\n\n{}", state.diagram(), state.write_position()),
        describe_status(state, seat_names),
    ];
    if let Some(map) = state.probability_map() {
        lines.push(draw_map(&map));
    }
    if let Some(count) = perft {
        lines.push(format!("Perft: {}", grouped(count)));
    }
    if let Some(choice) = choice {
        lines.push(describe_choice(choice));
    }
    lines.join("\n")
}

/// Who is to move and with which moves, or how the game ended.
fn describe_status(state: &dyn GameState, seat_names: [&str; 2]) -> String {
    let name = |seat: Seat| seat_names[seat.index()];
    let Some(outcome) = state.outcome() else {
        let moves = state.legal_moves();
        let count = counted(moves.len() as u64, "legal move");
        return wrap(&format!("{} to move, with {count}: {}", name(state.turn()), moves.join(" ")));
    };
    match outcome.winner {
        Some(winner) => format!("{} wins by {}.", name(winner), outcome.termination),
        None => format!("Drawn by {}.", outcome.termination),
    }
}

fn describe_choice(choice: &PlayedMove) -> String {
    let nodes = counted(choice.data.nodes.unwrap_or(0), "node");
    let depth = match choice.data.depth {
        Some(depth) => format!(", finishing depth {depth}"),
        None => String::new(),
    };
    format!("The bot plays {} after {nodes}{depth}.", choice.mv)
}

/// Lays out the weights in columns of equal width.
fn draw_map(rows: &[Vec<u64>]) -> String {
    let largest = rows.iter().flatten().max();
    let width = largest.map_or(0, |weight| weight.to_string().len()) + 1;
    let draw_row = |row: &Vec<u64>| row.iter().map(|weight| format!("{weight:width$}")).collect();
    let rows: Vec<String> = rows.iter().map(draw_row).collect();
    format!("Probability map, as weights:\n{}", rows.join("\n"))
}
