//! The board, the fleet and the rules that countries differ on.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use super::cell::MAX_SIDE;
use super::grid::{Grid, Placements, Touching};
use super::layouts;
use crate::error::{Error, Result};
use crate::game_api::Settings;
use crate::text::number::grouped;

/// The greatest number of ships in a fleet.
pub const MAX_SHIPS: usize = 40;

/// The greatest number of cells in a fleet.
pub const MAX_FLEET_CELLS: usize = 250;

const FIT_HELP: &str = "use a larger `width` or `height`, or fewer or shorter ships in `fleet`";

/// Who shoots after a hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AfterHit {
    /// The opponent, as after a miss.
    Pass,
    /// The same player, whether or not the ship sank.
    ShootAgain,
}

/// A named set of rules. Every preset has a square board of [`DEFAULT_SIDE`].
#[derive(Clone, Copy)]
struct Preset {
    fleet: &'static [usize],
    touching: Touching,
    after_hit: AfterHit,
}

const DEFAULT_SIDE: usize = 10;

const CLASSIC: Preset =
    Preset { fleet: &[5, 4, 3, 3, 2], touching: Touching::Allowed, after_hit: AfterHit::Pass };

const RUSSIAN: Preset = Preset {
    fleet: &[4, 3, 3, 2, 2, 2, 1, 1, 1, 1],
    touching: Touching::Forbidden,
    after_hit: AfterHit::ShootAgain,
};

/// A board, a fleet that is known to fit on it, and how turns pass. Clones are cheap.
#[derive(Clone)]
pub struct Rules(Arc<RulesData>);

struct RulesData {
    grid: Grid,
    fleet: Vec<usize>,
    after_hit: AfterHit,
    placements: Placements,
}

impl Rules {
    /// The default: 10 by 10, with ships of 5, 4, 3, 3 and 2 cells that may touch.
    pub fn classic() -> Self {
        Self::preset(CLASSIC)
    }

    /// 10 by 10, with ships of 4, 3, 3, 2, 2, 2, 1, 1, 1 and 1 cells that may not touch. A hit
    /// shoots again.
    pub fn russian() -> Self {
        Self::preset(RUSSIAN)
    }

    /// Rules of your own, where `fleet` has the length of each ship.
    ///
    /// It refuses a side outside 1 to 26, a fleet of over 40 ships or 250 cells, and one that does
    /// not fit or fits so tightly that drawing it uniformly would be slow.
    pub fn new(
        width: usize,
        height: usize,
        fleet: &[usize],
        touching: Touching,
        after_hit: AfterHit,
    ) -> Result<Self> {
        let sides = 1..=MAX_SIDE;
        if !sides.contains(&width) || !sides.contains(&height) {
            return Err(Error::input(format!("the board cannot be {width} by {height}"))
                .help(format!("give each side from 1 to {MAX_SIDE} cells")));
        }
        let grid = Grid::new(width, height, touching);
        check_fleet(&grid, fleet)?;

        let rules = Self::assemble(grid, fleet, after_hit);
        if !layouts::are_quick_to_draw(rules.placements(), rules.fleet()) {
            let attempts = grouped(layouts::MAX_MEAN_ATTEMPTS as u64);
            return Err(Error::input(format!(
                "the fleet is too tight for a board of {width} by {height}: fewer than one random \
                 layout in {attempts} is legal"
            ))
            .help(FIT_HELP));
        }
        Ok(rules)
    }

    fn preset(preset: Preset) -> Self {
        let grid = Grid::new(DEFAULT_SIDE, DEFAULT_SIDE, preset.touching);
        Self::assemble(grid, preset.fleet, preset.after_hit)
    }

    /// Builds the rules without checking that the fleet fits.
    fn assemble(grid: Grid, fleet: &[usize], after_hit: AfterHit) -> Self {
        let mut fleet = fleet.to_vec();
        fleet.sort_unstable_by_key(|&length| Reverse(length));
        let placements = grid.placements(&fleet);
        Self(Arc::new(RulesData { grid, fleet, after_hit, placements }))
    }

    /// Reads the `[rules]` table. A key that is left out takes its value from the preset.
    pub(super) fn read(settings: &mut Settings) -> Result<Self> {
        let presets = [("classic", CLASSIC), ("russian", RUSSIAN)];
        let preset = settings.choice("preset", "classic", &presets)?;

        let lengths = 1..=MAX_SIDE as u64;
        let width = settings.count("width", DEFAULT_SIDE as u64, lengths.clone())? as usize;
        let height = settings.count("height", DEFAULT_SIDE as u64, lengths.clone())? as usize;

        let may_touch = read_bool(settings, "touching", preset.touching == Touching::Allowed)?;
        let touching = if may_touch { Touching::Allowed } else { Touching::Forbidden };
        let shoots_again =
            read_bool(settings, "hit_shoots_again", preset.after_hit == AfterHit::ShootAgain)?;
        let after_hit = if shoots_again { AfterHit::ShootAgain } else { AfterHit::Pass };

        // Read the fleet last, so that an error about its fit points at the `fleet` key.
        let default_fleet: Vec<u64> = preset.fleet.iter().map(|&length| length as u64).collect();
        let fleet = settings.counts("fleet", &default_fleet, lengths)?;
        let fleet: Vec<usize> = fleet.iter().map(|&length| length as usize).collect();
        Self::new(width, height, &fleet, touching, after_hit)
    }

    /// How many columns the board has.
    pub fn width(&self) -> usize {
        self.0.grid.width
    }

    /// How many rows the board has.
    pub fn height(&self) -> usize {
        self.0.grid.height
    }

    /// The length of each ship, longest first.
    pub fn fleet(&self) -> &[usize] {
        &self.0.fleet
    }

    /// Whether ships may touch.
    pub fn touching(&self) -> Touching {
        self.0.grid.touching
    }

    /// Who shoots after a hit.
    pub fn after_hit(&self) -> AfterHit {
        self.0.after_hit
    }

    pub(super) fn grid(&self) -> &Grid {
        &self.0.grid
    }

    pub(super) fn placements(&self) -> &Placements {
        &self.0.placements
    }
}

/// Reads a key that is `true` or `false`.
fn read_bool(settings: &mut Settings, key: &str, default: bool) -> Result<bool> {
    settings.choice(key, &default.to_string(), &[("true", true), ("false", false)])
}

/// Refuses a fleet that is beyond the limits, or that plainly cannot fit.
fn check_fleet(grid: &Grid, fleet: &[usize]) -> Result<()> {
    let Grid { width, height, .. } = *grid;
    let does_not_fit = |why: String| {
        let message = format!("the fleet does not fit on a board of {width} by {height}: {why}");
        Err(Error::input(message).help(FIT_HELP))
    };

    if fleet.is_empty() || fleet.contains(&0) {
        return Err(Error::input("the fleet needs a ship, and each ship needs at least one cell")
            .help("list the ships' lengths, as in `fleet = [5, 4, 3, 3, 2]`"));
    }
    if let Some(length) = fleet.iter().find(|&&length| length > width.max(height)) {
        return does_not_fit(format!("a ship of {length} cells is longer than either side"));
    }
    let cells: usize = fleet.iter().sum();
    if cells > width * height {
        return does_not_fit(format!("it has {cells} cells"));
    }

    // Grow each ship and the board by one row and one column. Ships that did not touch still do not
    // overlap, so their grown area, `2 * (length + 1)` each, must fit on the grown board.
    let grown_fleet = 2 * (cells + fleet.len());
    let grown_board = (width + 1) * (height + 1);
    if grid.touching == Touching::Forbidden && grown_fleet > grown_board {
        return does_not_fit("its ships may not touch".into());
    }

    if fleet.len() > MAX_SHIPS || cells > MAX_FLEET_CELLS {
        return Err(Error::input(format!("the fleet has {} ships and {cells} cells", fleet.len()))
            .help(format!("use at most {MAX_SHIPS} ships and {MAX_FLEET_CELLS} cells")));
    }
    Ok(())
}

impl Default for Rules {
    fn default() -> Self {
        Self::classic()
    }
}

impl PartialEq for Rules {
    fn eq(&self, other: &Self) -> bool {
        self.grid() == other.grid()
            && self.fleet() == other.fleet()
            && self.after_hit() == other.after_hit()
    }
}

impl Eq for Rules {}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rules")
            .field("width", &self.width())
            .field("height", &self.height())
            .field("fleet", &self.fleet())
            .field("touching", &self.touching())
            .field("after_hit", &self.after_hit())
            .finish()
    }
}
