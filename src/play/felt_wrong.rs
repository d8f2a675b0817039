//! `felt-wrong.json`: the moves of levels that people have marked as "felt wrong".
//!
//! Each entry has all that draws its board, so a report needs neither the rules nor a program.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::store;

const FILE_NAME: &str = "felt-wrong.json";
const FORMAT: u64 = 1;

/// The most marked moves in a folder.
const MAX_MARKS: usize = 5000;

/// A level's move that a person has marked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FeltWrong {
    pub person: String,
    /// The name of the rung that made the move.
    pub level: String,
    /// The game's `game_id` in `games.csv`. A game that was never finished has no row there.
    pub game: String,
    /// The place of the move among both sides' moves, counted from 1.
    pub ply: usize,
    /// The index of the level's seat.
    pub seat: usize,
    /// The move as people write it.
    #[serde(rename = "move")]
    pub mv: String,
    /// What the person said of the move, which may be nothing.
    pub words: String,
    pub date: String,
    pub seat_names: [String; 2],
    /// The argument `board` of `drawBoard` in `boards.js`.
    pub board: Value,
    /// The argument `picture` of `drawBoard`, with its `cells` as one string. It shows the position
    /// after the move, as the person saw it.
    pub picture: Value,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u64,
    moves: Vec<FeltWrong>,
}

/// The marked moves in a folder of `rungs play`, the oldest first. Any other folder has none.
pub fn read(folder: &Path) -> Result<Vec<FeltWrong>> {
    let path = folder.join(FILE_NAME);
    if !path.exists() {
        return Ok(Vec::new());
    }
    let help = "restore the file, or move it away";
    let stored: Stored = store::read_json(&path, "list of moves that felt wrong", help)?;
    Ok(stored.moves)
}

/// Puts `mark` in the place of any earlier mark of the same move. If it is not `is_wanted`, only
/// removes that one.
pub(super) fn set(folder: &Path, mark: FeltWrong, is_wanted: bool) -> Result<()> {
    let mut moves = read(folder)?;
    moves.retain(|old| old.game != mark.game || old.ply != mark.ply || old.mv != mark.mv);
    if is_wanted {
        if moves.len() >= MAX_MARKS {
            let message = format!("{FILE_NAME} has {MAX_MARKS} moves, which is the limit");
            return Err(Error::input(message).help("move the file away"));
        }
        moves.push(mark);
    }

    let stored = Stored { format: FORMAT, moves };
    store::replace(folder, FILE_NAME, |out| Ok(serde_json::to_writer_pretty(out, &stored)?))
        .map_err(|cause| Error::unwritable(&folder.join(FILE_NAME), &cause))
}
