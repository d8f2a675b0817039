//! Shows the progress of a history.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cancel::lock;
use crate::cli::progress::Progress;
use crate::cli::{Output, interruption};
use crate::history::HistoryEvent;
use crate::run::Event;
use crate::text::number::{counted, grouped};

/// Without a terminal, how often a long batch gets a line.
const LINE_INTERVAL: Duration = Duration::from_secs(60);

/// Shows a line for each batch, and a bar for the one under way.
pub struct HistoryProgress {
    output: Output,
    /// Shows the events that any run has.
    run: Progress,
    batch: Mutex<Option<BatchBar>>,
    /// The warning codes shown so far. Every batch would repeat them for its own players.
    warned: Mutex<HashSet<&'static str>>,
}

/// The progress bar of one batch. It counts games.
struct BatchBar {
    bar: ProgressBar,
    games: u64,
    last_line: Instant,
}

impl HistoryProgress {
    pub fn new(output: Output) -> Self {
        Self {
            output,
            run: Progress::new(output),
            batch: Mutex::default(),
            warned: Mutex::default(),
        }
    }

    pub fn observe(&self, event: HistoryEvent) {
        match event {
            HistoryEvent::Opened { folder, games } => {
                interruption::set_games(games);
                let stored = match games {
                    0 => String::new(),
                    _ => format!(", which has {} of these commits", counted(games, "game")),
                };
                self.output.note(format!("Playing in {}{stored}", folder.display()));
            }
            HistoryEvent::Skipped { commit, reason } => {
                self.output.note(format!("Skipping {}, which {reason}", commit.short()));
            }
            HistoryEvent::Batch { older, newer, games, earlier_games, state } => {
                let first = grouped(earlier_games + 1);
                let last = grouped(earlier_games + games);
                let players = format!("{} against {}", newer.short(), older.short());
                self.output.note(format!("{players}, games {first} to {last} ({state})"));
                *lock(&self.batch) = (!self.output.quiet).then(|| BatchBar::new(games));
            }
            HistoryEvent::InRun(event) => self.observe_run(event),
        }
    }

    fn observe_run(&self, event: Event) {
        match event {
            Event::Verified(_) | Event::Checking { .. } => {}
            Event::Playing { tallies, .. } => {
                interruption::count_games(&event);
                self.show_games(tallies[0].games_played());
            }
            Event::Folded { tally, .. } => {
                interruption::count_games(&event);
                self.show_games(tally.games_played());
            }
            // The report says whether the openings were too few for all batches together.
            Event::Warning(warning) if warning.code == "small-book" => {}
            Event::Warning(warning) if !lock(&self.warned).insert(warning.code) => {}
            Event::GameEnded(ref game) if !game.record.has_failure() => {}
            _ => match &*lock(&self.batch) {
                Some(batch) => batch.bar.suspend(|| self.run.observe(event)),
                None => self.run.observe(event),
            },
        }
    }

    /// Shows that the batch under way has this many games.
    fn show_games(&self, games: u64) {
        let mut shown = lock(&self.batch);
        let Some(batch) = &mut *shown else { return };
        batch.bar.set_position(games);
        if games >= batch.games {
            *shown = None;
        } else if batch.bar.is_hidden() && batch.last_line.elapsed() >= LINE_INTERVAL {
            batch.last_line = Instant::now();
            self.output.note(format!("  {} of {}", grouped(games), counted(batch.games, "game")));
        }
    }

    /// Removes the bar from the terminal, before the results are printed.
    pub fn clear(&self) {
        *lock(&self.batch) = None;
    }
}

impl BatchBar {
    fn new(games: u64) -> Self {
        let style = ProgressStyle::with_template("  [{bar:24}] {pos}/{len} games, {eta} left")
            .unwrap_or(ProgressStyle::default_bar())
            .progress_chars("=> ");
        let bar = ProgressBar::new(games).with_finish(ProgressFinish::AndClear).with_style(style);
        Self { bar, games, last_line: Instant::now() }
    }
}
