//! Players, move requests, and the named bots that a ladder file can select.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::finish::Finishing;
use super::{Game, SearchControl, Settings};
use crate::cancel::lock;
use crate::error::Result;

/// The limits of the search for one move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// The most positions that the search may visit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nodes: Option<u64>,
    /// The most plies that the search may look ahead, extensions aside.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
}

impl Limits {
    /// A budget of `nodes` a move.
    pub fn nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), depth: None }
    }

    /// A search of `depth` plies a move.
    pub fn depth(depth: u32) -> Self {
        Self { nodes: None, depth: Some(depth) }
    }
}

/// What a player is told, besides its view, when it is asked for a move.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The rung's limits.
    pub limits: Limits,
    /// The seed for all randomness in this move. It differs by seat and by ply.
    pub seed: u64,
    /// The rung's `temperature`, for a bot made [`Bot::with_temperature`]. The bot should play each
    /// move with a chance in proportion to `exp(score / temperature)`, and at 0 its best move.
    pub temperature: Option<f64>,
    /// The rung's `max_loss`, for a bot made [`Bot::with_temperature`]. The bot should play no move
    /// that scores more than this below its best, and should avoid a loss in one.
    pub max_loss: Option<f64>,
    /// The rung's `prior_weight`, for a bot made [`Bot::with_prior`]. The bot should multiply each
    /// move's chance by its prior to this power, as [`Request::pick`] does.
    pub prior_weight: Option<f64>,
    /// Set if the rung's `finish` may replace this move.
    pub(crate) finishing: Option<Finishing>,
    /// Set only while a GUI asks for the move.
    pub(crate) control: Option<&'static SearchControl>,
}

impl Request {
    /// A request within `limits`.
    pub fn new(limits: Limits, seed: u64) -> Self {
        Self {
            limits,
            seed,
            temperature: None,
            max_loss: None,
            prior_weight: None,
            finishing: None,
            control: None,
        }
    }

    /// Whether the request sets `temperature` or `max_loss`.
    pub(crate) fn has_softmax(&self) -> bool {
        self.temperature.is_some() || self.max_loss.is_some()
    }

    /// Whether a GUI has asked the search to end.
    pub(crate) fn is_stopped(&self) -> bool {
        self.control.is_some_and(SearchControl::is_stopped)
    }

    /// The moves that a GUI has ruled out, as the game writes them.
    pub(crate) fn excluded_moves(&self) -> Vec<String> {
        match self.control {
            Some(control) => lock(&control.excluded).clone(),
            None => Vec::new(),
        }
    }

    /// Whether `mv` may be chosen in `game`, because no GUI has ruled it out.
    pub(crate) fn allows<G: Game>(&self, game: &G, mv: G::Move) -> bool {
        self.control.is_none_or(|control| !control.excludes(&game.write_move(mv)))
    }
}

/// A player's evaluation of its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Score {
    /// In the player's own unit, which for a chess engine is the centipawn.
    Points(i32),
    /// Mate in this many moves. If the number is zero or negative, the player is the one being
    /// mated.
    Mate(i32),
}

impl Score {
    /// The score in points, for adjudication. A mate counts as more than any usual threshold.
    pub(crate) fn points(self) -> i32 {
        const MATE: i32 = 100_000;
        match self {
            Self::Points(points) => points,
            Self::Mate(moves) if moves > 0 => MATE,
            Self::Mate(_) => -MATE,
        }
    }
}

/// A player's move, with what it cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice<M> {
    /// The move.
    pub mv: M,
    /// How many positions the player visited.
    pub nodes: u64,
    /// The deepest search that the player finished, if it searched by depth.
    pub depth: Option<u32>,
    /// The player's evaluation of the position, in its own units. Adjudication uses this.
    pub score: Option<i32>,
    /// The moves to a mate that the score stands for, as in [`Score::Mate`].
    pub(crate) mate: Option<i32>,
}

impl<M> Choice<M> {
    /// A move that cost `nodes`.
    pub fn new(mv: M, nodes: u64) -> Self {
        Self { mv, nodes, depth: None, score: None, mate: None }
    }

    /// Records the score of the position.
    #[must_use]
    pub fn with_score(self, score: i32) -> Self {
        Self { score: Some(score), ..self }
    }

    /// Records the deepest search that was finished.
    #[must_use]
    pub fn at_depth(self, depth: u32) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// The same choice, with its move converted to another type.
    pub(crate) fn map<N>(self, convert: impl FnOnce(M) -> N) -> Choice<N> {
        let Self { mv, nodes, depth, score, mate } = self;
        Choice { mv: convert(mv), nodes, depth, score, mate }
    }
}

/// Something that picks moves. Each seat of each game gets a fresh one, and keeps it for that game,
/// so it may remember things from move to move.
pub trait Player<G: Game> {
    /// Picks a legal move from `view` and `request` alone. It is never asked in a finished game.
    fn choose(&mut self, view: &G::View, request: &Request) -> Choice<G::Move>;
}

pub(crate) type BoxedPlayer<G> = Box<dyn Player<G> + Send>;

/// Makes a fresh player.
pub(crate) type Factory<G> = Box<dyn Fn() -> BoxedPlayer<G> + Send + Sync>;

/// Reads a bot's own keys from a rung.
type Configure<G> = dyn Fn(&mut Settings) -> Result<Factory<G>> + Send + Sync;

/// What is known of a bot before it reads its settings.
#[derive(Clone, Copy)]
pub struct BotInfo {
    pub name: &'static str,
    pub version: u32,
    /// Whether a rung of this bot must set `nodes` or `depth`.
    pub needs_limit: bool,
    /// Whether a rung of this bot may set `temperature` and `max_loss`.
    pub applies_softmax: bool,
    /// Whether a rung of this bot may set `prior_weight`.
    pub has_prior: bool,
}

/// The bot that every game has, which plays any legal move.
pub const RANDOM_BOT: BotInfo = BotInfo {
    name: "random",
    version: 1,
    needs_limit: false,
    applies_softmax: false,
    has_prior: false,
};

/// A bot that has been added to a referee, with its settings.
#[derive(Clone, Copy)]
pub struct BotId(pub(super) usize);

/// A kind of player that a ladder file can name with `bot`.
#[derive(Clone)]
pub struct Bot<G: Game> {
    pub(crate) info: BotInfo,
    pub(crate) configure: Arc<Configure<G>>,
}

impl<G: Game> Bot<G> {
    /// A bot whose rungs must set `nodes` or `depth`.
    ///
    /// `configure` reads the bot's own keys from a rung and returns a player, which is cloned for
    /// each game. Raise `version` whenever the bot's moves change.
    pub fn new<P>(
        name: &'static str,
        version: u32,
        configure: impl Fn(&mut Settings) -> Result<P> + Send + Sync + 'static,
    ) -> Self
    where
        P: Player<G> + Clone + Send + Sync + 'static,
    {
        let configure = Arc::new(move |settings: &mut Settings| -> Result<Factory<G>> {
            let player = configure(settings)?;
            Ok(Box::new(move || Box::new(player.clone())))
        });
        let info =
            BotInfo { name, version, needs_limit: true, applies_softmax: false, has_prior: false };
        Self { info, configure }
    }

    /// Marks a bot that ignores its limits, so that its rungs need none.
    #[must_use]
    pub fn without_budget(self) -> Self {
        Self { info: BotInfo { needs_limit: false, ..self.info }, ..self }
    }

    /// Marks a bot that applies [`Request::temperature`] and [`Request::max_loss`]. The rungs of
    /// any other bot may not set them.
    ///
    /// On a rung that sets either, in a game that hides nothing, a win in one is played without
    /// asking the bot.
    #[must_use]
    pub fn with_temperature(self) -> Self {
        Self { info: BotInfo { applies_softmax: true, ..self.info }, ..self }
    }

    /// Marks a bot that has a prior over its moves, such as an MCTS policy, and applies
    /// [`Request::prior_weight`] to it. The rungs of any other bot may not set that key. This
    /// implies [`Bot::with_temperature`].
    #[must_use]
    pub fn with_prior(self) -> Self {
        Self { info: BotInfo { has_prior: true, ..self.info }, ..self }.with_temperature()
    }

    /// The name that selects the bot in a ladder file.
    pub fn name(&self) -> &'static str {
        self.info.name
    }

    /// The bot's version, which is raised whenever its moves change.
    pub fn version(&self) -> u32 {
        self.info.version
    }

    /// A fresh player with default settings.
    pub fn player(&self) -> Result<Box<dyn Player<G>>> {
        let make_player = (self.configure)(&mut Settings::default())?;
        Ok(make_player())
    }
}
