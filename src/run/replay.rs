//! Plays a stored run's games again, or looks one up. Neither writes to the folder.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Event, Observer, Runner, fold_journal, verify};
use crate::arena::{
    LastPosition, MoveData, PairRecord, StoredGame, Termination, Winner, connected_referee,
};
use crate::catalog::Catalog;
use crate::error::{Error, ErrorKind, Result};
use crate::game_api::{Count, Score, with_moves};
use crate::option::GAME;
use crate::report::{KeptBoards, Numbering};
use crate::spec::RunSpec;
use crate::store::{Manifest, journal};

/// One stored game, under the names of the columns of `games.csv`.
#[derive(Serialize)]
pub struct Shown {
    pub game: u64,
    pub pairing: usize,
    pub pair: u64,
    /// Each seat's player. `first`, `second` and `winner` are for two seats.
    pub seats: Vec<String>,
    pub first: Option<String>,
    pub second: Option<String>,
    pub opening: String,
    /// The moves with which an outside referee made the opening.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub opening_moves: String,
    pub seed: u64,
    pub winner: Option<Winner>,
    pub termination: Termination,
    pub plies: Option<u32>,
    pub moves: String,
    /// In Go, the stones that were taken off before the count.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dead_stones: Vec<String>,
    /// The points of each seat.
    pub scores: Vec<f64>,
    /// What the mover reported of each move.
    pub move_data: Vec<Value>,
    /// The position that the game ended in, if it is known.
    pub position: Option<String>,
    /// That position, drawn for a terminal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagram: Option<String>,
    /// Why an outside referee could not be asked for that position.
    #[serde(skip)]
    pub why_no_position: Option<String>,
    /// Who forfeited the game and how, if anyone did.
    #[serde(skip)]
    pub forfeit: Option<String>,
    /// The count that decided a game of Go.
    #[serde(skip)]
    pub count: Option<Count>,
}

/// What playing a run again showed.
#[derive(Serialize)]
pub struct Replayed {
    pub games: u64,
    /// The games that need not replay: those of a pair with a forfeit, or of a player on a clock.
    pub skipped: u64,
    pub confirmed: bool,
    /// A description of the first game that differs.
    pub mismatch: Option<String>,
}

impl Runner {
    /// Plays every game of the results again.
    pub(crate) fn replay(
        &self,
        path: &Path,
        catalog: &Catalog,
        observe: Observer,
    ) -> Result<Replayed> {
        let manifest = Manifest::read(path)?;
        let stored_spec = &manifest.spec;
        let mut games = 0;
        let numbering = number_games(path, &manifest, |record| {
            if stored_spec.should_replay(record) {
                games += record.games.len() as u64;
            }
        })?;
        if games == 0 {
            return Err(Error::input(format!("no game in {} is replayable", path.display()))
                .help(format!("its warnings say why; {GAME} N still shows a game")));
        }

        let ladder_folder = path.join(manifest.ladder_folder.as_deref().unwrap_or_default());
        let spec = stored_spec.with_sources(catalog, &ladder_folder);
        let runner = self.pair_runner(&spec).map_err(|error| error.context(path.display()))?;
        observe(Event::Checking { games, new_build: false });

        let records = journal::filter_ok(journal::Reader::open(path, &manifest)?, |record| {
            numbering.of(record, 0).is_some() && stored_spec.should_replay(record)
        });
        let mismatch = verify::play_again(&runner, &self.workers, records, |stored, replayed| {
            observe(Event::Verified(stored.games.len() as u64));
            if let Some(warning) = &verify::failed_in_replay(&replayed) {
                observe(Event::Warning(warning));
            }
            Ok(crate::run::difference(stored_spec, &stored, &replayed))
        })?;
        let skipped = numbering.total() - games;
        Ok(Replayed { games, skipped, confirmed: mismatch.is_none(), mismatch })
    }

    /// Looks up the game that `games.csv` numbers `number`. That needs the rules but not the players.
    /// An outside referee is started only if the run has not kept the game's last position.
    pub(crate) fn show(&self, path: &Path, catalog: &Catalog, number: u64) -> Result<Shown> {
        let manifest = Manifest::read(path)?;
        let (record, index) = find_game(path, &manifest, number)?;
        let ladder_folder = path.join(manifest.ladder_folder.as_deref().unwrap_or_default());
        let spec = manifest.spec.with_sources(catalog, &ladder_folder);
        let mut shown = Shown::new(&spec, &record, index, number)?;
        if spec.outside_referee().is_none() {
            return Ok(shown);
        }

        let game = StoredGame::of(&record, index);
        let mut kept = KeptBoards::read(path).unwrap_or_default();
        let end = match kept.games.remove(&game.key(&manifest.id)) {
            Some(kept_game) => Ok(kept_game.end),
            None => connected_referee(&spec, &self.processes)
                .and_then(|referee| game.last_position(&*referee, &self.workers.cancellation())),
        };
        shown.add_end(end)?;
        Ok(shown)
    }
}

/// The pair that has the game which `games.csv` numbers `number`, and the game's index in it.
fn find_game(path: &Path, manifest: &Manifest, number: u64) -> Result<(PairRecord, usize)> {
    let numbering = number_games(path, manifest, |_| {})?;
    for record in journal::Reader::open(path, manifest)? {
        let record = record?;
        let is_wanted = |&index: &usize| numbering.of(&record, index) == Some(number);
        if let Some(index) = (0..record.games.len()).find(is_wanted) {
            return Ok((record, index));
        }
    }
    Err(Error::input(format!("{} has no game {number}", path.display()))
        .help(format!("give a `game` of games.csv, from 1 to {}", numbering.total())))
}

impl Shown {
    /// The game at `index` of the pair `record`, which `games.csv` numbers `number`.
    fn new(spec: &RunSpec, record: &PairRecord, index: usize, number: u64) -> Result<Self> {
        let game = &record.games[index];
        let names = spec.seated_names(record.pairing, index);
        let mut shown = Self {
            game: number,
            pairing: record.pairing + 1,
            pair: record.pair + 1,
            seats: names.iter().copied().map(String::from).collect(),
            first: None,
            second: None,
            opening: record.opening.clone(),
            opening_moves: String::new(),
            seed: record.seed,
            winner: None,
            termination: game.termination.clone(),
            plies: game.plies,
            moves: game.moves.clone(),
            dead_stones: game.dead_stones.clone(),
            scores: game.scores.0.clone(),
            move_data: game.move_data.iter().map(to_json).collect(),
            position: None,
            diagram: None,
            why_no_position: None,
            forfeit: game.forfeit_in_words(&names),
            count: None,
        };
        if let [first, second] = names[..] {
            shown.first = Some(first.to_owned());
            shown.second = Some(second.to_owned());
            shown.winner = Some(game.winner());
        }
        if spec.has_own_rules() {
            let referee = spec.referee()?;
            let end = referee.set_up(&with_moves(&record.opening, &game.moves))?;
            shown.position = Some(end.write_position());
            shown.diagram = Some(end.diagram());
            shown.count = StoredGame::of(record, index).count(&*end);
        }
        Ok(shown)
    }

    /// Adds what an outside referee has said of the game's `end`, or why it could not be asked.
    fn add_end(&mut self, end: Result<LastPosition>) -> Result<()> {
        match end {
            Ok(end) => {
                self.opening_moves = end.opening_moves;
                self.position = Some(end.position).filter(|position| !position.is_empty());
                self.diagram = Some(end.diagram);
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            Err(error) => self.why_no_position = Some(error.message().to_owned()),
        }
        Ok(())
    }
}

fn to_json(data: MoveData) -> Value {
    json!({
        "score": if let Some(Score::Points(points)) = data.score { Some(points) } else { None },
        "mate": if let Some(Score::Mate(moves)) = data.score { Some(moves) } else { None },
        "depth": data.depth,
        "seldepth": data.seldepth,
        "nodes": data.nodes,
        "time_ms": data.time_ms,
    })
}

/// Numbers the games of the results, and shows `visit` each of their pairs. Fails if there are none.
fn number_games(
    path: &Path,
    manifest: &Manifest,
    visit: impl FnMut(&PairRecord),
) -> Result<Numbering> {
    let mut journal = journal::Reader::open(path, manifest)?;
    let tallies = fold_journal(&mut journal, manifest, visit)?;
    let numbering = Numbering::new(&tallies);
    if numbering.total() == 0 {
        let error = Error::input(format!("{} holds no games", path.display()));
        return Err(error.help("run its ladder first"));
    }
    Ok(numbering)
}
