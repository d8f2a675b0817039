//! The `[sprt]` table.

use super::bar;
use super::section::Section;
use crate::error::Result;
use crate::stats::bar::RISKS;
use crate::stats::sprt::{HYPOTHESES, Model, Sprt};
use crate::text::number::ShareRange;

const DEFAULT_MAX_GAMES: u64 = 20_000;

/// Reads the SPRT of a check, and the most games that it may take.
pub fn read(section: &Section) -> Result<(Sprt, u64)> {
    section.allow(&["elo0", "elo1", "model", "alpha", "beta", "max_games", "max_forfeits"])?;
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
    };
    let sprt = sprt.checked().map_err(|error| error.at(section.span.clone()))?;
    let games = section.count("max_games", 2..=bar::MAX_GAMES)?.unwrap_or(DEFAULT_MAX_GAMES);
    let games = bar::whole_rounds("max_games", games, 2);
    Ok((sprt, games.map_err(|error| section.error_at("max_games", error))?))
}
