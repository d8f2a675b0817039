//! Makes a judge from the keys that a user gave it, which may be none.

use std::path::Path;

use crate::error::Result;
use crate::game_api::{Game, Limits, RANDOM_BOT, Strength};
use crate::games::go::Go;
use crate::spec::flags::has_limit;
use crate::spec::{PlayerSpec, RunSpec, Section};
use crate::text::number::grouped;

/// The budget of a judge that is given no limit.
const DEFAULT_NODES: u64 = 20_000;

/// The budget of a judge of Go that is given no limit. Each node runs a neural network.
const DEFAULT_VISITS: u64 = 50;

/// A player of the run that serves as its judge gets this many times its own budget.
const STRONGEST_PLAYERS_FACTOR: u64 = 4;

/// A spec of the game of `run`, whose only player is the judge. The paths among its `keys` are
/// relative to `folder`.
///
/// Unless the keys name a bot or a program, the judge is the game's searching bot. In a game that has
/// none, it is the run's strongest engine.
pub fn choose_judge(run: &RunSpec, keys: &Section, folder: &Path) -> Result<RunSpec> {
    let is_named = keys.has("cmd") || keys.has("bot");
    let mut spec = match strongest_engine(run) {
        Some(strongest) if !is_named && !has_searching_bot(run) => {
            from_player(run, strongest, keys)?
        }
        _ => {
            let mut keys = keys.clone();
            if !has_limit(&keys) {
                let nodes = if run.game == Go::NAME { DEFAULT_VISITS } else { DEFAULT_NODES };
                keys.insert(&["nodes"], nodes.into());
            }
            run.read_judge(&keys, folder)?
        }
    };
    if let Some(engine) = spec.players[0].engine_mut() {
        engine.options.is_judge = true;
    }
    Ok(spec)
}

fn has_searching_bot(run: &RunSpec) -> bool {
    run.has_own_rules()
        && run.referee().is_ok_and(|referee| referee.bots()[0].name != RANDOM_BOT.name)
}

/// The engine with the most nodes, and of those the highest in the ladder.
fn strongest_engine(run: &RunSpec) -> Option<&PlayerSpec> {
    let engines = run.players.iter().filter(|player| player.engine().is_some());
    engines.max_by_key(|player| player.strength.limits.nodes)
}

/// A judge that is `player` at its best, with the `nodes` and the `depth` among `keys`.
fn from_player(run: &RunSpec, player: &PlayerSpec, keys: &Section) -> Result<RunSpec> {
    keys.allow(&["nodes", "depth", "cmd", "bot"])?;
    let mut spec = run.read_judge(keys, &run.sources.folder)?;
    let mut limits = spec.players[0].strength.limits;
    if limits == Limits::default() {
        limits = player.strength.limits;
        limits.nodes = limits.nodes.map(|nodes| STRONGEST_PLAYERS_FACTOR * nodes);
    }

    let mut judge = player.clone();
    judge.strength = Strength { limits, ..Strength::default() };
    if let Some(nodes) = limits.nodes {
        judge.name = format!("{} at {} nodes", player.name, grouped(nodes));
    }
    if let Some(engine) = judge.engine_mut() {
        engine.options.book = None;
    }
    spec.players = vec![judge];
    Ok(spec)
}
