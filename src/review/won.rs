//! The games in which a player had a won position, and what it made of them.

use super::estimates::{self, Observation};
use super::judge::MoveJudge;
use super::parallel::map_in_parallel;
use super::stored::{MISTAKES_KEPT, SeatedGame, StoredMove};
use crate::error::Result;
use crate::report::review::{Estimate, Mistake, WonPositions};

/// The last turn of a game at which a player's position was won.
struct LastWonTurn<'a> {
    mv: &'a StoredMove,
    /// The judge's own move.
    better: String,
}

/// What became of a game in which a player had a won position.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WonGameEnding {
    Won,
    Unwon,
    /// The game was stopped before the player could show whether it would win.
    CutShort,
}

/// Looks for won positions in a player's sampled `games`. `on_game` is called as each is done.
pub fn measure(
    games: &[SeatedGame],
    judge: &MoveJudge,
    on_game: &(dyn Fn() + Sync),
) -> Result<WonPositions> {
    let last_won_turns = map_in_parallel(games, |game| {
        let found = last_won_turn(game, judge)?;
        on_game();
        Ok(found)
    })?;

    let mut endings = Vec::new();
    let mut examples = Vec::new();
    for (seated, turn) in games.iter().zip(last_won_turns) {
        let Some(LastWonTurn { mv, better }) = turn else { continue };
        let ending = ending_of(seated);
        endings.push((seated.game.pair, ending));
        if ending == WonGameEnding::Unwon && examples.len() < MISTAKES_KEPT {
            let ending = Some(ending_in_words(seated));
            examples.push(Mistake { ending, ..mv.mistake(judge.referee(), &better)? });
        }
    }
    examples.sort_by_key(|example| example.game);

    let count = |wanted: WonGameEnding| {
        endings.iter().filter(|(_, ending)| *ending == wanted).count() as u64
    };
    Ok(WonPositions {
        games_judged: games.len() as u64,
        games: endings.len() as u64,
        unwon: count(WonGameEnding::Unwon),
        cut_short: count(WonGameEnding::CutShort),
        unwon_rate: unwon_rate(&endings),
        examples,
    })
}

/// Searches from the end of the game, where a won position is likeliest.
fn last_won_turn<'a>(game: &'a SeatedGame, judge: &MoveJudge) -> Result<Option<LastWonTurn<'a>>> {
    for mv in game.moves.iter().rev() {
        if let Some(better) = judge.winning_plan(&mv.position(), game.seat)? {
            return Ok(Some(LastWonTurn { mv, better }));
        }
    }
    Ok(None)
}

fn ending_of(SeatedGame { game, seat, .. }: &SeatedGame) -> WonGameEnding {
    let has_won = game.winner == Some(*seat);
    let has_lost = game.winner == Some(seat.other());
    if (game.was_adjudicated() || game.was_forfeited) && !has_lost {
        WonGameEnding::CutShort
    } else if has_won {
        WonGameEnding::Won
    } else {
        WonGameEnding::Unwon
    }
}

/// The share of unwon games, given each game's pair and ending. The interval allows for either result
/// of the games that were cut short.
fn unwon_rate(endings: &[(u64, WonGameEnding)]) -> Option<Estimate> {
    let rate = |counts: fn(WonGameEnding) -> bool| {
        let observe =
            |&(cluster, ending): &(u64, WonGameEnding)| Observation::of(cluster, counts(ending));
        estimates::rate(&endings.iter().map(observe).collect::<Vec<_>>())
    };
    let at_best = rate(|ending| ending == WonGameEnding::Unwon)?;
    let at_worst = rate(|ending| ending != WonGameEnding::Won)?;
    Some(Estimate { upper: at_worst.upper.max(at_best.upper), ..at_best })
}

/// How a game that the player did not win ended, such as `drawn by stalemate`.
fn ending_in_words(SeatedGame { game, .. }: &SeatedGame) -> String {
    let result = if game.winner.is_some() { "lost" } else { "drawn" };
    format!("{result} by {}", game.termination)
}
