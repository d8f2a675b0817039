//! The searches that a GUI asks for, in terms that all the protocols share, and how they are run.

use std::sync::atomic::Ordering;

use super::player::{MAX_NODES_FOR_TIME, ServedPlayer};
use crate::arena::{GameLine, NextMove, OngoingGame, PlayedMove, RefereedGames};
use crate::error::{ErrorKind, Result};
use crate::game_api::{Limits, SearchControl};

/// The budget of an analysis's first search.
const FIRST_ANALYSIS_NODES: u64 = 5_000;

/// Each search of an analysis has this many times the budget of the one before.
const ANALYSIS_GROWTH: u64 = 4;

/// The moves that a clock's time is shared among, if the GUI does not say.
const DEFAULT_MOVES_TO_GO: u64 = 30;

/// One search that the GUI has asked for.
pub struct SearchTask {
    pub line: GameLine,
    pub limits: Limits,
    /// The time that the move should take.
    pub target_ms: Option<u64>,
    /// The time after which a bot is stopped, whatever its limits.
    pub deadline_ms: Option<u64>,
    /// If there are any, the only moves to choose among.
    pub only: Vec<String>,
    pub banned: Vec<String>,
    /// Whether a bot with no limit goes on until it is stopped.
    pub is_analysis: bool,
}

/// The move that a search found, or `None` if the player has none to give.
pub type SearchResult = Result<Option<PlayedMove>>;

impl SearchTask {
    pub fn new(line: GameLine, limits: Limits) -> Self {
        Self {
            line,
            limits,
            target_ms: None,
            deadline_ms: None,
            only: Vec::new(),
            banned: Vec::new(),
            is_analysis: false,
        }
    }

    /// Allows a fixed time for the move. A tenth of it is kept back for the answer to arrive.
    pub fn limit_by_move_time(&mut self, time_ms: u64) {
        self.limit_time(time_ms, time_ms - time_ms / 10);
    }

    /// Allows the move its share of the time that is left on the clock, and never over half of that.
    pub fn limit_by_clock(&mut self, left_ms: u64, increment_ms: u64, moves_to_go: Option<u64>) {
        let moves = moves_to_go.unwrap_or(DEFAULT_MOVES_TO_GO).max(2);
        let share = (left_ms / moves).saturating_add(increment_ms / 2);
        let most = left_ms / 2;
        // A rung may need more than its share, and is cut short only to save the game.
        self.limit_time(share.min(most), share.saturating_mul(4).min(most));
    }

    /// Lowers the target and the deadline to these times. Tighter ones stay.
    fn limit_time(&mut self, target_ms: u64, deadline_ms: u64) {
        self.target_ms = Some(self.target_ms.unwrap_or(u64::MAX).min(target_ms));
        self.deadline_ms = Some(self.deadline_ms.unwrap_or(u64::MAX).min(deadline_ms));
    }

    fn has_limit(&self) -> bool {
        self.limits != Limits::default() || self.target_ms.is_some()
    }
}

/// The game of the latest search, kept so that its player remembers it at the next move.
struct KeptGame<'a> {
    /// The [`ServedPlayer::game_number`] at that search.
    number: u64,
    game: OngoingGame<'a>,
}

/// Runs searches under one set of rules.
pub struct Searcher<'a> {
    games: &'a RefereedGames,
    kept: Option<KeptGame<'a>>,
    pub control: &'static SearchControl,
}

impl<'a> Searcher<'a> {
    pub fn new(games: &'a RefereedGames, control: &'static SearchControl) -> Self {
        Self { games, kept: None, control }
    }

    /// Ends a game that the GUI has left, so that its engine is free for the next.
    pub fn drop_finished_game(&mut self, served: &ServedPlayer) {
        if self.kept.as_ref().is_some_and(|kept| kept.number != served.game_number) {
            self.kept = None;
        }
    }

    /// Searches, and hands `report` each result as it comes, the last included.
    pub fn run(
        &mut self,
        served: &ServedPlayer,
        task: &SearchTask,
        report: impl Fn(&PlayedMove),
    ) -> SearchResult {
        if task.is_analysis && !task.has_limit() && served.is_unlimited() {
            return self.analyze(served, task, report);
        }

        let limits = served.limits(task.limits, task.target_ms);
        let found = self.search_with_retry(served, task, limits)?;
        if let Some(played) = &found {
            report(played);
        }
        Ok(found)
    }

    /// Searches again and again with a growing budget, until it is stopped or cannot use more.
    fn analyze(
        &mut self,
        served: &ServedPlayer,
        task: &SearchTask,
        report: impl Fn(&PlayedMove),
    ) -> SearchResult {
        let mut budget = FIRST_ANALYSIS_NODES;
        let mut previous: Option<PlayedMove> = None;
        loop {
            let limits = Some(Limits::nodes(budget));
            let Some(played) = self.search_with_retry(served, task, limits)? else {
                return Ok(None);
            };

            // A search that was cut short may not have got as deep as the one before it.
            let is_stopped = self.control.stop.load(Ordering::Relaxed);
            let is_shallower =
                previous.as_ref().is_some_and(|previous| previous.data.depth > played.data.depth);
            if is_stopped && is_shallower {
                return Ok(previous);
            }

            report(&played);
            let has_nodes_left = played.data.nodes < Some(budget);
            if is_stopped || has_nodes_left || budget >= MAX_NODES_FOR_TIME {
                return Ok(Some(played));
            }
            budget *= ANALYSIS_GROWTH;
            previous = Some(played);
        }
    }

    /// Searches once. An engine that fails gets one more try, in a new process.
    fn search_with_retry(
        &mut self,
        served: &ServedPlayer,
        task: &SearchTask,
        limits: Option<Limits>,
    ) -> SearchResult {
        let next_move = NextMove {
            seed: served.game_seed(),
            is_seeded: served.seed.is_some(),
            limits,
            only: &task.only,
            banned: &task.banned,
            control: self.control,
        };
        match self.play(served, &task.line, &next_move) {
            Err(error) if served.is_engine() && error.kind() == ErrorKind::Broken => {
                self.play(served, &task.line, &next_move)
            }
            result => result,
        }
    }

    /// Asks for the move after `line`, in the kept game if `line` continues that.
    fn play(&mut self, served: &ServedPlayer, line: &GameLine, next: &NextMove) -> SearchResult {
        let continued = self.kept.take().and_then(|kept| kept.game.continued(line));
        let mut game = match continued {
            Some(game) => game,
            None => OngoingGame::new(self.games, served.level, line)?,
        };

        let found = game.play(next, &served.cancel)?;
        if found.is_some() {
            self.kept = Some(KeptGame { number: served.game_number, game });
        }
        Ok(found)
    }
}
