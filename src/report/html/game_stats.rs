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
    /// In a run with `seats`, this takes the place of the shares.
    worth: Option<HtmlTable>,
    efforts: Option<HtmlTable>,
}

struct Share {
    name: String,
    count: String,
    percent: String,
    width: Position,
}

impl GameStats {
    pub fn new(run: &Run) -> Option<Self> {
        let games = Some(run.games()).filter(|&games| games > 0)?;
        let first_seat_score = run.summary.first_seat_score.map(percent);
        let share = |(name, count): (&str, u64)| {
            let share = count as f64 / games as f64;
            let (name, width) = (truncated(name, 60), Position(100.0 * share));
            Share { name, count: grouped(count), percent: percent(share), width }
        };
        let endings = endings(run.summary);
        let total = |result: usize| run.tallies.iter().map(|tally| tally.first_seat[result]).sum();
        let [first_seat, second_seat] =
            run.summary.seat_names.unwrap_or(["The first seat", "The second seat"]);
        let [first_won, second_won] = [first_seat, second_seat].map(|seat| format!("{seat} won"));
        let seats = [(&*first_won, total(2)), ("Drawn", total(1)), (&*second_won, total(0))];
        Some(Self {
            left_out: left_out(MAX_ENDINGS, endings.len(), "ending", "summary.json"),
            endings: endings.into_iter().take(MAX_ENDINGS).map(share).collect(),
            seats: seats.map(share).into(),
            first_seat,
            first_seat_score,
            worth: crate::report::seats::worth(run.summary).map(HtmlTable),
            efforts: efforts(run),
        })
    }
}

/// The table of nodes and depths, or `None` if no player reported any.
fn efforts(run: &Run) -> Option<HtmlTable> {
    let players = &run.summary.players;
    // The nodes and the moves of each player, where both are known.
    let mut spent = vec![(0.0, 0.0); players.len()];
    for (pairing, tally) in run.manifest.spec.pairings.iter().zip(run.tallies) {
        for (at, effort) in pairing.seated(0).into_iter().zip(&tally.effort) {
            let Some(nodes) = effort.nodes.filter(|_| effort.plies < u32::MAX.into()) else {
                continue;
            };
            // A seat makes its share of the plies, and no fewer than it has searched.
            let seats = run.manifest.spec.seating().seats() as f64;
            let moves =
                (effort.plies as f64 / seats).max(effort.depths.values().sum::<u64>() as f64);
            spent[at] = (spent[at].0 + nodes as f64, spent[at].1 + moves);
        }
    }
    let has_data = spent.iter().any(|&(_, moves)| moves > 0.0)
        || players.iter().any(|player| player.median_depth.is_some());
    let rows = players.iter().zip(spent).map(|(player, (nodes, moves))| {
        let used = (moves > 0.0).then(|| nodes / moves);
        let ratio = used.zip(player.nodes).map(|(used, asked)| used / asked.max(1) as f64);
        let cells = [
            Some(player.name.clone()),
            player.nodes.map(grouped),
            used.map(|used| grouped(used.round() as u64)),
            ratio.map(|ratio| grouped((100.0 * ratio).round() as u64) + "%"),
            player.median_depth.map(|depth| depth.to_string()),
        ];
        cells.map(or_blank)
    });
    has_data.then(|| {
        HtmlTable(Table::new(
            &[
                "Player",
                "Budget",
                "Used",
                "Share of budget",
                "Median \
        depth",
            ],
            rows,
        ))
    })
}
