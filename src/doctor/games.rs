//! Checks an engine in short games against the random bot: its moves, its scores and its draw rules.

use super::Finding;
use super::engine::EngineChecks;
use crate::arena::{GameRecord, GameSpec};
use crate::error::Result;
use crate::game_api::{Score, with_moves};
use crate::seed::Rng;
use crate::spec::Adjudication;

/// The players by seat, as `EngineUnderTest` numbers them. In the last two games, some of the
/// engine's moves are made for it.
const GAMES: [[usize; 2]; 6] = [[0, 1], [1, 0], [0, 1], [1, 0], [2, 1], [1, 2]];

/// The games whose positions and scores are used.
const PLAIN_GAMES: usize = 4;

/// A score that says that a side is winning, in any engine's units.
const WINNING: i32 = 200;

impl EngineChecks<'_> {
    /// Plays the games, and keeps positions and scores from them for the other checks.
    pub fn legal_play(&mut self) -> Result<Finding> {
        let adjudication = &Adjudication { max_moves: Some(30), ..Adjudication::default() };
        for (players, seed) in GAMES.into_iter().zip(0..) {
            let opening = &self.games.referee().opening(seed);
            let names = players.map(|at| if at == 1 { "random" } else { &self.diagnosis.name });
            let (id, retry_after_failure) = (seed, false);
            let spec = GameSpec {
                id,
                game: 0,
                opening,
                players,
                names,
                seed,
                adjudication,
                retry_after_failure,
            };
            let game = self.games.play(&spec, self.cancel)?;
            if let Some(transcript) = game.transcript.0 {
                let advice = "Fix the engine, or check `protocol`, `first_rank` and its limits. \
                              `rungs match` keeps the transcript of such a game.";
                let reason = transcript.lines().next().unwrap_or_default();
                return Ok(Finding::problem("legal", reason, advice));
            } else if seed < PLAIN_GAMES as u64 {
                let plies = game.plies.unwrap_or(0).min(6) as usize / 3;
                let early = Vec::from_iter(game.moves.split(' ').take(plies));
                self.positions.extend([opening.clone(), with_moves(opening, &early.join(" "))]);
                self.last_scores.push(self.last_score(opening, &game, players)?);
            }
        }
        Ok(Finding::ok("legal", format!("Every move of {} short games was legal.", GAMES.len())))
    }

    fn last_score(
        &self,
        opening: &str,
        game: &GameRecord,
        players: [usize; 2],
    ) -> Result<Option<i32>> {
        let is_waiting = players[self.games.referee().set_up(opening)?.turn().index()] != 0;
        let own = game.move_data.iter().skip(is_waiting.into()).step_by(2);
        Ok(own.filter_map(|data| data.score).last().map(Score::points))
    }

    /// A finding if the engine's scores are missing, or are for the wrong side. It should think that
    /// it is beating the random bot from either seat.
    pub fn scores(&self, are_needed: bool) -> Option<Finding> {
        if self.last_scores.iter().all(Option::is_none) {
            let advice = "Do not adjudicate its games by score.";
            return Some(
                Finding::problem("scores", "It reports no scores.", advice).only_if(are_needed),
            );
        }
        let in_seat = |seat: usize| self.last_scores.iter().skip(seat).step_by(2);
        let loses_second = in_seat(1).all(|score| score.is_some_and(|it| it <= -WINNING));
        (loses_second && in_seat(0).all(|&score| score >= Some(WINNING))).then(|| {
            let message = "Against random moves, it says that it wins in the first seat and loses in \
                           the second.";
            let advice = "Set `whitepov = true` if its scores are for the first seat, and remove that \
                          key if they are not.";
            Finding::problem("scores", message, advice)
        })
    }

    /// A finding if the engine stops in a long game without captures, which our rules play on.
    pub fn early_draw(&self) -> Result<Option<Finding>> {
        let (referee, mut rng) = (self.games.referee(), Rng::new(1));
        let mut position = referee.opening(0);
        loop {
            let state = referee.set_up(&position)?;
            let Some(plies) = state.halfmove_clock() else { return Ok(None) };
            if state.is_drawn_for_some_engines() {
                let message =
                    format!("It holds a game drawn after {plies} plies without a capture.");
                let advice = "Such games are scored as draws. For the rules to agree, lower \
                              `no_capture_plies`.";
                let finding = Finding::problem("draws", message, advice).only_if(false);
                return Ok(self.ask(&position, None)?.is_none().then_some(finding));
            }
            let is_quiet = |next: &String| {
                let next = referee.set_up(next);
                next.is_ok_and(|it| it.halfmove_clock() > Some(plies) && it.outcome().is_none())
            };
            let mut moves = state.legal_moves();
            rng.shuffle(&mut moves);
            match moves.iter().map(|mv| with_moves(&position, mv)).find(is_quiet) {
                Some(next) => position = next,
                None => return Ok(None),
            }
        }
    }
}
