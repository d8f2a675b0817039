//! The `[adjudication]` table, which ends games early. All of it is off by default.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::section::Section;
use super::{Conventions, Rulings, Tablebases};
use crate::error::{Error, Result};

/// Moves are counted for each side from the end of the opening.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adjudication {
    pub resign: Option<Resign>,
    pub draw: Option<Draw>,
    pub max_moves: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tb: Option<Tablebases>,
    #[serde(skip)]
    pub conventions: Conventions,
    /// Stored apart from the rest, because the run's hash leaves it out.
    #[serde(skip)]
    pub rulings: Rulings,
}

/// A side loses once its own score has been `-score` or less for `movecount` moves in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resign {
    pub score: i32,
    pub movecount: u32,
    /// Whether the opponent's scores must agree.
    pub twosided: bool,
}

/// From `movenumber` on, a game is drawn once both sides' scores have been within `score` of zero
/// for `movecount` moves in a row. A capture, or a pawn move in chess, starts the count again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draw {
    pub score: i32,
    pub movecount: u32,
    pub movenumber: u32,
}

impl Adjudication {
    pub fn is_off(&self) -> bool {
        !self.uses_scores() && self.max_moves.is_none() && self.tb.is_none()
    }

    pub fn uses_scores(&self) -> bool {
        self.resign.is_some() || self.draw.is_some()
    }
}

pub fn read(section: &Section, game: &str, folder: &Path) -> Result<Adjudication> {
    section.allow(&["resign", "draw", "max_moves", "tb"])?;
    if game != "chess" {
        section.refuse("tb", "Syzygy tables are for chess", "remove this")?;
    }
    let moves = |table: &Section, key, least| -> Result<Option<u32>> {
        Ok(table.count(key, least..=50_000)?.map(|moves| moves as u32))
    };
    let rule = |key, keys: &[&str], least_score| -> Result<Option<(Section, i32, u32)>> {
        let table = section.table(key)?;
        table.allow(keys)?;
        match table.count("score", least_score..=1_000_000)?.zip(moves(&table, "movecount", 1)?) {
            Some((score, movecount)) => Ok(Some((table, score as i32, movecount))),
            None if section.has(key) => {
                let error = Error::input(format!("`{key}` needs a `score` and a `movecount`"));
                Err(section
                    .error_at(key, error.help("the score must hold for that many moves running")))
            }
            None => Ok(None),
        }
    };
    let mut adjudication =
        Adjudication { max_moves: moves(section, "max_moves", 1)?, ..Default::default() };
    if let Some((table, score, movecount)) = rule("resign", &["score", "movecount", "twosided"], 1)?
    {
        let twosided = table.flag("twosided")?.unwrap_or(false);
        adjudication.resign = Some(Resign { score, movecount, twosided });
    }
    if let Some((table, score, movecount)) = rule("draw", &["score", "movecount", "movenumber"], 0)?
    {
        let movenumber = moves(&table, "movenumber", 0)?.unwrap_or(0);
        adjudication.draw = Some(Draw { score, movecount, movenumber });
    }
    if section.has("tb") {
        adjudication.tb = Some(Tablebases::read(&section.table("tb")?, folder)?);
    }
    Ok(adjudication)
}
