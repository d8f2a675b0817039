//! Recognises a group in which a few players, the levels, meet many who play few games, and rates it
//! as a [`Population`].

use super::graph::Graph;
use super::groups::Group;
use super::population::{Games, MAX_LEVELS, Population, Scale};
use super::{HeadToHead, Origin, Rating, fit};
use crate::stats::elo::rounded;

/// A level has at least this many opponents, and this many times as many as the median player.
const MIN_OPPONENTS: (usize, usize) = (10, 3);

/// A level with fewer games is not made the zero.
const MIN_GAMES_OF_ZERO: u64 = 20;

/// The results of many people against a few levels.
pub struct PeopleGames {
    /// The people who have played a level.
    pub people: Vec<usize>,
    /// Where each one's games end.
    ends: Vec<usize>,
    games: Vec<Games>,
    /// Each level's games against people, with the people's results.
    pub totals: Vec<Games>,
    /// The games between two levels, which go by their numbers as levels.
    pub between_levels: Vec<HeadToHead>,
    pub between_people: Vec<HeadToHead>,
}

impl PeopleGames {
    /// `level_of` has each player's number among the `levels`, if it is one.
    pub fn new(levels: usize, level_of: &[Option<usize>], pairings: &[HeadToHead]) -> Self {
        let (mut entries, mut between_levels, mut between_people) =
            (Vec::new(), Vec::new(), Vec::new());
        for pairing in pairings {
            let [losses, draws, wins] = pairing.results();
            match (level_of[pairing.a], level_of[pairing.b]) {
                (Some(a), Some(b)) => between_levels.push(HeadToHead { a, b, ..*pairing }),
                (None, Some(level)) => {
                    entries.push((pairing.a, Games { level, results: [losses, draws, wins] }))
                }
                (Some(level), None) => {
                    entries.push((pairing.b, Games { level, results: [wins, draws, losses] }))
                }
                (None, None) => between_people.push(*pairing),
            }
        }
        entries.sort_unstable_by_key(|(person, games)| (*person, games.level));
        let mut totals = Vec::from_iter((0..levels).map(|level| Games { level, results: [0; 3] }));
        for (_, games) in &entries {
            totals[games.level]
                .results
                .iter_mut()
                .zip(games.results)
                .for_each(|(sum, more)| *sum += more);
        }
        let (mut people, mut ends) = (Vec::new(), Vec::new());
        for own in entries.chunk_by(|one, other| one.0 == other.0) {
            people.push(own[0].0);
            ends.push(ends.last().unwrap_or(&0) + own.len());
        }
        let games = entries.into_iter().map(|(_, games)| games).collect();
        Self { people, ends, games, totals, between_levels, between_people }
    }

    /// The games of each of `people`.
    pub fn by_person(&self) -> Vec<&[Games]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.games[start..end]).collect()
    }

    /// Whether people won all of their games against a level, or lost them all.
    pub fn is_sweep(&self, level: usize) -> bool {
        let [losses, draws, wins] = self.totals[level].results;
        draws == 0 && (losses == 0) != (wins == 0)
    }
}

/// Which players are levels, if the group is of this kind.
fn find_levels(graph: &Graph) -> Option<Vec<bool>> {
    let players = 0..graph.players();
    let opponents =
        |player: usize| graph.pairings(player).iter().map(move |it| it.a + it.b - player);
    let mut order = Vec::from_iter(players.clone());
    order.sort_by_key(|&player| std::cmp::Reverse(opponents(player).len()));
    let least = MIN_OPPONENTS.0.max(MIN_OPPONENTS.1 * opponents(order[order.len() / 2]).len());
    let mut is_level = vec![false; graph.players()];
    for &player in order.iter().take_while(|&&player| opponents(player).len() >= least) {
        // Someone who has played most of the levels has many opponents too.
        let levels = opponents(player).filter(|&other| is_level[other]).count();
        is_level[player] = 2 * levels < opponents(player).len();
    }
    let has_met_level =
        Vec::from_iter(players.clone().map(|it| opponents(it).any(|other| is_level[other])));
    // A level that few have reached has few opponents, but they are all people.
    let rare = Vec::from_iter(players.clone().filter(|&player| {
        !is_level[player]
            && !has_met_level[player]
            && opponents(player).any(|other| has_met_level[other])
    }));
    let levels = is_level.iter().filter(|&&it| it).count();
    if levels + rare.len() <= MAX_LEVELS {
        rare.into_iter().for_each(|player| is_level[player] = true);
    }
    let plays_only_levels =
        |&player: &usize| !is_level[player] && opponents(player).all(|it| is_level[it]);
    let mut games =
        Vec::from_iter(players.filter(plays_only_levels).map(|player| graph.games(player)));
    games.sort_unstable();
    // The plain fit's bias falls with each person's games, and its error with all the games. So the
    // bias shows once there are more people than each has games.
    let is_sparse =
        2 * games.len() > graph.players() && games[games.len() / 2] <= games.len() as u64;
    (is_sparse && (1..=MAX_LEVELS).contains(&levels)).then_some(is_level)
}

/// The ratings of a group's players, or `None` if it is not of this kind.
pub fn rate(group: &Group, graph: &Graph) -> Option<Vec<Rating>> {
    let is_level = find_levels(graph)?;
    // A person with an anchor is one more opponent of known strength.
    let levels = Vec::from_iter(
        (0..is_level.len()).filter(|&it| is_level[it] || group.anchors[it].is_some()),
    );
    if levels.len() > MAX_LEVELS.min(is_level.len() / 2) {
        return None;
    }
    let level_of =
        Vec::from_iter((0..is_level.len()).map(|player| levels.binary_search(&player).ok()));
    let anchors = Vec::from_iter(levels.iter().map(|&player| group.anchors[player]));
    let games = PeopleGames::new(levels.len(), &level_of, &group.pairings);
    let mut zeros = Vec::from_iter(0..levels.len());
    let is_well_known =
        |&at: &usize| graph.games(levels[at]) >= MIN_GAMES_OF_ZERO && !games.is_sweep(at);
    if zeros.iter().any(is_well_known) {
        zeros.retain(is_well_known);
    }
    let people = games.by_person();
    let scale = Scale { anchors: &anchors, zeros: &zeros };
    let population = Population::fit(scale, &people, &games.between_levels);
    let rating = |elo: f64, error: f64| Rating {
        elo: rounded(elo, 2),
        elo_error: rounded(error, 2),
        ..Rating::default()
    };

    let mut ratings = vec![Rating::default(); is_level.len()];
    for ((&person, own), &skill) in games.people.iter().zip(people).zip(&population.skills) {
        let error = population.error_of_person(skill, own, &[]);
        let elo_is_bound = own.iter().all(|it| games.is_sweep(it.level));
        ratings[person] = Rating { is_person: true, elo_is_bound, ..rating(skill.elo, error) };
    }
    for (at, &player) in levels.iter().enumerate() {
        let error = population.error(&[(at, 1.0)]);
        let (anchored, has_met_level) =
            (anchors[at].is_some(), games.between_levels.iter().any(|it| it.a == at || it.b == at));
        let elo_is_bound = games.is_sweep(at) && !anchored && !has_met_level;
        ratings[player] = Rating { anchored, elo_is_bound, ..rating(population.elo(at), error) };
    }
    rate_those_who_met_each_other(&mut ratings, &level_of, group, &games.between_people);
    Some(ratings)
}

/// People who have played each other are rated by the plain fit, with the levels as its anchors.
fn rate_those_who_met_each_other(
    ratings: &mut [Rating],
    level_of: &[Option<usize>],
    group: &Group,
    between: &[HeadToHead],
) {
    if between.is_empty() {
        return;
    }
    let mut has_met = vec![false; ratings.len()];
    between.iter().flat_map(|it| [it.a, it.b]).for_each(|player| has_met[player] = true);
    let anchors = Vec::from_iter(
        level_of.iter().zip(&*ratings).map(|(level, rating)| level.map(|_| rating.elo)),
    );
    let theirs =
        Vec::from_iter(group.pairings.iter().copied().filter(|it| has_met[it.a] || has_met[it.b]));
    let mut errors = Vec::from_iter(
        level_of.iter().zip(&*ratings).filter_map(|(level, it)| level.map(|_| it.elo_error)),
    );
    errors.sort_by(f64::total_cmp);
    for (player, fitted) in
        fit(&anchors, &theirs, Origin::First).into_iter().enumerate().filter(|it| has_met[it.0])
    {
        let elo_error = rounded(fitted.elo_error.hypot(errors[errors.len() / 2]), 2);
        ratings[player] = Rating { elo_error, is_person: true, ..fitted };
    }
}
