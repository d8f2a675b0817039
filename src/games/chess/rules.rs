//! The referee: which moves are legal, and when and how a game ends.

use std::fmt;

use cozy_chess::{Board, Color, Piece};

use super::board::{self, BoardMove, FIFTY_MOVE_PLIES, colour_name, piece_name};
use super::fen::{self, Fen};
use super::prior::RecentMove;
use super::{Move, Variant, bots, ending, notation, openings, polyglot, san};
use crate::error::{Error, Result};
use crate::game_api::{
    AddOpening, BoardKind, Bot, Choice, Game, Hooks, Outcome, Picture, Protocol, RecordFormat,
    Request, Seat, Settings,
};
use crate::games::book;
use crate::games::prior::log_priors_of_text;

/// The choices made under `[rules]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// The default is [`Variant::Standard`].
    pub variant: Variant,
}

/// A game of chess. It displays as its FEN.
#[derive(Clone, Debug)]
pub struct Chess {
    variant: Variant,
    pub(super) board: Board,
    /// The Zobrist key of each position since the last capture or pawn move, the current one last.
    pub(super) keys: Vec<u64>,
    /// The plies since the last capture or pawn move. Unlike the board's own clock, it keeps a
    /// FEN's value of over 100.
    halfmove_clock: u32,
    pub(super) move_number: u32,
    /// The move before last and the last move, if they were played on this value.
    pub(super) recent_moves: [Option<RecentMove>; 2],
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

    /// Whether `seat` has the pieces to mate, with its opponent's help if need be.
    pub fn has_mating_material(&self, seat: Seat) -> bool {
        let side = match seat {
            Seat::First => Color::White,
            Seat::Second => Color::Black,
        };
        board::has_mating_material(&self.board, side)
    }

    /// The position's key in a Polyglot opening book. Every chess position has one.
    pub fn polyglot_key(&self) -> Option<u64> {
        Some(polyglot::key(&self.board))
    }

    /// Takes back a draw in a position that still has legal moves, such as one by repetition.
    pub(crate) fn play_on(&mut self) {
        if self.outcome.is_some() && board::has_legal_move(&self.board) {
            self.outcome = None;
        }
    }

    fn from_fen(rules: &Rules, fen: Fen) -> Self {
        let Fen { board, halfmove_clock, move_number } = fen;
        let mut game = Self {
            variant: rules.variant,
            keys: vec![board::zobrist_key(&board)],
            board,
            halfmove_clock,
            move_number,
            recent_moves: [None; 2],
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

    /// How many times the current position has occurred, this time included.
    fn occurrences(&self) -> usize {
        let current = self.keys.last();
        self.keys.iter().filter(|&key| Some(key) == current).count()
    }

    /// How the game has ended, if it has. A draw that could be claimed ends it at once.
    fn find_outcome(&self) -> Option<Outcome> {
        if !board::has_legal_move(&self.board) {
            if board::in_check(&self.board) {
                Some(Outcome::win(self.turn().other(), "checkmate"))
            } else {
                Some(Outcome::draw("stalemate"))
            }
        } else if self.occurrences() >= 3 {
            Some(Outcome::draw("repetition"))
        } else if self.halfmove_clock >= FIFTY_MOVE_PLIES.into() {
            Some(Outcome::draw("fifty-moves"))
        } else if board::is_insufficient_material(&self.board) {
            Some(Outcome::draw("insufficient-material"))
        } else {
            None
        }
    }

    /// `mv` in cozy-chess's encoding, or an error that says why it is illegal.
    pub(super) fn legal_board_move(&self, mv: Move) -> Result<BoardMove> {
        let board_move = mv.to_board_move(&self.board, self.variant);
        if self.outcome.is_none() && self.board.is_legal(board_move) {
            return Ok(board_move);
        }
        let reason = self.why_illegal(board_move);
        let help = match self.variant {
            Variant::Standard => "moves are UCI or SAN, and castling is e1g1 or O-O",
            Variant::Chess960 => "moves are UCI or SAN; to castle, the king takes its rook, or O-O",
        };
        Err(Error::input(format!("{mv} is illegal: {reason}")).help(help))
    }

    /// The likeliest reason why an illegal move is so.
    fn why_illegal(&self, board_move: BoardMove) -> String {
        if self.outcome.is_some() {
            return "the game is over".to_owned();
        }
        let board = &self.board;
        let BoardMove { from, to, .. } = board_move;
        let side = board.side_to_move();
        let colour = colour_name(side);
        let piece = match board.piece_on(from) {
            Some(piece) if board.colors(side).has(from) => piece,
            _ => return format!("{colour} is to move and has no piece on {from}"),
        };

        let is_legal_with = |promotion| board.is_legal(BoardMove { promotion, ..board_move });
        if is_legal_with(Some(Piece::Queen)) {
            format!("the pawn must promote, as in {from}{to}q")
        } else if is_legal_with(None) {
            "only a pawn on the last rank promotes".to_owned()
        } else if board::in_check(board) {
            format!("it leaves {colour}'s king in check")
        } else if piece == Piece::King && board.colored_pieces(side, Piece::Rook).has(to) {
            format!("{colour} cannot castle on that side")
        } else if board.pinned().has(from) {
            format!("the {} on {from} is pinned, and cannot go there", piece_name(piece))
        } else {
            format!("the {} on {from} cannot go there", piece_name(piece))
        }
    }

    /// Whether `side` has at most one minor piece or two knights, and nothing else.
    fn cannot_force_mate(&self, side: Color) -> bool {
        let count = |piece| self.board.colored_pieces(side, piece).len();
        let besides_king = self.board.colors(side).len() - 1;
        let has_only_knights = besides_king == count(Piece::Knight);
        let has_lone_bishop = besides_king == 1 && count(Piece::Bishop) == 1;
        (has_only_knights && besides_king <= 2) || has_lone_bishop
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
            settings.resolve("variant", "960");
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

    fn write_position(&self) -> String {
        self.to_string()
    }

    fn write_move_for_people(&self, mv: Move) -> String {
        self.write_san(mv).unwrap_or_else(|_| mv.to_string())
    }

    fn turn(&self) -> Seat {
        match self.board.side_to_move() {
            Color::White => Seat::First,
            Color::Black => Seat::Second,
        }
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
        let board_moves = board::legal_moves(&self.board).into_iter().map(board::unpack);
        board_moves.map(|board_move| self.move_from_board(board_move)).collect()
    }

    fn play(&mut self, mv: Move) -> Result<()> {
        let board_move = self.legal_board_move(mv)?;
        self.recent_moves = [self.recent_moves[1], Some(RecentMove::new(&self.board, board_move))];
        self.board.play_unchecked(board_move);

        self.halfmove_clock = self.board.halfmove_clock().into();
        if self.halfmove_clock == 0 {
            self.keys.clear();
        }
        self.keys.push(board::zobrist_key(&self.board));

        if self.turn() == Seat::First {
            self.move_number += 1;
        }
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
        let Some(mv) = Move::parse(san::strip_suffixes(text)) else {
            let board_move = san::read(&self.board, text)?;
            return Ok(self.move_from_board(board_move));
        };
        if self.board.is_legal(mv.as_written()) {
            // In standard chess, this turns `e1h1` into `e1g1`.
            return Ok(self.move_from_board(mv.as_written()));
        }
        Ok(mv)
    }

    fn protocols(rules: &Rules) -> Vec<Protocol> {
        match rules.variant {
            Variant::Standard => vec![Protocol::new("uci"), Protocol::new("xboard")],
            Variant::Chess960 => vec![Protocol::new("uci").with_variant("chess960")],
        }
    }

    fn record_format(rules: &Rules) -> Option<RecordFormat> {
        Some(match rules.variant {
            Variant::Standard => RecordFormat::Pgn,
            Variant::Chess960 => RecordFormat::PgnVariant("Chess960"),
        })
    }

    fn diagram(&self) -> String {
        notation::diagram(&self.board)
    }

    /// Ignores the draw rules, as published perft values do.
    fn perft(&self, depth: u32) -> u64 {
        board::perft(&self.board, depth)
    }
}

impl Hooks for Chess {
    fn halfmove_clock(&self) -> Option<u32> {
        Some(self.halfmove_clock)
    }

    fn plies_since_start(&self) -> Option<u32> {
        Some(self.turn().plies_before(self.move_number))
    }

    fn is_won_ending(&self) -> bool {
        ending::is_won(&self.board)
    }

    /// A queen has all the moves of a rook and of a bishop, so it is worse only by stalemate.
    fn more_natural(&self, mv: &str) -> Option<String> {
        let to_queen = format!("{}q", mv.strip_suffix(['r', 'b'])?);
        (!self.stalemates(&to_queen)).then_some(to_queen)
    }

    fn stalemates(&self, mv: &str) -> bool {
        let Ok(board_move) = self.read_move(mv).and_then(|mv| self.legal_board_move(mv)) else {
            return false;
        };
        let next = board::after(&self.board, board_move);
        !board::has_legal_move(&next) && !board::in_check(&next)
    }

    fn elementary_mate(&self, request: &Request) -> Option<Choice<String>> {
        ending::elementary_mate(self, request)
    }

    fn can_win(&self, seat: Seat) -> bool {
        self.has_mating_material(seat)
    }

    /// Whether neither side can force mate, which some engines call a draw.
    fn is_drawn_for_some_engines(&self) -> bool {
        self.cannot_force_mate(Color::White) && self.cannot_force_mate(Color::Black)
    }

    fn polyglot_key(&self) -> Option<u64> {
        Some(polyglot::key(&self.board))
    }

    fn polyglot_move(&self, bits: u16) -> Option<String> {
        let board_move = polyglot::read_move(&self.board, self.variant, bits)?;
        let next_key = board::zobrist_key(&board::after(&self.board, board_move));
        if self.keys.contains(&next_key) {
            return None;
        }
        Some(self.move_from_board(board_move).to_string())
    }

    fn log_priors(&self, moves: &[&str]) -> Option<Vec<f64>> {
        Some(log_priors_of_text(self, moves))
    }

    fn is_in_check(&self) -> bool {
        board::in_check(&self.board)
    }

    fn picture(&self) -> Option<Picture> {
        Some(Picture::of_fen(BoardKind::Chess, &self.write_position()))
    }

    fn play_on(&mut self) {
        Chess::play_on(self);
    }

    fn read_book_to(rules: &Rules, text: &str, plies: u32, add: AddOpening) -> Result<()> {
        book::read::<Self>(rules, text, plies, |name| rules.variant.check_pgn_tag(name), add)
    }
}
