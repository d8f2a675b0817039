//! Finds the games that were given twice.
//!
//! Equal rows are not always one game: a person may well lose to a level twice. So a game is left out
//! only on evidence that chance would not give. There are three kinds, each with its function: a whole
//! source repeats another; a game's stamp proves it; or a long run of games repeats in order.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::log::{Game, GameLog, LeftOut, Proof, Source};
use super::result::HalfPoints;

/// Moves of this many bytes are unlikely to be played twice by chance.
pub const MIN_TELLING_MOVES: usize = 40;

/// A source of fewer games may equal another by chance.
const MIN_GAMES_OF_COPY: u64 = 5;

/// Sources of different formats are the same games if their totals agree in this many more counts
/// than they have pairings.
const MIN_AGREEING_COUNTS: usize = 4;

/// Sources overlap if, on the dates that they share, this share of one's games are in the other, and
/// at least [`MIN_AGREEING_ROWS`] distinct rows come equally often in both.
const MIN_CONTAINED_SHARE: f64 = 0.99;
const MIN_AGREEING_ROWS: usize = 20;

/// A repeated run must have this many bits of information, and this many distinct windows.
const MIN_RUN_EVIDENCE: usize = 50;

/// Runs are looked for by windows of this many games. Every run of twice as many holds a window that
/// starts at a multiple of this number, so only those windows are indexed.
const WINDOW: usize = 24;

/// A digest for use within this process.
pub fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

pub fn leave_out(log: &mut GameLog) {
    let count = |log: &GameLog| {
        log.games().count() as u64 + log.totals().map(|row| row.games()).sum::<u64>()
    };
    let before = count(log);
    if log.sources.len() > 1 {
        leave_out_copied_sources(log);
    }
    if log.sources.len() > 1 || log.games().any(|game| game.details.proof == Proof::Anywhere) {
        leave_out_equal_rows(log);
    }
    leave_out_repeated_runs(log);
    log.leave_out(LeftOut::Duplicate, before - count(log));
}

/// For each two players, the losses, draws and wins of the one with the lower number.
type CrossTable = BTreeMap<[u32; 2], [u64; 3]>;

fn cross_table(log: &GameLog, source: &Source) -> CrossTable {
    let mut table = CrossTable::new();
    let mut add = |[first, second]: [u32; 2], half_points: usize, count: u64| {
        let results = table.entry([first.min(second), first.max(second)]).or_default();
        results[if first < second { half_points } else { 2 - half_points }] += count;
    };
    for game in log.games[source.games.clone()].iter().filter(|game| !game.is_left_out) {
        if let Some(half_points) = game.half_points {
            add(game.players, half_points.into(), 1);
        }
    }
    for row in log.totals[source.totals.clone()].iter().filter(|row| !row.is_left_out) {
        for (half_points, count) in row.results.into_iter().enumerate() {
            add(row.players, half_points, count);
        }
    }
    table
}

/// Leaves out each source that has the same games as another, in any order or format.
fn leave_out_copied_sources(log: &mut GameLog) {
    // Of two copies, the one that says more is kept: pairs before single games, and those before
    // totals.
    let mut sources = log.sources.clone();
    sources.sort_by_key(|source| {
        let has_pairs = log.games[source.games.clone()].iter().any(|game| game.mate.is_some());
        (!has_pairs, source.games.is_empty())
    });

    let mut run_folders = HashSet::new();
    let mut stamped_copies = HashSet::new();
    let mut formats = HashMap::new();
    for source in sources {
        let table = cross_table(log, &source);
        let results = digest(&table);
        let games: u64 = table.values().flatten().sum();
        let counts = table.values().flatten().filter(|&&count| count > 0).count();
        let rows = log.games[source.games.clone()].iter().map(|game| digest(RowKey::of(game)));
        let stamps = rows.fold(0, u64::wrapping_add);

        let is_of_same_run =
            source.run_folder.is_some_and(|folder| !run_folders.insert((folder, results)));
        let is_copy = !stamped_copies.insert((results, stamps)) && games >= MIN_GAMES_OF_COPY;
        let is_converted = *formats.entry(results).or_insert(source.format) != source.format
            && counts >= table.len() + MIN_AGREEING_COUNTS;
        if is_of_same_run || is_copy || is_converted {
            for game in &mut log.games[source.games] {
                game.is_left_out = true;
            }
            for row in &mut log.totals[source.totals] {
                row.is_left_out = true;
            }
        }
    }
}

/// What two rows must share to be one game.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RowKey {
    players: [u32; 2],
    half_points: HalfPoints,
    stamp: u64,
}

impl RowKey {
    fn of(game: &Game) -> Self {
        Self { players: game.players, half_points: game.half_points, stamp: game.details.stamp }
    }
}

/// How often each row, and each stamp, comes in some games.
#[derive(Default)]
struct RowCounts {
    rows: HashMap<RowKey, u64>,
    stamps: HashMap<u64, u64>,
}

impl RowCounts {
    /// Counts a game, and returns how often its row has come.
    fn add(&mut self, game: &Game) -> u64 {
        *self.stamps.entry(game.details.stamp).or_default() += 1;
        let count = self.rows.entry(RowKey::of(game)).or_default();
        *count += 1;
        *count
    }

    fn count(&self, key: &RowKey) -> u64 {
        self.rows.get(key).copied().unwrap_or(0)
    }

    /// Whether these games and the `earlier` ones are overlapping exports. They are if, for each
    /// stamp such as a date, the games of one are among those of the other.
    fn overlaps(&self, earlier: &Self) -> bool {
        let smaller_count = |(stamp, &count): (&u64, &u64)| {
            count.min(earlier.stamps.get(stamp).copied().unwrap_or(0))
        };
        let possible: u64 = self.stamps.iter().map(smaller_count).sum();
        let shared: u64 = self.rows.iter().map(|(key, &count)| count.min(earlier.count(key))).sum();
        let shared_rows = self.rows.keys().filter(|key| earlier.count(key) > 0).count();
        // A large tournament holds the rows of any small one, but not equally often.
        let agreeing =
            self.rows.iter().filter(|&(key, &count)| count == earlier.count(key)).count();
        shared as f64 >= MIN_CONTAINED_SHARE * possible as f64
            && agreeing >= MIN_AGREEING_ROWS.max(shared_rows / 2)
    }
}

/// Leaves out each game that its stamp, or the overlap of two exports, shows to be an earlier one. A
/// row that one source has twice and another three times counts three times.
fn leave_out_equal_rows(log: &mut GameLog) {
    let mut earlier = RowCounts::default();
    for source in &log.sources {
        let games = &mut log.games[source.games.clone()];
        let mut here = RowCounts::default();
        let mut occurrences = Vec::with_capacity(games.len());
        for game in games.iter_mut().filter(|game| !game.is_left_out) {
            occurrences.push((here.add(game), game));
        }

        let is_overlap = here.overlaps(&earlier);
        // A `game_id` that most rows share names the kind of game, and not one game.
        let are_stamps_varied = 2 * here.stamps.len() >= occurrences.len();
        for (occurrence, game) in occurrences {
            let is_in_earlier = occurrence <= earlier.count(&RowKey::of(game));
            game.is_left_out = match game.details.proof {
                Proof::Anywhere if are_stamps_varied => is_in_earlier || occurrence > 1,
                Proof::AcrossFiles => is_in_earlier,
                Proof::Anywhere | Proof::Nowhere => is_in_earlier && is_overlap,
            };
        }
        for game in games.iter().filter(|game| !game.is_left_out) {
            earlier.add(game);
        }
    }
}

/// A game that still counts, as the search for runs sees it.
struct RunItem {
    /// The game's index in the log.
    index: u32,
    source: u32,
    /// A code for the players and the result.
    code: u64,
}

/// Leaves out each long run of games that repeats an earlier run in order. This finds overlapping
/// exports with no stamps, and the same games in two formats.
fn leave_out_repeated_runs(log: &mut GameLog) {
    let mut items = Vec::new();
    for (source, number) in log.sources.iter().zip(0..) {
        for index in source.games.clone().filter(|&index| !log.games[index].is_left_out) {
            items.push(RunItem {
                index: index as u32,
                source: number,
                code: code(&log.games[index]),
            });
        }
    }
    let is_same = |one: &RunItem, other: &RunItem| {
        let format = |item: &RunItem| log.sources[item.source as usize].format;
        let stamp = |item: &RunItem| log.games[item.index as usize].details.stamp;
        one.code == other.code && (format(one) != format(other) || stamp(one) == stamp(other))
    };

    let mut repeats = Vec::new();
    let mut windows = HashMap::new();
    // The items before `indexed` have their windows in `windows`, and those before `judged` are done.
    let mut indexed = 0;
    let mut judged = 0;
    let mut at = WINDOW;
    while at + WINDOW <= items.len() {
        while indexed + WINDOW <= at {
            windows.entry(window_code(&items[indexed..][..WINDOW])).or_insert(indexed);
            indexed += WINDOW;
        }
        let Some(&original) = windows.get(&window_code(&items[at..][..WINDOW])) else {
            at += 1;
            continue;
        };
        let distance = at - original;
        let matches = |&copy: &usize| is_same(&items[copy - distance], &items[copy]);
        let start = at - (judged.max(distance)..at).rev().take_while(matches).count();
        // The copy may not overlap the original.
        let limit = items.len().min(start + distance).max(at);
        let end = at + (at..limit).take_while(matches).count();
        if is_beyond_chance(&items[start..end], log) {
            repeats.extend(items[start..end].iter().map(|item| item.index as usize));
        }
        judged = end;
        at = end.max(at + 1);
    }
    for index in repeats {
        log.games[index].is_left_out = true;
    }
}

/// An odd number near 2⁶⁴ over the golden ratio, which mixes the bits of what it multiplies.
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

fn code(game: &Game) -> u64 {
    // There are fewer than 2²⁴ players, so the three parts do not overlap.
    let [first, second] = game.players.map(u64::from);
    let packed = first << 32 | second << 2 | u64::from(game.half_points.unwrap_or(3));
    packed.wrapping_mul(MIXER)
}

fn window_code(window: &[RunItem]) -> u64 {
    window.iter().fold(0, |sum: u64, item| sum.rotate_left(5).wrapping_add(item.code))
}

/// Whether a `run` says too much to have come twice by chance. A sweep says little however long it
/// is, and so does a short cycle of results.
fn is_beyond_chance(run: &[RunItem], log: &GameLog) -> bool {
    if run.len() < MIN_RUN_EVIDENCE + WINDOW / 3 {
        return false;
    }
    let mut outcomes = BTreeMap::<[u32; 2], [f64; 4]>::new();
    for item in run {
        let game = &log.games[item.index as usize];
        outcomes.entry(game.players).or_default()[usize::from(game.half_points.unwrap_or(3))] +=
            1.0;
    }
    let players: HashSet<&u32> = outcomes.keys().flatten().collect();

    // Each player is worth a bit, and each pairing the entropy of its results.
    let mut bits = players.len() as f64;
    for counts in outcomes.values() {
        let games: f64 = counts.iter().sum();
        let seen = counts.iter().filter(|&&count| count > 0.0);
        bits += seen.map(|count| count * libm::log2(games / count)).sum::<f64>();
    }
    let distinct_windows: HashSet<u64> = run.windows(WINDOW / 3).map(window_code).collect();
    bits >= MIN_RUN_EVIDENCE as f64 && distinct_windows.len() >= MIN_RUN_EVIDENCE
}
