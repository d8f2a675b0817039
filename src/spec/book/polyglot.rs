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

/// Whether the file is named `.bin`, and is not text. Nearly every entry has zero bytes.
pub fn is_book(path: &Path) -> bool {
    let mut start = Vec::new();
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bin"))
        && path.is_file()
        && File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut start)).is_ok()
        && start.contains(&0)
        && encoding_rs::Encoding::for_bom(&start).is_none()
}

/// Draws openings of up to `plies` moves from the book at `path`.
pub fn read(path: &Path, plies: u32, referee: &dyn Referee) -> Result<Book> {
    let polyglot = Polyglot::read(path, referee)?;
    if polyglot.pick(&*referee.set_up(START)?, &mut Rng::new(0)).is_none() {
        return Err(Error::input(format!("{} has no move for the start position", path.display()))
            .help("use a book that has the moves of both sides"));
    }
    let (mut book, mut rng) = (Book::default(), Rng::new(0));
    for _ in 0..WALKS {
        let (mut game, mut moves) = (referee.set_up(START)?, String::new());
        while game.plies() < plies.min(MAX_PLIES)
            && let Some(mv) = polyglot.pick(&*game, &mut rng)
        {
            game.play(&mv)?;
            if game.outcome().is_some() {
                break;
            }
            moves.extend([" ", &mv]);
        }
        book.push(&with_moves(START, &moves))?;
    }
    Ok(book)
}
