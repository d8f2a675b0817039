//! The spec of an engine: an external program that plays over a protocol.

use serde::{Deserialize, Serialize};

use super::Section;
use super::program::{ProgramReader, ProgramSpec};
use crate::clock::{TimeControl, Timing, parse_seconds};
use crate::error::{Error, Result};
use crate::game_api::{OPTIONS, Protocol};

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
    /// Whether the engine gets a new process for each game.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub restart: bool,
    /// Whether the engine's scores are for the first seat, and not for its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whitepov: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ponder: bool,
    /// Whether the engine judges a review, and so must report a score even if a player need not.
    #[serde(skip)]
    pub is_judge: bool,
    /// How many of the last `values` are being tuned. Those are set anew for each game, so players
    /// that differ only in them share processes.
    #[serde(skip)]
    pub tuned: usize,
    /// Whether any result that the engine claims is taken as true.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trust: bool,
    /// A Polyglot book that moves for the engine, relative to the ladder file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub book: Option<String>,
    /// The last move of a game that `book` is used for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bookdepth: Option<u32>,
    /// The lines that the engine is sent before the handshake.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub initstr: Vec<String>,
    /// The file that the engine's stderr is appended to, relative to the ladder file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    /// The factor by which the engine's timeouts are multiplied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tscale: Option<f64>,
    /// Whether the protocol's debug mode is switched on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub debug: bool,
}

impl EngineOptions {
    /// The value that the user gave an option, by a key or in `initstr`.
    pub fn value(&self, name: &str) -> Option<&str> {
        let (_, value) = self.all_values().rfind(|(set, _)| set.eq_ignore_ascii_case(name))?;
        Some(value)
    }

    /// The name and the value of each option that is being tuned.
    pub fn tuned_values(&self) -> &[(String, String)] {
        &self.values[self.values.len() - self.tuned..]
    }

    /// The name and the value of each option that the user sets, in the order that they are sent.
    fn all_values(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        let by_keys = self.values.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        self.initstr.iter().filter_map(|line| option_set_by(line)).chain(by_keys)
    }

    /// The number of threads that the user gave the engine, under any protocol's name for them.
    pub fn threads(&self) -> Option<usize> {
        let names = ["Threads", "cores", "thread_num"];
        let value = names.into_iter().find_map(|name| self.value(name))?;
        value.parse::<u16>().ok().map(usize::from)
    }

    /// Whether setting the option `name` to `value` is known to make an engine's play vary.
    fn adds_randomness(&self, name: &str, value: &str) -> bool {
        let number = value.parse::<f64>().ok();
        let word = value.to_lowercase();
        match name.to_lowercase().replace('_', " ").as_str() {
            "skill level" => number != Some(20.0),
            "uci limitstrength" | "ownbook" | "usebook" | "pondering" => {
                word == "true" || word == "1"
            }
            "threads" | "cores" | "thread num" => number != Some(1.0),
            // An option of lc0.
            "temperature" => number != Some(0.0),
            // An option of UCCI engines.
            "randomness" => word != "none" && number != Some(0.0),
            // An option of Rapfi.
            "strength" if self.protocol == "gomocup" => number != Some(100.0),
            _ => false,
        }
    }

    /// Clears the keys that change no game. A user may need to change them in order to resume a run.
    pub(super) fn clear_unhashed(&mut self) {
        self.stderr = None;
        self.tscale = None;
        self.debug = false;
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
        let names: Vec<_> =
            protocols.iter().map(|protocol| (protocol.name(), protocol.name())).collect();
        let protocol = section.choice("protocol", protocols[0].name(), &names)?.to_owned();

        // An option may name a file that the engine reads, such as a network's weights.
        let values = section.table(OPTIONS)?.as_words()?;
        let possible_files = values.iter().map(|(_, value)| value.as_str()).collect();
        reader
            .add_referenced_files(&mut spec, &possible_files, &program)
            .map_err(|error| section.error_at(OPTIONS, error))?;

        let book = section.text("book")?;
        if let Some(name) = &book {
            reader.add_input(&mut spec, name).map_err(|error| section.error_at("book", error))?;
        } else {
            section.refuse("bookdepth", "`bookdepth` is for a `book`", "name one")?;
        }

        let first_rank = section.count("first_rank", 0..=1)?.map(|rank| rank as u8);
        let switch = |key| section.flag(key).map(Option::unwrap_or_default);
        let options = EngineOptions {
            is_judge: false,
            tuned: 0,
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

    /// Whether the engine needs a limit of nodes or depth. It needs none if it has a time limit, or
    /// if its protocol leaves its strength to its own options and arguments.
    pub fn needs_limit(&self) -> bool {
        self.timing.is_none() && !matches!(&*self.options.protocol, "gtp" | "json")
    }

    /// Whether the engine's moves may depend on the game's seed.
    pub fn gets_seed(&self) -> bool {
        self.options.book.is_some() || self.options.protocol == Protocol::JSON.name
    }

    /// Why the engine's games may differ when replayed, or `None` if it should be deterministic.
    pub fn nondeterminism(&self) -> Option<String> {
        let options = &self.options;
        if self.timing.is_some() {
            return Some("plays on a clock".to_owned());
        }
        if options.ponder {
            return Some("ponders".to_owned());
        }
        for (name, value) in options.all_values() {
            if options.value(name) == Some(value) && options.adds_randomness(name, value) {
                return Some(format!("has `{name}` set to {value}"));
            }
        }
        if !self.program.replayable {
            return Some("is declared not replayable".to_owned());
        }
        None
    }
}

/// Reads `restart`, which is a boolean or a word. `off` is the same as `auto`, because an engine
/// that cannot play a second game must be restarted.
fn read_restart(section: &Section) -> Result<bool> {
    if let Ok(flag) = section.flag("restart") {
        return Ok(flag.unwrap_or(false));
    }
    section.choice("restart", "auto", &[("auto", false), ("on", true), ("off", false)])
}

/// Reads `initstr`, which is a list of lines or one text. As in cutechess, the two characters `\n`
/// also end a line.
fn read_initstr(section: &Section) -> Result<Vec<String>> {
    let texts = match section.texts("initstr") {
        Ok(list) => list,
        Err(_) => section.text("initstr")?.into_iter().collect(),
    };
    let lines = texts.iter().flat_map(|text| text.split("\\n")).flat_map(str::lines);
    Ok(lines.map(String::from).collect())
}

/// The name and the value of the option that a line of UCI, USI, UCCI, XBoard or Gomocup sets.
pub(super) fn option_set_by(line: &str) -> Option<(&str, &str)> {
    let (command, rest) = line.trim().split_once(char::is_whitespace)?;
    let rest = rest.trim_start();
    let (name, value) = match (command, rest.strip_prefix("name ")) {
        ("setoption", Some(named)) => named.split_once(" value ")?,
        ("setoption" | "INFO", None) => rest.split_once(' ')?,
        ("option", _) => rest.split_once('=')?,
        _ => return None,
    };
    Some((name.trim(), value.trim()))
}

/// Reads `tc`. `None` if it is not set, or says that there is no clock.
fn read_time_control(section: &Section) -> Result<Option<TimeControl>> {
    let Some(text) = section.word("tc")? else { return Ok(None) };
    if TimeControl::is_infinite(&text) {
        return Ok(None);
    }
    let Some(control) = TimeControl::parse(&text) else {
        let error = Error::input(format!("`{text}` is not a time control"))
            .help("write seconds plus an increment, as in \"10+0.1\", or \"40/60\" for 40 moves");
        return Err(section.error_at("tc", error));
    };
    Ok(Some(control))
}

/// Reads `byoyomi` as milliseconds, which are 0 if it is not set.
fn read_byoyomi(section: &Section) -> Result<u64> {
    let Some(text) = section.word("byoyomi")? else { return Ok(0) };
    parse_seconds(&text).ok_or_else(|| {
        let error = Error::input(format!("`{text}` is not a time"));
        section.error_at("byoyomi", error.help("give seconds, such as 0.5"))
    })
}

/// Reads the keys that set an engine's time limit: `movetime`, `tc`, `byoyomi` and `timemargin`.
fn read_timing(section: &Section, protocol: &str) -> Result<Option<Timing>> {
    let margin_per_move = section.count("timemargin", 0..=MAX_MILLISECONDS)?;
    let margin = margin_per_move.unwrap_or(DEFAULT_MARGIN);
    let margin_per_game = margin_per_move.is_none();
    let movetime = section
        .count("movetime", 1..=MAX_MILLISECONDS)
        .map_err(|error| error.help("give whole milliseconds, such as 100"))?;
    let control = read_time_control(section)?;

    let clock_gains_time = control.is_some_and(|control| {
        control.increment > 0 || control.moves.is_some() || control.hourglass
    });
    if !matches!(protocol, "usi" | "gtp" | "json") {
        let help = "use an increment, as in tc = \"10+0.1\"";
        section.refuse("byoyomi", &format!("{protocol} has no byoyomi"), help)?;
    } else if movetime.is_some() || clock_gains_time {
        let help = "remove any `movetime`, and any increment, count of moves or `hg` from `tc`";
        section.refuse("byoyomi", "byoyomi follows a plain main time", help)?;
    }
    let byoyomi = read_byoyomi(section)?;

    match (movetime, control) {
        (Some(_), Some(_)) => {
            let error = Error::input("`movetime` and `tc` are both set").help("remove one of them");
            Err(section.error_at("tc", error))
        }
        (Some(time), None) => Ok(Some(Timing::Movetime { time, margin, margin_per_game })),
        (None, Some(control)) => {
            let control = TimeControl { byoyomi, ..control };
            Ok(Some(Timing::Clock { control, margin, margin_per_game }))
        }
        // Byoyomi with no main time is a fixed time for each move.
        (None, None) if byoyomi > 0 => {
            Ok(Some(Timing::Movetime { time: byoyomi, margin, margin_per_game }))
        }
        (None, None) => Ok(None),
    }
}
