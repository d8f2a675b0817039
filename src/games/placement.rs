//! The first field of a FEN, which chess and xiangqi write alike.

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
