//! Indexes the pairs of a journal by byte offset, so that they can be read later in another order.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use super::lines::{Lines, NAME, PREFIX, Position, decode};
use crate::arena::PairRecord;
use crate::error::{Error, Result};

/// Which pair a journal line holds, and where that line is in the file.
#[derive(Clone, Copy)]
pub struct IndexEntry {
    pub pairing: u32,
    pub pair: u64,
    pub offset: u64,
    pub length: u32,
    pub checksum: u32,
}

/// Reads a journal that another process may still be appending to. It keeps no file open between
/// calls.
pub struct Scanner {
    folder: PathBuf,
    id: String,
    pairings: usize,
    scanned: Position,
}

impl Scanner {
    /// Prepares to scan the journal in `folder`, whose header must have this `id`.
    pub fn new(folder: &Path, id: String, pairings: usize) -> Self {
        Self { folder: folder.to_owned(), id, pairings, scanned: Position::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Calls `found` for each valid line that was appended since the last call.
    pub fn scan(&mut self, mut found: impl FnMut(IndexEntry)) -> Result<()> {
        let mut lines = Lines::open(&self.folder, &self.id, self.scanned)?;
        self.scanned = lines.valid_end;
        while lines.advance()? {
            let (pairing, pair) = match leading_indices(&lines.line[PREFIX..]) {
                Some(indices) => indices,
                None => lines.parse::<PairRecord>()?.key(),
            };
            if pairing >= self.pairings {
                return Err(lines.corruption_error("the run has no such pairing"));
            }
            let prefix = str::from_utf8(&lines.line[..PREFIX - 1]).unwrap_or_default();
            found(IndexEntry {
                pairing: pairing as u32,
                pair,
                offset: self.scanned.bytes,
                length: lines.line.len() as u32,
                checksum: u32::from_str_radix(prefix, 16).unwrap_or_default(),
            });
            self.scanned = lines.valid_end;
        }
        Ok(())
    }

    /// Fills each buffer with the line at its offset. This is fastest if the offsets are ascending.
    pub fn fetch<'a>(&self, wanted: impl Iterator<Item = (u64, &'a mut [u8])>) -> Result<()> {
        let path = self.folder.join(NAME);
        let unreadable = |cause| Error::unreadable(&path, &cause);
        let mut input = BufReader::new(File::open(&path).map_err(unreadable)?);
        let mut position = 0;
        for (offset, line) in wanted {
            // A relative seek keeps the buffer if the line is already in it.
            input.seek_relative(offset as i64 - position as i64).map_err(unreadable)?;
            input.read_exact(line).map_err(unreadable)?;
            position = offset + line.len() as u64;
        }
        Ok(())
    }

    /// Parses a fetched line, and checks that it holds the pair that `entry` names.
    pub fn decode(&self, entry: IndexEntry, line: &[u8]) -> Result<PairRecord> {
        let is_same = |record: &PairRecord| record.key() == (entry.pairing as usize, entry.pair);
        decode(line).filter(is_same).ok_or_else(|| {
            let path = self.folder.join(NAME);
            Error::input(format!("{} has no valid pair at byte {}", path.display(), entry.offset))
                .help("if it was changed while it was being read, give the same command again")
        })
    }
}

/// Reads the pairing and the pair's index from the start of a line, without parsing its games.
/// Returns `None` if the line is not formatted as rungs writes it.
fn leading_indices(json: &[u8]) -> Option<(usize, u64)> {
    let (pairing, rest) = number_after(r#"{"pairing":"#, json)?;
    let (pair, _) = number_after(r#","pair":"#, rest)?;
    Some((pairing.try_into().ok()?, pair))
}

/// If `json` starts with `key`, returns the number between that and the next comma, and the rest.
fn number_after<'a>(key: &str, json: &'a [u8]) -> Option<(u64, &'a [u8])> {
    let after_key = json.strip_prefix(key.as_bytes())?;
    let comma = after_key.iter().position(|&byte| byte == b',')?;
    let (digits, rest) = after_key.split_at(comma);
    let number = str::from_utf8(digits).ok()?.parse().ok()?;
    Some((number, rest))
}
