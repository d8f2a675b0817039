//! A table of keys and values that remembers where each was written.

mod file;
mod parse;

use std::ops::{Range, RangeInclusive};
use std::path::Path;

use serde_json::Value;

pub use file::{load, read};

use crate::error::{Error, Result};
use crate::game_api::{Settings, read_boolean, read_count, read_number, read_text};
use crate::text::number::ShareRange;
use crate::text::unknown;

/// A table of a file, of flags or of a builder. Each span is a byte range in the source text.
#[derive(Clone, Default)]
pub struct Section {
    /// Where the table's heading is.
    pub span: Range<usize>,
    entries: Vec<Entry>,
}

/// One key with its value.
#[derive(Clone)]
struct Entry {
    key: String,
    key_span: Range<usize>,
    value: Value,
    /// Where the value is.
    span: Range<usize>,
    /// The value again, with its spans, if it is a table or a list of them.
    sections: Vec<Section>,
    /// The source text of a number such as `6.000`, whose point may be a thousands separator.
    dotted: Option<String>,
}

impl Entry {
    fn table(key: &str, table: Section) -> Self {
        Self {
            key: key.to_owned(),
            key_span: table.span.clone(),
            value: table.to_json(),
            span: table.span.clone(),
            sections: vec![table],
            dotted: None,
        }
    }

    /// The value, if it is one table.
    fn as_table(&self) -> Option<&Section> {
        self.sections.first().filter(|_| self.value.is_object())
    }

    /// Calls `update` on the value, or on each value within it, with this entry's key.
    fn update_values(&mut self, update: &mut Update) -> Result<()> {
        match (&mut self.value, &mut self.sections[..]) {
            (Value::Object(_), [table]) => {
                table.update_values(&mut |_, value| update(&self.key, value))?;
                self.value = table.to_json();
            }
            (Value::Array(items), _) => {
                for item in items {
                    update(&self.key, item)?;
                }
            }
            (plain, _) => update(&self.key, plain)?,
        }
        Ok(())
    }
}

/// A function that changes a value in place, given the key that it is under.
type Update<'a> = dyn FnMut(&str, &mut Value) -> Result<()> + 'a;

/// A string as it is, and any other value as JSON writes it.
fn unquoted(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// An item of a list of texts: a number, or a string that can be a program's argument.
fn list_item_text(item: &Value) -> Option<String> {
    match item {
        Value::Number(number) => Some(number.to_string()),
        Value::String(text) if !text.contains('\0') => Some(text.clone()),
        _ => None,
    }
}

impl Section {
    /// An empty section whose heading is at `span`.
    pub fn at(span: Range<usize>) -> Self {
        Self { span, entries: Vec::new() }
    }

    /// Sets the key at the end of `path`, creating any missing parent tables.
    pub fn set(&mut self, path: &[&str], key_span: Range<usize>, value: Value, span: Range<usize>) {
        let key = path[path.len() - 1].to_owned();
        self.put(path, Entry { key, key_span, value, span, sections: Vec::new(), dotted: None });
    }

    /// As [`Self::set`], for a key that has no position in a source text.
    pub fn insert(&mut self, path: &[&str], value: Value) {
        self.set(path, 0..0, value, 0..0);
    }

    /// A copy with its source positions cleared, so that it can be merged with a section from
    /// another text.
    pub fn without_spans(&self) -> Self {
        let clear_spans = |entry: &Entry| {
            let sections = entry.sections.iter().map(Self::without_spans).collect();
            Entry { key_span: 0..0, span: 0..0, sections, ..entry.clone() }
        };
        Self { span: 0..0, entries: self.entries.iter().map(clear_spans).collect() }
    }

    /// Calls `update` on each value, each item of a list and each value of an inner table. Its
    /// first argument is the key in this section that the value is under.
    pub fn update_values(&mut self, update: &mut Update) -> Result<()> {
        for entry in &mut self.entries {
            entry.update_values(update).map_err(|error| error.at(entry.span.clone()))?;
        }
        Ok(())
    }

    /// Sets the table at the end of `path`, creating any missing parent tables.
    pub fn set_table(&mut self, path: &[&str], table: Self) {
        self.put(path, Entry::table(path[path.len() - 1], table));
    }

    /// Adds to the tables `[[key]]`.
    pub fn push_table(&mut self, key: &str, table: Self) {
        let mut tables = self.tables(key).unwrap_or_default().to_vec();
        let span = table.span.clone();
        tables.push(table);
        self.put_here(Entry {
            key: key.to_owned(),
            key_span: span.clone(),
            value: tables.iter().map(Self::to_json).collect(),
            span,
            sections: tables,
            dotted: None,
        });
    }

    /// Puts `entry` at the end of `path`, whose last part is the entry's key.
    fn put(&mut self, path: &[&str], entry: Entry) {
        match path {
            [outer, inner @ ..] if !inner.is_empty() => {
                let mut table = self.table(outer).unwrap_or_default();
                table.span = entry.key_span.clone();
                table.put(inner, entry);
                self.put_here(Entry::table(outer, table));
            }
            _ => self.put_here(entry),
        }
    }

    /// Replaces the entry that has the same key, or else appends `entry`.
    fn put_here(&mut self, entry: Entry) {
        match self.entries.iter_mut().find(|existing| existing.key == entry.key) {
            Some(existing) => *existing = entry,
            None => self.entries.push(entry),
        }
    }

    pub fn to_json(&self) -> Value {
        self.entries.iter().map(|entry| (entry.key.as_str(), entry.value.clone())).collect()
    }

    /// Merges this section over `defaults`: its entries replace those with the same key, and the
    /// rest are appended. Two tables under one key are merged recursively.
    pub fn over(&self, defaults: &Self) -> Self {
        let mut merged = Self { span: self.span.clone(), ..defaults.clone() };
        for own in &self.entries {
            if let Some(own_table) = own.as_table()
                && let Some(default_table) = defaults.entry(&own.key).and_then(Entry::as_table)
            {
                merged.put_here(Entry::table(&own.key, own_table.over(default_table)));
            } else {
                merged.put_here(own.clone());
            }
        }
        merged
    }

    pub fn remove(&mut self, key: &str) {
        self.entries.retain(|entry| entry.key != key);
    }

    pub fn has(&self, key: &str) -> bool {
        self.entry(key).is_some()
    }

    /// Every key with its value, in order, as strings that are safe to put in a protocol command.
    pub fn as_words(&self) -> Result<Vec<(String, String)>> {
        let mut words = Vec::new();
        for entry in &self.entries {
            words.push((entry.key.clone(), self.word(&entry.key)?.unwrap_or_default()));
        }
        Ok(words)
    }

    /// A number, a boolean or a string, as text without control characters.
    pub fn word(&self, key: &str) -> Result<Option<String>> {
        self.read(key, |value| {
            let word = unquoted(value);
            let has_control = key.contains(char::is_control) || word.contains(char::is_control);
            if value.is_array() || value.is_object() || has_control {
                return Err(Error::input(format!("`{key}` cannot be {value}"))
                    .help("give a number, true or false, or a string on one line"));
            }
            Ok(word)
        })
    }

    fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    /// Returns an error if `key` is set. For a valid key that is not allowed here.
    pub fn refuse(&self, key: &str, message: &str, help: &str) -> Result<()> {
        match self.entry(key) {
            Some(entry) => Err(Error::input(message).help(help).at(entry.key_span.clone())),
            None => Ok(()),
        }
    }

    /// Points `error` at the value of `key`, or at the heading if it is not set.
    pub fn error_at(&self, key: &str, error: Error) -> Error {
        let span = self.entry(key).map_or(&self.span, |entry| &entry.span);
        error.at(span.clone())
    }

    /// Returns an error if there is a key that is not among the `known` ones.
    pub fn allow(&self, known: &[impl AsRef<str>]) -> Result<()> {
        let is_known =
            |entry: &&Entry| known.iter().any(|key| key.as_ref().eq_ignore_ascii_case(&entry.key));
        match self.entries.iter().find(|entry| !is_known(entry)) {
            Some(entry) => Err(unknown("key", &entry.key, known).at(entry.key_span.clone())),
            None => Ok(()),
        }
    }

    /// Converts the value of `key`, if it is set. An error of `convert` is pointed at the value.
    fn read<T>(&self, key: &str, convert: impl FnOnce(&Value) -> Result<T>) -> Result<Option<T>> {
        let Some(entry) = self.entry(key) else { return Ok(None) };
        let value = convert(&entry.value).map_err(|error| error.at(entry.span.clone()))?;
        Ok(Some(value))
    }

    /// A string that is not empty, without the spaces around it.
    pub fn text(&self, key: &str) -> Result<Option<String>> {
        self.read(key, |value| read_text(key, value))
    }

    /// A display name: up to 100 characters, with no control characters.
    pub fn name(&self, key: &str) -> Result<Option<String>> {
        self.read(key, |value| {
            let name = read_text(key, value)?;
            if name.chars().count() > 100 || name.contains(char::is_control) {
                let message = format!("`{key}` is too long, or holds a control character");
                return Err(Error::input(message).help("use up to 100 printable characters"));
            }
            Ok(name)
        })
    }

    /// A list of texts, which is empty if `key` is not set.
    pub fn texts(&self, key: &str) -> Result<Vec<String>> {
        let texts = self.read(key, |value| {
            let texts =
                value.as_array().and_then(|items| items.iter().map(list_item_text).collect());
            texts.ok_or_else(|| {
                Error::input(format!("`{key}` must be a list of strings"))
                    .help(format!("write it as in {key} = [\"one\", \"two\"]"))
            })
        })?;
        Ok(texts.unwrap_or_default())
    }

    /// A boolean.
    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.read(key, |value| read_boolean(key, value))
    }

    /// A whole number.
    pub fn count(&self, key: &str, range: RangeInclusive<u64>) -> Result<Option<u64>> {
        // TOML reads `6.000` as 6. The text is read instead, and is refused as ambiguous.
        let dotted = self.entry(key).and_then(|entry| entry.dotted.as_deref()).map(Value::from);
        self.read(key, |value| read_count(key, dotted.as_ref().unwrap_or(value), range))
    }

    /// A number that may have a sign or a fraction.
    pub fn number(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>> {
        self.read(key, |value| read_number(key, value, range))
    }

    /// A share, written as a fraction or as a percentage.
    pub fn share(&self, key: &str, range: ShareRange) -> Result<Option<f64>> {
        self.read(key, |value| {
            let refuse = |help| Error::input(format!("`{key}` cannot be {value}")).help(help);
            range.parse(&unquoted(value)).map_err(refuse)
        })
    }

    /// Looks up the word that `key` is set to, or else `default`, in `words`.
    pub fn choice<T: Copy>(&self, key: &str, default: &str, words: &[(&str, T)]) -> Result<T> {
        let choose = |settings: &mut Settings| settings.choice(key, default, words);
        let (meaning, _) = self.read_settings(Path::new(""), key, choose)?;
        Ok(meaning)
    }

    /// The table `[key]`, which is empty if it is not there.
    pub fn table(&self, key: &str) -> Result<Self> {
        let Some(entry) = self.entry(key) else {
            return Ok(Self::default());
        };
        entry.as_table().cloned().ok_or_else(|| {
            Error::input(format!("`{key}` must be one table"))
                .help(format!("write [{key}] on a line of its own, with its keys below"))
                .at(entry.key_span.clone())
        })
    }

    /// The tables `[[key]]`.
    pub fn tables(&self, key: &str) -> Result<&[Self]> {
        let Some(entry) = self.entry(key) else {
            return Ok(&[]);
        };
        if entry.value.as_array().is_some_and(|items| items.len() == entry.sections.len()) {
            return Ok(&entry.sections);
        }
        Err(Error::input(format!("`{key}` must be a list of tables"))
            .help(format!("write [[{key}]], with double brackets, above the keys of each"))
            .at(entry.key_span.clone()))
    }

    /// Passes this section to `read` as the [`Settings`] of a game or a bot. Returns the result,
    /// and the settings, which record what was read. An error points at the last key that was read,
    /// or at `fallback` if none was.
    pub fn read_settings<T>(
        &self,
        folder: &Path,
        fallback: &str,
        read: impl FnOnce(&mut Settings) -> Result<T>,
    ) -> Result<(T, Settings)> {
        let given = self.entries.iter().map(|entry| (entry.key.clone(), entry.value.clone()));
        let mut settings = Settings::written(given.collect(), folder);
        match read(&mut settings) {
            Ok(value) => Ok((value, settings)),
            Err(error) => {
                let last_key = settings.asked.last().map_or(fallback, String::as_str);
                Err(self.error_at(last_key, error))
            }
        }
    }
}
