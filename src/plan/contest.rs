//! What a ladder and a match have in common: players, openings and adjudication.

use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use super::players::{Field, Role};
use super::section::Section;
use super::{Book, Declaration, Order, Pairing, Plan, book};
use crate::arena::{Adjudication, Arena, Draw, Resign};
use crate::error::{Error, Result};
use crate::stats::bar::Bar;
use crate::stats::sprt::Sprt;

/// The newest format of ladder and match files that this release reads.
const FORMAT: u64 = 1;

const KEYS: [&str; 10] = [
    "format",
    "name",
    "game",
    "seed",
    "rules",
    "driver",
    "inputs",
    "player",
    "openings",
    "adjudication",
];

/// A plan that is ready to be played.
#[derive(Clone)]
pub struct Contest {
    pub plan: Plan,
    pub arena: Arc<dyn Arena>,
    pub book: Option<Arc<Book>>,
    /// The folder that its paths start from.
    pub folder: PathBuf,
}

/// What sets a ladder or a match apart.
pub(super) struct Terms {
    pub pairings: Vec<Pairing>,
    pub bar: Option<Bar>,
    pub max_games: u64,
}

/// Refuses a newer format, and then any key that is neither common nor one of `own_keys`.
pub(super) fn check_top(top: &Section, own_keys: &[&str]) -> Result<()> {
    if let Some(format) = top.count("format", 1..=u32::MAX.into())?.filter(|&n| n > FORMAT) {
        return Err(top.blame("format", Error::newer_format("file", format, FORMAT)));
    }
    top.allow(&[&KEYS[..], own_keys].concat())
}

/// Enters the players of the tables `[[key]]`, of which there must be from two to `most`.
pub(super) fn enter_all(
    top: &Section,
    key: &str,
    most: usize,
    role: Role,
    field: &mut Field,
) -> Result<()> {
    let (defaults, players) = (top.table("player")?, top.tables(key)?);
    let (whole, help) = match role {
        Role::Rung => {
            ("ladder", "add a [[rung]] table for each level, weakest first, with its `nodes`")
        }
        Role::Entrant => ("match", "give --engine, or an [[engine]] table, for each player"),
    };
    if let Some(extra) = players.get(most) {
        let error = Error::input(format!("a {whole} has at most {most} {key}s"));
        return Err(error.help("split it in two").at(extra.span.clone()));
    }
    players.iter().try_for_each(|player| field.enter(player, &defaults, role))?;
    if players.len() < 2 {
        let error =
            Error::input(format!("a {whole} needs two {key}s and this has {}", players.len()));
        return Err(top.blame(key, error.help(help)));
    }
    if field.driver.is_none() && field.players.iter().all(|player| player.engine.is_none()) {
        top.refuse("inputs", "`inputs` is for programs, and no player is one", "remove it")?;
    }
    field.check_defaults(&defaults)
}

/// The folder that the paths in the file at `path` start from.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

impl Contest {
    /// Reads the rest of the file at `path`, once its players are in `field`.
    pub(super) fn read(top: &Section, path: &Path, field: Field, terms: Terms) -> Result<Self> {
        Self::read_with(top, path, field, terms, None)
    }

    /// The same, with the `sprt` that a check has in place of a bar.
    pub(super) fn read_with(
        top: &Section,
        path: &Path,
        field: Field,
        terms: Terms,
        sprt: Option<Sprt>,
    ) -> Result<Self> {
        let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name = top.name("name")?.unwrap_or_else(stem);
        // Books are often sorted, which would mislead a test that may stop early.
        let order =
            if terms.bar.is_some() || sprt.is_some() { Order::Random } else { Order::Sequential };
        let (openings, book) =
            book::read(&top.table("openings")?, order, folder_of(path), &*field.arena)?;
        let declaration = Declaration {
            game: field.game.to_owned(),
            driver: field.driver.map(|(spec, _)| spec),
            versions: field.arena.versions(),
            rules: field.rules,
            seed: top.count("seed", 0..=u64::MAX)?.unwrap_or(1),
            openings,
            adjudication: read_adjudication(&top.table("adjudication")?)?,
            players: field.players,
            pairings: terms.pairings,
            bar: terms.bar,
            sprt,
        };
        Ok(Self {
            plan: Plan {
                name,
                max_games: terms.max_games,
                declaration,
                files: field.files,
                anchors: field.anchors,
            },
            arena: field.arena.into(),
            book: book.map(Arc::new),
            folder: path::absolute(Path::new(".").join(folder_of(path))).unwrap_or_default(),
        })
    }
}

fn read_adjudication(section: &Section) -> Result<Adjudication> {
    section.allow(&["resign", "draw", "max_moves"])?;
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
                    .blame(key, error.help("the score must hold for that many moves running")))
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
    Ok(adjudication)
}
