//! The values that a Syzygy table of wins, draws and losses holds.

/// The value of a position for the side to move.
#[allow(dead_code, reason = "no value is made on a processor that cannot read tables")]
pub enum Wdl {
    Loss,
    /// A loss that the fifty-move rule turns into a draw.
    BlessedLoss,
    Draw,
    /// A win that the fifty-move rule turns into a draw.
    CursedWin,
    Win,
}
