//! How the games went: their endings, the first seat's share, and the nodes that were spent.

use askama::Template;

use super::Run;
use super::axis::Position;
use super::common::{HtmlTable, left_out, truncated};
use crate::report::table::{Table, or_blank};
use crate::report::terminal::endings;
use crate::text::number::{grouped, percent};

const MAX_ENDINGS: usize = 16;

#[derive(Template)]
#[template(path = "game_stats.html")]
pub struct GameStats {
    endings: Vec<Share>,
    left_out: String,
    seats: Vec<Share>,
    first_seat: &'static str,
    first_seat_score: Option<String>,
    /// What each seat is worth. In a run with `seats`, this table takes the place of their shares.
    worth: Option<HtmlTable>,
    efforts: Option<HtmlTable>,
}

/// One bar of a chart: a share of all the games.
struct Share {
    name: String,
    count: String,
    percent: String,
    width: Position,
}

impl Share {
    fn new(name: &str, count: u64, games: u64) -> Self {
        let share = count as f64 / games as f64;
        Self {
            name: truncated(name, 60),
            count: grouped(count),
            percent: percent(share),
            width: Position(100.0 * share),
        }
    }
}

impl GameStats {
    /// `None` if the run has no games.
    pub fn new(run: &Run) -> Option<Self> {
        let games = run.games();
        if games == 0 {
            return None;
        }
        let endings = endings(run.summary);
        let shown_endings = endings.iter().take(MAX_ENDINGS);

        let [first_seat, second_seat] =
            run.summary.seat_names.unwrap_or(["The first seat", "The second seat"]);
        let games_with = |first_seat_half_points: usize| {
            run.tallies.iter().map(|tally| tally.first_seat[first_seat_half_points]).sum()
        };
        let seats = vec![
            Share::new(&format!("{first_seat} won"), games_with(2), games),
            Share::new("Drawn", games_with(1), games),
            Share::new(&format!("{second_seat} won"), games_with(0), games),
        ];

        Some(Self {
            left_out: left_out(MAX_ENDINGS, endings.len(), "ending", "summary.json"),
            endings: shown_endings.map(|&(name, count)| Share::new(name, count, games)).collect(),
            seats,
            first_seat,
            first_seat_score: run.summary.first_seat_score.map(percent),
            worth: crate::report::seats::worth(run.summary).map(HtmlTable),
            efforts: efforts(run),
        })
    }
}

/// The nodes that a player reported, and the moves that it spent them on.
#[derive(Clone, Copy, Default)]
struct Spent {
    nodes: f64,
    moves: f64,
}

/// The mean nodes a move of each player, or `None` for one whose nodes or moves are unknown.
fn nodes_per_move(run: &Run) -> Vec<Option<f64>> {
    let spec = &run.manifest.spec;
    let seats = spec.seating().seats() as f64;
    let mut spent = vec![Spent::default(); run.summary.players.len()];
    for (pairing, tally) in spec.pairings.iter().zip(run.tallies) {
        for (player, effort) in pairing.seated(0).into_iter().zip(&tally.effort) {
            let Some(nodes) = effort.nodes else { continue };
            // A game whose length is unknown counts as `u32::MAX` plies.
            if effort.plies >= u64::from(u32::MAX) {
                continue;
            }
            // A seat makes its share of the plies, and no fewer moves than it has searched.
            let searches: u64 = effort.depths.values().sum();
            spent[player].nodes += nodes as f64;
            spent[player].moves += (effort.plies as f64 / seats).max(searches as f64);
        }
    }
    spent.iter().map(|spent| (spent.moves > 0.0).then(|| spent.nodes / spent.moves)).collect()
}

/// The table of nodes and depths, or `None` if no player reported any.
fn efforts(run: &Run) -> Option<HtmlTable> {
    let players = &run.summary.players;
    let nodes_used = nodes_per_move(run);
    let has_nodes = nodes_used.iter().any(Option::is_some);
    let has_depths = players.iter().any(|player| player.median_depth.is_some());
    if !has_nodes && !has_depths {
        return None;
    }

    let rows = players.iter().zip(nodes_used).map(|(player, used)| {
        let share = used.zip(player.nodes).map(|(used, budget)| used / budget.max(1) as f64);
        let cells = [
            Some(player.name.clone()),
            player.nodes.map(grouped),
            used.map(|used| grouped(used.round() as u64)),
            share.map(|share| grouped((100.0 * share).round() as u64) + "%"),
            player.median_depth.map(|depth| depth.to_string()),
        ];
        cells.map(or_blank)
    });
    let header = ["Player", "Budget", "Used", "Share of budget", "Median depth"];
    Some(HtmlTable(Table::new(&header, rows)))
}
