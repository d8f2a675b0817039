//! Reads the file of a match or a tournament.

use std::path::Path;

use super::reader::{Role, check_top};
use super::{Openings, Pairing, RunSpec, Section, SpecReader, bar, keys, section};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::option::GAMES;

/// Who plays whom.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    RoundRobin,
    Gauntlet,
    SelfPlay,
}

impl RunSpec {
    /// Reads a match's file, as `rungs match FILE` does.
    pub fn load_match(path: impl AsRef<Path>, catalog: &Catalog) -> Result<Self> {
        let path = path.as_ref();
        section::read(&section::load(path)?, path, |top| Self::read_match(top, path, catalog))
    }

    pub(crate) fn read_match(top: &Section, path: &Path, catalog: &Catalog) -> Result<Self> {
        top.refuse("rung", "this is a ladder, not a match", "play it with `rungs run`")?;
        top.refuse("sprt", "this is a check, not a match", "play it with `rungs check`")?;
        check_top(top, keys::MATCH)?;
        let mut reader = SpecReader::new(top, path, catalog)?;

        let kinds = [
            ("round-robin", Kind::RoundRobin),
            ("roundrobin", Kind::RoundRobin),
            ("gauntlet", Kind::Gauntlet),
            ("self-play", Kind::SelfPlay),
        ];
        let kind = top.choice("tournament", "round-robin", &kinds)?;
        let role = if kind == Kind::SelfPlay { Role::SelfPlayer } else { Role::Entrant };
        reader.add_players("engine", keys::MAX_MATCH_PLAYERS, role)?;
        let players = reader.spec.players.len();
        let pairings = match kind {
            Kind::RoundRobin => Pairing::of_hosts(players, players),
            Kind::Gauntlet => Pairing::of_hosts(1, players),
            Kind::SelfPlay => (0..players).map(|player| Pairing::new(player, player)).collect(),
        };

        // The default number of games depends on the book, so the cap is set afterwards.
        let mut spec = reader.finish(pairings, None, 0)?;
        let games = match (top.count("games", 1..=bar::MAX_GAMES)?, &spec.openings) {
            (Some(games), _) => games,
            (None, Openings::Book { count, .. }) if kind == Kind::SelfPlay => *count,
            (None, _) => {
                return Err(Error::input("the match has no number of games").help(format!(
                    "give {GAMES} 100, or `games = 100` in a file; that is for each pairing"
                )));
            }
        };
        spec.set_max_games("games", games).map_err(|error| top.error_at("games", error))?;
        Ok(spec)
    }
}
