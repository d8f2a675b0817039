//! The folder of `rungs play`, with the game in progress in `play.json` and finished games in
//! `games.csv`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::games_csv;
use super::saved::{Saved, SavedGame};
use crate::error::{Error, Result};
use crate::option::OUT;
use crate::spec::RunSpec;
use crate::store::{self, GAMES_CSV};
use crate::text::digest;

const PLAY_JSON: &str = "play.json";
const LOCK_FILE: &str = ".play.lock";

/// The length of the secret in the page's address, in hexadecimal digits.
const TOKEN_LENGTH: usize = 32;

/// A folder that is locked against any other `rungs play`.
pub struct PlayFolder {
    path: PathBuf,
    pub saved: Saved,
    _lock: File,
}

impl PlayFolder {
    /// Opens or creates the folder. Refused if it holds anything but games against this ladder.
    pub fn open(path: &Path, spec: &RunSpec) -> Result<Self> {
        let play_json = path.join(PLAY_JSON);
        if !play_json.exists() && path.join(GAMES_CSV).exists() {
            return Err(refusal(path, "holds games that `rungs play` did not write"));
        }
        let lock = lock_folder(path)?;

        let saved = if play_json.exists() {
            store::read_json(&play_json, "saved game", "restore the file, or move the folder away")?
        } else {
            nothing_played(spec)?
        };
        let has_unknown_level =
            saved.game.as_ref().is_some_and(|game| game.level >= spec.players.len());
        if saved.ladder != spec.id() || has_unknown_level {
            return Err(refusal(path, "holds games against another ladder"));
        }
        Ok(Self { path: path.to_owned(), saved, _lock: lock })
    }

    /// Replaces `play.json` atomically.
    pub fn save(&self) -> Result<()> {
        let path = self.path.join(PLAY_JSON);
        self.write_saved(&path).map_err(|cause| Error::unwritable(&path, &cause))
    }

    fn write_saved(&self, path: &Path) -> io::Result<()> {
        // Only its owner may read a `NamedTempFile`. That guards the token, and what the game hides.
        let mut draft = tempfile::NamedTempFile::new_in(&self.path)?;
        draft.write_all(&serde_json::to_vec_pretty(&self.saved)?)?;
        draft.as_file().sync_data()?;
        draft.persist(path)?;
        Ok(())
    }

    /// Adds a finished game against the rung named `rung` to `games.csv`.
    pub fn record(&self, game: &SavedGame, rung: &str) -> Result<()> {
        let path = self.path.join(GAMES_CSV);
        games_csv::append(&path, game, rung).map_err(|cause| Error::unwritable(&path, &cause))
    }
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

/// The contents of a new folder's `play.json`.
fn nothing_played(spec: &RunSpec) -> Result<Saved> {
    let mut token = digest(random_bytes::<16>()?);
    token.truncate(TOKEN_LENGTH);
    Ok(Saved {
        format: store::FORMAT,
        ladder: spec.id(),
        token,
        port: 0,
        games: 0,
        people: BTreeMap::new(),
        game: None,
    })
}

/// Bytes from the operating system's random generator.
pub fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::broken(format!("no random numbers: {cause}")))?;
    Ok(bytes)
}
