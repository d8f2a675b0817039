//! The rows of a CSV file, as programs, people and spreadsheets write them.

use ::csv::StringRecord;

use super::columns::{Columns, plain};
use super::layout::{Layout, cells, is_comment, rows};
use super::ledger::{Ledger, LeftOut};
use super::pairs::Pairs;
use super::result::is_any;
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::text::cell::unguarded;
use crate::text::number::parse_count;
use crate::text::span_of;

pub struct Reader<'a> {
    name: &'a str,
    chosen: Option<&'a [String; 3]>,
    layout: Option<Layout>,
    pairs: Pairs,
}

impl<'a> Reader<'a> {
    pub fn new(name: &'a str, chosen: Option<&'a [String; 3]>) -> Self {
        Self { name, chosen, layout: None, pairs: Pairs::default() }
    }

    /// Enters the games of `text`, and returns how much of it they took. If `more` follows, the
    /// last row waits for it.
    pub fn read(&mut self, text: &str, more: bool, ledger: &mut Ledger) -> Result<usize> {
        let mut done = 0;
        if self.layout.is_none() && !text.trim().is_empty() {
            let layout = self.layout.insert(Layout::find(text, self.chosen)?);
            ledger.warnings.extend(layout.doubt.iter().map(|doubt| Warning {
                code: "guessed-columns",
                message: format!("In {}, {doubt}", self.name),
            }));
            done = layout.start;
        }
        let Some(Layout { delimiter, columns, .. }) = &self.layout else { return Ok(text.len()) };
        let (start, mut record) = (done, StringRecord::new());
        let mut rows = rows(&text[start..], *delimiter);
        while rows.read_record(&mut record).unwrap_or(false) {
            let end = start + rows.position().byte() as usize;
            if more && end == text.len() {
                break;
            }
            let (source, row) = (text[done..end].trim_matches('\n'), cells(&record));
            let place = |error: Error| error.at(span_of(source, text));
            check_quotes(source).map_err(place)?;
            if is_comment(source) && !source.contains('\n') {
                pass_comment(&row, columns, ledger);
            } else if let Err(error) = enter(&row, columns, &mut self.pairs, ledger)
                && !is_header(&row, columns)
            {
                return Err(place(error));
            }
            done = end;
        }
        Ok(done)
    }

    pub fn finish(self, ledger: &mut Ledger) {
        self.pairs.finish(ledger);
    }
}

/// A quote that is never closed would swallow the rows below it.
fn check_quotes(source: &str) -> Result<()> {
    if source.contains('\n') && source.matches('"').count() % 2 == 1 {
        return Err(Error::input("a quote in this row is never closed")
            .help("close it, and write a quote inside a quoted cell twice"));
    }
    Ok(())
}

/// Whether a row is the header again, as it is where files were joined.
fn is_header(row: &[&str], columns: &Columns) -> bool {
    row.iter().map(|cell| plain(cell)).eq(columns.headings.iter().cloned())
}

/// Counts a comment that would be a game, since it may be one whose first name starts with `#`.
fn pass_comment(row: &[&str], columns: &Columns, ledger: &mut Ledger) {
    let word = row.get(columns.result).filter(|word| !word.is_empty());
    let names = columns.players.map(|at| row.get(at).copied().unwrap_or_default());
    if !names.contains(&"")
        && word.is_some_and(|word| columns.read_result(word, names).is_ok())
        && !is_header(row, columns)
    {
        ledger.leave_out(LeftOut::Commented);
    }
}

fn enter(row: &[&str], columns: &Columns, pairs: &mut Pairs, ledger: &mut Ledger) -> Result<()> {
    let cell = |at: usize| row.get(at).map_or("", |cell| unguarded(cell));
    let names = columns.players.map(cell);
    let Some(last) = row.iter().rposition(|cell| !cell.is_empty()) else { return Ok(()) };
    if last >= columns.headings.len() || row.len() <= columns.result {
        let (found, due) = (row.len(), columns.headings.len());
        return Err(Error::input(format!("this row has {found} cells, where {due} are due"))
            .help("put quotes around a cell that holds the delimiter"));
    }
    if names.contains(&"") {
        return Err(
            Error::input("this row lacks a player's name").help("add it, or remove the row")
        );
    }
    let result = columns.read_result(cell(columns.result), names)?;
    match columns.counted.map(cell) {
        Some(word) if is_any(word, &["false", "0", "no"]) => {
            ledger.leave_out(LeftOut::Repeated);
            return Ok(());
        }
        Some(word) if !is_any(word, &["true", "1", "yes"]) => {
            return Err(Error::input(format!("`counted` cannot be `{word:.40}`"))
                .help("write true or false"));
        }
        _ => {}
    }
    let Some(game) = ledger.admit(names, result)? else { return Ok(()) };
    let number = |at: usize| parse_count(cell(at));
    match columns.pair.and_then(|[pairing, pair]| Some([number(pairing)?, number(pair)?])) {
        Some(key) => pairs.add(key, game, ledger),
        None => ledger.add_single(game),
    }
    Ok(())
}
