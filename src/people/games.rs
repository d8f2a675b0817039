//! Sorts the games of a log into each person's history against the levels.

use std::cmp::Ordering;
use std::num::NonZeroU64;

use super::history::{Batch, History, LevelTotals, Outcome, Played, count_usual_moves};
use super::lost_results;
use crate::rate::GameLog;

/// A name is taken to be shared by many people if it has this share of all games, and this many times
/// as many as the median name, among at least so many names.
const SHARED_NAME_SHARE: f64 = 0.1;
const SHARED_NAME_MULTIPLE: u64 = 25;
const SHARED_NAME_CROWD: usize = 20;

/// The games of many people against a few levels.
pub struct PeopleGames {
    /// Each person's number in the log.
    pub numbers: Vec<u32>,
    pub histories: Vec<History>,
    /// The mean of the ratings that the files give each person.
    pub mean_ratings: Vec<Option<f64>>,
    pub totals: Vec<LevelTotals>,
    /// The names that are left out because many people seem to share them.
    pub shared_names: Vec<SharedName>,
    /// The finished games in which neither player is a level.
    pub other_games: u64,
    /// The games with no result in the files whose result the next level shows.
    pub recovered: u64,
}

pub struct SharedName {
    /// The name's number in the log.
    pub number: u32,
    pub finished_games: u64,
}

/// One person's games as the files give them.
#[derive(Default)]
struct Record {
    games: Vec<DatedGame>,
    totals: Vec<Batch>,
    /// The person's rating, if a row of totals states one.
    rating_in_totals: Option<f64>,
}

struct DatedGame {
    played: Played,
    time: Option<NonZeroU64>,
    /// The person's own rating, or 0.
    rating: f32,
}

/// Who is who in a game between a person and a level.
struct Sides {
    person_seat: usize,
    level: usize,
}

impl Sides {
    fn of(players: [u32; 2], level_of: &[Option<usize>]) -> Option<Self> {
        match players.map(|player| level_of[player as usize]) {
            [None, Some(level)] => Some(Self { person_seat: 0, level }),
            [Some(level), None] => Some(Self { person_seat: 1, level }),
            _ => None,
        }
    }

    /// The person's outcome if the first seat scored `half_points`.
    fn outcome(&self, half_points: usize) -> Outcome {
        Outcome::FINISHED[if self.person_seat == 0 { half_points } else { 2 - half_points }]
    }
}

impl PeopleGames {
    /// Sorts the log's games into each person's history. `level_of` has, for each player of the log
    /// who is one of the `levels`, its number among them.
    pub fn new(log: &GameLog, level_of: &[Option<usize>], levels: usize) -> Self {
        let mut records = read_records(log, level_of);
        put_in_order(&mut records, levels);
        let shared_from = least_games_of_shared_name(&records);

        let mut games = Self {
            numbers: Vec::new(),
            histories: Vec::new(),
            mean_ratings: Vec::new(),
            totals: Vec::new(),
            shared_names: Vec::new(),
            other_games: count_other_games(log, level_of),
            recovered: 0,
        };
        for (record, number) in records.into_iter().zip(0..) {
            let mean_rating = record.mean_rating();
            let history = record.into_history();
            if history.count() >= shared_from {
                let finished =
                    history.batches().filter(|batch| batch.outcome != Outcome::Unfinished);
                let finished_games = finished.map(|batch| batch.count).sum();
                games.shared_names.push(SharedName { number, finished_games });
            } else if history.count() > 0 {
                games.numbers.push(number);
                games.histories.push(history);
                games.mean_ratings.push(mean_rating);
            }
        }
        games.recovered = lost_results::recover(&mut games.histories);
        games.totals = LevelTotals::of(&games.histories, levels);
        games
    }

    pub fn unfinished(&self) -> u64 {
        self.totals.iter().map(|level| level.unfinished).sum()
    }

    /// The levels at which people have finished a game.
    pub fn played_levels(&self) -> Vec<usize> {
        (0..self.totals.len()).filter(|&level| self.totals[level].finished() > 0).collect()
    }

    /// The played levels whose people played no other level, if several have been played.
    pub fn levels_apart(&self) -> Vec<usize> {
        let mut is_compared = vec![false; self.totals.len()];
        let movers = self.histories.iter().filter(|person| person.has_several_levels());
        for batch in movers.flat_map(History::batches) {
            is_compared[batch.level] = true;
        }
        let played = self.played_levels();
        played.iter().copied().filter(|&level| played.len() > 1 && !is_compared[level]).collect()
    }
}

impl Record {
    fn count(&self) -> u64 {
        self.games.len() as u64 + self.totals.iter().map(|batch| batch.count).sum::<u64>()
    }

    fn ratings(&self) -> impl Iterator<Item = f64> {
        let stated = self.games.iter().filter(|game| game.rating != 0.0);
        stated.map(|game| f64::from(game.rating)).chain(self.rating_in_totals)
    }

    fn mean_rating(&self) -> Option<f64> {
        let count = self.ratings().count();
        (count > 0).then(|| self.ratings().sum::<f64>() / count as f64)
    }

    fn into_history(self) -> History {
        let rating = self.ratings().next();
        let games = self.games.iter().map(|game| game.played).collect();
        History { games, totals: self.totals, rating }
    }
}

/// A record for each player of the log, in the order of the files.
fn read_records(log: &GameLog, level_of: &[Option<usize>]) -> Vec<Record> {
    let mut records: Vec<Record> = level_of.iter().map(|_| Record::default()).collect();
    for game in log.games() {
        let Some(sides) = Sides::of(game.players, level_of) else { continue };
        let outcome = match game.half_points {
            Some(half_points) => sides.outcome(half_points.into()),
            None => Outcome::Unfinished,
        };
        records[game.players[sides.person_seat] as usize].games.push(DatedGame {
            played: Played { level: sides.level, outcome },
            time: game.details.time,
            rating: game.details.ratings[sides.person_seat],
        });
    }
    for row in log.totals() {
        let Some(sides) = Sides::of(row.players, level_of) else { continue };
        let record = &mut records[row.players[sides.person_seat] as usize];
        for (half_points, count) in row.results.into_iter().enumerate() {
            if count > 0 {
                let outcome = sides.outcome(half_points);
                record.totals.push(Batch { level: sides.level, outcome, count });
            }
        }
        if row.ratings[sides.person_seat] != 0.0 {
            record.rating_in_totals = Some(row.ratings[sides.person_seat].into());
        }
    }
    records
}

fn count_other_games(log: &GameLog, level_of: &[Option<usize>]) -> u64 {
    let has_no_level =
        |players: [u32; 2]| players.iter().all(|&player| level_of[player as usize].is_none());
    let singly =
        log.games().filter(|game| game.half_points.is_some() && has_no_level(game.players));
    let in_totals = log.totals().filter(|row| has_no_level(row.players));
    singly.count() as u64 + in_totals.map(|row| row.games()).sum::<u64>()
}

/// Puts each person's games in the order in which they were played.
fn put_in_order(records: &mut [Record], levels: usize) {
    let is_reversed = is_newest_first(records, levels);
    for Record { games, .. } in records {
        if is_reversed {
            games.reverse();
        }
        if games.iter().all(|game| game.time.is_some()) {
            games.sort_by_key(|game| game.time);
        }
    }
}

/// Whether the files list the latest games first, as many sites do.
fn is_newest_first(records: &[Record], levels: usize) -> bool {
    let pairs = records.iter().flat_map(|record| record.games.windows(2));
    let count_times = |ordering: Ordering| {
        let times = pairs.clone().filter_map(|pair| pair[0].time.zip(pair[1].time));
        times.filter(|(one, next)| one.cmp(next) == ordering).count()
    };
    let rising = count_times(Ordering::Less);
    let falling = count_times(Ordering::Greater);
    if rising != falling {
        return falling > rising;
    }

    // With no times to go by, the order shows in people who climb: a result tells the next level
    // better than the one before. The margin is over three standard errors.
    let forward =
        count_usual_moves(pairs.clone().map(|pair| (pair[0].played, pair[1].played.level)), levels);
    let backward =
        count_usual_moves(pairs.clone().map(|pair| (pair[1].played, pair[0].played.level)), levels);
    backward as f64 > forward as f64 + 2.0 * (pairs.count() as f64).sqrt()
}

/// The number of games from which a name is taken to be shared. The default name of an app is like
/// that: it would count as one person who is even with every level.
fn least_games_of_shared_name(records: &[Record]) -> u64 {
    let mut counts: Vec<u64> =
        records.iter().map(Record::count).filter(|&count| count > 0).collect();
    if counts.len() < SHARED_NAME_CROWD {
        return u64::MAX;
    }
    counts.sort_unstable();
    let by_share = SHARED_NAME_SHARE * counts.iter().sum::<u64>() as f64;
    (SHARED_NAME_MULTIPLE * counts[counts.len() / 2]).max(by_share as u64)
}
