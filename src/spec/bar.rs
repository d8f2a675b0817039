//! The `[bar]` table.

use super::section::Section;
use crate::error::{Error, Result};
use crate::stats::bar::{Bar, DEFAULT_RISK, Opponents, RISKS, Rule, SCORES};
use crate::text::number::ShareRange;
use crate::text::unknown;

/// The most games of one pairing.
pub const MAX_GAMES: u64 = 1_000_000_000;

const DEFAULT_MIN_GAMES: u64 = 60;
const DEFAULT_MAX_GAMES: u64 = 2000;

const KEYS: [&str; 10] = [
    "score",
    "max_score",
    "opponents",
    "rule",
    "alpha",
    "beta",
    "min_games",
    "max_games",
    "games",
    "max_forfeits",
];

/// Reads the bar, and the most games that a step may take.
pub fn read(section: &Section) -> Result<(Bar, u64)> {
    section.allow(&KEYS)?;
    let score = |key| section.share(key, SCORES);
    let risk = |key| section.share(key, RISKS).map(|risk| risk.unwrap_or(DEFAULT_RISK));
    let games = |key, least| {
        let games = section.count(key, least..=MAX_GAMES)?;
        games.map(|games| whole_pairs(key, games).map_err(|e| section.error_at(key, e))).transpose()
    };
    let refuse = |key, message: &str, help: &str| {
        Err(section.error_at(key, Error::input(message).help(help)))
    };

    let (floor, max_score) = (score("score")?, score("max_score")?);
    let (alpha, beta) = (risk("alpha")?, risk("beta")?);
    let (min_games, max_games) = (games("min_games", 0)?, games("max_games", 2)?);
    let Some(score) = floor else {
        let help =
            "add `score = 0.60` under [bar]: what each rung must score against the one below";
        return refuse("score", "the ladder declares no bar", help);
    };
    if max_score.is_some_and(|max| max <= score) {
        return refuse("max_score", "`max_score` is not above `score`", "raise it, or remove it");
    }
    let rule = section.text("rule")?.map(|rule| rule.to_lowercase());
    let (rule, max_games) = match (rule.as_deref().unwrap_or("sequential"), games("games", 2)?) {
        ("observed", Some(games)) => (Rule::Observed { games }, games),
        ("observed", None) => {
            return refuse(
                "rule",
                "the observed rule needs `games`",
                "add `games = 60`, for example",
            );
        }
        ("sequential", Some(_)) => {
            let help = "use `max_games`, or add `rule = \"observed\"` to play a fixed number";
            return refuse("games", "`games` belongs to the observed rule", help);
        }
        ("sequential", None) => {
            let cap = max_games.unwrap_or(DEFAULT_MAX_GAMES);
            if min_games.is_some_and(|min| min > cap) {
                let message = format!("`min_games` is above `max_games`, which is {cap}");
                return refuse("min_games", &message, "lower it, or raise `max_games`");
            }
            (Rule::Sequential { beta, min_games: min_games.unwrap_or(DEFAULT_MIN_GAMES) }, cap)
        }
        (other, _) => {
            return Err(
                section.error_at("rule", unknown("rule", other, &["sequential", "observed"]))
            );
        }
    };
    let max_forfeits = section.share("max_forfeits", ShareRange(0.0, 1.0))?;
    let choices = [("next", Opponents::Next), ("all", Opponents::All)];
    let opponents = section.choice("opponents", "next", &choices)?;
    Ok((Bar { score, max_score, alpha, rule, max_forfeits, opponents }, max_games))
}

/// Refuses an odd number of games.
pub fn whole_pairs(what: &str, games: u64) -> Result<u64> {
    if games % 2 == 1 {
        return Err(Error::input(format!("`{what}` is odd, but games are played in pairs"))
            .help(format!("use {}", games + 1)));
    }
    Ok(games)
}
