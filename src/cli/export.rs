//! A file that a flag asks for.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// Refuses to overwrite a file unless its first line is `first_line`, as an earlier export's is. So
/// a mistyped `flag` costs nobody their games.
pub fn check_may_replace(flag: &str, file: &Path, first_line: &str) -> Result<()> {
    let is_export = || {
        let mut start = String::new();
        let read =
            File::open(file).and_then(|it| BufReader::new(it.take(200)).read_line(&mut start));
        read.is_ok_and(|length| length == 0 || start.trim_end().ends_with(first_line.trim_end()))
    };
    if !file.is_file() || is_export() {
        return Ok(());
    }
    Err(Error::input(format!("{flag} {} would overwrite a file of another kind", file.display()))
        .help("choose another name, or remove that file"))
}

pub fn write(file: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out =
        BufWriter::new(File::create(file).map_err(|cause| Error::unusable(file, &cause))?);
    contents(&mut out).and_then(|()| out.flush()).map_err(|cause| Error::unwritable(file, &cause))
}
