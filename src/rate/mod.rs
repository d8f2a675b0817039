//! Ratings from files of games: our own `games.csv`, any CSV of two names and a result, PGN and SGF.
//!
//! [`read`] turns the files into a [`GameLog`], and a [`Ranking`] rates its players.

mod bound;
mod cells;
mod columns;
mod csv;
mod duplicates;
mod early_stopping;
#[cfg(test)]
mod fuzz;
mod layout;
mod log;
mod namesakes;
mod own_games;
mod pgn;
mod players;
mod ranking;
mod result;
mod results_table;
mod sgf;
mod terminal;
mod warnings;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

pub use self::bound::{Interval, show_rating};
pub use self::columns::normalize as normalize_heading;
pub use self::log::{GameLog, LeftOut};
pub use self::own_games::{CsvHeader, read_text};
pub use self::ranking::{Ranking, Results, anchor_ratings};
pub use self::results_table::ResultsTable;
use crate::analysis::small_book;
use crate::error::{Error, Result};
use crate::games::pgn::has_tags;
use crate::games::sgf::{files_in, is_sgf, read as read_sgf, scan as scan_sgf};
use crate::spec::RunSpec;
use crate::store::{GAMES_CSV, Manifest, PLAY_JSON};
use crate::text::composed;
use crate::text::stream::Stream;

/// What to rate.
#[derive(Default)]
pub struct Input<'a> {
    /// Files, run folders, folders of SGF files, or `-` for the standard input.
    pub files: &'a [PathBuf],
    /// The names of players with fixed ratings, and those ratings.
    pub anchors: &'a [(String, f64)],
    /// The CSV columns of the first player, the second and the result, by name or number.
    pub columns: Option<&'a [String; 3]>,
}

/// Reads the files of `input`. If the games are people's against some `levels`, people's own ratings
/// are read too, and games with help are left out.
pub fn read(input: &Input, levels: &[String]) -> Result<GameLog> {
    let anchored = input.anchors.iter().map(|(name, _)| composed(name).into_owned());
    let mut log = GameLog::new(levels, anchored);
    let mut seen = HashSet::new();
    let mut sgf_reader = sgf::Reader::default();
    let mut unplayed_folder = None;
    for path in input.files {
        if path.join(PLAY_JSON).exists() && !path.join(GAMES_CSV).exists() {
            unplayed_folder = Some(path);
            continue;
        }
        if path.is_dir()
            && !path.join(GAMES_CSV).exists()
            && read_sgf_folder(path, &mut seen, &mut sgf_reader, &mut log)?
        {
            continue;
        }
        let path = if path.is_dir() { path.join(GAMES_CSV) } else { path.clone() };
        let canonical = note_as_seen(&path, &mut seen)?;
        let stream = if path == Path::new("-") {
            Stream::new("stdin".to_owned(), Box::new(io::stdin()))
        } else {
            Stream::open(&path)?
        };

        let folder = path.parent().filter(|_| path.ends_with(GAMES_CSV));
        let manifest = folder.and_then(|folder| Manifest::read(folder).ok());
        if let (Some(folder), Some(manifest)) = (folder, &manifest) {
            log.warnings.extend(small_book(&manifest.spec));
            if log.is_for_levels() && manifest.spec.seating().seats() != 2 {
                log.run_of_other_seats = Some(folder.to_owned());
                continue;
            }
            if manifest.spec.bar().is_some() {
                log.corrections.extend(early_stopping::corrections(folder, manifest)?);
            }
        }
        let run = manifest.map(|manifest| manifest.spec);
        log.start_file(stream.name(), &canonical);
        read_stream(stream, input, run.as_ref(), &mut sgf_reader, &mut log)?;
    }
    if let Some(folder) = unplayed_folder.filter(|_| seen.is_empty()) {
        return Err(Error::input(format!(
            "nobody has finished a game in {} yet",
            folder.display()
        ))
        .help("rate it again once someone has"));
    }
    sgf_reader.finish(&mut log);
    finish(log)
}

/// Adds the file at `path` to those `seen`, and returns its real path. Refuses one that is there.
fn note_as_seen(path: &Path, seen: &mut HashSet<PathBuf>) -> Result<PathBuf> {
    let canonical = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if !seen.insert(canonical.clone()) {
        return Err(Error::input(format!("{} is given twice", path.display()))
            .help("give it once, or its games would be counted twice"));
    }
    Ok(canonical)
}

/// Adds the games of the SGF files in `folder` to `log`, and returns whether it has such files.
fn read_sgf_folder(
    folder: &Path,
    seen: &mut HashSet<PathBuf>,
    reader: &mut sgf::Reader,
    log: &mut GameLog,
) -> Result<bool> {
    let files = files_in(folder)?;
    for file in &files {
        let canonical = note_as_seen(file, seen)?;
        let stream = Stream::open(file)?;
        log.start_file(stream.name(), &canonical);

        let games_before = reader.games;
        scan_sgf(stream, |record| reader.add(record, log))?;
        if reader.games == games_before {
            return Err(Error::input(format!("{} holds no games", file.display()))
                .help("a game of SGF begins with `(;`"));
        }
    }
    Ok(!files.is_empty())
}

#[derive(Clone, Copy)]
enum Format {
    Csv,
    Pgn,
    Sgf,
}

impl Format {
    /// The format of a file that begins with `text`.
    fn of(text: &str) -> Self {
        if is_sgf(text) {
            Self::Sgf
        } else if has_tags(text) {
            Self::Pgn
        } else {
            Self::Csv
        }
    }
}

/// Adds the games of one file to `log`. `run` is its run, if the file is a run's `games.csv`.
fn read_stream(
    stream: Stream,
    input: &Input,
    run: Option<&RunSpec>,
    sgf_reader: &mut sgf::Reader,
    log: &mut GameLog,
) -> Result<()> {
    let name = stream.name().to_owned();
    let rows_before = log.rows_read();
    let sgf_games_before = sgf_reader.games;
    // The columns of a run's own file are known.
    let columns = input.columns.filter(|_| run.is_none());
    let mut csv_reader = csv::Reader::new(&name, columns, run);
    let mut pgn_reader = pgn::Reader::default();
    let mut format = None;
    stream.scan(|text, more| match *format.get_or_insert_with(|| Format::of(text)) {
        Format::Csv => csv_reader.read(text, more, log),
        Format::Pgn => pgn_reader.read(text, more, log),
        Format::Sgf => read_sgf(text, more, |record| sgf_reader.add(record, log)),
    })?;
    pgn_reader.finish(&name, log);

    if log.rows_read() == rows_before && sgf_reader.games == sgf_games_before {
        return Err(Error::input(format!("{name} holds no games"))
            .help("give PGN, SGF, or CSV with two names and a result on each line"));
    }
    Ok(())
}

/// Leaves out the games that can be judged only once all files have been read, and adds the warnings.
fn finish(mut log: GameLog) -> Result<GameLog> {
    namesakes::separate(&mut log)?;
    log.leave_out_self_play();
    duplicates::leave_out(&mut log);
    log.count_unfinished();

    let mut found = warnings::left_out(&log);
    found.extend(warnings::few_distinct_games(&log));
    log.warnings.extend(found);
    if log.finished_games() == 0 {
        let reasons: Vec<&str> = log.warnings.iter().map(|warning| &*warning.message).collect();
        return Err(Error::input("no game can be rated").help(reasons.join(" ")));
    }
    Ok(log)
}
