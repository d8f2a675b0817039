//! The points of gomoku and Go boards, which Gomocup and SGF write as two numbers.

/// The file and the rank, from 0, of each point in a text such as `h8` or `b7d6 e6`.
pub fn gomoku_points(text: &str) -> impl Iterator<Item = (u8, u8)> {
    text.match_indices(|c: char| c.is_ascii_lowercase()).filter_map(|(at, letter)| {
        let digits = text[at + 1..].split(|c: char| !c.is_ascii_digit()).next()?;
        Some((letter.as_bytes()[0] - b'a', digits.parse::<u8>().ok()?.checked_sub(1)?))
    })
}

/// The name of the point that Gomocup writes as `x,y`.
pub fn gomoku_point_name(x_y: &str) -> Option<String> {
    let (x, y) = x_y.split_once(',')?;
    let (x, y) = (x.trim().parse::<u8>().ok().filter(|&x| x < 26)?, y.trim().parse::<u8>().ok()?);
    Some(format!("{}{}", char::from(b'a' + x), u16::from(y) + 1))
}

/// The columns of a Go board, as GTP names them.
pub const GO_COLUMNS: &str = "ABCDEFGHJKLMNOPQRSTUVWXYZ";

pub const PASS: &str = "pass";

/// The column and the row, from 0, of a point of Go such as `D4`.
pub fn go_point(text: &str) -> Option<(u8, u8)> {
    let (column, row) = text.split_at_checked(1)?;
    let row = row.parse::<u8>().ok().filter(|_| !row.starts_with('+'))?.checked_sub(1)?;
    Some((GO_COLUMNS.find(&column.to_ascii_uppercase())? as u8, row))
}
