//! Move lists that are filled without branches and read best first.

/// A move in 16 bits. Each game has its own encoding, but [`NO_MOVE`] is reserved.
pub type Move = u16;

/// No move at all.
pub const NO_MOVE: Move = Move::MAX;

/// Spare entries at the end of a list, so that a push can write more moves than it keeps.
const PADDING: usize = 16;

/// Up to 255 moves. The length is a byte, so that it indexes the array without a bounds check.
#[derive(Clone)]
pub struct MoveList {
    moves: [Move; 256 + PADDING],
    len: u8,
}

impl Default for MoveList {
    fn default() -> Self {
        Self { moves: [0; 256 + PADDING], len: 0 }
    }
}

impl MoveList {
    /// Appends `mv` if `wanted`. An unpredictable branch would cost more than the wasted write.
    #[inline(always)]
    pub fn push_if(&mut self, mv: Move, wanted: bool) {
        self.moves[usize::from(self.len)] = mv;
        self.len += u8::from(wanted);
    }

    /// Appends the first `count` of `moves`.
    #[inline(always)]
    pub fn push_first<const N: usize>(&mut self, moves: [Move; N], count: u8) {
        const { assert!(N <= PADDING) };
        let end = usize::from(self.len);
        self.moves[end..end + N].copy_from_slice(&moves);
        self.len += count;
    }

    /// Keeps the moves that `keep` accepts, in order.
    #[inline(always)]
    pub fn retain(&mut self, keep: impl FnMut(Move) -> bool) {
        self.retain_from(0, keep);
    }

    /// Keeps the moves before index `start`, and those of the rest that `keep` accepts, in order.
    #[inline(always)]
    pub fn retain_from(&mut self, start: u8, mut keep: impl FnMut(Move) -> bool) {
        let end = self.len;
        self.len = start;
        for index in start..end {
            let mv = self.moves[usize::from(index)];
            self.push_if(mv, keep(mv));
        }
    }

    #[inline(always)]
    pub fn len(&self) -> u8 {
        self.len
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[Move] {
        &self.moves[..usize::from(self.len)]
    }
}

/// Yields a list's moves from the highest priority down. It picks them one at a time instead of
/// sorting, because most nodes need only the first few.
#[derive(Clone)]
pub(super) struct MovePicker {
    pub list: MoveList,
    /// `priority << 8 | (255 - index)` for each move, so that the earlier move wins a tie.
    sort_keys: [i32; 256],
    /// How many moves have not been picked yet.
    remaining: usize,
}

impl Default for MovePicker {
    fn default() -> Self {
        Self { list: MoveList::default(), sort_keys: [0; 256], remaining: 0 }
    }
}

impl MovePicker {
    /// The sort key of a move that has been picked already.
    const PICKED: i32 = i32::MIN;

    /// Gives each move in `list` its priority. Call this before `next`.
    #[inline(always)]
    pub fn score_moves(&mut self, priority: impl Fn(Move) -> i32) {
        let moves = self.list.as_slice();
        self.remaining = moves.len();
        for (index, (sort_key, &mv)) in self.sort_keys.iter_mut().zip(moves).enumerate() {
            *sort_key = (priority(mv) << 8) | (255 - index as i32);
        }
    }

    /// The move of the highest priority that has not been picked yet.
    #[inline(always)]
    pub fn next(&mut self) -> Option<Move> {
        self.remaining = self.remaining.checked_sub(1)?;

        let mut best_key = Self::PICKED;
        for &sort_key in &self.sort_keys[..usize::from(self.list.len)] {
            best_key = best_key.max(sort_key);
        }
        let index = usize::from(255 - best_key as u8);
        self.sort_keys[index] = Self::PICKED;
        Some(self.list.moves[index])
    }
}
