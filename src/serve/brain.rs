//! The bot behind every protocol, and how time becomes nodes.

use super::Service;
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game::{Family, Limits};
use crate::play::{Arena, Catalog, Consultation, Played, Query, Snapshot};
use crate::spec::{Flags, PlayerKind};

/// Bots count nodes, so time is turned into nodes at a rate that any machine keeps up with.
const NODES_PER_MILLISECOND: u64 = 500;

/// The budget when neither the flags nor the other side set any limit.
const DEFAULT_NODES: u64 = 100_000;

/// A search cannot be stopped halfway, so a time never buys more nodes than this.
const MOST_NODES_FOR_TIME: u64 = 20_000_000;

pub struct Brain<'a> {
    catalog: &'a Catalog,
    pub service: Service,
    arena: Box<dyn Arena>,
    pub family: Family,
    pub name: String,
    /// The limits that the flags set, which the other side can only tighten.
    limits: Limits,
}

impl<'a> Brain<'a> {
    pub fn new(catalog: &'a Catalog, service: Service) -> Result<Self> {
        let (mut flags, mut words) = (Flags::default(), service.player.clone());
        let is_limited = Flags::has_limit(&words);
        words.extend((!is_limited).then(|| format!("nodes={DEFAULT_NODES}")));
        flags.value("--game", &["game"], Some(&service.game));
        flags.table("--rules", &["rules"], &service.rules);
        flags.engine("--set", &words);
        let (arena, players) = flags.arena(catalog)?;
        let PlayerKind::Bot { name, version, .. } = &players[0].kind else {
            return Err(
                Error::input("only a built-in bot can be served").help("run that program itself")
            );
        };
        let name = format!("rungs {} {name} v{version}", env!("CARGO_PKG_VERSION"));
        let limits = if is_limited { players[0].strength.limits } else { Limits::default() };
        Ok(Self { catalog, service, family: arena.family_for_engines()?, arena, name, limits })
    }

    /// Changes one of the game's rules, or leaves all as it was.
    pub fn set_rule(&mut self, key: &str, value: &str) -> Result<()> {
        let mut service = self.service.clone();
        let sets_key =
            |word: &str| word.split('=').next().is_some_and(|k| k.eq_ignore_ascii_case(key));
        service.rules.retain(|word| !sets_key(word));
        service.rules.push(format!("{key}={value}"));
        Self::new(self.catalog, service).map(|brain| *self = brain)
    }

    pub fn look(&self, position: &str) -> Result<Snapshot> {
        self.arena.inspect(position, &Query::default())
    }

    /// The bot's move within `asked` and within a time in milliseconds, unless it has none.
    pub fn think(
        &self,
        position: &str,
        asked: Limits,
        time: Option<u64>,
    ) -> Result<Option<Played<String>>> {
        let for_time = time
            .map(|time| time.saturating_mul(NODES_PER_MILLISECOND).clamp(1, MOST_NODES_FOR_TIME));
        let nodes = [asked.nodes.filter(|&n| n > 0), self.limits.nodes, for_time]
            .into_iter()
            .flatten()
            .min();
        let depth = [asked.depth.filter(|&d| d > 0), self.limits.depth].into_iter().flatten().min();
        let limits =
            Some(Limits { nodes: nodes.or(depth.is_none().then_some(DEFAULT_NODES)), depth });
        let question = Consultation { player: 0, position, seed: self.service.seed, limits };
        self.arena.consult(&question, &Cancellation::default())
    }
}

/// The time for one move, from what is on the clock.
pub fn share_of_clock(left: u64, increment: u64, moves_to_go: Option<u64>) -> u64 {
    (left / moves_to_go.unwrap_or(30).max(2)).saturating_add(increment / 2).min(left / 2)
}
