//! `report.html`: one page that needs no other file and no network.
//!
//! Each section is a type with a template of the same name in `templates/`. Every list has a limit,
//! so the page stays small on any run.

pub mod axis;
pub mod chart;
pub mod common;
mod evidence;
mod excerpts;
mod game_stats;
mod gates;
mod levels;
pub mod page;
mod ratings;
mod settings;
mod steps;
pub mod verdict;
mod viewer;

use evidence::Evidence;
pub use excerpts::Excerpts;
use game_stats::GameStats;
use gates::GateSection;
use levels::Levels;
use page::Page;
use ratings::Ratings;
use settings::RunSettings;
use steps::Steps;
use verdict::Banner;
use viewer::Viewer;

use crate::analysis::{Summary, Tally};
use crate::error::Result;
use crate::game_api::Referee;
use crate::report::title::Title;
use crate::store::{Folder, Manifest};
use crate::text::number::counted;

/// The data that a run's page is built from.
pub struct Run<'a> {
    pub manifest: &'a Manifest,
    pub tallies: &'a [Tally],
    pub summary: &'a Summary,
    pub excerpts: &'a Excerpts,
    pub referee: Option<&'a dyn Referee>,
}

/// Writes `report.html`. A calibration has a writer of its own, which adds its sections.
pub type PageWriter = fn(&Folder, &Run) -> Result<()>;

/// The [`PageWriter`] of any other run.
pub fn write_page(folder: &Folder, run: &Run) -> Result<()> {
    run.page().write(folder)
}

impl Run<'_> {
    pub fn page(&self) -> Page {
        let (spec, viewer) = (&self.manifest.spec, Viewer::new(self));
        let player = if self.summary.is_ladder() { "rung" } else { "player" };
        let (levels, games) =
            (Levels::new(self, &viewer).map(|it| it.to_string()), Some(viewer.to_string()));
        let [mut first, mut second] =
            [Some(Steps::new(self).to_string()), Ratings::new(self).map(|it| it.to_string())];
        if self.summary.stopping_rule.is_none() && self.tallies.len() > 1 {
            // The ratings are what a tournament is played for.
            std::mem::swap(&mut first, &mut second);
        }
        let results = [first, second, Some(Evidence::new(self).to_string())];
        let details = [
            GameStats::new(self).map(|it| it.to_string()),
            Some(RunSettings::new(self).to_string()),
        ];
        // A level designer reads the levels and their games, and seldom the statistics.
        let (sections, folded) = match self.summary.is_ladder() && levels.is_some() {
            true => (vec![levels, games], [&results[..], &details].concat()),
            false => ([&results[..], &[levels, games], &details].concat(), Vec::new()),
        };
        let gates = self.summary.gates.results.iter();
        let gates = gates.map(|gate| GateSection::new(self.summary, gate).to_string());
        let has_repeats = self.tallies.iter().any(|tally| tally.repeated_games() > 0);
        Page {
            title: Title::new(self.summary, ""),
            facts: vec![
                spec.game.clone(),
                counted(spec.players.len() as u64, player),
                counted(self.games(), if has_repeats { "counted game" } else { "game" }),
                format!("seed {}", spec.seed),
            ],
            banner: Banner::of_run(self),
            sections: gates.chain(sections.into_iter().flatten()).collect(),
            folded: folded.into_iter().flatten().collect(),
            needs_script: viewer.needs_script(),
            footer: format!("Played by rungs {}.", self.manifest.rungs),
        }
    }

    /// The games that count.
    pub fn games(&self) -> u64 {
        self.tallies.iter().map(Tally::games).sum()
    }
}
