//! The records of games and pairs. They are written to the journal, so their fields are a stored
//! format.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::{SeqAccessDeserializer, StrDeserializer};
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::move_data::{MoveData, MoveLog};
use super::{SearchLog, Termination};
use crate::clock::{Overruns, TimeUsed};
use crate::game_api::Seat;
use crate::game_api::outside::Restart;
use crate::spec::RunSpec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Winner {
    First,
    Second,
    Draw,
}

impl From<Option<Seat>> for Winner {
    fn from(winner: Option<Seat>) -> Self {
        match winner {
            Some(Seat::First) => Self::First,
            Some(Seat::Second) => Self::Second,
            None => Self::Draw,
        }
    }
}

impl Winner {
    pub fn as_pgn(self) -> &'static str {
        match self {
            Self::First => "1-0",
            Self::Second => "0-1",
            Self::Draw => "1/2-1/2",
        }
    }

    /// The half points of the player in `seat`: 2 for a win, 1 for a draw and 0 for a loss.
    pub fn half_points(self, seat: usize) -> usize {
        let by_seat = match self {
            Self::First => [2, 0],
            Self::Second => [0, 2],
            Self::Draw => return 1,
        };
        by_seat[seat]
    }
}

/// The points of each seat. A win, a draw and a loss are 1, a half and 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scores(pub Vec<f64>);

/// Format 1 stored only the winner. An untagged enum could read both forms, but slowly.
impl<'de> Deserialize<'de> for Scores {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct ListOrWinner;

        impl<'de> Visitor<'de> for ListOrWinner {
            type Value = Scores;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("scores or a winner")
            }

            fn visit_str<E: de::Error>(self, winner: &str) -> Result<Scores, E> {
                Winner::deserialize(StrDeserializer::new(winner)).map(Scores::from)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, scores: A) -> Result<Scores, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(scores)).map(Scores)
            }
        }
        from.deserialize_any(ListOrWinner)
    }
}

impl From<Winner> for Scores {
    fn from(winner: Winner) -> Self {
        Self([0, 1].map(|seat| winner.half_points(seat) as f64 / 2.0).into())
    }
}

/// Each seat's mean time for a move in milliseconds, as a driver reported it. It is ignored when
/// games are compared.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SeatTimes(pub Vec<Option<f64>>);

impl SeatTimes {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl PartialEq for SeatTimes {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The record of one game. Lists are by seat, and arrays of two are for refereed games. What a driver
/// does not report is `None` or empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameRecord {
    #[serde(alias = "winner")]
    pub scores: Scores,
    pub termination: Termination,
    /// Whether the loser forfeited the game.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forfeit: bool,
    /// Whether the candidate of a check forfeited by a fault, and did so again when the game was
    /// replayed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fault_recurred: bool,
    /// How often each engine crashed or hung, and was restarted, before the game was played out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub restarts: [u32; 2],
    /// How often the driver or the outside referee failed and was restarted for this game.
    #[serde(default, skip_serializing_if = "is_default")]
    pub driver_restarts: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub overruns: [Overruns; 2],
    #[serde(default, skip_serializing_if = "is_default")]
    pub time_used: [TimeUsed; 2],
    /// Under adjudication by score, whether the seat moved and never reported a score.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unscored: [bool; 2],
    /// Whether both sides' scores were low enough to resign at the same time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub both_lost: bool,
    /// In Go, the stones that were taken off before the count.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dead_stones: Vec<String>,
    /// The first seat's lead by each engine's own count, where that differs from ours.
    #[serde(default, skip_serializing_if = "is_default")]
    pub disputed_margins: [Option<f64>; 2],
    /// Under an outside referee, the seat that made each move, as a digit.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub movers: String,
    #[serde(default, skip_serializing_if = "SeatTimes::is_empty")]
    pub time_per_move_ms: SeatTimes,
    pub plies: Option<u32>,
    pub nodes_used: Vec<Option<u64>>,
    pub depths: [Depths; 2],
    /// The moves from the opening on, with spaces between.
    pub moves: String,
    #[serde(default, skip_serializing_if = "MoveLog::is_empty")]
    pub move_data: MoveLog,
    #[serde(skip)]
    pub transcript: Transcript,
    /// All that each engine printed in its searches, if the run was asked to keep that.
    #[serde(skip)]
    pub searches: Option<Box<[SearchLog; 2]>>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl GameRecord {
    /// A record that holds only the winner.
    pub fn new(winner: Winner) -> Self {
        Self { nodes_used: vec![None; 2], ..Self::with_scores(winner.into()) }
    }

    /// A record that holds only the scores. The caller must set `nodes_used`, with an item for each
    /// seat.
    pub(super) fn with_scores(scores: Scores) -> Self {
        Self {
            scores,
            time_per_move_ms: SeatTimes::default(),
            termination: Termination::Rules(String::new()),
            forfeit: false,
            fault_recurred: false,
            restarts: [0; 2],
            driver_restarts: 0,
            overruns: Default::default(),
            time_used: Default::default(),
            unscored: [false; 2],
            both_lost: false,
            dead_stones: Vec::new(),
            disputed_margins: [None; 2],
            movers: String::new(),
            plies: None,
            nodes_used: Vec::new(),
            depths: Default::default(),
            moves: String::new(),
            move_data: MoveLog::default(),
            transcript: Transcript::default(),
            searches: None,
        }
    }

    /// Which of two seats has the higher score. With another number of seats it is `Draw`.
    pub fn winner(&self) -> Winner {
        match self.scores.0[..] {
            [first, second] if first > second => Winner::First,
            [first, second] if first < second => Winner::Second,
            _ => Winner::Draw,
        }
    }

    /// How the game ended, such as `White mates`, given the names of the seats.
    pub fn ending_in_words(&self, [first, second]: [&str; 2]) -> String {
        let winner_and_loser = match self.winner() {
            Winner::First => Some([first, second]),
            Winner::Second => Some([second, first]),
            Winner::Draw => None,
        };
        self.termination.in_words(winner_and_loser)
    }

    /// Who forfeited the game and how, such as `new crashed`, given the players' `names` by seat.
    /// `None` if nobody did.
    pub fn forfeit_in_words(&self, names: &[&str]) -> Option<String> {
        let seat = (0..2).find(|&seat| self.is_forfeited_by(seat))?;
        Some(format!("{} {}", names.get(seat)?, self.termination.misdeed()))
    }

    /// Adds what the player in `seat` reported of its move.
    pub fn add_move_data(&mut self, seat: Seat, data: &MoveData) {
        self.move_data.push(data);
        if let Some(nodes) = data.nodes {
            let total = self.nodes_used[seat.index()].get_or_insert(0);
            *total = total.saturating_add(nodes);
        }
        if let Some(ms) = data.time_ms {
            self.time_used[seat.index()].add(TimeUsed { moves: 1, ms });
        }
        if let Some(depth) = data.depth {
            *self.depths[seat.index()].entry(depth).or_default() += 1;
        }
    }

    /// Adds the restarts of the driver or the outside referee.
    pub fn add_restarts(&mut self, restarts: Vec<Restart>) {
        self.driver_restarts += restarts.len() as u32;
        for (heading, traffic) in &restarts {
            self.transcript.add(heading, traffic);
        }
    }

    /// Whether a stored record is of a game with this number of seats.
    pub fn has_seats(&self, seats: usize) -> bool {
        self.scores.0.len() == seats && self.nodes_used.len() == seats
    }

    pub fn is_forfeited_by(&self, seat: usize) -> bool {
        self.forfeit && self.winner().half_points(seat) == 0
    }

    /// Whether the player in `seat` forfeited by a fault in its program. Running out of time is not
    /// one, since a busy machine can cause it.
    pub fn has_fault_of(&self, seat: usize) -> bool {
        self.is_forfeited_by(seat) && self.termination != Termination::TimeForfeit
    }

    /// Whether a program forfeited the game or was restarted during it. If so, it has a transcript.
    pub fn has_failure(&self) -> bool {
        self.forfeit || self.restarts != [0; 2] || self.driver_restarts > 0
    }
}

/// How many searches finished each depth.
pub type Depths = BTreeMap<u32, u32>;

/// The input and output of the programs that failed in a game. It is written to a separate file,
/// and is ignored when games are compared.
#[derive(Clone, Debug, Default, Eq)]
pub struct Transcript(pub Option<String>);

impl Transcript {
    /// The line that follows the heading of each failure.
    pub const LEGEND: &str =
        "Below, $ marks its command line, > what was sent to it, < its stdout, and ! its stderr.";

    /// Adds the `traffic` of one failure, under a `heading` that says what happened.
    pub fn add(&mut self, heading: &str, traffic: &str) {
        let text = self.0.get_or_insert_default();
        let gap = if text.is_empty() { "" } else { "\n" };
        *text += &format!("{gap}{heading}\n{}\n\n{traffic}", Self::LEGEND);
    }

    /// Adds the failures of a `later` transcript.
    pub fn append(&mut self, later: Self) {
        let Some(later) = later.0 else { return };
        match &mut self.0 {
            Some(text) => text.extend(["\n", &later]),
            None => self.0 = Some(later),
        }
    }
}

impl PartialEq for Transcript {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The games of one opening: two, or one in self-play, or as many as the run's `Seating` has in a
/// round. With two seats, player `a` of the pairing has seat `n` in game `n`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PairRecord {
    /// Counted from 0.
    pub pairing: usize,
    /// Counted from 0 within the pairing.
    pub pair: u64,
    pub seed: u64,
    pub opening: String,
    pub games: Vec<GameRecord>,
}

impl RunSpec {
    /// Whether replaying a stored pair must give the same games. A pair with a forfeit is exempt,
    /// because the failure may not happen again.
    pub(crate) fn should_replay(&self, record: &PairRecord) -> bool {
        !record.has_forfeit() && self.is_replayable(record.pairing)
    }
}

impl PairRecord {
    /// The name of the file in `forfeits/` that has the transcript of a game. The games of a pair are
    /// lettered, as far as the alphabet goes.
    pub fn transcript_name((pairing, pair): (usize, u64), game: usize) -> String {
        let game = match ('a'..='z').nth(game) {
            Some(letter) => letter.to_string(),
            None => format!("-game-{}", game + 1),
        };
        format!("pairing-{}-pair-{}{game}.log", pairing + 1, pair + 1)
    }

    /// The pairing and the index, which together identify the pair within its run.
    pub fn key(&self) -> (usize, u64) {
        (self.pairing, self.pair)
    }

    /// Whether the games have their moves, which a driver may leave out.
    pub fn has_moves(&self) -> bool {
        self.games.iter().all(|game| !game.moves.is_empty() || game.plies == Some(0))
    }

    /// Whether the games have the same moves and result, although the players swapped seats.
    pub fn is_mirrored(&self) -> bool {
        let is_same =
            |two: &[GameRecord]| two[0].moves == two[1].moves && two[0].scores == two[1].scores;
        self.games.len() > 1 && self.has_moves() && self.games.windows(2).all(is_same)
    }

    pub fn has_failure(&self) -> bool {
        self.games.iter().any(GameRecord::has_failure)
    }

    pub fn has_forfeit(&self) -> bool {
        self.games.iter().any(|game| game.forfeit)
    }
}
