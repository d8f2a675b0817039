//! The result to paste into a pull request, in the layout that OpenBench has made usual.

use crate::analysis::{PairingSummary, PlayerSummary, Summary};
use crate::stats::elo::rounded;
use crate::text::number::counted;

/// A block for each pairing of a check, or for a match of two players.
pub fn all(summary: &Summary) -> Vec<String> {
    let is_check = summary.stopping_rule.is_some_and(|rule| rule.sprt().is_some());
    let is_duel = summary.stopping_rule.is_none() && summary.pairings.len() == 1;
    if !(is_check || is_duel) || summary.is_self_play() {
        return Vec::new();
    }
    let played = summary.pairings.iter().filter(|pairing| pairing.figures.games > 0);
    played.map(|pairing| block(summary, pairing)).collect()
}

fn block(summary: &Summary, pairing: &PairingSummary) -> String {
    let PairingSummary { a, b, wins, losses, draws, figures, .. } = pairing;
    let has_pairs = figures.pairs != [0; 5];
    // Without any variance, normalized Elo has no scale.
    let has_variance = if has_pairs {
        figures.pairs.iter().filter(|&&count| count > 0).count() > 1
    } else {
        figures.nelo.abs() < 1e4
    };

    let mut rows = vec![row("Match", &format!("{a} vs {b}"))];
    if let Some(sign) = figures.bound_sign() {
        rows.push(row("Elo", &format!("{sign} {:.0}", rounded(figures.elo, 0))));
    } else {
        rows.push(row("Elo", &with_error(figures.elo, figures.elo_error)));
        if has_variance {
            rows.push(row("nElo", &with_error(figures.nelo, figures.nelo_error)));
        }
        rows.push(row("LOS", &format!("{:.2}%", 100.0 * figures.los)));
    }
    if let Some(llr) = llr(summary, pairing) {
        rows.push(row("LLR", &llr));
    }
    rows.push(row("Games", &format!("N: {} W: {wins} L: {losses} D: {draws}", figures.games)));
    if has_pairs {
        rows.push(row("Penta", &format!("{:?}", figures.pairs)));
    }
    if let Some(conditions) = pairing_conditions(summary, pairing) {
        rows.push(row("Conf", &conditions));
    }
    rows.push(row("Book", &book(summary)));
    rows.join("\n")
}

fn row(name: &str, value: &str) -> String {
    format!("{name:5} | {}", value.replace(char::is_control, " "))
}

fn with_error(value: f64, error: f64) -> String {
    format!("{:.2} +- {error:.2} (95%)", rounded(value, 2))
}

/// The log-likelihood ratio of an SPRT, with its bounds and its hypotheses.
fn llr(summary: &Summary, pairing: &PairingSummary) -> Option<String> {
    let sprt = summary.stopping_rule?.sprt()?;
    let llr = pairing.llr?;
    let (lower, upper) = pairing.llr_bounds?;
    let hypotheses = format!("[{:.2}, {:.2}] {}", sprt.elo0, sprt.elo1, sprt.model.name());
    Some(format!("{llr:.2} ({lower:.2}, {upper:.2}) {hypotheses}"))
}

fn book(summary: &Summary) -> String {
    if summary.from_start {
        return "none; from the usual start".to_owned();
    }
    let Some(book) = &summary.book else {
        return "none; openings from the seed".to_owned();
    };
    let file = book.file.as_deref().unwrap_or("a file");
    format!("{file} ({})", counted(book.openings, "opening"))
}

/// The conditions of both players, written once if they are the same.
fn pairing_conditions(summary: &Summary, pairing: &PairingSummary) -> Option<String> {
    let conditions_of =
        |name: &str| summary.players.iter().find(|player| player.name == name).map(conditions);
    let of_a = conditions_of(&pairing.a)?;
    match conditions_of(&pairing.b) {
        Some(of_b) if of_b != of_a => Some(format!("{of_a} vs {of_b}")),
        _ => Some(of_a),
    }
}

/// A player's limits, and an engine's threads and hash: `10+0.1 Threads=1 Hash=16MB`.
fn conditions(player: &PlayerSummary) -> String {
    let settings = &player.settings;
    let option = |name: &str| {
        let set = settings.options.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        set.map(|(_, value)| value.to_string())
    };
    let hash = match option("Hash") {
        Some(size) => Some(format!("Hash={size}MB")),
        None if settings.has_hash => Some("Hash=default".to_owned()),
        None => None,
    };
    let words = [
        settings.tc.clone(),
        settings.movetime.map(|time| format!("MT={time}ms")),
        player.nodes.map(|nodes| format!("N={nodes}")),
        settings.depth.map(|depth| format!("D={depth}")),
        option("Threads").map(|threads| format!("Threads={threads}")),
        hash,
    ];
    let words: Vec<String> = words.into_iter().flatten().collect();
    if words.is_empty() { "no limit".to_owned() } else { words.join(" ") }
}
