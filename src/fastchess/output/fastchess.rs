//! Results in fastchess's own format.

use std::collections::BTreeMap;

use super::figures::{Figures, SprtProgress, fixed, percent, with_error};
use super::format::{Faults, Output};
use super::ranking::Ranking;
use crate::arena::pgn::time_control;
use crate::fastchess::scoreboard::{Counts, Scoreboard};
use crate::fastchess::settings::Settings;
use crate::protocol::EngineInfo;
use crate::stats::sprt::Sprt;

/// The line above and below a block of ratings.
const RULE: &str = "--------------------------------------------------";

pub struct FastchessOutput<'a> {
    pub settings: &'a Settings,
    /// What each player said of itself, for the defaults of its options.
    pub engines: &'a [EngineInfo],
}

impl Output for FastchessOutput<'_> {
    fn score_line(&self, _scoreboard: &Scoreboard, _pairing: usize) -> Option<String> {
        None
    }

    fn ratings(&self, scoreboard: &Scoreboard, pairing: usize) -> String {
        let mut lines = if self.settings.spec.players.len() == 2 {
            self.head_to_head(&scoreboard.counts[0])
        } else {
            self.ranking(scoreboard)
        };
        if let Some(line) = self.sprt_line(&scoreboard.counts[pairing]) {
            lines.push(line);
        }
        format!("{RULE}\n{}\n{RULE}", lines.join("\n"))
    }

    fn sprt_completed(&self, sprt: &Sprt, hypothesis: &str) -> String {
        format!("SPRT ([{:.2}, {:.2}]) completed - {hypothesis} was accepted", sprt.elo0, sprt.elo1)
    }

    fn fault_summary(&self, faults: &BTreeMap<usize, Faults>) -> Option<String> {
        if faults.is_empty() {
            return None;
        }
        let mut text = "\n".to_owned();
        for (&player, Faults { timeouts, crashes }) in faults {
            let name = &self.settings.spec.players[player].name;
            text += &format!("Player: {name}\n  Timeouts: {timeouts}\n  Crashed: {crashes}\n");
        }
        Some(text)
    }
}

impl FastchessOutput<'_> {
    /// The lines that report a match of two engines.
    fn head_to_head(&self, counts: &Counts) -> Vec<String> {
        let report = &self.settings.report;
        let Figures { estimate, draw_ratio } = Figures::new(counts, report);

        let [first, second] = self.settings.spec.names(0);
        let title = format!("Results of {first} vs {second} ({}):", self.conditions());
        let elo = format!(
            "Elo: {}, nElo: {}",
            with_error(estimate.elo, estimate.error),
            with_error(estimate.normalized, estimate.normalized_error)
        );
        let ratios =
            format!("LOS: {} %, DrawRatio: {} %", percent(estimate.los, 2), percent(draw_ratio, 2));
        let games = format!(
            "Games: {}, Wins: {}, Losses: {}, Draws: {}, Points: {:.1} ({} %)",
            counts.games(),
            counts.wins,
            counts.losses,
            counts.draws,
            counts.points(),
            percent(counts.score(), 2)
        );
        if !report.has_pairs {
            return vec![title, elo, ratios, games];
        }

        let pairs_won = f64::from(counts.win_win) + f64::from(counts.win_draw);
        let pairs_lost = f64::from(counts.loss_loss) + f64::from(counts.loss_draw);
        let ratios = format!("{ratios}, PairsRatio: {}", fixed(pairs_won / pairs_lost, 2));
        let pairs = format!(
            "Ptnml(0-2): {:?}, WL/DD Ratio: {}",
            counts.pentanomial(),
            fixed(f64::from(counts.win_loss) / f64::from(counts.draw_draw), 2)
        );
        vec![title, elo, ratios, games, pairs]
    }

    /// The limit, the threads, the hash size and the book, such as `10+0.1, 1t, 16MB, book.epd`.
    fn conditions(&self) -> String {
        let mut conditions = vec![
            for_both_players(|player| self.limit(player)),
            for_both_players(|player| self.option(player, "Threads", "t")),
            for_both_players(|player| self.option(player, "Hash", "MB")),
        ];
        if let Some(book) = &self.settings.spec.book_name {
            conditions.push(book.clone());
        }
        conditions.join(", ")
    }

    /// The one limit that is named for a player: its clock, or else its depth, or else its nodes.
    fn limit(&self, player: usize) -> String {
        let player = &self.settings.spec.players[player];
        let limits = player.strength.limits;
        if let Some(timing) = player.engine().and_then(|engine| engine.timing) {
            time_control(Some(timing))
        } else if let Some(depth) = limits.depth {
            format!("{depth} plies")
        } else {
            format!("{} nodes", limits.nodes.unwrap_or(0))
        }
    }

    /// The value that a player's option has, with its unit. `NULL` if the engine lacks the option.
    fn option(&self, player: usize, name: &str, unit: &str) -> String {
        let engine = self.settings.spec.players[player].engine();
        let given = engine.and_then(|engine| engine.options.value(name));
        let declared = self.engines[player].options.as_ref();
        let default = declared.and_then(|declared| declared.default_of(name));
        match given.or(default) {
            Some(value) => format!("{value}{unit}"),
            None => "NULL".to_owned(),
        }
    }

    /// The lines of the ranking, with a last column for the pentanomial.
    fn ranking(&self, scoreboard: &Scoreboard) -> Vec<String> {
        let ranking = Ranking::new(self.settings, scoreboard);
        let mut lines = vec![format!("{} {:>20}", ranking.header, "Ptnml(0-2)")];
        for row in ranking.rows {
            let pentanomial = if self.settings.report.has_pairs {
                format!("{:?}", row.counts.pentanomial())
            } else {
                String::new()
            };
            lines.push(format!("{} {pentanomial:>20}", row.text));
        }
        lines
    }

    fn sprt_line(&self, counts: &Counts) -> Option<String> {
        let report = &self.settings.report;
        let Sprt { elo0, elo1, .. } = report.sprt?;
        let SprtProgress { llr, lower_bound, upper_bound, percent } =
            SprtProgress::new(counts, report)?;
        Some(format!(
            "LLR: {llr:.2} ({percent:.1}%) ({lower_bound:.2}, {upper_bound:.2}) [{elo0:.2}, {elo1:.2}]"
        ))
    }
}

/// What `describe` says of the two players: once if they are alike, and otherwise as `A - B`.
fn for_both_players(describe: impl Fn(usize) -> String) -> String {
    let first = describe(0);
    let second = describe(1);
    if first == second { first } else { format!("{first} - {second}") }
}
