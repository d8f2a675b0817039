//! Reads the keys of a game's two ends: `opening_temperature`, and `finish` with those that belong
//! to it.

use super::keys::{DEFAULT_FINISH_NODES, MAX_SCORE_UNITS};
use super::reader::MAX_NODES;
use super::softmax::SoftmaxReader;
use super::{PlayerKind, RunSpec, Section};
use crate::error::{Error, Result};
use crate::game_api::{BotInfo, Finish};

const FINISH: &str = "finish";
const LEAD: &str = "finish_lead";
const AFTER: &str = "finish_after";
const OPENING_TEMPERATURE: &str = "opening_temperature";

/// The latest ply that `finish_after` may name.
const MAX_AFTER: u64 = 100_000;

/// The defaults that depend on a game's score units and on its length.
struct GameDefaults {
    lead: u64,
    after: u64,
    opening_temperature: f64,
}

impl GameDefaults {
    /// The scores of a game that is not built in are taken for centipawns.
    fn of(game: &str) -> Self {
        match game {
            "xiangqi" => Self { lead: 250, after: 40, opening_temperature: 8.0 },
            "gomoku" => Self { lead: 1_500, after: 20, opening_temperature: 40.0 },
            _ => Self { lead: 300, after: 40, opening_temperature: 15.0 },
        }
    }
}

/// The `finish` of the player that `reader` reads. `bot` describes the player if it is a bot, and
/// `hides_nothing` tells whether such a bot sees the whole game.
pub fn read_finish(
    reader: &SoftmaxReader,
    game: &str,
    bot: Option<BotInfo>,
    hides_nothing: bool,
) -> Result<Option<Finish>> {
    let Some(section) = reader.section_with(FINISH) else {
        for key in [LEAD, AFTER] {
            let message = format!("`{key}` does nothing without `finish`");
            reader.own.refuse(key, &message, "add `finish = true`")?;
        }
        return Ok(None);
    };
    let Some(nodes) = read_budget(section)? else { return Ok(None) };
    if let Some(error) = refusal(reader.kind, bot, hides_nothing) {
        return Err(section.error_at(FINISH, error));
    }

    let keys = reader.own.over(reader.defaults);
    let defaults = GameDefaults::of(game);
    let lead = keys.count(LEAD, 0..=MAX_SCORE_UNITS as u64)?.unwrap_or(defaults.lead);
    let after = keys.count(AFTER, 1..=MAX_AFTER)?.unwrap_or(defaults.after);
    Ok(Some(Finish { nodes, lead: lead as i32, after: after as u32 }))
}

/// The nodes that `finish` gives, or `None` if it is false.
fn read_budget(section: &Section) -> Result<Option<u64>> {
    if let Ok(Some(is_on)) = section.flag(FINISH) {
        return Ok(is_on.then_some(DEFAULT_FINISH_NODES));
    }
    let nodes = section.count(FINISH, 1..=MAX_NODES);
    nodes.map_err(|error| error.help("give true, false or a number of nodes, such as 20_000"))
}

/// The error for giving `finish` to a player that has no scores or takes no budget.
fn refusal(kind: &PlayerKind, bot: Option<BotInfo>, hides_nothing: bool) -> Option<Error> {
    let who = match kind {
        PlayerKind::Bot { name, .. } if !hides_nothing || !bot?.needs_limit => {
            format!("the bot `{name}`")
        }
        PlayerKind::Engine(engine)
            if !matches!(&*engine.options.protocol, "uci" | "usi" | "ucci" | "json") =>
        {
            format!("an engine that speaks `{}`", engine.options.protocol)
        }
        _ => return None,
    };
    let help = "it needs a player that scores positions within a budget; give this one \
                `finish = false`";
    Some(Error::input(format!("{who} cannot apply `finish`")).help(help))
}

/// The `opening_temperature` of the player that `reader` reads. If the run `is_from_start`, a player
/// has its [`usual_opening_temperature`] by default, since nothing else may make its games differ.
pub fn read_opening_temperature(
    reader: &SoftmaxReader,
    game: &str,
    is_from_start: bool,
) -> Result<Option<f64>> {
    let stated = reader.read(OPENING_TEMPERATURE)?;
    if stated.is_some() || !is_from_start {
        return Ok(stated);
    }
    Ok(usual_opening_temperature(reader.kind, reader.bot_applies, game))
}

impl RunSpec {
    /// A copy in which every player that states no `opening_temperature` has the usual one.
    pub(crate) fn with_varied_openings(&self) -> Self {
        let bots = self.referee().map(|referee| referee.bots()).unwrap_or_default();
        let mut varied = self.clone();
        for player in &mut varied.players {
            let applies = bots.iter().any(|bot| bot.name == player.bot() && bot.applies_softmax);
            let usual = usual_opening_temperature(&player.kind, applies, &self.game);
            let stated = &mut player.strength.opening_temperature;
            *stated = stated.or(usual);
        }
        varied
    }
}

/// An `opening_temperature` that costs little strength. `None` for a player that cannot apply one,
/// or whose score units are unknown.
fn usual_opening_temperature(kind: &PlayerKind, bot_applies: bool, game: &str) -> Option<f64> {
    let has_known_units = match kind {
        PlayerKind::Bot { .. } => bot_applies && matches!(game, "chess" | "xiangqi" | "gomoku"),
        PlayerKind::Engine(engine) => matches!(&*engine.options.protocol, "uci" | "usi"),
        PlayerKind::Driver { .. } => false,
    };
    has_known_units.then_some(GameDefaults::of(game).opening_temperature)
}
