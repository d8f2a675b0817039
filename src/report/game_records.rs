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
    name: String,
    spool: Spool,
    text: String,
}

impl<'a> GameRecordWriter<'a> {
    /// `None` if the game has no record format, or its rules are unavailable.
    pub fn new(
        folder: &'a Folder,
        spec: &'a RunSpec,
        referee: Option<&'a dyn Referee>,
    ) -> Result<Option<Self>> {
        let Some((referee, format)) = referee.zip(referee.and_then(Referee::record_format)) else {
            return Ok(None);
        };
        let name = format!("games.{}", format.extension());
        let spool = Spool::new(folder.path(), spec.pairings.len())
            .map_err(|cause| Error::unwritable(&folder.path().join(&name), &cause))?;
        Ok(Some(Self { folder, spec, referee, format, name, spool, text: String::new() }))
    }

    pub fn add(&mut self, Entry { record, number, counted }: &Entry) -> Result<()> {
        let spec = self.spec;
        self.text.clear();
        for (at, (game, round)) in record.games.iter().zip(*number..).enumerate() {
            let players =
                spec.pairings[record.pairing].seated(at).map(|player| &spec.players[player]);
            let entry = GameToWrite {
                counted: *counted,
                event: &self.spec.name,
                round,
                names: players.map(|player| &*player.name),
                timings: players.map(|player| player.engine()?.timing),
                opening: &record.opening,
                game,
            };
            self.format
                .write(self.referee, &entry, &mut self.text)
                .map_err(|error| error.context(format!("game {round}")))?;
        }
        self.spool
            .append(record.pairing, self.text.as_bytes())
            .map_err(|cause| Error::unwritable(&self.folder.path().join(&self.name), &cause))
    }

    pub fn finish(self) -> Result<()> {
        self.folder.replace(&self.name, |out| self.spool.drain(out))
    }
}
