//! The journal: a header line, then a line for each pair, appended as soon as the pair ends.
//!
//! The pairs are therefore in no fixed order, and a stopped run may have gaps in their indices.
//! [`Reader`] and [`Writer`] yield each pairing's pairs in index order, up to the first gap.

mod lines;
mod reader;
mod reorder;
mod scan;
mod writer;

use std::io;
use std::path::Path;

pub use lines::{NAME, decode, encode};
pub use reader::Reader;
pub use scan::{IndexEntry, Scanner};
pub use writer::Writer;

use self::lines::{Header, Lines, Position};
use super::{FORMAT, Folder, Manifest};
use crate::arena::PairRecord;
use crate::error::Result;

/// Every stored pair in file order, including those after a gap.
pub fn all_pairs(
    folder: &Path,
    manifest: &Manifest,
) -> Result<impl Iterator<Item = Result<PairRecord>> + use<>> {
    let mut lines = Lines::open(folder, &manifest.journal_id(), Position::default())?;
    Ok(std::iter::from_fn(move || {
        let next = match lines.advance() {
            Ok(true) => lines.parse(),
            Ok(false) => return None,
            Err(error) => Err(error),
        };
        if next.is_err() {
            lines.close();
        }
        Some(next)
    }))
}

/// Keeps the `pairs` that are `wanted`, and passes errors through.
pub fn filter_ok(
    pairs: impl Iterator<Item = Result<PairRecord>>,
    mut wanted: impl FnMut(&PairRecord) -> bool,
) -> impl Iterator<Item = Result<PairRecord>> {
    pairs.filter(move |record| match record {
        Ok(record) => wanted(record),
        Err(_) => true,
    })
}

/// Atomically replaces the journal with one in which each pair has been passed through `update`.
pub fn rewrite(
    folder: &Folder,
    manifest: &Manifest,
    mut update: impl FnMut(PairRecord) -> PairRecord,
) -> Result<()> {
    let records = all_pairs(folder.path(), manifest)?;
    folder.replace(NAME, |out| {
        let mut line = Vec::new();
        encode(&mut line, &Header { format: FORMAT, id: manifest.journal_id() });
        out.write_all(&line)?;
        for record in records {
            let record = record.map_err(io::Error::other)?;
            line.clear();
            encode(&mut line, &update(record));
            out.write_all(&line)?;
        }
        Ok(())
    })
}
