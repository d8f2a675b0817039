//! Plays single games in an order that the caller gives, with no pairs, tallies or run folder.

use std::ops::ControlFlow;

use super::Runner;
use crate::arena::{GameRecord, GameSpec, RefereedGames};
use crate::error::{ErrorKind, Result};
use crate::spec::RunSpec;

/// What a caller of [`Runner::play_schedule`] knows of its games.
pub(crate) trait Schedule: Sync {
    /// Describes the game of this number, which is about to start.
    fn start(&self, number: u64) -> ScheduledGame<'_>;

    /// Takes a game that has ended, and says whether to play on. If not, games in progress are
    /// abandoned.
    fn finish(
        &self,
        number: u64,
        game: ScheduledGame,
        record: GameRecord,
    ) -> Result<ControlFlow<()>>;
}

#[derive(Clone, Copy)]
pub(crate) struct ScheduledGame<'a> {
    /// By seat.
    pub players: [usize; 2],
    pub opening: &'a str,
    pub seed: u64,
}

impl Runner {
    /// Plays the games with these `numbers`, between the players of `spec` and by its rules.
    pub(crate) fn play_schedule(
        &self,
        spec: &RunSpec,
        numbers: impl Iterator<Item = u64> + Send,
        schedule: &impl Schedule,
    ) -> Result<()> {
        self.workers.make_room_for(spec)?;
        let games = RefereedGames::new(spec, &self.processes)?;
        let cancel = self.workers.cancellation();
        let play = |id: u64| {
            let game @ ScheduledGame { players, opening, seed } = schedule.start(id);
            let names = players.map(|player| spec.players[player].name.as_str());
            let (adjudication, retry_after_failure) = (&spec.adjudication, false);
            let game_spec = GameSpec {
                id,
                game: 0,
                opening,
                players,
                names,
                seed,
                adjudication,
                retry_after_failure,
            };
            schedule.finish(id, game, games.play(&game_spec, &cancel)?)
        };
        let stop = self.workers.find_first(numbers, |number| {
            let stop = match play(number) {
                Ok(ControlFlow::Continue(())) => return None,
                Ok(ControlFlow::Break(())) => Ok(()),
                // The game that caused this has the reason.
                Err(error)
                    if error.kind() == ErrorKind::Interrupted && cancel.unneeded.is_requested() =>
                {
                    return None;
                }
                Err(error) => Err(error),
            };
            cancel.unneeded.request();
            Some(stop)
        })?;
        stop.unwrap_or(Ok(()))
    }
}
