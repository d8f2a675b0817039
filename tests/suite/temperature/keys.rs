//! Which players `temperature` and `max_loss` reach, and which refuse them.

use rungs::games::xiangqi::{Move, Xiangqi};
use rungs::{Bot, Catalog, Choice, Game, Ladder, Levels, Player, Request, Seat};

use super::ladder_of;
use crate::support::Sandbox;

#[test]
fn a_bad_value_or_a_player_that_cannot_apply_it_is_refused_by_name() {
    for (game, rung, message) in [
        ("chess", "nodes = 9, temperature = -1", "`temperature`"),
        ("chess", "nodes = 9, max_loss = nan", "`max_loss`"),
        ("chess", "nodes = 9, max_loss = 2e9", "`max_loss`"),
        ("chess", "nodes = 9, temperture = 5", "`temperature`"),
        ("chess", "bot = 'random', temperature = 5", "the bot `random` cannot apply `temperature`"),
        ("gomoku", "bot = 'valuation', max_loss = 5", "`valuation` cannot apply `max_loss`"),
        ("battleship", "bot = 'hunt', temperature = 5", "`hunt` cannot apply `temperature`"),
    ] {
        let sandbox =
            Sandbox::with_ladder(&ladder_of(game, &format!("{{ {rung} }}, {{ nodes = 5 }}")));
        sandbox.rungs("run ladder.toml").exits(2).says(message).says("ladder.toml:2");
    }
}

#[test]
fn a_bot_that_refuses_the_keys_can_be_replaced_or_weakened_as_advised() {
    let play = |words: &str| {
        let players = format!("--engine {words} --engine bot=random");
        Sandbox::new().rungs(&format!("match --game gomoku --games 2 {players}"))
    };
    play("bot=valuation temperature=5").exits(2).says("weaken this one with `random_moves`");
    play("bot=valuation random_moves=0.1").exits(0);
    play("bot=alphabeta nodes=9 temperature=5").exits(0);
}

#[test]
fn flags_set_the_keys_and_a_default_passes_over_the_random_bot() {
    let players = "--each temperature=12.5 --engine nodes=9 max_loss=40 --engine bot=random";
    let ran = Sandbox::new().rungs(&format!("match --game gomoku --games 2 {players}"));
    ran.exits(0).says("9 nodes temperature 12.5 max loss 40");
}

/// Plays the legal move whose index is its own setting, plus 10 if the request has either key.
#[derive(Clone)]
struct Indexed(u64);

impl Player<Xiangqi> for Indexed {
    fn choose(&mut self, game: &Xiangqi, request: &Request) -> Choice<Move> {
        let has_key = request.temperature.or(request.max_loss).is_some();
        Choice::new(game.legal_moves()[self.0 as usize + 10 * usize::from(has_key)], 0)
    }
}

#[test]
fn a_bot_that_reads_a_key_of_either_name_keeps_it() {
    for key in ["temperature", "max_loss"] {
        let own = Bot::new("own", 1, move |settings| settings.count(key, 0, 0..=9).map(Indexed));
        let told = Bot::new("told", 1, |_| Ok(Indexed(0))).with_temperature();
        let rungs = format!(
            "{{ name = 'a', bot = 'own', {key} = 3 }}, {{ name = 'b', bot = 'own' }}, \
             {{ name = 'c', bot = 'told', {key} = 3 }}, {{ name = 'd' }}"
        );
        let text = ladder_of("xiangqi", &rungs) + &format!("player = {{ nodes = 5, {key} = 7 }}");
        let ladder =
            Ladder::parse(&text, "a.toml", &Catalog::default().with_bot(own).with_bot(told));
        let levels = Levels::<Xiangqi>::new(&ladder.unwrap()).unwrap();
        let game = levels.new_game(1);
        let pinned = |name| levels.clone().pin(name).unwrap();
        for (name, index) in [("a", 3), ("b", 7), ("c", 10)] {
            let mv = pinned(name).choose(&game, Seat::First);
            assert_eq!(mv, Some(game.state.legal_moves()[index]), "{key} of {name}");
        }
        // The default was written for `own`, so the built-in bot does not inherit it.
        let built_in = pinned("d").level_for(1).clone();
        assert_eq!(built_in.temperature, None);
        assert_eq!(built_in.max_loss, None);
    }
}

/// A ladder of a driver that logs its requests, and whose moves depend on its seeds and on the keys
/// that the regular expression `used` matches.
#[cfg(unix)]
pub fn driver(used: &str) -> Sandbox {
    let rungs = "{ name = 'low', temperature = 80, max_loss = 300 }, { name = 'high' }";
    let text = ladder_of("driver", rungs) + "driver = { cmd = 'sh', args = ['driver.sh'] }";
    let sandbox = Sandbox::with_ladder(&text);
    let script = format!(
        r#"while read -r line; do
  printf '%s\n' "$line" >> requests; id=${{line#*:}}
  moves=$(printf %s "$line" | grep -oE '"(seed|{used})":[0-9.]*' | cksum)
  echo "{{\"id\":${{id%%,*}},\"winner\":\"first\",\"moves\":\"$moves\"}}"
done"#
    );
    sandbox.write("driver.sh", script);
    sandbox
}

#[cfg(unix)]
#[test]
fn a_driver_is_told_the_keys_that_a_rung_sets() {
    let sandbox = driver("temperature");
    sandbox.rungs("run ladder.toml --threads 1");
    let requests = sandbox.read("requests");
    let request: serde_json::Value =
        serde_json::from_str(requests.lines().next().unwrap()).unwrap();
    let keys = |seat: &str| ["temperature", "max_loss"].map(|key| request[seat].get(key).cloned());
    assert_eq!(keys("first"), [None, None]);
    assert_eq!(keys("second"), [Some(80.0.into()), Some(300.0.into())]);
}

#[cfg(unix)]
#[test]
fn the_doctor_finds_a_driver_that_ignores_either_key() {
    let doctor = |used| driver(used).rungs("doctor ladder.toml");
    doctor("temperature|max_loss").exits(0);
    doctor("max_loss").exits(1).says("temperature: PROBLEM");
    doctor("temperature").exits(1).says("max_loss: PROBLEM");
}
