//! The two variants of chess, which differ in their start and in castling.

use crate::error::{Error, Result};

/// Which chess is played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Variant {
    /// The usual game.
    #[default]
    Standard,
    /// The back rank is shuffled, and the king castles from wherever it starts.
    Chess960,
}

impl Variant {
    /// Refuses a PGN game that this variant cannot play. `name` is its `Variant` tag, in lower case
    /// and without spaces or punctuation.
    pub(super) fn check_pgn_tag(self, name: &str) -> Result<()> {
        match name {
            "" | "standard" | "normal" | "chess" | "fromposition" => Ok(()),
            "960" | "chess960" | "fischerandom" | "fischerrandom" | "frc" => match self {
                Self::Chess960 => Ok(()),
                Self::Standard => {
                    Err(Error::input("this game is chess 960, but the rules are standard")
                        .help("set `variant = \"960\"` in the rules, or remove the game"))
                }
            },
            _ => Err(Error::input("this game is not standard chess or 960").help("remove it")),
        }
    }
}
