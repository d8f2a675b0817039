//! Compares the memory that `rungs fastchess` takes for a book of 200 MB with what fastchess takes.
//!
//! `FASTCHESS` gives the path of that program. Linux only.

mod support;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, iter};

use rungs::Game;
use rungs::games::chess::{Chess, Rules};
use support::{Target, compare};

const RUNGS: &str = env!("CARGO_BIN_EXE_rungs");

const BOOK_BYTES: usize = 200_000_000;

/// One game of a PGN book, of the usual length and with the usual tags.
const PGN_OPENING: &str = "[Event \"?\"]\n[Site \"?\"]\n[Date \"2000.01.01\"]\n[Round \"1\"]\n\
    [White \"?\"]\n[Black \"?\"]\n[Result \"1/2-1/2\"]\n\n\
    1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3 d6 8. c3 O-O 1/2-1/2\n\n";

/// A process's own resident memory, without its children's, in megabytes.
struct Memory {
    peak: f64,
    current: f64,
}

impl Memory {
    fn of(process_id: u32) -> Self {
        let status = fs::read_to_string(format!("/proc/{process_id}/status")).unwrap();
        let megabytes = |field: &str| {
            let value = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
            value.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1e3
        };
        Self { peak: megabytes("VmHWM:"), current: megabytes("VmRSS:") }
    }
}

/// Writes `openings` over and over, until the book has [`BOOK_BYTES`].
fn write_book(path: &Path, openings: &str) {
    let mut book = BufWriter::new(File::create(path).unwrap());
    for text in iter::repeat_n(openings, BOOK_BYTES / openings.len()) {
        book.write_all(text.as_bytes()).unwrap();
    }
    book.flush().unwrap();
}

/// The memory of a runner when it has finished the first of 1,000 games from the book in `folder`.
fn memory_after_first_game(mut runner: Command, folder: &Path, format: &str) -> Memory {
    let words = format!(
        "-engine name=a -engine name=b -rounds 500 -maxmoves 1 -srand 1 \
         -openings file=book format={format} order=random -each nodes=1"
    );
    runner.args(words.split(' ')).arg(format!("cmd={RUNGS}")).arg("args=engine --game chess");
    let mut child = runner.current_dir(folder).stdout(Stdio::piped()).spawn().unwrap();

    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("Finished game")), "no game was played");
    let memory = Memory::of(child.id());
    child.kill().unwrap();
    child.wait().unwrap();
    memory
}

fn main() {
    let Ok(fastchess) = env::var("FASTCHESS") else {
        println!("Set FASTCHESS to the path of fastchess, which this benchmark compares with.");
        return;
    };
    let epd: String =
        (0..1000).map(|seed| format!("{}\n", Chess::opening(&Rules::default(), seed))).collect();

    let folder = tempfile::tempdir().unwrap();
    for (format, openings) in [("epd", epd.as_str()), ("pgn", PGN_OPENING)] {
        write_book(&folder.path().join("book"), openings);
        let mut rungs = Command::new(RUNGS);
        rungs.arg("fastchess");
        let ours = memory_after_first_game(rungs, folder.path(), format);
        let theirs = memory_after_first_game(Command::new(&fastchess), folder.path(), format);

        for (when, ours, theirs) in
            [("peak", ours.peak, theirs.peak), ("in play", ours.current, theirs.current)]
        {
            let what = format!("200 MB of {format}, {when}: rungs fastchess / fastchess");
            compare(&what, ours, theirs, "MB", Target::AtMost(1.0));
        }
    }
}
