//! Move lists that are filled without branches and read best first.

use super::Move;

/// Spare entries at the end of a list, so that a push can write more moves than it keeps.
const PADDING: usize = 16;

/// Up to 255 moves.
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
        let at = usize::from(self.len);
        self.moves[at..at + N].copy_from_slice(&moves);
        self.len += count;
    }

    /// Keeps the moves that `keep` accepts, in order.
    #[inline(always)]
    pub fn retain(&mut self, keep: impl FnMut(Move) -> bool) {
        self.retain_from(0, keep);
    }

    /// As [`MoveList::retain`], but the moves before `start` all stay.
    #[inline(always)]
    pub fn retain_from(&mut self, start: u8, mut keep: impl FnMut(Move) -> bool) {
        for at in start..std::mem::replace(&mut self.len, start) {
            let mv = self.moves[usize::from(at)];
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
    remaining: usize,
}

impl Default for MovePicker {
    fn default() -> Self {
        Self { list: MoveList::default(), sort_keys: [0; 256], remaining: 0 }
    }
}

impl MovePicker {
    /// Gives each move in `list` its priority. Call this before `next`.
    #[inline(always)]
    pub fn score_moves(&mut self, priority: impl Fn(Move) -> i32) {
        let moves = self.list.as_slice();
        self.remaining = moves.len();
        for (index, (sort_key, &mv)) in self.sort_keys.iter_mut().zip(moves).enumerate() {
            *sort_key = priority(mv) << 8 | (255 - index as i32);
        }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Option<Move> {
        self.remaining = self.remaining.checked_sub(1)?;
        let moves = self.list.as_slice();
        let best = self.sort_keys[..moves.len()]
            .iter()
            .fold(i32::MIN, |best, &sort_key| best.max(sort_key));
        let index = usize::from(!(best as u8));
        self.sort_keys[index] = i32::MIN;
        Some(self.list.moves[index])
    }
}
