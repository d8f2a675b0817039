//! Reads piece points from a JSON file.
//!
//! The file has one of two layouts. *Totals* gives a table for each piece of each side. *Offsets*
//! gives Black's values as a base plus a table, and Red's as differences from Black's.

use std::array;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::geometry::{Point, RANKS, file, rank, relative_rank};
use super::piece::Kind;
use super::points::PiecePoints;
use crate::error::{Error, Result};
use crate::game_api::Seat;
use crate::text::{json, notice, unknown};

/// The largest absolute value in a file. It keeps any sum far from the scores of won games.
const MAX_VALUE: i32 = 100_000;

/// Ten rows of nine, from Black's back rank and from file a.
type Grid = [[i32; 9]; 10];

/// Parses `text`, the contents of the file `name`. Returns the tables, and the file as canonical
/// JSON.
pub fn read(name: &str, text: &str) -> Result<(PiecePoints, String)> {
    let (tidy, titles) = json::tidy(text);
    let file: PointsFile = serde_json::from_str(&tidy).map_err(|cause| json_error(&cause, text))?;
    let points = file.points()?;
    for title in titles {
        notice::skipped_title(name, title);
    }
    Ok((points, file.canonical_json()))
}

fn json_error(cause: &serde_json::Error, text: &str) -> Error {
    let error = Error::json(cause, text);
    // In an "unknown field" message, serde quotes the unknown field first and then the known ones.
    let quoted: Vec<&str> = error.message().split('`').skip(1).step_by(2).collect();
    let help = if error.message().starts_with("unknown field")
        && let Some((field, known_fields)) = quoted.split_first()
    {
        unknown("field", field, known_fields).advice().unwrap_or_default().to_owned()
    } else if cause.is_data() {
        "each of the seven pieces needs a base that is a whole number, or 10 rows of 9".to_owned()
    } else {
        "write JSON, with each key in double quotes and commas between the items".to_owned()
    };
    error.help(help)
}

/// The keys of both layouts. A valid file has all the keys of one layout, and no others.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object of piece points")]
struct PointsFile {
    black: Option<PerKind<Table>>,
    red: Option<PerKind<Table>>,
    black_base: Option<PerKind<Points>>,
    black_position: Option<PerKind<Table>>,
    red_base_offsets: Option<PerKind<Points>>,
    red_position_offsets: Option<PerKind<Table>>,
}

impl PointsFile {
    fn points(&self) -> Result<PiecePoints> {
        match self {
            Self {
                black: Some(black),
                red: Some(red),
                black_base: None,
                black_position: None,
                red_base_offsets: None,
                red_position_offsets: None,
            } => Ok(PiecePoints::from_fn(|seat, kind, point| {
                let tables = if seat == Seat::First { red } else { black };
                let row = RANKS - 1 - rank(point);
                tables.of(kind).entry(row, point)
            })),
            Self {
                black: None,
                red: None,
                black_base: Some(base),
                black_position: Some(position),
                red_base_offsets: Some(base_offsets),
                red_position_offsets: Some(position_offsets),
            } => Ok(PiecePoints::from_fn(|seat, kind, point| {
                // Red reads the tables flipped vertically, so row 0 is each side's own back rank.
                let row = relative_rank(seat, point);
                let for_black = base.of(kind).0 + position.of(kind).entry(row, point);
                let offset = base_offsets.of(kind).0 + position_offsets.of(kind).entry(row, point);
                match seat {
                    Seat::First => for_black + offset,
                    Seat::Second => for_black,
                }
            })),
            _ => Err(Error::input("the piece points are in neither layout").help(
                "give `black` and `red`, or else all of `black_base`, `black_position`, \
                 `red_base_offsets` and `red_position_offsets`",
            )),
        }
    }

    /// The file in a canonical form. A run's hash covers this text, so its format must never
    /// change.
    fn canonical_json(&self) -> String {
        let parts = [
            ("black", self.black.as_ref().map(tables_json)),
            ("red", self.red.as_ref().map(tables_json)),
            ("black_base", self.black_base.as_ref().map(bases_json)),
            ("black_position", self.black_position.as_ref().map(tables_json)),
            ("red_base_offsets", self.red_base_offsets.as_ref().map(bases_json)),
            ("red_position_offsets", self.red_position_offsets.as_ref().map(tables_json)),
        ];
        let mut members = Vec::new();
        for (key, value) in parts {
            if let Some(value) = value {
                members.push(format!("\"{key}\": {value}"));
            }
        }
        format!("{{\n  {}\n}}\n", members.join(",\n  "))
    }
}

/// A canonical JSON object of one number for each piece, on one line.
fn bases_json(bases: &PerKind<Points>) -> String {
    let members = bases.json_members(&Points(0), |base| base.0.to_string());
    format!("{{{}}}", members.join(", "))
}

/// A canonical JSON object of one table for each piece, with a line for each.
fn tables_json(tables: &PerKind<Table>) -> String {
    let zeros = Table(Grid::default());
    let members = tables.json_members(&zeros, |table| serde_json::json!(table.0).to_string());
    format!("{{\n    {}\n  }}", members.join(",\n    "))
}

/// A JSON object with a value for each kind of piece.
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
    /// Some files have an entry for an empty point, which is ignored.
    #[serde(default, rename = "null")]
    _null: IgnoredAny,
}

impl<T> PerKind<T> {
    fn of(&self, kind: Kind) -> &T {
        match kind {
            Kind::Chariot => &self.chariot,
            Kind::Cannon => &self.cannon,
            Kind::Horse => &self.horse,
            Kind::Elephant => &self.elephant,
            Kind::Advisor => &self.advisor,
            Kind::General => &self.general,
            Kind::Soldier => &self.soldier,
        }
    }

    /// Each piece as `"name": value`, followed by `"null"` with the value `zero`.
    fn json_members(&self, zero: &T, write: impl Fn(&T) -> String) -> Vec<String> {
        use Kind::{Advisor, Cannon, Chariot, Elephant, General, Horse, Soldier};

        let mut members = Vec::new();
        for kind in [General, Advisor, Elephant, Horse, Chariot, Cannon, Soldier] {
            members.push(format!("\"{}\": {}", kind.name(), write(self.of(kind))));
        }
        members.push(format!("\"null\": {}", write(zero)));
        members
    }
}

/// A whole number whose absolute value is at most [`MAX_VALUE`].
#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Points(i32);

impl TryFrom<f64> for Points {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        if value.fract() == 0.0 && value.abs() <= MAX_VALUE.into() {
            Ok(Self(value as i32))
        } else {
            Err(format!("{value} is not a whole number from -{MAX_VALUE} to {MAX_VALUE}"))
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<Vec<Points>>")]
struct Table(Grid);

impl Table {
    /// The entry in `row` for the file of `point`.
    fn entry(&self, row: u8, point: Point) -> i32 {
        self.0[usize::from(row)][usize::from(file(point))]
    }
}

impl TryFrom<Vec<Vec<Points>>> for Table {
    type Error = String;

    fn try_from(rows: Vec<Vec<Points>>) -> Result<Self, String> {
        if rows.len() != 10 {
            return Err(format!("the table that ends here needs 10 rows and has {}", rows.len()));
        }
        for (index, row) in rows.iter().enumerate() {
            if row.len() != 9 {
                return Err(format!(
                    "row {index} of the table that ends here needs 9 numbers and has {}",
                    row.len()
                ));
            }
        }
        Ok(Self(array::from_fn(|row| array::from_fn(|file| rows[row][file].0))))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::games::xiangqi::geometry::point;
    use crate::games::xiangqi::piece::Piece;

    fn per_kind(value: Value) -> Value {
        let names = Kind::ALL.map(Kind::name).into_iter().chain(["null"]);
        names.map(|name| (name, value.clone())).collect()
    }

    /// Tables in which each entry is `scale * (10 * row + file)`.
    fn tables(scale: i32) -> Value {
        let grid: Grid =
            array::from_fn(|row| array::from_fn(|file| scale * (10 * row + file) as i32));
        per_kind(json!(grid))
    }

    /// What Red's and Black's chariots are worth on b0, which is row 9, file 1.
    fn on_b0(file: &Value) -> [i32; 2] {
        let (_, canonical) = read("f", &file.to_string()).unwrap();
        let (points, again) = read("f", &canonical).unwrap();
        assert_eq!(again, canonical);
        [Seat::First, Seat::Second].map(|seat| points.value_on(Piece::new(seat, 0), point(1, 0)))
    }

    #[test]
    fn totals_start_at_blacks_back_rank_for_both_sides() {
        assert_eq!(on_b0(&json!({"black": tables(1), "red": tables(2)})), [182, -91]);
    }

    #[test]
    fn red_is_black_plus_the_offsets_flipped_vertically() {
        let file = json!({
            "black_base": per_kind(json!(600)),
            "black_position": tables(1),
            "red_base_offsets": per_kind(json!(5000)),
            "red_position_offsets": tables(20),
        });
        assert_eq!(on_b0(&file), [600 + 1 + 5000 + 20, -691]);
    }

    #[test]
    fn a_faulty_file_is_refused_with_the_reason() {
        let faults = [
            (json!({"black": tables(1)}), "neither layout"),
            (json!({"black": tables(1), "red": per_kind(json!([[1]]))}), "needs 10 rows"),
            (json!({"black": tables(1), "red": tables(2000)}), "not a whole number"),
            (json!({"black": {"chariot": tables(1)["horse"]}}), "missing field `cannon`"),
            (json!({"blak": 1}), "unknown field `blak`"),
        ];
        for (file, expected) in faults {
            let error = read("f", &file.to_string()).err().unwrap();
            assert!(error.message().contains(expected), "{error}");
        }
    }
}
