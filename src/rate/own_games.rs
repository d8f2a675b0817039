//! What `rungs play` needs in order to write a `games.csv` that is rated as it means it.

use std::io::Cursor;
use std::ops::Range;
use std::path::Path;

use ::csv::StringRecord;

use super::columns::normalize;
use super::layout::{self, Layout};
use super::log::GameLog;
use super::{Input, finish, read_stream, sgf};
use crate::error::Result;
use crate::store::GAMES_CSV;
use crate::text::stream::Stream;

/// The header of a CSV file of games, however the file was saved.
pub struct CsvHeader {
    pub delimiter: u8,
    /// In lower case, without spaces or punctuation.
    pub headings: Vec<String>,
    /// The bytes of the header's line, without its end.
    pub line: Range<usize>,
}

impl CsvHeader {
    /// Finds the header below any titles and comments of `text`.
    pub fn find(text: &str) -> Result<Self> {
        let Layout { delimiter, columns, start, .. } = Layout::detect(text, None)?;
        let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
        Ok(Self { delimiter, headings: columns.headings.0, line: line_start..start })
    }

    /// The index of the column with this `heading`, in any letter case and spacing.
    pub fn column(&self, heading: &str) -> Option<usize> {
        let heading = normalize(heading);
        self.headings.iter().position(|other| *other == heading)
    }

    /// The rows below the header in `text`, without those that are commented out.
    pub fn rows<'a>(&self, text: &'a str) -> impl Iterator<Item = StringRecord> + use<'a> {
        let rows = layout::rows(&text[self.line.end..], self.delimiter).into_records().flatten();
        rows.filter(|row| !row.get(0).is_some_and(|first| first.trim_start().starts_with('#')))
    }
}

/// The games of people against `levels`, as they would be read from a file that holds `text`.
pub fn read_text(text: String, levels: &[String]) -> Result<GameLog> {
    let mut log = GameLog::new(levels, std::iter::empty());
    log.start_file(GAMES_CSV, Path::new(GAMES_CSV));
    let stream = Stream::new(GAMES_CSV.to_owned(), Box::new(Cursor::new(text)));
    read_stream(stream, &Input::default(), None, &mut sgf::Reader::default(), &mut log)?;
    finish(log)
}
