//! A CSV file of the level to offer each person.

use std::io::{self, Write};

use super::LevelReport;
use crate::text::cell::{cell, file_start};

impl LevelReport {
    pub const OFFERS_HEADER: &str = "player,games,elo,elo_error,level,win_chance";

    /// Offers each person the level that they would beat with the chance nearest to `wanted`.
    pub fn write_offers(&self, wanted: f64, out: &mut dyn Write) -> io::Result<()> {
        let names =
            self.persons.iter().map(|it| &*it.name).chain(self.levels.iter().map(|it| &*it.name));
        out.write_all(file_start(names))?;
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(Self::OFFERS_HEADER.split(','))?;
        for (person, &skill) in self.persons.iter().zip(&self.population.skills) {
            let played = self.levels.iter().enumerate().filter(|(_, it)| it.for_people.is_some());
            let chances = played.map(|(at, level)| (level, self.population.win_chance(skill, at)));
            let best = chances
                .min_by(|one, other| (one.1 - wanted).abs().total_cmp(&(other.1 - wanted).abs()));
            if let Some((level, chance)) = best {
                let [elo, error] = [person.elo, person.error].map(|it| it.round() as i64);
                writer.serialize((
                    cell(&person.name),
                    person.games,
                    elo,
                    error,
                    cell(&level.name),
                    format!("{chance:.3}"),
                ))?;
            }
        }
        writer.flush()
    }
}
