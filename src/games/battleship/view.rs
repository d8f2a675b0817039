//! What one seat knows.

use super::bitboard::Bitboard;
use super::{Cell, Rules, Ship, density};
use crate::error::{Error, Result};

/// The answer to a shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// There is no ship there.
    Miss,
    /// There is a ship there, which is still afloat.
    Hit,
    /// Every cell of this ship has been hit.
    Sunk(Ship),
}

/// The rules, and the answers to one seat's own shots. It is all that a bot is given.
///
/// ```
/// use rungs::games::battleship::{Battleship, Cell, View};
/// use rungs::{Choice, Player, Request};
///
/// struct Sweeper;
///
/// impl Player<Battleship> for Sweeper {
///     fn choose(&mut self, view: &View, _: &Request) -> Choice<Cell> {
///         Choice::new(view.legal_shots()[0], 0)
///     }
/// }
/// ```
///
/// It holds no fleet and no reference to the game, so a bot that tries to look at the ships does
/// not compile:
///
/// ```compile_fail,E0599
/// use rungs::games::battleship::{Battleship, Cell, View};
/// use rungs::{Choice, Player, Request, Seat};
///
/// struct Cheat;
///
/// impl Player<Battleship> for Cheat {
///     fn choose(&mut self, view: &View, _: &Request) -> Choice<Cell> {
///         Choice::new(view.fleet(Seat::Second)[0].cells().next().unwrap(), 0)
///     }
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    rules: Rules,
    /// The cells that have not been shot at.
    pub(super) unshot: Bitboard,
    /// The hits on ships that are afloat.
    pub(super) hits: Bitboard,
    /// The cells where a ship that is afloat can lie: all but the misses and the exclusion zones of
    /// sunk ships.
    pub(super) possible: Bitboard,
    /// The hits, those on sunk ships included.
    pub(super) all_hits: Bitboard,
    sunk: Vec<Ship>,
    afloat: Vec<usize>,
}

impl View {
    /// The view before any shot. Use it with [`View::record`] to follow a game that is refereed
    /// outside this program.
    pub fn new(rules: &Rules) -> Self {
        Self {
            rules: rules.clone(),
            unshot: rules.grid().all,
            hits: Bitboard::EMPTY,
            possible: rules.grid().all,
            all_hits: Bitboard::EMPTY,
            sunk: Vec::new(),
            afloat: rules.fleet().to_vec(),
        }
    }

    /// Adds a shot and its answer, or refuses them and changes nothing.
    ///
    /// The cell must not have been shot at. A sunk ship must have the length of a ship that is
    /// afloat, and its other cells must have been hit. It does not check that some fleet could give
    /// all the answers.
    pub fn record(&mut self, shot: Cell, answer: Answer) -> Result<()> {
        let grid = self.rules.grid();
        grid.check(shot)?;
        let mut cell = Bitboard::EMPTY;
        cell.insert(grid.index(shot));
        if !self.unshot.intersects(cell) {
            return Err(Error::input(format!("this player has shot at {shot} already"))
                .help("shoot at another cell"));
        }
        match answer {
            Answer::Miss => self.possible = self.possible - cell,
            Answer::Hit => (self.hits, self.all_hits) = (self.hits | cell, self.all_hits | cell),
            Answer::Sunk(ship) => {
                grid.check(ship.stern)?;
                let body = grid.body(ship);
                let slot = self.afloat.iter().position(|&length| length == ship.length());
                let Some(slot) = slot.filter(|_| body - self.hits == cell) else {
                    return Err(Error::input(format!("a shot at {shot} cannot sink {ship}"))
                        .help("name a ship of a length that is afloat, hit on every other cell"));
                };
                self.afloat.remove(slot);
                self.sunk.push(ship);
                (self.hits, self.all_hits) = (self.hits - body, self.all_hits | cell);
                self.possible = self.possible - grid.exclusion_zone(body);
            }
        }
        self.unshot = self.unshot - cell;
        Ok(())
    }

    /// The rules of the game.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// What is known of `cell`, if it has been shot at. Every cell of a sunk ship gives
    /// [`Answer::Sunk`].
    pub fn answer(&self, cell: Cell) -> Option<Answer> {
        let (grid, index) = (self.rules.grid(), self.rules.grid().index(cell));
        if !grid.contains(cell) || self.unshot.contains(index) {
            None
        } else if self.all_hits.contains(index) {
            let sunk = self.sunk.iter().find(|ship| ship.covers(cell));
            Some(sunk.map_or(Answer::Hit, |&ship| Answer::Sunk(ship)))
        } else {
            Some(Answer::Miss)
        }
    }

    /// The lengths of the opponent's ships that are not sunk, longest first.
    pub fn afloat(&self) -> &[usize] {
        &self.afloat
    }

    /// The cells that have not been shot at, row by row.
    pub fn legal_shots(&self) -> Vec<Cell> {
        self.unshot.indices().map(|index| self.rules.grid().cell(index)).collect()
    }

    /// The probability map: a weight for each cell, in rows from the top.
    ///
    /// A window of each unsunk ship's length slides along every row and column. It is skipped if it
    /// holds a miss, a sunk ship or, where ships may not touch, a cell around a sunk ship.
    /// Otherwise it adds `1 + 1000 * h³` to each of its cells, where `h` is the number of hits that
    /// it holds. A cell that has been shot at weighs 0.
    ///
    /// ```
    /// use rungs::games::battleship::{AfterHit, Rules, Touching, View};
    ///
    /// let row = Rules::new(10, 1, &[3, 2], Touching::Allowed, AfterHit::Pass)?;
    /// assert_eq!(View::new(&row).density(), [[2, 4, 5, 5, 5, 5, 5, 5, 4, 2]]);
    /// # Ok::<(), rungs::Error>(())
    /// ```
    pub fn density(&self) -> Vec<Vec<u64>> {
        density::map(self)
    }

    /// The unshot cells where a ship can lie. If contradictory answers leave none, all the unshot
    /// cells.
    #[inline(always)]
    pub(super) fn targets<const W: usize>(&self) -> Bitboard<W> {
        (self.unshot.truncate() & self.possible.truncate()).or_else(self.unshot.truncate())
    }
}
