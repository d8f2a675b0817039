//! The report for people: the bar, a table of steps, a table of rungs, and the verdict.

use std::fmt;

use comfy_table::{CellAlignment, Table, presets};

use crate::analysis::{Figures, PairingSummary, PlayerSummary, Summary};
use crate::stats::bar::{Bar, Rule};
use crate::stats::{Verdict, elo};
use crate::text::number::{chosen_percent, counted, grouped, percent};
use crate::text::wrap;

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rungs = counted(self.players.len() as u64, "rung");
        writeln!(f, "Ladder {}: {rungs} of {}, seed {}", self.name, self.game, self.seed)?;
        writeln!(f, "Each rung must score {} against the one below.\n", demand(&self.bar))?;
        let header =
            ["Step", "Games", "Won", "Drawn", "Lost", "Score", "True score", "Elo", "Verdict"];
        writeln!(f, "{}\n", table(header, self.pairings.iter().map(step_row)))?;
        let header = ["Rung", "Nodes", "Median depth", "Elo"];
        writeln!(f, "{}\n", table(header, self.players.iter().map(rung_row)))?;
        if self.players.iter().any(|rung| rung.elo_is_bound) {
            writeln!(f, "* rests on a clean sweep, so the true gap may be far wider.")?;
        }
        writeln!(f, "{}\n", wrap(&legend(&self.bar)))?;
        for advice in self.pairings.iter().filter_map(|step| step.advice.as_deref()) {
            writeln!(f, "{}\n", wrap(advice))?;
        }
        let steps = |verdict| {
            let count = self.pairings.iter().filter(|step| step.verdict == verdict).count();
            format!("{count} of {}", counted(self.pairings.len() as u64, "step"))
        };
        match self.verdict {
            Some(Verdict::Pass) => write!(f, "PASS: every step clears the bar."),
            Some(Verdict::Fail) => write!(f, "FAIL: {} missed the bar.", steps(self.verdict)),
            Some(Verdict::Inconclusive) => {
                write!(f, "INCONCLUSIVE: {} ran out of games undecided.", steps(self.verdict))
            }
            None => write!(f, "NO VERDICT: {} still to finish.", steps(None)),
        }
    }
}

/// What a bar asks for: `at least 60%`.
pub fn demand(bar: &Bar) -> String {
    let range = match bar.max_score {
        None => format!("at least {}", chosen_percent(bar.score)),
        Some(max) => format!("from {} to {}", chosen_percent(bar.score), chosen_percent(max)),
    };
    match bar.rule {
        Rule::Sequential { .. } => range,
        Rule::Observed { games } => format!("{range} in {}", counted(games, "game")),
    }
}

fn legend(bar: &Bar) -> String {
    let judged = match bar.rule {
        Rule::Sequential { .. } => "A step passes only when that whole range clears the bar.",
        Rule::Observed { .. } => "The observed rule judges by the score alone.",
    };
    format!(
        "A draw scores half a win. The true score is what endless games would give; each end of \
         its range is a one-sided {} bound. {judged}",
        chosen_percent(1.0 - bar.alpha),
    )
}

/// The bounds on the true score: `61.2% to 75.0%`. They are rounded outwards, so they stay bounds.
pub fn range(figures: &Figures) -> String {
    let (lower, upper) = ((figures.lower * 1e3).floor() / 1e3, (figures.upper * 1e3).ceil() / 1e3);
    format!("{} to {}", percent(lower), percent(upper))
}

/// The Elo difference with its error. A clean sweep gives only a bound.
pub fn elo_difference(figures: &Figures) -> String {
    match figures.score {
        _ if figures.games == 0 => "-".to_owned(),
        1.0 => format!("> {}", signed(elo::from_score(figures.lower))),
        0.0 => format!("< {}", signed(elo::from_score(figures.upper))),
        _ => format!("{} ± {:.0}", signed(figures.elo), figures.elo_error),
    }
}

fn signed(elo: f64) -> String {
    if elo.round() == 0.0 { "0".to_owned() } else { format!("{elo:+.0}") }
}

fn step_row(step: &PairingSummary) -> [String; 9] {
    [
        format!("{} vs {}", step.a, step.b),
        grouped(step.figures.games),
        grouped(step.wins),
        grouped(step.draws),
        grouped(step.losses),
        percent(step.figures.score),
        range(&step.figures),
        elo_difference(&step.figures),
        step.verdict.map_or("unfinished".to_owned(), |verdict| verdict.to_string()),
    ]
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

fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header).add_rows(rows);
    for (at, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if at > 0 {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
