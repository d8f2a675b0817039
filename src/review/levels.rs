//! The run's own players, started again so that they can be asked about positions of our choice.

use std::collections::BTreeMap;

use super::estimates;
use super::parallel::map_in_parallel;
use super::position::Position;
use crate::arena::{Processes, RefereedGames};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::report::review::{OPENING_PLIES, Openings};
use crate::seed::{Purpose, derive};
use crate::spec::{Inputs, RunSpec};

pub struct Levels<'a> {
    spec: &'a RunSpec,
    games: RefereedGames,
    cancel: Cancellation,
}

impl<'a> Levels<'a> {
    /// Fails if a player is missing, or is no longer the one that played the run.
    pub fn start(spec: &'a RunSpec, cancel: Cancellation) -> Result<Self> {
        let inputs = Inputs::default();
        if let Some((name, _)) = spec.changed_files(&spec.sources.folder, &inputs)?.pop_first() {
            return Err(Error::input(format!("`{name}` has changed since the run was played"))
                .help("restore it, or run the ladder again and review that run"));
        }
        let games = RefereedGames::new(spec, &Processes::default().obeying(&cancel))?;
        Ok(Self { spec, games, cancel })
    }

    /// The move of `player` in `position`, or `None` if it resigns or the game is over.
    pub fn choose(&self, player: usize, position: &Position) -> Result<Option<String>> {
        let played = position.ask(&self.games, player, None, &self.cancel);
        let played = played.map_err(|error| error.about(&self.spec.players[player].name))?;
        Ok(played.map(|played| played.mv))
    }

    /// Has `player` begin `games` games against itself, from where a person's game starts. A run's
    /// own games cannot show this, since they start after an opening that is dealt to the players.
    pub fn openings(
        &self,
        player: usize,
        games: usize,
        seed: u64,
        on_game: &(dyn Fn() + Sync),
    ) -> Result<Openings> {
        // All the games have one start, so that a deal of cards adds no variety of its own.
        let start = self.games.referee().start_for_people(seed);
        let seed_of = |game: u64| derive(seed, Purpose::Pair, game);
        let seeds: Vec<u64> = (0..games as u64).map(seed_of).collect();
        let ends = map_in_parallel(&seeds, |&seed| {
            let end = self.play_opening(player, Position::new(&start, seed))?;
            on_game();
            Ok(end)
        })?;

        let mut counts = BTreeMap::<String, u64>::new();
        for end in ends {
            *counts.entry(end.moves).or_default() += 1;
        }
        let commonest = counts.iter().max_by_key(|(_, count)| **count);
        let (moves, commonest_games) = commonest.map_or(("", 0), |(moves, &count)| (moves, count));
        Ok(Openings {
            games: games as u64,
            distinct: counts.len() as u64,
            same_opening_rate: estimates::chance_of_match(counts.values().copied()),
            commonest: self.printed_moves(&start, moves)?,
            commonest_games,
        })
    }

    fn play_opening(&self, player: usize, mut position: Position) -> Result<Position> {
        for _ in 0..OPENING_PLIES {
            let Some(mv) = self.choose(player, &position)? else { break };
            position = position.after(&mv);
        }
        Ok(position)
    }

    /// The `moves` from `start`, as a printed record would have them.
    fn printed_moves(&self, start: &str, moves: &str) -> Result<String> {
        let mut position = Position::new(start, 0);
        let mut printed = Vec::new();
        for mv in moves.split_whitespace() {
            printed.push(position.printed_move(self.games.referee(), mv)?);
            position = position.after(mv);
        }
        Ok(printed.join(" "))
    }
}
