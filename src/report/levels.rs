//! The table of levels: each player's settings, its rating, and how often it beats the level below.

use std::collections::BTreeSet;

use serde_json::Value;

use super::standings::RatingList;
use super::table::{Table, or_blank};
use crate::analysis::{PlayerSummary, Summary};
use crate::stats::elo::to_score;
use crate::text::number::{chosen_percent, grouped};

/// The most options that get a column.
const MAX_OPTIONS: usize = 6;

/// The most characters of an option's name or value.
const MAX_CHARS: usize = 24;

/// `noun` is what a player is called here. An option that all players share gets no column.
pub fn table(summary: &Summary, noun: &str) -> Table {
    let players = &summary.players;
    let rated = Vec::from_iter(players.iter().map(|player| (&*player.name, player.rating())));
    let list = RatingList(&rated);
    let names = BTreeSet::from_iter(players.iter().flat_map(|it| it.settings.options.keys()));
    let differs = |name: &&String| !is_shared(players, name);
    let options = Vec::from_iter(names.into_iter().filter(differs).take(MAX_OPTIONS));
    let has_one_program =
        players.iter().all(|it| it.settings.program == players[0].settings.program);
    let row = |(at, player): (usize, &PlayerSummary)| {
        let settings = &player.settings;
        let own = [
            Some(player.name.clone()),
            (summary.is_ladder() && !has_one_program).then(|| short(&settings.program)),
            player.nodes.map(grouped),
            settings.depth.map(|depth| depth.to_string()),
            settings.movetime.map(|time| format!("{time} ms")).or(settings.tc.clone()),
            settings.temperature.map(|points| points.to_string()),
            settings.max_loss.map(|points| points.to_string()),
            player.random_moves.map(chosen_percent),
        ];
        let values =
            options.iter().map(|name| settings.options.get(*name).map(|it| short(&plain(it))));
        let results = [
            player.median_depth.map(|depth| grouped(depth.into())),
            player.time_per_move_ms.map(|time| format!("{time} ms")),
            Some(list.elo(&player.rating())),
            list.is_split().then(|| player.group.to_string()),
            score_against_below(summary, at).map(odds),
            wins_at_table(summary, at).map(odds),
        ];
        Vec::from_iter(own.into_iter().chain(values).chain(results).map(or_blank))
    };
    let titles = Vec::from_iter(options.iter().map(|name| short(name)));
    let header =
        [noun, "Player", "Nodes", "Depth", "Clock", "Temperature", "Max loss", "Random moves"]
            .into_iter()
            .chain(titles.iter().map(String::as_str))
            .chain([
                "Median depth",
                "Time a move",
                "Elo",
                "Group",
                "Beats the one below",
                "Wins at its table",
            ]);
    Table::new(&Vec::from_iter(header), players.iter().enumerate().map(row))
}

/// The options that every player has the same value for, as `NAME=VALUE`.
pub fn shared_options(players: &[PlayerSummary]) -> Vec<String> {
    let options = players.iter().take(1).flat_map(|player| &player.settings.options);
    let shared = options.filter(|(name, _)| is_shared(players, name));
    shared.map(|(name, value)| format!("{}={}", short(name), short(&plain(value)))).collect()
}

fn is_shared(players: &[PlayerSummary], name: &str) -> bool {
    players.iter().all(|it| it.settings.options.get(name) == players[0].settings.options.get(name))
}

/// All of a player's settings, in the words of `--engine`.
pub fn words(player: &PlayerSummary) -> String {
    let settings = &player.settings;
    let keys = [
        ("nodes", player.nodes.map(|it| it.to_string())),
        ("depth", settings.depth.map(|it| it.to_string())),
        ("movetime", settings.movetime.map(|it| it.to_string())),
        ("tc", settings.tc.clone()),
        ("temperature", settings.temperature.map(|it| it.to_string())),
        ("max_loss", settings.max_loss.map(|it| it.to_string())),
        ("random_moves", player.random_moves.map(|it| it.to_string())),
    ];
    let keys = keys.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value?)));
    let options = settings.options.iter().map(|(name, it)| format!("option.{name}={}", plain(it)));
    Vec::from_iter(keys.chain(options)).join("; ")
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn short(text: &str) -> String {
    super::html::common::truncated(text, MAX_CHARS)
}

/// How often a ladder's rung wins among several copies of the one below it.
fn wins_at_table(summary: &Summary, rung: usize) -> Option<f64> {
    let below = rung
        .checked_sub(1)
        .filter(|_| summary.is_ladder() && summary.seating.is_some_and(|it| it.teams() > 2))?;
    summary.pairings.get(below)?.table.filter(|it| it.rounds > 0).map(|it| it.win_share)
}

/// What a ladder's rung scores against the one below it.
fn score_against_below(summary: &Summary, rung: usize) -> Option<f64> {
    let below = rung.checked_sub(1).filter(|_| summary.is_ladder())?;
    if summary.is_rated_by_search {
        return Some(to_score(summary.players[rung].elo - summary.players[below].elo));
    }
    let figures = &summary.pairings.get(below)?.figures;
    (figures.games > 0).then(|| figures.expected_score())
}

/// A score as the nearest simple fraction, such as `5 games in 6`.
fn odds(score: f64) -> String {
    let nearest =
        |games: u32| ((score * f64::from(games)).round().clamp(1.0, f64::from(games - 1)), games);
    let error = |(wins, games): &(f64, u32)| (wins / f64::from(*games) - score).abs();
    let fractions = (2..=10).map(nearest).chain([(19.0, 20)]);
    match (score, fractions.min_by(|one, other| error(one).total_cmp(&error(other)))) {
        (0.975.., _) => "almost always".to_owned(),
        (0.025.., Some((1.0, games))) => format!("1 game in {games}"),
        (0.025.., Some((wins, games))) => format!("{wins} games in {games}"),
        _ => "almost never".to_owned(),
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
