//! Flags, turned into the tables that a file would have, so that one reader checks both.

use std::ops::Range;

use serde_json::Value;

use super::engine_words;
use crate::clock::parse_seconds;
use crate::error::{Error, Result};
use crate::game_api::OPTIONS;
use crate::spec::Section;
use crate::text::reply::typed;

/// The keys that limit a player.
const LIMITS: [&str; 5] = ["nodes", "depth", "movetime", "tc", "byoyomi"];

/// The flags whose words describe a player.
const PLAYER_FLAGS: [&str; 4] = ["--engine", "--each", "--baseline", "-engine"];

#[derive(Default)]
pub struct Flags {
    /// Whether any player is known to be an engine. Only then are words read as other match runners
    /// read them, because a user's own bot may have a key such as `plies`.
    pub has_engine: bool,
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

    fn show(&mut self, word: &str, separator: char) -> Range<usize> {
        self.text.push(separator);
        self.text.push_str(&word.replace(['\n', '\r'], " "));
        self.text.len() - word.len()..self.text.len()
    }

    /// Reads `KEY=VALUE` words as a table. It knows the spellings of other match runners too.
    pub fn read_words(&mut self, flag: &str, words: &[String]) -> Section {
        let is_player = PLAYER_FLAGS.contains(&flag);
        self.has_engine |= is_player && engine_words::names_engine(words);
        let is_engine =
            is_player && self.has_engine && !words.iter().any(|it| it.starts_with("bot="));
        let mut table = Section::at(self.show(flag, '\n'));
        for (at, word) in words.iter().enumerate() {
            let whole = self.show(word, ' ');
            let ours = match is_engine {
                true => engine_words::translate(word, words.get(at + 1).map(String::as_str)),
                false => Ok(vec![word.clone()]),
            };
            let read =
                |it: &String| read_word(&mut table, it, whole.clone(), it == word, is_engine);
            if let Err(error) = ours.and_then(|ours| ours.iter().try_for_each(read)) {
                self.error.get_or_insert(error.at(whole));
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

/// Adds a `KEY=VALUE` word to `table`. It was typed at `whole`, or stands for the word there.
fn read_word(
    table: &mut Section,
    word: &str,
    whole: Range<usize>,
    is_as_typed: bool,
    is_engine: bool,
) -> Result<()> {
    let Some((key, text)) = word.split_once('=') else {
        let help = r#"write KEY=VALUE, and quote any spaces, as in "option.Skill Level=3""#;
        return Err(Error::input(format!("`{word}` has no value")).help(help));
    };
    let folded = key.to_ascii_lowercase();
    let option = folded.starts_with("option.").then(|| &key["option.".len()..]);
    let key = folded.as_str();
    let appended_to =
        |list| Ok::<_, Error>([table.texts(list)?, vec![text.to_owned()]].concat().into());
    let not_a_time =
        || Error::input(format!("`{text}` is not a time")).help("give seconds, as in st=0.1");
    let open_quote =
        || Error::input(format!("`{key}` has a quote that is not closed")).help("close it");
    let (path, value): (&[&str], Value) = match (key, option) {
        (_, Some(name)) => (&[OPTIONS, name], typed(text)),
        ("proto", _) => (&["protocol"], text.into()),
        ("st", _) => (&["movetime"], parse_seconds(text).ok_or_else(not_a_time)?.into()),
        ("arg", _) if is_engine => (&["args"], appended_to("args")?),
        ("initstr", _) if is_engine => (&[key], appended_to(key)?),
        ("args" | "inputs" | "outputs", _) => {
            (&[key], shlex::split(text).ok_or_else(open_quote)?.into())
        }
        _ => (&[key], text.into()),
    };
    let (key_span, span) = match is_as_typed {
        true => (whole.start..whole.start + key.len(), whole.end - text.len()..whole.end),
        false => (whole.clone(), whole),
    };
    table.set(path, key_span, value, span);
    Ok(())
}

/// Whether a player's table sets any limit.
pub fn has_limit(player: &Section) -> bool {
    LIMITS.iter().any(|key| player.has(key))
}
