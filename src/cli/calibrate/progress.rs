//! Shows the progress of a calibration.

use std::collections::HashSet;
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::calibrate::outcome::{Calibration, Point};
use crate::calibrate::{CalibrationEvent, THIN_MARGIN};
use crate::cancel::lock;
use crate::cli::progress::Progress;
use crate::cli::{Output, interruption};
use crate::run::Event;
use crate::stats::elo::rounded;
use crate::text::number::{counted, grouped, round_up};
use crate::text::wrap;

/// Before this many games, the predicted error mostly reflects the prior, so it says little about how
/// many more games are needed.
const MIN_GAMES_FOR_FORECAST: u64 = 300;

/// Shows a bar for the round under way, and a line for each that has ended.
pub struct CalibrationProgress {
    output: Output,
    tolerance: f64,
    /// Shows the events that any run has.
    pub run: Progress,
    round: Mutex<Option<RoundBar>>,
    /// The warning codes shown so far. Every round would repeat them for its own players.
    warned: Mutex<HashSet<&'static str>>,
}

/// The progress bar of one round. It counts games.
struct RoundBar {
    bar: ProgressBar,
    games_per_pair: u64,
}

impl RoundBar {
    fn new(number: usize, games: u64, games_per_pair: u64) -> Option<Self> {
        let template = format!("Round {number} [{{bar:24}}] {{pos}}/{{len}} games");
        let style = ProgressStyle::with_template(&template).ok()?.progress_chars("=> ");
        let bar = ProgressBar::new(games).with_finish(ProgressFinish::AndClear).with_style(style);
        Some(Self { bar, games_per_pair })
    }
}

impl CalibrationProgress {
    pub fn new(output: Output, tolerance: f64) -> Self {
        let run = Progress::new(output);
        Self { output, tolerance, run, round: Mutex::default(), warned: Mutex::default() }
    }

    pub fn observe(&self, event: CalibrationEvent) {
        match event {
            CalibrationEvent::Searching(folder) => {
                self.output.note(format!("Searching in {}", folder.display()));
            }
            CalibrationEvent::Round { number, games, games_per_pair } => {
                if !self.output.quiet {
                    *lock(&self.round) = RoundBar::new(number, games, games_per_pair);
                }
            }
            CalibrationEvent::InRound(event) => self.observe_round(event),
            CalibrationEvent::Assessed(calibration) => {
                // A round that was already stored emits no events to count.
                interruption::set_games(calibration.search.games);
                *lock(&self.round) = None;
                self.run.clear();
                self.output.note(round_summary(calibration, self.tolerance));
            }
            CalibrationEvent::Replaced(file) => {
                self.output.note(format!("Replaced {}", file.display()));
            }
            CalibrationEvent::Confirming(calibration) => self.announce_confirmation(calibration),
            CalibrationEvent::InConfirmation(event) => self.run.observe(event),
        }
    }

    fn observe_round(&self, event: Event) {
        match event {
            Event::GameEnded(_) | Event::Verified(_) | Event::Checking { new_build: false, .. } => {
            }
            Event::Playing { tallies, .. } => {
                interruption::count_games(&event);
                if let Some(round) = &*lock(&self.round) {
                    round.bar.set_position(tallies.iter().map(|tally| tally.games_played()).sum());
                }
            }
            Event::Folded { .. } => {
                interruption::count_games(&event);
                if let Some(round) = &*lock(&self.round) {
                    round.bar.inc(round.games_per_pair);
                }
            }
            Event::Warning(warning) => {
                let is_new = lock(&self.warned).insert(warning.code);
                if is_new {
                    self.show_above_bar(event);
                }
            }
            _ => self.show_above_bar(event),
        }
    }

    fn show_above_bar(&self, event: Event) {
        match &*lock(&self.round) {
            Some(round) => round.bar.suspend(|| self.run.observe(event)),
            None => self.run.observe(event),
        }
    }

    /// Says first if the confirmation will be long, since the user may rather stop here.
    fn announce_confirmation(&self, calibration: &Calibration) {
        for note in calibration.notes.iter().filter(|note| note.code == THIN_MARGIN) {
            self.output.note(wrap(&note.message));
        }
        if let Some(proof) = calibration.proof {
            self.output.note(wrap(&proof.announcement()));
        }
        self.output.note("Confirming on fresh seeds");
    }
}

/// The lines printed after a round: the predicted error, an estimate of the games still needed, and
/// the current rungs with their ratings.
fn round_summary(calibration: &Calibration, tolerance: f64) -> String {
    let games = calibration.search.games;
    let error = calibration.predicted_error;
    let mut text = format!(
        "Round {}: {}, predicted error {error:.0} Elo",
        calibration.rounds.len(),
        counted(games, "game")
    );

    let has_ended = !calibration.explanation.is_empty();
    if !has_ended && error > tolerance {
        let needed = if games < MIN_GAMES_FOR_FORECAST {
            "more".to_owned()
        } else {
            // The error falls with the square root of the games.
            let more = games as f64 * ((error / tolerance).powi(2) - 1.0);
            format!("roughly {} more", grouped(round_up(more as u64 + 1)))
        };
        text += &format!("; a tolerance of {tolerance:.0} needs {needed}");
    }

    if let Some(retuning) = &calibration.retuning {
        let levels = retuning.levels.iter().zip(&calibration.rungs);
        let settings: Vec<String> =
            levels.map(|(level, rung)| format!("{}: {}", level.name, rung.label)).collect();
        return format!("{text}\n  {}", settings.join("; "));
    }
    let rungs: Vec<String> = calibration.rungs.iter().map(brief_rating).collect();
    if rungs.is_empty() {
        return text;
    }
    format!("{text}\n  Elo at {}", rungs.join("; "))
}

/// A rung's setting and its rating, without the error.
fn brief_rating(rung: &Point) -> String {
    match rung.bound {
        Some(_) => format!("{}: {}", rung.label, rung.rating()),
        None => format!("{}: {}", rung.label, rounded(rung.elo, 0)),
    }
}
