//! Polyglot books: the moves of chess positions, with weights, in a table sorted by position key.

use std::path::Path;

use super::{GameState, Referee, START};
use crate::error::{Error, Result};
use crate::seed::Rng;
use crate::text::file;
use crate::text::number::grouped;

/// No position has this many legal moves. The limit keeps a damaged book quick to read.
const MAX_MOVES: usize = 256;

/// The key, the move, the weight and four unused bytes, each big-endian.
type Entry = [u8; 16];

pub struct Polyglot(Vec<u8>);

impl Polyglot {
    /// Reads the book at `path`, and checks that `referee` can use it.
    pub fn read(path: &Path, referee: &dyn Referee) -> Result<Self> {
        if referee.set_up(START)?.polyglot_key().is_none() {
            return Err(Error::input("Polyglot books are only for chess")
                .help(format!("replace {} with a book in text, or remove it", path.display())));
        }
        let bytes = file::read_bytes(path, file::BOOK_MIB)?;
        let (entries, rest) = bytes.as_chunks::<{ size_of::<Entry>() }>();
        let problem = if bytes.is_empty() {
            "it is empty".to_owned()
        } else if !rest.is_empty() {
            format!("its size, {}, is not a multiple of 16 bytes", grouped(bytes.len() as u64))
        } else if let Some(at) = entries.windows(2).position(|two| key(&two[0]) > key(&two[1])) {
            format!("entry {} is out of order", grouped(at as u64 + 2))
        } else {
            return Ok(Self(bytes));
        };
        Err(Error::input(format!("{} is not a Polyglot book: {problem}", path.display()))
            .help("check that this is the right file, whole and unpacked"))
    }

    /// Draws one of the book's moves for `game`, in proportion to their weights. It never draws a
    /// move of weight 0, an illegal one, or one that repeats a position.
    pub fn pick(&self, game: &dyn GameState, rng: &mut Rng) -> Option<String> {
        let (wanted, entries) = (game.polyglot_key()?, self.0.as_chunks().0);
        let entries = &entries[entries.partition_point(|entry| key(entry) < wanted)..];
        let field = |entry: &Entry, at: usize| u16::from_be_bytes([entry[at], entry[at + 1]]);
        let mut moves: Vec<(u16, u64)> = (entries.iter())
            .take_while(|entry| key(entry) == wanted)
            .take(MAX_MOVES)
            .map(|entry| (field(entry, 8), field(entry, 10).into()))
            .collect();
        loop {
            let (draw, mut sum) = (rng.below(moves.iter().map(|mv| mv.1).sum()), 0);
            let at = moves.iter().position(|(_, weight)| {
                sum += weight;
                sum > draw
            })?;
            if let Some(mv) = game.polyglot_move(moves.remove(at).0) {
                return Some(mv);
            }
        }
    }
}

fn key(entry: &Entry) -> u64 {
    (u128::from_be_bytes(*entry) >> 64) as u64
}
