//! Every flag of fastchess and of cutechess-cli, with what rungs's own commands have for it.

use crate::error::{Error, Result};
use crate::fastchess::tool::Tool;
use crate::text::unknown;

/// How many words follow a flag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    None,
    One,
    /// At least one, of the form `KEY=VALUE`.
    Several,
    /// Any number, or none.
    Any,
}

pub struct Flag {
    pub name: &'static str,
    pub arity: Arity,
    /// The one tool that has the flag. `None` if both do.
    only: Option<Tool>,
    /// How to do the same with `rungs match` or `rungs check`.
    ours: &'static str,
}

const fn both(name: &'static str, arity: Arity, ours: &'static str) -> Flag {
    Flag { name, arity, only: None, ours }
}

const fn fastchess(name: &'static str, arity: Arity, ours: &'static str) -> Flag {
    Flag { name, arity, only: Some(Tool::Fastchess), ours }
}

const fn cutechess(name: &'static str, arity: Arity, ours: &'static str) -> Flag {
    Flag { name, arity, only: Some(Tool::Cutechess), ours }
}

const ALWAYS_PAIRS: &str = "each opening is always played twice, with the sides swapped";
const LIVE: &str = "progress is shown as the games end, and `rungs report DIR` works during a run";
const RESUMES: &str = "every game is stored, and the same command resumes";
const NO_PV_CHECKS: &str = "`rungs doctor` checks an engine, but not its PVs";

const FLAGS: &[Flag] = &[
    both("-engine", Arity::Several, "use --engine, with the same words"),
    both("-each", Arity::Several, "use --each; a word of --engine overrides it"),
    both("-concurrency", Arity::One, "use --threads"),
    both("-rounds", Arity::One, "use --games with twice the number, or --max-games in a check"),
    both("-games", Arity::One, "use --games, which counts all the games of a pairing"),
    both("-repeat", Arity::Any, ALWAYS_PAIRS),
    both("-noswap", Arity::None, ALWAYS_PAIRS),
    both("-reverse", Arity::None, ALWAYS_PAIRS),
    both("-sprt", Arity::Several, "use `rungs check --elo0 X --elo1 Y --model normalized`"),
    both("-tournament", Arity::One, "use --tournament"),
    both("-seeds", Arity::One, "the first player alone hosts `--tournament gauntlet`"),
    both("-variant", Arity::One, "use --rules variant=960"),
    both("-wait", Arity::One, "games follow each other at once"),
    both(
        "-draw",
        Arity::Several,
        "use --draw; its `movenumber` counts from the end of the opening",
    ),
    both("-resign", Arity::Several, "use --resign"),
    both("-maxmoves", Arity::One, "use --max-moves"),
    both("-tb", Arity::One, "use --tb PATHS"),
    both("-tbpieces", Arity::One, "use --tb PATHS pieces=N"),
    both("-tbignore50", Arity::None, "use --tb PATHS ignore50=true"),
    fastchess("-tbadjudicate", Arity::One, "use --tb PATHS adjudicate=win_loss"),
    both("-openings", Arity::Several, "use --openings, with the same words"),
    both("-srand", Arity::One, "use --seed"),
    fastchess("-randomseed", Arity::None, "the seed is 1 unless you give --seed"),
    both("-pgnout", Arity::Any, "the run folder, --out DIR, always has games.pgn"),
    both("-epdout", Arity::Any, "`rungs report DIR --moves FILE` has every position"),
    both("-event", Arity::Any, "a file's `name` is the event"),
    both("-site", Arity::Any, "games.pgn names no site"),
    both("-ratinginterval", Arity::One, LIVE),
    cutechess("-outcomeinterval", Arity::One, "games.csv says how each game ended"),
    cutechess("-resultformat", Arity::Any, "pairings.csv and summary.json have the figures"),
    fastchess("-scoreinterval", Arity::One, LIVE),
    fastchess("-report", Arity::Several, "the pentanomial is always reported"),
    fastchess("-output", Arity::Several, "use --json, --markdown FILE or --junit FILE"),
    fastchess("-config", Arity::Several, RESUMES),
    fastchess("-autosaveinterval", Arity::One, RESUMES),
    both("-recover", Arity::None, "an engine that crashes is always restarted"),
    fastchess("-strict", Arity::None, "use --max-forfeits 0 in a check"),
    fastchess("-log", Arity::Several, "use --log FILE"),
    cutechess("-debug", Arity::Any, "use --log FILE"),
    fastchess("-crc32", Arity::Several, "each line of the run's journal has a CRC-32"),
    fastchess("-check-mate-pvs", Arity::None, NO_PV_CHECKS),
    fastchess("-testEnv", Arity::None, NO_PV_CHECKS),
    fastchess("-show-latency", Arity::None, "--log FILE has the time of each line"),
    fastchess("-force-concurrency", Arity::None, "--threads may exceed the cores"),
    fastchess("-use-affinity", Arity::Any, "use --affinity"),
    fastchess("-startup-ms", Arity::One, "use --start-timeout SECONDS"),
    fastchess("-ucinewgame-ms", Arity::One, "use --start-timeout SECONDS"),
    fastchess("-ping-ms", Arity::One, "use --start-timeout SECONDS"),
    fastchess("-quick", Arity::Several, "use `rungs check --game chess --each tc=10+0.1`"),
    cutechess("-bookmode", Arity::One, "a book is always read into memory"),
    cutechess("-engines", Arity::None, "--engine conf=NAME takes the same engines"),
    fastchess(COMPLIANCE, Arity::Any, "use `rungs doctor`, which this flag runs"),
    both(MOVE_TIMEOUT, Arity::One, "a flag of ours: the seconds for a move without a clock, 3600"),
];

/// fastchess's flag that examines one engine, and plays no tournament.
pub const COMPLIANCE: &str = "--compliance";

/// The one flag of our own that both command lines take, since neither tool limits a search that has
/// no clock.
pub const MOVE_TIMEOUT: &str = "--move-timeout";

/// The flags that only shape what is printed. The tool that lacks one ignores it.
const PRINTOUT_FLAGS: [&str; 9] = [
    "-check-mate-pvs",
    "-crc32",
    "-debug",
    "-outcomeinterval",
    "-output",
    "-resultformat",
    "-scoreinterval",
    "-show-latency",
    "-testEnv",
];

fn flags_of(tool: Tool) -> impl Iterator<Item = &'static Flag> {
    FLAGS.iter().filter(move |flag| flag.only.is_none_or(|only| only == tool))
}

/// Whether `name` is a flag of the other tool that only shapes what is printed.
pub fn is_ignored(tool: Tool, name: &str) -> bool {
    PRINTOUT_FLAGS.contains(&name) && flags_of(tool).all(|flag| flag.name != name)
}

pub fn misplaced_compliance() -> Error {
    Error::input(format!("`{COMPLIANCE}` examines one engine, and plays no match"))
        .help(format!("write fastchess {COMPLIANCE} PROGRAM, with nothing before it"))
}

/// The flag called `name`. Refused if `tool` lacks it.
pub fn find(tool: Tool, name: &str) -> Result<&'static Flag> {
    let name = match name {
        COMPLIANCE => return Err(misplaced_compliance()),
        "-move-timeout" => MOVE_TIMEOUT,
        _ => name,
    };
    flags_of(tool).find(|flag| flag.name == name).ok_or_else(|| {
        let names: Vec<&str> = flags_of(tool).map(|flag| flag.name).collect();
        unknown(&format!("{} flag", tool.name()), name, &names)
    })
}

/// The error for a `word` that one of rungs's own commands did not know, if it is another tool's flag.
/// The word may have one dash or two.
pub fn our_flag_for(word: &str) -> Option<Error> {
    let name = if word.starts_with("--") { &word[1..] } else { word };
    let flag = FLAGS.iter().find(|flag| flag.name == name)?;
    let tool = flag.only.unwrap_or(Tool::Fastchess).name();
    let help = format!("{}. Or give the whole command line to `rungs {tool}`", flag.ours);
    Some(Error::input(format!("`{name}` is a flag of {tool}")).help(help))
}

/// The other tools' flag for one of rungs's own options, for messages that say which one to change.
pub fn spelling(option: &str) -> String {
    match option {
        "threads" => "-concurrency".to_owned(),
        "affinity" => "-use-affinity".to_owned(),
        "move_timeout" => MOVE_TIMEOUT.to_owned(),
        "start_timeout" => "-startup-ms".to_owned(),
        _ => format!("-{option}"),
    }
}

/// The answer to `--help`.
pub fn help(tool: Tool) -> String {
    let name = tool.name();
    let version = tool.version();
    let flags: String =
        flags_of(tool).map(|flag| format!("  {:20}{}\n", flag.name, flag.ours)).collect();
    format!(
        "{version}

These flags mean what they do in {name}. docs/reference/fastchess.md lists the differences.
Beside each is what `rungs match` and `rungs check` have for it.

{flags}
Example:
  rungs {name} -engine cmd=./new -engine cmd=./old -each proto=uci tc=8+0.08 -rounds 500 -repeat \\
    -openings file=book.epd format=epd order=random -sprt elo0=0 elo1=5 alpha=0.05 beta=0.05"
    )
}
