//! What a tuning found, and the files and the text that say so. It holds no score: the tuning's own
//! games are no evidence of a gain.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value, json};

use super::games::Games;
use super::search::TuningSearch;
use super::subject::Subject;
use super::trials::pairs_to_show_no_effect;
use crate::error::Result;
use crate::report::table::{BLANK, Table};
use crate::store::{self, Folder};
use crate::text::cell::{cell, file_start};
use crate::text::number::{counted, grouped};
use crate::text::{listed, words, wrap};

const TUNING_JSON: &str = "tuning.json";
pub const PATH_CSV: &str = "parameters.csv";
const TUNED_TXT: &str = "tuned.txt";

/// The files that [`TuningOutcome::write`] writes.
pub const FILES: [&str; 3] = [TUNING_JSON, PATH_CSV, TUNED_TXT];

/// The verdict of a tuning that has nothing to confirm.
pub const NO_BETTER_VALUES: &str =
    "FAIL: the tuning found no better values than the starting ones, so there is nothing to test.";

#[derive(Serialize, Deserialize)]
pub struct TuningOutcome {
    format: u64,
    id: String,
    pub game: String,
    /// The name of the engine's program or of the bot, or else `driver`.
    pub player: String,
    pub seed: u64,
    pub games: u64,
    /// How many of the tuning's pairs had a forfeit.
    forfeited_pairs: u64,
    /// In how many games a parameter had to change no move. `None` if no game can show that.
    games_without_change: Option<u64>,
    /// What precedes a parameter's name in a word of the player.
    prefix: String,
    pub parameters: Vec<Tuned>,
    /// The number of games at each point of the parameters' paths.
    pub path_games: Vec<u64>,
    /// The id of the check that confirms these values.
    pub confirmation_id: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Tuned {
    pub name: String,
    pub start: Number,
    pub min: Number,
    pub max: Number,
    pub value: Number,
    changed_no_move: bool,
    pub path: Vec<Number>,
}

impl Tuned {
    fn is_on_bound(&self) -> bool {
        !self.changed_no_move && (self.value == self.min || self.value == self.max)
    }

    /// What is remarkable about the value, if anything is.
    pub fn note(&self) -> Option<&'static str> {
        match self.is_on_bound() {
            true if self.value == self.min => Some("at its minimum"),
            true => Some("at its maximum"),
            false => self.changed_no_move.then_some("changed no move"),
        }
    }
}

impl TuningOutcome {
    /// A parameter that is `inert` goes back to its start, since only noise has moved it.
    pub fn new(
        id: String,
        games: &Games,
        search: &TuningSearch,
        values: Vec<f64>,
        inert: Option<Vec<bool>>,
    ) -> Self {
        let spec = games.spec();
        let pairs = search.tuner.pairs();
        let mut path = vec![(0, games.subject.start_values())];
        path.extend(search.tuner.path().into_iter().filter(|(played, _)| *played < pairs));

        let mut parameters = Vec::new();
        for (index, (parameter, value)) in games.subject.parameters.iter().zip(values).enumerate() {
            let domain = parameter.domain;
            let changed_no_move = inert.as_ref().is_some_and(|inert| inert[index]);
            let value = if changed_no_move { domain.start } else { value };
            let points = path.iter().map(|(_, values)| values[index]).chain([value]);
            parameters.push(Tuned {
                name: parameter.name.clone(),
                start: parameter.number(domain.start),
                min: parameter.number(domain.min),
                max: parameter.number(domain.max),
                value: parameter.number(value),
                changed_no_move,
                path: points.map(|point| parameter.number(point)).collect(),
            });
        }

        let in_games = |pairs: u64| pairs * spec.games_per_pair();
        let program = spec.players[0].engine().map(|engine| Path::new(&engine.program.cmd));
        let program_name = program.and_then(Path::file_name).and_then(|name| name.to_str());
        Self {
            format: store::FORMAT,
            id,
            game: spec.game.clone(),
            player: program_name.unwrap_or(spec.players[0].bot()).to_owned(),
            seed: spec.seed,
            games: in_games(pairs),
            forfeited_pairs: search.forfeits,
            games_without_change: inert.map(|_| in_games(pairs_to_show_no_effect(pairs))),
            prefix: if games.subject.is_bot() { "" } else { "option." }.to_owned(),
            parameters,
            path_games: path
                .iter()
                .map(|(played, _)| *played)
                .chain([pairs])
                .map(in_games)
                .collect(),
            confirmation_id: None,
        }
    }

    /// The outcome that `folder` holds, if it holds one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(TUNING_JSON);
        if !path.exists() {
            return Ok(None);
        }
        store::read_json(&path, "tuning", "the same `rungs tune` command writes it again").map(Some)
    }

    /// Whether this is the outcome of the tuning with this `id`, after so many `games`.
    pub fn is_of(&self, id: &str, games: u64, subject: &Subject) -> bool {
        let has_whole_path = |tuned: &Tuned| tuned.path.len() == self.path_games.len();
        self.id == id
            && self.games == games
            && self.parameters.len() == subject.parameters.len()
            && self.parameters.iter().all(has_whole_path)
    }

    pub fn values(&self) -> Vec<f64> {
        self.parameters.iter().map(|tuned| tuned.value.as_f64().unwrap_or_default()).collect()
    }

    pub fn write(&self, folder: &Folder, subject: &Subject) -> Result<()> {
        folder.replace(PATH_CSV, |out| self.write_path(out))?;
        folder.replace(TUNED_TXT, |out| self.write_list(out, subject))?;
        folder.write_json(TUNING_JSON, self)
    }

    /// Writes a row for each point of the path, with a column for each parameter.
    fn write_path(&self, out: &mut dyn Write) -> io::Result<()> {
        let names = self.parameters.iter().map(|tuned| tuned.name.as_str());
        out.write_all(file_start(names.clone()))?;
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        writer.serialize(("games", names.map(cell).collect::<Vec<_>>()))?;
        for (point, games) in self.path_games.iter().enumerate() {
            let values: Vec<_> = self.parameters.iter().map(|tuned| &tuned.path[point]).collect();
            writer.serialize((games, values))?;
        }
        writer.flush()
    }

    /// Writes a file of parameters that starts at the tuned values.
    fn write_list(&self, out: &mut dyn Write, subject: &Subject) -> io::Result<()> {
        for (tuned, parameter) in self.parameters.iter().zip(&subject.parameters) {
            let Tuned { name, value, min, max, .. } = tuned;
            let quote = if name.contains(',') { "\"" } else { "" };
            let kind = if parameter.domain.is_integer { "int" } else { "float" };
            let c_end = parameter.domain.step;
            let r_end = parameter.r_end;
            writeln!(out, "{quote}{name}{quote}, {kind}, {value}, {min}, {max}, {c_end}, {r_end}")?;
        }
        Ok(())
    }

    /// The fields that `--json` adds to the confirmation's summary.
    pub fn add_to_json(&self, summary: &mut Value) {
        let by_name = |number: fn(&Tuned) -> &Number| -> Map<String, Value> {
            self.parameters.iter().map(|tuned| (tuned.name.clone(), json!(number(tuned)))).collect()
        };
        summary["parameters"] = by_name(|tuned| &tuned.value).into();
        summary["tuning"] = json!({
            "games": self.games,
            "start": by_name(|tuned| &tuned.start),
            "on_bound": self.names(Tuned::is_on_bound),
            "changed_no_move": self.games_without_change.map(|_| self.names(|tuned| tuned.changed_no_move)),
            "forfeited_pairs": self.forfeited_pairs,
        });
    }

    fn names(&self, is_wanted: fn(&Tuned) -> bool) -> Vec<&str> {
        self.parameters.iter().filter(|tuned| is_wanted(tuned)).map(|tuned| &*tuned.name).collect()
    }

    pub fn table(&self) -> Table {
        let rows = self.parameters.iter().map(|tuned| {
            let Tuned { name, start, value, min, max, .. } = tuned;
            let note = tuned.note().unwrap_or(BLANK).to_owned();
            [name.clone(), start.to_string(), value.to_string(), format!("{min} to {max}"), note]
        });
        Table::new(&["Parameter", "Start", "Tuned", "Range", "Note"], rows)
    }

    /// The values as words of a player, quoted for a shell.
    pub fn words(&self) -> String {
        let mut all = Vec::new();
        for Tuned { name, value, .. } in &self.parameters {
            let word = format!("{}{name}={value}", self.prefix);
            let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "._=-".contains(c));
            all.push(if is_plain { word } else { words::quote(&word) });
        }
        all.join(" ")
    }

    /// Sentences on the parameters that need a second look, and on forfeits.
    pub fn remarks(&self) -> Vec<String> {
        let in_words = |names: Vec<&str>| {
            (!names.is_empty()).then(|| listed(names.iter().map(|name| format!("`{name}`"))))
        };
        let mut remarks = Vec::new();
        if let Some(names) = in_words(self.names(Tuned::is_on_bound)) {
            remarks.push(format!("Ended on a bound: {names}. A wider range may do better."));
        }
        match (self.games_without_change, in_words(self.names(|tuned| tuned.changed_no_move))) {
            (Some(games), Some(names)) => remarks.push(format!(
                "Changed no move at all, in {} games each: {names}. Each keeps its starting value. \
                 Check that the player reads it, under that name.",
                grouped(games),
            )),
            (Some(_), None) => {}
            (None, _) => remarks.push(
                "Whether each parameter changes a move is not known, since the games do not replay \
                 or have no moves."
                    .to_owned(),
            ),
        }
        if self.forfeited_pairs > 0 {
            remarks.push(format!(
                "The player failed in {} of the tuning. Each failure counted as a loss for the \
                 values that it had.",
                counted(self.forfeited_pairs, "pair"),
            ));
        }
        remarks
    }
}

impl fmt::Display for TuningOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters = counted(self.parameters.len() as u64, "parameter");
        write!(f, "Tuned {parameters} in {}.\n\n{}", counted(self.games, "game"), self.table())?;
        for remark in self.remarks() {
            write!(f, "\n\n{}", wrap(&remark))?;
        }
        write!(f, "\n\nThe tuned values, to paste:\n{}", self.words())
    }
}
