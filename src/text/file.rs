//! The one place where users' files are read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::stream::Stream;
use crate::error::{Error, Result};

/// The most that a file of settings may hold, in MiB.
pub const SETTINGS_MIB: u64 = 1;

/// The most that an opening book may hold, in MiB.
pub const BOOK_MIB: u64 = 1024;

/// The whole text of a file of up to `limit_mib`, as [`Stream`] decodes it.
pub fn read(path: &Path, limit_mib: u64) -> Result<String> {
    read_to_end(Stream::open(path)?, path, limit_mib)
}

/// As [`read`], for a file that rungs stored, which is always UTF-8.
pub fn read_stored(path: &Path, limit_mib: u64) -> Result<String> {
    read_to_end(Stream::open(path)?.of_stored_file(), path, limit_mib)
}

fn read_to_end(mut stream: Stream, path: &Path, limit_mib: u64) -> Result<String> {
    let size = reported_size(path);
    check_size(size, path, limit_mib)?;
    stream.reserve(size as usize)?;
    loop {
        let has_more = stream.read_block()?;
        check_size(stream.bytes_read(), path, limit_mib)?;
        if !has_more {
            return Ok(stream.into_text());
        }
    }
}

/// The bytes of a file of up to `limit_mib`.
pub fn read_bytes(path: &Path, limit_mib: u64) -> Result<Vec<u8>> {
    let size = reported_size(path);
    check_size(size, path, limit_mib)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize).map_err(|_| Error::no_memory())?;

    let unreadable = |cause| Error::unreadable(path, &cause);
    let file = File::open(path).map_err(unreadable)?;
    file.take((limit_mib << 20) + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    check_size(bytes.len() as u64, path, limit_mib)?;
    Ok(bytes)
}

/// The size that the file system gives. That of a pipe is 0, so the bytes read must be checked too.
fn reported_size(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

fn check_size(bytes: u64, path: &Path, limit_mib: u64) -> Result<()> {
    if bytes <= limit_mib << 20 {
        return Ok(());
    }
    Err(Error::input(format!("{} is over the limit of {limit_mib} MiB", path.display()))
        .help("check that this is the right file"))
}

/// The SHA-256 of a file of any size, in hexadecimal. That of an execution alias covers its target.
pub fn digest(path: &Path) -> io::Result<String> {
    match digest_of_contents(path) {
        #[cfg(all(windows, feature = "harness"))]
        Err(cause) if super::alias::is_cause_of(&cause) => {
            super::alias::target(path).map(super::digest)
        }
        result => result,
    }
}

fn digest_of_contents(path: &Path) -> io::Result<String> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let mut reader = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hasher = Sha256::new();
    loop {
        let bytes = reader.fill_buf()?;
        if bytes.is_empty() {
            return Ok(super::hex(&hasher.finalize()));
        }
        hasher.update(bytes);
        let count = bytes.len();
        reader.consume(count);
    }
}
