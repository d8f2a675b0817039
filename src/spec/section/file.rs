//! Loads a ladder, match or check file, and parses it into its top-level section.

use std::path::Path;

use super::Section;
use crate::error::{Error, Result};
use crate::spec::keys;
use crate::text::{file, notice, span_of};

/// Top-level keys that are also words with which a title may well begin, as in "Engine levels".
const KEYS_THAT_MAY_START_A_TITLE: [&str; 3] = ["engine", "referee", "rung"];

/// The text of a file. A title above its first key becomes a comment, with a warning.
pub fn load(path: &Path) -> Result<String> {
    if path.is_dir() {
        return Err(Error::input(format!("{} is a folder", path.display()))
            .help("give the file with the settings, such as ladder.toml"));
    }
    let text = file::read(path, file::SETTINGS_MIB)?;
    let mut lines = text.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    let Some(title) = first.filter(|line| is_title(line)) else { return Ok(text) };
    let mut repaired = text.clone();
    repaired.insert_str(span_of(title, &text).start, "# ");
    // If this does not make it a valid file with a `game`, the line was not a title. Return the
    // original text, so that errors refer to what the user wrote.
    if !Section::from_toml(&repaired).is_ok_and(|top| top.has("game")) {
        return Ok(text);
    }
    notice::skipped_title(path.display(), title);
    Ok(repaired)
}

/// Whether a line looks like a title, rather than a table heading or a key that is missing its `=`.
fn is_title(line: &str) -> bool {
    // The full-width signs are those of a Chinese or Japanese keyboard.
    if line.contains(['=', '＝']) || line.starts_with(['[', '［']) {
        return false;
    }
    let first_word = line.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    let first_word = format!("{:.20}", first_word.unwrap_or_default()).to_lowercase();

    // If the line seems to have a value, even a misspelt key counts as a key.
    let has_value = line.contains(|c: char| c.is_ascii_digit() || c == '"' || c == '\'');
    let typos_allowed = if has_value { 1 } else { 0 };
    let is_meant = |key: &str| {
        !KEYS_THAT_MAY_START_A_TITLE.contains(&key)
            && strsim::damerau_levenshtein(&first_word, key) <= typos_allowed
    };
    let top_level_keys = [keys::TOP, keys::LADDER, keys::CHECK, keys::MATCH].concat();
    !top_level_keys.iter().any(|key| is_meant(key.name))
}

/// Parses `text`, the contents of `path`, and passes it to `reader`. Errors get their line and
/// column in the file.
pub fn read<T>(text: &str, path: &Path, reader: impl FnOnce(&Section) -> Result<T>) -> Result<T> {
    let result = Section::from_toml(text).and_then(|top| reader(&top));
    result.map_err(|error| error.within(path.display(), text))
}
