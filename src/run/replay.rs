//! Plays a stored run's games again, or looks one up. Neither writes to the folder.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Event, Observer, Runner, fold_journal, verify};
use crate::arena::{MoveData, PairRecord, Termination, Winner};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::game_api::{Score, with_moves};
use crate::option::GAME;
use crate::report::Numbering;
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
    pub seed: u64,
    pub winner: Option<Winner>,
    pub termination: Termination,
    pub plies: Option<u32>,
    pub moves: String,
    /// The points of each seat.
    pub scores: Vec<f64>,
    /// What its player reported of each move.
    pub move_data: Vec<Value>,
    /// The position that it ended in, unless only a driver knows it.
    pub position: Option<String>,
    #[serde(skip)]
    pub diagram: Option<String>,
}

/// What playing a run again showed.
#[derive(Serialize)]
pub struct Replayed {
    pub games: u64,
    /// The games that need not replay: those of a pair with a forfeit, or of a player on a clock.
    pub skipped: u64,
    pub confirmed: bool,
    /// The first game that differs.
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
        let (stored_spec, mut games) = (&manifest.spec, 0);
        let numbering = numbering(path, &manifest, |record| {
            games += record.games.len() as u64 * u64::from(stored_spec.should_replay(record))
        })?;
        if games == 0 {
            return Err(Error::input(format!("no game in {} is replayable", path.display()))
                .help(format!("its warnings say why; {GAME} N still shows a game")));
        }
        let ladder_folder = path.join(manifest.ladder_folder.as_deref().unwrap_or_default());
        let spec = manifest.spec.with_sources(catalog, &ladder_folder);
        let runner = self.pair_runner(&spec).map_err(|error| error.context(path.display()))?;
        observe(Event::Checking { games, new_build: false });
        let records = journal::filter_ok(journal::Reader::open(path, &manifest)?, |record| {
            numbering.of(record, 0).is_some() && stored_spec.should_replay(record)
        });
        let mismatch = verify::play_again(&runner, &self.workers, records, |stored, replayed| {
            observe(Event::Verified(stored.games.len() as u64));
            verify::failed_in_replay(&replayed).iter().for_each(|it| observe(Event::Warning(it)));
            Ok(crate::run::difference(stored_spec, &stored, &replayed))
        });
        let mismatch = mismatch?;
        Ok(Replayed {
            games,
            skipped: numbering.total() - games,
            confirmed: mismatch.is_none(),
            mismatch,
        })
    }
}

/// Looks up the game that `games.csv` numbers `number`. It needs the rules but not the bots.
pub fn show(path: &Path, catalog: &Catalog, number: u64) -> Result<Shown> {
    let manifest = Manifest::read(path)?;
    let numbering = numbering(path, &manifest, |_| {})?;
    for record in journal::Reader::open(path, &manifest)? {
        let record = record?;
        let Some(game) =
            (0..record.games.len()).find(|&game| numbering.of(&record, game) == Some(number))
        else {
            continue;
        };
        let (stored_spec, played) = (&manifest.spec, record.games[game].clone());
        let seats = Vec::from_iter(
            stored_spec.seated_names(record.pairing, game).into_iter().map(String::from),
        );
        let [first, second] =
            [0, 1].map(|seat| seats.get(seat).filter(|_| seats.len() == 2).cloned());
        let line = with_moves(&record.opening, &played.moves);
        let end = || -> Result<_> {
            let referee = stored_spec.with_sources(catalog, path).referee()?;
            let state = referee.set_up(&line)?;
            Ok((state.write_position(), state.diagram()))
        };
        let (position, diagram) = stored_spec.has_own_rules().then(end).transpose()?.unzip();
        return Ok(Shown {
            game: number,
            pairing: record.pairing + 1,
            pair: record.pair + 1,
            winner: first.is_some().then(|| played.winner()),
            seats,
            first,
            second,
            opening: record.opening,
            seed: record.seed,
            scores: played.scores.0,
            move_data: played.move_data.iter().map(to_json).collect(),
            termination: played.termination,
            plies: played.plies,
            moves: played.moves,
            position,
            diagram,
        });
    }
    Err(Error::input(format!("{} has no game {number}", path.display()))
        .help(format!("give a `game` of games.csv, from 1 to {}", numbering.total())))
}

fn to_json(MoveData { score, depth, nodes, seldepth, time_ms }: MoveData) -> Value {
    let (points, mate) = match score {
        Some(Score::Points(points)) => (Some(points), None),
        Some(Score::Mate(moves)) => (None, Some(moves)),
        None => (None, None),
    };
    json!({
        "score": points, "mate": mate, "depth": depth, "seldepth": seldepth, "nodes": nodes,
        "time_ms": time_ms,
    })
}

/// Numbers the games of the results, and shows `visit` each of their pairs.
fn numbering(
    path: &Path,
    manifest: &Manifest,
    visit: impl FnMut(&PairRecord),
) -> Result<Numbering> {
    let mut journal = journal::Reader::open(path, manifest)?;
    let numbering = Numbering::new(&fold_journal(&mut journal, manifest, visit)?);
    if numbering.total() == 0 {
        return Err(
            Error::input(format!("{} holds no games", path.display())).help("run its ladder first")
        );
    }
    Ok(numbering)
}
