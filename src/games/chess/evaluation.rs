//! A tapered evaluation in centipawns: piece-square tables for the middlegame and the endgame,
//! blended by the game phase.

use cozy_chess::{Board, Color, File, Piece, Square};

use super::board::{BoardMove, is_capture, is_castling, piece_index_on};

/// How much each of [`Piece::ALL`] adds to the game phase.
const PHASE_WEIGHTS: [i16; 8] = [0, 1, 1, 2, 4, 0, 0, 0];

/// The game phase of the start position. A phase of 0 is a pure endgame.
const MAX_PHASE: i32 = 24;

/// The lead that a side without pawns needs to force mate: more than a minor piece.
const MATING_LEAD: i32 = 420;

/// Sums of piece-square values, as White's minus Black's, and the game phase. The search updates
/// them incrementally.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(8))]
pub struct Accumulator {
    middlegame: i16,
    endgame: i16,
    phase: i16,
}

/// What one piece adds to an [`Accumulator`], by side, kind and square.
static PIECE_SQUARE_TABLE: [[[Accumulator; Square::NUM]; 8]; Color::NUM] = {
    let mut table =
        [[[Accumulator { middlegame: 0, endgame: 0, phase: 0 }; Square::NUM]; 8]; Color::NUM];
    let mut index = 0;
    while index < Piece::NUM * Square::NUM {
        let (kind, square) = (index / Square::NUM, Square::index_const(index % Square::NUM));
        let ((middlegame, endgame), phase) =
            (values(Piece::index_const(kind), square), PHASE_WEIGHTS[kind]);
        table[0][kind][square as usize] = Accumulator { middlegame, endgame, phase };
        table[1][kind][square.flip_rank() as usize] =
            Accumulator { middlegame: -middlegame, endgame: -endgame, phase };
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

/// The value of a white piece in the middlegame and in the endgame.
const fn values(piece: Piece, square: Square) -> (i16, i16) {
    let (file, rank) = (square.file() as usize, square.rank() as usize);
    let (centre, on_back_rank, on_seventh) =
        (centrality(square), (rank == 0) as i16, (rank == 6) as i16);
    match piece {
        Piece::Pawn => {
            let space = [-3, -4, 3, 10, 10, -1, -5, -3][file] * [0, 0, 1, 2, 2, 1, 0, 0][rank];
            let middlegame = 85 + space + [0, 0, 0, 2, 10, 30, 70, 0][rank];
            (middlegame, 105 + [0, 0, 4, 14, 32, 64, 110, 0][rank])
        }
        Piece::Knight => (300 + 9 * centre - 6 * on_back_rank, 285 + 7 * centre),
        Piece::Bishop => (335 + 4 * centre - 14 * on_back_rank, 315 + 4 * centre),
        Piece::Rook => (475 + 4 * edge_distance(file) + 20 * on_seventh, 540 + 10 * on_seventh),
        Piece::Queen => (980 + 2 * centre, 980 + 5 * centre),
        Piece::King => {
            let exposure = [0, 22, 50, 70, 80, 80, 80, 80][rank];
            ([20, 30, 18, -10, -5, -5, 35, 20][file] - exposure, 10 * centre)
        }
    }
}

impl Accumulator {
    pub fn of(board: &Board) -> Self {
        let mut accumulator = Self::default();
        for side in Color::ALL {
            for square in board.colors(side) {
                accumulator.add(1, side, piece_index_on(board, square), square);
            }
        }
        accumulator
    }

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
        let (side, kind) = (board.side_to_move(), piece_index_on(board, mv.from));
        let on_source_rank = |file| Square::new(file, mv.from.rank());
        self.add(-1, side, kind, mv.from);
        if is_castling(board, mv) {
            let files = if mv.to > mv.from { [File::G, File::F] } else { [File::C, File::D] };
            self.add(1, side, kind, on_source_rank(files[0]));
            self.add(-1, side, Piece::Rook as usize, mv.to);
            self.add(1, side, Piece::Rook as usize, on_source_rank(files[1]));
        } else {
            self.add(1, side, mv.promotion.map_or(kind, |piece| piece as usize), mv.to);
            let victim =
                if board.occupied().has(mv.to) { mv.to } else { on_source_rank(mv.to.file()) };
            self.add(
                -i16::from(is_capture(board, mv)),
                !side,
                piece_index_on(board, mv.to),
                victim,
            );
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
        if Color::ALL.iter().any(|&side| pawns.is_disjoint(board.colors(side))) {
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
        let (own_king, enemy_king) = (board.king(leader), board.king(!leader));
        let distance = (own_king.file() as i32 - enemy_king.file() as i32).abs()
            + (own_king.rank() as i32 - enemy_king.rank() as i32).abs();
        lead + 12 * i32::from(6 - centrality(enemy_king)) + 14 * (14 - distance)
    } else if pieces.is_disjoint(board.pieces(Piece::Pawn)) {
        lead / 4
    } else {
        lead
    }
}
