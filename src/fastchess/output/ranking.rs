//! The table that ranks the engines of a tournament with more than two.

use super::figures::{Figures, fixed, percent};
use crate::fastchess::scoreboard::{Counts, Scoreboard};
use crate::fastchess::settings::Settings;

const MIN_NAME_WIDTH: usize = 25;

const HEADINGS: [&str; 7] = ["Elo", "+/-", "nElo", "+/-", "Games", "Score", "Draw"];

/// The columns that both formats have.
pub struct Ranking {
    pub header: String,
    /// The best engine first.
    pub rows: Vec<RankingRow>,
}

pub struct RankingRow {
    pub text: String,
    /// The engine's results against all the others.
    pub counts: Counts,
}

impl Ranking {
    pub fn new(settings: &Settings, scoreboard: &Scoreboard) -> Self {
        let players = &settings.spec.players;
        let mut totals = vec![Counts::default(); players.len()];
        for (pairing, counts) in settings.spec.pairings.iter().zip(&scoreboard.counts) {
            totals[pairing.a].add_all(counts);
            totals[pairing.b].add_all(&counts.for_opponent());
        }

        let mut best_first: Vec<usize> = (0..players.len()).collect();
        best_first.sort_by(|&one, &other| merit(&totals[other]).total_cmp(&merit(&totals[one])));

        let longest_name = players.iter().map(|player| player.name.len()).max().unwrap_or(0);
        let name_width = longest_name.max(MIN_NAME_WIDTH);
        let header = line("Rank", "Name", name_width, HEADINGS.map(String::from));

        let mut rows = Vec::new();
        for (player, rank) in best_first.into_iter().zip(1..) {
            let counts = totals[player];
            let cells = cells(&counts, settings);
            let text = line(&format!("{rank}"), &players[player].name, name_width, cells);
            rows.push(RankingRow { text, counts });
        }
        Self { header, rows }
    }
}

/// What engines are ranked by: their score, with those that have not played last.
fn merit(counts: &Counts) -> f64 {
    if counts.games() == 0 { -1.0 } else { counts.score() }
}

/// An engine's figures under the [`HEADINGS`].
fn cells(counts: &Counts, settings: &Settings) -> [String; 7] {
    let Figures { estimate, draw_ratio } = Figures::new(counts, &settings.report);
    [
        fixed(estimate.elo, 2),
        fixed(estimate.error, 2),
        fixed(estimate.normalized, 2),
        fixed(estimate.normalized_error, 2),
        counts.games().to_string(),
        percent(counts.score(), 1) + "%",
        percent(draw_ratio, 1) + "%",
    ]
}

fn line(rank: &str, name: &str, name_width: usize, cells: [String; 7]) -> String {
    let mut line = format!("{rank:>4} {name:name_width$}");
    for cell in cells {
        line += &format!(" {cell:>10}");
    }
    line
}
