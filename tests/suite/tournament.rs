//! `rungs match`, between built-in bots.

use crate::support::Sandbox;

fn match_of_three(flags: &str) -> String {
    let players = "--each nodes=50 --engine nodes=500 --engine name=plain --engine bot=random";
    format!("match --game xiangqi --games 4 {players} {flags}")
}

/// The pairings of the run in `folder`, each as `a/b`.
fn pairings(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    sandbox
        .rows(&format!("{folder}/pairings.csv"))
        .iter()
        .map(|row| format!("{}/{}", row["a"], row["b"]))
        .collect()
}

#[test]
fn a_round_robin_and_a_gauntlet_pair_their_players_and_have_no_verdict() {
    let sandbox = Sandbox::new();
    let summary = sandbox.rungs(&match_of_three("--out all --json")).exits(0).json();
    assert!(summary["verdict"].is_null() && summary["finished"] == true);
    let expected = [
        "alphabeta 500 nodes/plain",
        "alphabeta 500 nodes/random 50 nodes",
        "plain/random 50 nodes",
    ];
    assert_eq!(pairings(&sandbox, "all"), expected);
    sandbox
        .rungs(&match_of_three("--out one --tournament gauntlet"))
        .exits(0)
        .says("DONE: 8 games")
        .says("Endings:");
    assert_eq!(pairings(&sandbox, "one"), expected[..2]);
    sandbox.rungs("report one").exits(0);
}

#[test]
fn a_file_and_flags_are_one_run_which_more_games_extend() {
    let sandbox = Sandbox::new();
    let players =
        "engine = [{ nodes = 500 }, { name = 'plain' }, { bot = 'random' }]\nplayer.nodes = 50";
    sandbox.write("match.toml", format!("game = 'xiangqi'\ngames = 2\n{players}"));
    sandbox.rungs("match match.toml --out out").exits(0);
    sandbox.rungs(&match_of_three("--out out")).exits(0).says("Resuming after 6 games");
    sandbox.rungs("match match.toml --games 4 --out whole --threads 1").exits(0);
    assert!(sandbox.outputs("out") == sandbox.outputs("whole"));
    sandbox.rungs("run match.toml").exits(2).says("play it with `rungs match`");
}

#[test]
fn bad_flags_are_named_in_the_error() {
    let without_limit =
        format!("--games 2 --engine nodes=1 --engine 'cmd={}'", env!("CARGO_BIN_EXE_rungs"));
    let cases = [
        ("--games 3 --engine nodes=1 --engine nodes=2", "use 4"),
        ("--games 2 --engine nodes=1", "needs two engines and this has 1"),
        ("--games 2 --engine nodes=1 --engine ndoes=2", "did you mean `nodes`?"),
        ("--games 2 --engine nodes=1 --engine stockfish", "`stockfish` has no value"),
        ("--games 2 --engine nodes=1 --engine st=1", "a built-in bot has no clock"),
        (without_limit.as_str(), "needs a limit"),
        ("--games 2 --each nodes=1 --engine name=x --engine name=x", "two players are named `x`"),
        (
            "--games 2 --engine nodes=1 --engine nodes=2 --resign score=5",
            "needs a `score` and a `movecount`",
        ),
        ("--games 2 --engine nodes=1 --engine nodes=2 --each tc=1", "unknown key `tc`"),
    ];
    let sandbox = Sandbox::new();
    for (flags, phrase) in cases {
        sandbox.rungs(&format!("match --game chess {flags}")).exits(2).says(phrase).says("^");
    }
    assert!(!sandbox.path("results").exists());
}

#[test]
fn adjudication_is_labelled_and_cuts_short_the_same_games() {
    let sandbox = Sandbox::new();
    let play = |flags: &str| {
        let line =
            "match --game chess --games 6 --engine nodes=2000 --engine nodes=100 --out out --fresh";
        sandbox.rungs(&format!("{line} {flags}")).exits(0);
        sandbox.rows("out/games.csv")
    };
    let whole = play("");
    assert!(!sandbox.read("out/games.pgn").contains("adjudicat"));
    let cases = [
        ("--resign score=500 movecount=3 twosided=true", "adjudicated-resign"),
        ("--draw score=300 movecount=2 movenumber=3", "adjudicated-draw"),
        ("--max-moves 5", "adjudicated-move-cap"),
    ];
    for (flags, termination) in cases {
        let games = play(flags);
        let adjudicated = games.iter().filter(|game| game["termination"] == termination).count();
        assert!(adjudicated >= 3, "{flags}");
        for (cut_short, played_out) in games.iter().zip(&whole) {
            assert!(played_out["moves"].starts_with(&cut_short["moves"]), "{flags}");
        }
        assert!(sandbox.read("out/games.pgn").contains("[Termination \"adjudication\"]"));
    }
}

/// The record file of a two-game match from `opening`, with awkward names, capped at a move each,
/// and the moves of its first game.
fn records(game: &str, opening: &str, file: &str) -> (String, Vec<String>) {
    let sandbox = Sandbox::new();
    sandbox.write("book", opening);
    let players = r#"--each bot=random --engine 'name=a"]\' --engine name=高手"#;
    sandbox
        .rungs(&format!(
            "match --game {game} --games 2 --max-moves 1 --openings book --out out {players}"
        ))
        .exits(0);
    let text = sandbox.read(file);
    let moves = sandbox.rows("out/games.csv")[0]["moves"].clone();

    std::fs::remove_file(sandbox.path(file)).unwrap();
    sandbox.rungs("report out").exits(0);
    assert_eq!(sandbox.read(file), text);
    (text, moves.split(' ').map(String::from).collect())
}

#[test]
fn xiangqi_is_recorded_as_pgn_in_iccs() {
    let (text, moves) = records("xiangqi", "startpos moves h2e2", "out/games.pgn");
    let in_iccs = |played: &str| format!("{}-{}", &played[..2], &played[2..]).to_uppercase();
    let one = in_iccs(&moves[0]);
    let two = in_iccs(&moves[1]);
    let expected = format!(
        "[Game \"Chinese Chess\"]\n[Event \"match\"]\n[Site \"?\"]\n[Date \"????.??.??\"]\n[Round \"1\"]\n\
         [Red \"a\\\"]\\\\\"]\n[Black \"高手\"]\n[Result \"1/2-1/2\"]\n[Format \"ICCS\"]\n\
         [Termination \"adjudication\"]\n[TimeControl \"-\"]\n\n\
         1. H2-E2 {{book}} {one} {{n=0}} 2. {two} {{n=0}} {{Draw by adjudication}} 1/2-1/2\n\n[Game "
    );
    assert!(text.starts_with(&expected), "{text}");
}

#[test]
fn chess_is_recorded_as_pgn_that_reads_back_as_a_book() {
    let fen = "r3k3/8/8/8/8/8/8/4K2R b Kq - 3 17";
    let (text, moves) = records("chess", &format!("{fen} moves e8c8 e1g1"), "out/games.pgn");
    let tags = format!("1/2\"]\n[FEN \"{fen}\"]\n[SetUp \"1\"]\n[Termination ");
    assert!(text.contains(&tags), "{text}");
    assert!(text.contains("\n\n17... O-O-O {book} 18. O-O {book} "), "{text}");

    let sandbox = Sandbox::new();
    sandbox.write("book.pgn", text);
    let players = "--engine nodes=1 --engine nodes=2";
    let line = format!("match --game chess --games 2 --openings book.pgn --out out {players}");
    sandbox.rungs(&line).exits(0);
    assert_eq!(
        sandbox.rows("out/games.csv")[0]["opening"],
        format!("{fen} moves e8c8 e1g1 {}", moves.join(" "))
    );
}

#[test]
fn gomoku_is_recorded_as_sgf() {
    let (text, _) = records("gomoku", "h8a15j3", "out/games.sgf");
    let expected = "(;FF[4]GM[4]CA[UTF-8]SZ[15]RU[0]EV[match]RO[1]PB[a\"\\]\\\\]PW[高手]RE[0]\
                    C[adjudicated-move-cap]\n;B[hh];W[aa];B[jm];W[";
    assert!(text.starts_with(expected) && text.matches(";B[").count() == 6, "{text}");
}

#[test]
fn the_first_seat_has_the_name_that_its_game_gives_it() {
    for (game, seat) in [("chess", "White"), ("xiangqi", "Red")] {
        let line = format!("match --game {game} --games 2 --engine nodes=9 --engine nodes=1");
        Sandbox::new().rungs(&line).exits(0).says(&format!("{seat} scored"));
    }
}
