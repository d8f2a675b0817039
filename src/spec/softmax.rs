//! Reads `temperature`, `max_loss` and `prior_weight`, and refuses them for a player that cannot
//! apply them.

use super::keys::{MAX_PRIOR_WEIGHT, MAX_SCORE_UNITS};
use super::{PlayerKind, PlayerSpec, Section};
use crate::error::{Error, Result};
use crate::game_api::RANDOM_BOT;

const PRIOR_WEIGHT: &str = "prior_weight";

/// Reads the keys of one player's softmax.
pub struct SoftmaxReader<'a> {
    /// The player's own table.
    pub own: &'a Section,
    /// The table of defaults for all players.
    pub defaults: &'a Section,
    pub kind: &'a PlayerKind,
    /// Whether the player, if it is a bot, applies the keys.
    pub bot_applies: bool,
    /// Whether the player, if it is a bot, has a prior over its moves.
    pub bot_has_prior: bool,
    /// Whether the game has a prior that an engine may use.
    pub game_has_prior: &'a dyn Fn() -> bool,
    /// The keys that this player's bot reads as settings of its own. If one of the keys is among
    /// them, it means whatever the bot takes it to mean, and is not read here.
    pub own_settings: &'a [String],
    /// The keys that any bot in the file reads as settings of its own. A default for such a key is
    /// meant for that bot, so other players do not inherit it.
    pub bot_settings: &'a [String],
}

impl SoftmaxReader<'_> {
    /// The value of `key`, which is `temperature`, `opening_temperature` or `max_loss`.
    pub fn read(&self, key: &str) -> Result<Option<f64>> {
        let Some(section) = self.section_with(key) else { return Ok(None) };
        if let Some(error) = self.refusal(key) {
            return Err(section.error_at(key, error));
        }
        section.number(key, 0.0..=MAX_SCORE_UNITS)
    }

    /// The `prior_weight` of a player with this `temperature`. A player with none plays its best move,
    /// so it does not inherit the key. A driver is sent the key whatever else it has.
    pub fn read_prior_weight(&self, temperature: Option<f64>) -> Result<Option<f64>> {
        let Some(section) = self.section_with(PRIOR_WEIGHT) else { return Ok(None) };
        let weight = section.number(PRIOR_WEIGHT, 0.0..=MAX_PRIOR_WEIGHT)?;
        let is_idle = temperature.is_none() && !matches!(self.kind, PlayerKind::Driver { .. });
        if is_idle && !self.own.has(PRIOR_WEIGHT) {
            return Ok(None);
        }

        let refusal = self.refusal(PRIOR_WEIGHT).or_else(|| self.missing_prior());
        match refusal.or_else(|| is_idle.then(needs_temperature)) {
            Some(error) => Err(section.error_at(PRIOR_WEIGHT, error)),
            None => Ok(weight),
        }
    }

    /// The table that gives this player `key`, if one does.
    pub fn section_with(&self, key: &str) -> Option<&Section> {
        if is_among(key, self.own_settings) {
            return None;
        }
        let is_random_bot =
            matches!(self.kind, PlayerKind::Bot { name, .. } if name == RANDOM_BOT.name);
        let inherits_default =
            !self.own.has(key) && !is_among(key, self.bot_settings) && !is_random_bot;
        let section = if inherits_default { self.defaults } else { self.own };
        section.has(key).then_some(section)
    }

    /// The error for giving `prior_weight` to this player, if it has no prior. A bot that speaks JSON
    /// may send its own, so that is known only at its first reply.
    fn missing_prior(&self) -> Option<Error> {
        let (message, help) = match self.kind {
            PlayerKind::Bot { name, .. } if !self.bot_has_prior => (
                format!("the bot `{name}` has no prior for `prior_weight`"),
                "remove the key; a bot in Rust declares its prior with `Bot::with_prior`",
            ),
            PlayerKind::Engine(engine)
                if engine.options.protocol != "json" && !(self.game_has_prior)() =>
            {
                (
                    "this game has no prior for `prior_weight`".to_owned(),
                    "remove the key, or use a bot that speaks JSON and sends `move_priors`",
                )
            }
            _ => return None,
        };
        Some(Error::input(message).help(help))
    }

    /// The error for giving `key` to this player, if the player cannot apply it.
    fn refusal(&self, key: &str) -> Option<Error> {
        let (who, help) = match self.kind {
            PlayerKind::Bot { name, .. } if !self.bot_applies => (
                format!("the bot `{name}`"),
                "use a bot that scores its moves, or weaken this one with `random_moves`",
            ),
            PlayerKind::Engine(engine)
                if !matches!(&*engine.options.protocol, "uci" | "usi" | "json") =>
            {
                (
                    format!("an engine that speaks `{}`", engine.options.protocol),
                    "use UCI or USI, which have MultiPV, or weaken it with `random_moves`",
                )
            }
            _ => return None,
        };
        Some(Error::input(format!("{who} cannot apply `{key}`")).help(help))
    }
}

/// Refuses a `prior_weight` among the `defaults` that none of the `players` takes, and that is not
/// one of the `bot_settings`.
pub fn check_default_prior_weight(
    defaults: &Section,
    players: &[PlayerSpec],
    bot_settings: &[String],
) -> Result<()> {
    let is_taken = players.iter().any(|player| player.strength.prior_weight.is_some());
    if defaults.has(PRIOR_WEIGHT) && !is_taken && !is_among(PRIOR_WEIGHT, bot_settings) {
        return Err(defaults.error_at(PRIOR_WEIGHT, needs_temperature()));
    }
    Ok(())
}

fn needs_temperature() -> Error {
    Error::input("`prior_weight` does nothing without a `temperature`")
        .help("add a `temperature`; the higher it is, the more the prior decides")
}

fn is_among(key: &str, keys: &[String]) -> bool {
    keys.iter().any(|other| other.eq_ignore_ascii_case(key))
}
