//! How a CSV file is laid out: its delimiter, its columns and where its games start.

use std::cmp::Reverse;

use ::csv::{Reader, ReaderBuilder, StringRecord};

use super::columns::{self, Columns};
use crate::error::{Error, Result};
use crate::option::COLUMNS;
use crate::text::span_of;

/// How many lines of titles and notes may come before the header.
const MAX_PRELUDE: usize = 100;

const DELIMITERS: [u8; 4] = *b",;\t|";

pub struct Layout {
    pub delimiter: u8,
    pub columns: Columns,
    /// The byte offset at which the games start.
    pub start: usize,
    /// A warning about anything that was guessed. It is worded to follow "In FILE, ".
    pub guess_warning: Option<String>,
}

impl Layout {
    /// Detects the layout from the first line that is either a known header or clearly a game.
    /// `chosen` are the columns that the user has named.
    pub fn detect(text: &str, chosen: Option<&[String; 3]>) -> Result<Self> {
        for line in filled_lines(text).take(MAX_PRELUDE) {
            let place = span_of(line, text);
            for delimiter in DELIMITERS {
                if !line.contains(char::from(delimiter)) {
                    continue;
                }
                let record = split(line, delimiter);
                let row = cells(&record);
                columns::check_seats(&row).map_err(|error| error.at(place.clone()))?;

                if let Some(columns) = Columns::from_header(&row, chosen) {
                    columns.check().map_err(|error| error.at(place.clone()))?;
                    let guess_warning = columns.guess_warning().filter(|_| chosen.is_none());
                    return Ok(Self { delimiter, columns, start: place.end, guess_warning });
                }
                if !is_comment(line)
                    && let Some(columns) = Columns::from_game_row(&row, chosen)
                {
                    let prelude = &text[..place.start];
                    check_prelude(prelude, delimiter)?;
                    return Ok(Self::without_known_header(prelude, delimiter, columns));
                }
            }
        }
        Err(no_columns_found(text, chosen))
    }

    /// The layout of a file with no known header. The last line of `prelude`, the text above the
    /// first game, is assumed to be an unknown header.
    fn without_known_header(prelude: &str, delimiter: u8, mut columns: Columns) -> Self {
        let above = prelude.lines().rfind(|line| !is_comment(line));
        let header = split(above.unwrap_or_default(), delimiter);
        if header.len() >= columns.width() {
            columns = Columns::new(&cells(&header), columns.players, columns.result);
        }
        let guess_warning = above.map(|above| {
            format!(
                "`{:.60}` was taken for a header, and each result was read as the score of the \
                 player in column {}. If that is wrong, correct the line or use {COLUMNS}.",
                above.replace(char::is_control, " "),
                columns.players[0] + 1,
            )
        });
        Self { delimiter, columns, start: prelude.len(), guess_warning }
    }
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty())
}

/// The error for a file with no line that is a header or a game. It points at the early line with
/// the most cells.
fn no_columns_found(text: &str, chosen: Option<&[String; 3]>) -> Error {
    let message = match chosen {
        Some(chosen) => format!("no line has the columns `{}`", chosen.join("`, `")),
        None => "cannot tell which columns hold the two names and the result".to_owned(),
    };
    let width = |line: &str| line.bytes().filter(|byte| DELIMITERS.contains(byte)).count();
    let widest = filled_lines(text).take(10).min_by_key(|line| Reverse(width(line)));
    let place = widest.map_or(0..0, |line| span_of(line, text));
    Error::input(message).help(columns::help()).at(place)
}

/// Rejects a prelude with several rows of cells. One such row may be an unknown header, but several
/// are more likely to be malformed games.
fn check_prelude(prelude: &str, delimiter: u8) -> Result<()> {
    let is_row = |line: &&str| {
        let record = split(line, delimiter);
        let filled_cells = cells(&record).iter().filter(|cell| !cell.is_empty()).count();
        !is_comment(line) && filled_cells >= 3
    };
    let rows: Vec<&str> = prelude.lines().filter(is_row).collect();
    if rows.len() > 1 {
        return Err(Error::input("this row is neither a known header nor a game like those below")
            .help(format!("correct it, put `#` before it, or {}", columns::help()))
            .at(span_of(rows[0], prelude)));
    }
    Ok(())
}

pub fn rows(text: &str, delimiter: u8) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

fn split(line: &str, delimiter: u8) -> StringRecord {
    rows(line, delimiter).into_records().flatten().next().unwrap_or_default()
}

/// A row's cells, with surrounding whitespace trimmed.
pub fn cells(record: &StringRecord) -> Vec<&str> {
    record.iter().map(trim_cell).collect()
}

fn trim_cell(cell: &str) -> &str {
    let text = cell.trim();
    // The CSV parser does not remove quotes if a space comes before the opening one.
    match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        Some(quoted) if !cell.starts_with('"') => quoted.trim(),
        _ => text,
    }
}

/// Whether a line is blank, a `#` comment, or Excel's `sep=` line.
pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with('#') || line.starts_with("sep=")
}
