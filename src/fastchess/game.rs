//! A game that has just ended, with what its engines printed during it.

use chrono::{DateTime, Local};

use super::info::{Info, best_move};
use super::settings::Settings;
use crate::arena::{GameRecord, Termination};
use crate::error::Result;
use crate::game_api::{Game, History, Seat, set_up};
use crate::games::chess::{Chess, Rules, Variant};
use crate::protocol::EngineInfo;
use crate::run::ScheduledGame;

pub struct FinishedGame<'a> {
    pub settings: &'a Settings,
    /// What each player of the tournament said of itself.
    pub engines: &'a [EngineInfo],
    /// The game's number in the tournament, from 0.
    pub number: u64,
    pub scheduled: ScheduledGame<'a>,
    /// The start position and the moves that came from the book.
    pub opening: History,
    pub record: &'a GameRecord,
    pub began: DateTime<Local>,
}

/// An engine's search for one move.
pub struct EngineSearch<'a> {
    /// The time that we measured.
    pub elapsed_ms: u64,
    /// The time on the engine's clock afterwards. It is negative if the time ran out.
    pub left_ms: Option<i64>,
    /// Every line that the engine printed.
    pub output: &'a str,
    /// The line that sums up the search, if any line had a score.
    pub summary: Option<Info<'a>>,
}

impl<'a> EngineSearch<'a> {
    pub fn best_move(&self) -> Option<&'a str> {
        best_move(self.output)
    }

    /// The time that the engine said it took.
    pub fn reported_ms(&self) -> u64 {
        self.summary.map_or(0, |info| info.time_ms)
    }

    /// How much longer the search took than the engine said.
    pub fn latency_ms(&self) -> i64 {
        (self.elapsed_ms as i64).saturating_sub_unsigned(self.reported_ms())
    }
}

impl<'a> FinishedGame<'a> {
    /// The players' names, White's first.
    pub fn names(&self) -> [&'a str; 2] {
        self.scheduled.players.map(|player| self.settings.spec.players[player].name.as_str())
    }

    pub fn is_960(&self) -> bool {
        self.settings.spec.rules.get("variant").is_some_and(|variant| variant == "960")
    }

    /// The position before the opening's moves.
    pub fn start_position(&self) -> Result<Chess> {
        let variant = if self.is_960() { Variant::Chess960 } else { Variant::Standard };
        set_up(&Rules { variant }, &self.opening.start)
    }

    /// Every move in UCI's form, the opening's first.
    pub fn moves(&self) -> impl Iterator<Item = &str> {
        self.opening
            .moves
            .split_ascii_whitespace()
            .chain(self.record.moves.split_ascii_whitespace())
    }

    /// The length of the game, the opening included.
    pub fn plies(&self) -> u32 {
        self.opening.plies() + self.record.plies.unwrap_or(0)
    }

    /// The search that `seat` made after `ply` plies. A move from a book has none.
    pub fn search(&self, seat: Seat, ply: u32) -> Option<EngineSearch<'a>> {
        let (search, output) = self.record.searches.as_ref()?[seat.index()].at(ply)?;
        Some(EngineSearch {
            elapsed_ms: search.elapsed_ms,
            left_ms: search.left_ms,
            output,
            summary: Info::summary(output),
        })
    }

    /// The search that ended the game without a move being made, as by a loss on time.
    pub fn failed_search(&self) -> Option<EngineSearch<'a>> {
        let plies = self.plies();
        let first = self.opening.first_to_move;
        let seat_to_move = if plies.is_multiple_of(2) { first } else { first.other() };
        self.search(seat_to_move, plies)
    }

    /// Whether an engine lost by giving an illegal move, or none.
    pub fn ended_by_illegal_move(&self) -> bool {
        matches!(
            self.record.termination,
            Termination::IllegalMove | Termination::NullMove | Termination::Refusal
        )
    }

    /// Why the game ended, in the words of fastchess's line `Finished game`.
    pub fn reason(&self) -> String {
        let words = self.record.ending_in_words(Chess::SEAT_NAMES);
        if self.record.termination == Termination::TimeForfeit {
            let left_ms = self.failed_search().and_then(|search| search.left_ms).unwrap_or(0);
            return format!("{words} ({}ms overrun)", -left_ms);
        }
        words
    }

    /// Why the game ended, in the words of fastchess's PGN, which also name an illegal move.
    pub fn reason_for_pgn(&self) -> String {
        if self.ended_by_illegal_move()
            && let Some(mv) = self.failed_search().and_then(|search| search.best_move())
        {
            return format!("{}: {mv:.100}", self.reason());
        }
        self.reason()
    }
}
