//! The journal: a header line, then a line for each pair, appended as they are played.
//!
//! A line is eight hexadecimal digits of CRC-32, a space, and the JSON that they cover. The pairs
//! of one pairing are in index order with no gap, or in a shard with even gaps; pairings interleave
//! as their games happened to end.

mod scan;

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use scan::{Scanner, Spot};

use super::{FORMAT, Folder, Format, Manifest, Shard};
use crate::arena::PairRecord;
use crate::error::{Error, Result};

pub const NAME: &str = "journal.txt";

/// The checksum and its space.
const PREFIX: usize = 9;

/// Far above the longest pair of games.
const MAX_LINE: u64 = 64 << 20;

/// A pair that ends this soon after the last write waits for the next, so that instant games do not
/// cost a system call each. If the process is killed meanwhile, that pair is played again.
const WRITE_INTERVAL: Duration = Duration::from_millis(1);

/// A power cut loses about this much.
const SYNC_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
struct Header {
    format: u64,
    /// Ties the journal to its manifest.
    id: String,
}

/// The end of a line.
#[derive(Clone, Copy, Default)]
struct Position {
    bytes: u64,
    lines: u64,
}

/// The lines after a journal's header. It drops a torn last line, and names any other damage.
struct Lines {
    path: PathBuf,
    input: Option<BufReader<File>>,
    line: Vec<u8>,
    lines_read: u64,
    /// The end of the whole, sound lines read so far.
    sound: Position,
}

impl Lines {
    /// Reads on `from` there. A folder with no journal has no lines yet.
    fn open(folder: &Path, id: &str, from: Position) -> Result<Self> {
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
    fn advance(&mut self) -> Result<bool> {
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

    fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.line[PREFIX..])
            .map_err(|cause| self.damage(&cause.to_string()))
    }

    fn damage(&self, how: &str) -> Error {
        let (path, line) = (self.path.display(), self.lines_read);
        Error::input(format!("{path} is damaged at line {line}: {how}")).help(format!(
            "delete line {line} and all after it to keep the games before, and run again; \
             or run with --fresh"
        ))
    }
}

/// Yields the stored pairs, of a run or of a shard.
pub struct Reader {
    lines: Lines,
    /// The index that each pairing's next pair must have, and how much more the one after.
    next_pairs: Vec<u64>,
    stride: u64,
}

impl Reader {
    /// A folder with no journal has no pairs yet.
    pub fn open(folder: &Path, manifest: &Manifest) -> Result<Self> {
        let lines = Lines::open(folder, &manifest.journal_id(), Position::default())?;
        let (next_pairs, stride) = match &manifest.shard {
            Some(Shard { share, .. }) => {
                (share.pairs.iter().map(|it| it.start).collect(), share.stride)
            }
            None => (vec![0; manifest.plan.declaration.pairings.len()], 1),
        };
        Ok(Self { lines, next_pairs, stride })
    }

    /// The pairs that are `wanted`, and any damage.
    pub fn only(
        self,
        wanted: impl Fn(&PairRecord) -> bool,
    ) -> impl Iterator<Item = Result<PairRecord>> {
        self.filter(move |record| record.as_ref().map_or(true, &wanted))
    }

    fn next_pair(&mut self) -> Result<Option<PairRecord>> {
        if !self.lines.advance()? {
            return Ok(None);
        }
        let record: PairRecord = self.lines.parse()?;
        match self.next_pairs.get_mut(record.pairing) {
            Some(next) if *next == record.pair => *next += self.stride,
            _ => return Err(self.lines.damage("a pair is missing, repeated or out of order")),
        }
        Ok(Some(record))
    }

    /// Goes on from the end of a journal that has been read through, cutting off a torn last line.
    pub fn into_writer(mut self, _lock: &Folder, manifest: &Manifest) -> Result<Writer> {
        while self.next_pair()?.is_some() {}
        let Lines { path, line, sound, .. } = self.lines;
        let file = OpenOptions::new().create(true).write(true).truncate(false).open(&path);
        let file = file.and_then(|mut file| {
            file.set_len(sound.bytes)?;
            file.seek(SeekFrom::End(0))?;
            Ok(file)
        });
        let file = file.map_err(|cause| Error::unusable(&path, &cause))?;
        let (file, now) = (BufWriter::with_capacity(1 << 16, file), Instant::now());
        let mut writer = Writer { path, file, line, written: now, synced: now };
        if sound.bytes == 0 {
            writer.write(&Header { format: FORMAT, id: manifest.journal_id() })?;
        }
        writer.flush().map(|()| writer)
    }
}

impl Iterator for Reader {
    type Item = Result<PairRecord>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_pair().inspect_err(|_| self.lines.input = None).transpose()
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
fn is_sound(line: &[u8]) -> bool {
    let parts = line.strip_suffix(b"\n").and_then(|line| line.split_at_checked(PREFIX));
    parts.is_some_and(|(prefix, json)| prefix == prefix_of(json.trim_ascii_end()))
}

pub struct Writer {
    path: PathBuf,
    file: BufWriter<File>,
    line: Vec<u8>,
    written: Instant,
    synced: Instant,
}

impl Writer {
    pub fn append(&mut self, record: &PairRecord) -> Result<()> {
        self.write(record)?;
        self.flush_if_due()
    }

    /// Appends a sound line of another journal as it is.
    pub fn append_line(&mut self, line: &[u8]) -> Result<()> {
        self.file.write_all(line).map_err(|cause| Error::unwritable(&self.path, &cause))?;
        self.flush_if_due()
    }

    fn flush_if_due(&mut self) -> Result<()> {
        match Instant::now() {
            now if now - self.synced >= SYNC_INTERVAL => self.sync(),
            now if now - self.written >= WRITE_INTERVAL => self.flush(),
            _ => Ok(()),
        }
    }

    pub fn sync(&mut self) -> Result<()> {
        self.flush()?;
        self.synced = self.written;
        self.file.get_ref().sync_data().map_err(|cause| Error::unwritable(&self.path, &cause))
    }

    fn flush(&mut self) -> Result<()> {
        self.written = Instant::now();
        self.file.flush().map_err(|cause| Error::unwritable(&self.path, &cause))
    }

    fn write(&mut self, value: &impl Serialize) -> Result<()> {
        write_line(&mut self.file, &mut self.line, value)
            .map_err(|cause| Error::unwritable(&self.path, &cause))
    }
}

/// Writes one line with one call, by way of `line`.
fn write_line(out: &mut dyn Write, line: &mut Vec<u8>, value: &impl Serialize) -> io::Result<()> {
    line.clear();
    line.resize(PREFIX, 0);
    serde_json::to_writer(&mut *line, value)?;
    let prefix = prefix_of(&line[PREFIX..]);
    line[..PREFIX].copy_from_slice(&prefix);
    line.push(b'\n');
    out.write_all(line)
}

/// Replaces the journal whole with what `renew` makes of each pair, or leaves it as it was.
pub fn rewrite(
    folder: &Folder,
    manifest: &Manifest,
    mut renew: impl FnMut(PairRecord) -> PairRecord,
) -> Result<()> {
    let mut records = Reader::open(folder.path(), manifest)?;
    folder.replace(NAME, |out| {
        let line = &mut Vec::new();
        write_line(out, line, &Header { format: FORMAT, id: manifest.journal_id() })?;
        records
            .try_for_each(|record| write_line(out, line, &renew(record.map_err(io::Error::other)?)))
    })
}
