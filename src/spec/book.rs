//! The `[openings]` table, and the book that it names.

use std::collections::TryReserveError;
use std::path::Path;

use super::section::Section;
use super::{Inputs, Openings, Order};
use crate::error::{Error, Result};
use crate::game::{Referee, START, book_lines};
use crate::text::title::{MAX_TITLES, is_title};
use crate::text::{digest, file, notice, span_of};

/// The most that a book may hold, in MiB.
const BOOK_MIB: u64 = 1024;

/// Openings that have all been checked.
#[derive(Default)]
pub struct Book {
    /// The openings, each ending in a line feed.
    text: String,
    ends: Vec<usize>,
}

impl Book {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before] + 1);
        &self.text[start..self.ends[index]]
    }

    /// Adds an opening with its spacing and keywords normalized. The run's hash covers this form.
    fn push(&mut self, opening: &str) -> Result<(), TryReserveError> {
        self.text.try_reserve(opening.len() + 1)?;
        self.ends.try_reserve(1)?;
        for word in opening.split_whitespace() {
            let keyword = [START, "moves"].into_iter().find(|key| key.eq_ignore_ascii_case(word));
            self.text.push_str(keyword.unwrap_or(word));
            self.text.push(' ');
        }
        self.text.pop();
        self.ends.push(self.text.len());
        self.text.push('\n');
        Ok(())
    }

    /// Adds the openings of `text`, up to the first error.
    fn add(&mut self, text: &str, referee: &dyn Referee) -> Result<()> {
        let mut reserved = Ok(());
        let read = referee.read_book(text, &mut |opening| {
            if reserved.is_ok() {
                reserved = self.push(opening);
            }
        });
        reserved.map_err(|_| Error::no_memory()).and(read)
    }

    /// Parses the text of the file `name`. A title line before the first opening is replaced by
    /// spaces, with a warning.
    fn parse(text: &mut String, name: &Path, referee: &dyn Referee) -> Result<Self> {
        let (mut book, mut titles) = (Self::default(), 0);
        while let Err(error) = book.add(text, referee) {
            let Some(first) = book_lines(text).next().filter(|_| book.ends.is_empty()) else {
                return Err(error);
            };
            if titles == MAX_TITLES || !is_title(first) {
                let help = "if this line is a title or a header, put `#` before it";
                return Err(if starts_as_prose(first) { error.help(help) } else { error });
            }
            notice::skipped_title(name.display(), first);
            let place = span_of(first, text);
            text.replace_range(place.clone(), &" ".repeat(place.len()));
            titles += 1;
        }
        if book.ends.is_empty() {
            return Err(Error::input("the book holds no opening")
                .help("write one position per line, or remove [openings] to have them generated"));
        }
        Ok(book)
    }
}

fn starts_as_prose(line: &str) -> bool {
    line.split_whitespace().next().is_some_and(|word| {
        word.chars().all(char::is_alphabetic) && !word.eq_ignore_ascii_case(START)
    })
}

/// Rewrites comment lines that start with `;` or `//` to start with `#`, which every game accepts.
fn unify_comments(text: &mut String) {
    let mut start = 0;
    while let Some(line) = text[start..].split_inclusive('\n').next() {
        let (words, end) = (line.trim_start(), start + line.len());
        if words.starts_with(';') || words.starts_with("//") {
            let at = end - words.len();
            text.replace_range(at..=at, "#");
        }
        start = end;
    }
}

/// Reads the `[openings]` table and loads its book. Without a book, openings are generated.
pub fn read(
    section: &Section,
    default_order: Order,
    folder: &Path,
    referee: Option<&dyn Referee>,
    inputs: &Inputs,
) -> Result<(Openings, Option<Book>)> {
    section.allow(&["file", "order"])?;
    let orders = [("random", Order::Random), ("sequential", Order::Sequential)];
    let order = section.choice("order", orders[default_order as usize].0, &orders)?;
    let Some(name) = section.text("file")? else {
        return Ok((Openings::Seed, None));
    };
    let referee = referee.ok_or_else(|| {
        let help = "remove [openings]; the driver picks each opening by its `opening_seed`";
        section.error_at("file", Error::input("a driver takes no book").help(help))
    })?;
    let path = folder.join(name);
    let mut text = file::read(&path, BOOK_MIB).map_err(|error| section.error_at("file", error))?;
    inputs.add_loaded(&path);
    unify_comments(&mut text);
    let book = Book::parse(&mut text, &path, referee)
        .map_err(|error| section.error_at("file", error.within(path.display(), &text)))?;
    let openings = Openings::Book { digest: digest(&book.text), count: book.len() as u64, order };
    Ok((openings, Some(book)))
}
