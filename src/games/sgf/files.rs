//! Finds the SGF files in a folder. Servers and archives of Go keep a file for each game.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::text::number::grouped;

/// The most files that a folder may hold.
const MAX_FILES: usize = 1_000_000;

/// How deep folders may lie within the folder.
const MAX_NESTING: usize = 16;

/// Whether the name of `path` says that it is SGF. KataGo names a file of many games `.sgfs`.
pub fn has_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("sgf") || extension.eq_ignore_ascii_case("sgfs")
}

/// The SGF files in `folder` and below it, in the order of their names. Hidden files and links to
/// folders are passed over.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    add_files(folder, 0, &mut files)?;
    files.sort();
    Ok(files)
}

fn add_files(folder: &Path, nesting: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    let over_limit = |limit: String| {
        Error::input(format!("{} is over the limit of {limit}", folder.display()))
            .help("name a folder that holds less")
    };
    if nesting > MAX_NESTING {
        return Err(over_limit(format!("{MAX_NESTING} folders within each other")));
    }

    let unreadable = |cause| Error::unreadable(folder, &cause);
    for entry in folder.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let path = entry.path();
        if entry.file_name().to_string_lossy().starts_with('.') {
            continue;
        }
        if entry.file_type().map_err(unreadable)?.is_dir() {
            add_files(&path, nesting + 1, files)?;
        } else if has_extension(&path) {
            if files.len() == MAX_FILES {
                return Err(over_limit(format!("{} SGF files", grouped(MAX_FILES as u64))));
            }
            files.push(path);
        }
    }
    Ok(())
}
