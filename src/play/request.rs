//! What the page may ask for, and how a request shows that its page is up to date.

use std::fmt;

use serde::Deserialize;

use super::store::SavedGame;

#[derive(Deserialize)]
pub struct PageRequest {
    /// The `turn` of the view that the page shows.
    #[serde(default)]
    pub turn: String,
    #[serde(flatten)]
    pub action: Action,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Action {
    /// Asks for the view, and changes nothing.
    Show,
    New(NewGame),
    /// Makes the person's move.
    Move {
        text: String,
    },
    /// Asks for whatever the level has to do: its move, or its word on the dead stones.
    Reply,
    Hint,
    Undo,
    Resign,
    /// Ends a game of Go with the count that the page shows.
    Accept,
    /// Refuses the count of a game of Go.
    PlayOn,
    /// Marks the level's move at `ply`, which counts from 1, as "felt wrong". Without `words`, takes
    /// the mark away.
    Mark {
        ply: usize,
        words: Option<String>,
    },
}

#[derive(Deserialize)]
pub struct NewGame {
    pub person: String,
    /// `None` asks for a blind game.
    pub level: Option<usize>,
    /// `None` asks for a seat at random.
    pub seat: Option<usize>,
    /// Whether to refuse a name that only other browsers have used, so that the person can be asked.
    #[serde(default)]
    pub ask_if_taken: bool,
}

impl Action {
    /// Whether the action makes any search that is under way needless.
    pub fn ends_thinking(&self) -> bool {
        !matches!(self, Self::Show | Self::Reply | Self::Hint | Self::Mark { .. })
    }

    /// Whether the action may start a search.
    pub fn may_think(&self) -> bool {
        matches!(self, Self::Reply | Self::Hint)
    }

    /// Whether the action may be applied to `game`, if its page showed the turn `seen`.
    pub fn fits(&self, seen: &Turn, game: Option<&SavedGame>) -> bool {
        let now = Turn::of(game);
        let has_seen_own_actions = seen.game == now.game && seen.actions == now.actions;
        match self {
            Self::Show | Self::Reply => true,
            Self::New(_) if game.is_none_or(|game| game.ending.is_some()) => true,
            // These may be asked for while the level thinks, and its move may come first.
            Self::New(_) | Self::Undo | Self::Resign | Self::Mark { .. } => has_seen_own_actions,
            Self::Move { .. } | Self::Hint | Self::Accept | Self::PlayOn => *seen == now,
        }
    }
}

/// A moment of a game. No two positions that a page is shown have the same turn, not even after a
/// take-back.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    game: String,
    /// How many times the person has changed the game.
    actions: u64,
    pub plies: usize,
}

impl Turn {
    pub fn of(game: Option<&SavedGame>) -> Self {
        let Some(game) = game else { return Self::default() };
        Self { game: game.id.clone(), actions: game.actions, plies: game.moves.len() }
    }

    /// Reads what [`fmt::Display`] writes. Any other text is the turn of no game.
    pub fn read(text: &str) -> Self {
        let read = || {
            let mut parts = text.split('.');
            let game = parts.next()?.to_owned();
            let actions = parts.next()?.parse().ok()?;
            Some(Self { game, actions, plies: parts.next()?.parse().ok()? })
        };
        read().unwrap_or_default()
    }
}

impl fmt::Display for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.game, self.actions, self.plies)
    }
}
