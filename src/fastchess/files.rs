//! The open files of `-pgnout` and `-epdout`, which each game is added to as it ends.
//!
//! A game is in both files whole, or in neither. What a failed write has left is taken out at once.
//! What a kill has left is completed on resuming, from the [`Addition`]s in the `-config` file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crc32fast::Hasher;
use serde::{Deserialize, Serialize};

use super::config::Progress;
use super::description::Description;
use super::settings::{OutputFile, Settings};
use crate::error::{Error, Result};

/// Text that is about to be appended to a file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Addition {
    path: PathBuf,
    /// The length of the file before the text.
    offset: u64,
    text: String,
}

impl Addition {
    /// Appends what the file lacks of the text. A file that has been removed or cut short is no longer
    /// the one that the text was meant for, and is left alone.
    pub fn complete(&self) -> Result<()> {
        if length_of(&self.path).is_none_or(|length| length < self.offset) {
            return Ok(());
        }
        let held = self.held().map_err(|cause| Error::unreadable(&self.path, &cause))?;
        let text = self.text.as_bytes();
        if held.starts_with(text) {
            return Ok(());
        }
        let mut file = OpenFile::open(&self.path, true)?;
        match text.strip_prefix(&held[..]) {
            Some(rest) => file.write(rest),
            // Another program has appended to the file since.
            None => file.end_last_line().and_then(|()| file.write(text)),
        }
    }

    /// Takes out what has been written of the text, unless anything else has been appended.
    fn undo(&self) -> io::Result<()> {
        if self.text.as_bytes().starts_with(&self.held()?) {
            File::options().write(true).open(&self.path)?.set_len(self.offset)?;
        }
        Ok(())
    }

    /// What the file has in the place of the text, and the byte after that if there is one.
    fn held(&self) -> io::Result<Vec<u8>> {
        read_at(&self.path, self.offset, self.text.len() as u64 + 1)
    }
}

pub struct GameFiles {
    pgn: Option<OpenFile>,
    epd: Option<OpenFile>,
    /// Under `-crc32`, the checksum of all that the PGN file holds.
    pgn_crc: Option<Hasher>,
}

impl GameFiles {
    pub fn open(settings: &Settings, progress: &Progress) -> Result<Self> {
        let mut files = Self { pgn: None, epd: None, pgn_crc: None };
        if let Some(output) = &settings.pgn_file {
            files.pgn = Some(open_output(output, progress)?);
        }
        if let Some(output) = &settings.epd_file {
            files.epd = Some(open_output(output, progress)?);
        }
        if let Some(OpenFile { path, .. }) = &files.pgn
            && settings.prints_crc
        {
            files.pgn_crc = Some(crc_of(path).map_err(|cause| Error::unreadable(path, &cause))?);
        }
        Ok(files)
    }

    /// What [`Self::add_game`] would append to each file that is not a pipe or a device.
    pub fn additions(&self, description: &Description) -> Vec<Addition> {
        let mut additions = Vec::new();
        for (file, text) in [(&self.pgn, &description.pgn), (&self.epd, &description.epd)] {
            if let Some(OpenFile { path, .. }) = file
                && let Some(offset) = length_of(path)
            {
                additions.push(Addition { path: path.clone(), offset, text: text.clone() });
            }
        }
        additions
    }

    /// Appends a game to both files. If that fails, its `additions` are taken out again.
    pub fn add_game(&mut self, description: &Description, additions: &[Addition]) -> Result<()> {
        for (file, text) in [(&mut self.pgn, &description.pgn), (&mut self.epd, &description.epd)] {
            if let Some(file) = file
                && let Err(error) = file.write(text.as_bytes())
            {
                for addition in additions {
                    // The failed write is the error to report.
                    let _ = addition.undo();
                }
                return Err(error);
            }
        }
        if let Some(crc) = &mut self.pgn_crc {
            crc.update(description.pgn.as_bytes());
        }
        Ok(())
    }

    /// Under `-crc32`, the line that gives the PGN file's checksum.
    pub fn crc_line(&self) -> Option<String> {
        let crc = self.pgn_crc.clone()?.finalize();
        let path = self.pgn.as_ref()?.path.display();
        Some(format!("File {path} has CRC32: {crc:#x}"))
    }
}

struct OpenFile {
    path: PathBuf,
    file: File,
}

/// Opens an output. A resumed tournament appends to it, whatever the flags say.
fn open_output(output: &OutputFile, progress: &Progress) -> Result<OpenFile> {
    let appends = output.appends || progress.finished.count() > 0;
    let mut file = OpenFile::open(&output.path, appends)?;
    file.end_last_line()?;
    Ok(file)
}

impl OpenFile {
    fn open(path: &Path, appends: bool) -> Result<Self> {
        let file = File::options()
            .create(true)
            .write(true)
            .append(appends)
            .truncate(!appends)
            .open(path)
            .map_err(|cause| Error::unusable(path, &cause))?;
        Ok(Self { path: path.to_owned(), file })
    }

    /// Adds a line feed if the file ends within a line, so that the next game starts on its own.
    fn end_last_line(&mut self) -> Result<()> {
        let Some(length @ 1..) = length_of(&self.path) else {
            return Ok(());
        };
        match read_at(&self.path, length - 1, 1) {
            Ok(last_byte) if last_byte != b"\n" => self.write(b"\n"),
            _ => Ok(()),
        }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file
            .write_all(bytes)
            .map_err(|cause| Error::unwritable(&self.path, &cause).help("check the free space"))
    }
}

/// The length of a plain file. `None` if it is missing, or is a pipe or a device.
fn length_of(path: &Path) -> Option<u64> {
    let metadata = path.metadata().ok()?;
    metadata.is_file().then_some(metadata.len())
}

/// Up to `most` bytes of a file, from `offset` on.
fn read_at(path: &Path, offset: u64, most: u64) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = Vec::new();
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The checksum of what a file holds so far. A pipe or a device is taken to hold nothing.
fn crc_of(path: &Path) -> io::Result<Hasher> {
    let mut crc = Hasher::new();
    if !path.is_file() {
        return Ok(crc);
    }
    let mut reader = BufReader::new(File::open(path)?);
    loop {
        let block = reader.fill_buf()?;
        if block.is_empty() {
            return Ok(crc);
        }
        crc.update(block);
        let length = block.len();
        reader.consume(length);
    }
}
