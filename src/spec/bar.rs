//! The `[bar]` table.

use super::{Seating, Section, keys};
use crate::error::{Error, Result};
use crate::stats::bar::{Bar, DEFAULT_RISK, Opponents, RISKS, Rule, SCORES};
use crate::stats::points::Points;
use crate::text::number::ShareRange;
use crate::text::unknown;

/// The most games of one pairing.
pub const MAX_GAMES: u64 = 1_000_000_000;

/// No end of the range of `points` is further from 0.
const MAX_POINTS: f64 = 1e15;

/// The largest margin, as a share of the range of `points`. It stands for a score of 99.9%.
const MAX_MARGIN_SHARE: f64 = 0.998;

/// Reads the bar, and the most games that a step may take.
pub fn read(section: &Section, seating: Option<Seating>) -> Result<(Bar, u64)> {
    section.allow(keys::BAR)?;
    let games_per_round = seating.unwrap_or(Seating::TWO).games() as u64;
    let points = read_points(section, seating)?;
    let score = match points {
        Some(points) => Some(points.to_score(points.margin)),
        None => section.share("score", SCORES)?,
    };
    let max_score = match points {
        Some(points) => points.max_margin.map(|margin| points.to_score(margin)),
        None => section.share("max_score", SCORES)?,
    };
    let alpha = section.share("alpha", RISKS)?.unwrap_or(DEFAULT_RISK);
    let beta = section.share("beta", RISKS)?.unwrap_or(DEFAULT_RISK);
    let min_games = read_games(section, "min_games", 0, games_per_round)?;
    let max_games = read_games(section, "max_games", 2, games_per_round)?;

    let Some(score) = score else {
        let help =
            "add `score = 0.60` under [bar]: what each rung must score against the one below";
        return Err(refusal(section, "score", "the ladder declares no bar", help));
    };
    if max_score.is_some_and(|max| max <= score) {
        let message = "`max_score` is not above `score`";
        return Err(refusal(section, "max_score", message, "raise it, or remove it"));
    }

    let rule_name = section.text("rule")?.map(|rule| rule.to_lowercase());
    let fixed_games = read_games(section, "games", 2, games_per_round)?;
    let (rule, max_games) = match rule_name.as_deref().unwrap_or("sequential") {
        "observed" => {
            let Some(games) = fixed_games else {
                let help = "add `games = 60`, for example";
                return Err(refusal(section, "rule", "the observed rule needs `games`", help));
            };
            (Rule::Observed { games }, games)
        }
        "sequential" => {
            if fixed_games.is_some() {
                let message = "`games` belongs to the observed rule";
                let help = "use `max_games`, or add `rule = \"observed\"` to play a fixed number";
                return Err(refusal(section, "games", message, help));
            }
            let cap = max_games.unwrap_or(keys::DEFAULT_MAX_PAIRS * games_per_round);
            if min_games.is_some_and(|min| min > cap) {
                let message = format!("`min_games` is above `max_games`, which is {cap}");
                let help = "lower it, or raise `max_games`";
                return Err(refusal(section, "min_games", &message, help));
            }
            let min_games = min_games.unwrap_or(keys::DEFAULT_MIN_PAIRS * games_per_round);
            (Rule::Sequential { beta, min_games }, cap)
        }
        other => {
            let error = unknown("rule", other, &["sequential", "observed"]);
            return Err(section.error_at("rule", error));
        }
    };

    let max_forfeits = section.share("max_forfeits", ShareRange(0.0, 1.0))?;
    let choices = [("next", Opponents::Next), ("all", Opponents::All)];
    let opponents = section.choice("opponents", "next", &choices)?;
    Ok((Bar { score, max_score, alpha, rule, max_forfeits, opponents, points }, max_games))
}

/// An error that points at the value of `key`.
fn refusal(section: &Section, key: &str, message: &str, help: &str) -> Error {
    section.error_at(key, Error::input(message).help(help))
}

/// Reads a number of games that is at least `least`, and makes whole rounds of it.
fn read_games(
    section: &Section,
    key: &str,
    least: u64,
    games_per_round: u64,
) -> Result<Option<u64>> {
    let Some(games) = section.count(key, least..=MAX_GAMES)? else { return Ok(None) };
    let games =
        whole_rounds(key, games, games_per_round).map_err(|error| section.error_at(key, error))?;
    Ok(Some(games))
}

/// Reads a bar in points. `None` if the table has no `margin`.
fn read_points(section: &Section, seating: Option<Seating>) -> Result<Option<Points>> {
    if !section.has("margin") {
        let help = "add `margin`: the lead in points that each rung must have over the one below";
        for key in ["points", "max_margin"] {
            section.refuse(key, &format!("`{key}` is for a bar in points"), help)?;
        }
        return Ok(None);
    }
    if seating.is_none() {
        let help = "add `seats = 2` under [driver], and `scores` to its replies";
        return Err(refusal(section, "margin", "only a driver with `seats` has points", help));
    }
    for key in ["score", "max_score"] {
        section.refuse(key, "a bar is a score or a margin, not both", "remove one")?;
    }

    let [fewest, most] = read_range_of_points(section)?;
    let widest = MAX_MARGIN_SHARE * (most - fewest);
    let margin = section.number("margin", -widest..=widest)?.unwrap_or(0.0);
    let max_margin = section.number("max_margin", -widest..=widest)?;
    if max_margin.is_some_and(|max| max <= margin) {
        let message = "`max_margin` is not above `margin`";
        return Err(refusal(section, "max_margin", message, "raise it, or remove it"));
    }
    Ok(Some(Points { points: [fewest, most], margin, max_margin }))
}

/// Reads `points`: the fewest and the most points that a seat can get in a game.
fn read_range_of_points(section: &Section) -> Result<[f64; 2]> {
    let written = section.to_json()["points"].take();
    if let Ok([fewest, most]) = serde_json::from_value::<[f64; 2]>(written)
        && -MAX_POINTS <= fewest
        && fewest < most
        && most <= MAX_POINTS
    {
        return Ok([fewest, most]);
    }
    let key = if section.has("points") { "points" } else { "margin" };
    let help = "give the fewest and the most points that a seat can get, as in `points = [0, 26]`";
    Err(refusal(section, key, "a margin needs a range of points", help))
}

/// Rounds `games` up to whole rounds. Where a round is a pair, an odd number is refused instead, and
/// the error calls the number `label`.
pub fn whole_rounds(label: &str, games: u64, games_per_round: u64) -> Result<u64> {
    if games_per_round == 2 && games % 2 == 1 {
        return Err(Error::input(format!("`{label}` is odd, but games are played in pairs"))
            .help(format!("use {}", games + 1)));
    }
    Ok(games.next_multiple_of(games_per_round))
}
