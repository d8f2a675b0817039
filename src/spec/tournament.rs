//! A match or a tournament, from a file or from flags.

use std::path::Path;

use super::contest::{self, Contest, Terms};
use super::players::{Field, Role};
use super::section::{self, Section};
use super::{Flags, Pairing, bar};
use crate::error::{Error, Result};
use crate::play::Catalog;

const MAX_PLAYERS: usize = 100;

impl Contest {
    pub fn load_match(path: &Path, catalog: &Catalog) -> Result<Self> {
        section::read(&section::load(path)?, path, |top| read(top, path, catalog))
    }

    pub fn match_from(flags: &Flags, catalog: &Catalog) -> Result<Self> {
        flags.read(|top| read(top, Path::new("match"), catalog))
    }
}

fn read(top: &Section, path: &Path, catalog: &Catalog) -> Result<Contest> {
    top.refuse("rung", "this is a ladder, not a match", "play it with `rungs run`")?;
    top.refuse("sprt", "this is a check, not a match", "play it with `rungs check`")?;
    contest::check_top(top, &["engine", "games", "tournament"])?;
    let mut field = Field::read(top, contest::folder_of(path), catalog)?;
    contest::enter_all(top, "engine", MAX_PLAYERS, Role::Entrant, &mut field)?;

    let players = field.players.len();
    let kinds = [("round-robin", players), ("roundrobin", players), ("gauntlet", 1)];
    let hosts = top.choice("tournament", "round-robin", &kinds)?;
    let pairings =
        (0..hosts).flat_map(|a| (a + 1..players).map(move |b| Pairing::new(a, b))).collect();
    let games = top.count("games", 2..=bar::MAX_GAMES)?.ok_or_else(|| {
        Error::input("the match has no number of games")
            .help("add `games = 100`, which is for each pairing")
    })?;
    let max_games = bar::whole_pairs("games", games).map_err(|error| top.blame("games", error))?;
    Contest::read(top, path, field, Terms { pairings, stopping_rule: None, max_games })
}
