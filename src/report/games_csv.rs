//! `games.csv`: a row a game, by pairing and then by pair.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, Write};

use serde::Serialize;

use super::cell;
use super::spool::Spool;
use crate::analysis::{Seen, Tally};
use crate::arena::{PairRecord, Winner};
use crate::error::{Error, Result};
use crate::plan::Declaration;
use crate::store::{Folder, GAMES_CSV, Manifest, journal};

const HEADER: &str = "pairing,pair,game,first,second,first_nodes,second_nodes,first_nodes_used,\
                      second_nodes_used,opening,seed,winner,termination,plies,counted,moves\n";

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
}

/// The numbers of a run's games, which are their rows, from 1.
pub struct Numbering {
    /// How many games come before each pairing's, and then how many there are.
    before: Vec<u64>,
}

impl Numbering {
    pub fn new(tallies: &[Tally]) -> Self {
        let mut before = vec![0];
        for (pairing, tally) in tallies.iter().enumerate() {
            before.push(before[pairing] + 2 * tally.played);
        }
        Self { before }
    }

    pub fn total(&self) -> u64 {
        self.before[self.before.len() - 1]
    }

    /// The number of game 0 or 1 of a pair, unless the pair is past its pairing's end.
    pub fn of(&self, record: &PairRecord, game: usize) -> Option<u64> {
        let number = self.before[record.pairing] + 2 * record.pair + game as u64 + 1;
        (number <= self.before[record.pairing + 1]).then_some(number)
    }
}

/// Sends one CSV writer's rows to whichever stream of a spool is current.
struct Switch<'a>(&'a RefCell<(Spool, usize)>);

impl Write for Switch<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (spool, stream) = &mut *self.0.borrow_mut();
        spool.append(*stream, bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn write(folder: &Folder, manifest: &Manifest, numbering: &Numbering) -> Result<()> {
    let unwritable = |cause| Error::unwritable(&folder.path().join(GAMES_CSV), &cause);
    let mut seen = vec![Seen::default(); manifest.plan.declaration.pairings.len()];
    let target = RefCell::new((Spool::new(folder.path(), seen.len()).map_err(unwritable)?, 0));
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Switch(&target));
    for record in journal::Reader::open(folder.path(), manifest)? {
        let record = record?;
        if numbering.of(&record, 0).is_none() {
            continue;
        }
        let counted = seen[record.pairing].is_new(&record);
        target.borrow_mut().1 = record.pairing;
        for game in 0..2 {
            let row = row(&manifest.plan.declaration, numbering, &record, game, counted);
            writer.serialize(row).map_err(|cause| unwritable(cause.into()))?;
        }
        writer.flush().map_err(unwritable)?;
    }
    drop(writer);
    folder.replace(GAMES_CSV, |out| {
        out.write_all(HEADER.as_bytes())?;
        target.into_inner().0.drain(out)
    })
}

fn row<'a>(
    declared: &'a Declaration,
    numbering: &Numbering,
    record: &'a PairRecord,
    game: usize,
    counted: bool,
) -> Row<'a> {
    let players = declared.pairings[record.pairing].seated(game).map(|at| &declared.players[at]);
    let played = &record.games[game];
    Row {
        pairing: record.pairing + 1,
        pair: record.pair + 1,
        game: numbering.of(record, game).unwrap_or_default(),
        names: players.map(|player| cell(&player.name)),
        nodes: players.map(|player| player.strength.limits.nodes),
        nodes_used: played.nodes_used,
        opening: cell(&record.opening),
        seed: record.seed,
        winner: played.winner,
        termination: cell(&played.termination),
        plies: played.plies,
        counted,
        moves: cell(&played.moves),
    }
}
