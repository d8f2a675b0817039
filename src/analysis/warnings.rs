//! Finds the reasons to doubt a figure, each with what to do about it.

use super::advice;
use super::check;
use super::doubts::Doubts;
use super::effort::Effort;
use super::faults::{FaultTotals, advice_after_failures};
use super::judge::End;
use super::pairing_summary::PairingSummary;
use super::repeats::Variety;
use super::rulings;
use super::tally::Tally;
use super::warning::Warning;
use crate::option::{FRESH, SAME_PLAYERS};
use crate::spec::{Openings, Order, RunSpec};
use crate::stats::bar::{RESOLUTION, Rule};
use crate::stats::stopping_rule::StoppingRule;
use crate::text::number::{chosen_percent, counted, grouped};

pub const UNFINISHED: &str = "unfinished";
pub const TOO_MANY_FORFEITS: &str = "too-many-forfeits";

/// The warnings that do not depend on the results of any game.
pub fn before_any_game(spec: &RunSpec, doubts: &Doubts) -> Vec<Warning> {
    let mut warnings = match spec.stopping_rule {
        Some(StoppingRule::Sprt(_) | StoppingRule::Lock(_)) => check::before_any_game(spec),
        Some(StoppingRule::Bar(_)) | None => Vec::new(),
    };
    let found = [
        small_book(spec),
        book_in_order(spec),
        nondeterministic_player(spec),
        engine_varies(spec, doubts),
        driver_varies(spec, doubts),
        seated_alone(spec),
        cap_below_minimum(spec),
    ];
    warnings.extend(found.into_iter().flatten());
    warnings
}

fn book_in_order(spec: &RunSpec) -> Option<Warning> {
    let is_in_order = matches!(spec.openings, Openings::Book { order: Order::Sequential, .. });
    if !is_in_order || !spec.is_judged() {
        return None;
    }
    let message = "The book is read in order, so the verdict is about its first openings. If it \
                   is sorted, they are not a representative sample. Use `order = \"random\"`.";
    Some(Warning { code: "book-in-order", message: message.to_owned() })
}

/// Warns of the first player whose settings keep it from repeating its games.
fn nondeterministic_player(spec: &RunSpec) -> Option<Warning> {
    for (index, player) in spec.players.iter().enumerate() {
        if let Some(why) = spec.nondeterminism(index) {
            let message = format!(
                "This run is not replayable, since `{}` {why}. Another run may give different \
                 results, and resuming cannot verify this player's stored games.",
                player.name,
            );
            return Some(Warning { code: "not-replayable", message });
        }
    }
    None
}

/// Warns if an engine was seen to vary, although every player's settings promise the same games.
fn engine_varies(spec: &RunSpec, doubts: &Doubts) -> Option<Warning> {
    let should_replay = |pairing| spec.is_replayable(pairing);
    if !doubts.engines_vary || !(0..spec.pairings.len()).all(should_replay) {
        return None;
    }
    let message = "An engine does not repeat itself: the same game, played again, had different \
                   moves. The verdict is still sound, but another run may give other games, and \
                   resuming cannot verify the stored ones. `rungs doctor` shows which engine \
                   varies.";
    Some(Warning { code: "not-replayable", message: message.to_owned() })
}

/// Warns if a driver was seen to vary, although it is declared to be replayable.
fn driver_varies(spec: &RunSpec, doubts: &Doubts) -> Option<Warning> {
    if !doubts.driver_varies || !spec.is_replayable(0) {
        return None;
    }
    let message = "Given the same seeds again, the driver played different games. So the same \
                   command may give different results next time, this run will not replay, and \
                   resuming cannot verify it. Derive all randomness from `opening_seed` and \
                   each seat's `seed`, or set `replayable = false` on the driver. `rungs doctor` \
                   shows where the games differ.";
    Some(Warning { code: "driver-varies", message: message.to_owned() })
}

/// Warns of a stored run at a table of three teams or more in which `a` never had the majority.
fn seated_alone(spec: &RunSpec) -> Option<Warning> {
    if !spec.seating().is_one_sided() {
        return None;
    }
    let message = "In this run the first player of each pairing always sat alone among copies of \
                   the second, and losers who tied count as level. So being the odd one out \
                   counts as strength, and gaps are too small if only a winner was named. \
                   Playing it again measures each player both alone and in the majority.";
    Some(Warning { code: "seated-alone", message: message.to_owned() })
}

fn cap_below_minimum(spec: &RunSpec) -> Option<Warning> {
    let Rule::Sequential { min_games, .. } = spec.stopping_rule?.bar()?.rule else { return None };
    if spec.max_games >= min_games {
        return None;
    }
    let message = format!(
        "`max_games` is {} and `min_games` is {min_games}, so no step can be judged. Raise \
         `max_games` under [bar].",
        spec.max_games,
    );
    Some(Warning { code: "cap-below-minimum", message })
}

/// Warns if the book has fewer openings than the most pairs that a pairing may play.
pub fn small_book(spec: &RunSpec) -> Option<Warning> {
    let Openings::Book { count, .. } = spec.openings else { return None };
    let max_pairs = spec.max_games / spec.games_per_pair();
    (count < max_pairs).then(|| few_openings(count))
}

/// Warns if the book is long enough only because it lists the same openings many times.
fn book_of_duplicates(tallies: &[Tally]) -> Option<Warning> {
    let openings_if_reused = |tally: &Tally| {
        let openings = tally.openings.count()?;
        (openings > 0 && 2 * openings <= tally.played).then_some(openings)
    };
    tallies.iter().filter_map(openings_if_reused).max().map(few_openings)
}

fn few_openings(count: u64) -> Warning {
    let message = format!(
        "The games start from only {} of a book, so the result is about those openings and not \
         about the game as a whole. Use a larger book, or no book.",
        counted(count, "opening"),
    );
    Warning { code: "small-book", message }
}

/// All the warnings about a run, in the order in which the reports show them.
pub fn all(
    spec: &RunSpec,
    doubts: &Doubts,
    tallies: &[Tally],
    steps: &[PairingSummary],
) -> Vec<Warning> {
    let mut warnings = before_any_game(spec, doubts);
    if small_book(spec).is_none()
        && let Some(warning) = book_of_duplicates(tallies)
    {
        warnings.push(warning);
    }
    if doubts.has_unchecked_games {
        warnings.push(unchecked_games(tallies));
    }

    for (index, (step, tally)) in steps.iter().zip(tallies).enumerate() {
        // A check has a warning of its own about identical play.
        let is_check = step.identical.is_some();
        let found = [
            faults(spec, step, tally),
            repeated_games(spec, step),
            few_distinct_games([&step.a, &step.b], &tally.variety),
            if is_check { None } else { identical_players(spec, index, tally) },
            bounds_straddle_bar(spec, step),
        ];
        warnings.extend(found.into_iter().flatten());
    }

    if let Some(warning) = check::identical(spec, steps) {
        warnings.push(warning);
    }
    warnings.extend((0..spec.players.len()).filter_map(|player| off_budget(spec, tallies, player)));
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
            "So a verdict must also hold on the games played since. If no player has changed, \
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
    if step.repeated_games == 0 {
        return None;
    }
    let message = format!(
        "{} of `{}` against `{}` repeated the opening of earlier ones. Both players are \
         deterministic, so those games do not count. {}",
        counted(step.repeated_games, "game"),
        step.a,
        step.b,
        advice::more_openings(spec),
    );
    Some(Warning { code: "repeated-games", message })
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
    let bar = spec.stopping_rule?.bar()?;
    if !bar.is_observed() {
        return None;
    }
    let verdict = step.verdict?;
    let figures = &step.figures;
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

/// Warns of a pairing's forfeits, restarts and overruns. The code names the gravest kind.
fn faults(spec: &RunSpec, step: &PairingSummary, tally: &Tally) -> Option<Warning> {
    let total = tally.faults.total();
    let mut code = if total.forfeits > 0 {
        "forfeits"
    } else if total.restarts > 0 {
        "restarted"
    } else if total.overruns > 0 {
        "overruns"
    } else {
        return None;
    };

    let by_party: FaultTotals = tally.faults.by_party([&step.a, &step.b]).collect();
    let mut message = format!(
        "In {} of `{}` against `{}`, {}.",
        counted(tally.games_played(), "game"),
        step.a,
        step.b,
        by_party.in_words(),
    );
    if total.forfeits > 0 {
        message += " A forfeit counts as a loss.";
    }
    if total.restarts > 0 {
        message += " A restart is a crash or a hang that cost no game.";
    }
    if total.overruns > 0 {
        message += " An overrun is a move that took more time than was left.";
    }

    if tally.end == Some(End::TooManyForfeits)
        && let Some(stopping_rule) = spec.stopping_rule
    {
        code = TOO_MANY_FORFEITS;
        message += &format!(
            " That is over the limit of {} that `max_forfeits` sets on each side's forfeits and \
             restarts together, so the games give no verdict.",
            chosen_percent(stopping_rule.forfeit_limit()),
        );
    }
    if total.failures() > 0 {
        message += " The transcripts are in the run's folder `forfeits`. ";
        message += &advice_after_failures();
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
    let [a, b] = spec.pairings[index].seated(0).map(|player| &spec.players[player]);
    let has_one_budget = a.strength.limits == b.strength.limits;
    let code = if has_one_budget { "identical-players" } else { "budget-ignored" };
    let advice = if spec.driver().is_some() && a.strength != b.strength {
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
    let budget = player.strength.limits.nodes?;
    let finishing_budget = player.strength.finish.map_or(0, |finish| finish.nodes);
    let searches = player.strength.random_moves < 1.0;
    if !searches {
        return None;
    }

    let efforts = efforts_with_nodes(spec, tallies, index);
    if efforts.is_empty() {
        return None;
    }
    let nodes: u128 = efforts.iter().filter_map(|effort| effort.nodes).map(u128::from).sum();
    let plies: u128 = efforts.iter().map(|effort| u128::from(effort.plies)).sum();
    // Each seat makes about as many plies as any other.
    let nodes_per_move = spec.seating().seats() as u128 * nodes / plies.max(1);
    if nodes > 0 && nodes_per_move <= 2 * u128::from(budget) + u128::from(finishing_budget) {
        return None;
    }

    let spent = if nodes == 0 {
        "none".to_owned()
    } else {
        format!("about {} a move", grouped(nodes_per_move.try_into().unwrap_or(u64::MAX)))
    };
    let advice = if nodes == 0 {
        "Remove `nodes`, or use a player that searches."
    } else if player.engine().is_some() && player.strength.has_softmax() {
        "It needs that many to score its moves. Give it more `nodes`, and for weaker play a higher \
         `temperature`."
    } else if player.engine().is_some() {
        "`rungs doctor` shows which budgets it honours. For weaker play, use `temperature` or \
         `random_moves`."
    } else {
        "Have its search stop at the seat's `nodes`."
    };
    let message = format!(
        "`{}` has a budget of {} and used {spent}, so the budget does not set its strength. \
         {advice}",
        player.name,
        counted(budget, "node"),
    );
    Some(Warning { code: "budget-ignored", message })
}

/// The effort of a `player` in each of its pairings in which it reported its nodes.
fn efforts_with_nodes<'a>(spec: &RunSpec, tallies: &'a [Tally], player: usize) -> Vec<&'a Effort> {
    let mut efforts = Vec::new();
    for (pairing, tally) in spec.pairings.iter().zip(tallies) {
        for (seated, effort) in pairing.seated(0).into_iter().zip(&tally.effort) {
            if seated == player && effort.nodes.is_some() {
                efforts.push(effort);
            }
        }
    }
    efforts
}
