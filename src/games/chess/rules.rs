//! The referee: which moves are legal, and when and how a game ends.

use std::fmt;

use cozy_chess::{Board, Color, Piece};

use super::board::{self, BoardMove, colour_name, piece_name};
use super::fen::{self, FIFTY_MOVE_PLIES, Fen};
use super::{Move, bots, notation, openings, polyglot, san};
use crate::error::{Error, Result};
use crate::game_api::{
    BoardKind, Bot, Game, Outcome, Picture, Protocol, RecordFormat, Seat, Settings,
};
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
    /// Refuses a PGN game whose `Variant` tag these rules cannot play.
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
    /// The Zobrist key of each position since the last capture or pawn move, the current one last.
    pub(super) keys: Vec<u64>,
    halfmove_clock: u32,
    move_number: u32,
    plies: u32,
    outcome: Option<Outcome>,
}

impl Chess {
    /// Writes a move in standard algebraic notation (SAN). An illegal move is an error.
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
        Ok(san::write(&self.board, self.legal_board_move(mv)?))
    }

    pub(super) fn from_fen(rules: &Rules, Fen { board, halfmove_clock, move_number }: Fen) -> Self {
        let mut game = Self {
            variant: rules.variant,
            keys: vec![board::zobrist_key(&board)],
            board,
            halfmove_clock,
            move_number,
            plies: 0,
            outcome: None,
        };
        game.outcome = game.find_outcome();
        game
    }

    /// Converts a legal board move to the way that this game's variant writes it.
    pub(super) fn move_from_board(&self, board_move: BoardMove) -> Move {
        Move::new(&self.board, self.variant, board_move)
    }

    fn find_outcome(&self) -> Option<Outcome> {
        let current = self.keys.last();
        if !board::has_legal_move(&self.board) {
            Some(if board::in_check(&self.board) {
                Outcome::win(self.turn().other(), "checkmate")
            } else {
                Outcome::draw("stalemate")
            })
        } else if self.keys.iter().filter(|&key| Some(key) == current).count() >= 3 {
            Some(Outcome::draw("repetition"))
        } else if self.halfmove_clock >= FIFTY_MOVE_PLIES.into() {
            Some(Outcome::draw("fifty-moves"))
        } else if board::is_insufficient_material(&self.board) {
            Some(Outcome::draw("insufficient-material"))
        } else {
            None
        }
    }

    fn legal_board_move(&self, mv: Move) -> Result<BoardMove> {
        let board_move = mv.to_board_move(&self.board, self.variant);
        if self.outcome.is_none() && self.board.is_legal(board_move) {
            return Ok(board_move);
        }
        let castling = match self.variant {
            Variant::Standard => "moves are UCI or SAN, and castling is e1g1 or O-O",
            Variant::Chess960 => "moves are UCI or SAN; to castle, the king takes its rook, or O-O",
        };
        Err(Error::input(format!("{mv} is illegal: {}", self.why_illegal(board_move)))
            .help(castling))
    }

    fn why_illegal(&self, board_move: BoardMove) -> String {
        let (board, BoardMove { from, to, .. }) = (&self.board, board_move);
        let side = colour_name(board.side_to_move());
        let own = board.piece_on(from).filter(|_| board.colors(board.side_to_move()).has(from));
        let allows = |promotion| board.is_legal(BoardMove { promotion, ..board_move });
        match own {
            _ if self.outcome.is_some() => "the game is over".to_owned(),
            None => format!("{side} is to move and has no piece on {from}"),
            _ if allows(Some(Piece::Queen)) => format!("the pawn must promote, as in {from}{to}q"),
            _ if allows(None) => "only a pawn on the last rank promotes".to_owned(),
            _ if board::in_check(board) => format!("it leaves {side}'s king in check"),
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
        f.write_str(&fen::write(&self.board, self.halfmove_clock, self.move_number))
    }
}

impl Game for Chess {
    const NAME: &'static str = "chess";
    const SEAT_NAMES: [&'static str; 2] = [colour_name(Color::White), colour_name(Color::Black)];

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
            // Record both spellings as "960", so that they describe the same run.
            settings.resolved.insert("variant".to_owned(), "960".into());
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
        Self::read_book_to(rules, text, u32::MAX, add)
    }

    fn read_book_to(
        rules: &Rules,
        text: &str,
        plies: u32,
        add: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        book::read::<Self>(rules, text, plies, |name| rules.check_variant(name), add)
    }

    fn polyglot_key(&self) -> Option<u64> {
        Some(polyglot::key(&self.board))
    }

    fn polyglot_move(&self, bits: u16) -> Option<Move> {
        polyglot::read_move(self, self.variant, bits)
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
        let steps = board::legal_moves(&self.board);
        steps
            .into_iter()
            .map(|board_move| self.move_from_board(board::unpack(board_move)))
            .collect()
    }

    fn play(&mut self, mv: Move) -> Result<()> {
        self.board.play_unchecked(self.legal_board_move(mv)?);
        self.halfmove_clock = self.board.halfmove_clock().into();
        if self.halfmove_clock == 0 {
            self.keys.clear();
        }
        self.keys.push(board::zobrist_key(&self.board));
        self.move_number += u32::from(self.turn() == Seat::First);
        self.plies += 1;
        self.outcome = self.find_outcome();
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
        match Move::parse(san::strip_suffixes(text)) {
            Some(mv) if self.board.is_legal(mv.as_written()) => {
                Ok(self.move_from_board(mv.as_written()))
            }
            Some(mv) => Ok(mv),
            None => Ok(self.move_from_board(san::read(&self.board, text)?)),
        }
    }

    fn protocols(rules: &Rules) -> Vec<Protocol> {
        match rules.variant {
            Variant::Standard => vec![Protocol::new("uci"), Protocol::new("xboard")],
            Variant::Chess960 => vec![Protocol::new("uci").with_variant("chess960")],
        }
    }

    fn halfmove_clock(&self) -> Option<u32> {
        Some(self.halfmove_clock)
    }

    fn can_win(&self, seat: Seat) -> bool {
        board::has_mating_material(&self.board, Color::ALL[seat.index()])
    }

    /// Some engines hold that nobody can force mate with one minor piece or two knights.
    fn is_drawn_for_some_engines(&self) -> bool {
        let cannot_force_mate = |side| {
            let own = |piece| self.board.colored_pieces(side, piece).len();
            let pieces = self.board.colors(side).len() - 1;
            pieces <= 2 && pieces == own(Piece::Knight) || pieces == 1 && own(Piece::Bishop) == 1
        };
        Color::ALL.into_iter().all(cannot_force_mate)
    }

    fn play_on(&mut self) {
        self.outcome.take_if(|_| board::has_legal_move(&self.board));
    }

    fn record_format(rules: &Rules) -> Option<RecordFormat> {
        Some(match rules.variant {
            Variant::Standard => RecordFormat::Pgn,
            Variant::Chess960 => RecordFormat::PgnVariant("Chess960"),
        })
    }

    fn picture(&self) -> Picture {
        Picture::of_fen(BoardKind::Chess, &self.write_position())
    }

    fn diagram(&self) -> String {
        notation::diagram(&self.board)
    }

    /// Ignores the draw rules, as published perft values do.
    fn perft(&self, depth: u32) -> u64 {
        board::perft(&self.board, depth)
    }
}
