//! The warnings and advice that apply only to a check, which is a test of a candidate against a
//! baseline.

use super::draws;
use super::faults::advice_after_failures;
use super::pairing_summary::PairingSummary;
use super::tally::Tally;
use super::warning::Warning;
use crate::option::{FRESH, MAX_GAMES, SAME_PLAYERS, SPEED_TIME};
use crate::spec::{PlayerSpec, RunSpec};
use crate::stats::{Figures, Verdict};
use crate::text::number::{counted, grouped, percent, round_up};

/// Words that start the usual names of a baseline.
const BASELINE_WORDS: [&str; 5] = ["base", "baseline", "old", "main", "master"];

/// Words that start the usual names of a candidate.
const CANDIDATE_WORDS: [&str; 3] = ["candidate", "new", "dev"];

/// The players of one pairing of a check.
struct Sides<'a> {
    candidate: &'a PlayerSpec,
    baseline: &'a PlayerSpec,
}

impl Sides<'_> {
    /// Whether the players are the same, apart from their names and those of their files.
    fn are_the_same(&self) -> bool {
        without_names(self.candidate) == without_names(self.baseline)
    }

    /// Whether only the candidate is named like a baseline, or only the baseline like a candidate.
    fn seem_swapped(&self) -> bool {
        let Self { candidate, baseline } = *self;
        let candidate_seems_older =
            is_named_as(candidate, &BASELINE_WORDS) && !is_named_as(baseline, &BASELINE_WORDS);
        let baseline_seems_newer =
            is_named_as(baseline, &CANDIDATE_WORDS) && !is_named_as(candidate, &CANDIDATE_WORDS);
        candidate_seems_older || baseline_seems_newer
    }
}

/// Each candidate with its baseline, in the order of the pairings.
fn all_sides(spec: &RunSpec) -> impl Iterator<Item = Sides<'_>> {
    spec.pairings.iter().map(|pairing| {
        let [candidate, baseline] = pairing.seated(0).map(|player| &spec.players[player]);
        Sides { candidate, baseline }
    })
}

/// Whether the first word of a player's name is one of these `words`, in any case.
fn is_named_as(player: &PlayerSpec, words: &[&str]) -> bool {
    let first_word = player.name.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    words.contains(&first_word.to_lowercase().as_str())
}

/// A copy of `player` with no name, in which the digest of each file stands for the file's name.
fn without_names(player: &PlayerSpec) -> PlayerSpec {
    let mut player = PlayerSpec { name: String::new(), ..player.clone() };
    if let Some(engine) = player.engine_mut() {
        let program = &mut engine.program;
        let digests = std::mem::take(&mut program.digests);
        for word in program.args.iter_mut().chain([&mut program.cmd]) {
            if let Some(digest) = digests.get(word.as_str()) {
                word.clone_from(digest);
            }
        }
        program.digests = digests.into_values().map(|digest| (digest, String::new())).collect();
    }
    player
}

/// Warns if a check seems to compare the wrong players.
pub fn before_any_game(spec: &RunSpec) -> Vec<Warning> {
    // A lock treats its two sides alike, so swapping them would change no verdict.
    let swapped = if spec.lock().is_some() { None } else { sides_swapped(spec) };
    [same_player(spec), swapped, super::lock::new_levels(spec)].into_iter().flatten().collect()
}

fn same_player(spec: &RunSpec) -> Option<Warning> {
    let same = all_sides(spec).filter(Sides::are_the_same);
    let names = quoted_list(same.map(|sides| &sides.candidate.name))?;
    let message = format!(
        "The candidate and the baseline are the same program with the same settings, so the check \
         compares it with itself: {names}. That is right if nothing has changed; otherwise the \
         baseline is not the one you meant."
    );
    Some(Warning { code: "same-player", message })
}

fn sides_swapped(spec: &RunSpec) -> Option<Warning> {
    let Sides { candidate, baseline } = all_sides(spec).find(Sides::seem_swapped)?;
    let message = format!(
        "The first engine, `{}`, is the candidate, and the second, `{}`, is the baseline. Their \
         names suggest that they are swapped. If so, a regression would pass the check.",
        candidate.name, baseline.name,
    );
    Some(Warning { code: "sides-swapped", message })
}

/// Warns of candidates that are configured differently from their baselines but played the same
/// moves. Those with the same configuration get `same-player` instead.
pub fn identical(spec: &RunSpec, steps: &[PairingSummary]) -> Option<Warning> {
    let mut candidates = Vec::new();
    for (step, sides) in steps.iter().zip(all_sides(spec)) {
        if step.identical == Some(true) && !sides.are_the_same() {
            candidates.push(&step.a);
        }
    }
    let names = quoted_list(candidates.into_iter())?;
    let which = if steps.len() > 1 { format!(": {names}") } else { String::new() };
    let message = format!(
        "The candidate and the baseline played identically in every pair{which}. If the change \
         should alter a move, check that the baseline's program, options and limits take effect."
    );
    Some(Warning { code: "identical-players", message })
}

/// The `names` in backticks, separated by commas, or `None` if there are none.
fn quoted_list<'a>(names: impl Iterator<Item = &'a String>) -> Option<String> {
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
    what_is_kept: &str,
) -> Option<String> {
    let [a, b] = spec.names(index);
    let scored = format!("`{a}` scored {} against `{b}`", percent(figures.score));
    let draws = draws::aside(tally);
    let (llr, (_, to_pass)) = tally.llr()?;
    let sprt = spec.sprt()?;
    Some(match verdict {
        Verdict::Pass => return None,
        Verdict::Inconclusive if sprt.equal_time.is_some_and(|time| !time.is_measured()) => {
            return None;
        }
        Verdict::Inconclusive if sprt.lacks_speed(&tally.scores) => format!(
            "{scored}, but their times are not equal enough for more games to decide. Run again \
             with {FRESH} and a larger {SPEED_TIME}. If the engine looks at its limit only every few \
             thousand nodes, give it more `nodes` too."
        ),
        Verdict::Fail => format!(
            "{scored} in {}{draws}. To look at a game, use `rungs replay` on the run's folder.",
            counted(figures.games, "game"),
        ),
        Verdict::Inconclusive if llr >= to_pass && tally.faults.b.forfeits > 0 => format!(
            "{scored}, which passes only with the games that the baseline forfeited. {}",
            advice_after_failures(),
        ),
        Verdict::Inconclusive => match tally.games_to_come() {
            Some(more) => format!(
                "{scored}{draws}, which is not enough evidence yet. About {} more games should \
                 decide: run again with `{MAX_GAMES} {}`. {what_is_kept}",
                grouped(round_up(more)),
                raised_cap(tally, more),
            ),
            None => format!(
                "{scored}{draws}, and no number of games would decide. Move elo0 and elo1 further \
                 apart."
            ),
        },
    })
}

/// The cap to recommend for a pairing that should need `more_games`. It leaves room for twice as
/// many, and is a whole number of pairs.
pub fn raised_cap(tally: &Tally, more_games: u64) -> u64 {
    round_up(tally.games_played() + 2 * more_games).next_multiple_of(tally.games_per_pair)
}

/// What becomes of a pairing's games if its cap is raised.
pub fn what_is_kept(can_be_verified: bool) -> String {
    if can_be_verified {
        return "The games so far are kept.".to_owned();
    }
    format!(
        "The games so far are kept. No replay can show that the players are the same, so if they \
         are, add {SAME_PLAYERS}: only then do those games count towards a verdict."
    )
}
