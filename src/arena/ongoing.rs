//! A game that someone else referees, in which one of our players is asked for its moves.

use super::move_data::MoveData;
use super::player::GamePlayer;
use super::refereed::RefereedGames;
use super::termination::Termination;
use super::turn::{MoveError, PlayedMove, Turn};
use crate::cancel::{Cancellation, lock};
use crate::error::{Error, Result};
use crate::game_api::{
    GameState, History, Limits, Referee, Request, SearchControl, Seat, with_moves, without_counters,
};

/// A game's start and its moves, as a GUI gives them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameLine {
    pub start: String,
    pub moves: Vec<String>,
}

impl GameLine {
    pub fn new(start: &str) -> Self {
        Self { start: start.to_owned(), moves: Vec::new() }
    }

    /// The game after the moves. They may go on past an ending that the GUI did not enforce.
    pub fn set_up<'a>(&self, referee: &'a dyn Referee) -> Result<Box<dyn GameState + 'a>> {
        let mut state = referee.set_up(&self.start)?;
        for mv in &self.moves {
            state.play_on();
            state.play(mv)?;
        }
        Ok(state)
    }
}

/// What differs from one move of an [`OngoingGame`] to the next.
pub struct NextMove<'a> {
    /// The seed of the game.
    pub seed: u64,
    /// Whether the user chose the seed, so that the game must be the one that a run would play.
    pub is_seeded: bool,
    /// Limits for a bot to use in place of its own.
    pub limits: Option<Limits>,
    /// If there are any, the only moves to choose among.
    pub only: &'a [String],
    pub banned: &'a [String],
    pub control: &'static SearchControl,
}

impl NextMove<'_> {
    /// Those of the `legal` moves that may not be chosen. Illegal moves in `only` are ignored.
    fn excluded(&self, state: &dyn GameState, legal: &[String]) -> Vec<String> {
        let legal_among = |moves: &[String]| -> Vec<String> {
            let normalized = moves.iter().filter_map(|mv| state.normalize(mv));
            normalized.filter(|mv| legal.contains(mv)).collect()
        };
        let only = legal_among(self.only);
        let banned = legal_among(self.banned);
        let is_allowed =
            |mv: &String| !banned.contains(mv) && (only.is_empty() || only.contains(mv));
        legal.iter().filter(|mv| !is_allowed(mv)).cloned().collect()
    }
}

/// A game that a GUI or a person is playing against one of our players. As in a run, the player keeps
/// its seat from move to move, with all that it remembers.
pub struct OngoingGame<'a> {
    games: &'a RefereedGames,
    player: usize,
    line: GameLine,
    state: Box<dyn GameState + 'a>,
    history: History,
    /// By seat, the player as it was seated when it was first asked for that seat's move.
    seats: [Option<GamePlayer<'a>>; 2],
    /// The winner and the reason, if the player would have ended the game, and moved at random instead.
    pub given_up: Option<(Option<Seat>, Termination)>,
}

impl<'a> OngoingGame<'a> {
    pub fn new(games: &'a RefereedGames, player: usize, line: &GameLine) -> Result<Self> {
        let mut game = Self {
            games,
            player,
            line: GameLine::new(&line.start),
            state: games.referee().set_up(&line.start)?,
            history: games.referee().history(&line.start)?,
            seats: [None, None],
            given_up: None,
        };
        game.add_moves(&line.moves)?;
        Ok(game)
    }

    /// This game at the end of `line`, or `None` if that is another game or a move was taken back.
    pub fn continued(mut self, line: &GameLine) -> Option<Self> {
        let moves = match line.moves.strip_prefix(&self.line.moves[..]) {
            Some(later_moves) if line.start == self.line.start => later_moves.to_vec(),
            _ => vec![self.move_that_reaches(line)?],
        };
        self.add_moves(&moves).ok()?;
        self.line = line.clone();
        Some(self)
    }

    /// The move that leads from the current position to the end of `line`, if one does.
    ///
    /// Some GUIs give no moves, or only those since the last capture. A position that is one move on
    /// still belongs to this game.
    fn move_that_reaches(&self, line: &GameLine) -> Option<String> {
        let referee = self.games.referee();
        let current = self.state.write_position();
        let goal = without_counters(&line.set_up(referee).ok()?.write_position());
        self.state.legal_moves().into_iter().find(|mv| {
            let after = referee.set_up(&with_moves(&current, mv));
            after.is_ok_and(|after| without_counters(&after.write_position()) == goal)
        })
    }

    fn add_moves(&mut self, moves: &[String]) -> Result<()> {
        for mv in moves {
            self.state.play_on();
            let written = self.state.play(mv)?;
            self.history.moves.extend([" ", &written]);
            self.line.moves.push(mv.clone());
        }
        Ok(())
    }

    /// Makes the player's move. `None` if there is no move to make. After an error, the game cannot go on.
    pub fn play(&mut self, next: &NextMove, cancel: &Cancellation) -> Result<Option<PlayedMove>> {
        let Self { games, state, history, .. } = self;
        state.play_on();
        let legal = state.legal_moves();
        let excluded = next.excluded(&**state, &legal);
        if excluded.len() == legal.len() {
            return Ok(None);
        }
        *lock(&next.control.excluded) = excluded;

        let seat = state.turn();
        let player = match &mut self.seats[seat.index()] {
            Some(player) => player,
            empty_seat => {
                empty_seat.insert(games.new_player(self.player, None, history, cancel)?)
            }
        };
        if !next.is_seeded && history.is_usual_start {
            player.strength.opening_temperature = games.unseeded_opening_temperature(self.player);
        }
        if let Some(limits) = next.limits {
            player.strength.limits = limits;
        }

        let turn = Turn {
            history,
            game_seed: next.seed,
            opponent_clock: None,
            cancel,
            control: Some(next.control),
        };
        let mut played = match player.play(&mut **state, &turn) {
            Ok(played) => played,
            // Most protocols cannot give up in a position that has moves, so a random one is played.
            Err(MoveError::GameOver(winner, termination)) => {
                self.given_up = Some((winner, termination));
                self.seats[seat.index()] = None;
                let request =
                    Request { control: turn.control, ..Request::new(Limits::default(), next.seed) };
                PlayedMove::new(state.play_random(request)?, MoveData::default())
            }
            Err(MoveError::Forfeit(forfeit)) => return Err(Error::broken(forfeit.reason)),
            Err(MoveError::Aborted(error)) => return Err(error),
        };

        history.moves.extend([" ", &played.mv]);
        self.line.moves.push(played.mv.clone());
        // A bot does not search a forced move, or a win in one under `temperature`, so it may have
        // reported no mate.
        if state.outcome().is_some_and(|outcome| outcome.winner == Some(seat)) {
            played.mate = Some(1);
        }
        Ok(Some(played))
    }
}
