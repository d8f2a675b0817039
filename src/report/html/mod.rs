//! `report.html`: one page that needs no other file and no network.
//!
//! Each section is a type with a template of the same name in `templates/`. Every list has a limit,
//! so the page stays small on any run.

pub mod axis;
pub mod chart;
pub mod common;
mod evidence;
mod excerpts;
mod forfeits;
mod game_stats;
mod gates;
mod glossary;
mod labels;
mod levels;
pub mod page;
mod ratings;
mod run;
mod settings;
mod steps;
pub mod verdict;
mod viewer;

use std::path::Path;

use evidence::Evidence;
pub use excerpts::{Excerpts, Sample};
use forfeits::ForfeitSection;
use game_stats::GameStats;
use gates::GateSection;
use levels::Levels;
use page::Page;
use ratings::Ratings;
pub use run::Run;
use settings::RunSettings;
use steps::Steps;
use verdict::Banner;
pub use viewer::MAX_SAMPLE_BYTES;
use viewer::Viewer;

use crate::analysis::Gate;
use crate::error::Result;
use crate::report::title::Title;
use crate::stats::Verdict;
use crate::store::Folder;
use crate::text::number::counted;

/// Writes `report.html`. A calibration has a writer of its own, which adds its sections.
pub type PageWriter = fn(&Folder, &Run) -> Result<()>;

/// The [`PageWriter`] of any other run.
pub fn write_page(folder: &Folder, run: &Run) -> Result<()> {
    run.page(folder.path()).write(folder)
}

impl Run<'_> {
    /// The page of the run in `folder`, from which it takes transcripts and a referee's boards.
    pub fn page(&self, folder: &Path) -> Page {
        let summary = self.summary;
        let viewer = Viewer::new(self, folder);
        let levels = Levels::new(self, &viewer);
        // A level designer reads the levels and their games, and seldom the statistics.
        let folds_statistics = summary.is_ladder() && levels.is_some();
        let is_every_step_passed =
            summary.pairings.iter().all(|step| step.verdict == Some(Verdict::Pass));

        // Whatever explains the verdict comes first, and the run's settings last.
        let decides = |gate: &&Gate| {
            summary.verdict != summary.games_verdict && summary.verdict == Some(gate.verdict)
        };
        let (deciding_gates, other_gates): (Vec<&Gate>, Vec<&Gate>) =
            summary.gates.results.iter().partition(decides);
        let mut sections = self.gate_sections(&deciding_gates);
        let mut folded = Vec::new();
        if let Some(forfeits) = ForfeitSection::new(summary, folder, &viewer) {
            sections.push(forfeits.to_string());
        }
        if folds_statistics {
            folded = self.result_sections();
            if !is_every_step_passed {
                sections.push(folded.remove(0));
            }
        } else {
            sections.extend(self.result_sections());
        }
        if let Some(levels) = levels {
            sections.push(levels.to_string());
        }
        sections.extend(self.gate_sections(&other_gates));
        sections.push(viewer.to_string());
        if folds_statistics {
            folded.extend(self.detail_sections());
        } else {
            sections.extend(self.detail_sections());
        }

        Page {
            title: Title::new(summary, ""),
            facts: self.facts(),
            banner: Banner::of_run(self),
            sections,
            folded,
            needs_script: viewer.needs_script(),
            footer: format!("Played by rungs {}.", self.manifest.rungs),
        }
    }

    fn gate_sections(&self, gates: &[&Gate]) -> Vec<String> {
        gates.iter().map(|gate| GateSection::new(self.summary, gate).to_string()).collect()
    }

    /// The pairings, the ratings and the evidence, as HTML. Those of a ladder start with its steps.
    fn result_sections(&self) -> Vec<String> {
        let mut sections = vec![Steps::new(self).to_string()];
        if let Some(ratings) = Ratings::new(self) {
            let is_tournament = self.summary.stopping_rule.is_none() && self.tallies.len() > 1;
            if is_tournament {
                // The ratings are what a tournament is played for.
                sections.insert(0, ratings.to_string());
            } else {
                sections.push(ratings.to_string());
            }
        }
        sections.push(Evidence::new(self).to_string());
        sections
    }

    /// The statistics of the games and the settings of the run, as HTML.
    fn detail_sections(&self) -> Vec<String> {
        let mut sections = Vec::new();
        if let Some(game_stats) = GameStats::new(self) {
            sections.push(game_stats.to_string());
        }
        sections.push(RunSettings::new(self).to_string());
        sections
    }

    /// The short facts under the title.
    fn facts(&self) -> Vec<String> {
        let spec = &self.manifest.spec;
        let player_noun = if self.summary.is_ladder() { "rung" } else { "player" };
        let has_repeats = self.tallies.iter().any(|tally| tally.repeated_games() > 0);
        let game_noun = if has_repeats { "counted game" } else { "game" };
        vec![
            spec.game.clone(),
            counted(spec.players.len() as u64, player_noun),
            counted(self.games(), game_noun),
            format!("seed {}", spec.seed),
        ]
    }
}
