//! The file of `-config`, from which an interrupted tournament is resumed.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::arguments::Arguments;
use super::scoreboard::{Counts, Scoreboard};
use super::settings::Settings;
use crate::cli::console;
use crate::error::{Error, Result};
use crate::store::{FORMAT, read_json};
use crate::text::digest;

/// Only `stats` is as in fastchess's own file.
#[derive(Serialize, Deserialize)]
struct Saved {
    format: u64,
    arguments: Vec<String>,
    seed: u64,
    /// The digest of all that decides the games, the engines' programs included.
    id: String,
    finished: Finished,
    half_pairs: BTreeMap<u64, usize>,
    /// By `A vs B`.
    stats: BTreeMap<String, Counts>,
}

/// The numbers of the games that have ended.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Finished {
    /// All below this have.
    pub below: u64,
    pub later: BTreeSet<u64>,
}

impl Finished {
    pub fn add(&mut self, game: u64) {
        self.later.insert(game);
        while self.later.remove(&self.below) {
            self.below += 1;
        }
    }

    pub fn count(&self) -> u64 {
        self.below.saturating_add(self.later.len() as u64)
    }
}

pub struct Config {
    /// Where the tournament is saved.
    pub path: PathBuf,
    loaded: Option<Saved>,
    keeps_stats: bool,
}

/// Takes `-config` out of the arguments. If it loads a file, that file's arguments replace those before it.
pub fn resolve(mut arguments: Arguments) -> Result<(Arguments, Config)> {
    let mut read = || -> Result<_> {
        let table = arguments.table("-config", &["file", "discard", "outname", "stats"])?;
        let file =
            table.text("file")?.filter(|_| table.flag("discard").is_ok_and(|it| it != Some(true)));
        Ok((
            file,
            table.text("outname")?,
            table.flag("discard").and(table.flag("stats"))?.unwrap_or(true),
        ))
    };
    let (file, outname, keeps_stats) = read().map_err(|error| arguments.flags.locate(error))?;
    let help = "rungs resumes only from a file that it wrote; finish the run with fastchess, or start anew";
    let loaded: Option<Saved> =
        file.as_ref().map(|it| read_json(it.as_ref(), "-config file", help)).transpose()?;
    if let Some(saved) = &loaded {
        let before = arguments.given.iter().take_while(|(name, _)| *name != "-config").count();
        let stored = Arguments::split(arguments.tool, saved.arguments.clone())?.given;
        if before > 0 && arguments.given[..before] != stored {
            console::say("The flags in the -config file replace those before -config.");
        }
        arguments.given.splice(..before, stored);
    }
    arguments.given.retain(|(name, _)| *name != "-config");
    let path = outname.or(file).unwrap_or_else(|| "config.json".to_owned()).into();
    Ok((arguments, Config { path, loaded, keeps_stats }))
}

fn keys(settings: &Settings) -> impl Iterator<Item = String> {
    (0..settings.spec.pairings.len()).map(|pairing| settings.spec.names(pairing).join(" vs "))
}

pub fn id(settings: &Settings) -> String {
    digest(format!(
        "{} {} {}",
        settings.spec.id(),
        settings.order.identity(),
        settings.report.has_pairs
    ))
}

impl Config {
    /// The seed of the loaded tournament, or else a random one.
    pub fn seed(&self) -> u64 {
        self.loaded.as_ref().map_or_else(|| RandomState::new().hash_one(0), |saved| saved.seed)
    }

    /// The results to go on from. Refused if they are of other engines or other games.
    pub fn restore(&self, settings: &Settings, id: &str) -> Result<(Finished, Scoreboard)> {
        let saved = self.loaded.as_ref().filter(|it| self.keeps_stats && it.finished.count() > 0);
        if saved.is_some_and(|saved| saved.id != id) {
            return Err(Error::input(
                "an engine, the book or a setting has changed since the -config file was written",
            )
            .help("undo the change to resume, or add stats=false to start anew"));
        }
        let counts = keys(settings)
            .map(|key| saved.and_then(|it| it.stats.get(&key).copied()).unwrap_or_default());
        let (finished, half_pairs) =
            saved.map(|it| (it.finished.clone(), it.half_pairs.clone())).unwrap_or_default();
        Ok((finished, Scoreboard { counts: counts.collect(), half_pairs }))
    }

    pub fn save(
        &self,
        settings: &Settings,
        id: &str,
        finished: &Finished,
        scoreboard: &Scoreboard,
    ) -> io::Result<()> {
        let saved = Saved {
            format: FORMAT,
            arguments: settings.words.clone(),
            seed: settings.spec.seed,
            id: id.to_owned(),
            finished: finished.clone(),
            half_pairs: scoreboard.half_pairs.clone(),
            stats: keys(settings).zip(scoreboard.counts.iter().copied()).collect(),
        };
        let text = serde_json::to_string_pretty(&saved)? + "\n";
        // A device or a link is written to, and not replaced.
        if self.path.symlink_metadata().is_ok_and(|it| !it.is_file()) {
            return std::fs::write(&self.path, text);
        }
        // Several tournaments may be saving to one file, so each needs a temporary file of its own.
        let folder = self.path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        let mut draft =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        draft.write_all(text.as_bytes())?;
        draft.persist(&self.path).map(drop).map_err(|it| it.error)
    }
}
