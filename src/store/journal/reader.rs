//! Reads a journal's pairs in index order.

use std::path::Path;
use std::sync::Arc;

use super::lines::{Lines, Position};
use super::reorder::{Location, Reorderer};
use super::writer::Writer;
use crate::arena::PairRecord;
use crate::error::Result;
use crate::spec::Inputs;
use crate::store::{Folder, Manifest};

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

    /// Reads to the end of the journal and opens it for appending. A partly written last line is
    /// truncated. The folder is asked for only to show that the caller has locked it.
    pub fn into_writer(
        mut self,
        _lock: &Folder,
        manifest: &Manifest,
        inputs: Arc<Inputs>,
    ) -> Result<Writer> {
        while self.next_pair()?.is_some() {}
        Writer::open(self.lines.path, self.lines.valid_end.bytes, self.reorderer, manifest, inputs)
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
                let how = "a pair is repeated, or is not part of this run";
                return Err(self.lines.corruption_error(how));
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
