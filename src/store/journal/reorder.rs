//! Puts the pairs of a journal into index order. Many pairs may have to wait for one slow pair. To
//! bound memory, most of those are kept only as a location in the file, and read again when needed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::lines::decode;
use crate::arena::PairRecord;
use crate::error::{Error, Result};
use crate::store::{Manifest, Shard};

/// Waiting pairs stay in memory until their lines add up to this many bytes.
const MAX_IN_MEMORY: usize = 1 << 20;

/// Where a line is in the file.
#[derive(Clone, Copy)]
pub struct Location {
    pub offset: u64,
    pub length: usize,
}

/// Where a pair is in the file, and the pair itself if there was room for it in memory.
type WaitingPair = (Location, Option<Box<PairRecord>>);

pub struct Reorderer {
    path: PathBuf,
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
        let (next, stride) = match &manifest.shard {
            Some(Shard { share, .. }) => {
                (share.pairs.iter().map(|it| it.start).collect(), share.stride)
            }
            None => (vec![0; manifest.spec.pairings.len()], 1),
        };
        let (path, waiting) = (path.to_owned(), BTreeMap::new());
        let (games_per_pair, seats) =
            (manifest.spec.games_per_pair(), manifest.spec.seating().seats());
        Self { path, file: None, next, stride, games_per_pair, seats, waiting, bytes_in_memory: 0 }
    }

    /// Whether a pair belongs to this run or shard, and has not been added yet.
    pub fn expects(&self, record: &PairRecord) -> bool {
        let ahead = self.next.get(record.pairing).and_then(|&next| record.pair.checked_sub(next));
        ahead.is_some_and(|ahead| ahead % self.stride == 0)
            && record.games.len() as u64 == self.games_per_pair
            && record.games.iter().all(|game| game.has_seats(self.seats))
            && !self.holds(record.pairing, record.pair)
    }

    /// Whether a pair has been added and is waiting for an earlier one.
    pub fn holds(&self, pairing: usize, pair: u64) -> bool {
        self.waiting.contains_key(&(pairing, pair))
    }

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
        let fits = self.bytes_in_memory + location.length <= MAX_IN_MEMORY;
        self.bytes_in_memory += if fits { location.length } else { 0 };
        self.waiting.insert(key, (location, fits.then(|| Box::new(record))));
        None
    }

    /// Where the next pair of a pairing is, if it is waiting and has to be read from the file.
    pub fn next_on_disk(&self, pairing: usize) -> Option<Location> {
        let (location, record) = self.waiting.get(&(pairing, self.next[pairing]))?;
        record.is_none().then_some(*location)
    }

    /// The next pair of a pairing, if it is waiting.
    pub fn take_next(&mut self, pairing: usize) -> Result<Option<PairRecord>> {
        let Some((location, record)) = self.waiting.remove(&(pairing, self.next[pairing])) else {
            return Ok(None);
        };
        self.next[pairing] += self.stride;
        match record {
            Some(record) => {
                self.bytes_in_memory -= location.length;
                Ok(Some(*record))
            }
            None => self.read(location).map(Some).map_err(|it| Error::unreadable(&self.path, &it)),
        }
    }

    fn read(&mut self, location: Location) -> io::Result<PairRecord> {
        let file = self.file.take().map_or_else(|| File::open(&self.path), Ok)?;
        let (file, mut line) = (self.file.insert(file), vec![0; location.length]);
        file.seek(SeekFrom::Start(location.offset))?;
        file.read_exact(&mut line)?;
        decode(&line).ok_or_else(|| io::Error::other("it changed while it was being read"))
    }
}
