//! The progress of a calibration.

use std::collections::HashSet;
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};

use crate::analysis::calibration::{Calibration, Point};
use crate::calibrate::Stage;
use crate::cancel::lock;
use crate::cli::Output;
use crate::cli::progress::Progress;
use crate::commands::Event;
use crate::text::number::{counted, grouped, round_up};

/// Shows a bar for the round under way, and a line for each that has ended.
pub struct Watcher {
    output: Output,
    tolerance: f64,
    pub progress: Progress,
    round: Mutex<Option<ProgressBar>>,
    /// Every round would raise the same warnings, of other players.
    warned: Mutex<HashSet<&'static str>>,
}

impl Watcher {
    pub fn new(output: Output, tolerance: f64) -> Self {
        let progress = Progress::new(output);
        Self { output, tolerance, progress, round: Mutex::default(), warned: Mutex::default() }
    }

    pub fn observe(&self, stage: Stage) {
        let mut round = lock(&self.round);
        match stage {
            Stage::Searching(folder) => {
                self.output.note(format!("Searching in {}", folder.display()))
            }
            Stage::Round { number, games } if !self.output.quiet => {
                let template = format!("Round {number} [{{bar:24}}] {{pos}}/{{len}} games");
                let style = ProgressStyle::with_template(&template)
                    .map(|style| style.progress_chars("=> "));
                let bar = ProgressBar::new(games).with_finish(indicatif::ProgressFinish::AndClear);
                *round = style.ok().map(|style| bar.with_style(style));
            }
            Stage::InRound(Event::Playing { tallies, .. }) => {
                round.iter().for_each(|bar| {
                    bar.set_position(tallies.iter().map(|tally| 2 * tally.played).sum())
                });
            }
            Stage::InRound(Event::Folded { .. }) => round.iter().for_each(|bar| bar.inc(2)),
            Stage::InRound(Event::Warning(warning)) if !lock(&self.warned).insert(warning.code) => {
            }
            Stage::Round { .. }
            | Stage::InRound(Event::Checking { new_build: false, .. } | Event::Confirmed) => {}
            Stage::InRound(event) | Stage::InRun(event) => match &*round {
                Some(bar) => bar.suspend(|| self.progress.observe(event)),
                None => self.progress.observe(event),
            },
            Stage::Assessed(calibration) => {
                *round = None;
                self.progress.clear();
                self.output.note(standing(calibration, self.tolerance));
            }
            Stage::Replaced(file) => self.output.note(format!("Replaced {}", file.display())),
            Stage::Confirming => self.output.note("Confirming on fresh seeds"),
        }
    }
}

/// A round's lines: how far the search has to go, and the curve at the rungs that it gives.
fn standing(calibration: &Calibration, tolerance: f64) -> String {
    let (games, error) = (calibration.search.games, calibration.predicted_error);
    let mut text = format!(
        "Round {}: {}, predicted error {error:.0} Elo",
        calibration.rounds.len(),
        counted(games, "game")
    );
    // Only a search that goes on has no explanation. The first errors are mostly the prior's.
    if calibration.explanation.is_empty() && error > tolerance {
        let more = games as f64 * ((error / tolerance).powi(2) - 1.0);
        text += &format!("; --tolerance {tolerance} needs");
        text += &if games < 300 {
            " more".to_owned()
        } else {
            format!(" roughly {} more", grouped(round_up(more as u64 + 1)))
        };
    }
    let rung = |rung: &Point| format!("{}: {:.0}", rung.label, rung.elo.round() + 0.0);
    format!(
        "{text}\n  Elo at {}",
        calibration.rungs.iter().map(rung).collect::<Vec<_>>().join("; ")
    )
}
