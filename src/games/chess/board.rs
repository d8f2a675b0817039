//! What the referee and the bot ask of a board, beyond what cozy-chess answers.
//!
//! A [`Step`] is a move as the board takes it, where castling is the king taking its own rook.

use cozy_chess::{BitBoard, Board, Color, Piece, Rank, Square, get_pawn_attacks};

pub use cozy_chess::Move as Step;

pub const fn colour(side: Color) -> &'static str {
    ["White", "Black"][side as usize]
}

pub const fn piece_name(piece: Piece) -> &'static str {
    ["pawn", "knight", "bishop", "rook", "queen", "king"][piece as usize]
}

/// A step in 15 bits. Steps sort by their promotion, then source, then target.
#[inline(always)]
pub fn pack(step: Step) -> u16 {
    let promotion = step.promotion.map_or(0, |piece| piece as u16);
    promotion << 12 | (step.from as u16) << 6 | step.to as u16
}

#[inline(always)]
pub fn unpack(bits: u16) -> Step {
    let square = |bits: u16| Square::index_const(usize::from(bits & 63));
    let promotion = Piece::try_index(usize::from(bits >> 12)).filter(|&p| p != Piece::Pawn);
    Step { from: square(bits >> 6), to: square(bits), promotion }
}

/// The legal steps, packed and sorted, so that their order is not the generator's.
pub fn legal_steps(board: &Board) -> Vec<u16> {
    let mut steps = Vec::with_capacity(64);
    board.generate_moves(|moves| {
        steps.extend(moves.into_iter().map(pack));
        false
    });
    steps.sort_unstable();
    steps
}

#[inline]
pub fn can_move(board: &Board) -> bool {
    board.generate_moves(|_| true)
}

#[inline(always)]
pub fn in_check(board: &Board) -> bool {
    !board.checkers().is_empty()
}

/// The board after a legal step.
#[inline(always)]
pub fn after(board: &Board, step: Step) -> Board {
    let mut next = board.clone();
    next.play_unchecked(step);
    next
}

/// The piece on `square` as an index of [`Piece::ALL`], found without a branch. An empty square
/// gives the pawn's.
#[inline(always)]
pub fn kind_on(board: &Board, square: Square) -> usize {
    let [_, knights, bishops, rooks, queens, kings] = Piece::ALL.map(|piece| board.pieces(piece));
    let bit = |pieces: BitBoard| (pieces.0 >> square as u32 & 1) as usize;
    bit(knights | rooks | kings) | bit(bishops | rooks) << 1 | bit(queens | kings) << 2
}

#[inline(always)]
pub fn castles(board: &Board, step: Step) -> bool {
    board.colors(board.side_to_move()).has(step.to)
}

/// Whether a legal step captures, en passant included.
#[inline(always)]
pub fn captures(board: &Board, step: Step) -> bool {
    board.colors(!board.side_to_move()).has(step.to)
        | (board.pieces(Piece::Pawn).has(step.from) & (step.from.file() != step.to.file()))
}

/// The square that a pawn has just passed, if the capture there is legal.
#[inline]
pub fn en_passant(board: &Board) -> Option<Square> {
    let side = board.side_to_move();
    let to = Square::new(board.en_passant()?, Rank::Sixth.relative_to(side));
    let pawns = get_pawn_attacks(to, !side) & board.colored_pieces(side, Piece::Pawn);
    pawns.iter().any(|from| board.is_legal(Step { from, to, promotion: None })).then_some(to)
}

/// Identifies a position as the repetition rule does: a double step that nothing can answer en
/// passant makes no difference.
#[inline(always)]
pub fn key(board: &Board) -> u64 {
    if board.en_passant().is_none() || en_passant(board).is_some() {
        board.hash()
    } else {
        board.hash_without_ep()
    }
}

/// Whether no series of moves could mate: the kings have one knight for company, or only bishops
/// that all run on one colour.
#[inline(always)]
pub fn is_dead(board: &Board) -> bool {
    let others = board.occupied() ^ board.pieces(Piece::King);
    let bishops = board.pieces(Piece::Bishop);
    others == bishops & BitBoard::DARK_SQUARES
        || others == bishops & BitBoard::LIGHT_SQUARES
        || (others == board.pieces(Piece::Knight) && others.len() == 1)
}

pub fn perft(board: &Board, depth: u32) -> u64 {
    if depth == 0 {
        return 1;
    }
    let mut lines = 0;
    board.generate_moves(|moves| {
        lines += match depth {
            1 => moves.len() as u64,
            _ => moves.into_iter().map(|step| perft(&after(board, step), depth - 1)).sum(),
        };
        false
    });
    lines
}
