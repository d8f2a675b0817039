//! Reads games from the rows of a CSV file, whether a program, a person or a spreadsheet wrote it.

use std::collections::BTreeMap;

use ::csv::StringRecord;

use super::cells;
use super::columns::{Columns, TotalsColumns, normalize};
use super::duplicates::{MIN_TELLING_MOVES, digest};
use super::layout::{self, Layout, is_comment};
use super::log::{GameDetails, GameLog, LeftOut, Proof};
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::spec::RunSpec;
use crate::stats::Pentanomial;
use crate::text::cell::unguarded;
use crate::text::number::parse_count;
use crate::text::span_of;

/// The most wins, draws or losses in one row of totals.
const MAX_TOTAL: u64 = 1_000_000_000;

/// A game's identifier of fewer characters may be a counter that starts again in each export.
const MIN_UNIQUE_ID: usize = 8;

pub struct Reader<'a> {
    name: &'a str,
    /// The columns that the user has named.
    chosen: Option<&'a [String; 3]>,
    /// The spec of the run, if the file is a run's `games.csv`.
    run: Option<&'a RunSpec>,
    layout: Option<Layout>,
    unmatched: UnmatchedGames,
}

/// The values in the columns `pairing` and `pair`, which the two games of a pair share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PairKey {
    pairing: u64,
    pair: u64,
}

/// The index of each game whose pair is still incomplete. There is at most one, unless the rows were
/// sorted or filtered.
type UnmatchedGames = BTreeMap<PairKey, usize>;

impl<'a> Reader<'a> {
    pub fn new(name: &'a str, chosen: Option<&'a [String; 3]>, run: Option<&'a RunSpec>) -> Self {
        Self { name, chosen, run, layout: None, unmatched: UnmatchedGames::new() }
    }

    /// Adds the games in `text` to `log`, and returns how many bytes it consumed. If `more` text
    /// follows, the last row may be incomplete and is left for the next call.
    pub fn read(&mut self, text: &str, more: bool, log: &mut GameLog) -> Result<usize> {
        let mut start = 0;
        if self.layout.is_none() && !text.trim().is_empty() {
            start = self.detect_layout(text, log)?;
        }
        let Some(Layout { delimiter, columns, .. }) = &self.layout else { return Ok(text.len()) };

        let mut consumed = start;
        let mut record = StringRecord::new();
        let mut rows = layout::rows(&text[start..], *delimiter);
        while rows.read_record(&mut record).unwrap_or(false) {
            let end = start + rows.position().byte() as usize;
            if more && end == text.len() {
                break;
            }
            let source = text[consumed..end].trim_matches('\n');
            let place = |error: Error| error.at(span_of(source, text));
            check_quotes(source).map_err(place)?;

            let row = Row { cells: layout::cells(&record), columns };
            if is_comment(source) && !source.contains('\n') {
                // The comment may be a game whose first player's name starts with `#`.
                log.leave_out(LeftOut::Commented, u64::from(row.looks_like_game()));
            } else if row.repeats_header() {
                log.start_section();
            } else {
                row.add_to(log, self.run, &mut self.unmatched).map_err(place)?;
            }
            consumed = end;
        }
        Ok(consumed)
    }

    /// Finds the layout from the first `text` of the file, and returns where its games start.
    fn detect_layout(&mut self, text: &str, log: &mut GameLog) -> Result<usize> {
        let layout = self.layout.insert(Layout::detect(text, self.chosen)?);
        if let Some(guess) = &layout.guess_warning {
            let message = format!("In {}, {guess}", self.name);
            log.warnings.push(Warning { code: "guessed-columns", message });
        }
        let columns = &layout.columns;
        let marks: Vec<&str> = columns.marks.iter().map(|&at| columns.heading(at)).collect();
        log.source().format = digest((marks, columns.totals.is_some()));
        log.source().is_of_app = columns.is_of_app;
        Ok(layout.start)
    }
}

/// Rejects an unclosed quote, which would make the following rows part of one cell.
fn check_quotes(source: &str) -> Result<()> {
    if source.contains('\n') && source.matches('"').count() % 2 == 1 {
        return Err(Error::input("a quote in this row is never closed")
            .help("close it, and write a quote inside a quoted cell twice"));
    }
    Ok(())
}

struct Row<'a> {
    cells: Vec<&'a str>,
    columns: &'a Columns,
}

impl<'a> Row<'a> {
    fn cell(&self, column: usize) -> &'a str {
        self.cells.get(column).map_or("", |cell| unguarded(cell))
    }

    /// The cell of a column that the file may lack, which is then empty.
    fn optional(&self, column: Option<usize>) -> &'a str {
        column.map_or("", |column| self.cell(column))
    }

    /// Whether the row repeats the header, as happens when files are concatenated.
    fn repeats_header(&self) -> bool {
        // Few rows pass the first test, which is the cheap one.
        let result = self.cell(self.columns.result);
        let heading = self.columns.heading(self.columns.result);
        let may_repeat = !heading.is_empty() && result.len() >= heading.len();
        let normalized = self.cells.iter().map(|cell| normalize(cell));
        may_repeat && normalized.eq(self.columns.headings.0.iter().map(String::as_str))
    }

    fn looks_like_game(&self) -> bool {
        let word = self.cell(self.columns.result);
        let names = self.columns.players.map(|column| self.cell(column));
        !names.contains(&"")
            && !word.is_empty()
            && self.columns.read_result(word, names).is_ok()
            && !self.repeats_header()
    }

    fn add_to(
        &self,
        log: &mut GameLog,
        run: Option<&RunSpec>,
        unmatched: &mut UnmatchedGames,
    ) -> Result<()> {
        let columns = self.columns;
        let Some(last) = self.cells.iter().rposition(|cell| !cell.is_empty()) else {
            return Ok(());
        };
        if last >= columns.width() || self.cells.len() <= columns.result {
            return Err(Error::input(format!(
                "this row has {} cells, but {} are expected",
                self.cells.len(),
                columns.width()
            ))
            .help("put quotes around a cell that holds the delimiter"));
        }
        let names = self.names(log)?;
        let ratings = if log.is_for_levels() { self.ratings()? } else { [0.0; 2] };
        if let Some(totals) = columns.totals {
            let results = self.totals(totals)?;
            let pairs = read_pairs(self.optional(columns.pentanomial), results);
            return log.add_totals(names, results, pairs, ratings);
        }

        let result = columns.read_result(self.cell(columns.result), names)?;
        let key = self.pair_key();
        if log.is_for_levels() && self.is_helped()? {
            log.leave_out(LeftOut::Helped, 1);
        } else if !self.is_counted(run, key)? {
            log.leave_out(LeftOut::NotCounted, 1);
        } else if let Some(game) = log.add_game(names, result, self.details(ratings))?
            && let Some(key) = key
        {
            let is_paired = unmatched.remove(&key).is_some_and(|other| log.pair_up(other, game));
            if !is_paired {
                unmatched.insert(key, game);
            }
        }
        Ok(())
    }

    fn names(&self, log: &GameLog) -> Result<[&'a str; 2]> {
        let [first, second] = self.columns.players.map(|column| self.cell(column));
        let is_level = |name: &str| log.levels.iter().any(|level| level == name);
        // An app has no name for someone who has not signed in.
        let is_against_level = self.columns.is_of_app || log.is_for_levels();
        if is_against_level && cells::is_missing_name(first) && !second.is_empty() {
            return Ok([if is_level(first) { first } else { "?" }, second]);
        }
        if is_level(first) && cells::is_missing_name(second) && !is_level(second) {
            return Ok([first, "?"]);
        }
        if first.is_empty() || second.is_empty() {
            return Err(
                Error::input("this row lacks a player's name").help("add it, or remove the row")
            );
        }
        Ok([first, second])
    }

    fn ratings(&self) -> Result<[f32; 2]> {
        let [first, second] = self.columns.ratings.map(|column| match column {
            Some(column) => cells::rating(self.cell(column)),
            None => Ok(0.0),
        });
        Ok([first?, second?])
    }

    fn pair_key(&self) -> Option<PairKey> {
        let [pairing, pair] = self.columns.pair?.map(|column| parse_count(self.cell(column)));
        Some(PairKey { pairing: pairing?, pair: pair? })
    }

    fn is_helped(&self) -> Result<bool> {
        let word = self.optional(self.columns.helped);
        if word.is_empty() {
            return Ok(false);
        }
        // The cell may also count the hints.
        let value = cells::truth(word).or_else(|| parse_count(word).map(|hints| hints > 0));
        match value {
            Some(is_helped) => Ok(is_helped),
            None if cells::is_missing(word) => Ok(false),
            None => Err(not_a_truth_value("helped", word)),
        }
    }

    fn is_counted(&self, run: Option<&RunSpec>, key: Option<PairKey>) -> Result<bool> {
        let Some(column) = self.columns.counted else { return Ok(true) };
        let word = self.cell(column);
        if cells::truth(word).ok_or_else(|| not_a_truth_value("counted", word))? {
            return Ok(true);
        }
        // Run folders of format 1 set `counted` to false whenever a pair's moves repeated, even if
        // the pair had its own seeds. Such a pair is independent evidence, so it is rated.
        let (Some(run), Some(key)) = (run, key) else { return Ok(false) };
        let pairing = (key.pairing as usize).wrapping_sub(1);
        Ok(pairing < run.pairings.len() && !run.opening_is_only_input(pairing))
    }

    fn details(&self, ratings: [f32; 2]) -> GameDetails {
        let columns = self.columns;
        if columns.marks.is_empty() {
            return GameDetails { ratings, ..GameDetails::default() };
        }
        let moves = self.optional(columns.moves);
        let time = cells::time(self.optional(columns.time));
        let has_time_of_day = match &time {
            Some(time) => time.has_time_of_day,
            // The order of such times is unknown, but they still tell games apart.
            None => self.optional(columns.time).matches(':').count() == 2,
        };
        let proof = if self.optional(columns.game_id).len() >= MIN_UNIQUE_ID {
            Proof::Anywhere
        } else if has_time_of_day || moves.len() >= MIN_TELLING_MOVES {
            Proof::AcrossFiles
        } else {
            Proof::Nowhere
        };
        let marks: Vec<&str> = columns.marks.iter().map(|&column| self.cell(column)).collect();
        // A column `moves` may hold only the number of moves.
        let has_moves = columns.opening.is_some() && !moves.is_empty() || moves.contains(' ');
        GameDetails {
            stamp: digest(marks),
            proof,
            moves: if has_moves {
                digest((self.optional(columns.opening), moves)) as u32
            } else {
                0
            },
            time: time.map(|time| time.order),
            ratings,
        }
    }

    /// The first player's losses, draws and wins.
    fn totals(&self, columns: TotalsColumns) -> Result<[u64; 3]> {
        Ok([
            read_total(self.cell(columns.losses))?,
            read_total(self.optional(columns.draws))?,
            read_total(self.cell(columns.wins))?,
        ])
    }
}

fn not_a_truth_value(heading: &str, word: &str) -> Error {
    Error::input(format!("`{heading}` cannot be `{word:.40}`")).help("write true or false")
}

fn read_total(cell: &str) -> Result<u64> {
    let count = parse_count(cell).or_else(|| cells::is_missing(cell).then_some(0));
    count.filter(|&count| count <= MAX_TOTAL).ok_or_else(|| {
        Error::input(format!("`{cell:.40}` is not a number of games"))
            .help("write a whole number, of up to a thousand million")
    })
}

/// The pentanomial in a cell, if it has one that is of the same games as `results`.
fn read_pairs(cell: &str, results: [u64; 3]) -> Option<Pentanomial> {
    let count = |word| parse_count(word).filter(|&count| count <= MAX_TOTAL);
    let counts: Vec<u64> = cell.split_whitespace().map(count).collect::<Option<_>>()?;
    let pairs: Pentanomial = counts.try_into().ok()?;

    let half_points = |counts: &[u64]| -> u64 {
        counts.iter().zip(0..).map(|(count, half_points)| count * half_points).sum()
    };
    let is_same = 2 * pairs.iter().sum::<u64>() == results.iter().sum::<u64>()
        && half_points(&pairs) == half_points(&results);
    is_same.then_some(pairs)
}
