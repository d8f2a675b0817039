//! Books that are large enough to be read in parts, and to be cut down to the openings that are reached.

use crate::engines::quirks::mock;

/// The openings of each book, which make it about 1.5 MB long.
const OPENINGS: usize = 3000;

fn fen(number: usize) -> String {
    format!("6k1/7p/8/8/8/8/8/R5K1 w - - 0 {number}")
}

#[test]
fn every_opening_of_a_large_book_keeps_its_place_and_its_line() {
    let padding = "x".repeat(450);
    let epd = |number| format!("# {padding}\n{}\n", fen(number));
    let pgn = |number| format!("[Event \"{padding}\"]\n[FEN \"{}\"]\n\n*\n\n", fen(number));
    let books: [String; 2] = [(1..=OPENINGS).map(epd).collect(), (1..=OPENINGS).map(pgn).collect()];

    let sandbox = mock("go) echo 'bestmove 0000';;");
    let line = format!(
        "fastchess -each cmd=./engine nodes=1 -engine name=a -engine name=b -games 1 -rounds 3 \
         -openings file=book start={} -pgnout file=games.pgn append=false",
        OPENINGS - 1
    );
    for book in books {
        sandbox.write("book", &book);
        sandbox.rungs(&line).exits(0);
        let games = sandbox.read("games.pgn");
        let played: Vec<&str> = games.lines().filter(|line| line.starts_with("[FEN")).collect();
        assert_eq!(
            played,
            [OPENINGS - 1, OPENINGS, 1].map(|number| format!("[FEN \"{}\"]", fen(number)))
        );

        let place = book.find(&fen(OPENINGS)).unwrap();
        let line_number = book[..place].matches('\n').count() + 1;
        sandbox.write("book", book.replace(&fen(OPENINGS), "6k1/7p/8/8/8/8/8/R5X1 w - - 0 1"));
        sandbox.rungs(&line).exits(1).says(&format!("book:{line_number}:"));
    }
}
