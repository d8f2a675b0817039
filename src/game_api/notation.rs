//! The notation that all games share: `POSITION moves MOVE...`, and books of such lines.

use std::ops::Range;

use crate::error::Result;
use crate::text::span_of;

/// The word for a game's usual start, wherever a position is read.
pub const START: &str = "startpos";

/// Takes each opening of a book, as `POSITION` or `POSITION moves MOVE...`, and may refuse it.
pub type AddOpening<'a> = &'a mut dyn FnMut(&str) -> Result<()>;

/// The lines of a book, without comments or blanks.
pub fn book_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(without_comment).filter(|line| !line.is_empty())
}

fn without_comment(line: &str) -> &str {
    let end = line.find('#').unwrap_or(line.len());
    line[..end].trim()
}

/// Hands `add` each line of a book that has one opening a line. Errors point into `text`.
pub fn read_book_lines(text: &str, add: AddOpening) -> Result<()> {
    for line in book_lines(text) {
        add(line).map_err(|error| error.inside(span_of(line, text)))?;
    }
    Ok(())
}

/// The position and the moves of `POSITION moves MOVE...`. Both are slices of `text`.
pub fn split_moves(text: &str) -> (&str, &str) {
    let keyword = find_moves_keyword(text).unwrap_or(text.len()..text.len());
    (text[..keyword.start].trim(), &text[keyword.end..])
}

/// `position`, which may have moves of its own already, followed by `moves`.
pub fn with_moves(position: &str, moves: &str) -> String {
    let moves = moves.trim();
    if moves.is_empty() {
        position.to_owned()
    } else if find_moves_keyword(position).is_some() {
        format!("{position} {moves}")
    } else {
        format!("{position} moves {moves}")
    }
}

/// The start of `opening`, up to `plies` of its moves.
pub fn cut(opening: &str, plies: u32) -> &str {
    let Some(keyword) = find_moves_keyword(opening) else {
        return opening;
    };
    let mut moves = opening[keyword.end..].split_whitespace();
    let Some(first_left_out) = moves.nth(plies as usize) else {
        return opening;
    };
    let end = if plies == 0 { keyword.start } else { span_of(first_left_out, opening).start };
    opening[..end].trim_end()
}

/// Where the word `moves` stands in `text`.
fn find_moves_keyword(text: &str) -> Option<Range<usize>> {
    let keyword = text.split_whitespace().find(|word| word.eq_ignore_ascii_case("moves"))?;
    Some(span_of(keyword, text))
}
