//! The lines of a journal. Each is the CRC-32 of its JSON in eight hex digits, a space, and the
//! JSON.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::option::FRESH;
use crate::store::Format;

/// The name of the journal in a run folder.
pub const NAME: &str = "journal.txt";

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
    /// `None` once there is nothing more to read.
    input: Option<BufReader<File>>,
    /// The line that was read last, with its checksum and its newline.
    pub line: Vec<u8>,
    lines_read: u64,
    /// The end of the last valid line read so far.
    pub valid_end: Position,
}

impl Lines {
    /// Opens the journal and continues reading at `from`. A missing journal is treated as empty.
    pub fn open(folder: &Path, id: &str, from: Position) -> Result<Self> {
        let path = folder.join(NAME);
        let input = match open_at(&path, from.bytes) {
            Ok(file) => Some(BufReader::with_capacity(1 << 16, file)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(Error::unreadable(&path, &cause)),
        };
        let mut lines =
            Self { path, input, line: Vec::new(), lines_read: from.lines, valid_end: from };
        if from.lines == 0 && lines.advance()? {
            lines.check_header(id)?;
        }
        Ok(lines)
    }

    /// Fails unless the current line is the header of a journal with this `id`, in a known format.
    fn check_header(&self, id: &str) -> Result<()> {
        let path = self.path.display();
        let format: Format = self.parse()?;
        format.check("journal").map_err(|error| error.context(&path))?;

        let header: Header = self.parse()?;
        if header.id != id {
            return Err(Error::input(format!("{path} belongs to another run"))
                .help(format!("put this run's journal back, or run with {FRESH} to play again")));
        }
        Ok(())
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

    /// Parses the JSON of the current line.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.line[PREFIX..])
            .map_err(|cause| self.corruption_error(&cause.to_string()))
    }

    /// The error for damage to the current line, which `how` describes.
    pub fn corruption_error(&self, how: &str) -> Error {
        let path = self.path.display();
        let line = self.lines_read;
        Error::input(format!("{path} is damaged at line {line}: {how}")).help(format!(
            "to keep the earlier games, delete line {line} and every line after it, and run again; \
             or run with {FRESH}"
        ))
    }
}

fn open_at(path: &Path, offset: u64) -> io::Result<File> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    Ok(file)
}

/// The checksum of `json` in hex digits, and a space.
fn prefix_of(json: &[u8]) -> [u8; PREFIX] {
    let mut checksum = crc32fast::hash(json);
    let mut prefix = [b' '; PREFIX];
    for digit in prefix[..PREFIX - 1].iter_mut().rev() {
        *digit = b"0123456789abcdef"[checksum as usize % 16];
        checksum /= 16;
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
    if !is_valid(line) {
        return None;
    }
    serde_json::from_slice(&line[PREFIX..]).ok()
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
