//! The `[openings]` table, and the book that it names.

mod polyglot;
mod text;

use std::path::{Path, PathBuf};

use super::section::Section;
use super::{Inputs, Openings, Order};
use crate::error::{Error, Result};
use crate::game_api::{Referee, START};
use crate::text::digest;

/// The openings of a book. Those of a large one are checked only when a run can reach them.
#[derive(Default)]
pub struct Book {
    path: PathBuf,
    /// Whether some openings have not been checked.
    has_unchecked: bool,
    /// The openings, each ending in a line feed.
    text: String,
    ends: Vec<usize>,
    /// The places in the file, from 0, of the openings that are left out because they end the game.
    finished: Vec<u64>,
}

impl Book {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before] + 1);
        &self.text[start..self.ends[index]]
    }

    /// The name of its file.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Refuses the first of these openings that cannot be played.
    pub fn check(&self, indices: impl Iterator<Item = usize>, referee: &dyn Referee) -> Result<()> {
        // Asking a program about each could take minutes. A bad one among the rest stops the run.
        let most = if referee.is_outside() { 100 } else { usize::MAX };
        let mut unchecked = indices.take_while(|_| self.has_unchecked).take(most);
        unchecked.try_for_each(|index| {
            text::check(self.get(index), referee).map(drop).map_err(|error| {
                text::locate(&self.path, self.get(index), referee).unwrap_or_else(|| {
                    error.context(format!("opening {} of {}", index + 1, self.path.display()))
                })
            })
        })
    }

    /// How many of the openings come before the `start`-th of the file, counted round the end.
    fn offset_of(&self, start: u64) -> u64 {
        let place = (start - 1) % (self.len() + self.finished.len()) as u64;
        (place - self.finished.partition_point(|&at| at < place) as u64) % self.len() as u64
    }

    /// Adds an opening with its spacing and keywords normalized. The run's hash covers this form.
    fn push(&mut self, opening: &str) -> Result<()> {
        let reserved = self.text.try_reserve(opening.len() + 1).and(self.ends.try_reserve(1));
        reserved.map_err(|_| Error::no_memory())?;
        if is_normalized_position(opening) {
            self.text.push_str(opening);
        } else {
            self.text.push_str(&normalized(opening));
        }
        self.ends.push(self.text.len());
        self.text.push('\n');
        Ok(())
    }
}

fn normalized(opening: &str) -> String {
    let keyword =
        |word: &str| [START, "moves"].into_iter().find(|it| it.eq_ignore_ascii_case(word));
    Vec::from_iter(opening.split_whitespace().map(|word| keyword(word).unwrap_or(word))).join(" ")
}

/// A quick test that is true of nearly every line of a large book: it is ASCII with single spaces,
/// and has no `s`, which both keywords do.
fn is_normalized_position(opening: &str) -> bool {
    let (bytes, later) = (opening.as_bytes(), opening.as_bytes().get(1..).unwrap_or_default());
    // Without an early exit, these loops are vectorised.
    let is_plain = |all, &byte: &u8| all & (b' '..=b'~').contains(&byte) & (byte | 0x20 != b's');
    let is_single = |all, (&one, &two): (&u8, &u8)| all & ((one != b' ') | (two != b' '));
    bytes.iter().fold(true, is_plain)
        && bytes.iter().zip(later).fold(true, is_single)
        && opening.trim_ascii().len() == opening.len()
}

/// Reads the `[openings]` table and loads its book. Without a book, openings are generated.
pub fn read(
    section: &Section,
    default_order: Order,
    folder: &Path,
    referee: Option<&dyn Referee>,
    inputs: &Inputs,
) -> Result<(Openings, Option<Book>)> {
    section.allow(&["file", "format", "order", "plies", "start", "policy"])?;
    let path = section.text("file")?.map(|name| folder.join(name));
    // The text itself shows whether it is EPD or PGN.
    let formats = [("epd", false), ("pgn", false), ("polyglot", true)];
    let guess = if path.as_deref().is_some_and(polyglot::is_book) { "polyglot" } else { "epd" };
    let is_polyglot = section.choice("format", guess, &formats)?;
    // Only a shuffle makes the openings of a Polyglot book depend on the seed.
    let default_order = if is_polyglot { Order::Random } else { default_order };
    let orders = [("random", Order::Random), ("sequential", Order::Sequential)];
    let order = section.choice("order", orders[default_order as usize].0, &orders)?;
    let policies = [("round", false), ("default", true), ("encounter", true)];
    let per_pairing = section.choice("policy", "round", &policies)?;
    let (plies, start) = (read_plies(section)?, section.count("start", 1..=u64::MAX)?.unwrap_or(1));
    let Some(path) = path else {
        for key in ["format", "plies", "start", "policy"] {
            section.refuse(key, &format!("`{key}` is for a book"), "name the book with `file`")?;
        }
        return Ok((Openings::Seed, None));
    };
    let referee = referee.ok_or_else(|| {
        let help = "remove [openings]; the driver picks each opening by its `opening_seed`";
        section.error_at("file", Error::input("a driver takes no book").help(help))
    })?;
    let read = if is_polyglot { polyglot::read } else { text::read };
    let book = read(&path, plies, referee).map_err(|error| section.error_at("file", error))?;
    inputs.add_loaded(&path);
    let book = Book { path, ..book };
    let (count, offset) = (book.len() as u64, book.offset_of(start));
    let openings = Openings::Book { digest: digest(&book.text), count, order, offset, per_pairing };
    Ok((openings, Some(book)))
}

/// The most moves of an opening. As in fastchess, -1 is no limit.
fn read_plies(section: &Section) -> Result<u32> {
    if section.word("plies")?.as_deref() == Some("-1") {
        return Ok(u32::MAX);
    }
    Ok(section.count("plies", 0..=u32::MAX.into())?.map_or(u32::MAX, |plies| plies as u32))
}
