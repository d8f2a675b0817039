//! A run folder, locked so that only this process writes to it.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Manifest, folders_in, gates, half_pairs, held, journal, manifest};
use crate::arena::{GameRecord, PairRecord};
use crate::error::{Error, Result};
use crate::option::{FRESH, OUT};
use crate::spec::RunSpec;

pub const GAMES_CSV: &str = "games.csv";
pub const PLAY_JSON: &str = "play.json";
pub const PAIRINGS_CSV: &str = "pairings.csv";
pub const CURVE_CSV: &str = "curve.csv";
pub const REPORT_HTML: &str = "report.html";
pub const CALIBRATION_JSON: &str = "calibration.json";
pub const BOARDS_JSON: &str = "boards.json";
pub const REVIEW_JSON: &str = "review.json";
pub const SUMMARY_JSON: &str = "summary.json";

/// The files that can be regenerated from the manifest and the journal.
const OUTPUTS: [&str; 6] =
    [SUMMARY_JSON, PAIRINGS_CSV, GAMES_CSV, REPORT_HTML, "games.pgn", "games.sgf"];

/// The file that is locked.
const LOCK: &str = ".lock";

/// The subfolder for the transcripts of games with a forfeit or a restart.
const FORFEITS: &str = "forfeits";

/// The subfolder that `--fresh` moves earlier runs into.
pub const EARLIER: &str = "earlier";

/// The subfolder for the jobs of `--slurm`.
pub const SLURM_WORK: &str = "slurm-work";

/// Every file of a run. If they are removed in this order, the folder holds a valid run after each
/// removal, so an interruption does no harm.
fn run_files() -> impl Iterator<Item = &'static str> {
    OUTPUTS.into_iter().chain([
        REVIEW_JSON,
        BOARDS_JSON,
        FORFEITS,
        SLURM_WORK,
        half_pairs::NAME,
        journal::NAME,
        gates::NAME,
        manifest::NAME,
        manifest::SHARD_NAME,
    ])
}

/// `results/NAME/HASH`. Characters of the name other than letters, digits and `_` become `-`.
pub fn default_path(spec: &RunSpec) -> PathBuf {
    let sanitize = |c: char| if c.is_alphanumeric() || c == '_' { c } else { '-' };
    let name: String = spec.name.chars().take(60).map(sanitize).collect();
    Path::new("results").join(name).join(&spec.id()[..12])
}

/// A run folder that this process may write to. It stays locked until this is dropped.
pub struct Folder {
    path: PathBuf,
    /// The system releases the lock when the process ends, however it ends.
    lock: Option<File>,
}

impl Drop for Folder {
    /// Unlocks explicitly. Closing the file would not release the lock while a child process,
    /// forked by any thread, still shares the descriptor.
    fn drop(&mut self) {
        if let Some(lock) = &self.lock {
            let _ = lock.unlock();
        }
    }
}

/// Whether the error means that the file system does not support locks, like some that are shared
/// across a cluster.
fn is_locking_unsupported(cause: &io::Error) -> bool {
    #[cfg(unix)]
    if cause.raw_os_error() == Some(rustix::io::Errno::NOLCK.raw_os_error()) {
        return true;
    }
    cause.kind() == io::ErrorKind::Unsupported
}

impl Folder {
    /// Locks the folder at `path`, creating it if necessary. Fails if another program holds one of its
    /// tables open, so that this shows before any game is played or any file is moved.
    pub fn lock(path: &Path) -> Result<Self> {
        let folder = Self::take_lock(path)?;
        for name in [GAMES_CSV, PAIRINGS_CSV, CURVE_CSV] {
            let table = path.join(name);
            held::check_is_free(&table).map_err(|cause| Error::unusable(&table, &cause))?;
        }
        Ok(folder)
    }

    fn take_lock(path: &Path) -> Result<Self> {
        let lock = fs::create_dir_all(path)
            .and_then(|()| {
                File::options().create(true).write(true).truncate(false).open(path.join(LOCK))
            })
            .map_err(|cause| Error::unusable(path, &cause))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_owned(), lock: Some(lock) }),
            Err(TryLockError::WouldBlock) => {
                Err(Error::input(format!("{} is in use by another run", path.display()))
                    .help(format!("wait for it to end, or choose another folder with {OUT}")))
            }
            Err(TryLockError::Error(cause)) if is_locking_unsupported(&cause) => {
                Ok(Self { path: path.to_owned(), lock: None })
            }
            Err(TryLockError::Error(cause)) => Err(Error::unusable(path, &cause)),
        }
    }

    /// Whether another process has locked the folder at `path`.
    pub fn is_locked(path: &Path) -> bool {
        let lock = File::open(path.join(LOCK));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Creates a folder that must not exist yet. No other process can be using it, so it is not
    /// locked.
    pub fn create_new(path: &Path) -> Result<Self> {
        fs::create_dir(path).map_err(|cause| Error::unwritable(path, &cause))?;
        Ok(Self { path: path.to_owned(), lock: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The manifest of the run in this folder, if there is one. Fails if the folder has no manifest
    /// but has files that a run would overwrite.
    pub fn stored_run(&self) -> Result<Option<Manifest>> {
        if Manifest::exists(&self.path) {
            self.check_journal_exists()?;
            return Ok(Some(Manifest::read(&self.path)?));
        }
        if Manifest::is_shard(&self.path) {
            return Err(Error::input(format!("{} is one shard's own folder", self.path.display()))
                .help(format!("choose another folder with {OUT}")));
        }
        self.check_is_empty()?;
        Ok(None)
    }

    /// Like [`Self::stored_run`], for a shard's folder.
    pub fn stored_shard(&self) -> Result<Option<Manifest>> {
        if Manifest::is_shard(&self.path) {
            return Manifest::read_shard(&self.path).map(Some);
        }
        self.check_is_empty()?;
        Ok(None)
    }

    /// Fails if the folder has any file of a run.
    fn check_is_empty(&self) -> Result<()> {
        let Some(name) = run_files().find(|name| self.has(name)) else { return Ok(()) };
        let message = format!("{} holds a {name} but no {}", self.path.display(), manifest::NAME);
        let help = format!("choose another folder with {OUT}, or run with {FRESH} to set it aside");
        Err(Error::input(message).help(help))
    }

    /// Whether the folder has a file or a subfolder called `name`.
    fn has(&self, name: &str) -> bool {
        self.path.join(name).exists()
    }

    pub fn write_manifest(&self, manifest: &Manifest) -> Result<()> {
        let name = manifest.file_name();
        let written = replace(&self.path, name, |out| write_pretty_json(out, manifest));
        written.map_err(|cause| Error::unusable(&self.path.join(name), &cause))
    }

    pub fn write_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.replace(name, |out| write_pretty_json(out, value))
    }

    /// Replaces a file atomically: after a failure, the old contents remain.
    pub fn replace(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        replace(&self.path, name, write)
            .map_err(|cause| Error::unwritable(&self.path.join(name), &cause))
    }

    /// Writes the transcript of each of `games` that has one, which is so after a program failed in
    /// it. `pair` is the pairing and the pair's index, and `games` starts at that pair's first
    /// game.
    pub fn write_transcripts(&self, pair: (usize, u64), games: &[GameRecord]) -> Result<()> {
        for (index, game) in games.iter().enumerate() {
            let Some(text) = &game.transcript.0 else { continue };
            let folder = self.path.join(FORFEITS);
            let path = folder.join(PairRecord::transcript_name(pair, index));
            let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, text));
            written.map_err(|cause| Error::unwritable(&path, &cause))?;
        }
        Ok(())
    }

    /// Fails if the folder has outputs but no journal, because they could not be regenerated.
    pub fn check_journal_exists(&self) -> Result<()> {
        let has_outputs = OUTPUTS.iter().any(|name| self.has(name));
        if self.has(journal::NAME) || !has_outputs {
            return Ok(());
        }
        Err(Error::input(format!("{} has results but no {}", self.path.display(), journal::NAME))
            .help(format!(
                "put the journal back, or run with {FRESH} to set the results aside and play again"
            )))
    }

    /// Removes the outputs, before more games make them out of date.
    pub fn remove_outputs(&self) -> Result<()> {
        for name in OUTPUTS {
            self.remove(name)?;
        }
        Ok(())
    }

    /// Removes a file, if it is there.
    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        if path.exists() {
            held::patiently(&path, || fs::remove_file(&path))
                .map_err(|cause| Error::unusable(&path, &cause))?;
        }
        Ok(())
    }

    /// Moves the run that is here, if any, to `earlier/N`, and returns that path.
    pub fn set_aside(&self) -> Result<Option<PathBuf>> {
        self.set_aside_with(&[])
    }

    /// Like [`Self::set_aside`], but also moves the entries named in `others`. Fails if another
    /// process has locked a folder inside one of those, such as a shard or a calibration round.
    pub fn set_aside_with(&self, others: &[&str]) -> Result<Option<PathBuf>> {
        let mut present: Vec<&str> = run_files().collect();
        present.extend(others);
        present.retain(|name| self.has(name));
        for inner in others.iter().flat_map(|name| folders_in(&self.path.join(name))) {
            if inner.join(LOCK).exists() {
                Self::lock(&inner)?;
            }
        }
        if present.is_empty() {
            return Ok(None);
        }
        let aside = self.unused_earlier_folder();
        self.move_into(&aside, &present).map_err(|cause| Error::unusable(&aside, &cause))?;
        Ok(Some(aside))
    }

    /// The first of `earlier/1`, `earlier/2` and so on that does not exist.
    fn unused_earlier_folder(&self) -> PathBuf {
        let mut number: u64 = 1;
        loop {
            let path = self.path.join(EARLIER).join(number.to_string());
            if !path.exists() {
                return path;
            }
            number += 1;
        }
    }

    /// Moves this folder's entries `names` into the new folder `target`, in order.
    fn move_into(&self, target: &Path, names: &[&str]) -> io::Result<()> {
        fs::create_dir_all(target)?;
        // Copy the manifest first, so that the journal has one beside it in either folder.
        if names.contains(&manifest::NAME) {
            fs::copy(self.path.join(manifest::NAME), target.join(manifest::NAME))?;
        }
        for name in names {
            let path = self.path.join(name);
            held::patiently(&path, || fs::rename(&path, target.join(name)))?;
        }
        Ok(())
    }
}

/// Replaces a file atomically: after a failure, the old contents remain. No other process may write
/// to `folder`.
pub fn replace(
    folder: &Path,
    name: &str,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // With a single writer, the temporary file can have a fixed name. One left by a killed run is
    // then overwritten by the next.
    let temporary = folder.join(format!(".{name}.draft"));
    let path = folder.join(name);
    let mut out = BufWriter::with_capacity(1 << 16, File::create(&temporary)?);
    let written = write(&mut out)
        .and_then(|()| out.into_inner()?.sync_data())
        .and_then(|()| held::patiently(&path, || fs::rename(&temporary, &path)));
    if written.is_err() {
        let _ = fs::remove_file(&temporary);
    }
    written
}

/// Whether a program has failed in the run in `folder`.
pub fn has_transcripts(folder: &Path) -> bool {
    folder.join(FORFEITS).is_dir()
}

/// Loads into `record` the transcripts of its forfeits and restarts, if `folder` has them.
pub fn read_transcripts(folder: &Path, record: &mut PairRecord) {
    for game in 0..record.games.len() {
        if record.games[game].has_failure() {
            let path = folder.join(FORFEITS).join(PairRecord::transcript_name(record.key(), game));
            record.games[game].transcript.0 = fs::read_to_string(path).ok();
        }
    }
}

fn write_pretty_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
