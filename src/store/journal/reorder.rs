//! Puts the pairs of a journal into index order. Many pairs may have to wait for one slow pair. To
//! bound memory, most of those are kept only as a location in the file, and read again when needed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::lines::decode;
use crate::arena::PairRecord;
use crate::error::{Error, Result};
use crate::store::Manifest;

/// Waiting pairs stay in memory until their lines add up to this many bytes.
const MAX_IN_MEMORY: usize = 1 << 20;

/// Where a line is in the file.
#[derive(Clone, Copy)]
pub struct Location {
    pub offset: u64,
    pub length: usize,
}

/// A pair that was stored before an earlier one of its pairing.
struct WaitingPair {
    location: Location,
    /// The pair itself, if there was room for it in memory.
    record: Option<Box<PairRecord>>,
}

pub struct Reorderer {
    path: PathBuf,
    /// The journal, once a waiting pair has had to be read from it.
    file: Option<File>,
    /// The index of each pairing's next pair. It advances by `stride`.
    next: Vec<u64>,
    stride: u64,
    games_per_pair: u64,
    seats: usize,
    /// The pairs that arrived early, keyed by pairing and index.
    waiting: BTreeMap<(usize, u64), WaitingPair>,
    bytes_in_memory: usize,
}

impl Reorderer {
    pub fn new(path: &Path, manifest: &Manifest) -> Self {
        let spec = &manifest.spec;
        let share = manifest.shard.as_ref().map(|shard| &shard.share);
        let next = match share {
            Some(share) => share.pairs.iter().map(|range| range.start).collect(),
            None => vec![0; spec.pairings.len()],
        };
        Self {
            path: path.to_owned(),
            file: None,
            next,
            stride: share.map_or(1, |share| share.stride),
            games_per_pair: spec.games_per_pair(),
            seats: spec.seating().seats(),
            waiting: BTreeMap::new(),
            bytes_in_memory: 0,
        }
    }

    /// Whether a pair belongs to this run or shard, and has not been added yet.
    pub fn expects(&self, record: &PairRecord) -> bool {
        let Some(&next) = self.next.get(record.pairing) else { return false };
        let is_yet_to_come =
            record.pair >= next && (record.pair - next).is_multiple_of(self.stride);
        is_yet_to_come
            && record.games.len() as u64 == self.games_per_pair
            && record.games.iter().all(|game| game.has_seats(self.seats))
            && !self.holds(record.pairing, record.pair)
    }

    /// Whether a pair has been added and is waiting for an earlier one.
    pub fn holds(&self, pairing: usize, pair: u64) -> bool {
        self.waiting.contains_key(&(pairing, pair))
    }

    /// How many pairs of a pairing are waiting for an earlier one.
    pub fn waiting(&self, pairing: usize) -> u64 {
        self.waiting.range((pairing, 0)..(pairing + 1, 0)).count() as u64
    }

    /// Returns the pair if it is the next of its pairing, and otherwise keeps it for
    /// [`Self::take_next`]. [`Self::expects`] must be true of it.
    pub fn add(&mut self, record: PairRecord, location: Location) -> Option<PairRecord> {
        let key = (record.pairing, record.pair);
        if record.pair == self.next[record.pairing] {
            self.next[record.pairing] += self.stride;
            return Some(record);
        }

        let mut waiting = WaitingPair { location, record: None };
        if self.bytes_in_memory + location.length <= MAX_IN_MEMORY {
            self.bytes_in_memory += location.length;
            waiting.record = Some(Box::new(record));
        }
        self.waiting.insert(key, waiting);
        None
    }

    /// Where the next pair of a pairing is, if it is waiting and has to be read from the file.
    pub fn next_on_disk(&self, pairing: usize) -> Option<Location> {
        let WaitingPair { location, record } = self.waiting.get(&(pairing, self.next[pairing]))?;
        record.is_none().then_some(*location)
    }

    /// The next pair of a pairing, if it is waiting.
    pub fn take_next(&mut self, pairing: usize) -> Result<Option<PairRecord>> {
        let key = (pairing, self.next[pairing]);
        let Some(WaitingPair { location, record }) = self.waiting.remove(&key) else {
            return Ok(None);
        };
        self.next[pairing] += self.stride;
        match record {
            Some(record) => {
                self.bytes_in_memory -= location.length;
                Ok(Some(*record))
            }
            None => {
                self.read(location).map(Some).map_err(|cause| Error::unreadable(&self.path, &cause))
            }
        }
    }

    fn read(&mut self, location: Location) -> io::Result<PairRecord> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(File::open(&self.path)?),
        };
        let mut line = vec![0; location.length];
        file.seek(SeekFrom::Start(location.offset))?;
        file.read_exact(&mut line)?;
        decode(&line).ok_or_else(|| io::Error::other("it changed while it was being read"))
    }
}
