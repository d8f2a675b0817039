//! The `[openings]` table, and the book that it names.

use std::path::Path;

use super::section::Section;
use super::{Openings, Order};
use crate::arena::Arena;
use crate::error::{Error, Result};
use crate::text::{digest, file};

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

    fn push(&mut self, opening: &str) {
        for word in opening.split_whitespace() {
            self.text.push_str(word);
            self.text.push(' ');
        }
        self.text.pop();
        self.ends.push(self.text.len());
        self.text.push('\n');
    }

    fn parse(text: &str, arena: &dyn Arena) -> Result<Self> {
        let mut book = Self::default();
        arena.read_book(text, &mut |opening| book.push(opening))?;
        if book.ends.is_empty() {
            return Err(Error::input("the book holds no opening")
                .help("write a position a line, or remove [openings] to have them generated"));
        }
        Ok(book)
    }
}

/// Reads where openings come from. Without a book, they are generated.
pub fn read(
    section: &Section,
    usual_order: Order,
    folder: &Path,
    arena: &dyn Arena,
) -> Result<(Openings, Option<Book>)> {
    section.allow(&["file", "order"])?;
    let orders = [("random", Order::Random), ("sequential", Order::Sequential)];
    let (order, _) = section.lend(folder, "order", |keys| {
        keys.choice("order", orders[usual_order as usize].0, &orders)
    })?;
    let Some(name) = section.text("file")? else {
        return Ok((Openings::Seed, None));
    };
    let path = folder.join(name);
    let text = file::read(&path, BOOK_MIB).map_err(|error| section.blame("file", error))?;
    let book = Book::parse(&text, arena)
        .map_err(|error| section.blame("file", error.within(path.display(), &text)))?;
    let openings = Openings::Book { digest: digest(&book.text), count: book.len() as u64, order };
    Ok((openings, Some(book)))
}
