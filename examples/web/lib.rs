//! A ladder's `Levels` as a WebAssembly module. `levels.mjs` writes a JSON request into the module's
//! buffer, and reads the reply from there.

// Exporting a function under its own name counts as unsafe. Nothing else here is.
#![allow(unsafe_code)]

use std::cell::RefCell;

use rungs::games::{battleship::Battleship, chess::Chess, gomoku::Gomoku, xiangqi::Xiangqi};
use rungs::{Catalog, Game, Ladder, Levels, Result};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(untagged)]
enum Request {
    Load { ladder: String },
    Ask(Question),
}

#[derive(Deserialize)]
struct Question {
    seed: u64,
    opening: Option<String>,
    moves: Vec<String>,
    /// The level whose move is wanted, if one is.
    level: Option<String>,
}

type Answerer = Box<dyn Fn(&Question) -> Result<Value>>;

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
        Request::Load { ladder } => {
            let ladder = Ladder::parse(&ladder, "ladder.toml", &Catalog::default())?;
            let others = || load::<Gomoku>(&ladder).or_else(|_| load::<Battleship>(&ladder));
            Ok(load::<Chess>(&ladder)
                .or_else(|_| load::<Xiangqi>(&ladder))
                .or_else(|_| others())?)
        }
        Request::Ask(question) => LOADED
            .with_borrow(|loaded| Ok(loaded.as_ref().ok_or("no ladder is loaded")?(&question)?)),
    }
}

fn load<G: Game>(ladder: &Ladder) -> Result<Value> {
    let levels = Levels::<G>::new(ladder)?;
    let names = json!(Vec::from_iter(levels.all().iter().map(|level| &level.name)));
    LOADED.set(Some(Box::new(move |question| answer(&levels, question))));
    Ok(names)
}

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
    let (state, level) = (&game.state, question.level.as_ref().map(|it| levels.clone().pin(it)));
    let choice = level.transpose()?.and_then(|level| level.choose(&game, state.turn()));
    let legal = state.legal_moves().into_iter().filter(|_| state.outcome().is_none());
    Ok(json!({
        "move": choice.map(|mv| state.write_move(mv)),
        "turn": state.turn().index(),
        "legalMoves": Vec::from_iter(legal.map(|mv| state.write_move(mv))),
        "position": state.write_position(),
        "diagram": state.diagram(),
        "outcome": state.outcome().map(|outcome| {
            json!({ "winner": outcome.winner.map(|seat| seat.index()), "termination": outcome.termination })
        }),
    }))
}
