//! The ways in which a game ends.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

/// How a game ended. It is stored, and shown in `games.csv`, as its name.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub enum Termination {
    /// An ending that the game's rules or a driver name, such as `checkmate`. A driver may leave the
    /// name empty.
    Rules(String),
    Resignation,
    /// An engine played a move that the rules punish with a loss, as renju does.
    Foul,
    /// An engine gave no move, because its own rules had drawn the game.
    EngineDraw,
    /// An engine with `trust` claimed the result.
    TrustedClaim,
    /// An engine ran out of time, and its opponent could not have won.
    TimeoutDraw,
    AdjudicatedResign,
    AdjudicatedDraw,
    Tablebase,
    MoveCap,
    // An engine's forfeits.
    TimeForfeit,
    Crash,
    Hang,
    EndlessOutput,
    Refusal,
    IllegalMove,
    NullMove,
}

use Termination::*;

impl Termination {
    pub fn as_str(&self) -> &str {
        match self {
            Rules(name) => name,
            Resignation => "resignation",
            Foul => "foul",
            EngineDraw => "engine-draw",
            TrustedClaim => "trusted-claim",
            TimeoutDraw => "timeout-vs-insufficient-material",
            AdjudicatedResign => "adjudicated-resign",
            AdjudicatedDraw => "adjudicated-draw",
            Tablebase => "adjudicated-tablebase",
            MoveCap => "adjudicated-move-cap",
            TimeForfeit => "time-forfeit",
            Crash => "crash",
            Hang => "hang",
            EndlessOutput => "endless-output",
            Refusal => "refusal",
            IllegalMove => "illegal-move",
            NullMove => "null-move",
        }
    }

    /// The ending as fastchess words it. `sides` are the names of the winner and the loser, or `None`
    /// for a draw.
    pub fn in_words(&self, sides: Option<[&str; 2]>) -> String {
        match sides {
            Some([winner, loser]) => self.win_in_words(winner, loser),
            None => self.draw_in_words(),
        }
    }

    fn draw_in_words(&self) -> String {
        let reason = match self {
            AdjudicatedDraw | MoveCap => "adjudication",
            Tablebase => "adjudication: SyzygyTB",
            EngineDraw => "the engine's own rules",
            Rules(name) if name == "repetition" => "3-fold repetition",
            Rules(name) if name == "fifty-moves" => "fifty moves rule",
            Rules(name) if name == "insufficient-material" => "insufficient mating material",
            _ => &self.name_with_spaces(),
        };
        format!("Draw by {reason}")
    }

    fn win_in_words(&self, winner: &str, loser: &str) -> String {
        match self {
            Rules(name) if name == "checkmate" => format!("{winner} mates"),
            AdjudicatedResign => format!("{winner} wins by adjudication"),
            Tablebase => format!("{winner} wins by adjudication: SyzygyTB"),
            Resignation => format!("{loser} resigns"),
            TimeForfeit => format!("{loser} loses on time"),
            Crash => format!("{loser} disconnects"),
            Hang | EndlessOutput => format!("{loser}'s connection stalls"),
            IllegalMove | NullMove | Refusal => format!("{loser} makes an illegal move"),
            _ => format!("{winner} wins by {}", self.name_with_spaces()),
        }
    }

    fn name_with_spaces(&self) -> String {
        self.as_str().replace('-', " ")
    }

    /// What a player did to forfeit in this way, as words that follow its name, such as `crashed`.
    pub fn misdeed(&self) -> &'static str {
        match self {
            TimeForfeit => "ran out of time",
            Crash => "crashed",
            Hang => "hung",
            EndlessOutput => "hung while printing without end",
            Refusal => "refused a legal move or made a false claim",
            IllegalMove => "played an illegal move",
            NullMove => "gave no move",
            _ => "forfeited",
        }
    }

    /// Whether it is a forfeit that the machine may have caused, so that it need not recur.
    pub fn may_be_transient(&self) -> bool {
        matches!(self, Crash | Hang | EndlessOutput)
    }
}

impl From<String> for Termination {
    fn from(name: String) -> Self {
        let by_engine = [Resignation, Foul, EngineDraw, TrustedClaim, TimeoutDraw];
        let adjudicated = [AdjudicatedResign, AdjudicatedDraw, Tablebase, MoveCap];
        let forfeits = [TimeForfeit, Crash, Hang, EndlessOutput, Refusal, IllegalMove, NullMove];
        let mut named = by_engine.into_iter().chain(adjudicated).chain(forfeits);
        named.find(|known| known.as_str() == name).unwrap_or(Rules(name))
    }
}

impl fmt::Display for Termination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Termination {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.as_str())
    }
}
