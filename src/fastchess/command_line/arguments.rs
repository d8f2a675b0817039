//! Splits a command line into flags with their words, and reads those as tables and numbers.

use std::ops::RangeInclusive;

use super::flag_table::{self, Arity, MOVE_TIMEOUT};
use crate::error::{Error, Result};
use crate::fastchess::tool::Tool;
use crate::spec::Section;
use crate::spec::flags::Flags;

/// The largest number that either tool takes for a count of rounds, games or milliseconds.
pub const MAX_COUNT: u64 = i32::MAX as u64;

/// One occurrence of a flag, with the words that follow it.
#[derive(PartialEq, Eq)]
pub struct GivenFlag {
    pub name: &'static str,
    pub words: Vec<String>,
}

pub struct Arguments {
    pub tool: Tool,
    /// The flags, in the order that they were given.
    pub given: Vec<GivenFlag>,
    /// The flags of the other tool that were given, and have no effect.
    pub ignored: Vec<String>,
    /// What has been read so far, for errors to point into.
    pub flags: Flags,
}

impl Arguments {
    /// Refused if a flag is unknown, or is followed by the wrong number of words.
    pub fn split(tool: Tool, words: Vec<String>) -> Result<Self> {
        let mut words = words.into_iter().peekable();
        let mut given = Vec::new();
        let mut ignored = Vec::new();
        while let Some(word) = words.next() {
            let (name, mut values) = match word.split_once('=') {
                Some((MOVE_TIMEOUT, value)) => (MOVE_TIMEOUT.to_owned(), vec![value.to_owned()]),
                _ => (word, Vec::new()),
            };
            while let Some(value) = words.next_if(|word| is_value(word)) {
                values.push(value);
            }
            if flag_table::is_ignored(tool, &name) {
                ignored.push(name);
                continue;
            }
            let flag = flag_table::find(tool, &name)?;
            check_arity(&name, flag.arity, &values)?;
            given.push(GivenFlag { name: flag.name, words: values });
        }
        Ok(Self { tool, given, ignored, flags: Flags::default() })
    }

    /// The command line that [`Self::split`] would turn into these arguments.
    pub fn to_words(&self) -> Vec<String> {
        let mut words = Vec::new();
        for flag in &self.given {
            words.push(flag.name.to_owned());
            words.extend_from_slice(&flag.words);
        }
        words
    }

    /// The words of each occurrence of `flag`.
    pub fn occurrences(&self, flag: &str) -> impl Iterator<Item = &Vec<String>> {
        self.given.iter().filter(move |given| given.name == flag).map(|given| &given.words)
    }

    pub fn has(&self, flag: &str) -> bool {
        self.given.iter().any(|given| given.name == flag)
    }

    /// All the words of `flag`, however often it was given.
    pub fn words(&self, flag: &str) -> Vec<String> {
        self.occurrences(flag).flatten().cloned().collect()
    }

    pub fn last_word(&self, flag: &str) -> Option<String> {
        self.words(flag).pop()
    }

    /// A table whose one key is `flag`, with the flag's last value. It is empty without the flag.
    pub fn single(&mut self, flag: &str) -> Section {
        let mut table = Section::default();
        let value = self.last_word(flag);
        self.flags.value_in(&mut table, flag, &[flag], value);
        table
    }

    /// The last value of `flag`, which must be a whole number in `range`.
    pub fn count(&mut self, flag: &str, range: RangeInclusive<u64>) -> Result<Option<u64>> {
        self.single(flag).count(flag, range)
    }

    /// The meaning of the last value of `flag`, or of `default` without the flag.
    pub fn choice<T: Copy>(
        &mut self,
        flag: &str,
        default: &str,
        choices: &[(&str, T)],
    ) -> Result<T> {
        self.single(flag).choice(flag, default, choices)
    }

    /// The words of `flag` as a table, which may have only these `keys`. It is empty without the flag.
    pub fn table(&mut self, flag: &str, keys: &[&str]) -> Result<Section> {
        self.table_of_words(flag, &self.words(flag), keys)
    }

    /// As [`Self::table`], with `words` in place of those that were given.
    pub fn table_of_words(
        &mut self,
        flag: &str,
        words: &[String],
        keys: &[&str],
    ) -> Result<Section> {
        let table = self.flags.read_words(flag, words);
        self.flags.read(|_| table.allow(keys))?;
        Ok(table)
    }
}

/// Whether `word` is a value, and not the next flag. A negative number is a value.
fn is_value(word: &str) -> bool {
    match word.strip_prefix('-') {
        Some(rest) => rest.starts_with(|c: char| c.is_ascii_digit()),
        None => true,
    }
}

fn check_arity(name: &str, arity: Arity, values: &[String]) -> Result<()> {
    let wanted = match arity {
        Arity::None if !values.is_empty() => "no value",
        Arity::One if values.len() != 1 => "one value",
        Arity::Several if values.is_empty() => "words of the form KEY=VALUE",
        _ => return Ok(()),
    };
    let found =
        if values.is_empty() { "nothing".to_owned() } else { format!("`{}`", values.join(" ")) };
    Err(Error::input(format!("`{name}` is followed by {found}")).help(format!("it takes {wanted}")))
}
