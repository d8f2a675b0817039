//! Every key of a ladder, check or match file, by the table that it is in.
//!
//! The readers take their lists of allowed keys from here, and the JSON Schema is made from the same
//! rows. The error for an unknown key lists the keys in the order that they have here. The keys of
//! one game or bot are not here: they are whichever its code reads from its `Settings`.

use super::key::{Key, Kind, Literal, key};
use super::review;
use crate::stats::bar::DEFAULT_RISK;
use crate::stats::stopping_rule::FORFEIT_LIMIT;

pub const MAX_RUNGS: usize = 200;
pub const MAX_MATCH_PLAYERS: usize = 100;
pub const MAX_SEATS: usize = 16;

pub const DEFAULT_SEED: u64 = 1;
/// The budget of `finish = true`.
pub const DEFAULT_FINISH_NODES: u64 = 10_000;
pub const DEFAULT_WEIGHT: u64 = 1;
/// The default `min_games` of a bar is the games of this many pairs, or rounds.
pub const DEFAULT_MIN_PAIRS: u64 = 30;
/// The default `max_games` of a bar is the games of this many pairs, or rounds.
pub const DEFAULT_MAX_PAIRS: u64 = 1000;
pub const DEFAULT_SPRT_MAX_GAMES: u64 = 20_000;

/// The most that `temperature` and `max_loss` may be. It is far above any score, so that the top of
/// the range plays at random.
pub const MAX_SCORE_UNITS: f64 = 1e9;
const SCORE_UNITS: Kind = Kind::NumberWithin { least: 0.0, most: MAX_SCORE_UNITS };

/// The most that `prior_weight` may be. At that weight the move with the highest prior all but always
/// wins.
pub const MAX_PRIOR_WEIGHT: f64 = 100.0;

/// The top-level keys that every kind of file has.
pub const TOP: &[Key] = &[
    key("format", Kind::Count, "The version of the file format").default(Literal::Count(1)),
    key("name", Kind::Text, "Names the run's folder"),
    key("game", Kind::Game, "The game").required(),
    key("seed", Kind::Count, "The seed from which every opening and tie-break is derived")
        .default(Literal::Count(DEFAULT_SEED)),
    key("rules", Kind::OpenTable, "The game's rule choices"),
    key("driver", Kind::Table(&[PROGRAM, DRIVER]), "The program that plays whole games"),
    key("referee", Kind::Table(&[PROGRAM, REFEREE]), "The program that knows the rules"),
    key("inputs", Kind::Texts, "Files or folders that every program reads"),
    key("player", Kind::Player, "Defaults for every rung"),
    key(
        "openings",
        Kind::Table(&[OPENINGS]),
        "A book or the usual start, in place of generated openings",
    ),
    key("adjudication", Kind::Table(&[ADJUDICATION]), "When a game is ended early"),
];

/// The other top-level keys of a ladder.
pub const LADDER: &[Key] = &[
    key("rung", Kind::Players { least: 2, most: MAX_RUNGS }, "The levels, weakest first")
        .required(),
    key("bar", Kind::Table(&[BAR]), "What each step must score").required(),
    key("sprt", Kind::Table(&[SPRT]), "How rungs check judges each rung against its baseline"),
    key(
        "review",
        Kind::Table(&[review::SETTINGS, review::LIMITS]),
        "How rungs review judges the rungs, and the limits on every rung's figures",
    ),
];

/// The other top-level keys of a check.
pub const CHECK: &[Key] = &[
    key("engine", Kind::Players { least: 2, most: 2 }, "The candidate, and then the baseline")
        .required(),
    key("sprt", Kind::Table(&[SPRT]), "How the candidate is judged"),
];

/// The other top-level keys of a match.
pub const MATCH: &[Key] = &[
    key("engine", Kind::Players { least: 1, most: MAX_MATCH_PLAYERS }, "The players").required(),
    key("games", Kind::Count, "The games of each pairing"),
    key(
        "tournament",
        Kind::Word(&["round-robin", "roundrobin", "gauntlet", "self-play"]),
        "Who plays whom",
    )
    .default(Literal::Word("round-robin")),
];

/// The keys of any program: an engine, a driver or an outside referee.
pub const PROGRAM: &[Key] = &[
    key("cmd", Kind::Text, "The program. Without a slash it is looked up on PATH"),
    key("args", Kind::Texts, "Its arguments"),
    key("dir", Kind::Text, "Its working folder"),
    key("inputs", Kind::Texts, "Files or folders that it reads"),
    key("outputs", Kind::Texts, "Files or folders that it writes, which the run's hash leaves out"),
    key(
        "replayable",
        Kind::Flag,
        "False if the program can play differently when given the same input",
    )
    .default(Literal::Flag(true)),
];

/// The keys of `[driver]`, besides those of a program.
pub const DRIVER: &[Key] = &[
    key(
        "seats",
        Kind::IntegerWithin { least: 1, most: MAX_SEATS },
        "How many players a game has. Requests then have `seats`, and replies `scores`",
    ),
    key("teams", Kind::Teams, "The seats of each team, counted from 0"),
];

/// The keys of `[referee]`, besides those of a program.
pub const REFEREE: &[Key] = &[
    key(
        "variant",
        Kind::Text,
        "The variant that engines are told to play. Without a cmd, pyffish referees it",
    ),
    key(
        "variants",
        Kind::Text,
        "A variants.ini that defines the variant, for the referee and the engines",
    ),
    key("protocol", Kind::Protocol, "The players' default protocol"),
    key("size", Kind::Integer, "The side of the board, for GTP and Gomocup"),
];

/// The keys that every player has.
pub const PLAYER: &[Key] = &[
    key(
        "name",
        Kind::Text,
        "The player's name. Seeds derive from names, so a new name means new games",
    ),
    key("bot", Kind::Bot, "A built-in bot"),
    key("nodes", Kind::Count, "The most positions that it may visit for one move"),
    key("depth", Kind::Count, "The most plies that it may search"),
    key(
        "random_moves",
        Kind::Share,
        "The share of its moves that are replaced by a random legal move",
    ),
    key(
        "anchor",
        Kind::Number,
        "A fixed rating for this player. The other ratings are given relative to it",
    ),
    key(
        "anchor_error",
        Kind::Number,
        "Half of the 95% interval of `anchor`, if that is an estimate",
    ),
];

/// The keys that a player has if it is a rung of a ladder.
pub const RUNG: &[Key] = &[
    key(
        "weight",
        Kind::Count,
        "The relative chance that a shipped game picks this rung when it picks one at random",
    )
    .default(Literal::Count(DEFAULT_WEIGHT)),
    key("review", Kind::Table(&[review::LIMITS]), "Limits on this rung's figures in rungs review"),
];

/// The keys that shape a player's choice among the moves that it has scored.
pub const SOFTMAX: &[Key] = &[
    key(
        "temperature",
        SCORE_UNITS,
        "Picks among its moves by a softmax of their scores, at this temperature in its own \
         score units. 0 is the best move",
    ),
    key(
        "max_loss",
        SCORE_UNITS,
        "The most by which the score of the move that `temperature` picks may fall short of \
         the best",
    ),
    key(
        "prior_weight",
        Kind::NumberWithin { least: 0.0, most: MAX_PRIOR_WEIGHT },
        "Makes `temperature` favour the moves that people play: a move's chance is multiplied by \
         its prior to this power",
    ),
    key(
        "opening_temperature",
        SCORE_UNITS,
        "The least temperature of its first four moves, so that its games differ",
    ),
    key(
        "finish",
        Kind::FlagOrCount,
        "Makes it bring a won game to an end in time, with up to this many more nodes for a move. \
         True is 10,000",
    ),
    key("finish_lead", Kind::Count, "The score from which `finish` takes a move to be winning"),
    key("finish_after", Kind::Count, "The ply from which `finish` grows impatient"),
];

/// The keys of an engine, besides those of a player and of a program.
pub const ENGINE: &[Key] = &[
    key("protocol", Kind::Protocol, "The engine's protocol"),
    key("options", Kind::OpenTable, "Options for the engine or the driver"),
    key("movetime", Kind::Count, "The time per move, in milliseconds"),
    key("tc", Kind::Time, "A time control in seconds, such as 10+0.1"),
    key("byoyomi", Kind::Time, "The seconds for each move once the time of tc has run out"),
    key(
        "timemargin",
        Kind::Count,
        "By how many milliseconds the engine may exceed its time on each move. If unset, it \
         may exceed it by 100 ms in total per game",
    ),
    key(
        "first_rank",
        Kind::ZeroOrOne,
        "The number that the engine gives Red's back rank in UCI xiangqi",
    ),
    key(
        "restart",
        Kind::FlagOrWord(&["auto", "on", "off"]),
        "With on, the engine gets a new process for each game",
    ),
    key("stderr", Kind::Text, "The file that the engine's stderr is appended to"),
    key(
        "whitepov",
        Kind::Flag,
        "Whether the engine's scores are for the first seat, and not for its own",
    ),
    key("ponder", Kind::Flag, "Whether the engine thinks on its opponent's time"),
    key("trust", Kind::Flag, "Whether any result that the engine claims is taken as true"),
    key("initstr", Kind::TextOrTexts, "Lines that the engine is sent before the handshake"),
    key(
        "tscale",
        Kind::NumberWithin { least: 0.2, most: 120.0 },
        "The factor of the engine's timeouts",
    ),
    key("debug", Kind::Flag, "Whether the protocol's debug mode is switched on"),
    key("book", Kind::Text, "A book that moves for the player: Polyglot, PGN or lines of moves"),
    key("bookdepth", Kind::Count, "The last move of a game that `book` is used for"),
];

/// The keys of `[bar]`, which needs a `score` or a `margin`.
pub const BAR: &[Key] = &[
    key("score", Kind::Share, "What each rung must score against the one below"),
    key(
        "max_score",
        Kind::Share,
        "The most that a rung may score against the one below, so that no step is too large",
    ),
    key(
        "margin",
        Kind::Number,
        "In place of `score`: the lead in points that each rung must have over the one below",
    ),
    key("max_margin", Kind::Number, "The most that this lead may be"),
    key(
        "points",
        Kind::TwoNumbers,
        "With `margin`, the fewest and the most points that a seat can get in a game",
    ),
    key(
        "opponents",
        Kind::Word(&["next", "all"]),
        "With all, each rung is judged against every rung below it. That is the default if \
         three or more rungs differ in more than numbers",
    ),
    key("rule", Kind::Word(&["sequential", "observed"]), "How a step is judged")
        .default(Literal::Word("sequential")),
    key("alpha", Kind::Share, "The chance of a false pass").default(Literal::Number(DEFAULT_RISK)),
    key("beta", Kind::Share, "The chance of a false fail").default(Literal::Number(DEFAULT_RISK)),
    key("min_games", Kind::Count, "No step is judged on fewer games")
        .default(Literal::Count(2 * DEFAULT_MIN_PAIRS)),
    key("max_games", Kind::Count, "A step that is undecided after this many games is inconclusive")
        .default(Literal::Count(2 * DEFAULT_MAX_PAIRS)),
    key("games", Kind::Count, "With the observed rule, the games of each step"),
    key(
        "max_forfeits",
        Kind::Share,
        "The share of the games that each player may forfeit or be restarted in",
    )
    .default(Literal::Number(FORFEIT_LIMIT)),
];

/// The keys of `[sprt]`.
pub const SPRT: &[Key] = &[
    key("elo0", Kind::Number, "The Elo difference that should fail")
        .default(Literal::Number(-10.0)),
    key("elo1", Kind::Number, "The Elo difference that should pass").default(Literal::Number(0.0)),
    key(
        "model",
        Kind::Word(&["logistic", "normalized"]),
        "The Elo model in which elo0 and elo1 are given",
    ),
    key("alpha", Kind::Share, "The chance of a false pass").default(Literal::Number(DEFAULT_RISK)),
    key("beta", Kind::Share, "The chance of a false fail").default(Literal::Number(DEFAULT_RISK)),
    key("max_games", Kind::Count, "A rung that is undecided after this many games is inconclusive")
        .default(Literal::Count(DEFAULT_SPRT_MAX_GAMES)),
    key(
        "max_forfeits",
        Kind::Share,
        "The share of the games that each player may forfeit or be restarted in",
    )
    .default(Literal::Number(FORFEIT_LIMIT)),
];

/// The keys of `[openings]`.
pub const OPENINGS: &[Key] = &[
    key(
        "from",
        Kind::Word(&["seed", "generated", "start", "startpos", "usual"]),
        "Without a book: seed generates an opening for each pair, and start begins every game at \
         the usual starting position",
    ),
    key("file", Kind::Text, "The path of the opening book"),
    key(
        "format",
        Kind::Word(&["epd", "pgn", "sgf", "polyglot"]),
        "The kind of book. By default the file shows it",
    ),
    key(
        "order",
        Kind::Word(&["random", "sequential"]),
        "The order in which the book's openings are played",
    ),
    key(
        "plies",
        Kind::CountOrUnlimited,
        "The most moves of each opening, after its position. -1 is no limit",
    ),
    key("start", Kind::Count, "The number of the first opening that is played")
        .default(Literal::Count(1)),
    key(
        "policy",
        Kind::Word(&["round", "default", "encounter"]),
        "With round, every pairing plays the same openings. With the others, each starts at a \
         place of its own in the book",
    )
    .default(Literal::Word("round")),
];

/// The keys of `[adjudication]`.
pub const ADJUDICATION: &[Key] = &[
    key(
        "resign",
        Kind::Table(&[RESIGN]),
        "A loss for a side whose evaluation stays too far below zero",
    ),
    key("draw", Kind::Table(&[DRAW]), "A draw if both players' evaluations stay close to zero"),
    key("max_moves", Kind::Count, "A draw after this many moves by each side"),
    key("tb", Kind::Table(&[TABLEBASES]), "In chess, the result that a Syzygy table has"),
];

/// The keys of `[adjudication.resign]`.
pub const RESIGN: &[Key] = &[
    key(
        "score",
        Kind::Count,
        "How far below zero the evaluation must be, in the player's own units",
    )
    .required(),
    key("movecount", Kind::Count, "For how many consecutive moves the condition must hold")
        .required(),
    key("twosided", Kind::Flag, "Whether the opponent's evaluation must agree"),
];

/// The keys of `[adjudication.draw]`.
pub const DRAW: &[Key] = &[
    key(
        "score",
        Kind::Count,
        "How close to zero the evaluations must be, in the players' own units",
    )
    .required(),
    key("movecount", Kind::Count, "For how many consecutive moves the condition must hold")
        .required(),
    key("movenumber", Kind::Count, "The move number from which the rule applies"),
];

/// The keys of `[adjudication.tb]`.
pub const TABLEBASES: &[Key] = &[
    key("path", Kind::TextOrTexts, "The folders of the .rtbw files").required(),
    key("pieces", Kind::Count, "The most pieces of a position that is looked up, kings included"),
    key("ignore50", Kind::Flag, "Whether a win counts even if the fifty-move rule would draw it"),
    key("adjudicate", Kind::Word(&["both", "win_loss", "draw"]), "Which results end a game"),
];
