//! What `rungs play` keeps: the game in progress in `play.json`, and finished games in `games.csv`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::arena::{Termination, Winner};
use crate::error::{Error, Result};
use crate::game_api::Seat;
use crate::option::OUT;
use crate::spec::RunSpec;
use crate::store::{self, GAMES_CSV};
use crate::text::cell::{cell, file_start};
use crate::text::digest;

const PLAY_JSON: &str = "play.json";
const HEADER: &str =
    "player,opponent,result,helped,blind,seat,termination,date,seed,opening,moves\n";

#[derive(Clone, Serialize, Deserialize)]
pub struct Saved {
    format: u64,
    /// The hash of the ladder.
    ladder: String,
    pub token: String,
    pub port: u16,
    /// How many games have been started.
    pub games: u64,
    pub people: BTreeMap<String, Person>,
    pub game: Option<SavedGame>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Person {
    /// Losses, draws and wins.
    pub results: [u64; 3],
    /// The level of their next blind game, once they have played one.
    pub blind_level: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedGame {
    pub person: String,
    pub level: usize,
    pub is_blind: bool,
    pub is_first: bool,
    pub seed: u64,
    pub opening: String,
    pub moves: Vec<String>,
    /// Whether the person had a hint or took a move back.
    pub had_help: bool,
    pub ending: Option<(Winner, Termination)>,
    /// Whether it is in `games.csv`.
    pub is_recorded: bool,
}

impl SavedGame {
    /// The person's.
    pub fn seat(&self) -> Seat {
        if self.is_first { Seat::First } else { Seat::Second }
    }

    /// 0 if the person lost, 1 for a draw and 2 if they won.
    pub fn half_points(&self) -> Option<usize> {
        Some(match self.ending.as_ref()?.0 {
            Winner::Draw => 1,
            winner => 2 * usize::from(winner == Some(self.seat()).into()),
        })
    }

    pub fn result(&self) -> Option<&'static str> {
        self.half_points().map(|at| ["loss", "draw", "win"][at])
    }
}

pub struct PlayFolder {
    path: PathBuf,
    pub saved: Saved,
    _lock: File,
}

/// Bytes from the operating system's generator.
pub fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::broken(format!("no random numbers: {cause}")))?;
    Ok(bytes)
}

impl PlayFolder {
    pub fn open(path: &Path, spec: &RunSpec) -> Result<Self> {
        let (file, shown) = (path.join(PLAY_JSON), path.display());
        let refuse =
            |why: &str| Error::input(format!("{shown} {why}")).help(format!("give another {OUT}"));
        if !file.exists() && path.join(GAMES_CSV).exists() {
            return Err(refuse("holds games that `rungs play` did not write"));
        }
        let lock = fs::create_dir_all(path).and_then(|()| File::create(path.join(".play.lock")));
        let lock = lock.map_err(|cause| Error::unusable(path, &cause))?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            return Err(refuse("is in use by another `rungs play`"));
        }
        let saved = match file.exists() {
            true => {
                store::read_json(&file, "saved game", "restore the file, or move the folder away")?
            }
            false => Saved {
                format: store::FORMAT,
                ladder: spec.id(),
                token: digest(random_bytes::<16>()?)[..32].to_owned(),
                port: 0,
                games: 0,
                people: BTreeMap::new(),
                game: None,
            },
        };
        if saved.ladder != spec.id()
            || saved.game.as_ref().is_some_and(|it| it.level >= spec.players.len())
        {
            return Err(refuse("holds games against another ladder"));
        }
        Ok(Self { path: path.to_owned(), saved, _lock: lock })
    }

    /// Replaces `play.json`. Only its owner may read it, since it has the token and what the game hides.
    pub fn save(&self) -> Result<()> {
        let (path, write) = (self.path.join(PLAY_JSON), || -> io::Result<_> {
            let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
            file.write_all(&serde_json::to_vec_pretty(&self.saved)?)?;
            file.as_file().sync_data().map(|()| file)
        });
        let written = write().and_then(|file| Ok(file.persist(&path)?));
        written.map(drop).map_err(|cause| Error::unwritable(&path, &cause))
    }

    /// Adds a finished game to `games.csv`, unless a kill came just after that had been done.
    pub fn record(&self, game: &SavedGame, rung: &str) -> Result<()> {
        let (path, date) =
            (self.path.join(GAMES_CSV), chrono::Local::now().format("%F").to_string());
        let append = || -> io::Result<()> {
            let mut file = File::options().create(true).append(true).open(&path)?;
            let old = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
            if old.lines().last().is_some_and(|last| last.contains(&format!(",{},", game.seed))) {
                return Ok(());
            }
            let start = match old.trim_start_matches('\u{feff}').lines().next() {
                None => [file_start([&*game.person, rung].into_iter()), HEADER.as_bytes()].concat(),
                Some(first) if first == HEADER.trim_end() => {
                    Vec::from_iter((!old.ends_with('\n')).then_some(b'\n'))
                }
                Some(_) => {
                    return Err(io::Error::other(
                        "its header has been changed; move the file away",
                    ));
                }
            };
            let mut row = csv::WriterBuilder::new().has_headers(false).from_writer(start);
            let (seat, ending) = (
                Winner::from(Some(game.seat())),
                game.ending.as_ref().map(|it| cell(it.1.as_str())),
            );
            let (who, moves) = ((cell(&game.person), cell(rung)), game.moves.join(" "));
            let how = (game.result(), game.had_help, game.is_blind, seat, ending, &date);
            row.serialize((who, how, game.seed, cell(&game.opening), cell(&moves)))?;
            file.write_all(&row.into_inner().map_err(io::Error::other)?)?;
            file.sync_data()
        };
        append().map_err(|cause| Error::unwritable(&path, &cause))
    }
}
