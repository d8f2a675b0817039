//! `rungs play`: a page on loopback where a person plays a ladder's rungs.

pub mod felt_wrong;
mod folder;
mod games_csv;
mod host;
mod saved;
mod server;
mod settling;
#[cfg(test)]
mod tests;
mod view;

use std::path::{Path, PathBuf};

use self::folder::PlayFolder;
use self::host::GameHost;
use self::server::PageServer;
use crate::arena::{Processes, RefereedGames};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::spec::RunSpec;
use crate::store::{GAMES_CSV, default_path};

pub struct Options {
    /// The folder for the game in progress and the finished games.
    pub out: Option<PathBuf>,
    /// The port to listen on. The default is the last one used, so that an open page goes on after a
    /// restart, or else any free port.
    pub port: Option<u16>,
    /// The seed that the games' seeds are derived from. Without one, each game's seed is random.
    pub seed: Option<u64>,
    /// The chance of winning that blind games aim to give.
    pub win_chance: f64,
    pub cancel: Cancellation,
}

/// Serves the page until it is cancelled. `on_ready` gets the page's address and the file of games.
pub fn serve(
    spec: &RunSpec,
    options: Options,
    on_ready: impl FnOnce(&str, &Path) -> Result<()>,
) -> Result<()> {
    if spec.driver().is_some() {
        return Err(Error::input("a driver plays whole games, so a person cannot play its rungs")
            .help("play a ladder of bots or engines"));
    }
    let games = RefereedGames::for_people(spec, &Processes::default().obeying(&options.cancel))?;
    view::check_showable(games.referee())?;
    for (level, rung) in spec.players.iter().enumerate() {
        games.handshake(level, &options.cancel).map_err(|error| error.about(&rung.name))?;
    }

    let path = options.out.unwrap_or_else(|| default_path(spec).with_extension("people"));
    let mut folder = PlayFolder::open(&path, spec)?;
    let server = PageServer::start(options.port, folder.saved.port, &folder.saved.token)?;
    folder.saved.port = server.port;
    let mut host =
        GameHost::new(spec, &games, folder, options.seed, options.win_chance, &options.cancel)?;

    on_ready(&server.url, &path.join(GAMES_CSV))?;
    while !options.cancel.is_cancelled() {
        server.answer_next(|request| host.answer(request));
    }
    Ok(())
}
