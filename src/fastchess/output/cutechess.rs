//! Results in fastchess's `-output format=cutechess`, which only resembles what cutechess-cli prints.

use std::collections::BTreeMap;

use super::figures::{Figures, SprtProgress, percent, with_error};
use super::format::{Faults, Output};
use super::ranking::Ranking;
use crate::fastchess::scoreboard::{Counts, Scoreboard};
use crate::fastchess::settings::Settings;
use crate::stats::sprt::Sprt;

pub struct CutechessOutput<'a> {
    pub settings: &'a Settings,
}

impl Output for CutechessOutput<'_> {
    fn score_line(&self, scoreboard: &Scoreboard, pairing: usize) -> Option<String> {
        let [first, second] = self.settings.spec.names(pairing);
        let counts = &scoreboard.counts[pairing];
        let Counts { wins, losses, draws, .. } = counts;
        Some(format!(
            "Score of {first} vs {second}: {wins} - {losses} - {draws}  [{:.3}] {}",
            counts.score(),
            counts.games()
        ))
    }

    fn ratings(&self, scoreboard: &Scoreboard, pairing: usize) -> String {
        let mut lines = Vec::new();
        if self.settings.spec.players.len() == 2 {
            lines.push(self.elo_line(&scoreboard.counts[0]));
        } else {
            let ranking = Ranking::new(self.settings, scoreboard);
            lines.push(ranking.header);
            lines.extend(ranking.rows.into_iter().map(|row| row.text));
        }
        if let Some(line) = self.sprt_line(&scoreboard.counts[pairing]) {
            lines.push(line);
        }
        lines.join("\n")
    }

    fn sprt_completed(&self, _sprt: &Sprt, _hypothesis: &str) -> String {
        "Tournament finished".to_owned()
    }

    fn fault_summary(&self, _faults: &BTreeMap<usize, Faults>) -> Option<String> {
        None
    }
}

impl CutechessOutput<'_> {
    fn elo_line(&self, counts: &Counts) -> String {
        let Figures { estimate, draw_ratio } = Figures::new(counts, &self.settings.report);
        format!(
            "Elo difference: {}, LOS: {} %, DrawRatio: {} %",
            with_error(estimate.elo, estimate.error),
            percent(estimate.los, 2),
            percent(draw_ratio, 2)
        )
    }

    fn sprt_line(&self, counts: &Counts) -> Option<String> {
        let report = &self.settings.report;
        let SprtProgress { llr, lower_bound, upper_bound, percent } =
            SprtProgress::new(counts, report)?;
        let mut line = format!(
            "SPRT: llr {llr:.2} ({:.1}%), lbound {lower_bound:.2}, ubound {upper_bound:.2}",
            percent.abs()
        );
        if let Some(hypothesis) = counts.accepted_hypothesis(report) {
            line += &format!(" - {hypothesis} was accepted");
        }
        Some(line)
    }
}
