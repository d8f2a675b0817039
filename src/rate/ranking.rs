//! The players in order of strength. These types are the output of `rate --json`.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::rc::Rc;

use serde::{Serialize, Serializer};

use super::bound::Interval;
use super::log::GameLog;
use super::results_table::{ResultsTable, add_counts};
use super::warnings::{disconnected, few_games, similar_names};
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::option::ANCHOR;
use crate::stats::ratings::{self, Group, HeadToHead, Origin, Rating};
use crate::text::{composed, unknown};

const FORMAT: u64 = 1;

#[derive(Serialize)]
pub struct Ranking {
    format: u64,
    /// The games that were rated.
    pub games: u64,
    /// The games that were read and not rated. A warning says why.
    pub left_out: u64,
    pub first_seat_score: Option<f64>,
    #[serde(skip)]
    pub seat_names: Option<[&'static str; 2]>,
    /// Whether some of the games are of a step whose score was corrected for early stopping.
    pub corrected_for_early_stopping: bool,
    /// Sorted by group, and within a group from the strongest down.
    pub players: Vec<Player>,
    /// The cross table, in the order of the players.
    pub pairings: Vec<Pairing>,
    pub warnings: Vec<Warning>,
}

#[derive(Serialize)]
pub struct Player {
    #[serde(serialize_with = "as_text")]
    pub name: Rc<str>,
    #[serde(flatten)]
    pub rating: Rating,
    #[serde(flatten)]
    pub interval: Interval,
    #[serde(flatten)]
    pub results: Results,
}

/// The results between two players, from the point of view of `a`, the higher rated.
#[derive(Serialize)]
pub struct Pairing {
    #[serde(serialize_with = "as_text")]
    pub a: Rc<str>,
    #[serde(serialize_with = "as_text")]
    pub b: Rc<str>,
    #[serde(flatten)]
    pub results: Results,
}

#[derive(Serialize)]
pub struct Results {
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub score: f64,
}

impl From<[u64; 3]> for Results {
    fn from([losses, draws, wins]: [u64; 3]) -> Self {
        let games = losses + draws + wins;
        let score = (wins as f64 + draws as f64 / 2.0) / games as f64;
        Self { games, wins, draws, losses, score }
    }
}

impl Ranking {
    /// Rates the players of `log`. Each group of them goes to `special_fit` first, along with their
    /// numbers in the log. If that returns no ratings, the group gets the plain fit.
    pub fn new(
        log: &GameLog,
        anchors: &[(String, f64)],
        mut special_fit: impl FnMut(&Group, &[u32]) -> Option<Vec<Rating>>,
    ) -> Result<Self> {
        let table = ResultsTable::new(log, |_| true);
        let names: Vec<Cow<str>> =
            table.players.iter().map(|&number| shown_name(log, number)).collect();
        let names: Vec<&str> = names.iter().map(Cow::as_ref).collect();

        let head_to_heads = table.head_to_heads();
        let anchors = anchor_ratings(anchors, &names)?;
        let mut ratings = ratings::fit_groups(&anchors, &head_to_heads, |group| {
            let numbers: Vec<u32> = group.players.iter().map(|&at| table.players[at]).collect();
            special_fit(group, &numbers).unwrap_or_else(|| group.fit(Origin::Weakest))
        });
        let limits = ratings::limits(&ratings, &head_to_heads);
        drop(head_to_heads);

        let order = rank(&names, &mut ratings);
        let totals = totals_by_player(&table);
        let player = |&at: &usize| Player {
            name: names[at].into(),
            rating: ratings[at],
            interval: Interval::new(ratings[at].elo, ratings[at].elo_error, limits[at]),
            results: totals[at].into(),
        };
        let players: Vec<Player> = order.iter().map(player).collect();

        let with_few_games = players.iter().filter(|player| has_few_games(player)).count();
        let found = [
            disconnected(&ratings),
            similar_names(players.iter().map(|player| &*player.name)),
            few_games(with_few_games, players.len()),
        ];
        let first_seat = Results::from(table.first_seat);
        Ok(Self {
            format: FORMAT,
            games: log.finished_games(),
            left_out: log.left_out.values().sum(),
            first_seat_score: (first_seat.games > 0).then_some(first_seat.score),
            seat_names: log.seat_names(),
            corrected_for_early_stopping: !log.corrections.is_empty(),
            pairings: cross_table(&table, &order, &players),
            players,
            warnings: log.warnings.iter().cloned().chain(found.into_iter().flatten()).collect(),
        })
    }
}

fn shown_name(log: &GameLog, player: u32) -> Cow<'_, str> {
    let name = log.players.name(player);
    if log.players.is_namesake(player) { format!("{name} (person)").into() } else { name.into() }
}

/// Whether a player has so few games that the plain fit pulls its rating towards its opponents'.
fn has_few_games(player: &Player) -> bool {
    player.results.games < 10 && !player.rating.is_person
}

fn as_text<S: Serializer>(name: &Rc<str>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(name)
}

/// For each player, its rating from `--anchor`, if it has one.
pub fn anchor_ratings(anchors: &[(String, f64)], names: &[&str]) -> Result<Vec<Option<f64>>> {
    let mut ratings = vec![None; names.len()];
    for (name, elo) in anchors {
        let Some(at) = names.iter().position(|known| *known == composed(name)) else {
            return Err(unknown("player", name, names).context(ANCHOR));
        };
        if ratings[at].is_some_and(|earlier| earlier != *elo) {
            return Err(Error::input(format!("`{name}` has two anchors")).help("keep one"));
        }
        ratings[at] = Some(*elo);
    }
    Ok(ratings)
}

/// Returns the players' indices, sorted by group and then by rating. Also renumbers the groups from
/// the largest down, so that the output does not depend on the order of the games.
fn rank(names: &[&str], ratings: &mut [Rating]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by(|&a, &b| {
        let by_group = ratings[a].group.cmp(&ratings[b].group);
        let strongest_first = ratings[b].elo.total_cmp(&ratings[a].elo);
        by_group.then(strongest_first).then_with(|| names[a].cmp(names[b]))
    });
    let mut groups: Vec<&[usize]> =
        order.chunk_by(|&a, &b| ratings[a].group == ratings[b].group).collect();
    groups.sort_by_key(|group| (Reverse(group.len()), names[group[0]]));
    for (group, number) in groups.iter().zip(1..) {
        for &player in *group {
            ratings[player].group = number;
        }
    }
    groups.concat()
}

/// Each player's losses, draws and wins.
fn totals_by_player(table: &ResultsTable) -> Vec<[u64; 3]> {
    let mut totals = vec![[0; 3]; table.players.len()];
    for pairing in &table.pairings {
        let [losses, draws, wins] = pairing.results;
        add_counts(&mut totals[pairing.head_to_head.a], &[losses, draws, wins]);
        add_counts(&mut totals[pairing.head_to_head.b], &[wins, draws, losses]);
    }
    totals
}

/// The pairings in the order of `players`, whose indices in `table` are `order`.
fn cross_table(table: &ResultsTable, order: &[usize], players: &[Player]) -> Vec<Pairing> {
    let mut places = vec![0; order.len()];
    for (place, &player) in order.iter().enumerate() {
        places[player] = place;
    }
    let mut rows = Vec::with_capacity(table.pairings.len());
    for pairing in &table.pairings {
        let HeadToHead { a, b, .. } = pairing.head_to_head;
        let mut results = pairing.results;
        if places[a] > places[b] {
            results.reverse();
        }
        rows.push((places[a].min(places[b]), places[a].max(places[b]), results));
    }
    rows.sort_unstable();

    let name = |place: usize| Rc::clone(&players[place].name);
    rows.into_iter()
        .map(|(higher, lower, results)| Pairing {
            a: name(higher),
            b: name(lower),
            results: results.into(),
        })
        .collect()
}
