//! What a run reports while it plays, for whoever shows progress.

use std::path::Path;

use super::PlayedGame;
use super::played_game::GameOfPair;
use crate::analysis::{Tally, Warning};
use crate::spec::RunSpec;
use crate::store::Manifest;

/// What a [`Runner`](super::Runner) reports while it plays. Events come from any of its threads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum RunEvent {
    /// A game has just ended. Games end in no fixed order, and a few of the last may come after the
    /// pair that decides the verdict, and so be left out of the results.
    GameEnded(PlayedGame),
    /// Something makes the run's result doubtful. The summary has the warnings about its games.
    Warning(Warning),
}

/// As [`RunEvent`], with the detail that the command line shows.
pub(crate) enum Event<'a> {
    /// The run that was in the folder has been moved to this path.
    SetAside(&'a Path),
    Warning(&'a Warning),
    /// A line of text that says what the run is doing.
    Note(&'a str),
    /// The state of a cluster's queue, which the next such event replaces.
    Queue(&'a str),
    /// This many stored games are about to be played again.
    Checking {
        games: u64,
        new_build: bool,
    },
    /// This many more stored games have been played again.
    Verified(u64),
    /// The stored pairs that have a forfeit or a restart are about to be played again.
    Retrying,
    /// New games are about to be played.
    Playing {
        spec: &'a RunSpec,
        tallies: &'a [Tally],
        /// The stored games that are in no tally yet, since an earlier one is missing.
        waiting: u64,
        folder: &'a Path,
    },
    /// The run was interrupted, and these are its results so far.
    Stopped {
        manifest: &'a Manifest,
        tallies: &'a [Tally],
    },
    /// A driver has been playing for some seconds, and no pair has ended.
    DriverIsSlow,
    /// A new game has ended on one of this process's threads.
    GameEnded(GameOfPair<'a>),
    /// A pair was added to a pairing's tally.
    Folded {
        pairing: usize,
        tally: &'a Tally,
    },
}

/// A callback that is told of each [`Event`], from any thread.
pub(crate) type Observer<'a> = &'a (dyn Fn(Event) + Sync);

impl Event<'_> {
    /// Hands the event to a library user's callback, if [`RunEvent`] has a variant for it.
    pub fn publish(self, on_event: &impl Fn(RunEvent)) {
        match self {
            Self::GameEnded(game) => on_event(RunEvent::GameEnded(game.into())),
            Self::Warning(warning) => on_event(RunEvent::Warning(warning.clone())),
            _ => {}
        }
    }
}
