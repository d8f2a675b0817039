//! The two match runners that rungs stands in for.

use crate::spec::Conventions;

/// The release of fastchess that rungs follows, as that release prints it. OpenBench reads the first
/// number of the line.
const FASTCHESS_VERSION: &str = "fastchess alpha 1.8.2 20260729-74deac2";
const CUTECHESS_VERSION: &str = "cutechess-cli 1.5.1";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Fastchess,
    Cutechess,
}

impl Tool {
    pub const ALL: [Self; 2] = [Self::Fastchess, Self::Cutechess];

    /// The name of the tool's program.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fastchess => "fastchess",
            Self::Cutechess => "cutechess-cli",
        }
    }

    /// The names that the tool's program has had.
    pub fn all_names(self) -> &'static [&'static str] {
        match self {
            Self::Fastchess => &["fastchess", "fast-chess"],
            Self::Cutechess => &["cutechess-cli"],
        }
    }

    /// The answer to `--version`.
    pub fn version(self) -> String {
        let followed = match self {
            Self::Fastchess => FASTCHESS_VERSION,
            Self::Cutechess => CUTECHESS_VERSION,
        };
        format!("rungs, standing in for {followed}\nrungs {}", env!("CARGO_PKG_VERSION"))
    }

    /// The rules in which the tool differs from rungs.
    pub fn conventions(self) -> Conventions {
        let of_both = Conventions {
            starts_with_increment: true,
            counts_whole_milliseconds: true,
            takes_first_answer: true,
            forfeits_when_unready: true,
            leaves_options_alone: true,
            sends_fractions: true,
            movenumber_counts_opening: true,
            resigns_only_on_own_move: true,
            ..Conventions::default()
        };
        match self {
            Self::Fastchess => Conventions {
                clock_ignores_opening: true,
                takes_bound_as_score: true,
                requires_exact_notation: true,
                omits_banned_moves: true,
                forfeits_unfinished_games: true,
                movenumber_counts_fen: true,
                twosided_ignores_sign: true,
                ..of_both
            },
            Self::Cutechess => {
                Conventions { takes_last_score: true, max_moves_counts_opening: true, ..of_both }
            }
        }
    }
}
