//! The outputs, a file for each format. Each is a pure function of the manifest, the journal and
//! the stored gates.

pub mod block;
pub mod ci;
pub mod entries;
mod game_records;
mod games_csv;
pub mod html;
mod levels;
pub mod moves_csv;
mod pairings_csv;
pub mod prose;
mod review;
mod seats;
mod spool;
pub mod standings;
pub mod table;
pub mod terminal;
pub mod title;
pub mod verdict;

pub use entries::Numbering;
use game_records::GameRecordWriter;
use games_csv::GamesCsv;

use crate::analysis::{Summary, Tally, Warning};
use crate::catalog::Catalog;
use crate::error::Result;
use crate::store::{Folder, Manifest, PAIRINGS_CSV, SUMMARY_JSON, read_gates};
use crate::text::listed;

/// Writes every output of a run whose journal folds into `tallies`. The summary goes last.
/// The game's own record format and the board diagrams need the game to be in `catalog`.
pub fn write_all(
    folder: &Folder,
    manifest: &Manifest,
    tallies: &[Tally],
    catalog: &Catalog,
    write_page: html::PageWriter,
) -> Result<Summary> {
    let spec = &manifest.spec.with_sources(catalog, folder.path());
    let referee = spec.referee().ok();
    let referee = referee.as_deref();
    let summary = Summary::new(spec, tallies).with_gates(read_gates(folder.path())?);
    let mut games = GamesCsv::new(folder, spec)?;
    let mut records = GameRecordWriter::new(folder, spec, referee)?;
    let mut excerpts = html::Excerpts::new(&summary, folder, manifest);
    entries::for_each(folder.path(), manifest, tallies, |entry| {
        excerpts.add(entry);
        games.add(entry)?;
        records.as_mut().map_or(Ok(()), |records| records.add(entry))
    })?;
    games.finish()?;
    records.map_or(Ok(()), GameRecordWriter::finish)?;
    let run = html::Run { manifest, tallies, summary: &summary, excerpts: &excerpts, referee };
    write_page(folder, &run)?;
    folder.replace(PAIRINGS_CSV, |out| pairings_csv::write(out, &summary))?;
    folder.write_json(SUMMARY_JSON, &summary)?;
    Ok(summary)
}

/// As [`write_all`], but writes only `report.html`.
pub fn write_page_only(
    folder: &Folder,
    manifest: &Manifest,
    tallies: &[Tally],
    catalog: &Catalog,
    write_page: html::PageWriter,
) -> Result<()> {
    let spec = &manifest.spec.with_sources(catalog, folder.path());
    let referee = spec.referee().ok();
    let summary = &Summary::new(spec, tallies).with_gates(read_gates(folder.path())?);
    let (referee, excerpts) =
        (referee.as_deref(), &mut html::Excerpts::new(summary, folder, manifest));
    for entry in entries::read(folder.path(), manifest, tallies)? {
        excerpts.add(&entry?);
    }
    write_page(folder, &html::Run { manifest, tallies, summary, excerpts, referee })
}

/// Warnings about the run folder's history. They are kept out of the summary, which must depend
/// only on the spec and the games.
pub fn history_warnings(manifest: &Manifest) -> Vec<Warning> {
    bar_set_afterwards(manifest).into_iter().chain(retried(manifest)).collect()
}

/// Retrying often enough would hide any rate of crashes, so the retries stay on record.
fn retried(manifest: &Manifest) -> Option<Warning> {
    let counts = manifest.retried.iter().map(|(party, count)| format!("{count} of {party}"));
    (!manifest.retried.is_empty()).then(|| Warning {
        code: "forfeits-retried",
        message: format!(
            "Games with a forfeit or a restart were played again, so these results leave out \
             failures: at least {}. That is fair only if the players did not cause the failures.",
            listed(counts),
        ),
    })
}

/// Says that a bar was set after its games had been seen.
fn bar_set_afterwards(manifest: &Manifest) -> Option<Warning> {
    let bars: Vec<String> = manifest.earlier_bars.iter().map(terminal::describe_rule).collect();
    (!bars.is_empty()).then(|| Warning {
        code: "bar-not-declared-beforehand",
        message: format!(
            "This bar was not declared beforehand: a run in a neighbouring folder judged the same \
             games against a different bar ({}). For a valid verdict, run again with a new seed.",
            bars.join("; "),
        ),
    })
}
