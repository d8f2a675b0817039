//! An engine during one game: its clock, and the ruling on each of its answers.

use std::time::Duration;

use super::move_data::MoveData;
use super::multipv;
use super::searches::SearchLog;
use super::termination::Termination;
use super::turn::{Forfeit, MoveError, PlayedMove, Turn};
use super::unruled_answer::UnruledAnswer;
use crate::clock::{Clock, Timing};
use crate::error::Error;
use crate::game_api::finish::{self, Effort};
use crate::game_api::{
    GameState, History, MoveSource, OwnBook, Protocol, Request, Score, Seat, Softmax,
};
use crate::protocol::{Answer, Ban, Claim, EngineSetup, Fault, Go, Lease, View};

pub struct EnginePlayer<'a> {
    pub lease: Lease<'a>,
    pub clock: Option<Clock>,
    /// Where each search is logged, if the run keeps them.
    pub searches: Option<SearchLog>,
    setup: &'a EngineSetup,
    /// The engine's own opening book.
    book: Option<&'a OwnBook>,
    has_had_turn: bool,
    /// Under an outside referee, the game as the engine was last told of it.
    told: History,
}

impl<'a> EnginePlayer<'a> {
    pub fn new(
        lease: Lease<'a>,
        setup: &'a EngineSetup,
        book: Option<&'a OwnBook>,
        timing: Option<Timing>,
        history: &History,
    ) -> Self {
        let mut clock = timing.map(Clock::new);
        // Over USI a move may use its own increment, so the clock holds that before each move.
        if let Some(clock) = &mut clock
            && (setup.conventions.starts_with_increment || setup.protocol.name == "usi")
        {
            clock.add_first_increment();
        }
        Self {
            lease,
            clock,
            searches: None,
            setup,
            book,
            has_had_turn: false,
            told: history.clone(),
        }
    }

    /// Makes the engine's move, or the random move that `source` calls for.
    pub(super) fn play(
        &mut self,
        state: &mut dyn GameState,
        source: MoveSource,
        turn: &Turn,
    ) -> Result<PlayedMove, MoveError> {
        if !self.has_had_turn {
            self.has_had_turn = true;
            self.count_opening_on_clock(state.turn(), turn.history);
        }
        let mv = match source {
            MoveSource::Random(request) => state.play_random(request)?,
            MoveSource::Search(request) => match self.move_without_search(state, &request, turn) {
                Some(mv) => {
                    let mv = self.more_natural(state, &request, &mv).unwrap_or(mv);
                    state.play(&mv)?
                }
                None => match self.choose(state, &request, turn)? {
                    Some(found) => return self.play_found(state, found, &request, turn),
                    None => state.play_random(request)?,
                },
            },
        };
        if let Some(clock) = &mut self.clock {
            // The move takes no time, but earns its increment and counts towards the time control.
            clock.charge(Duration::ZERO);
        }
        Ok(PlayedMove::new(mv, MoveData::default()))
    }

    /// Counts the engine's moves of the opening towards its time control, since engines count from
    /// the start of the game.
    fn count_opening_on_clock(&mut self, seat: Seat, history: &History) {
        if let Some(clock) = &mut self.clock
            && !self.setup.conventions.clock_ignores_opening
        {
            let setup_moves = (self.lease.setup_plies() + u32::from(seat == Seat::First)) / 2;
            clock.count_book_moves(history.own_moves() + setup_moves);
        }
    }

    /// The win in one that `temperature` and `max_loss` require, or else a move of the engine's book.
    fn move_without_search(
        &self,
        state: &dyn GameState,
        request: &Request,
        turn: &Turn,
    ) -> Option<String> {
        let tries_every_move = request.has_softmax() && !self.has_slow_referee();
        let win = if tries_every_move { state.winning_move() } else { None };
        let mv = win.or_else(|| self.book_move(state, request.seed, turn.history))?;
        if request.excluded_moves().contains(&mv) { None } else { Some(mv) }
    }

    /// Whether the referee is one of chess variants, which takes too long to be asked about every
    /// move. An engine finds a mate in one, so only its own move is tried for a win.
    fn has_slow_referee(&self) -> bool {
        let protocol = self.setup.protocol;
        protocol.has_outside_referee
            && protocol.variant.is_some()
            && protocol.name != Protocol::JSON.name
    }

    /// The move that takes the place of `mv` under the game's prior, if any does. A bot that speaks
    /// JSON keeps its move, as it does in the app that it is exported to.
    fn more_natural(&self, state: &dyn GameState, request: &Request, mv: &str) -> Option<String> {
        let uses_prior = request.prior_weight > Some(0.0);
        if !uses_prior || self.setup.protocol.name == Protocol::JSON.name {
            return None;
        }
        let natural = state.hooks().more_natural(&state.normalize(mv)?)?;
        (!request.excluded_moves().contains(&natural)).then_some(natural)
    }

    fn book_move(&self, state: &dyn GameState, seed: u64, history: &History) -> Option<String> {
        let mv =
            self.book?.pick(&state.write_position(), state.hooks(), history.own_moves(), seed)?;
        state.is_legal(&mv).then_some(mv)
    }

    /// Has the engine search, and again if `finish` calls for that. `None` means that a random move
    /// is to be played.
    fn choose(
        &mut self,
        state: &dyn GameState,
        request: &Request,
        turn: &Turn,
    ) -> Result<Option<UnruledAnswer>, MoveError> {
        let is_json = self.setup.protocol.name == Protocol::JSON.name;
        let search = |request: &Request, effort| {
            if effort == Effort::Finishing
                && !is_json
                && let Some(choice) = state.hooks().elementary_mate(request)
            {
                return Ok(UnruledAnswer::of_bot(choice));
            }
            self.search(state, request, effort, turn)
        };
        finish::choose(request, search)
    }

    /// The search for `request` on the engine's clock, with no ban and no view.
    fn go(&self, seat: Seat, request: &Request, turn: &Turn) -> Go<'static> {
        Go {
            seat,
            limits: request.limits,
            clock: self.clock,
            opponent_clock: turn.opponent_clock,
            ban: None,
            lines: multipv::line_count(request),
            view: None,
            seed: request.seed,
        }
    }

    /// Has the engine search once, and picks among its lines.
    fn search(
        &mut self,
        state: &dyn GameState,
        request: &Request,
        effort: Effort,
        turn: &Turn,
    ) -> Result<UnruledAnswer, MoveError> {
        let ban = self.ban(state, request);
        let view = self.view(state, ban.as_ref());
        let mut go =
            Go { ban: ban.as_ref(), view: view.as_ref(), ..self.go(state.turn(), request, turn) };

        // An outside referee states the history anew for each move.
        let restated = if view.is_none() { state.history() } else { None };
        if let Some(history) = &restated {
            self.follow(history, turn).map_err(|fault| self.failed(state, fault))?;
        }
        let history = restated.as_ref().unwrap_or(turn.history);

        let (mut answer, time) = match effort {
            Effort::Usual => self.timed_search(state, history, &go, turn)?,
            Effort::Finishing => {
                go = Go { clock: None, opponent_clock: None, ..go };
                (self.extra_search(state, history, &go, turn)?, Duration::ZERO)
            }
        };
        if request.has_softmax()
            && state.is_legal(&answer.mv)
            && multipv::was_cut_short(&answer, &go, state)
        {
            let shallow = self.extra_search(state, history, &multipv::shallow_search(&go), turn)?;
            answer = multipv::complete(answer, shallow);
        }
        self.normalize_scores(&mut answer, go.seat);
        if let Some(softmax) = Softmax::of(request)
            && state.is_legal(&answer.mv)
            && !(self.has_slow_referee() && state.wins_in_one(&answer.mv))
        {
            multipv::pick(&mut answer, softmax, state)
                .map_err(|fault| self.failed(state, fault))?;
        }

        if turn.control.is_some() {
            // A GUI is given the move, and decides for itself when the game is over.
            if state.is_legal(&answer.mv) {
                answer.resigns = false;
            }
            let mv = state.normalize(&answer.mv);
            if mv.is_some_and(|mv| request.excluded_moves().contains(&mv)) {
                return Err(MoveError::GameOver(Some(go.seat.other()), Termination::Foul));
            }
        }

        // An engine that searches one ply scores a stalemate by its material, which would hide from
        // `finish` that the move gives a won ending away.
        let hooks = state.hooks();
        if request.finishing.is_some() && hooks.is_won_ending() && hooks.stalemates(&answer.mv) {
            answer.score = Some(Score::Points(0));
        }

        let is_playable = !answer.resigns && state.is_legal(&answer.mv);
        Ok(UnruledAnswer { answer, time, is_playable })
    }

    /// Rules on what was `found` for `request`, makes the move, and lets the engine ponder.
    fn play_found(
        &mut self,
        state: &mut dyn GameState,
        found: UnruledAnswer,
        request: &Request,
        turn: &Turn,
    ) -> Result<PlayedMove, MoveError> {
        let UnruledAnswer { mut answer, time, is_playable } = found;
        if is_playable && let Some(mv) = self.more_natural(state, request, &answer.mv) {
            answer.mv = mv;
        }
        let seat = state.turn();
        let played = self.accept(state, &answer, time)?;
        if let Some(reply) = &answer.ponder
            && state.is_legal(reply)
        {
            let go = self.go(seat, request, turn);
            let history = if state.history().is_some() { &self.told } else { turn.history };
            self.lease.ponder(history, &go, [&played.mv, reply]);
        }
        Ok(played)
    }

    /// The moves that the engine must be told not to play, if there are any.
    fn ban(&self, state: &dyn GameState, request: &Request) -> Option<Ban> {
        let banned = [state.hooks().banned_moves(), request.excluded_moves()].concat();
        if banned.is_empty() || self.setup.conventions.omits_banned_moves {
            return None;
        }
        let mut legal = state.legal_moves();
        legal.retain(|mv| !banned.contains(mv));
        Some(Ban { banned, legal })
    }

    /// The position and its moves, for a bot that speaks JSON. Other engines are sent the history.
    fn view(&self, state: &dyn GameState, ban: Option<&Ban>) -> Option<View> {
        if self.setup.protocol.name != Protocol::JSON.name {
            return None;
        }
        let legal_moves = ban.map_or_else(|| state.legal_moves(), |ban| ban.legal.clone());
        Some(View { position: state.position_as_json(), legal_moves })
    }

    /// Starts a new game in the engine, unless `history` goes on from what the engine was last told.
    fn follow(&mut self, history: &History, turn: &Turn) -> Result<(), Fault> {
        let told = std::mem::replace(&mut self.told, history.clone());
        let goes_on = history.start == told.start && history.moves.starts_with(&told.moves);
        if goes_on { Ok(()) } else { self.lease.new_game(history, turn.cancel) }
    }

    /// Runs and logs the search `go`. Returns its answer and the time to charge for it.
    fn timed_search(
        &mut self,
        state: &dyn GameState,
        history: &History,
        go: &Go,
        turn: &Turn,
    ) -> Result<(Answer, Duration), MoveError> {
        let output = self.searches.as_mut().map(|log| &mut log.output);
        let searched = self.lease.search(history, go, turn.cancel, |mv| state.is_legal(mv), output);
        let mut time = self.lease.time_taken();
        if self.setup.conventions.counts_whole_milliseconds {
            time = Duration::from_millis(time.as_millis() as u64);
        }
        if let Some(log) = &mut self.searches {
            let left_ms = go.clock.map(|clock| milliseconds_left_after(clock, time));
            log.end_search(state.plies(), time.as_millis() as u64, left_ms);
        }
        match searched {
            Ok(answer) => Ok((answer, time)),
            Err(fault) => Err(self.failed(state, fault)),
        }
    }

    /// Runs a further search for the same move. We ask for it and the engine cannot plan for it, so
    /// it is not charged to the engine's clock.
    fn extra_search(
        &mut self,
        state: &dyn GameState,
        history: &History,
        go: &Go,
        turn: &Turn,
    ) -> Result<Answer, MoveError> {
        let searched = self.lease.search(history, go, turn.cancel, |mv| state.is_legal(mv), None);
        searched.map_err(|fault| self.failed(state, fault))
    }

    /// Makes the scores of `answer` those of `seat`, the side to move.
    fn normalize_scores(&self, answer: &mut Answer, seat: Seat) {
        if self.setup.conventions.takes_last_score {
            // A bound is kept only until an exact score follows it.
            answer.score = answer.bound.or(answer.score);
        } else if self.setup.conventions.takes_bound_as_score {
            answer.score = answer.score.or(answer.bound);
        }
        if self.setup.options.whitepov && seat == Seat::Second {
            for score in answer.scores_mut() {
                *score = negated(*score);
            }
        }
    }

    /// Whether a game that the engine does not play on may end without a forfeit.
    fn is_lenient(&self) -> bool {
        !self.setup.conventions.forfeits_unfinished_games
    }

    /// Charges `time` to the clock, and makes the move of `answer`, unless the answer ends the game.
    fn accept(
        &mut self,
        state: &mut dyn GameState,
        answer: &Answer,
        time: Duration,
    ) -> Result<PlayedMove, MoveError> {
        let opponent = state.turn().other();
        if let Some(clock) = &mut self.clock
            && !clock.charge(time)
        {
            let reason = format!("it took {} ms, which is more than it had", time.as_millis());
            return Err(self.out_of_time(state, reason));
        }
        if answer.resigns {
            return Err(MoveError::GameOver(Some(opponent), Termination::Resignation));
        }
        if answer.mv.is_empty() {
            return Err(self.gave_no_move(state, answer.claim.as_ref()));
        }
        if self.setup.conventions.requires_exact_notation
            && state.normalize(&answer.mv).as_ref() != Some(&answer.mv)
        {
            let reason = format!("`{:.20}` is not a move in UCI's form", answer.mv);
            return Err(self.forfeit(Termination::IllegalMove, reason));
        }

        let mv = match state.play(&answer.mv) {
            Ok(mv) => mv,
            Err(error) if state.has_failed() => return Err(MoveError::Aborted(error)),
            Err(_) if self.is_lenient() && state.is_foul(&answer.mv) => {
                return Err(MoveError::GameOver(Some(opponent), Termination::Foul));
            }
            Err(error) => {
                let reason = format!("{:.300}, in {}", error.message(), state.write_position());
                return Err(self.forfeit(Termination::IllegalMove, reason));
            }
        };
        let Answer { score, depth, nodes, seldepth, .. } = *answer;
        let time_ms = self.clock.is_some().then_some(time.as_millis() as u64);
        Ok(PlayedMove::new(mv, MoveData { score, depth, nodes, seldepth, time_ms }))
    }

    /// The ruling on an answer that has no move, and perhaps a `claim` that the game is over.
    fn gave_no_move(&mut self, state: &dyn GameState, claim: Option<&Claim>) -> MoveError {
        let winner = claim.and_then(|claim| claim.winner);
        if self.is_lenient() && winner == Some(state.turn().other()) {
            return MoveError::GameOver(winner, Termination::Resignation);
        }
        if claim.is_some() && self.setup.options.trust {
            return MoveError::GameOver(winner, Termination::TrustedClaim);
        }
        if self.is_lenient() && winner.is_none() && state.hooks().is_drawn_for_some_engines() {
            return MoveError::GameOver(None, Termination::EngineDraw);
        }
        match claim {
            Some(Claim { line, .. }) => {
                let reason = format!("it claims a result that the rules do not give: {line}");
                self.forfeit(Termination::Refusal, reason)
            }
            None => {
                self.forfeit(Termination::NullMove, "it had a legal move and gave none".to_owned())
            }
        }
    }

    /// The ruling on an engine whose time has run out: a forfeit, or a draw if the opponent cannot win.
    fn out_of_time(&mut self, state: &dyn GameState, reason: String) -> MoveError {
        if state.hooks().can_win(state.turn().other()) || !self.is_lenient() {
            return self.forfeit(Termination::TimeForfeit, reason);
        }
        self.lease.kill();
        MoveError::GameOver(None, Termination::TimeoutDraw)
    }

    /// The ruling on an engine whose process gave no answer.
    fn failed(&mut self, state: &dyn GameState, fault: Fault) -> MoveError {
        let reason = fault.to_string();
        if let Some(mut clock) = self.clock
            && matches!(fault, Fault::Silent(_) | Fault::Endless(_))
        {
            let ending = self.out_of_time(state, reason);
            // A forfeit is reported as such. A draw must still show an overrun on the clock.
            if let MoveError::GameOver(..) = ending {
                clock.charge(clock.allowance() + Duration::from_millis(1));
                self.clock = Some(clock);
            }
            return ending;
        }
        let termination = match fault {
            Fault::Silent(_) => Termination::Hang,
            Fault::Endless(_) => Termination::EndlessOutput,
            Fault::Refused(_) => Termination::Refusal,
            Fault::Ended(_) => Termination::Crash,
            Fault::Unsupported(error) => return self.abort(error),
            Fault::Cancelled => return self.abort(Error::interrupted()),
        };
        self.forfeit(termination, reason)
    }

    /// Ends the game without a result. The engine may be in mid-search, so it is killed, and does not
    /// go back to the pool.
    fn abort(&mut self, error: Error) -> MoveError {
        self.lease.kill();
        MoveError::Aborted(error)
    }

    fn forfeit(&mut self, termination: Termination, reason: String) -> MoveError {
        MoveError::Forfeit(Forfeit { termination, reason, transcript: self.lease.kill() })
    }
}

/// What `clock` shows after a move that took `time`. If the move lost on time, this is minus the
/// milliseconds by which it was late.
fn milliseconds_left_after(mut clock: Clock, time: Duration) -> i64 {
    let balance = clock.left() as i64 - time.as_millis() as i64;
    let was_in_time = clock.charge(time);
    if was_in_time { clock.left() as i64 } else { balance.min(0) }
}

fn negated(score: Score) -> Score {
    match score {
        Score::Points(points) => Score::Points(points.saturating_neg()),
        Score::Mate(moves) => Score::Mate(moves.saturating_neg()),
    }
}
