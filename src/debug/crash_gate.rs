//! The gate on a candidate's crash that needs its process's earlier games.
//!
//! A game with a crash is played again by a new process, which such a crash spares, so it counts only
//! as a restart. Feeding the whole session to the program tells it from a fault of the machine.

use serde_json::json;

use super::stored::{FailedGame, restarts_of_candidates};
use crate::analysis::{Gate, Gates};
use crate::cancel::Cancellation;
use crate::error::{ErrorKind, Result};
use crate::option::GAME;
use crate::run::Finished;
use crate::stats::Verdict;
use crate::store::{has_transcripts, read_gates};

/// How many sessions are tried. Each may take as long as the games before it did.
const MAX_SESSIONS: usize = 3;

/// The failed gate of a check whose candidate was restarted, and crashes again on the same input.
/// `observe` is told the number of each game whose session is tried.
pub fn crash_gate(
    run: &Finished,
    cancel: &Cancellation,
    observe: &dyn Fn(u64),
) -> Result<Option<Gate>> {
    let folder = run.folder.path();
    let has_failed_by_fault = run.tallies.iter().any(|tally| tally.recurring_fault.is_some());
    let applies = run.manifest.spec.fails_on_recurring_fault() && !has_failed_by_fault;
    if !applies || !has_transcripts(folder) {
        return Ok(None);
    }

    // A command that is killed meanwhile must not leave a pass behind.
    let stored_gates = read_gates(folder)?;
    run.folder.write_gates(&Gates::before_games(true))?;
    let restarts = restarts_of_candidates(folder, &run.manifest, &run.tallies)?;
    for (game, candidate) in restarts.into_iter().take(MAX_SESSIONS) {
        observe(game);
        match crashes_again(run, game, candidate, cancel) {
            Ok(true) => return Ok(Some(failed_gate(game, candidate))),
            Err(error) if error.kind() == ErrorKind::Interrupted => return Err(error),
            // A session that cannot be fed leaves its crash a restart.
            Ok(false) | Err(_) => {}
        }
    }
    run.folder.write_gates(&stored_gates)?;
    Ok(None)
}

fn crashes_again(
    run: &Finished,
    number: u64,
    candidate: &str,
    cancel: &Cancellation,
) -> Result<bool> {
    let folder = run.folder.path();
    let spec = &run.manifest.spec;
    let game = FailedGame::read(folder, Some(number), &spec.sources.catalog)?;
    let failure = game.failure(Some(candidate), folder)?;
    let program = spec.locate(&failure.engine.program)?;
    Ok(super::feed(&game, &failure, &program, false, cancel, &|_| {})?.has_ended)
}

fn failed_gate(game: u64, candidate: &str) -> Gate {
    Gate {
        name: "recurring_crash".to_owned(),
        title: "Crash".to_owned(),
        verdict: Verdict::Fail,
        finding: format!("the candidate crashed in game {game}, and again on the same input"),
        details: vec![format!(
            "A new process of `{candidate}` got through game {game}, but one that was first sent \
             the earlier games too crashed again. So the fault is the program's, and not the \
             machine's. `rungs debug FOLDER {GAME} {game} --gdb` repeats it under gdb."
        )],
        columns: Vec::new(),
        rows: Vec::new(),
        warnings: Vec::new(),
        figures: json!({ "player": candidate, "game": game }),
    }
}
