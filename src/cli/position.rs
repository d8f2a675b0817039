//! `rungs position`.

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
    let Arguments { game, bot, seed, start, moves, perft } = arguments;
    let (mut flags, player) = bot.flags(game);
    player.into_iter().for_each(|player| flags.push_engine(player));
    let spec = flags.read(|top| RunSpec::read_players(top, catalog))?;
    let games = RefereedGames::new(&spec, &Default::default())?;
    let position = &with_moves(start, &moves.join(" "));
    let state = games.referee().set_up(position);
    let state = state.map_err(|error| error.within("the position", position))?;
    let request = MoveRequest { player: 0, position, seed: *seed, limits: None };
    let choice = spec.players.first().map(|_| games.ask(&request, &Cancellation::default()));
    let (choice, outcome) = (choice.transpose()?.flatten(), state.outcome());
    let (choice, perft) = (choice.as_ref(), perft.and_then(|depth| state.perft(depth)));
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
    output.print(&json, text).map(|()| Status::Pass)
}

fn describe(
    state: &dyn GameState,
    seat_names: [&str; 2],
    perft: Option<u64>,
    choice: Option<&PlayedMove>,
) -> String {
    let seat = |seat: Seat| seat_names[seat.index()];
    let mut lines = vec![format!("{}\n\n{}", state.diagram(), state.write_position())];
    lines.push(match state.outcome() {
        None => wrap(&format!(
            "{} to move, with {}: {}",
            seat(state.turn()),
            counted(state.legal_moves().len() as u64, "legal move"),
            state.legal_moves().join(" "),
        )),
        Some(outcome) => match outcome.winner {
            Some(winner) => format!("{} wins by {}.", seat(winner), outcome.termination),
            None => format!("Drawn by {}.", outcome.termination),
        },
    });
    lines.extend(state.probability_map().as_deref().map(draw_map));
    lines.extend(perft.map(|count| format!("Perft: {}", grouped(count))));
    lines.extend(choice.map(|choice| {
        let depth =
            choice.data.depth.map_or(String::new(), |depth| format!(", finishing depth {depth}"));
        format!(
            "The bot plays {} after {}{depth}.",
            choice.mv,
            counted(choice.data.nodes.unwrap_or(0), "node")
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
