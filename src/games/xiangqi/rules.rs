//! The referee: which moves are legal, and when and how a game ends.

use std::fmt;

use super::board::Board;
use super::fen::{self, Fen};
use super::file_notation::FileMove;
use super::piece::{Kind, Piece, colour_name};
use super::{Move, bots, notation, openings, repetition, zobrist};
use crate::error::{Error, Result};
use crate::game_api::{
    AddOpening, BoardKind, Bot, Game, Hooks, Outcome, Picture, Protocol, RecordFormat, Seat,
    Settings,
};
use crate::games::book;
use crate::games::prior::log_priors_of_text;
use crate::search::MoveList;

/// ElephantEye and MaxQi draw after this many plies without a capture.
const ENGINES_NO_CAPTURE_PLIES: u32 = 100;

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
    /// The moves since the position that the game was set up from.
    pub(super) moves: Vec<Move>,
    /// The Zobrist key of each position since the last capture, the current one last.
    pub(super) keys: Vec<u128>,
    /// The plies since the last capture that count towards `no_capture_plies`.
    pub(super) halfmove_clock: u32,
    /// Each seat's checks since the last capture, if `no_capture_checks` is set.
    checks: [u32; 2],
    /// Whether the last move was a check beyond `no_capture_checks`.
    is_uncounted_check: bool,
    pub(super) move_number: u32,
    /// The legal moves, packed, and sorted so that their order does not depend on how the position arose.
    pub(super) legal: Vec<u16>,
    outcome: Option<Outcome>,
}

impl Xiangqi {
    fn from_fen(rules: &Rules, fen: Fen) -> Self {
        let Fen { board, halfmove_clock, move_number } = fen;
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
        let answers_uncounted_check = self.is_uncounted_check;
        self.is_uncounted_check = false;
        if let Some(counted_checks) = self.rules.no_capture_checks
            && self.board.in_check(self.board.turn)
        {
            let mover = self.board.turn.other();
            self.checks[mover.index()] += 1;
            self.is_uncounted_check = self.checks[mover.index()] > counted_checks;
        }

        if !self.is_uncounted_check && !answers_uncounted_check {
            self.halfmove_clock += 1;
        }
    }

    /// Forgets what was counted since the previous capture.
    fn restart_after_capture(&mut self) {
        self.halfmove_clock = 0;
        self.checks = [0; 2];
        self.is_uncounted_check = false;
        self.keys.clear();
    }

    /// The Zobrist key of the current position.
    fn key(&self) -> u128 {
        self.keys[self.keys.len() - 1]
    }

    /// Fills `self.legal`, whether or not the game is over.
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

    /// How the game has ended, if it has. `self.legal` must be up to date.
    fn find_outcome(&self) -> Option<Outcome> {
        let turn = self.board.turn;
        // Only a capture can change the material.
        let has_new_material = self.keys.len() == 1;
        if self.legal.is_empty() {
            let how = if self.board.in_check(turn) { "checkmate" } else { "stalemate" };
            Some(Outcome::win(turn.other(), how))
        } else if let Some(outcome) = self.repetition_outcome() {
            Some(outcome)
        } else if self.halfmove_clock >= self.rules.no_capture_plies {
            Some(Outcome::draw("no-capture"))
        } else if has_new_material && self.board.attacker_count() == 0 {
            Some(Outcome::draw("insufficient-material"))
        } else {
            None
        }
    }

    /// If the position has occurred three times, the plies since the first of those.
    fn plies_since_threefold_began(&self) -> Option<usize> {
        let current = self.key();
        let latest_first = self.keys.iter().rev().enumerate();
        let (plies_ago, _) = latest_first.filter(|&(_, &key)| key == current).nth(2)?;
        Some(plies_ago)
    }

    /// The outcome if the position has occurred three times, and the rules end the game for that.
    fn repetition_outcome(&self) -> Option<Outcome> {
        let plies = self.plies_since_threefold_began()?;
        match self.rules.repetition {
            Repetition::Asian => {
                let cycle = &self.moves[self.moves.len() - plies..];
                Some(repetition::judge(&self.board, cycle))
            }
            Repetition::Draw => Some(repetition::drawn()),
            Repetition::ForbidCycles => None,
        }
    }

    /// The error that says why `mv`, which is not among the legal moves, is illegal.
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
        let repetition = settings.choice("repetition", "asian", &repetitions)?;
        let default_plies = Rules::default().no_capture_plies.into();
        let plies = settings.count("no_capture_plies", default_plies, 1..=1000)?;
        let checks = settings.optional_count("no_capture_checks", 0..=1000)?;

        if checks.is_some() && repetition == Repetition::ForbidCycles {
            let message = "with `forbid-cycles`, uncounted checks could go on for ever";
            let help = "remove `no_capture_checks`, or choose another `repetition`";
            return Err(Error::input(message).help(help));
        }
        Ok(Rules {
            repetition,
            no_capture_plies: plies as u32,
            no_capture_checks: checks.map(|checks| checks as u32),
        })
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
        let key = self.key() ^ zobrist::change::<u128>(piece, mv, captured);
        if captured == Piece::NONE {
            self.advance_clock();
        } else {
            self.restart_after_capture();
        }

        self.keys.push(key);
        self.moves.push(mv);
        if self.board.turn == Seat::First {
            self.move_number += 1;
        }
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

    /// ICCS as PGN files have it, such as `H2-E2`.
    fn write_move_for_people(&self, mv: Move) -> String {
        let mut text = mv.to_string().to_ascii_uppercase();
        text.insert(2, '-');
        text
    }

    fn protocols(_: &Rules) -> Vec<Protocol> {
        ["uci", "ucci", "xboard"].map(|name| Protocol::new(name).with_variant("xiangqi")).into()
    }

    fn record_format(_: &Rules) -> Option<RecordFormat> {
        Some(RecordFormat::XiangqiPgn)
    }

    fn diagram(&self) -> String {
        notation::diagram(&self.board)
    }

    /// Ignores the draw and repetition rules, as published perft values do.
    fn perft(&self, depth: u32) -> u64 {
        self.board.clone().perft(depth)
    }
}

impl Hooks for Xiangqi {
    fn halfmove_clock(&self) -> Option<u32> {
        Some(self.halfmove_clock)
    }

    fn plies_since_start(&self) -> Option<u32> {
        Some(self.turn().plies_before(self.move_number))
    }

    /// Whether the side to move has a chariot, and its opponent no piece that can cross the river.
    fn is_won_ending(&self) -> bool {
        let has = |seat, kind| self.board.points_of(seat, kind).next().is_some();
        let mut attackers = Kind::ALL.into_iter().filter(|kind| kind.is_attacker());
        has(self.turn(), Kind::Chariot) && !attackers.any(|kind| has(self.turn().other(), kind))
    }

    /// The moves that `forbid-cycles` bans.
    fn banned_moves(&self) -> Vec<String> {
        if self.rules.repetition != Repetition::ForbidCycles {
            return Vec::new();
        }
        let mut usually_legal = MoveList::default();
        self.board.clone().legal_moves(&mut usually_legal);
        let banned = usually_legal.as_slice().iter().filter(|packed| !self.legal.contains(packed));
        banned.map(|&packed| Move(packed).to_string()).collect()
    }

    /// Some engines draw sooner without a capture, and most draw a position's third occurrence.
    fn is_drawn_for_some_engines(&self) -> bool {
        // Unlike the halfmove clock, this counts the checks beyond `no_capture_checks`.
        let plies_since_capture = self.keys.len() as u32 - 1;
        self.halfmove_clock.max(plies_since_capture) >= ENGINES_NO_CAPTURE_PLIES
            || self.plies_since_threefold_began().is_some()
    }

    fn log_priors(&self, moves: &[&str]) -> Option<Vec<f64>> {
        Some(log_priors_of_text(self, moves))
    }

    fn is_in_check(&self) -> bool {
        self.board.in_check(self.board.turn)
    }

    fn picture(&self) -> Option<Picture> {
        Some(Picture::of_fen(BoardKind::Xiangqi, &self.write_position()))
    }

    fn play_on(&mut self) {
        if self.outcome.is_none() {
            return;
        }
        self.list_legal_moves();
        if !self.legal.is_empty() {
            self.outcome = None;
        }
    }

    fn read_book_to(rules: &Rules, text: &str, plies: u32, add: AddOpening) -> Result<()> {
        book::read::<Self>(rules, text, plies, check_variant_tag, add)
    }
}

/// Refuses a PGN game whose `Variant` tag names another game.
fn check_variant_tag(name: &str) -> Result<()> {
    match name {
        "" | "standard" | "normal" | "xiangqi" | "chinesechess" | "fromposition" => Ok(()),
        _ => Err(Error::input("this game is not xiangqi").help("remove it")),
    }
}
