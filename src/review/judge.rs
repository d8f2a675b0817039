//! The bot or engine that says what a move lost.

use super::ReviewRequest;
use super::scan::StoredMove;
use crate::arena::{MoveRequest, PlayedMove, RefereedGames};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{Limits, Referee, Seat, with_moves};
use crate::spec::RunSpec;

/// The longest run of forced moves that is followed to reach a score.
const MAX_FORCED_MOVES: usize = 32;

/// A move that seems a blunder is judged again with this many times the nodes.
const RECHECK_FACTOR: u64 = 10;

/// A judge that scores none of this many positions is taken to report no scores.
const PROBES: usize = 20;

pub struct Judge<'a> {
    games: RefereedGames,
    name: &'a str,
    request: &'a ReviewRequest,
    cancel: Cancellation,
}

pub enum Judgement {
    /// How far the move lowered its player's score, and the judge's own move.
    Loss(u32, String),
    /// The score was at the cap before the move.
    Decided,
    Unscored,
}

impl<'a> Judge<'a> {
    /// The judge of `request`, under the rules of `run`.
    pub fn start(run: &RunSpec, request: &'a ReviewRequest, cancel: Cancellation) -> Result<Self> {
        let (mut spec, player) = (request.judge.clone(), &request.judge.players[0]);
        if player.strength.random_moves > 0.0 || player.strength.has_softmax() {
            return Err(Error::input("a judge must play its best move")
                .help("remove its `random_moves`, `temperature` and `max_loss`"));
        }
        (spec.rules, spec.versions) = (run.rules.clone(), run.versions);
        spec.files.extend(run.files.clone());
        let games = RefereedGames::new(&spec, &Default::default())?;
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
            if self.ask(&mv.position_and_move().0, None)?.is_some_and(|it| it.data.score.is_some())
            {
                return Ok(());
            }
        }
        let help = match self.referee().protocols().is_empty() {
            true => "a game can be reviewed only if one of its bots scores positions",
            false => {
                "choose a bot that searches or an engine, with enough `nodes` to finish depth 1"
            }
        };
        Err(Error::input(format!("the judge `{}` reports no scores", self.name)).help(help))
    }

    pub fn judge(&self, mv: &StoredMove) -> Result<Judgement> {
        let (position, played) = mv.position_and_move();
        let seat = self.referee().set_up(&position)?.turn();
        let Some((before, best)) = self.score(position.clone(), seat, None)? else {
            return Ok(Judgement::Unscored);
        };
        if before.unsigned_abs() >= self.request.cap {
            return Ok(Judgement::Decided);
        } else if best == played {
            return Ok(Judgement::Loss(0, best));
        }
        let after = |mv: &str, limits| {
            self.score(with_moves(&position, mv), seat, limits).map(|it| it.map(|(score, _)| score))
        };
        let mut loss = after(played, None)?.map(|after| before - after);
        // The search after a move sees further than the one before it. If it finds a threat that no
        // move would have stopped, the move is not to blame. So compare the two moves alike.
        if loss >= Some(self.request.blunder as i32) && !best.is_empty() {
            let own = self.request.judge.players[0].strength.limits;
            let limits =
                own.nodes.map(|nodes| Limits { nodes: Some(RECHECK_FACTOR * nodes), ..own });
            loss = after(&best, limits)?.zip(after(played, limits)?).map(|(best, own)| best - own);
        }
        Ok(loss
            .map_or(Judgement::Unscored, |loss| Judgement::Loss(loss.max(0).unsigned_abs(), best)))
    }

    /// The capped score of `position` for `seat`, and the judge's move there, which is empty if it
    /// has none. Players answer a forced move without searching, so such moves are played out.
    fn score(
        &self,
        mut position: String,
        seat: Seat,
        limits: Option<Limits>,
    ) -> Result<Option<(i32, String)>> {
        let (cap, mut first_move) = (self.request.cap as i32, None);
        for _ in 0..=MAX_FORCED_MOVES {
            let state = self.referee().set_up(&position)?;
            let sign = |side: Seat| if side == seat { 1 } else { -1 };
            let score = match state.outcome() {
                Some(outcome) => outcome.winner.map_or(0, |winner| sign(winner) * cap),
                None => match self.ask(&position, limits)? {
                    // It resigned.
                    None => sign(state.turn()) * -cap,
                    Some(PlayedMove { mv, data, .. }) => {
                        position = with_moves(&position, &mv);
                        first_move.get_or_insert(mv);
                        match data.score {
                            Some(score) => sign(state.turn()) * score.points().clamp(-cap, cap),
                            None if data.nodes.unwrap_or(0) == 0 => continue,
                            None if state.legal_moves().len() == 1 => continue,
                            None => break,
                        }
                    }
                },
            };
            return Ok(Some((score, first_move.unwrap_or_default())));
        }
        Ok(None)
    }

    /// Each position is a new game to the judge, so no answer depends on an earlier one.
    fn ask(&self, position: &str, limits: Option<Limits>) -> Result<Option<PlayedMove>> {
        if self.cancel.is_cancelled() {
            return Err(Error::interrupted());
        }
        let request = MoveRequest { player: 0, position, seed: self.request.seed, limits };
        self.games.ask(&request, &self.cancel).map_err(|error| error.about(self.name))
    }
}
