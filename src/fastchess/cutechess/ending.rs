//! How cutechess-cli rules on a forfeit, and words the end of a game.

use crate::arena::{GameRecord, Termination, Winner};
use crate::error::Result;
use crate::fastchess::game::FinishedGame;
use crate::game_api::{Game, Referee, Seat, with_moves};
use crate::games::chess::Chess;

/// Corrects the result of a game that an engine did not play on. In cutechess-cli that engine loses,
/// unless its opponent has a bare king, which makes it a draw. A crash always loses.
pub fn rule_on_forfeit(
    record: &mut GameRecord,
    opening: &str,
    referee: &dyn Referee,
) -> Result<()> {
    record.termination = match &record.termination {
        Termination::TimeoutDraw => Termination::TimeForfeit,
        Termination::EngineDraw => Termination::NullMove,
        Termination::Crash | Termination::Refusal => return Ok(()),
        forfeit if record.forfeit => forfeit.clone(),
        _ => return Ok(()),
    };

    let state = referee.set_up(&with_moves(opening, &record.moves))?;
    let opponent = winning_seat(record).unwrap_or(state.turn().other());
    let has_bare_king = piece_count(&state.write_position(), opponent) == 1;
    let winner = if has_bare_king { None } else { Some(opponent) };
    record.scores = Winner::from(winner).into();
    record.forfeit = true;
    Ok(())
}

/// The seat that won a game. `None` for a draw.
pub(super) fn winning_seat(record: &GameRecord) -> Option<Seat> {
    let seats = [Seat::First, Seat::Second];
    seats.into_iter().find(|&seat| record.winner() == Winner::from(Some(seat)))
}

/// How many pieces `seat` has in a FEN.
fn piece_count(fen: &str, seat: Seat) -> usize {
    let board = fen.split(' ').next().unwrap_or_default();
    let is_own = if seat == Seat::First { char::is_uppercase } else { char::is_lowercase };
    board.chars().filter(|&letter| is_own(letter)).count()
}

/// Why the game ended, in the line `Finished game` and in the PGN.
pub fn reason(game: &FinishedGame) -> String {
    let record = game.record;
    let winner = winning_seat(record);
    let name_of = |seat: Option<Seat>| seat.map_or("", |seat| Chess::SEAT_NAMES[seat.index()]);
    match (&record.termination, winner) {
        (Termination::MoveCap, _) => "Draw by adjudication: maximal game length".to_owned(),
        (Termination::TimeForfeit, None) => "Draw by timeout".to_owned(),
        (Termination::Hang | Termination::EndlessOutput, None) => {
            "Draw by stalled connection".to_owned()
        }
        (Termination::Refusal, _) => {
            format!("{} wins by adjudication: Invalid result claim", name_of(winner))
        }
        (Termination::IllegalMove | Termination::NullMove, _) => {
            let words = format!("{} makes an illegal move", name_of(winner.map(Seat::other)));
            match game.failed_search().and_then(|search| search.best_move()) {
                Some(mv) => format!("{words}: {mv:.100}").replace(char::is_control, " "),
                None => words,
            }
        }
        _ => record.ending_in_words(Chess::SEAT_NAMES),
    }
}
