//! Replays a finished game once, for all that is printed and written about it.

use super::game::{EngineSearch, FinishedGame};
use super::pgn::PgnWriter;
use super::pv_checks::PvChecker;
use crate::error::Result;
use crate::game_api::Game;
use crate::games::chess::Chess;

#[derive(Default)]
pub struct Description {
    /// The game as PGN. It may be empty without `-pgnout`.
    pub pgn: String,
    /// The line with the game's last position. It may be empty without `-epdout`.
    pub epd: String,
    /// The warnings about what the engines printed.
    pub warnings: Vec<String>,
    /// A line of the log for each search. Empty without `-show-latency`.
    pub latencies: Vec<String>,
}

/// Describes a game as fastchess does.
pub fn describe(game: &FinishedGame) -> Result<Description> {
    let settings = game.settings;
    let mut description = Description::default();
    let mut position = game.start_position()?;
    let mut checker = PvChecker::new(game);
    let mut pgn_writer = match settings.pgn_file {
        Some(_) => Some(PgnWriter::start(game, &mut description.pgn)),
        None => None,
    };

    let book_plies = game.opening.plies();
    for (text, ply) in game.moves().zip(0..) {
        let seat = position.turn();
        let mv = text.parse()?;
        let search = game.search(seat, ply);

        if let Some(search) = &search {
            checker.check_played(&position, search, text);
            if settings.log.has_latency {
                description.latencies.push(latency_line(game.names()[seat.index()], search));
            }
        } else if ply >= book_plies {
            // The move came from the engine's own book.
            checker.add_move(text);
        }
        if let Some(writer) = &mut pgn_writer {
            writer.add_move(&position, mv, search.as_ref())?;
        }
        position.play(mv)?;
    }

    if let Some(writer) = pgn_writer {
        writer.finish();
    }
    if let Some(search) = game.failed_search() {
        checker.check_failed(&position, &search);
        if game.ended_by_illegal_move() {
            checker.warn_of_illegal_move(position.turn(), &search);
        }
    }
    if settings.epd_file.is_some() {
        description.epd = epd_line(&position);
    }
    description.warnings = checker.into_warnings();
    Ok(description)
}

fn latency_line(engine: &str, search: &EngineSearch) -> String {
    format!(
        "Engine {engine} latency: {}ms (elapsed: {}, reported: {})",
        search.latency_ms(),
        search.elapsed_ms,
        search.reported_ms()
    )
}

/// The line of `-epdout`, which has the FEN's two counters as EPD operations.
fn epd_line(position: &Chess) -> String {
    let fen = position.write_position();
    if let Some((rest, move_number)) = fen.rsplit_once(' ')
        && let Some((board, halfmove_clock)) = rest.rsplit_once(' ')
    {
        return format!("{board} hmvc {halfmove_clock}; fmvn {move_number};\n");
    }
    format!("{fen}\n")
}
