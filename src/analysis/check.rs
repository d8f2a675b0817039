//! What is said of a check alone: its warnings, and its advice.

use super::summary::{Figures, PairingSummary};
use super::tally::Tally;
use super::warnings::Warning;
use crate::spec::{PlayerSpec, RunSpec};
use crate::stats::bar::Finding;
use crate::text::number::{counted, grouped, percent, round_up};

/// The signs that a check does not compare what its user meant it to.
pub fn before_any_game(declared: &RunSpec) -> Vec<Warning> {
    let same = listed(sides(declared).filter(|[a, b]| is_same(a, b)).map(|[a, _]| &a.name));
    let same = same.map(|names| Warning {
        code: "same-player",
        message: format!(
            "The candidate and the baseline are the same program with the same settings, so the \
             check compares it with itself: {names}. That is right if nothing has changed; \
             otherwise the baseline is not the one you meant."
        ),
    });
    let is_one_of = |player: &PlayerSpec, words: &[&str]| {
        let first = player.name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        words.contains(&&*first.to_lowercase())
    };
    let is_swapped = |[a, b]: &[&PlayerSpec; 2]| {
        let (old, new) =
            (["base", "baseline", "old", "main", "master"], ["candidate", "new", "dev"]);
        is_one_of(a, &old) && !is_one_of(b, &old) || is_one_of(b, &new) && !is_one_of(a, &new)
    };
    let swapped = sides(declared).find(is_swapped).map(|[a, b]| Warning {
        code: "sides-swapped",
        message: format!(
            "The first engine, `{}`, is the candidate, and the second, `{}`, is the baseline. \
             Their names suggest the reverse, in which a regression would pass.",
            a.name, b.name,
        ),
    });
    same.into_iter().chain(swapped).collect()
}

/// Each candidate with its baseline.
fn sides(declared: &RunSpec) -> impl Iterator<Item = [&PlayerSpec; 2]> {
    declared.pairings.iter().map(|pairing| pairing.seated(0).map(|at| &declared.players[at]))
}

/// Whether two players differ at most in their names, and in those of their programs' files.
fn is_same(a: &PlayerSpec, b: &PlayerSpec) -> bool {
    let [a, b] = [a, b].map(|player| {
        let mut player = PlayerSpec { name: String::new(), ..player.clone() };
        if let Some(program) = player.engine_mut().map(|engine| &mut engine.program) {
            let digests = std::mem::take(&mut program.digests);
            let content = |name: &mut String| *name = digests.get(name).unwrap_or(name).clone();
            program.args.iter_mut().chain([&mut program.cmd]).for_each(content);
            program.digests = digests.into_values().map(|digest| (digest, String::new())).collect();
        }
        player
    });
    a == b
}

/// Candidates that differ from their baselines, to no effect. `same-player` names those that do not.
pub fn identical(declared: &RunSpec, steps: &[PairingSummary]) -> Option<Warning> {
    let differing = steps.iter().zip(sides(declared)).filter(|(_, [a, b])| !is_same(a, b));
    let names = listed(differing.filter(|(s, _)| s.identical == Some(true)).map(|(s, _)| &s.a))?;
    let message = format!(
        "The candidate and the baseline played identically in every pair: {names}. If the change \
         should alter a move, check that the baseline's program, options and limits take effect."
    );
    Some(Warning { code: "identical-players", message })
}

fn listed<'a>(names: impl Iterator<Item = &'a String>) -> Option<String> {
    let names: Vec<String> = names.map(|name| format!("`{name}`")).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// What to do about a check that did not pass.
pub fn advice([a, b]: [&str; 2], tally: &Tally, figures: &Figures) -> Option<String> {
    let scored = format!("`{a}` scored {} against `{b}`", percent(figures.score));
    let (llr, (_, to_pass)) = tally.llr()?;
    Some(match tally.finding()? {
        Finding::Clears => return None,
        Finding::TooFlat | Finding::TooSteep => format!(
            "{scored} in {}. `rungs replay` on the run's folder shows any of them.",
            counted(figures.games, "game"),
        ),
        Finding::Undecided if llr >= to_pass => format!(
            "{scored}, which passes only with the games that the baseline forfeited. Cure its \
             forfeits, and run again with --retry-forfeits."
        ),
        Finding::Undecided => match tally.games_to_come() {
            Some(more) => format!(
                "{scored}, which is not yet proof either way. About {} more games should decide: \
                 run again with `--max-games {}`. The games so far are kept.",
                grouped(round_up(more)),
                round_up(2 * tally.played + 2 * more).next_multiple_of(2),
            ),
            None => format!("{scored}, and no run can decide. Move elo0 and elo1 further apart."),
        },
    })
}
