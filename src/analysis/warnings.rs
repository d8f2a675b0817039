//! Reasons to doubt a figure, each with what to do about it.

use serde::{Deserialize, Deserializer, Serialize};

use super::advice;
use super::check;
use super::faults::{FaultTotals, after_failures};
use super::judge::End;
use super::repeats::Variety;
use super::rulings;
use super::summary::PairingSummary;
use super::tally::Tally;
use crate::option::{FRESH, SAME_PLAYERS};
use crate::spec::{Openings, Order, RunSpec};
use crate::stats::bar::{RESOLUTION, Rule};
use crate::stats::stopping_rule::StoppingRule;
use crate::text::number::{chosen_percent, counted, grouped};

pub const UNFINISHED: &str = "unfinished";
pub const TOO_MANY_FORFEITS: &str = "too-many-forfeits";

/// A reason to doubt a figure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// A stable identifier for scripts, such as `repeated-games`.
    pub code: &'static str,
    /// The cause, and what to do about it.
    pub message: String,
}

impl<'de> Deserialize<'de> for Warning {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Stored {
            code: String,
            message: String,
        }
        // Only a stored gate's few warnings are ever read, so leaking their codes costs nothing.
        let stored = Stored::deserialize(from)?;
        Ok(Self { code: stored.code.leak(), message: stored.message })
    }
}

/// The warnings that depend only on the run's spec.
pub fn before_any_game(spec: &RunSpec) -> Vec<Warning> {
    let mut warnings = match spec.stopping_rule {
        Some(StoppingRule::Sprt(_)) => check::before_any_game(spec),
        Some(StoppingRule::Bar(_)) | None => Vec::new(),
    };
    warnings.extend(small_book(spec));
    if let Openings::Book { order: Order::Sequential, .. } = spec.openings
        && spec.is_judged()
    {
        let message = "The book is read in order, so the verdict is about its first openings. If it \
                       is sorted, they are not a representative sample. Use `order = \"random\"`.";
        warnings.push(Warning { code: "book-in-order", message: message.to_owned() });
    }
    let mut players = spec.players.iter().enumerate();
    if let Some((player, why)) = players.find_map(|(at, p)| Some((p, spec.nondeterminism(at)?))) {
        let message = format!(
            "This run is not replayable, since `{}` {why}. Another run may give different \
             results, and resuming cannot verify this player's stored games.",
            player.name,
        );
        warnings.push(Warning { code: "not-replayable", message });
    }
    if spec.engines_vary && (0..spec.pairings.len()).all(|pairing| spec.is_replayable(pairing)) {
        let message = "An engine does not repeat itself: the same game, played twice, had different \
                       moves. The verdict is still sound, but another run may give other games, and \
                       resuming cannot verify the stored ones. `rungs doctor` shows which engine \
                       varies.";
        warnings.push(Warning { code: "not-replayable", message: message.to_owned() });
    }
    if spec.driver_varies && spec.is_replayable(0) {
        let message = "Given the same seeds again, the driver played different games. So the same \
                       command may give different results next time, this run will not replay, and \
                       resuming cannot verify it. Derive all randomness from `opening_seed` and \
                       each seat's `seed`, or set `replayable = false` on the driver. `rungs doctor` \
                       shows where the games differ.";
        warnings.push(Warning { code: "driver-varies", message: message.to_owned() });
    }
    if spec.seating().is_one_sided() {
        let message = "In this run the first player of each pairing always sat alone among copies of \
                       the second, and losers who tied count as level. So being the odd one out \
                       counts as strength, and gaps are too small if only a winner was named. \
                       Playing it again measures each player both alone and in the majority.";
        warnings.push(Warning { code: "seated-alone", message: message.to_owned() });
    }
    if let Some(StoppingRule::Bar(bar)) = spec.stopping_rule
        && let Rule::Sequential { min_games, .. } = bar.rule
        && spec.max_games < min_games
    {
        let message = format!(
            "`max_games` is {} and `min_games` is {min_games}, so no step can be judged. Raise \
             `max_games`.",
            spec.max_games,
        );
        warnings.push(Warning { code: "cap-below-minimum", message });
    }
    warnings
}

/// Warns if the book has fewer openings than the most pairs that a pairing may play.
pub fn small_book(spec: &RunSpec) -> Option<Warning> {
    let Openings::Book { count, .. } = spec.openings else { return None };
    (count < spec.max_games / spec.games_per_pair()).then(|| few_openings(count))
}

/// Warns if the book is long enough only because it lists the same openings many times.
fn book_of_duplicates(tallies: &[Tally]) -> Option<Warning> {
    let if_reused =
        |tally: &Tally| tally.openings.count().filter(|&n| n > 0 && 2 * n <= tally.played);
    tallies.iter().filter_map(if_reused).max().map(few_openings)
}

fn few_openings(count: u64) -> Warning {
    let message = format!(
        "The games start from only {} of a book, so the result is about those openings and not \
         about the game as a whole. Use a larger book, or no book.",
        counted(count, "opening"),
    );
    Warning { code: "small-book", message }
}

pub fn all(spec: &RunSpec, tallies: &[Tally], steps: &[PairingSummary]) -> Vec<Warning> {
    let mut warnings = before_any_game(spec);
    warnings.extend(book_of_duplicates(tallies).filter(|_| small_book(spec).is_none()));
    if spec.has_unchecked_games {
        warnings.push(unchecked_games(tallies));
    }
    for (index, (step, tally)) in steps.iter().zip(tallies).enumerate() {
        let found = [
            faults(spec, step, tally),
            repeated_games(spec, step),
            few_distinct_games([&step.a, &step.b], &tally.variety),
            identical_players(spec, index, tally).filter(|_| step.identical.is_none()),
            bounds_straddle_bar(spec, step),
        ];
        warnings.extend(found.into_iter().flatten());
    }
    warnings.extend(check::identical(spec, steps));
    warnings.extend((0..spec.players.len()).filter_map(|at| off_budget(spec, tallies, at)));
    warnings.extend(rulings::warnings(spec, tallies));
    if tallies.iter().any(|tally| tally.without_moves > 0) {
        let message = "The driver gave no `moves` for some games, so nothing shows that they differ \
                       from each other. Report the moves, or make sure that each `opening_seed` \
                       gives a different game.";
        warnings.push(Warning { code: "repeats-unchecked", message: message.to_owned() });
    }
    if tallies.iter().any(|tally| tally.end.is_none()) {
        warnings.push(unfinished());
    }
    warnings
}

fn unchecked_games(tallies: &[Tally]) -> Warning {
    let consequence = if tallies.iter().any(Tally::has_unverified_pairs) {
        format!(
            "So a pass must also hold on the games played since. If no player has changed, \
             {SAME_PLAYERS} lets all games count."
        )
    } else {
        format!(
            "If a player may have changed in a file that the run's hash does not cover, play again \
             with {FRESH}."
        )
    };
    let message = format!(
        "This run was resumed or merged, and its stored games are unchecked: they could not be \
         replayed to show that the players are still the same. {consequence}"
    );
    Warning { code: "stored-games-unchecked", message }
}

pub fn unfinished() -> Warning {
    let message = "The run is not finished. Run the same command again to resume it.";
    Warning { code: UNFINISHED, message: message.to_owned() }
}

fn repeated_games(spec: &RunSpec, step: &PairingSummary) -> Option<Warning> {
    (step.repeated_games > 0).then(|| Warning {
        code: "repeated-games",
        message: format!(
            "{} of `{}` against `{}` repeated the opening of earlier ones. Both players are \
             deterministic, so those games do not count. {}",
            counted(step.repeated_games, "game"),
            step.a,
            step.b,
            advice::more_openings(spec),
        ),
    })
}

/// Warns if most games between two players are repeats of a few.
pub fn few_distinct_games([a, b]: [&str; 2], variety: &Variety) -> Option<Warning> {
    let message = format!(
        "`{a}` and `{b}` played only {}, over and over. All count, but the result is about those \
         few games. More openings would test the players more widely.",
        counted(variety.distinct_if_few()?, "distinct game"),
    );
    Some(Warning { code: "few-distinct-games", message })
}

/// Warns if a verdict of the observed rule could easily be reversed by another seed.
fn bounds_straddle_bar(spec: &RunSpec, step: &PairingSummary) -> Option<Warning> {
    let Some(StoppingRule::Bar(bar)) = spec.stopping_rule else { return None };
    let (verdict, figures) = (step.verdict.filter(|_| bar.is_observed())?, &step.figures);
    let mut limits = [bar.score].into_iter().chain(bar.max_score);
    let limit = limits.find(|&limit| figures.lower < limit && limit < figures.upper)?;
    let advice = if (figures.score - limit).abs() <= RESOLUTION {
        "The score is within half a percentage point of that limit, too close for any number of \
         games to decide."
    } else {
        "Play more games, or use the sequential rule."
    };
    let message = format!(
        "The true score of `{}` against `{}` may be anywhere from {}, on either side of {}, \
         so its {verdict} may be luck. {advice}",
        step.a,
        step.b,
        figures.range(),
        chosen_percent(limit),
    );
    Some(Warning { code: "bounds-straddle-bar", message })
}

fn faults(spec: &RunSpec, step: &PairingSummary, tally: &Tally) -> Option<Warning> {
    let total = tally.faults.total();
    let kinds = [
        (total.forfeits, "forfeits", " A forfeit counts as a loss."),
        (total.restarts, "restarted", " A restart is a crash or a hang that did not recur."),
        (total.overruns, "overruns", " An overrun is a move that took more time than was left."),
    ];
    let present = kinds.iter().filter(|kind| kind.0 > 0);
    let mut code = present.clone().next()?.1;
    let mut message = format!(
        "In {} of `{}` against `{}`, {}.",
        counted(tally.games_played(), "game"),
        step.a,
        step.b,
        FaultTotals::from_iter(tally.faults.by_party([&step.a, &step.b])).in_words(),
    );
    message.extend(present.map(|kind| kind.2));
    if let (Some(End::TooManyForfeits), Some(stopping_rule)) = (tally.end, spec.stopping_rule) {
        code = TOO_MANY_FORFEITS;
        message += &format!(
            " That is over the limit of {} that `max_forfeits` sets on each side's forfeits and \
             restarts together, so there is no verdict.",
            chosen_percent(stopping_rule.forfeit_limit()),
        );
    }
    if total.failures() > 0 {
        message += " The transcripts are in the run's folder `forfeits`. ";
        message += &after_failures();
    }
    Some(Warning { code, message })
}

/// Warns if two players made identical moves in every pair.
fn identical_players(spec: &RunSpec, index: usize, tally: &Tally) -> Option<Warning> {
    let has_variety =
        tally.games() >= 4 && !tally.variety.is_insufficient() && tally.forfeits() == 0;
    if !tally.is_mirrored() || !has_variety {
        return None;
    }
    let [a, b] = spec.pairings[index].seated(0).map(|at| &spec.players[at]);
    let has_one_budget = a.strength.limits == b.strength.limits;
    let code = if has_one_budget { "identical-players" } else { "budget-ignored" };
    let advice = if spec.driver.is_some() && a.strength != b.strength {
        "`rungs doctor` tests whether the driver applies `nodes`, `depth` and `random_moves`."
    } else if has_one_budget {
        "If they should differ, check their settings."
    } else if a.engine().is_some() {
        "Their limits make no difference; `rungs doctor` finds the smallest limit that has an \
         effect."
    } else {
        "Their limits make no difference; try some that are further apart."
    };
    let message =
        format!("`{}` and `{}` played identically in every pair. {advice}", a.name, b.name);
    Some(Warning { code, message })
}

/// Warns if a player uses none of its node budget, or more than twice the budget.
fn off_budget(spec: &RunSpec, tallies: &[Tally], index: usize) -> Option<Warning> {
    let player = &spec.players[index];
    let budget = player.strength.limits.nodes.filter(|_| player.strength.random_moves < 1.0)?;
    let pairings = spec.pairings.iter().zip(tallies);
    let efforts =
        pairings.flat_map(|(pairing, tally)| pairing.seated(0).into_iter().zip(&tally.effort));
    let (used, plies) = efforts
        .filter(|(at, _)| *at == index)
        .filter_map(|(_, effort)| Some((u128::from(effort.nodes?), u128::from(effort.plies))))
        .reduce(|sum, next| (sum.0 + next.0, sum.1 + next.1))?;
    // Each seat makes about as many plies as any other.
    let (spent, advice) = match spec.seating().seats() as u128 * used / plies.max(1) {
        _ if used == 0 => ("none".to_owned(), "Remove `nodes`, or use a player that searches."),
        mean if mean > 2 * u128::from(budget) => (
            format!("about {} a move", grouped(mean.try_into().unwrap_or(u64::MAX))),
            match player.engine() {
                Some(_) => {
                    "`rungs doctor` shows which budgets it honours. For weaker play, use \
                     `temperature` or `random_moves`."
                }
                None => "Have its search stop at the seat's `nodes`.",
            },
        ),
        _ => return None,
    };
    let message = format!(
        "`{}` has a budget of {} and used {spent}, so the budget does not set its strength. \
         {advice}",
        player.name,
        counted(budget, "node"),
    );
    Some(Warning { code: "budget-ignored", message })
}
