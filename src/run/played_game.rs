//! A game as a library user sees it.

use crate::arena::{GameRecord, MoveData, PairRecord};
use crate::spec::RunSpec;

/// One game of a run. Arrays are by seat. If the game has other than two seats, they are for the
/// pairing's `a` and `b` instead, and `seats` has the rest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayedGame {
    /// The index of its pairing in [`Summary::pairings`](crate::Summary::pairings).
    pub pairing: usize,
    /// The index of its pair within that pairing, from 0.
    pub pair: u64,
    /// The players' names.
    pub players: [String; 2],
    /// The seed of its pair.
    pub seed: u64,
    /// The position that it started from. A driver's games have none.
    pub opening: String,
    /// The points: 1 for a win, a half for a draw and 0 for a loss, unless a driver gives its own. Those
    /// of `a` and `b` are the means of their seats.
    pub scores: [f64; 2],
    /// Each seat's player and points.
    pub seats: Vec<(String, f64)>,
    /// How it ended, such as `checkmate` or `time-forfeit`.
    pub termination: String,
    /// Whether the loser's fault ended it.
    pub forfeit: bool,
    /// The moves from the opening on.
    pub moves: Vec<String>,
    /// What the mover reported of each move. The list is empty for a driver's game, and for one that
    /// was stored in format 1.
    pub move_data: Vec<MoveData>,
}

/// A game's record, with its place in a run.
pub(crate) struct GameOfPair<'a> {
    pub spec: &'a RunSpec,
    /// The pairing, and the pair's index in it.
    pub key: (usize, u64),
    /// 0 for the first game of the pair and 1 for the second.
    pub game: usize,
    pub seed: u64,
    pub opening: &'a str,
    pub record: &'a GameRecord,
}

impl<'a> GameOfPair<'a> {
    pub fn new(spec: &'a RunSpec, pair: &'a PairRecord, game: usize) -> Self {
        Self {
            spec,
            key: pair.key(),
            game,
            seed: pair.seed,
            opening: &pair.opening,
            record: &pair.games[game],
        }
    }

    /// The mean points of the seats of one side: 0 for the pairing's `a`, and 1 for its `b`.
    fn mean_points(&self, side: usize) -> f64 {
        let seating = self.spec.seating();
        let points = &self.record.scores.0;
        let seats = (0..points.len()).filter(|&seat| seating.side(self.game, seat) == side);
        let own_points: Vec<f64> = seats.map(|seat| points[seat]).collect();
        own_points.iter().sum::<f64>() / own_points.len().max(1) as f64
    }
}

impl From<GameOfPair<'_>> for PlayedGame {
    fn from(source: GameOfPair) -> Self {
        let GameOfPair { spec, key: (pairing, pair), game, seed, opening, record } = source;
        let points = &record.scores.0;
        let scores = match points[..] {
            [first, second] => [first, second],
            _ => [source.mean_points(0), source.mean_points(1)],
        };
        let names = spec.seated_names(pairing, game).into_iter().map(String::from);
        Self {
            pairing,
            pair,
            players: spec.players_in(pairing, game).map(|player| spec.players[player].name.clone()),
            seed,
            opening: opening.to_owned(),
            scores,
            seats: names.zip(points.iter().copied()).collect(),
            termination: record.termination.to_string(),
            forfeit: record.forfeit,
            moves: record.moves.split_whitespace().map(String::from).collect(),
            move_data: record.move_data.iter().collect(),
        }
    }
}
