//! The rows of a CSV file, as programs, people and spreadsheets write them.

use std::collections::BTreeMap;

use ::csv::StringRecord;

use super::columns::{Columns, plain};
use super::layout::{Layout, cells, is_comment, rows};
use super::ledger::{Ledger, LeftOut};
use super::pairs::OpenPairs;
use super::result::is_any;
use crate::analysis::{Variety, Warning, few_distinct_games};
use crate::error::{Error, Result};
use crate::spec::RunSpec;
use crate::text::cell::unguarded;
use crate::text::number::parse_count;
use crate::text::span_of;

pub struct Reader<'a> {
    name: &'a str,
    chosen: Option<&'a [String; 3]>,
    layout: Option<Layout>,
    games: Games<'a>,
}

/// What the rows of one file have in common.
#[derive(Default)]
struct Games<'a> {
    /// The declaration of the run, if the file is its `games.csv`.
    run: Option<&'a RunSpec>,
    pairs: OpenPairs,
    /// For each two players, their names and how varied their games are.
    varieties: BTreeMap<[usize; 2], ([String; 2], Variety)>,
}

impl<'a> Reader<'a> {
    pub fn new(name: &'a str, chosen: Option<&'a [String; 3]>, run: Option<&'a RunSpec>) -> Self {
        Self { name, chosen, layout: None, games: Games { run, ..Games::default() } }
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
            } else if let Err(error) = enter(&row, columns, &mut self.games, ledger)
                && !is_header(&row, columns)
            {
                return Err(place(error));
            }
            done = end;
        }
        Ok(done)
    }

    pub fn finish(self, ledger: &mut Ledger) {
        self.games.pairs.finish(ledger);
        let varieties = self.games.varieties.values();
        ledger.warnings.extend(varieties.filter_map(|([a, b], it)| few_distinct_games([a, b], it)));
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

fn enter(row: &[&str], columns: &Columns, games: &mut Games, ledger: &mut Ledger) -> Result<()> {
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
    let number = |at: usize| parse_count(cell(at));
    let key = columns.pair.and_then(|[pairing, pair]| Some([number(pairing)?, number(pair)?]));
    match columns.counted.map(cell) {
        Some(word) if is_any(word, &["false", "0", "no"]) => {
            // Format 1 also marked pairs with fresh seeds whose moves repeated. Those count.
            let has_fresh_inputs = games.run.zip(key).is_some_and(|(run, [pairing, _])| {
                let at = (pairing as usize).wrapping_sub(1);
                at < run.pairings.len() && !run.opening_is_only_input(at)
            });
            if !has_fresh_inputs {
                ledger.leave_out(LeftOut::Repeated);
                return Ok(());
            }
        }
        Some(word) if !is_any(word, &["true", "1", "yes"]) => {
            return Err(Error::input(format!("`counted` cannot be `{word:.40}`"))
                .help("write true or false"));
        }
        _ => {}
    }
    let Some(game) = ledger.admit(names, result)? else { return Ok(()) };
    if let Some([opening, moves]) =
        columns.play.map(|it| it.map(cell)).filter(|it| !it[1].is_empty())
    {
        let [first, second] = game.players;
        let known = games.varieties.entry([first.min(second), first.max(second)]);
        let (_, variety) = known.or_insert_with(|| (names.map(String::from), Variety::default()));
        variety.add_game([names[0], opening, moves]);
    }
    match key {
        Some(key) => games.pairs.add(key, game, ledger),
        None => ledger.add_single(game),
    }
    Ok(())
}
