//! Tests of `finish`, and of the wins in one that a rung takes under an outside referee.

use rungs::games::chess::Chess;
use rungs::{Game, Levels, Rng, Seat, Seeded};

use super::{ladder_of, levels};
use crate::support::Sandbox;

const WEAK: &str = "nodes = 400, temperature = 280, max_loss = 700";
const ROOK_ENDING: &str = "8/8/8/4k3/8/8/8/R3K3 w - - 0 1";

/// The lower rung of a ladder, which has these `keys`.
fn level(keys: &str) -> Levels<Chess> {
    levels(&format!("{{ name = 'low', {keys} }}, {{ nodes = 2000 }}")).pin("low").unwrap()
}

fn game_at(level: &Levels<Chess>, fen: &str, seed: u64) -> Seeded<Chess> {
    Seeded { seed, state: Chess::read_position(level.rules(), fen).unwrap() }
}

/// Whether `level` mates a randomly moving king with a rook. `check` sees each of its moves first.
fn mates(level: &Levels<Chess>, seed: u64, mut check: impl FnMut(&Seeded<Chess>, String)) -> bool {
    let mut game = game_at(level, ROOK_ENDING, seed);
    let mut rng = Rng::new(seed);
    while game.state.outcome().is_none() {
        let own_move = level.choose(&game, Seat::First);
        if let Some(mv) = own_move {
            check(&game, mv.to_string());
        }
        let random_move = *rng.pick(&game.state.legal_moves()).unwrap();
        game.state.play(own_move.unwrap_or(random_move)).unwrap();
    }
    game.state.outcome().unwrap().winner.is_some()
}

#[test]
fn a_weak_level_that_is_handed_a_won_ending_mates_only_with_finish() {
    let mated = |keys: &str| {
        let level = level(keys);
        (0..6).filter(|&seed| mates(&level, seed, |_, _| {})).count()
    };
    assert_eq!(mated(&format!("{WEAK}, finish = '2k'")), 6);
    assert_eq!(mated("nodes = 100, random_moves = 1, finish = 2000"), 6);
    assert!(mated(WEAK) <= 3);
}

#[test]
fn a_finishing_move_needs_no_memory_of_the_game() {
    let keys = format!("{WEAK}, finish = 2000");
    mates(&level(&keys), 1, |game, mv| {
        assert_eq!(level(&keys).choose(game, Seat::First).unwrap().to_string(), mv);
    });
}

#[test]
fn a_level_plays_as_before_after_an_early_blunder() {
    let queen_hangs = "rnb1kbnr/pppp1ppp/8/4p3/4P2q/5N2/PPPP1PPP/RNBQKB1R w KQkq - 2 3";
    let queen_up = "r1b2rk1/ppp2ppp/2np1n2/2b1p3/2B1P3/2NP1N2/PPP2PPP/R1BQ1RK1 w - - 2 14";
    let plain = level(WEAK);
    let finishing = level(&format!("{WEAK}, finish = true"));
    for fen in [queen_hangs, queen_up] {
        for seed in 0..30 {
            let game = game_at(&plain, fen, seed);
            assert_eq!(finishing.choose(&game, Seat::First), plain.choose(&game, Seat::First));
        }
    }
}

#[test]
fn a_level_with_a_prior_mates_with_a_queen_where_a_rook_would_do() {
    let level = level("nodes = 400, temperature = 0, prior_weight = 1");
    let game = game_at(&level, "7k/2P5/4N1P1/4PK2/8/P7/8/8 w - - 0 60", 1);
    assert_eq!(level.choose(&game, Seat::First).unwrap().to_string(), "c7c8q");

    // Here a queen would stalemate, and a rook mates on the next move.
    let game = game_at(&level, "8/k1P5/2K5/8/8/8/8/8 w - - 0 60", 1);
    assert_ne!(level.choose(&game, Seat::First).unwrap().to_string(), "c7c8q");
}

#[test]
fn finish_is_true_false_or_a_number_of_nodes() {
    let budget = |value: &str| level(&format!("nodes = 9, finish = {value}")).all()[0].finish;
    assert_eq!(budget("true"), Some(10_000));
    assert_eq!(budget("'TRUE'"), Some(10_000));
    assert_eq!(budget("'30k'"), Some(30_000));
    assert_eq!(budget("false"), None);
}

#[test]
fn a_wrong_finish_is_refused_with_its_fix() {
    let cases = [
        ("chess", "nodes = 9, finish = 'soon'", "give true, false or a number of nodes"),
        ("chess", "nodes = 9, finish = 0", "give true, false or a number of nodes"),
        ("chess", "nodes = 9, finish_lead = 100", "does nothing without `finish`"),
        ("chess", "bot = 'random', finish = true", "the bot `random` cannot apply `finish`"),
        ("battleship", "nodes = 9, finish = true", "cannot apply `finish`"),
    ];
    for (game, keys, message) in cases {
        let ladder = ladder_of(game, &format!("{{ {keys} }}, {{ nodes = 99 }}"));
        Sandbox::with_ladder(&ladder).rungs("run ladder.toml").exits(2).says(message);
    }
}

/// A race to the first argument. A move adds 1 to the count of its player, or nothing.
#[cfg(unix)]
const RACE_REFEREE: &str = r#"
while read -r line; do
  id=${line#*:}; id=${id%%,*}; moves=${line##*[}
  turn=0; first=0; second=0
  IFS=',"]}'
  for move in $moves; do
    [ -n "$move" ] || continue
    if [ $move = go ]; then
      if [ $turn = 0 ]; then first=$((first + 1)); else second=$((second + 1)); fi
    fi
    turn=$((1 - turn))
  done
  unset IFS
  if [ $first = $1 ] || [ $second = $1 ]; then
    echo "{\"id\":$id,\"scores\":[$first,$second]}"
  else
    echo "{\"id\":$id,\"turn\":$turn,\"position\":0,\"legal_moves\":[\"wait\",\"go\"],\"hidden\":$2}"
  fi
done
"#;

/// A bot that likes waiting better on a small budget, and going on a large one.
#[cfg(unix)]
const RACE_BOT: &str = r#"
while read -r line; do
  id=${line#*:}; id=${id%%,*}
  case $line in
    *'"nodes":777'*) echo "{\"id\":$id,\"move\":\"go\",\"move_scores\":{\"go\":900,\"wait\":0}}" ;;
    *) echo "{\"id\":$id,\"move\":\"wait\",\"move_scores\":{\"go\":$1,\"wait\":50}}" ;;
  esac
done
"#;

/// The moves of each game of a race to `goal`, between bots that score going at `go` and have `keys`.
#[cfg(unix)]
fn races(goal: u32, is_hidden: bool, go: i32, keys: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write("referee.sh", RACE_REFEREE);
    sandbox.write("bot.sh", RACE_BOT);
    sandbox.write(
        "race.toml",
        format!(
            "game = 'referee'\ngames = 12\n\
             referee = {{ cmd = 'sh', args = ['referee.sh', '{goal}', '{is_hidden}'] }}\n\
             player = {{ cmd = 'sh', args = ['bot.sh', '{go}'], nodes = 5, {keys} }}\n\
             engine = [{{ name = 'a' }}, {{ name = 'b' }}]\nadjudication.max_moves = 20\n"
        ),
    );
    sandbox.rungs("match race.toml --out race").exits(0);
    sandbox.rows("race/games.csv").iter().map(|row| row["moves"].clone()).collect()
}

#[cfg(unix)]
#[test]
fn a_temperature_takes_a_win_in_one_under_a_referee_that_hides_nothing() {
    let keys = "temperature = 10, max_loss = 100";
    assert_eq!(races(1, false, -900, keys), ["go"; 12]);
    assert_eq!(races(1, false, -900, "temperature = 10, random_moves = 1"), ["go"; 12]);
    assert!(races(1, true, -900, keys).iter().all(|moves| !moves.contains("go")));
}

#[cfg(unix)]
#[test]
fn a_json_bot_is_asked_again_with_the_larger_budget_once_it_has_led_for_long() {
    for moves in races(3, false, 0, "finish = 777, finish_lead = 50, finish_after = 4") {
        assert!(moves.starts_with("wait wait wait wait wait "), "{moves}");
        assert!(moves.ends_with("go") && moves.split(' ').count() <= 17, "{moves}");
    }
    let without_a_lead = races(3, false, 0, "finish = 777, finish_lead = 51, finish_after = 4");
    assert!(without_a_lead.iter().all(|moves| !moves.contains("go")));
}

#[test]
#[ignore = "needs stockfish"]
fn stockfish_mates_with_a_rook_under_finish() {
    let sandbox = Sandbox::new();
    sandbox.write("book.txt", ROOK_ENDING);
    let players = "--each cmd=stockfish nodes=1000 temperature=300 max_loss=900 finish=true \
                   --engine name=a --engine name=b";
    let line = format!("match --game chess {players} --openings book.txt --games 6 --out run");
    sandbox.rungs(&line).exits(0);
    for game in sandbox.rows("run/games.csv") {
        assert_eq!(game["termination"], "checkmate");
    }
}

#[test]
#[ignore = "needs stockfish"]
fn stockfish_does_not_stalemate_under_finish() {
    let sandbox = Sandbox::new();
    // Every move of the king, and some of the queen, stalemates.
    sandbox.write("book.txt", "k7/2Q5/8/8/8/8/8/6K1 w - - 0 30");
    let players = "--each cmd=stockfish nodes=100 temperature=20000 finish=3000 \
                   --engine name=a --engine name=b --max-moves 1";
    let line = format!("match --game chess {players} --openings book.txt --games 60 --out run");
    sandbox.rungs(&line).exits(0);
    for game in sandbox.rows("run/games.csv") {
        assert_ne!(game["termination"], "stalemate");
    }
}
