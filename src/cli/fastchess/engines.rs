//! The words of `-engine` and `-each`, and what each engine turns out to support.

use std::path::{self, Path};
use std::sync::Arc;

use super::Tool;
use super::arguments::Arguments;
use super::settings::Settings;
use crate::arena::{Processes, RefereedGames};
use crate::cancel::{Cancellation, Timeouts};
use crate::cli::engine_words::translate;
use crate::error::{Error, Result};
use crate::game_api::OPTIONS;
use crate::protocol::{EngineInfo, TRUE_FALSE};
use crate::spec::Section;

/// What was asked of an engine, and can be settled only once it has introduced itself.
pub struct Requested {
    name: Option<String>,
    options: Vec<(String, String)>,
}

/// Adds the engines to the flags, without their names and options, which are returned.
pub fn read(arguments: &mut Arguments) -> Result<Vec<Requested>> {
    let (engines, each) =
        (Vec::from_iter(arguments.each("-engine").cloned()), arguments.words("-each"));
    if engines.len() < 2 {
        return Err(
            Error::input("a match needs two engines").help("give -engine cmd=PROGRAM for each")
        );
    }
    arguments.flags.has_engine = true;
    let read_engine = |own: &Vec<String>| {
        // Unlike our own `--each`, this one overrides an engine's words.
        let mut words = [&own[..], &each].concat();
        let conf =
            words.iter().find(|word| word.starts_with("conf=")).map(|word| translate(word, None));
        words.retain(|word| !word.starts_with("conf="));
        words.splice(..0, conf.transpose()?.unwrap_or_default());
        let mut table = arguments.flags.read_words("-engine", &words);
        let requested =
            Requested { name: table.word("name")?, options: table.table(OPTIONS)?.as_words()? };
        ["name", OPTIONS].into_iter().for_each(|key| table.remove(key));
        for key in ["nodes", "depth", "movetime"] {
            if table.word(key)?.as_deref() == Some("0") {
                table.remove(key);
            }
        }
        if !table.has("timemargin") {
            table.insert(&["timemargin"], 0.into());
        }
        locate_program(&mut table, arguments.tool)?;
        arguments.flags.push_engine(table);
        Ok(requested)
    };
    engines.iter().map(read_engine).collect()
}

/// Makes `cmd` the program that the tool would start. Both look in `dir`: fastchess after `PATH`,
/// and cutechess before it. In cutechess, `cmd` may have arguments.
fn locate_program(engine: &mut Section, tool: Tool) -> Result<()> {
    let missing = || {
        engine.error_at("cmd", Error::input("this engine has no program").help("add cmd=PROGRAM"))
    };
    let (mut cmd, dir) =
        (engine.text("cmd")?.ok_or_else(missing)?, engine.text("dir")?.unwrap_or_default());
    let in_dir = |cmd: &str| {
        let path = path::absolute(Path::new(&dir).join(cmd)).ok()?;
        which::which(&path).ok().or(path.is_file().then_some(path))
    };
    if let Some([program, args @ ..]) = shlex::split(&cmd)
        .filter(|_| tool == Tool::Cutechess && cfg!(unix) && in_dir(&cmd).is_none())
        .as_deref()
    {
        engine.insert(&["args"], [args, &engine.texts("args")?].concat().into());
        cmd.clone_from(program);
    }
    let on_path = which::which(&cmd).ok().filter(|_| !cmd.contains(path::is_separator));
    let found =
        if tool == Tool::Fastchess { on_path.or(in_dir(&cmd)) } else { in_dir(&cmd).or(on_path) };
    // A program that is not found keeps its place on the command line, for the error.
    if let Some(path) = found {
        engine.insert(&["cmd"], path.to_string_lossy().into());
    }
    Ok(())
}

/// Starts each engine once, names it, and gives it the options that it has. Each other option is
/// left out, with a line for `warn`.
pub fn introduce(settings: &mut Settings, mut warn: impl FnMut(String)) -> Result<Vec<EngineInfo>> {
    let Settings { spec, engines, options, tool, .. } = settings;
    for (player, requested) in spec.players.iter_mut().zip(&*engines) {
        let stem = player.engine().and_then(|it| Path::new(&it.program.cmd).file_stem());
        player.name = requested
            .name
            .clone()
            .unwrap_or_else(|| stem.unwrap_or_default().to_string_lossy().into_owned());
    }
    let games = RefereedGames::new(spec, &Arc::new(Processes::new(options.log.clone(), false)))?;
    let timeouts = Timeouts { start: settings.startup_timeout, ..Timeouts::default() };
    let cancel = Cancellation { run: options.stop.clone(), timeouts, ..Cancellation::default() };
    let (mut infos, mut names) = (Vec::new(), Vec::new());
    for (at, (player, requested)) in spec.players.iter_mut().zip(&*engines).enumerate() {
        let info = games.handshake(at, &cancel).map_err(|error| error.about(&player.name))?;
        if *tool == Tool::Cutechess && requested.name.is_none() && !info.name.is_empty() {
            player.name = info.name.replace(char::is_control, " ");
        }
        names.push(player.name.clone());
        if let count @ 2.. = names.iter().filter(|name| **name == player.name).count() {
            player.name += &format!("_{count}");
        }
        let values = supported_options(&player.name, &requested.options, &info, &mut warn);
        player
            .engine_mut()
            .into_iter()
            .for_each(|engine| engine.options.values.clone_from(&values));
        infos.push(info);
    }
    Ok(infos)
}

fn supported_options(
    engine: &str,
    requested: &[(String, String)],
    info: &EngineInfo,
    warn: &mut impl FnMut(String),
) -> Vec<(String, String)> {
    let mut options = requested.to_vec();
    let Some(declared) = &info.options else { return options };
    options.retain(|(name, value)| {
        let is_valid = declared.check(name, value, TRUE_FALSE).is_ok();
        match (is_valid, declared.has(name)) {
            (true, _) => {}
            (_, false) => warn(format!("Warning; {engine} doesn't have option {name}")),
            (_, true) => warn(format!("Warning; Invalid value for option {name}; {value}")),
        }
        is_valid
    });
    // Our own commands change these two defaults, and the other tools do not.
    for (name, ours) in [("Threads", "1"), ("OwnBook", "false")] {
        let is_set = options.iter().any(|(set, _)| set.eq_ignore_ascii_case(name));
        let default = declared
            .default_of(name)
            .filter(|it| !is_set && *it != ours && declared.check(name, it, TRUE_FALSE).is_ok());
        options.extend(default.map(|default| (name.to_owned(), default.to_owned())));
    }
    // A hash table is cleared faster by all the threads.
    options.sort_by_key(|(name, _)| name != "Threads");
    options
}
