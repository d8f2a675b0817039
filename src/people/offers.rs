//! A CSV file of the level to offer each person.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use serde::Serialize;

use super::history::{History, LevelTotals};
use super::report::LevelReport;
use crate::stats::elo::Z95;
use crate::text::cell::{cell, file_start};

/// Before any game, a step with no rating among bots is taken to be this many Elo.
const USUAL_STEP: f64 = 200.0;

/// How far a step for people may be from what is expected of it, as a standard deviation in Elo.
const STEP_DEVIATION: f64 = 150.0;

/// From this many games at a level, a person's own record there limits what they are offered.
const MIN_GAMES_OF_RECORD: u64 = 3;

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

    /// Offers each person the level that they would beat with the chance nearest to `wanted`.
    pub fn write_offers(&self, wanted: f64, out: &mut dyn Write) -> io::Result<()> {
        let population = &self.basis.population;
        let shift = &self.basis.shift;
        let level_names = self.levels.iter().map(|level| &level.name);
        let names = self.basis.people_names.iter().chain(level_names);
        out.write_all(file_start(names.map(String::as_str)))?;
        writeln!(out, "{}", Self::OFFERS_HEADER)?;
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);

        let strengths = self.strengths_for_offers();
        for (person, history) in self.basis.games.histories.iter().enumerate() {
            // The person keeps their lead over the levels that they played.
            let skill = population.skills()[person];
            let moved_by = history.mean_over_levels(|level| {
                strengths[level].map_or(0.0, |strength| strength - population.elo(level))
            });
            let chance_against = |level: usize| {
                let lead = skill.latest_elo + moved_by - strengths[level]?;
                Some((level, population.win_chance(lead, skill.deviation)))
            };
            let best =
                fair_levels(history, self.levels.len(), wanted).filter_map(chance_against).min_by(
                    |(_, one), (_, other)| (one - wanted).abs().total_cmp(&(other - wanted).abs()),
                );
            let Some((level, chance)) = best else { continue };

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
    fn strengths_for_offers(&self) -> Vec<Option<f64>> {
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
