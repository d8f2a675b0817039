//! The bot that is served over each protocol, and the conversion of time limits to node budgets.

use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game::{GameState, Limits, Protocol};
use crate::play::{MoveRequest, PlayedMove, RefereedGames};
use crate::spec::{PlayerKind, RunSpec};
use crate::text::unknown;

/// Bots are limited by nodes, so a time limit is converted at a rate that even slow machines reach.
const NODES_PER_MILLISECOND: u64 = 500;

/// The budget when neither the user nor the GUI sets any limit.
pub const DEFAULT_NODES: u64 = 100_000;

/// The largest budget that a time limit is converted to, because a search cannot be interrupted.
const MAX_NODES_FOR_TIME: u64 = 20_000_000;

pub struct ServedBot {
    /// The first player is the bot. Every game uses the spec's seed.
    pub spec: RunSpec,
    games: RefereedGames,
    /// The game's protocols, the default first.
    pub protocols: Vec<Protocol>,
    pub name: String,
    /// Whether the user set the bot's limits. If so, the GUI can only lower them.
    is_limited: bool,
}

impl ServedBot {
    pub fn new(spec: RunSpec, is_limited: bool) -> Result<Self> {
        let PlayerKind::Bot { name, version, .. } = &spec.players[0].kind else {
            return Err(
                Error::input("only a built-in bot can be served").help("run that program itself")
            );
        };
        let name = format!("rungs {} {name} v{version}", env!("CARGO_PKG_VERSION"));
        let games = RefereedGames::new(&spec, &Default::default())?;
        Ok(Self { protocols: games.referee().required_protocols()?, spec, games, name, is_limited })
    }

    /// The game's variant name in the protocol, or `None` for the protocol's standard game.
    pub fn variant(&self) -> Option<&'static str> {
        self.protocols[0].variant
    }

    /// Changes one of the game's rules. On an error, nothing changes.
    pub fn set_rule(&mut self, key: &str, value: &str) -> Result<()> {
        let (mut spec, keys) = (self.spec.clone(), Vec::from_iter(self.spec.rules.keys()));
        *spec.rules.get_mut(key).ok_or_else(|| unknown("key", key, &keys))? = value.into();
        Self::new(spec, self.is_limited).map(|bot| *self = bot)
    }

    pub fn set_up(&self, position: &str) -> Result<Box<dyn GameState + '_>> {
        self.games.referee().set_up(position)
    }

    /// Searches within the `asked` limits and `time` milliseconds. `None` if the bot has no move.
    pub fn search(
        &self,
        position: &str,
        asked: Limits,
        time: Option<u64>,
    ) -> Result<Option<PlayedMove>> {
        let own =
            if self.is_limited { self.spec.players[0].strength.limits } else { Limits::default() };
        let for_time = time
            .map(|time| time.saturating_mul(NODES_PER_MILLISECOND).clamp(1, MAX_NODES_FOR_TIME));
        let nodes =
            [asked.nodes.filter(|&n| n > 0), own.nodes, for_time].into_iter().flatten().min();
        let depth = [asked.depth.filter(|&d| d > 0), own.depth].into_iter().flatten().min();
        let limits =
            Some(Limits { nodes: nodes.or(depth.is_none().then_some(DEFAULT_NODES)), depth });
        let request = MoveRequest { player: 0, position, seed: self.spec.seed, limits };
        self.games.ask(&request, &Cancellation::default())
    }
}

/// The time for one move, from what is on the clock.
pub fn time_for_move(left: u64, increment: u64, moves_to_go: Option<u64>) -> u64 {
    (left / moves_to_go.unwrap_or(30).max(2)).saturating_add(increment / 2).min(left / 2)
}
