//! The `[openings]` table, and the book that it names.

mod parts;
mod polyglot;
mod sgf;
mod text;

use std::path::{Path, PathBuf};

use super::section::Section;
use super::{Inputs, Openings, Order, keys};
use crate::error::{Error, Result};
use crate::game_api::{Referee, START};
use crate::text::digest;

/// How many openings an outside referee is asked to check before a run. Asking about all of them
/// could take minutes. A bad one among the rest stops the run when it is reached.
const CHECKED_BY_OUTSIDE_REFEREE: usize = 100;

/// The openings of a book. Those of a large one are checked only when a run can reach them.
#[derive(Default)]
pub struct Book {
    path: PathBuf,
    /// Whether some openings have not been checked.
    has_unchecked: bool,
    /// The openings, each ending in a line feed.
    text: String,
    /// The offset in `text` of each opening's line feed.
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

    /// A book of only these openings, in this order. They must have been checked.
    pub fn select(&self, indices: impl Iterator<Item = usize>) -> Result<Self> {
        let mut selected = Self { path: self.path.clone(), ..Self::default() };
        for index in indices {
            selected.push(self.get(index))?;
        }
        Ok(selected)
    }

    /// The name of the book's file.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Refuses the first of these openings that cannot be played.
    pub fn check(&self, indices: impl Iterator<Item = usize>, referee: &dyn Referee) -> Result<()> {
        if !self.has_unchecked {
            return Ok(());
        }
        let most = if referee.is_outside() { CHECKED_BY_OUTSIDE_REFEREE } else { usize::MAX };
        for index in indices.take(most) {
            let opening = self.get(index);
            if let Err(error) = text::check(opening, referee) {
                let located = text::locate(&self.path, opening, referee);
                let which = format!("opening {} of {}", index + 1, self.path.display());
                return Err(located.unwrap_or_else(|| error.context(which)));
            }
        }
        Ok(())
    }

    /// How many openings have been read from the file, with those that are left out.
    fn len_in_file(&self) -> u64 {
        (self.len() + self.finished.len()) as u64
    }

    /// The index of the file's `start`-th opening, or of the next one if that is left out. `start`
    /// counts from 1, and wraps round the end of the file.
    fn offset_of(&self, start: u64) -> u64 {
        let place = (start - 1) % self.len_in_file();
        let left_out_before = self.finished.partition_point(|&left_out| left_out < place) as u64;
        (place - left_out_before) % self.len() as u64
    }

    /// Adds an opening with its spacing and keywords normalized. The run's hash covers this form.
    fn push(&mut self, opening: &str) -> Result<()> {
        self.text.try_reserve(opening.len() + 1).map_err(|_| Error::no_memory())?;
        self.ends.try_reserve(1).map_err(|_| Error::no_memory())?;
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

/// `opening` with single spaces, and its keywords in lower case.
fn normalized(opening: &str) -> String {
    let mut words = Vec::new();
    for word in opening.split_whitespace() {
        let keyword = [START, "moves"].into_iter().find(|known| known.eq_ignore_ascii_case(word));
        words.push(keyword.unwrap_or(word));
    }
    words.join(" ")
}

/// A quick test for an opening that is a bare position, and needs no normalizing, as nearly every
/// line of a large book is. It is printable ASCII with single spaces, and lacks the letter `s`,
/// which both keywords have.
fn is_normalized_position(opening: &str) -> bool {
    let bytes = opening.as_bytes();
    let next_bytes = bytes.get(1..).unwrap_or_default();
    // These loops have no branch and no early exit, so that they are vectorised.
    let mut is_plain = true;
    for &byte in bytes {
        is_plain &= (b' '..=b'~').contains(&byte) & (byte != b's') & (byte != b'S');
    }
    let mut has_double_space = false;
    for (&byte, &next) in bytes.iter().zip(next_bytes) {
        has_double_space |= (byte == b' ') & (next == b' ');
    }
    is_plain && !has_double_space && opening.trim_ascii().len() == opening.len()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    /// Lines, EPD or PGN. The text itself shows which.
    Text,
    Polyglot,
    Sgf,
}

/// Whether the `[openings]` table has every game begin at the usual starting position.
pub fn is_from_start(section: &Section) -> Result<bool> {
    let sources =
        [("seed", false), ("generated", false), ("start", true), (START, true), ("usual", true)];
    section.choice("from", "seed", &sources)
}

/// Reads the `[openings]` table and loads its book. Without a book, openings are generated.
pub fn read(
    section: &Section,
    default_order: Order,
    folder: &Path,
    referee: Option<&dyn Referee>,
    inputs: &Inputs,
) -> Result<(Openings, Option<Book>)> {
    section.allow(keys::OPENINGS)?;
    let path = section.text("file")?.map(|name| folder.join(name));
    let format = read_format(section, path.as_deref())?;
    // Only a shuffle makes the openings of a Polyglot book depend on the seed.
    let default_order = if format == Format::Polyglot { Order::Random } else { default_order };
    let order = read_order(section, default_order)?;
    let policies = [("round", false), ("default", true), ("encounter", true)];
    let per_pairing = section.choice("policy", "round", &policies)?;
    let plies = read_plies(section)?;
    let start = section.count("start", 1..=u64::MAX)?.unwrap_or(1);

    let Some(path) = path else {
        for key in ["format", "plies", "start", "policy"] {
            section.refuse(key, &format!("`{key}` is for a book"), "name the book with `file`")?;
        }
        if !is_from_start(section)? {
            return Ok((Openings::Seed, None));
        }
        if referee.is_none() {
            let error = Error::input("a driver picks its own openings")
                .help("remove [openings], and have the driver begin at the start");
            return Err(section.error_at("from", error));
        }
        return Ok((Openings::Start, None));
    };
    section.refuse("from", "`from` is for openings without a book", "remove it, or `file`")?;
    let Some(referee) = referee else {
        let help = "remove [openings]; the driver picks each opening by its `opening_seed`";
        return Err(section.error_at("file", Error::input("a driver takes no book").help(help)));
    };

    let book = match format {
        Format::Text => text::read(&path, plies, referee),
        Format::Polyglot => polyglot::read(&path, plies, referee),
        Format::Sgf => sgf::read(&path, plies, referee, inputs),
    };
    let mut book = book.map_err(|error| section.error_at("file", error))?;
    inputs.add_loaded(&path);
    book.path = path;
    let openings = Openings::Book {
        digest: digest(&book.text),
        count: book.len() as u64,
        order,
        offset: book.offset_of(start),
        per_pairing,
    };
    Ok((openings, Some(book)))
}

/// The format that the table names, or else the one that the file at `path` has.
fn read_format(section: &Section, path: Option<&Path>) -> Result<Format> {
    let formats = [
        ("epd", Format::Text),
        ("pgn", Format::Text),
        ("polyglot", Format::Polyglot),
        ("sgf", Format::Sgf),
    ];
    let default = match path {
        Some(path) if sgf::is_book(path) => "sgf",
        Some(path) if polyglot::is_book(path) => "polyglot",
        _ => "epd",
    };
    section.choice("format", default, &formats)
}

fn read_order(section: &Section, default: Order) -> Result<Order> {
    let default = match default {
        Order::Random => "random",
        Order::Sequential => "sequential",
    };
    let orders = [("random", Order::Random), ("sequential", Order::Sequential)];
    section.choice("order", default, &orders)
}

/// The most moves of an opening. As in fastchess, -1 is no limit.
fn read_plies(section: &Section) -> Result<u32> {
    if section.word("plies")?.as_deref() == Some("-1") {
        return Ok(u32::MAX);
    }
    let plies = section.count("plies", 0..=u32::MAX.into())?;
    Ok(plies.map_or(u32::MAX, |plies| plies as u32))
}
