//! One person's game: carrying out their actions, and showing them the result.

mod counting;
mod host;
mod opponent;
mod problem;
mod replay;
mod thinking;
mod typed_move;
mod view;
mod wording;

use std::path::Path;
use std::sync::Arc;

pub use self::host::{Answer, GameHost};
pub use self::problem::{Problem, ProblemKind};
pub use self::thinking::Thinking;
pub use self::view::GameView;
use super::Options;
use super::event::Events;
use super::store::Ledger;
use crate::adaptive::Adaptive;
use crate::arena::{Processes, RefereedGames};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{BoardKind, Referee, Seat};
use crate::spec::RunSpec;

/// What all the games of a play-test share.
pub struct PlayTest {
    /// The ladder's name.
    pub name: String,
    /// The names of its rungs.
    pub levels: Vec<String>,
    /// What the game calls its seats.
    pub seats: [String; 2],
    pub ledger: Ledger,
    games: RefereedGames,
    processes: Arc<Processes>,
    /// The seed that the games' seeds are derived from, if the user gave one.
    seed: Option<u64>,
    cancel: Cancellation,
    events: Events,
}

impl PlayTest {
    /// Checks that people can play each rung of `spec`, and opens the folder at `path`.
    pub fn open(spec: &RunSpec, path: &Path, options: &Options, events: Events) -> Result<Self> {
        if spec.driver().is_some() {
            return Err(Error::input(
                "a driver plays whole games, so a person cannot play its rungs",
            )
            .help("play a ladder of bots or engines"));
        }
        let cancel = options.cancel.clone();
        let processes = Processes::default().obeying(&cancel);
        let games = RefereedGames::for_people(spec, &processes)?;
        let seats = seats_on_board(games.referee())?;
        for (level, rung) in spec.players.iter().enumerate() {
            games.handshake(level, &cancel).map_err(|error| error.about(&rung.name))?;
        }

        let adaptive = Adaptive::evenly_spaced(spec.players.len(), options.win_chance)?;
        Ok(Self {
            name: spec.name.clone(),
            levels: spec.players.iter().map(|rung| rung.name.clone()).collect(),
            seats,
            ledger: Ledger::open(path, spec, adaptive, events.clone())?,
            games,
            processes,
            seed: options.seed,
            cancel,
            events,
        })
    }

    fn top_level(&self) -> usize {
        self.levels.len() - 1
    }

    /// Ends the engines and the referee.
    pub fn shut_down(&self) {
        self.processes.shut_down();
    }
}

/// The names of the seats, as the game's first board has them. Refuses a game whose only picture may
/// show what a player must not see.
fn seats_on_board(referee: &dyn Referee) -> Result<[String; 2]> {
    let state = referee.set_up(&referee.usual_start(0)?)?;
    let Some(scene) = state.scene(Some(Seat::First))? else {
        return Err(Error::input("this game hides information, and has no board that hides it")
            .help("only games of full information, and battleship, can be played on the page"));
    };
    let named_by_referee = match scene.board {
        BoardKind::Grid(grid) => grid.seats,
        _ => None,
    };
    Ok(named_by_referee.unwrap_or_else(|| referee.seat_names().map(str::to_owned)))
}
