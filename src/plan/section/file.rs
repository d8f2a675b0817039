//! A ladder, match or check file, as its top section.

use std::path::Path;

use super::Section;
use crate::error::Result;
use crate::text::{file, notice, span_of};

/// The keys that stand above every table. A line that begins much like one has lost its `=`.
const PLAIN_KEYS: [&str; 7] = ["format", "name", "game", "seed", "inputs", "games", "tournament"];

/// The text of a file. A title above its first key becomes a comment, with a warning.
pub fn load(path: &Path) -> Result<String> {
    let text = file::read(path, file::SETTINGS_MIB)?;
    let mut lines = text.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    let Some(title) = first.filter(|line| is_title(line)) else { return Ok(text) };
    let mut mended = text.clone();
    mended.insert_str(span_of(title, &text).start, "# ");
    // Anything else is another kind of file, or has a worse fault, and is refused as it stands.
    if !Section::from_toml(&mended).is_ok_and(|top| top.has("game")) {
        return Ok(text);
    }
    notice::skipped_title(path.display(), title);
    Ok(mended)
}

fn is_title(line: &str) -> bool {
    let word = line.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_lowercase();
    let is_near = |key: &&str| word.len() < 20 && strsim::damerau_levenshtein(&word, key) <= 1;
    !line.contains(['=', '＝']) && !line.starts_with(['[', '［']) && !PLAIN_KEYS.iter().any(is_near)
}

/// Hands the `text` of the file at `path` to `reader`, and points its errors into the file.
pub fn read<T>(text: &str, path: &Path, reader: impl FnOnce(&Section) -> Result<T>) -> Result<T> {
    let result = Section::from_toml(text).and_then(|top| reader(&top));
    result.map_err(|error| error.within(path.display(), text))
}
