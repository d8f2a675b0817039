//! What one seat knows.

use super::bits::Bits;
use super::{Cell, Rules, Ship, density};
use crate::error::{Error, Result};

/// What a shot is told.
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
/// It holds no fleet and does not lead to the game, so a bot that peeks does not compile:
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
    pub(super) unshot: Bits,
    /// The hits on ships that are afloat.
    pub(super) hits: Bits,
    /// Where a ship that is afloat can lie: not on a miss, nor in the zone of a sunk ship.
    pub(super) room: Bits,
    /// The hits, those on sunk ships included.
    pub(super) struck: Bits,
    sunk: Vec<Ship>,
    afloat: Vec<usize>,
}

impl View {
    /// The view before any shot. With [`View::record`], it follows a game whose other fleet is not
    /// in this program.
    pub fn new(rules: &Rules) -> Self {
        Self {
            rules: rules.clone(),
            unshot: rules.grid().all,
            hits: Bits::EMPTY,
            room: rules.grid().all,
            struck: Bits::EMPTY,
            sunk: Vec::new(),
            afloat: rules.fleet().to_vec(),
        }
    }

    /// Adds a shot and its answer, or refuses them and changes nothing.
    ///
    /// The cell must be new, and a sunk ship must be of a length that is afloat and have been hit
    /// on its other cells. Whether some fleet could give all the answers is not checked.
    pub fn record(&mut self, shot: Cell, answer: Answer) -> Result<()> {
        let grid = self.rules.grid();
        grid.check(shot)?;
        let mut cell = Bits::EMPTY;
        cell.insert(grid.index(shot));
        if !self.unshot.meets(cell) {
            return Err(Error::input(format!("this player has shot at {shot} already"))
                .help("shoot at another cell"));
        }
        match answer {
            Answer::Miss => self.room = self.room - cell,
            Answer::Hit => (self.hits, self.struck) = (self.hits | cell, self.struck | cell),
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
                (self.hits, self.struck) = (self.hits - body, self.struck | cell);
                self.room = self.room - grid.zone(body);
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
        if !grid.contains(cell) || self.unshot.has(index) {
            None
        } else if self.struck.has(index) {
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
    /// A window of each unsunk ship's length slides along every row and column. One that holds no
    /// miss, no sunk ship and, where ships may not touch, no cell around a sunk ship adds to each
    /// of its cells: 1, and 1,000 times the cube of the number of hits that it holds. A cell that
    /// has been shot at weighs 0.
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

    /// The cells worth a shot. Only answers that no fleet could give leave none with room.
    #[inline(always)]
    pub(super) fn targets<const W: usize>(&self) -> Bits<W> {
        (self.unshot.cut() & self.room.cut()).or_else(self.unshot.cut())
    }
}
