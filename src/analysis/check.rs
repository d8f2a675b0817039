//! The warnings and advice that apply only to a check, which is an SPRT of a candidate against a
//! baseline.

use super::faults::after_failures;
use super::summary::PairingSummary;
use super::tally::Tally;
use super::warnings::Warning;
use crate::option::{MAX_GAMES, SAME_PLAYERS};
use crate::spec::{PlayerSpec, RunSpec};
use crate::stats::{Figures, Verdict};
use crate::text::number::{counted, grouped, percent, round_up};

/// Warns if a check seems to compare the wrong players.
pub fn before_any_game(spec: &RunSpec) -> Vec<Warning> {
    let same = listed(sides(spec).filter(|[a, b]| is_same(a, b)).map(|[a, _]| &a.name));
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
    let swapped = sides(spec).find(is_swapped).map(|[a, b]| Warning {
        code: "sides-swapped",
        message: format!(
            "The first engine, `{}`, is the candidate, and the second, `{}`, is the baseline. \
             Their names suggest that they are swapped. If so, a regression would pass the check.",
            a.name, b.name,
        ),
    });
    same.into_iter().chain(swapped).collect()
}

/// Each candidate with its baseline.
fn sides(spec: &RunSpec) -> impl Iterator<Item = [&PlayerSpec; 2]> {
    spec.pairings.iter().map(|pairing| pairing.seated(0).map(|at| &spec.players[at]))
}

/// Whether two players are the same, ignoring their names and the file names of their programs.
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

/// Warns of candidates that are configured differently from their baselines but played the same
/// moves. Those with the same configuration get `same-player` instead.
pub fn identical(spec: &RunSpec, steps: &[PairingSummary]) -> Option<Warning> {
    let differing = steps.iter().zip(sides(spec)).filter(|(_, [a, b])| !is_same(a, b));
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
pub fn advice(
    spec: &RunSpec,
    index: usize,
    verdict: Verdict,
    tally: &Tally,
    figures: &Figures,
) -> Option<String> {
    let [a, b] = spec.names(index);
    let scored = format!("`{a}` scored {} against `{b}`", percent(figures.score));
    let (llr, (_, to_pass)) = tally.llr()?;
    Some(match verdict {
        Verdict::Pass => return None,
        Verdict::Fail => format!(
            "{scored} in {}. To look at a game, use `rungs replay` on the run's folder.",
            counted(figures.games, "game"),
        ),
        Verdict::Inconclusive if llr >= to_pass && tally.faults.b.forfeits > 0 => format!(
            "{scored}, which passes only with the games that the baseline forfeited. {}",
            after_failures(),
        ),
        Verdict::Inconclusive => match tally.games_to_come() {
            Some(more) => format!(
                "{scored}, which is not enough evidence yet. About {} more games should decide: \
                 run again with `{MAX_GAMES} {}`. {}",
                grouped(round_up(more)),
                round_up(tally.games_played() + 2 * more).next_multiple_of(tally.games_per_pair),
                what_is_kept(spec, index),
            ),
            None => format!(
                "{scored}, and no number of games would decide. Move elo0 and elo1 further apart."
            ),
        },
    })
}

/// What becomes of a pairing's games if its cap is raised.
pub fn what_is_kept(spec: &RunSpec, index: usize) -> String {
    if spec.is_verifiable(index) {
        return "The games so far are kept.".to_owned();
    }
    format!(
        "The games so far are kept. No replay can show that the players are the same, so if they \
         are, add {SAME_PLAYERS}: only then do those games count towards a pass."
    )
}
