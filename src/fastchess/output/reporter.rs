//! When fastchess prints its score, its ratings and its list of faults.

use std::collections::BTreeMap;

use super::cutechess::CutechessOutput;
use super::fastchess::FastchessOutput;
use super::format::{Faults, Output};
use crate::arena::Termination;
use crate::fastchess::config::Progress;
use crate::fastchess::game::FinishedGame;
use crate::fastchess::reporter::{Announcement, Reporter};
use crate::fastchess::scoreboard::Scoreboard;
use crate::fastchess::settings::Settings;
use crate::fastchess::tool::Tool;
use crate::protocol::EngineInfo;

pub struct FastchessReporter<'a> {
    settings: &'a Settings,
    output: Box<dyn Output + 'a>,
    /// The forfeits of each player that has any.
    faults: BTreeMap<usize, Faults>,
    /// The pairing of the game that ended last.
    latest_pairing: usize,
}

impl Reporter for FastchessReporter<'_> {
    /// The result of a resumed tournament that has no more games to play.
    fn at_start(&self, progress: &Progress) -> Announcement {
        let scoreboard = &progress.scoreboard;
        for pairing in 0..self.settings.spec.pairings.len() {
            if let Some(conclusion) = self.sprt_conclusion(scoreboard, pairing) {
                let lines = vec![self.output.ratings(scoreboard, pairing), conclusion];
                return Announcement { lines, is_decided: true };
            }
        }
        let mut lines = Vec::new();
        if progress.finished.count() >= self.settings.order.games() {
            lines.push(self.output.ratings(scoreboard, 0));
        }
        Announcement { lines, is_decided: false }
    }

    fn after_game(&mut self, game: &FinishedGame, progress: &Progress) -> Announcement {
        let Settings { order, report, .. } = self.settings;
        let scoreboard = &progress.scoreboard;
        let pairing = order.pairing(game.number);
        let encounter = order.encounter(game.number);
        self.latest_pairing = pairing;
        self.count_fault(game);

        // The first game of a pair changes no count.
        let counts_changed = !scoreboard.half_pairs.contains_key(&encounter);
        let conclusion =
            if counts_changed { self.sprt_conclusion(scoreboard, pairing) } else { None };
        let games_played = progress.finished.count();
        let is_last = games_played == order.games();

        let mut lines = Vec::new();
        if is_last || games_played.is_multiple_of(report.score_interval) {
            lines.extend(self.output.score_line(scoreboard, pairing));
        }
        let samples = if report.has_pairs { encounter + 1 } else { games_played };
        if is_last || (counts_changed && samples.is_multiple_of(report.rating_interval)) {
            lines.push(self.output.ratings(scoreboard, pairing));
        }

        // With its conclusion, fastchess prints the results even if it has just printed them.
        let is_decided = conclusion.is_some();
        if is_decided {
            lines.extend(self.output.score_line(scoreboard, pairing));
            lines.push(self.output.ratings(scoreboard, pairing));
        }
        lines.extend(conclusion);
        Announcement { lines, is_decided }
    }

    fn at_end(&self, progress: &Progress, is_cut_short: bool) -> Vec<String> {
        let scoreboard = &progress.scoreboard;
        let mut lines = Vec::new();
        if is_cut_short && scoreboard.counts[self.latest_pairing].games() > 0 {
            lines.push(self.output.ratings(scoreboard, self.latest_pairing));
        }
        lines.extend(self.output.fault_summary(&self.faults));
        lines
    }
}

impl<'a> FastchessReporter<'a> {
    pub fn new(settings: &'a Settings, engines: &'a [EngineInfo]) -> Self {
        let output: Box<dyn Output> = match settings.report.format {
            Tool::Fastchess => Box::new(FastchessOutput { settings, engines }),
            Tool::Cutechess => Box::new(CutechessOutput { settings }),
        };
        Self { settings, output, faults: BTreeMap::new(), latest_pairing: 0 }
    }

    fn count_fault(&mut self, game: &FinishedGame) {
        let record = game.record;
        let [white, black] = game.scheduled.players;
        let loser = if record.is_forfeited_by(1) { black } else { white };
        if record.termination.may_be_transient() {
            self.faults.entry(loser).or_default().crashes += 1;
        } else if record.termination == Termination::TimeForfeit {
            self.faults.entry(loser).or_default().timeouts += 1;
        }
    }

    /// The line that ends the tournament, if the SPRT of `pairing` has decided.
    fn sprt_conclusion(&self, scoreboard: &Scoreboard, pairing: usize) -> Option<String> {
        let report = &self.settings.report;
        let hypothesis = scoreboard.counts[pairing].accepted_hypothesis(report)?;
        Some(self.output.sprt_completed(report.sprt.as_ref()?, hypothesis))
    }
}
