//! Ratings from files of games: our own `games.csv`, any CSV of two names and a result, and PGN.

mod columns;
mod csv;
#[cfg(test)]
mod fuzz;
mod layout;
mod ledger;
mod pairs;
mod pgn;
mod ranking;
mod result;
mod terminal;
mod warnings;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use self::ledger::Ledger;
pub use self::ranking::Ranking;
use crate::analysis::small_book;
use crate::error::{Error, Result};
use crate::games::pgn::has_tags;
use crate::spec::RunSpec;
use crate::store::{GAMES_CSV, Manifest};
use crate::text::stream::Stream;

/// What to rate.
pub struct Request<'a> {
    /// Files, run folders, or `-` for the standard input.
    pub files: &'a [PathBuf],
    /// Names with their stated ratings.
    pub anchors: &'a [(String, f64)],
    /// The CSV columns of the first player, the second and the result, by name or number.
    pub columns: Option<&'a [String; 3]>,
}

pub fn rate(request: &Request) -> Result<Ranking> {
    let (mut ledger, mut seen) = (Ledger::default(), HashSet::new());
    for path in request.files {
        let path = if path.is_dir() { path.join(GAMES_CSV) } else { path.clone() };
        if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            return Err(Error::input(format!("{} is given twice", path.display()))
                .help("give it once: the same games again are no new evidence"));
        }
        let stream = if path == Path::new("-") {
            Stream::new("stdin".to_owned(), Box::new(io::stdin()))
        } else {
            Stream::open(&path)?
        };
        let folder = path.parent().filter(|_| path.ends_with(GAMES_CSV));
        let run = folder.and_then(|folder| Manifest::read(folder).ok()).map(|it| it.spec);
        ledger.warnings.extend(run.as_ref().and_then(small_book));
        read(stream, request, run.as_ref(), &mut ledger)?;
    }
    Ranking::new(ledger, request.anchors)
}

fn read(
    stream: Stream,
    request: &Request,
    run: Option<&RunSpec>,
    ledger: &mut Ledger,
) -> Result<()> {
    let (name, before) = (stream.name().to_owned(), ledger.entries());
    let (mut is_pgn, mut table) = (None, csv::Reader::new(&name, request.columns, run));
    let mut games = pgn::Reader::default();
    stream.scan(|text, more| {
        if *is_pgn.get_or_insert_with(|| has_tags(text)) {
            games.read(text, more, ledger)
        } else {
            table.read(text, more, ledger)
        }
    })?;
    games.finish(&name, ledger);
    table.finish(ledger);
    if ledger.entries() == before {
        return Err(Error::input(format!("{name} holds no games"))
            .help("give PGN, or CSV with two names and a result on each line"));
    }
    Ok(())
}
