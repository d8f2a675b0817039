//! Queries on a cozy-chess board that the referee and the bot need and the crate does not provide.
//!
//! A [`BoardMove`] is a move in cozy-chess's encoding, where castling is the king taking its own
//! rook. The closure that `Board::generate_moves` takes is called with one piece's moves at a time,
//! and returns true to stop.

use cozy_chess::{BitBoard, Board, Color, File, Piece, Rank, Square, get_pawn_attacks};

pub use cozy_chess::Move as BoardMove;

/// The game is drawn after this many plies without a capture or a pawn move. The halfmove clock of
/// a cozy-chess board goes no higher.
pub const FIFTY_MOVE_PLIES: u8 = 100;

/// The side of the board on which a king castles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wing {
    Kingside,
    Queenside,
}

impl Wing {
    pub const BOTH: [Self; 2] = [Self::Kingside, Self::Queenside];

    /// The wing of a move that castles.
    #[inline(always)]
    pub fn of_castling(mv: BoardMove) -> Self {
        if mv.to > mv.from { Self::Kingside } else { Self::Queenside }
    }

    /// The file on which the king ends up.
    #[inline(always)]
    pub fn king_target(self) -> File {
        match self {
            Self::Kingside => File::G,
            Self::Queenside => File::C,
        }
    }

    /// The file on which the rook ends up.
    #[inline(always)]
    pub fn rook_target(self) -> File {
        match self {
            Self::Kingside => File::F,
            Self::Queenside => File::D,
        }
    }

    /// The file of the rook with which `side` still has the right to castle on this wing.
    pub fn castling_right(self, board: &Board, side: Color) -> Option<File> {
        let rights = board.castle_rights(side);
        match self {
            Self::Kingside => rights.short,
            Self::Queenside => rights.long,
        }
    }
}

pub const fn colour_name(side: Color) -> &'static str {
    match side {
        Color::White => "White",
        Color::Black => "Black",
    }
}

pub const fn piece_name(piece: Piece) -> &'static str {
    match piece {
        Piece::Pawn => "pawn",
        Piece::Knight => "knight",
        Piece::Bishop => "bishop",
        Piece::Rook => "rook",
        Piece::Queen => "queen",
        Piece::King => "king",
    }
}

/// Packs a move into 15 bits: from the top, three for the promotion, which is 0 if there is none,
/// and six each for the source and the target. Packed moves sort in that order too.
#[inline(always)]
pub fn pack(mv: BoardMove) -> u16 {
    let promotion = mv.promotion.map_or(0, |piece| piece as u16);
    promotion << 12 | (mv.from as u16) << 6 | mv.to as u16
}

/// The move that [`pack`] packed.
#[inline(always)]
pub fn unpack(bits: u16) -> BoardMove {
    let square = |bits: u16| Square::index_const(usize::from(bits & 63));
    let promotion = Piece::try_index(usize::from(bits >> 12)).filter(|&piece| piece != Piece::Pawn);
    BoardMove { from: square(bits >> 6), to: square(bits), promotion }
}

/// The legal moves, packed and sorted so that their order does not depend on cozy-chess's move
/// generator.
pub fn legal_moves(board: &Board) -> Vec<u16> {
    let mut legal = Vec::with_capacity(64);
    board.generate_moves(|moves| {
        legal.extend(moves.into_iter().map(pack));
        false
    });
    legal.sort_unstable();
    legal
}

#[inline]
pub fn has_legal_move(board: &Board) -> bool {
    board.generate_moves(|_| true)
}

#[inline(always)]
pub fn in_check(board: &Board) -> bool {
    !board.checkers().is_empty()
}

/// The board after a legal move.
#[inline(always)]
pub fn after(board: &Board, mv: BoardMove) -> Board {
    let mut next = board.clone();
    next.play_unchecked(mv);
    next
}

/// The piece on `square` as an index of [`Piece::ALL`], found without a branch. An empty square
/// gives the pawn's.
#[inline(always)]
pub fn piece_index_on(board: &Board, square: Square) -> usize {
    let [_, knights, bishops, rooks, queens, kings] = Piece::ALL.map(|piece| board.pieces(piece));
    let is_among = |pieces: BitBoard| ((pieces.0 >> square as u32) & 1) as usize;

    // The indices are knight 001, bishop 010, rook 011, queen 100 and king 101, in binary.
    let low_bit = is_among(knights | rooks | kings);
    let middle_bit = is_among(bishops | rooks);
    let high_bit = is_among(queens | kings);
    low_bit | (middle_bit << 1) | (high_bit << 2)
}

/// Whether a legal move castles.
#[inline(always)]
pub fn is_castling(board: &Board, mv: BoardMove) -> bool {
    board.colors(board.side_to_move()).has(mv.to)
}

/// Whether a legal move captures, en passant included.
#[inline(always)]
pub fn is_capture(board: &Board, mv: BoardMove) -> bool {
    // `|` and `&` avoid the branches of `||` and `&&`.
    let lands_on_enemy = board.colors(!board.side_to_move()).has(mv.to);
    let is_pawn = board.pieces(Piece::Pawn).has(mv.from);
    let changes_file = mv.from.file() != mv.to.file();
    lands_on_enemy | (is_pawn & changes_file)
}

/// The square that a pawn has just passed with a double step, whether or not it can be captured.
#[inline(always)]
pub fn passed_square(board: &Board) -> Option<Square> {
    let file = board.en_passant()?;
    Some(Square::new(file, Rank::Sixth.relative_to(board.side_to_move())))
}

/// The pawns of the side to move that attack `target`, pinned or not.
#[inline]
pub fn attacking_pawns(board: &Board, target: Square) -> BitBoard {
    let side = board.side_to_move();
    get_pawn_attacks(target, !side) & board.colored_pieces(side, Piece::Pawn)
}

/// The en passant square, if a capture there is legal.
#[inline]
pub fn en_passant(board: &Board) -> Option<Square> {
    let to = passed_square(board)?;
    let can_capture = |from| board.is_legal(BoardMove { from, to, promotion: None });
    attacking_pawns(board, to).iter().any(can_capture).then_some(to)
}

/// The Zobrist key. As in the repetition rule, the en passant square counts only if a capture there
/// is legal.
#[inline(always)]
pub fn zobrist_key(board: &Board) -> u64 {
    if board.en_passant().is_none() || en_passant(board).is_some() {
        board.hash()
    } else {
        board.hash_without_ep()
    }
}

/// Whether neither side can ever mate: besides the kings there is only one knight, or only bishops
/// on squares of one colour.
#[inline(always)]
pub fn is_insufficient_material(board: &Board) -> bool {
    let others = board.occupied() ^ board.pieces(Piece::King);
    let bishops = board.pieces(Piece::Bishop);
    others == bishops & BitBoard::DARK_SQUARES
        || others == bishops & BitBoard::LIGHT_SQUARES
        || (others == board.pieces(Piece::Knight) && others.len() == 1)
}

/// Whether `side` has the pieces to mate, with the opponent's help if need be.
pub fn has_mating_material(board: &Board, side: Color) -> bool {
    let kings = board.pieces(Piece::King);
    let bishops = board.pieces(Piece::Bishop);
    let own = board.colors(side) - kings;
    let theirs = board.colors(!side) - kings;

    if own.is_empty() {
        false
    } else if own.len() == 1 && own.is_subset(board.pieces(Piece::Knight)) {
        // A lone knight mates only a king that one of its own pieces hems in. A queen will not do,
        // since it could take the knight.
        !theirs.is_subset(board.pieces(Piece::Queen))
    } else if own.is_subset(bishops) {
        // Bishops on one colour mate only a king that is hemmed in by a pawn, a knight or a bishop
        // on the other colour. A rook or a queen could block the check.
        let on_both_colours = !bishops.is_disjoint(BitBoard::DARK_SQUARES)
            && !bishops.is_disjoint(BitBoard::LIGHT_SQUARES);
        on_both_colours || !(board.pieces(Piece::Pawn) | board.pieces(Piece::Knight)).is_empty()
    } else {
        true
    }
}

/// Counts the sequences of exactly `depth` legal moves.
pub fn perft(board: &Board, depth: u32) -> u64 {
    if depth == 0 {
        return 1;
    }
    let mut leaves = 0;
    board.generate_moves(|moves| {
        leaves += match depth {
            // The last ply's moves need only be counted, not played.
            1 => moves.len() as u64,
            _ => moves.into_iter().map(|mv| perft(&after(board, mv), depth - 1)).sum(),
        };
        false
    });
    leaves
}
