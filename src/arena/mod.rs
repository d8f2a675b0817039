//! Plays one game and returns its record, whether this process referees it or a driver plays it.

mod adjudication;
mod driver;
mod engine_player;
mod frames;
mod game_loop;
mod move_data;
mod multipv;
mod ongoing;
pub(crate) mod pgn;
mod player;
mod record;
mod refereed;
mod scoring;
mod searches;
mod service;
mod sgf;
mod syzygy;
mod termination;

use std::sync::{Arc, Mutex};

use driver::Driver;
pub(crate) use driver::holds_back_replies;
pub(crate) use frames::Frames;
pub use move_data::MoveData;
pub(crate) use ongoing::{GameLine, NextMove, OngoingGame};
pub(crate) use player::{GamePlayer, MoveError, PlayedMove, Turn};
pub(crate) use record::{GameRecord, PairRecord, Winner};
pub(crate) use refereed::{MoveRequest, RefereedGames};
pub(crate) use searches::{Search, SearchLog};
pub(crate) use termination::Termination;

use crate::cancel::{Cancellation, lock};
use crate::clock::Timing;
use crate::error::Result;
use crate::game_api::{RecordFormat, Referee};
use crate::protocol::{Pool, Process, ProtocolLog};
use crate::spec::{Adjudication, ProgramSpec, RunSpec};

/// One game to play.
pub(crate) struct GameSpec<'a> {
    /// A number that no other game of the run has.
    pub id: u64,
    /// Its place in its round.
    pub game: usize,
    pub opening: &'a str,
    /// As [`RunSpec::players_in`] gives them.
    pub players: [usize; 2],
    pub names: [&'a str; 2],
    pub seed: u64,
    pub adjudication: &'a Adjudication,
    /// Whether a game in which an engine crashes or hangs is played once more.
    pub retry_after_failure: bool,
}

/// The engine, driver and referee processes that are alive. They outlive a game, and may outlive a run.
/// Dropping this shuts them down.
#[derive(Default)]
pub(crate) struct Processes {
    engines: Pool,
    /// A worker takes one for a request and puts it back, so there are never more than workers.
    #[expect(clippy::vec_box, reason = "each is large, and moves twice a request")]
    idle_services: Mutex<Vec<Box<service::Idle>>>,
    /// The programs of the spec that was last given to [`Self::keep_only_if_unchanged`].
    programs: Mutex<Vec<ProgramSpec>>,
    /// Whether each game's record is to have its [`SearchLog`]s.
    keeps_searches: bool,
}

impl Processes {
    pub fn new(log: Option<Arc<ProtocolLog>>, keeps_searches: bool) -> Self {
        let (idle_services, programs) = Default::default();
        Self { engines: Pool::new(log), idle_services, programs, keeps_searches }
    }

    /// Ends every process, unless the programs of `spec` and their files are among those of the spec
    /// before it.
    pub fn keep_only_if_unchanged(&self, spec: &RunSpec) {
        let programs = Vec::from_iter(spec.programs().cloned());
        let earlier = std::mem::replace(&mut *lock(&self.programs), programs);
        if !spec.programs().all(|program| earlier.contains(program)) {
            self.shut_down();
        }
    }

    /// Ends every process that is not in a game. Later games start new ones.
    pub fn shut_down(&self) {
        self.engines.shut_down();
        let services = std::mem::take(&mut *lock(&self.idle_services));
        Process::shut_down(services.into_iter().map(|idle| idle.process).collect());
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        self.shut_down();
    }
}

/// The two ways to get a game's record.
pub(crate) enum GameSource {
    Refereed(RefereedGames),
    Driver(Driver),
}

impl GameSource {
    /// Refused if the rules or the bots are not the versions that `spec` names.
    pub fn new(spec: &RunSpec, processes: &Arc<Processes>) -> Result<Self> {
        match &spec.driver {
            Some(driver) => Driver::new(driver, spec, processes).map(Self::Driver),
            None => RefereedGames::new(spec, processes).map(Self::Refereed),
        }
    }

    /// The generated opening of `seed`. A driver makes its own.
    pub fn opening(&self, seed: u64) -> String {
        match self {
            Self::Refereed(games) => games.referee().opening(seed),
            Self::Driver(_) => String::new(),
        }
    }

    /// Plays a game to its end, or returns as interrupted once `cancel` says so.
    pub fn play(&self, game: &GameSpec, cancel: &Cancellation) -> Result<GameRecord> {
        match self {
            Self::Refereed(games) => games.play(game, cancel),
            Self::Driver(driver) => driver.play(game, cancel),
        }
    }
}

/// A game to write in a [`RecordFormat`], with what its header says.
pub(crate) struct GameToWrite<'a> {
    pub event: &'a str,
    pub round: u64,
    /// By seat.
    pub names: [&'a str; 2],
    pub timings: [Option<Timing>; 2],
    pub opening: &'a str,
    pub game: &'a GameRecord,
    /// False if the results leave it out, as a repeat of an earlier pair.
    pub counted: bool,
}

impl RecordFormat {
    pub(crate) fn extension(self) -> &'static str {
        if let Self::GomokuSgf { .. } | Self::GoSgf { .. } = self { "sgf" } else { "pgn" }
    }

    /// Appends a game to `out`.
    pub(crate) fn write(
        self,
        referee: &dyn Referee,
        game: &GameToWrite,
        out: &mut String,
    ) -> Result<()> {
        match self {
            Self::GomokuSgf { size, rule } => sgf::write_gomoku(referee, (size, rule), game, out),
            Self::GoSgf { size, half_points_of_komi } => {
                sgf::write_go(referee, (size, half_points_of_komi), game, out)
            }
            _ => pgn::write(referee, self, game, out),
        }
    }
}

/// `text` on one line, with a backslash before each `closer` and each backslash.
fn escaped(text: &str, closer: char) -> String {
    text.replace('\\', "\\\\")
        .replace(closer, &format!("\\{closer}"))
        .replace(char::is_control, " ")
}
