//! The referee: which moves are legal, and who has won.

use std::collections::HashSet;

use super::board::{Board, MAX_SIZE, MIN_SIZE, Placement};
use super::handicap;
use super::settling::{self, Stones};
use crate::error::{Error, Result};
use crate::game_api::{BoardKind, Bot, Game, Hooks, Outcome, Picture, Protocol, RecordFormat};
use crate::game_api::{Count, GO_COLUMNS, Opinion, PASS, START, Seat, Settings, Settlement};
use crate::seed::Rng;
use crate::text::span_of;

/// The passes in a row that stop the game. It is resumed if the sides differ on the dead stones.
const PASSES_TO_STOP: usize = 2;

/// The passes in a row that end the game for good: both sides have passed again, once it was resumed.
const PASSES_TO_END: usize = 4;

/// The komi of a game with a handicap, unless one is given.
const HANDICAP_KOMI: f64 = 0.5;

/// Which repetitions a stone may not bring about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Superko {
    /// Any earlier arrangement of the stones.
    Positional,
    /// An earlier arrangement of the stones with the same side to move.
    Situational,
}

impl Superko {
    fn name(self) -> &'static str {
        match self {
            Self::Positional => "positional",
            Self::Situational => "situational",
        }
    }
}

/// The board, the komi, the handicap and the superko rule. The default is 19x19, 7.5, no handicap and
/// positional superko.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    size: u8,
    half_points_of_komi: i16,
    /// The stones that Black starts with: none, or at least two.
    handicap: u8,
    superko: Superko,
}

impl Default for Rules {
    fn default() -> Self {
        Self { size: 19, half_points_of_komi: 15, handicap: 0, superko: Superko::Positional }
    }
}

impl Rules {
    /// These rules on a board of this side, which is clamped to the range from 5 to 25.
    #[must_use]
    pub fn with_size(self, size: u8) -> Self {
        let size = size.clamp(MIN_SIZE, MAX_SIZE);
        Self { size, handicap: self.handicap.min(handicap::most_stones(size)), ..self }
    }

    fn komi(self) -> f64 {
        f64::from(self.half_points_of_komi) / 2.0
    }

    /// How many moves of a position place the handicap stones, with White's passes between them.
    fn handicap_plies(self) -> usize {
        (2 * usize::from(self.handicap)).saturating_sub(1)
    }

    /// Whether a position's `words` begin with handicap stones of their own.
    fn is_handicap_in(self, words: &[&str]) -> bool {
        let Some(placing) = words.get(..self.handicap_plies()) else { return false };
        let mut plies = placing.iter().enumerate();
        plies.all(|(ply, word)| word.eq_ignore_ascii_case(PASS) == (ply % 2 == 1))
    }
}

/// A stone or a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// `None` for a pass.
    point: Option<u16>,
}

impl Move {
    const PASS: Self = Self { point: None };

    fn stone(point: usize) -> Self {
        Self { point: Some(point as u16) }
    }
}

/// What the superko rule compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Situation {
    board_key: u64,
    /// `None` under positional superko.
    to_move: Option<Seat>,
}

/// A game of Go. Its position is written as its moves so far, such as `D4,Q16,pass`. Handicap
/// stones are Black's first moves, with passes between them.
#[derive(Clone, Debug)]
pub struct Go {
    rules: Rules,
    board: Board,
    moves: Vec<Move>,
    /// `moves` as the position is written. A bot that speaks JSON is sent it for each of its moves.
    written_moves: String,
    /// How many of the moves were in the starting position. `plies` does not count them.
    initial_moves: usize,
    /// What superko forbids a stone to bring about again.
    seen: HashSet<Situation>,
    /// The board's key before the last move. Retaking a ko would restore it.
    previous_key: u64,
    /// Whether the game goes on, although its last two moves were passes.
    is_resumed: bool,
}

impl Go {
    /// Black's area less White's, the komi and the handicap stones, once two passes in a row have
    /// ended the game. Every stone counts as alive.
    pub fn score(&self) -> Option<f64> {
        self.is_over().then(|| self.count_without(&Stones::new()).lead())
    }

    /// The stones that superko forbids, and that the simple ko rule would allow.
    pub fn moves_banned_by_superko(&self) -> Vec<Move> {
        self.placements()
            .filter(|placement| self.repeats(placement) && placement.key != self.previous_key)
            .map(|placement| Move::stone(placement.point))
            .collect()
    }

    fn on_empty_board(rules: &Rules) -> Self {
        let mut game = Self {
            rules: *rules,
            board: Board::new(rules.size.into()),
            moves: Vec::new(),
            written_moves: String::new(),
            initial_moves: 0,
            seen: HashSet::new(),
            previous_key: 0,
            is_resumed: false,
        };
        game.remember_situation();
        game
    }

    fn count_without(&self, dead: &Stones) -> Count {
        let compensation = self.rules.komi() + f64::from(self.rules.handicap);
        settling::count(&self.board, dead, compensation)
    }

    fn situation(&self, board_key: u64, to_move: Seat) -> Situation {
        let to_move = match self.rules.superko {
            Superko::Positional => None,
            Superko::Situational => Some(to_move),
        };
        Situation { board_key, to_move }
    }

    /// Adds the current situation to those that superko forbids.
    fn remember_situation(&mut self) {
        self.seen.insert(self.situation(self.board.key, self.turn()));
    }

    fn passes_in_a_row(&self) -> usize {
        self.moves.iter().rev().take_while(|&&mv| mv == Move::PASS).count()
    }

    fn is_over(&self) -> bool {
        self.may_resume() || self.passes_in_a_row() == PASSES_TO_END
    }

    /// Whether superko forbids `placement`.
    fn repeats(&self, placement: &Placement) -> bool {
        self.seen.contains(&self.situation(placement.key, self.turn().other()))
    }

    /// Each stone that the side to move could play if there were no ko rule.
    fn placements(&self) -> impl Iterator<Item = Placement> {
        (0..self.board.stones.len())
            .filter(|&point| self.board.is_empty(point))
            .filter_map(|point| self.board.try_stone(point, self.turn()))
    }

    /// What a stone on `point` does, or why it is illegal.
    fn legal_placement(&self, point: usize) -> Result<Placement, &'static str> {
        if point >= self.board.stones.len() || !self.board.is_empty(point) {
            return Err("the point is not empty");
        }
        let placement = self.board.try_stone(point, self.turn()).ok_or("it is suicide")?;
        if self.repeats(&placement) {
            return Err("it repeats an earlier position");
        }
        Ok(placement)
    }

    fn illegal_move_error(&self, mv: Move, reason: &str) -> Error {
        Error::input(format!("{} is illegal: {reason}", self.write_move(mv)))
            .help("choose another move")
    }

    /// Each row from the top, with these letters for the stones and `.` for an empty point.
    fn rows(&self, black: char, white: char) -> impl Iterator<Item = String> {
        let letter = move |stone: &Option<Seat>| match stone {
            Some(Seat::First) => black,
            Some(Seat::Second) => white,
            None => '.',
        };
        self.board.stones.rchunks(self.board.size).map(move |row| row.iter().map(letter).collect())
    }
}

/// `letters` with a space before each.
fn spaced(letters: &str) -> String {
    letters.chars().flat_map(|letter| [' ', letter]).collect()
}

/// The key `handicap`, which the run's spec leaves out unless it is given.
fn read_handicap(settings: &mut Settings, size: u8) -> Result<u8> {
    let stones = settings.optional_count("handicap", 0..=9)?.unwrap_or(0) as u8;
    let most = handicap::most_stones(size).max(1);
    if stones > most {
        return Err(Error::input(format!(
            "`handicap` cannot be {stones} on a {size}x{size} board"
        ))
        .help(format!("give at most {most}, or an odd `size` of 9 or more")));
    }
    Ok(stones)
}

impl Game for Go {
    const NAME: &'static str = "go";
    const SEAT_NAMES: [&'static str; 2] = ["Black", "White"];

    type Rules = Rules;
    type Move = Move;
    type View = Self;

    fn rules(settings: &mut Settings) -> Result<Rules> {
        let default = Rules::default();
        let sizes = MIN_SIZE.into()..=MAX_SIZE.into();
        let size = settings.count("size", default.size.into(), sizes)? as u8;

        let handicap = read_handicap(settings, size)?;

        let usual_komi = if handicap > 0 { HANDICAP_KOMI } else { default.komi() };
        let komi = settings.number("komi", usual_komi, -150.0..=150.0)?;
        let half_points = 2.0 * komi;
        if half_points.fract() != 0.0 {
            return Err(Error::input(format!("`komi` cannot be {komi}"))
                .help("give whole or half points, such as 7.5"));
        }

        let kinds = [Superko::Positional, Superko::Situational].map(|kind| (kind.name(), kind));
        let superko = settings.choice("superko", default.superko.name(), &kinds)?;
        // A handicap of one is the first move without the usual komi, and places no stone.
        let handicap = if handicap == 1 { 0 } else { handicap };
        Ok(Rules { size, half_points_of_komi: half_points as i16, handicap, superko })
    }

    fn bots() -> Vec<Bot<Self>> {
        Vec::new()
    }

    fn new(rules: &Rules) -> Self {
        let mut game = Self::on_empty_board(rules);
        if rules.handicap == 0 {
            return game;
        }
        let points = handicap::points(rules.size, rules.handicap);
        let moves = points.into_iter().flat_map(|point| [Move::stone(point), Move::PASS]);
        for mv in moves.take(rules.handicap_plies()) {
            game.play(mv).expect("the handicap stones have points of their own");
        }
        Self { initial_moves: game.moves.len(), ..game }
    }

    /// Two stones a side, on the third line or further in. Under 9x9, on the second or further in.
    fn opening(rules: &Rules, seed: u64) -> Self {
        let size = usize::from(rules.size);
        let margin = if size < 9 { 1 } else { 2 };
        let mut game = Self::new(rules);
        let mut points = Vec::new();
        for row in margin..size - margin {
            for column in margin..size - margin {
                points.push(row * size + column);
            }
        }
        points.retain(|&point| game.board.is_empty(point));
        Rng::new(seed).shuffle(&mut points);

        // Each side plays its stones in sorted order, so that a position has only one spelling.
        let mut movers = [points[0], points[1]];
        let mut opponents = [points[2], points[3]];
        movers.sort_unstable();
        opponents.sort_unstable();

        for point in [movers[0], opponents[0], movers[1], opponents[1]] {
            game.play(Move::stone(point)).expect("four stones away from the edge are legal");
        }
        Self { initial_moves: game.moves.len(), ..game }
    }

    fn read_position(rules: &Rules, text: &str) -> Result<Self> {
        if text == START {
            return Ok(Self::new(rules));
        }
        let words = text.split(|c: char| c == ',' || c.is_whitespace());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let has_handicap = rules.is_handicap_in(&words);
        let mut game = if has_handicap { Self::on_empty_board(rules) } else { Self::new(rules) };
        for word in words {
            game.play_on();
            let played = game.read_move(word).and_then(|mv| game.play(mv));
            played.map_err(|error| error.at(span_of(word, text)))?;
        }
        Ok(Self { initial_moves: game.moves.len(), ..game })
    }

    fn write_position(&self) -> String {
        if self.moves.is_empty() {
            return START.to_owned();
        }
        self.written_moves.clone()
    }

    fn turn(&self) -> Seat {
        Seat::after_plies(self.moves.len())
    }

    fn plies(&self) -> u32 {
        (self.moves.len() - self.initial_moves) as u32
    }

    fn view(&self, _: Seat) -> &Self {
        self
    }

    fn legal_moves(&self) -> Vec<Move> {
        if self.is_over() {
            return Vec::new();
        }
        let legal = self.placements().filter(|placement| !self.repeats(placement));
        legal.map(|placement| Move::stone(placement.point)).chain([Move::PASS]).collect()
    }

    fn play(&mut self, mv: Move) -> Result<()> {
        if self.is_over() {
            return Err(self.illegal_move_error(mv, "the game is over"));
        }
        let key_before = self.board.key;
        if let Some(point) = mv.point {
            let placement = self
                .legal_placement(point.into())
                .map_err(|reason| self.illegal_move_error(mv, reason))?;
            self.board.place(placement);
        }

        self.previous_key = key_before;
        if !self.moves.is_empty() {
            self.written_moves.push(',');
        }
        self.written_moves += &self.write_move(mv);
        self.is_resumed = false;
        self.moves.push(mv);
        self.remember_situation();
        Ok(())
    }

    fn outcome(&self) -> Option<Outcome> {
        Some(match self.count(&[])?.winner() {
            Some(winner) => Outcome::win(winner, "points"),
            None => Outcome::draw("points"),
        })
    }

    fn write_move(&self, mv: Move) -> String {
        match mv.point {
            Some(point) => self.board.name_of(point.into()),
            None => PASS.to_owned(),
        }
    }

    fn read_move(&self, text: &str) -> Result<Move> {
        if text.eq_ignore_ascii_case(PASS) {
            return Ok(Move::PASS);
        }
        if let Some(point) = self.board.point_named(text) {
            return Ok(Move::stone(point));
        }
        let size = self.rules.size;
        Err(Error::input(format!("`{text:.20}` is no point of a {size}x{size} board"))
            .help("write a point as in D4, where the columns have no I, or write `pass`"))
    }

    fn protocols(rules: &Rules) -> Vec<Protocol> {
        let gtp =
            Protocol::new("gtp").with_variant(rules.superko.name()).with_board_size(rules.size);
        let half_points_of_komi = Some(rules.half_points_of_komi);
        vec![Protocol { half_points_of_komi, handicap: rules.handicap, ..gtp }]
    }

    fn record_format(rules: &Rules) -> Option<RecordFormat> {
        Some(RecordFormat::GoSgf {
            size: rules.size,
            half_points_of_komi: rules.half_points_of_komi,
        })
    }

    fn diagram(&self) -> String {
        let size = self.board.size;
        let mut text = String::new();
        for (number, row) in (1..=size).rev().zip(self.rows('X', 'O')) {
            text.push_str(&format!("{number:2}{}\n", spaced(&row)));
        }
        format!("{text}  {}", spaced(&GO_COLUMNS[..size]))
    }
}

impl Hooks for Go {
    /// Every engine knows simple ko, and not all know superko.
    fn banned_moves(&self) -> Vec<String> {
        self.moves_banned_by_superko().into_iter().map(|mv| self.write_move(mv)).collect()
    }

    fn settle(&self, opinions: &[Opinion; 2]) -> Option<Settlement> {
        if !self.is_over() {
            return None;
        }
        let agreement = settling::agreement(&self.board, opinions);
        if !agreement.is_complete && self.may_resume() {
            return Some(Settlement::PlayOn);
        }
        Some(Settlement::Counted(self.count_without(&agreement.dead)))
    }

    fn count(&self, dead_stones: &[String]) -> Option<Count> {
        let dead = settling::chains(&self.board, dead_stones)?;
        self.is_over().then(|| self.count_without(&dead))
    }

    fn may_resume(&self) -> bool {
        self.passes_in_a_row() == PASSES_TO_STOP && !self.is_resumed
    }

    fn play_on(&mut self) {
        self.is_resumed = true;
    }

    fn caption(&self) -> String {
        let komi = self.rules.komi();
        match self.rules.handicap {
            0 => format!("Komi {komi}"),
            stones => format!("Komi {komi}, handicap {stones}"),
        }
    }

    fn picture(&self) -> Option<Picture> {
        let board = BoardKind::Go { size: self.board.size };
        Some(Picture { board, cells: self.rows('b', 'w').collect() })
    }
}
