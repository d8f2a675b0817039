//! Reads `temperature` and `max_loss`, and refuses them for a player that cannot apply them.

use super::{PlayerKind, Section};
use crate::error::{Error, Result};
use crate::game_api::RANDOM_BOT;

pub const KEYS: [&str; 2] = ["temperature", "max_loss"];

/// Far above any score, so that the top of the range plays at random.
const MAX_POINTS: f64 = 1e9;

/// The two keys of one player.
pub struct SoftmaxReader<'a> {
    pub own: &'a Section,
    pub defaults: &'a Section,
    pub kind: &'a PlayerKind,
    /// Whether the player, if it is a bot, applies the keys.
    pub bot_applies: bool,
    /// The keys that the player reads as settings of its own.
    pub own_settings: &'a [String],
    /// The keys that any bot of the file does. A default for one of these is meant for that bot.
    pub bot_settings: &'a [String],
}

impl SoftmaxReader<'_> {
    /// The value of one of the [`KEYS`].
    pub fn read(&self, key: &str) -> Result<Option<f64>> {
        let is_in = |keys: &[String]| keys.iter().any(|it| it.eq_ignore_ascii_case(key));
        let is_random =
            matches!(self.kind, PlayerKind::Bot { name, .. } if name == RANDOM_BOT.name);
        let has_default = !is_in(self.bot_settings) && !is_random;
        let section = if self.own.has(key) || !has_default { self.own } else { self.defaults };
        if is_in(self.own_settings) {
            return Ok(None);
        }
        match self.refusal(key).filter(|_| section.has(key)) {
            Some(error) => Err(section.error_at(key, error)),
            None => section.number(key, 0.0..=MAX_POINTS),
        }
    }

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
