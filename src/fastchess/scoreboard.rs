//! The results of a tournament so far, and where its SPRT stands.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::settings::{EloModel, ReportSettings, Settings};
use crate::stats::Verdict;
use crate::stats::sprt::Sprt;

// The result of a game for one side, in half points.
const LOSS: usize = 0;
const DRAW: usize = 1;
const WIN: usize = 2;

/// One side's games and pairs, under the names that fastchess's `config.json` has.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counts {
    pub wins: u32,
    pub losses: u32,
    pub draws: u32,
    #[serde(rename = "penta_WW")]
    pub win_win: u32,
    #[serde(rename = "penta_WD")]
    pub win_draw: u32,
    #[serde(rename = "penta_WL")]
    pub win_loss: u32,
    #[serde(rename = "penta_DD")]
    pub draw_draw: u32,
    #[serde(rename = "penta_LD")]
    pub loss_draw: u32,
    #[serde(rename = "penta_LL")]
    pub loss_loss: u32,
}

impl Counts {
    fn add_game(&mut self, half_points: usize) {
        let count = match half_points {
            LOSS => &mut self.losses,
            DRAW => &mut self.draws,
            _ => &mut self.wins,
        };
        *count = count.saturating_add(1);
    }

    /// Adds both games of a pair, and the pair itself.
    fn add_pair(&mut self, first: usize, second: usize) {
        self.add_game(first);
        self.add_game(second);

        let worse = first.min(second);
        let better = first.max(second);
        let count = match (worse, better) {
            (LOSS, LOSS) => &mut self.loss_loss,
            (LOSS, DRAW) => &mut self.loss_draw,
            (LOSS, _) => &mut self.win_loss,
            (DRAW, DRAW) => &mut self.draw_draw,
            (DRAW, _) => &mut self.win_draw,
            _ => &mut self.win_win,
        };
        *count = count.saturating_add(1);
    }

    /// Adds all the games and pairs of `other`.
    pub fn add_all(&mut self, other: &Self) {
        self.wins = self.wins.saturating_add(other.wins);
        self.losses = self.losses.saturating_add(other.losses);
        self.draws = self.draws.saturating_add(other.draws);
        self.win_win = self.win_win.saturating_add(other.win_win);
        self.win_draw = self.win_draw.saturating_add(other.win_draw);
        self.win_loss = self.win_loss.saturating_add(other.win_loss);
        self.draw_draw = self.draw_draw.saturating_add(other.draw_draw);
        self.loss_draw = self.loss_draw.saturating_add(other.loss_draw);
        self.loss_loss = self.loss_loss.saturating_add(other.loss_loss);
    }

    /// The same games and pairs, from the opponent's side.
    pub fn for_opponent(&self) -> Self {
        Self {
            wins: self.losses,
            losses: self.wins,
            win_win: self.loss_loss,
            win_draw: self.loss_draw,
            loss_draw: self.win_draw,
            loss_loss: self.win_win,
            ..*self
        }
    }

    pub fn games(&self) -> u64 {
        self.trinomial().iter().sum()
    }

    pub fn points(&self) -> f64 {
        f64::from(self.wins) + f64::from(self.draws) / 2.0
    }

    /// The share of the points. It is NaN before the first game.
    pub fn score(&self) -> f64 {
        self.points() / self.games() as f64
    }

    /// The number of games with 0, 1 and 2 half points.
    pub fn trinomial(&self) -> [u64; 3] {
        [self.losses, self.draws, self.wins].map(u64::from)
    }

    /// The number of pairs with 0 to 4 half points.
    pub fn pentanomial(&self) -> [u64; 5] {
        let even = self.win_loss.saturating_add(self.draw_draw);
        [self.loss_loss, self.loss_draw, even, self.win_draw, self.win_win].map(u64::from)
    }

    /// The samples that the statistics are computed from: the pairs if there are any, or else the games.
    pub fn samples(&self, report: &ReportSettings) -> Vec<u64> {
        if report.has_pairs { self.pentanomial().to_vec() } else { self.trinomial().to_vec() }
    }

    /// The SPRT's log-likelihood ratio, if there is an SPRT.
    pub fn llr(&self, report: &ReportSettings) -> Option<f64> {
        let sprt = report.sprt?;
        Some(if report.has_pairs {
            sprt.llr(&self.pentanomial())
        } else if report.elo_model == EloModel::Bayesian {
            sprt.bayes_elo_llr(self.trinomial())
        } else {
            sprt.llr(&self.trinomial())
        })
    }

    /// The name of the hypothesis that the SPRT has accepted, if it has decided.
    pub fn accepted_hypothesis(&self, report: &ReportSettings) -> Option<&'static str> {
        accepted_hypothesis(&report.sprt?, self.llr(report)?)
    }
}

/// The name of the hypothesis that `sprt` accepts at this log-likelihood ratio, if it decides.
pub fn accepted_hypothesis(sprt: &Sprt, llr: f64) -> Option<&'static str> {
    match sprt.verdict(llr) {
        Verdict::Pass => Some("H1"),
        Verdict::Fail => Some("H0"),
        Verdict::Inconclusive => None,
    }
}

#[derive(Clone)]
pub struct Scoreboard {
    /// The results of each pairing, from the side of its first engine.
    pub counts: Vec<Counts>,
    /// By encounter, the half points of a game that waits for the other game of its pair.
    pub half_pairs: BTreeMap<u64, usize>,
}

impl Scoreboard {
    /// Adds the half points that a pairing's first engine earned in a game. The first game of a pair is
    /// counted only with the second.
    pub fn add(&mut self, settings: &Settings, game: u64, half_points: usize) {
        let counts = &mut self.counts[settings.order.pairing(game)];
        let encounter = settings.order.encounter(game);

        if let Some(other_game) = self.half_pairs.remove(&encounter) {
            // The other game may come from a `-config` file that was edited.
            counts.add_pair(other_game.min(WIN), half_points);
        } else if settings.report.has_pairs {
            self.half_pairs.insert(encounter, half_points);
        } else {
            counts.add_game(half_points);
        }
    }
}
