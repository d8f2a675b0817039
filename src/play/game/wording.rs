//! Moves and endings in a player's words.

use super::replay::{Ply, Replay};
use crate::game_api::{BoardKind, PASS};
use crate::play::store::{GameResult, SavedGame};
use crate::text::listed;

/// How many of the level's moves in a row are told of. The list of moves has them all.
const MOVES_TOLD: usize = 4;

/// What a shot has done in battleship.
#[derive(Clone, Copy)]
enum Shot {
    Miss,
    Hit,
    Sunk,
}

impl Shot {
    /// `None` in any other game.
    fn of(ply: &Ply) -> Option<Self> {
        let BoardKind::Battleship { .. } = ply.scene.board else { return None };
        Some(match ply.scene.cells.as_bytes().get(*ply.shown.squares.first()?)? {
            b'#' => Self::Sunk,
            b'x' => Self::Hit,
            _ => Self::Miss,
        })
    }
}

/// A move as the list of moves has it.
pub fn in_list(ply: &Ply) -> String {
    let text = &ply.shown.text;
    match Shot::of(ply) {
        Some(Shot::Miss) => format!("{text} miss"),
        Some(Shot::Hit) => format!("{text} hit"),
        Some(Shot::Sunk) => format!("{text} sunk"),
        None => text.clone(),
    }
}

/// What a side did by a move, worded to follow "You" or "Your opponent".
fn deed(ply: &Ply) -> String {
    let text = &ply.shown.text;
    match Shot::of(ply) {
        Some(Shot::Miss) => format!("missed at {text}"),
        Some(Shot::Hit) => format!("hit a ship at {text}"),
        Some(Shot::Sunk) => format!("sank a ship at {text}"),
        None if ply.shown.mv == PASS => "passed".to_owned(),
        None => format!("played {text}"),
    }
}

/// What has happened since the person last chose a move: the effect of their shot, if it was one,
/// and the level's moves.
pub fn news(replay: &Replay, game: &SavedGame) -> String {
    let mut sentences = Vec::new();
    let own_index = replay.before_own_move();
    if let Some(own) = own_index.map(|index| &replay.plies[index])
        && Shot::of(own).is_some()
    {
        sentences.push(format!("You {}.", deed(own)));
    }

    let replies = &replay.plies[own_index.map_or(0, |index| index + 1)..];
    let told = &replies[replies.len().saturating_sub(MOVES_TOLD)..];
    match told.last() {
        Some(last) if replay.hides(last, game) => sentences.push("Your opponent moved.".to_owned()),
        Some(_) => sentences.push(format!("Your opponent {}.", listed(told.iter().map(deed)))),
        None => {}
    }
    sentences.join(" ")
}

/// Why a game ended with this `result` for the person. `termination` is the name that is stored.
pub fn ending(termination: &str, result: GameResult) -> String {
    use GameResult::{Draw, Loss, Win};
    let words = match (termination.replace([' ', '_'], "-").as_str(), result) {
        ("resignation", Win) => "Your opponent resigned",
        ("resignation", Loss) => "You resigned",
        ("checkmate", Win) => "You gave checkmate",
        ("checkmate", Loss) => "You are checkmated",
        ("stalemate", Draw) => "Stalemate: the side to move has no legal move, and is not in check",
        ("stalemate" | "no-legal-move", Win) => "Your opponent has no legal move",
        ("stalemate" | "no-legal-move", Loss) => "You have no legal move",
        ("repetition", Draw) => "The same position kept coming back",
        ("fifty-moves", Draw) => "Fifty moves went by without a capture or a pawn's move",
        ("no-capture", Draw) => "Too many moves went by without a capture",
        ("insufficient-material", Draw) => "Neither side has the pieces to give checkmate",
        ("perpetual-check", Win) => "Your opponent kept giving check, which the rules forbid",
        ("perpetual-check", Loss) => "You kept giving check, which the rules forbid",
        ("perpetual-chase", Win) => "Your opponent kept chasing a piece, which the rules forbid",
        ("perpetual-chase", Loss) => "You kept chasing a piece, which the rules forbid",
        ("five", Win) => "You have five in a row",
        ("five", Loss) => "Your opponent has five in a row",
        ("full-board", Draw) => "The board is full",
        ("fleet-sunk", Win) => "You sank the whole fleet",
        ("fleet-sunk", Loss) => "Your whole fleet is sunk",
        ("points", Win) => "You have more points",
        ("points", Loss) => "Your opponent has more points",
        ("points", Draw) => "The points are equal",
        ("foul", Win) => "Your opponent played a forbidden move",
        ("engine-draw", Draw) => "Your opponent's own rules call this position drawn",
        ("trusted-claim", _) => "Your opponent declared the game over",
        ("repetition-or-move-count", _) => "A position kept coming back, or no progress was made",
        ("move-limit", Draw) => "The game has reached its limit of moves",
        ("variant-rule", _) => "A rule of this variant has ended the game",
        ("declaration", _) => "A king has entered the other camp with enough pieces to declare",
        ("", _) => "The game is over",
        _ => return format!("By {}", termination.replace(['-', '_'], " ")),
    };
    words.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_referee_s_own_ending_does_not_repeat_the_result() {
        assert_eq!(ending("three_in_a_row", GameResult::Win), "By three in a row");
        assert_eq!(ending("full board", GameResult::Draw), "The board is full");
    }
}
