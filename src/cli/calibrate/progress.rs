//! The progress of a calibration.

use std::collections::HashSet;
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};

use crate::calibrate::CalibrationEvent;
use crate::calibrate::outcome::{Calibration, Point};
use crate::cancel::lock;
use crate::cli::progress::Progress;
use crate::cli::{Output, interruption};
use crate::run::Event;
use crate::text::number::{counted, grouped, round_up};
use crate::text::wrap;

/// Shows a bar for the round under way, and a line for each that has ended.
pub struct CalibrationProgress {
    output: Output,
    tolerance: f64,
    pub run: Progress,
    round: Mutex<Option<ProgressBar>>,
    /// The warning codes shown so far. Every round would repeat them for its own players.
    warned: Mutex<HashSet<&'static str>>,
}

impl CalibrationProgress {
    pub fn new(output: Output, tolerance: f64) -> Self {
        let run = Progress::new(output);
        Self { output, tolerance, run, round: Mutex::default(), warned: Mutex::default() }
    }

    pub fn observe(&self, event: CalibrationEvent) {
        if let CalibrationEvent::InRound(Event::GameEnded(_)) = event {
            return;
        }
        let mut round = lock(&self.round);
        match event {
            CalibrationEvent::Searching(folder) => {
                self.output.note(format!("Searching in {}", folder.display()))
            }
            CalibrationEvent::Round { number, games } if !self.output.quiet => {
                let template = format!("Round {number} [{{bar:24}}] {{pos}}/{{len}} games");
                let style = ProgressStyle::with_template(&template)
                    .map(|style| style.progress_chars("=> "));
                let bar = ProgressBar::new(games).with_finish(indicatif::ProgressFinish::AndClear);
                *round = style.ok().map(|style| bar.with_style(style));
            }
            CalibrationEvent::InRound(event @ Event::Playing { tallies, .. }) => {
                interruption::count_games(&event);
                round.iter().for_each(|bar| {
                    bar.set_position(tallies.iter().map(|tally| tally.games_played()).sum())
                });
            }
            CalibrationEvent::InRound(event @ Event::Folded { .. }) => {
                interruption::count_games(&event);
                round.iter().for_each(|bar| bar.inc(2));
            }
            CalibrationEvent::InRound(Event::Warning(warning))
                if !lock(&self.warned).insert(warning.code) => {}
            CalibrationEvent::Round { .. }
            | CalibrationEvent::InRound(
                Event::Checking { new_build: false, .. } | Event::Verified(_),
            ) => {}
            CalibrationEvent::InRound(event) | CalibrationEvent::InConfirmation(event) => {
                match &*round {
                    Some(bar) => bar.suspend(|| self.run.observe(event)),
                    None => self.run.observe(event),
                }
            }
            CalibrationEvent::Assessed(calibration) => {
                // A round that was already stored emits no events to count.
                interruption::set_games(calibration.search.games);
                *round = None;
                self.run.clear();
                self.output.note(round_summary(calibration, self.tolerance));
            }
            CalibrationEvent::Replaced(file) => {
                self.output.note(format!("Replaced {}", file.display()))
            }
            CalibrationEvent::Confirming(Calibration { proof, notes, .. }) => {
                // A confirmation with a thin margin is long, and the user may rather stop here.
                let thin = notes.iter().filter(|note| note.code == "thin-margin");
                thin.for_each(|note| self.output.note(wrap(&note.message)));
                proof.iter().for_each(|proof| self.output.note(wrap(&proof.announcement())));
                self.output.note("Confirming on fresh seeds")
            }
        }
    }
}

/// The lines printed after a round: the predicted error, an estimate of the games still needed, and
/// the current rungs with their ratings.
fn round_summary(calibration: &Calibration, tolerance: f64) -> String {
    let (games, error) = (calibration.search.games, calibration.predicted_error);
    let mut text = format!(
        "Round {}: {}, predicted error {error:.0} Elo",
        calibration.rounds.len(),
        counted(games, "game")
    );
    // The explanation is empty until the search ends. Early errors mostly reflect the prior, so no
    // number of games is estimated from them.
    if calibration.explanation.is_empty() && error > tolerance {
        let more = games as f64 * ((error / tolerance).powi(2) - 1.0);
        text += &format!("; a tolerance of {tolerance:.0} needs");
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
