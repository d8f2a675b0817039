//! The referee: which moves are legal, and when and how a game ends.

use std::fmt;

use super::board::Board;
use super::fen::{self, Fen};
use super::file_notation::FileMove;
use super::piece::{Piece, colour_name};
use super::{Move, bots, notation, openings, repetition, zobrist};
use crate::error::{Error, Result};
use crate::game_api::{
    BoardKind, Bot, Game, Outcome, Picture, Protocol, RecordFormat, Seat, Settings,
};
use crate::games::book;
use crate::search::MoveList;

/// How repetitions are judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Repetition {
    /// At a position's third occurrence, perpetual check or chase loses, and any other repetition
    /// draws.
    Asian,
    /// A player may not play the same sequence of two, three or four moves three times in a row.
    ForbidCycles,
    /// A position's third occurrence draws.
    Draw,
}

/// The rules that federations and programs differ on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// The default is [`Repetition::Asian`].
    pub repetition: Repetition,
    /// The game is drawn after this many plies without a capture. The default is 120.
    pub no_capture_plies: u32,
    /// How many of each side's checks count towards `no_capture_plies`. Further checks do not, nor
    /// do the replies to them. Pikafish counts 10. The default, `None`, counts them all.
    pub no_capture_checks: Option<u32>,
}

impl Default for Rules {
    fn default() -> Self {
        Self { repetition: Repetition::Asian, no_capture_plies: 120, no_capture_checks: None }
    }
}

/// A game of xiangqi. It displays as its FEN.
#[derive(Clone, Debug)]
pub struct Xiangqi {
    pub(super) rules: Rules,
    pub(super) board: Board,
    pub(super) moves: Vec<Move>,
    /// The Zobrist key of each position since the last capture, the current one last.
    pub(super) keys: Vec<u128>,
    pub(super) halfmove_clock: u32,
    /// Each seat's checks since the last capture, if `no_capture_checks` is set.
    checks: [u32; 2],
    /// Whether the last move was a check beyond `no_capture_checks`.
    is_uncounted_check: bool,
    move_number: u32,
    /// The legal moves, sorted so that their order does not depend on how the position arose.
    pub(super) legal: Vec<u16>,
    outcome: Option<Outcome>,
}

impl Xiangqi {
    fn from_fen(rules: &Rules, Fen { board, halfmove_clock, move_number }: Fen) -> Self {
        let mut game = Self {
            rules: *rules,
            keys: vec![zobrist::key(&board)],
            board,
            moves: Vec::new(),
            halfmove_clock,
            checks: [0; 2],
            is_uncounted_check: false,
            move_number,
            legal: Vec::new(),
            outcome: None,
        };
        game.update_status();
        game
    }

    /// Counts the move just made, which is no capture, towards `no_capture_plies`.
    fn advance_clock(&mut self) {
        let is_uncounted_reply = std::mem::take(&mut self.is_uncounted_check);
        if let Some(most) = self.rules.no_capture_checks
            && self.board.in_check(self.board.turn)
        {
            let checks = &mut self.checks[self.board.turn.other().index()];
            *checks += 1;
            self.is_uncounted_check = *checks > most;
        }
        self.halfmove_clock += u32::from(!self.is_uncounted_check && !is_uncounted_reply);
    }

    fn list_legal_moves(&mut self) {
        let mut list = MoveList::default();
        self.board.legal_moves(&mut list);
        if self.rules.repetition == Repetition::ForbidCycles {
            list.retain(|mv| !repetition::completes_third_cycle(&self.moves, Move(mv)));
        }
        self.legal.clear();
        self.legal.extend_from_slice(list.as_slice());
        self.legal.sort_unstable();
    }

    /// Works out the legal moves and the outcome of a new position.
    fn update_status(&mut self) {
        self.list_legal_moves();
        self.outcome = self.find_outcome();
        if self.outcome.is_some() {
            self.legal.clear();
        }
    }

    fn find_outcome(&self) -> Option<Outcome> {
        let turn = self.board.turn;
        if self.legal.is_empty() {
            let how = if self.board.in_check(turn) { "checkmate" } else { "stalemate" };
            Some(Outcome::win(turn.other(), how))
        } else if let Some(outcome) = self.repetition() {
            Some(outcome)
        } else if self.halfmove_clock >= self.rules.no_capture_plies {
            Some(Outcome::draw("no-capture"))
        } else if self.keys.len() == 1 && self.board.attacker_count() == 0 {
            Some(Outcome::draw("insufficient-material"))
        } else {
            None
        }
    }

    fn repetition(&self) -> Option<Outcome> {
        let current = self.keys.last()?;
        let (plies, _) =
            self.keys.iter().rev().enumerate().filter(|(_, key)| *key == current).nth(2)?;
        match self.rules.repetition {
            Repetition::Asian => {
                Some(repetition::judge(&self.board, &self.moves[self.moves.len() - plies..]))
            }
            Repetition::Draw => Some(repetition::drawn()),
            Repetition::ForbidCycles => None,
        }
    }

    fn illegal_move_error(&self, mv: Move) -> Error {
        let side = colour_name(self.board.turn);
        let from = notation::point_name(mv.source());
        let piece = self.board.at(mv.source());
        let reason = if self.outcome.is_some() {
            "the game is over".to_owned()
        } else if !piece.belongs_to(self.board.turn) {
            format!("{side} is to move and has no piece on {from}")
        } else if !self.board.is_pseudo_legal(mv) {
            format!("the {} on {from} cannot go there", piece.kind().name())
        } else if !self.board.clone().leaves_general_safe(mv) {
            format!("it leaves {side}'s general in check or facing the other")
        } else {
            format!("{side} would play the same moves a third time, which `forbid-cycles` bans")
        };
        Error::input(format!("{mv} is illegal: {reason}"))
            .help("in ICCS, the ranks are 0 to 9 from Red's side")
    }
}

impl fmt::Display for Xiangqi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&fen::write(&self.board, self.halfmove_clock, self.move_number))
    }
}

impl Game for Xiangqi {
    const NAME: &'static str = "xiangqi";
    const SEAT_NAMES: [&'static str; 2] = [colour_name(Seat::First), colour_name(Seat::Second)];

    type Rules = Rules;
    type Move = Move;
    type View = Self;

    fn rules(settings: &mut Settings) -> Result<Rules> {
        let repetitions = [
            ("asian", Repetition::Asian),
            ("forbid-cycles", Repetition::ForbidCycles),
            ("draw", Repetition::Draw),
        ];
        let default_plies = Rules::default().no_capture_plies.into();
        let rules = Rules {
            repetition: settings.choice("repetition", "asian", &repetitions)?,
            no_capture_plies: settings.count("no_capture_plies", default_plies, 1..=1000)? as u32,
            no_capture_checks: (settings.optional_count("no_capture_checks", 0..=1000)?)
                .map(|checks| checks as u32),
        };
        if rules.no_capture_checks.is_some() && rules.repetition == Repetition::ForbidCycles {
            return Err(Error::input(
                "with `forbid-cycles`, uncounted checks could go on for ever",
            )
            .help("remove `no_capture_checks`, or choose another `repetition`"));
        }
        Ok(rules)
    }

    fn bots() -> Vec<Bot<Self>> {
        bots::all()
    }

    fn new(rules: &Rules) -> Self {
        Self::from_fen(rules, fen::read(fen::START).expect("the start position is valid"))
    }

    fn opening(rules: &Rules, seed: u64) -> Self {
        let board = openings::generate(&Self::new(rules).board, seed);
        Self::from_fen(rules, Fen { board, halfmove_clock: 0, move_number: 1 })
    }

    fn read_position(rules: &Rules, text: &str) -> Result<Self> {
        Ok(Self::from_fen(rules, fen::read(text)?))
    }

    /// Reads EPD or PGN, whichever the text is.
    fn read_book(rules: &Rules, text: &str, add: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
        Self::read_book_to(rules, text, u32::MAX, add)
    }

    fn read_book_to(
        rules: &Rules,
        text: &str,
        plies: u32,
        add: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let check_variant = |name: &str| match name {
            "" | "standard" | "normal" | "xiangqi" | "chinesechess" | "fromposition" => Ok(()),
            _ => Err(Error::input("this game is not xiangqi").help("remove it")),
        };
        book::read::<Self>(rules, text, plies, check_variant, add)
    }

    fn write_position(&self) -> String {
        self.to_string()
    }

    fn turn(&self) -> Seat {
        self.board.turn
    }

    fn plies(&self) -> u32 {
        self.moves.len() as u32
    }

    fn view(&self, _: Seat) -> &Self {
        self
    }

    fn legal_moves(&self) -> Vec<Move> {
        self.legal.iter().copied().map(Move).collect()
    }

    fn play(&mut self, mv: Move) -> Result<()> {
        if !self.legal.contains(&mv.0) {
            return Err(self.illegal_move_error(mv));
        }
        let piece = self.board.at(mv.source());
        let captured = self.board.make(mv);
        let key = self.keys[self.keys.len() - 1] ^ zobrist::change::<u128>(piece, mv, captured);
        if captured == Piece::NONE {
            self.advance_clock();
        } else {
            (self.halfmove_clock, self.checks, self.is_uncounted_check) = (0, [0; 2], false);
            self.keys.clear();
        }
        self.keys.push(key);
        self.moves.push(mv);
        self.move_number += u32::from(self.board.turn == Seat::First);
        self.update_status();
        Ok(())
    }

    fn outcome(&self) -> Option<Outcome> {
        self.outcome.clone()
    }

    fn write_move(&self, mv: Move) -> String {
        mv.to_string()
    }

    /// Reads ICCS, Chinese notation or WXF.
    fn read_move(&self, text: &str) -> Result<Move> {
        if let Some(mv) = Move::parse(text) {
            return Ok(mv);
        }
        let written = FileMove::parse(text).ok_or_else(|| {
            Error::input(format!("`{text}` is not an ICCS move, nor Chinese notation or WXF"))
                .help("write it with no spaces, as h2e2 (ranks 0 to 9), 炮二平五 or C2.5")
        })?;
        written.resolve(text, &self.board, &self.legal)
    }

    fn write_move_for_people(&self, mv: Move) -> String {
        let mut text = mv.to_string().to_ascii_uppercase();
        text.insert(2, '-');
        text
    }

    fn protocols(_: &Rules) -> Vec<Protocol> {
        ["uci", "ucci", "xboard"].map(|name| Protocol::new(name).with_variant("xiangqi")).into()
    }

    fn halfmove_clock(&self) -> Option<u32> {
        Some(self.halfmove_clock)
    }

    fn banned_moves(&self) -> Vec<Move> {
        let mut list = MoveList::default();
        if self.rules.repetition == Repetition::ForbidCycles {
            self.board.clone().legal_moves(&mut list);
        }
        list.as_slice().iter().filter(|mv| !self.legal.contains(mv)).copied().map(Move).collect()
    }

    /// ElephantEye and MaxQi draw after 100 plies without a capture, and most engines draw a
    /// position's third occurrence.
    fn is_drawn_for_some_engines(&self) -> bool {
        let occurrences = self.keys.iter().filter(|&key| Some(key) == self.keys.last()).count();
        self.halfmove_clock >= 100 || self.keys.len() > 100 || occurrences >= 3
    }

    fn play_on(&mut self) {
        if self.outcome.is_some() {
            self.list_legal_moves();
            self.outcome.take_if(|_| !self.legal.is_empty());
        }
    }

    fn record_format(_: &Rules) -> Option<RecordFormat> {
        Some(RecordFormat::XiangqiPgn)
    }

    fn picture(&self) -> Picture {
        Picture::of_fen(BoardKind::Xiangqi, &self.write_position())
    }

    fn diagram(&self) -> String {
        notation::diagram(&self.board)
    }

    /// Ignores the draw and repetition rules, as published perft values do.
    fn perft(&self, depth: u32) -> u64 {
        self.board.clone().perft(depth)
    }
}
