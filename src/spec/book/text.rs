//! Reads a book that is text: one opening on each line, EPD or PGN.

use std::path::Path;

use super::{Book, is_normalized_position};
use crate::error::{Error, Result};
use crate::game_api::{Outcome, Referee, START, book_lines};
use crate::text::title::{MAX_TITLES, is_title};
use crate::text::{file, notice, span_of};

/// After this many openings, a bare position is checked only if a run can reach it. An opening with
/// moves is always checked, since it is left out if they end the game.
const CHECKED_AT_ONCE: usize = 10_000;

/// Reads the book at `path`, with each opening cut to `plies` moves.
pub fn read(path: &Path, plies: u32, referee: &dyn Referee) -> Result<Book> {
    let mut text = file::read(path, file::BOOK_MIB)?;
    unify_comments(&mut text);
    parse(&mut text, path, plies, referee).map_err(|error| error.within(path.display(), &text))
}

/// Parses the text of the file `name`. A title line before the first opening is replaced by spaces,
/// with a warning.
fn parse(text: &mut String, name: &Path, plies: u32, referee: &dyn Referee) -> Result<Book> {
    let (mut book, mut titles) = (Book::default(), 0);
    while let Err(error) = add(&mut book, text, plies, referee) {
        let is_first = book.ends.is_empty() && book.finished.is_empty();
        let Some(first) = book_lines(text).next().filter(|_| is_first) else {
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
    if book.finished.len() > book.len() {
        // This is a file of whole games. Read it again, to point at the first that ends.
        referee.read_book(text, plies, &mut |opening| {
            let outcome = check(opening, referee)?;
            let help = "an opening must leave moves to play. To cut games short, set `plies`";
            outcome.map_or(Ok(()), |outcome| Err(over_already(&outcome.termination).help(help)))
        })?;
    } else if !book.finished.is_empty() {
        notice::finished_openings(name.display(), book.finished.len() as u64);
    }
    if book.ends.is_empty() {
        return Err(Error::input("the book holds no opening")
            .help("write one position per line, or remove [openings] to have them generated"));
    }
    Ok(book)
}

/// Adds the openings of `text`, up to the first error.
fn add(book: &mut Book, text: &str, plies: u32, referee: &dyn Referee) -> Result<()> {
    let mut reserved = Ok(());
    let read = referee.read_book(text, plies, &mut |opening| {
        // An outside referee is not started to read a file.
        let is_deferred = referee.is_outside()
            || book.len() >= CHECKED_AT_ONCE && is_normalized_position(opening);
        book.has_unchecked |= is_deferred;
        if !is_deferred && check(opening, referee)?.is_some() {
            book.finished.push((book.len() + book.finished.len()) as u64);
        } else if reserved.is_ok() {
            reserved = book.push(opening);
        }
        Ok(())
    });
    reserved.and(read)
}

/// Refuses an opening that cannot be set up. Returns the outcome if its moves end the game.
pub fn check(opening: &str, referee: &dyn Referee) -> Result<Option<Outcome>> {
    let state = referee.set_up(opening)?;
    match state.outcome() {
        Some(outcome) if state.plies() == 0 => Err(over_already(&outcome.termination)),
        outcome => Ok(outcome),
    }
}

/// The error of a `bad` opening, with its place in the file. A pipe cannot be read again for that.
pub fn locate(path: &Path, bad: &str, referee: &dyn Referee) -> Option<Error> {
    let mut text = path.is_file().then(|| file::read(path, file::BOOK_MIB).ok())??;
    unify_comments(&mut text);
    let mut is_found = false;
    let read =
        referee.read_book(&text, if referee.is_outside() { u32::MAX } else { 0 }, &mut |opening| {
            is_found = opening == bad;
            if is_found { check(opening, referee).map(drop) } else { Ok(()) }
        });
    read.err().filter(|_| is_found).map(|error| error.within(path.display(), &text))
}

fn over_already(termination: &str) -> Error {
    Error::input(format!("this game is over already, by {termination}"))
        .help("an opening must leave moves to play")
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
