//! The referee: it holds both fleets, answers the shots and passes the turn.

use std::cmp::Reverse;
use std::fmt;

use super::{AfterHit, Answer, Cell, Rules, Ship, View, bots, fleets, notation};
use crate::error::{Error, Result};
use crate::game_api::{Bot, Game, Hooks, Outcome, Picture, Seat, Settings};
use crate::seed::Rng;

/// A game of battleship.
///
/// It displays as its position: the first seat's ships, the second's, and any shots in the order
/// of play, as in `a1-c1 e4-e5 / b2-b4 d1-e1 / c3 a1`.
#[derive(Clone, Debug)]
pub struct Battleship {
    /// Each seat's ships.
    fleets: [Vec<Ship>; 2],
    /// What each seat has learnt from its own shots.
    views: [View; 2],
    /// Both seats' shots, in the order of play.
    pub(super) shots: Vec<Cell>,
    /// How many of the shots were in the starting position. `plies` does not count them.
    initial_shots: usize,
    turn: Seat,
}

impl Battleship {
    /// A game between two legal fleets.
    pub(super) fn with_fleets(rules: &Rules, mut fleets: [Vec<Ship>; 2]) -> Self {
        for fleet in &mut fleets {
            fleet.sort_unstable_by_key(|&ship| (Reverse(ship.length()), ship));
        }
        let views = [View::new(rules), View::new(rules)];
        Self { fleets, views, shots: Vec::new(), initial_shots: 0, turn: Seat::First }
    }

    /// The ships of `seat`, longest first, whether sunk or not.
    pub fn fleet(&self, seat: Seat) -> &[Ship] {
        &self.fleets[seat.index()]
    }

    /// The seat that has sunk all of its opponent's ships.
    fn winner(&self) -> Option<Seat> {
        [Seat::First, Seat::Second].into_iter().find(|&seat| self.view(seat).afloat().is_empty())
    }

    /// What the opponent's fleet answers to a `shot` by the side to move.
    fn answer(&self, shot: Cell) -> Answer {
        let is_hit = |cell| cell == shot || self.view(self.turn).answer(cell).is_some();
        match self.fleet(self.turn.other()).iter().find(|ship| ship.covers(shot)) {
            None => Answer::Miss,
            Some(&ship) if ship.cells().all(is_hit) => Answer::Sunk(ship),
            Some(_) => Answer::Hit,
        }
    }
}

impl fmt::Display for Battleship {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        notation::write(self, f)
    }
}

impl Game for Battleship {
    const NAME: &'static str = "battleship";

    type Rules = Rules;
    type Move = Cell;
    type View = View;

    fn rules(settings: &mut Settings) -> Result<Rules> {
        Rules::read(settings)
    }

    fn bots() -> Vec<Bot<Self>> {
        bots::all()
    }

    /// The game has no usual start, so this is the opening of seed 0.
    fn new(rules: &Rules) -> Self {
        Self::opening(rules, 0)
    }

    fn opening(rules: &Rules, seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let first = fleets::generate(rules, &mut rng);
        let second = fleets::generate(rules, &mut rng);
        Self::with_fleets(rules, [first, second])
    }

    fn read_position(rules: &Rules, text: &str) -> Result<Self> {
        let game = notation::read(rules, text)?;
        Ok(Self { initial_shots: game.shots.len(), ..game })
    }

    fn write_position(&self) -> String {
        self.to_string()
    }

    fn turn(&self) -> Seat {
        self.turn
    }

    fn plies(&self) -> u32 {
        (self.shots.len() - self.initial_shots) as u32
    }

    fn view(&self, seat: Seat) -> &View {
        &self.views[seat.index()]
    }

    fn legal_moves(&self) -> Vec<Cell> {
        if self.winner().is_some() { Vec::new() } else { self.view(self.turn).legal_shots() }
    }

    fn play(&mut self, shot: Cell) -> Result<()> {
        if self.winner().is_some() {
            return Err(Error::input(format!("{shot} comes after a fleet was sunk"))
                .help("remove the shots from here on"));
        }
        let answer = self.answer(shot);
        let view = &mut self.views[self.turn.index()];
        view.record(shot, answer)?;
        self.shots.push(shot);
        if answer == Answer::Miss || view.rules().after_hit() == AfterHit::Pass {
            self.turn = self.turn.other();
        }
        Ok(())
    }

    fn outcome(&self) -> Option<Outcome> {
        self.winner().map(|winner| Outcome::win(winner, "fleet-sunk"))
    }

    fn write_move(&self, shot: Cell) -> String {
        shot.to_string()
    }

    fn read_move(&self, text: &str) -> Result<Cell> {
        text.parse()
    }

    fn diagram(&self) -> String {
        notation::diagram(self)
    }

    fn probability_map(&self) -> Option<Vec<Vec<u64>>> {
        self.winner().is_none().then(|| self.view(self.turn).density())
    }
}

impl Hooks for Battleship {
    fn picture(&self) -> Option<Picture> {
        Some(notation::picture(self))
    }
}
