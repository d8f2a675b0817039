//! A match or a tournament, from a file or from flags.

use std::path::Path;

use super::contest::{self, Contest, Terms};
use super::players::{Field, Role};
use super::section::Section;
use super::{Flags, Pairing, bar};
use crate::arena::Catalog;
use crate::error::{Error, Result};
use crate::text::file;

const MAX_PLAYERS: usize = 100;

impl Contest {
    pub fn load_match(path: &Path, catalog: &Catalog) -> Result<Self> {
        let text = file::read(path, file::SETTINGS_MIB)?;
        let contest = Section::from_toml(&text).and_then(|top| read(&top, path, catalog));
        contest.map_err(|error| error.within(path.display(), &text))
    }

    pub fn match_from(flags: &Flags, catalog: &Catalog) -> Result<Self> {
        flags.read(|top| read(top, Path::new("match"), catalog))
    }

    /// The same contest with another cap on the games of a pairing, which `flag` gave.
    pub fn set_max_games(&mut self, flag: &str, games: u64) -> Result<()> {
        if self.plan.declaration.bar.is_some_and(|bar| bar.is_observed()) {
            return Err(Error::input(format!("{flag} does not apply to the observed rule"))
                .help("its number of games is part of the bar: change `games` in the file"));
        }
        let games = crate::game::read_count(flag, &games.into(), 2..=bar::MAX_GAMES)?;
        self.plan.max_games = bar::whole_pairs(flag, games)?;
        Ok(())
    }
}

fn read(top: &Section, path: &Path, catalog: &Catalog) -> Result<Contest> {
    top.refuse("rung", "this is a ladder, not a match", "play it with `rungs run`")?;
    top.refuse("sprt", "this is a check, not a match", "play it with `rungs check`")?;
    contest::check_top(top, &["engine", "games", "tournament"])?;
    let folder = contest::folder_of(path);
    let mut field = Field::read(top, folder, catalog)?;
    contest::enter_all(top, "engine", MAX_PLAYERS, Role::Entrant, &mut field)?;

    let players = field.players.len();
    let kinds = [("round-robin", players), ("roundrobin", players), ("gauntlet", 1)];
    let (hosts, _) =
        top.lend(folder, "tournament", |keys| keys.choice("tournament", "round-robin", &kinds))?;
    let pairings =
        (0..hosts).flat_map(|a| (a + 1..players).map(move |b| Pairing::new(a, b))).collect();
    let games = top.count("games", 2..=bar::MAX_GAMES)?.ok_or_else(|| {
        Error::input("the match has no number of games")
            .help("add `games = 100`, which is for each pairing")
    })?;
    let max_games = bar::whole_pairs("games", games).map_err(|error| top.blame("games", error))?;
    Contest::read(top, path, field, Terms { pairings, bar: None, max_games })
}
