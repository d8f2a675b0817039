//! Appends pairs to a journal. Before each write it checks that the run's input files are
//! unchanged, so that no pair is stored that may have been played with a modified file.

use std::fs::{File, OpenOptions};
use std::io::{Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Reader;
use super::lines::{Header, encode};
use super::reorder::{Location, Reorderer};
use crate::arena::PairRecord;
use crate::error::{Error, Result};
use crate::spec::Inputs;
use crate::store::{FORMAT, Folder, Manifest};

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

impl Reader {
    /// Reads to the end of the journal and opens it for appending. A partly written last line is
    /// truncated.
    pub fn into_writer(
        mut self,
        _lock: &Folder,
        manifest: &Manifest,
        inputs: Arc<Inputs>,
    ) -> Result<Writer> {
        while self.next_pair()?.is_some() {}
        let (path, length) = (self.lines.path, self.lines.valid_end.bytes);
        let file = OpenOptions::new().create(true).write(true).truncate(false).open(&path);
        let file = file.and_then(|mut file| {
            file.set_len(length)?;
            file.seek(SeekFrom::End(0))?;
            Ok(file)
        });
        let mut writer = Writer {
            file: file.map_err(|cause| Error::unusable(&path, &cause))?,
            path,
            length,
            buffer: Vec::new(),
            reorderer: self.reorderer,
            inputs,
            next_write: Instant::now(),
            unsynced_since: None,
            failure: None,
        };
        if length == 0 {
            encode(&mut writer.buffer, &Header { format: FORMAT, id: manifest.journal_id() });
        }
        writer.flush().map(|()| writer)
    }
}

impl Writer {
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
        let (offset, length) = (self.length + start as u64, self.buffer.len() - start);
        self.flush_if_due()?;
        Ok(self.reorderer.add(record, Location { offset, length }))
    }

    /// The next pair of a pairing, if it was stored out of order and has been waiting.
    pub fn take_next(&mut self, pairing: usize) -> Result<Option<PairRecord>> {
        if self.reorderer.next_on_disk(pairing).is_some_and(|it| it.offset >= self.length) {
            self.flush()?;
        }
        self.reorderer.take_next(pairing)
    }

    /// Flushes or syncs, if enough time has passed since that was last done.
    pub fn flush_if_due(&mut self) -> Result<()> {
        match Instant::now() {
            now if self.unsynced_since.is_some_and(|it| now - it >= SYNC_INTERVAL) => self.sync(),
            now if now >= self.next_write => self.flush(),
            _ => Ok(()),
        }
    }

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
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn check_and_write(&mut self) -> Result<()> {
        let began = Instant::now();
        self.inputs.check()?;
        let now = Instant::now();
        self.next_write =
            now + ((now - began) * CHECK_RATIO).clamp(WRITE_INTERVAL, MAX_WRITE_INTERVAL);
        if !self.buffer.is_empty() {
            self.file.write_all(&self.buffer).map_err(|it| Error::unwritable(&self.path, &it))?;
            self.length += self.buffer.len() as u64;
            self.buffer.clear();
            self.unsynced_since.get_or_insert(now);
        }
        Ok(())
    }
}
