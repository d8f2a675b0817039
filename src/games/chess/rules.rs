//! The referee: which moves are legal, and when and how a game ends.

use std::fmt;

use cozy_chess::{Board, Color, Piece};

use super::board::{self, Step, colour, piece_name};
use super::fen::{self, FIFTY_MOVES, Fen};
use super::{Move, bots, notation, openings, san};
use crate::error::{Error, Result};
use crate::game::{Bot, Family, Game, Outcome, Seat, Settings};
use crate::games::book;

/// Which chess is played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Variant {
    /// The usual game.
    #[default]
    Standard,
    /// The back rank is shuffled, and the king castles from wherever it starts.
    Chess960,
}

/// The choices made under `[rules]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// The default is [`Variant::Standard`].
    pub variant: Variant,
}

impl Rules {
    pub(crate) fn family(&self) -> Family {
        if self.variant == Variant::Chess960 { Family::Chess960 } else { Family::Chess }
    }

    /// Refuses a game of a book whose `Variant` is not one that these rules can play.
    fn check_variant(self, name: &str) -> Result<()> {
        let is_960 = matches!(name, "960" | "chess960" | "fischerandom" | "fischerrandom" | "frc");
        match name {
            "" | "standard" | "normal" | "chess" | "fromposition" => Ok(()),
            _ if is_960 && self.variant == Variant::Chess960 => Ok(()),
            _ if is_960 => Err(Error::input("this game is chess 960, but the rules are standard")
                .help("set `variant = \"960\"` in the rules, or remove the game")),
            _ => Err(Error::input("this game is not standard chess or 960").help("remove it")),
        }
    }
}

/// A game of chess. It displays as its FEN.
#[derive(Clone, Debug)]
pub struct Chess {
    variant: Variant,
    pub(super) board: Board,
    /// The key of each position since the last capture or pawn move, the present one last.
    pub(super) keys: Vec<u64>,
    quiet_plies: u32,
    move_number: u32,
    plies: u32,
    outcome: Option<Outcome>,
}

impl Chess {
    /// A legal move in standard algebraic notation. An illegal one is refused.
    ///
    /// ```
    /// use rungs::Game;
    /// use rungs::games::chess::{Chess, Rules};
    ///
    /// let game = Chess::new(&Rules::default());
    /// assert_eq!(game.write_san("g1f3".parse()?)?, "Nf3");
    /// # Ok::<(), rungs::Error>(())
    /// ```
    pub fn write_san(&self, mv: Move) -> Result<String> {
        Ok(san::write(&self.board, self.legal_step(mv)?))
    }

    pub(super) fn from_fen(rules: &Rules, Fen { board, quiet_plies, move_number }: Fen) -> Self {
        let mut game = Self {
            variant: rules.variant,
            keys: vec![board::key(&board)],
            board,
            quiet_plies,
            move_number,
            plies: 0,
            outcome: None,
        };
        game.outcome = game.ending();
        game
    }

    /// The move of a legal step.
    pub(super) fn move_of(&self, step: Step) -> Move {
        Move::new(&self.board, self.variant, step)
    }

    fn ending(&self) -> Option<Outcome> {
        let now = self.keys.last();
        if !board::can_move(&self.board) {
            Some(if board::in_check(&self.board) {
                Outcome::win(self.turn().other(), "checkmate")
            } else {
                Outcome::draw("stalemate")
            })
        } else if self.keys.iter().filter(|&key| Some(key) == now).count() >= 3 {
            Some(Outcome::draw("repetition"))
        } else if self.quiet_plies >= FIFTY_MOVES.into() {
            Some(Outcome::draw("fifty-moves"))
        } else if board::is_dead(&self.board) {
            Some(Outcome::draw("insufficient-material"))
        } else {
            None
        }
    }

    fn legal_step(&self, mv: Move) -> Result<Step> {
        let step = mv.step(&self.board, self.variant);
        if self.outcome.is_none() && self.board.is_legal(step) {
            return Ok(step);
        }
        let castling = match self.variant {
            Variant::Standard => "moves are UCI or SAN, and castling is e1g1 or O-O",
            Variant::Chess960 => "moves are UCI or SAN; to castle, the king takes its rook, or O-O",
        };
        Err(Error::input(format!("{mv} is illegal: {}", self.objection(step))).help(castling))
    }

    fn objection(&self, step: Step) -> String {
        let (board, Step { from, to, .. }) = (&self.board, step);
        let side = colour(board.side_to_move());
        let own = board.piece_on(from).filter(|_| board.colors(board.side_to_move()).has(from));
        let allows = |promotion| board.is_legal(Step { promotion, ..step });
        match own {
            _ if self.outcome.is_some() => "the game is over".to_owned(),
            None => format!("{side} is to move and has no piece on {from}"),
            _ if allows(Some(Piece::Queen)) => format!("the pawn must promote, as in {from}{to}q"),
            _ if allows(None) => "only a pawn on the last rank promotes".to_owned(),
            _ if board::in_check(board) => format!("it is no answer to the check on {side}'s king"),
            Some(Piece::King)
                if board.colored_pieces(board.side_to_move(), Piece::Rook).has(to) =>
            {
                format!("{side} cannot castle on that side")
            }
            Some(piece) if board.pinned().has(from) => {
                format!("the {} on {from} is pinned, and cannot go there", piece_name(piece))
            }
            Some(piece) => format!("the {} on {from} cannot go there", piece_name(piece)),
        }
    }
}

impl fmt::Display for Chess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&fen::write(&self.board, self.quiet_plies, self.move_number))
    }
}

impl Game for Chess {
    const NAME: &'static str = "chess";
    const SEAT_NAMES: [&'static str; 2] = [colour(Color::White), colour(Color::Black)];

    type Rules = Rules;
    type Move = Move;
    type View = Self;

    fn rules(settings: &mut Settings) -> Result<Rules> {
        let variants = [
            ("standard", Variant::Standard),
            ("960", Variant::Chess960),
            ("chess960", Variant::Chess960),
        ];
        let variant = settings.choice("variant", "standard", &variants)?;
        if variant == Variant::Chess960 {
            // Both of its names are one declaration.
            settings.declared.insert("variant".to_owned(), "960".into());
        }
        Ok(Rules { variant })
    }

    fn bots() -> Vec<Bot<Self>> {
        bots::all()
    }

    /// The usual start, in either variant. [`Game::opening`] shuffles the back rank in chess 960.
    fn new(rules: &Rules) -> Self {
        Self::from_fen(rules, Board::startpos().into())
    }

    fn opening(rules: &Rules, seed: u64) -> Self {
        Self::from_fen(rules, openings::generate(rules.variant, seed).into())
    }

    fn read_position(rules: &Rules, text: &str) -> Result<Self> {
        Ok(Self::from_fen(rules, fen::read(text, rules.variant)?))
    }

    /// Reads EPD or PGN, whichever the text is.
    fn read_book(rules: &Rules, text: &str, add: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
        book::read::<Self>(rules, text, |name| rules.check_variant(name), add)
    }

    fn write_position(&self) -> String {
        self.to_string()
    }

    fn write_move_for_people(&self, mv: Move) -> String {
        self.write_san(mv).unwrap_or_else(|_| mv.to_string())
    }

    fn turn(&self) -> Seat {
        [Seat::First, Seat::Second][self.board.side_to_move() as usize]
    }

    fn plies(&self) -> u32 {
        self.plies
    }

    fn view(&self, _: Seat) -> &Self {
        self
    }

    fn legal_moves(&self) -> Vec<Move> {
        if self.outcome.is_some() {
            return Vec::new();
        }
        let steps = board::legal_steps(&self.board);
        steps.into_iter().map(|step| self.move_of(board::unpack(step))).collect()
    }

    fn play(&mut self, mv: Move) -> Result<()> {
        self.board.play_unchecked(self.legal_step(mv)?);
        self.quiet_plies = self.board.halfmove_clock().into();
        if self.quiet_plies == 0 {
            self.keys.clear();
        }
        self.keys.push(board::key(&self.board));
        self.move_number += u32::from(self.turn() == Seat::First);
        self.plies += 1;
        self.outcome = self.ending();
        Ok(())
    }

    fn outcome(&self) -> Option<Outcome> {
        self.outcome.clone()
    }

    fn write_move(&self, mv: Move) -> String {
        mv.to_string()
    }

    /// Reads UCI or SAN. The king taking its rook is castling in standard chess too.
    fn read_move(&self, text: &str) -> Result<Move> {
        match Move::parse(san::bare(text)) {
            Some(mv) if self.board.is_legal(mv.written()) => Ok(self.move_of(mv.written())),
            Some(mv) => Ok(mv),
            None => Ok(self.move_of(san::read(&self.board, text)?)),
        }
    }

    fn diagram(&self) -> String {
        notation::diagram(&self.board)
    }

    /// Counts by the moves of the pieces alone, as published values do: no draw cuts a line short.
    fn perft(&self, depth: u32) -> u64 {
        board::perft(&self.board, depth)
    }
}
