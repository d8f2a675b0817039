//! The rows of a CSV file, as programs, people and spreadsheets write them.

use std::collections::HashMap;
use std::ops::Range;

use ::csv::{ReaderBuilder, StringRecord};

use super::columns::{self, Columns, plain};
use super::ledger::{Game, Ledger, LeftOut};
use super::result::is_any;
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::text::cell::unguarded;
use crate::text::number::parse_count;
use crate::text::span_of;

/// How many lines of titles and notes may come before the header.
const MAX_PRELUDE: usize = 100;

/// How many games may wait for the other of their pair. Past this, they count alone.
const MAX_WAITING: usize = 1 << 19;

const DELIMITERS: [u8; 4] = *b",;\t|";

pub struct Reader<'a> {
    name: &'a str,
    chosen: Option<&'a [String; 3]>,
    layout: Option<(u8, Columns)>,
    /// By `pairing` and `pair`. It holds one game, unless the rows were sorted or filtered.
    waiting: HashMap<[u64; 2], Game>,
}

impl<'a> Reader<'a> {
    pub fn new(name: &'a str, chosen: Option<&'a [String; 3]>) -> Self {
        Self { name, chosen, layout: None, waiting: HashMap::new() }
    }

    /// Enters the games of `text`, and returns how much of it they took. If `more` follows, the last
    /// row waits for it.
    pub fn read(&mut self, text: &str, more: bool, ledger: &mut Ledger) -> Result<usize> {
        let mut done = 0;
        if self.layout.is_none() && !text.trim().is_empty() {
            done = self.find_layout(text, ledger)?;
        }
        let Some((delimiter, columns)) = &self.layout else { return Ok(text.len()) };
        let (start, mut record) = (done, StringRecord::new());
        let mut rows = rows(&text[start..], *delimiter);
        while rows.read_record(&mut record).unwrap_or(false) {
            let end = start + rows.position().byte() as usize;
            if more && end == text.len() {
                break;
            }
            let source = text[done..end].trim_matches('\n');
            let entered = check_quotes(source)
                .and_then(|()| enter(&cells(&record), columns, &mut self.waiting, ledger));
            if let Err(error) = entered
                && !is_filler(source, &cells(&record), columns)
            {
                return Err(error.at(span_of(source, text)));
            }
            done = end;
        }
        Ok(done)
    }

    /// Counts the games whose pair never came whole.
    pub fn finish(self, ledger: &mut Ledger) {
        self.waiting.into_values().for_each(|game| ledger.add_single(game));
    }

    /// Finds the delimiter and the columns, and returns where the games start.
    fn find_layout(&mut self, text: &str, ledger: &mut Ledger) -> Result<usize> {
        let lines = text.lines().filter(|line| !line.trim().is_empty()).take(MAX_PRELUDE);
        let search = |columns: fn(&[&str], Option<&[String; 3]>) -> Option<Columns>| {
            lines.clone().find_map(|line| {
                DELIMITERS.into_iter().find_map(|delimiter| {
                    let record = rows(line, delimiter).records().next()?.ok()?;
                    Some((span_of(line, text), delimiter, columns(&cells(&record), self.chosen)?))
                })
            })
        };
        let first_game = search(Columns::unnamed);
        let comes_first = |line: &Range<usize>| {
            first_game.as_ref().is_none_or(|(game, ..)| line.start <= game.start)
        };
        let header = search(Columns::named).filter(|(line, ..)| comes_first(line));
        let is_header = header.is_some();
        let Some((line, delimiter, mut columns)) = header.or(first_game) else {
            let widest = lines.take(10).min_by_key(|line| {
                usize::MAX - line.bytes().filter(|byte| DELIMITERS.contains(byte)).count()
            });
            let message = match self.chosen {
                Some(chosen) => format!("no line has the columns `{}`", chosen.join("`, `")),
                None => "cannot tell which columns hold the two names and the result".to_owned(),
            };
            let error = Error::input(message).help(columns::HELP);
            return Err(error.at(widest.map_or(0..0, |line| span_of(line, text))));
        };
        if is_header {
            columns.check().map_err(|error| error.at(line.clone()))?;
        }
        let above = text[..line.start].lines().rfind(|line| !is_comment(line.trim()));
        if let Some(above) = above.filter(|_| !is_header)
            && let Some(Ok(header)) = rows(above, delimiter).records().next()
            && header.len() >= columns.headings.len()
        {
            columns = Columns::under(&cells(&header), columns.players, columns.result);
        }
        let [first, second] = columns.players.map(|at| &*columns.headings[at]);
        let doubt = match above {
            Some(above) if !is_header => Some(format!(
                "`{above:.60}` was taken for a header, and each result as that of the player in \
                 column {}. If that is wrong, correct the line or use --columns.",
                columns.players[0] + 1,
            )),
            _ if self.chosen.is_none()
                && [first, second] == ["white", "black"]
                && columns.players[1] < columns.players[0] =>
            {
                Some(format!(
                    "1-0 was read as a win for `white`, though `black` comes first. If Black has \
                     the first seat, add --columns black,white,{}.",
                    columns.headings[columns.result],
                ))
            }
            _ => None,
        };
        let warning = |doubt| Warning {
            code: "guessed-columns",
            message: format!("In {}, {doubt}", self.name),
        };
        ledger.warnings.extend(doubt.map(warning));
        self.layout = Some((delimiter, columns));
        Ok(if is_header { line.end } else { line.start })
    }
}

fn rows(text: &str, delimiter: u8) -> ::csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// A row's cells without stray spaces.
fn cells(record: &StringRecord) -> Vec<&str> {
    fn tidy(cell: &str) -> &str {
        let text = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        // After a space, the parser leaves the quotes on.
        let quoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        quoted.filter(|_| !cell.starts_with('"')).map_or(text, str::trim)
    }
    let mut cells = Vec::with_capacity(record.len());
    cells.extend(record.iter().map(tidy));
    cells
}

/// A quote that is never closed would swallow the rows below it.
fn check_quotes(source: &str) -> Result<()> {
    if source.contains('\n') && source.matches('"').count() % 2 == 1 {
        return Err(Error::input("a quote in this row is never closed")
            .help("close it, and write a quote inside a quoted cell twice"));
    }
    Ok(())
}

fn is_comment(source: &str) -> bool {
    source.is_empty() || source.starts_with('#') || source.starts_with("sep=")
}

/// Whether a row that is no game is harmless: a comment, or the header again where files were joined.
fn is_filler(source: &str, row: &[&str], columns: &Columns) -> bool {
    (is_comment(source.trim()) && !source.contains('\n'))
        || row.iter().map(|cell| plain(cell)).eq(columns.headings.iter().cloned())
}

fn enter(
    row: &[&str],
    columns: &Columns,
    waiting: &mut HashMap<[u64; 2], Game>,
    ledger: &mut Ledger,
) -> Result<()> {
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
    let Some(key) =
        columns.pair.and_then(|[pairing, pair]| Some([number(pairing)?, number(pair)?]))
    else {
        ledger.add_single(game);
        return Ok(());
    };
    match waiting.remove(&key) {
        Some(other) if other.players == [game.players[1], game.players[0]] => {
            ledger.add_pair(other, game);
        }
        other => {
            other.into_iter().for_each(|other| ledger.add_single(other));
            if waiting.len() < MAX_WAITING {
                waiting.insert(key, game);
            } else {
                ledger.add_single(game);
            }
        }
    }
    Ok(())
}
