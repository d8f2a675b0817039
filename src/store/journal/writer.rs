//! Appends pairs to a journal. Before each write it checks that the run's input files are
//! unchanged, so that no pair is stored that may have been played with a modified file.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::lines::{Header, encode};
use super::reorder::{Location, Reorderer};
use crate::arena::PairRecord;
use crate::error::{Error, Result};
use crate::spec::Inputs;
use crate::store::{FORMAT, Manifest};

/// The minimum time between writes, so that very fast games do not cost a system call each. If the
/// process is killed, the pairs still in the buffer are played again on resuming.
const WRITE_INTERVAL: Duration = Duration::from_millis(1);

/// The time between writes is at least this multiple of the time taken to check the input files,
/// which matters when there are many.
const CHECK_RATIO: u32 = 20;

/// The maximum time between writes, even after a slow check such as rehashing a large file.
const MAX_WRITE_INTERVAL: Duration = Duration::from_secs(1);

/// How often the file is synced to disk. A power cut loses about this much play.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);

pub struct Writer {
    path: PathBuf,
    file: File,
    /// The number of bytes written to the file. The lines in `buffer` will follow them.
    length: u64,
    buffer: Vec<u8>,
    reorderer: Reorderer,
    inputs: Arc<Inputs>,
    next_write: Instant,
    /// When the oldest line that is not yet synced was written.
    unsynced_since: Option<Instant>,
    /// The first error. Nothing is written after it, because the file may end in a partial line or
    /// an input file may have changed.
    failure: Option<Error>,
}

impl Writer {
    /// Opens the journal at `path` to append after its first `length` bytes, whose pairs `reorderer`
    /// has seen. An empty journal gets its header.
    pub(super) fn open(
        path: PathBuf,
        length: u64,
        reorderer: Reorderer,
        manifest: &Manifest,
        inputs: Arc<Inputs>,
    ) -> Result<Self> {
        let mut writer = Self {
            file: open_truncated(&path, length).map_err(|cause| Error::unusable(&path, &cause))?,
            path,
            length,
            buffer: Vec::new(),
            reorderer,
            inputs,
            next_write: Instant::now(),
            unsynced_since: None,
            failure: None,
        };
        if length == 0 {
            encode(&mut writer.buffer, &Header { format: FORMAT, id: manifest.journal_id() });
        }
        writer.flush()?;
        Ok(writer)
    }

    /// Whether a pair is stored, and is waiting for an earlier pair.
    pub fn holds(&self, pairing: usize, pair: u64) -> bool {
        self.reorderer.holds(pairing, pair)
    }

    /// Stores a pair that is not in the journal yet, and returns it if it is the next of its
    /// pairing. Passing its valid `line` saves encoding it here.
    pub fn append(
        &mut self,
        record: PairRecord,
        line: Option<&[u8]>,
    ) -> Result<Option<PairRecord>> {
        let start = self.buffer.len();
        match line {
            Some(line) => self.buffer.extend_from_slice(line),
            None => encode(&mut self.buffer, &record),
        }
        let location =
            Location { offset: self.length + start as u64, length: self.buffer.len() - start };
        self.flush_if_due()?;
        Ok(self.reorderer.add(record, location))
    }

    /// The next pair of a pairing, if it was stored out of order and has been waiting.
    pub fn take_next(&mut self, pairing: usize) -> Result<Option<PairRecord>> {
        let location = self.reorderer.next_on_disk(pairing);
        let is_still_buffered = location.is_some_and(|location| location.offset >= self.length);
        if is_still_buffered {
            self.flush()?;
        }
        self.reorderer.take_next(pairing)
    }

    /// Flushes or syncs, if enough time has passed since that was last done.
    pub fn flush_if_due(&mut self) -> Result<()> {
        let now = Instant::now();
        if self.unsynced_since.is_some_and(|since| now - since >= SYNC_INTERVAL) {
            self.sync()
        } else if now >= self.next_write {
            self.flush()
        } else {
            Ok(())
        }
    }

    /// Flushes, and waits until the disk has the lines.
    pub fn sync(&mut self) -> Result<()> {
        self.flush()?;
        self.unsynced_since = None;
        self.file.sync_data().map_err(|cause| Error::unwritable(&self.path, &cause))
    }

    /// Checks that the input files are unchanged, and writes the buffered lines.
    pub fn flush(&mut self) -> Result<()> {
        if self.failure.is_none() {
            self.failure = self.check_and_write().err();
        }
        match &self.failure {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }

    fn check_and_write(&mut self) -> Result<()> {
        let began = Instant::now();
        self.inputs.check()?;
        let now = Instant::now();
        let interval = (now - began) * CHECK_RATIO;
        self.next_write = now + interval.clamp(WRITE_INTERVAL, MAX_WRITE_INTERVAL);

        if !self.buffer.is_empty() {
            self.file
                .write_all(&self.buffer)
                .map_err(|cause| Error::unwritable(&self.path, &cause))?;
            self.length += self.buffer.len() as u64;
            self.buffer.clear();
            self.unsynced_since.get_or_insert(now);
        }
        Ok(())
    }
}

/// Opens or creates a file, cuts it to `length` bytes, and moves to its end.
fn open_truncated(path: &Path, length: u64) -> io::Result<File> {
    let mut file = OpenOptions::new().create(true).write(true).truncate(false).open(path)?;
    file.set_len(length)?;
    file.seek(SeekFrom::End(0))?;
    Ok(file)
}
