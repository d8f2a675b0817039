//! Checks a driver by having it play the first pairs of a run twice.

use std::collections::HashSet;

use super::{Diagnosis, Finding, Report, strength_keys};
use crate::arena::{PairRecord, holds_back_replies};
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::run::{PairRunner, first_failure};
use crate::spec::RunSpec;

pub const PAIRS: u64 = 5;

const SLOW: &str = "Still waiting for the driver's first games, which are slow.";
const UNFLUSHED: &str = "Still waiting for the driver, which answers at once if its stdin is closed. \
                         Check that it ends each reply with a line feed and flushes stdout.";

/// Runs every check. If the driver fails all its attempts at a game, that is an error, not a
/// finding. `on_slow` is told why the first games take long, if they do.
pub fn diagnose_driver(
    spec: &RunSpec,
    name: &str,
    cancel: &Cancellation,
    report: Report,
    on_slow: impl FnOnce(&str) + Send,
) -> Result<Diagnosis> {
    let processes = Default::default();
    let runner = PairRunner::new(spec, &processes)?;
    let play = |pair| runner.play(0, pair, cancel);
    report("answers");
    let explain = || on_slow(if holds_back_replies(spec, cancel) { UNFLUSHED } else { SLOW });
    let first = cancel.if_slow(explain, || play(0));
    let pairs: Result<Vec<_>> = [first].into_iter().chain((1..PAIRS).map(play)).collect();
    processes.shut_down();
    let pairs = pairs?;
    let mut diagnosis = Diagnosis::new(name.to_owned());
    diagnosis.add(answers(&pairs));
    let has_moves = diagnosis.add(moves(&pairs));
    if runner.spec.is_replayable(0) {
        report("repeatable");
        let finding = repeatable(&runner, &pairs, cancel);
        processes.shut_down();
        // The effect of the seeds can be seen only if the driver is repeatable and reports its
        // moves.
        if diagnosis.add(finding?) && has_moves {
            diagnosis.add(seeds(&pairs));
            for test in strength_keys::all(spec) {
                report(&test.key);
                diagnosis.add(test.play(spec, cancel)?);
            }
        }
    }
    Ok(diagnosis)
}

fn answers(pairs: &[PairRecord]) -> Finding {
    let games: usize = pairs.iter().map(|pair| pair.games.len()).sum();
    let failed = pairs.iter().flat_map(|pair| &pair.games).filter(|it| it.has_failure()).count();
    let Some(reason) = pairs.iter().find_map(first_failure) else {
        return Finding::ok("answers", format!("It answered all {games} requests."));
    };
    Finding::problem(
        "answers",
        format!("It needed a restart for {failed} of {games} requests. {reason}"),
        "Make it answer every request line until its stdin closes.",
    )
}

fn moves(pairs: &[PairRecord]) -> Finding {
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
fn repeatable(runner: &PairRunner, pairs: &[PairRecord], cancel: &Cancellation) -> Result<Finding> {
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

fn seeds(pairs: &[PairRecord]) -> Finding {
    let advice = "A verdict needs varied games. Choose among thousands of openings by \
                  `opening_seed`, and break each bot's ties by its seat's `seed`.";
    let moves = pairs.iter().map(|pair| Vec::from_iter(pair.games.iter().map(|game| &game.moves)));
    match moves.collect::<HashSet<_>>().len() as u64 {
        PAIRS => Finding::ok("seeds", "Given other seeds, it plays other games."),
        1 => Finding::problem("seeds", "Given other seeds, it plays the same games.", advice),
        distinct => {
            let message = format!("Given other seeds, only {distinct} of {PAIRS} pairs differed.");
            Finding::problem("seeds", message, advice)
        }
    }
}
