//! Turns flags and their `KEY=VALUE` words into the tables that a file would have, so that one reader
//! checks both. The fastchess front and rungs's own commands share it.

use std::ops::Range;

use serde_json::Value;

use super::engine_words;
use crate::clock::parse_seconds;
use crate::error::{Error, Result};
use crate::game_api::OPTIONS;
use crate::spec::Section;
use crate::text::reply::typed;
use crate::text::words;

/// The keys that limit a player's search.
const LIMITS: [&str; 5] = ["nodes", "depth", "movetime", "tc", "byoyomi"];

/// Whether a player's table sets any limit.
pub fn has_limit(player: &Section) -> bool {
    LIMITS.iter().any(|key| player.has(key))
}

/// The flags whose words describe a player.
const PLAYER_FLAGS: [&str; 4] = ["--engine", "--each", "--baseline", "-engine"];

/// The start of a word that sets one of an engine's options.
const OPTION_PREFIX: &str = "option.";

/// The tables that the flags have filled so far.
#[derive(Default)]
pub struct Flags {
    /// Whether any player is known to be an engine. Only then are words read as other match runners
    /// read them, because a user's own bot may have a key such as `plies`.
    pub has_engine: bool,
    /// The flags as they were typed, one a line, for errors to point into.
    text: String,
    top: Section,
    /// The error of the first word that could not be read.
    error: Option<Error>,
}

impl Flags {
    /// Sets the key at `path`, such as `["adjudication", "max_moves"]`, if the flag was given.
    pub fn value(&mut self, flag: &str, path: &[&str], value: Option<impl ToString>) {
        let mut top = std::mem::take(&mut self.top);
        self.value_in(&mut top, flag, path, value);
        self.top = top;
    }

    /// Sets the key at `path` in a `table` of the caller's, if the flag was given.
    pub fn value_in(
        &mut self,
        table: &mut Section,
        flag: &str,
        path: &[&str],
        value: Option<impl ToString>,
    ) {
        let Some(value) = value else {
            return;
        };
        let value = value.to_string();
        let key_span = self.echo_flag(flag);
        let value_span = self.echo_word(&value);
        table.set(path, key_span, value.into(), value_span);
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

    /// Reads `KEY=VALUE` words as a table, in our spelling or in that of other match runners. If a
    /// word is bad, [`Self::read`] gives its error.
    pub fn read_words(&mut self, flag: &str, words: &[String]) -> Section {
        let is_player = PLAYER_FLAGS.contains(&flag);
        if is_player && engine_words::names_engine(words) {
            self.has_engine = true;
        }
        let names_bot = words.iter().any(|word| word.starts_with("bot="));
        let is_engine = is_player && self.has_engine && !names_bot;

        let mut reader = WordReader { table: Section::at(self.echo_flag(flag)), is_engine };
        for (index, word) in words.iter().enumerate() {
            let span = self.echo_word(word);
            let next_word = words.get(index + 1).map(String::as_str);
            if let Err(error) = reader.read(word, next_word, &span) {
                self.error.get_or_insert(error.at(span));
            }
        }
        reader.table
    }

    /// Hands the tables to `read`, and points its errors at the flags. Fails first if a word was bad.
    pub fn read<T>(&self, read: impl FnOnce(&Section) -> Result<T>) -> Result<T> {
        let result = match &self.error {
            Some(error) => Err(error.clone()),
            None => read(&self.top),
        };
        result.map_err(|error| self.locate(error))
    }

    /// Points an error in one of the tables at the flags as they were typed.
    pub fn locate(&self, error: Error) -> Error {
        error.within_flags(&self.text)
    }

    /// Starts a line of the text that errors point into, and returns where `flag` is in that text.
    fn echo_flag(&mut self, flag: &str) -> Range<usize> {
        self.echo('\n', flag)
    }

    /// Adds `word` to the current line of that text, and returns where it is.
    fn echo_word(&mut self, word: &str) -> Range<usize> {
        self.echo(' ', word)
    }

    fn echo(&mut self, separator: char, word: &str) -> Range<usize> {
        self.text.push(separator);
        let start = self.text.len();
        self.text.push_str(&word.replace(['\n', '\r'], " "));
        start..self.text.len()
    }
}

/// Fills a table from the words of one flag.
struct WordReader {
    table: Section,
    /// Whether the words describe an engine, and may be in another match runner's spelling.
    is_engine: bool,
}

impl WordReader {
    /// Adds a word that was typed at `span`. An engine's word may stand for several of ours.
    fn read(&mut self, typed_word: &str, next: Option<&str>, span: &Range<usize>) -> Result<()> {
        let words = if self.is_engine {
            engine_words::translate(typed_word, next)?
        } else {
            vec![typed_word.to_owned()]
        };

        for word in words {
            let Some((key, text)) = word.split_once('=') else {
                let help = r#"write KEY=VALUE, and quote any spaces, as in "option.Skill Level=3""#;
                return Err(Error::input(format!("`{word}` has no value")).help(help));
            };
            // An error in a translated word can only point at the whole word that was typed.
            let mut key_span = span.clone();
            let mut value_span = span.clone();
            if word == typed_word {
                key_span.end = span.start + key.len();
                value_span.start = span.end - text.len();
            }
            self.set(key, key_span, text, value_span)?;
        }
        Ok(())
    }

    fn set(
        &mut self,
        key: &str,
        key_span: Range<usize>,
        text: &str,
        value_span: Range<usize>,
    ) -> Result<()> {
        let lowercase_key = key.to_ascii_lowercase();
        if lowercase_key.starts_with(OPTION_PREFIX) {
            let option_name = &key[OPTION_PREFIX.len()..];
            self.table.set(&[OPTIONS, option_name], key_span, typed(text), value_span);
        } else {
            let (file_key, value) = self.as_in_a_file(&lowercase_key, text)?;
            self.table.set(&[file_key], key_span, value, value_span);
        }
        Ok(())
    }

    /// The key and the value that a ladder file would have for the word `key=text`.
    fn as_in_a_file<'k>(&self, key: &'k str, text: &str) -> Result<(&'k str, Value)> {
        Ok(match key {
            "proto" => ("protocol", text.into()),
            "st" => {
                let Some(milliseconds) = parse_seconds(text) else {
                    return Err(Error::input(format!("`{text}` is not a time"))
                        .help("give seconds, as in st=0.1"));
                };
                ("movetime", milliseconds.into())
            }
            "arg" if self.is_engine => ("args", self.list_with("args", text)?),
            "initstr" if self.is_engine => (key, self.list_with(key, text)?),
            "args" | "inputs" | "outputs" => {
                let Some(items) = words::split(text) else {
                    return Err(Error::input(format!("`{key}` has a quote that is not closed"))
                        .help("close it"));
                };
                (key, items.into())
            }
            _ => (key, text.into()),
        })
    }

    /// The list that the table has under `key`, with `item` added at its end.
    fn list_with(&self, key: &str, item: &str) -> Result<Value> {
        let mut items = self.table.texts(key)?;
        items.push(item.to_owned());
        Ok(items.into())
    }
}
