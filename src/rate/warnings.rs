//! Warnings about a ranking.

use std::collections::HashMap;

use super::ranking::Player;
use super::results_table::{LeftOut, ResultsTable};
use crate::analysis::Warning;
use crate::option::{ANCHOR, LEVELS};
use crate::stats::ratings::Rating;
use crate::text::number::counted;

pub fn left_out(table: &ResultsTable) -> impl Iterator<Item = Warning> {
    let reasons = [
        (
            LeftOut::Repeated,
            "repeated-games",
            "with `counted` false. A run folder of format 1 marks some games that should count, so \
             rate such a file together with its manifest.json, by giving the folder",
        ),
        (LeftOut::Helped, "helped-games", "in which the person had a hint or took a move back"),
        (LeftOut::Unfinished, "unfinished-games", "without a result"),
        (LeftOut::Unnamed, "unnamed-players", "with a player whose name is empty or `?`"),
        (LeftOut::AgainstItself, "self-play", "with the same name on both sides"),
        (
            LeftOut::Commented,
            "commented-games",
            "after a `#`; if a name starts with `#`, put it in quotes",
        ),
    ];
    reasons.into_iter().filter_map(|(why, code, reason)| {
        let games = table.left_out[why as usize];
        let message = format!("Left out {} {reason}.", counted(games, "game"));
        (games > 0).then_some(Warning { code, message })
    })
}

pub fn disconnected(ratings: &[Rating]) -> Option<Warning> {
    let groups = ratings.iter().map(|rating| rating.group).max().filter(|&groups| groups > 1)?;
    let message = format!(
        "The players fall into {groups} groups that no games connect, so each group is rated \
         separately. Add games between the groups, or an {ANCHOR} in each."
    );
    Some(Warning { code: "disconnected", message })
}

/// Warns if many players with few games each were rated by the plain fit, which is biased then.
pub fn few_games(players: &[Player]) -> Option<Warning> {
    let has_few = |it: &&Player| it.results.games < 10 && !it.rating.is_person;
    let count = players.iter().filter(has_few).count();
    (count >= 100 && 2 * count > players.len()).then(|| Warning {
        code: "few-games",
        message: format!(
            "Most players have under 10 games, so the gaps between the ratings are likely too small. \
             If a few of the players are levels that the others met, name them with {LEVELS}."
        ),
    })
}

/// Warns of the first two names that are so similar that they may belong to one player.
pub fn similar_names(names: &[&str], order: &[usize]) -> Option<Warning> {
    let mut seen = HashMap::new();
    order.iter().map(|&player| names[player]).find_map(|name| {
        let other = seen.insert(comparison_key(name), name)?;
        let message = format!(
            "`{other}` and `{name}` differ only in case, width, spaces or a final full stop, and \
             are rated as two players. If they are the same player, use one spelling."
        );
        Some(Warning { code: "similar-names", message })
    })
}

fn comparison_key(name: &str) -> String {
    let narrow = |c| match c {
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        _ => c,
    };
    let letters = name.trim_end_matches('.').chars().filter(|c| !c.is_whitespace());
    letters.map(narrow).flat_map(char::to_lowercase).collect()
}
