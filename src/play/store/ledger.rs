//! All that the tables share, behind one lock, and how it reaches the disk.
//!
//! A finished game gets its row exactly once, wherever the process is killed, by three writes:
//!
//! 1. `play.json` gets the ending, the person's new results, and the game among the `unrecorded`.
//! 2. `games.csv` gets the row, unless it has that game already.
//! 3. `play.json` drops the game from the `unrecorded`.
//!
//! A write that fails loses nothing in memory. It is tried again, and the pages say so until it works.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use super::folder::PlayFolder;
use super::game::SavedGame;
use super::games_csv::GamesFile;
use super::saved::{ResultCounts, Saved};
use crate::adaptive::Adaptive;
use crate::cancel::lock;
use crate::error::{Error, Result};
use crate::play::event::{Event, Events, Standing};
use crate::play::felt_wrong::{self, FeltWrong};
use crate::play::names::is_same_name;
use crate::play::secret::BrowserId;
use crate::spec::RunSpec;

/// The most names in a folder.
const MAX_PEOPLE: usize = 1000;

/// The most browsers whose latest game is kept, and the most games that may await their row.
const MAX_GAMES: usize = 1000;

/// For how many seconds after its last change an unfinished game counts as being played.
const PLAYING_SECONDS: i64 = 10 * 60;

/// For how many seconds after its last change an unfinished game is kept, even if room is needed.
const KEPT_SECONDS: i64 = 24 * 60 * 60;

pub struct Ledger {
    levels: Vec<String>,
    /// Chooses the levels of blind games.
    adaptive: Adaptive,
    events: Events,
    contents: Mutex<Contents>,
}

struct Contents {
    folder: PlayFolder,
    saved: Saved,
    /// Whether `saved` differs from `play.json`.
    is_changed: bool,
    /// Why the latest attempt to write has failed, if it has.
    failure: Option<Error>,
    /// The rows of each opponent in `games.csv`.
    games_by_level: BTreeMap<String, u64>,
}

impl Ledger {
    /// Opens or creates the folder at `path`. Refused if a finished game could not be added to it.
    pub fn open(path: &Path, spec: &RunSpec, adaptive: Adaptive, events: Events) -> Result<Self> {
        let (folder, mut saved) = PlayFolder::open(path, spec)?;
        saved.complete(&adaptive, now())?;
        let games_by_level = GamesFile::read(path)?.games_by_level();

        let levels = spec.players.iter().map(|rung| rung.name.clone()).collect();
        let contents = Contents { folder, saved, is_changed: true, failure: None, games_by_level };
        Ok(Self { levels, adaptive, events, contents: Mutex::new(contents) })
    }

    /// The secret in the page's address.
    pub fn token(&self) -> String {
        lock(&self.contents).saved.token.clone()
    }

    /// The port that was last listened on, or 0.
    pub fn last_port(&self) -> u16 {
        lock(&self.contents).saved.port
    }

    /// Saves the token and the `port`, and writes the rows that an earlier process could not.
    pub fn open_on(&self, port: u16) -> Result<()> {
        let mut contents = lock(&self.contents);
        contents.saved.port = port;
        contents.is_changed = true;
        contents.save_if_changed()?;
        self.store(&mut contents);
        Ok(())
    }

    /// Makes a last attempt at anything that is not on disk.
    pub fn close(&self) -> Result<()> {
        self.write(&mut lock(&self.contents))
    }

    /// The browser's latest game, which may have ended.
    pub fn game_of(&self, browser: &BrowserId) -> Option<SavedGame> {
        lock(&self.contents).saved.latest_games.get(browser).cloned()
    }

    pub fn results_of(&self, name: &str) -> ResultCounts {
        let contents = lock(&self.contents);
        contents.saved.people.get(name).map(|person| person.results).unwrap_or_default()
    }

    /// The level of a person's next blind game.
    pub fn blind_level(&self, name: &str) -> usize {
        let contents = lock(&self.contents);
        let state = match contents.saved.people.get(name) {
            Some(person) => person.blind_state(&self.adaptive),
            None => self.adaptive.start(),
        };
        state.level.min(self.levels.len() - 1)
    }

    /// Lets `browser` start a game under `name`, and returns the name as the folder spells it. `None`
    /// if only other browsers have used the name, and the person is to be asked about that.
    pub fn admit(
        &self,
        browser: &BrowserId,
        name: &str,
        ask_if_taken: bool,
    ) -> Result<Option<String>> {
        let mut contents = lock(&self.contents);
        let saved = &mut contents.saved;
        let known = match saved.people.get_key_value(name) {
            Some((exact, _)) => Some(exact),
            None => saved.people.keys().find(|known| is_same_name(known, name)),
        };
        if known.is_none() && saved.people.len() >= MAX_PEOPLE {
            return Err(no_room(&format!("{MAX_PEOPLE} people have played here")));
        }
        let name = known.map_or(name, String::as_str).to_owned();
        make_room_for(browser, saved)?;

        let person = saved.people.entry(name.clone()).or_default();
        if ask_if_taken && person.is_stranger_to(browser) {
            return Ok(None);
        }
        person.add_browser(browser);
        Ok(Some(name))
    }

    /// The number of the game that is about to start, counted from 0.
    pub fn take_game_number(&self) -> u64 {
        let mut contents = lock(&self.contents);
        let number = contents.saved.games;
        contents.saved.games = number.wrapping_add(1);
        number
    }

    /// Makes `game` the latest of `browser`, and stores it. If it has just ended, it is counted.
    pub fn update(&self, browser: &BrowserId, mut game: SavedGame) {
        game.changed_at = now();
        let mut contents = lock(&self.contents);
        let saved = &mut contents.saved;
        let before = saved.latest_games.get(browser);
        if !before.is_some_and(|before| before.id == game.id && before.ending.is_some()) {
            saved.count_if_finished(&game, &self.adaptive);
        }
        saved.latest_games.insert(browser.clone(), game);
        contents.is_changed = true;
        self.store(&mut contents);
    }

    /// Gives the game of one browser to another, unless that one has a game.
    pub fn hand_over(&self, from: &BrowserId, to: &BrowserId) {
        let mut contents = lock(&self.contents);
        let saved = &mut contents.saved;
        if !saved.latest_games.contains_key(to)
            && let Some(game) = saved.latest_games.remove(from)
        {
            saved.people.entry(game.person.clone()).or_default().add_browser(to);
            saved.latest_games.insert(to.clone(), game);
            contents.is_changed = true;
            self.store(&mut contents);
        }
    }

    /// Adds `mark` to the moves that felt wrong, or takes it away if it is not `is_wanted`.
    pub fn set_mark(&self, mark: FeltWrong, is_wanted: bool) -> Result<()> {
        felt_wrong::set(&lock(&self.contents).folder.path, mark, is_wanted)
    }

    /// Tries again to write what could not be written.
    pub fn retry(&self) {
        let mut contents = lock(&self.contents);
        if contents.failure.is_some() {
            self.store(&mut contents);
        }
    }

    /// What a page says while a write is failing. The cause names paths, so only the terminal has it.
    pub fn unstored(&self) -> Option<String> {
        let contents = lock(&self.contents);
        contents.failure.as_ref()?;
        let what = if contents.is_changed {
            "the latest moves and results could not be saved"
        } else {
            "a finished game could not be added to games.csv"
        };
        Some(format!("{what}. rungs keeps trying, and its terminal says what is wrong"))
    }

    pub fn standing(&self) -> Standing {
        let contents = lock(&self.contents);
        let since = now() - PLAYING_SECONDS;
        let games = contents.saved.latest_games.values();
        let under_way = games.filter(|game| game.ending.is_none() && game.changed_at >= since);
        let mut playing: Vec<String> = under_way.map(|game| game.person.clone()).collect();
        playing.sort();
        playing.dedup();

        let games_of = |level| contents.games_by_level.get(level).copied().unwrap_or(0);
        let games = self.levels.iter().map(|level| (level.clone(), games_of(level))).collect();
        Standing { playing, games }
    }

    /// Writes all that is not on disk, and tells the terminal when that starts or stops failing.
    fn store(&self, contents: &mut Contents) {
        let failure = self.write(contents).err();
        match (&contents.failure, &failure) {
            (Some(old), Some(new)) if old.message() == new.message() => {}
            (_, Some(new)) => self.events.send(Event::CannotStore(new.clone())),
            (Some(_), None) => self.events.send(Event::StoredAgain),
            (None, None) => {}
        }
        contents.failure = failure;
    }

    /// Makes the three writes that the top of this file describes, as far as they are needed.
    fn write(&self, contents: &mut Contents) -> Result<()> {
        contents.save_if_changed()?;
        if contents.saved.unrecorded.is_empty() {
            return Ok(());
        }
        contents.folder.sync();

        let mut file = GamesFile::read(&contents.folder.path)?;
        for game in &contents.saved.unrecorded {
            file.add(game, &self.levels[game.level]);
        }
        file.write(&contents.folder.path)?;
        contents.folder.sync();
        contents.games_by_level = file.games_by_level();

        for game in contents.saved.unrecorded.drain(..) {
            let Some(result) = game.result() else { continue };
            let level = self.levels[game.level].clone();
            self.events.send(Event::Recorded { person: game.person, level, result });
        }
        contents.is_changed = true;
        contents.save_if_changed()
    }
}

impl Contents {
    fn save_if_changed(&mut self) -> Result<()> {
        if self.is_changed {
            self.folder.save(&self.saved)?;
            self.is_changed = false;
        }
        Ok(())
    }
}

/// Makes sure that `browser` can have a game. At the limit, drops the oldest game that has ended or
/// has long been left.
fn make_room_for(browser: &BrowserId, saved: &mut Saved) -> Result<()> {
    if saved.unrecorded.len() >= MAX_GAMES {
        return Err(no_room(&format!("{MAX_GAMES} games could not be added to games.csv")));
    }
    let games = &mut saved.latest_games;
    if games.len() < MAX_GAMES || games.contains_key(browser) {
        return Ok(());
    }
    let left_before = now() - KEPT_SECONDS;
    let spare =
        games.iter().filter(|(_, game)| game.ending.is_some() || game.changed_at < left_before);
    let Some((oldest, _)) = spare.min_by_key(|(_, game)| game.changed_at) else {
        return Err(no_room(&format!("{MAX_GAMES} games are in progress")));
    };
    games.remove(&oldest.clone());
    Ok(())
}

fn no_room(what: &str) -> Error {
    Error::input(format!("{what}, which is the limit"))
}

fn now() -> i64 {
    chrono::Utc::now().timestamp()
}
