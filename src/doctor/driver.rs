//! Checks a driver by having it play the first pairs of a run twice.

use std::collections::HashSet;
use std::sync::Arc;

use super::diagnosis::{Diagnosis, Finding, Progress};
use super::strength_keys;
use crate::arena::{PairRecord, holds_back_replies};
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::run::{PairRunner, first_failure};
use crate::spec::RunSpec;

/// How many pairs the driver plays.
const PAIRS: u64 = 5;

const SLOW: &str = "Still waiting for the driver's first games, which are slow.";
const UNFLUSHED: &str = "Still waiting for the driver, which answers at once if its stdin is closed. \
                         Check that it ends each reply with a line feed and flushes stdout.";

/// Runs every check. If the driver fails all its attempts at a game, that is an error, not a
/// finding. `on_slow` is told why the first games take long, if they do.
pub fn diagnose_driver(
    spec: &RunSpec,
    name: &str,
    cancel: &Cancellation,
    progress: Progress,
    on_slow: impl FnOnce(&str) + Send,
) -> Result<Diagnosis> {
    let processes = Arc::default();
    let runner = PairRunner::new(spec, &processes)?;
    progress("answers");
    let explain = || on_slow(if holds_back_replies(spec, cancel) { UNFLUSHED } else { SLOW });
    let mut pairs = vec![cancel.if_slow(explain, || runner.play(0, 0, cancel))?];
    for pair in 1..PAIRS {
        pairs.push(runner.play(0, pair, cancel)?);
    }
    // The replays must be played by a new process.
    processes.shut_down();

    let mut diagnosis = Diagnosis::new(name.to_owned());
    diagnosis.add(check_answers(&pairs));
    let has_moves = diagnosis.add(check_moves(&pairs));
    if !spec.is_replayable(0) {
        return Ok(diagnosis);
    }

    progress("repeatable");
    let is_repeatable = diagnosis.add(check_repeatable(&runner, &pairs, cancel)?);
    processes.shut_down();

    // The effect of a seed or a key can be seen only if the driver is repeatable and reports its moves.
    if is_repeatable && has_moves {
        diagnosis.add(check_seeds(&pairs));
        for test in strength_keys::all(spec) {
            progress(&test.key);
            diagnosis.add(test.play(spec, cancel)?);
        }
    }
    Ok(diagnosis)
}

/// Checks that the driver needed no restart.
fn check_answers(pairs: &[PairRecord]) -> Finding {
    let all_games = || pairs.iter().flat_map(|pair| &pair.games);
    let games = all_games().count();
    let failed = all_games().filter(|game| game.has_failure()).count();
    let Some(reason) = pairs.iter().find_map(first_failure) else {
        return Finding::ok("answers", format!("It answered all {games} requests."));
    };
    Finding::problem(
        "answers",
        format!("It needed a restart for {failed} of {games} requests. {reason}"),
        "Make it answer every request line until its stdin closes.",
    )
}

fn check_moves(pairs: &[PairRecord]) -> Finding {
    if pairs.iter().all(PairRecord::has_moves) {
        return Finding::ok("moves", "It reports its moves.");
    }
    Finding::problem(
        "moves",
        "A reply has no `moves`, so nothing shows whether the games differ.",
        "Put the opening and every move in `moves`.",
    )
}

/// Replays the pairs in reverse order in a new process. This catches a driver that seeds its random
/// generator once at startup instead of for each game.
fn check_repeatable(
    runner: &PairRunner,
    pairs: &[PairRecord],
    cancel: &Cancellation,
) -> Result<Finding> {
    for pair in pairs.iter().rev() {
        let again = runner.play_again(pair, cancel)?;
        if let Some(how) = crate::run::difference(runner.spec, pair, &again) {
            return Ok(Finding::problem(
                "repeatable",
                format!("Given the same seeds, {how}."),
                "Derive all randomness from `opening_seed` and each seat's `seed`, and keep no state \
                 between games. If it must vary, set `replayable = false`.",
            ));
        }
    }
    Ok(Finding::ok("repeatable", "Given the same seeds, it plays the same games."))
}

/// Checks that pairs with different seeds have different moves.
fn check_seeds(pairs: &[PairRecord]) -> Finding {
    let advice = "A verdict needs varied games. Choose among thousands of openings by \
                  `opening_seed`, and break each bot's ties by its seat's `seed`.";
    let mut distinct_pairs = HashSet::new();
    for pair in pairs {
        let moves: Vec<&String> = pair.games.iter().map(|game| &game.moves).collect();
        distinct_pairs.insert(moves);
    }
    match distinct_pairs.len() as u64 {
        PAIRS => Finding::ok("seeds", "Given other seeds, it plays other games."),
        1 => Finding::problem("seeds", "Given other seeds, it plays the same games.", advice),
        distinct => {
            let message = format!("Given other seeds, only {distinct} of {PAIRS} pairs differed.");
            Finding::problem("seeds", message, advice)
        }
    }
}
