//! The `[adjudication]` table, which ends games early. All of it is off by default.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::section::Section;
use super::{Conventions, Rulings, Tablebases, keys};
use crate::error::{Error, Result};

/// The most that a count of moves may be.
const MAX_MOVES: u64 = 50_000;

/// The most that a rule's `score` may be.
const MAX_SCORE: u64 = 1_000_000;

/// The rules that end a game early. Moves are counted for each side from the end of the opening.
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

/// Reads the `[adjudication]` table of a run of `game`. Paths in it are relative to `folder`.
pub fn read(section: &Section, game: &str, folder: &Path) -> Result<Adjudication> {
    section.allow(keys::ADJUDICATION)?;
    if game != "chess" {
        section.refuse("tb", "Syzygy tables are for chess", "remove this")?;
    }
    let max_moves = read_moves(section, "max_moves", 1)?;
    let resign = read_resign(section)?;
    let draw = read_draw(section)?;
    let tb = if section.has("tb") {
        Some(Tablebases::read(&section.table("tb")?, folder)?)
    } else {
        None
    };
    Ok(Adjudication { resign, draw, max_moves, tb, ..Adjudication::default() })
}

fn read_resign(section: &Section) -> Result<Option<Resign>> {
    let table = section.table("resign")?;
    table.allow(keys::RESIGN)?;
    let Some(Streak { score, movecount }) = read_streak(section, "resign", 1)? else {
        return Ok(None);
    };
    let twosided = table.flag("twosided")?.unwrap_or(false);
    Ok(Some(Resign { score, movecount, twosided }))
}

fn read_draw(section: &Section) -> Result<Option<Draw>> {
    let table = section.table("draw")?;
    table.allow(keys::DRAW)?;
    let Some(Streak { score, movecount }) = read_streak(section, "draw", 0)? else {
        return Ok(None);
    };
    let movenumber = read_moves(&table, "movenumber", 0)?.unwrap_or(0);
    Ok(Some(Draw { score, movecount, movenumber }))
}

/// The two keys that `resign` and `draw` both need.
struct Streak {
    score: i32,
    movecount: u32,
}

/// Reads the `score` and the `movecount` of the table `rule`. `None` if there is no such table.
fn read_streak(section: &Section, rule: &str, least_score: u64) -> Result<Option<Streak>> {
    if !section.has(rule) {
        return Ok(None);
    }
    let table = section.table(rule)?;
    let score = table.count("score", least_score..=MAX_SCORE)?;
    let movecount = read_moves(&table, "movecount", 1)?;
    let (Some(score), Some(movecount)) = (score, movecount) else {
        let error = Error::input(format!("`{rule}` needs a `score` and a `movecount`"))
            .help("the score must hold for that many moves running");
        return Err(section.error_at(rule, error));
    };
    Ok(Some(Streak { score: score as i32, movecount }))
}

/// Reads a count of moves that is at least `least`.
fn read_moves(table: &Section, key: &str, least: u64) -> Result<Option<u32>> {
    let moves = table.count(key, least..=MAX_MOVES)?;
    Ok(moves.map(|moves| moves as u32))
}
