//! The `[sprt]` table.

use super::{Section, bar, keys};
use crate::error::Result;
use crate::stats::bar::RISKS;
use crate::stats::sprt::{HYPOTHESES, Model, Sprt};
use crate::text::number::ShareRange;

/// Reads the SPRT of a check, and the most games that it may take.
pub fn read(section: &Section) -> Result<(Sprt, u64)> {
    section.allow(keys::SPRT)?;
    let default = Sprt::default();
    let models = Model::ALL.map(|model| (model.name(), model));
    let model = section.choice("model", default.model.name(), &models)?;
    let sprt = Sprt {
        elo0: section.number("elo0", HYPOTHESES)?.unwrap_or(default.elo0),
        elo1: section.number("elo1", HYPOTHESES)?.unwrap_or(default.elo1),
        model,
        alpha: section.share("alpha", RISKS)?.unwrap_or(default.alpha),
        beta: section.share("beta", RISKS)?.unwrap_or(default.beta),
        max_forfeits: section.share("max_forfeits", ShareRange(0.0, 1.0))?,
        equal_time: None,
    };
    let sprt = sprt.checked().map_err(|error| error.at(section.span.clone()))?;

    let max_games = section.count("max_games", 2..=bar::MAX_GAMES)?;
    let max_games = max_games.unwrap_or(keys::DEFAULT_SPRT_MAX_GAMES);
    let max_games = bar::whole_rounds("max_games", max_games, 2)
        .map_err(|error| section.error_at("max_games", error))?;
    Ok((sprt, max_games))
}
