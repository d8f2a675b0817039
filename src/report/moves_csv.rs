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
    let (spec, unwritable) = (&manifest.spec, |cause: io::Error| Error::unwritable(name, &cause));
    let referee = spec.referee().ok();
    let mut spool = Spool::new(folder, tallies.len()).map_err(unwritable)?;
    for entry in entries::read(folder, manifest, tallies)? {
        let entry = entry?;
        let rows = rows(spec, referee.as_deref(), &entry)?;
        spool.append(entry.record.pairing, &rows).map_err(unwritable)?;
    }
    let start = file_start(spec.players.iter().map(|player| &*player.name));
    let written = out.write_all(&[start, HEADER.as_bytes()].concat());
    written.and_then(|()| spool.drain(out)).and_then(|()| out.flush()).map_err(unwritable)
}

/// Without a `referee`, as for a driver's game, no position is known.
fn rows(spec: &RunSpec, referee: Option<&dyn Referee>, entry: &Entry) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    let record = &entry.record;
    for ((seating, played), game) in record.games.iter().enumerate().zip(entry.number..) {
        let players = spec.players_in(record.pairing, seating);
        let mut state = referee.map(|referee| referee.set_up(&record.opening)).transpose()?;
        let (mut reported, mut movers) = (played.move_data.iter(), played.movers.chars());
        for (mv, ply) in played.moves.split_whitespace().zip(1..) {
            let MoveData { score, depth, nodes, seldepth, time_ms } =
                reported.next().unwrap_or_default();
            let (seat, position) =
                state.as_ref().map(|it| (it.turn(), it.write_position())).unzip();
            let seat =
                seat.or(movers.next().map(|it| if it == '0' { Seat::First } else { Seat::Second }));
            let row = Row {
                game,
                ply,
                seat: seat.map(|seat| Some(seat).into()),
                player: seat.map(|seat| cell(&spec.players[players[seat.index()]].name)),
                position: position.as_deref().map(cell),
                mv: cell(mv),
                score: if let Some(Score::Points(points)) = score { Some(points) } else { None },
                mate: if let Some(Score::Mate(moves)) = score { Some(moves) } else { None },
                depth,
                seldepth,
                nodes,
                time_ms,
                result: seat.map(|seat| played.scores.0[seat.index()]),
            };
            writer.serialize(row).map_err(|cause| Error::broken(cause.to_string()))?;
            let made = state.as_mut().map(|state| state.play(mv)).transpose();
            made.map_err(|error| error.context(format!("game {game}")))?;
        }
    }
    writer.into_inner().map_err(|cause| Error::broken(cause.to_string()))
}
