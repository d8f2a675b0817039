//! A ladder's `Levels` as a WebAssembly module. `levels.mjs` writes a JSON request into the module's
//! buffer, and reads the reply from there.

// Exporting a function under its own name counts as unsafe. Nothing else here is.
#![allow(unsafe_code)]

use std::cell::RefCell;

use rungs::games::{battleship::Battleship, chess::Chess, gomoku::Gomoku, xiangqi::Xiangqi};
use rungs::{Adaptive, Catalog, Game, Ladder, Levels, PlayerState, Result};
use serde::Deserialize;
use serde_json::{Value, json};

/// What JavaScript asks of the module.
#[derive(Deserialize)]
#[serde(untagged)]
enum Call {
    Load { ladder: String },
    Ask(Question),
    Adapt(Adaptation),
}

/// Asks for a new player's state, or for the state after a game.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Adaptation {
    levels: usize,
    /// The levels' ratings among people, if they are known.
    ratings: Option<Vec<f64>>,
    win_chance: f64,
    game: Option<FinishedGame>,
}

#[derive(Deserialize)]
struct FinishedGame {
    state: PlayerState,
    level: usize,
    score: f64,
}

#[derive(Deserialize)]
struct Question {
    seed: u64,
    opening: Option<String>,
    moves: Vec<String>,
    /// The level whose move is wanted, if one is.
    level: Option<String>,
}

/// Answers questions about one ladder, whatever the type of its game.
type Answerer = Box<dyn Fn(Question) -> Result<Value>>;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static LOADED: RefCell<Option<Answerer>> = const { RefCell::new(None) };
}

/// Resizes the buffer, and returns its address.
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
pub extern "C" fn rungs_buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the request in the buffer with its reply, and returns the reply's length.
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
pub extern "C" fn rungs_call() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        let reply = reply(buffer).unwrap_or_else(|error| json!({ "error": error.to_string() }));
        *buffer = reply.to_string().into_bytes();
        buffer.len()
    })
}

fn reply(request: &[u8]) -> std::result::Result<Value, Box<dyn std::error::Error>> {
    match serde_json::from_slice(request)? {
        Call::Load { ladder } => {
            let ladder = Ladder::parse(&ladder, "ladder.toml", &Catalog::default())?;
            let names = load::<Chess>(&ladder)
                .or_else(|_| load::<Xiangqi>(&ladder))
                .or_else(|_| load::<Gomoku>(&ladder))
                .or_else(|_| load::<Battleship>(&ladder))?;
            Ok(names)
        }
        Call::Ask(question) => LOADED.with_borrow(|loaded| {
            let answerer = loaded.as_ref().ok_or("no ladder is loaded")?;
            Ok(answerer(question)?)
        }),
        Call::Adapt(adaptation) => Ok(json!(adapt(adaptation)?)),
    }
}

fn adapt(adaptation: Adaptation) -> Result<PlayerState> {
    let adaptive = match adaptation.ratings {
        Some(ratings) => Adaptive::new(ratings, adaptation.win_chance)?,
        None => Adaptive::evenly_spaced(adaptation.levels, adaptation.win_chance)?,
    };
    Ok(match adaptation.game {
        Some(game) => adaptive.update(game.state, game.level, game.score),
        None => adaptive.start(),
    })
}

/// Makes `ladder` the one that answers questions, and returns the names of its levels. Fails if it
/// is not a ladder of `G`.
fn load<G: Game>(ladder: &Ladder) -> Result<Value> {
    let levels = Levels::<G>::new(ladder)?;
    let names: Value = levels.all().iter().map(|level| level.name.as_str()).collect();
    LOADED.set(Some(Box::new(move |question| answer(&levels, &question))));
    Ok(names)
}

/// Describes the position after the question's moves, with a level's move if one is wanted.
fn answer<G: Game>(levels: &Levels<G>, question: &Question) -> Result<Value> {
    let mut game = levels.new_game(question.seed);
    if let Some(opening) = &question.opening {
        game.state = G::read_position(levels.rules(), opening)?;
    } else if G::NAME == Battleship::NAME {
        // Otherwise every game would have the same fleets.
        game.state = G::opening(levels.rules(), question.seed);
    }
    for mv in &question.moves {
        game.state.play(game.state.read_move(mv)?)?;
    }

    let state = &game.state;
    let choice = match &question.level {
        Some(name) => levels.clone().pin(name)?.choose(&game, state.turn()),
        None => None,
    };
    let legal_moves: Vec<String> = match state.outcome() {
        Some(_) => Vec::new(),
        None => state.legal_moves().into_iter().map(|mv| state.write_move(mv)).collect(),
    };
    let outcome = state.outcome().map(|outcome| {
        let winner = outcome.winner.map(|seat| seat.index());
        json!({ "winner": winner, "termination": outcome.termination })
    });
    Ok(json!({
        "move": choice.map(|mv| state.write_move(mv)),
        "turn": state.turn().index(),
        "legalMoves": legal_moves,
        "position": state.write_position(),
        "diagram": state.diagram(),
        "outcome": outcome,
    }))
}
