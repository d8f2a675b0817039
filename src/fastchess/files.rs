//! The open files of `-pgnout` and `-epdout`, which each game is added to as it ends.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use crc32fast::Hasher;

use super::config::Progress;
use super::description::Description;
use super::settings::{OutputFile, Settings};
use crate::error::{Error, Result};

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
            files.pgn = Some(OpenFile::open(output, progress)?);
        }
        if let Some(output) = &settings.epd_file {
            files.epd = Some(OpenFile::open(output, progress)?);
        }
        if let Some(OpenFile { path, .. }) = &files.pgn
            && settings.prints_crc
        {
            files.pgn_crc = Some(crc_of(path).map_err(|cause| Error::unreadable(path, &cause))?);
        }
        Ok(files)
    }

    pub fn add_game(&mut self, description: &Description) -> Result<()> {
        if let Some(file) = &mut self.pgn {
            file.write(&description.pgn)?;
        }
        if let Some(file) = &mut self.epd {
            file.write(&description.epd)?;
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

impl OpenFile {
    /// Opens an output. A resumed tournament appends to it, whatever the flags say.
    fn open(output: &OutputFile, progress: &Progress) -> Result<Self> {
        let appends = output.appends || progress.finished.count() > 0;
        let file = File::options()
            .create(true)
            .write(true)
            .append(appends)
            .truncate(!appends)
            .open(&output.path)
            .map_err(|cause| Error::unusable(&output.path, &cause))?;
        Ok(Self { path: output.path.clone(), file })
    }

    fn write(&mut self, text: &str) -> Result<()> {
        self.file
            .write_all(text.as_bytes())
            .map_err(|cause| Error::unwritable(&self.path, &cause).help("check the free space"))
    }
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
