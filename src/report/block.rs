//! The result to paste into a pull request, in the layout that OpenBench has made usual.

use crate::analysis::{PairingSummary, PlayerSummary, Summary};
use crate::stats::elo::rounded;
use crate::text::number::counted;

/// A block for each pairing of a check, or for a match of two players.
pub fn all(summary: &Summary) -> Vec<String> {
    let is_check = summary.stopping_rule.is_some_and(|rule| rule.sprt().is_some());
    let is_duel = summary.stopping_rule.is_none() && summary.pairings.len() == 1;
    let wanted = (is_check || is_duel) && !summary.is_self_play();
    let pairings = summary.pairings.iter().filter(|step| wanted && step.figures.games > 0);
    pairings.map(|step| block(summary, step)).collect()
}

fn block(summary: &Summary, step: &PairingSummary) -> String {
    let PairingSummary { a, b, wins, losses, draws, figures, .. } = step;
    let with_error =
        |value: f64, error: f64| format!("{:.2} +- {error:.2} (95%)", rounded(value, 2));
    // Without any variance, normalized Elo has no scale.
    let has_pairs = figures.pairs != [0; 5];
    let varies = figures.pairs.iter().filter(|&&count| count > 0).count() > 1
        || !has_pairs && figures.nelo.abs() < 1e4;
    let sprt = summary.stopping_rule.and_then(|rule| rule.sprt());
    let llr = sprt.zip(step.llr).zip(step.llr_bounds).map(|((sprt, llr), (lower, upper))| {
        let (elo0, elo1, model) = (sprt.elo0, sprt.elo1, sprt.model.name());
        format!("{llr:.2} ({lower:.2}, {upper:.2}) [{elo0:.2}, {elo1:.2}] {model}")
    });
    let player = |name: &str| summary.players.iter().find(|it| it.name == name).map(conditions);
    let conditions = match (player(a), player(b)) {
        (Some(a), Some(b)) if a != b => Some(format!("{a} vs {b}")),
        (same, _) => same,
    };
    let book = match &summary.book {
        Some(book) => format!(
            "{} ({})",
            book.file.as_deref().unwrap_or("a file"),
            counted(book.openings, "opening")
        ),
        None => "none; openings from the seed".to_owned(),
    };
    let rows = [
        ("Match", Some(format!("{a} vs {b}"))),
        ("Elo", Some(with_error(figures.elo, figures.elo_error))),
        ("nElo", varies.then(|| with_error(figures.nelo, figures.nelo_error))),
        ("LOS", Some(format!("{:.2}%", 100.0 * figures.los))),
        ("LLR", llr),
        ("Games", Some(format!("N: {} W: {wins} L: {losses} D: {draws}", figures.games))),
        ("Penta", has_pairs.then(|| format!("{:?}", figures.pairs))),
        ("Conf", conditions),
        ("Book", Some(book)),
    ];
    let line = |(name, value): (&str, Option<String>)| {
        Some(format!("{name:5} | {}", value?.replace(char::is_control, " ")))
    };
    Vec::from_iter(rows.into_iter().filter_map(line)).join("\n")
}

/// A player's limits, and an engine's threads and hash: `10+0.1 Threads=1 Hash=16MB`.
fn conditions(player: &PlayerSummary) -> String {
    let settings = &player.settings;
    let option = |name: &str| {
        let set = settings.options.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        set.map(|(_, value)| value.to_string())
    };
    let words = [
        settings.tc.clone(),
        settings.movetime.map(|time| format!("MT={time}ms")),
        player.nodes.map(|nodes| format!("N={nodes}")),
        settings.depth.map(|depth| format!("D={depth}")),
        option("Threads").map(|threads| format!("Threads={threads}")),
        (option("Hash").map(|size| format!("Hash={size}MB")))
            .or(settings.has_hash.then(|| "Hash=default".to_owned())),
    ];
    let words = Vec::from_iter(words.into_iter().flatten());
    if words.is_empty() { "no limit".to_owned() } else { words.join(" ") }
}
