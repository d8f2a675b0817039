//! Warnings about the levels' ratings for people.

use super::fit::{Confounding, Population};
use super::games::PeopleGames;
use crate::analysis::Warning;
use crate::rate::{GameLog, LeftOut};
use crate::text::number::counted;

/// How to collect games that tell skill from level.
pub const HOW_TO_COLLECT: &str = "give people their levels at random, or one up after a win and one \
                                  down after a loss, and keep the games in the order of play";

/// Why the games cannot tell skill from level, as a clause.
pub fn cause(confounding: Confounding) -> &'static str {
    match confounding {
        Confounding::FewMovers => "hardly anyone played more than one level",
        Confounding::ChosenLevels => {
            "people seem to choose the levels that suit them, or their games are out of order"
        }
    }
}

/// The warnings that go with any fit of people's games.
pub fn of_fit(log: &GameLog, games: &PeopleGames, population: &Population) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for shared in &games.shared_names {
        let message = format!(
            "`{}` has so many of the games that it is taken for a name that many people share. Its {} \
             are left out of the levels' ratings.",
            log.players.name(shared.number),
            counted(shared.finished_games, "game"),
        );
        warnings.push(Warning { code: "shared-name", message });
    }
    if games.recovered > 0 {
        let message = format!(
            "The result of {} is missing, and was taken from whether the person then moved up or down.",
            counted(games.recovered, "game"),
        );
        warnings.push(Warning { code: "recovered-results", message });
    }
    if games.unfinished() > 0 {
        let message = format!(
            "People left {} unfinished. They often quit a game that they are losing, so the fit counts \
             {:.0}% of those as lost, and the intervals allow for the other shares that fit the games.",
            counted(games.unfinished(), "game"),
            100.0 * population.lost_share_of_unfinished,
        );
        warnings.push(Warning { code: LeftOut::Unfinished.code(), message });
    }
    if let Some(confounding) = population.confounding {
        let message = format!(
            "The games cannot tell people's skill from the levels' strength, because {}. The \
             intervals are widened for that. To rate the levels, {HOW_TO_COLLECT}.",
            cause(confounding),
        );
        warnings.push(Warning { code: "confounded", message });
    }
    warnings
}

/// The names of some `levels`, each in backticks.
pub fn listed(names: &[String], levels: &[usize]) -> String {
    let quoted: Vec<String> = levels.iter().map(|&level| format!("`{}`", names[level])).collect();
    quoted.join(", ")
}

/// The warnings about the levels of these `names`. Those that are `vague` have very wide intervals.
pub fn of_named_levels(names: &[String], games: &PeopleGames, vague: &[usize]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if games.other_games > 0 {
        let message = format!(
            "Left out {} in which neither player is a level. Check the levels' spelling.",
            counted(games.other_games, "game")
        );
        warnings.push(Warning { code: "other-games", message });
    }
    let unplayed: Vec<usize> =
        (0..names.len()).filter(|&level| games.totals[level].finished() == 0).collect();
    if !unplayed.is_empty() {
        let message = format!("No person has played {}.", listed(names, &unplayed));
        warnings.push(Warning { code: "unplayed-levels", message });
    }
    let apart = games.levels_apart();
    if !apart.is_empty() {
        let message = format!(
            "Nobody who played {} played another level, so a hard level cannot be told from weak \
             people there.",
            listed(names, &apart)
        );
        warnings.push(Warning { code: "levels-apart", message });
    }
    if !vague.is_empty() {
        let message = format!(
            "The games say little about {}. That takes more people, or more games from each.",
            listed(names, vague)
        );
        warnings.push(Warning { code: "few-games", message });
    }
    warnings
}
