//! The result to paste into a pull request, in the layout that OpenBench has made usual.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::analysis::{FaultTotals, PairingSummary, PlayerSummary, Summary};
use crate::spec::{BuiltCommit, Commits};
use crate::stats::elo::rounded;
use crate::stats::lock::Lock;
use crate::text::number::counted;

/// The fields of a player's settings that the row `Conf` shows, and the one that holds its options.
const SHOWN_ELSEWHERE: [&str; 4] = ["depth", "movetime", "tc", "options"];

/// A block for each pairing of a check, or for a match of two players. A lock of two commits has one
/// for all its levels.
pub fn all(summary: &Summary) -> Vec<String> {
    if let Some(lock) = summary.stopping_rule.and_then(|rule| rule.lock()) {
        return summary.commits.iter().map(|_| lock_block(summary, lock)).collect();
    }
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
    rows.extend(commit_rows(summary));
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
    rows.extend(differences(summary, pairing).map(|differences| row("Diff", &differences)));
    rows.push(row("Book", &book(summary)));
    let faults = pairing.faults.by_party([a, b]).collect();
    rows.extend(closing_rows(summary, &faults, &[pairing]));
    rows.join("\n")
}

fn lock_block(summary: &Summary, lock: Lock) -> String {
    let mut rows = vec![row("Lock", &format!("within {} Elo", lock.within))];
    rows.extend(commit_rows(summary));
    for level in &summary.pairings {
        let Some(change) = level.lock else { continue };
        let verdict = level.verdict.map_or("no verdict".to_owned(), |verdict| verdict.to_string());
        let games = counted(level.figures.games, "game");
        let range = change.range();
        rows.push(row("Level", &format!("{}: {verdict}, {range} Elo in {games}", level.a)));

        let [new, old] = players(summary, level).map(|player| player.map(conditions));
        let limits = new.zip(old).filter(|(new, old)| new != old);
        rows.extend(limits.map(|(new, old)| row("Conf", &format!("{new} vs {old}"))));
        rows.extend(differences(summary, level).map(|differences| row("Diff", &differences)));
    }
    rows.push(row("Book", &book(summary)));
    let levels: Vec<&PairingSummary> = summary.pairings.iter().collect();
    rows.extend(closing_rows(summary, &summary.faults(), &levels));
    rows.join("\n")
}

fn commit_rows(summary: &Summary) -> Vec<String> {
    let Some(Commits { head, base, build }) = &summary.commits else { return Vec::new() };
    let mut rows = vec![row("Head", &describe_commit(head)), row("Base", &describe_commit(base))];
    rows.extend(build.iter().map(|command| row("Build", command)));
    rows
}

fn describe_commit(commit: &BuiltCommit) -> String {
    let origin = match &commit.name {
        Some(name) if commit.is_branch_point => format!("branch point with {name}"),
        Some(name) => name.clone(),
        None if commit.changed_files == 0 => "working tree".to_owned(),
        None => format!("working tree, with {}", counted(commit.changed_files, "changed file")),
    };
    format!("{:.10} ({origin:.60}) {:.72}", commit.id, commit.subject)
}

/// The seed, the speed, and the `faults` that the players of these `pairings` had.
fn closing_rows(
    summary: &Summary,
    faults: &FaultTotals,
    pairings: &[&PairingSummary],
) -> Vec<String> {
    let mut rows = vec![row("Seed", &summary.seed.to_string())];
    let unmeasured = || summary.commits.as_ref().map(|_| "not measured".to_owned());
    rows.extend(speed(summary).or_else(unmeasured).map(|speed| row("Speed", &speed)));
    if !faults.0.is_empty() {
        rows.push(row("Fault", &faults.in_words().replace('`', "")));
    }
    for pairing in pairings {
        let Some(fault) = &pairing.recurring_fault else { continue };
        rows.push(row(
            "Fault",
            &format!("{} {}, and again in its replay", pairing.a, fault.in_words()),
        ));
    }
    rows
}

/// The candidate's CPU time over the baseline's, if it was measured.
fn speed(summary: &Summary) -> Option<String> {
    let gate = summary.gates.results.iter().find(|gate| gate.name == "speed")?;
    let figure = |name: &str| gate.figures[name].as_f64();
    if !gate.figures["unseen_work"].is_null() {
        return None;
    }
    let is_scaled = summary.stopping_rule?.sprt().is_some_and(|sprt| sprt.equal_time.is_some());
    let outcome =
        if is_scaled { "nodes scaled to equal time".to_owned() } else { gate.verdict.to_string() };
    let [ratio, lower, upper] = [figure("ratio")?, figure("lower")?, figure("upper")?];
    Some(format!("{ratio:.3}x the CPU time ({lower:.3}, {upper:.3}), {outcome}"))
}

fn players<'a>(summary: &'a Summary, pairing: &PairingSummary) -> [Option<&'a PlayerSummary>; 2] {
    [&pairing.a, &pairing.b].map(|name| summary.players.iter().find(|player| player.name == *name))
}

/// The options and the other settings in which the two players differ, as in `Hash=64 vs 16`.
fn differences(summary: &Summary, pairing: &PairingSummary) -> Option<String> {
    let [a, b] = players(summary, pairing);
    let [ours, theirs] = [a?, b?].map(|player| settings_in_words(summary, player));
    let mut found = Vec::new();
    for key in ours.keys().chain(theirs.keys()).collect::<BTreeSet<_>>() {
        let [own, other] = [&ours, &theirs].map(|of| of.get(key).map_or("default", String::as_str));
        if own != other {
            found.push(format!("{key}={own} vs {other}"));
        }
    }
    (!found.is_empty()).then(|| found.join("; "))
}

/// A player's settings by name. A path in a build is written from the top of its checkout, so that
/// the same file of two commits is no difference.
fn settings_in_words(summary: &Summary, player: &PlayerSummary) -> BTreeMap<String, String> {
    let settings = &player.settings;
    let mut values: BTreeMap<String, Value> = settings.options.clone();
    for (key, value) in json!(settings).as_object().into_iter().flatten() {
        if !SHOWN_ELSEWHERE.contains(&key.as_str()) {
            values.insert(key.clone(), value.clone());
        }
    }
    if let Some(share) = player.random_moves {
        values.insert("random_moves".to_owned(), share.into());
    }
    if !settings.args.is_empty() {
        values.insert("args".to_owned(), settings.args.join(" ").into());
    }

    let in_words = |value: Value| {
        let mut text = value.as_str().map_or_else(|| value.to_string(), String::from);
        for commit in summary.commits.iter().flat_map(|commits| [&commits.head, &commits.base]) {
            text = text.replace(&commit.checkout, ".");
        }
        text
    };
    values.into_iter().map(|(key, value)| (key, in_words(value))).collect()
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
    let [of_a, of_b] = players(summary, pairing).map(|player| player.map(conditions));
    let of_a = of_a?;
    match of_b {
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
