//! The players in order of strength. These types are the output of `rate --json`.

use std::rc::Rc;

use serde::{Serialize, Serializer};

use super::results_table::ResultsTable;
use super::warnings::{disconnected, few_games, similar_names};
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::option::ANCHOR;
use crate::stats::ratings::{self, HeadToHead, Origin, Rating};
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
    pub(super) fn new(mut table: ResultsTable, anchors: &[(String, f64)]) -> Result<Self> {
        let mut warnings = table.take_warnings()?;
        let (names, head_to_heads) = (table.names(), table.head_to_heads());
        let mut ratings =
            ratings::fit(&anchor_ratings(anchors, &names)?, &head_to_heads, Origin::Weakest);
        drop(head_to_heads);
        let order = rank(&names, &mut ratings);
        warnings.extend(disconnected(&ratings).into_iter().chain(similar_names(&names, &order)));

        let mut places = vec![0; names.len()];
        order.iter().enumerate().for_each(|(place, &player)| places[player] = place);
        let (mut totals, mut pairings) = (vec![[0; 3]; names.len()], Vec::new());
        for entry in &table.pairings {
            let (HeadToHead { a, b, .. }, [losses, draws, wins]) =
                (entry.head_to_head, entry.results);
            for (a, b, results) in [(a, b, entry.results), (b, a, [wins, draws, losses])] {
                totals[a].iter_mut().zip(results).for_each(|(total, count)| *total += count);
                pairings.extend((places[a] < places[b]).then_some((places[a], places[b], results)));
            }
        }
        pairings.sort_unstable();
        let names = Vec::from_iter(order.iter().map(|&player| Rc::<str>::from(names[player])));
        let name = |place: usize| Rc::clone(&names[place]);
        let player = |(place, &at): (usize, &usize)| Player {
            name: name(place),
            rating: ratings[at],
            results: totals[at].into(),
        };
        let pairing = |(a, b, results): (_, _, [u64; 3])| Pairing {
            a: name(a),
            b: name(b),
            results: results.into(),
        };
        let first_seat = Results::from(table.first_seat);
        let players = Vec::from_iter(order.iter().enumerate().map(player));
        warnings.extend(few_games(&players));
        Ok(Self {
            format: FORMAT,
            games: table.games_rated(),
            left_out: table.left_out.iter().sum(),
            first_seat_score: (first_seat.games > 0).then_some(first_seat.score),
            seat_names: table.seat_names(),
            players,
            pairings: pairings.into_iter().map(pairing).collect(),
            warnings,
        })
    }
}

fn as_text<S: Serializer>(name: &Rc<str>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(name)
}

/// For each player, its rating from `--anchor`, if it has one.
pub(super) fn anchor_ratings(
    anchors: &[(String, f64)],
    names: &[&str],
) -> Result<Vec<Option<f64>>> {
    let mut anchor_ratings = vec![None; names.len()];
    for (name, elo) in anchors {
        let at = names.iter().position(|known| *known == composed(name));
        let at = at.ok_or_else(|| unknown("player", name, names).context(format!("{ANCHOR}")))?;
        if anchor_ratings[at].replace(*elo).is_some_and(|earlier| earlier != *elo) {
            return Err(Error::input(format!("`{name}` has two anchors")).help("keep one"));
        }
    }
    Ok(anchor_ratings)
}

/// Returns the players' indices, sorted by group and then by rating. Also renumbers the groups from
/// the largest down, so that the output does not depend on the order of the games.
fn rank(names: &[&str], ratings: &mut [Rating]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by(|&a, &b| {
        let (one, other) = (ratings[a], ratings[b]);
        one.group.cmp(&other.group).then(other.elo.total_cmp(&one.elo)).then(names[a].cmp(names[b]))
    });
    let mut groups: Vec<&[usize]> =
        order.chunk_by(|&a, &b| ratings[a].group == ratings[b].group).collect();
    groups.sort_by_key(|group| (usize::MAX - group.len(), names[group[0]]));
    for (group, number) in groups.iter().zip(1..) {
        group.iter().for_each(|&player| ratings[player].group = number);
    }
    groups.concat()
}
