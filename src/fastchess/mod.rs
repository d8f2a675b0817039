//! `rungs fastchess` and `rungs cutechess-cli`: those tools' command lines, defaults and output.
//!
//! `command_line` reads the flags into `Settings`. `tournament` plays the games in their `Order`,
//! has each one described, keeps the `Scoreboard`, and prints it through an `Output`.
//!
//! rungs's own commands take the same `KEY=VALUE` words as these tools, so they use [`Flags`] too.

mod command_line;
mod config;
mod description;
mod files;
mod game;
mod handshake;
mod info;
mod order;
mod output;
mod pgn;
mod pv_checks;
mod scoreboard;
mod settings;
mod terminal;
mod tool;
mod tournament;

use std::ffi::OsString;
use std::path::Path;

pub use self::command_line::flag_table::our_flag_for;
use self::command_line::{Arguments, flag_table};
use self::config::Config;
pub use self::terminal::Terminal;
use self::tool::Tool;
pub use self::tournament::Completion;
use crate::catalog::Catalog;
use crate::error::{Error, Result};

const VERSION_FLAGS: [&str; 4] = ["-version", "--version", "-v", "--v"];
const HELP_FLAGS: [&str; 3] = ["-help", "--help", "-h"];

/// A command line that is meant for fastchess or cutechess-cli.
pub struct Invocation {
    tool: Tool,
    /// What was typed before the arguments, such as `rungs fastchess`.
    command: String,
    words: Vec<OsString>,
}

impl Invocation {
    /// `None` unless the program's name, or its first argument, is that of one of the tools.
    pub fn detect(args: &[OsString]) -> Option<Self> {
        let (program, words) = args.split_first()?;
        let file_name = Path::new(program).file_name()?.to_string_lossy();
        let program = program.to_string_lossy().into_owned();

        // The program may be a link with a name such as `fastchess-ob`.
        if let Some(tool) = Tool::ALL.into_iter().find(|tool| file_name.starts_with(tool.name())) {
            return Some(Self { tool, command: program, words: words.to_vec() });
        }

        let (subcommand, words) = words.split_first()?;
        let tool = Tool::ALL.into_iter().find(|tool| subcommand == tool.name())?;
        Some(Self { tool, command: format!("{program} {}", tool.name()), words: words.to_vec() })
    }

    /// Prints the version or the help if either is asked for, and otherwise plays the tournament.
    pub fn execute(&self, catalog: &Catalog, terminal: &dyn Terminal) -> Result<Completion> {
        crate::option::set_spelling(flag_table::spelling);
        let words: Vec<String> = self.words.iter().map(to_utf8).collect::<Result<_>>()?;
        let has_any = |flags: &[&str]| words.iter().any(|word| flags.contains(&word.as_str()));

        if has_any(&VERSION_FLAGS) {
            terminal.print(&self.tool.version());
            return Ok(Completion::Finished);
        }
        if words.is_empty() || has_any(&HELP_FLAGS) {
            terminal.print(&flag_table::help(self.tool));
            return Ok(Completion::Finished);
        }

        let mut arguments = Arguments::split(self.tool, words)?;
        let config = Config::take_from(&mut arguments, terminal)?;
        let settings = command_line::read(arguments, config.seed(), catalog, terminal)?;
        tournament::play(settings, &config, &self.command, terminal)
    }
}

fn to_utf8(word: &OsString) -> Result<String> {
    match word.to_str() {
        Some(text) => Ok(text.to_owned()),
        None => Err(Error::input(format!("{word:?} is not UTF-8")).help("rename it")),
    }
}
