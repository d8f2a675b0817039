//! The bot or engine that says what a move lost.

use super::position::{Position, resume_if_stopped};
use super::request::ReviewRequest;
use super::stored::StoredMove;
use crate::arena::{PlayedMove, Processes, RefereedGames};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{Game, Limits, Referee, Seat};
use crate::games::go::Go;

/// The longest run of forced moves that is followed to reach a score.
const MAX_FORCED_MOVES: usize = 32;

/// A move that seems a blunder is judged again with this many times the nodes.
const RECHECK_FACTOR: u64 = 10;

/// In the search for won positions, a first look has this many times fewer nodes.
const GLANCE_DIVISOR: u64 = 10;

/// A first look with fewer nodes than this would see too little.
const FEWEST_GLANCE_NODES: u64 = 200;

/// A judge that scores none of this many positions is taken to report no scores.
const PROBES: usize = 20;

pub struct MoveJudge<'a> {
    games: RefereedGames,
    name: &'a str,
    request: &'a ReviewRequest,
    cancel: Cancellation,
}

pub enum Judgement {
    Loss {
        /// How far the move lowered its player's score.
        loss: u32,
        /// The judge's own move.
        better: String,
    },
    /// The score was at the cap before the move.
    Decided,
    /// The judge gave no score, before the move or after it.
    Unscored,
}

/// What the judge makes of a position.
struct Evaluation {
    /// The score for the seat that was asked about, within the cap.
    score: i32,
    /// The judge's move, which is empty if it has none.
    best_move: String,
}

impl<'a> MoveJudge<'a> {
    pub fn start(request: &'a ReviewRequest, cancel: Cancellation) -> Result<Self> {
        let player = request.judge_player();
        if player.strength.random_moves > 0.0 || player.strength.has_softmax() {
            return Err(Error::input("a judge must play its best move")
                .help("remove its `random_moves`, `temperature` and `max_loss`"));
        }

        let games = RefereedGames::new(&request.judge, &Processes::default().obeying(&cancel))?;
        games.handshake(0, &cancel).map_err(|error| error.about(&player.name))?;
        Ok(Self { games, name: &player.name, request, cancel })
    }

    pub fn referee(&self) -> &dyn Referee {
        self.games.referee()
    }

    /// Refuses a judge that has no score for the positions of the first few `moves`.
    pub fn check_gives_scores<'m>(
        &self,
        moves: impl Iterator<Item = &'m StoredMove>,
    ) -> Result<()> {
        let mut probes = moves.take(PROBES).peekable();
        if probes.peek().is_none() {
            return Err(Error::input("the run's games have no moves to review")
                .help("its report says how they ended"));
        }
        for mv in probes {
            let answer = self.ask(&mv.position(), None)?;
            if answer.is_some_and(|played| played.data.score.is_some()) {
                return Ok(());
            }
        }

        let help = if self.request.judge.game == Go::NAME {
            "of the engines of Go, KataGo reports scores: name it as the judge"
        } else if self.referee().is_outside() {
            "have the bot reply with a `score` or `move_scores`, or choose an engine that scores"
        } else if self.referee().protocols().is_empty() {
            "a game can be reviewed only if one of its bots scores positions"
        } else {
            "choose a bot that searches or an engine, with enough `nodes` to finish depth 1"
        };
        Err(Error::input(format!("the judge `{}` reports no scores", self.name)).help(help))
    }

    /// Compares the scores before and after a move.
    pub fn judge(&self, mv: &StoredMove) -> Result<Judgement> {
        let position = mv.position();
        let played = mv.text();
        let seat = position.set_up(self.referee(), &self.cancel)?.turn();
        let Some(before) = self.evaluate(position.clone(), seat, None)? else {
            return Ok(Judgement::Unscored);
        };
        if before.score.unsigned_abs() >= self.request.cap {
            return Ok(Judgement::Decided);
        }
        let better = before.best_move;
        if better == played {
            return Ok(Judgement::Loss { loss: 0, better });
        }

        let after = |mv: &str, limits| self.evaluate(position.after(mv), seat, limits);
        let Some(after_played) = after(played, None)? else { return Ok(Judgement::Unscored) };
        let mut loss = before.score - after_played.score;

        // Under an outside referee, dice may fall after any move. Their luck is no loss, and it is
        // the same after the judge's own move.
        if self.referee().is_outside() && !better.is_empty() {
            let Some(after_better) = after(&better, None)? else { return Ok(Judgement::Unscored) };
            loss = after_better.score - after_played.score;
        }

        // The search after a move sees further than the one before it. If it finds a threat that no
        // move would have stopped, the move is not to blame. So compare the two moves alike.
        if loss >= self.request.blunder as i32 && !better.is_empty() {
            let limits = self.recheck_limits();
            let Some(after_better) = after(&better, limits)? else {
                return Ok(Judgement::Unscored);
            };
            let Some(after_played) = after(played, limits)? else { return Ok(Judgement::Unscored) };
            loss = after_better.score - after_played.score;
        }
        Ok(Judgement::Loss { loss: loss.max(0).unsigned_abs(), better })
    }

    /// The judge's move, if it scores `position` at the cap for `seat`, whose move it is.
    ///
    /// Most positions are far from won. A glance passes over those under half of the cap.
    pub fn winning_plan(&self, position: &Position, seat: Seat) -> Result<Option<String>> {
        let cap = self.request.cap as i32;
        if let Some(limits) = self.glance_limits()
            && let Some(glance) = self.evaluate(position.clone(), seat, Some(limits))?
            && glance.score < cap / 2
        {
            return Ok(None);
        }
        let evaluation = self.evaluate(position.clone(), seat, None)?;
        Ok(evaluation.filter(|found| found.score >= cap).map(|found| found.best_move))
    }

    /// Whether the judge scores `position` within `points` of even.
    pub fn is_within(&self, position: &Position, points: u32) -> Result<bool> {
        let evaluation = self.evaluate(position.clone(), Seat::First, None)?;
        Ok(evaluation.is_some_and(|found| found.score.unsigned_abs() <= points))
    }

    /// The limits for a first look at a position, unless the judge's budget is too small to divide.
    fn glance_limits(&self) -> Option<Limits> {
        let usual = self.request.judge_player().strength.limits;
        let nodes = usual.nodes? / GLANCE_DIVISOR;
        (nodes >= FEWEST_GLANCE_NODES).then_some(Limits { nodes: Some(nodes), ..usual })
    }

    /// The limits for a second look at a blunder. `None`, for a judge without a budget in nodes,
    /// means its usual limits.
    fn recheck_limits(&self) -> Option<Limits> {
        let usual = self.request.judge_player().strength.limits;
        Some(Limits { nodes: Some(RECHECK_FACTOR * usual.nodes?), ..usual })
    }

    /// Scores `position` for `seat`, unless the judge gives no score. Players answer a forced move
    /// without searching, so such moves are played out.
    fn evaluate(
        &self,
        mut position: Position,
        seat: Seat,
        limits: Option<Limits>,
    ) -> Result<Option<Evaluation>> {
        let cap = self.request.cap as i32;
        let sign = |side: Seat| if side == seat { 1 } else { -1 };
        let mut best_move = String::new();
        for _ in 0..=MAX_FORCED_MOVES {
            let mut state = position.set_up(self.referee(), &self.cancel)?;
            resume_if_stopped(&mut *state);
            if let Some(outcome) = state.outcome() {
                let score = outcome.winner.map_or(0, |winner| sign(winner) * cap);
                return Ok(Some(Evaluation { score, best_move }));
            }
            let Some(PlayedMove { mv, data, .. }) = self.ask(&position, limits)? else {
                // The judge resigned for the side to move.
                return Ok(Some(Evaluation { score: sign(state.turn()) * -cap, best_move }));
            };

            position = position.after(&mv);
            if best_move.is_empty() {
                best_move = mv;
            }
            if let Some(score) = data.score {
                let score = sign(state.turn()) * score.points().clamp(-cap, cap);
                return Ok(Some(Evaluation { score, best_move }));
            }
            let was_forced = data.nodes.unwrap_or(0) == 0 || state.legal_moves().len() == 1;
            if !was_forced {
                break;
            }
        }
        Ok(None)
    }

    /// The judge's move in `position`, or `None` if it resigns.
    fn ask(&self, position: &Position, limits: Option<Limits>) -> Result<Option<PlayedMove>> {
        let mut position = position.clone();
        // Only an outside referee needs the game's own seed.
        if !self.referee().is_outside() {
            position.seed = self.request.seed;
        }
        position.ask(&self.games, 0, limits, &self.cancel).map_err(|error| error.about(self.name))
    }
}
