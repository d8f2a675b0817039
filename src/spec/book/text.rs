//! Reads a book that is text: one opening on each line, EPD or PGN.

use std::path::Path;

use super::{Book, is_normalized_position, parts};
use crate::error::{Error, Result};
use crate::game_api::{Outcome, Referee, START, book_lines};
use crate::text::title::{MAX_TITLES, is_title};
use crate::text::{file, notice, span_of};

/// After this many openings, a bare position is checked only if a run can reach it. An opening with
/// moves is always checked, since it is left out if they end the game.
const CHECKED_AT_ONCE: usize = 10_000;

/// Reads the book at `path`, with each opening cut to `plies` moves.
pub fn read(path: &Path, plies: u32, referee: &dyn Referee) -> Result<Book> {
    let mut book = Book::default();
    // Room that is never written takes no memory, and a lack of it shows before the book is read.
    if let Some(bytes) = parts::size_if_read_in_parts(path, referee) {
        book.text
            .try_reserve_exact(bytes)
            .map_err(|_| Error::no_memory().context(path.display()))?;
    }

    let mut first_finished = None;
    parts::read(path, referee, |part| {
        unify_comments(&mut part.text);
        let added = add_part(&mut book, &mut part.text, path, plies, referee);
        added.map_err(|error| part.locate(error))?;
        if first_finished.is_none() && !book.finished.is_empty() {
            let refusal = refuse_first_finished(&part.text, plies, referee).err();
            first_finished = refusal.map(|error| part.locate(error));
        }
        Ok(())
    })?;

    if let Some(refusal) = first_finished {
        let holds_whole_games = book.finished.len() > book.len();
        if holds_whole_games {
            return Err(refusal);
        }
        notice::finished_openings(path.display(), book.finished.len() as u64);
    }
    if book.ends.is_empty() {
        let error = Error::input("the book holds no opening")
            .help("write one position per line, or remove [openings] to have them generated");
        return Err(error.within(path.display(), ""));
    }
    Ok(book)
}

/// Adds the openings in a part of the file `name`. A title line before the book's first opening is
/// replaced by spaces, with a warning.
fn add_part(
    book: &mut Book,
    text: &mut String,
    name: &Path,
    plies: u32,
    referee: &dyn Referee,
) -> Result<()> {
    let mut titles = 0;
    while let Err(error) = add_openings(book, text, plies, referee) {
        // Only a line above the first opening can be a title.
        if book.len_in_file() > 0 {
            return Err(error);
        }
        let Some(first_line) = book_lines(text).next() else { return Err(error) };
        if titles == MAX_TITLES || !is_title(first_line) {
            let help = "if this line is a title or a header, put `#` before it";
            return Err(if starts_as_prose(first_line) { error.help(help) } else { error });
        }
        notice::skipped_title(name.display(), first_line);
        let title = span_of(first_line, text);
        text.replace_range(title.clone(), &" ".repeat(title.len()));
        titles += 1;
    }
    Ok(())
}

/// Reads `text` again, to point at the first opening whose moves end the game.
fn refuse_first_finished(text: &str, plies: u32, referee: &dyn Referee) -> Result<()> {
    referee.read_book(text, plies, &mut |opening| match check(opening, referee)? {
        Some(outcome) => Err(over_already(&outcome.termination)
            .help("an opening must leave moves to play. To cut games short, set `plies`")),
        None => Ok(()),
    })
}

/// Adds the openings of `text`, up to the first error.
fn add_openings(book: &mut Book, text: &str, plies: u32, referee: &dyn Referee) -> Result<()> {
    // Running out of memory is no fault of one opening, so that error is kept apart from the
    // reader's, which get a place.
    let mut stored = Ok(());
    let read = referee.read_book(text, plies, &mut |opening| {
        // An outside referee is not started to read a file.
        let is_deferred = referee.is_outside()
            || (book.len() >= CHECKED_AT_ONCE && is_normalized_position(opening));
        book.has_unchecked |= is_deferred;
        if !is_deferred && check(opening, referee)?.is_some() {
            book.finished.push(book.len_in_file());
        } else if stored.is_ok() {
            stored = book.push(opening);
        }
        Ok(())
    });
    stored?;
    read
}

/// Refuses an opening that cannot be set up. Returns the outcome if its moves end the game.
pub fn check(opening: &str, referee: &dyn Referee) -> Result<Option<Outcome>> {
    let state = referee.set_up(opening)?;
    match state.outcome() {
        Some(outcome) if state.plies() == 0 => Err(over_already(&outcome.termination)),
        outcome => Ok(outcome),
    }
}

/// The error of a `bad` opening, with its place in the file. `None` if the file no longer has that
/// opening, or is a pipe, which cannot be read again.
pub fn locate(path: &Path, bad: &str, referee: &dyn Referee) -> Option<Error> {
    if !path.is_file() {
        return None;
    }
    let mut text = file::read(path, file::BOOK_MIB).ok()?;
    unify_comments(&mut text);

    // Unless the referee is an outside one, only bare positions are checked late.
    let plies = if referee.is_outside() { u32::MAX } else { 0 };
    let mut is_found = false;
    let read = referee.read_book(&text, plies, &mut |opening| {
        is_found = opening == bad;
        if is_found {
            check(opening, referee)?;
        }
        Ok(())
    });
    match read {
        Err(error) if is_found => Some(error.within(path.display(), &text)),
        _ => None,
    }
}

fn over_already(termination: &str) -> Error {
    Error::input(format!("this game is over already, by {termination}"))
        .help("an opening must leave moves to play")
}

/// Whether the first word of `line` is all letters, and not the keyword for the start position.
fn starts_as_prose(line: &str) -> bool {
    line.split_whitespace().next().is_some_and(|word| {
        word.chars().all(char::is_alphabetic) && !word.eq_ignore_ascii_case(START)
    })
}

/// Rewrites comment lines that start with `;` or `//` to start with `#`, which every game accepts.
fn unify_comments(text: &mut String) {
    let mut start = 0;
    while let Some(line) = text[start..].split_inclusive('\n').next() {
        let end = start + line.len();
        let words = line.trim_start();
        if words.starts_with(';') || words.starts_with("//") {
            let at = end - words.len();
            text.replace_range(at..=at, "#");
        }
        start = end;
    }
}
