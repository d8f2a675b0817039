//! The journal: a header line, then a line for each pair, appended as soon as the pair ends.
//!
//! The pairs are therefore in no fixed order, and a stopped run may have gaps in their indices.
//! [`Reader`] and [`Writer`] yield each pairing's pairs in index order, up to the first gap.

mod lines;
mod reorder;
mod scan;
mod writer;

use std::io;
use std::path::Path;

pub use lines::encode;
pub use scan::{IndexEntry, Scanner};
pub use writer::Writer;

use self::lines::{Header, Lines, Position};
use self::reorder::{Location, Reorderer};
use super::{FORMAT, Folder, Manifest};
use crate::arena::PairRecord;
use crate::error::Result;

pub const NAME: &str = "journal.txt";

/// Yields the stored pairs of a run or of a shard: those of each pairing in index order, up to the
/// first that is missing. Pairings interleave.
pub struct Reader {
    lines: Lines,
    reorderer: Reorderer,
    /// The pairing of the last pair yielded. Its next pair may already be in the reorderer.
    latest: Option<usize>,
}

impl Reader {
    /// Opens the journal in `folder`. A missing journal is treated as empty.
    pub fn open(folder: &Path, manifest: &Manifest) -> Result<Self> {
        let lines = Lines::open(folder, &manifest.journal_id(), Position::default())?;
        Ok(Self { reorderer: Reorderer::new(&lines.path, manifest), lines, latest: None })
    }

    /// How many pairs of a pairing have been read but not yielded, because an earlier one is
    /// missing.
    pub fn waiting(&self, pairing: usize) -> u64 {
        self.reorderer.waiting(pairing)
    }

    fn next_pair(&mut self) -> Result<Option<PairRecord>> {
        if let Some(pairing) = self.latest
            && let Some(record) = self.reorderer.take_next(pairing)?
        {
            return Ok(Some(record));
        }
        while self.lines.advance()? {
            let record: PairRecord = self.lines.parse()?;
            if !self.reorderer.expects(&record) {
                return Err(self
                    .lines
                    .corruption_error("a pair is repeated, or is not part of this run"));
            }
            let length = self.lines.line.len();
            let location = Location { offset: self.lines.valid_end.bytes - length as u64, length };
            if let Some(record) = self.reorderer.add(record, location) {
                self.latest = Some(record.pairing);
                return Ok(Some(record));
            }
        }
        Ok(None)
    }
}

impl Iterator for Reader {
    type Item = Result<PairRecord>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.next_pair();
        if next.is_err() {
            self.lines.close();
            self.latest = None;
        }
        next.transpose()
    }
}

/// Every stored pair in file order, including those after a gap.
pub fn all_pairs(
    folder: &Path,
    manifest: &Manifest,
) -> Result<impl Iterator<Item = Result<PairRecord>> + use<>> {
    let mut lines = Lines::open(folder, &manifest.journal_id(), Position::default())?;
    Ok(std::iter::from_fn(move || {
        let next = lines.advance().and_then(|is_more| is_more.then(|| lines.parse()).transpose());
        next.inspect_err(|_| lines.close()).transpose()
    }))
}

/// Keeps the `pairs` that are `wanted`, and passes errors through.
pub fn filter_ok(
    pairs: impl Iterator<Item = Result<PairRecord>>,
    mut wanted: impl FnMut(&PairRecord) -> bool,
) -> impl Iterator<Item = Result<PairRecord>> {
    pairs.filter(move |record| record.as_ref().map_or(true, &mut wanted))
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
        for record in records {
            out.write_all(&line)?;
            line.clear();
            encode(&mut line, &update(record.map_err(io::Error::other)?));
        }
        out.write_all(&line)
    })
}
