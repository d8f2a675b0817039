//! A tapered evaluation in centipawns: piece-square tables for the middlegame and the endgame,
//! blended by the game phase.

use cozy_chess::{Board, Color, Piece, Rank, Square};

use super::board::{BoardMove, Wing, is_capture, is_castling, piece_index_on};

/// How much each of [`Piece::ALL`] adds to the game phase.
const PHASE_WEIGHTS: [i16; Piece::NUM] = [0, 1, 1, 2, 4, 0];

/// The game phase of the start position. A phase of 0 is a pure endgame.
const MAX_PHASE: i32 = 24;

/// The lead that a side without pawns needs to force mate: more than a minor piece.
const MATING_LEAD: i32 = 420;

/// The [`centrality`] of the four middle squares.
const MAX_CENTRALITY: i16 = 6;

/// The files plus the ranks between opposite corners.
const MAX_DISTANCE: i32 = 14;

/// Sums of piece-square values, as White's minus Black's, and the game phase. The search updates
/// them incrementally.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(8))]
pub struct Accumulator {
    middlegame: i16,
    endgame: i16,
    phase: i16,
}

/// What one piece adds to an [`Accumulator`], by side, kind and square. There is room for 8 kinds,
/// which spares a bounds check, since a kind's index has three bits.
static PIECE_SQUARE_TABLE: [[[Accumulator; Square::NUM]; 8]; Color::NUM] = {
    let zero = Accumulator { middlegame: 0, endgame: 0, phase: 0 };
    let mut table = [[[zero; Square::NUM]; 8]; Color::NUM];
    let mut index = 0;
    while index < Piece::NUM * Square::NUM {
        let kind = index / Square::NUM;
        let square = Square::index_const(index % Square::NUM);
        let white = white_piece(Piece::index_const(kind), square);
        let black = Accumulator { middlegame: -white.middlegame, endgame: -white.endgame, ..white };
        table[Color::White as usize][kind][square as usize] = white;
        table[Color::Black as usize][kind][square.flip_rank() as usize] = black;
        index += 1;
    }
    table
};

/// 0 for the first or last file or rank, up to 3 for the middle ones.
const fn edge_distance(line: usize) -> i16 {
    [0, 1, 2, 3, 3, 2, 1, 0][line]
}

/// 0 in a corner, up to 6 in the centre.
const fn centrality(square: Square) -> i16 {
    edge_distance(square.file() as usize) + edge_distance(square.rank() as usize)
}

/// What a white piece on `square` adds to an [`Accumulator`].
const fn white_piece(piece: Piece, square: Square) -> Accumulator {
    Accumulator {
        middlegame: middlegame_value(piece, square),
        endgame: endgame_value(piece, square),
        phase: PHASE_WEIGHTS[piece as usize],
    }
}

/// The value of a white piece in the middlegame.
const fn middlegame_value(piece: Piece, square: Square) -> i16 {
    const PAWN_SPACE_BY_FILE: [i16; 8] = [-3, -4, 3, 10, 10, -1, -5, -3];
    const PAWN_SPACE_FACTOR_BY_RANK: [i16; 8] = [0, 0, 1, 2, 2, 1, 0, 0];
    const PAWN_ADVANCE_BY_RANK: [i16; 8] = [0, 0, 0, 2, 10, 30, 70, 0];
    const KING_SHELTER_BY_FILE: [i16; 8] = [20, 30, 18, -10, -5, -5, 35, 20];
    const KING_EXPOSURE_BY_RANK: [i16; 8] = [0, 22, 50, 70, 80, 80, 80, 80];

    let file = square.file() as usize;
    let rank = square.rank() as usize;
    let centre = centrality(square);
    match piece {
        Piece::Pawn => {
            let space = PAWN_SPACE_BY_FILE[file] * PAWN_SPACE_FACTOR_BY_RANK[rank];
            85 + space + PAWN_ADVANCE_BY_RANK[rank]
        }
        Piece::Knight => 300 + 9 * centre - if_on_rank(square, Rank::First, 6),
        Piece::Bishop => 335 + 4 * centre - if_on_rank(square, Rank::First, 14),
        Piece::Rook => 475 + 4 * edge_distance(file) + if_on_rank(square, Rank::Seventh, 20),
        Piece::Queen => 980 + 2 * centre,
        Piece::King => KING_SHELTER_BY_FILE[file] - KING_EXPOSURE_BY_RANK[rank],
    }
}

/// The value of a white piece in the endgame.
const fn endgame_value(piece: Piece, square: Square) -> i16 {
    const PAWN_ADVANCE_BY_RANK: [i16; 8] = [0, 0, 4, 14, 32, 64, 110, 0];

    let centre = centrality(square);
    match piece {
        Piece::Pawn => 105 + PAWN_ADVANCE_BY_RANK[square.rank() as usize],
        Piece::Knight => 285 + 7 * centre,
        Piece::Bishop => 315 + 4 * centre,
        Piece::Rook => 540 + if_on_rank(square, Rank::Seventh, 10),
        Piece::Queen => 980 + 5 * centre,
        Piece::King => 10 * centre,
    }
}

/// `points` if `square` is on `rank`, and otherwise 0.
const fn if_on_rank(square: Square, rank: Rank, points: i16) -> i16 {
    if square.rank() as usize == rank as usize { points } else { 0 }
}

impl Accumulator {
    /// The sums for `board`, computed from scratch.
    pub fn of(board: &Board) -> Self {
        let mut accumulator = Self::default();
        for side in Color::ALL {
            for square in board.colors(side) {
                accumulator.add(1, side, piece_index_on(board, square), square);
            }
        }
        accumulator
    }

    /// Adds `count` pieces on `square`, so -1 removes one. `kind` is an index of [`Piece::ALL`].
    #[inline(always)]
    fn add(&mut self, count: i16, side: Color, kind: usize, square: Square) {
        let one = PIECE_SQUARE_TABLE[side as usize][kind][square as usize];
        self.middlegame += count * one.middlegame;
        self.endgame += count * one.endgame;
        self.phase += count * one.phase;
    }

    /// Updates the sums for a legal move that is about to be played on `board`.
    #[inline(always)]
    pub fn play(&mut self, board: &Board, mv: BoardMove) {
        let side = board.side_to_move();
        let kind = piece_index_on(board, mv.from);
        let on_source_rank = |file| Square::new(file, mv.from.rank());
        self.add(-1, side, kind, mv.from);

        if is_castling(board, mv) {
            let wing = Wing::of_castling(mv);
            self.add(1, side, kind, on_source_rank(wing.king_target()));
            self.add(-1, side, Piece::Rook as usize, mv.to);
            self.add(1, side, Piece::Rook as usize, on_source_rank(wing.rook_target()));
        } else {
            let arriving_kind = mv.promotion.map_or(kind, |piece| piece as usize);
            self.add(1, side, arriving_kind, mv.to);

            // A quiet move removes 0 victims, which avoids a branch. An empty target counts as a
            // pawn beside the mover, which is right for en passant.
            let victims = i16::from(is_capture(board, mv));
            let victim_kind = piece_index_on(board, mv.to);
            let victim_square =
                if board.occupied().has(mv.to) { mv.to } else { on_source_rank(mv.to.file()) };
            self.add(-victims, !side, victim_kind, victim_square);
        }
    }

    /// The score for the side to move. `self` must hold the sums for `board`.
    #[inline(always)]
    pub fn evaluate(self, board: &Board) -> i32 {
        let phase = i32::from(self.phase).min(MAX_PHASE);
        let blend =
            i32::from(self.middlegame) * phase + i32::from(self.endgame) * (MAX_PHASE - phase);
        let mut for_white = blend / MAX_PHASE;

        let pawns = board.pieces(Piece::Pawn);
        let has_no_pawns = |side| pawns.is_disjoint(board.colors(side));
        if has_no_pawns(Color::White) || has_no_pawns(Color::Black) {
            let leader = if for_white > 0 { Color::White } else { Color::Black };
            for_white = for_white.signum() * adjust_endgame_lead(board, leader, for_white.abs());
        }
        if board.side_to_move() == Color::White { for_white } else { -for_white }
    }
}

/// Adjusts `leader`'s `lead` once either side has no pawns. A lead that is unlikely to win is
/// scaled down. A large one gets a bonus for driving the other king to a corner, since the mate
/// itself is too deep for the search to see.
fn adjust_endgame_lead(board: &Board, leader: Color, lead: i32) -> i32 {
    let pieces = board.colors(leader) & !board.pieces(Piece::King);
    let minors = board.pieces(Piece::Knight) | board.pieces(Piece::Bishop);
    let cannot_mate = (pieces.is_subset(minors) && pieces.len() <= 1)
        || (pieces.is_subset(board.pieces(Piece::Knight)) && pieces.len() == 2);
    if cannot_mate {
        0
    } else if lead >= MATING_LEAD {
        let enemy_king = board.king(!leader);
        let cornering = i32::from(MAX_CENTRALITY - centrality(enemy_king));
        let closeness = MAX_DISTANCE - manhattan_distance(board.king(leader), enemy_king);
        lead + 12 * cornering + 14 * closeness
    } else if pieces.is_disjoint(board.pieces(Piece::Pawn)) {
        lead / 4
    } else {
        lead
    }
}

/// The files plus the ranks between two squares.
fn manhattan_distance(one: Square, other: Square) -> i32 {
    let files = (one.file() as i32 - other.file() as i32).abs();
    let ranks = (one.rank() as i32 - other.rank() as i32).abs();
    files + ranks
}
