//! How hard a ladder's levels are for people. [`LevelReport`] is the output of `rate --ladder --json`.

mod html;
mod offers;
mod scale;
mod steps;
mod text;

use serde::Serialize;

use self::scale::Shift;
use self::steps::Step;
use super::ranking::{Results, anchor_ratings};
use super::results_table::ResultsTable;
use super::{Request, read_all};
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::spec::RunSpec;
use crate::stats::elo::rounded;
use crate::stats::ratings::population::{MAX_LEVELS, Population, Scale};
use crate::stats::ratings::sparse::PeopleGames;
use crate::stats::ratings::{self, HeadToHead, Origin, Rating};
use crate::store::{GAMES_CSV, default_path};
use crate::text::composed;
use crate::text::number::counted;

const FORMAT: u64 = 1;

/// A level's interval is called wide from this many Elo either way.
const WIDE: f64 = 300.0;

#[derive(Serialize)]
pub struct LevelReport {
    format: u64,
    /// The games between a person and a level.
    games: u64,
    people: usize,
    left_out: u64,
    /// How many people's own ratings set the scale.
    rated_people: usize,
    /// Weakest first.
    pub levels: Vec<Level>,
    steps: Vec<Step>,
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    persons: Vec<Person>,
    #[serde(skip)]
    population: Population,
}

#[derive(Serialize)]
pub struct Level {
    pub name: String,
    /// None if no person has played it.
    #[serde(flatten)]
    pub for_people: Option<ForPeople>,
    bot_elo: Option<f64>,
    bot_elo_error: Option<f64>,
}

#[derive(Serialize)]
pub struct ForPeople {
    #[serde(flatten)]
    pub rating: Rating,
    /// The people's, against it.
    #[serde(flatten)]
    results: Results,
    /// The share of all the people who would win a game against it.
    would_win: f64,
    /// The share of them who are stronger than it.
    stronger: f64,
}

struct Person {
    name: String,
    games: u64,
    elo: f64,
    error: f64,
}

/// Rates the levels of these `names`, weakest first. A run of their `ladder`, if there is one, gives
/// their ratings among bots.
pub fn rate(request: &Request, names: &[String], ladder: Option<&RunSpec>) -> Result<LevelReport> {
    let mut table = read_all(request, ResultsTable::for_levels())?;
    let mut warnings = table.take_warnings()?;
    let names = Vec::from_iter(names.iter().map(|name| composed(name).into_owned()));
    check_names(&names)?;
    let games = split(&table, &names);
    let played = Vec::from_iter((0..names.len()).filter(|&at| games.totals[at].count() > 0));
    if played.is_empty() {
        let found = Vec::from_iter(table.names().into_iter().take(6));
        return Err(Error::input("no game is between a person and one of the levels").help(
            format!(
                "the levels are `{}`, and the first names in the games are `{}`",
                names.join("`, `"),
                found.join("`, `")
            ),
        ));
    }
    let anchors =
        anchor_ratings(request.anchors, &Vec::from_iter(names.iter().map(String::as_str)))?;
    if let Some(at) = (0..names.len()).find(|at| anchors[*at].is_some() && !played.contains(at)) {
        return Err(Error::input(format!("no person has played the anchor, `{}`", names[at]))
            .help("anchor another level"));
    }
    let zero = played.iter().copied().find(|&at| !games.is_sweep(at)).unwrap_or(played[0]);
    let by_person = games.by_person();
    let population = Population::fit(Scale { anchors: &anchors, zeros: &[zero] }, &by_person, &[]);
    let stated = |person| table.stated_ratings.get(person).map(|(sum, count)| sum / count);
    let rated =
        games.people.iter().zip(&by_person).filter_map(|(it, &own)| Some((stated(it)?, own)));
    let shift =
        Shift::new(&population, &Vec::from_iter(rated.filter(|_| request.anchors.is_empty())));

    let among_bots = among_bots(&games.between_levels, &names, ladder);
    let level = |(at, name): (usize, &String)| Level {
        name: name.clone(),
        for_people: played.contains(&at).then(|| ForPeople {
            rating: Rating {
                elo: rounded(population.elo(at) + shift.elo, 2),
                elo_error: rounded(
                    population.error(&[&shift.zero[..], &[(at, -1.0)]].concat()).hypot(shift.error),
                    2,
                ),
                elo_is_bound: games.is_sweep(at) && anchors[at].is_none(),
                anchored: anchors[at].is_some(),
                group: 1,
                is_person: false,
            },
            results: games.totals[at].results.into(),
            would_win: rounded(population.share_that_wins(at), 4),
            stronger: rounded(population.share_above(at), 4),
        }),
        bot_elo: among_bots[at].map(|it| it.elo),
        bot_elo_error: among_bots[at].map(|it| it.elo_error),
    };
    let levels = Vec::from_iter(names.iter().enumerate().map(level));
    let all_names = table.names();
    let persons =
        games.people.iter().zip(&by_person).zip(&population.skills).map(|((&at, own), &skill)| {
            Person {
                name: all_names[at].to_owned(),
                games: own.iter().map(|games| games.count()).sum(),
                elo: skill.elo + shift.elo,
                error: population.error_of_person(skill, own, &shift.zero).hypot(shift.error),
            }
        });
    let others: u64 = games.between_people.iter().map(HeadToHead::games).sum();
    warnings.extend(doubts(&levels, &games, others));
    Ok(LevelReport {
        format: FORMAT,
        games: games.totals.iter().map(|it| it.count()).sum(),
        people: games.people.len(),
        left_out: others + table.left_out.iter().sum::<u64>(),
        rated_people: shift.people,
        steps: steps::judge(&population, &played, &names),
        persons: persons.collect(),
        levels,
        warnings,
        population,
    })
}

fn check_names(names: &[String]) -> Result<()> {
    if names.len() > MAX_LEVELS {
        return Err(Error::input(format!("there are over {MAX_LEVELS} levels")).help("name fewer"));
    }
    match (1..names.len()).find(|&at| names[..at].contains(&names[at])) {
        Some(at) => {
            Err(Error::input(format!("the level `{}` is named twice", names[at]))
                .help("name it once"))
        }
        None => Ok(()),
    }
}

fn split(table: &ResultsTable, names: &[String]) -> PeopleGames {
    let mut level_of = vec![None; table.player_indices.len()];
    for (level, name) in names.iter().enumerate() {
        table
            .player_indices
            .get(name)
            .into_iter()
            .for_each(|&player| level_of[player] = Some(level));
    }
    PeopleGames::new(names.len(), &level_of, &table.head_to_heads())
}

/// The levels' ratings from `games` between them, or else from their ladder's own run.
fn among_bots(
    games: &[HeadToHead],
    names: &[String],
    ladder: Option<&RunSpec>,
) -> Vec<Option<Rating>> {
    let of_run = ladder.filter(|_| games.is_empty()).and_then(|spec| {
        let request =
            Request { files: &[default_path(spec).join(GAMES_CSV)], ..Request::default() };
        Some(split(&read_all(&request, ResultsTable::default()).ok()?, names).between_levels)
    });
    let games = of_run.as_deref().unwrap_or(games);
    let ratings = ratings::fit(&vec![None; names.len()], games, Origin::First);
    let group = games.iter().map(|pairing| ratings[pairing.a].group).min();
    ratings.into_iter().map(|rating| (Some(rating.group) == group).then_some(rating)).collect()
}

/// `others` is the number of games in which neither player is a level.
fn doubts(levels: &[Level], games: &PeopleGames, others: u64) -> impl Iterator<Item = Warning> {
    let naming = |has_it: &dyn Fn(usize, &Level) -> bool| {
        let names = levels.iter().enumerate().filter(|(at, it)| has_it(*at, it));
        names.map(|(_, it)| format!("`{}`", it.name)).reduce(|all, next| all + ", " + &next)
    };
    let mut is_compared = vec![false; levels.len()];
    let of_several = games.by_person().into_iter().filter(|own| own.len() > 1);
    of_several.flatten().for_each(|games| is_compared[games.level] = true);
    let has_rivals = levels.iter().filter(|it| it.for_people.is_some()).count() > 1;
    let unplayed = naming(&|_, it| it.for_people.is_none());
    let apart = naming(&|at, it| has_rivals && it.for_people.is_some() && !is_compared[at]);
    let wide = naming(&|_, it| it.for_people.as_ref().is_some_and(|it| it.rating.elo_error > WIDE));
    let found = [
        ("other-games", (others > 0).then(|| {
            format!("Left out {} in which neither player is a level. Check the levels' spelling.", counted(others, "game"))
        })),
        ("unplayed-levels", unplayed.map(|names| format!("No person has played {names}."))),
        ("levels-apart", apart.map(|names| format!(
            "Nobody who played {names} played another level. Such a rating holds only if people were given their levels at random."
        ))),
        ("few-games", wide.map(|names| format!(
            "The games say little about {names}. That takes more people, or more games from each."
        ))),
    ];
    found.into_iter().filter_map(|(code, message)| Some(Warning { code, message: message? }))
}
