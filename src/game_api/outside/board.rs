//! Reads the `board` of an outside referee's reply.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::game_api::grid::{Grid, Piece, Shape};
use crate::game_api::{BoardKind, RefusedMove, Scene, ShownMove};

/// The most columns, and the most rows.
const MAX_SIDE: usize = 26;
const MAX_PIECE_KINDS: usize = 256;
const MAX_PIECES_IN_HAND: usize = 200;
const MAX_KINDS_IN_HAND: usize = 26;
const MAX_MOVES: usize = 20_000;
/// The most `squares` of one move, and the most in its `also`.
const MAX_SQUARES: usize = 64;
/// The most characters of a coordinate, or of what is written on a piece.
const MAX_LABEL: usize = 3;
/// The most characters of the name of a piece, a seat, a move or a choice.
const MAX_NAME: usize = 100;
/// The most characters of a caption or a refusal.
const MAX_SENTENCE: usize = 300;

const EMPTY_CELL: char = '.';

const FIELDS: [&str; 11] = [
    "cells", "columns", "rows", "style", "pieces", "hands", "seats", "flips", "check", "caption",
    "moves",
];

/// A position as its referee describes it for people.
pub struct Board {
    pub scene: Scene,
    /// The legal moves that the referee describes, by their text in the protocol.
    pub moves: HashMap<String, ShownMove>,
    pub refused_moves: Vec<RefusedMove>,
}

/// An item of the field `moves`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DescribedMove {
    squares: Vec<Value>,
    also: Vec<Value>,
    hand: Option<char>,
    text: Option<String>,
    choice: Option<String>,
    refusal: Option<String>,
}

/// The cell of each square's name.
struct Squares(HashMap<String, usize>);

impl Board {
    /// Reads `board`. Its `moves` are read only if `legal_moves` is given, which is when the board is
    /// drawn for the side to move.
    pub fn read(board: &Value, legal_moves: Option<&[String]>) -> Result<Self, String> {
        let fields = board.as_object().ok_or("it is not a JSON object")?;
        if let Some(unknown) = fields.keys().find(|key| !FIELDS.contains(&key.as_str())) {
            return Err(format!("it has `{unknown:.40}`, which is none of {}", FIELDS.join(", ")));
        }

        let lines: Vec<String> = field(fields, "cells")?.ok_or("it has no `cells`")?;
        let hands: Option<[String; 2]> = field(fields, "hands")?;
        let mut grid = read_grid(fields, &lines)?;
        grid.has_hands = hands.is_some();
        let cells = lines.concat();
        let hands = hands.unwrap_or_default();
        for hand in &hands {
            check_hand(hand)?;
        }
        complete_pieces(&mut grid.pieces, &format!("{cells}{}", hands.concat()))?;

        let squares = Squares::of(&grid)?;
        let (is_check, checked) = match fields.get("check") {
            None | Some(Value::Null) => (false, Vec::new()),
            Some(Value::Bool(is_check)) => (*is_check, Vec::new()),
            Some(square) => (true, vec![squares.cell(square).map_err(within("check"))?]),
        };
        let caption: String = field(fields, "caption")?.unwrap_or_default();
        check_text(&caption, MAX_SENTENCE).map_err(within("caption"))?;

        let scene =
            Scene { board: BoardKind::Grid(grid), cells, hands, is_check, checked, caption };
        let mut board = Self { scene, moves: HashMap::new(), refused_moves: Vec::new() };
        if let Some(legal_moves) = legal_moves {
            let moves = field(fields, "moves")?.unwrap_or_default();
            board.add_moves(&moves, legal_moves, &squares)?;
        }
        Ok(board)
    }

    fn add_moves(
        &mut self,
        moves: &Map<String, Value>,
        legal_moves: &[String],
        squares: &Squares,
    ) -> Result<(), String> {
        if moves.len() > MAX_MOVES {
            return Err(format!("`moves` has more than {MAX_MOVES} moves"));
        }
        let legal_moves: BTreeSet<&String> = legal_moves.iter().collect();
        for (mv, described) in moves {
            let added = self.add_move(mv, described, legal_moves.contains(mv), squares);
            added.map_err(|why| format!("in `moves`, at `{mv:.40}`: {why}"))?;
        }
        Ok(())
    }

    fn add_move(
        &mut self,
        mv: &str,
        described: &Value,
        is_legal: bool,
        squares: &Squares,
    ) -> Result<(), String> {
        let described: DescribedMove = object(described)?;
        let text = described.text.filter(|text| !text.is_empty()).unwrap_or(mv.to_owned());
        let choice = described.choice.filter(|choice| !choice.is_empty()).unwrap_or(text.clone());
        for name in [mv, &text, &choice] {
            check_text(name, MAX_NAME)?;
        }
        let hand = described.hand;
        if let Some(piece) = hand
            && !self.scene.hands.iter().any(|hand| hand.contains(piece))
        {
            return Err(format!("{piece:?} is in neither of the `hands`"));
        }
        let also = squares.cells(&described.also)?;
        let squares = squares.cells(&described.squares)?;
        let mv = mv.to_owned();

        match described.refusal {
            None if is_legal => {
                self.moves.insert(mv.clone(), ShownMove { mv, text, hand, squares, also, choice });
            }
            Some(reason) if !is_legal => {
                check_text(&reason, MAX_SENTENCE)?;
                self.refused_moves.push(RefusedMove { mv, hand, squares, also, reason });
            }
            None => return Err("it is not among `legal_moves`, and has no `refusal`".to_owned()),
            Some(_) => return Err("it is among `legal_moves`, and has a `refusal`".to_owned()),
        }
        Ok(())
    }
}

impl Squares {
    fn of(grid: &Grid) -> Result<Self, String> {
        let mut cells = HashMap::new();
        for (cell, name) in grid.square_names().into_iter().enumerate() {
            if cells.insert(name.clone(), cell).is_some() {
                return Err(format!("by `columns` and `rows`, two squares are called `{name}`"));
            }
        }
        Ok(Self(cells))
    }

    /// The cell of a `square`, which is a name or an index.
    fn cell(&self, square: &Value) -> Result<usize, String> {
        let count = self.0.len();
        let cell = match square {
            Value::String(name) => self.0.get(name).copied(),
            other => other.as_u64().filter(|&cell| cell < count as u64).map(|cell| cell as usize),
        };
        cell.ok_or_else(|| {
            let square = square.to_string();
            format!("{square:.40} is neither a square's name nor an index below {count}")
        })
    }

    fn cells(&self, squares: &[Value]) -> Result<Vec<usize>, String> {
        if squares.len() > MAX_SQUARES {
            return Err(format!("it lists more than {MAX_SQUARES} squares"));
        }
        squares.iter().map(|square| self.cell(square)).collect()
    }
}

/// The grid whose rows of cells are `lines`. It has no hands yet.
fn read_grid(fields: &Map<String, Value>, lines: &[String]) -> Result<Grid, String> {
    let height = lines.len();
    let width = lines.first().map_or(0, |line| line.chars().count());
    if !(1..=MAX_SIDE).contains(&height) || !(1..=MAX_SIDE).contains(&width) {
        return Err(format!(
            "`cells` must have 1 to {MAX_SIDE} rows of 1 to {MAX_SIDE} characters"
        ));
    }
    if let Some(row) = lines.iter().position(|line| line.chars().count() != width) {
        return Err(format!("row {} of `cells` is not as long as the first", row + 1));
    }

    let letters = ('a'..='z').take(width).map(String::from).collect();
    let numbers = (1..=height).rev().map(|number| number.to_string()).collect();
    let seats: Option<[String; 2]> = field(fields, "seats")?;
    for seat in seats.iter().flatten() {
        check_text(seat, MAX_NAME).map_err(within("seats"))?;
    }
    Ok(Grid {
        columns: read_labels(fields, "columns", letters)?,
        rows: read_labels(fields, "rows", numbers)?,
        style: field(fields, "style")?.unwrap_or_default(),
        pieces: read_pieces(&field(fields, "pieces")?.unwrap_or_default())?,
        has_hands: false,
        flips: field(fields, "flips")?.unwrap_or(false),
        seats,
    })
}

/// The labels under `key`, which are as many as the `usual` ones that they replace.
fn read_labels(
    fields: &Map<String, Value>,
    key: &'static str,
    usual: Vec<String>,
) -> Result<Vec<String>, String> {
    let Some(given) = field::<Vec<Value>>(fields, key)? else { return Ok(usual) };
    if given.len() != usual.len() {
        return Err(format!(
            "`{key}` has {} labels, and `cells` needs {}",
            given.len(),
            usual.len()
        ));
    }
    let mut labels = Vec::new();
    for label in given {
        let label = match label {
            Value::String(text) => text,
            Value::Number(number) => number.to_string(),
            _ => return Err(format!("in `{key}`: a label is a string or a number")),
        };
        check_text(&label, MAX_LABEL).map_err(within(key))?;
        labels.push(label);
    }
    Ok(labels)
}

fn read_pieces(described: &Map<String, Value>) -> Result<BTreeMap<char, Piece>, String> {
    let mut pieces = BTreeMap::new();
    for (key, piece) in described {
        let at_key = |why| format!("in `pieces`, at `{key:.40}`: {why}");
        let Some(symbol) = key.parse().ok().filter(|&symbol| symbol != EMPTY_CELL) else {
            return Err(at_key("a key is one character, and not a dot".to_owned()));
        };
        pieces.insert(symbol, read_piece(piece).map_err(at_key)?);
    }
    Ok(pieces)
}

fn read_piece(described: &Value) -> Result<Piece, String> {
    let piece: Piece = object(described)?;
    check_text(&piece.name, MAX_NAME)?;
    check_text(&piece.text, MAX_LABEL)?;
    check_text(&piece.note, MAX_LABEL)?;
    if piece.seat > Some(1) {
        return Err("`seat` must be 0 or 1".to_owned());
    }
    Ok(piece)
}

/// Gives each of the `symbols` that is not among `pieces` a tile that shows it, and each piece a
/// name.
fn complete_pieces(pieces: &mut BTreeMap<char, Piece>, symbols: &str) -> Result<(), String> {
    for symbol in symbols.chars().filter(|&symbol| symbol != EMPTY_CELL) {
        let tile = || Piece { shape: Shape::Tile, text: symbol.into(), ..Piece::default() };
        pieces.entry(symbol).or_insert_with(tile);
    }
    if pieces.len() > MAX_PIECE_KINDS {
        return Err(format!("it has more than {MAX_PIECE_KINDS} kinds of piece"));
    }
    for (&symbol, piece) in pieces {
        if symbol.is_control() || symbol.is_whitespace() {
            return Err(format!("{symbol:?} cannot stand for a piece; an empty square is a dot"));
        }
        if piece.name.is_empty() {
            piece.name = symbol.into();
        }
    }
    Ok(())
}

fn check_hand(hand: &str) -> Result<(), String> {
    let kinds: BTreeSet<char> = hand.chars().collect();
    if hand.chars().count() > MAX_PIECES_IN_HAND || kinds.len() > MAX_KINDS_IN_HAND {
        return Err(format!(
            "one of the `hands` has more than {MAX_PIECES_IN_HAND} pieces or {MAX_KINDS_IN_HAND} kinds"
        ));
    }
    if kinds.contains(&EMPTY_CELL) {
        return Err("one of the `hands` has a dot, which is no piece".to_owned());
    }
    Ok(())
}

/// Checks that `text` is one line of at most `most` characters.
fn check_text(text: &str, most: usize) -> Result<(), String> {
    if text.chars().count() > most || text.contains(char::is_control) {
        let quoted = format!("{text:?}");
        return Err(format!("{quoted:.50} is not one line of up to {most} characters"));
    }
    Ok(())
}

/// The value of the field `key`. `None` if it is absent or null.
fn field<T: DeserializeOwned>(
    fields: &Map<String, Value>,
    key: &'static str,
) -> Result<Option<T>, String> {
    let Some(value) = fields.get(key) else { return Ok(None) };
    Option::deserialize(value).map_err(|cause| within(key)(format!("{:.200}", cause.to_string())))
}

/// Reads a JSON object. Serde alone would also read a struct from an array.
fn object<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    if !value.is_object() {
        return Err("it is not a JSON object".to_owned());
    }
    T::deserialize(value).map_err(|cause| format!("{:.200}", cause.to_string()))
}

/// Puts the name of the field `key` before a message.
fn within(key: &'static str) -> impl Fn(String) -> String {
    move |why| format!("in `{key}`: {why}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn example() -> Value {
        json!({
            "cells": ["k..", ".?K"], "columns": [3, 2, 1], "rows": ["a", "b"], "style": "checkered",
            "pieces": {"K": {"name": "king", "shape": "wedge", "seat": 0, "text": "玉", "note": "K"}},
            "hands": ["PP", ""], "seats": ["Sente", "Gote"], "flips": true, "check": "1b",
            "caption": "<b>",
            "moves": {
                "1b1a": {"squares": ["1b", 2], "also": ["2a"], "text": "K-1a", "choice": "Up"},
                "P*2a": {"hand": "P", "squares": ["2a"], "refusal": "it could never move"},
            },
        })
    }

    fn read(board: &Value) -> Result<Board, String> {
        Board::read(board, Some(&["1b1a".to_owned(), "pass".to_owned()]))
    }

    #[test]
    fn squares_are_read_by_name_or_by_index() {
        let Board { scene, moves, refused_moves } = read(&example()).unwrap();
        assert_eq!((scene.cells.as_str(), scene.is_check), ("k...?K", true));
        assert_eq!(scene.checked, [5]);
        assert_eq!(moves["1b1a"].squares, [5, 2]);
        assert_eq!(moves["1b1a"].also, [1]);
        assert_eq!((refused_moves[0].hand, refused_moves[0].squares[0]), (Some('P'), 1));

        let BoardKind::Grid(grid) = &scene.board else { panic!("no grid") };
        assert_eq!((grid.pieces[&'?'].shape, grid.pieces[&'?'].text.as_str()), (Shape::Tile, "?"));
        let diagram = grid.diagram(&scene.cells, &scene.hands);
        assert_eq!(diagram, "a k . .\nb . ? K\n  3 2 1\nSente holds PP");
    }

    #[test]
    fn a_board_for_the_waiting_seat_tells_no_moves() {
        let board = Board::read(&example(), None).unwrap();
        assert!(board.moves.is_empty() && board.refused_moves.is_empty());
    }

    #[test]
    fn a_fault_is_named_with_its_field() {
        for (key, value, words) in [
            ("cells", json!(["ab", "c"]), "row 2 of `cells`"),
            ("cells", json!([".".repeat(27)]), "1 to 26 characters"),
            ("cells", json!("ab"), "in `cells`: invalid type"),
            ("cells", json!(["k. ", "..."]), "an empty square is a dot"),
            ("columns", json!(["a"]), "`columns` has 1 labels, and `cells` needs 3"),
            ("rows", json!(["a", "a"]), "two squares are called `3a`"),
            ("style", json!("hex"), "in `style`: unknown variant `hex`"),
            ("pieces", json!({"+P": {}}), "at `+P`: a key is one character"),
            ("pieces", json!({"K": {"seat": 2}}), "`seat` must be 0 or 1"),
            ("pieces", json!({"K": {"text": "long"}}), "up to 3 characters"),
            ("hands", json!(["P".repeat(201), ""]), "more than 200 pieces"),
            ("hands", json!(["", ""]), "'P' is in neither of the `hands`"),
            ("check", json!(6), "in `check`: 6 is neither"),
            ("caption", json!("\u{1b}[2J"), "in `caption`"),
            ("moves", json!({"x": {}}), "at `x`: it is not among `legal_moves`"),
            ("moves", json!({"pass": {"refusal": "no"}}), "has a `refusal`"),
            ("moves", json!({"pass": {"to": 1}}), "unknown field `to`"),
            ("size", json!(3), "it has `size`"),
        ] {
            let mut board = example();
            board[key] = value;
            let why = read(&board).err().unwrap_or_default();
            assert!(why.contains(words), "{key}: {why}");
        }
    }

    #[test]
    fn fuzzed_boards_are_refused_or_can_be_drawn() {
        let mut accepted = 0;
        for text in crate::text::mutate::mutants(&[example().to_string()], 6000) {
            let Ok(value) = serde_json::from_str(&text) else { continue };
            let Ok(Board { scene, moves, .. }) = read(&value) else { continue };
            accepted += 1;

            let BoardKind::Grid(grid) = &scene.board else { panic!("no grid") };
            let count = scene.cells.chars().count();
            assert_eq!(count, grid.columns.len() * grid.rows.len(), "{text}");
            let symbols = scene.cells.replace(EMPTY_CELL, "") + &scene.hands.concat();
            assert!(symbols.chars().all(|symbol| grid.pieces.contains_key(&symbol)), "{text}");
            let touched = moves.values().flat_map(|mv| mv.squares.iter().chain(&mv.also));
            assert!(touched.chain(&scene.checked).all(|&cell| cell < count), "{text}");
            let diagram = grid.diagram(&scene.cells, &scene.hands).replace('\n', "");
            assert!(!diagram.contains(char::is_control), "{text}");
        }
        assert!(accepted > 100, "{accepted}");
    }
}
