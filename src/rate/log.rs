//! The games that have been read, in the order of the files.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::cells::is_guest;
use super::early_stopping::Correction;
use super::players::Players;
use super::result::HalfPoints;
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::stats::Pentanomial;
use crate::text::composed;
use crate::text::number::grouped;

/// The names of the files in which a run gives its games, each in its own form.
const RUN_FILES: [&str; 4] = ["games.csv", "games.pgn", "games.sgf", "pairings.csv"];

/// Why a game is not rated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeftOut {
    /// The file marks it as a repeat of an earlier game.
    NotCounted,
    Duplicate,
    Helped,
    Handicap,
    Unfinished,
    Unnamed,
    Guest,
    AgainstItself,
    Commented,
}

/// Where two games with the same players, result and stamp are surely one game.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    /// Nowhere: the stamp is no more than a date, a seed or a row number.
    #[default]
    Nowhere,
    /// In different files: the stamp covers a time of day or many moves.
    AcrossFiles,
    /// In one file too: the stamp covers an identifier of the game.
    Anywhere,
}

/// What a file says of a game besides its players and its result.
#[derive(Clone, Copy, Default)]
pub struct GameDetails {
    /// A digest of all that may identify the game, such as its date and its moves. It is 0 if the
    /// file has none of that.
    pub stamp: u64,
    pub proof: Proof,
    /// A digest of the opening and the moves, or 0 if they are not given.
    pub moves: u32,
    /// When the game was played, as a number that is larger for later games.
    pub time: Option<NonZeroU64>,
    /// The two players' own ratings, or 0 for one who is unrated.
    pub ratings: [f32; 2],
}

#[derive(Clone, Copy)]
pub struct Game {
    /// The players in the first and the second seat.
    pub players: [u32; 2],
    pub half_points: HalfPoints,
    pub details: GameDetails,
    /// The index of the other game of this one's pair.
    pub(super) mate: Option<u32>,
    pub(super) is_left_out: bool,
}

/// A row of a table of totals.
#[derive(Clone, Copy)]
pub struct Totals {
    pub players: [u32; 2],
    /// The first player's losses, draws and wins.
    pub results: [u64; 3],
    /// The same games as pairs, if the table has them.
    pub pairs: Option<Pentanomial>,
    /// The two players' own ratings, or 0 for one who is unrated.
    pub ratings: [f32; 2],
    pub(super) is_left_out: bool,
}

impl Totals {
    pub fn games(&self) -> u64 {
        self.results.iter().sum()
    }
}

/// A file, or the part of one between two copies of its header.
#[derive(Clone)]
pub struct Source {
    pub name: String,
    /// The file's folder, if this is the start of a file with a name that runs use.
    pub run_folder: Option<PathBuf>,
    /// A digest of what the stamps are made of. Only stamps of one format can be compared.
    pub format: u64,
    /// Whether the headings say that the first player is a person, and the second a level.
    pub is_of_app: bool,
    /// The source's part of the log's games and of its totals.
    pub games: Range<usize>,
    pub totals: Range<usize>,
}

#[derive(Default)]
pub struct GameLog {
    pub players: Players,
    pub(super) games: Vec<Game>,
    pub(super) totals: Vec<Totals>,
    pub(super) sources: Vec<Source>,
    /// The names of the levels, if the games are people's against levels.
    pub(super) levels: Vec<String>,
    /// The names that the user has given, which are therefore no guest's.
    known_names: Vec<String>,
    /// What the seats are called, and how many games have those names, for each way of naming them.
    seat_names: Vec<([&'static str; 2], usize)>,
    pub left_out: BTreeMap<LeftOut, u64>,
    /// For the steps of ladders that stopped early.
    pub(super) corrections: Vec<Correction>,
    /// The folder of a run of the levels whose games are not of two players, and so are not in the log.
    pub run_of_other_seats: Option<PathBuf>,
    pub warnings: Vec<Warning>,
}

impl GameLog {
    pub(super) fn new(levels: &[String], anchored: impl Iterator<Item = String>) -> Self {
        let known_names = levels.iter().cloned().chain(anchored).collect();
        Self { levels: levels.to_vec(), known_names, ..Self::default() }
    }

    /// The games that count, with the unfinished ones.
    pub fn games(&self) -> impl Iterator<Item = &Game> {
        self.games.iter().filter(|game| !game.is_left_out)
    }

    /// The rows of totals that count.
    pub fn totals(&self) -> impl Iterator<Item = &Totals> {
        self.totals.iter().filter(|totals| !totals.is_left_out)
    }

    pub fn finished_games(&self) -> u64 {
        let singly = self.games().filter(|game| game.half_points.is_some()).count();
        singly as u64 + self.totals().map(Totals::games).sum::<u64>()
    }

    /// The names of the seats, if every game has the same.
    pub(super) fn seat_names(&self) -> Option<[&'static str; 2]> {
        match self.seat_names[..] {
            [(names, games)] if games == self.games.len() => Some(names),
            _ => None,
        }
    }

    pub(super) fn is_for_levels(&self) -> bool {
        !self.levels.is_empty()
    }

    /// A count that rises with every game or row of totals that is read, rated or not.
    pub(super) fn rows_read(&self) -> u64 {
        (self.games.len() + self.totals.len()) as u64 + self.left_out.values().sum::<u64>()
    }

    pub(super) fn start_file(&mut self, name: &str, path: &Path) {
        let is_of_run = RUN_FILES.iter().any(|file| path.ends_with(file));
        self.sources.push(Source {
            name: name.to_owned(),
            run_folder: path.parent().filter(|_| is_of_run).map(Path::to_owned),
            format: 0,
            is_of_app: false,
            games: self.games.len()..self.games.len(),
            totals: self.totals.len()..self.totals.len(),
        });
    }

    /// Starts another source within the present file.
    pub(super) fn start_section(&mut self) {
        let games = self.games.len()..self.games.len();
        let totals = self.totals.len()..self.totals.len();
        let section = Source { games, totals, run_folder: None, ..self.source().clone() };
        self.sources.push(section);
    }

    /// The source that is being read.
    pub(super) fn source(&mut self) -> &mut Source {
        self.sources.last_mut().expect("a file is started before it is read")
    }

    pub(super) fn leave_out(&mut self, why: LeftOut, games: u64) {
        if games > 0 {
            *self.left_out.entry(why).or_default() += games;
        }
    }

    /// Adds a game, and returns its index unless it is left out.
    pub(super) fn add_game(
        &mut self,
        names: [&str; 2],
        half_points: HalfPoints,
        details: GameDetails,
    ) -> Result<Option<usize>> {
        let Some(players) = self.register_players(names, 1)? else { return Ok(None) };
        let index = self.games.len();
        if index == u32::MAX as usize || self.games.try_reserve(1).is_err() {
            let games = grouped(index as u64);
            return Err(Error::input(format!(
                "there is not enough memory to rate over {games} games"
            ))
            .help("rate fewer at once, or allow the process more memory"));
        }
        self.games.push(Game { players, half_points, details, mate: None, is_left_out: false });
        self.source().games.end = index + 1;
        Ok(Some(index))
    }

    pub(super) fn add_totals(
        &mut self,
        names: [&str; 2],
        results: [u64; 3],
        pairs: Option<Pentanomial>,
        ratings: [f32; 2],
    ) -> Result<()> {
        let games = results.iter().sum();
        if games > 0
            && let Some(players) = self.register_players(names, games)?
        {
            self.totals.try_reserve(1).map_err(|_| Error::no_memory())?;
            self.totals.push(Totals { players, results, pairs, ratings, is_left_out: false });
            self.source().totals.end += 1;
        }
        Ok(())
    }

    /// Records what the seats are called in the latest game.
    pub(super) fn name_seats(&mut self, names: [&'static str; 2]) {
        match self.seat_names.iter_mut().find(|(known, _)| *known == names) {
            Some((_, games)) => *games += 1,
            None => self.seat_names.push((names, 1)),
        }
    }

    /// Makes two games a pair, if their players swap seats. Returns whether they do.
    pub(super) fn pair_up(&mut self, one: usize, other: usize) -> bool {
        let [first, second] = self.games[one].players;
        let is_pair = self.games[other].players == [second, first];
        if is_pair {
            self.games[one].mate = Some(other as u32);
            self.games[other].mate = Some(one as u32);
        }
        is_pair
    }

    pub(super) fn leave_out_self_play(&mut self) {
        let mut count = 0;
        for game in self.games.iter_mut().filter(|game| game.players[0] == game.players[1]) {
            game.is_left_out = true;
            count += 1;
        }
        for row in self.totals.iter_mut().filter(|row| row.players[0] == row.players[1]) {
            row.is_left_out = true;
            count += row.games();
        }
        self.leave_out(LeftOut::AgainstItself, count);
    }

    /// Counts the unfinished games as left out. They stay in the log, for the fit of people's games.
    pub(super) fn count_unfinished(&mut self) {
        let count = self.games().filter(|game| game.half_points.is_none()).count();
        self.leave_out(LeftOut::Unfinished, count as u64);
    }

    /// The players' numbers, or `None` if their `games` must be left out.
    fn register_players(&mut self, names: [&str; 2], games: u64) -> Result<Option<[u32; 2]>> {
        let names = names.map(composed);
        let is_shared =
            |name: &str| is_guest(name) && !self.known_names.iter().any(|known| known == name);
        let why = if names.iter().any(|name| matches!(&**name, "" | "?")) {
            LeftOut::Unnamed
        } else if names.iter().any(|name| is_shared(name)) {
            LeftOut::Guest
        } else {
            return Ok(Some([self.players.number(&names[0])?, self.players.number(&names[1])?]));
        };
        self.leave_out(why, games);
        Ok(None)
    }
}
