//! A table of keys and values that remembers where each was written.

mod file;
mod parse;

use std::ops::Range;
use std::path::Path;

use serde_json::Value;

pub use file::{load, read};

use crate::error::{Error, Result};
use crate::game_api::{Settings, read_boolean, read_count, read_number, read_text};
use crate::text::number::ShareRange;
use crate::text::unknown;

#[derive(Clone, Default)]
pub struct Section {
    /// Where its heading is.
    pub span: Range<usize>,
    entries: Vec<Entry>,
}

#[derive(Clone)]
struct Entry {
    key: String,
    key_span: Range<usize>,
    value: Value,
    span: Range<usize>,
    /// The value, if it is a table or a list of them.
    sections: Vec<Section>,
    /// The source text of a number such as `6.000`, whose point may be a thousands separator.
    dotted: Option<String>,
}

impl Entry {
    fn table(key: &str, table: Section) -> Self {
        let (key_span, span) = (table.span.clone(), table.span.clone());
        Self {
            key: key.to_owned(),
            key_span,
            value: table.to_json(),
            span,
            sections: vec![table],
            dotted: None,
        }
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
    pub fn update_values(
        &mut self,
        update: &mut dyn FnMut(&str, &mut Value) -> Result<()>,
    ) -> Result<()> {
        for Entry { key, value, span, sections, .. } in &mut self.entries {
            let updated = match (&mut *value, &mut sections[..]) {
                (Value::Object(_), [inner]) => inner
                    .update_values(&mut |_, value| update(key, value))
                    .map(|()| *value = inner.to_json()),
                (Value::Array(items), _) => items.iter_mut().try_for_each(|it| update(key, it)),
                (plain, _) => update(key, plain),
            };
            updated.map_err(|error| error.at(span.clone()))?;
        }
        Ok(())
    }

    pub fn set_table(&mut self, path: &[&str], table: Self) {
        self.put(path, Entry::table(path[path.len() - 1], table));
    }

    /// Adds to the tables `[[key]]`.
    pub fn push_table(&mut self, key: &str, table: Self) {
        let mut entry = Entry::table(key, table);
        entry.sections.splice(..0, self.tables(key).unwrap_or_default().to_vec());
        entry.value = entry.sections.iter().map(Self::to_json).collect();
        self.put(&[key], entry);
    }

    fn put(&mut self, path: &[&str], entry: Entry) {
        let entry = match path {
            [outer, inner @ ..] if !inner.is_empty() => {
                let mut table = self.table(outer).unwrap_or_default();
                table.span = entry.key_span.clone();
                table.put(inner, entry);
                Entry::table(outer, table)
            }
            _ => entry,
        };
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
            match defaults.entry(&own.key).filter(|d| d.value.is_object() && own.value.is_object())
            {
                Some(default) => {
                    merged.set_table(&[&own.key], own.sections[0].over(&default.sections[0]))
                }
                None => merged.put(&[&own.key], own.clone()),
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
        let pair =
            |entry: &Entry| Ok((entry.key.clone(), self.word(&entry.key)?.unwrap_or_default()));
        self.entries.iter().map(pair).collect()
    }

    /// A number, a boolean or a string, as text without control characters.
    pub fn word(&self, key: &str) -> Result<Option<String>> {
        self.read(key, |value| {
            let word = value.as_str().map_or_else(|| value.to_string(), String::from);
            if value.is_array()
                || value.is_object()
                || [key, &word].iter().any(|t| t.contains(char::is_control))
            {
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
        let error = |entry: &Entry| Error::input(message).help(help).at(entry.key_span.clone());
        self.entry(key).map(error).map_or(Ok(()), Err)
    }

    /// Points `error` at the value of `key`, or at the heading if it is not set.
    pub fn error_at(&self, key: &str, error: Error) -> Error {
        error.at(self.entry(key).map_or(&self.span, |entry| &entry.span).clone())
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

    fn read<T>(&self, key: &str, read: impl FnOnce(&Value) -> Result<T>) -> Result<Option<T>> {
        let value = self.entry(key).map(|entry| read(&entry.value));
        value.transpose().map_err(|error| self.error_at(key, error))
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        self.read(key, |value| read_text(key, value))
    }

    /// A display name: up to 100 characters, with no control characters.
    pub fn name(&self, key: &str) -> Result<Option<String>> {
        self.read(key, |value| match read_text(key, value)? {
            name if name.chars().count() > 100 || name.contains(char::is_control) => {
                Err(Error::input(format!("`{key}` is too long, or holds a control character"))
                    .help("use up to 100 printable characters"))
            }
            name => Ok(name),
        })
    }

    /// A list of texts, which is empty if `key` is not set.
    pub fn texts(&self, key: &str) -> Result<Vec<String>> {
        let texts = self.read(key, |value| {
            let text = |item: &Value| match item {
                Value::Number(number) => Some(number.to_string()),
                _ => item.as_str().filter(|text| !text.contains('\0')).map(String::from),
            };
            value.as_array().and_then(|items| items.iter().map(text).collect()).ok_or_else(|| {
                Error::input(format!("`{key}` must be a list of strings"))
                    .help(format!("write it as in {key} = [\"one\", \"two\"]"))
            })
        });
        Ok(texts?.unwrap_or_default())
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.read(key, |value| read_boolean(key, value))
    }

    pub fn count(&self, key: &str, range: std::ops::RangeInclusive<u64>) -> Result<Option<u64>> {
        let dotted = self.entry(key).and_then(|entry| entry.dotted.as_deref()).map(Value::from);
        self.read(key, |value| read_count(key, dotted.as_ref().unwrap_or(value), range))
    }

    /// A number that may have a sign or a fraction.
    pub fn number(&self, key: &str, range: std::ops::RangeInclusive<f64>) -> Result<Option<f64>> {
        self.read(key, |value| read_number(key, value, range))
    }

    pub fn share(&self, key: &str, range: ShareRange) -> Result<Option<f64>> {
        self.read(key, |value| {
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            let refuse = |help| Error::input(format!("`{key}` cannot be {value}")).help(help);
            range.parse(&text).map_err(refuse)
        })
    }

    /// Looks up the word that `key` is set to, or else `default`, in `words`.
    pub fn choice<T: Copy>(&self, key: &str, default: &str, words: &[(&str, T)]) -> Result<T> {
        Ok(self.read_settings("".as_ref(), key, |keys| keys.choice(key, default, words))?.0)
    }

    /// The table `[key]`, which is empty if it is not there.
    pub fn table(&self, key: &str) -> Result<Self> {
        match self.entry(key) {
            None => Ok(Self::default()),
            Some(entry) if entry.value.is_object() => Ok(entry.sections[0].clone()),
            Some(entry) => Err(Error::input(format!("`{key}` must be one table"))
                .help(format!("write [{key}] on a line of its own, with its keys below"))
                .at(entry.key_span.clone())),
        }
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
                Err(self.error_at(settings.asked.last().map_or(fallback, |key| key), error))
            }
        }
    }
}
