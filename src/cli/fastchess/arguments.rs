//! Splits a command line into flags with their words, and reads those as tables and numbers.

use std::ops::RangeInclusive;

use super::Tool;
use super::flag_table::Arity;
use crate::cli::flags::Flags;
use crate::error::{Error, Result};
use crate::spec::Section;

pub struct Arguments {
    pub tool: Tool,
    /// In the order that they were given.
    pub given: Vec<(&'static str, Vec<String>)>,
    /// What has been read so far, for errors to point into.
    pub flags: Flags,
}

impl Arguments {
    pub fn split(tool: Tool, words: Vec<String>) -> Result<Self> {
        let is_value = |word: &String| {
            word.strip_prefix('-').is_none_or(|it| it.starts_with(|c: char| c.is_ascii_digit()))
        };
        let (mut words, mut given) = (words.into_iter().peekable(), Vec::new());
        while let Some(name) = words.next() {
            let flag = tool.flag(&name)?;
            let values = Vec::from_iter(std::iter::from_fn(|| words.next_if(is_value)));
            let wanted = match (flag.arity, values.len()) {
                (Arity::None, 1..) => Some("no value"),
                (Arity::One, 0 | 2..) => Some("one value"),
                (Arity::Some, 0) => Some("words of the form KEY=VALUE"),
                _ => None,
            };
            if let Some(wanted) = wanted {
                let found = if values.is_empty() {
                    "nothing".to_owned()
                } else {
                    format!("`{}`", values.join(" "))
                };
                return Err(Error::input(format!("`{name}` is followed by {found}"))
                    .help(format!("it takes {wanted}")));
            }
            given.push((flag.name, values));
        }
        Ok(Self { tool, given, flags: Flags::default() })
    }

    /// The command line again.
    pub fn to_words(&self) -> Vec<String> {
        let words =
            |(name, values): &(&str, Vec<String>)| [&[(*name).to_owned()], &values[..]].concat();
        self.given.iter().flat_map(words).collect()
    }

    /// The words of each time that `flag` was given.
    pub fn each(&self, flag: &str) -> impl Iterator<Item = &Vec<String>> {
        self.given.iter().filter(move |(name, _)| *name == flag).map(|(_, words)| words)
    }

    pub fn has(&self, flag: &str) -> bool {
        self.each(flag).next().is_some()
    }

    /// All the words of `flag`, however often it was given.
    pub fn words(&self, flag: &str) -> Vec<String> {
        self.each(flag).flatten().cloned().collect()
    }

    /// The last value of `flag`, as the one key of a table.
    pub fn single(&mut self, flag: &str) -> Section {
        let (mut table, value) = (Section::default(), self.words(flag).pop());
        self.flags.value_in(&mut table, flag, &[flag], value);
        table
    }

    pub fn count(&mut self, flag: &str, range: RangeInclusive<u64>) -> Result<Option<u64>> {
        self.single(flag).count(flag, range)
    }

    /// The words of `flag`, which may have only these `keys`. It is empty without the flag.
    pub fn table(&mut self, flag: &str, keys: &[&str]) -> Result<Section> {
        let table = self.flags.read_words(flag, &self.words(flag));
        self.flags.read(|_| table.allow(keys)).map(|()| table)
    }
}
