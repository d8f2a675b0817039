//! The referee: which moves are legal, and who has won.

use std::collections::HashSet;

use super::board::{Board, Placement};
use crate::error::{Error, Result};
use crate::game_api::{BoardKind, Bot, Game, Outcome, Picture, Protocol, RecordFormat};
use crate::game_api::{GO_COLUMNS, PASS, START, Seat, Settings, go_point};
use crate::seed::Rng;
use crate::text::span_of;

/// The board, the komi and the superko rule. The default is 19x19, 7.5 and positional superko.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    size: u8,
    /// Twice the komi.
    half_points: i16,
    is_situational: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self { size: 19, half_points: 15, is_situational: false }
    }
}

impl Rules {
    /// These rules on a board of this side, which is clamped to from 5 to 25.
    #[must_use]
    pub fn with_size(self, size: u8) -> Self {
        Self { size: size.clamp(5, 25), ..self }
    }
}

/// A stone or a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move(Option<u16>);

/// A game of Go. Its position is written as its moves so far, such as `D4,Q16,pass`.
#[derive(Clone, Debug)]
pub struct Go {
    rules: Rules,
    board: Board,
    moves: Vec<Move>,
    /// How many of the moves were in the starting position. `plies` does not count them.
    initial_moves: usize,
    /// What superko forbids a stone to bring about again.
    seen: HashSet<(u64, Option<Seat>)>,
    /// The board's key before the last move. Retaking a ko would restore it.
    previous_key: u64,
}

impl Go {
    fn situation(&self, key: u64, to_move: Seat) -> (u64, Option<Seat>) {
        (key, self.rules.is_situational.then_some(to_move))
    }

    fn is_over(&self) -> bool {
        self.moves.ends_with(&[Move(None); 2])
    }

    fn repeats(&self, placement: &Placement) -> bool {
        self.seen.contains(&self.situation(placement.key, self.turn().other()))
    }

    /// Each stone that only superko may forbid.
    fn placements(&self) -> impl Iterator<Item = (Move, Placement)> {
        let empty = (0..self.board.stones.len()).filter(|&at| self.board.stones[at].is_none());
        empty.filter_map(|at| Some((Move(Some(at as u16)), self.board.try_stone(at, self.turn())?)))
    }

    fn placement(&self, point: usize) -> Result<Placement, &'static str> {
        if self.board.stones.get(point) != Some(&None) {
            return Err("the point is not empty");
        }
        let placement = self.board.try_stone(point, self.turn()).ok_or("it is suicide")?;
        if self.repeats(&placement) { Err("it repeats an earlier position") } else { Ok(placement) }
    }

    /// The letters of each row, from the top.
    fn rows(&self, [black, white]: [char; 2]) -> impl Iterator<Item = Vec<char>> {
        let letter = move |stone: &Option<Seat>| stone.map_or('.', |it| [black, white][it.index()]);
        self.board.stones.rchunks(self.board.size).map(move |row| row.iter().map(letter).collect())
    }
}

impl Game for Go {
    const NAME: &'static str = "go";
    const SEAT_NAMES: [&'static str; 2] = ["Black", "White"];

    type Rules = Rules;
    type Move = Move;
    type View = Self;

    fn rules(settings: &mut Settings) -> Result<Rules> {
        let size = settings.count("size", 19, 5..=25)? as u8;
        let komi = settings.number("komi", 7.5, -150.0..=150.0)?;
        if (2.0 * komi).fract() != 0.0 {
            return Err(Error::input(format!("`komi` cannot be {komi}"))
                .help("give whole or half points, such as 7.5"));
        }
        let kinds = [("positional", false), ("situational", true)];
        let is_situational = settings.choice("superko", "positional", &kinds)?;
        Ok(Rules { size, half_points: (2.0 * komi) as i16, is_situational })
    }

    fn bots() -> Vec<Bot<Self>> {
        Vec::new()
    }

    fn new(&rules: &Rules) -> Self {
        let (board, moves, seen) = (Board::new(rules.size.into()), Vec::new(), HashSet::new());
        let mut game = Self { rules, board, moves, initial_moves: 0, seen, previous_key: 0 };
        game.seen.insert(game.situation(0, Seat::First));
        game
    }

    /// Two stones a side, on the third line or further in. Under 9x9, on the second.
    fn opening(rules: &Rules, seed: u64) -> Self {
        let size = u16::from(rules.size);
        let lines = if size < 9 { 1..size - 1 } else { 2..size - 2 };
        let points = lines.clone().flat_map(|y| lines.clone().map(move |x| y * size + x));
        let mut points = Vec::from_iter(points);
        Rng::new(seed).shuffle(&mut points);
        // A position then has only one spelling.
        points[..4].chunks_mut(2).for_each(<[_]>::sort_unstable);
        let mut game = Self::new(rules);
        // So few stones away from the edge are always legal.
        let _ = [0, 2, 1, 3].into_iter().try_for_each(|at| game.play(Move(Some(points[at]))));
        Self { initial_moves: game.moves.len(), ..game }
    }

    fn read_position(rules: &Rules, text: &str) -> Result<Self> {
        let mut game = Self::new(rules);
        let words = text.split(|c: char| c == ',' || c.is_whitespace());
        for word in words.filter(|word| !word.is_empty() && text != START) {
            let played = game.read_move(word).and_then(|mv| game.play(mv));
            played.map_err(|error| error.at(span_of(word, text)))?;
        }
        Ok(Self { initial_moves: game.moves.len(), ..game })
    }

    fn write_position(&self) -> String {
        let words = Vec::from_iter(self.moves.iter().map(|&mv| self.write_move(mv)));
        if words.is_empty() { START.to_owned() } else { words.join(",") }
    }

    fn turn(&self) -> Seat {
        [Seat::First, Seat::Second][self.moves.len() % 2]
    }

    fn plies(&self) -> u32 {
        (self.moves.len() - self.initial_moves) as u32
    }

    fn view(&self, _: Seat) -> &Self {
        self
    }

    fn legal_moves(&self) -> Vec<Move> {
        let stones = self.placements().filter(|(_, it)| !self.repeats(it)).map(|(mv, _)| mv);
        if self.is_over() { Vec::new() } else { stones.chain([Move(None)]).collect() }
    }

    fn play(&mut self, mv: Move) -> Result<()> {
        let placement = match mv.0 {
            _ if self.is_over() => Err("the game is over"),
            point => point.map(|point| self.placement(point.into())).transpose(),
        };
        let placement = placement.map_err(|reason| {
            Error::input(format!("{} is illegal: {reason}", self.write_move(mv)))
                .help("choose another move")
        })?;
        self.previous_key = self.board.key;
        placement.into_iter().for_each(|it| self.board.place(it));
        self.moves.push(mv);
        self.seen.insert(self.situation(self.board.key, self.turn()));
        Ok(())
    }

    fn outcome(&self) -> Option<Outcome> {
        Some(match self.final_margin()? {
            0.0 => Outcome::draw("points"),
            0.0.. => Outcome::win(Seat::First, "points"),
            _ => Outcome::win(Seat::Second, "points"),
        })
    }

    fn final_margin(&self) -> Option<f64> {
        let komi = f64::from(self.rules.half_points) / 2.0;
        self.is_over().then(|| f64::from(self.board.area_lead()) - komi)
    }

    fn write_move(&self, Move(point): Move) -> String {
        let size = self.board.size;
        let name = |at: usize| format!("{}{}", &GO_COLUMNS[at % size..][..1], at / size + 1);
        point.map_or(PASS.to_owned(), |point| name(point.into()))
    }

    fn read_move(&self, text: &str) -> Result<Move> {
        let size = self.rules.size;
        match go_point(text).filter(|&(x, y)| x.max(y) < size) {
            Some((x, y)) => Ok(Move(Some(u16::from(y) * u16::from(size) + u16::from(x)))),
            None if text.eq_ignore_ascii_case(PASS) => Ok(Move(None)),
            None => Err(Error::input(format!("`{text:.20}` is no point of a {size}x{size} board"))
                .help("write a point as in D4, where the columns have no I, or write `pass`")),
        }
    }

    fn protocols(&Rules { size, half_points, is_situational }: &Rules) -> Vec<Protocol> {
        let superko = if is_situational { "situational" } else { "positional" };
        let protocol = Protocol::new("gtp").with_variant(superko).with_board_size(size);
        vec![Protocol { half_points_of_komi: Some(half_points), ..protocol }]
    }

    /// Every engine knows simple ko, and not all know superko.
    fn banned_moves(&self) -> Vec<Move> {
        let is_banned = |it: &Placement| self.repeats(it) && it.key != self.previous_key;
        self.placements().filter(|(_, it)| is_banned(it)).map(|(mv, _)| mv).collect()
    }

    fn record_format(rules: &Rules) -> Option<RecordFormat> {
        Some(RecordFormat::GoSgf { size: rules.size, half_points_of_komi: rules.half_points })
    }

    fn picture(&self) -> Picture {
        let cells = self.rows(['b', 'w']).flatten().collect();
        Picture { board: BoardKind::Go { size: self.board.size }, cells }
    }

    fn diagram(&self) -> String {
        let spaced = |row: Vec<char>| String::from_iter(row.into_iter().flat_map(|it| [' ', it]));
        let rows = self.rows(['X', 'O']).zip((1..=self.board.size).rev());
        let rows = String::from_iter(rows.map(|(row, rank)| format!("{rank:2}{}\n", spaced(row))));
        format!("{rows}  {}", spaced(GO_COLUMNS.chars().take(self.board.size).collect()))
    }
}
