//! The ladder file.

use std::fmt;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use super::driver::DriverSpec;
use super::players::Field;
use super::section::Section;
use super::{Book, Declaration, Pairing, Plan, bar, book};
use crate::arena::{Arena, Catalog, DRIVER, Driver};
use crate::error::{Error, Result};
use crate::stats::bar::Rule;
use crate::text::file;

/// The newest format of ladder file that this release reads.
const FORMAT: u64 = 1;

const MAX_RUNGS: usize = 200;

const KEYS: [&str; 11] = [
    "format", "name", "game", "seed", "rules", "player", "rung", "bar", "openings", "driver",
    "inputs",
];

/// A ladder file that has been read and checked, with every file that it names.
///
/// ```
/// let ladder = rungs::Ladder::load("ladders/xiangqi.toml")?;
/// assert_eq!(ladder.name(), "xiangqi");
/// # Ok::<(), rungs::Error>(())
/// ```
#[derive(Clone)]
pub struct Ladder {
    pub(crate) plan: Plan,
    pub(crate) arena: Arc<dyn Arena>,
    pub(crate) book: Option<Arc<Book>>,
    /// The folder of its file.
    pub(crate) folder: PathBuf,
    /// How often each rung is drawn for a person's game. They have no bearing on a run.
    pub(crate) weights: Vec<u64>,
}

impl fmt::Debug for Ladder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ladder").field("plan", &self.plan).finish_non_exhaustive()
    }
}

impl Ladder {
    /// Reads a ladder of a built-in game.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &Catalog::default())
    }

    /// Reads a ladder of a game in `catalog`.
    pub fn load_with(path: impl AsRef<Path>, catalog: &Catalog) -> Result<Self> {
        Self::parse(&file::read(path.as_ref(), file::SETTINGS_MIB)?, path, catalog)
    }

    /// Reads `text` as if it were the file at `path`, which need not exist. The path gives the
    /// default name, and the folder that other files are found from.
    pub fn parse(text: &str, path: impl AsRef<Path>, catalog: &Catalog) -> Result<Self> {
        let path = path.as_ref();
        read(text, path, catalog).map_err(|error| error.within(path.display(), text))
    }

    /// The ladder's name.
    pub fn name(&self) -> &str {
        &self.plan.name
    }

    /// The same ladder under another seed, which is another run.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.plan.declaration.seed = seed;
        self
    }

    /// The same run with another cap on the games of a step.
    pub(crate) fn with_max_games(mut self, games: u64) -> Result<Self> {
        if let Rule::Observed { .. } = self.plan.declaration.bar.rule {
            return Err(Error::input("--max-games does not apply to the observed rule")
                .help("its number of games is part of the bar: change `games` in the file"));
        }
        let games = crate::game::read_count("--max-games", &games.into(), 2..=bar::MAX_GAMES)?;
        self.plan.max_games = bar::whole_pairs("--max-games", games)?;
        Ok(self)
    }
}

fn read(text: &str, path: &Path, catalog: &Catalog) -> Result<Ladder> {
    let top = Section::from_toml(text)?;
    if let Some(format) = top.count("format", 1..=u32::MAX.into())?.filter(|&n| n > FORMAT) {
        return Err(top.blame("format", Error::newer_format("ladder file", format, FORMAT)));
    }
    top.allow(&KEYS)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let stem = || path.file_stem().map_or("ladder".into(), |stem| stem.to_string_lossy().into());
    let name = top.name("name")?.unwrap_or_else(stem);
    let seed = top.count("seed", 0..=u64::MAX)?.unwrap_or(1);
    let game = top.text("game")?.ok_or_else(|| {
        Error::input("the ladder names no game").help("add `game = \"xiangqi\"` at the top")
    })?;
    let game = catalog.name_of(&game).map_err(|error| top.blame("game", error))?;

    let (field, weights, driver) = if game == DRIVER {
        top.refuse(
            "rules",
            "a driver has its own rules",
            "pass them in its `args`, or in `options`",
        )?;
        let (mut driver, program) = DriverSpec::read(&top.table("driver")?, folder)?;
        let mut field = Field::new(Box::new(Driver::new(program.clone())), folder);
        let weights = read_rungs(&top, &mut field)?;
        driver.add_inputs(&top, folder)?;
        driver.add_options(&field.players, &program.dir)?;
        (field, weights, Some(driver))
    } else {
        for key in ["driver", "inputs"] {
            top.refuse(
                key,
                &format!("`{key}` is for a driver"),
                "remove it, or set `game = \"driver\"`",
            )?;
        }
        let mut field = Field::refereed(catalog, game, &top.table("rules")?, folder)?;
        let weights = read_rungs(&top, &mut field)?;
        (field, weights, None)
    };
    let (bar, max_games) = bar::read(&top.table("bar")?)?;
    let (openings, book) = book::read(&top.table("openings")?, folder, &*field.arena)?;
    let declaration = Declaration {
        game: game.to_owned(),
        driver,
        versions: field.arena.versions(),
        rules: field.rules,
        seed,
        openings,
        pairings: (1..field.players.len()).map(|a| Pairing { a, b: a - 1 }).collect(),
        players: field.players,
        bar,
    };
    let plan = Plan { name, max_games, declaration, files: field.files };
    let folder = path::absolute(Path::new(".").join(folder)).unwrap_or_default();
    Ok(Ladder { plan, arena: field.arena.into(), book: book.map(Arc::new), folder, weights })
}

/// Enters the rungs, and returns their weights.
fn read_rungs(top: &Section, field: &mut Field) -> Result<Vec<u64>> {
    let (defaults, rungs) = (top.table("player")?, top.tables("rung")?);
    if let Some(extra) = rungs.get(MAX_RUNGS) {
        let error = Error::input(format!("a ladder has at most {MAX_RUNGS} rungs"));
        return Err(error.help("split it in two").at(extra.span.clone()));
    }
    let mut weights = Vec::new();
    for rung in rungs {
        field.enter(rung, &defaults, &["name", "weight"])?;
        weights.push(rung.over(&defaults).count("weight", 0..=1_000_000)?.unwrap_or(1));
    }
    if rungs.len() < 2 {
        let error = Error::input(format!("a ladder needs two rungs and this has {}", rungs.len()))
            .help("add a [[rung]] table for each level, weakest first, with its `nodes`");
        return Err(top.blame("rung", error));
    }
    defaults.allow(&[&field.keys[..], &["weight".into()]].concat())?;
    if weights.iter().all(|&weight| weight == 0) {
        let error = Error::input("every rung has weight 0").help("give one a weight above 0");
        return Err(rungs[0].over(&defaults).blame("weight", error));
    }
    Ok(weights)
}
