//! The points of gomoku and Go boards, which Gomocup and SGF write as two numbers.

/// The file and the rank, from 0, of each point in a text such as `h8` or `b7d6 e6`.
pub fn gomoku_points(text: &str) -> impl Iterator<Item = (u8, u8)> {
    text.match_indices(|c: char| c.is_ascii_lowercase()).filter_map(|(at, letter)| {
        let file = letter.as_bytes()[0] - b'a';
        let digits = text[at + 1..].split(|c: char| !c.is_ascii_digit()).next()?;
        Some((file, index_from_one(digits)?))
    })
}

/// The name of the point that Gomocup writes as `x,y`.
pub fn gomoku_point_name(x_y: &str) -> Option<String> {
    let (x, y) = x_y.split_once(',')?;
    let file: u8 = x.trim().parse().ok()?;
    let rank: u8 = y.trim().parse().ok()?;
    let letter = ('a'..='z').nth(file.into())?;
    Some(format!("{letter}{}", u16::from(rank) + 1))
}

/// The columns of a Go board, as GTP names them.
pub const GO_COLUMNS: &str = "ABCDEFGHJKLMNOPQRSTUVWXYZ";

/// A pass in Go, as GTP writes it.
pub const PASS: &str = "pass";

/// The column and the row, from 0, of a point of Go such as `D4`.
pub fn go_point(text: &str) -> Option<(u8, u8)> {
    let (letter, digits) = text.split_at_checked(1)?;
    if digits.starts_with('+') {
        return None;
    }
    let column = GO_COLUMNS.find(&letter.to_ascii_uppercase())?;
    Some((column as u8, index_from_one(digits)?))
}

/// The name of the point of Go in this `column` and `row`, which count from 0.
pub fn go_point_name(column: usize, row: usize) -> String {
    format!("{}{}", char::from(GO_COLUMNS.as_bytes()[column]), row + 1)
}

/// Reads a number that counts from 1, as an index from 0.
fn index_from_one(digits: &str) -> Option<u8> {
    digits.parse::<u8>().ok()?.checked_sub(1)
}
