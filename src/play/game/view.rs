//! The JSON that shows a game to its person. Until the game has ended it holds nothing that their
//! seat may not know: none of the opponent's ships, and in a blind game no level. It never holds the
//! seed or the opening.

use std::collections::BTreeMap;

use serde::Serialize;

use super::problem::Setback;
use super::replay::{Phase, Replay};
use super::{counting, typed_move, wording};
use crate::game_api::{BoardKind, RefusedMove, Scene, ShownCount, ShownMove};
use crate::play::store::{CountDoubt, GameEnding, GameResult, ResultCounts, SavedGame};

/// What is shown in place of an opponent's move that the game hides.
const HIDDEN_MOVE: &str = "…";

/// A game that is left after this many moves of each side counts as resigned. Otherwise leaving lost
/// games would make a level look easy.
const MOVES_THAT_COUNT: usize = 3;

#[derive(Serialize)]
pub struct GameView {
    person: String,
    /// `None` while a blind game goes on.
    level: Option<usize>,
    is_blind: bool,
    /// The person's seat.
    seat: usize,
    is_seat_drawn: bool,
    #[serde(flatten)]
    scene: Scene,
    /// The cells that the latest move changed. In battleship, those of both sides' latest shots.
    changed: Vec<usize>,
    /// Each move as people write it, with the index of the seat that made it.
    moves: Vec<(String, usize)>,
    /// The person's words on the moves that felt wrong, by ply.
    marks: BTreeMap<usize, String>,
    /// What has happened since the person's last move.
    news: String,
    /// Whether the page is to ask for the level's reply.
    is_waiting: bool,
    /// The legal moves, as the game writes them. Empty unless it is the person's turn.
    legal: Vec<String>,
    /// The same moves, with the squares that make them.
    clicks: Vec<ShownMove>,
    refused: Vec<RefusedMove>,
    hint: Option<ShownMove>,
    helped: bool,
    /// In Go, the count that is on offer or was accepted.
    count: Option<ShownCount>,
    count_doubt: Option<CountDoubt>,
    /// Whether the person has refused a count, and no stone has been played since.
    is_resumed: bool,
    /// The person's result, and how it came about.
    ending: Option<(GameResult, String)>,
    /// Whether the level or the referee has failed since the level's last move.
    has_failed: bool,
    /// The result that is stored if the person starts another game now.
    if_left: Option<GameResult>,
    /// The person's results in all their games so far.
    results: ResultCounts,
}

impl GameView {
    pub(super) fn new(
        game: &SavedGame,
        replay: &Replay,
        hint: Option<ShownMove>,
        results: ResultCounts,
    ) -> Result<Self, Setback> {
        let state = &*replay.state;
        let phase = replay.phase(game);
        let plies = replay.plies.len();

        let mut scene = replay.scene_after(plies).clone();
        let is_battleship = matches!(scene.board, BoardKind::Battleship { .. });
        if is_battleship && phase == Phase::Over {
            // The ships that were never found are shown at last.
            scene = state.scene(None).map_err(Setback::of_referee)?.unwrap_or(scene);
        }
        let before_shots = replay.before_own_move().filter(|_| is_battleship);
        let changed = replay.changed_cells(before_shots.unwrap_or(plies.saturating_sub(1)), plies);

        let mut clicks = Vec::new();
        let mut refused = Vec::new();
        if phase == Phase::PersonsTurn {
            clicks = typed_move::shown_moves(state)?;
            refused = state.refused_moves().map_err(Setback::of_referee)?;
        }

        let count = counting::count(game, state);
        let if_left = SavedGame { ending: ending_if_left(game, replay), ..game.clone() }.result();
        Ok(Self {
            person: game.person.clone(),
            level: (!game.is_blind || phase == Phase::Over).then_some(game.level),
            is_blind: game.is_blind,
            seat: game.seat().index(),
            is_seat_drawn: game.is_seat_drawn,
            changed,
            moves: listed_moves(game, replay),
            marks: game.marks.clone(),
            news: wording::news(replay, game),
            is_waiting: matches!(phase, Phase::LevelsTurn | Phase::Judging),
            legal: clicks.iter().map(|shown| shown.mv.clone()).collect(),
            clicks,
            refused,
            hint,
            helped: game.had_help,
            count: count.map(|count| ShownCount::new(&count, &scene.board)),
            count_doubt: game.count.as_ref().and_then(|count| count.doubt),
            is_resumed: is_resumed(game, replay),
            ending: shown_ending(game),
            has_failed: game.has_failed,
            if_left,
            results,
            scene,
        })
    }
}

/// How an unfinished game ends if its person starts another. `None` if it has no result.
///
/// A game that waits for the level has none, since the engine may be hanging.
pub(super) fn ending_if_left(game: &SavedGame, replay: &Replay) -> Option<GameEnding> {
    let has_doubt = game.count.as_ref().is_some_and(|count| count.doubt.is_some());
    match replay.phase(game) {
        _ if game.has_failed => None,
        Phase::PersonsTurn if game.moves.len() / 2 >= MOVES_THAT_COUNT => Some(game.resignation()),
        Phase::Counting if !has_doubt => counting::ending(game, &*replay.state),
        _ => None,
    }
}

fn listed_moves(game: &SavedGame, replay: &Replay) -> Vec<(String, usize)> {
    let mut moves = Vec::new();
    for ply in &replay.plies {
        let is_hidden = replay.hides(ply, game);
        let text = if is_hidden { HIDDEN_MOVE.to_owned() } else { wording::in_list(ply) };
        moves.push((text, ply.seat.index()));
    }
    moves
}

fn is_resumed(game: &SavedGame, replay: &Replay) -> bool {
    let since = game.resumed_at.and_then(|resumed_at| replay.plies.get(resumed_at..));
    since.is_some_and(|plies| plies.iter().all(|ply| ply.shown.squares.is_empty()))
}

fn shown_ending(game: &SavedGame) -> Option<(GameResult, String)> {
    let result = game.result()?;
    Some((result, wording::ending(game.ending.as_ref()?.termination.as_str(), result)))
}
