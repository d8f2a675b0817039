//! A game in progress under an outside referee, which is asked once after each move.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use super::{OutsideReferee, Reply, Restart};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{
    BoardKind, BotId, Choice, GameState, History, Outcome, Picture, Request, Seat,
};
use crate::seed::Rng;

pub struct State<'a> {
    referee: &'a OutsideReferee,
    cancel: Cancellation,
    /// The request for this position, without its `id` and its closing brackets.
    request: String,
    plies: u32,
    now: Reply,
    /// The reply at each seat's last turn.
    earlier: [Reply; 2],
    restarts: Vec<Restart>,
    has_failed: bool,
}

impl<'a> State<'a> {
    pub fn new(
        referee: &'a OutsideReferee,
        opening: Option<&str>,
        seed: u64,
        cancel: &Cancellation,
    ) -> Result<Self> {
        let (opening, settings) = (json!(opening), &referee.settings);
        let request = format!(r#""opening_seed":{seed},"opening":{opening}{settings},"moves":["#);
        let (cancel, (now, earlier, restarts)) = (cancel.clone(), Default::default());
        let mut state =
            Self { referee, cancel, request, plies: 0, now, earlier, restarts, has_failed: false };
        state.now = state.ask()?;
        Ok(state)
    }

    fn ask(&mut self) -> Result<Reply> {
        let connection = self.referee.connection.as_ref();
        let connection =
            connection.ok_or_else(|| Error::input("only its referee knows this game's rules"))?;
        let id = self.referee.next_id.fetch_add(1, Ordering::Relaxed);
        let request = format!("{{\"id\":{id},{}]}}\n", self.request);
        let reply = connection.ask(id, &request, &self.cancel, &mut self.restarts)?;
        match &reply.error {
            Some(why) => Err(Error::input(format!("the referee refuses: {why:.300}"))
                .help("check the opening, and the keys of [referee]")),
            None => Ok(reply),
        }
    }

    /// As the referee spells it. Letter case counts only if it tells two moves apart.
    fn legal(&self, mv: &str) -> Option<&String> {
        let mut alike = self.now.legal_moves.iter().filter(|it| it.eq_ignore_ascii_case(mv));
        alike
            .clone()
            .find(|it| *it == mv)
            .or_else(|| alike.next().filter(|_| alike.next().is_none()))
    }
}

impl GameState for State<'_> {
    fn turn(&self) -> Seat {
        self.now.turn()
    }

    fn plies(&self) -> u32 {
        self.plies
    }

    fn outcome(&self) -> Option<Outcome> {
        self.now.outcome()
    }

    fn legal_moves(&self) -> Vec<String> {
        self.now.legal_moves.clone()
    }

    fn is_legal(&self, mv: &str) -> bool {
        self.legal(mv).is_some()
    }

    fn play(&mut self, mv: &str) -> Result<String> {
        let mv = self.normalize(mv).ok_or_else(|| {
            let some = Vec::from_iter(self.now.legal_moves.iter().take(10).map(String::as_str));
            Error::input(format!("`{mv:.100}` is not a legal move here"))
                .help(format!("the referee's first legal moves are: {}", some.join(" ")))
        })?;
        self.request.extend([if self.plies == 0 { "" } else { "," }, &json!(mv).to_string()]);
        let (seat, next) = (self.turn(), self.ask().inspect_err(|_| self.has_failed = true)?);
        self.earlier[seat.index()] = std::mem::replace(&mut self.now, next);
        self.plies += 1;
        Ok(mv)
    }

    fn normalize(&self, mv: &str) -> Option<String> {
        self.legal(mv).cloned()
    }

    fn play_random(&mut self, request: Request) -> Result<String> {
        let mv = Rng::new(request.seed).pick(&self.now.legal_moves).cloned();
        self.play(&mv.unwrap_or_default())
    }

    fn play_bot(&mut self, _: BotId, request: &Request) -> Result<Choice<String>> {
        Ok(Choice::new(self.play_random(*request)?, 0))
    }

    fn write_position(&self) -> String {
        self.now.position_text()
    }

    fn position_as_json(&self) -> Value {
        self.now.position.clone()
    }

    fn history(&self) -> Option<History> {
        Some(self.now.history())
    }

    fn hides_moves(&self) -> bool {
        !self.now.has_history()
    }

    fn has_failed(&self) -> bool {
        self.has_failed
    }

    fn take_restarts(&mut self) -> Vec<Restart> {
        std::mem::take(&mut self.restarts)
    }

    fn diagram(&self) -> String {
        self.now.diagram()
    }

    /// A game's last reply need have no position.
    fn picture(&self) -> Picture {
        let replies = [&self.now, &self.earlier[0], &self.earlier[1]];
        let cells = replies.into_iter().map(Reply::diagram).find(|it| !it.is_empty());
        Picture { board: BoardKind::Text, cells: cells.unwrap_or_default() }
    }

    fn picture_for(&self, seat: Seat) -> Option<Picture> {
        let seen = if seat == self.turn() { &self.now } else { &self.earlier[seat.index()] };
        Some(Picture { board: BoardKind::Text, cells: seen.diagram() })
    }
}
