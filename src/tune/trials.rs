//! Games that test the player, and add nothing to the tuning's results.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::games::Games;
use super::journal::PairResult;
use super::method::Sides;
use super::search::{TuningSearch, sides_of};
use crate::arena::PairRecord;
use crate::cancel::lock;
use crate::error::{Error, ErrorKind, Result};
use crate::game_api::Score;
use crate::option::{FRESH, SAME_PLAYERS};

/// How many stored pairs are played again before a tuning goes on.
const REPLAYS: u64 = 6;

/// How many pairs live engines must play as new ones do, if they are to stay alive.
const PAIRS_OF_LIVE_ENGINES: u64 = 8;

/// A pair, or `None` if a program failed in it, which shows nothing of how it plays.
fn clean_pair(games: &Games, pair: u64, sides: &Sides) -> Result<Option<PairRecord>> {
    match games.play_aside(pair, sides) {
        Ok(record) => Ok(Some(record).filter(|record| !record.has_failure())),
        Err(error) if error.kind() == ErrorKind::Broken => Ok(None),
        Err(error) => Err(error),
    }
}

fn clean_result(games: &Games, pair: u64, sides: &Sides) -> Result<Option<PairResult>> {
    let record = clean_pair(games, pair, sides)?;
    Ok(record.map(|record| PairResult::of(&record, games.spec().seating())))
}

/// A pair's result, with the score and the nodes of each search. What an engine keeps from an earlier
/// game shows in those long before it changes a move.
#[derive(PartialEq)]
struct Searches {
    result: PairResult,
    figures: Vec<(Option<Score>, Option<u64>)>,
}

fn clean_searches(games: &Games, pair: u64, sides: &Sides) -> Result<Option<Searches>> {
    let Some(record) = clean_pair(games, pair, sides)? else { return Ok(None) };
    let moves = record.games.iter().flat_map(|game| game.move_data.iter());
    Ok(Some(Searches {
        result: PairResult::of(&record, games.spec().seating()),
        figures: moves.map(|data| (data.score, data.nodes)).collect(),
    }))
}

/// Whether an engine that has played at other values plays differently from a new one. It may read
/// an option only as it starts, or keep a table from game to game.
pub fn needs_restarts(games: &mut Games) -> Result<bool> {
    let spec = games.spec();
    if !games.has_live_engines() || !spec.is_replayable(0) {
        return Ok(false);
    }
    let tuner = games.subject.new_tuner();
    let start = games.subject.start_values();

    // These pairs are played one by one, so that the same two processes live through them all.
    clean_pair(games, 0, &[start.clone(), start])?;
    let mut of_live = Vec::new();
    for pair in 0..PAIRS_OF_LIVE_ENGINES {
        let sides = sides_of(&tuner, spec.seed, pair).unwrap_or_default();
        if let Some(searches) = clean_searches(games, pair, &sides)? {
            of_live.push((searches, sides));
        }
    }

    games.sets_live_engines = false;
    let differs = |(live, sides): &(Searches, Sides)| -> Result<bool> {
        Ok(clean_searches(games, live.result.pair, sides)?.is_some_and(|of_new| of_new != *live))
    };
    let find = |pair| differs(pair).map(|differs| differs.then_some(pair)).transpose();
    let differing = games.runner.workers.find_first(of_live.iter(), find)?.transpose()?;
    games.sets_live_engines = true;
    let Some((live, sides)) = differing else { return Ok(false) };

    // An engine whose new processes differ from each other would gain nothing from restarts.
    games.restarts = true;
    let of_restarted = clean_searches(games, live.result.pair, sides)?;
    Ok(clean_searches(games, live.result.pair, sides)? == of_restarted)
}

/// Refuses the stored pairs if today's player would play them differently.
pub fn check_unchanged(games: &Games, search: &TuningSearch) -> Result<()> {
    if games.runner.options.same_players || !games.spec().is_replayable(0) {
        return Ok(());
    }
    let pairs = search.tuner.pairs();
    let sample = (0..pairs).rev().step_by(pairs.div_ceil(REPLAYS).max(1) as usize);
    let changed_pairs = Mutex::new(BTreeSet::new());
    let any_replays = AtomicBool::new(false);
    let replay = |pair: u64| -> Result<()> {
        let stored = search.journal.results[&pair];
        let Some(sides) = search.sides(pair).filter(|_| !stored.forfeit) else { return Ok(()) };
        let Some(replayed) = clean_result(games, pair, &sides)? else { return Ok(()) };
        if replayed == stored {
            any_replays.store(true, Ordering::Relaxed);
        } else if clean_result(games, pair, &sides)? == Some(replayed) {
            // Only a player that agrees with itself is known to have changed.
            lock(&changed_pairs).insert(pair);
        }
        Ok(())
    };
    if let Some(error) = games.runner.workers.find_first(sample, |pair| replay(pair).err())? {
        return Err(error);
    }

    // A live engine may carry so little from game to game that `needs_restarts` missed it. Only some
    // of its pairs then differ.
    let is_excused = games.has_live_engines() && any_replays.into_inner();
    let first_changed = lock(&changed_pairs).pop_first();
    match first_changed {
        Some(pair) if !is_excused => Err(changed(pair)),
        _ => Ok(()),
    }
}

fn changed(pair: u64) -> Error {
    let message =
        format!("the player has changed: pair {} of the tuning does not replay", pair + 1);
    Error::input(message).help(format!(
        "run with {FRESH} to set that tuning aside and start again, or with {SAME_PLAYERS} to go on"
    ))
}

/// How many pairs must show no changed move. A parameter that changes too few games to be seen in
/// this many is worth too little for a tuning of `pairs` to measure.
pub fn pairs_to_show_no_effect(pairs: u64) -> u64 {
    (3 * pairs.isqrt()).max(12)
}

/// For each parameter, whether it changed no move at all. `None` if the games cannot show that.
///
/// The tuned `values` play against themselves with that one parameter at its start, its lowest and its
/// highest in turn. A pair whose games are move for move alike shows no effect. Most parameters
/// need only one pair.
pub fn find_inert(
    games: &Games,
    search: &TuningSearch,
    values: &[f64],
) -> Result<Option<Vec<bool>>> {
    if !games.spec().is_replayable(0) {
        return Ok(None);
    }
    // A driver may leave the moves out, and a program may vary by itself.
    match games.play_aside(0, &[values.to_vec(), values.to_vec()]) {
        Ok(record) if record.is_mirrored() => {}
        Err(error) if error.kind() != ErrorKind::Broken => return Err(error),
        _ => return Ok(None),
    }

    let start = games.subject.start_values();
    let [lowest, highest] = &search.extremes;
    let is_inert: Vec<AtomicBool> = values.iter().map(|_| AtomicBool::new(true)).collect();
    let try_one = |(pair, index): (u64, usize)| {
        let mut others = vec![lowest[index], highest[index], start[index]];
        others.retain(|&other| other != values[index]);
        if others.is_empty() {
            // The tuning was too short to vary it, so nothing is known.
            is_inert[index].store(false, Ordering::Relaxed);
        }
        if !is_inert[index].load(Ordering::Relaxed) {
            return None;
        }
        let mut changed = values.to_vec();
        changed[index] = others[pair as usize % others.len()];
        match games.play_aside(pair, &[changed, values.to_vec()]) {
            Ok(record) if record.is_mirrored() => {}
            Err(error) if error.kind() != ErrorKind::Broken => return Some(error),
            _ => is_inert[index].store(false, Ordering::Relaxed),
        }
        None
    };

    let pairs = 0..pairs_to_show_no_effect(search.tuner.pairs());
    let trials = pairs.flat_map(|pair| (0..values.len()).map(move |index| (pair, index)));
    match games.runner.workers.find_first(trials, try_one)? {
        Some(error) => Err(error),
        None => Ok(Some(is_inert.into_iter().map(AtomicBool::into_inner).collect())),
    }
}
