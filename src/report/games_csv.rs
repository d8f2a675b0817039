//! `games.csv`: a row a game, by pairing and then by pair.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{self, Write};

use serde::Serialize;

use super::entries::Entry;
use super::spool::Spool;
use crate::arena::Winner;
use crate::error::{Error, Result};
use crate::spec::{RunSpec, Seating};
use crate::store::{Folder, GAMES_CSV};
use crate::text::cell::{cell, file_start};

const HEADER: &str = "pairing,pair,game,first,second,first_nodes,second_nodes,first_nodes_used,\
                      second_nodes_used,opening,seed,winner,termination,plies,counted,moves";

/// The row of a game with two seats. Each array has the first seat, and then the second.
#[derive(Serialize)]
struct Row<'a> {
    pairing: usize,
    pair: u64,
    game: u64,
    names: [Cow<'a, str>; 2],
    nodes: [Option<u64>; 2],
    nodes_used: [Option<u64>; 2],
    opening: Cow<'a, str>,
    seed: u64,
    winner: Winner,
    termination: Cow<'a, str>,
    plies: Option<u32>,
    counted: bool,
    moves: Cow<'a, str>,
    /// Empty unless the run has `seats`.
    scores: &'a [f64],
}

/// The row of a game with other than two seats.
#[derive(Serialize)]
struct TableRow<'a> {
    pairing: usize,
    pair: u64,
    game: u64,
    names: Vec<Cow<'a, str>>,
    scores: &'a [f64],
    nodes_used: &'a [Option<u64>],
    seed: u64,
    termination: Cow<'a, str>,
    plies: Option<u32>,
    moves: Cow<'a, str>,
}

fn header(spec: &RunSpec) -> String {
    // A run that does not set `seats` has no columns by seat.
    let seats = spec.declared_seating().map_or(0, Seating::seats);
    let columns_by_seat =
        |name: &str| -> String { (0..seats).map(|seat| format!(",{name}_{seat}")).collect() };
    let names = columns_by_seat("player");
    let scores = columns_by_seat("score");
    let nodes = columns_by_seat("nodes_used");
    match seats {
        0 | 2 => format!("{HEADER}{scores}\n"),
        _ => format!("pairing,pair,game{names}{scores}{nodes},seed,termination,plies,moves\n"),
    }
}

/// Sends one CSV writer's rows to whichever stream of a spool is current.
struct SpoolWriter {
    spool: Spool,
    stream: Cell<usize>,
}

impl Write for SpoolWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.spool.append(self.stream.get(), bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct GamesCsv<'a> {
    folder: &'a Folder,
    spec: &'a RunSpec,
    writer: csv::Writer<SpoolWriter>,
}

impl<'a> GamesCsv<'a> {
    pub fn new(folder: &'a Folder, spec: &'a RunSpec) -> Result<Self> {
        let spool = Spool::new(folder.path(), spec.pairings.len());
        let spool = spool.map_err(|cause| unwritable(folder, &cause))?;
        let spool_writer = SpoolWriter { spool, stream: Cell::new(0) };
        let writer = csv::WriterBuilder::new().has_headers(false).from_writer(spool_writer);
        Ok(Self { folder, spec, writer })
    }

    pub fn add(&mut self, entry: &Entry) -> Result<()> {
        self.write_rows(entry).map_err(|cause| unwritable(self.folder, &cause))
    }

    fn write_rows(&mut self, entry: &Entry) -> io::Result<()> {
        self.writer.get_ref().stream.set(entry.record.pairing);
        for game in 0..entry.record.games.len() {
            if self.spec.seating().seats() == 2 {
                self.writer.serialize(row(self.spec, entry, game))?;
            } else {
                self.writer.serialize(table_row(self.spec, entry, game))?;
            }
        }
        // The rows must reach the spool before the next entry changes its stream.
        self.writer.flush()
    }

    pub fn finish(self) -> Result<()> {
        self.folder.replace(GAMES_CSV, |out| {
            out.write_all(file_start(self.spec.players.iter().map(|player| &*player.name)))?;
            out.write_all(header(self.spec).as_bytes())?;
            let spool_writer = self.writer.into_inner().map_err(|error| error.into_error())?;
            spool_writer.spool.drain(out)
        })
    }
}

fn unwritable(folder: &Folder, cause: &io::Error) -> Error {
    Error::unwritable(&folder.path().join(GAMES_CSV), cause)
}

fn row<'a>(spec: &'a RunSpec, entry: &'a Entry, game: usize) -> Row<'a> {
    let record = &entry.record;
    let players = spec.pairings[record.pairing].seated(game).map(|at| &spec.players[at]);
    let played = &record.games[game];
    Row {
        pairing: record.pairing + 1,
        pair: record.pair + 1,
        game: entry.number + game as u64,
        names: players.map(|player| cell(&player.name)),
        nodes: players.map(|player| player.strength.limits.nodes),
        nodes_used: [0, 1].map(|seat| played.nodes_used[seat]),
        opening: cell(&record.opening),
        seed: record.seed,
        winner: played.winner(),
        termination: cell(played.termination.as_str()),
        plies: played.plies,
        counted: entry.counted,
        moves: cell(&played.moves),
        scores: if spec.declared_seating().is_some() { &played.scores.0 } else { &[] },
    }
}

fn table_row<'a>(
    spec: &'a RunSpec,
    Entry { record, number, .. }: &'a Entry,
    game: usize,
) -> TableRow<'a> {
    let played = &record.games[game];
    TableRow {
        pairing: record.pairing + 1,
        pair: record.pair + 1,
        game: number + game as u64,
        names: spec.seated_names(record.pairing, game).into_iter().map(cell).collect(),
        scores: &played.scores.0,
        nodes_used: &played.nodes_used,
        seed: record.seed,
        termination: cell(played.termination.as_str()),
        plies: played.plies,
        moves: cell(&played.moves),
    }
}
