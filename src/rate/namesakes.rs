//! Tells person 3 from level 3, in files that number both.

use std::collections::{BTreeSet, HashMap};

use super::log::{GameLog, Source};
use crate::error::{Error, Result};

/// Gives a number of their own to each person whose name is a number that a level has too.
pub fn separate(log: &mut GameLog) -> Result<()> {
    let mut levels: BTreeSet<u32> =
        log.levels.iter().filter_map(|name| log.players.find(name)).collect();
    for source in log.sources.iter().filter(|source| source.is_of_app && !log.is_for_levels()) {
        levels.extend(seatings(log, source).map(|[_, level]| level));
    }
    let numbered: BTreeSet<u32> =
        levels.iter().copied().filter(|&level| is_number(log.players.name(level))).collect();
    if numbered.is_empty() {
        return Ok(());
    }

    let mut namesakes = HashMap::new();
    for source in log.sources.clone() {
        let Some(seat) = seat_of_people(log, &source, &levels)? else { continue };
        let in_games = log.games[source.games].iter_mut().map(|game| &mut game.players[seat]);
        let in_totals = log.totals[source.totals].iter_mut().map(|row| &mut row.players[seat]);
        for person in in_games.chain(in_totals).filter(|person| numbered.contains(person)) {
            let level = *person;
            *person = *namesakes.entry(level).or_insert_with(|| log.players.add_namesake(level));
        }
    }
    Ok(())
}

fn is_number(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_digit())
}

/// The two players of each game and row of totals of `source`.
fn seatings(log: &GameLog, source: &Source) -> impl Iterator<Item = [u32; 2]> + Clone {
    let in_games = log.games[source.games.clone()].iter().map(|game| game.players);
    in_games.chain(log.totals[source.totals.clone()].iter().map(|row| row.players))
}

/// The seat that only people have in `source`, if there is one.
fn seat_of_people(log: &GameLog, source: &Source, levels: &BTreeSet<u32>) -> Result<Option<usize>> {
    if source.is_of_app {
        return Ok(Some(0));
    }
    let seatings = seatings(log, source);
    let is_numbered_person =
        |player: u32| !levels.contains(&player) && is_number(log.players.name(player));
    if !log.is_for_levels() || !seatings.clone().flatten().any(is_numbered_person) {
        return Ok(None);
    }
    let has_only_levels = |seat: usize| seatings.clone().all(|seats| levels.contains(&seats[seat]));
    if let Some(seat) = (0..2).find(|&seat| has_only_levels(1 - seat)) {
        return Ok(Some(seat));
    }
    match seatings.clone().find(|seats| seats.iter().all(|player| levels.contains(player))) {
        None => Ok(None),
        Some(seats) => {
            let [first, second] = seats.map(|player| log.players.name(player));
            Err(Error::input(format!(
                "{} numbers both people and levels, so in the game of `{first}` and `{second}` \
                 either may be a person",
                source.name
            ))
            .help("give the levels names that no person has, such as L1 and L2"))
        }
    }
}
