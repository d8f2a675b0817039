//! A ladder, match or check file, as its top section.

use std::path::Path;

use super::Section;
use crate::error::Result;
use crate::text::{file, notice, span_of};

/// The keys that may stand on a file's first line.
const KEYS: &str = "format name game seed inputs games tournament rules driver player openings \
                    adjudication bar sprt";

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

/// Whether a line cannot be a heading, or a key that has lost its `=`.
fn is_title(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let word = format!("{:.20}", words.next().unwrap_or_default()).to_lowercase();
    let has_value = line.contains(|c: char| c.is_ascii_digit() || "\"'".contains(c));
    let is_key = |key| strsim::damerau_levenshtein(&word, key) <= usize::from(has_value);
    !line.contains(['=', '＝']) && !line.starts_with(['[', '［']) && !KEYS.split(' ').any(is_key)
}

/// Hands the `text` of the file at `path` to `reader`, and points its errors into the file.
pub fn read<T>(text: &str, path: &Path, reader: impl FnOnce(&Section) -> Result<T>) -> Result<T> {
    let result = Section::from_toml(text).and_then(|top| reader(&top));
    result.map_err(|error| error.within(path.display(), text))
}
