//! Queries on a cozy-chess board that the referee and the bot need and the crate does not provide.
//!
//! A [`BoardMove`] is a move in cozy-chess's encoding, where castling is the king taking its own
//! rook.

use cozy_chess::{BitBoard, Board, Color, Piece, Rank, Square, get_pawn_attacks};

pub use cozy_chess::Move as BoardMove;

pub const fn colour_name(side: Color) -> &'static str {
    ["White", "Black"][side as usize]
}

pub const fn piece_name(piece: Piece) -> &'static str {
    ["pawn", "knight", "bishop", "rook", "queen", "king"][piece as usize]
}

/// Packs a move into 15 bits. Packed moves sort by promotion, then source, then target.
#[inline(always)]
pub fn pack(mv: BoardMove) -> u16 {
    let promotion = mv.promotion.map_or(0, |piece| piece as u16);
    promotion << 12 | (mv.from as u16) << 6 | mv.to as u16
}

#[inline(always)]
pub fn unpack(bits: u16) -> BoardMove {
    let square = |bits: u16| Square::index_const(usize::from(bits & 63));
    let promotion = Piece::try_index(usize::from(bits >> 12)).filter(|&p| p != Piece::Pawn);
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
    let bit = |pieces: BitBoard| (pieces.0 >> square as u32 & 1) as usize;
    bit(knights | rooks | kings) | bit(bishops | rooks) << 1 | bit(queens | kings) << 2
}

#[inline(always)]
pub fn is_castling(board: &Board, mv: BoardMove) -> bool {
    board.colors(board.side_to_move()).has(mv.to)
}

/// Whether a legal move captures, en passant included.
#[inline(always)]
pub fn is_capture(board: &Board, mv: BoardMove) -> bool {
    board.colors(!board.side_to_move()).has(mv.to)
        | (board.pieces(Piece::Pawn).has(mv.from) & (mv.from.file() != mv.to.file()))
}

/// The en passant square, if a capture there is legal.
#[inline]
pub fn en_passant(board: &Board) -> Option<Square> {
    let side = board.side_to_move();
    let to = Square::new(board.en_passant()?, Rank::Sixth.relative_to(side));
    let pawns = get_pawn_attacks(to, !side) & board.colored_pieces(side, Piece::Pawn);
    pawns.iter().any(|from| board.is_legal(BoardMove { from, to, promotion: None })).then_some(to)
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
    let (kings, bishops) = (board.pieces(Piece::King), board.pieces(Piece::Bishop));
    let (own, theirs) = (board.colors(side) - kings, board.colors(!side) - kings);
    if own.is_empty() {
        false
    } else if own.len() == 1 && own.is_subset(board.pieces(Piece::Knight)) {
        // The king must be hemmed in by a piece of its own, and a queen could take the knight.
        !theirs.is_subset(board.pieces(Piece::Queen))
    } else if own.is_subset(bishops) {
        // Likewise, and a rook or a queen could block the check.
        let on_both_colours = !bishops.is_disjoint(BitBoard::DARK_SQUARES)
            && !bishops.is_disjoint(BitBoard::LIGHT_SQUARES);
        on_both_colours || !(board.pieces(Piece::Pawn) | board.pieces(Piece::Knight)).is_empty()
    } else {
        true
    }
}

pub fn perft(board: &Board, depth: u32) -> u64 {
    if depth == 0 {
        return 1;
    }
    let mut leaves = 0;
    board.generate_moves(|moves| {
        leaves += match depth {
            1 => moves.len() as u64,
            _ => moves.into_iter().map(|mv| perft(&after(board, mv), depth - 1)).sum(),
        };
        false
    });
    leaves
}
