//! `boards.json`: the positions of the sample games of a run under an outside referee.
//!
//! Only the referee can draw them, and a report starts no program. So the commands that do start
//! the referee ask it about these few games, and keep its answers in the run folder.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::html::{MAX_SAMPLE_BYTES, Sample};
use crate::arena::{BetterMove, Frames, LastPosition};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::Referee;
use crate::store::{BOARDS_JSON, FORMAT, Folder, read_json};

#[derive(Default, Serialize, Deserialize)]
pub struct KeptBoards {
    format: u64,
    /// By [`StoredGame::key`](crate::arena::StoredGame::key).
    pub games: BTreeMap<String, KeptGame>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct KeptGame {
    pub end: LastPosition,
    /// `None` if the page had no room for them.
    pub frames: Option<Frames>,
    /// The moves that the frames were asked to show beside those that were played.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    better_moves: Vec<BetterMove>,
}

impl KeptBoards {
    /// The boards in `folder`. There are none if it has no such file.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(BOARDS_JSON);
        if !path.exists() {
            return Ok(Self::default());
        }
        let help = "remove the file";
        let boards: Self = read_json(&path, "file of boards", help)?;
        let mut frames = boards.games.values().filter_map(|game| game.frames.as_ref());
        if !frames.all(Frames::is_intact) {
            let error = Error::input("a move does not fit its board");
            return Err(error.context(path.display()).help(help));
        }
        Ok(boards)
    }

    /// Writes the boards of `samples` to `folder`, in that order as long as the page has room. Those
    /// that `self` lacks are asked of any `referee`. If it fails, the others are written all the same,
    /// and its error is returned.
    pub fn write_for(
        &self,
        samples: &[Sample],
        run_id: &str,
        folder: &Folder,
        referee: Option<&dyn Referee>,
        cancel: &Cancellation,
    ) -> Result<()> {
        let mut kept = Self { format: FORMAT, games: BTreeMap::new() };
        let mut bytes_left = MAX_SAMPLE_BYTES;
        let mut failure = None;
        for sample in samples.iter().filter(|sample| !sample.is_too_long()) {
            let key = sample.stored().key(run_id);
            let mut game = self.games.get(&key).cloned();
            if let Some(referee) = referee
                && failure.is_none()
                && !game.as_ref().is_some_and(|game| game.shows(sample))
            {
                match KeptGame::new(referee, sample, bytes_left, cancel) {
                    Ok(drawn) => game = Some(drawn),
                    Err(error) => failure = Some(error),
                }
            }

            let Some(mut game) = game else { continue };
            game.frames.take_if(|frames| frames.bytes() > bytes_left);
            bytes_left -= game.frames.as_ref().map_or(0, Frames::bytes);
            kept.games.insert(key, game);
        }

        if kept.games.is_empty() {
            folder.remove(BOARDS_JSON)?;
        } else {
            folder.replace(BOARDS_JSON, |out| {
                serde_json::to_writer(&mut *out, &kept)?;
                writeln!(out)
            })?;
        }
        failure.map_or(Ok(()), Err)
    }
}

impl KeptGame {
    fn new(
        referee: &dyn Referee,
        sample: &Sample,
        max_bytes: usize,
        cancel: &Cancellation,
    ) -> Result<Self> {
        let game = sample.stored();
        let better_moves = sample.better_moves();
        let mut end = game.last_position(referee, cancel)?;
        let frames = Frames::new(referee, &game, &better_moves, max_bytes, cancel)?;
        end.shorten();
        Ok(Self { end, frames, better_moves })
    }

    /// Whether this has all that the page is to show of `sample`.
    fn shows(&self, sample: &Sample) -> bool {
        self.frames.is_some() && self.better_moves == sample.better_moves()
    }
}
