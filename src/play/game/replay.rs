//! A saved game as the rules know it, with each position as its person saw it.
//!
//! It is kept between requests, so that an outside referee is asked only about the new moves.

use crate::error::{Error, Result};
use crate::game_api::{GameState, Referee, Scene, Seat, ShownMove};
use crate::play::store::{GameEnding, SavedGame};

pub struct Replay<'a> {
    game_id: String,
    /// The person's seat.
    seat: Seat,
    pub state: Box<dyn GameState + 'a>,
    start: Scene,
    pub plies: Vec<Ply>,
}

/// A move that has been made.
pub struct Ply {
    pub shown: ShownMove,
    pub seat: Seat,
    /// The position after the move.
    pub scene: Scene,
}

/// What a game is waiting for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    PersonsTurn,
    LevelsTurn,
    /// In Go, both sides have passed, and the dead stones have not been named yet.
    Judging,
    /// In Go, the person is to accept the count or play on.
    Counting,
    Over,
}

impl<'a> Replay<'a> {
    /// The replay of `game`, made from an `earlier` one as far as that is of the same moves.
    pub fn of(game: &SavedGame, referee: &'a dyn Referee, earlier: Option<Self>) -> Result<Self> {
        let mut replay = match earlier.filter(|earlier| earlier.game_id == game.id) {
            Some(earlier) => earlier.rewound_to(game, referee)?,
            None => Self::at_start(game, referee)?,
        };
        for mv in &game.moves[replay.plies.len()..] {
            replay.play(mv)?;
        }
        if game.resumed_at == Some(game.moves.len()) {
            replay.state.play_on();
        }
        Ok(replay)
    }

    fn at_start(game: &SavedGame, referee: &'a dyn Referee) -> Result<Self> {
        let seat = game.seat();
        let state = referee.set_up(&game.opening)?;
        let start = scene_for(&*state, seat)?;
        Ok(Self { game_id: game.id.clone(), seat, state, start, plies: Vec::new() })
    }

    /// This replay without the moves that `game` does not have.
    fn rewound_to(mut self, game: &SavedGame, referee: &'a dyn Referee) -> Result<Self> {
        let pairs = self.plies.iter().zip(&game.moves);
        let shared = pairs.take_while(|(ply, mv)| ply.shown.mv == **mv).count();
        if shared < self.plies.len() || self.state.has_failed() {
            self.plies.truncate(shared);
            self.state = referee.set_up(&game.opening)?;
            self.state.play_known(&game.moves[..shared].join(" "))?;
        }
        Ok(self)
    }

    /// Plays a legal move, and returns it as the game writes it. After an error the replay is spoilt.
    pub fn play(&mut self, mv: &str) -> Result<String> {
        if self.state.hooks().may_resume() {
            self.state.play_on();
        }
        let seat = self.state.turn();
        let shown = self.state.shown_move(mv)?;
        let written = self.state.play(mv)?;
        let scene = scene_for(&*self.state, self.seat)?;
        self.plies.push(Ply { shown, seat, scene });
        Ok(written)
    }

    /// The position after so many `plies`.
    pub fn scene_after(&self, plies: usize) -> &Scene {
        match plies.checked_sub(1) {
            Some(index) => &self.plies[index].scene,
            None => &self.start,
        }
    }

    /// The cells that differ between the positions after `earlier` plies and after `later` ones.
    pub fn changed_cells(&self, earlier: usize, later: usize) -> Vec<usize> {
        let before = self.scene_after(earlier).cells.chars();
        let cells = before.zip(self.scene_after(later).cells.chars());
        cells.enumerate().filter(|(_, (old, new))| old != new).map(|(index, _)| index).collect()
    }

    /// How many moves came before the person's last one, if they have made any.
    pub fn before_own_move(&self) -> Option<usize> {
        self.plies.iter().rposition(|ply| ply.seat == self.seat)
    }

    /// Whether the person may not be told of the move `ply` in `game`.
    pub fn hides(&self, ply: &Ply, game: &SavedGame) -> bool {
        ply.seat != self.seat && game.ending.is_none() && self.state.hides_moves()
    }

    /// Whether the moves have ended in a count of points, for which dead stones must be settled.
    fn awaits_count(&self) -> bool {
        self.state.hooks().count(&[]).is_some()
    }

    /// How the rules have ended the game, if they have and nothing is left to settle.
    pub fn ending(&self) -> Option<GameEnding> {
        let outcome = self.state.outcome().filter(|_| !self.awaits_count())?;
        let termination = outcome.termination.into_owned().into();
        Some(GameEnding { winner: outcome.winner.into(), termination })
    }

    pub fn phase(&self, game: &SavedGame) -> Phase {
        if game.ending.is_some() {
            Phase::Over
        } else if self.awaits_count() {
            if game.count.is_some() { Phase::Counting } else { Phase::Judging }
        } else if self.state.turn() == self.seat {
            Phase::PersonsTurn
        } else {
            Phase::LevelsTurn
        }
    }
}

fn scene_for(state: &dyn GameState, seat: Seat) -> Result<Scene> {
    state.scene(Some(seat))?.ok_or_else(|| Error::broken("the game cannot be shown"))
}
