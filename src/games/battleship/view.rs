//! What one seat knows: the answers to its own shots.

use super::bitboard::Bitboard;
use super::{Cell, Rules, Ship};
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
    /// The lengths of the ships that are not sunk, longest first.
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
            Answer::Hit => {
                self.hits = self.hits | cell;
                self.all_hits = self.all_hits | cell;
            }
            Answer::Sunk(ship) => {
                grid.check(ship.stern)?;
                let body = grid.body(ship);
                let is_last_unhit_cell = body - self.hits == cell;
                let index = match self.afloat.iter().position(|&length| length == ship.length()) {
                    Some(index) if is_last_unhit_cell => index,
                    _ => return Err(cannot_sink(shot, ship)),
                };

                self.afloat.remove(index);
                self.sunk.push(ship);
                self.hits = self.hits - body;
                self.all_hits = self.all_hits | cell;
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
        let grid = self.rules.grid();
        let index = grid.index(cell);
        if !grid.contains(cell) || self.unshot.contains(index) {
            None
        } else if !self.all_hits.contains(index) {
            Some(Answer::Miss)
        } else if let Some(&ship) = self.sunk.iter().find(|ship| ship.covers(cell)) {
            Some(Answer::Sunk(ship))
        } else {
            Some(Answer::Hit)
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

    /// The cells that are worth a shot: the unshot ones where a ship can lie. If contradictory
    /// answers leave none, all the unshot cells.
    #[inline(always)]
    pub(super) fn targets<const W: usize>(&self) -> Bitboard<W> {
        let unshot = self.unshot.truncate();
        (unshot & self.possible.truncate()).or_else(unshot)
    }
}

fn cannot_sink(shot: Cell, ship: Ship) -> Error {
    Error::input(format!("a shot at {shot} cannot sink {ship}"))
        .help("name a ship of a length that is afloat, hit on every other cell")
}
