//! The outputs, a file for each format. Each is a pure function of the manifest, the journal and
//! the stored gates.

pub mod block;
mod check;
pub mod ci;
pub mod entries;
mod game_records;
mod games_csv;
mod history;
pub mod html;
mod kept_boards;
mod levels;
mod lock;
pub mod moves_csv;
mod pairings_csv;
pub mod prose;
mod rating_range;
pub mod review;
mod seats;
mod spool;
pub mod standings;
pub mod table;
pub mod terminal;
pub mod title;
pub mod verdict;
mod wording;

pub use entries::Numbering;
use game_records::GameRecordWriter;
use games_csv::GamesCsv;
pub use history::history_warnings;
pub use kept_boards::KeptBoards;

use crate::analysis::{Summary, Tally};
use crate::catalog::Catalog;
use crate::error::Result;
use crate::store::{Folder, Manifest, PAIRINGS_CSV, SUMMARY_JSON, journal, read_gates};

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
    let summary =
        Summary::new(spec, &manifest.doubts, tallies).with_gates(read_gates(folder.path())?);

    let mut games = GamesCsv::new(folder, spec)?;
    let mut records = GameRecordWriter::new(folder, spec, referee)?;
    let mut excerpts = html::Excerpts::new(&summary, folder, manifest);
    entries::visit_all(folder.path(), manifest, tallies, |entry| {
        excerpts.add(entry);
        games.add(entry)?;
        if let Some(records) = &mut records {
            records.add(entry)?;
        }
        Ok(())
    })?;
    games.finish()?;
    if let Some(records) = records {
        records.finish()?;
    }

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
    let referee = referee.as_deref();
    let summary =
        Summary::new(spec, &manifest.doubts, tallies).with_gates(read_gates(folder.path())?);

    let excerpts = read_excerpts(&summary, folder, manifest, tallies)?;
    let run = html::Run { manifest, tallies, summary: &summary, excerpts: &excerpts, referee };
    write_page(folder, &run)
}

/// The games that the page of a run shows, in the order in which they get room on it. For a shard,
/// those of its games that the page of the merged run may show.
pub fn sample_games(
    folder: &Folder,
    manifest: &Manifest,
    tallies: &[Tally],
) -> Result<Vec<html::Sample>> {
    let spec = &manifest.spec;
    if manifest.shard.is_some() {
        return html::Sample::of_shard(
            journal::all_pairs(folder.path(), manifest)?,
            spec.seating(),
        );
    }
    let summary = Summary::new(spec, &manifest.doubts, tallies);
    Ok(read_excerpts(&summary, folder, manifest, tallies)?.samples())
}

fn read_excerpts(
    summary: &Summary,
    folder: &Folder,
    manifest: &Manifest,
    tallies: &[Tally],
) -> Result<html::Excerpts> {
    let mut excerpts = html::Excerpts::new(summary, folder, manifest);
    for entry in entries::read(folder.path(), manifest, tallies)? {
        excerpts.add(&entry?);
    }
    Ok(excerpts)
}
