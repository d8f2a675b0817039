//! `rungs fastchess` and `rungs cutechess-cli`: those tools' command lines, defaults and output.
//!
//! `command_line` reads the flags into `Settings`. `tournament` plays the games in their `Order`,
//! has each one described, keeps the `Scoreboard`, and prints what the tool's `Reporter` makes of it.
//! `cutechess/` has what that tool does in a way of its own.
//!
//! rungs's own commands take the same `KEY=VALUE` words as these tools, so they use [`Flags`] too.

mod command_line;
mod config;
mod cutechess;
mod description;
mod fastchess_config;
mod files;
mod game;
mod handshake;
mod info;
mod order;
mod output;
mod pgn;
mod pv_checks;
mod reporter;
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
use crate::spec::engine_words::configured_names;

const VERSION_FLAGS: [&str; 4] = ["-version", "--version", "-v", "--v"];
const HELP_FLAGS: [&str; 3] = ["-help", "--help", "-h"];
const ENGINES_FLAGS: [&str; 2] = ["-engines", "--engines"];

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
        let is_linked =
            |tool: &Tool| tool.all_names().iter().any(|name| file_name.starts_with(name));
        if let Some(tool) = Tool::ALL.into_iter().find(is_linked) {
            return Some(Self { tool, command: program, words: words.to_vec() });
        }

        let (subcommand, words) = words.split_first()?;
        let tool = Tool::ALL
            .into_iter()
            .find(|tool| tool.all_names().iter().any(|name| subcommand == name))?;
        Some(Self { tool, command: format!("{program} {}", tool.name()), words: words.to_vec() })
    }

    /// For fastchess's `--compliance PROGRAM [ARGUMENTS]`, that engine in the words of our `--engine`.
    pub fn engine_to_examine(&self) -> Result<Option<Vec<String>>> {
        let Some((flag, rest)) = self.words.split_first() else {
            return Ok(None);
        };
        if self.tool != Tool::Fastchess || flag != flag_table::COMPLIANCE {
            return Ok(None);
        }
        let rest: Vec<String> = rest.iter().map(to_utf8).collect::<Result<_>>()?;
        let Some((program, arguments)) = rest.split_first() else {
            return Err(flag_table::misplaced_compliance());
        };

        let mut words = vec![format!("cmd={}", command_line::program_path(program))];
        match arguments {
            // fastchess takes all the arguments as one word.
            [all] => words.push(format!("args={all}")),
            _ => words.extend(arguments.iter().map(|argument| format!("arg={argument}"))),
        }
        Ok(Some(words))
    }

    /// Prints the version, a list or the help if one is asked for, and otherwise plays the tournament.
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

        if self.tool == Tool::Cutechess && has_any(&ENGINES_FLAGS) {
            for name in configured_names()? {
                terminal.print(&name);
            }
            return Ok(Completion::Finished);
        }

        let mut arguments = Arguments::split(self.tool, words)?;
        if arguments.words("-resultformat") == ["help"] {
            terminal.print(&cutechess::result_format_help());
            return Ok(Completion::Finished);
        }
        for flag in &arguments.ignored {
            terminal.note(&format!("{} has no flag {flag}, so it is ignored.", self.tool.name()));
        }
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
