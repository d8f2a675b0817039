//! A match or a tournament.

use std::path::Path;

use super::reader::{Role, check_top};
use super::{Pairing, RunSpec, Section, SpecReader, bar, section};
use crate::catalog::Catalog;
use crate::error::{Error, Result};

const MAX_PLAYERS: usize = 100;

impl RunSpec {
    /// Reads a match's file, as `rungs match FILE` does.
    pub fn load_match(path: impl AsRef<Path>, catalog: &Catalog) -> Result<Self> {
        let path = path.as_ref();
        section::read(&section::load(path)?, path, |top| Self::read_match(top, path, catalog))
    }

    pub(crate) fn read_match(top: &Section, path: &Path, catalog: &Catalog) -> Result<Self> {
        top.refuse("rung", "this is a ladder, not a match", "play it with `rungs run`")?;
        top.refuse("sprt", "this is a check, not a match", "play it with `rungs check`")?;
        check_top(top, &["engine", "games", "tournament"])?;
        let mut reader = SpecReader::new(top, path, catalog)?;
        reader.add_players("engine", MAX_PLAYERS, Role::Entrant)?;

        let players = reader.spec.players.len();
        let kinds = [("round-robin", players), ("roundrobin", players), ("gauntlet", 1)];
        let hosts = top.choice("tournament", "round-robin", &kinds)?;
        let pairings =
            (0..hosts).flat_map(|a| (a + 1..players).map(move |b| Pairing::new(a, b))).collect();
        let games = top.count("games", 2..=bar::MAX_GAMES)?.ok_or_else(|| {
            Error::input("the match has no number of games")
                .help("add `games = 100`, which is for each pairing")
        })?;
        let max_games =
            bar::whole_pairs("games", games).map_err(|error| top.error_at("games", error))?;
        reader.finish(pairings, None, max_games)
    }
}
