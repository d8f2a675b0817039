//! Polyglot books: the moves of chess positions, with weights, in a table sorted by position key.

use std::fmt::Write;
use std::path::Path;

use super::{Hooks, Referee, START};
use crate::error::{Error, Result};
use crate::seed::Rng;
use crate::text::file;
use crate::text::number::grouped;

/// No position has this many legal moves. The limit keeps a damaged book quick to read.
const MAX_MOVES: usize = 256;

const ENTRY_BYTES: usize = 16;

/// One move of one position.
struct Entry {
    key: u64,
    /// The move, packed as [`Hooks::polyglot_move`](super::Hooks::polyglot_move) takes it.
    move_bits: u16,
    weight: u16,
}

impl Entry {
    /// Decodes an entry: the key, the move, the weight and four unused bytes, each big-endian.
    fn read(bytes: &[u8; ENTRY_BYTES]) -> Self {
        let bits = u128::from_be_bytes(*bytes);
        Self {
            key: (bits >> 64) as u64,
            move_bits: (bits >> 48) as u16,
            weight: (bits >> 32) as u16,
        }
    }
}

/// The bytes of a book whose entries are whole and in order.
pub struct Polyglot(Vec<u8>);

impl Polyglot {
    /// Reads the book at `path`, and checks that `referee` can use it.
    pub fn read(path: &Path, referee: &dyn Referee) -> Result<Self> {
        Self::new(file::read_bytes(path, file::BOOK_MIB)?, &path.display().to_string(), referee)
    }

    /// Checks the `bytes` of the book called `name`, and that `referee` can use it.
    pub fn new(bytes: Vec<u8>, name: &str, referee: &dyn Referee) -> Result<Self> {
        if referee.set_up(START)?.hooks().polyglot_key().is_none() {
            return Err(Error::input("Polyglot books are only for chess")
                .help(format!("replace {name} with a book in text, named .txt or .pgn")));
        }
        if let Some(problem) = find_problem(&bytes) {
            let message = format!("{name} is not a Polyglot book: {problem}");
            return Err(
                Error::input(message).help("check that this is the right file, whole and unpacked")
            );
        }
        Ok(Self(bytes))
    }

    /// The book's bytes as text, for a run to keep.
    pub fn to_hex(&self) -> String {
        let mut hex = String::with_capacity(2 * self.0.len());
        for &entry in self.0.as_chunks::<ENTRY_BYTES>().0 {
            let _ = write!(hex, "{:032x}", u128::from_be_bytes(entry));
        }
        hex
    }

    /// The book called `name` that [`Polyglot::to_hex`] wrote.
    pub fn from_hex(hex: &str, name: &str, referee: &dyn Referee) -> Result<Self> {
        let mut bytes = Vec::with_capacity(hex.len() / 2);
        for digits in hex.as_bytes().chunks(2 * ENTRY_BYTES) {
            let entry = u128::from_str_radix(&String::from_utf8_lossy(digits), 16);
            let entry = entry.map_err(|_| Error::input(format!("{name} is damaged")))?;
            bytes.extend(entry.to_be_bytes());
        }
        Self::new(bytes, name, referee)
    }

    /// Draws one of the book's moves for the game of `hooks`, in proportion to their weights. It never draws a
    /// move of weight 0, an illegal one, or one that repeats a position.
    pub fn pick(&self, hooks: &dyn Hooks, rng: &mut Rng) -> Option<String> {
        let mut candidates = self.entries_of(hooks.polyglot_key()?);
        loop {
            let drawn = candidates.remove(draw_by_weight(&candidates, rng)?);
            if let Some(mv) = hooks.polyglot_move(drawn.move_bits) {
                return Some(mv);
            }
        }
    }

    /// The entries of the position with this `key`.
    fn entries_of(&self, key: u64) -> Vec<Entry> {
        let (entries, _) = self.0.as_chunks();
        let first = entries.partition_point(|bytes| Entry::read(bytes).key < key);
        let from_first = entries[first..].iter().map(Entry::read);
        from_first.take_while(|entry| entry.key == key).take(MAX_MOVES).collect()
    }
}

/// Why `bytes` are not a book, if they are not.
fn find_problem(bytes: &[u8]) -> Option<String> {
    if bytes.is_empty() {
        return Some("it is empty".to_owned());
    }
    let (entries, rest) = bytes.as_chunks();
    if !rest.is_empty() {
        let size = grouped(bytes.len() as u64);
        return Some(format!("its size, {size}, is not a multiple of {ENTRY_BYTES} bytes"));
    }
    let unsorted_pair = entries
        .windows(2)
        .position(|pair| Entry::read(&pair[0]).key > Entry::read(&pair[1]).key)?;
    // The message names the second entry of the pair, and counts from 1.
    Some(format!("entry {} is out of order", grouped(unsorted_pair as u64 + 2)))
}

/// The index of an entry, drawn in proportion to the weights. `None` if they add up to 0.
fn draw_by_weight(entries: &[Entry], rng: &mut Rng) -> Option<usize> {
    let total = entries.iter().map(|entry| u64::from(entry.weight)).sum();
    let ticket = rng.below(total);
    let mut passed = 0;
    for (index, entry) in entries.iter().enumerate() {
        passed += u64::from(entry.weight);
        if passed > ticket {
            return Some(index);
        }
    }
    None
}
