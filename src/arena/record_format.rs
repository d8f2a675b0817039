//! Picks the writer for a game's [`RecordFormat`].

use super::export::GameToWrite;
use super::{pgn, sgf};
use crate::error::Result;
use crate::game_api::{RecordFormat, Referee};

impl RecordFormat {
    /// The extension of a file of such games.
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::GomokuSgf { .. } | Self::GoSgf { .. } => "sgf",
            _ => "pgn",
        }
    }

    /// Appends a game to `out`.
    pub(crate) fn write(
        self,
        referee: &dyn Referee,
        game: &GameToWrite,
        out: &mut String,
    ) -> Result<()> {
        match self {
            Self::GomokuSgf { size, rule } => sgf::write_gomoku(referee, size, rule, game, out),
            Self::GoSgf { size, half_points_of_komi } => {
                sgf::write_go(referee, size, half_points_of_komi, game, out)
            }
            _ => pgn::write(referee, self, game, out),
        }
    }
}
