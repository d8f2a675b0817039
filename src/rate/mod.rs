//! Ratings from files of games: our own `games.csv`, any CSV of two names and a result, and PGN.

mod columns;
mod csv;
#[cfg(test)]
mod fuzz;
mod layout;
pub mod levels;
mod pairs;
mod pgn;
mod ranking;
mod result;
mod results_table;
mod terminal;
mod warnings;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

pub use self::ranking::Ranking;
use self::results_table::ResultsTable;
use crate::analysis::small_book;
use crate::error::{Error, Result};
use crate::games::pgn::has_tags;
use crate::spec::RunSpec;
use crate::store::{GAMES_CSV, Manifest};
use crate::text::stream::Stream;

/// What to rate.
#[derive(Default)]
pub struct Request<'a> {
    /// Files, run folders, or `-` for the standard input.
    pub files: &'a [PathBuf],
    /// The names of players with fixed ratings, and those ratings.
    pub anchors: &'a [(String, f64)],
    /// The CSV columns of the first player, the second and the result, by name or number.
    pub columns: Option<&'a [String; 3]>,
}

pub fn rate(request: &Request) -> Result<Ranking> {
    Ranking::new(read_all(request, ResultsTable::default())?, request.anchors)
}

fn read_all(request: &Request, mut table: ResultsTable) -> Result<ResultsTable> {
    let mut seen = HashSet::new();
    for path in request.files {
        let path = if path.is_dir() { path.join(GAMES_CSV) } else { path.clone() };
        if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            return Err(Error::input(format!("{} is given twice", path.display()))
                .help("give it once, or its games would be counted twice"));
        }
        let stream = if path == Path::new("-") {
            Stream::new("stdin".to_owned(), Box::new(io::stdin()))
        } else {
            Stream::open(&path)?
        };
        let folder = path.parent().filter(|_| path.ends_with(GAMES_CSV));
        let run = folder.and_then(|folder| Manifest::read(folder).ok()).map(|it| it.spec);
        table.warnings.extend(run.as_ref().and_then(small_book));
        read(stream, request, run.as_ref(), &mut table)?;
    }
    Ok(table)
}

fn read(
    stream: Stream,
    request: &Request,
    run: Option<&RunSpec>,
    table: &mut ResultsTable,
) -> Result<()> {
    let (name, before) = (stream.name().to_owned(), table.games_read());
    let (mut is_pgn, mut csv_reader) = (None, csv::Reader::new(&name, request.columns, run));
    let mut pgn_reader = pgn::Reader::default();
    stream.scan(|text, more| {
        if *is_pgn.get_or_insert_with(|| has_tags(text)) {
            pgn_reader.read(text, more, table)
        } else {
            csv_reader.read(text, more, table)
        }
    })?;
    pgn_reader.finish(&name, table);
    csv_reader.finish(table);
    if table.games_read() == before {
        return Err(Error::input(format!("{name} holds no games"))
            .help("give PGN, or CSV with two names and a result on each line"));
    }
    Ok(())
}
