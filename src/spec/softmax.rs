//! Reads `temperature` and `max_loss`, and refuses them for a player that cannot apply them.

use super::keys::MAX_SCORE_UNITS;
use super::{PlayerKind, Section};
use crate::error::{Error, Result};
use crate::game_api::RANDOM_BOT;

/// Reads the `temperature` and the `max_loss` of one player.
pub struct SoftmaxReader<'a> {
    /// The player's own table.
    pub own: &'a Section,
    /// The table of defaults for all players.
    pub defaults: &'a Section,
    pub kind: &'a PlayerKind,
    /// Whether the player, if it is a bot, applies the keys.
    pub bot_applies: bool,
    /// The keys that this player's bot reads as settings of its own. If either key is among
    /// them, it means whatever the bot takes it to mean, and is not read here.
    pub own_settings: &'a [String],
    /// The keys that any bot in the file reads as settings of its own. A default for such a key is
    /// meant for that bot, so other players do not inherit it.
    pub bot_settings: &'a [String],
}

impl SoftmaxReader<'_> {
    /// The value of `key`, which is `temperature` or `max_loss`.
    pub fn read(&self, key: &str) -> Result<Option<f64>> {
        let is_among = |keys: &[String]| keys.iter().any(|other| other.eq_ignore_ascii_case(key));
        if is_among(self.own_settings) {
            return Ok(None);
        }

        let is_random_bot =
            matches!(self.kind, PlayerKind::Bot { name, .. } if name == RANDOM_BOT.name);
        let inherits_default = !self.own.has(key) && !is_among(self.bot_settings) && !is_random_bot;
        let section = if inherits_default { self.defaults } else { self.own };
        if section.has(key)
            && let Some(error) = self.refusal(key)
        {
            return Err(section.error_at(key, error));
        }
        section.number(key, 0.0..=MAX_SCORE_UNITS)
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
