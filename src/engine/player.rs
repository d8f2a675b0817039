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

/// The largest budget that a time limit is converted to, or that an analysis reaches. There is a cap
/// because only the built-in games' bots can be stopped halfway.
pub const MAX_NODES_FOR_TIME: u64 = 20_000_000;

/// The highest value that a GUI takes for a numeric ("spin") option.
pub const MAX_SPIN: i64 = i32::MAX as i64;

/// What `rungs engine` serves: one bot, or the rungs of a ladder.
pub struct ServedPlayer {
    /// The spec whose players are the one bot, or the rungs.
    spec: RunSpec,
    processes: Arc<Processes>,
    pub games: Arc<RefereedGames>,
    /// The game's protocols, the default first.
    pub protocols: Vec<Protocol>,
    /// The name that the engine gives to the GUI.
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
    Bot(BotLimits),
    Ladder(LevelNames),
}

impl Kind {
    fn games(&self, spec: &RunSpec, processes: &Arc<Processes>) -> Result<Arc<RefereedGames>> {
        let games = match self {
            Self::Bot(_) => RefereedGames::new(spec, processes)?,
            Self::Ladder(_) => RefereedGames::for_people(spec, processes)?,
        };
        Ok(Arc::new(games))
    }
}

/// Who limits the search of a lone bot.
#[derive(Clone, Copy)]
pub enum BotLimits {
    /// The user has set limits, which the GUI can only lower.
    SetByUser,
    LeftToGui,
}

/// Whether the player has an option of the name that the GUI gave.
pub enum OptionOutcome {
    Set,
    Unknown,
}

impl ServedPlayer {
    /// Serves the one player of `spec`, which must be a built-in bot.
    pub fn bot(spec: RunSpec, limits: BotLimits) -> Result<Self> {
        let PlayerKind::Bot { name, version, .. } = &spec.players[0].kind else {
            return Err(Error::input("only a built-in bot can be served without a ladder file")
                .help("run that program itself, or make it a ladder's rung"));
        };
        let name = format!("{name} v{version}");
        Self::new(spec, &name, Kind::Bot(limits))
    }

    /// Serves the rungs of a ladder, with the one called `rung` or else the top one selected. If that
    /// is an engine, it is started at once, so that a fault in it shows before a game begins.
    pub fn ladder(spec: RunSpec, rung: Option<&str>, cancel: Cancellation) -> Result<Self> {
        if spec.driver().is_some() {
            return Err(Error::input("a driver plays whole games, so its rungs cannot be served")
                .help("serve a ladder of bots or engines"));
        }
        if !spec.has_own_rules() {
            return Err(Error::input("a game with an outside referee cannot be served")
                .help("to try its rungs, use `rungs play`"));
        }

        let names = LevelNames::new(spec.players.iter().map(|rung| rung.name.as_str()));
        let level = match rung {
            Some(name) => names.find(name)?,
            None => spec.players.len() - 1,
        };
        let name = spec.name.replace(|c: char| c.is_control() || c == '"', " ");

        let mut served = Self::new(spec, &name, Kind::Ladder(names))?;
        served.level = level;
        served.cancel = cancel;
        served.start_engine()?;
        Ok(served)
    }

    fn new(spec: RunSpec, name: &str, kind: Kind) -> Result<Self> {
        let processes = Arc::default();
        let games = kind.games(&spec, &processes)?;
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

    /// Starts the selected level's program, if it has one.
    fn start_engine(&self) -> Result<()> {
        let name = &self.spec.players[self.level].name;
        self.games.handshake(self.level, &self.cancel).map_err(|error| error.about(name))?;
        Ok(())
    }

    /// The game's variant name in the protocol, or `None` for the protocol's standard game.
    pub fn variant(&self) -> Option<&'static str> {
        self.protocols[0].variant
    }

    /// The levels' names as the protocols can carry them. A lone bot has none.
    pub fn level_labels(&self) -> &[String] {
        match &self.kind {
            Kind::Ladder(names) => names.labels(),
            Kind::Bot(_) => &[],
        }
    }

    /// Whether the selected level is an external engine, and not a built-in bot.
    pub fn is_engine(&self) -> bool {
        self.spec.players[self.level].engine().is_some()
    }

    /// The value of the option `Seed`: -1 for no seed, and at most [`MAX_SPIN`].
    pub fn seed_option(&self) -> i64 {
        match self.seed {
            Some(seed) => seed.min(MAX_SPIN as u64) as i64,
            None => -1,
        }
    }

    /// Sets `Level` or `Seed`, the options that every protocol has.
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<OptionOutcome> {
        match (name.to_ascii_lowercase().as_str(), &self.kind) {
            ("level", Kind::Ladder(names)) => {
                let level = names.find(value)?;
                self.set_level(level);
            }
            ("seed", _) => self.set_seed(value)?,
            _ => return Ok(OptionOutcome::Unknown),
        }
        Ok(OptionOutcome::Set)
    }

    fn set_level(&mut self, level: usize) {
        if level != self.level {
            self.level = level;
            self.new_game();
        }
    }

    /// Sets the seed from an option's value. A negative value removes the seed.
    fn set_seed(&mut self, value: &str) -> Result<()> {
        let Ok(seed) = value.parse::<i128>() else {
            return Err(Error::input(format!("`{value}` is not a seed")));
        };
        // A GUI may send the declared default back. That must not replace a seed above `MAX_SPIN`.
        if seed != i128::from(self.seed_option()) {
            self.seed = u64::try_from(seed).ok();
        }
        Ok(())
    }

    /// Changes one of the game's rules. On an error, nothing changes.
    pub fn set_rule(&mut self, key: &str, value: &str) -> Result<()> {
        let mut spec = self.spec.clone();
        let Some(rule) = spec.rules.get_mut(key) else {
            let keys: Vec<_> = self.spec.rules.keys().collect();
            return Err(unknown("key", key, &keys));
        };
        if *rule == value {
            return Ok(());
        }

        *rule = value.into();
        let games = self.kind.games(&spec, &self.processes)?;
        self.protocols = games.referee().required_protocols()?;
        self.spec = spec;
        self.games = games;
        Ok(())
    }

    pub fn new_game(&mut self) {
        self.game_number += 1;
    }

    /// The seed for the next move. Each move's randomness is independent of the others', so without
    /// a seed each move can have a new one.
    pub fn game_seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) & SEED_MASK)
    }

    /// The state of the game after the moves of `line`.
    pub fn set_up(&self, line: &GameLine) -> Result<Box<dyn GameState + '_>> {
        line.set_up(self.games.referee())
    }

    /// Whether the GUI alone decides how long the search is.
    pub fn is_unlimited(&self) -> bool {
        matches!(self.kind, Kind::Bot(BotLimits::LeftToGui))
    }

    /// The limits of a lone bot's search: the tightest of its own, those `asked` for, and the nodes
    /// that fit in `time_ms`. A limit of 0 from the GUI is no limit.
    ///
    /// Returns `None` for a rung, which keeps its own limits, since others would make it another level.
    pub fn limits(&self, asked: Limits, time_ms: Option<u64>) -> Option<Limits> {
        let own = match self.kind {
            Kind::Bot(BotLimits::SetByUser) => self.spec.players[0].strength.limits,
            Kind::Bot(BotLimits::LeftToGui) => Limits::default(),
            Kind::Ladder(_) => return None,
        };
        let asked_nodes = asked.nodes.filter(|&nodes| nodes > 0);
        let asked_depth = asked.depth.filter(|&depth| depth > 0);
        let nodes_in_time = time_ms.map(nodes_within);

        let nodes = [asked_nodes, own.nodes, nodes_in_time].into_iter().flatten().min();
        let depth = [asked_depth, own.depth].into_iter().flatten().min();
        if nodes.is_none() && depth.is_none() {
            return Some(Limits::nodes(DEFAULT_NODES));
        }
        Some(Limits { nodes, depth })
    }
}

/// The node budget that stands for a time limit.
fn nodes_within(time_ms: u64) -> u64 {
    time_ms.saturating_mul(NODES_PER_MILLISECOND).clamp(1, MAX_NODES_FOR_TIME)
}
