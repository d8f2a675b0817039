//! A position's worth in hundredths of a pawn: a value for each piece on each square, blended from
//! middle game to ending as the pieces leave.

use cozy_chess::{Board, Color, File, Piece, Square};

use super::board::{Step, captures, castles, kind_on};

/// How much each of [`Piece::ALL`] makes a position a middle game.
const WEIGHTS: [i16; 8] = [0, 1, 1, 2, 4, 0, 0, 0];

/// The weight of a full set.
const FULL_WEIGHT: i32 = 24;

/// The lead that a side without pawns needs to force mate: more than a minor piece.
const MATING_LEAD: i32 = 420;

/// The sum over some pieces. Values are White's less Black's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(8))]
pub struct Tally {
    middle: i16,
    ending: i16,
    weight: i16,
}

/// The tally of one piece, by side, kind and square.
static TALLIES: [[[Tally; Square::NUM]; 8]; Color::NUM] = {
    let mut tallies = [[[Tally { middle: 0, ending: 0, weight: 0 }; Square::NUM]; 8]; Color::NUM];
    let mut index = 0;
    while index < Piece::NUM * Square::NUM {
        let (kind, square) = (index / Square::NUM, Square::index_const(index % Square::NUM));
        let ((middle, ending), weight) = (values(Piece::index_const(kind), square), WEIGHTS[kind]);
        tallies[0][kind][square as usize] = Tally { middle, ending, weight };
        tallies[1][kind][square.flip_rank() as usize] =
            Tally { middle: -middle, ending: -ending, weight };
        index += 1;
    }
    tallies
};

/// 0 for the first or last file or rank, up to 3 for the middle ones.
const fn inset(line: usize) -> i16 {
    [0, 1, 2, 3, 3, 2, 1, 0][line]
}

/// 0 in a corner, up to 6 in the centre.
const fn centrality(square: Square) -> i16 {
    inset(square.file() as usize) + inset(square.rank() as usize)
}

/// What a piece of White's is worth in the middle game and in the ending.
const fn values(piece: Piece, square: Square) -> (i16, i16) {
    let (file, rank) = (square.file() as usize, square.rank() as usize);
    let (centre, at_home, on_seventh) =
        (centrality(square), (rank == 0) as i16, (rank == 6) as i16);
    match piece {
        Piece::Pawn => {
            let space = [-3, -4, 3, 10, 10, -1, -5, -3][file] * [0, 0, 1, 2, 2, 1, 0, 0][rank];
            let middle = 85 + space + [0, 0, 0, 2, 10, 30, 70, 0][rank];
            (middle, 105 + [0, 0, 4, 14, 32, 64, 110, 0][rank])
        }
        Piece::Knight => (300 + 9 * centre - 6 * at_home, 285 + 7 * centre),
        Piece::Bishop => (335 + 4 * centre - 14 * at_home, 315 + 4 * centre),
        Piece::Rook => (475 + 4 * inset(file) + 20 * on_seventh, 540 + 10 * on_seventh),
        Piece::Queen => (980 + 2 * centre, 980 + 5 * centre),
        Piece::King => {
            let exposure = [0, 22, 50, 70, 80, 80, 80, 80][rank];
            ([20, 30, 18, -10, -5, -5, 35, 20][file] - exposure, 10 * centre)
        }
    }
}

impl Tally {
    pub fn of(board: &Board) -> Self {
        let mut tally = Self::default();
        for side in Color::ALL {
            for square in board.colors(side) {
                tally.add(1, side, kind_on(board, square), square);
            }
        }
        tally
    }

    #[inline(always)]
    fn add(&mut self, count: i16, side: Color, kind: usize, square: Square) {
        let one = TALLIES[side as usize][kind][square as usize];
        self.middle += count * one.middle;
        self.ending += count * one.ending;
        self.weight += count * one.weight;
    }

    /// Accounts for a legal step that is about to be played on `board`.
    #[inline(always)]
    pub fn play(&mut self, board: &Board, step: Step) {
        let (side, kind) = (board.side_to_move(), kind_on(board, step.from));
        let beside = |file| Square::new(file, step.from.rank());
        self.add(-1, side, kind, step.from);
        if castles(board, step) {
            let files = if step.to > step.from { [File::G, File::F] } else { [File::C, File::D] };
            self.add(1, side, kind, beside(files[0]));
            self.add(-1, side, Piece::Rook as usize, step.to);
            self.add(1, side, Piece::Rook as usize, beside(files[1]));
        } else {
            self.add(1, side, step.promotion.map_or(kind, |piece| piece as usize), step.to);
            let victim =
                if board.occupied().has(step.to) { step.to } else { beside(step.to.file()) };
            self.add(-i16::from(captures(board, step)), !side, kind_on(board, step.to), victim);
        }
    }

    /// The worth of `board`, whose tally this is, to the side to move.
    #[inline(always)]
    pub fn worth(self, board: &Board) -> i32 {
        let weight = i32::from(self.weight).min(FULL_WEIGHT);
        let blend =
            i32::from(self.middle) * weight + i32::from(self.ending) * (FULL_WEIGHT - weight);
        let mut for_white = blend / FULL_WEIGHT;
        let pawns = board.pieces(Piece::Pawn);
        if Color::ALL.iter().any(|&side| pawns.is_disjoint(board.colors(side))) {
            let leader = if for_white > 0 { Color::White } else { Color::Black };
            for_white = for_white.signum() * finish(board, leader, for_white.abs());
        }
        if board.side_to_move() == Color::White { for_white } else { -for_white }
    }
}

/// What `leader`'s `lead` comes to once a side has no pawns. A small one may be no way to win, and
/// a large one grows as the other king is driven to a corner, since mate lies past the horizon.
fn finish(board: &Board, leader: Color, lead: i32) -> i32 {
    let army = board.colors(leader) & !board.pieces(Piece::King);
    let minors = board.pieces(Piece::Knight) | board.pieces(Piece::Bishop);
    let cannot_mate = (army.is_subset(minors) && army.len() <= 1)
        || (army.is_subset(board.pieces(Piece::Knight)) && army.len() == 2);
    if cannot_mate {
        0
    } else if lead >= MATING_LEAD {
        let (hunter, prey) = (board.king(leader), board.king(!leader));
        let distance = (hunter.file() as i32 - prey.file() as i32).abs()
            + (hunter.rank() as i32 - prey.rank() as i32).abs();
        lead + 12 * i32::from(6 - centrality(prey)) + 14 * (14 - distance)
    } else if army.is_disjoint(board.pieces(Piece::Pawn)) {
        lead / 4
    } else {
        lead
    }
}
