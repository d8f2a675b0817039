//! `rungs fastchess` and `rungs cutechess-cli`: those tools' command lines, defaults and output.

mod arguments;
mod config;
mod engines;
mod flag_table;
mod info;
mod pgn;
mod pv_checks;
mod schedule;
mod scoreboard;
mod settings;
mod tournament;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;

use clap::Args;

use self::arguments::Arguments;
pub use self::flag_table::our_flag_for;
use self::settings::Settings;
use super::Status;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::spec::Conventions;

/// The release of fastchess that this follows, as it prints it. OpenBench reads the first number of
/// the line, and Fishtest its end.
const FASTCHESS_VERSION: &str = "fastchess alpha 1.8.2 20260729-74deac2";
const CUTECHESS_VERSION: &str = "cutechess-cli 1.3.1";

/// Take the command line of fastchess, and print what it prints; also as `cutechess-cli`
#[derive(Args)]
pub struct Subcommand {}

/// The tool that is stood in for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Fastchess,
    Cutechess,
}

impl Tool {
    fn name(self) -> &'static str {
        match self {
            Self::Fastchess => "fastchess",
            Self::Cutechess => "cutechess-cli",
        }
    }

    /// The rules in which the tool differs from rungs.
    fn conventions(self) -> Conventions {
        match self {
            Self::Fastchess => Conventions {
                starts_with_increment: true,
                clock_ignores_opening: true,
                counts_whole_milliseconds: true,
                takes_bound_as_score: true,
                requires_exact_notation: true,
                omits_banned_moves: true,
                forfeits_unfinished_games: true,
                movenumber_counts_opening: true,
                movenumber_counts_fen: true,
                max_moves_counts_opening: false,
                twosided_ignores_sign: true,
                resigns_only_on_own_move: true,
            },
            Self::Cutechess => Conventions {
                counts_whole_milliseconds: true,
                movenumber_counts_opening: true,
                max_moves_counts_opening: true,
                resigns_only_on_own_move: true,
                ..Conventions::default()
            },
        }
    }

    fn version(self) -> String {
        let followed = if self == Self::Fastchess { FASTCHESS_VERSION } else { CUTECHESS_VERSION };
        format!("rungs, standing in for {followed}\nrungs {}", env!("CARGO_PKG_VERSION"))
    }
}

/// A command line that is meant for another tool.
pub struct Invocation {
    tool: Tool,
    /// What was typed before the arguments.
    command: String,
    words: Vec<OsString>,
}

impl Invocation {
    /// `None` unless the program's name, or its first argument, is that of one of the tools.
    pub fn detect(args: &[OsString]) -> Option<Self> {
        let (program, words) = args.split_first()?;
        let (name, tools) =
            (Path::new(program).file_name()?.to_string_lossy(), [Tool::Fastchess, Tool::Cutechess]);
        let command = program.to_string_lossy().into_owned();
        if let Some(tool) = tools.into_iter().find(|tool| name.starts_with(tool.name())) {
            return Some(Self { tool, command, words: words.to_vec() });
        }
        let (first, words) = words.split_first()?;
        let tool = tools.into_iter().find(|tool| first == tool.name())?;
        Some(Self { tool, command: format!("{command} {}", tool.name()), words: words.to_vec() })
    }

    /// As in both tools, the status is 0 whatever an SPRT finds.
    pub fn execute(&self, catalog: &Catalog) -> Result<Status> {
        crate::option::set_spelling(flag_table::spelling);
        let text = |word: &OsString| {
            word.to_str()
                .map(String::from)
                .ok_or_else(|| Error::input(format!("{word:?} is not UTF-8")).help("rename it"))
        };
        let words = self.words.iter().map(text).collect::<Result<Vec<_>>>()?;
        let has = |names: &[&str]| words.iter().any(|word| names.contains(&&**word));
        if has(&["-version", "--version", "-v", "--v"]) {
            print(&self.tool.version());
        } else if words.is_empty() || has(&["-help", "--help", "-h"]) {
            print(&flag_table::help(self.tool));
        } else {
            let (arguments, config) = config::resolve(Arguments::split(self.tool, words)?)?;
            let settings = Settings::read(arguments, config.seed(), catalog)?;
            return tournament::play(settings, config, &self.command);
        }
        Ok(Status::Pass)
    }
}

/// Prints lines at once. If nobody reads them any more, the games still go to their files.
fn print(lines: &str) {
    let _ = io::stdout().write_all(format!("{lines}\n").as_bytes());
}
