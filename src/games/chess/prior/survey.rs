//! What a person sees of a position at a glance: what is attacked, and what has just moved. It is
//! worked out once, and serves for all the moves.

use cozy_chess::{
    BitBoard, Board, Color, Piece, Square, get_between_rays, get_bishop_moves, get_bishop_rays,
    get_king_moves, get_knight_moves, get_pawn_attacks, get_rook_moves, get_rook_rays,
};

use crate::games::chess::Chess;
use crate::games::chess::board::{BoardMove, is_capture, piece_index_on};

/// The usual worth of each of [`Piece::ALL`] but the king, in pawns.
const PAWNS_WORTH: [u32; 5] = [1, 3, 3, 5, 9];

/// The opening lasts for this many moves, and its first replies for this many.
const OPENING_MOVES: u32 = 10;
const FIRST_REPLY_MOVES: u32 = 6;

/// The endgame begins when both sides' pieces, without the pawns, are worth no more than this.
const ENDGAME_PIECES: u32 = 26;

/// A side that is this many pawns up has the lead.
const CLEAR_LEAD: u32 = 3;

/// One of the last two moves.
#[derive(Clone, Copy, Debug)]
pub struct RecentMove {
    pub from: Square,
    pub to: Square,
    pub was_capture: bool,
}

impl RecentMove {
    /// `mv`, which is about to be played on `board`.
    pub fn new(board: &Board, mv: BoardMove) -> Self {
        Self { from: mv.from, to: mv.to, was_capture: is_capture(board, mv) }
    }
}

/// The pieces of both sides by worth. Knights and bishops are alike.
pub struct Classes([BitBoard; Self::COUNT - 1]);

impl Classes {
    /// No piece is class 0. Pawns, minor pieces, rooks, queens and kings follow.
    pub const COUNT: usize = 6;

    /// The class of each of [`Piece::ALL`].
    pub const OF_PIECE: [usize; Piece::NUM] = [1, 2, 2, 3, 4, 5];

    fn new(board: &Board) -> Self {
        let [pawns, knights, bishops, rooks, queens, kings] =
            Piece::ALL.map(|piece| board.pieces(piece));
        let mut at_least = [pawns, knights | bishops, rooks, queens, kings];
        for class in (0..at_least.len() - 1).rev() {
            at_least[class] |= at_least[class + 1];
        }
        Self(at_least)
    }

    /// The pieces that are worth more than those of `class`.
    #[inline(always)]
    pub fn above(&self, class: usize) -> BitBoard {
        self.0.get(class).copied().unwrap_or(BitBoard::EMPTY)
    }

    /// The class of the dearest piece on `squares`.
    #[inline(always)]
    pub fn dearest(&self, squares: BitBoard) -> usize {
        self.0.iter().map(|&at_least| usize::from(!squares.is_disjoint(at_least))).sum()
    }

    /// The class of the cheapest of `pieces`.
    #[inline(always)]
    pub fn cheapest(&self, pieces: BitBoard) -> usize {
        let class: usize =
            self.0.iter().map(|&at_least| usize::from(pieces.is_subset(at_least))).sum();
        class * usize::from(!pieces.is_empty())
    }
}

/// A position from the side to move.
pub struct Survey<'a> {
    pub board: &'a Board,
    pub side: Color,
    pub classes: Classes,
    /// 0 in the opening, 1 in the middlegame and 2 in the endgame.
    pub phase: usize,
    /// 0 if the side to move is behind in material, 1 if it is about level and 2 if it leads.
    pub lead: usize,
    pub is_among_first_replies: bool,
    pub own_attacks: BitBoard,
    pub enemy_attacks: BitBoard,
    /// Own pieces that are attacked, and either undefended or worth more than an attacker.
    pub threatened: BitBoard,
    /// Enemy pieces that are in the same plight.
    pub prey: BitBoard,
    /// Own pieces that alone stand between an own line piece and the enemy king or a queen.
    pub unmaskers: BitBoard,
    /// The squares in front of the enemy's pawns and beside those, where no pawn is passed.
    pub guarded_by_pawns: BitBoard,
    pub their_last: Option<RecentMove>,
    pub own_last: Option<RecentMove>,
    /// Own pieces that the piece which has just moved attacks.
    pub newly_attacked: BitBoard,
    /// The squares between the piece that has just moved and the pieces that it threatens.
    pub blocks: BitBoard,
}

impl<'a> Survey<'a> {
    pub fn new(game: &'a Chess) -> Self {
        let board = &game.board;
        let side = board.side_to_move();
        let classes = Classes::new(board);
        let own = Attacks::new(board, side, &classes);
        let enemy = Attacks::new(board, !side, &classes);
        let threatened = enemy.prey(board.colors(side) - board.pieces(Piece::King), own.all);
        let [own_last, their_last] = game.recent_moves;

        let mut newly_attacked = BitBoard::EMPTY;
        let mut blocks = BitBoard::EMPTY;
        if let Some(RecentMove { to, .. }) = their_last
            && let Some(piece) = board.piece_on(to)
        {
            newly_attacked = attacks(board, !side, piece, to) & board.colors(side);
            for target in newly_attacked & threatened {
                blocks |= get_between_rays(to, target);
            }
        }

        Self {
            board,
            side,
            phase: phase(game),
            lead: lead(board, side),
            is_among_first_replies: game.move_number <= FIRST_REPLY_MOVES,
            own_attacks: own.all,
            enemy_attacks: enemy.all,
            threatened,
            prey: own.prey(board.colors(!side), enemy.all),
            unmaskers: unmaskers(board, side),
            guarded_by_pawns: guarded_by_pawns(board, !side),
            their_last,
            own_last,
            newly_attacked,
            blocks,
            classes,
        }
    }
}

/// The squares that one side attacks.
struct Attacks {
    all: BitBoard,
    /// The pieces, of either side, that it attacks with a cheaper one.
    on_dearer: BitBoard,
}

impl Attacks {
    #[inline(always)]
    fn new(board: &Board, side: Color, classes: &Classes) -> Self {
        let mut all = BitBoard::EMPTY;
        let mut on_dearer = BitBoard::EMPTY;
        for piece in Piece::ALL {
            let mut attacked = BitBoard::EMPTY;
            for square in board.colored_pieces(side, piece) {
                attacked |= attacks(board, side, piece, square);
            }
            all |= attacked;
            on_dearer |= attacked & classes.above(Classes::OF_PIECE[piece as usize]);
        }
        Self { all, on_dearer }
    }

    /// Those of `victims` that these attacks would win, if only the `defended` can be taken back.
    fn prey(&self, victims: BitBoard, defended: BitBoard) -> BitBoard {
        victims & (self.on_dearer | (self.all - defended))
    }
}

/// The squares that a `piece` of `side` attacks from `square`.
#[inline(always)]
fn attacks(board: &Board, side: Color, piece: Piece, square: Square) -> BitBoard {
    let occupied = board.occupied();
    match piece {
        Piece::Pawn => get_pawn_attacks(square, side),
        Piece::Knight => get_knight_moves(square),
        Piece::Bishop => get_bishop_moves(square, occupied),
        Piece::Rook => get_rook_moves(square, occupied),
        Piece::Queen => get_bishop_moves(square, occupied) | get_rook_moves(square, occupied),
        Piece::King => get_king_moves(square),
    }
}

/// What the pieces on `squares` are worth, in pawns.
fn worth(board: &Board, squares: BitBoard) -> u32 {
    let pieces = squares - board.pieces(Piece::King) - board.pieces(Piece::Pawn);
    let of_pieces: u32 =
        pieces.iter().map(|square| PAWNS_WORTH[piece_index_on(board, square)]).sum();
    of_pieces + (squares & board.pieces(Piece::Pawn)).len()
}

fn phase(game: &Chess) -> usize {
    let board = &game.board;
    if worth(board, board.occupied() - board.pieces(Piece::Pawn)) <= ENDGAME_PIECES {
        2
    } else {
        usize::from(game.move_number > OPENING_MOVES)
    }
}

fn lead(board: &Board, side: Color) -> usize {
    let own = worth(board, board.colors(side));
    let theirs = worth(board, board.colors(!side));
    usize::from(own + CLEAR_LEAD > theirs) + usize::from(own >= theirs + CLEAR_LEAD)
}

fn unmaskers(board: &Board, side: Color) -> BitBoard {
    let queens = board.pieces(Piece::Queen);
    let diagonal = (board.pieces(Piece::Bishop) | queens) & board.colors(side);
    let straight = (board.pieces(Piece::Rook) | queens) & board.colors(side);

    let mut unmaskers = BitBoard::EMPTY;
    for target in (board.pieces(Piece::King) | queens) & board.colors(!side) {
        for attacker in (get_bishop_rays(target) & diagonal) | (get_rook_rays(target) & straight) {
            let between = get_between_rays(attacker, target) & board.occupied();
            if !has_several(between) {
                unmaskers |= between;
            }
        }
    }
    unmaskers & board.colors(side)
}

/// The squares that the pawns of `side` may yet reach or attack, if they go straight on.
fn guarded_by_pawns(board: &Board, side: Color) -> BitBoard {
    // Black's pawns are turned round, so that all pawns go towards the high bits.
    let upright =
        |squares: BitBoard| if side == Color::White { squares } else { squares.flip_ranks() };
    let mut ahead = upright(board.colored_pieces(side, Piece::Pawn)).0 << 8;
    for ranks in [1, 2, 4] {
        ahead |= ahead << (8 * ranks);
    }
    let left = (ahead & !cozy_chess::File::A.bitboard().0) >> 1;
    let right = (ahead & !cozy_chess::File::H.bitboard().0) << 1;
    upright(BitBoard(ahead | left | right))
}

#[inline(always)]
pub fn has_several(squares: BitBoard) -> bool {
    squares.0 & squares.0.wrapping_sub(1) != 0
}
