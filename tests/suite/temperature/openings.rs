//! Tests of how a level's games begin: the usual start, `opening_temperature` and a bot's book.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::Stdio;

use rungs::games::chess::Chess;
use rungs::{Game, Levels, Seeded};

use super::{ladder_of, levels};
use crate::support::Sandbox;

const TWO_PLAIN_RUNGS: &str = "{ name = 'low', nodes = 30 }, { name = 'top', nodes = 200 }";

/// How many different lines of four plies the top level plays against itself, with 30 seeds.
fn distinct_lines(levels: &Levels<Chess>, fen: &str) -> usize {
    let line = |seed| {
        let mut game = Seeded { seed, state: Chess::read_position(levels.rules(), fen).unwrap() };
        for _ in 0..4 {
            game.state.play(levels.hint(&game, game.state.turn()).unwrap()).unwrap();
        }
        game.state.write_position()
    };
    (0..30).map(line).collect::<BTreeSet<_>>().len()
}

#[test]
fn opening_temperature_varies_only_the_first_four_moves() {
    let at_move =
        |number| format!("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 {number}");
    let plain = levels::<Chess>(TWO_PLAIN_RUNGS);
    let varied = levels::<Chess>("{ nodes = 30 }, { nodes = 200, opening_temperature = 15 }");
    assert!(distinct_lines(&plain, &at_move(1)) <= 16);
    assert!(distinct_lines(&varied, &at_move(1)) >= 25);
    assert_eq!(distinct_lines(&varied, &at_move(5)), distinct_lines(&plain, &at_move(5)));
}

#[test]
fn a_ladder_from_the_start_plays_games_that_differ_and_replay() {
    for (game, start) in [("chess", "rnbqkbnr/pppppppp/8/8/"), ("xiangqi", "rnbakabnr/9/1c5c1/")] {
        let ladder = ladder_of(game, TWO_PLAIN_RUNGS).replace("games = 4", "games = 20");
        let keys = "openings.from = 'start'\nadjudication.max_moves = 4\n";
        let sandbox = Sandbox::with_ladder(&(ladder + keys));
        sandbox.rungs("run ladder.toml --out run");

        let games = sandbox.rows("run/games.csv");
        assert!(games.iter().all(|row| row["opening"].starts_with(start)));
        assert!(games.iter().all(|row| row["counted"] == "true"));
        // The two games of a pair have the same seeds, so they differ at least in who starts.
        let distinct: BTreeSet<_> =
            games.iter().map(|row| [&row["first"], &row["moves"]]).collect();
        assert_eq!(distinct.len(), 20);
        sandbox.rungs("replay run").exits(0);
    }
}

#[test]
fn the_start_excludes_a_book() {
    let keys = "openings = { from = 'start', file = 'book.txt' }\n";
    let sandbox = Sandbox::with_ladder(&(ladder_of("chess", TWO_PLAIN_RUNGS) + keys));
    sandbox.rungs("run ladder.toml").exits(2).says("`from` is for openings without a book");
}

/// The different first moves of 40 games, as `rungs engine` with these `flags` serves the top level.
fn served_first_moves(sandbox: &Sandbox, flags: &str) -> BTreeSet<String> {
    let mut command = sandbox.command(&format!("engine ladder.toml {flags}"));
    let mut engine = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let commands = "uci\n".to_owned() + &"ucinewgame\nposition startpos\ngo\n".repeat(40);
    engine.stdin.take().unwrap().write_all(commands.as_bytes()).unwrap();

    let output = String::from_utf8(engine.wait_with_output().unwrap().stdout).unwrap();
    output.lines().filter_map(|line| line.strip_prefix("bestmove ")).map(String::from).collect()
}

#[test]
fn a_served_top_level_varies_its_first_move_unless_it_is_told_not_to() {
    let sandbox = Sandbox::with_ladder(&ladder_of("chess", TWO_PLAIN_RUNGS));
    assert!(served_first_moves(&sandbox, "").len() >= 3);
    assert_eq!(served_first_moves(&sandbox, "--seed 7").len(), 1);

    sandbox.edit("ladder.toml", "nodes = 200", "nodes = 200, opening_temperature = 0");
    assert!(served_first_moves(&sandbox, "").len() <= 2);
}

/// A Polyglot book whose one entry is 1. h4, under the key that the format's description gives for
/// the starting position.
fn polyglot_h4() -> Vec<u8> {
    let h2h4: u128 = (1 << 9) | (7 << 6) | (3 << 3) | 7;
    ((0x463b_9618_1691_fc9c << 64) | (h2h4 << 48) | (1 << 32)).to_be_bytes().into()
}

#[test]
fn a_bot_plays_from_a_book_and_its_run_replays_without_the_file() {
    let books: [(&str, &str, Vec<u8>, &str); 4] = [
        ("chess", "book.bin", polyglot_h4(), "h2h4 "),
        ("chess", "book.pgn", "1. a3 h6 2. b3 g6 *".into(), "a2a3 h7h6 b2b3 g7g6 "),
        ("xiangqi", "book.txt", "startpos moves a0a1 i9i8".into(), "a0a1 i9i8 "),
        ("gomoku", "book.txt", "startpos moves a1 b2".into(), "a1 b2 "),
    ];
    for (game, name, book, line) in books {
        let keys = format!(
            "player.book = '{name}'\nopenings.from = 'start'\nadjudication.max_moves = 4\n"
        );
        let sandbox = Sandbox::with_ladder(&(ladder_of(game, TWO_PLAIN_RUNGS) + &keys));
        sandbox.write(name, book);
        sandbox.rungs("run ladder.toml --out run");
        for row in sandbox.rows("run/games.csv") {
            assert!(row["moves"].starts_with(line), "{row:?}");
        }

        std::fs::remove_file(sandbox.path(name)).unwrap();
        sandbox.rungs("replay run").exits(0);
    }
}

#[test]
fn a_bad_book_of_a_bot_is_refused_at_its_place() {
    let cases = [
        ("book = 'bad.txt'", "bad.txt:2"),
        ("book = 'bad.bin'", "bad.bin is not a Polyglot book"),
        ("book = 'bare.txt'", "the book holds no move"),
        ("bookdepth = 3", "`bookdepth` is for a `book`"),
    ];
    for (keys, message) in cases {
        let rungs = format!("{{ nodes = 9, {keys} }}, {{ nodes = 99 }}");
        let sandbox = Sandbox::with_ladder(&ladder_of("chess", &rungs));
        sandbox.write("bad.txt", "startpos moves e2e4\nstartpos moves e2e5\n");
        sandbox.write("bad.bin", [1, 2, 3]);
        sandbox.write("bare.txt", "startpos\n");
        sandbox.rungs("run ladder.toml").exits(2).says(message);
    }
}
