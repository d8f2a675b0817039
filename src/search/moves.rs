//! Move lists that are filled without branches and read best first.

use super::Move;

/// Room past the last move, for writes that are never counted.
const SLACK: usize = 16;

/// Up to 255 moves.
#[derive(Clone)]
pub struct MoveList {
    moves: [Move; 256 + SLACK],
    len: u8,
}

impl Default for MoveList {
    fn default() -> Self {
        Self { moves: [0; 256 + SLACK], len: 0 }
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
    pub fn push_some<const N: usize>(&mut self, moves: [Move; N], count: u8) {
        const { assert!(N <= SLACK) };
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

/// A list that hands out its moves by falling priority. Most nodes want only the first few.
#[derive(Clone)]
pub(super) struct Picker {
    pub list: MoveList,
    /// A priority above the low byte, which holds the move's index, inverted so the earliest wins.
    ranks: [i32; 256],
    left: usize,
}

impl Default for Picker {
    fn default() -> Self {
        Self { list: MoveList::default(), ranks: [0; 256], left: 0 }
    }
}

impl Picker {
    /// Starts handing out the moves in `list`.
    #[inline(always)]
    pub fn rank(&mut self, priority: impl Fn(Move) -> i32) {
        let moves = self.list.as_slice();
        self.left = moves.len();
        for (index, (rank, &mv)) in self.ranks.iter_mut().zip(moves).enumerate() {
            *rank = priority(mv) << 8 | (255 - index as i32);
        }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Option<Move> {
        self.left = self.left.checked_sub(1)?;
        let moves = self.list.as_slice();
        let best = self.ranks[..moves.len()].iter().fold(i32::MIN, |best, &rank| best.max(rank));
        let index = usize::from(!(best as u8));
        self.ranks[index] = i32::MIN;
        Some(self.list.moves[index])
    }
}
