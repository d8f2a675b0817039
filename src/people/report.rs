//! How hard a ladder's levels are for people. [`LevelReport`] is the output of `rate --ladder --json`.

use serde::Serialize;

use super::among_bots::{self, BotRating};
use super::felt_wrong::MarkedMoves;
use super::fit::{LevelOrder, MAX_LEVELS, Population, Sample};
use super::games::PeopleGames;
use super::scale::Shift;
use super::steps::{self, Step};
use super::warnings;
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::rate::{self, GameLog, Input, Interval, LeftOut, Results, anchor_ratings};
use crate::spec::RunSpec;
use crate::stats::elo::rounded;
use crate::stats::ratings::{Limits, Rating};
use crate::text::composed;

const FORMAT: u64 = 1;

/// A level's interval is called wide from this many Elo either way.
const WIDE: f64 = 300.0;

#[derive(Serialize)]
pub struct LevelReport {
    format: u64,
    /// The finished games between a person and a level.
    pub(super) games: u64,
    /// The unfinished ones, which the fit uses too.
    unfinished: u64,
    pub(super) people: usize,
    left_out: u64,
    /// How many people's own ratings set the scale.
    pub(super) rated_people: usize,
    /// Whether the games cannot tell skill from level, so that no step is judged.
    pub(super) findings_withheld: bool,
    /// How many of the ladder's steps have no finding, and too few games to say that they are even.
    pub(super) undecided_steps: usize,
    /// Weakest first.
    pub levels: Vec<Level>,
    pub(super) steps: Vec<Step>,
    #[serde(skip_serializing_if = "MarkedMoves::is_empty")]
    pub felt_wrong: MarkedMoves,
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    pub(super) basis: Basis,
}

/// What a report was made from.
pub struct Basis {
    pub games: PeopleGames,
    /// The name of each person of `games`.
    pub people_names: Vec<String>,
    pub population: Population,
    pub shift: Shift,
}

#[derive(Serialize)]
pub struct Level {
    pub name: String,
    /// None if no person has played the level.
    #[serde(flatten)]
    pub for_people: Option<ForPeople>,
    bot_elo: Option<f64>,
    bot_elo_error: Option<f64>,
    bot_elo_is_bound: Option<bool>,
    #[serde(skip)]
    pub(super) among_bots: Option<BotRating>,
}

#[derive(Serialize)]
pub struct ForPeople {
    #[serde(flatten)]
    pub rating: Rating,
    #[serde(flatten)]
    pub(super) interval: Interval,
    /// The people's results against the level.
    #[serde(flatten)]
    pub(super) results: Results,
    /// The share of all the people who would win a game against the level.
    pub(super) would_win: f64,
    /// The share of all the people who are stronger than the level.
    pub(super) stronger: f64,
}

impl LevelReport {
    /// Rates the levels of these `names`, weakest first. A run of their `ladder`, if there is one,
    /// gives their ratings among bots. `on_pass` is called after each pass of the fit over the games.
    pub fn new(
        input: &Input,
        names: &[String],
        ladder: Option<&RunSpec>,
        on_pass: &dyn Fn(),
    ) -> Result<Self> {
        let names: Vec<String> = names.iter().map(|name| composed(name).into_owned()).collect();
        check_names(&names)?;
        let log = rate::read(input, &names)?;
        let mut level_of = vec![None; log.players.count()];
        for (level, name) in names.iter().enumerate() {
            if let Some(player) = log.players.find(name) {
                level_of[player as usize] = Some(level);
            }
        }
        let games = PeopleGames::new(&log, &level_of, names.len());
        let played = games.played_levels();
        if played.is_empty() {
            return Err(no_games_against_levels(&log, &names));
        }

        let anchors = read_anchors(input, &names, &played)?;
        let unswept = played.iter().copied().find(|&level| !games.totals[level].is_sweep());
        let zero = anchors.iter().position(Option::is_some).or(unswept).unwrap_or(played[0]);
        let sample = Sample {
            people: &games.histories,
            between_levels: &[],
            anchors: &anchors,
            zeros: &[zero],
            order: LevelOrder::WeakestFirst,
        };
        let population = Population::fit(&sample, on_pass);
        let shift = if input.anchors.is_empty() {
            Shift::new(&population, &games)
        } else {
            Shift::default()
        };
        let people_names =
            games.numbers.iter().map(|&at| log.players.name(at).to_owned()).collect();
        let basis = Basis { games, people_names, population, shift };

        let mut levels = Vec::new();
        for (level, among_bots) in
            among_bots::ratings(&log, &level_of, &names, ladder).into_iter().enumerate()
        {
            let is_played = played.contains(&level);
            levels.push(Level {
                name: names[level].clone(),
                for_people: is_played.then(|| basis.for_people(level, zero, &anchors)),
                bot_elo: among_bots.map(|bots| bots.rating.elo),
                bot_elo_error: among_bots.map(|bots| bots.rating.elo_error),
                bot_elo_is_bound: among_bots.map(|bots| bots.rating.elo_is_bound),
                among_bots,
            });
        }
        Ok(Self::assemble(&log, &names, levels, basis))
    }

    fn assemble(log: &GameLog, names: &[String], levels: Vec<Level>, basis: Basis) -> Self {
        let Basis { games, population, shift, .. } = &basis;
        let mut warnings = log.warnings.clone();
        if games.unfinished() + games.recovered > 0 {
            // The fit has its own warning of unfinished games, which it does not leave out.
            warnings.retain(|warning| warning.code != LeftOut::Unfinished.code());
        }
        warnings.extend(warnings::of_fit(log, games, population));
        // More games would not cure the width that confounding causes.
        let is_vague = |&level: &usize| {
            let for_people = levels[level].for_people.as_ref();
            population.confounding.is_none()
                && for_people.is_some_and(|figures| figures.rating.elo_error > WIDE)
        };
        let vague: Vec<usize> = (0..levels.len()).filter(is_vague).collect();
        warnings.extend(warnings::of_named_levels(names, games, &vague));

        let of_shared_names: u64 = games.shared_names.iter().map(|name| name.finished_games).sum();
        let of_log = log.left_out.values().sum::<u64>() - games.unfinished() - games.recovered;
        let steps = steps::judge(population, games, names);
        let decided = steps.iter().filter(|step| step.is_measured || step.finding.is_some());
        Self {
            format: FORMAT,
            games: games.totals.iter().map(|level| level.finished()).sum(),
            unfinished: games.unfinished(),
            people: games.histories.len(),
            left_out: of_log + of_shared_names + games.other_games,
            rated_people: shift.people,
            findings_withheld: population.confounding.is_some(),
            undecided_steps: names.len() - 1 - decided.count(),
            steps,
            levels,
            felt_wrong: MarkedMoves::default(),
            warnings,
            basis,
        }
    }
}

impl Basis {
    /// The figures of a `level`. Unless people's ratings set the scale, it counts from level `zero`.
    fn for_people(&self, level: usize, zero: usize, anchors: &[Option<f64>]) -> ForPeople {
        let Self { games, population, shift, .. } = self;
        let elo = population.elo(level) + shift.elo;
        let error = libm::hypot(population.error_of_level(level, &shift.zero), shift.error);
        let anchored = anchors[level].is_some();
        let limits = if shift.people > 0 {
            games.totals[level].limits()
        } else if anchored || level == zero {
            Limits::BOTH
        } else if anchors.iter().flatten().count() > 1 {
            games.totals[level].limits()
        } else {
            steps::limits_of_gap(games, level, zero)
        };
        let totals = games.totals[level];
        ForPeople {
            rating: Rating {
                elo: rounded(elo, 2),
                elo_error: rounded(error, 2),
                elo_is_bound: limits != Limits::BOTH,
                anchored,
                group: 1,
                is_person: false,
            },
            interval: Interval::new(elo, error, limits),
            results: [totals.losses, totals.draws, totals.wins].into(),
            would_win: rounded(population.share_that_wins(level), 4),
            stronger: rounded(population.share_above(level), 4),
        }
    }
}

fn check_names(names: &[String]) -> Result<()> {
    if names.len() > MAX_LEVELS {
        return Err(Error::input(format!("there are over {MAX_LEVELS} levels")).help("name fewer"));
    }
    for (at, name) in names.iter().enumerate() {
        if names[..at].contains(name) {
            return Err(
                Error::input(format!("the level `{name}` is named twice")).help("name it once")
            );
        }
    }
    Ok(())
}

fn no_games_against_levels(log: &GameLog, names: &[String]) -> Error {
    let first_players = 0..log.players.count().min(6) as u32;
    let found: Vec<&str> = first_players.map(|player| log.players.name(player)).collect();
    Error::input("no game is between a person and one of the levels").help(format!(
        "the levels are `{}`, and the first names in the games are `{}`",
        names.join("`, `"),
        found.join("`, `")
    ))
}

/// Each level's rating from `--anchor`, which only the `played` levels may have.
fn read_anchors(input: &Input, names: &[String], played: &[usize]) -> Result<Vec<Option<f64>>> {
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let anchors = anchor_ratings(input.anchors, &names)?;
    for (level, name) in names.iter().enumerate() {
        if anchors[level].is_some() && !played.contains(&level) {
            return Err(Error::input(format!("no person has played the anchor, `{name}`"))
                .help("anchor another level"));
        }
    }
    Ok(anchors)
}
