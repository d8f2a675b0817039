//! A check: one candidate against its baseline, or every rung of a ladder against its own.

use std::path::Path;

use super::contest::{self, Contest, Terms};
use super::players::{Field, Role};
use super::section::{self, Section};
use super::{Flags, Pairing, bar, baseline, ladder, sprt};
use crate::error::{Error, Result};
use crate::play::Catalog;
use crate::stats::stopping_rule::StoppingRule;

impl Contest {
    pub fn check_from(flags: &Flags, catalog: &Catalog) -> Result<Self> {
        flags.read(|top| read(top, Path::new("check"), catalog))
    }

    pub fn load_check(path: &Path, catalog: &Catalog) -> Result<Self> {
        section::read(&section::load(path)?, path, |top| read(top, path, catalog))
    }

    /// The ladder at `path`, with each rung against itself as the `KEY=VALUE` words change it.
    pub fn load_ladder_check(path: &Path, words: &[String], catalog: &Catalog) -> Result<Self> {
        let text = section::load(path)?;
        let in_file = |error: Error| error.within(path.display(), &text);
        let top = &Section::from_toml(&text).map_err(in_file)?;
        let help = "leave --baseline out: the second [[engine]] is the baseline";
        top.refuse("engine", "--baseline is for a ladder", help).map_err(in_file)?;
        let mut field = ladder::read_rungs(top, path, catalog).map_err(in_file)?;
        baseline::enter_all(top, contest::folder_of(path), words, &mut field)?;
        pair_off(top, path, field).map_err(in_file)
    }
}

fn read(top: &Section, path: &Path, catalog: &Catalog) -> Result<Contest> {
    top.refuse(
        "rung",
        "a ladder is checked against a baseline",
        "say how its older self differs, as in --baseline cmd=./old",
    )?;
    let help = "remove this; `max_games` under [sprt] is its cap";
    top.refuse("games", "a check plays until it decides", help)?;
    contest::check_top(top, &["engine", "sprt"])?;
    let mut field = Field::read(top, contest::folder_of(path), catalog)?;
    let players = top.tables("engine")?;
    if players.len() != 2 {
        let error = Error::input(format!("a check has two engines, not {}", players.len()))
            .help("give --engine, or an [[engine]] table, for the candidate and then the baseline");
        return Err(error.at(players.last().unwrap_or(top).span.clone()));
    }
    contest::enter_all(top, "engine", 2, Role::Entrant, &mut field)?;
    pair_off(top, path, field)
}

/// The first half of the `field` are the candidates, and the second half their baselines.
fn pair_off(top: &Section, path: &Path, field: Field) -> Result<Contest> {
    let (mut sprt, max_games) = sprt::read(&top.table("sprt")?)?;
    if top.has("bar") {
        sprt.max_forfeits = sprt.max_forfeits.or(bar::read(&top.table("bar")?)?.0.max_forfeits);
    }
    let half = field.players.len() / 2;
    let pairings = (0..half).map(|a| Pairing::new(a, half + a)).collect();
    let terms = Terms { pairings, stopping_rule: Some(StoppingRule::Sprt(sprt)), max_games };
    Contest::read(top, path, field, terms)
}
