//! A game as pictures of its positions, so that the report's viewer needs none of its rules.
//!
//! `boards.json` holds these, so their fields are a stored format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};

use super::StoredGame;
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::game_api::outside::seed_of;
use crate::game_api::{
    BoardKind, GameState, Piece, Referee, Scene, ShownCount, ShownMove, split_moves, with_moves,
};

/// The most characters of a picture. No referee's reply is longer.
const MAX_PICTURE_LENGTH: usize = 1 << 20;

/// One move, and how it changes the picture.
#[derive(Clone, Deserialize)]
struct Frame {
    /// The move as people write it.
    mv: String,
    seat: usize,
    /// The length of the picture after the move, in characters.
    length: usize,
    changes: Vec<Change>,
}

/// A run of characters of a picture that a move has changed.
#[derive(Clone, Deserialize)]
struct Change {
    offset: usize,
    cells: String,
}

/// A report has thousands of frames, so each is written as an array, without its fields' names.
impl Serialize for Frame {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.mv, self.seat, self.length, &self.changes).serialize(serializer)
    }
}

/// Written as an array, as a [`Frame`] is.
impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.offset, &self.cells).serialize(serializer)
    }
}

/// How a [`Scene`] differs from the one before it, apart from its cells.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    board: Option<BoardKind>,
    /// The pieces of a referee's grid that are new, or look different from here on.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pieces: BTreeMap<char, Piece>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hands: Option<[String; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    caption: Option<String>,
    /// If the side to move is in check, the cells of that. It holds for this scene only.
    #[serde(skip_serializing_if = "Option::is_none")]
    checked: Option<Vec<usize>>,
}

/// A move that should have been played.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct BetterMove {
    /// Counted from 1, after the opening.
    pub ply: usize,
    /// In any notation that the game reads.
    #[serde(rename = "move")]
    pub mv: String,
}

/// A move that was played, beside a better one.
#[derive(Clone, Serialize, Deserialize)]
pub struct Comparison {
    pub ply: usize,
    played: ShownMove,
    pub better: ShownMove,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Frames {
    board: BoardKind,
    seats: [String; 2],
    /// The picture before the opening's moves.
    start: String,
    /// The moves of the opening.
    opening: Vec<Frame>,
    /// The moves of a referee's own opening, if it cannot show the positions before them.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    unshown_opening: String,
    /// The moves after the opening.
    frames: Vec<Frame>,
    /// The details of each scene that has any, by how many moves come before it, the opening's
    /// included.
    details: BTreeMap<usize, Details>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comparisons: Vec<Comparison>,
    /// The count that decided a game of Go.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    count: Option<ShownCount>,
}

/// Adds one move after another to [`Frames`].
struct FrameWriter {
    frames: Frames,
    /// The latest scene. Its grid has every piece so far.
    scene: Scene,
    /// How many moves have been added.
    moves: usize,
    /// About how many bytes of JSON those moves take.
    bytes: usize,
}

impl Frames {
    /// The frames of `game`, or `None` if their JSON would take more than `max_bytes`.
    pub fn new(
        referee: &dyn Referee,
        game: &StoredGame,
        better_moves: &[BetterMove],
        max_bytes: usize,
        cancel: &Cancellation,
    ) -> Result<Option<Self>> {
        let (position, book_moves) = split_moves(game.opening);
        let mut state = referee.set_up_game(position, game.seed, cancel)?;
        let mut writer = FrameWriter::before_book_moves(referee, position, &*state)?;
        for mv in book_moves.split_whitespace() {
            let frame = writer.play(&mut *state, mv)?;
            writer.frames.opening.push(frame);
        }

        for (ply, mv) in (1..).zip(game.record.moves.split_whitespace()) {
            if let Some(better) = better_moves.iter().find(|better| better.ply == ply)
                && let Ok(better) = state.shown_move(&better.mv)
            {
                let played = state.shown_move(mv)?;
                writer.frames.comparisons.push(Comparison { ply, played, better });
            }
            let frame = writer.play(&mut *state, mv)?;
            writer.frames.frames.push(frame);
            if writer.bytes > max_bytes {
                return Ok(None);
            }
        }

        let mut frames = writer.frames;
        frames.count = game.count(&*state).map(|count| ShownCount::new(&count, &frames.board));
        Ok((frames.bytes() <= max_bytes).then_some(frames))
    }

    /// The size of the JSON.
    pub fn bytes(&self) -> usize {
        json_bytes(self)
    }

    /// Whether frames that were read from a file have sizes and seats that the viewer can use.
    pub fn is_intact(&self) -> bool {
        self.opening.iter().chain(&self.frames).all(|frame| {
            let fits = |change: &Change| change.offset < frame.length;
            frame.seat < 2 && frame.length <= MAX_PICTURE_LENGTH && frame.changes.iter().all(fits)
        })
    }
}

impl FrameWriter {
    /// Starts from `state`, with no moves.
    fn new(referee: &dyn Referee, state: &dyn GameState) -> Result<Self> {
        let first = onlookers_scene(state)?;
        let own_seats = match &first.board {
            BoardKind::Grid(grid) => grid.seats.clone(),
            _ => None,
        };
        let frames = Frames {
            board: first.board.clone(),
            seats: own_seats.unwrap_or(referee.seat_names().map(String::from)),
            start: first.cells.clone(),
            opening: Vec::new(),
            unshown_opening: String::new(),
            frames: Vec::new(),
            details: BTreeMap::new(),
            comparisons: Vec::new(),
            count: None,
        };
        let bare = Scene { hands: Default::default(), caption: String::new(), ..first.clone() };
        let mut writer = Self { frames, scene: bare, moves: 0, bytes: 0 };
        writer.move_on_to(first);
        Ok(writer)
    }

    /// Starts the frames of a game whose opening `position` is set up in `state`. An outside referee
    /// may have made moves of its own to get there, which are then the first frames.
    fn before_book_moves(
        referee: &dyn Referee,
        position: &str,
        state: &dyn GameState,
    ) -> Result<Self> {
        let own_moves = state.history().map(|history| history.moves).unwrap_or_default();
        let Some(mut earlier) = state_before(referee, position, &own_moves, state)? else {
            let mut writer = Self::new(referee, state)?;
            writer.frames.unshown_opening = own_moves.trim().to_owned();
            return Ok(writer);
        };

        let mut writer = Self::new(referee, &*earlier)?;
        for mv in own_moves.split_whitespace() {
            let frame = writer.play(&mut *earlier, mv)?;
            writer.frames.opening.push(frame);
        }
        Ok(writer)
    }

    /// Plays `mv` in `state`, and returns its frame.
    fn play(&mut self, state: &mut dyn GameState, mv: &str) -> Result<Frame> {
        let seat = state.turn().index();
        let text = state.shown_move(mv)?.text;
        state.play(mv)?;
        let next = onlookers_scene(state)?;

        let before: Vec<char> = self.scene.cells.chars().collect();
        let after: Vec<char> = next.cells.chars().collect();
        let frame =
            Frame { mv: text, seat, length: after.len(), changes: changes(&before, &after) };
        self.moves += 1;
        self.bytes += json_bytes(&frame);
        self.move_on_to(next);
        Ok(frame)
    }

    /// Makes `next` the latest scene, and stores its details.
    fn move_on_to(&mut self, mut next: Scene) {
        let mut details = Details {
            hands: (next.hands != self.scene.hands).then(|| next.hands.clone()),
            caption: (next.caption != self.scene.caption).then(|| next.caption.clone()),
            checked: next.is_check.then(|| next.checked.clone()),
            ..Details::default()
        };
        if let (BoardKind::Grid(known), BoardKind::Grid(grid)) =
            (&mut self.scene.board, &mut next.board)
        {
            details.pieces = std::mem::take(&mut grid.pieces);
            details.pieces.retain(|symbol, piece| known.pieces.get(symbol) != Some(piece));
            known.pieces.extend(details.pieces.clone());
            grid.pieces = known.pieces.clone();
        }
        if next.board != self.scene.board {
            details.board = Some(next.board.clone());
        }

        if details != Details::default() {
            self.bytes += json_bytes(&details);
            self.frames.details.insert(self.moves, details);
        }
        self.scene = next;
    }
}

/// The usual start of an outside referee, if its `own_moves` lead from there to the generated opening
/// `position`, which is set up in `state`.
fn state_before<'a>(
    referee: &'a dyn Referee,
    position: &str,
    own_moves: &str,
    state: &dyn GameState,
) -> Result<Option<Box<dyn GameState + 'a>>> {
    let Some(seed) = seed_of(position).filter(|_| !own_moves.is_empty()) else { return Ok(None) };
    let start = referee.usual_start(seed)?;
    let leads_there = start != position
        && referee
            .set_up(&with_moves(&start, own_moves))
            .is_ok_and(|end| end.write_position() == state.write_position());
    leads_there.then(|| referee.set_up(&start)).transpose()
}

fn onlookers_scene(state: &dyn GameState) -> Result<Scene> {
    Ok(state.scene(None)?.unwrap_or_else(|| state.picture().into()))
}

fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

/// The runs of characters in which the picture `after` differs from `before`.
fn changes(before: &[char], after: &[char]) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    let mut end_of_last_run = 0;
    for (offset, &cell) in after.iter().enumerate() {
        if before.get(offset) == Some(&cell) {
            continue;
        }
        match changes.last_mut() {
            Some(run) if offset == end_of_last_run => run.cells.push(cell),
            _ => changes.push(Change { offset, cells: cell.into() }),
        }
        end_of_last_run = offset + 1;
    }
    changes
}
