//! The file of `-config`, from which an interrupted tournament is resumed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::command_line::Arguments;
use super::fastchess_config::FastchessConfig;
use super::files::Addition;
use super::game::FinishedGame;
use super::scoreboard::{Counts, Scoreboard};
use super::settings::Settings;
use super::terminal::Terminal;
use crate::error::{Error, Result};
use crate::store::{FORMAT, read_json};
use crate::text::{digest, file};

const DEFAULT_PATH: &str = "config.json";

/// The most that the file may hold, in MiB.
const CONFIG_MIB: u64 = 64;

/// The contents of the file. Only `seed` and `stats` are as in fastchess's own file.
#[derive(Serialize, Deserialize)]
struct SavedTournament {
    format: u64,
    arguments: Vec<String>,
    seed: u64,
    /// The [`tournament_id`]. A file that fastchess wrote has none.
    id: Option<String>,
    finished: FinishedGames,
    half_pairs: BTreeMap<u64, usize>,
    /// Each pairing's results, under the key `A vs B`.
    stats: BTreeMap<String, Counts>,
    /// The latest game as it is written to the PGN and EPD files, which happens after this is saved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    additions: Vec<Addition>,
    /// The rest of a file that fastchess wrote. It is kept, so that fastchess can still resume from it.
    #[serde(flatten)]
    of_fastchess: Map<String, Value>,
}

/// The numbers of the games that have ended.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FinishedGames {
    /// Every game with a number below this has ended.
    below: u64,
    /// The games that have ended while an earlier one had not.
    later: BTreeSet<u64>,
}

impl FinishedGames {
    pub fn add(&mut self, game: u64) {
        self.later.insert(game);
        while self.later.remove(&self.below) {
            self.below += 1;
        }
    }

    pub fn count(&self) -> u64 {
        self.below.saturating_add(self.later.len() as u64)
    }

    /// The numbers of the games that have not ended, in a tournament of `total` games.
    pub fn missing(self, total: u64) -> impl Iterator<Item = u64> {
        (self.below..total).filter(move |game| !self.later.contains(game))
    }
}

/// How far a tournament has come.
#[derive(Clone)]
pub struct Progress {
    pub finished: FinishedGames,
    pub scoreboard: Scoreboard,
}

impl Progress {
    pub fn add(&mut self, game: &FinishedGame) {
        let Settings { spec, order, .. } = game.settings;
        let [white, _] = game.scheduled.players;
        let seat_of_first =
            if white == spec.pairings[order.pairing(game.number)].a { 0 } else { 1 };
        let half_points = game.record.winner().half_points(seat_of_first);
        self.scoreboard.add(game.settings, game.number, half_points);
        self.finished.add(game.number);
    }
}

/// The words of `-config`.
struct ConfigFlag {
    /// The file to resume from.
    file: Option<String>,
    /// The file to save to, if that is another.
    outname: Option<String>,
    /// Whether the saved results are kept. Otherwise only the saved command line is.
    keeps_stats: bool,
}

impl ConfigFlag {
    fn read(arguments: &mut Arguments) -> Result<Self> {
        let table = arguments.table("-config", &["file", "discard", "outname", "stats"])?;
        let file = table.text("file")?;
        let outname = table.text("outname")?;
        let discards_file = table.flag("discard")?.unwrap_or(false);
        let keeps_stats = table.flag("stats")?.unwrap_or(true);
        Ok(Self { file: if discards_file { None } else { file }, outname, keeps_stats })
    }
}

pub struct Config {
    /// Where the tournament is saved.
    pub path: PathBuf,
    loaded: Option<SavedTournament>,
    keeps_stats: bool,
}

impl Config {
    /// Takes `-config` out of the arguments. If it loads a file, that file's arguments replace those
    /// that came before `-config`.
    pub fn take_from(arguments: &mut Arguments, terminal: &dyn Terminal) -> Result<Self> {
        let flag = ConfigFlag::read(arguments).map_err(|error| arguments.flags.locate(error))?;
        let loaded = match &flag.file {
            Some(file) => Some(load(file.as_ref(), terminal)?),
            None => None,
        };

        if let Some(saved) = &loaded {
            let before = arguments.given.iter().take_while(|given| given.name != "-config").count();
            let saved_flags = Arguments::split(arguments.tool, saved.arguments.clone())?.given;
            if before > 0 && arguments.given[..before] != saved_flags {
                terminal.note("The flags in the -config file replace those before -config.");
            }
            arguments.given.splice(..before, saved_flags);
        }
        arguments.given.retain(|given| given.name != "-config");

        let path = flag.outname.or(flag.file).unwrap_or_else(|| DEFAULT_PATH.to_owned());
        Ok(Self { path: path.into(), loaded, keeps_stats: flag.keeps_stats })
    }

    /// The seed of the loaded tournament, or else a random one.
    pub fn seed(&self) -> u64 {
        match &self.loaded {
            Some(saved) => saved.seed,
            None => RandomState::new().hash_one(0),
        }
    }

    /// Whether the tournament was loaded from a file.
    pub fn is_resumed(&self) -> bool {
        self.loaded.is_some()
    }

    /// Finishes writing the last game of the loaded tournament, in case it was killed over that.
    pub fn complete_last_game(&self) -> Result<()> {
        for addition in self.loaded.iter().flat_map(|saved| &saved.additions) {
            addition.complete()?;
        }
        Ok(())
    }

    /// The results to go on from. Refused if they are of another tournament than that of this `id`.
    pub fn restore(&self, settings: &Settings, id: &str) -> Result<Progress> {
        let saved = match &self.loaded {
            Some(saved) if self.keeps_stats && saved.finished.count() > 0 => saved,
            _ => {
                let counts = vec![Counts::default(); settings.spec.pairings.len()];
                let scoreboard = Scoreboard { counts, half_pairs: BTreeMap::new() };
                return Ok(Progress { finished: FinishedGames::default(), scoreboard });
            }
        };
        let is_same = match &saved.id {
            Some(saved_id) => saved_id == id,
            None => pairing_keys(settings).eq(saved.stats.keys().cloned()),
        };
        if !is_same {
            return Err(Error::input(
                "an engine, the book or a setting has changed since the -config file was written",
            )
            .help("undo the change to resume, or add stats=false to start anew"));
        }

        let counts = pairing_keys(settings)
            .map(|key| saved.stats.get(&key).copied().unwrap_or_default())
            .collect();
        let scoreboard = Scoreboard { counts, half_pairs: saved.half_pairs.clone() };
        Ok(Progress { finished: saved.finished.clone(), scoreboard })
    }

    /// Saves the tournament. `progress` counts the game whose `additions` are about to be written.
    pub fn save(
        &self,
        settings: &Settings,
        id: &str,
        progress: &Progress,
        additions: &[Addition],
    ) -> io::Result<()> {
        let Progress { finished, scoreboard } = progress;
        let saved = SavedTournament {
            format: FORMAT,
            arguments: settings.words.clone(),
            seed: settings.spec.seed,
            id: Some(id.to_owned()),
            finished: finished.clone(),
            half_pairs: scoreboard.half_pairs.clone(),
            stats: pairing_keys(settings).zip(scoreboard.counts.iter().copied()).collect(),
            additions: additions.to_vec(),
            of_fastchess: self
                .loaded
                .as_ref()
                .map(|saved| saved.of_fastchess.clone())
                .unwrap_or_default(),
        };
        let text = serde_json::to_string_pretty(&saved)? + "\n";
        replace_file(&self.path, &text)
    }
}

/// The digest of all that decides the games, the engines' programs included.
pub fn tournament_id(settings: &Settings) -> String {
    let Settings { spec, order, report, .. } = settings;
    digest(format!("{} {} {}", spec.id(), order.identity(), report.has_pairs))
}

fn load(path: &Path, terminal: &dyn Terminal) -> Result<SavedTournament> {
    let text = file::read_stored(path, CONFIG_MIB)?;
    match serde_json::from_str::<Map<String, Value>>(&text) {
        Ok(fields) if fields.contains_key("engines") && !fields.contains_key("format") => {
            let config = FastchessConfig::parse(&text)
                .map_err(|error| error.within(path.display(), &text))?;
            Ok(adopt(config, fields, terminal))
        }
        _ => read_json(
            path,
            "-config file",
            "name a file that rungs or fastchess saved, or start anew",
        ),
    }
}

/// The tournament in a file that fastchess wrote. `fields` is all that the file has.
fn adopt(
    mut config: FastchessConfig,
    mut fields: Map<String, Value>,
    terminal: &dyn Terminal,
) -> SavedTournament {
    if config.engine_count() > 2 {
        terminal.note(
            "fastchess wrote this -config file, and resumes only a match of two engines. The \
             tournament starts anew.",
        );
        config.stats.clear();
    }
    fields.retain(|name, _| !["seed", "stats"].contains(&name.as_str()));
    let games = config.stats.values().map(Counts::games).sum();
    SavedTournament {
        format: FORMAT,
        arguments: config.words(),
        seed: config.seed,
        id: None,
        finished: FinishedGames { below: games, later: BTreeSet::new() },
        half_pairs: BTreeMap::new(),
        stats: config.stats,
        additions: Vec::new(),
        of_fastchess: fields,
    }
}

/// The key of each pairing in [`SavedTournament::stats`].
fn pairing_keys(settings: &Settings) -> impl Iterator<Item = String> {
    (0..settings.spec.pairings.len()).map(|pairing| settings.spec.names(pairing).join(" vs "))
}

/// Replaces a file atomically. A link is followed, and a device is written to.
fn replace_file(path: &Path, text: &str) -> io::Result<()> {
    let target = path.is_symlink().then(|| path.canonicalize().ok()).flatten();
    let path = target.as_deref().unwrap_or(path);
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, text);
    }
    let folder = match path.parent() {
        Some(parent) if parent != Path::new("") => parent,
        _ => Path::new("."),
    };
    // Several tournaments may be saving to one file, so each needs a temporary file of its own.
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    draft.write_all(text.as_bytes())?;
    draft.persist(path)?;
    Ok(())
}
