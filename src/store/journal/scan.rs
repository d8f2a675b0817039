//! Indexes the pairs of a journal by byte offset, so that they can be read later in another order.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::NAME;
use super::lines::{Lines, PREFIX, Position, decode};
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
    /// `id` is the id that the journal's header must have.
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
            let parse_in_full =
                || lines.parse().map(|record: PairRecord| (record.pairing, record.pair));
            let (pairing, pair) =
                leading_indices(&lines.line[PREFIX..]).map_or_else(parse_in_full, Ok)?;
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
        let mut at = None;
        for (offset, line) in wanted {
            match at {
                Some(at) => input.seek_relative(offset as i64 - at as i64),
                None => input.seek(SeekFrom::Start(offset)).map(drop),
            }
            .and_then(|()| input.read_exact(line))
            .map_err(unreadable)?;
            at = Some(offset + line.len() as u64);
        }
        Ok(())
    }

    /// Parses a fetched line, and checks that it holds the pair that `entry` names.
    pub fn decode(&self, entry: IndexEntry, line: &[u8]) -> Result<PairRecord> {
        let is_same =
            |it: &PairRecord| (it.pairing, it.pair) == (entry.pairing as usize, entry.pair);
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
    fn number_after<'a>(key: &str, json: &'a [u8]) -> Option<(u64, &'a [u8])> {
        let rest = json.strip_prefix(key.as_bytes())?;
        let (digits, rest) = rest.split_at(rest.iter().position(|&byte| byte == b',')?);
        Some((str::from_utf8(digits).ok()?.parse().ok()?, rest))
    }
    let (pairing, rest) = number_after(r#"{"pairing":"#, json)?;
    Some((pairing.try_into().ok()?, number_after(r#","pair":"#, rest)?.0))
}
