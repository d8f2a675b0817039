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
    let mut stream = Stream::open(path)?;
    stream.is_stored = true;
    read_to_end(stream, path, limit_mib)
}

fn read_to_end(mut stream: Stream, path: &Path, limit_mib: u64) -> Result<String> {
    let limit = limit_mib << 20;
    let size = path.metadata().map_or(0, |metadata| metadata.len());
    if size <= limit {
        stream.reserve(size as usize)?;
        while stream.read_block()? && stream.bytes_read <= limit {}
    }
    // A pipe reports no size, so the bytes read are checked too.
    if size.max(stream.bytes_read) > limit {
        return Err(too_large(path, limit_mib));
    }
    Ok(stream.text)
}

/// The bytes of a file of up to `limit_mib`.
pub fn read_bytes(path: &Path, limit_mib: u64) -> Result<Vec<u8>> {
    let (limit, size) = (limit_mib << 20, path.metadata().map_or(0, |metadata| metadata.len()));
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.try_reserve_exact(size as usize).map_err(|_| Error::no_memory())?;
        let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
        read.map_err(|cause| Error::unreadable(path, &cause))?;
    }
    if size.max(bytes.len() as u64) > limit {
        return Err(too_large(path, limit_mib));
    }
    Ok(bytes)
}

fn too_large(path: &Path, limit_mib: u64) -> Error {
    Error::input(format!("{} is over the limit of {limit_mib} MiB", path.display()))
        .help("check that this is the right file")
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
