//! The report for people: the bar, a table of rungs, a table of steps, and the verdict.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use super::standings::{self, RatingList};
use super::table::{Table, or_blank};
use super::title::Title;
pub use super::wording::{WHAT_ELO_IS, describe_rule, elo_difference, signed};
use super::{block, check, levels, lock, seats, verdict};
use crate::analysis::{Gate, PairingSummary, Summary, UNKNOWN_ENDING};
use crate::stats::bar::{DEFAULT_RISK, Opponents};
use crate::stats::stopping_rule::StoppingRule;
use crate::text::number::{chosen_percent, counted, grouped, percent};
use crate::text::wrap;

/// The most kinds of forfeit that a report describes.
pub(super) const MAX_FORFEIT_KINDS: usize = 8;

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in heading(self) {
            writeln!(f, "{}", wrap(&line))?;
        }
        writeln!(f)?;
        write_tables(f, self)?;

        write_paragraph(f, &legend(self))?;
        if let Some(endings) = endings_in_words(self) {
            write_paragraph(f, &endings)?;
        }
        if let Some(faults) = faults(self) {
            write_paragraph(f, &faults)?;
        }
        for forfeits in forfeits(self) {
            write_paragraph(f, &forfeits)?;
        }
        for advice in self.pairings.iter().filter_map(|step| step.advice.as_deref()) {
            write_paragraph(f, advice)?;
        }

        for gate in &self.gates.results {
            write_gate(f, self, gate)?;
        }
        if let Some(aside) = verdict::games_aside(self) {
            write_paragraph(f, &aside)?;
        }
        f.write_str(&verdict::headline(self))
    }
}

fn write_paragraph(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    writeln!(f, "{}\n", wrap(text))
}

fn write_tables(f: &mut fmt::Formatter<'_>, summary: &Summary) -> fmt::Result {
    let has_games = summary.pairings.iter().any(|step| step.figures.games > 0);
    if summary.is_ladder() {
        if has_games {
            write_standings(f, "Rung", summary)?;
        }
        // The ratings above already give a ladder's gaps in Elo.
        writeln!(f, "{}\n", pairings_table(summary, EloColumn::Hidden))?;
    } else {
        writeln!(f, "{}\n", pairings_table(summary, EloColumn::Shown))?;
    }
    if summary.stopping_rule.is_none() && has_games && !summary.is_self_play() {
        write_standings(f, "Player", summary)?;
    }

    if let Some(seats) = seats::worth(summary) {
        writeln!(f, "{seats}\n")?;
    }
    for block in block::all(summary) {
        writeln!(f, "{block}\n")?;
    }
    Ok(())
}

/// The ratings, the cross table and the notes on them. `noun` is what a player is called here.
fn write_standings(f: &mut fmt::Formatter<'_>, noun: &str, summary: &Summary) -> fmt::Result {
    writeln!(f, "{}\n", levels::table(summary, noun, None))?;

    // For a ladder or a gauntlet, a cross table would only repeat the table of pairings.
    if summary.pairings.len() >= summary.players.len() && !summary.is_ladder() {
        let played = summary.pairings.iter().filter(|step| step.figures.games > 0);
        let scores = played.map(|step| (step.a.as_str(), step.b.as_str(), step.figures.score));
        RatingList(&standings::named_ratings(summary)).write_cross_table(f, scores)?;
    }
    let notes = standings::notes(summary, summary.first_seat_score).replace('\n', " ");
    write_paragraph(f, &format!("{notes} {WHAT_ELO_IS}"))
}

fn write_gate(f: &mut fmt::Formatter<'_>, summary: &Summary, gate: &Gate) -> fmt::Result {
    writeln!(f, "{}:\n", gate.title)?;
    if let Some(table) = verdict::gate_table(gate) {
        writeln!(f, "{table}\n")?;
    }
    for paragraph in verdict::gate_paragraphs(summary, gate) {
        write_paragraph(f, &paragraph)?;
    }
    Ok(())
}

/// The title line, followed by the pass criterion if there is one.
pub fn heading(summary: &Summary) -> Vec<String> {
    let mut facts = vec![summary.game.clone()];
    if let Some(seating) = summary.seating {
        facts.push(seating.in_words());
    }
    if summary.is_ladder() {
        facts.push(counted(summary.players.len() as u64, "rung"));
    }
    facts.push(format!("seed {}", summary.seed));

    let Title { kind, subject } = Title::new(summary, "`");
    let mut lines = vec![format!("{kind} {subject}: {}", facts.join(", "))];
    if let Some(terms) = terms(summary) {
        lines.push(terms);
    }
    lines
}

/// The pass criterion as a sentence, or `None` for a match.
pub fn terms(summary: &Summary) -> Option<String> {
    Some(match summary.stopping_rule? {
        StoppingRule::Bar(bar) if bar.opponents == Opponents::All => {
            format!("Each rung must score {}.", describe_rule(&bar))
        }
        StoppingRule::Bar(bar) => {
            format!("Each rung must score {} against the one below.", describe_rule(&bar))
        }
        StoppingRule::Sprt(sprt) => check::terms(&sprt, summary),
        StoppingRule::Lock(rule) => lock::terms(rule),
    })
}

/// The table of pairings.
pub fn steps(summary: &Summary) -> Table {
    let verdicts = summary.pairings.iter().map(|step| step.verdict);
    pairings_table(summary, EloColumn::Shown).with_verdicts(verdicts)
}

/// Whether the table of pairings gives each one's Elo difference.
#[derive(Clone, Copy)]
enum EloColumn {
    Shown,
    Hidden,
}

impl EloColumn {
    fn cell(self, step: &PairingSummary) -> Option<String> {
        match self {
            Self::Shown => Some(elo_difference(&step.figures)),
            Self::Hidden => None,
        }
    }
}

fn pairings_table(summary: &Summary, elo_column: EloColumn) -> Table {
    let who = match summary.stopping_rule {
        Some(StoppingRule::Bar(_)) if summary.has_distant_pairings() => "Pairing",
        Some(StoppingRule::Bar(_)) => "Step",
        Some(StoppingRule::Sprt(_)) => "Candidate vs baseline",
        Some(StoppingRule::Lock(_)) => return lock::table(summary),
        None => "Pairing",
    };
    if summary.seating.is_some() {
        return seats::steps(summary, who, |step| elo_column.cell(step));
    }
    let header =
        [who, "Games", "Won", "Drawn", "Lost", "Score", "True score", "Elo", "LLR", "Verdict"];
    Table::new(&header, summary.pairings.iter().map(|step| step_row(step, elo_column)))
}

/// Each player's forfeits, restarts and overruns, if there were any.
pub fn faults(summary: &Summary) -> Option<String> {
    let totals = summary.faults();
    (!totals.0.is_empty()).then(|| format!("Faults: {}.", totals.in_words()))
}

/// A paragraph for each kind of forfeit: who did what, and where the transcript is.
pub(super) fn forfeits(summary: &Summary) -> Vec<String> {
    let mut paragraphs = Vec::new();
    for (forfeits, sentence) in summary.forfeits().into_iter().take(MAX_FORFEIT_KINDS) {
        paragraphs.push(format!("{sentence} Its transcript is `{}`.", forfeits.transcript));
    }
    paragraphs.extend(forfeits_left_out(summary));
    paragraphs
}

/// Says where the forfeits are that a report does not describe, if there are any.
pub(super) fn forfeits_left_out(summary: &Summary) -> Option<String> {
    (summary.forfeits().len() > MAX_FORFEIT_KINDS)
        .then(|| "There were other forfeits too. games.csv has how each game ended.".to_owned())
}

/// How many of the games that count ended in each way, the commonest first. It is empty if a driver
/// reported no endings.
pub fn endings(summary: &Summary) -> Vec<(&str, u64)> {
    let mut counts = BTreeMap::<&str, u64>::new();
    for (ending, count) in summary.pairings.iter().flat_map(|step| &step.endings) {
        *counts.entry(ending).or_default() += count;
    }
    if counts.keys().all(|&ending| ending == UNKNOWN_ENDING) {
        return Vec::new();
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

/// The line that counts how the games ended, such as `Endings: 40 checkmate, 2 stalemate.`
fn endings_in_words(summary: &Summary) -> Option<String> {
    let mut counts = Vec::new();
    for (ending, count) in endings(summary) {
        // A driver names its own endings, so a name may be long or hold control characters.
        let name = ending.escape_debug().to_string();
        counts.push(format!("{} {name:.40}", grouped(count)));
    }
    (!counts.is_empty()).then(|| format!("Endings: {}.", counts.join(", ")))
}

/// How to read the table of pairings.
pub fn legend(summary: &Summary) -> String {
    let stopping_rule = summary.stopping_rule;
    let how_judged = match stopping_rule {
        Some(StoppingRule::Lock(rule)) => return lock::legend(rule),
        Some(StoppingRule::Sprt(_)) => {
            return match summary.seating {
                Some(seating) => format!("{} {}", seats::legend(seating), check::legend(summary)),
                None => check::legend(summary),
            };
        }
        Some(StoppingRule::Bar(bar)) if bar.is_observed() => {
            " The observed rule uses only the score, not the range."
        }
        Some(StoppingRule::Bar(_)) => " A step passes only when that whole range clears the bar.",
        None if summary.is_self_play() => " Results are those of the side that moves first.",
        None => "",
    };
    let scoring = match summary.seating {
        Some(seating) => seats::legend(seating),
        None => "A draw scores half a win.".to_owned(),
    };
    let figure = match stopping_rule {
        Some(StoppingRule::Bar(bar)) if bar.points.is_some() => "margin",
        _ => "score",
    };
    let alpha = stopping_rule.map_or(DEFAULT_RISK, StoppingRule::alpha);
    format!(
        "{scoring} The true {figure} is the {figure} over infinitely many games; each \
         end of its range is a one-sided {} bound.{how_judged}",
        chosen_percent(1.0 - alpha),
    )
}

fn step_row(step: &PairingSummary, elo_column: EloColumn) -> [String; 10] {
    let has_games = step.figures.games > 0;
    [
        format!("{} vs {}", step.a, step.b),
        grouped(step.figures.games),
        grouped(step.wins),
        grouped(step.draws),
        grouped(step.losses),
        or_blank(has_games.then(|| percent(step.figures.score))),
        or_blank((has_games && step.llr.is_none()).then(|| step.figures.range())),
        or_blank(elo_column.cell(step)),
        or_blank(step.llr.map(|llr| format!("{llr:.2}"))),
        or_blank(step.verdict.map(|verdict| verdict.to_string())),
    ]
}
