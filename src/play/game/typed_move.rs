//! Reads a move as a person types it, or finds the rule that forbids it.

use super::problem::{Problem, ProblemKind, Setback};
use crate::game_api::{GameState, ShownMove};
use crate::play::names::tidied;

/// What the games' errors have between a move and the reason why it cannot be played.
const VERDICTS: [&str; 2] = [" is illegal: ", " is ambiguous: "];

/// Every legal move, as the page shows it.
pub fn shown_moves(state: &dyn GameState) -> Result<Vec<ShownMove>, Setback> {
    let shown = state.legal_moves().into_iter().map(|mv| state.shown_move(&mv));
    shown.collect::<Result<_, _>>().map_err(Setback::of_referee)
}

/// The legal move that `typed` means, as the game writes it. Nothing is played.
pub fn read(state: &mut dyn GameState, typed: &str) -> Result<String, Setback> {
    let typed = tidied(typed);
    let spellings = spellings(&typed);
    if let Some(legal) = spellings.iter().find(|spelling| state.is_legal(spelling))
        && let Some(mv) = state.normalize(legal)
    {
        return Ok(mv);
    }

    // A referee may show its moves in a notation that it does not read.
    let legal_moves = shown_moves(state)?;
    let as_shown: Vec<&ShownMove> =
        legal_moves.iter().filter(|shown| shown.text.eq_ignore_ascii_case(&typed)).collect();
    if let [only] = as_shown[..] {
        return Ok(only.mv.clone());
    }

    // No spelling is legal, so playing one changes nothing, and gives the game's own reason.
    let reason = spellings.iter().find_map(|spelling| {
        let error = state.play(spelling).err()?;
        let start = VERDICTS.iter().find_map(|verdict| error.message().find(verdict))?;
        Some(error.message()[start..].to_owned())
    });
    let message = match (reason, legal_moves.first()) {
        (Some(reason), _) => format!("{typed:.30}{reason}"),
        (None, Some(example)) => {
            format!("“{typed:.30}” is not a legal move here. One that is: {}", example.text)
        }
        (None, None) => format!("“{typed:.30}” is not a legal move here"),
    };
    Err(Setback::Problem(Problem::new(ProblemKind::Illegal, message)))
}

/// The text as it is, and then as someone who does not mind capitals and spaces may have meant it.
fn spellings(typed: &str) -> [String; 3] {
    let lower = typed.replace(' ', "").to_ascii_lowercase();
    let mut capitalized = lower.clone();
    if let Some(first) = capitalized.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    [typed.to_owned(), lower, capitalized]
}
