//! Rates a field of players in which nobody has been named as a level. Where a few players meet many
//! who play few games, those few are taken for levels, and the group is rated as a [`Population`].

use std::cmp::Reverse;
use std::collections::HashMap;

use super::fit::{LevelOrder, MAX_LEVELS, Population, Sample};
use super::games::PeopleGames;
use super::warnings;
use crate::analysis::Warning;
use crate::error::Result;
use crate::rate::{self, GameLog, Input, LeftOut, Ranking};
use crate::stats::elo::rounded;
use crate::stats::ratings::{self, Graph, Group, HeadToHead, Origin, Rating};

/// A level has at least this many opponents, and this multiple of the median player's number.
const MIN_OPPONENTS: usize = 10;
const MIN_MULTIPLE_OF_MEDIAN: usize = 3;

/// A level with fewer games is not made the zero.
const MIN_GAMES_OF_ZERO: u64 = 20;

/// Rates all players of `input`. `on_pass` is called after each pass of a fit over people's games.
pub fn rank(input: &Input, on_pass: &dyn Fn()) -> Result<Ranking> {
    let log = rate::read(input, &[])?;
    let mut doubts = Vec::new();
    let mut ranking = Ranking::new(&log, input.anchors, |group, numbers| {
        let field = Field::recognise(group, numbers)?;
        Some(field.rate(&log, on_pass, &mut doubts))
    })?;
    // The fit's own warning of unfinished games replaces the one that says that they were left out.
    let code = LeftOut::Unfinished.code();
    if doubts.iter().any(|doubt| doubt.code == code) {
        ranking.warnings.retain(|warning| warning.code != code);
    }
    ranking.warnings.extend(doubts);
    Ok(ranking)
}

/// A group of a few levels and many people.
struct Field<'a> {
    group: &'a Group,
    /// The log's number of each of the group's players.
    numbers: &'a [u32],
    graph: Graph<'a>,
    /// The players that are levels, in ascending order.
    levels: Vec<usize>,
}

impl<'a> Field<'a> {
    fn recognise(group: &'a Group, numbers: &'a [u32]) -> Option<Self> {
        let players = group.players.len();
        let graph = Graph::new(players, &group.pairings);
        let is_level = find_levels(&graph)?;
        // A person with an anchor is one more opponent of known strength.
        let levels: Vec<usize> =
            (0..players).filter(|&at| is_level[at] || group.anchors[at].is_some()).collect();
        (levels.len() <= MAX_LEVELS.min(players / 2)).then_some(Self {
            group,
            numbers,
            graph,
            levels,
        })
    }

    /// A player's number among the levels, if it is one.
    fn level_of(&self, player: usize) -> Option<usize> {
        self.levels.binary_search(&player).ok()
    }

    /// The ratings of the group's players. Reasons to doubt them are added to `doubts`.
    fn rate(&self, log: &GameLog, on_pass: &dyn Fn(), doubts: &mut Vec<Warning>) -> Vec<Rating> {
        let mut level_of = vec![None; log.players.count()];
        for (level, &player) in self.levels.iter().enumerate() {
            level_of[self.numbers[player] as usize] = Some(level);
        }
        let games = PeopleGames::new(log, &level_of, self.levels.len());
        let anchors: Vec<_> =
            self.levels.iter().map(|&player| self.group.anchors[player]).collect();
        let between_levels = self.games_between_levels();
        let sample = Sample {
            people: &games.histories,
            between_levels: &between_levels,
            anchors: &anchors,
            zeros: &self.candidates_for_zero(&games),
            order: LevelOrder::Unknown,
        };
        let population = Population::fit(&sample, on_pass);
        doubts.extend(warnings::of_fit(log, &games, &population));

        let rating = |elo: f64, error: f64| Rating {
            elo: rounded(elo, 2),
            elo_error: rounded(error, 2),
            ..Rating::default()
        };
        let mut ratings = vec![Rating::default(); self.numbers.len()];
        let players: HashMap<u32, usize> = self.numbers.iter().copied().zip(0..).collect();
        for (person, history) in games.histories.iter().enumerate() {
            // Someone who has finished no game is in no group.
            let Some(&player) = players.get(&games.numbers[person]) else { continue };
            let skill = population.skills()[person];
            let error = population.error_of_person(skill, history, &[]);
            let elo_is_bound = history.batches().all(|batch| games.totals[batch.level].is_sweep());
            ratings[player] = Rating { is_person: true, elo_is_bound, ..rating(skill.elo, error) };
        }
        for (level, &player) in self.levels.iter().enumerate() {
            let anchored = anchors[level].is_some();
            let has_met_level =
                between_levels.iter().any(|games| games.a == level || games.b == level);
            let elo_is_bound = games.totals[level].is_sweep() && !anchored && !has_met_level;
            let error = population.error_of_level(level, &[]);
            ratings[player] =
                Rating { anchored, elo_is_bound, ..rating(population.elo(level), error) };
        }
        self.rate_the_rest(&mut ratings);
        ratings
    }

    /// The games between two levels, which go by their numbers as levels.
    fn games_between_levels(&self) -> Vec<HeadToHead> {
        let renumbered = |pairing: &HeadToHead| {
            Some(HeadToHead {
                a: self.level_of(pairing.a)?,
                b: self.level_of(pairing.b)?,
                ..*pairing
            })
        };
        self.group.pairings.iter().filter_map(renumbered).collect()
    }

    /// The levels that are known well enough to count from, or all of them if none is.
    fn candidates_for_zero(&self, games: &PeopleGames) -> Vec<usize> {
        let is_well_known = |&level: &usize| {
            self.graph.games(self.levels[level]) >= MIN_GAMES_OF_ZERO
                && !games.totals[level].is_sweep()
        };
        let all = 0..self.levels.len();
        let well_known: Vec<usize> = all.clone().filter(is_well_known).collect();
        if well_known.is_empty() { all.collect() } else { well_known }
    }

    /// Gives the plain fit, with the levels as its anchors, to the people who have played each other
    /// and to the names that the population left out.
    fn rate_the_rest(&self, ratings: &mut [Rating]) {
        let is_level = |player: usize| self.level_of(player).is_some();
        let has_met_people =
            |player: usize| opponents(&self.graph, player).any(|other| !is_level(other));
        let is_due: Vec<bool> = (0..ratings.len())
            .map(|at| !is_level(at) && (!ratings[at].is_person || has_met_people(at)))
            .collect();
        if !is_due.contains(&true) {
            return;
        }
        let anchors: Vec<Option<f64>> =
            (0..ratings.len()).map(|at| is_level(at).then_some(ratings[at].elo)).collect();
        let all_games = self.group.pairings.iter().copied();
        let their_games: Vec<HeadToHead> =
            all_games.filter(|games| is_due[games.a] || is_due[games.b]).collect();

        // The anchors are not exact, so the median level's error is added.
        let mut errors: Vec<f64> = self.levels.iter().map(|&at| ratings[at].elo_error).collect();
        errors.sort_by(f64::total_cmp);
        let error_of_anchors = errors[errors.len() / 2];
        for (player, fitted) in
            ratings::fit(&anchors, &their_games, Origin::First).iter().enumerate()
        {
            if is_due[player] {
                let elo_error = rounded(libm::hypot(fitted.elo_error, error_of_anchors), 2);
                ratings[player] = Rating { elo_error, is_person: true, ..*fitted };
            }
        }
    }
}

fn opponents(graph: &Graph, player: usize) -> impl ExactSizeIterator<Item = usize> {
    graph.pairings(player).iter().map(move |pairing| pairing.opponent_of(player))
}

/// Which players are levels, if the group is a few levels and many people.
fn find_levels(graph: &Graph) -> Option<Vec<bool>> {
    let players = 0..graph.players();
    let count_opponents = |player: usize| opponents(graph, player).len();
    let mut busiest: Vec<usize> = players.clone().collect();
    busiest.sort_by_key(|&player| Reverse(count_opponents(player)));
    let median = count_opponents(busiest[busiest.len() / 2]);
    let least = MIN_OPPONENTS.max(MIN_MULTIPLE_OF_MEDIAN * median);

    let mut is_level = vec![false; graph.players()];
    for &player in busiest.iter().take_while(|&&player| count_opponents(player) >= least) {
        // Someone who has played most of the levels has many opponents too.
        let levels_met = opponents(graph, player).filter(|&other| is_level[other]).count();
        is_level[player] = 2 * levels_met < count_opponents(player);
    }
    let levels = is_level.iter().filter(|&&is_level| is_level).count();

    // A level that few have reached has few opponents, but they are all people.
    let has_met_level: Vec<bool> = players
        .clone()
        .map(|player| opponents(graph, player).any(|other| is_level[other]))
        .collect();
    let is_rare_level = |&player: &usize| {
        !is_level[player]
            && !has_met_level[player]
            && opponents(graph, player).any(|other| has_met_level[other])
    };
    let rare_levels: Vec<usize> = players.clone().filter(is_rare_level).collect();
    if levels + rare_levels.len() <= MAX_LEVELS {
        for player in rare_levels {
            is_level[player] = true;
        }
    }

    let plays_only_levels = |&player: &usize| {
        !is_level[player] && opponents(graph, player).all(|other| is_level[other])
    };
    let mut games: Vec<u64> =
        players.filter(plays_only_levels).map(|player| graph.games(player)).collect();
    games.sort_unstable();
    // The plain fit's bias falls with each person's games, and its error with all the games. So the
    // bias shows once there are more people than each has games.
    let is_sparse =
        2 * games.len() > graph.players() && games[games.len() / 2] <= games.len() as u64;
    (is_sparse && (1..=MAX_LEVELS).contains(&levels)).then_some(is_level)
}
