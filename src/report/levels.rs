//! The table of levels: each player's rating, how often it beats the level below, and its settings.

use std::collections::BTreeSet;

use serde_json::Value;

use super::rating_range::rating_ranges;
use super::review::Review;
use super::standings::{RatingList, named_ratings};
use super::table::{Table, or_blank};
use crate::analysis::{PairingSummary, PlayerSummary, Summary};
use crate::stats::Verdict;
use crate::stats::elo::to_score;
use crate::text::number::{chosen_percent, counted, grouped, percent};

/// The most options that get a column.
const MAX_OPTIONS: usize = 6;

/// The most characters of an option's name or value.
const MAX_CHARS: usize = 24;

/// The headings of the cells of [`strength_cells`].
const STRENGTH_COLUMNS: [&str; 7] =
    ["Nodes", "Depth", "Clock", "Temperature", "Max loss", "Prior weight", "Random moves"];

const RESULT_COLUMNS: [&str; 6] =
    ["Elo", "Group", "Beats the one below", "Draws", "Wins at its table", "Step"];

const REVIEW_COLUMNS: [&str; 3] = ["Mean loss", "Blunders", "Wins in one missed"];

/// The table of each player's results, with those of a `review` if one is given, and then its
/// settings. `noun` is what a player is called here. An option that all players share gets no column.
pub fn table(summary: &Summary, noun: &str, review: Option<&Review>) -> Table {
    let players = &summary.players;
    let options = differing_options(players);
    let option_titles: Vec<String> = options.iter().map(|name| short(name)).collect();
    let mut header = vec![noun];
    header.extend(RESULT_COLUMNS);
    header.extend(REVIEW_COLUMNS);
    header.extend(["Median depth", "Time a move", "Player"]);
    header.extend(STRENGTH_COLUMNS);
    header.extend(option_titles.iter().map(String::as_str));

    let has_one_program =
        players.iter().all(|player| player.settings.program == players[0].settings.program);
    let shows_programs = summary.is_ladder() && !has_one_program;
    let ratings = named_ratings(summary);
    let list = RatingList(&ratings);
    let ranges = rating_ranges(summary);

    let mut rows = Vec::new();
    let mut verdicts = Vec::new();
    for (rung, player) in players.iter().enumerate() {
        let against_below = AgainstBelow::new(summary, rung);
        let setback = Setback::of(summary, rung);
        let reviewed = review.and_then(|review| review.players.get(rung));
        verdicts.push(setback.as_ref().map(|setback| setback.verdict));

        let mut cells = vec![
            Some(player.name.clone()),
            Some(list.elo(&player.rating(), ranges[rung])),
            list.is_split().then(|| player.group.to_string()),
            against_below.as_ref().map(AgainstBelow::wins),
            against_below.as_ref().and_then(AgainstBelow::draws),
            wins_at_table(summary, rung).map(odds),
            setback.map(|setback| setback.words),
            reviewed.and_then(|reviewed| reviewed.loss()),
            reviewed.and_then(|reviewed| reviewed.blunder_share()),
            reviewed.map(|reviewed| reviewed.missed()),
            player.median_depth.map(|depth| grouped(depth.into())),
            player.time_per_move_ms.map(|time| format!("{time} ms")),
            shows_programs.then(|| short(&player.settings.program)),
        ];
        cells.extend(strength_cells(player));
        for &name in &options {
            cells.push(player.settings.options.get(name).map(|value| short(&unquoted(value))));
        }
        rows.push(cells.into_iter().map(or_blank));
    }
    Table::new(&header, rows).with_verdicts(verdicts)
}

/// The worst verdict of a ladder's rung against those below it, where that is not a pass.
struct Setback {
    verdict: Verdict,
    /// The verdict, with the opponent unless that is the next rung down.
    words: String,
}

impl Setback {
    fn of(summary: &Summary, rung: usize) -> Option<Self> {
        if !summary.is_ladder() {
            return None;
        }
        let name = &summary.players[rung].name;
        let below = &summary.players[rung.checked_sub(1)?].name;
        for verdict in [Verdict::Fail, Verdict::Inconclusive] {
            let is_such = |step: &&PairingSummary| step.a == *name && step.verdict == Some(verdict);
            let Some(step) = summary.pairings.iter().find(is_such) else { continue };
            let words = if step.b == *below {
                verdict.to_string()
            } else {
                format!("{verdict} (vs {})", short(&step.b))
            };
            return Some(Self { verdict, words });
        }
        None
    }
}

/// The settings that limit or weaken a player.
fn strength_cells(player: &PlayerSummary) -> [Option<String>; STRENGTH_COLUMNS.len()] {
    let settings = &player.settings;
    [
        player.nodes.map(grouped),
        settings.depth.map(|depth| depth.to_string()),
        settings.movetime.map(|time| format!("{time} ms")).or(settings.tc.clone()),
        settings.temperature.map(|points| points.to_string()),
        settings.max_loss.map(|points| points.to_string()),
        settings.prior_weight.map(|weight| weight.to_string()),
        player.random_moves.map(chosen_percent),
    ]
}

/// The names of the options that get a column, in alphabetical order.
fn differing_options(players: &[PlayerSummary]) -> Vec<&String> {
    let names: BTreeSet<&String> =
        players.iter().flat_map(|player| player.settings.options.keys()).collect();
    names.into_iter().filter(|name| !is_shared(players, name)).take(MAX_OPTIONS).collect()
}

/// The options that every player has the same value for, as `NAME=VALUE`.
pub fn shared_options(players: &[PlayerSummary]) -> Vec<String> {
    let Some(first) = players.first() else { return Vec::new() };
    let shared = first.settings.options.iter().filter(|(name, _)| is_shared(players, name));
    shared.map(|(name, value)| format!("{}={}", short(name), short(&unquoted(value)))).collect()
}

fn is_shared(players: &[PlayerSummary], option: &str) -> bool {
    let first_value = players[0].settings.options.get(option);
    players.iter().all(|player| player.settings.options.get(option) == first_value)
}

/// All of a player's settings, in the words of `--engine`.
pub fn words(player: &PlayerSummary) -> String {
    let settings = &player.settings;
    let keys = [
        ("nodes", player.nodes.map(|nodes| nodes.to_string())),
        ("depth", settings.depth.map(|depth| depth.to_string())),
        ("movetime", settings.movetime.map(|time| time.to_string())),
        ("tc", settings.tc.clone()),
        ("temperature", settings.temperature.map(|points| points.to_string())),
        ("max_loss", settings.max_loss.map(|points| points.to_string())),
        ("prior_weight", settings.prior_weight.map(|weight| weight.to_string())),
        ("opening_temperature", settings.opening_temperature.map(|points| points.to_string())),
        ("finish", settings.finish.map(|nodes| nodes.to_string())),
        ("random_moves", player.random_moves.map(|share| share.to_string())),
    ];
    let mut words = Vec::new();
    for (key, value) in keys {
        if let Some(value) = value {
            words.push(format!("{key}={value}"));
        }
    }
    for (name, value) in &settings.options {
        words.push(format!("option.{name}={}", unquoted(value)));
    }
    words.join("; ")
}

/// A value as JSON writes it, but a string without its quotes.
fn unquoted(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn short(text: &str) -> String {
    super::html::common::truncated(text, MAX_CHARS)
}

/// How often a ladder's rung wins among several copies of the one below it.
fn wins_at_table(summary: &Summary, rung: usize) -> Option<f64> {
    if !summary.is_ladder() || summary.seating?.teams() <= 2 {
        return None;
    }
    let below = rung.checked_sub(1)?;
    let table = summary.pairings.get(below)?.table?;
    (table.rounds > 0).then_some(table.win_share)
}

/// How a ladder's rung fares against the one below it.
struct AgainstBelow<'a> {
    step: &'a PairingSummary,
    /// The best estimate of its score.
    score: f64,
    /// The share of the games that were drawn. It is 0 at a table of over two teams, where the score
    /// is already how often the rung finishes above the other.
    draw_share: f64,
}

impl<'a> AgainstBelow<'a> {
    /// `None` for the lowest rung, before any game, and outside a ladder.
    fn new(summary: &'a Summary, rung: usize) -> Option<Self> {
        let below = rung.checked_sub(1)?;
        let step = summary.pairings.get(below)?;
        if !summary.is_ladder() || step.figures.games == 0 {
            return None;
        }
        let score = if summary.is_rated_by_search {
            to_score(summary.players[rung].elo - summary.players[below].elo)
        } else {
            step.figures.expected_score()
        };
        let has_two_sides = summary.seating.is_none_or(|seating| seating.teams() <= 2);
        let draw_share =
            if has_two_sides { step.draws as f64 / step.figures.games as f64 } else { 0.0 };
        Some(Self { step, score, draw_share })
    }

    /// How often it wins: its score without the half points of the draws.
    fn wins(&self) -> String {
        if self.step.draws == self.step.figures.games {
            return "all drawn".to_owned();
        }
        odds((self.score - self.draw_share / 2.0).min(1.0 - self.draw_share))
    }

    fn draws(&self) -> Option<String> {
        (self.draw_share > 0.0).then(|| percent(self.draw_share))
    }
}

/// A score as the nearest simple fraction, such as `5 games in 6`.
fn odds(score: f64) -> String {
    if score >= 0.975 {
        return "almost always".to_owned();
    }
    if score < 0.025 || score.is_nan() {
        return "almost never".to_owned();
    }

    // Of fractions that are equally near, the one with the fewest games is kept.
    let mut best = Fraction::nearest(score, 2);
    let others = (3..=10).map(|games| Fraction::nearest(score, games));
    for fraction in others.chain([1, 19].map(|wins| Fraction { wins, games: 20 })) {
        if fraction.distance(score) < best.distance(score) {
            best = fraction;
        }
    }
    format!("{} in {}", counted(best.wins.into(), "game"), best.games)
}

/// A score as a count of wins in a count of games.
struct Fraction {
    wins: u32,
    games: u32,
}

impl Fraction {
    /// The share of `games` that is nearest to `score`, other than none or all of them.
    fn nearest(score: f64, games: u32) -> Self {
        let wins = (score * f64::from(games)).round() as u32;
        Self { wins: wins.clamp(1, games - 1), games }
    }

    fn distance(&self, score: f64) -> f64 {
        (f64::from(self.wins) / f64::from(self.games) - score).abs()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_becomes_the_nearest_simple_fraction() {
        let expected = [
            "almost never",
            "1 game in 2",
            "3 games in 4",
            "5 games in 6",
            "19 games in 20",
            "almost always",
        ];
        assert_eq!([0.0, 0.51, 0.75, 0.84, 0.96, 1.0].map(odds), expected);
    }
}
