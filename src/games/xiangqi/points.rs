//! Piece points: a value for each piece on each point, built in or read from JSON.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::geometry::{self, RANKS, file, rank};
use super::line::Evaluation;
use super::piece::{CLASSES, Kind, Piece};
use crate::error::{Error, Result};
use crate::game::Seat;
use crate::text::{json, unknown};

/// The largest size of a number in a file. It keeps any sum far from the scores of won games.
const LIMIT: i32 = 100_000;

/// Ten rows of nine, from Black's back rank and from file a.
type Grid = [[i32; 9]; 10];

/// Values by class and point, with Black's negated.
pub struct PiecePoints(Box<[[i32; 256]; CLASSES]>);

impl Evaluation for PiecePoints {
    #[inline(always)]
    fn worth(&self, piece: Piece, point: u8) -> i32 {
        self.0[piece.class()][usize::from(point)]
    }
}

impl PiecePoints {
    /// `value` takes the row from Black's back rank, then the file.
    fn tabulate(value: impl Fn(Seat, Kind, usize, usize) -> i32) -> Self {
        let mut table = Box::new([[0; 256]; CLASSES]);
        for (seat, sign) in [(Seat::First, 1), (Seat::Second, -1)] {
            for kind in Kind::ALL {
                for at in geometry::points() {
                    let (row, file) = (usize::from(RANKS - 1 - rank(at)), usize::from(file(at)));
                    table[kind.class(seat)][usize::from(at)] = sign * value(seat, kind, row, file);
                }
            }
        }
        Self(table)
    }

    pub fn built_in() -> Self {
        Self::tabulate(|seat, kind, row, file| {
            let advance = if seat == Seat::Second { row } else { 9 - row };
            built_in_value(kind, advance, 4 - file.abs_diff(4))
        })
    }

    pub fn from_json(text: &str) -> Result<Self> {
        let layout: Layout = serde_json::from_str(&json::tidy(text)).map_err(|cause| {
            let error = Error::json(&cause, text);
            // The words that serde quotes are the unknown one, and then those that it knows.
            let words: Vec<&str> = error.message().split('`').skip(1).step_by(2).collect();
            let help = match &words[..] {
                [word, known @ ..] if error.message().starts_with("unknown field") => {
                    unknown("field", word, known).advice().unwrap_or_default().to_owned()
                }
                _ if cause.is_data() => {
                    "each of the seven pieces needs a base that is a whole number, or 10 rows of 9"
                        .into()
                }
                _ => {
                    "write JSON, with each key in double quotes and commas between the items".into()
                }
            };
            error.help(help)
        })?;
        match layout {
            Layout {
                black: Some(black),
                red: Some(red),
                black_base: None,
                black_position: None,
                red_base_offsets: None,
                red_position_offsets: None,
            } => Ok(Self::tabulate(|seat, kind, row, file| {
                [&red, &black][seat.index()].of(kind).0[row][file]
            })),
            Layout {
                black: None,
                red: None,
                black_base: Some(base),
                black_position: Some(position),
                red_base_offsets: Some(base_offsets),
                red_position_offsets: Some(position_offsets),
            } => Ok(Self::tabulate(|seat, kind, row, file| {
                let black = |row: usize| base.of(kind).0 + position.of(kind).0[row][file];
                let offset =
                    |row: usize| base_offsets.of(kind).0 + position_offsets.of(kind).0[row][file];
                if seat == Seat::Second { black(row) } else { black(9 - row) + offset(9 - row) }
            })),
            _ => Err(Error::input("the piece points are in neither layout").help(
                "give `black` and `red`, or else all of `black_base`, `black_position`, \
                 `red_base_offsets` and `red_position_offsets`",
            )),
        }
    }
}

/// A piece's base, plus a part for its rank from its own side and a part for its file from the
/// edge.
fn built_in_value(kind: Kind, advance: usize, inward: usize) -> i32 {
    let (base, by_rank, by_file): (i32, [i32; 10], [i32; 5]) = match kind {
        Kind::Chariot => (600, [0, 5, 4, 7, 12, 13, 15, 12, 16, 12], [-6, 4, 2, 8, 6]),
        Kind::Cannon => (285, [0, 1, 3, 0, 1, 1, 2, 1, 2, 4], [0, 1, 1, 3, 8]),
        Kind::Horse => (270, [-6, -4, 4, 7, 12, 16, 20, 22, 20, 4], [-6, 1, 7, 8, 4]),
        Kind::Elephant => (120, [0, 0, 1, 0, -2, 0, 0, 0, 0, 0], [-4, 0, 0, 0, 4]),
        Kind::Advisor => (120, [0, 3, -3, 0, 0, 0, 0, 0, 0, 0], [0; 5]),
        Kind::General => (6000, [0, -14, -24, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, -5, 0]),
        Kind::Soldier if advance < 5 => (30, [0, 0, 0, 0, 3, 0, 0, 0, 0, 0], [-2, 0, 1, 0, 8]),
        Kind::Soldier => (30, [0, 0, 0, 0, 0, 22, 34, 42, 46, 2], [0, 6, 16, 26, 30]),
    };
    base + by_rank[advance] + by_file[inward]
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object of piece points")]
struct Layout {
    black: Option<PerKind<Table>>,
    red: Option<PerKind<Table>>,
    black_base: Option<PerKind<Points>>,
    black_position: Option<PerKind<Table>>,
    red_base_offsets: Option<PerKind<Points>>,
    red_position_offsets: Option<PerKind<Table>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with an entry for each piece")]
struct PerKind<T> {
    chariot: T,
    cannon: T,
    horse: T,
    elephant: T,
    advisor: T,
    general: T,
    soldier: T,
    #[serde(default, rename = "null")]
    _null: IgnoredAny,
}

impl<T> PerKind<T> {
    fn of(&self, kind: Kind) -> &T {
        let Self { chariot, cannon, horse, elephant, advisor, general, soldier, .. } = self;
        [chariot, cannon, horse, elephant, advisor, general, soldier][kind as usize]
    }
}

#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Points(i32);

impl TryFrom<f64> for Points {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        if value.fract() == 0.0 && value.abs() <= LIMIT.into() {
            Ok(Self(value as i32))
        } else {
            Err(format!("{value} is not a whole number from -{LIMIT} to {LIMIT}"))
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<Vec<Points>>")]
struct Table(Grid);

impl TryFrom<Vec<Vec<Points>>> for Table {
    type Error = String;

    fn try_from(rows: Vec<Vec<Points>>) -> Result<Self, String> {
        if rows.len() != 10 {
            Err(format!("the table that ends here needs 10 rows and has {}", rows.len()))
        } else if let Some(row) = rows.iter().position(|row| row.len() != 9) {
            let length = rows[row].len();
            Err(format!("row {row} of the table that ends here needs 9 numbers and has {length}"))
        } else {
            Ok(Self(std::array::from_fn(|row| std::array::from_fn(|file| rows[row][file].0))))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::games::xiangqi::geometry::point;

    fn per_kind(value: Value) -> Value {
        let names = Kind::ALL.map(Kind::name).into_iter().chain(["null"]);
        names.map(|name| (name, value.clone())).collect()
    }

    /// A table whose entries spell their row and file, times `scale`.
    fn tables(scale: i32) -> Value {
        let grid: Grid =
            std::array::from_fn(|row| std::array::from_fn(|file| scale * (10 * row + file) as i32));
        per_kind(json!(grid))
    }

    /// What Red's and Black's chariots are worth on b0, which is row 9, file 1.
    fn on_b0(file: &Value) -> [i32; 2] {
        let points = PiecePoints::from_json(&file.to_string()).unwrap();
        [Seat::First, Seat::Second].map(|seat| points.worth(Piece::new(seat, 0), point(1, 0)))
    }

    #[test]
    fn totals_start_at_blacks_back_rank_for_both_sides() {
        assert_eq!(on_b0(&json!({"black": tables(1), "red": tables(2)})), [182, -91]);
    }

    #[test]
    fn red_is_black_plus_the_offsets_turned_top_to_bottom() {
        let file = json!({
            "black_base": per_kind(json!(600)),
            "black_position": tables(1),
            "red_base_offsets": per_kind(json!(5000)),
            "red_position_offsets": tables(20),
        });
        assert_eq!(on_b0(&file), [600 + 1 + 5000 + 20, -691]);
    }

    #[test]
    fn a_faulty_file_is_refused_by_name() {
        let faults = [
            (json!({"black": tables(1)}), "neither layout"),
            (json!({"black": tables(1), "red": per_kind(json!([[1]]))}), "needs 10 rows"),
            (json!({"black": tables(1), "red": tables(2000)}), "not a whole number"),
            (json!({"black": {"chariot": tables(1)["horse"]}}), "missing field `cannon`"),
            (json!({"blak": 1}), "unknown field `blak`"),
        ];
        for (file, expected) in faults {
            let error = PiecePoints::from_json(&file.to_string()).err().unwrap();
            assert!(error.message().contains(expected), "{error}");
        }
    }
}
