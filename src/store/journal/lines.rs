//! The lines of a journal: eight hexadecimal digits of CRC-32, a space, and the JSON that they cover.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::NAME;
use crate::error::{Error, Result};
use crate::store::Format;

/// The checksum and its space.
pub const PREFIX: usize = 9;

/// Far above the longest pair of games.
const MAX_LINE: u64 = 64 << 20;

/// The first line.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub format: u64,
    /// Ties the journal to its manifest.
    pub id: String,
}

/// The end of a line.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub bytes: u64,
    pub lines: u64,
}

/// The lines after a journal's header. It drops a torn last line, and names any other damage.
pub struct Lines {
    pub path: PathBuf,
    input: Option<BufReader<File>>,
    pub line: Vec<u8>,
    lines_read: u64,
    /// The end of the whole, sound lines read so far.
    pub sound: Position,
}

impl Lines {
    /// Reads on `from` there. A folder with no journal has no lines yet.
    pub fn open(folder: &Path, id: &str, from: Position) -> Result<Self> {
        let path = folder.join(NAME);
        let seek = |mut file: File| file.seek(SeekFrom::Start(from.bytes)).map(|_| file);
        let input = match File::open(&path).and_then(seek) {
            Ok(file) => Some(BufReader::with_capacity(1 << 16, file)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(Error::unreadable(&path, &cause)),
        };
        let mut lines = Self { path, input, line: Vec::new(), lines_read: from.lines, sound: from };
        if from.lines == 0 && lines.advance()? {
            lines
                .parse::<Format>()?
                .check("journal")
                .map_err(|e| e.context(lines.path.display()))?;
            if lines.parse::<Header>()?.id != id {
                return Err(Error::input(format!("{} is another run's", lines.path.display()))
                    .help("put this run's journal back, or run with --fresh to play again"));
            }
        }
        Ok(lines)
    }

    /// Reads the next sound line, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        let Some(input) = &mut self.input else {
            return Ok(false);
        };
        let unreadable = |cause| Error::unreadable(&self.path, &cause);
        self.line.clear();
        input.by_ref().take(MAX_LINE).read_until(b'\n', &mut self.line).map_err(unreadable)?;
        self.lines_read += 1;
        if is_sound(&self.line) {
            self.sound = Position {
                bytes: self.sound.bytes + self.line.len() as u64,
                lines: self.lines_read,
            };
            return Ok(true);
        }
        // A line with no end was the last when it was read, though a live run may add to it.
        let unfinished = !self.line.ends_with(b"\n") && (self.line.len() as u64) < MAX_LINE;
        if !unfinished && !input.fill_buf().map_err(unreadable)?.is_empty() {
            return Err(self.damage("its checksum does not match"));
        }
        self.input = None;
        Ok(false)
    }

    /// Reads nothing more.
    pub fn close(&mut self) {
        self.input = None;
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.line[PREFIX..])
            .map_err(|cause| self.damage(&cause.to_string()))
    }

    pub fn damage(&self, how: &str) -> Error {
        let (path, line) = (self.path.display(), self.lines_read);
        Error::input(format!("{path} is damaged at line {line}: {how}")).help(format!(
            "delete line {line} and all after it to keep the games before, and run again; \
             or run with --fresh"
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

/// A journal that went through a change of line endings is still sound.
pub fn is_sound(line: &[u8]) -> bool {
    let parts = line.strip_suffix(b"\n").and_then(|line| line.split_at_checked(PREFIX));
    parts.is_some_and(|(prefix, json)| prefix == prefix_of(json.trim_ascii_end()))
}

/// The value in a line that was read by its offset, if the line is sound.
pub fn decode<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    is_sound(line).then(|| serde_json::from_slice(&line[PREFIX..]).ok()).flatten()
}

/// Adds the line of `value` to `out`.
pub fn encode(out: &mut Vec<u8>, value: &impl Serialize) {
    let start = out.len();
    out.resize(start + PREFIX, 0);
    // Writing our own types to memory cannot fail.
    let _ = serde_json::to_writer(&mut *out, value);
    let prefix = prefix_of(&out[start + PREFIX..]);
    out[start..start + PREFIX].copy_from_slice(&prefix);
    out.push(b'\n');
}
