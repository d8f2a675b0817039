//! Reads games from the rows of a CSV file, whether a program, a person or a spreadsheet wrote it.

use std::collections::BTreeMap;

use ::csv::StringRecord;

use super::columns::{Columns, normalize};
use super::layout::{Layout, cells, is_comment, rows};
use super::pairs::UnmatchedGames;
use super::result::is_one_of;
use super::results_table::{LeftOut, ResultsTable};
use crate::analysis::{Variety, Warning, few_distinct_games};
use crate::error::{Error, Result};
use crate::spec::RunSpec;
use crate::stats::Pentanomial;
use crate::text::cell::unguarded;
use crate::text::number::parse_count;
use crate::text::{composed, span_of};

/// The most wins, draws or losses in one row of totals.
const MAX_TOTAL: u64 = 1_000_000_000;

pub struct Reader<'a> {
    name: &'a str,
    chosen: Option<&'a [String; 3]>,
    layout: Option<Layout>,
    state: FileState<'a>,
}

/// The state that is carried from one row of a file to the next.
#[derive(Default)]
struct FileState<'a> {
    /// The spec of the run, if the file is a run's `games.csv`.
    run: Option<&'a RunSpec>,
    pairs: UnmatchedGames,
    /// For each pairing, the players' names and a measure of how many of their games are distinct.
    varieties: BTreeMap<[usize; 2], ([String; 2], Variety)>,
}

impl<'a> Reader<'a> {
    pub fn new(name: &'a str, chosen: Option<&'a [String; 3]>, run: Option<&'a RunSpec>) -> Self {
        Self { name, chosen, layout: None, state: FileState { run, ..FileState::default() } }
    }

    /// Adds the games in `text` to `table`, and returns how many bytes it consumed. If `more` text
    /// follows, the last row may be incomplete and is left for the next call.
    pub fn read(&mut self, text: &str, more: bool, table: &mut ResultsTable) -> Result<usize> {
        let mut consumed = 0;
        if self.layout.is_none() && !text.trim().is_empty() {
            let layout = self.layout.insert(Layout::detect(text, self.chosen)?);
            table.warnings.extend(layout.guess_warning.iter().map(|guess_warning| Warning {
                code: "guessed-columns",
                message: format!("In {}, {guess_warning}", self.name),
            }));
            consumed = layout.start;
        }
        let Some(Layout { delimiter, columns, .. }) = &self.layout else { return Ok(text.len()) };
        let (start, mut record) = (consumed, StringRecord::new());
        let mut rows = rows(&text[start..], *delimiter);
        while rows.read_record(&mut record).unwrap_or(false) {
            let end = start + rows.position().byte() as usize;
            if more && end == text.len() {
                break;
            }
            let (source, row) = (text[consumed..end].trim_matches('\n'), cells(&record));
            let place = |error: Error| error.at(span_of(source, text));
            check_quotes(source).map_err(place)?;
            if is_comment(source) && !source.contains('\n') {
                count_commented_game(&row, columns, table);
            } else if let Err(error) = add_row(&row, columns, &mut self.state, table)
                && !is_header(&row, columns)
            {
                return Err(place(error));
            }
            consumed = end;
        }
        Ok(consumed)
    }

    pub fn finish(self, table: &mut ResultsTable) {
        self.state.pairs.finish(table);
        let varieties = self.state.varieties.values();
        table.warnings.extend(varieties.filter_map(|([a, b], it)| few_distinct_games([a, b], it)));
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

/// Whether a row repeats the header, as happens when files are concatenated.
fn is_header(row: &[&str], columns: &Columns) -> bool {
    row.iter().map(|cell| normalize(cell)).eq(columns.headings.iter().cloned())
}

/// Counts a comment line as left out if it also parses as a game, because it may be a game whose
/// first player's name starts with `#`.
fn count_commented_game(row: &[&str], columns: &Columns, table: &mut ResultsTable) {
    let word = row.get(columns.result).filter(|word| !word.is_empty());
    let names = columns.players.map(|at| row.get(at).copied().unwrap_or_default());
    if !names.contains(&"")
        && word.is_some_and(|word| columns.read_result(word, names).is_ok())
        && !is_header(row, columns)
    {
        table.leave_out(LeftOut::Commented);
    }
}

fn add_row(
    row: &[&str],
    columns: &Columns,
    state: &mut FileState,
    table: &mut ResultsTable,
) -> Result<()> {
    let cell = |at: usize| row.get(at).map_or("", |cell| unguarded(cell));
    let names = columns.players.map(cell);
    let Some(last) = row.iter().rposition(|cell| !cell.is_empty()) else { return Ok(()) };
    if last >= columns.headings.len() || row.len() <= columns.result {
        let (found, expected) = (row.len(), columns.headings.len());
        return Err(Error::input(format!(
            "this row has {found} cells, but {expected} are expected"
        ))
        .help("put quotes around a cell that holds the delimiter"));
    }
    if names.contains(&"") {
        return Err(
            Error::input("this row lacks a player's name").help("add it, or remove the row")
        );
    }
    if let Some(totals) = columns.totals {
        let results = read_totals(totals.map(|at| at.map_or("", cell)))?;
        let pairs = columns.pentanomial.and_then(|at| read_pairs(cell(at), results));
        table.add_totals(names, results, pairs)?;
        let players = names.map(|name| table.player_indices.get(&*composed(name)).copied());
        return state_ratings(players, row, columns, table);
    }
    let result = columns.read_result(cell(columns.result), names)?;
    if table.is_for_levels
        && columns.helped.is_some_and(|at| is_one_of(cell(at), &["true", "1", "yes"]))
    {
        table.leave_out(LeftOut::Helped);
        return Ok(());
    }
    let number = |at: usize| parse_count(cell(at));
    let key = columns.pair.and_then(|[pairing, pair]| Some([number(pairing)?, number(pair)?]));
    match columns.counted.map(cell) {
        Some(word) if is_one_of(word, &["false", "0", "no"]) => {
            // Run folders of format 1 set `counted` to false whenever a pair's moves repeated, even
            // if the pair had its own seeds. Such a pair is independent evidence, so it is rated.
            let has_fresh_inputs = state.run.zip(key).is_some_and(|(run, [pairing, _])| {
                let at = (pairing as usize).wrapping_sub(1);
                at < run.pairings.len() && !run.opening_is_only_input(at)
            });
            if !has_fresh_inputs {
                table.leave_out(LeftOut::Repeated);
                return Ok(());
            }
        }
        Some(word) if !is_one_of(word, &["true", "1", "yes"]) => {
            return Err(Error::input(format!("`counted` cannot be `{word:.40}`"))
                .help("write true or false"));
        }
        _ => {}
    }
    let Some(game) = table.register_game(names, result)? else { return Ok(()) };
    state_ratings(game.players.map(Some), row, columns, table)?;
    if let Some([opening, moves]) =
        columns.game_text.map(|it| it.map(cell)).filter(|it| !it[1].is_empty())
    {
        let [first, second] = game.players;
        let known = state.varieties.entry([first.min(second), first.max(second)]);
        let (_, variety) = known.or_insert_with(|| (names.map(String::from), Variety::default()));
        variety.add_game([names[0], opening, moves]);
    }
    match key {
        Some(key) => state.pairs.add(key, game, table),
        None => table.add_single(game),
    }
    Ok(())
}

fn state_ratings(
    players: [Option<usize>; 2],
    row: &[&str],
    columns: &Columns,
    table: &mut ResultsTable,
) -> Result<()> {
    for (player, column) in players.into_iter().zip(columns.ratings) {
        if table.is_for_levels
            && let Some((player, text)) = player.zip(column.and_then(|at| row.get(at)))
        {
            table.state_rating(player, text)?;
        }
    }
    Ok(())
}

fn read_totals(cells: [&str; 3]) -> Result<[u64; 3]> {
    let [losses, draws, wins] = cells.map(|cell| {
        let count = if cell.is_empty() { Some(0) } else { parse_count(cell) };
        count.filter(|&count| count <= MAX_TOTAL).ok_or_else(|| {
            Error::input(format!("`{cell:.40}` is not a number of games"))
                .help("write a whole number, of up to a thousand million")
        })
    });
    Ok([losses?, draws?, wins?])
}

/// The pentanomial in a cell, if it has one that is of the same games as `results`.
fn read_pairs(cell: &str, results: [u64; 3]) -> Option<Pentanomial> {
    let counts =
        cell.split_whitespace().map(|word| parse_count(word).filter(|&it| it <= MAX_TOTAL));
    let pairs: Pentanomial = counts.collect::<Option<Vec<_>>>()?.try_into().ok()?;
    let half_points =
        |counts: &[u64]| counts.iter().zip(0..).map(|(count, at)| count * at).sum::<u64>();
    let is_same = crate::stats::games(&pairs) == results.iter().sum::<u64>()
        && half_points(&pairs) == half_points(&results);
    is_same.then_some(pairs)
}
