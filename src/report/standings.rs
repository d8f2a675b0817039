//! The ratings, for the terminal.

use std::fmt;

use super::terminal::{signed, table};
use crate::analysis::{PlayerSummary, Summary};
use crate::text::number::grouped;

/// `noun` is what a player is called here.
pub fn write(f: &mut fmt::Formatter<'_>, noun: &str, summary: &Summary) -> fmt::Result {
    let header = [noun, "Nodes", "Median depth", "Elo"];
    writeln!(f, "{}\n", table(&header, summary.players.iter().map(rung_row)))?;
    if summary.players.iter().any(|rung| rung.elo_is_bound) {
        writeln!(f, "* rests on a clean sweep, so the true gap may be far wider.")?;
    }
    Ok(())
}

fn rung_row(rung: &PlayerSummary) -> [String; 4] {
    let or_dash = |count: Option<u64>| count.map_or("-".to_owned(), grouped);
    let elo = match rung {
        PlayerSummary { elo_error: 0.0, .. } => signed(rung.elo),
        PlayerSummary { elo_is_bound: true, .. } => {
            format!("{} ± {:.0} *", signed(rung.elo), rung.elo_error)
        }
        _ => format!("{} ± {:.0}", signed(rung.elo), rung.elo_error),
    };
    [rung.name.clone(), or_dash(rung.nodes), or_dash(rung.median_depth.map(u64::from)), elo]
}
