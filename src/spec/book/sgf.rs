//! Reads a book that is SGF: a file of games, or a folder of such files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Book;
use crate::error::{Error, Result};
use crate::game_api::Referee;
use crate::games::sgf::{self, Board};
use crate::spec::Inputs;
use crate::text::stream::Stream;
use crate::text::{file, notice};

/// How much of a file is looked at to see whether it is SGF.
const SAMPLE_BYTES: u64 = 4096;

/// Whether `path` is a folder, or a file whose name or start shows it to be SGF.
pub fn is_book(path: &Path) -> bool {
    if path.is_dir() || sgf::has_extension(path) {
        return true;
    }
    // What is read from a pipe here would be lost to the reader.
    let mut sample = Vec::new();
    path.is_file()
        && File::open(path)
            .and_then(|file| file.take(SAMPLE_BYTES).read_to_end(&mut sample))
            .is_ok()
        && sgf::is_sgf(&encoding_rs::UTF_8.decode(&sample).0)
}

/// Reads the book at `path`, with each opening cut to `plies` moves.
pub fn read(path: &Path, plies: u32, referee: &dyn Referee, inputs: &Inputs) -> Result<Book> {
    let Some(board) = Board::of(referee) else {
        let what = if path.is_dir() { "a folder, which is read as SGF" } else { "read as SGF" };
        return Err(Error::input(format!("{} is {what}", path.display())).help(
            "SGF is for the built-in Go and gomoku; name a file with an opening on each line",
        ));
    };
    let files = if path.is_dir() { sgf::files_in(path)? } else { vec![path.to_owned()] };

    let mut book = Book::default();
    for file in &files {
        let openings_before = book.len_in_file();
        sgf::scan(Stream::open(file)?, |record| {
            add_opening(&mut book, &board.opening(record, plies)?, referee)
        })?;
        if book.len_in_file() == openings_before {
            return Err(Error::input(format!("{} holds no game of SGF", file.display()))
                .help("a game begins with `(;`"));
        }
        inputs.add_loaded(file);
    }

    if book.finished.len() > book.len() {
        return Err(Error::input(format!(
            "most games of {} are played to the end",
            path.display()
        ))
        .help("an opening must leave moves to play. To cut games short, set `plies`"));
    }
    if book.len() == 0 {
        return Err(Error::input(format!("{} holds no `.sgf` file", path.display()))
            .help("name a file, or a folder of SGF files"));
    }
    if !book.finished.is_empty() {
        notice::finished_openings(path.display(), book.finished.len() as u64);
    }
    Ok(book)
}

/// Adds `opening` to `book`, unless it ends the game.
fn add_opening(book: &mut Book, opening: &str, referee: &dyn Referee) -> Result<()> {
    if book.text.len() as u64 > file::BOOK_MIB << 20 {
        let message = format!("the openings are over the limit of {} MiB", file::BOOK_MIB);
        return Err(Error::input(message).help("to cut them short, set `plies`"));
    }
    if referee.set_up(opening)?.outcome().is_some() {
        book.finished.push(book.len_in_file());
        return Ok(());
    }
    book.push(opening)
}
