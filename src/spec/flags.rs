//! Flags, turned into the tables that a file would have, so that one reader checks both.

use std::path::Path;

use serde_json::Value;

use super::PlayerSpec;
use super::players::{Field, Role};
use super::section::Section;
use crate::error::{Error, Result};
use crate::game::OPTIONS;
use crate::play::{Arena, Catalog};
use crate::text::number::parse_decimal;

/// The keys that limit a player, under every name that they have.
const LIMITS: [&str; 5] = ["nodes", "depth", "st", "movetime", "tc"];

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
        if let Some(value) = value.map(|value| value.to_string()) {
            let (key_span, span) = (self.show(flag, '\n'), self.show(&value, ' '));
            self.top.set(path, key_span, value.into(), span);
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
        self.top.push_table("engine", table);
    }

    /// Whether some word limits a player.
    pub fn has_limit(words: &[String]) -> bool {
        let mut keys = words.iter().filter_map(|word| word.split_once('='));
        keys.any(|(key, _)| LIMITS.contains(&&*key.to_ascii_lowercase()))
    }

    fn show(&mut self, word: &str, separator: char) -> std::ops::Range<usize> {
        self.text.push(separator);
        self.text.push_str(&word.replace(['\n', '\r'], " "));
        self.text.len() - word.len()..self.text.len()
    }

    /// Reads the words that users of other match runners type.
    fn read_words(&mut self, flag: &str, words: &[String]) -> Section {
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

    pub(super) fn read<T>(&self, read: impl FnOnce(&Section) -> Result<T>) -> Result<T> {
        let result = self.error.clone().map_or_else(|| read(&self.top), Err);
        result.map_err(|error| error.within_flags(&self.text))
    }

    /// The game's arena with the players that the flags describe, however few.
    pub fn arena(&self, catalog: &Catalog) -> Result<(Box<dyn Arena>, Vec<PlayerSpec>)> {
        self.read(|top| {
            let game = top.text("game")?.unwrap_or_default();
            catalog.check_refereed(&game).map_err(|error| top.blame("game", error))?;
            let mut field = Field::read(top, Path::new(""), catalog)?;
            for player in top.tables("engine")? {
                field.enter(player, &Section::default(), Role::Entrant)?;
            }
            Ok((field.arena, field.players))
        })
    }
}

/// A number or a truth value where `text` is plainly one, as in a file. Otherwise the text.
fn typed(text: &str) -> Value {
    let value = serde_json::from_str::<Value>(text).ok();
    let is_plain =
        |value: &Value| (value.is_number() || value.is_boolean()) && *value.to_string() == *text;
    value.filter(is_plain).unwrap_or_else(|| text.into())
}
