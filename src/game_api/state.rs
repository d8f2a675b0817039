//! A game in progress behind an object-safe trait. Moves and positions cross the trait as text.

use super::hooks::{Hooks, NoHooks};
use super::{
    BotId, Choice, History, Outcome, Picture, RefusedMove, Request, Scene, Seat, ShownMove,
};
use crate::error::Result;

/// A program's failure that a restart made good: what happened, and the traffic before it.
pub type Restart = (String, String);

/// A game in progress. Each `play` method makes a move, and returns it as the game writes it.
pub trait GameState {
    /// Whose move it is.
    fn turn(&self) -> Seat;

    /// How many moves have been played since the position that was set up, those of its text
    /// included.
    fn plies(&self) -> u32;

    /// How the game ended, if it has.
    fn outcome(&self) -> Option<Outcome>;

    /// The legal moves, in a fixed order.
    fn legal_moves(&self) -> Vec<String>;

    /// Whether `mv`, in any notation that the game reads, is legal.
    fn is_legal(&self, mv: &str) -> bool;

    /// `mv` as the game writes it. `None` if the game cannot read it.
    fn normalize(&self, mv: &str) -> Option<String>;

    /// Plays a legal move, or refuses an illegal one and changes nothing.
    fn play(&mut self, mv: &str) -> Result<String>;

    /// Plays `moves`, which this game has accepted in this order before, and are as it writes them.
    /// An outside referee is asked only about the position at their end.
    fn play_known(&mut self, moves: &str) -> Result<()> {
        for mv in moves.split_whitespace() {
            if self.hooks().may_resume() {
                self.play_on();
            }
            self.play(mv)?;
        }
        Ok(())
    }

    /// Plays the move of [`random_move_for`](super::random_move_for).
    fn play_random(&mut self, request: Request) -> Result<String>;

    /// Plays the move of `bot`. Each seat's bot is made at its first move and kept for the game, so
    /// it may remember things.
    fn play_bot(&mut self, bot: BotId, request: &Request) -> Result<Choice<String>>;

    /// A legal move that wins at once. `None` if trying moves could show hidden information.
    fn winning_move(&self) -> Option<String> {
        None
    }

    /// Whether the legal move `mv` wins at once. False if trying it could show hidden information.
    fn wins_in_one(&self, mv: &str) -> bool {
        self.winning_move().is_some_and(|win| win == mv)
    }

    /// Whether `mv` loses at once, or lets the opponent win with its next move. False if trying moves
    /// could show hidden information.
    fn loses_in_one(&self, _mv: &str) -> bool {
        false
    }

    /// What else is known of the position, if the game is a built-in one.
    fn hooks(&self) -> &dyn Hooks {
        &NoHooks
    }

    /// Lets the game go on after an ending that a GUI need not enforce, such as a repetition.
    fn play_on(&mut self) {}

    /// The game as an engine is told of it, if that is not simply the opening and the moves since.
    fn history(&self) -> Option<History> {
        None
    }

    /// Whether the side to move may not be shown its opponent's moves.
    fn hides_moves(&self) -> bool {
        false
    }

    /// Whether an outside referee has failed. The game then has no result, and cannot go on.
    fn has_failed(&self) -> bool {
        false
    }

    /// The failures of an outside referee that a restart made good.
    fn take_restarts(&mut self) -> Vec<Restart> {
        Vec::new()
    }

    /// The position on one line, such as a FEN.
    fn write_position(&self) -> String;

    /// The position as it is sent to a bot that speaks JSON.
    fn position_as_json(&self) -> serde_json::Value {
        self.write_position().into()
    }

    /// The position drawn for a terminal.
    fn diagram(&self) -> String;

    /// The cells of a built-in game, or else the diagram. An outside referee is asked nothing.
    fn picture(&self) -> Picture;

    /// The position for a page to draw, without what `seat` may not see. `None` if the game cannot
    /// separate the two. With no seat it is for an onlooker, and is never `None`.
    fn scene(&self, seat: Option<Seat>) -> Result<Option<Scene>>;

    /// How a person makes the legal move `mv`, and is told of it.
    fn shown_move(&self, mv: &str) -> Result<ShownMove>;

    /// The illegal moves for which an outside referee gives a reason. A built-in game lists none,
    /// and gives its reason when the move is played.
    fn refused_moves(&self) -> Result<Vec<RefusedMove>> {
        Ok(Vec::new())
    }

    /// See [`Game::probability_map`](super::Game::probability_map).
    fn probability_map(&self) -> Option<Vec<Vec<u64>>> {
        None
    }

    /// Counts the sequences of exactly `depth` legal moves. `None` under an outside referee.
    fn perft(&self, _depth: u32) -> Option<u64> {
        None
    }
}

impl dyn GameState + '_ {
    /// As [`Hooks::is_foul`], for a move in any notation that the game reads.
    pub fn is_foul(&self, mv: &str) -> bool {
        self.normalize(mv).is_some_and(|mv| self.hooks().is_foul(&mv))
    }
}
