//! How a CSV file is laid out: its delimiter, its columns and where its games start.

use ::csv::{Reader, ReaderBuilder, StringRecord};

use super::columns::{self, Columns};
use crate::error::{Error, Result};
use crate::option::COLUMNS;
use crate::text::span_of;

/// How many lines of titles and notes may come before the header.
const MAX_PRELUDE: usize = 100;

const DELIMITERS: [u8; 4] = *b",;\t|";

type Chosen<'a> = Option<&'a [String; 3]>;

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
    pub fn detect(text: &str, chosen: Chosen) -> Result<Self> {
        let lines = text.lines().filter(|line| !line.trim().is_empty()).take(MAX_PRELUDE);
        for line in lines.clone() {
            let place = span_of(line, text);
            for delimiter in DELIMITERS.into_iter().filter(|&at| line.contains(char::from(at))) {
                let record = split(line, delimiter);
                if let Some(columns) = Columns::from_header(&cells(&record), chosen) {
                    columns.check().map_err(|error| error.at(place.clone()))?;
                    let guess_warning = columns.guess_warning().filter(|_| chosen.is_none());
                    return Ok(Self { delimiter, columns, start: place.end, guess_warning });
                }
                let columns = Columns::from_game_row(&cells(&record), chosen);
                if let Some(columns) = columns.filter(|_| !is_comment(line)) {
                    let prelude = &text[..place.start];
                    check_prelude(prelude, delimiter)?;
                    return Ok(Self::without_known_header(prelude, delimiter, columns));
                }
            }
        }
        let message = match chosen {
            Some(chosen) => format!("no line has the columns `{}`", chosen.join("`, `")),
            None => "cannot tell which columns hold the two names and the result".to_owned(),
        };
        let width = |line: &str| line.bytes().filter(|byte| DELIMITERS.contains(byte)).count();
        let widest = lines.take(10).min_by_key(|line| usize::MAX - width(line));
        let place = widest.map_or(0..0, |line| span_of(line, text));
        Err(Error::input(message).help(columns::help()).at(place))
    }

    /// The layout of a file with no known header. The last line of `prelude`, the text above the
    /// first game, is assumed to be an unknown header.
    fn without_known_header(prelude: &str, delimiter: u8, mut columns: Columns) -> Self {
        let above = prelude.lines().rfind(|line| !is_comment(line));
        let header = split(above.unwrap_or_default(), delimiter);
        if header.len() >= columns.headings.len() {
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

/// Rejects a prelude with several rows of cells. One such row may be an unknown header, but several
/// are more likely to be malformed games.
fn check_prelude(prelude: &str, delimiter: u8) -> Result<()> {
    let is_row = |line: &&str| {
        !is_comment(line)
            && cells(&split(line, delimiter)).iter().filter(|cell| !cell.is_empty()).count() >= 3
    };
    match prelude.lines().filter(is_row).collect::<Vec<_>>()[..] {
        [first, _, ..] => {
            Err(Error::input("this row is neither a known header nor a game like those below")
                .help(format!("correct it, put `#` before it, or {}", columns::help()))
                .at(span_of(first, prelude)))
        }
        _ => Ok(()),
    }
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
    fn trim_cell(cell: &str) -> &str {
        let text = cell.trim();
        // The CSV parser does not remove quotes if a space comes before the opening one.
        let quoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        quoted.filter(|_| !cell.starts_with('"')).map_or(text, str::trim)
    }
    record.iter().map(trim_cell).collect()
}

/// Whether a line is blank, a `#` comment, or Excel's `sep=` line.
pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with('#') || line.starts_with("sep=")
}
