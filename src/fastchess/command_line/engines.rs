//! Reads the words of `-engine` and `-each`.

use std::path::{self, Path, PathBuf};

use super::arguments::Arguments;
use crate::error::{Error, Result};
use crate::fastchess::settings::RequestedEngine;
use crate::fastchess::tool::Tool;
use crate::game_api::OPTIONS;
use crate::spec::Section;
use crate::spec::engine_words::{ConfiguredOptions, configured};

/// Adds the engines to `arguments.flags` without their names and options, and returns those.
pub fn read(arguments: &mut Arguments) -> Result<Vec<RequestedEngine>> {
    let engines: Vec<Vec<String>> = arguments.occurrences("-engine").cloned().collect();
    if engines.len() < 2 {
        return Err(
            Error::input("a match needs two engines").help("give -engine cmd=PROGRAM for each")
        );
    }
    arguments.flags.has_engine = true;

    let mut shared_words = arguments.words("-each");
    if arguments.words("-debug") == ["all"] {
        shared_words.push("debug".to_owned());
    }
    let mut requested = Vec::new();
    for mut words in engines {
        // A later word wins. So `-each` overrides an engine's own words, unlike our `--each`.
        words.extend_from_slice(&shared_words);
        requested.push(read_engine(arguments, &with_conf_first(words)?)?);
    }
    Ok(requested)
}

/// Replaces `conf=NAME` with that engine's words, and puts them first so that all others override them.
fn with_conf_first(words: Vec<String>) -> Result<Vec<String>> {
    let (confs, others): (Vec<String>, Vec<String>) =
        words.into_iter().partition(|word| word.starts_with("conf="));
    let mut all = match confs.last().and_then(|conf| conf.strip_prefix("conf=")) {
        Some(name) => configured(name, ConfiguredOptions::All)?,
        None => Vec::new(),
    };
    all.extend(others);
    Ok(all)
}

fn read_engine(arguments: &mut Arguments, words: &[String]) -> Result<RequestedEngine> {
    let mut table = arguments.flags.read_words("-engine", words);
    let name = table.word("name")?;
    let options = table.table(OPTIONS)?.as_words()?;
    table.remove("name");
    table.remove(OPTIONS);

    // In both tools a limit of 0 is no limit, and a clock has no margin unless one is given.
    for limit in ["nodes", "depth", "movetime"] {
        if table.word(limit)?.as_deref() == Some("0") {
            table.remove(limit);
        }
    }
    if !table.has("timemargin") {
        table.insert(&["timemargin"], 0.into());
    }

    locate_program(&mut table, arguments.tool)?;
    arguments.flags.push_engine(table);
    Ok(RequestedEngine { name, options })
}

/// Makes `cmd` the path of the program that the tool would start. Both tools look in `dir`: fastchess
/// after `PATH`, and cutechess before it.
fn locate_program(engine: &mut Section, tool: Tool) -> Result<()> {
    let Some(mut cmd) = engine.text("cmd")? else {
        let error = Error::input("this engine has no program").help("add cmd=PROGRAM");
        return Err(engine.error_at("cmd", error));
    };
    let dir = engine.text("dir")?.unwrap_or_default();

    // In cutechess, a `cmd` that is not a file's name may have arguments after the program.
    let may_have_arguments = tool == Tool::Cutechess && find_in_dir(&dir, &cmd).is_none();
    if may_have_arguments
        && let Some(words) = crate::text::words::split(&cmd)
        && let Some((program, arguments)) = words.split_first()
    {
        let all_arguments = [arguments, &engine.texts("args")?].concat();
        engine.insert(&["args"], all_arguments.into());
        cmd.clone_from(program);
    }

    // A program that is not found keeps its place on the command line, for the error to point at.
    if let Some(path) = find_program(&dir, &cmd, tool) {
        engine.insert(&["cmd"], path.to_string_lossy().into());
    }
    Ok(())
}

/// The path of the program that fastchess would start for `cmd`, or else `cmd` itself.
pub fn program_path(cmd: &str) -> String {
    match find_program("", cmd, Tool::Fastchess) {
        Some(path) => path.to_string_lossy().into_owned(),
        None => cmd.to_owned(),
    }
}

fn find_program(dir: &str, cmd: &str, tool: Tool) -> Option<PathBuf> {
    let in_dir = find_in_dir(dir, cmd);
    let on_path = if cmd.contains(path::is_separator) { None } else { which::which(cmd).ok() };
    match tool {
        Tool::Fastchess => on_path.or(in_dir),
        Tool::Cutechess => in_dir.or(on_path),
    }
}

/// The absolute path of `cmd` in `dir`, if that is a file. On Windows, `.exe` may be left out.
fn find_in_dir(dir: &str, cmd: &str) -> Option<PathBuf> {
    let path = path::absolute(Path::new(dir).join(cmd)).ok()?;
    match which::which(&path) {
        Ok(program) => Some(program),
        Err(_) => path.is_file().then_some(path),
    }
}
