//! The levels' ratings among themselves, to set beside their ratings for people.

use std::path::Path;

use crate::analysis::standings::head_to_head;
use crate::rate::{GameLog, ResultsTable};
use crate::run;
use crate::spec::RunSpec;
use crate::stats::ratings::{self, HeadToHead, Limits, Origin, Rating};
use crate::store::{Manifest, default_path};
use crate::text::composed;

#[derive(Clone, Copy)]
pub struct BotRating {
    pub rating: Rating,
    pub limits: Limits,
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

    let folder = log.run_of_other_seats.clone().or_else(|| ladder.map(default_path));
    if games.is_empty()
        && let Some(ratings) = folder.and_then(|folder| of_run(&folder, names))
    {
        return ratings;
    }
    of_games(&games, names.len())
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

/// The ratings from the run in `folder`, if there is one.
fn of_run(folder: &Path, names: &[String]) -> Option<Vec<Option<BotRating>>> {
    let manifest = Manifest::read(folder).ok()?;
    let tallies = run::fold(folder, &manifest).ok()?;
    let spec = &manifest.spec;
    let level =
        |player: usize| names.iter().position(|name| *name == composed(&spec.players[player].name));
    let mut games = Vec::new();
    for (&pairing, tally) in spec.pairings.iter().zip(&tallies) {
        let played = head_to_head(pairing, tally, tally.unbiased_score());
        if played.games() > 0 {
            games.push(HeadToHead { a: level(pairing.a)?, b: level(pairing.b)?, ..played });
        }
    }
    Some(of_games(&games, names.len()))
}
