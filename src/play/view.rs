//! What the page is sent. It holds nothing that the person's seat may not know: no seed, no opening,
//! none of the opponent's ships, and in a blind game no level.

use serde::Serialize;

use super::folder::SavedGame;
use crate::arena::Winner;
use crate::error::{Error, Result};
use crate::game_api::{BoardKind, Picture, Referee, Seat, with_moves};

#[derive(Serialize)]
pub struct View<'a> {
    pub name: &'a str,
    pub levels: Vec<&'a str>,
    pub seats: [&'static str; 2],
    /// Changes with every game and move.
    pub turn: String,
    pub game: Option<GameView<'a>>,
    pub error: Option<String>,
}

#[derive(Serialize)]
pub struct GameView<'a> {
    pub person: &'a str,
    pub level: Option<usize>,
    pub seat: usize,
    pub board: BoardKind,
    pub cells: String,
    /// The cells that the latest move changed. In battleship, those of both sides' latest.
    pub changed: Vec<usize>,
    /// Each move as people write it, with its seat.
    pub moves: Vec<(String, usize)>,
    /// Empty unless it is the person's turn.
    pub legal: Vec<String>,
    pub hint: Option<&'a str>,
    pub helped: bool,
    /// The person's result, and how it came about.
    pub ending: Option<(&'static str, String)>,
    /// Whether leaving it would count as a loss.
    pub counts: bool,
    /// The person's losses, draws and wins so far.
    pub results: [u64; 3],
}

/// Refuses a game whose only picture may show what a player must not see.
pub fn check_showable(referee: &dyn Referee) -> Result<()> {
    if referee.set_up(&referee.start_for_people(0))?.picture_for(Seat::First).is_none() {
        return Err(Error::input("this game hides information, and has no board that hides it")
            .help("only games of full information, and battleship, can be played on the page"));
    }
    Ok(())
}

impl<'a> GameView<'a> {
    pub fn new(referee: &dyn Referee, game: &'a SavedGame) -> Result<Self> {
        let (mut state, seat) = (referee.set_up(&game.opening)?, game.seat());
        let compared =
            if matches!(state.picture().board, BoardKind::Battleship { .. }) { 2 } else { 1 };
        let mut before = None;
        for (at, mv) in game.moves.iter().enumerate() {
            if at == game.moves.len().saturating_sub(compared) {
                before = state.picture_for(seat);
            }
            state.play(mv)?;
        }
        let seen =
            if game.ending.is_some() { Some(state.picture()) } else { state.picture_for(seat) };
        let Picture { board, cells } =
            seen.ok_or_else(|| Error::broken("the game cannot be shown"))?;
        let pairs = before.iter().flat_map(|it| it.cells.chars()).zip(cells.chars());
        let changed =
            pairs.enumerate().filter(|(_, (was, is))| was != is).map(|(at, _)| at).collect();
        let mut moves = Vec::new();
        referee.moves_for_people(
            &with_moves(&game.opening, &game.moves.join(" ")),
            &mut |mover, mv| {
                let is_hidden = mover != seat && game.ending.is_none() && state.hides_moves();
                moves.push((if is_hidden { "…" } else { mv }.to_owned(), mover.index()));
            },
        )?;
        let [first, second] = referee.seat_names();
        let ending =
            game.result().zip(game.ending.as_ref()).map(|(result, (winner, termination))| {
                let sides = match winner {
                    Winner::First => Some([first, second]),
                    Winner::Second => Some([second, first]),
                    Winner::Draw => None,
                };
                (result, termination.in_words(sides))
            });
        let is_own_turn = ending.is_none() && state.turn() == seat;
        Ok(Self {
            person: &game.person,
            level: (!game.is_blind).then_some(game.level),
            seat: seat.index(),
            board,
            cells,
            changed,
            moves,
            legal: if is_own_turn { state.legal_moves() } else { Vec::new() },
            hint: None,
            helped: game.had_help,
            ending,
            counts: false,
            results: [0; 3],
        })
    }
}
