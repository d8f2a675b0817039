//! The spec of an engine: an external program that plays over a protocol.

use serde::{Deserialize, Serialize};

use super::Section;
use super::program::{ProgramReader, ProgramSpec};
use crate::clock::{TimeControl, Timing};
use crate::error::{Error, Result};
use crate::game::{OPTIONS, Protocol};

/// The keys of an engine, besides those of any program.
pub const KEYS: [&str; 6] = ["protocol", OPTIONS, "movetime", "tc", "timemargin", "first_rank"];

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

/// How an engine is set up. Players that agree on this and on the program can share processes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EngineOptions {
    /// The name of one of the game's protocols.
    pub protocol: String,
    /// The engine's own options by name, in the order that they are set.
    #[serde(rename = "options")]
    pub values: Vec<(String, String)>,
    /// The number of Red's back rank in UCI xiangqi. If `None`, a test search detects it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_rank: Option<u8>,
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
        let first_rank = section.count("first_rank", 0..=1)?.map(|rank| rank as u8);
        let options = EngineOptions { protocol, values, first_rank };
        Ok(Self { program: spec, options, timing: read_timing(section)? })
    }

    /// Why the engine's games may differ when replayed, or `None` if it should be deterministic.
    pub fn nondeterminism(&self) -> Option<String> {
        let adds_randomness = |(name, value): &&(String, String)| {
            let number = value.parse::<i64>().ok();
            match name.to_lowercase().replace('_', " ").as_str() {
                "skill level" => number != Some(20),
                "uci limitstrength" | "ownbook" | "usebook" => value.eq_ignore_ascii_case("true"),
                "threads" | "cores" | "thread num" => number != Some(1),
                _ => false,
            }
        };
        let option = self.options.values.iter().find(adds_randomness);
        (self.timing.map(|_| "plays on a clock".to_owned()))
            .or(option.map(|(name, value)| format!("has `{name}` set to {value}")))
            .or((!self.program.replayable).then(|| "is declared not replayable".to_owned()))
    }
}

fn read_timing(section: &Section) -> Result<Option<Timing>> {
    let given = section.count("timemargin", 0..=MAX_MILLISECONDS)?;
    let (margin, margin_per_game) = (given.unwrap_or(DEFAULT_MARGIN), given.is_none());
    let time = section.count("movetime", 1..=MAX_MILLISECONDS);
    let time = time.map_err(|error| error.help("give whole milliseconds, such as 100"))?;
    let control =
        section.word("tc")?.filter(|text| !text.eq_ignore_ascii_case("inf")).map(|text| {
            TimeControl::parse(&text).ok_or_else(|| {
                let error = Error::input(format!("`{text}` is not a time control")).help(
                    "write seconds plus an increment, as in \"10+0.1\", or \"40/60\" for 40 moves",
                );
                section.error_at("tc", error)
            })
        });
    match (time, control.transpose()?) {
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
