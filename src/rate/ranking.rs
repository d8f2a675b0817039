//! The players in order of strength. These types are the output of `rate --json`.

use serde::Serialize;

use super::results_table::ResultsTable;
use super::warnings::{disconnected, left_out, similar_names};
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::option::ANCHOR;
use crate::stats::ratings::{self, HeadToHead, Origin, Rating};
use crate::text::number::counted;
use crate::text::{composed, unknown};

const FORMAT: u64 = 1;

#[derive(Serialize)]
pub struct Ranking {
    format: u64,
    /// The games that were rated.
    pub games: u64,
    /// The games that were read and not rated. A warning says why.
    pub left_out: u64,
    pub first_seat_score: f64,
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
    pub name: String,
    #[serde(flatten)]
    pub rating: Rating,
    #[serde(flatten)]
    pub results: Results,
}

/// The results between two players, from the point of view of `a`, the higher rated.
#[derive(Serialize)]
pub struct Pairing {
    pub a: String,
    pub b: String,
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
        let mut warnings = std::mem::take(&mut table.warnings);
        warnings.extend(left_out(&table));
        if table.pairings.is_empty() {
            let reasons: Vec<&str> = warnings.iter().map(|warning| &*warning.message).collect();
            return Err(Error::input("no game can be rated").help(reasons.join(" ")));
        }
        check_memory(table.player_indices.len())?;
        let mut names = vec![""; table.player_indices.len()];
        table.player_indices.iter().for_each(|(name, &number)| names[number] = name);
        let head_to_heads: Vec<HeadToHead> =
            table.pairings.iter().map(|entry| entry.head_to_head).collect();
        let mut ratings =
            ratings::fit(&anchor_ratings(anchors, &names)?, &head_to_heads, Origin::Weakest);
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
        let name = |place: usize| names[order[place]].to_owned();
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
        Ok(Self {
            format: FORMAT,
            games: first_seat.games,
            left_out: table.left_out.iter().sum(),
            first_seat_score: first_seat.score,
            seat_names: table.seat_names(),
            players: order.iter().enumerate().map(player).collect(),
            pairings: pairings.into_iter().map(pairing).collect(),
            warnings,
        })
    }
}

/// Checks that the fit's matrices can be allocated, because a failed allocation during the fit
/// would abort the process.
fn check_memory(players: usize) -> Result<()> {
    let mut probe = Vec::<f64>::new();
    probe.try_reserve_exact(5 * players * players).map_err(|_| {
        let players = counted(players as u64, "player");
        Error::input(format!("there is not enough memory to rate {players}"))
            .help("rate fewer at once, or allow the process more memory")
    })?;
    std::hint::black_box(probe);
    Ok(())
}

/// For each player, its rating from `--anchor`, if it has one.
fn anchor_ratings(anchors: &[(String, f64)], names: &[&str]) -> Result<Vec<Option<f64>>> {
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
