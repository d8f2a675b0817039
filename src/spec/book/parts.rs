//! Reads a large book of EPD or PGN a part at a time, so that its text is never in memory whole.

use std::path::Path;

use crate::error::{Error, Result};
use crate::game_api::{RecordFormat, Referee};
use crate::games::pgn;
use crate::text::file;
use crate::text::stream::Stream;

/// A part ends at the first chance after this many bytes.
const PART_BYTES: usize = 1 << 20;

/// Some whole openings of a book, or all of them.
pub struct Part<'a> {
    pub text: String,
    path: &'a Path,
    lines_before: usize,
}

impl Part<'_> {
    /// Turns an error's span in this part into a place in the file.
    pub fn locate(&self, error: Error) -> Error {
        error.within(self.path.display(), &self.text).offset_lines(self.lines_before)
    }
}

/// Hands `read` the parts of the book at `path`, in order, up to its first error.
pub fn read(
    path: &Path,
    referee: &dyn Referee,
    mut read: impl FnMut(&mut Part) -> Result<()>,
) -> Result<()> {
    let mut part = Part { text: String::new(), path, lines_before: 0 };
    if size_if_read_in_parts(path, referee).is_none() {
        part.text = file::read(path, file::BOOK_MIB)?;
        return read(&mut part);
    }

    let mut is_pgn = None;
    // The errors of `read` have their place already, so they are kept apart from the stream's.
    let mut outcome = Ok(());
    Stream::open(path)?.scan(|window, _| {
        if outcome.is_err() {
            return Ok(window.len());
        }
        let mut rest = window;
        if part.text.len() >= PART_BYTES {
            let is_pgn = *is_pgn.get_or_insert_with(|| pgn::is_pgn(&part.text));
            if let Some(start) = next_opening(window, is_pgn) {
                part.text.push_str(&window[..start]);
                rest = &window[start..];
                outcome = read(&mut part);
                part.lines_before += memchr::memchr_iter(b'\n', part.text.as_bytes()).count();
                part.text.clear();
            }
        }
        part.text.try_reserve(rest.len()).map_err(|_| Error::no_memory())?;
        part.text.push_str(rest);
        Ok(window.len())
    })?;
    outcome?;
    read(&mut part)
}

/// The size of the file if it is large, but within the limit, and of a game whose books are EPD or PGN.
pub fn size_if_read_in_parts(path: &Path, referee: &dyn Referee) -> Option<usize> {
    let bytes = path.metadata().map_or(0, |metadata| metadata.len());
    let has_pgn = matches!(
        referee.record_format(),
        Some(RecordFormat::Pgn | RecordFormat::PgnVariant(_) | RecordFormat::XiangqiPgn)
    );
    let is_large = (PART_BYTES as u64..=file::BOOK_MIB << 20).contains(&bytes);
    (is_large && has_pgn && !referee.is_outside()).then_some(bytes as usize)
}

/// A place in `text`, which may begin anywhere in a book, at which an opening is sure to begin. In PGN
/// that is a tag after a result.
fn next_opening(text: &str, is_pgn: bool) -> Option<usize> {
    if !is_pgn {
        return Some(text.find('\n')? + 1);
    }
    text.match_indices("\n[").map(|(line_end, _)| line_end + 1).find(|&start| {
        let last_word = text[..start].split_whitespace().next_back();
        let line = text[start..].lines().next().unwrap_or_default();
        matches!(last_word, Some("*" | "1-0" | "0-1" | "1/2-1/2")) && pgn::has_tags(line)
    })
}
