//! The folder of `rungs play`: its lock, and reading and writing `play.json`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::saved::{FORMAT, Saved};
use crate::error::{Error, Result};
use crate::option::OUT;
use crate::spec::RunSpec;
use crate::store::{GAMES_CSV, PLAY_JSON};
use crate::text::file;

const PLAY_JSON_DRAFT: &str = ".play.json.draft";
const LOCK_FILE: &str = ".play.lock";

/// The size limit of `play.json`, which is far above that of the most games that it may hold.
const PLAY_JSON_MIB: u64 = 512;

/// A folder that is locked against any other `rungs play`.
pub struct PlayFolder {
    pub path: PathBuf,
    _lock: File,
}

impl PlayFolder {
    /// Opens or creates the folder. Refused if it holds anything but games against this ladder.
    pub fn open(path: &Path, spec: &RunSpec) -> Result<(Self, Saved)> {
        let play_json = path.join(PLAY_JSON);
        if !play_json.exists() && path.join(GAMES_CSV).exists() {
            return Err(refusal(path, "holds games that `rungs play` did not write"));
        }
        let lock = lock_folder(path)?;

        let saved =
            if play_json.exists() { read_saved(&play_json)? } else { Saved::new(spec.id()) };
        let has_unknown_level = saved.all_games().any(|game| game.level >= spec.players.len());
        if saved.ladder != spec.id() || has_unknown_level {
            return Err(refusal(path, "holds games against another ladder").help(format!(
                "any edit to the ladder or its programs makes it another: undo the edit to go on \
                 with these games, or give another {OUT}"
            )));
        }
        Ok((Self { path: path.to_owned(), _lock: lock }, saved))
    }

    /// Replaces `play.json` atomically.
    pub fn save(&self, saved: &Saved) -> Result<()> {
        let path = self.path.join(PLAY_JSON);
        self.write_saved(saved, &path).map_err(|cause| Error::unwritable(&path, &cause))
    }

    fn write_saved(&self, saved: &Saved, path: &Path) -> io::Result<()> {
        // A process that was killed may have left its draft.
        let _ = fs::remove_file(self.path.join(PLAY_JSON_DRAFT));

        // Only its owner may read a temporary file. That guards the token, and what the games hide.
        let mut draft = tempfile::Builder::new()
            .prefix(PLAY_JSON_DRAFT)
            .rand_bytes(0)
            .tempfile_in(&self.path)?;
        draft.as_file_mut().write_all(&serde_json::to_vec_pretty(saved)?)?;
        draft.as_file().sync_data()?;
        draft.persist(path)?;
        Ok(())
    }

    /// Makes the files that have been replaced so far outlast a power cut, where the system can.
    pub fn sync(&self) {
        let _ = File::open(&self.path).and_then(|folder| folder.sync_all());
    }
}

fn read_saved(path: &Path) -> Result<Saved> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u64,
    }

    let text = file::read_stored(path, PLAY_JSON_MIB)?;
    let damaged = |cause| {
        let error = Error::json(&cause, &text).context("the saved games are damaged");
        error.help("restore the file, or move the folder away").within(path.display(), &text)
    };
    let Versioned { format } = serde_json::from_str(&text).map_err(damaged)?;
    if format > FORMAT {
        return Err(Error::newer_format("folder of games", format, FORMAT).context(path.display()));
    }
    serde_json::from_str(&text).map_err(damaged)
}

/// The error for a folder that cannot be used. `why` continues a sentence about the folder.
fn refusal(path: &Path, why: &str) -> Error {
    Error::input(format!("{} {why}", path.display())).help(format!("give another {OUT}"))
}

/// Creates the folder if need be, and returns the file that holds its lock.
fn lock_folder(path: &Path) -> Result<File> {
    let unusable = |cause| Error::unusable(path, &cause);
    fs::create_dir_all(path).map_err(unusable)?;
    let lock = File::create(path.join(LOCK_FILE)).map_err(unusable)?;
    if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
        return Err(refusal(path, "is in use by another `rungs play`"));
    }
    Ok(lock)
}
