//! One side's patterns on one line, found for the whole line at once with bit operations.
//!
//! A **window** is five points in a row that could still become the side's five. A set of windows
//! is a bitboard with the lowest bit of each. An **open** window is six points: both ends are
//! empty, and filling the four between them would threaten a five at each end.

/// The six points of an open window that starts at bit 0.
pub const OPEN_WINDOW: u32 = 0b11_1111;

/// A line's windows, by how many of the side's stones they hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Windows {
    pub ones: u32,
    pub twos: u32,
    pub threes: u32,
    pub fours: u32,
    pub open_twos: u32,
    pub open_threes: u32,
}

impl Windows {
    /// Finds one side's windows in a line. `overline_stones` are the stones that must not be next
    /// to a five: the side's own if an overline does not win, and otherwise none.
    #[inline(always)]
    pub fn new(own: u32, empty: u32, overline_stones: u32) -> Self {
        // Bit `i` of `word >> n` tells about the point `n` after `i`. So each word below has a bit
        // for each point where five points with some property start.
        let free = own | empty;
        let two_free = free & (free >> 1);
        let five_free = two_free & (two_free >> 2) & (free >> 4);
        let would_be_overline = (overline_stones << 1) | (overline_stones >> 5);
        let windows = five_free & !would_be_overline;

        // Two adders count the stones of every window: `odd + 2 * (carry + second_carry)`.
        let (partial, carry) = full_adder(own, own >> 1, own >> 2);
        let (odd, second_carry) = full_adder(partial, own >> 3, own >> 4);
        let none_or_one = windows & !(carry | second_carry);
        let two_or_three = windows & (carry ^ second_carry);
        let four_or_five = windows & carry & second_carry;
        let twos = two_or_three & !odd;
        let threes = two_or_three & odd;

        // An open window is two neighbouring windows, whose outer points are empty.
        let empty_ends = empty & (empty >> 5);
        Self {
            ones: none_or_one & odd,
            twos,
            threes,
            fours: four_or_five & !odd,
            open_twos: twos & (twos >> 1) & empty_ends,
            open_threes: threes & (threes >> 1) & empty_ends,
        }
    }
}

/// The sum and the carry of three bits, for every bit of a word.
#[inline(always)]
fn full_adder(a: u32, b: u32, c: u32) -> (u32, u32) {
    let sum = a ^ b ^ c;
    let carry = (a & b) | (c & (a ^ b));
    (sum, carry)
}

/// All the points that `windows` cover.
#[inline(always)]
pub fn window_points(windows: u32) -> u32 {
    windows | inner_points(windows)
}

/// The four inner points of each of `open_windows`.
#[inline(always)]
pub fn inner_points(open_windows: u32) -> u32 {
    let first_two = (open_windows << 1) | (open_windows << 2);
    first_two | (first_two << 2)
}

/// The windows that hold the point at `bit`.
#[inline(always)]
pub fn windows_containing(bit: u32) -> u32 {
    0b11111 << (bit - 4)
}

/// The open windows that have the point at `bit` between their ends.
#[inline(always)]
pub fn open_windows_containing(bit: u32) -> u32 {
    0b1111 << (bit - 4)
}
