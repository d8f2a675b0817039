//! The bot or the ladder that is served, with the settings that a GUI may change.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::levels::LevelNames;
use crate::arena::{GameLine, Processes, RefereedGames};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{GameState, Limits, Protocol};
use crate::seed::SEED_MASK;
use crate::spec::{PlayerKind, RunSpec};
use crate::text::unknown;

/// Bots are limited by nodes, so a time limit is converted at a rate that even slow machines reach.
const NODES_PER_MILLISECOND: u64 = 500;

/// The budget when neither the user nor the GUI sets any limit.
pub const DEFAULT_NODES: u64 = 100_000;

/// The largest budget that a time limit is converted to, or that an analysis reaches. Only the
/// built-in games' bots can be stopped halfway.
pub const MAX_NODES_FOR_TIME: u64 = 20_000_000;

/// The highest value that a GUI takes for an option.
pub const MAX_SPIN: i64 = i32::MAX as i64;

pub struct ServedPlayer {
    /// Its players are the one bot, or the rungs.
    spec: RunSpec,
    processes: Arc<Processes>,
    pub games: Arc<RefereedGames>,
    /// The game's protocols, the default first.
    pub protocols: Vec<Protocol>,
    pub name: String,
    kind: Kind,
    /// The index of the player that moves.
    pub level: usize,
    /// The seed of every game. Without one, each game is different.
    pub seed: Option<u64>,
    /// Goes up whenever the next move belongs to another game than the last one did.
    pub game_number: u64,
    pub cancel: Cancellation,
}

enum Kind {
    /// If the user set the bot's limits, the GUI can only lower them.
    Bot {
        is_limited: bool,
    },
    Ladder(LevelNames),
}

impl ServedPlayer {
    /// The one player of `spec`.
    pub fn bot(spec: RunSpec, is_limited: bool) -> Result<Self> {
        let PlayerKind::Bot { name, version, .. } = &spec.players[0].kind else {
            return Err(Error::input("only a built-in bot can be served without a ladder file")
                .help("run that program itself, or make it a ladder's rung"));
        };
        let name = format!("{name} v{version}");
        Self::new(spec, &name, Kind::Bot { is_limited })
    }

    /// The rungs of a ladder, with the one called `rung` or else the top one selected. An engine is
    /// started at once, so that a fault in it shows before a game does.
    pub fn ladder(spec: RunSpec, rung: Option<&str>, cancel: Cancellation) -> Result<Self> {
        if spec.driver.is_some() {
            return Err(Error::input("a driver plays whole games, so its rungs cannot be served")
                .help("serve a ladder of bots or engines"));
        } else if !spec.has_own_rules() {
            return Err(Error::input("a game with an outside referee cannot be served")
                .help("to try its rungs, use `rungs play`"));
        }
        let names = LevelNames::new(spec.players.iter().map(|rung| rung.name.as_str()));
        let level = rung.map_or(Ok(spec.players.len() - 1), |name| names.find(name))?;
        let name = spec.name.replace(|c: char| c.is_control() || c == '"', " ");
        let served = Self { level, cancel, ..Self::new(spec, &name, Kind::Ladder(names))? };
        served.start_engine(level).map(|()| served)
    }

    fn new(spec: RunSpec, name: &str, kind: Kind) -> Result<Self> {
        let processes = Arc::default();
        let games = Arc::new(RefereedGames::new(&spec, &processes)?);
        Ok(Self {
            protocols: games.referee().required_protocols()?,
            name: format!("rungs {} {name}", env!("CARGO_PKG_VERSION")),
            spec,
            processes,
            games,
            kind,
            level: 0,
            seed: None,
            game_number: 0,
            cancel: Cancellation::default(),
        })
    }

    fn start_engine(&self, level: usize) -> Result<()> {
        let name = &self.spec.players[level].name;
        self.games.handshake(level, &self.cancel).map(drop).map_err(|error| error.about(name))
    }

    /// The game's variant name in the protocol, or `None` for the protocol's standard game.
    pub fn variant(&self) -> Option<&'static str> {
        self.protocols[0].variant
    }

    /// The levels' names as the protocols can carry them. A lone bot has none.
    pub fn level_labels(&self) -> &[String] {
        if let Kind::Ladder(names) = &self.kind { names.labels() } else { &[] }
    }

    pub fn is_engine(&self) -> bool {
        self.spec.players[self.level].engine().is_some()
    }

    /// The seed as the value of an option, where -1 is none.
    pub fn seed_option(&self) -> i64 {
        self.seed.map_or(-1, |seed| seed.min(MAX_SPIN as u64) as i64)
    }

    /// Sets `Level` or `Seed`, which every protocol has, and returns whether `name` is one of them.
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<bool> {
        match (name.to_ascii_lowercase().as_str(), &self.kind) {
            ("level", Kind::Ladder(names)) => {
                let level = names.find(value)?;
                self.game_number += u64::from(level != self.level);
                self.level = level;
            }
            ("seed", _) => match value.parse::<i128>() {
                // A GUI may send the default back, and a long seed is shown cut short.
                Ok(seed) if seed == self.seed_option().into() => {}
                Ok(seed) => self.seed = u64::try_from(seed).ok(),
                Err(_) => return Err(Error::input(format!("`{value}` is not a seed"))),
            },
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Changes one of the game's rules. On an error, nothing changes.
    pub fn set_rule(&mut self, key: &str, value: &str) -> Result<()> {
        let (mut spec, keys) = (self.spec.clone(), Vec::from_iter(self.spec.rules.keys()));
        let rule = spec.rules.get_mut(key).ok_or_else(|| unknown("key", key, &keys))?;
        if *rule != value {
            *rule = value.into();
            let games = Arc::new(RefereedGames::new(&spec, &self.processes)?);
            self.protocols = games.referee().required_protocols()?;
            (self.spec, self.games) = (spec, games);
        }
        Ok(())
    }

    pub fn new_game(&mut self) {
        self.game_number += 1;
    }

    /// The seed for the next move. Each move's randomness is independent of the others', so without
    /// a seed each can have a new one.
    pub fn game_seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) & SEED_MASK)
    }

    pub fn set_up(&self, line: &GameLine) -> Result<Box<dyn GameState + '_>> {
        line.set_up(self.games.referee())
    }

    /// Whether the GUI alone decides how long the search is.
    pub fn is_unlimited(&self) -> bool {
        matches!(self.kind, Kind::Bot { is_limited: false })
    }

    /// The limits of a bot's search, from those `asked` and `time` milliseconds. `None` for a rung,
    /// which keeps its own, since any other would make it another level.
    pub fn limits(&self, asked: Limits, time: Option<u64>) -> Option<Limits> {
        let own = match self.kind {
            Kind::Bot { is_limited: true } => self.spec.players[0].strength.limits,
            Kind::Bot { is_limited: false } => Limits::default(),
            Kind::Ladder(_) => return None,
        };
        let for_time = time
            .map(|time| time.saturating_mul(NODES_PER_MILLISECOND).clamp(1, MAX_NODES_FOR_TIME));
        let nodes =
            [asked.nodes.filter(|&n| n > 0), own.nodes, for_time].into_iter().flatten().min();
        let depth = [asked.depth.filter(|&d| d > 0), own.depth].into_iter().flatten().min();
        Some(Limits { nodes: nodes.or(depth.is_none().then_some(DEFAULT_NODES)), depth })
    }
}
