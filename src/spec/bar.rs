//! The `[bar]` table.

use super::Seating;
use super::section::Section;
use crate::error::{Error, Result};
use crate::stats::bar::{Bar, DEFAULT_RISK, Opponents, RISKS, Rule, SCORES};
use crate::stats::points::Points;
use crate::text::number::ShareRange;
use crate::text::unknown;

/// The most games of one pairing.
pub const MAX_GAMES: u64 = 1_000_000_000;

const DEFAULT_MIN_GAMES: u64 = 60;
const DEFAULT_MAX_PAIRS: u64 = 1000;

const KEYS: [&str; 13] = [
    "score",
    "max_score",
    "margin",
    "max_margin",
    "points",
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
pub fn read(section: &Section, seating: Option<Seating>) -> Result<(Bar, u64)> {
    section.allow(&KEYS)?;
    let (each, points) =
        (seating.map_or(2, |it| it.games() as u64), read_points(section, seating)?);
    let score = |key| section.share(key, SCORES);
    let risk = |key| section.share(key, RISKS).map(|risk| risk.unwrap_or(DEFAULT_RISK));
    let games = |key, least| {
        let games = section.count(key, least..=MAX_GAMES)?;
        games
            .map(|games| whole_rounds(key, games, each).map_err(|e| section.error_at(key, e)))
            .transpose()
    };
    let refuse = |key, message: &str, help: &str| {
        Err(section.error_at(key, Error::input(message).help(help)))
    };

    let (floor, max_score) = match points {
        Some(it) => (Some(it.to_score(it.margin)), it.max_margin.map(|max| it.to_score(max))),
        None => (score("score")?, score("max_score")?),
    };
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
            let cap = max_games.unwrap_or(DEFAULT_MAX_PAIRS * each);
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
    Ok((Bar { score, max_score, alpha, rule, max_forfeits, opponents, points }, max_games))
}

fn read_points(section: &Section, seating: Option<Seating>) -> Result<Option<Points>> {
    let refuse =
        |key, message: &str, help: &str| section.error_at(key, Error::input(message).help(help));
    if !section.has("margin") {
        let help = "add `margin`: the lead in points that each rung must have over the one below";
        let alone = |key| section.refuse(key, &format!("`{key}` is for a bar in points"), help);
        return alone("points").and(alone("max_margin")).map(|()| None);
    } else if seating.is_none() {
        return Err(refuse(
            "margin",
            "only a driver with `seats` has points",
            "add `seats = 2` under [driver], and `scores` to its replies",
        ));
    }
    for key in ["score", "max_score"] {
        section.refuse(key, "a bar is a score or a margin, not both", "remove one")?;
    }
    let range = serde_json::from_value::<[f64; 2]>(section.to_json()["points"].take()).ok();
    let points = range
        .filter(|[least, most]| -1e15 <= *least && least < most && *most <= 1e15)
        .ok_or_else(|| {
            let help =
                "give the fewest and the most points that a seat can get, as in `points = [0, 26]`";
            refuse(
                if section.has("points") { "points" } else { "margin" },
                "a margin needs a range of points",
                help,
            )
        })?;
    let most = 0.998 * (points[1] - points[0]);
    let (margin, max_margin) = (
        section.number("margin", -most..=most)?.unwrap_or(0.0),
        section.number("max_margin", -most..=most)?,
    );
    if max_margin.is_some_and(|max| max <= margin) {
        return Err(refuse(
            "max_margin",
            "`max_margin` is not above `margin`",
            "raise it, or remove it",
        ));
    }
    Ok(Some(Points { points, margin, max_margin }))
}

/// Rounds `games` up to whole rounds of `each`. An odd number of games in pairs is refused instead.
pub fn whole_rounds(what: &str, games: u64, each: u64) -> Result<u64> {
    if each == 2 && games % 2 == 1 {
        return Err(Error::input(format!("`{what}` is odd, but games are played in pairs"))
            .help(format!("use {}", games + 1)));
    }
    Ok(games.next_multiple_of(each))
}
