//! The outputs, a file for each format. Each is a pure function of the manifest and the journal.

pub mod ci;
mod games_csv;
pub mod html;
mod pairings_csv;
mod sheets;
mod spool;
pub mod standings;
pub mod terminal;

use std::borrow::Cow;

pub use games_csv::Numbering;

use crate::analysis::{Summary, Tally};
use crate::arena::Arena;
use crate::error::Result;
use crate::store::{Folder, Manifest, PAIRINGS_CSV, SUMMARY_JSON};

/// Writes every output of a run whose journal folds into `tallies`. The summary goes last.
/// The game's own record format needs its `rules`.
pub fn write_all(
    folder: &Folder,
    manifest: &Manifest,
    tallies: &[Tally],
    rules: Option<&dyn Arena>,
) -> Result<Summary> {
    let summary = Summary::new(&manifest.plan, tallies);
    let numbering = Numbering::new(tallies);
    games_csv::write(folder, manifest, &numbering)?;
    rules.map_or(Ok(()), |rules| sheets::write(folder, manifest, &numbering, rules))?;
    folder.replace(PAIRINGS_CSV, |out| pairings_csv::write(out, &summary))?;
    folder.replace(SUMMARY_JSON, |out| {
        serde_json::to_writer_pretty(&mut *out, &summary)?;
        writeln!(out)
    })?;
    Ok(summary)
}

/// Text for a CSV cell. An apostrophe keeps a spreadsheet from running it as a formula.
pub fn cell(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}
