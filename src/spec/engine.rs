//! The spec of an engine: an external program that plays over a protocol.

use serde::{Deserialize, Serialize};

use super::Section;
use super::program::{ProgramReader, ProgramSpec};
use crate::clock::{TimeControl, Timing, parse_seconds};
use crate::error::{Error, Result};
use crate::game_api::{OPTIONS, Protocol};

/// The keys of an engine, besides those of any program.
pub const KEYS: [&str; 17] = [
    "protocol",
    OPTIONS,
    "movetime",
    "tc",
    "byoyomi",
    "timemargin",
    "first_rank",
    "restart",
    "stderr",
    "whitepov",
    "ponder",
    "trust",
    "initstr",
    "tscale",
    "debug",
    "book",
    "bookdepth",
];

/// The total milliseconds by which an engine may exceed its time in a game. Setting `timemargin`
/// replaces this with a margin for each move.
const DEFAULT_MARGIN: u64 = 100;

const MAX_MILLISECONDS: u64 = 1_000_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EngineSpec {
    pub program: ProgramSpec,
    #[serde(rename = "manner")]
    pub options: EngineOptions,
    pub timing: Option<Timing>,
}

/// How an engine is set up. Players that agree on this and on the program may share processes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EngineOptions {
    /// The name of one of the game's protocols.
    pub protocol: String,
    /// The engine's own options by name, in the order that they are set.
    #[serde(rename = "options")]
    pub values: Vec<(String, String)>,
    /// The number of Red's back rank in UCI xiangqi. If `None`, a test search detects it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_rank: Option<u8>,
    /// Whether it gets a new process for each game.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub restart: bool,
    /// Whether its scores are for the first seat, and not for its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whitepov: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ponder: bool,
    /// Whether any result that it claims is taken as true.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trust: bool,
    /// A Polyglot book that moves for it, relative to the ladder file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub book: Option<String>,
    /// The last move of a game that `book` is used for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bookdepth: Option<u32>,
    /// The lines that it is sent before the handshake.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub initstr: Vec<String>,
    /// The file that its stderr is appended to, relative to the ladder file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    /// The factor of its timeouts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tscale: Option<f64>,
    /// Whether the protocol's debug mode is switched on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub debug: bool,
}

impl EngineOptions {
    /// The value that the user gave an option.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.values.iter().rfind(|(set, _)| set.eq_ignore_ascii_case(name)).map(|(_, it)| &**it)
    }

    /// The number of threads that the user gave it.
    pub fn threads(&self) -> Option<usize> {
        let value = ["Threads", "cores", "thread_num"].into_iter().find_map(|it| self.value(it))?;
        value.parse::<u16>().ok().map(usize::from)
    }

    /// Clears the keys that change no game. A user may need to change them in order to resume a run.
    pub(super) fn clear_unhashed(&mut self) {
        (self.stderr, self.tscale, self.debug) = (None, None, false);
    }
}

impl EngineSpec {
    /// Reads an engine of a game that has these `protocols`, the default first.
    pub(super) fn read(
        section: &Section,
        protocols: &[Protocol],
        reader: &mut ProgramReader,
    ) -> Result<Self> {
        let (mut spec, program) = reader.read(section)?;
        let names = Vec::from_iter(protocols.iter().map(|it| (it.name(), it.name())));
        let protocol = section.choice("protocol", names[0].0, &names)?.to_owned();
        let values = section.table(OPTIONS)?.as_words()?;
        let named = values.iter().map(|(_, value)| value.as_str()).collect();
        reader
            .add_referenced_files(&mut spec, &named, &program)
            .map_err(|it| section.error_at(OPTIONS, it))?;
        let book = section.text("book")?;
        match &book {
            Some(name) => {
                reader.add_input(&mut spec, name).map_err(|it| section.error_at("book", it))?
            }
            None => section.refuse("bookdepth", "`bookdepth` is for a `book`", "name one")?,
        }
        let first_rank = section.count("first_rank", 0..=1)?.map(|rank| rank as u8);
        let switch = |key| Ok::<_, Error>(section.flag(key)?.unwrap_or(false));
        let options = EngineOptions {
            protocol,
            values,
            first_rank,
            restart: read_restart(section)?,
            whitepov: switch("whitepov")?,
            ponder: switch("ponder")?,
            trust: switch("trust")?,
            book,
            bookdepth: section.count("bookdepth", 1..=u32::MAX.into())?.map(|moves| moves as u32),
            initstr: read_initstr(section)?,
            stderr: section.text("stderr")?,
            tscale: section.number("tscale", 0.2..=120.0)?,
            debug: switch("debug")?,
        };
        let timing = read_timing(section, &options.protocol)?;
        Ok(Self { program: spec, options, timing })
    }

    /// False if its protocol leaves its strength to its own options and arguments.
    pub fn needs_limit(&self) -> bool {
        self.timing.is_none() && !matches!(&*self.options.protocol, "gtp" | "json")
    }

    /// Whether its moves may depend on the game's seed.
    pub fn gets_seed(&self) -> bool {
        self.options.book.is_some() || self.options.protocol == Protocol::JSON.name
    }

    /// Why the engine's games may differ when replayed, or `None` if it should be deterministic.
    pub fn nondeterminism(&self) -> Option<String> {
        let adds_randomness = |(name, value): &&(String, String)| {
            let (number, value) = (value.parse::<f64>().ok(), value.to_lowercase());
            match name.to_lowercase().replace('_', " ").as_str() {
                "skill level" => number != Some(20.0),
                "uci limitstrength" | "ownbook" | "usebook" | "pondering" => {
                    value == "true" || value == "1"
                }
                "threads" | "cores" | "thread num" => number != Some(1.0),
                // lc0's, UCCI's and Rapfi's.
                "temperature" => number != Some(0.0),
                "randomness" => value != "none" && number != Some(0.0),
                "strength" if self.options.protocol == "gomocup" => number != Some(100.0),
                _ => false,
            }
        };
        let option = self.options.values.iter().find(adds_randomness);
        (self.timing.map(|_| "plays on a clock".to_owned()))
            .or(self.options.ponder.then(|| "ponders".to_owned()))
            .or(option.map(|(name, value)| format!("has `{name}` set to {value}")))
            .or((!self.program.replayable).then(|| "is declared not replayable".to_owned()))
    }
}

/// `off` is the same as `auto`, because an engine that cannot play a second game must be restarted.
fn read_restart(section: &Section) -> Result<bool> {
    section.flag("restart").map(Option::unwrap_or_default).or_else(|_| {
        section.choice("restart", "auto", &[("auto", false), ("on", true), ("off", false)])
    })
}

/// A list of lines, or one text. As in cutechess, the two characters `\n` also end a line.
fn read_initstr(section: &Section) -> Result<Vec<String>> {
    let texts =
        section.texts("initstr").or_else(|_| section.text("initstr").map(Vec::from_iter))?;
    let lines = texts.iter().flat_map(|text| text.split("\\n")).flat_map(str::lines);
    Ok(lines.map(String::from).collect())
}

/// In milliseconds, and 0 if there is none. `has_other_time` is whether moves get time in another way.
fn read_byoyomi(section: &Section, protocol: &str, has_other_time: bool) -> Result<u64> {
    let Some(text) = section.word("byoyomi")? else { return Ok(0) };
    if !matches!(protocol, "usi" | "gtp" | "json") {
        section.refuse(
            "byoyomi",
            &format!("{protocol} has no byoyomi"),
            "use an increment, as in tc = \"10+0.1\"",
        )?;
    } else if has_other_time {
        section.refuse(
            "byoyomi",
            "byoyomi follows a plain main time",
            "remove any `movetime`, increment and count of moves",
        )?;
    }
    parse_seconds(&text).ok_or_else(|| {
        section.error_at(
            "byoyomi",
            Error::input(format!("`{text}` is not a time")).help("give seconds, such as 0.5"),
        )
    })
}

fn read_timing(section: &Section, protocol: &str) -> Result<Option<Timing>> {
    let given = section.count("timemargin", 0..=MAX_MILLISECONDS)?;
    let (margin, margin_per_game) = (given.unwrap_or(DEFAULT_MARGIN), given.is_none());
    let time = section.count("movetime", 1..=MAX_MILLISECONDS);
    let time = time.map_err(|error| error.help("give whole milliseconds, such as 100"))?;
    let control = section.word("tc")?.filter(|text| !TimeControl::is_infinite(text)).map(|text| {
        TimeControl::parse(&text).ok_or_else(|| {
            let error = Error::input(format!("`{text}` is not a time control")).help(
                "write seconds plus an increment, as in \"10+0.1\", or \"40/60\" for 40 moves",
            );
            section.error_at("tc", error)
        })
    });
    let control = control.transpose()?;
    let is_plain = |it: TimeControl| it.increment == 0 && it.moves.is_none() && !it.hourglass;
    let byoyomi = read_byoyomi(section, protocol, time.is_some() || !control.is_none_or(is_plain))?;
    let time = time.or((byoyomi > 0 && control.is_none()).then_some(byoyomi));
    match (time, control.map(|control| TimeControl { byoyomi, ..control })) {
        (Some(_), Some(_)) => {
            let error = Error::input("`movetime` and `tc` are both set").help("remove one of them");
            Err(section.error_at("tc", error))
        }
        (Some(time), None) => Ok(Some(Timing::Movetime { time, margin, margin_per_game })),
        (None, control) => {
            Ok(control.map(|control| Timing::Clock { control, margin, margin_per_game }))
        }
    }
}
