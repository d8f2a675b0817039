//! The text of a first ladder file.

use serde_json::{Map, Value};

use super::templates::Sample;
use crate::catalog::{Catalog, DRIVER};
use crate::error::Result;
use crate::spec::Section;
use crate::text::number::grouped;

/// Budgets that make a ladder of a game's default bot pass, where the usual ones would not.
const BUDGETS: [(&str, [u64; 3]); 3] =
    [("gomoku", [100, 2_000, 40_000]), ("battleship", [30, 100, 3_000]), (DRIVER, [1, 30, 300])];
const USUAL_BUDGETS: [u64; 3] = [200, 1_000, 5_000];

/// An engine needs about 1,000 nodes to score all its moves.
const MULTIPV_BUDGETS: [u64; 3] = [1_000, 1_500, 2_500];

/// The `temperature` and the `max_loss` of the two lower rungs, in each game's own score units.
const MISTAKES: [(&str, [[u32; 2]; 2]); 3] = [
    ("chess", [[300, 700], [60, 250]]),
    ("xiangqi", [[300, 550], [60, 250]]),
    ("gomoku", [[800, 3000], [100, 500]]),
];

/// A commented ladder of the `game`, `rules`, `driver` and `player` that `top` sets. If it
/// `is_gentle`, its lower rungs have a `temperature`, which not every player can apply.
pub fn starter(
    top: &Section,
    catalog: &Catalog,
    is_gentle: bool,
    sample: Option<&Sample>,
) -> Result<String> {
    let game = catalog.name_of(&top.text("game")?.unwrap_or_default());
    for key in ["nodes", "name"] {
        let message = format!("each rung has its own `{key}`");
        top.table("player")?.refuse(key, &message, "leave it out, and edit the file")?;
    }
    let (game, given) = (game.map_err(|error| top.error_at("game", error))?, top.to_json());
    let table = |name: &str, comment: &str| {
        let keys = given[name]
            .as_object()
            .map(|keys| keys.iter().map(|(key, value)| format!("{key} = {}\n", toml(value))));
        keys.map_or(String::new(), |keys| {
            format!("\n# {comment}\n[{name}]\n{}", String::from_iter(keys))
        })
    };
    let [rules, driver, referee, player] = [
        table("rules", "The game's rule choices."),
        table(
            "driver",
            "The program that plays whole games. Paths are relative to this file's folder.",
        ),
        table(
            "referee",
            "The program that knows the rules. Paths are relative to this file's folder.",
        ),
        table("player", "What every rung shares. Paths are relative to this file's folder."),
    ];
    let mut budgets =
        BUDGETS.iter().find(|(name, _)| *name == game).map_or(USUAL_BUDGETS, |known| known.1);
    budgets = sample.map_or(budgets, |it| it.budgets);
    let bar = sample.map_or(0.6, |it| it.bar);
    let is_set = ["temperature", "max_loss"].iter().any(|key| given["player"].get(key).is_some());
    let mistakes = MISTAKES.iter().find(|(name, _)| *name == game && is_gentle && !is_set);
    if mistakes.is_some() && given["player"].get("cmd").is_some() {
        budgets = MULTIPV_BUDGETS;
    }
    let rung = |(at, (name, nodes)): (usize, (&str, u64))| {
        let keys = mistakes.and_then(|(_, rungs)| rungs.get(at));
        let keys = keys.map(|[temperature, max_loss]| {
            format!("temperature = {temperature}\nmax_loss = {max_loss}\n")
        });
        let (key, value) = match sample.map_or("nodes", |it| it.key) {
            "random_moves" => ("random_moves", format!("\"{nodes}%\"")),
            key => (key, grouped(nodes).replace(',', "_")),
        };
        format!("[[rung]]\nname = \"{name}\"\n{key} = {value}\n{}\n", keys.unwrap_or_default())
    };
    let rungs = ["easy", "medium", "hard"].into_iter().zip(budgets).enumerate().map(rung);
    let rungs = String::from_iter(rungs);
    let main_key = match sample.map(|it| it.key) {
        Some("random_moves") => "`random_moves` is the share of a level's moves that are random.",
        _ => "`nodes` is how many positions a level may visit for one move.",
    };
    let other_keys = match mistakes {
        None if game == "go" => {
            "`options = { NAME = 3 }` sends the GTP command `NAME 3` before each game."
        }
        Some(_) => {
            "`temperature` makes it pick weaker moves at times, and `max_loss` is the most that one may lose.\n# Both are in its score units: a chess pawn is 100, a xiangqi horse 270, and an open three 500."
        }
        None => {
            "`depth = 3` limits its plies, and `random_moves = 0.2` makes it easier than any budget does."
        }
    };
    Ok(format!(
        "# `rungs run FILE` checks that each level beats the one below.
# `rungs calibrate FILE --rungs 5 --write NEW` finds five even levels from the lowest to the highest.
game = \"{game}\"
seed = 1 # every opening and tie-break follows from it
{rules}{driver}{referee}{player}
# The levels, weakest first. {main_key}
# {other_keys}
{rungs}# Settle on this before you look at any game.
[bar]
score = {bar:.2} # each level must score at least this against the one below
# max_score = 0.90 # and at most this, so that no step is a cliff
# max_games = 2000 # a step that is undecided by then is inconclusive
"
    ))
}

fn toml(value: &Value) -> toml_edit::Value {
    let table =
        |keys: &Map<String, Value>| keys.iter().map(|(key, value)| (key, toml(value))).collect();
    match value {
        Value::Array(items) => items.iter().map(toml).collect(),
        Value::Object(keys) => table(keys),
        Value::String(text) => text.into(),
        plain => plain.to_string().parse().unwrap_or_else(|_| plain.to_string().into()),
    }
}
