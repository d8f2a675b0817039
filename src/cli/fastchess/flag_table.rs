//! Every flag of fastchess and of cutechess-cli, with what rungs's own commands have for it.

use super::Tool;
use crate::error::Error;
use crate::text::unknown;

/// How many words follow a flag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    None,
    One,
    Some,
    Any,
}

pub struct Flag {
    pub name: &'static str,
    pub arity: Arity,
    /// The tool that has it, unless both do.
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
    both("-engine", Arity::Some, "use --engine, with the same words"),
    both("-each", Arity::Some, "use --each; a word of --engine overrides it"),
    both("-concurrency", Arity::One, "use --threads"),
    both("-rounds", Arity::One, "use --games with twice the number, or --max-games in a check"),
    both("-games", Arity::One, "use --games, which counts all the games of a pairing"),
    both("-repeat", Arity::Any, ALWAYS_PAIRS),
    both("-noswap", Arity::None, ALWAYS_PAIRS),
    both("-reverse", Arity::None, ALWAYS_PAIRS),
    both("-sprt", Arity::Some, "use `rungs check --elo0 X --elo1 Y --model normalized`"),
    both("-tournament", Arity::One, "use --tournament"),
    both("-seeds", Arity::One, "the first player alone hosts `--tournament gauntlet`"),
    both("-variant", Arity::One, "use --rules variant=960"),
    both("-wait", Arity::One, "games follow each other at once"),
    both("-draw", Arity::Some, "use --draw; its `movenumber` counts from the end of the opening"),
    both("-resign", Arity::Some, "use --resign"),
    both("-maxmoves", Arity::One, "use --max-moves"),
    both("-tb", Arity::One, "use --tb PATHS"),
    both("-tbpieces", Arity::One, "use --tb PATHS pieces=N"),
    both("-tbignore50", Arity::None, "use --tb PATHS ignore50=true"),
    fastchess("-tbadjudicate", Arity::One, "use --tb PATHS adjudicate=win_loss"),
    both("-openings", Arity::Some, "use --openings, with the same words"),
    both("-srand", Arity::One, "use --seed"),
    fastchess("-randomseed", Arity::None, "the seed is 1 unless you give --seed"),
    both("-pgnout", Arity::Any, "the run folder, --out DIR, always has games.pgn"),
    both("-epdout", Arity::Any, "`rungs report DIR --moves FILE` has every position"),
    both("-event", Arity::Any, "a file's `name` is the event"),
    both("-site", Arity::Any, "games.pgn names no site"),
    both("-ratinginterval", Arity::One, LIVE),
    fastchess("-scoreinterval", Arity::One, LIVE),
    fastchess("-report", Arity::Some, "the pentanomial is always reported"),
    fastchess("-output", Arity::Some, "use --json, --markdown FILE or --junit FILE"),
    fastchess("-config", Arity::Some, RESUMES),
    fastchess("-autosaveinterval", Arity::One, RESUMES),
    both("-recover", Arity::None, "an engine that crashes is always restarted"),
    fastchess("-strict", Arity::None, "use --max-forfeits 0 in a check"),
    fastchess("-log", Arity::Some, "use --log FILE"),
    cutechess("-debug", Arity::Any, "use --log FILE"),
    fastchess("-crc32", Arity::Some, "each line of the run's journal has a CRC-32"),
    fastchess("-check-mate-pvs", Arity::None, NO_PV_CHECKS),
    fastchess("-testEnv", Arity::None, NO_PV_CHECKS),
    fastchess("-show-latency", Arity::None, "--log FILE has the time of each line"),
    fastchess("-force-concurrency", Arity::None, "--threads may exceed the cores"),
    fastchess("-use-affinity", Arity::Any, "use --affinity"),
    fastchess("-startup-ms", Arity::One, "use --start-timeout SECONDS"),
    fastchess("-ucinewgame-ms", Arity::One, "use --start-timeout SECONDS"),
    fastchess("-ping-ms", Arity::One, "use --start-timeout SECONDS"),
    fastchess("-quick", Arity::Some, "use `rungs check --game chess --each tc=10+0.1`"),
    cutechess("-bookmode", Arity::One, "a book is always read into memory"),
];

/// The flags that are not honoured, each with what to do instead.
const REFUSED: [(&str, &str); 4] = [
    ("--compliance", "`rungs doctor --game chess --engine cmd=ENGINE` checks an engine"),
    ("-engines", "the names for `conf=` are in engines.json"),
    ("-outcomeinterval", "remove it; each game's line says how it ended"),
    ("-resultformat", "remove it; `rungs rate` makes a table of any PGN file"),
];

impl Tool {
    fn flags(self) -> impl Iterator<Item = &'static Flag> {
        FLAGS.iter().filter(move |flag| flag.only.is_none_or(|only| only == self))
    }

    /// The flag called `name`. Refused if this tool lacks it, or rungs does not honour it.
    pub(super) fn flag(self, name: &str) -> Result<&'static Flag, Error> {
        if let Some((_, help)) = REFUSED.iter().find(|(refused, _)| *refused == name) {
            return Err(Error::input(format!("rungs does not honour `{name}`")).help(*help));
        }
        self.flags().find(|flag| flag.name == name).ok_or_else(|| {
            let names = Vec::from_iter(self.flags().map(|flag| flag.name));
            unknown(&format!("{} flag", self.name()), name, &names)
        })
    }
}

/// The error for a `word` that one of rungs's own commands did not know, if it is another tool's flag.
pub fn our_flag_for(word: &str) -> Option<Error> {
    let name = word.strip_prefix('-').filter(|it| it.starts_with('-')).unwrap_or(word);
    let flag = FLAGS.iter().find(|flag| flag.name == name)?;
    let tool = flag.only.unwrap_or(Tool::Fastchess).name();
    let help = format!("{}. Or give the whole command line to `rungs {tool}`", flag.ours);
    Some(Error::input(format!("`{name}` is a flag of {tool}")).help(help))
}

/// The flag that stands for one of rungs's own options, for messages.
pub fn spelling(option: &str) -> String {
    match option {
        "threads" => "-concurrency".to_owned(),
        "affinity" => "-use-affinity".to_owned(),
        "start_timeout" => "-startup-ms".to_owned(),
        _ => format!("-{option}"),
    }
}

pub fn help(tool: Tool) -> String {
    let (name, version) = (tool.name(), tool.version());
    let flags = String::from_iter(tool.flags().map(|it| format!("\n  {:20}{}", it.name, it.ours)));
    format!(
        "{version}\n\nThese flags mean what they do in {name}. docs/fastchess.md lists the differences.\n\
         Beside each is what `rungs match` and `rungs check` have for it.\n{flags}\n\nExample:\n  \
         rungs {name} -engine cmd=./new -engine cmd=./old -each proto=uci tc=8+0.08 -rounds 500 -repeat \\\n    \
         -openings file=book.epd format=epd order=random -sprt elo0=0 elo1=5 alpha=0.05 beta=0.05"
    )
}
