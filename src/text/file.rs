//! The one place where users' files are read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

/// The most that a file of settings may hold, in MiB.
pub const SETTINGS_MIB: u64 = 1;

/// Reads UTF-8, or UTF-16 after a byte order mark, and ends every line with a bare LF.
pub fn read(path: &Path, limit_mib: u64) -> Result<String> {
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::unreadable(path, &cause))?;
    if bytes.len() as u64 > limit {
        let message = format!("{} is over the limit of {limit_mib} MiB", path.display());
        return Err(Error::input(message).help("check that this is the right file"));
    }
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    let (text, malformed) = encoding.decode_without_bom_handling(&bytes[mark..]);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let is_fault = |c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER);
    match text.find(is_fault) {
        None => Ok(text),
        Some(at) => Err(Error::input(format!("this is not {} text", encoding.name()))
            .help("check that this is the right file, and save it as UTF-8")
            .at(at..at)
            .within(path.display(), &text)),
    }
}

/// The SHA-256 of a file of any size, in hexadecimal.
pub fn digest(path: &Path) -> io::Result<String> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hasher = Sha256::new();
    while let bytes @ [_, ..] = reader.fill_buf()? {
        let count = bytes.len();
        hasher.update(bytes);
        reader.consume(count);
    }
    Ok(super::hex(&hasher.finalize()))
}
