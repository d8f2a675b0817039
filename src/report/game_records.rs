//! `games.pgn` or `games.sgf`: the games in their own record format, in the order of `games.csv`.

use super::entries::Entry;
use super::spool::Spool;
use crate::arena::GameToWrite;
use crate::error::{Error, Result};
use crate::game_api::{RecordFormat, Referee};
use crate::spec::RunSpec;
use crate::store::Folder;

pub struct GameRecordWriter<'a> {
    folder: &'a Folder,
    spec: &'a RunSpec,
    referee: &'a dyn Referee,
    format: RecordFormat,
    file_name: String,
    spool: Spool,
    /// The text of the latest pair. The buffer is kept to save allocations.
    text: String,
}

impl<'a> GameRecordWriter<'a> {
    /// `None` if the game has no record format, or its rules are unavailable.
    pub fn new(
        folder: &'a Folder,
        spec: &'a RunSpec,
        referee: Option<&'a dyn Referee>,
    ) -> Result<Option<Self>> {
        let Some(referee) = referee else { return Ok(None) };
        let Some(format) = referee.record_format() else { return Ok(None) };
        let file_name = format!("games.{}", format.extension());
        let spool = Spool::new(folder.path(), spec.pairings.len())
            .map_err(|cause| Error::unwritable(&folder.path().join(&file_name), &cause))?;
        Ok(Some(Self { folder, spec, referee, format, file_name, spool, text: String::new() }))
    }

    /// Adds the games of one pair.
    pub fn add(&mut self, entry: &Entry) -> Result<()> {
        let spec = self.spec;
        let record = &entry.record;
        self.text.clear();
        for (index, game) in record.games.iter().enumerate() {
            let number = entry.number + index as u64;
            let seated = spec.pairings[record.pairing].seated(index);
            let players = seated.map(|player| &spec.players[player]);
            let to_write = GameToWrite {
                counted: entry.counted,
                event: &spec.name,
                round: number,
                names: players.map(|player| &*player.name),
                timings: players.map(|player| player.engine()?.timing),
                opening: &record.opening,
                game,
            };
            self.format
                .write(self.referee, &to_write, &mut self.text)
                .map_err(|error| error.context(format!("game {number}")))?;
        }
        self.spool
            .append(record.pairing, self.text.as_bytes())
            .map_err(|cause| Error::unwritable(&self.folder.path().join(&self.file_name), &cause))
    }

    /// Writes the file, with the games of each pairing together.
    pub fn finish(self) -> Result<()> {
        self.folder.replace(&self.file_name, |out| self.spool.drain(out))
    }
}
