//! Settings that are specific to one game or one bot.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::{Error, Result};
use crate::text::number::{grouped, parse_count, parse_decimal};
use crate::text::{digest, file, unknown};

/// Keys with their values.
pub(crate) type Values = BTreeMap<String, Value>;

/// The texts of the files that settings name, by digest.
pub(crate) type Files = BTreeMap<String, String>;

/// The key of a rung whose table is passed on to a program.
pub(crate) const OPTIONS: &str = "options";

/// The keys under `[rules]`, or a bot's own keys of a rung.
///
/// Keys match in any letter case. Each method checks the value that it reads and records it, or the
/// default, in the run's spec. A key that is never read is reported to the user as unknown.
#[derive(Debug, Default)]
pub struct Settings {
    /// The keys and values to be read.
    given: Values,
    /// The folder that file names are relative to. If `None`, each name is a digest, and the text
    /// is in `files`.
    folder: Option<PathBuf>,
    /// The keys that have been read, in order, whether or not they were given.
    pub(crate) asked: Vec<String>,
    /// The value of each key that has been read, defaults included, for the run's spec.
    pub(crate) resolved: Values,
    /// The texts of the files that the keys name.
    pub(crate) files: Files,
    /// Where the texts in `files` were read from.
    pub(crate) paths: Vec<PathBuf>,
}

impl Settings {
    /// Settings as the user wrote them, with file names relative to `folder`.
    pub(crate) fn written(given: Values, folder: &Path) -> Self {
        Self { given, folder: Some(folder.to_owned()), ..Self::default() }
    }

    /// Settings as they are stored in a run's spec.
    pub(crate) fn stored(given: &Values, files: &Files) -> Self {
        Self { given: given.clone(), files: files.clone(), ..Self::default() }
    }

    /// Notes that `key` is a known key, and returns the value given for it.
    fn ask(&mut self, key: &str) -> Option<Value> {
        self.asked.push(key.to_owned());
        self.given.get(&key.to_ascii_lowercase()).or(self.given.get(key)).cloned()
    }

    /// Records the value that the run's spec stores for `key`.
    pub(crate) fn resolve(&mut self, key: &str, value: impl Into<Value>) {
        self.resolved.insert(key.to_owned(), value.into());
    }

    /// Looks up the word that `key` is set to, or else `default`, in `words`, and returns the value
    /// paired with it. Letter case is ignored.
    pub fn choice<T: Clone>(&mut self, key: &str, default: &str, words: &[(&str, T)]) -> Result<T> {
        let word = match self.ask(key) {
            Some(Value::String(word)) => word,
            Some(other) => other.to_string(),
            None => default.to_owned(),
        };
        let found = words.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim()));
        let Some((name, meaning)) = found else {
            let names: Vec<&str> = words.iter().map(|(name, _)| *name).collect();
            return Err(unknown_choice(key, &word, &names));
        };
        self.resolve(key, *name);
        Ok(meaning.clone())
    }

    /// The whole number that `key` is set to, or else `default`.
    pub fn count(&mut self, key: &str, default: u64, range: RangeInclusive<u64>) -> Result<u64> {
        let count = self.optional_count(key, range)?.unwrap_or(default);
        self.resolve(key, count);
        Ok(count)
    }

    /// The whole number that `key` is set to. If it is not set, the run's spec leaves it out.
    pub(crate) fn optional_count(
        &mut self,
        key: &str,
        range: RangeInclusive<u64>,
    ) -> Result<Option<u64>> {
        let Some(value) = self.ask(key) else {
            return Ok(None);
        };
        let count = read_count(key, &value, range)?;
        self.resolve(key, count);
        Ok(Some(count))
    }

    /// The number that `key` is set to, or else `default`. It may have a sign and a fraction.
    pub fn number(&mut self, key: &str, default: f64, range: RangeInclusive<f64>) -> Result<f64> {
        let number = match self.ask(key) {
            Some(value) => read_number(key, &value, range)?,
            None => default,
        };
        self.resolve(key, number);
        Ok(number)
    }

    /// Whether `key` is set to `true` or to `false`, or else `default`.
    pub fn boolean(&mut self, key: &str, default: bool) -> Result<bool> {
        let boolean = match self.ask(key) {
            Some(value) => read_boolean(key, &value)?,
            None => default,
        };
        self.resolve(key, boolean);
        Ok(boolean)
    }

    /// The text that `key` is set to, or else `default`. It may be empty.
    pub fn text(&mut self, key: &str, default: &str) -> Result<String> {
        let text = match self.ask(key) {
            None => default.to_owned(),
            Some(Value::String(text)) => text,
            Some(other) => read_text(key, &other)?,
        };
        self.resolve(key, text.clone());
        Ok(text)
    }

    /// The list of whole numbers that `key` is set to, or else `default`. On the command line,
    /// commas separate them.
    pub fn counts(
        &mut self,
        key: &str,
        default: &[u64],
        range: RangeInclusive<u64>,
    ) -> Result<Vec<u64>> {
        let items: Vec<Value> = match self.ask(key) {
            None => default.iter().map(|&count| count.into()).collect(),
            Some(Value::Array(items)) => items,
            Some(Value::String(text)) => text.split([',', ';']).map(Value::from).collect(),
            Some(one) => vec![one],
        };
        let counts: Vec<u64> =
            items.iter().map(|item| read_count(key, item, range.clone())).collect::<Result<_>>()?;
        self.resolve(key, counts.clone());
        Ok(counts)
    }

    /// The table [`OPTIONS`], which is passed on without being interpreted.
    pub(crate) fn options(&mut self) -> Result<Values> {
        let table = match self.ask(OPTIONS) {
            None => serde_json::Map::new(),
            Some(Value::Object(table)) => table,
            Some(_) => {
                return Err(Error::input("`options` must be a table")
                    .help("write it as in options = { style = \"bold\", width = 3 }"));
            }
        };
        self.resolve(OPTIONS, table.clone());
        Ok(table.into_iter().collect())
    }

    /// If `key` is set, reads the text file that it names and returns the result of `parse`.
    ///
    /// The run keeps a copy of the text, so its games replay after the file has changed.
    pub fn file<T>(&mut self, key: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        self.normalized_file(key, |_, text| Ok((parse(text)?, text.to_owned())))
    }

    /// As [`Settings::file`], but `parse` also gets the file's name, and returns a normalized text
    /// along with its value. The run stores and hashes that text, so files that normalize to the
    /// same text give the same run.
    pub(crate) fn normalized_file<T>(
        &mut self,
        key: &str,
        parse: impl Fn(&str, &str) -> Result<(T, String)>,
    ) -> Result<Option<T>> {
        self.converted_file(key, |path| file::read(path, file::SETTINGS_MIB), parse)
    }

    /// As [`Settings::normalized_file`], for a file that `read` turns into text.
    pub(crate) fn converted_file<T>(
        &mut self,
        key: &str,
        read: impl Fn(&Path) -> Result<String>,
        parse: impl Fn(&str, &str) -> Result<(T, String)>,
    ) -> Result<Option<T>> {
        let Some(value) = self.ask(key) else {
            return Ok(None);
        };
        let file = self.load(key, &read_text(key, &value)?, read)?;
        let (parsed, normalized) =
            parse(&file.name, &file.text).map_err(|error| error.within(&file.name, &file.text))?;

        let digest = digest(&normalized);
        self.resolve(key, digest.clone());
        self.files.insert(digest, normalized);
        Ok(Some(parsed))
    }

    /// The file that `key` names with `value`: a path as the user wrote it, or the digest of a
    /// stored copy.
    fn load(
        &mut self,
        key: &str,
        value: &str,
        read: impl Fn(&Path) -> Result<String>,
    ) -> Result<LoadedFile> {
        if let Some(folder) = &self.folder {
            let path = folder.join(value);
            self.paths.push(path.clone());
            let text = read(&path)?;
            return Ok(LoadedFile { name: path.display().to_string(), text });
        }
        match self.files.get(value) {
            Some(text) if digest(text) == value => {
                Ok(LoadedFile { name: key.to_owned(), text: text.clone() })
            }
            _ => Err(Error::input(format!("the run's copy of `{key}` is damaged"))),
        }
    }
}

/// The text of a file that a key names.
struct LoadedFile {
    /// What errors call the file.
    name: String,
    text: String,
}

/// The error for a `word` that is none of the `names` that `key` may be set to.
fn unknown_choice(key: &str, word: &str, names: &[&str]) -> Error {
    let error = unknown(key, word, names);
    // A number is no misspelling, so the nearest name would be of no help.
    if word.parse::<f64>().is_ok() {
        return error.help(format!("use one of {}", names.join(", ")));
    }
    error
}

/// The error for a `value` that `key` cannot have.
fn bad_value(key: &str, value: &Value) -> Error {
    Error::input(format!("`{key}` cannot be {value}"))
}

/// Reads the value of `key` as a whole number in `range`.
pub(crate) fn read_count(key: &str, value: &Value, range: RangeInclusive<u64>) -> Result<u64> {
    let count = match value {
        Value::String(text) => parse_count(text),
        Value::Number(number) => parse_count(&number.to_string()),
        _ => None,
    };
    if let Some(count) = count
        && range.contains(&count)
    {
        return Ok(count);
    }
    let low = grouped(*range.start());
    let high = grouped(*range.end());
    Err(bad_value(key, value).help(format!(
        "give a whole number from {low} to {high}, with no comma or point for thousands"
    )))
}

/// Reads the value of `key` as a number in `range`.
pub(crate) fn read_number(key: &str, value: &Value, range: RangeInclusive<f64>) -> Result<f64> {
    let number = match value {
        Value::String(text) => parse_decimal(text),
        other => other.as_f64(),
    };
    if let Some(number) = number
        && range.contains(&number)
    {
        // Adding zero turns -0 into 0, so that the two give one hash.
        return Ok(number + 0.0);
    }
    let help = format!("give a number from {} to {}", range.start(), range.end());
    Err(bad_value(key, value).help(help))
}

/// Reads the value of `key` as true or false.
pub(crate) fn read_boolean(key: &str, value: &Value) -> Result<bool> {
    let boolean = match value {
        Value::String(text) => text.trim().to_ascii_lowercase().parse().ok(),
        other => other.as_bool(),
    };
    boolean.ok_or_else(|| bad_value(key, value).help("use true or false"))
}

/// Reads the value of `key` as text that is not blank.
pub(crate) fn read_text(key: &str, value: &Value) -> Result<String> {
    match value.as_str().map(str::trim) {
        Some("") => Err(Error::input(format!("`{key}` is empty")).help("give it a value")),
        Some(text) => Ok(text.to_owned()),
        None => Err(Error::input(format!("`{key}` must be text, not {value}"))
            .help(format!("put it in quotes: {key} = \"...\""))),
    }
}
