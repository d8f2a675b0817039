//! `games.pgn` or `games.sgf`: the games in their own record format, in the order of `games.csv`.

use super::Numbering;
use super::spool::Spool;
use crate::arena::{Arena, Sheet};
use crate::error::{Error, Result};
use crate::store::{Folder, Manifest, journal};

pub fn write(
    folder: &Folder,
    manifest: &Manifest,
    numbering: &Numbering,
    arena: &dyn Arena,
) -> Result<()> {
    let Some(extension) = arena.sheet_extension() else { return Ok(()) };
    let (name, declared) = (format!("games.{extension}"), &manifest.plan.declaration);
    let unwritable = |cause| Error::unwritable(&folder.path().join(&name), &cause);
    let mut spool = Spool::new(folder.path(), declared.pairings.len()).map_err(unwritable)?;
    let mut text = String::new();
    for record in journal::Reader::open(folder.path(), manifest)? {
        let record = record?;
        text.clear();
        for (at, game) in record.games.iter().enumerate() {
            let Some(round) = numbering.of(&record, at) else { continue };
            let names = declared.pairings[record.pairing]
                .seated(at)
                .map(|player| &*declared.players[player].name);
            let sheet =
                Sheet { event: &manifest.plan.name, round, names, opening: &record.opening, game };
            arena
                .write_sheet(&sheet, &mut text)
                .map_err(|error| error.context(format!("game {round}")))?;
        }
        spool.append(record.pairing, text.as_bytes()).map_err(unwritable)?;
    }
    folder.replace(&name, |out| spool.drain(out))
}
