//! Pieces, packed so that the board's inner loops test them with one mask.

use std::ops::Range;

use crate::game_api::Seat;

/// A piece's type, without its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Chariot,
    Cannon,
    Horse,
    Elephant,
    Advisor,
    General,
    Soldier,
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Chariot,
        Self::Cannon,
        Self::Horse,
        Self::Elephant,
        Self::Advisor,
        Self::General,
        Self::Soldier,
    ];

    /// Each of a side's sixteen pieces has a fixed slot in the piece list. These are the slots of
    /// this kind.
    #[inline(always)]
    pub const fn slots(self) -> Range<u8> {
        match self {
            Self::Chariot => 0..2,
            Self::Cannon => 2..4,
            Self::Horse => 4..6,
            Self::Elephant => 6..8,
            Self::Advisor => 8..10,
            Self::General => 10..11,
            Self::Soldier => 11..16,
        }
    }

    pub const fn name(self) -> &'static str {
        ["chariot", "cannon", "horse", "elephant", "advisor", "general", "soldier"][self as usize]
    }

    /// Whether it can cross the river and so give check.
    pub const fn is_attacker(self) -> bool {
        matches!(self, Self::Chariot | Self::Cannon | Self::Horse | Self::Soldier)
    }

    /// A number under [`CLASSES`] for this kind in the colour of `seat`. 0 is left for no piece.
    pub const fn class(self, seat: Seat) -> usize {
        1 + self as usize + 8 * seat.index()
    }
}

/// The size of a table indexed by [`Kind::class`].
pub const CLASSES: usize = 16;

/// The colour of `seat`.
pub const fn colour_name(seat: Seat) -> &'static str {
    ["Red", "Black"][seat.index()]
}

/// What a point of the mailbox holds: nothing, the border round the board, or one of the 32 pieces.
///
/// A piece is its side's bit plus its slot, so it keeps its identity as it moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece(u8);

const KIND_OF_SLOT: [Kind; 16] = {
    let mut kinds = [Kind::Soldier; 16];
    let mut slot = 0;
    while slot < Kind::Soldier.slots().start as usize {
        kinds[slot] = Kind::ALL[slot / 2];
        slot += 1;
    }
    kinds
};

const CLASS_OF_PIECE: [u8; 64] = {
    let mut classes = [0; 64];
    let mut slot = 0;
    while slot < 16 {
        classes[16 + slot] = KIND_OF_SLOT[slot].class(Seat::First) as u8;
        classes[32 + slot] = KIND_OF_SLOT[slot].class(Seat::Second) as u8;
        slot += 1;
    }
    classes
};

impl Piece {
    pub const NONE: Self = Self(0);
    pub const BORDER: Self = Self(64);

    #[inline(always)]
    pub const fn new(seat: Seat, slot: u8) -> Self {
        Self((16 + 16 * seat as u8) | slot)
    }

    /// A number under 64 that no other piece has.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize % 64
    }

    #[inline(always)]
    pub const fn slot(self) -> usize {
        self.0 as usize % 16
    }

    #[inline(always)]
    pub const fn kind(self) -> Kind {
        KIND_OF_SLOT[self.slot()]
    }

    #[inline(always)]
    pub const fn class(self) -> usize {
        CLASS_OF_PIECE[self.index()] as usize % CLASSES
    }

    pub const fn seat(self) -> Seat {
        if self.belongs_to(Seat::First) { Seat::First } else { Seat::Second }
    }

    #[inline(always)]
    pub const fn belongs_to(self, seat: Seat) -> bool {
        self.0 & Self::new(seat, 0).0 != 0
    }

    /// Whether a piece of `seat` may land here.
    #[inline(always)]
    pub const fn is_empty_or_enemy(self, seat: Seat) -> bool {
        self.0 & (Self::BORDER.0 | Self::new(seat, 0).0) == 0
    }

    #[inline(always)]
    pub const fn is(self, seat: Seat, kind: Kind) -> bool {
        let slots = kind.slots();
        self.0.wrapping_sub(Self::new(seat, slots.start).0) < slots.end - slots.start
    }
}
