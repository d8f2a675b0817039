//! Plays stored pairs again, and compares them move for move.

use super::{Stage, Workers};
use crate::error::Result;
use crate::play::{GameRecord, PairRecord};
use crate::spec::RunSpec;

/// Hands each of `records` to `judge` with its replay, and returns the first objection.
pub fn play_again<T: Send>(
    stage: &Stage,
    workers: &Workers,
    records: impl Iterator<Item = Result<PairRecord>> + Send,
    judge: impl Fn(PairRecord, PairRecord) -> Result<Option<T>> + Sync,
) -> Result<Option<T>> {
    let cancel = workers.cancel();
    let check =
        |stored| stage.play_again(&stored, &cancel).and_then(|replayed| judge(stored, replayed));
    workers.find_first(records, |record| record.and_then(check).transpose())?.transpose()
}

/// Which game differs, and where, if one does.
///
/// A program is held to its moves and results. What it says of its searches may follow the clock.
pub fn difference(
    declared: &RunSpec,
    stored: &PairRecord,
    replayed: &PairRecord,
) -> Option<String> {
    let is_exact = !declared.has_program(stored.pairing);
    let in_game = |game: usize| {
        let how = in_game(&stored.games[game], &replayed.games[game], is_exact)?;
        Some(format!("in its {} game, {how}", ["first", "second"][game]))
    };
    let how = if (stored.seed, &stored.opening) == (replayed.seed, &replayed.opening) {
        in_game(0).or_else(|| in_game(1))?
    } else {
        "its seed or its opening is another".to_owned()
    };
    let [a, b] = declared.names(stored.pairing);
    Some(format!("pair {} of `{a}` against `{b}` does not replay: {how}", stored.pair + 1))
}

fn in_game(stored: &GameRecord, replayed: &GameRecord, is_exact: bool) -> Option<String> {
    let moves = stored.moves.split(' ').zip(replayed.moves.split(' '));
    if let Some(((was, now), ply)) = moves.zip(1..).find(|((was, now), _)| was != now) {
        Some(format!("ply {ply} was {was} and is now {now}"))
    } else if (stored.winner, &stored.termination, stored.plies, &stored.moves)
        != (replayed.winner, &replayed.termination, replayed.plies, &replayed.moves)
    {
        Some("the ending is another".to_owned())
    } else {
        let searches_differ = is_exact && stored != replayed;
        searches_differ
            .then(|| "the moves are the same but the searches behind them are not".to_owned())
    }
}
