//! `pairings.csv`: a row a pairing.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::levels;
use crate::analysis::{PairingSummary, Summary};
use crate::spec::Seating;
use crate::stats::Verdict;
use crate::text::cell::{cell, file_start};

#[derive(Serialize)]
struct Row<'a> {
    pairing: usize,
    a: Cow<'a, str>,
    b: Cow<'a, str>,
    games: u64,
    wins: u64,
    losses: u64,
    draws: u64,
    forfeits: u64,
    pairs: String,
    score: f64,
    lower: f64,
    upper: f64,
    elo: f64,
    /// Empty after a clean sweep, when `elo` is only a bound.
    elo_error: Option<f64>,
    verdict: Option<Verdict>,
    repeated_games: u64,
    /// Only a check has this column.
    #[serde(skip_serializing_if = "Option::is_none")]
    llr: Option<f64>,
    a_forfeits: u64,
    b_forfeits: u64,
    a_restarts: u64,
    b_restarts: u64,
    driver_restarts: u64,
    a_overruns: u64,
    b_overruns: u64,
    a_settings: &'a str,
    b_settings: &'a str,
    elo_is_bound: bool,
    // Only a run with `seats` has these.
    #[serde(skip_serializing_if = "Option::is_none")]
    seats: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    win_share: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    margin: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    margin_lower: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    margin_upper: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    win_share_in_majority: Option<f64>,
    /// Only a check has this column, as in `crash in game 7`.
    #[serde(skip_serializing_if = "Option::is_none")]
    recurring_fault: Option<String>,
    /// Only a lock has this column.
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<crate::analysis::Change>,
}

pub fn write(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    let settings: BTreeMap<&str, String> =
        summary.players.iter().map(|player| (&*player.name, levels::words(player))).collect();
    let texts = settings.iter().flat_map(|(name, words)| [name, words.as_str()]);
    out.write_all(file_start(texts))?;

    let mut writer = csv::Writer::from_writer(out);
    for (step, pairing) in summary.pairings.iter().zip(1..) {
        let figures = &step.figures;
        writer.serialize(Row {
            pairing,
            a: cell(&step.a),
            b: cell(&step.b),
            games: figures.games,
            wins: step.wins,
            losses: step.losses,
            draws: step.draws,
            forfeits: step.forfeits,
            // With commas, a spreadsheet could take the five counts for one large number.
            pairs: figures.pairs.map(|count| count.to_string()).join(" "),
            score: figures.score,
            lower: figures.lower,
            upper: figures.upper,
            elo: figures.elo,
            elo_error: (!figures.elo_is_bound).then_some(figures.elo_error),
            verdict: step.verdict,
            repeated_games: step.repeated_games,
            llr: step.llr,
            a_forfeits: step.faults.a.forfeits,
            b_forfeits: step.faults.b.forfeits,
            a_restarts: step.faults.a.restarts,
            b_restarts: step.faults.b.restarts,
            driver_restarts: step.faults.driver.restarts,
            a_overruns: step.faults.a.overruns,
            b_overruns: step.faults.b.overruns,
            a_settings: &settings[&*step.a],
            b_settings: &settings[&*step.b],
            elo_is_bound: step.figures.elo_is_bound,
            seats: summary.seating.map(Seating::seats),
            win_share: step.table.map(|table| table.win_share),
            margin: step.table.map(|table| table.margin),
            margin_lower: step.table.and_then(|table| table.margin_lower),
            margin_upper: step.table.and_then(|table| table.margin_upper),
            win_share_in_majority: step.table.and_then(|table| table.win_share_in_majority),
            recurring_fault: step.identical.is_some().then(|| recurring_fault(step)),
            change: step.lock.map(|level| level.change),
        })?;
    }
    writer.flush()
}

/// The fault that stopped a pairing of a check, or an empty text.
fn recurring_fault(step: &PairingSummary) -> String {
    match &step.recurring_fault {
        Some(fault) => format!("{} in game {}", fault.termination, fault.game),
        None => String::new(),
    }
}
