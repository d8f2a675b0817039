//! Checks an engine in short games against the random bot: its moves, its scores and its draw rules.

use super::diagnosis::Finding;
use super::examination::{ENGINE, Examination, PARTLY_RANDOM_ENGINE, RANDOM_OPPONENT};
use crate::arena::{GameRecord, GameSpec};
use crate::error::Result;
use crate::game_api::{Referee, Score, Seat, with_moves};
use crate::seed::Rng;
use crate::spec::Adjudication;

/// The players of each game, by seat.
const GAMES: [[usize; 2]; 6] = [
    [ENGINE, RANDOM_OPPONENT],
    [RANDOM_OPPONENT, ENGINE],
    [ENGINE, RANDOM_OPPONENT],
    [RANDOM_OPPONENT, ENGINE],
    [PARTLY_RANDOM_ENGINE, RANDOM_OPPONENT],
    [RANDOM_OPPONENT, PARTLY_RANDOM_ENGINE],
];

/// The most moves that each side makes in one of those games.
const MAX_MOVES: u32 = 30;

/// A score that says that a side is winning, in any engine's units.
const WINNING: i32 = 200;

/// Plays the [`GAMES`] of the engine called `name`. Those without random moves give the examination
/// its test positions, and fill `last_scores`.
pub fn check_legal_play(
    examination: &mut Examination,
    name: &str,
    last_scores: &mut LastScores,
) -> Result<Finding> {
    let adjudication = &Adjudication { max_moves: Some(MAX_MOVES), ..Adjudication::default() };
    let referee = examination.games.referee();
    for (players, seed) in GAMES.into_iter().zip(0..) {
        let opening = referee.opening(seed);
        let spec = GameSpec {
            id: seed,
            game: 0,
            opening: &opening,
            players,
            names: players.map(|player| if player == RANDOM_OPPONENT { "random" } else { name }),
            seed,
            adjudication,
            retry_after_failure: false,
        };
        let game = examination.games.play(&spec, &examination.cancel)?;

        // Only a game with a fault has a transcript, whose first line says what the fault was.
        if let Some(transcript) = &game.transcript.0 {
            let reason = transcript.lines().next().unwrap_or_default();
            let advice = "Fix the engine, or check `protocol`, `first_rank` and its limits. \
                          `rungs match` keeps the transcript of such a game.";
            return Ok(Finding::problem("legal", reason, advice));
        }
        if players.contains(&ENGINE) {
            let seat = if players[0] == ENGINE { Seat::First } else { Seat::Second };
            last_scores.by_seat[seat.index()].push(last_score(referee, &opening, &game, seat)?);
            let later = early_position(&opening, &game);
            examination.positions.extend([opening, later]);
        }
    }
    Ok(Finding::ok("legal", format!("Every move of {} short games was legal.", GAMES.len())))
}

/// The position two plies into `game`, or at most a third of the way into a shorter game.
fn early_position(opening: &str, game: &GameRecord) -> String {
    let plies = (game.plies.unwrap_or(0) / 3).min(2);
    let moves: Vec<&str> = game.moves.split(' ').take(plies as usize).collect();
    with_moves(opening, &moves.join(" "))
}

/// The last score that `seat` reported in `game`, in points.
fn last_score(
    referee: &dyn Referee,
    opening: &str,
    game: &GameRecord,
    seat: Seat,
) -> Result<Option<i32>> {
    let moves_second = referee.set_up(opening)?.turn() != seat;
    let own_moves = game.move_data.iter().skip(usize::from(moves_second)).step_by(2);
    Ok(own_moves.filter_map(|data| data.score).last().map(Score::points))
}

/// The engine's last score in each of its games against the random bot.
#[derive(Default)]
pub struct LastScores {
    by_seat: [Vec<Option<i32>>; 2],
}

impl LastScores {
    /// A finding if the engine's scores are missing, or are for the wrong side. The engine should
    /// think that it is beating the random bot from either seat.
    pub fn check(&self, run_uses_scores: bool) -> Option<Finding> {
        if self.by_seat.iter().flatten().all(Option::is_none) {
            let advice = "Do not adjudicate its games by score.";
            let finding = Finding::problem("scores", "It reports no scores.", advice);
            return Some(finding.problem_only_if(run_uses_scores));
        }

        let [as_first, as_second] = &self.by_seat;
        let wins_as_first = as_first.iter().all(|last| last.is_some_and(|score| score >= WINNING));
        let loses_as_second =
            as_second.iter().all(|last| last.is_some_and(|score| score <= -WINNING));
        if !(wins_as_first && loses_as_second) {
            return None;
        }
        let message =
            "Against random moves, it says that it wins in the first seat and loses in the second.";
        let advice = "Set `whitepov = true` if its scores are for the first seat, and remove that \
                      key if they are not.";
        Some(Finding::problem("scores", message, advice))
    }
}

/// A note if the engine stops in a long game without captures, which our rules play on.
pub fn check_early_draw(examination: &Examination) -> Result<Option<Finding>> {
    let referee = examination.games.referee();
    let mut rng = Rng::new(1);
    let mut position = referee.opening(0);
    // Play random quiet moves until some engines would call the game drawn.
    let quiet_plies = loop {
        let state = referee.set_up(&position)?;
        let Some(quiet_plies) = state.hooks().halfmove_clock() else { return Ok(None) };
        if state.hooks().is_drawn_for_some_engines() {
            break quiet_plies;
        }
        let stays_quiet = |next: &String| {
            let Ok(next) = referee.set_up(next) else { return false };
            next.hooks().halfmove_clock() > Some(quiet_plies) && next.outcome().is_none()
        };
        let mut moves = state.legal_moves();
        rng.shuffle(&mut moves);
        match moves.iter().map(|mv| with_moves(&position, mv)).find(stays_quiet) {
            Some(next) => position = next,
            None => return Ok(None),
        }
    };

    if examination.ask(&position, None)?.is_some() {
        return Ok(None);
    }
    let message = format!("It holds a game drawn after {quiet_plies} plies without a capture.");
    let advice =
        "Such games are scored as draws. For the rules to agree, lower `no_capture_plies`.";
    Ok(Some(Finding::note("draws", message, advice)))
}
