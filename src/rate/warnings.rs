//! Warnings about the games that were read, and about their ranking.

use std::collections::HashMap;

use super::log::{GameLog, LeftOut};
use crate::analysis::Warning;
use crate::option::{ANCHOR, LEVELS};
use crate::stats::ratings::Rating;
use crate::text::number::counted;

/// A pairing with fewer games may repeat itself by chance.
const MIN_GAMES_FOR_VARIETY: usize = 10;

impl LeftOut {
    /// The code of the warning that counts such games.
    pub fn code(self) -> &'static str {
        match self {
            Self::NotCounted => "repeated-games",
            Self::Duplicate => "duplicate-games",
            Self::Helped => "helped-games",
            Self::Handicap => "handicap-games",
            Self::Unfinished => "unfinished-games",
            Self::Unnamed => "unnamed-players",
            Self::Guest => "guest-games",
            Self::AgainstItself => "self-play",
            Self::Commented => "commented-games",
        }
    }

    /// What follows "Left out 3 games".
    fn reason(self) -> &'static str {
        match self {
            Self::NotCounted => {
                "with `counted` false. A run folder of format 1 marks some games that should count, \
                 so rate such a file together with its manifest.json, by giving the folder"
            }
            Self::Duplicate => "that the files give more than once. Each counts once",
            Self::Helped => "in which the person had a hint or took a move back",
            Self::Handicap => "with a handicap, and no return game with the colours swapped",
            Self::Unfinished => "without a result",
            Self::Unnamed => "with a player whose name is empty or `?`",
            Self::Guest => "under a name that many people share, such as `Anonymous` or `Guest`",
            Self::AgainstItself => "with the same name on both sides",
            Self::Commented => "after a `#`; if a name starts with `#`, put it in quotes",
        }
    }
}

pub fn left_out(log: &GameLog) -> Vec<Warning> {
    let warning = |(why, &games): (&LeftOut, &u64)| Warning {
        code: why.code(),
        message: format!("Left out {} {}.", counted(games, "game"), why.reason()),
    };
    log.left_out.iter().map(warning).collect()
}

/// Warns of the largest pairing in which at least half of the games only repeat the moves of others.
pub fn few_distinct_games(log: &GameLog) -> Option<Warning> {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Played {
        /// The two players, the lower number first.
        pairing: [u32; 2],
        lower_starts: bool,
        moves: u32,
    }
    let mut games = Vec::new();
    for game in log.games().filter(|game| game.details.moves != 0) {
        let [first, second] = game.players;
        let pairing = [first.min(second), first.max(second)];
        games.push(Played { pairing, lower_starts: first < second, moves: game.details.moves });
    }
    games.sort_unstable();

    let distinct = |games: &[Played]| games.chunk_by(Played::eq).count();
    let repetitive: Vec<&[Played]> = games
        .chunk_by(|one, other| one.pairing == other.pairing)
        .filter(|games| games.len() >= MIN_GAMES_FOR_VARIETY && 2 * distinct(games) <= games.len())
        .collect();
    let largest = repetitive.iter().max_by_key(|games| games.len())?;
    let [a, b] = largest[0].pairing.map(|player| log.players.name(player));
    let mut message = format!(
        "`{a}` and `{b}` played only {}, over and over. All count, but the result is about those \
         few games.",
        counted(distinct(largest) as u64, "distinct game"),
    );
    if repetitive.len() > 1 {
        let others = counted(repetitive.len() as u64 - 1, "more pairing");
        message += &format!(" The same goes for {others}.");
    }
    Some(Warning { code: "few-distinct-games", message })
}

pub fn disconnected(ratings: &[Rating]) -> Option<Warning> {
    let groups = ratings.iter().map(|rating| rating.group).max().filter(|&groups| groups > 1)?;
    let message = format!(
        "The players fall into {groups} groups that no games connect, so each group is rated \
         separately. Add games between the groups, or an {ANCHOR} in each."
    );
    Some(Warning { code: "disconnected", message })
}

/// Warns if most of many `players` got the plain fit with under ten games each, which biases it.
pub fn few_games(with_few_games: usize, players: usize) -> Option<Warning> {
    (with_few_games >= 100 && 2 * with_few_games > players).then(|| Warning {
        code: "few-games",
        message: format!(
            "Most players have under 10 games, so the gaps between the ratings are likely too small. \
             If a few of the players are levels that the others met, name them with {LEVELS}."
        ),
    })
}

/// Warns of the first two names that are so similar that they may belong to one player.
pub fn similar_names<'a>(names: impl Iterator<Item = &'a str>) -> Option<Warning> {
    let mut seen = HashMap::new();
    for name in names {
        if let Some(other) = seen.insert(comparison_key(name), name) {
            let message = format!(
                "`{other}` and `{name}` differ only in case, width, spaces or a final full stop, and \
                 are rated as two players. If they are the same player, use one spelling."
            );
            return Some(Warning { code: "similar-names", message });
        }
    }
    None
}

fn comparison_key(name: &str) -> String {
    // The full-width forms of the ASCII characters lie 0xfee0 above them.
    let narrow = |letter| match letter {
        '！'..='～' => char::from((u32::from(letter) - 0xfee0) as u8),
        _ => letter,
    };
    let letters = name.trim_end_matches('.').chars().filter(|letter| !letter.is_whitespace());
    letters.map(narrow).flat_map(char::to_lowercase).collect()
}
