//! The tables of the xiangqi prior, and a move's entry in each. Points are as the mover sees them.

use super::survey::{CLASSES, Survey, class_of, visit_targets};
use crate::games::prior::{Category, MoveFeatures, Tables};
use crate::games::xiangqi::Move;
use crate::games::xiangqi::geometry::{FILES, OFF_BOARD, Point, RANKS, file, rank, relative_rank};
use crate::games::xiangqi::piece::Kind;

/// The size of the table of first replies. Pairs of moves are hashed into it.
const REPLY_BITS: u32 = 12;

/// A move, and what is true of it once it is played.
struct Sight {
    from: Point,
    to: Point,
    kind: Kind,
    /// Which piece moves.
    piece: Category,
    captures: Category,
    /// Whether the piece can obviously be taken on `to` for nothing, or by a cheaper one.
    hangs: Category,
}

/// What a piece attacks from its new point.
#[derive(Default)]
struct Targets {
    /// The class of the dearest enemy that it would win, the general aside.
    threat: usize,
    /// The class of the dearest enemy that it attacks, the general aside.
    pressure: usize,
    checks: bool,
    /// Whether it defends the dearest piece that the enemy threatens.
    defends: bool,
    /// Whether it attacks the piece that has just moved.
    hits_back: bool,
}

impl MoveFeatures for Survey<'_> {
    #[inline(always)]
    fn describe(&self, mv: u16, tables: &mut impl Tables) {
        let from = Move(mv).source();
        let to = Move(mv).target();
        let kind = self.board.at(from).kind();
        let piece = Category::new(kind as usize, Kind::ALL.len());
        let is_capture = !self.board.is_empty(to);
        let captures = Category::flag(is_capture);

        // The piece itself is among the attackers of `to`, unless it is a cannon that only slides.
        let itself = u8::from(is_capture | (kind != Kind::Cannon));
        let is_defended = self.own_attackers[usize::from(to)].count > itself;
        let attackers = self.enemy_attackers[usize::from(to)].obvious();
        let hangs = Category::flag(attackers.win(class_of(kind), is_defended));

        let victim = class(self.class_on(to));
        let danger = class(attackers.cheapest()).and(Category::flag(is_defended));
        tables.add("piece, victim, attacker, defended", piece.and(victim).and(danger));

        let sight = Sight { from, to, kind, piece, captures, hangs };
        let targets = self.targets(&sight);
        self.add_placement(&sight, tables);
        self.add_tactics(&sight, &targets, tables);
        self.add_attention(&sight, &targets, tables);
    }
}

impl Survey<'_> {
    #[inline(always)]
    fn targets(&self, sight: &Sight) -> Targets {
        let last_to = self.their_last.map_or(OFF_BOARD, Move::target);
        let own_class = class_of(sight.kind);
        let mut targets = Targets::default();
        // The piece still stands on its source, so what lies behind that point is misjudged.
        visit_targets(self.board, self.side, sight.kind, sight.to, |point| {
            let target = self.board.at(point);
            let is_enemy = target.is_enemy_of(self.side);
            let is_general = target.kind() == Kind::General;
            let class = class_of(target.kind()) * usize::from(is_enemy & !is_general);
            let would_win =
                (class > own_class) | (self.enemy_attackers[usize::from(point)].count == 0);

            targets.threat = targets.threat.max(class * usize::from(would_win));
            targets.pressure = targets.pressure.max(class);
            targets.checks |= is_enemy & is_general;
            targets.defends |= (point == self.threatened) & (point != OFF_BOARD);
            targets.hits_back |= is_enemy & (point == last_to);
        });
        targets
    }

    /// Which piece goes where.
    #[inline(always)]
    fn add_placement(&self, sight: &Sight, tables: &mut impl Tables) {
        let &Sight { from, to, piece, .. } = sight;
        let phase = Category::new(self.phase, 3);
        tables.add("phase, piece, source", phase.and(piece).and(self.point(from)));
        tables.add("phase, piece, target", phase.and(piece).and(self.point(to)));

        let files = usize::from(file(from).abs_diff(file(to)));
        let advance =
            usize::from(RANKS - 1 + relative_rank(self.side, to) - relative_rank(self.side, from));
        // A move goes along a file, or else crosses at most two ranks.
        let step = if files == 0 { advance } else { 19 + 5 * (files - 1) + (advance - 7) };
        tables.add("piece, step", piece.and(Category::new(step, 59)));

        let general = self.board.general(self.side.other());
        let files_off = Category::new(file(to).abs_diff(file(general)).into(), 4);
        let ranks_off = Category::new(rank(to).abs_diff(rank(general)).into(), 5);
        tables.add("piece, files and ranks from the general", piece.and(files_off).and(ranks_off));
    }

    /// What the move threatens and saves.
    #[inline(always)]
    fn add_tactics(&self, sight: &Sight, targets: &Targets, tables: &mut impl Tables) {
        let &Sight { from, piece, captures, hangs, .. } = sight;
        let threat = Category::new(targets.threat, 5).and(Category::flag(targets.checks));
        tables.add(
            "piece, threat, checks, hangs, captures",
            piece.and(threat).and(hangs).and(captures),
        );
        tables.add(
            "piece, pressure, hangs",
            piece.and(Category::new(targets.pressure, 5)).and(hangs),
        );

        let flees = Category::flag(self.is_threatened(from));
        let was_attacked = Category::flag(self.enemy_attackers[usize::from(from)].count > 0);
        tables.add(
            "piece, flees, was attacked, hangs, captures",
            piece.and(flees).and(was_attacked).and(hangs).and(captures),
        );

        let at_stake = class(self.class_on(self.threatened));
        let saves = Category::flag(from == self.threatened).and(Category::flag(targets.defends));
        let answer = saves.and(Category::new(targets.threat, 5)).and(hangs);
        tables.add("at stake, moves it, defends it, threat, hangs", at_stake.and(answer));
    }

    /// How the move follows on from the last two.
    #[inline(always)]
    fn add_attention(&self, sight: &Sight, targets: &Targets, tables: &mut impl Tables) {
        let &Sight { from, to, piece, captures, hangs, .. } = sight;
        let this = Move::new(from, to);

        let last = self.their_last.unwrap_or(this);
        let has_last = self.their_last.is_some();
        let nearness = Category::new(distance(to, last.target()), 6);
        let reply =
            nearness.and(Category::flag(self.was_capture)).and(Category::flag(targets.hits_back));
        tables.add(
            "reply: distance, after a capture, hits back, captures, hangs",
            reply.and(captures).and(hangs).only_if(has_last),
        );

        let pair = u32::from(last.0) << 16 | u32::from(this.0);
        // Fibonacci hashing: the high bits of a product with 2^32 over the golden ratio.
        let hash = pair.wrapping_mul(0x9e37_79b9) >> (32 - REPLY_BITS);
        let first_reply = Category::new(hash as usize, 1 << REPLY_BITS);
        tables.add("first replies", first_reply.only_if(has_last & self.is_among_first_replies));

        let own = self.own_last.unwrap_or(this);
        let plan = Category::flag(from == own.target()).and(Category::flag(to == own.source()));
        let phase = Category::new(self.phase, 3);
        tables.add(
            "plan: phase, piece, again, returns, captures",
            phase.and(piece).and(plan).and(captures).only_if(self.own_last.is_some()),
        );
    }

    /// The class of the piece on `point`, which may be off the board.
    #[inline(always)]
    fn class_on(&self, point: Point) -> usize {
        let piece = self.board.at(point);
        class_of(piece.kind()) * usize::from(piece.class() != 0)
    }

    /// A point, which is alike to its mirror image across the central file.
    #[inline(always)]
    fn point(&self, point: Point) -> Category {
        let from_edge = file(point).min(FILES - 1 - file(point));
        Category::new(relative_rank(self.side, point).into(), RANKS.into())
            .and(Category::new(from_edge.into(), 5))
    }
}

#[inline(always)]
fn class(class: usize) -> Category {
    Category::new(class, CLASSES)
}

/// The files or the ranks between two points, whichever are more.
#[inline(always)]
fn distance(one: Point, other: Point) -> usize {
    file(one).abs_diff(file(other)).max(rank(one).abs_diff(rank(other))).into()
}
