//! `Levels` and `Ladder`, as a program that ships a game or brings a bot uses them.

use rungs::games::xiangqi::{Move, Rules, Xiangqi};
use rungs::{Bot, Catalog, Choice, ErrorKind, Game, Ladder, Levels, Player, Request, Run};
use rungs::{RunOptions, Seat, Seeded, Verdict, tiebreak_seed};

use crate::game_checks::random_game;
use crate::support::{Sandbox, ladder};

/// The levels of a xiangqi ladder whose `rungs` are these inline tables.
fn levels(rungs: &str) -> Levels<Xiangqi> {
    let text = format!("game = 'xiangqi'\nrung = [{rungs}]\nbar.score = 0.6");
    Levels::new(&Ladder::parse(&text, "test.toml", &Catalog::default()).unwrap()).unwrap()
}

#[test]
fn choose_makes_the_very_moves_that_the_run_validated() {
    let text = ladder(&[100, 900], "score = 0.6\nrule = 'observed'\ngames = 4");
    let sandbox = Sandbox::with_ladder(&format!("{text}[player]\nrandom_moves = 0.2"));
    sandbox.rungs("run ladder.toml --out out");
    let levels =
        Levels::<Xiangqi>::new(&Ladder::load(sandbox.path("ladder.toml")).unwrap()).unwrap();
    for row in sandbox.rows("out/games.csv") {
        let seats = ["first", "second"].map(|seat| levels.clone().pin(&row[seat]).unwrap());
        let state = Xiangqi::read_position(&Rules::default(), &row["opening"]).unwrap();
        let mut game = Seeded { seed: row["seed"].parse().unwrap(), state };
        let mut moves = Vec::new();
        while let Some(mv) = seats[game.state.turn().index()].choose(&game, game.state.turn()) {
            assert_eq!(levels.hint(&game, game.state.turn().other()), None);
            moves.push(mv.to_string());
            game.state.play(mv).unwrap();
        }
        assert_eq!(moves.join(" "), row["moves"]);
    }
}

#[test]
fn rungs_are_drawn_by_weight_and_the_draw_never_changes() {
    let levels = levels("{ nodes = 1 }, { nodes = 2, weight = 0 }, { nodes = 3, weight = 3 }");
    let drawn: Vec<usize> = (0..4000).map(|seed| levels.level_for(seed).index).collect();
    let count = |index| drawn.iter().filter(|&&drawn| drawn == index).count();
    assert!((900..1100).contains(&count(0)) && count(1) == 0);
    assert_eq!(drawn[..12], [2, 2, 0, 2, 0, 0, 2, 2, 2, 0, 2, 2]);
    assert_eq!(
        [Seat::First, Seat::Second].map(|seat| tiebreak_seed(1, seat)),
        [245_741_853_411_008, 80_120_517_319_621]
    );
    assert!(levels.pin("4 nodes").is_err());
}

#[test]
fn random_moves_replaces_its_share_of_the_moves() {
    let levels = levels("{ nodes = 50, random_moves = '30%' }, { nodes = 50 }");
    let levels = levels.pin("50 nodes 30% random").unwrap();
    // The top rung is the same bot without random moves, so a hint shows the bot's own move.
    let mut moves = 0.0;
    let mut replaced = 0.0;
    for seed in 0..20 {
        random_game(Xiangqi::new(&Rules::default()), seed, |state| {
            let game = Seeded { seed, state: state.clone() };
            // A random move is now and then the bot's own, and then cannot be seen.
            moves += 1.0 - 1.0 / state.legal_moves().len().max(1) as f64;
            if levels.choose(&game, state.turn()) != levels.hint(&game, state.turn()) {
                replaced += 1.0;
            }
        });
    }
    assert!((0.275..0.325).contains(&(replaced / moves)), "{replaced} of {moves}");
}

type Script = fn(&Xiangqi) -> Move;

#[derive(Clone)]
struct Scripted(Script);

impl Player<Xiangqi> for Scripted {
    fn choose(&mut self, game: &Xiangqi, _: &Request) -> Choice<Move> {
        Choice::new(self.0(game), 0)
    }
}

/// Runs a ladder whose bottom rung plays by `script`.
fn run_scripted(sandbox: &Sandbox, script: Script) -> rungs::Result<Run> {
    let bot = Bot::new("mine", 1, move |_| Ok(Scripted(script))).without_budget();
    let text = "game = 'xiangqi'\nrung = [{ bot = 'mine' }, { nodes = 400 }]\nbar.score = 0.6";
    let mut options = RunOptions::default();
    options.out = Some(sandbox.path("out"));
    Ladder::parse(text, "test.toml", &Catalog::default().with_bot(bot))?.run(&options)
}

#[test]
fn a_stored_pass_is_not_reused_after_a_bot_is_edited() {
    let sandbox = Sandbox::new();
    let run = run_scripted(&sandbox, |game| game.legal_moves()[0]).unwrap();
    assert_eq!(run.summary.verdict, Some(Verdict::Pass));
    assert_eq!(run.new_games, 60);
    let error = run_scripted(&sandbox, |game| game.legal_moves().pop().unwrap()).unwrap_err();
    assert!(error.to_string().contains("a player has changed"), "{error}");
}

#[test]
fn a_bot_that_panics_or_cheats_aborts_the_run_with_no_verdict() {
    let scripts: [(Script, _); 2] = [
        (|_| panic!("out of ideas"), "out of ideas"),
        (|_| "a0a9".parse().unwrap(), "a0a9 is illegal"),
    ];
    for (script, expected) in scripts {
        let sandbox = Sandbox::new();
        let error = run_scripted(&sandbox, script).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Broken);
        let message = error.to_string();
        assert!(message.contains(expected) && message.contains("pair 1 of"), "{message}");
        assert!(!sandbox.path("out/summary.json").exists());
    }
}

#[test]
fn a_stop_interrupts_the_run() {
    let sandbox = Sandbox::with_ladder(&ladder(&[10, 100], "score = 0.6"));
    let mut options = RunOptions::default();
    options.out = Some(sandbox.path("out"));
    options.stop.request();
    let error = Ladder::load(sandbox.path("ladder.toml")).unwrap().run(&options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
}
