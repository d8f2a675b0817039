//! The referee: which moves are legal, and when and how a game ends.

use std::fmt;

use super::board::{Board, MAX_SIZE, MIN_SIZE, Point, line_points};
use super::renju::{self, Foul};
use super::{Move, bots, notation, openings};
use crate::error::{Error, Result};
use crate::game_api::{BoardKind, Bot, Game, Hooks, Outcome, Picture, Protocol, RecordFormat};
use crate::game_api::{START, Seat, Settings, gomoku_points};
use crate::games::prior::log_priors_of_text;

/// What wins, and what Black may not play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// Five or more in a row win.
    Freestyle,
    /// Exactly five in a row win. A longer row is legal and does nothing.
    Standard,
    /// White wins with five or more, and Black with exactly five. Unless it makes that five, Black
    /// may not make an overline, a double four or a double three.
    Renju,
}

impl Rule {
    /// Whether a row longer than five wins for `seat`.
    pub(super) fn overline_wins(self, seat: Seat) -> bool {
        self == Self::Freestyle || (self == Self::Renju && seat == Seat::Second)
    }

    /// Why `seat` may not play on an empty point.
    #[inline(always)]
    pub(super) fn foul(self, board: &Board, seat: Seat, point: Point) -> Option<Foul> {
        if self == Self::Renju && seat == Seat::First { renju::foul(board, point) } else { None }
    }
}

/// The rule and the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// The default is [`Rule::Freestyle`].
    pub rule: Rule,
    /// The side of the board, from 5 to 22. Other values are clamped to that range. The default is
    /// 15.
    pub size: u8,
}

impl Default for Rules {
    fn default() -> Self {
        Self { rule: Rule::Freestyle, size: 15 }
    }
}

/// A game of gomoku. It displays as its stones in the order of play, such as `h8i9h10`, or as
/// `startpos` while it has none.
#[derive(Clone, Debug)]
pub struct Gomoku {
    pub(super) rule: Rule,
    pub(super) board: Board,
    /// The stones in the order of play, Black's first.
    pub(super) stones: Vec<Move>,
    /// How many of the stones were in the starting position. `plies` does not count them.
    initial_stones: usize,
    outcome: Option<Outcome>,
}

impl Gomoku {
    /// The points that the side to move may play on. It does not check whether the game is over.
    pub(super) fn legal_points(&self) -> impl Iterator<Item = Point> {
        let turn = self.turn();
        self.board.empty_points().filter(move |&at| self.rule.foul(&self.board, turn, at).is_none())
    }

    /// Plays a legal move.
    fn put(&mut self, mv: Move) {
        let mover = self.turn();
        self.board.toggle(mover, mv.0);
        self.stones.push(mv);
        self.outcome = self.outcome_after(mover, mv.0);
    }

    /// How the game has ended, if it has, once `mover` has put a stone on `point`.
    fn outcome_after(&self, mover: Seat, point: Point) -> Option<Outcome> {
        let is_winning = |length| length == 5 || (length > 5 && self.rule.overline_wins(mover));
        let has_five =
            line_points(point).iter().any(|&at| is_winning(self.board.run(mover, at).length));
        if has_five {
            Some(Outcome::win(mover, "five"))
        } else if self.legal_points().next().is_some() {
            None
        } else if self.board.empty_points().next().is_some() {
            // Renju forbids Black every point that is left.
            Some(Outcome::win(mover, "no-legal-move"))
        } else {
            Some(Outcome::draw("full-board"))
        }
    }

    /// Refuses an illegal move, and says why.
    pub(super) fn check_legal(&self, mv: Move) -> Result<()> {
        let illegal = |reason: &str| Error::input(format!("{mv} is illegal: {reason}"));
        if self.outcome.is_some() {
            return Err(illegal("the game is over").help("remove the moves from here on"));
        }
        if let Some(seat) = self.board.at(mv.0) {
            let reason = format!("{} has a stone there", Self::SEAT_NAMES[seat.index()]);
            return Err(illegal(&reason).help("choose an empty point"));
        }
        // A point that has no stone and is not empty is off the board.
        if !self.board.is_empty(mv.0) {
            return Err(notation::off_board(&mv.to_string(), self.board.size()));
        }
        if let Some(foul) = self.rule.foul(&self.board, self.turn(), mv.0) {
            let reason = format!("it makes {}, which renju forbids to Black", foul.name());
            return Err(illegal(&reason).help("choose another point, or change the rules' `rule`"));
        }
        Ok(())
    }
}

impl fmt::Display for Gomoku {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.stones.is_empty() {
            return f.write_str(START);
        }
        for stone in &self.stones {
            write!(f, "{stone}")?;
        }
        Ok(())
    }
}

impl Game for Gomoku {
    const NAME: &'static str = "gomoku";
    const SEAT_NAMES: [&'static str; 2] = ["Black", "White"];

    type Rules = Rules;
    type Move = Move;
    type View = Self;

    fn rules(settings: &mut Settings) -> Result<Rules> {
        let rules =
            [("freestyle", Rule::Freestyle), ("standard", Rule::Standard), ("renju", Rule::Renju)];
        let sizes = MIN_SIZE.into()..=MAX_SIZE.into();
        Ok(Rules {
            rule: settings.choice("rule", "freestyle", &rules)?,
            size: settings.count("size", Rules::default().size.into(), sizes)? as u8,
        })
    }

    fn bots() -> Vec<Bot<Self>> {
        bots::all()
    }

    fn new(rules: &Rules) -> Self {
        let board = Board::new(rules.size);
        Self { rule: rules.rule, board, stones: Vec::new(), initial_stones: 0, outcome: None }
    }

    fn opening(rules: &Rules, seed: u64) -> Self {
        let mut game = Self::new(rules);
        for point in openings::generate(rules.rule, game.board.size(), seed) {
            game.put(Move(point));
        }
        Self { initial_stones: game.stones.len(), ..game }
    }

    fn read_position(rules: &Rules, text: &str) -> Result<Self> {
        let mut game = Self::new(rules);
        for (stone, span) in notation::read_stones(text, game.board.size())? {
            game.play(stone).map_err(|error| error.at(span))?;
        }
        Ok(Self { initial_stones: game.stones.len(), ..game })
    }

    fn write_position(&self) -> String {
        self.to_string()
    }

    fn turn(&self) -> Seat {
        Seat::after_plies(self.stones.len())
    }

    fn plies(&self) -> u32 {
        (self.stones.len() - self.initial_stones) as u32
    }

    fn view(&self, _: Seat) -> &Self {
        self
    }

    fn legal_moves(&self) -> Vec<Move> {
        if self.outcome.is_some() { Vec::new() } else { self.legal_points().map(Move).collect() }
    }

    fn play(&mut self, mv: Move) -> Result<()> {
        self.check_legal(mv)?;
        self.put(mv);
        Ok(())
    }

    fn outcome(&self) -> Option<Outcome> {
        self.outcome.clone()
    }

    fn write_move(&self, mv: Move) -> String {
        mv.to_string()
    }

    fn read_move(&self, text: &str) -> Result<Move> {
        notation::read_move(text, self.board.size())
    }

    fn protocols(rules: &Rules) -> Vec<Protocol> {
        let variant = match rules.rule {
            Rule::Freestyle => "freestyle",
            Rule::Standard => "standard",
            Rule::Renju => "renju",
        };
        vec![Protocol::new("gomocup").with_variant(variant).with_board_size(rules.size)]
    }

    fn record_format(rules: &Rules) -> Option<RecordFormat> {
        let rule = Self::protocols(rules)[0].gomocup_rule();
        Some(RecordFormat::GomokuSgf { size: rules.size, rule })
    }

    fn diagram(&self) -> String {
        notation::diagram(&self.board)
    }
}

impl Hooks for Gomoku {
    fn plies_since_start(&self) -> Option<u32> {
        Some(self.stones.len() as u32)
    }

    /// In renju, Black loses by playing on a forbidden point.
    fn is_foul(&self, mv: &str) -> bool {
        let Ok(Move(point)) = self.read_move(mv) else {
            return false;
        };
        self.board.is_empty(point) && self.rule.foul(&self.board, self.turn(), point).is_some()
    }

    fn log_priors(&self, moves: &[&str]) -> Option<Vec<f64>> {
        Some(log_priors_of_text(self, moves))
    }

    fn picture(&self) -> Option<Picture> {
        let size = usize::from(self.board.size());
        let stones: String = self.stones.iter().map(Move::to_string).collect();
        let colours = ['b', 'w'].into_iter().cycle();

        let mut cells = vec!['.'; size * size];
        for ((file, rank), colour) in gomoku_points(&stones).zip(colours) {
            let row_from_top = size - 1 - usize::from(rank);
            cells[row_from_top * size + usize::from(file)] = colour;
        }
        Some(Picture { board: BoardKind::Gomoku { size }, cells: cells.into_iter().collect() })
    }
}
