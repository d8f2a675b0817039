//! An engine during one game: its clock, and the ruling on each of its answers.

use std::time::Duration;

use super::player::{Forfeit, MoveError, PlayedMove, Turn};
use super::{MoveData, SearchLog, Termination, multipv};
use crate::clock::{Clock, Timing};
use crate::error::Error;
use crate::game_api::{
    GameState, History, MoveSource, Polyglot, Protocol, Request, Score, Seat, Softmax,
};
use crate::protocol::{Answer, Ban, Claim, EngineSetup, Fault, Go, Lease, View};
use crate::seed::Rng;

pub struct EnginePlayer<'a> {
    pub lease: Lease<'a>,
    pub clock: Option<Clock>,
    /// If it is set, it gets each search.
    pub searches: Option<SearchLog>,
    setup: &'a EngineSetup,
    /// Its own opening book.
    book: Option<&'a Polyglot>,
    has_had_turn: bool,
    /// Under an outside referee, the game as it was last told of it.
    told: History,
}

impl<'a> EnginePlayer<'a> {
    pub fn new(
        lease: Lease<'a>,
        setup: &'a EngineSetup,
        book: Option<&'a Polyglot>,
        timing: Option<Timing>,
        history: &History,
    ) -> Self {
        let mut clock = timing.map(Clock::new);
        if setup.conventions.starts_with_increment {
            clock.iter_mut().for_each(Clock::add_first_increment);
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

    /// Engines count a time control's moves from the start of the game, so at its first turn the
    /// moves of the opening are added to its clock.
    fn begin_turn(&mut self, seat: Seat, history: &History) {
        let counts_opening = !self.has_had_turn && !self.setup.conventions.clock_ignores_opening;
        if let Some(clock) = self.clock.as_mut().filter(|_| counts_opening) {
            let setup_moves = (self.lease.setup_plies() + u32::from(seat == Seat::First)) / 2;
            clock.count_book_moves(history.own_moves() + setup_moves);
        }
        self.has_had_turn = true;
    }

    pub(super) fn play(
        &mut self,
        state: &mut dyn GameState,
        source: MoveSource,
        turn: &Turn,
    ) -> Result<PlayedMove, MoveError> {
        self.begin_turn(state.turn(), turn.history);
        let mv = match source {
            MoveSource::Random(request) => state.play_random(request)?,
            MoveSource::Search(request) => match self.move_without_search(state, &request, turn) {
                Some(mv) => state.play(&mv)?,
                None => return self.search(state, &request, turn),
            },
        };
        // The move takes no time, but earns its increment and counts towards the session.
        self.clock.as_mut().map(|clock| clock.charge(Duration::ZERO));
        Ok(PlayedMove::new(mv, MoveData::default()))
    }

    /// The win in one that `temperature` and `max_loss` require, or else a move of its own book.
    fn move_without_search(
        &self,
        state: &dyn GameState,
        request: &Request,
        turn: &Turn,
    ) -> Option<String> {
        let from_book = || {
            let (book, depth) = (self.book?, self.setup.options.bookdepth.unwrap_or(u32::MAX));
            (turn.history.own_moves() < depth)
                .then(|| book.pick(state, &mut Rng::new(request.seed)))?
        };
        let win = request.has_softmax().then(|| state.winning_move()).flatten();
        win.or_else(from_book).filter(|mv| !request.excluded_moves().contains(mv))
    }

    /// Adds the search that began after `ply` plies, on the clock `before`, to any log.
    fn log_search(&mut self, ply: u32, time: Duration, before: Option<Clock>) {
        if let Some(log) = &mut self.searches {
            let elapsed = time.as_millis() as u64;
            let left = before.map(|mut clock| {
                let overdrawn = clock.left() as i64 - elapsed as i64;
                if clock.charge(time) { clock.left() as i64 } else { overdrawn.min(0) }
            });
            log.end_search(ply, elapsed, left);
        }
    }

    fn search(
        &mut self,
        state: &mut dyn GameState,
        request: &Request,
        turn: &Turn,
    ) -> Result<PlayedMove, MoveError> {
        let ban = self.ban(state, request);
        let (seat, limits, opponent) = (state.turn(), request.limits, turn.opponent_clock);
        let (clock, lines) = (self.clock, multipv::lines(request));
        let view = (self.setup.protocol.name == Protocol::JSON.name).then(|| View {
            position: state.position_as_json(),
            legal_moves: ban.as_ref().map_or_else(|| state.legal_moves(), |it| it.legal.clone()),
        });
        let (ban, view, seed) = (ban.as_ref(), view.as_ref(), request.seed);
        let go = Go { seat, limits, clock, opponent, ban, lines, view, seed };
        let restated = view.is_none().then(|| state.history()).flatten();
        if let Some(history) = &restated {
            self.follow(history, turn).map_err(|fault| self.failed(state, fault))?;
        }
        let history = restated.as_ref().unwrap_or(turn.history);
        let (is_legal, output) =
            (|mv: &str| state.is_legal(mv), self.searches.as_mut().map(|it| &mut it.output));
        let searched = self.lease.search(history, &go, turn.cancel, is_legal, output);
        let mut time =
            searched.as_ref().map_or_else(|_| self.lease.time_taken(), |(_, time)| *time);
        if self.setup.conventions.counts_whole_milliseconds {
            time = Duration::from_millis(time.as_millis() as u64);
        }
        self.log_search(state.plies(), time, clock);
        let (mut answer, _) = searched.map_err(|fault| self.failed(state, fault))?;
        if self.setup.conventions.takes_bound_as_score {
            answer.score = answer.score.or(answer.bound);
        }
        if self.setup.options.whitepov && seat == Seat::Second {
            let lines = answer.lines.iter_mut().flatten().map(|(_, score)| score);
            lines.chain(&mut answer.score).for_each(|score| *score = negated(*score));
        }
        if let Some(softmax) = Softmax::of(request).filter(|_| state.is_legal(&answer.mv)) {
            multipv::pick(&mut answer, softmax, state);
        }
        if turn.control.is_some() {
            // A GUI is given the move, and decides for itself when the game is over.
            answer.resigns &= !state.is_legal(&answer.mv);
            if state.normalize(&answer.mv).is_some_and(|mv| request.excluded_moves().contains(&mv))
            {
                return Err(MoveError::GameOver(Some(seat.other()), Termination::Foul));
            }
        }
        let played = self.accept(state, &answer, time)?;
        if let Some(reply) = answer.ponder.filter(|reply| state.is_legal(reply)) {
            let go = Go { clock: self.clock, ban: None, ..go };
            self.lease.ponder(history, &go, [&played.mv, &reply]);
        }
        Ok(played)
    }

    /// Starts a new game in the engine, unless `history` goes on from what it was last told.
    fn follow(&mut self, history: &History, turn: &Turn) -> Result<(), Fault> {
        let told = std::mem::replace(&mut self.told, history.clone());
        let goes_on = history.start == told.start && history.moves.starts_with(&told.moves);
        if goes_on { Ok(()) } else { self.lease.new_game(history, turn.cancel) }
    }

    fn ban(&self, state: &dyn GameState, request: &Request) -> Option<Ban> {
        let banned = [state.banned_moves(), request.excluded_moves()].concat();
        let is_told = !self.setup.rulings.is_first() && !self.setup.conventions.omits_banned_moves;
        (!banned.is_empty() && is_told).then(|| {
            let mut legal = state.legal_moves();
            legal.retain(|mv| !banned.contains(mv));
            Ban { banned, legal }
        })
    }

    /// The first version made a forfeit of every game that an engine did not play out.
    fn has_current_rulings(&self) -> bool {
        !self.setup.rulings.is_first() && !self.setup.conventions.forfeits_unfinished_games
    }

    /// Makes the move of an answer that took the engine so much `time`.
    fn accept(
        &mut self,
        state: &mut dyn GameState,
        answer: &Answer,
        time: Duration,
    ) -> Result<PlayedMove, MoveError> {
        let seat = state.turn();
        if self.clock.as_mut().is_some_and(|clock| !clock.charge(time)) {
            let reason = format!("it took {} ms, which is more than it had", time.as_millis());
            return Err(self.out_of_time(state, reason));
        } else if answer.resigns {
            return Err(MoveError::GameOver(Some(seat.other()), Termination::Resignation));
        } else if answer.mv.is_empty() {
            return Err(self.gave_no_move(state, answer.claim.as_ref()));
        } else if self.setup.conventions.requires_exact_notation
            && state.normalize(&answer.mv).as_ref() != Some(&answer.mv)
        {
            let reason = format!("`{:.20}` is not a move in UCI's form", answer.mv);
            return Err(self.forfeit(Termination::IllegalMove, reason));
        }
        let mv = state.play(&answer.mv).map_err(|error| {
            if state.has_failed() {
                return MoveError::Aborted(error);
            } else if self.has_current_rulings() && state.is_foul(&answer.mv) {
                return MoveError::GameOver(Some(seat.other()), Termination::Foul);
            }
            let reason = format!("{:.300}, in {}", error.message(), state.write_position());
            self.forfeit(Termination::IllegalMove, reason)
        })?;
        let Answer { score, depth, nodes, seldepth, .. } = *answer;
        let time_ms = self.clock.map(|_| time.as_millis() as u64);
        Ok(PlayedMove::new(mv, MoveData { score, depth, nodes, seldepth, time_ms }))
    }

    fn gave_no_move(&mut self, state: &dyn GameState, claim: Option<&Claim>) -> MoveError {
        let (winner, is_current) = (claim.and_then(|it| it.winner), self.has_current_rulings());
        match claim {
            _ if is_current && winner == Some(state.turn().other()) => {
                MoveError::GameOver(winner, Termination::Resignation)
            }
            Some(_) if self.setup.options.trust => {
                MoveError::GameOver(winner, Termination::TrustedClaim)
            }
            _ if is_current && winner.is_none() && state.is_drawn_for_some_engines() => {
                MoveError::GameOver(None, Termination::EngineDraw)
            }
            Some(Claim { line, .. }) => {
                let reason = format!("it claims a result that the rules do not give: {line}");
                self.forfeit(Termination::Refusal, reason)
            }
            None => {
                self.forfeit(Termination::NullMove, "it had a legal move and gave none".to_owned())
            }
        }
    }

    fn out_of_time(&mut self, state: &dyn GameState, reason: String) -> MoveError {
        if state.can_win(state.turn().other()) || !self.has_current_rulings() {
            return self.forfeit(Termination::TimeForfeit, reason);
        }
        self.lease.kill();
        MoveError::GameOver(None, Termination::TimeoutDraw)
    }

    fn failed(&mut self, state: &dyn GameState, fault: Fault) -> MoveError {
        let reason = fault.to_string();
        let termination = match (fault, &mut self.clock) {
            (Fault::Silent(_) | Fault::Endless(_), Some(clock)) => {
                let mut late = *clock;
                late.charge(clock.allowance() + Duration::from_millis(1));
                let ending = self.out_of_time(state, reason);
                // A forfeit is reported as such. A draw must still show that the time ran out.
                if let MoveError::GameOver(..) = ending {
                    self.clock = Some(late);
                }
                return ending;
            }
            (Fault::Silent(_), _) => Termination::Hang,
            (Fault::Endless(_), _) => Termination::EndlessOutput,
            (Fault::Refused(_), _) => Termination::Refusal,
            (Fault::Ended(_), _) => Termination::Crash,
            (Fault::Unsupported(error), _) => return self.abort(error),
            (Fault::Cancelled, _) => return self.abort(Error::interrupted()),
        };
        self.forfeit(termination, reason)
    }

    /// The engine may be in mid-search, so it must not go back to the pool.
    fn abort(&mut self, error: Error) -> MoveError {
        self.lease.kill();
        error.into()
    }

    fn forfeit(&mut self, termination: Termination, reason: String) -> MoveError {
        MoveError::Forfeit(Forfeit { termination, reason, transcript: self.lease.kill() })
    }
}

fn negated(score: Score) -> Score {
    match score {
        Score::Points(points) => Score::Points(points.saturating_neg()),
        Score::Mate(moves) => Score::Mate(moves.saturating_neg()),
    }
}
