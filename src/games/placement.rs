//! The fields of a FEN that chess and xiangqi have alike: the placement and the counters.

use crate::error::{Error, Result};

/// Writes rows of piece letters, with a digit for each run of empty points and `/` between rows.
pub fn write(rows: impl Iterator<Item = impl Iterator<Item = Option<char>>>) -> String {
    let digit = |gap: u8| (gap > 0).then(|| char::from(b'0' + gap));
    let mut text = String::new();
    for row in rows {
        let mut gap = 0;
        for letter in row {
            match letter {
                Some(letter) => {
                    text.extend(digit(std::mem::take(&mut gap)));
                    text.push(letter);
                }
                None => gap += 1,
            }
        }
        text.extend(digit(gap));
        text.push('/');
    }
    text.pop();
    text
}

pub fn read_counter(text: &str) -> Result<u32> {
    text.parse().ok().filter(|&count| count <= 1_000_000).ok_or_else(|| {
        Error::input(format!("`{text}` is not a move counter"))
            .help("give a whole number from 0 to 1000000")
    })
}
