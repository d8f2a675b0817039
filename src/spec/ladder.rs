//! [`Ladder`], and the reader of a ladder file.

use std::fmt;
use std::path::Path;

use super::reader::{Role, check_top};
use super::review::ReviewPlan;
use super::style::differ_in_style;
use super::{Pairing, RunSpec, Section, SpecReader, bar, keys, section, sprt};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::stats::bar::{Bar, Opponents};
use crate::stats::stopping_rule::StoppingRule;

const MAX_WEIGHT: u64 = 1_000_000;

/// A ladder file that has been read and checked, with every file that it names.
///
/// ```
/// let ladder = rungs::Ladder::load("ladders/xiangqi.toml")?;
/// assert_eq!(ladder.name(), "xiangqi");
/// # Ok::<(), rungs::Error>(())
/// ```
#[derive(Clone)]
pub struct Ladder {
    pub(crate) spec: RunSpec,
    /// How often each rung is drawn for a person's game. They have no bearing on a run.
    pub(crate) weights: Vec<u64>,
}

impl fmt::Debug for Ladder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ladder").field("spec", &self.spec).finish_non_exhaustive()
    }
}

impl Ladder {
    /// Reads a ladder of a built-in game.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &Catalog::default())
    }

    /// Reads a ladder of a game in `catalog`.
    pub fn load_with(path: impl AsRef<Path>, catalog: &Catalog) -> Result<Self> {
        Self::parse(&section::load(path.as_ref())?, path, catalog)
    }

    /// Reads `text` as if it were the file at `path`, which need not exist. The path gives the
    /// default name, and the folder that other files are found from.
    pub fn parse(text: &str, path: impl AsRef<Path>, catalog: &Catalog) -> Result<Self> {
        let path = path.as_ref();
        section::read(text, path, |top| read(top, path, catalog))
    }

    /// The ladder's name.
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// The run that validates it.
    pub fn spec(&self) -> &RunSpec {
        &self.spec
    }

    /// The same ladder under another seed, which is another run.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.spec.seed = seed;
        self
    }
}

impl RunSpec {
    /// How many steps of a ladder lie between the two rungs of a pairing.
    pub(crate) fn steps_apart(&self, pairing: usize) -> usize {
        self.pairings[pairing].a.abs_diff(self.pairings[pairing].b)
    }

    /// The bar that one pairing of a ladder must clear.
    pub(crate) fn bar_of(&self, pairing: usize) -> Option<Bar> {
        Some(self.bar()?.between(self.steps_apart(pairing)))
    }
}

pub(super) fn read(top: &Section, path: &Path, catalog: &Catalog) -> Result<Ladder> {
    let reader = read_rungs(top, path, catalog)?;
    let weights = read_weights(top)?;
    let table = top.table("bar")?;
    let (mut bar, max_games) = bar::read(&table, reader.spec.declared_seating())?;
    let rungs = &reader.spec.players;
    if !table.has("opponents") && rungs.len() > 2 && differ_in_style(rungs) {
        bar.opponents = Opponents::All;
    }
    let pairings = bar.opponents.pairings(weights.len()).map(|[a, b]| Pairing::new(a, b)).collect();
    let mut spec = reader.finish(pairings, Some(StoppingRule::Bar(bar)), max_games)?;
    spec.review = ReviewPlan::read(top, &spec.players)?;
    Ok(Ladder { spec, weights })
}

/// Reads the game and the rungs. Only a check of the ladder uses `[sprt]`, but it is read here so
/// that a run reports its errors too.
pub(super) fn read_rungs<'a>(
    top: &'a Section,
    path: &'a Path,
    catalog: &Catalog,
) -> Result<SpecReader<'a>> {
    top.refuse(
        "engine",
        "this is a match, not a ladder",
        "play it with `rungs match`, or write [[rung]]",
    )?;
    check_top(top, keys::LADDER)?;
    let mut reader = SpecReader::new(top, path, catalog)?;
    reader.add_players("rung", keys::MAX_RUNGS, Role::Rung)?;
    sprt::read(&top.table("sprt")?)?;
    Ok(reader)
}

fn read_weights(top: &Section) -> Result<Vec<u64>> {
    let defaults = top.table("player")?;
    let rungs: Vec<Section> = top.tables("rung")?.iter().map(|rung| rung.over(&defaults)).collect();
    let mut weights = Vec::new();
    for rung in &rungs {
        weights.push(rung.count("weight", 0..=MAX_WEIGHT)?.unwrap_or(keys::DEFAULT_WEIGHT));
    }
    if weights.iter().all(|&weight| weight == 0) {
        let error = Error::input("every rung has weight 0").help("give one a weight above 0");
        return Err(rungs[0].error_at("weight", error));
    }
    Ok(weights)
}
