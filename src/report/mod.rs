//! The outputs, a file for each format. Each is a pure function of the manifest and the journal.

pub mod ci;
pub mod curve;
mod entries;
mod games_csv;
pub mod html;
mod pairings_csv;
mod prose;
mod sheets;
mod spool;
pub mod standings;
pub mod table;
pub mod terminal;
mod title;

pub use entries::Numbering;
use games_csv::GamesCsv;
use sheets::Sheets;

use crate::analysis::{Summary, Tally, Warning};
use crate::error::Result;
use crate::play::Arena;
use crate::store::{Folder, Manifest, PAIRINGS_CSV, SUMMARY_JSON};
use crate::text::listed;

/// Writes every output of a run whose journal folds into `tallies`. The summary goes last.
/// The game's own record format and the pictures of its positions need its `rules`.
pub fn write_all(
    folder: &Folder,
    manifest: &Manifest,
    tallies: &[Tally],
    rules: Option<&dyn Arena>,
) -> Result<Summary> {
    let summary = Summary::new(&manifest.spec, tallies);
    let mut games = GamesCsv::new(folder, &manifest.spec)?;
    let mut sheets = Sheets::new(folder, &manifest.spec, rules)?;
    let mut notes = html::Notes::new(&summary);
    entries::each(folder.path(), manifest, tallies, |entry| {
        notes.add(entry);
        games.add(entry)?;
        sheets.as_mut().map_or(Ok(()), |sheets| sheets.add(entry))
    })?;
    games.finish()?;
    sheets.map_or(Ok(()), Sheets::finish)?;
    let run = html::Run { manifest, tallies, summary: &summary, notes: &notes, rules };
    html::write(folder, &run)?;
    folder.replace(PAIRINGS_CSV, |out| pairings_csv::write(out, &summary))?;
    folder.write_json(SUMMARY_JSON, &summary)?;
    Ok(summary)
}

/// The warnings about what was done before a run got its present results. They stay out of the
/// summary, whose bytes depend on the declaration and the games alone.
pub fn history_warnings(manifest: &Manifest) -> Vec<Warning> {
    late_bar(manifest).into_iter().chain(retried(manifest)).collect()
}

/// Retrying often enough would hide any rate of crashes, so the retries stay on record.
fn retried(manifest: &Manifest) -> Option<Warning> {
    let counts = manifest.retried.iter().map(|(party, count)| format!("{count} of {party}"));
    (!manifest.retried.is_empty()).then(|| Warning {
        code: "forfeits-retried",
        message: format!(
            "Games with a forfeit or a restart were played again, so these results leave out \
             failures: at least {}. That is right only if the cause lay outside the players.",
            listed(counts),
        ),
    })
}

/// Says that a bar was set after its games had been seen.
fn late_bar(manifest: &Manifest) -> Option<Warning> {
    let bars: Vec<String> = manifest.earlier_bars.iter().map(terminal::demand).collect();
    (!bars.is_empty()).then(|| Warning {
        code: "bar-not-declared-beforehand",
        message: format!(
            "This bar was not declared beforehand: a neighbouring run has judged the same games \
             by another ({}). For a verdict that counts, confirm it on a new seed.",
            bars.join("; "),
        ),
    })
}
