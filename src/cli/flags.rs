//! Flags, turned into the tables that a file would have, so that one reader checks both.

use serde_json::Value;

use crate::error::{Error, Result};
use crate::game::OPTIONS;
use crate::spec::Section;
use crate::text::number::parse_decimal;

/// The keys that limit a player.
const LIMITS: [&str; 4] = ["nodes", "depth", "movetime", "tc"];

#[derive(Default)]
pub struct Flags {
    /// The flags as they were typed, one a line, for errors to point into.
    text: String,
    top: Section,
    /// The first word that could not be read.
    error: Option<Error>,
}

impl Flags {
    /// Sets the key at `path`, such as `["adjudication", "max_moves"]`, if the flag was given.
    pub fn value(&mut self, flag: &str, path: &[&str], value: Option<impl ToString>) {
        let mut top = std::mem::take(&mut self.top);
        self.value_in(&mut top, flag, path, value);
        self.top = top;
    }

    /// The same, in a `table` that is not among the flags yet.
    pub fn value_in(
        &mut self,
        table: &mut Section,
        flag: &str,
        path: &[&str],
        value: Option<impl ToString>,
    ) {
        if let Some(value) = value.map(|value| value.to_string()) {
            let (key_span, span) = (self.show(flag, '\n'), self.show(&value, ' '));
            table.set(path, key_span, value.into(), span);
        }
    }

    /// Makes `KEY=VALUE` words the table at `path`, if there are any.
    pub fn table(&mut self, flag: &str, path: &[&str], words: &[String]) {
        if !words.is_empty() {
            let table = self.read_words(flag, words);
            self.top.set_table(path, table);
        }
    }

    /// Adds `KEY=VALUE` words to the list of tables `[[engine]]`.
    pub fn engine(&mut self, flag: &str, words: &[String]) {
        let table = self.read_words(flag, words);
        self.push_engine(table);
    }

    /// Adds a table to the list `[[engine]]`.
    pub fn push_engine(&mut self, table: Section) {
        self.top.push_table("engine", table);
    }

    /// Sets a key that no flag gave.
    pub fn insert(&mut self, path: &[&str], value: impl Into<Value>) {
        self.top.insert(path, value.into());
    }

    fn show(&mut self, word: &str, separator: char) -> std::ops::Range<usize> {
        self.text.push(separator);
        self.text.push_str(&word.replace(['\n', '\r'], " "));
        self.text.len() - word.len()..self.text.len()
    }

    /// Reads `KEY=VALUE` words as a table. It knows the spellings of other match runners too.
    pub fn read_words(&mut self, flag: &str, words: &[String]) -> Section {
        let mut table = Section::at(self.show(flag, '\n'));
        for word in words {
            let whole = self.show(word, ' ');
            let mut refuse = |message: String, help| {
                self.error.get_or_insert(Error::input(message).help(help).at(whole.clone()));
            };
            let Some((key, text)) = word.split_once('=') else {
                let help = r#"write KEY=VALUE, and quote any spaces, as in "option.Skill Level=3""#;
                refuse(format!("`{word}` has no value"), help);
                continue;
            };
            let folded = key.to_ascii_lowercase();
            let option = folded.starts_with("option.").then(|| &key["option.".len()..]);
            let key = folded.as_str();
            let (path, value): (&[&str], Option<Value>) = match (key, option) {
                (_, Some(name)) => (&[OPTIONS, name], Some(typed(text))),
                ("proto", _) => (&["protocol"], Some(text.into())),
                ("st", _) => (&["movetime"], parse_decimal(text).map(|s| (s * 1e3).round().into())),
                ("args" | "inputs" | "outputs", _) => (&[key], shlex::split(text).map(Value::from)),
                _ => (&[key], Some(text.into())),
            };
            let (key_span, span) =
                (whole.start..whole.start + key.len(), whole.end - text.len()..whole.end);
            match value {
                Some(value) => table.set(path, key_span, value, span),
                None if key == "st" => {
                    refuse(format!("`{text}` is not a time"), "give seconds, as in st=0.1")
                }
                None => refuse(format!("`{key}` has a quote that is not closed"), "close it"),
            }
        }
        table
    }

    /// Hands the flags to `read`, and points its errors at them.
    pub fn read<T>(&self, read: impl FnOnce(&Section) -> Result<T>) -> Result<T> {
        self.error.clone().map_or_else(|| read(&self.top), Err).map_err(|error| self.locate(error))
    }

    /// Points an error in one of the tables at the flags as they were typed.
    pub fn locate(&self, error: Error) -> Error {
        error.within_flags(&self.text)
    }
}

/// Whether a player's table sets any limit.
pub fn has_limit(player: &Section) -> bool {
    LIMITS.iter().any(|key| player.has(key))
}

/// A number or a truth value where `text` is plainly one, as in a file. Otherwise the text.
fn typed(text: &str) -> Value {
    let value = serde_json::from_str::<Value>(text).ok();
    let is_plain =
        |value: &Value| (value.is_number() || value.is_boolean()) && *value.to_string() == *text;
    value.filter(is_plain).unwrap_or_else(|| text.into())
}
