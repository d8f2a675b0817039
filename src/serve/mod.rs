//! A built-in bot as an engine, with a file for each protocol. The first command picks the
//! protocol.

#[cfg(test)]
mod fuzz;
mod gomocup;
mod uci;
mod xboard;

use std::io::{self, BufRead, Read, Write};

use crate::arena::{Arena, Catalog, Consultation, Played, Query, Snapshot};
use crate::engine::Protocol;
use crate::error::{Error, Result};
use crate::game::{Family, Limits};
use crate::plan::Flags;
use crate::watch::Watch;

/// Bots count nodes, so time is turned into nodes at a rate that any machine keeps up with.
const NODES_PER_MILLISECOND: u64 = 500;

/// The budget when neither the flags nor the other side set any limit.
const DEFAULT_NODES: u64 = 100_000;

/// A search cannot be stopped halfway, so a time never buys more nodes than this.
const MOST_NODES_FOR_TIME: u64 = 20_000_000;

const MAX_COMMAND: u64 = 1 << 20;

/// The bot to serve. `rules` and `player` are `KEY=VALUE` words.
#[derive(Clone)]
pub struct Service {
    pub game: String,
    pub rules: Vec<String>,
    pub player: Vec<String>,
    pub seed: u64,
}

struct Brain<'a> {
    catalog: &'a Catalog,
    service: Service,
    arena: Box<dyn Arena>,
    family: Family,
    name: String,
    /// The limits that the flags set, which the other side can only tighten.
    limits: Limits,
}

impl<'a> Brain<'a> {
    fn new(catalog: &'a Catalog, service: Service) -> Result<Self> {
        let (mut flags, mut words) = (Flags::default(), service.player.clone());
        let is_limited = Flags::has_limit(&words);
        words.extend((!is_limited).then(|| format!("nodes={DEFAULT_NODES}")));
        flags.value("--game", &["game"], Some(&service.game));
        flags.table("--rules", &["rules"], &service.rules);
        flags.engine("--set", &words);
        let (arena, players) = flags.arena(catalog)?;
        if players[0].engine.is_some() {
            return Err(
                Error::input("only a built-in bot can be served").help("run that program itself")
            );
        }
        let name = format!(
            "rungs {} {} v{}",
            env!("CARGO_PKG_VERSION"),
            players[0].bot,
            players[0].version
        );
        let limits = if is_limited { players[0].strength.limits } else { Limits::default() };
        Ok(Self { catalog, service, family: arena.family_for_engines()?, arena, name, limits })
    }

    /// Changes one of the game's rules, or leaves all as it was.
    fn set_rule(&mut self, key: &str, value: &str) -> Result<()> {
        let mut service = self.service.clone();
        service.rules.retain(|word| word.split('=').next() != Some(key));
        service.rules.push(format!("{key}={value}"));
        Self::new(self.catalog, service).map(|brain| *self = brain)
    }

    fn look(&self, position: &str) -> Result<Snapshot> {
        self.arena.inspect(position, &Query::default())
    }

    /// The bot's move within `asked` and within a time in milliseconds, unless it has none.
    fn think(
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
        self.arena.consult(&question, &Watch::default())
    }
}

/// The time for one move, from what is on the clock.
fn share_of_clock(left: u64, increment: u64, moves_to_go: Option<u64>) -> u64 {
    (left / moves_to_go.unwrap_or(30).max(2)).saturating_add(increment / 2).min(left / 2)
}

/// One side of a conversation.
trait Session {
    /// Adds the answer to `line`, if it has one, to `out`. Returns false once it is time to end.
    fn command(&mut self, brain: &mut Brain, line: &str, out: &mut String) -> bool;
}

/// Answers the commands of `input` until it ends or says to quit.
pub fn serve(
    catalog: &Catalog,
    service: Service,
    mut input: impl BufRead,
    mut output: impl Write,
) -> Result<()> {
    let mut brain = Brain::new(catalog, service)?;
    let mut session: Option<Box<dyn Session>> = None;
    let (mut bytes, mut out) = (Vec::new(), String::new());
    loop {
        bytes.clear();
        out.clear();
        let read = input.by_ref().take(MAX_COMMAND).read_until(b'\n', &mut bytes);
        if read.map_err(|cause| Error::unreadable("stdin".as_ref(), &cause))? == 0 {
            return Ok(());
        }
        let line = String::from_utf8_lossy(bytes.trim_ascii());
        let session = match &mut session {
            _ if line.is_empty() => continue,
            Some(session) => session,
            none => none.insert(begin(brain.family, &line)),
        };
        let goes_on = session.command(&mut brain, &line, &mut out);
        match output.write_all(out.as_bytes()).and_then(|()| output.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                return Err(Error::unwritable("stdout".as_ref(), &cause));
            }
            Ok(()) if goes_on => {}
            _ => return Ok(()),
        }
    }
}

fn begin(family: Family, first_command: &str) -> Box<dyn Session> {
    let protocols = Protocol::of(family);
    let named = protocols.iter().find(|(name, _)| *name == first_command);
    match named.unwrap_or(&protocols[0]).1 {
        protocol @ (Protocol::Uci | Protocol::Ucci) => Box::new(uci::Uci::new(protocol)),
        Protocol::Xboard => Box::new(xboard::Xboard::default()),
        Protocol::Gomocup => Box::new(gomocup::Gomocup::default()),
    }
}
