//! The results that cutechess-cli prints, and when it prints them.

use super::columns::{self, Row};
use super::ending;
use super::figures::{fixed, three_digits};
use super::pgn::time_control_text;
use super::standings::Standing;
use crate::fastchess::config::Progress;
use crate::fastchess::game::FinishedGame;
use crate::fastchess::reporter::{Announcement, Reporter};
use crate::fastchess::scoreboard::accepted_hypothesis;
use crate::fastchess::settings::Settings;
use crate::game_api::Seat;
use crate::stats::sprt::Sprt;

/// The line that cutechess-cli has for the SPRT of a tournament without one.
const NO_SPRT: &str = "SPRT: llr 0 (0.0%), lbound -inf, ubound inf";

pub struct CutechessReporter<'a> {
    settings: &'a Settings,
    /// In the order of the players.
    standings: Vec<Standing>,
}

impl Reporter for CutechessReporter<'_> {
    fn after_game(&mut self, game: &FinishedGame, progress: &Progress) -> Announcement {
        let reason = ending::reason(game);
        for (player, seat) in game.scheduled.players.into_iter().zip([Seat::First, Seat::Second]) {
            self.standings[player].add(game, seat, &reason);
        }

        let mut lines = Vec::new();
        if let [first, second] = &self.settings.spec.players[..] {
            let score = self.standings[0].total().to_line();
            lines.push(format!("Score of {} vs {}: {score}", first.name, second.name));
        }
        let report = &self.settings.report;
        if is_due(report.rating_interval, progress) {
            lines.push(self.ratings());
        }
        if is_due(report.outcome_interval, progress) {
            lines.push(self.outcomes());
        }
        let is_decided = report.sprt.is_some_and(|sprt| self.accepted_hypothesis(&sprt).is_some());
        Announcement { lines, is_decided }
    }

    fn at_end(&self, progress: &Progress, _is_cut_short: bool) -> Vec<String> {
        let report = &self.settings.report;
        let mut lines = Vec::new();
        if !is_due(report.rating_interval, progress) {
            lines.push(self.ratings());
        }
        if !is_due(report.outcome_interval, progress) {
            lines.push(self.outcomes());
        }
        lines
    }
}

/// Whether the latest game completes an `interval`. One of 0 is never complete.
fn is_due(interval: u64, progress: &Progress) -> bool {
    interval > 0 && progress.finished.count().is_multiple_of(interval)
}

impl<'a> CutechessReporter<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, standings: vec![Standing::default(); settings.spec.players.len()] }
    }

    fn ratings(&self) -> String {
        let mut text = if self.standings.len() == 2 { self.head_to_head() } else { self.ranking() };
        text.push('\n');
        match &self.settings.report.sprt {
            Some(sprt) => text + &self.sprt_line(sprt),
            None => text + NO_SPRT,
        }
    }

    fn head_to_head(&self) -> String {
        let name = &self.settings.spec.players[0].name;
        let Standing { as_white, as_black, .. } = self.standings[0];
        let mut text = String::new();
        for (title, results) in [
            (format!("{name} playing White"), as_white),
            (format!("{name} playing Black"), as_black),
            ("White vs Black".to_owned(), as_white + as_black.for_opponent()),
        ] {
            if results.games() > 0 {
                text += &format!("...      {title}: {}\n", results.to_line());
            }
        }

        let total = as_white + as_black;
        text + &format!(
            "Elo difference: {} +/- {}, LOS: {} %, DrawRatio: {} %",
            fixed(total.elo(), 1),
            fixed(total.elo_error(), 1),
            fixed(100.0 * total.los(), 1),
            fixed(100.0 * total.draw_ratio(), 1)
        )
    }

    /// The table of the players: the seeds of a gauntlet, then the others by their score, and last
    /// those without a game. Among equals, the one that was given later comes first.
    fn ranking(&self) -> String {
        let Settings { spec, report, .. } = self.settings;
        let merit = |player: usize| {
            let total = self.standings[player].total();
            if player < report.gauntlet_seeds {
                f64::INFINITY
            } else if total.games() == 0 {
                f64::NEG_INFINITY
            } else {
                total.score()
            }
        };
        let mut best_first: Vec<usize> = (0..spec.players.len()).rev().collect();
        best_first.sort_by(|&one, &other| merit(other).total_cmp(&merit(one)));

        let first_rank = if report.gauntlet_seeds > 0 { 0 } else { 1 };
        let mut rows = Vec::new();
        for (index, rank) in best_first.into_iter().zip(first_rank..) {
            let player = &spec.players[index];
            rows.push(Row {
                rank,
                name: &player.name,
                time_control: time_control_text(player.engine().and_then(|engine| engine.timing)),
                standing: &self.standings[index],
            });
        }
        columns::table(&report.result_format, &rows)
    }

    /// The SPRT is of the first player against all its opponents.
    fn llr(&self, sprt: &Sprt) -> f64 {
        self.standings[0].total().llr(sprt)
    }

    fn accepted_hypothesis(&self, sprt: &Sprt) -> Option<&'static str> {
        accepted_hypothesis(sprt, self.llr(sprt))
    }

    fn sprt_line(&self, sprt: &Sprt) -> String {
        let llr = self.llr(sprt);
        let (lower_bound, upper_bound) = sprt.bounds();
        let mut line = format!(
            "SPRT: llr {} ({}%), lbound {}, ubound {}",
            three_digits(llr),
            fixed(100.0 * llr / upper_bound, 1),
            three_digits(lower_bound),
            three_digits(upper_bound)
        );
        if let Some(hypothesis) = self.accepted_hypothesis(sprt) {
            line += &format!(" - {hypothesis} was accepted");
        }
        line
    }

    /// How each player's games have ended.
    fn outcomes(&self) -> String {
        let mut text = String::new();
        for (player, standing) in self.settings.spec.players.iter().zip(&self.standings) {
            text += &format!("\nPlayer: {}", player.name);
            for (ending, count) in &standing.endings {
                text += &format!("\n   \"{ending}\": {count}");
            }
        }
        text
    }
}
