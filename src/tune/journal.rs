//! The result of each pair of a tuning, in the lines of a run's journal. A pair's values are not
//! stored, since they follow from the pairs before it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::arena::PairRecord;
use crate::error::{Error, Result};
use crate::option::FRESH;
use crate::seed::{SEED_MASK, fingerprint};
use crate::spec::Seating;
use crate::store::journal::{NAME, decode, encode};

/// How often the file is synced to disk. A power cut loses about this much play.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PairResult {
    pub pair: u64,
    /// That of the first side, from 0 to 1.
    pub score: f64,
    /// Whether a side forfeited a game, or could not play at all.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forfeit: bool,
    /// A digest of the moves, with which a replay is compared.
    pub moves: u64,
}

impl PairResult {
    pub fn of(record: &PairRecord, seating: Seating) -> Self {
        Self {
            pair: record.pair,
            score: record.sample(seating).score,
            forfeit: record.has_forfeit(),
            moves: fingerprint(record.games.iter().map(|game| game.moves.as_str())) & SEED_MASK,
        }
    }
}

pub struct Journal {
    path: PathBuf,
    file: File,
    synced: Instant,
    /// The stored results, by pair. There may be gaps.
    pub results: BTreeMap<u64, PairResult>,
}

impl Journal {
    /// Opens the journal in `folder`, or creates it. A last line that was cut short is dropped.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        let unusable = |cause: io::Error| Error::unusable(&path, &cause);
        let mut options = File::options();
        let mut file =
            options.create(true).write(true).truncate(false).open(&path).map_err(unusable)?;
        let bytes = fs::read(&path).map_err(unusable)?;

        let mut results = BTreeMap::new();
        let mut valid_bytes = 0;
        for (line, number) in bytes.split_inclusive(|&byte| byte == b'\n').zip(1..) {
            match decode::<PairResult>(line).filter(|result| (0.0..=1.0).contains(&result.score)) {
                Some(result) => results.insert(result.pair, result),
                None if valid_bytes + line.len() == bytes.len() => break,
                None => return Err(damaged(&path, number)),
            };
            valid_bytes += line.len();
        }
        file.set_len(valid_bytes as u64).map_err(unusable)?;
        io::Seek::seek(&mut file, io::SeekFrom::End(0)).map_err(unusable)?;
        Ok(Self { path, file, synced: Instant::now(), results })
    }

    pub fn append(&mut self, result: PairResult) -> Result<()> {
        let mut line = Vec::new();
        encode(&mut line, &result);
        self.file.write_all(&line).map_err(|cause| Error::unwritable(&self.path, &cause))?;
        self.results.insert(result.pair, result);
        if self.synced.elapsed() >= SYNC_INTERVAL {
            self.sync()?;
        }
        Ok(())
    }

    pub fn sync(&mut self) -> Result<()> {
        self.synced = Instant::now();
        self.file.sync_data().map_err(|cause| Error::unwritable(&self.path, &cause))
    }
}

fn damaged(path: &Path, line: u64) -> Error {
    Error::input(format!("{} is damaged at line {line}", path.display())).help(format!(
        "to keep the earlier games, delete line {line} and every line after it, and run again; or \
         run with {FRESH}"
    ))
}
