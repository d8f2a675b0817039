//! A game in progress under an outside referee, which is asked after each move, and about each move
//! that is tried in a search for a win in one.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use super::{Connection, Reply, Restart};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{BotId, Choice, GameState, History, Outcome, Picture, Request, Seat};
use crate::seed::Rng;

/// How many legal moves the error for an illegal one lists.
const MOVES_SHOWN: usize = 10;

/// What one game needs in order to ask the referee's program.
pub struct RefereeLink<'a> {
    pub connection: &'a dyn Connection,
    /// The JSON fields that every request has, each after a comma.
    pub common_fields: &'a str,
    /// The `id` of the next request, which all games share.
    pub next_id: &'a AtomicU64,
    pub cancel: Cancellation,
}

/// The [`GameState`] of a game under an outside referee.
pub struct OutsideState<'a> {
    link: RefereeLink<'a>,
    /// The request for this position, without its `id` and its closing brackets. It ends inside the
    /// list of moves, so that a move can be appended.
    request: String,
    plies: u32,
    /// The reply about this position.
    current: Reply,
    /// The reply at each seat's last turn.
    last_turns: [Reply; 2],
    restarts: RefCell<Vec<Restart>>,
    /// The referee's failure to answer about a move that was only tried. The next move raises it.
    failed_trial: RefCell<Option<Error>>,
    has_failed: bool,
}

impl<'a> OutsideState<'a> {
    /// Starts a game from a book's `opening`, or else from the one that the referee makes of `seed`.
    pub fn new(link: RefereeLink<'a>, opening: Option<&str>, seed: u64) -> Result<Self> {
        let opening = json!(opening);
        let fields = link.common_fields;
        let mut state = Self {
            link,
            request: format!(r#""opening_seed":{seed},"opening":{opening}{fields},"moves":["#),
            plies: 0,
            current: Reply::default(),
            last_turns: Default::default(),
            restarts: RefCell::default(),
            failed_trial: RefCell::default(),
            has_failed: false,
        };
        state.current = state.ask("")?;
        Ok(state)
    }

    /// Asks the referee about the position after the moves in `self.request`, and then the one that
    /// [`Self::list_item`] has written as `more`, if that is not empty.
    fn ask(&self, more: &str) -> Result<Reply> {
        let link = &self.link;
        let id = link.next_id.fetch_add(1, Ordering::Relaxed);
        let request = format!("{{\"id\":{id},{}{more}]}}\n", self.request);
        let restarts = &mut self.restarts.borrow_mut();
        let reply = link.connection.ask(id, &request, &link.cancel, restarts)?;
        if let Some(reason) = &reply.error {
            return Err(Error::input(format!("the referee refuses: {reason:.300}"))
                .help("check the opening, and the keys of [referee]"));
        }
        Ok(reply)
    }

    /// `mv` as the next item in the request's list of moves.
    fn list_item(&self, mv: &str) -> String {
        let separator = if self.plies > 0 { "," } else { "" };
        format!("{separator}{}", json!(mv))
    }

    /// The legal move `mv` as the referee spells it. Letter case counts only if it tells two moves
    /// apart.
    fn find_legal(&self, mv: &str) -> Option<&String> {
        let legal_moves = &self.current.legal_moves;
        if let Some(exact) = legal_moves.iter().find(|&legal| legal == mv) {
            return Some(exact);
        }
        let mut in_any_case = legal_moves.iter().filter(|legal| legal.eq_ignore_ascii_case(mv));
        match (in_any_case.next(), in_any_case.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }

    fn illegal_move_error(&self, mv: &str) -> Error {
        let legal_moves = &self.current.legal_moves;
        let shown = legal_moves[..legal_moves.len().min(MOVES_SHOWN)].join(" ");
        Error::input(format!("`{mv:.100}` is not a legal move here"))
            .help(format!("the referee's first legal moves are: {shown}"))
    }
}

impl GameState for OutsideState<'_> {
    fn turn(&self) -> Seat {
        self.current.turn()
    }

    fn plies(&self) -> u32 {
        self.plies
    }

    fn outcome(&self) -> Option<Outcome> {
        self.current.outcome()
    }

    fn legal_moves(&self) -> Vec<String> {
        self.current.legal_moves.clone()
    }

    fn is_legal(&self, mv: &str) -> bool {
        self.find_legal(mv).is_some()
    }

    fn play(&mut self, mv: &str) -> Result<String> {
        let mv = self.normalize(mv).ok_or_else(|| self.illegal_move_error(mv))?;
        let item = self.list_item(&mv);
        self.request.push_str(&item);

        let next = match self.failed_trial.take().map_or_else(|| self.ask(""), Err) {
            Ok(reply) => reply,
            Err(error) => {
                self.has_failed = true;
                return Err(error);
            }
        };
        let mover = self.turn();
        self.last_turns[mover.index()] = std::mem::replace(&mut self.current, next);
        self.plies += 1;
        Ok(mv)
    }

    fn play_known(&mut self, moves: &str) -> Result<()> {
        if moves.trim().is_empty() {
            return Ok(());
        }
        for mv in moves.split_whitespace() {
            let item = self.list_item(mv);
            self.request.push_str(&item);
            self.plies += 1;
        }
        self.current = self.ask("").inspect_err(|_| self.has_failed = true)?;
        self.last_turns = Default::default();
        Ok(())
    }

    fn normalize(&self, mv: &str) -> Option<String> {
        self.find_legal(mv).cloned()
    }

    fn winning_move(&self) -> Option<String> {
        self.current.legal_moves.iter().find(|mv| self.wins_in_one(mv)).cloned()
    }

    fn wins_in_one(&self, mv: &str) -> bool {
        if self.current.hidden || self.failed_trial.borrow().is_some() {
            return false;
        }
        let Some(mv) = self.find_legal(mv) else { return false };
        match self.ask(&self.list_item(mv)) {
            Ok(reply) => reply.outcome().is_some_and(|end| end.winner == Some(self.turn())),
            Err(error) => {
                self.failed_trial.replace(Some(error));
                false
            }
        }
    }

    fn play_random(&mut self, request: Request) -> Result<String> {
        let win = if request.has_softmax() { self.winning_move() } else { None };
        let mv = win.or_else(|| Rng::new(request.seed).pick(&self.current.legal_moves).cloned());
        self.play(&mv.unwrap_or_default())
    }

    fn play_bot(&mut self, _: BotId, request: &Request) -> Result<Choice<String>> {
        Ok(Choice::new(self.play_random(*request)?, 0))
    }

    fn write_position(&self) -> String {
        self.current.position_text()
    }

    fn position_as_json(&self) -> Value {
        self.current.position.clone()
    }

    fn history(&self) -> Option<History> {
        Some(self.current.history())
    }

    fn hides_moves(&self) -> bool {
        !self.current.has_history()
    }

    fn has_failed(&self) -> bool {
        self.has_failed
    }

    fn take_restarts(&mut self) -> Vec<Restart> {
        self.restarts.take()
    }

    fn diagram(&self) -> String {
        self.current.diagram()
    }

    /// The current reply's diagram, or else an earlier one's, since a game's last reply may have no
    /// position.
    fn picture(&self) -> Picture {
        let replies = std::iter::once(&self.current).chain(&self.last_turns);
        let diagram = replies.map(Reply::diagram).find(|diagram| !diagram.is_empty());
        Picture::of_text(diagram.unwrap_or_default())
    }

    fn picture_for(&self, seat: Seat) -> Option<Picture> {
        let seen = if seat == self.turn() { &self.current } else { &self.last_turns[seat.index()] };
        Some(Picture::of_text(seen.diagram()))
    }
}
