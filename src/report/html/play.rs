//! How the games went: their endings, the first seat's share, and the nodes that were spent.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;

use super::Run;
use super::axis::Place;
use super::words::{clipped, left_out};
use crate::text::number::{grouped, percent};

const MAX_ENDINGS: usize = 16;

#[derive(Template)]
#[template(path = "play.html")]
pub struct Play<'a> {
    endings: Vec<Share>,
    left_out: String,
    seats: Vec<Share>,
    first_seat_score: String,
    efforts: Vec<Effort<'a>>,
}

struct Share {
    name: String,
    count: String,
    percent: String,
    width: Place,
}

struct Effort<'a> {
    name: &'a str,
    /// The budget, the nodes used a move, their ratio and the median depth.
    figures: [String; 4],
}

impl<'a> Play<'a> {
    pub fn new(run: &Run<'a>) -> Option<Self> {
        let first_seat_score = percent(run.summary.first_seat_score?);
        let games = run.games();
        let share = |(name, count): (&str, u64)| {
            let share = count as f64 / games as f64;
            let (name, width) = (clipped(name, 60), Place(100.0 * share));
            Share { name, count: grouped(count), percent: percent(share), width }
        };
        let mut endings = BTreeMap::<&str, u64>::new();
        for (ending, count) in run.tallies.iter().flat_map(|tally| &tally.endings) {
            *endings.entry(ending).or_default() += count;
        }
        let mut endings = Vec::from_iter(endings);
        endings.sort_by_key(|&(_, count)| Reverse(count));
        let total = |result: usize| run.tallies.iter().map(|tally| tally.first_seat[result]).sum();
        let seats =
            [("first seat won", total(2)), ("drawn", total(1)), ("second seat won", total(0))];
        Some(Self {
            left_out: left_out(MAX_ENDINGS, endings.len(), "ending", "summary.json"),
            endings: endings.into_iter().take(MAX_ENDINGS).map(share).collect(),
            seats: seats.map(share).into(),
            first_seat_score,
            efforts: efforts(run),
        })
    }
}

/// Empty if no player has a budget or has said what it spent.
fn efforts<'a>(run: &Run<'a>) -> Vec<Effort<'a>> {
    let players = &run.summary.players;
    // The nodes and the moves of each player, where both are known.
    let mut spent = vec![(0.0, 0.0); players.len()];
    for (pairing, tally) in run.manifest.plan.declaration.pairings.iter().zip(run.tallies) {
        for (at, effort) in pairing.seated(0).into_iter().zip(&tally.effort) {
            let Some(nodes) = effort.nodes.filter(|_| effort.plies < u32::MAX.into()) else {
                continue;
            };
            // A player makes about half of the plies, and no fewer than it has searched.
            let moves = (effort.plies as f64 / 2.0).max(effort.depths.values().sum::<u64>() as f64);
            spent[at] = (spent[at].0 + nodes as f64, spent[at].1 + moves);
        }
    }
    let rows = players.iter().zip(spent).map(|(player, (nodes, moves))| {
        let used = (moves > 0.0).then(|| nodes / moves);
        let ratio = used.zip(player.nodes).map(|(used, asked)| used / asked.max(1) as f64);
        let figures = [
            player.nodes.map(grouped),
            used.map(|used| grouped(used.round() as u64)),
            ratio.map(|ratio| grouped((100.0 * ratio).round() as u64) + "%"),
            player.median_depth.map(|depth| depth.to_string()),
        ];
        (&player.name, figures)
    });
    let rows: Vec<_> = rows.collect();
    if rows.iter().all(|(_, figures)| figures.iter().all(Option::is_none)) {
        return Vec::new();
    }
    let or_dash = |figure: Option<String>| figure.unwrap_or_else(|| "–".to_owned());
    rows.into_iter().map(|(name, figures)| Effort { name, figures: figures.map(or_dash) }).collect()
}
