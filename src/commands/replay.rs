//! Plays a stored run's games again, or looks one up. Neither writes to the folder.

use std::path::Path;

use serde::Serialize;

use super::{Event, Observer, fold_journal};
use crate::error::{Error, Result};
use crate::game::with_moves;
use crate::play::{Catalog, PairRecord, Query, Winner};
use crate::report::Numbering;
use crate::runner::{self, Stage, Workers};
use crate::store::{Manifest, journal};

/// One stored game, under the names of the columns of `games.csv`.
#[derive(Serialize)]
pub struct Shown {
    pub game: u64,
    pub pairing: usize,
    pub pair: u64,
    pub first: String,
    pub second: String,
    pub opening: String,
    pub seed: u64,
    pub winner: Winner,
    pub termination: String,
    pub plies: Option<u32>,
    pub moves: String,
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

/// Plays every game of the results again.
pub fn replay(
    path: &Path,
    catalog: &Catalog,
    workers: &Workers,
    observe: Observer,
) -> Result<Replayed> {
    let manifest = Manifest::read(path)?;
    let (declared, mut pairs) = (&manifest.spec, 0);
    let numbering =
        numbering(path, &manifest, |record| pairs += u64::from(declared.should_replay(record)))?;
    if pairs == 0 {
        return Err(Error::input(format!("no game in {} is replayable", path.display()))
            .help("its warnings say why; --game N still shows a game"));
    }
    let ladder_folder = path.join(manifest.ladder_folder.as_deref().unwrap_or_default());
    let arena = manifest.spec.arena(catalog, &ladder_folder);
    let arena = arena.map_err(|error| error.context(path.display()))?;
    observe(Event::Checking { pairs, new_build: false });
    let stage = Stage::new(declared, &*arena, None);
    let records = journal::filter_ok(journal::Reader::open(path, &manifest)?, |record| {
        numbering.of(record, 0).is_some() && declared.should_replay(record)
    });
    let mismatch = runner::play_again(&stage, workers, records, |stored, replayed| {
        observe(Event::Confirmed);
        super::local::failed_in_replay(&replayed).iter().for_each(|it| observe(Event::Warning(it)));
        Ok(runner::difference(declared, &stored, &replayed))
    });
    arena.shut_down();
    let (games, mismatch) = (2 * pairs, mismatch?);
    Ok(Replayed {
        games,
        skipped: numbering.total() - games,
        confirmed: mismatch.is_none(),
        mismatch,
    })
}

/// Looks up the game that `games.csv` numbers `number`. It needs the rules but not the bots.
pub fn show(path: &Path, catalog: &Catalog, number: u64) -> Result<Shown> {
    let manifest = Manifest::read(path)?;
    let numbering = numbering(path, &manifest, |_| {})?;
    for record in journal::Reader::open(path, &manifest)? {
        let record = record?;
        let Some(game) = (0..2).find(|&game| numbering.of(&record, game) == Some(number)) else {
            continue;
        };
        let (declared, played) = (&manifest.spec, record.games[game].clone());
        let seated = declared.pairings[record.pairing].seated(game);
        let [first, second] = seated.map(|player| declared.players[player].name.clone());
        let line = with_moves(&record.opening, &played.moves);
        let inspect = || manifest.spec.rules(catalog)?.inspect(&line, &Query::default());
        let end = declared.driver.is_none().then(inspect).transpose()?;
        let (position, diagram) = end.map(|end| (end.position, end.diagram)).unzip();
        return Ok(Shown {
            game: number,
            pairing: record.pairing + 1,
            pair: record.pair + 1,
            first,
            second,
            opening: record.opening,
            seed: record.seed,
            winner: played.winner,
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
