//! Openings from a Polyglot book, by random walks from the start position.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Book;
use crate::error::{Error, Result};
use crate::game_api::{Polyglot, Referee, START, with_moves};
use crate::seed::Rng;

/// How many openings are drawn. Each is drawn afresh, so a line comes up as often as its weights
/// say. The run's hash covers the openings, so a change to this or to the draws is a new run.
const WALKS: usize = 20_000;

/// No real book is this deep. The limit bounds the memory that the openings take.
const MAX_PLIES: u32 = 200;

/// How much of a file is looked at to tell a Polyglot book from text.
const SNIFFED_BYTES: u64 = 1 << 16;

/// Whether the file is named `.bin`, and is not text. Nearly every entry of a book has zero bytes,
/// which text has only if it is UTF-16, with a byte order mark.
pub fn is_book(path: &Path) -> bool {
    let is_bin = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bin"));
    if !is_bin || !path.is_file() {
        return false;
    }
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut start));
    read.is_ok() && start.contains(&0) && encoding_rs::Encoding::for_bom(&start).is_none()
}

/// Draws openings of up to `plies` moves from the book at `path`.
pub fn read(path: &Path, plies: u32, referee: &dyn Referee) -> Result<Book> {
    let polyglot = Polyglot::read(path, referee)?;
    if polyglot.pick(referee.set_up(START)?.hooks(), &mut Rng::new(0)).is_none() {
        return Err(Error::input(format!("{} has no move for the start position", path.display()))
            .help("use a book that has the moves of both sides"));
    }

    let mut book = Book::default();
    let mut rng = Rng::new(0);
    for _ in 0..WALKS {
        book.push(&walk(&polyglot, plies.min(MAX_PLIES), referee, &mut rng)?)?;
    }
    Ok(book)
}

/// Follows the book from the start for up to `plies` moves, and stops before one that ends the game.
fn walk(polyglot: &Polyglot, plies: u32, referee: &dyn Referee, rng: &mut Rng) -> Result<String> {
    let mut game = referee.set_up(START)?;
    let mut moves = String::new();
    while game.plies() < plies
        && let Some(mv) = polyglot.pick(game.hooks(), rng)
    {
        game.play(&mv)?;
        if game.outcome().is_some() {
            break;
        }
        moves.push(' ');
        moves.push_str(&mv);
    }
    Ok(with_moves(START, &moves))
}
