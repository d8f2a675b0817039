//! `games.csv`, with a row for each finished game.
//!
//! The file is replaced whole, so it never holds part of a row. It may have been saved again by a
//! spreadsheet, so it is read as `rungs rate` reads it, and a new row follows the header that it has.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::game::{GameEnding, GameResult, SavedGame};
use crate::arena::{Termination, Winner};
use crate::error::{Error, Result};
use crate::rate::{CsvHeader, normalize_heading};
use crate::store::{self, GAMES_CSV};
use crate::text::cell::{cell, file_start, unguarded};
use crate::text::file;

/// The header of a new file.
const HEADER: &str =
    "player,opponent,result,helped,blind,seat,termination,date,seed,opening,moves,game_id";

/// The columns without which the file is not taken for one of ours.
const NEEDED_COLUMNS: [&str; 3] = ["player", "opponent", "result"];

const MAX_MIB: u64 = 256;

/// The whole file, in memory.
pub struct GamesFile {
    text: String,
    header: CsvHeader,
}

impl GamesFile {
    fn empty() -> Self {
        let text = format!("{HEADER}\n");
        let header = CsvHeader::find(&text).expect("`rate` reads our header");
        Self { text, header }
    }

    /// The file in `folder`, or an empty one if it has none.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(GAMES_CSV);
        if !path.exists() {
            return Ok(Self::empty());
        }
        if !path.is_file() {
            return Err(
                Error::input(format!("{} is not a file", path.display())).help("move it away")
            );
        }
        let text = file::read(&path, MAX_MIB)?;
        if HEADER.starts_with(text.trim()) {
            return Ok(Self::empty());
        }

        let header = CsvHeader::find(&text).ok();
        match header
            .filter(|header| NEEDED_COLUMNS.iter().all(|name| header.column(name).is_some()))
        {
            Some(header) => Ok(Self { text, header }),
            None => Err(Error::input(format!(
                "no game can be added to {}: it has no header with the columns `{}`",
                path.display(),
                NEEDED_COLUMNS.join("`, `")
            ))
            .help("put those headings back, or move the file away")),
        }
    }

    /// Adds the row of a finished game against the rung named `level`, unless the file has it.
    pub fn add(&mut self, game: &SavedGame, level: &str) {
        let had_all_columns = self.restore_columns();
        let row = self.row_of(game, level);

        // A folder of format 2 may end in the start of this very row, if the disk filled up.
        let last_line = self.text.rfind('\n').map_or(self.text.len(), |end| end + 1);
        if had_all_columns && row.starts_with(&self.text[last_line..]) {
            self.text.truncate(last_line);
        }

        if !self.has(game) {
            if !self.text.ends_with('\n') {
                self.text.push('\n');
            }
            self.text.push_str(&row);
        }
    }

    /// Adds to the header each of our columns that it lacks, and returns whether it had them all.
    /// Without `helped`, for one, a game with help would be rated.
    fn restore_columns(&mut self) -> bool {
        // A file of format 2 has no `game_id`, and its games are told apart by their seeds.
        let has_seeds = self.header.column("seed").is_some();
        let is_missing =
            |name: &&str| self.header.column(name).is_none() && !(*name == "game_id" && has_seeds);
        let missing: Vec<&str> = HEADER.split(',').filter(is_missing).collect();
        if missing.is_empty() {
            return true;
        }

        let old_line = self.text[self.header.line.clone()].to_owned();
        let mut new_line = old_line.clone();
        for name in missing {
            new_line.push(char::from(self.header.delimiter));
            new_line.push_str(name);
            self.header.headings.push(normalize_heading(name));
        }
        self.header.line.end = self.header.line.start + new_line.len();

        // Files that were joined repeat the header, and each copy must stay equal to the first.
        let lines = self.text.split('\n');
        let lines: Vec<&str> =
            lines.map(|line| if line == old_line { &new_line } else { line }).collect();
        self.text = lines.join("\n");
        false
    }

    /// The line for `game`, with the file's own delimiter and order of columns.
    fn row_of(&self, game: &SavedGame, level: &str) -> String {
        let mut writer =
            csv::WriterBuilder::new().delimiter(self.header.delimiter).from_writer(Vec::new());
        let values = self.header.headings.iter().map(|heading| value_of(heading, game, level));
        let cells = values.map(|value| cell(&value).into_owned());
        writer.write_record(cells).expect("memory can be written to");
        let bytes = writer.into_inner().expect("memory can be written to");
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn has(&self, game: &SavedGame) -> bool {
        if self.header.column("game_id").is_some() {
            return self.text.contains(&game.id);
        }
        let seed = game.seed.to_string();
        let mut seeds_and_players = self.cells_of("seed").zip(self.cells_of("player"));
        seeds_and_players.any(|(other, player)| other == seed && player == game.person)
    }

    /// Each row's cell in the column of this heading.
    fn cells_of(&self, heading: &str) -> impl Iterator<Item = String> {
        let column = self.header.column(heading);
        self.header.rows(&self.text).map(move |row| {
            let text = column.and_then(|column| row.get(column)).unwrap_or_default();
            unguarded(text.trim()).to_owned()
        })
    }

    /// How many rows each opponent has.
    pub fn games_by_level(&self) -> BTreeMap<String, u64> {
        let mut counts = BTreeMap::new();
        for level in self.cells_of("opponent") {
            *counts.entry(level).or_default() += 1;
        }
        counts
    }

    /// Replaces the file in `folder` atomically, as UTF-8.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let path = folder.join(GAMES_CSV);
        self.replace(&path).map_err(|cause| Error::unwritable(&path, &cause))
    }

    fn replace(&self, path: &Path) -> io::Result<()> {
        // A file that may not be written, or that a spreadsheet holds, is not replaced either.
        let permissions = match File::options().append(true).open(path) {
            Ok(old) => Some(old.metadata()?.permissions()),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(cause),
        };

        // If the file is a link, it stays one.
        let target: PathBuf = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = target.parent().unwrap_or(Path::new(""));
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        store::replace(folder, &name, |out| {
            out.write_all(file_start([self.text.as_str()].into_iter()))?;
            out.write_all(self.text.as_bytes())
        })?;

        if let Some(permissions) = permissions {
            // The rows are written, even on a file system that has no permissions to set.
            let _ = fs::set_permissions(&target, permissions);
        }
        Ok(())
    }
}

/// What `game` has in the column of this normalized `heading`. A column of the user's own is empty.
fn value_of(heading: &str, game: &SavedGame, level: &str) -> String {
    match heading {
        "player" => game.person.clone(),
        "opponent" => level.to_owned(),
        "result" => match game.result() {
            Some(GameResult::Loss) => "loss".to_owned(),
            Some(GameResult::Draw) => "draw".to_owned(),
            Some(GameResult::Win) => "win".to_owned(),
            None => String::new(),
        },
        "helped" => game.had_help.to_string(),
        "blind" => game.is_blind.to_string(),
        "seat" => if game.is_first { "first" } else { "second" }.to_owned(),
        "termination" => {
            game.ending.as_ref().map(|ending| ending.termination.to_string()).unwrap_or_default()
        }
        "date" => game.date(),
        "seed" => game.seed.to_string(),
        "opening" => game.opening.clone(),
        "moves" => game.moves.join(" "),
        "gameid" => game.id.clone(),
        // A user may add this column to leave games out, and `rate` refuses an empty cell in it.
        "counted" => true.to_string(),
        _ => String::new(),
    }
}

/// The text of a file in which `person` has lost to `level`, then drawn with it, and then beaten it.
pub fn sample_games(person: &str, level: &str) -> String {
    let mut file = GamesFile::empty();
    for winner in [Winner::Second, Winner::Draw, Winner::First] {
        let game = SavedGame {
            person: person.to_owned(),
            is_first: true,
            ending: Some(GameEnding { winner, termination: Termination::Resignation }),
            ..SavedGame::default()
        };
        let row = file.row_of(&game, level);
        file.text.push_str(&row);
    }
    file.text
}
