//! A player's own opening book, which moves for it as long as it knows the position.

use std::collections::HashMap;
use std::path::Path;

use super::notation::split_moves;
use super::{Hooks, Polyglot, Referee, Settings};
use crate::error::{Error, Result};
use crate::seed::Rng;
use crate::text::file;

const BOOK: &str = "book";
const DEPTH: &str = "bookdepth";

/// The most that a bot's Polyglot book may hold. The run keeps a copy of it.
const MAX_BOT_POLYGLOT_MIB: u64 = 16;

/// The lines of a book in text are read up to this ply.
const MAX_PLIES: u32 = 60;

/// The stored copy of a Polyglot book is this word, and then its bytes in hexadecimal.
const STORED_POLYGLOT: &str = "\0polyglot ";

pub struct OwnBook {
    moves: BookMoves,
    /// The last move of a game that the book is used for.
    depth: Option<u32>,
}

enum BookMoves {
    Polyglot(Polyglot),
    /// By [`without_counters`] of a position, the next move of each line that passes through it.
    Lines(HashMap<String, Vec<String>>),
}

impl OwnBook {
    /// Reads an engine's book, which is a Polyglot book or text.
    pub fn of_engine(path: &Path, depth: Option<u32>, referee: &dyn Referee) -> Result<Self> {
        let moves = if is_polyglot(path) {
            BookMoves::Polyglot(Polyglot::read(path, referee)?)
        } else {
            let text = file::read(path, file::SETTINGS_MIB)?;
            read_lines(&text, referee).map_err(|error| error.within(path.display(), &text))?
        };
        Ok(Self { moves, depth })
    }

    /// Reads the keys `book` and `bookdepth` of a bot. `None` if it has no book.
    pub fn of_bot(settings: &mut Settings, referee: &dyn Referee) -> Result<Option<Self>> {
        let read_file = |path: &Path| {
            if !is_polyglot(path) {
                return file::read(path, file::SETTINGS_MIB);
            }
            let bytes = file::read_bytes(path, MAX_BOT_POLYGLOT_MIB)?;
            let book = Polyglot::new(bytes, &path.display().to_string(), referee)?;
            Ok(STORED_POLYGLOT.to_owned() + &book.to_hex())
        };
        let parse = |name: &str, text: &str| {
            let moves = match text.strip_prefix(STORED_POLYGLOT) {
                Some(hex) => BookMoves::Polyglot(Polyglot::from_hex(hex, name, referee)?),
                None => read_lines(text, referee)?,
            };
            Ok((moves, text.to_owned()))
        };
        let moves = settings.converted_file(BOOK, read_file, parse)?;
        let depth = settings.optional_count(DEPTH, 1..=u32::MAX.into())?.map(|depth| depth as u32);
        if moves.is_none() && depth.is_some() {
            return Err(Error::input("`bookdepth` is for a `book`").help("name one"));
        }
        Ok(moves.map(|moves| Self { moves, depth }))
    }

    /// Whether a bot that has read its `settings` takes a key of the book for one of its own.
    pub fn is_left_to_bot(settings: &Settings) -> bool {
        let is_ours = |key: &String| [BOOK, DEPTH].iter().any(|own| own.eq_ignore_ascii_case(key));
        settings.asked.iter().any(is_ours)
    }

    /// Draws one of the book's moves for `position`, for a side that has made `own_moves` so far.
    /// The caller checks that the move is legal.
    pub fn pick(
        &self,
        position: &str,
        hooks: &dyn Hooks,
        own_moves: u32,
        seed: u64,
    ) -> Option<String> {
        if self.depth.is_some_and(|depth| own_moves >= depth) {
            return None;
        }
        let rng = &mut Rng::new(seed);
        match &self.moves {
            BookMoves::Polyglot(book) => book.pick(hooks, rng),
            BookMoves::Lines(moves) => rng.pick(moves.get(&without_counters(position))?).cloned(),
        }
    }
}

/// Whether the book at `path` is in the Polyglot format. Only a book in text has a name to say so.
fn is_polyglot(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    !["pgn", "txt", "epd"].iter().any(|text| extension == *text)
}

/// Reads the moves of a book's lines or games.
fn read_lines(text: &str, referee: &dyn Referee) -> Result<BookMoves> {
    let mut moves_by_position: HashMap<String, Vec<String>> = HashMap::new();
    referee.read_book(text, MAX_PLIES, &mut |line| {
        let (start, moves) = split_moves(line);
        let mut state = referee.set_up(start)?;
        for mv in moves.split_whitespace() {
            let position = without_counters(&state.write_position());
            moves_by_position.entry(position).or_default().push(state.play(mv)?);
        }
        Ok(())
    })?;
    if moves_by_position.is_empty() {
        return Err(Error::input("the book holds no move")
            .help("give it games in PGN, or lines such as `startpos moves e2e4 e7e5`"));
    }
    Ok(BookMoves::Lines(moves_by_position))
}

/// A position's text without its counters of moves, which transpositions and GUIs differ in.
pub fn without_counters(position: &str) -> String {
    let mut fields = position.split(' ');
    let board = fields.next().into_iter();
    let others = fields.filter(|field| field.parse::<u32>().is_err());
    board.chain(others).collect::<Vec<_>>().join(" ")
}
