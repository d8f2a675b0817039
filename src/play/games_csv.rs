//! Appends a person's finished games to `games.csv`, in a form that `rungs rate` reads.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::saved::{GameResult, SavedGame};
use crate::arena::Winner;
use crate::text::cell::{cell, file_start};

/// The names of [`Row`]'s fields, in order.
const HEADER: &str = "player,opponent,result,helped,blind,seat,termination,date,seed,opening,moves";

#[derive(Serialize)]
struct Row<'a> {
    player: Cow<'a, str>,
    opponent: Cow<'a, str>,
    result: Option<GameResult>,
    helped: bool,
    blind: bool,
    /// The person's seat, written as `first` or `second`.
    seat: Winner,
    termination: Option<Cow<'a, str>>,
    date: String,
    seed: u64,
    opening: Cow<'a, str>,
    moves: Cow<'a, str>,
}

/// Adds a game against the rung named `rung` to the file at `path`.
pub fn append(path: &Path, game: &SavedGame, rung: &str) -> io::Result<()> {
    let mut file = File::options().create(true).append(true).open(path)?;
    let old_bytes = fs::read(path)?;
    let old_text = String::from_utf8_lossy(&old_bytes);

    // The game is there already if the process was killed before `play.json` could say so.
    let seed_cell = format!(",{},", game.seed);
    if old_text.lines().last().is_some_and(|last_row| last_row.contains(&seed_cell)) {
        return Ok(());
    }

    let prefix = bytes_before_row(&old_text, [&game.person, rung])?;
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(prefix);
    let moves = game.moves.join(" ");
    writer.serialize(Row {
        player: cell(&game.person),
        opponent: cell(rung),
        result: game.result(),
        helped: game.had_help,
        blind: game.is_blind,
        seat: Winner::from(Some(game.seat())),
        termination: game.ending.as_ref().map(|ending| cell(ending.termination.as_str())),
        date: chrono::Local::now().format("%F").to_string(),
        seed: game.seed,
        opening: cell(&game.opening),
        moves: cell(&moves),
    })?;

    let bytes = writer.into_inner().map_err(io::Error::other)?;
    file.write_all(&bytes)?;
    file.sync_data()
}

/// What must be written between the file's `old_text` and a new row: the header in an empty file, or
/// a line ending that the last row lacks. The players' `names` decide on a byte order mark.
fn bytes_before_row(old_text: &str, names: [&str; 2]) -> io::Result<Vec<u8>> {
    let first_line = old_text.trim_start_matches('\u{feff}').lines().next();
    match first_line {
        None => Ok([file_start(names.into_iter()), HEADER.as_bytes(), b"\n"].concat()),
        Some(HEADER) if old_text.ends_with('\n') => Ok(Vec::new()),
        Some(HEADER) => Ok(b"\n".to_vec()),
        Some(_) => Err(io::Error::other("its header has been changed; move the file away")),
    }
}
