//! The wins in one move that a player was offered, which the rules alone find.

use std::collections::BTreeMap;

use super::position::resume_if_stopped;
use super::stored::{MISTAKES_KEPT, SeatedGame, StoredGame, StoredMove};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{Referee, Seat};
use crate::report::review::Mistake;

/// An outside referee is asked about each legal move. No more of a player's games are checked once
/// this many moves have been tried.
const MAX_TRIES_UNDER_REFEREE: usize = 20_000;

/// Whether a turn offered a win in one, and what became of it.
pub enum WinInOne {
    NotChecked,
    NotOffered,
    Taken,
    Missed { winning_move: String },
}

/// What the rules say of one turn of a game.
pub struct Turn {
    pub seat: Seat,
    pub win: WinInOne,
}

/// A turn at which a win in one was on the board, and another move was played.
struct MissedWin {
    played: StoredMove,
    winning_move: String,
}

/// One player's wins in one.
#[derive(Default)]
pub struct WinsInOne {
    pub turns_checked: u64,
    pub offered: u64,
    pub missed: u64,
    /// The first miss in each of the earliest games that have one, by the game's number.
    first_misses: BTreeMap<u64, MissedWin>,
}

impl WinsInOne {
    /// Checks the player's turns in as many of `games` as an outside referee can be asked about.
    pub fn under_outside_referee(
        games: &[SeatedGame],
        referee: &dyn Referee,
        cancel: &Cancellation,
    ) -> Result<Self> {
        let mut wins = Self::default();
        let mut tries = 0;
        for SeatedGame { game, seat, moves } in games {
            let replay = replay(game, |mover| mover == *seat, referee, cancel)?;
            let own_turns = replay.turns.into_iter().filter(|turn| turn.seat == *seat);
            for (mv, turn) in moves.iter().zip(own_turns) {
                wins.add(mv, turn.win);
            }
            tries += replay.tries;
            if tries >= MAX_TRIES_UNDER_REFEREE {
                break;
            }
        }
        Ok(wins)
    }

    pub fn add(&mut self, mv: &StoredMove, win: WinInOne) {
        match win {
            WinInOne::NotChecked => return,
            WinInOne::NotOffered => {}
            WinInOne::Taken => self.offered += 1,
            WinInOne::Missed { winning_move } => {
                self.offered += 1;
                self.missed += 1;
                let missed = MissedWin { played: mv.clone(), winning_move };
                self.first_misses.entry(mv.game.number).or_insert(missed);
                if self.first_misses.len() > MISTAKES_KEPT {
                    self.first_misses.pop_last();
                }
            }
        }
        self.turns_checked += 1;
    }

    /// The first few misses, each from a different game.
    pub fn mistakes(&self, referee: &dyn Referee) -> Result<Vec<Mistake>> {
        let misses = self.first_misses.values();
        misses.map(|miss| miss.played.mistake(referee, &miss.winning_move)).collect()
    }
}

pub struct Replay {
    pub turns: Vec<Turn>,
    /// How many legal moves an outside referee had at the turns that were checked.
    tries: usize,
}

/// Plays through `game`, and looks for a win in one at the turns of each seat that `is_checked`.
pub fn replay(
    game: &StoredGame,
    is_checked: impl Fn(Seat) -> bool,
    referee: &dyn Referee,
    cancel: &Cancellation,
) -> Result<Replay> {
    let in_game = |error: Error| error.context(format!("game {}", game.number));
    let mut state = game.opening.set_up(referee, cancel).map_err(in_game)?;
    let mut replay = Replay { turns: Vec::new(), tries: 0 };
    for mv in game.moves.split_whitespace() {
        resume_if_stopped(&mut *state);
        let seat = state.turn();
        let is_checked = is_checked(seat);
        let winning_move = if is_checked { state.winning_move() } else { None };
        if is_checked && referee.is_outside() {
            replay.tries += state.legal_moves().len();
        }
        state.play(mv).map_err(in_game)?;

        let has_won = || state.outcome().is_some_and(|outcome| outcome.winner == Some(seat));
        let win = match winning_move {
            None if is_checked => WinInOne::NotOffered,
            None => WinInOne::NotChecked,
            Some(_) if has_won() => WinInOne::Taken,
            Some(winning_move) => WinInOne::Missed { winning_move },
        };
        replay.turns.push(Turn { seat, win });
    }
    Ok(replay)
}
