//! A CSV file with a row for each move, and what its player reported of it.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::entries::{self, Entry};
use super::spool::Spool;
use crate::analysis::Tally;
use crate::arena::{MoveData, Winner};
use crate::error::{Error, Result};
use crate::game_api::{Referee, Score, Seat};
use crate::spec::RunSpec;
use crate::store::Manifest;
use crate::text::cell::{cell, file_start};

pub const HEADER: &str =
    "game,ply,seat,player,position,move,score,mate,depth,seldepth,nodes,time_ms,result\n";

#[derive(Serialize)]
struct Row<'a> {
    game: u64,
    ply: u32,
    seat: Option<Winner>,
    player: Option<Cow<'a, str>>,
    position: Option<Cow<'a, str>>,
    mv: Cow<'a, str>,
    score: Option<i32>,
    mate: Option<i32>,
    depth: Option<u32>,
    seldepth: Option<u32>,
    nodes: Option<u64>,
    time_ms: Option<u64>,
    result: Option<f64>,
}

/// Writes the moves of the run in `folder` to `out`, in the order of `games.csv`. `name` is for errors.
pub fn write(
    folder: &Path,
    manifest: &Manifest,
    tallies: &[Tally],
    name: &Path,
    out: &mut dyn Write,
) -> Result<()> {
    let spec = &manifest.spec;
    let unwritable = |cause: io::Error| Error::unwritable(name, &cause);
    let referee = spec.referee().ok();

    let mut spool = Spool::new(folder, tallies.len()).map_err(unwritable)?;
    for entry in entries::read(folder, manifest, tallies)? {
        let entry = entry?;
        let rows = rows_of_pair(spec, referee.as_deref(), &entry)?;
        spool.append(entry.record.pairing, &rows).map_err(unwritable)?;
    }

    let start = file_start(spec.players.iter().map(|player| &*player.name));
    out.write_all(start).map_err(unwritable)?;
    out.write_all(HEADER.as_bytes()).map_err(unwritable)?;
    spool.drain(out).map_err(unwritable)?;
    out.flush().map_err(unwritable)
}

/// The CSV rows of one pair. Without a `referee`, as for a driver's game, no position is known.
fn rows_of_pair(spec: &RunSpec, referee: Option<&dyn Referee>, entry: &Entry) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    let record = &entry.record;
    for (index, game) in record.games.iter().enumerate() {
        let number = entry.number + index as u64;
        let players = spec.players_in(record.pairing, index);
        let mut state = referee.map(|referee| referee.set_up(&record.opening)).transpose()?;
        let mut move_data = game.move_data.iter();
        let mut stored_movers = game.movers.chars().map(seat_of_digit);

        for (mv, ply) in game.moves.split_whitespace().zip(1..) {
            let MoveData { score, depth, nodes, seldepth, time_ms } =
                move_data.next().unwrap_or_default();
            let seat = match &state {
                Some(state) => Some(state.turn()),
                None => stored_movers.next(),
            };
            let position = state.as_ref().map(|state| state.write_position());
            let row = Row {
                game: number,
                ply,
                seat: seat.map(|seat| Winner::from(Some(seat))),
                player: seat.map(|seat| cell(&spec.players[players[seat.index()]].name)),
                position: position.as_deref().map(cell),
                mv: cell(mv),
                score: if let Some(Score::Points(points)) = score { Some(points) } else { None },
                mate: if let Some(Score::Mate(moves)) = score { Some(moves) } else { None },
                depth,
                seldepth,
                nodes,
                time_ms,
                result: seat.map(|seat| game.scores.0[seat.index()]),
            };
            writer.serialize(row).map_err(|cause| Error::broken(cause.to_string()))?;
            if let Some(state) = &mut state {
                state.play(mv).map_err(|error| error.context(format!("game {number}")))?;
            }
        }
    }
    writer.into_inner().map_err(|cause| Error::broken(cause.to_string()))
}

/// The seat that a character of a game's `movers` stands for.
fn seat_of_digit(digit: char) -> Seat {
    if digit == '0' { Seat::First } else { Seat::Second }
}
