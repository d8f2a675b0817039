//! What a ladder and a match have in common: players, openings and adjudication.

use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use super::players::{Field, Role};
use super::section::Section;
use super::{Book, Inputs, Order, Pairing, RunSpec, adjudication, bar, book};
use crate::error::{Error, Result};
use crate::play::Arena;
use crate::stats::stopping_rule::StoppingRule;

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
    pub spec: RunSpec,
    pub arena: Arc<dyn Arena>,
    pub book: Option<Arc<Book>>,
    pub inputs: Arc<Inputs>,
    /// The folder that its paths start from.
    pub folder: PathBuf,
}

/// What sets a ladder or a match apart.
pub(super) struct Terms {
    pub pairings: Vec<Pairing>,
    /// A match has none.
    pub stopping_rule: Option<StoppingRule>,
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
    if field.driver.is_none() && field.players.iter().all(|player| player.engine().is_none()) {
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
        let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name = top.name("name")?.unwrap_or_else(stem);
        // Books are often sorted, which would mislead a test that may stop early.
        let order = if terms.stopping_rule.is_some() { Order::Random } else { Order::Sequential };
        let inputs = field.reader.inputs;
        let (openings, book) =
            book::read(&top.table("openings")?, order, folder_of(path), &*field.arena, &inputs)?;
        let spec = RunSpec {
            game: field.game.to_owned(),
            driver: field.driver.map(|(spec, _)| spec),
            versions: field.arena.versions(),
            rules: field.rules,
            seed: top.count("seed", 0..=u64::MAX)?.unwrap_or(1),
            openings,
            adjudication: adjudication::read(&top.table("adjudication")?)?,
            players: field.players,
            pairings: terms.pairings,
            stopping_rule: terms.stopping_rule,
            name,
            max_games: terms.max_games,
            files: field.files,
            anchors: field.anchors,
            driver_varies: false,
            has_unchecked_games: false,
        };
        Ok(Self {
            spec,
            arena: field.arena.into(),
            book: book.map(Arc::new),
            inputs: Arc::new(inputs),
            folder: path::absolute(Path::new(".").join(folder_of(path))).unwrap_or_default(),
        })
    }

    /// Changes the share of a pairing's games in which each side may forfeit or be restarted.
    pub fn set_max_forfeits(&mut self, share: f64) {
        match &mut self.spec.stopping_rule {
            Some(StoppingRule::Bar(bar)) => bar.max_forfeits = Some(share),
            Some(StoppingRule::Sprt(sprt)) => sprt.max_forfeits = Some(share),
            None => {}
        }
    }

    /// Changes the cap on the games of a pairing to the one that `flag` gave.
    pub fn set_max_games(&mut self, flag: &str, games: u64) -> Result<()> {
        if self.spec.bar().is_some_and(|bar| bar.is_observed()) {
            return Err(Error::input(format!("{flag} does not apply to the observed rule"))
                .help("its number of games is part of the bar: change `games` in the file"));
        }
        let games = crate::game::read_count(flag, &games.into(), 2..=bar::MAX_GAMES)?;
        self.spec.max_games = bar::whole_pairs(flag, games)?;
        Ok(())
    }
}
