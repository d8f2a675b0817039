//! Finds, in a run folder, the game in which an engine failed.

use std::path::Path;

use super::session::StoredSession;
use crate::analysis::Tally;
use crate::arena::{GameRecord, Termination};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::game_api::with_moves;
use crate::option::{FRESH, GAME};
use crate::program::Program;
use crate::protocol::ProtocolEntry;
use crate::report::entries::{self, Entry};
use crate::run;
use crate::spec::{EngineSpec, RunSpec};
use crate::store::{Manifest, TranscriptPart, read_transcripts};
use crate::text::unknown;

/// A game of a stored run in which an engine forfeited or was restarted.
pub struct FailedGame {
    /// Its row in `games.csv`.
    pub number: u64,
    spec: RunSpec,
    opening: String,
    record: GameRecord,
    /// The index in the spec of each seat's player.
    players: [usize; 2],
    transcript: String,
}

/// One engine's failure in a [`FailedGame`].
pub struct EngineFailure<'a> {
    pub player: &'a str,
    pub engine: &'a EngineSpec,
    /// The transcript's sentence on the failure.
    pub heading: &'a str,
    pub session: StoredSession<'a>,
    /// How the game was forfeited. `None` if the engine was only restarted.
    pub forfeit: Option<&'a Termination>,
}

/// The number of the game to debug first: one whose fault failed a check, or else the first in
/// which an engine failed.
pub fn first_failed_game(folder: &Path) -> Result<Option<u64>> {
    let manifest = Manifest::read(folder)?;
    first_failed_in(folder, &manifest, &run::fold(folder, &manifest)?)
}

/// As [`first_failed_game`], for a run whose journal has been added up.
fn first_failed_in(folder: &Path, manifest: &Manifest, tallies: &[Tally]) -> Result<Option<u64>> {
    let mut failed = Vec::new();
    for entry in entries::read(folder, manifest, tallies)? {
        let Entry { record, number, .. } = entry?;
        for (game, number) in record.games.iter().zip(number..) {
            if has_failed_engine(game) {
                failed.push((!game.fault_recurred, number));
            }
        }
    }
    Ok(failed.into_iter().min().map(|(_, number)| number))
}

/// The number of each game of a check in which a candidate was restarted, with that candidate's name.
/// Pairings that do not replay are left out, since their sessions would not either.
pub fn restarts_of_candidates<'a>(
    folder: &Path,
    manifest: &'a Manifest,
    tallies: &[Tally],
) -> Result<Vec<(u64, &'a str)>> {
    let mut restarts = Vec::new();
    for entry in entries::read(folder, manifest, tallies)? {
        let Entry { record, number, .. } = entry?;
        let [candidate, _] = manifest.spec.names(record.pairing);
        for (index, game) in record.games.iter().enumerate() {
            if game.restarts[index % 2] > 0 && manifest.spec.is_replayable(record.pairing) {
                restarts.push((number + index as u64, candidate));
            }
        }
    }
    Ok(restarts)
}

impl EngineFailure<'_> {
    /// Whether the engine answered, and its answer was the fault.
    pub fn gave_wrong_answer(&self) -> bool {
        use Termination::{IllegalMove, NullMove, Refusal};
        matches!(self.forfeit, Some(IllegalMove | NullMove | Refusal))
    }

    /// Whether the engine had replied to anything before it failed.
    pub fn has_reply(&self, protocol: &ProtocolEntry) -> bool {
        let mut output = self.session.exchanges().flat_map(|exchange| exchange.output);
        output.any(|line| (protocol.read_reply)(line).is_some())
    }
}

impl FailedGame {
    /// Reads the game with this `number`, or else the [`first_failed_game`].
    pub fn read(folder: &Path, number: Option<u64>, catalog: &Catalog) -> Result<Self> {
        let manifest = Manifest::read(folder)?;
        let tallies = run::fold(folder, &manifest)?;
        let first = first_failed_in(folder, &manifest, &tallies)?.ok_or_else(|| {
            Error::input(format!("no engine failed in {}", folder.display()))
                .help("a session is kept only when an engine forfeits a game or is restarted")
        })?;
        let number = number.unwrap_or(first);
        let not_failed = || {
            Error::input(format!("no engine failed in game {number} of {}", folder.display()))
                .help(format!("give a game with a forfeit or a restart, such as {GAME} {first}"))
        };

        for entry in entries::read(folder, &manifest, &tallies)? {
            let Entry { mut record, number: first_of_pair, .. } = entry?;
            if !(first_of_pair..first_of_pair + record.games.len() as u64).contains(&number) {
                continue;
            }
            let index = (number - first_of_pair) as usize;
            read_transcripts(folder, &mut record);
            let mut game = record.games.swap_remove(index);
            if !has_failed_engine(&game) {
                return Err(not_failed());
            }
            let transcript = game.transcript.0.take().ok_or_else(|| no_session(folder, number))?;

            let ladder_folder = folder.join(manifest.ladder_folder.as_deref().unwrap_or_default());
            let spec = manifest.spec.with_sources(catalog, &ladder_folder);
            let players = spec.players_in(record.pairing, index);
            let opening = record.opening;
            return Ok(Self { number, spec, opening, record: game, players, transcript });
        }
        Err(not_failed())
    }

    /// The last failure in this game of the `wanted` player, or of any.
    pub fn failure(&self, wanted: Option<&str>, folder: &Path) -> Result<EngineFailure<'_>> {
        let mut failures = Vec::new();
        for part in TranscriptPart::all_in(&self.transcript) {
            let mut players = self.players.iter().map(|&index| &self.spec.players[index]);
            if let Some(player) = players.find(|player| part.is_of(&player.name))
                && let Some(engine) = player.engine()
            {
                failures.push(EngineFailure {
                    player: &player.name,
                    engine,
                    heading: part.heading,
                    forfeit: part.is_forfeit().then_some(&self.record.termination),
                    session: StoredSession { lines: part.lines },
                });
            }
        }

        let names: Vec<&str> = failures.iter().map(|failure| failure.player).collect();
        let is_wanted = |failure: &EngineFailure| wanted.is_none_or(|name| name == failure.player);
        failures.into_iter().rfind(is_wanted).ok_or_else(|| match wanted {
            Some(name) if !names.is_empty() => unknown("failed engine", name, &names),
            _ => no_session(folder, self.number),
        })
    }

    /// The program that played as `engine`, where the run had it.
    pub fn program(&self, engine: &EngineSpec) -> Result<Program> {
        self.spec.locate(&engine.program)
    }

    pub fn game_name(&self) -> &str {
        &self.spec.game
    }

    /// Whether `mv` is legal where the game ended. `None` if only an outside referee could say.
    pub fn allows_as_next_move(&self, mv: &str) -> Result<Option<bool>> {
        if !self.spec.has_own_rules() {
            return Ok(None);
        }
        let referee = self.spec.referee()?;
        let end = referee.set_up(&with_moves(&self.opening, &self.record.moves))?;
        Ok(Some(end.is_legal(mv)))
    }
}

/// Whether an engine forfeited `game`, or was restarted in it.
fn has_failed_engine(game: &GameRecord) -> bool {
    game.forfeit || game.restarts != [0; 2]
}

fn no_session(folder: &Path, number: u64) -> Error {
    let forfeits = folder.join("forfeits");
    Error::input(format!("{} has no whole transcript of game {number}", forfeits.display()))
        .help(format!("it was removed, or an earlier release wrote it; play again with {FRESH}"))
}
