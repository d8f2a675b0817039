//! The text of a first ladder file.

use serde_json::Value;

use super::templates::{Dial, Sample, USUAL_BAR};
use crate::catalog::{Catalog, DRIVER};
use crate::error::Result;
use crate::spec::Section;
use crate::text::number::grouped;
use crate::text::reply::typed;

const RUNG_NAMES: [&str; 3] = ["easy", "medium", "hard"];

/// The budgets of an engine with a `temperature`. It needs about 1,000 nodes to score all its moves.
const MULTIPV_BUDGETS: [u64; 3] = [1_000, 1_500, 2_500];

/// The keys whose values are paths or names, and so are text even if they look like numbers.
const TEXT_KEYS: [&str; 8] =
    ["cmd", "dir", "book", "stderr", "piece_points", "bot", "variant", "variants"];

/// How the two lower rungs are made weaker than the top one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LowerRungs {
    /// The lower rungs also have a `temperature` and a prior, and all rungs `finish` their games. Not
    /// every player can apply those.
    MakeMistakes,
    OnlySearchLess,
}

/// How a rung errs, in the score units of its game.
struct Mistakes {
    temperature: u32,
    prior_weight: f64,
}

/// The top rung plays its best move, apart from the first few, which it varies by the prior.
const ONLY_IN_OPENING: Mistakes = Mistakes { temperature: 0, prior_weight: 1.5 };

/// The node budgets at which a ladder of the game's default bot passes.
fn usual_budgets(game: &str) -> [u64; 3] {
    match game {
        "gomoku" => [100, 2_000, 40_000],
        "battleship" => [30, 100, 3_000],
        DRIVER => [1, 30, 300],
        _ => [200, 1_000, 5_000],
    }
}

/// The mistakes of the rungs, weakest first. Empty for a game whose score units are unknown.
fn usual_mistakes(game: &str) -> &'static [Mistakes] {
    match game {
        "chess" => &[
            Mistakes { temperature: 5_000, prior_weight: 1.0 },
            Mistakes { temperature: 200, prior_weight: 2.0 },
            ONLY_IN_OPENING,
        ],
        "xiangqi" => &[
            Mistakes { temperature: 4_000, prior_weight: 0.8 },
            Mistakes { temperature: 150, prior_weight: 1.5 },
            ONLY_IN_OPENING,
        ],
        "gomoku" => &[
            Mistakes { temperature: 10_000, prior_weight: 1.0 },
            Mistakes { temperature: 400, prior_weight: 1.5 },
            ONLY_IN_OPENING,
        ],
        _ => &[],
    }
}

/// A commented ladder of the `game`, `rules`, `driver`, `referee` and `player` that `top` sets.
pub fn starter(
    top: &Section,
    catalog: &Catalog,
    lower_rungs: LowerRungs,
    sample: Option<&Sample>,
) -> Result<String> {
    let game_name = top.text("game")?.unwrap_or_default();
    let player = top.table("player")?;
    for key in ["nodes", "name"] {
        let message = format!("each rung has its own `{key}`");
        player.refuse(key, &message, "leave it out, and edit the file")?;
    }
    let game = catalog.name_of(&game_name).map_err(|error| top.error_at("game", error))?;

    let has_own_mistakes =
        ["temperature", "max_loss", "prior_weight"].iter().any(|key| player.has(key));
    let mistakes = if lower_rungs == LowerRungs::MakeMistakes && !has_own_mistakes {
        usual_mistakes(game)
    } else {
        &[]
    };
    let settings = if !mistakes.is_empty() && player.has("cmd") {
        MULTIPV_BUDGETS
    } else {
        sample.map_or(usual_budgets(game), |sample| sample.settings)
    };
    let dial = sample.map_or(Dial::Nodes, |sample| sample.dial);
    let bar = sample.map_or(USUAL_BAR, |sample| sample.bar);

    let mut top = top.clone();
    if !mistakes.is_empty() {
        top.insert(&["openings", "from"], "start".into());
        if !player.has("finish") {
            top.insert(&["player", "finish"], true.into());
        }
    }

    let tables = given_tables(&top);
    let rungs = rung_tables(dial, settings, mistakes);
    let dial_comment = match dial {
        Dial::Nodes => "`nodes` is how many positions a level may visit for one move.",
        Dial::RandomMoves => "`random_moves` is the share of a level's moves that are random.",
    };
    let other_keys_comment = if !mistakes.is_empty() {
        "`temperature` makes it pick weaker moves, and `prior_weight` those that people would.\n\
         # A temperature is in its score units: a chess pawn is 100, a xiangqi horse 270, and an \
         open three 500.\n# `finish` makes it end a won game in time. `max_loss = 500` would bound \
         what a move may lose."
    } else if game == "go" {
        "`options = { NAME = 3 }` sends the GTP command `NAME 3` before each game."
    } else {
        "`depth = 3` limits its plies, and `random_moves = 0.2` makes it easier than any budget does."
    };
    Ok(format!(
        "# `rungs run FILE` checks that each level beats the one below.
# `rungs calibrate FILE --rungs 5 --write NEW` finds five even levels from the lowest to the highest.
game = \"{game}\"
seed = 1 # every opening and tie-break follows from it
{tables}
# The levels, weakest first. {dial_comment}
# {other_keys_comment}
{rungs}# Settle on this before you look at any game.
[bar]
score = {bar:.2} # each level must score at least this against the one below
# max_score = 0.90 # and at most this, so that no step is a cliff
# max_games = 2000 # a step that is undecided by then is inconclusive
"
    ))
}

/// The tables that `top` has, as TOML, each under a comment.
fn given_tables(top: &Section) -> String {
    let comments = [
        ("rules", "The game's rule choices."),
        ("driver", "The program that plays whole games. Paths are relative to this file's folder."),
        ("referee", "The program that knows the rules. Paths are relative to this file's folder."),
        ("openings", "Games begin where a person's do. Without this, each pair gets an opening."),
        ("player", "What every rung shares. Paths are relative to this file's folder."),
    ];
    let given = top.to_json();
    let mut text = String::new();
    for (name, comment) in comments {
        let Some(table) = given[name].as_object() else { continue };
        text += &format!("\n# {comment}\n[{name}]\n");
        for (key, value) in table {
            // A flag gives every value as text. A file has numbers and booleans without quotes.
            let value = match value {
                Value::String(word) if !TEXT_KEYS.contains(&key.as_str()) => typed(word),
                other => other.clone(),
            };
            text += &format!("{key} = {}\n", to_toml(&value));
        }
    }
    text
}

/// A `[[rung]]` for each of the dial's `settings`. Each also gets its `mistakes`, if there are any.
fn rung_tables(dial: Dial, settings: [u64; 3], mistakes: &[Mistakes]) -> String {
    let mut text = String::new();
    for (index, (name, setting)) in RUNG_NAMES.into_iter().zip(settings).enumerate() {
        text += &format!("[[rung]]\nname = \"{name}\"\n");
        text += &match dial {
            Dial::Nodes => format!("nodes = {}\n", grouped(setting).replace(',', "_")),
            Dial::RandomMoves => format!("random_moves = \"{setting}%\"\n"),
        };
        if let Some(Mistakes { temperature, prior_weight }) = mistakes.get(index) {
            text += &format!("temperature = {temperature}\nprior_weight = {prior_weight}\n");
        }
        text.push('\n');
    }
    text
}

fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(to_toml).collect(),
        Value::Object(table) => table.iter().map(|(key, value)| (key, to_toml(value))).collect(),
        Value::String(text) => text.into(),
        // JSON and TOML write numbers and booleans alike. One that TOML cannot hold becomes text.
        plain => plain.to_string().parse().unwrap_or_else(|_| plain.to_string().into()),
    }
}
