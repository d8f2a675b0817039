//! The lines of a journal. Each is the CRC-32 of its JSON in eight hex digits, a space, and the
//! JSON.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::NAME;
use crate::error::{Error, Result};
use crate::option::FRESH;
use crate::store::Format;

/// The length of the checksum and the space after it.
pub const PREFIX: usize = 9;

/// The limit on a line's length in bytes, far above what the longest pair of games needs.
const MAX_LINE: u64 = 64 << 20;

/// The first line of a journal.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub format: u64,
    /// The run's id, which shows that the journal belongs to the manifest beside it.
    pub id: String,
}

/// The position just after a line, as the numbers of bytes and of lines up to there.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub bytes: u64,
    pub lines: u64,
}

/// Reads the lines after a journal's header. A partly written last line is ignored, and any other
/// damage is an error.
pub struct Lines {
    pub path: PathBuf,
    input: Option<BufReader<File>>,
    pub line: Vec<u8>,
    lines_read: u64,
    /// The end of the last valid line read so far.
    pub valid_end: Position,
}

impl Lines {
    /// Opens the journal and continues reading at `from`. A missing journal is treated as empty.
    pub fn open(folder: &Path, id: &str, from: Position) -> Result<Self> {
        let path = folder.join(NAME);
        let seek = |mut file: File| file.seek(SeekFrom::Start(from.bytes)).map(|_| file);
        let input = match File::open(&path).and_then(seek) {
            Ok(file) => Some(BufReader::with_capacity(1 << 16, file)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(Error::unreadable(&path, &cause)),
        };
        let mut lines =
            Self { path, input, line: Vec::new(), lines_read: from.lines, valid_end: from };
        if from.lines == 0 && lines.advance()? {
            lines
                .parse::<Format>()?
                .check("journal")
                .map_err(|e| e.context(lines.path.display()))?;
            if lines.parse::<Header>()?.id != id {
                return Err(Error::input(format!(
                    "{} belongs to another run",
                    lines.path.display()
                ))
                .help(format!("put this run's journal back, or run with {FRESH} to play again")));
            }
        }
        Ok(lines)
    }

    /// Reads the next valid line into `self.line`. Returns false at the end of the journal.
    pub fn advance(&mut self) -> Result<bool> {
        let Some(input) = &mut self.input else {
            return Ok(false);
        };
        let unreadable = |cause| Error::unreadable(&self.path, &cause);
        self.line.clear();
        input.by_ref().take(MAX_LINE).read_until(b'\n', &mut self.line).map_err(unreadable)?;
        self.lines_read += 1;
        if is_valid(&self.line) {
            self.valid_end = Position {
                bytes: self.valid_end.bytes + self.line.len() as u64,
                lines: self.lines_read,
            };
            return Ok(true);
        }
        // A line without a newline was the last one when it was read, even if a running process has
        // appended more since.
        let unfinished = !self.line.ends_with(b"\n") && (self.line.len() as u64) < MAX_LINE;
        if !unfinished && !input.fill_buf().map_err(unreadable)?.is_empty() {
            return Err(self.corruption_error("its checksum does not match"));
        }
        self.input = None;
        Ok(false)
    }

    /// Closes the file, so that [`Self::advance`] finds no more lines.
    pub fn close(&mut self) {
        self.input = None;
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.line[PREFIX..])
            .map_err(|cause| self.corruption_error(&cause.to_string()))
    }

    pub fn corruption_error(&self, how: &str) -> Error {
        let (path, line) = (self.path.display(), self.lines_read);
        Error::input(format!("{path} is damaged at line {line}: {how}")).help(format!(
            "to keep the earlier games, delete line {line} and every line after it, and run again; \
             or run with {FRESH}"
        ))
    }
}

fn prefix_of(json: &[u8]) -> [u8; PREFIX] {
    let (checksum, mut prefix) = (crc32fast::hash(json), [b' '; PREFIX]);
    for (at, digit) in prefix[..8].iter_mut().rev().enumerate() {
        *digit = b"0123456789abcdef"[(checksum >> (4 * at)) as usize % 16];
    }
    prefix
}

/// Whether a line is complete and its checksum matches. A line ending converted to CRLF is
/// accepted.
pub fn is_valid(line: &[u8]) -> bool {
    let parts = line.strip_suffix(b"\n").and_then(|line| line.split_at_checked(PREFIX));
    parts.is_some_and(|(prefix, json)| prefix == prefix_of(json.trim_ascii_end()))
}

/// Parses a line that was read by its offset. Returns `None` if the line is invalid.
pub fn decode<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    is_valid(line).then(|| serde_json::from_slice(&line[PREFIX..]).ok()).flatten()
}

/// Appends `value` to `out` as a journal line.
pub fn encode(out: &mut Vec<u8>, value: &impl Serialize) {
    let start = out.len();
    out.resize(start + PREFIX, 0);
    // Writing our own types to memory cannot fail.
    let _ = serde_json::to_writer(&mut *out, value);
    let prefix = prefix_of(&out[start + PREFIX..]);
    out[start..start + PREFIX].copy_from_slice(&prefix);
    out.push(b'\n');
}
