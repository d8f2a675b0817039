//! A game in progress under an outside referee, which is asked after each move, about each move
//! that is tried in a search for a win in one, and for each board that a person is to see.

use std::cell::{OnceCell, RefCell};
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use super::board::Board;
use super::{Connection, Reply, Restart};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{
    BoardKind, BotId, Choice, GameState, History, Outcome, Picture, RefusedMove, Request, Scene,
    Seat, ShownMove,
};
use crate::seed::Rng;
use crate::text::notice;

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
    /// Whether the referee has said that it describes boards.
    has_board: bool,
    /// This position's board for each seat, once it has been asked for. The referee may give none.
    boards: [OnceCell<Option<Board>>; 2],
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
            has_board: false,
            boards: Default::default(),
            restarts: RefCell::default(),
            failed_trial: RefCell::default(),
            has_failed: false,
        };
        let first = state.ask("")?;
        if first.board.is_some() && !first.has_board {
            notice::board_not_announced();
        }
        state.replace_current(first);
        Ok(state)
    }

    /// The line of a book from which people's games start, if the referee names one.
    pub fn usual_start(&self) -> Option<&str> {
        self.current.usual_start.as_deref()
    }

    /// Makes `next` the reply about this position, and returns the one before it.
    fn replace_current(&mut self, next: Reply) -> Reply {
        self.has_board |= next.has_board;
        self.boards = Default::default();
        std::mem::replace(&mut self.current, next)
    }

    /// Asks the referee about the position after the moves in `self.request`, and then the one that
    /// [`Self::list_item`] has written as `more`, if that is not empty.
    fn ask(&self, more: &str) -> Result<Reply> {
        self.ask_with("", more)
    }

    /// As [`Self::ask`], with more `fields` in the request, each before a comma.
    fn ask_with(&self, fields: &str, more: &str) -> Result<Reply> {
        let link = &self.link;
        let id = link.next_id.fetch_add(1, Ordering::Relaxed);
        let request = format!("{{\"id\":{id},{fields}{}{more}]}}\n", self.request);
        let restarts = &mut self.restarts.borrow_mut();
        let reply = link.connection.ask(id, &request, &link.cancel, restarts)?;
        if let Some(reason) = &reply.error {
            return Err(Error::input(format!("the referee refuses: {reason:.300}"))
                .help("check the opening, and the keys of [referee]"));
        }
        Ok(reply)
    }

    /// This position's board as `seat` may see it, if the referee describes one.
    fn board_for(&self, seat: Seat) -> Result<Option<&Board>> {
        if !self.has_board {
            return Ok(None);
        }
        let known = &self.boards[seat.index()];
        if let Some(board) = known.get() {
            return Ok(board.as_ref());
        }

        let reply = self.ask_with(&format!(r#""board_for":{},"#, seat.index()), "")?;
        let is_to_move = self.outcome().is_none() && seat == self.turn();
        let legal_moves = is_to_move.then_some(&self.current.legal_moves[..]);
        let board = reply.board.map(|board| Board::read(&board, legal_moves));
        let board = board.transpose().map_err(|why| self.board_error(&why))?;
        Ok(known.get_or_init(|| board).as_ref())
    }

    fn board_error(&self, why: &str) -> Error {
        let why = why.replace(char::is_control, " ");
        let ply = self.plies;
        Error::broken(format!("the referee's `board` at ply {ply} cannot be drawn: {why}"))
            .help("mend it as docs/reference/boards.md says, or leave out `has_board`")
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
        let board = self.boards[self.turn().index()].get().and_then(Option::as_ref);
        let refused_moves = board.map_or(&[][..], |board| &board.refused_moves);
        let message = match refused_moves.iter().find(|refused| refused.mv.eq_ignore_ascii_case(mv))
        {
            Some(refused) => format!("{} is illegal: {}", refused.mv, refused.reason),
            None => format!("`{mv:.100}` is not a legal move here"),
        };

        let legal_moves = &self.current.legal_moves;
        let shown = legal_moves[..legal_moves.len().min(MOVES_SHOWN)].join(" ");
        Error::input(message).help(format!("the referee's first legal moves are: {shown}"))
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
        self.last_turns[mover.index()] = self.replace_current(next);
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
        let last = self.ask("").inspect_err(|_| self.has_failed = true)?;
        self.replace_current(last);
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

    /// The referee's diagram, or else its board as text, or else the position.
    fn diagram(&self) -> String {
        if self.current.diagram.is_none()
            && let Ok(Some(Board { scene, .. })) = self.board_for(self.turn())
            && let BoardKind::Grid(grid) = &scene.board
        {
            return grid.diagram(&scene.cells, &scene.hands);
        }
        self.current.diagram()
    }

    /// The current reply's diagram, or else an earlier one's, since a game's last reply may have no
    /// position.
    fn picture(&self) -> Picture {
        let replies = std::iter::once(&self.current).chain(&self.last_turns);
        let diagram = replies.map(Reply::diagram).find(|diagram| !diagram.is_empty());
        Picture::of_text(diagram.unwrap_or_default())
    }

    /// An onlooker sees what the side to move does.
    fn scene(&self, seat: Option<Seat>) -> Result<Option<Scene>> {
        if let Some(board) = self.board_for(seat.unwrap_or(self.turn()))? {
            return Ok(Some(board.scene.clone()));
        }
        let picture = match seat {
            // A diagram is for the side to move, so the other is shown that of its last turn.
            Some(seat) if seat != self.turn() => {
                Picture::of_text(self.last_turns[seat.index()].diagram())
            }
            Some(_) => Picture::of_text(self.current.diagram()),
            None => self.picture(),
        };
        Ok(Some(picture.into()))
    }

    fn shown_move(&self, mv: &str) -> Result<ShownMove> {
        let mv = self.find_legal(mv).ok_or_else(|| self.illegal_move_error(mv))?;
        let described = self.board_for(self.turn())?.and_then(|board| board.moves.get(mv));
        Ok(described.cloned().unwrap_or_else(|| ShownMove::without_squares(mv, mv)))
    }

    fn refused_moves(&self) -> Result<Vec<RefusedMove>> {
        let board = self.board_for(self.turn())?;
        Ok(board.map(|board| board.refused_moves.clone()).unwrap_or_default())
    }
}
