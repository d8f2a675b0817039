//! Plays stored pairs again, to confirm them move for move.

use std::sync::Mutex;

use super::{Stage, Workers, lock};
use crate::arena::{GameRecord, PairRecord};
use crate::error::Result;

/// A stored pair that came out differently.
pub struct Mismatch {
    /// Which game differs, and where.
    pub description: String,
}

/// Returns the first of `records` that differs, if any does. `confirmed` is called for the others.
pub fn verify(
    stage: &Stage,
    workers: &Workers,
    records: impl Iterator<Item = Result<PairRecord>> + Send,
    confirmed: impl Fn() + Sync,
) -> Result<Option<Mismatch>> {
    let records = Mutex::new(records.enumerate());
    let faults: Mutex<Vec<(usize, Result<Mismatch>)>> = Mutex::default();
    let watch = workers.watch();
    let check = |stored: PairRecord| {
        let replayed = stage.play_again(&stored, &watch)?;
        Ok((replayed != stored).then(|| describe(stage, &stored, &replayed)))
    };
    workers.each(|| {
        while lock(&faults).is_empty() {
            let Some((place, record)) = lock(&records).next() else { break };
            match record.and_then(check).transpose() {
                Some(fault) => lock(&faults).push((place, fault)),
                None => confirmed(),
            }
        }
    });
    let first = lock(&faults).drain(..).min_by_key(|(place, _)| *place);
    first.map(|(_, fault)| fault).transpose()
}

fn describe(stage: &Stage, stored: &PairRecord, replayed: &PairRecord) -> Mismatch {
    let [a, b] = stage.declared.names(stored.pairing);
    let game = usize::from(stored.games[0] == replayed.games[0]);
    let how = if (stored.seed, &stored.opening) == (replayed.seed, &replayed.opening) {
        let which = ["first", "second"][game];
        format!("in its {which} game, {}", difference(&stored.games[game], &replayed.games[game]))
    } else {
        "its seed or its opening is another".to_owned()
    };
    let pair = stored.pair + 1;
    Mismatch { description: format!("pair {pair} of `{a}` against `{b}` does not replay: {how}") }
}

fn difference(stored: &GameRecord, replayed: &GameRecord) -> String {
    let moves = stored.moves.split(' ').zip(replayed.moves.split(' '));
    match moves.zip(1..).find(|((was, now), _)| was != now) {
        Some(((was, now), ply)) => format!("ply {ply} was {was} and is now {now}"),
        None if (stored.winner, &stored.termination, stored.plies)
            != (replayed.winner, &replayed.termination, replayed.plies) =>
        {
            "the ending is another".to_owned()
        }
        None => "the moves are the same but the searches behind them are not".to_owned(),
    }
}
