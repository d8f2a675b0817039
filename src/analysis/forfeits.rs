//! Who forfeited games, and in what way.

use crate::arena::{PairRecord, Termination};
use crate::text::number::counted;

/// The games that one player of a pairing forfeited in one way.
#[derive(Clone, Debug)]
pub struct Forfeits {
    /// 0 for player `a`, and 1 for player `b`.
    side: usize,
    termination: Termination,
    games: u64,
    /// The first game's row in `games.csv`. A tally counts it from the start of its own pairing.
    pub first_game: u64,
    /// How many plies the first game lasted.
    pub plies: u32,
    /// The path of the first game's transcript within the run folder.
    pub transcript: String,
}

impl Forfeits {
    /// Adds the forfeits of a pair to those of its pairing so far.
    pub fn count(all: &mut Vec<Self>, record: &PairRecord) {
        for (index, game) in record.games.iter().enumerate() {
            // Only a refereed game can be forfeited. It has two seats, which the players swap.
            let Some(seat) = (0..2).find(|&seat| game.is_forfeited_by(seat)) else { continue };
            let side = (seat + index) % 2;

            let is_alike =
                |known: &&mut Self| known.side == side && known.termination == game.termination;
            if let Some(known) = all.iter_mut().find(is_alike) {
                known.games += 1;
                continue;
            }
            all.push(Self {
                side,
                termination: game.termination.clone(),
                games: 1,
                first_game: record.pair * record.games.len() as u64 + index as u64 + 1,
                plies: game.plies.unwrap_or(0),
                transcript: format!(
                    "forfeits/{}",
                    PairRecord::transcript_name(record.key(), index)
                ),
            });
        }
    }

    /// A sentence on who did what, given the `names` of players `a` and `b`.
    pub fn describe(&self, names: [&str; 2]) -> String {
        let player = names[self.side];
        let opponent = names[1 - self.side];
        let misdeed = self.termination.misdeed();
        let game = self.first_game;
        match self.games {
            1 => format!("`{player}` {misdeed} in game {game}, against `{opponent}`."),
            games => format!(
                "`{player}` {misdeed} in {} against `{opponent}`, first in game {game}.",
                counted(games, "game"),
            ),
        }
    }
}
