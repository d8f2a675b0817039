//! The levels' ratings among themselves, to set beside their ratings for people.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::rate::{GameLog, ResultsTable};
use crate::spec::RunSpec;
use crate::stats::ratings::{self, HeadToHead, Limits, Origin, Rating};
use crate::store::{SUMMARY_JSON, default_path};
use crate::text::composed;

#[derive(Clone, Copy)]
pub struct BotRating {
    pub rating: Rating,
    pub limits: Limits,
}

/// The part of a run's `summary.json` that has its ratings.
#[derive(Deserialize)]
struct StoredSummary {
    players: Vec<StoredPlayer>,
}

#[derive(Deserialize)]
struct StoredPlayer {
    name: String,
    elo: f64,
    elo_error: f64,
    #[serde(default)]
    elo_is_bound: bool,
    #[serde(default)]
    group: usize,
}

/// The rating of each of the levels of these `names`, from the games between them in `log`, or else
/// from the run of their `ladder`. `level_of` has each player's number among the levels.
pub fn ratings(
    log: &GameLog,
    level_of: &[Option<usize>],
    names: &[String],
    ladder: Option<&RunSpec>,
) -> Vec<Option<BotRating>> {
    let level = |player: u32| level_of[player as usize];
    let table = ResultsTable::new(log, |players| players.iter().all(|&at| level(at).is_some()));
    let renumbered = |games: HeadToHead| {
        let a = level(table.players[games.a])?;
        let b = level(table.players[games.b])?;
        Some(HeadToHead { a, b, ..games })
    };
    let games: Vec<HeadToHead> = table.head_to_heads().into_iter().filter_map(renumbered).collect();

    // A run's own ratings are preferred, since its games alone do not show why it stopped.
    let folder = match &log.run_folders[..] {
        [folder] => Some(folder.clone()),
        [] if games.is_empty() => ladder.map(default_path),
        _ => None,
    };
    folder
        .and_then(|folder| of_run(&folder, names))
        .unwrap_or_else(|| of_games(&games, names.len()))
}

fn of_games(games: &[HeadToHead], levels: usize) -> Vec<Option<BotRating>> {
    let fitted = ratings::fit(&vec![None; levels], games, Origin::First);
    let limits = ratings::limits(&fitted, games);
    let group = games.iter().map(|pairing| fitted[pairing.a].group).min();
    let in_group = |(rating, limits): (Rating, Limits)| {
        (Some(rating.group) == group).then_some(BotRating { rating, limits })
    };
    fitted.into_iter().zip(limits).map(in_group).collect()
}

/// The ratings that the run in `folder` has stored, if it has any for these `names`.
fn of_run(folder: &Path, names: &[String]) -> Option<Vec<Option<BotRating>>> {
    let bytes = fs::read(folder.join(SUMMARY_JSON)).ok()?;
    let summary: StoredSummary = serde_json::from_slice(&bytes).ok()?;
    let find =
        |name: &String| summary.players.iter().find(|player| composed(&player.name) == *name);
    let group = names.iter().find_map(find)?.group;
    let zero = summary.players.iter().find(|player| !player.elo_is_bound)?.elo;

    let rating = |player: &StoredPlayer| {
        let &StoredPlayer { elo, elo_error, elo_is_bound, .. } = player;
        // A sweep leaves a rating open on the side that is away from the zero.
        let limits = Limits {
            has_lower: !elo_is_bound || elo > zero,
            has_upper: !elo_is_bound || elo < zero,
        };
        BotRating { rating: Rating { elo, elo_error, elo_is_bound, ..Rating::default() }, limits }
    };
    let in_group = |name| find(name).filter(|player| player.group == group).map(rating);
    Some(names.iter().map(in_group).collect())
}
