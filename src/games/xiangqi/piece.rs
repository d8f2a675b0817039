//! Pieces, packed so that the board's inner loops test them with one mask.

use std::ops::Range;

use crate::game_api::Seat;

/// How many pieces a side starts with. Each keeps one slot of the piece list for the whole game.
pub const SLOTS: usize = 16;

/// A set of one side's pieces, with a bit for each slot.
pub type SlotSet = u16;

pub const ALL_SLOTS: SlotSet = SlotSet::MAX;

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

    /// The slots that a side's pieces of this kind have.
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
        match self {
            Self::Chariot => "chariot",
            Self::Cannon => "cannon",
            Self::Horse => "horse",
            Self::Elephant => "elephant",
            Self::Advisor => "advisor",
            Self::General => "general",
            Self::Soldier => "soldier",
        }
    }

    /// The kind's letter in a FEN, in lower case.
    pub const fn letter(self) -> char {
        match self {
            Self::Chariot => 'r',
            Self::Cannon => 'c',
            Self::Horse => 'n',
            Self::Elephant => 'b',
            Self::Advisor => 'a',
            Self::General => 'k',
            Self::Soldier => 'p',
        }
    }

    /// Whether a piece of this kind can cross the river, and so give check.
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
    match seat {
        Seat::First => "Red",
        Seat::Second => "Black",
    }
}

/// 1 for Red and -1 for Black. It turns a score for Red into a score for `seat`, and back.
#[inline(always)]
pub const fn sign(seat: Seat) -> i32 {
    1 - 2 * seat.index() as i32
}

/// What a point of the mailbox holds: nothing, the border round the board, or one of the 32 pieces.
///
/// A piece is its side's bit, 16 for Red or 32 for Black, plus its slot. So it keeps its identity
/// as it moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece(u8);

const KIND_OF_SLOT: [Kind; SLOTS] = {
    let mut kinds = [Kind::Soldier; SLOTS];
    let mut index = 0;
    while index < Kind::ALL.len() {
        let kind = Kind::ALL[index];
        let mut slot = kind.slots().start;
        while slot < kind.slots().end {
            kinds[slot as usize] = kind;
            slot += 1;
        }
        index += 1;
    }
    kinds
};

/// The [`Kind::class`] of each piece, by [`Piece::index`].
const CLASS_OF_PIECE: [u8; 64] = {
    let mut classes = [0; 64];
    let mut slot = 0;
    while slot < SLOTS as u8 {
        let kind = KIND_OF_SLOT[slot as usize];
        classes[Piece::new(Seat::First, slot).index()] = kind.class(Seat::First) as u8;
        classes[Piece::new(Seat::Second, slot).index()] = kind.class(Seat::Second) as u8;
        slot += 1;
    }
    classes
};

impl Piece {
    pub const NONE: Self = Self(0);
    pub const BORDER: Self = Self(64);

    #[inline(always)]
    pub const fn new(seat: Seat, slot: u8) -> Self {
        Self(Self::side_bit(seat) | slot)
    }

    #[inline(always)]
    const fn side_bit(seat: Seat) -> u8 {
        16 + 16 * seat as u8
    }

    /// A number under 64 that no other piece has.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize % 64
    }

    #[inline(always)]
    pub const fn slot(self) -> usize {
        self.0 as usize % SLOTS
    }

    #[inline(always)]
    pub const fn kind(self) -> Kind {
        KIND_OF_SLOT[self.slot()]
    }

    /// The piece's [`Kind::class`], or 0 for no piece.
    #[inline(always)]
    pub const fn class(self) -> usize {
        // The remainder changes nothing, and spares callers a bounds check.
        CLASS_OF_PIECE[self.index()] as usize % CLASSES
    }

    pub const fn seat(self) -> Seat {
        if self.belongs_to(Seat::First) { Seat::First } else { Seat::Second }
    }

    /// The piece's letter in a FEN, a capital for Red, or `None` for no piece.
    pub fn letter(self) -> Option<char> {
        if self == Self::NONE {
            return None;
        }
        let letter = self.kind().letter();
        Some(if self.belongs_to(Seat::First) { letter.to_ascii_uppercase() } else { letter })
    }

    #[inline(always)]
    pub const fn belongs_to(self, seat: Seat) -> bool {
        self.0 & Self::side_bit(seat) != 0
    }

    /// Whether this is a piece of the opponent of `seat`.
    #[inline(always)]
    pub const fn is_enemy_of(self, seat: Seat) -> bool {
        const BOTH_SIDES: u8 = Piece::side_bit(Seat::First) | Piece::side_bit(Seat::Second);
        self.0 & (BOTH_SIDES ^ Self::side_bit(seat)) != 0
    }

    /// Whether a piece of `seat` may land on a point that holds this.
    #[inline(always)]
    pub const fn is_empty_or_enemy(self, seat: Seat) -> bool {
        self.0 & (Self::BORDER.0 | Self::side_bit(seat)) == 0
    }

    /// Whether this is a piece of `seat` and of `kind`.
    #[inline(always)]
    pub const fn is(self, seat: Seat, kind: Kind) -> bool {
        // Such pieces have consecutive numbers. Any lower number wraps round to a high one.
        let slots = kind.slots();
        let first = Self::new(seat, slots.start);
        self.0.wrapping_sub(first.0) < slots.end - slots.start
    }
}
