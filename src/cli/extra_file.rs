//! Writes an extra output file that a flag names, without overwriting a file of another kind.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// How much of an existing file is read to find its first line.
const FIRST_LINE_BYTES: u64 = 200;

/// Refuses to overwrite a file unless its first line is `first_line`, as an earlier export's is. A
/// mistyped `flag` then cannot destroy a file of games.
pub fn check_may_replace(flag: &str, file: &Path, first_line: &str) -> Result<()> {
    if !file.is_file() || is_empty_or_export(file, first_line).unwrap_or(false) {
        return Ok(());
    }
    Err(Error::input(format!("{flag} {} would overwrite a file of another kind", file.display()))
        .help("choose another name, or remove that file"))
}

fn is_empty_or_export(file: &Path, first_line: &str) -> io::Result<bool> {
    let mut line = String::new();
    BufReader::new(File::open(file)?.take(FIRST_LINE_BYTES)).read_line(&mut line)?;
    // Only the end is compared, since an export may start with a byte order mark.
    Ok(line.is_empty() || line.trim_end().ends_with(first_line.trim_end()))
}

/// Creates or replaces `file`, and lets `contents` fill it.
pub fn write(file: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let created = File::create(file).map_err(|cause| Error::unusable(file, &cause))?;
    let mut out = BufWriter::new(created);
    let unwritable = |cause| Error::unwritable(file, &cause);
    contents(&mut out).map_err(unwritable)?;
    out.flush().map_err(unwritable)
}
