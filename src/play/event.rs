//! What happens during a play-test, for the terminal to show.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender};

use super::address::Links;
use super::store::GameResult;
use crate::error::Error;

/// How many events may wait for a terminal that is not being read. Later ones are dropped.
const MAX_WAITING: usize = 1000;

pub enum Event {
    /// The page can be opened.
    Ready {
        links: Links,
        games_file: PathBuf,
    },
    /// A game has begun. The `level` of a blind game is not told, since its player may be watching.
    Started {
        person: String,
        level: Option<String>,
    },
    /// A game's row has been written.
    Recorded {
        person: String,
        level: String,
        result: GameResult,
    },
    /// A person has marked a move as "felt wrong".
    Marked {
        person: String,
        words: String,
    },
    /// An engine, a bot, the referee or the storing of a mark has failed in a person's game.
    Failed {
        person: String,
        error: Error,
    },
    /// A file cannot be written. It is tried again until that works.
    CannotStore(Error),
    /// All that could not be written before has been written.
    StoredAgain,
    Standing(Standing),
}

/// Who is playing, and how many games there are.
#[derive(Clone, PartialEq, Eq)]
pub struct Standing {
    /// The people with an unfinished game that they have lately moved in.
    pub playing: Vec<String>,
    /// Each level's name and its rows in `games.csv`, the weakest level first.
    pub games: Vec<(String, u64)>,
}

/// Sends events to the main thread, and never waits for it.
#[derive(Clone)]
pub struct Events(SyncSender<Event>);

impl Events {
    pub fn channel() -> (Self, Receiver<Event>) {
        let (sender, receiver) = mpsc::sync_channel(MAX_WAITING);
        (Self(sender), receiver)
    }

    pub fn send(&self, event: Event) {
        let _ = self.0.try_send(event);
    }
}
