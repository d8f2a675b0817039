//! Where the handicap stones go: the fixed placement of the GTP specification.

/// The most handicap stones that have fixed places on a board of this size.
pub fn most_stones(size: u8) -> u8 {
    match size {
        ..7 => 0,
        7 => 4,
        _ if size.is_multiple_of(2) => 4,
        _ => 9,
    }
}

/// The points of a handicap of 2 or more `stones`, up to [`most_stones`].
pub fn points(size: u8, stones: u8) -> Vec<usize> {
    let size = usize::from(size);
    let low = if size < 13 { 2 } else { 3 };
    let middle = size / 2;
    let high = size - 1 - low;
    let point = |column: usize, row: usize| row * size + column;

    let mut points = vec![point(low, low), point(high, high), point(low, high), point(high, low)];
    points.extend([
        point(low, middle),
        point(high, middle),
        point(middle, low),
        point(middle, high),
    ]);
    points.truncate(stones.into());
    // An odd stone beyond the four corners goes in the centre.
    if stones > 4 && !stones.is_multiple_of(2) {
        points.truncate(usize::from(stones) - 1);
        points.push(point(middle, middle));
    }
    points
}
