//! Specs built in code, the runner, and what a library user gets back.

use std::sync::Mutex;

use rungs::games::gomoku::{Gomoku, Move, Rules};
use rungs::{
    Bot, CalibrateOptions, Catalog, Choice, Game, Keys, Ladder, Levels, PlayedGame, Player,
};
use rungs::{Request, RunEvent, RunOptions, RunSpec, Runner, Seat, Seeded, SpecBuilder, Verdict};

use crate::support::{Sandbox, ladder, source};

fn runner(sandbox: &Sandbox, out: &str) -> Runner {
    let mut options = RunOptions::default();
    options.out = Some(sandbox.path(out));
    Runner::new(options)
}

fn two_bots([first, second]: [u64; 2]) -> SpecBuilder {
    RunSpec::builder("gomoku").player(Keys::new().nodes(first)).player(Keys::new().nodes(second))
}

#[test]
fn a_spec_from_code_a_file_or_flags_is_the_same_run() {
    let sandbox = Sandbox::new();
    let catalog = Catalog::default();
    let builder = two_bots([60, 20])
        .with("seed", 7)
        .table("rules", Keys::new().with("size", 9))
        .table("adjudication.draw", Keys::new().with("score", 0).with("movecount", 9));
    let spec = builder.build_match(6, &catalog).unwrap();
    sandbox.write(
        "match.toml",
        "game = 'gomoku'\nseed = 7\ngames = 6\nrules.size = 9\n\
         adjudication.draw = { score = 0, movecount = 9 }\nengine = [{ nodes = 60 }, { nodes = 20 }]",
    );
    assert_eq!(spec, RunSpec::load_match(sandbox.path("match.toml"), &catalog).unwrap());
    assert_eq!(runner(&sandbox, "out").run(&spec, |_| {}).unwrap().new_games, 6);
    let flags = "--game gomoku --seed 7 --games 6 --rules size=9 --draw score=0 movecount=9";
    let line = format!("match {flags} --engine nodes=60 --engine nodes=20 --out out");
    sandbox.rungs(&line).exits(0).says("Nothing new was played");
}

#[test]
fn a_spec_from_code_is_checked_as_a_file_is() {
    let catalog = Catalog::default();
    let message = |result: rungs::Result<RunSpec>| result.unwrap_err().to_string();
    assert!(message(two_bots([0, 1]).build_match(2, &catalog)).contains("`nodes` cannot be 0"));
    assert!(message(two_bots([1, 2]).with("sead", 1).build_match(2, &catalog)).contains("seed"));
    assert!(message(two_bots([1, 2]).build_check(f64::NAN, 0.0, &catalog)).contains("elo0"));
    assert!(two_bots([1, 2]).build_ladder(1.5, &catalog).is_err());
}

#[test]
fn a_run_in_memory_has_the_games_and_the_summary_of_a_stored_one() {
    let sandbox = Sandbox::new();
    let spec = two_bots([300, 10]).build_check(0.0, 100.0, &Catalog::default()).unwrap();
    let runner = runner(&sandbox, "out");
    let ended = Mutex::new(Vec::<PlayedGame>::new());
    let summary = runner.run_in_memory(&spec, |event| {
        if let RunEvent::GameEnded(game) = event {
            ended.lock().unwrap().push(game);
        }
    });
    assert!(!sandbox.path("out").exists());
    let run = runner.run(&spec, |_| {}).unwrap();
    assert_eq!(summary.unwrap().to_string(), run.summary.to_string());
    assert_eq!(run.summary.verdict, Some(Verdict::Pass));

    let games = run.games().unwrap();
    let rows = sandbox.rows("out/games.csv");
    assert_eq!(games.len(), rows.len());
    for (game, row) in games.iter().zip(rows) {
        assert!(ended.lock().unwrap().contains(game));
        assert_eq!(game.players[0], row["first"]);
        assert_eq!(game.moves.join(" "), row["moves"]);
        assert_eq!(game.scores[0] == 1.0, row["winner"] == "first");
        assert_eq!(game.move_data.len(), game.moves.len());

        let nodes: u64 = game.move_data.iter().map(|data| data.nodes.unwrap()).sum();
        let used = |seat: &str| row[&format!("{seat}_nodes_used")].parse::<u64>().unwrap();
        assert_eq!(nodes, used("first") + used("second"));
    }
}

#[cfg(unix)]
#[test]
fn a_runner_keeps_its_engines_until_their_files_change_and_stores_what_they_report() {
    let sandbox = Sandbox::new();
    let replies = "uci) echo uciok;; isready) echo readyok;; position*) set -- $line;; \
        go*) echo info depth 3 seldepth 5 nodes 9 score mate -2; \
        [ $# = 2 ] && echo bestmove g1f3 || echo bestmove g8f6;;";
    let body =
        format!("echo $$ >> pids; while read -r line; do case $line in {replies} esac; done");
    sandbox.write("book.txt", "startpos");
    let mut options = RunOptions::default();
    options.threads = std::num::NonZeroUsize::new(1);
    let runner = Runner::new(options);
    let last_game = Mutex::new(None);
    let path = |name| sandbox.path(name).display().to_string();

    // Plays a match with `comment` in the engine's file, and counts the processes started so far.
    let starts_after = |comment: &str| {
        sandbox.write("engine.sh", format!("{body} # {comment}"));
        let engine = Keys::program("sh", &["engine.sh"]).with("dir", path(".")).nodes(9);
        let spec = RunSpec::builder("chess").player(engine.clone()).player(engine);
        let spec = spec.table("openings", Keys::new().with("file", path("book.txt")));
        let spec = spec.table("adjudication", Keys::new().with("max_moves", 1));
        let on_event = |event| {
            if let RunEvent::GameEnded(game) = event {
                *last_game.lock().unwrap() = Some(game);
            }
        };
        runner.run_in_memory(&spec.build_match(2, &Catalog::default()).unwrap(), on_event).unwrap();
        sandbox.read("pids").lines().count()
    };
    assert_eq!(["old", "old", "new"].map(starts_after), [2, 2, 4]);

    let data = last_game.into_inner().unwrap().unwrap().move_data[1];
    assert_eq!(data.score, Some(rungs::Score::Mate(-2)));
    assert_eq!(data.depth, Some(3));
    assert_eq!(data.seldepth, Some(5));
    assert_eq!(data.nodes, Some(9));
}

#[test]
fn a_calibration_from_code_is_that_of_the_command_line() {
    let sandbox = Sandbox::with_ladder(&ladder(&[20, 300], "score = 0.55\nmax_games = 60"));
    let mut options = CalibrateOptions::default();
    options.rungs = Some(3);
    options.tolerance = 100.0;
    options.max_games = Some(400);
    let calibrate = |options: &CalibrateOptions| {
        let old = sandbox.path("ladder.toml");
        let new = sandbox.path("new.toml");
        runner(&sandbox, "out").calibrate(old, new, options, &Catalog::default(), |_| {})
    };
    let calibrated = calibrate(&options).unwrap();
    let line = "calibrate ladder.toml --rungs 3 --tolerance 100 --max-games 400 --write cli.toml";
    let json = sandbox.rungs(&format!("{line} --json")).json();
    assert_eq!(json["calibration"]["rungs"][1]["elo"], calibrated.rungs[1].elo);
    assert_eq!(sandbox.read("new.toml"), sandbox.read("cli.toml"));
    options.elo = vec![0.0, 100.0];
    assert!(calibrate(&options).unwrap_err().to_string().contains("not both"));
}

#[test]
fn the_statistics_match_those_of_a_run_and_reject_invalid_input() {
    let stored = std::fs::read_to_string(source("results/reference/xiangqi/summary.json")).unwrap();
    let step = &serde_json::from_str::<serde_json::Value>(&stored).unwrap()["pairings"][0];
    let pairs = serde_json::from_value(step["pairs"].clone()).unwrap();
    assert_eq!(step["lower"], rungs::statistics::figures(pairs, 0.05).unwrap().lower);
    assert!(rungs::statistics::figures(pairs, f64::NAN).is_err());
    assert!(rungs::statistics::figures([u64::MAX; 5], 0.05).is_err());
    assert!(rungs::statistics::sprt(pairs, 5.0, 0.0, 0.05, 0.05).is_err());
}

/// A bot each of whose moves depends on every seed that it has been given in the game.
#[derive(Clone)]
struct Remembers(u64);

impl Player<Gomoku> for Remembers {
    fn choose(&mut self, game: &Gomoku, request: &Request) -> Choice<Move> {
        self.0 = self.0.rotate_left(7) ^ request.seed;
        let moves = game.legal_moves();
        Choice::new(moves[(self.0 % moves.len() as u64) as usize], 1)
    }
}

#[test]
fn levels_plays_a_bot_with_memory_as_the_run_did() {
    let catalog = Catalog::default().with_bot(Bot::new("remembers", 1, |_| Ok(Remembers(0))));
    let text = "game = 'gomoku'\nplayer = { bot = 'remembers', random_moves = 0.1 }\n\
                rung = [{ nodes = 1 }, { nodes = 2 }]\nbar = { score = 0.6, max_games = 4 }";
    let sandbox = Sandbox::new();
    let ladder = Ladder::parse(text, "a.toml", &catalog).unwrap();
    let levels = |name: &str| Levels::<Gomoku>::new(&ladder).unwrap().pin(name).unwrap();
    let run = runner(&sandbox, "out").run(ladder.spec(), |_| {}).unwrap();

    for played in run.games().unwrap() {
        let state = Gomoku::read_position(&Rules::default(), &played.opening).unwrap();
        let start = Seeded { seed: played.seed, state };
        let seats = played.players.each_ref().map(|name| levels(name));
        let mut game = start.clone();
        let mut moves = Vec::new();
        for word in &played.moves {
            let seat = game.state.turn();
            let mv = seats[seat.index()].choose(&game, seat).unwrap();
            assert_eq!(game.state.write_move(mv), *word);
            // Neither asking again nor a hint for the other seat changes what it remembers.
            assert_eq!(seats[seat.index()].choose(&game, seat), Some(mv));
            seats[seat.other().index()].hint(&game, seat);
            if moves.len() == 20 {
                // A game that is saved and loaded here goes on with the same move.
                let loaded = levels(&played.players[seat.index()]);
                let resumed = loaded.resume(start.clone(), seat, &moves).unwrap();
                assert_eq!(loaded.choose(&resumed, seat), Some(mv));
            }
            game.state.play(mv).unwrap();
            moves.push(mv);
        }
        assert!(moves.len() > 20 && seats[0].choose(&game, Seat::First).is_none());
        assert_eq!(seats[0].all()[0].random_moves, 0.1);
    }
}

#[test]
fn a_bot_reads_numbers_booleans_and_strings() {
    static READ: Mutex<Vec<(f64, bool, String)>> = Mutex::new(Vec::new());
    let catalog = Catalog::default().with_bot(Bot::new("tuned", 1, |settings| {
        let bias = settings.number("bias", 0.5, -1.0..=1.0)?;
        let bold = settings.boolean("bold", false)?;
        let style = settings.text("style", "calm")?;
        READ.lock().unwrap().push((bias, bold, style));
        Ok(Remembers(0))
    }));
    let build = |keys: Keys| {
        let players = RunSpec::builder("gomoku").player(keys.nodes(1)).player(Keys::bot("random"));
        players.build_match(2, &catalog)
    };
    let keys = Keys::bot("tuned").with("bias", -0.25).with("bold", true).with("style", "");
    Runner::new(RunOptions::default()).run_in_memory(&build(keys).unwrap(), |_| {}).unwrap();
    build(Keys::bot("tuned")).unwrap();
    // A bot is built once when its spec is read, and once more when the spec is run.
    let given = (-0.25, true, String::new());
    assert_eq!(*READ.lock().unwrap(), [given.clone(), given, (0.5, false, "calm".to_owned())]);
    for (key, value) in [("bias", "2"), ("bold", "maybe")] {
        assert!(build(Keys::bot("tuned").with(key, value)).unwrap_err().to_string().contains(key));
    }
}
