//! A search that a GUI has asked for, in terms that all the protocols share.

use std::sync::atomic::Ordering;

use super::player::{MAX_NODES_FOR_TIME, ServedPlayer};
use crate::arena::{GameLine, NextMove, OngoingGame, PlayedMove, RefereedGames};
use crate::error::{ErrorKind, Result};
use crate::game_api::{Limits, SearchControl};

/// An analysis searches this many nodes first, and then four times as many each time.
const FIRST_ANALYSIS_NODES: u64 = 5_000;

pub struct Search {
    pub line: GameLine,
    pub limits: Limits,
    /// The milliseconds that the move should take.
    pub time: Option<u64>,
    /// The milliseconds after which a bot is stopped, whatever its limits.
    pub deadline: Option<u64>,
    /// If there are any, the only moves to choose among.
    pub only: Vec<String>,
    pub banned: Vec<String>,
    /// Whether a bot with no limit goes on until it is stopped.
    pub is_analysis: bool,
}

/// A move, or `None` if the player has none to give.
pub type Found = Result<Option<PlayedMove>>;

impl Search {
    pub fn new(line: GameLine, limits: Limits) -> Self {
        let (only, banned) = (Vec::new(), Vec::new());
        Self { line, limits, time: None, deadline: None, only, banned, is_analysis: false }
    }

    /// Allows a fixed `time` for the move.
    pub fn with_move_time(self, time: u64) -> Self {
        self.within(time, time - time / 10)
    }

    /// Allows a share of what is `left` on the clock.
    pub fn with_clock(self, left: u64, increment: u64, moves_to_go: Option<u64>) -> Self {
        let share = (left / moves_to_go.unwrap_or(30).max(2)).saturating_add(increment / 2);
        // A rung may need more than its share, and is cut short only to save the game.
        self.within(share.min(left / 2), share.saturating_mul(4).min(left / 2))
    }

    fn within(self, time: u64, deadline: u64) -> Self {
        let least = |old: Option<u64>, new: u64| Some(old.map_or(new, |old| old.min(new)));
        Self { time: least(self.time, time), deadline: least(self.deadline, deadline), ..self }
    }
}

/// Runs searches under one set of rules, and keeps the game of the latest.
pub struct Searcher<'a> {
    games: &'a RefereedGames,
    /// With its [`ServedPlayer::game_number`].
    game: Option<(u64, OngoingGame<'a>)>,
    control: &'static SearchControl,
}

impl<'a> Searcher<'a> {
    pub fn new(games: &'a RefereedGames, control: &'static SearchControl) -> Self {
        Self { games, game: None, control }
    }

    /// Ends a game that the GUI has left, so that its engine is free for the next.
    pub fn drop_finished_game(&mut self, served: &ServedPlayer) {
        self.game.take_if(|(number, _)| *number != served.game_number);
    }

    /// Searches, and hands `report` each result as it comes, the last included.
    pub fn run(
        &mut self,
        served: &ServedPlayer,
        search: &Search,
        report: impl Fn(&PlayedMove),
    ) -> Found {
        let is_open = search.limits == Limits::default() && search.time.is_none();
        if !(search.is_analysis && is_open && served.is_unlimited()) {
            let found = self.search(served, search, served.limits(search.limits, search.time))?;
            return Ok(found.inspect(report));
        }
        let (mut nodes, mut best) = (FIRST_ANALYSIS_NODES, None::<PlayedMove>);
        loop {
            let Some(played) = self.search(served, search, Some(Limits::nodes(nodes)))? else {
                return Ok(None);
            };
            let is_stopped = self.control.stop.load(Ordering::Relaxed);
            if is_stopped && best.as_ref().is_some_and(|it| it.data.depth > played.data.depth) {
                return Ok(best);
            }
            report(&played);
            if is_stopped || played.data.nodes < Some(nodes) || nodes >= MAX_NODES_FOR_TIME {
                return Ok(Some(played));
            }
            (nodes, best) = (4 * nodes, Some(played));
        }
    }

    /// An engine that fails gets one more try, in a new process.
    fn search(&mut self, served: &ServedPlayer, search: &Search, limits: Option<Limits>) -> Found {
        let (only, banned) = (&search.only, &search.banned);
        let next =
            NextMove { seed: served.game_seed(), limits, only, banned, control: self.control };
        let mut attempt = || {
            let mut game = match self.game.take().and_then(|it| it.1.continued(&search.line)) {
                Some(game) => game,
                None => OngoingGame::new(self.games, served.level, &search.line)?,
            };
            let found = game.play(&next, &served.cancel)?;
            self.game = found.is_some().then_some((served.game_number, game));
            Ok(found)
        };
        let found: Found = attempt();
        match found {
            Err(error) if served.is_engine() && error.kind() == ErrorKind::Broken => attempt(),
            found => found,
        }
    }
}
