//! A CSV file of the level to offer each person.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use serde::Serialize;

use super::history::{History, LevelTotals, Outcome, Played};
use super::report::LevelReport;
use crate::adaptive::{Adaptive, USUAL_STEP};
use crate::stats::elo::Z95;
use crate::text::cell::{cell, file_start};

/// How far a step for people may be from what is expected of it, as a standard deviation in Elo.
const STEP_DEVIATION: f64 = 150.0;

/// From this many games at a level, a person's own record there limits what they are offered.
const MIN_GAMES_OF_RECORD: u64 = 3;

/// Games that are known only as totals are thinned to about this many, since the rule has forgotten
/// a game long before so many more have been played.
const MAX_UNORDERED_GAMES: f64 = 200.0;

#[derive(Serialize)]
struct Row<'a> {
    player: &'a str,
    games: u64,
    elo: i64,
    elo_error: i64,
    level: &'a str,
    win_chance: String,
}

impl LevelReport {
    pub const OFFERS_HEADER: &str = "player,games,elo,elo_error,level,win_chance";

    /// Offers each person the level that [`Adaptive`] gives after their games, for a `wanted` chance
    /// of winning.
    pub fn write_offers(&self, wanted: f64, out: &mut dyn Write) -> io::Result<()> {
        let population = &self.basis.population;
        let shift = &self.basis.shift;
        let level_names = self.levels.iter().map(|level| &level.name);
        let names = self.basis.people_names.iter().chain(level_names);
        out.write_all(file_start(names.map(String::as_str)))?;
        writeln!(out, "{}", Self::OFFERS_HEADER)?;
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);

        // The rule knows only the levels that have a rating, and numbers them by itself.
        let ratings = self.ratings_for_adaptive();
        let rated: Vec<usize> = (0..ratings.len()).filter(|&at| ratings[at].is_some()).collect();
        let place_of = |level: usize| rated.partition_point(|&other| other < level);
        let adaptive = Adaptive::new(ratings.into_iter().flatten().collect(), wanted)
            .map_err(io::Error::other)?;

        let are_unfinished_lost = population.lost_share_of_unfinished >= 0.5;
        for (person, history) in self.basis.games.histories.iter().enumerate() {
            let mut games = in_order(history).peekable();
            let mut state = adaptive.start();
            if let Some(first) = games.peek() {
                state.level = place_of(first.level);
            }
            for game in games {
                if game.outcome != Outcome::Unfinished || are_unfinished_lost {
                    state = adaptive.update(state, place_of(game.level), game.outcome.points());
                }
            }
            let fair = fair_levels(history, self.levels.len(), wanted);
            let level = rated[state.level].min(*fair.end()).max(*fair.start());
            let chance = adaptive.win_chance(state, place_of(level));

            let skill = population.skills()[person];
            let error = population.error_of_person(skill, history, &shift.zero);
            writer.serialize(Row {
                player: &cell(&self.basis.people_names[person]),
                games: history.count(),
                elo: (skill.elo + shift.elo).round() as i64,
                elo_error: libm::hypot(error, shift.error).round() as i64,
                level: &cell(&self.levels[level].name),
                win_chance: format!("{chance:.3}"),
            })?;
        }
        writer.flush()
    }

    /// The best guess at each level's rating for people, before the shift. A level has none if neither
    /// people nor bots have played it.
    pub fn ratings_for_adaptive(&self) -> Vec<Option<f64>> {
        let population = &self.basis.population;
        let played = self.basis.games.played_levels();
        let mut strengths = vec![None; self.levels.len()];

        // Each step between played levels is the mean of what people found and what was expected of
        // it, weighted by their precisions. A few games then cannot turn the ladder upside down.
        let mut strength = population.elo(played[0]);
        strengths[played[0]] = Some(strength);
        for neighbours in played.windows(2) {
            let lower = neighbours[0];
            let upper = neighbours[1];
            let found = population.elo(upper) - population.elo(lower);
            let variance = (population.error_of_gap(upper, lower) / Z95).powi(2);
            let expected =
                self.gap_among_bots(upper, lower).unwrap_or(USUAL_STEP * (upper - lower) as f64);
            let weight_of_expected = variance / (variance + STEP_DEVIATION * STEP_DEVIATION);
            strength += found + weight_of_expected * (expected - found);
            strengths[upper] = Some(strength);
        }

        let of_played = strengths.clone();
        for level in (0..strengths.len()).filter(|level| !played.contains(level)) {
            let below = played.iter().copied().rfind(|&other| other < level);
            let above = played.iter().copied().find(|&other| other > level);
            strengths[level] = self.strength_of_unplayed(level, below, above, &of_played);
        }
        strengths
    }

    /// Places a `level` by its rating among bots, from the nearest played levels `below` and `above`.
    fn strength_of_unplayed(
        &self,
        level: usize,
        below: Option<usize>,
        above: Option<usize>,
        strengths: &[Option<f64>],
    ) -> Option<f64> {
        if let (Some(below), Some(above)) = (below, above) {
            let share = self.gap_among_bots(level, below)? / self.gap_among_bots(above, below)?;
            let share = if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.5 };
            return Some((1.0 - share) * strengths[below]? + share * strengths[above]?);
        }
        let nearest = below.or(above)?;
        Some(strengths[nearest]? + self.gap_among_bots(level, nearest)?)
    }

    fn gap_among_bots(&self, level: usize, other: usize) -> Option<f64> {
        Some(self.levels[level].among_bots?.rating.elo - self.levels[other].among_bots?.rating.elo)
    }
}

/// A person's games, earliest first. Those that are known only as totals come before the others, with
/// each total spread evenly among the rest.
fn in_order(person: &History) -> impl Iterator<Item = Played> {
    let unordered: u64 = person.totals.iter().map(|batch| batch.count).sum();
    let kept_share = (MAX_UNORDERED_GAMES / unordered as f64).min(1.0);
    let mut timed_games = Vec::new();
    for batch in &person.totals {
        let kept = (batch.count as f64 * kept_share).round() as u32;
        for index in 0..kept {
            let time = (f64::from(index) + 0.5) / f64::from(kept);
            timed_games.push((time, Played { level: batch.level, outcome: batch.outcome }));
        }
    }
    timed_games.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    timed_games.into_iter().map(|(_, game)| game).chain(person.games.iter().copied())
}

/// Which of so many `levels` a person may be offered. A winner is not sent down: nobody is offered less
/// than a level at which they have won the `wanted` share, or, if they have won every game, than the
/// highest that they beat. And someone who has lost every game is not sent up.
fn fair_levels(person: &History, levels: usize, wanted: f64) -> RangeInclusive<usize> {
    let records = LevelTotals::of(std::slice::from_ref(person), levels);
    let games = |record: &LevelTotals| record.finished() + record.unfinished;
    let has_won_all = records.iter().all(|record| record.wins == games(record));
    let is_mastered = |record: &LevelTotals| {
        let has_record = has_won_all || games(record) >= MIN_GAMES_OF_RECORD;
        has_record && record.wins > 0 && record.wins as f64 >= wanted * games(record) as f64
    };
    let lowest = records.iter().rposition(is_mastered).unwrap_or(0);

    let has_lost_all = records.iter().all(|record| record.wins + record.draws == 0);
    let easiest_played = records.iter().position(|record| record.finished() > 0);
    let highest = easiest_played.filter(|_| has_lost_all).unwrap_or(levels - 1);
    lowest..=highest
}
