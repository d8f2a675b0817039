//! The JSON that the page is sent. It holds nothing that the person's seat may not know: no seed, no
//! opening, none of the opponent's ships, and in a blind game no level.

use serde::Serialize;

use super::saved::{GameResult, ResultCounts, SavedGame};
use crate::arena::Winner;
use crate::error::{Error, Result};
use crate::game_api::{BoardKind, GameState, Picture, Referee, Seat};

/// What is shown in place of an opponent's move that the game hides.
const HIDDEN_MOVE: &str = "…";

#[derive(Serialize)]
pub struct View<'a> {
    /// The ladder's name.
    pub name: &'a str,
    pub levels: Vec<&'a str>,
    pub seats: [&'static str; 2],
    /// A text that changes with every game and every move.
    pub turn: String,
    pub game: Option<GameView<'a>>,
    /// Why the page's request was not carried out.
    pub error: Option<String>,
}

#[derive(Serialize)]
pub struct GameView<'a> {
    person: &'a str,
    /// `None` in a blind game.
    level: Option<usize>,
    /// The person's seat.
    seat: usize,
    board: BoardKind,
    /// A character for each cell of the board.
    cells: String,
    /// The cells that the latest move changed. In battleship, those of both sides' latest moves.
    changed: Vec<usize>,
    moves: Vec<ShownMove>,
    /// The legal moves. Empty unless it is the person's turn.
    legal: Vec<String>,
    hint: Option<&'a str>,
    helped: bool,
    ending: Option<ShownEnding>,
    /// Whether leaving the game would count as a loss.
    counts: bool,
    /// The person's results in all their games so far.
    results: ResultCounts,
}

/// A move as people write it. The page gets the list `[text, seat]`.
#[derive(Clone, Serialize)]
#[serde(into = "(String, usize)")]
struct ShownMove {
    text: String,
    seat: Seat,
}

impl From<ShownMove> for (String, usize) {
    fn from(shown: ShownMove) -> Self {
        (shown.text, shown.seat.index())
    }
}

/// The person's result, and how it came about. The page gets the list `[result, reason]`.
#[derive(Clone, Serialize)]
#[serde(into = "(GameResult, String)")]
struct ShownEnding {
    result: GameResult,
    reason: String,
}

impl From<ShownEnding> for (GameResult, String) {
    fn from(shown: ShownEnding) -> Self {
        (shown.result, shown.reason)
    }
}

/// Refuses a game whose only picture may show what a player must not see.
pub fn check_showable(referee: &dyn Referee) -> Result<()> {
    let state = referee.set_up(&referee.start_for_people(0))?;
    if state.picture_for(Seat::First).is_none() {
        return Err(Error::input("this game hides information, and has no board that hides it")
            .help("only games of full information, and battleship, can be played on the page"));
    }
    Ok(())
}

impl<'a> GameView<'a> {
    /// Replays `game`, and shows it from the person's seat. A game that has ended hides nothing.
    pub fn new(
        referee: &dyn Referee,
        game: &'a SavedGame,
        hint: Option<&'a str>,
        results: ResultCounts,
    ) -> Result<Self> {
        let seat = game.seat();
        let mut state = referee.set_up(&game.opening)?;

        let is_battleship = matches!(state.picture().board, BoardKind::Battleship { .. });
        let marked_moves = if is_battleship { 2 } else { 1 };
        let first_marked = game.moves.len().saturating_sub(marked_moves);
        let mut before_marked = None;
        for (index, mv) in game.moves.iter().enumerate() {
            if index == first_marked {
                before_marked = state.picture_for(seat);
            }
            state.play(mv)?;
        }

        let is_over = game.ending.is_some();
        if !is_over {
            // A game of Go that has no ending after two passes has been resumed.
            state.play_on();
        }
        let picture = if is_over { Some(state.picture()) } else { state.picture_for(seat) };
        let picture = picture.ok_or_else(|| Error::broken("the game cannot be shown"))?;
        let changed = match &before_marked {
            Some(before) => changed_cells(before, &picture),
            None => Vec::new(),
        };

        let is_own_turn = !is_over && state.turn() == seat;
        Ok(Self {
            person: &game.person,
            level: if game.is_blind { None } else { Some(game.level) },
            seat: seat.index(),
            board: picture.board,
            cells: picture.cells,
            changed,
            moves: shown_moves(referee, game, &*state)?,
            legal: if is_own_turn { state.legal_moves() } else { Vec::new() },
            hint,
            helped: game.had_help,
            ending: shown_ending(referee, game),
            counts: game.is_lost_if_left(),
            results,
        })
    }
}

/// The indexes of the cells that differ between two pictures.
fn changed_cells(before: &Picture, after: &Picture) -> Vec<usize> {
    let cells = before.cells.chars().zip(after.cells.chars());
    cells.enumerate().filter(|(_, (old, new))| old != new).map(|(index, _)| index).collect()
}

/// The list of moves. While a game that hides moves goes on, the opponent's are left out.
fn shown_moves(
    referee: &dyn Referee,
    game: &SavedGame,
    state: &dyn GameState,
) -> Result<Vec<ShownMove>> {
    let mut moves = Vec::new();
    referee.moves_for_people(&game.position(), &mut |seat, mv| {
        let is_hidden = seat != game.seat() && game.ending.is_none() && state.hides_moves();
        let text = if is_hidden { HIDDEN_MOVE } else { mv };
        moves.push(ShownMove { text: text.to_owned(), seat });
    })?;
    Ok(moves)
}

fn shown_ending(referee: &dyn Referee, game: &SavedGame) -> Option<ShownEnding> {
    let ending = game.ending.as_ref()?;
    let [first, second] = referee.seat_names();
    let winner_and_loser = match ending.winner {
        Winner::First => Some([first, second]),
        Winner::Second => Some([second, first]),
        Winner::Draw => None,
    };
    let reason = ending.termination.in_words(winner_and_loser);
    Some(ShownEnding { result: game.result()?, reason })
}
