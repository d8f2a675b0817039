//! Plays single games in an order that the caller gives, with no pairs, tallies or run folder.

use std::ops::ControlFlow;

use super::Runner;
use crate::arena::{GameRecord, GameSpec, RefereedGames};
use crate::cancel::Cancellation;
use crate::error::{ErrorKind, Result};
use crate::spec::RunSpec;

/// The games that a caller of [`Runner::play_schedule`] wants played, and where their results go.
pub(crate) trait GameSchedule: Sync {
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
    /// For each seat, its index among the spec's players.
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
        schedule: &impl GameSchedule,
    ) -> Result<()> {
        self.workers.make_room_for(spec)?;
        let games = RefereedGames::new(spec, &self.processes)?;
        let cancel = self.workers.cancellation();

        // `Some` ends the schedule, with the result that this function returns.
        let play = |number: u64| {
            let ending = match play_game(spec, &games, schedule, number, &cancel) {
                Ok(ControlFlow::Continue(())) => return None,
                Ok(ControlFlow::Break(())) => Ok(()),
                // This game was abandoned because another ended the schedule, with its own result.
                Err(error)
                    if error.kind() == ErrorKind::Interrupted && cancel.unneeded.is_requested() =>
                {
                    return None;
                }
                Err(error) => Err(error),
            };
            cancel.unneeded.request();
            Some(ending)
        };
        let ending = self.workers.find_first(numbers, play)?;
        ending.unwrap_or(Ok(()))
    }
}

/// Plays the game of this `number`, and returns whether the schedule wants more.
fn play_game(
    spec: &RunSpec,
    games: &RefereedGames,
    schedule: &impl GameSchedule,
    number: u64,
    cancel: &Cancellation,
) -> Result<ControlFlow<()>> {
    let game = schedule.start(number);
    let game_spec = GameSpec {
        id: number,
        game: 0,
        opening: game.opening,
        players: game.players,
        names: game.players.map(|player| spec.players[player].name.as_str()),
        seed: game.seed,
        adjudication: &spec.adjudication,
        retry_after_failure: false,
    };
    let record = games.play(&game_spec, cancel)?;
    schedule.finish(number, game, record)
}
