//! The tables of the chess prior, and a move's entry in each. Squares are as the mover sees them.

use cozy_chess::{
    BitBoard, Piece, Square, get_bishop_moves, get_king_moves, get_knight_moves, get_pawn_attacks,
    get_rook_moves,
};

use super::survey::{Classes, Survey, has_several};
use crate::games::chess::board::{
    BoardMove, Wing, is_capture, is_castling, piece_index_on, unpack,
};
use crate::games::prior::{Category, MoveFeatures, Tables};
use crate::search::Move;

/// The size of the table of first replies. Pairs of moves are hashed into it.
const REPLY_BITS: u32 = 12;

/// A move, and what is true of it once it is played.
struct Sight {
    from: Square,
    /// For castling, where the king ends up.
    to: Square,
    /// Which piece moves.
    piece: Category,
    /// The piece as an index of [`Piece::ALL`].
    piece_index: usize,
    /// The class of the piece that is captured.
    victim: usize,
    /// The squares that the piece attacks from `to`.
    attacks: BitBoard,
    /// The enemy pawns and king that attack `to`. Other attackers are left for the search to find,
    /// so a weak level plays natural moves and still leaves pieces hanging, as a beginner does. A
    /// prior that saw them all could be made that weak only by flattening it.
    attackers: BitBoard,
    /// The other own pieces that attack `to`.
    defenders: BitBoard,
    /// Whether one of the `attackers` takes the piece for nothing, or is the cheaper.
    hangs: Category,
}

impl MoveFeatures for Survey<'_> {
    #[inline(always)]
    fn describe(&self, mv: Move, tables: &mut impl Tables) {
        let mv = unpack(mv);
        let sight = self.look_at(mv);
        self.add_placement(mv, &sight, tables);
        self.add_safety(&sight, tables);
        self.add_attack(&sight, tables);
        self.add_attention(&sight, tables);
    }
}

impl Survey<'_> {
    #[inline(always)]
    fn look_at(&self, mv: BoardMove) -> Sight {
        let board = self.board;
        let from = mv.from;
        let piece_index = piece_index_on(board, from);
        let to = if is_castling(board, mv) {
            Square::new(Wing::of_castling(mv).king_target(), from.rank())
        } else {
            mv.to
        };

        let occupied = board.occupied() - from.bitboard();
        let as_pawn = get_pawn_attacks(to, self.side);
        let as_knight = get_knight_moves(to);
        let as_bishop = get_bishop_moves(to, occupied);
        let as_rook = get_rook_moves(to, occupied);
        let as_king = get_king_moves(to);
        let as_each = [as_pawn, as_knight, as_bishop, as_rook, as_bishop | as_rook, as_king];

        let [pawns, knights, bishops, rooks, queens, kings] =
            Piece::ALL.map(|piece| board.pieces(piece));
        let pieces = (as_knight & knights)
            | (as_bishop & (bishops | queens))
            | (as_rook & (rooks | queens))
            | (as_king & kings);
        let attackers = ((as_king & kings) | (as_pawn & pawns)) & board.colors(!self.side);
        let defenders = (pieces | (get_pawn_attacks(to, !self.side) & pawns))
            & board.colors(self.side)
            & occupied;

        let cheaper = !self.classes.above(Classes::OF_PIECE[piece_index] - 1);
        let hangs =
            !attackers.is_disjoint(cheaper) | (!attackers.is_empty() & defenders.is_empty());
        // An empty square counts as a pawn, which is right for en passant.
        let victim =
            Classes::OF_PIECE[piece_index_on(board, mv.to)] * usize::from(is_capture(board, mv));
        Sight {
            from,
            to,
            piece: Category::new(piece_index, Piece::NUM),
            piece_index,
            victim,
            attacks: as_each[mv.promotion.map_or(piece_index, |piece| piece as usize)],
            attackers,
            defenders,
            hangs: Category::flag(hangs),
        }
    }

    /// Which piece goes where.
    #[inline(always)]
    fn add_placement(&self, mv: BoardMove, sight: &Sight, tables: &mut impl Tables) {
        let &Sight { from, to, piece, .. } = sight;
        let board = self.board;
        let phase = Category::new(self.phase, 3);
        tables.add("phase, piece, source", phase.and(piece).and(self.square(from)));
        tables.add("phase, piece, target", phase.and(piece).and(self.square(to)));

        let files = Category::new(files_between(from, to), 8);
        let advance = Category::new(7 + self.rank(to) - self.rank(from), 15);
        tables.add("piece, files crossed, advance", piece.and(files).and(advance));

        let rights = board.castle_rights(self.side);
        let may_castle = Category::flag(rights.short.is_some() | rights.long.is_some());
        let promotion = Category::new(mv.promotion.map_or(0, |piece| piece as usize), 5);
        let castles = Category::flag(is_castling(board, mv));
        tables.add("promotion", promotion);
        tables.add("piece, may castle, castles", piece.and(may_castle).and(castles));

        let pawns = board.pieces(Piece::Pawn);
        let is_passed = pawns.has(from) & !self.guarded_by_pawns.has(to);
        let passed_pawn = phase.and(Category::new(self.rank(to), 8)).and(sight.hangs);
        tables.add("passed pawn: phase, rank, hangs", passed_pawn.only_if(is_passed));

        let openness = |square: Square| {
            let on_file = pawns & square.file().bitboard();
            let lacks_own = on_file.is_disjoint(board.colors(self.side));
            Category::new(usize::from(lacks_own) + usize::from(on_file.is_empty()), 3)
        };
        tables.add(
            "piece, open file left, open file entered",
            piece.and(openness(from)).and(openness(to)),
        );

        let own_king = Category::new(distance(from, board.king(self.side)), 5);
        tables.add("phase, piece, distance from own king", phase.and(piece).and(own_king));
    }

    /// What the move takes, risks and saves.
    #[inline(always)]
    fn add_safety(&self, sight: &Sight, tables: &mut impl Tables) {
        let &Sight { from, to, piece, hangs, attackers, defenders, .. } = sight;
        let victim = Category::new(sight.victim, 5);
        let attacker = class(self.classes.cheapest(attackers));
        let support = few(attackers).and(few(defenders));
        let captures = Category::flag(sight.victim > 0);
        tables.add(
            "piece, victim, attacker, defended",
            piece.and(victim).and(attacker).and(Category::flag(!defenders.is_empty())),
        );
        tables.add("piece, captures, attackers, defenders", piece.and(captures).and(support));
        let lead = Category::new(self.lead, 3);
        tables.add(
            "lead, piece, victim, attacked",
            lead.and(piece).and(victim).and(Category::flag(!attackers.is_empty())),
        );

        let flees = Category::flag(self.threatened.has(from));
        let was_attacked = Category::flag(self.enemy_attacks.has(from));
        let was_defended = Category::flag(self.own_attacks.has(from));
        let source = flees.and(was_attacked).and(was_defended);
        tables.add(
            "piece, danger at source, hangs, captures",
            piece.and(source).and(hangs).and(captures),
        );

        let others = self.threatened - from.bitboard();
        let left_hanging = class(self.classes.dearest(others));
        let defends = Category::flag(!sight.attacks.is_disjoint(others));
        let blocks = Category::flag(self.blocks.has(to));
        tables.add(
            "left hanging, defends, blocks, hangs, victim",
            left_hanging.and(defends).and(blocks).and(hangs).and(victim),
        );

        let in_check = !self.board.checkers().is_empty();
        tables.add(
            "in check: piece, captures, hangs",
            piece.and(captures).and(hangs).only_if(in_check),
        );
    }

    /// What the move attacks.
    #[inline(always)]
    fn add_attack(&self, sight: &Sight, tables: &mut impl Tables) {
        let &Sight { from, to, piece, hangs, attacks, .. } = sight;
        let board = self.board;
        let king = board.king(!self.side);
        let phase = Category::new(self.phase, 3);
        let captures = Category::flag(sight.victim > 0);

        let attacked = attacks & (board.colors(!self.side) - king.bitboard());
        let dearer = self.classes.above(Classes::OF_PIECE[sight.piece_index]);
        let threats = attacked & (dearer | !self.enemy_attacks);
        let checks = Category::flag(attacks.has(king));
        let threat = Category::new(self.classes.dearest(threats), 5)
            .and(Category::flag(has_several(threats)));
        tables.add("piece, threat, fork, checks, hangs", piece.and(threat).and(checks).and(hangs));

        let pressed = attacked - threats;
        let piles_on = Category::flag(!pressed.is_disjoint(self.own_attacks));
        let pressure = Category::new(self.classes.dearest(pressed), 5).and(piles_on);
        tables.add("piece, pressure, piles on, hangs", piece.and(pressure).and(hangs));

        let king_zone = attacks & get_king_moves(king);
        let is_joint = Category::flag(!king_zone.is_disjoint(self.own_attacks));
        let siege = few(king_zone).and(is_joint);
        tables.add(
            "phase, piece, siege, checks, captures",
            phase.and(piece).and(siege).and(checks).and(captures),
        );

        let nearness = Category::new(distance(to, king), 8);
        let approach = Category::flag(steps(to, king) < steps(from, king));
        tables.add(
            "phase, piece, distance to king, approach",
            phase.and(piece).and(nearness).and(approach),
        );

        let unmasks = self.unmaskers.has(from);
        tables.add(
            "unmasks: piece, captures, hangs",
            piece.and(captures).and(hangs).only_if(unmasks),
        );

        let prey = Category::new(self.classes.dearest(self.prey - to.bitboard()), 5);
        let victim = Category::new(sight.victim, 5);
        tables.add("prey passed over, victim, checks", prey.and(victim).and(checks));

        let mobility = Category::new((attacks - board.colors(self.side)).len() as usize / 2, 10);
        tables.add("piece, mobility", piece.and(mobility));
    }

    /// How the move follows on from the last two.
    #[inline(always)]
    fn add_attention(&self, sight: &Sight, tables: &mut impl Tables) {
        let &Sight { from, to, piece, hangs, .. } = sight;
        let captures = Category::flag(sight.victim > 0);

        let has_last = self.their_last.is_some();
        let last_from = self.their_last.map_or(to, |last| last.from);
        let last_to = self.their_last.map_or(to, |last| last.to);
        let was_capture = Category::flag(self.their_last.is_some_and(|last| last.was_capture));
        let nearness = Category::new(distance(to, last_to), 6);
        let reply = nearness.and(was_capture).and(captures).and(hangs);
        tables.add(
            "reply: piece, distance, after a capture, captures, hangs",
            piece.and(reply).only_if(has_last),
        );

        let was_attacked = Category::flag(self.newly_attacked.has(from));
        let hits_back = Category::flag(sight.attacks.has(last_to));
        let is_threatened = Category::flag(self.threatened.has(from));
        let fills_gap = Category::flag(to == last_from);
        let answer = was_attacked.and(is_threatened).and(hits_back).and(fills_gap).and(hangs);
        tables.add(
            "reply: piece, attacked, threatened, hits back, fills gap, hangs",
            piece.and(answer).only_if(has_last),
        );

        let pair = [last_from, last_to, from, to]
            .iter()
            .fold(sight.piece_index as u32, |pair, &square| pair << 6 | square as u32);
        // Fibonacci hashing: the high bits of a product with 2^32 over the golden ratio.
        let hash = pair.wrapping_mul(0x9e37_79b9) >> (32 - REPLY_BITS);
        let first_reply = Category::new(hash as usize, 1 << REPLY_BITS);
        tables.add("first replies", first_reply.only_if(has_last & self.is_among_first_replies));

        let has_own = self.own_last.is_some();
        let own_from = self.own_last.map_or(to, |last| last.from);
        let own_to = self.own_last.map_or(to, |last| last.to);
        let moves_again = Category::flag(from == own_to);
        let returns = Category::flag(to == own_from);
        let phase = Category::new(self.phase, 3);
        let follow_up = moves_again.and(returns).and(is_threatened).and(captures);
        tables.add(
            "plan: phase, piece, again, returns, threatened, captures",
            phase.and(piece).and(follow_up).only_if(has_own),
        );

        let crosses_vacated = cozy_chess::get_between_rays(from, to).has(own_from);
        let plan = Category::new(distance(to, own_to), 6).and(Category::flag(crosses_vacated));
        tables.add("plan: piece, distance, uses opened line", piece.and(plan).only_if(has_own));
    }

    #[inline(always)]
    fn square(&self, square: Square) -> Category {
        Category::new(square.relative_to(self.side) as usize, Square::NUM)
    }

    #[inline(always)]
    fn rank(&self, square: Square) -> usize {
        square.relative_to(self.side).rank() as usize
    }
}

#[inline(always)]
fn class(class: usize) -> Category {
    Category::new(class, Classes::COUNT)
}

/// Whether there are no `squares`, one, or several.
#[inline(always)]
fn few(squares: BitBoard) -> Category {
    Category::new(usize::from(!squares.is_empty()) + usize::from(has_several(squares)), 3)
}

#[inline(always)]
fn files_between(one: Square, other: Square) -> usize {
    (one.file() as usize).abs_diff(other.file() as usize)
}

#[inline(always)]
fn ranks_between(one: Square, other: Square) -> usize {
    (one.rank() as usize).abs_diff(other.rank() as usize)
}

/// The moves that a king needs from one square to the other.
#[inline(always)]
fn distance(one: Square, other: Square) -> usize {
    files_between(one, other).max(ranks_between(one, other))
}

/// The files plus the ranks between two squares.
#[inline(always)]
fn steps(one: Square, other: Square) -> usize {
    files_between(one, other) + ranks_between(one, other)
}
